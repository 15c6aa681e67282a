//! Which mutants a command works on: the targets, then the change, then the sample, then the shard.

use anyhow::Result;

use super::options::Options;
use super::session::Session;
use crate::changes::{Changes, folder_in_repository};
use crate::execute;
use crate::fault::usage;
use crate::mutant::{HANDWRITTEN, Mutants, Patterns, Wanted};
use crate::operators::{Selection, Set};
use crate::progress::Progress;
use crate::report::{Report, Shard};

/// Far more jobs than any scheduler starts for one run.
const MAX_SHARDS: usize = 10_000;

pub struct Choice<'a> {
    options: &'a Options,
    wanted: Wanted,
    changes: Option<Changes>,
    /// The number, from 1, and the count.
    pub shard: Option<(usize, usize)>,
}

impl<'a> Choice<'a> {
    /// Checks the options, which needs no build.
    pub fn of(options: &'a Options) -> Result<Self> {
        let selection = match (options.operators.is_empty(), options.mutant.is_empty()) {
            (false, _) => Selection::parse(&options.operators)?,
            (true, true) => Selection::parse(&[Set::Default.name()])?,
            (true, false) => Selection::default(),
        };
        let wanted = Wanted {
            selection,
            targets: Patterns::parse(&options.target, options.root())?,
            excluded: Patterns::parse(&options.exclude, options.root())?,
            handwritten: options.mutant.clone(),
            avoided_calls: options.avoid_calls_to.clone(),
            without_strong: options.no_strong,
        };
        let shard = options.shard.as_deref().map(parse_shard).transpose()?;
        let changes = options.since.as_ref().map(|it| Changes::since(it, options.root()));
        Ok(Self { options, wanted, changes: changes.transpose()?, shard })
    }

    /// Only the tests themselves can say what they reach.
    pub fn needs_tests(&self) -> bool {
        self.changes.is_some()
    }

    /// The mutants, and their report without verdicts.
    pub fn make(&self, session: &Session) -> Result<(Mutants, Report)> {
        let options = self.options;
        let lines_only = self.changes.as_ref().filter(|it| !it.touch_tests(&session.project));
        let mut mutants = session
            .mutants(&self.wanted, &|path| lines_only.is_none_or(|it| it.has_new_lines_in(path)))?;
        if let Some(changes) = &self.changes {
            let is_kept = self.concerned_by(changes, &mutants, session)?;
            mutants.narrow(|it| is_kept[it]);
        }
        if let Some(size) = options.sample {
            mutants.draw(size.get(), options.seed.unwrap_or(0));
        }
        let fingerprint = session.project.fingerprint();
        let shard = self.shard.map(|(number, count)| {
            let is_own = |it: &usize| Shard::holds((number, count), &mutants.all[*it].id);
            let places = (0..mutants.all.len()).filter(is_own).collect();
            Shard { number, count, run: self.run_of(&fingerprint, &mutants), places }
        });
        if let Some(shard) = &shard {
            mutants.narrow(|it| shard.places.binary_search(&it).is_ok());
        }
        let report = Report {
            fingerprint,
            folder: folder_in_repository(options.root()),
            merge_base: self.changes.as_ref().map(|it| it.merge_base.clone()),
            shard,
            ..Report::listing(&mutants, options.recorded())
        };
        Ok((mutants, report))
    }

    /// A hash that the shards of one run share. `about` holds the project's fingerprint.
    pub fn run_of(&self, about: &str, mutants: &Mutants) -> String {
        let ids: Vec<_> = mutants.all.iter().map(|it| &it.id).collect();
        let run = (env!("PEABERRY_BUILD"), about, self.options.shared_by_shards().to_string(), ids);
        Report::hash(format!("{run:?}").as_bytes())
    }

    fn concerned_by(
        &self,
        changes: &Changes,
        mutants: &Mutants,
        session: &Session,
    ) -> Result<Vec<bool>> {
        let settings = session.settings(self.options);
        let context = session.context(mutants, &settings);
        session.display.phase("Reading the changed tests");
        let tests = changes.tests(context.project, context.compilers, context.scratch)?;
        let mut is_kept = changes.meet(mutants);
        for (is_kept, mutant) in is_kept.iter_mut().zip(&mutants.all) {
            *is_kept |=
                mutant.operators.contains(&HANDWRITTEN) || tests.named(mutants.node(mutant));
        }
        let open =
            (0..is_kept.len()).filter(|it| !is_kept[*it] && mutants.all[*it].ignored.is_none());
        for reached in execute::reached_by(&context, &tests, open.collect())? {
            is_kept[reached] = true;
        }
        Ok(is_kept)
    }
}

fn parse_shard(text: &str) -> Result<(usize, usize)> {
    let parts =
        text.split_once('/').and_then(|(k, n)| k.trim().parse().ok().zip(n.trim().parse().ok()));
    parts.filter(|(number, count)| (1..=*count).contains(number) && *count <= MAX_SHARDS).ok_or_else(|| {
        usage!("`{text}` is no shard. Give K/N, such as 2/4, with K from 1 to N, and N up to {MAX_SHARDS}")
    })
}
