//! Data sets of seeded bugs, for debugging research. `docs/datasets.md` has their formats.

mod bug;
mod checkout;
mod dataset;
mod draw;
mod folder;
mod screen;
mod shards;
mod snapshot;
mod spectra;
mod traces;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::cache::Cache;
use crate::diagnose::Secrets;
use crate::execute::{self, Context, LeftOut, Recording, Verdict};
use crate::project::Project;
use crate::report::{Report, Shard};
use bug::{Maker, Tried};
use dataset::{Bug, Identity};
use folder::{Claim, Folder};
use screen::Screen;

pub use checkout::checkout;
pub use dataset::{Dataset, NAME};
pub use folder::ensure_usable;
pub use screen::narrowed_to;
pub use shards::{is_dataset, merge};

/// Each failing test that is tried costs two traces.
const TESTS_TRIED_FOR_A_TRACE: usize = 5;

pub struct Wishes<'a> {
    pub out: &'a Path,
    pub count: usize,
    pub seed: u64,
    /// The full name of the test that each bug has to make fail.
    pub test: Option<&'a str>,
    pub keeps_hangs: bool,
    pub wants_traces: bool,
    /// All mutants, with the options that the data set records.
    pub listing: &'a Report,
    /// A hash that the shards of one run share.
    pub run: String,
    /// The number, from 1, and the count.
    pub shard: Option<(usize, usize)>,
    /// What the snapshot leaves out.
    pub private: Vec<PathBuf>,
}

/// `screening` is the project with only the tests that matter, and its cache.
pub fn inject(
    context: &Context,
    screening: (&Project, Option<&Cache>),
    wishes: &Wishes,
) -> Result<Dataset> {
    let Context { project, mutants, progress, .. } = *context;
    let run = wishes
        .shard
        .map_or(wishes.run.clone(), |(number, count)| format!("{} {number}/{count}", wishes.run));
    let folder = match Folder::claim(wishes.out, &run)? {
        Claim::Open(folder) => folder,
        Claim::Done(dataset) => return Ok(*dataset),
    };
    progress.phase("Taking the snapshot");
    snapshot::save(project, &wishes.private, wishes.out, progress)?;

    let all = draw::order(mutants, wishes.seed);
    let mut own = all.clone();
    own.retain(|it| wishes.shard.is_none_or(|shard| Shard::holds(shard, &mutants.all[*it].id)));
    let quota = wishes.shard.map_or(wishes.count, |it| draw::quota(wishes.count, it.1));
    let maker = Maker { context, folder: &folder, wishes, secrets: &Secrets::of(project) };
    let mut screen = Screen::new(Context { project: screening.0, ..*context }, screening.1, &own);
    let (mut bugs, rejected) = gather(&maker, &mut screen, quota)?;
    if wishes.wants_traces {
        add_traces(&maker, &mut bugs)?;
    }

    let places: HashMap<_, _> = all.iter().zip(0..).collect();
    let places = bugs.iter().map(|it| places[&it.0]).collect();
    let jdk = project.test_jvms().next().map(|it| it.jdk.version.clone());
    let own_module = project.modules.iter().find(|it| it.directory == project.root);
    let folder_name = || project.root.file_name().unwrap_or_default().display().to_string();
    let dataset = Dataset {
        format: dataset::FORMAT,
        run,
        project: Identity {
            name: own_module.map_or_else(folder_name, |it| it.name.clone()),
            fingerprint: wishes.listing.fingerprint.clone(),
            commit: crate::changes::head_commit(&project.root),
            snapshot: snapshot::NAME.into(),
            folder: crate::changes::folder_within(&project.top, &project.root),
        },
        jdk: jdk.unwrap_or_default(),
        seed: wishes.seed,
        options: wishes.listing.options.clone(),
        requested: wishes.count,
        shard: wishes.shard.map(|(number, count)| Shard {
            number,
            count,
            run: wishes.run.clone(),
            places,
        }),
        mutants: all.len(),
        rejected,
        left_out_tests: screen.left_out.into_iter().collect(),
        bugs: bugs.into_iter().map(|it| it.1).collect(),
    };
    folder.finish(&dataset)?;
    Ok(dataset)
}

type Gathered = (Vec<(usize, Bug)>, BTreeMap<String, usize>);

/// The first bugs of the order, each with its mutant, and the counts of the mutants before them that make none.
fn gather(maker: &Maker, screen: &mut Screen, quota: usize) -> Result<Gathered> {
    let (mut bugs, mut rejected) = (Vec::new(), BTreeMap::new());
    let mut reject = |why: &str| *rejected.entry(why.to_owned()).or_default() += 1;
    loop {
        let (needed, mut detected) = (quota - bugs.len(), Vec::new());
        while detected.len() < needed
            && let Some((mutant, verdict)) = screen.next(needed - detected.len())?
        {
            match verdict {
                Verdict::Error => reject("the tests gave another result each time"),
                _ if verdict.is_detected() => detected.push(mutant),
                _ => reject(maker.why_undetected()),
            }
        }
        if detected.is_empty() {
            return Ok((bugs, rejected));
        }
        let left_out: Vec<LeftOut> = screen.left_out.iter().cloned().collect();
        let recording = Recording::new(maker.context, maker.wishes.keeps_hangs)?;
        maker.record(&recording, &detected, &left_out)?;
        maker.context.progress.count("Writing bugs", detected.len());
        for mutant in detected {
            match maker.make(mutant, &recording.lines)? {
                Tried::Bug(bug) => bugs.push((mutant, *bug)),
                Tried::Rejected(why) => reject(&why),
            }
            maker.context.progress.step();
        }
    }
}

fn add_traces(maker: &Maker, bugs: &mut [(usize, Bug)]) -> Result<()> {
    let Maker { context, folder, wishes, secrets } = *maker;
    let note = |bug: &Bug| format!("{}.traces", bug.id);
    let wanted = bugs.iter().filter(|it| !folder.knows(&note(&it.1))).map(|(mutant, bug)| {
        let mut tests: Vec<_> = bug.failing_tests.iter().map(|it| &*it.name).collect();
        tests.retain(|it| wishes.test.is_none_or(|test| test == *it));
        tests.dedup();
        tests.truncate(TESTS_TRIED_FOR_A_TRACE);
        (*mutant, tests)
    });
    let by_mutant: HashMap<_, _> = bugs.iter().map(|it| (it.0, &it.1)).collect();
    let writer = traces::Writer::new(context.project, secrets, wishes.out);
    execute::trace(context, &wanted.collect::<Vec<_>>(), |mutant, pair| {
        folder.remember(&note(by_mutant[&mutant]), &writer.save(by_mutant[&mutant], &pair)?)
    })?;
    bugs.iter_mut().for_each(|(_, bug)| bug.traces = folder.recall(&note(bug)));
    Ok(())
}
