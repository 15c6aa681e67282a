//! Finds, the fast way, the mutants that some test detects. Only those are worth recording.

use std::collections::{BTreeSet, VecDeque};

use anyhow::Result;

use crate::cache::Cache;
use crate::execute::{self, Context, LeftOut, Verdict};
use crate::fault::{did_you_mean, project_fault, usage};
use crate::project::{Filter, Project};

/// Each round costs a run of the suite, so it takes more mutants than can be needed.
const SURPLUS: usize = 2;
const SMALLEST_ROUND: usize = 50;

pub struct Screen<'a> {
    context: Context<'a>,
    cache: Option<&'a Cache<'a>>,
    waiting: &'a [usize],
    judged: VecDeque<(usize, Verdict)>,
    round: usize,
    pub left_out: BTreeSet<LeftOut>,
}

impl<'a> Screen<'a> {
    pub fn new(context: Context<'a>, cache: Option<&'a Cache<'a>>, order: &'a [usize]) -> Self {
        Self {
            context,
            cache,
            waiting: order,
            judged: VecDeque::new(),
            round: 0,
            left_out: BTreeSet::new(),
        }
    }

    /// The next mutant of the order. `needed` is how many more detected ones are wanted.
    pub fn next(&mut self, needed: usize) -> Result<Option<(usize, Verdict)>> {
        if self.judged.is_empty() && !self.waiting.is_empty() {
            self.round = (SURPLUS * needed.max(self.round)).max(SMALLEST_ROUND);
            let round =
                self.waiting.split_off(..self.round.min(self.waiting.len())).unwrap_or_default();
            let findings = execute::run(&self.context, round.iter().copied(), self.cache)?;
            self.judged.extend(round.iter().map(|it| (*it, findings.outcomes[*it].verdict)));
            self.left_out.extend(findings.tests.flaky.into_iter().chain(findings.tests.failing));
        }
        Ok(self.judged.pop_front())
    }
}

/// The full name of a passing test, and the project with as few tests beside it as it passes with.
pub fn narrowed_to(typed: &str, context: &Context) -> Result<(String, Project)> {
    let tests = execute::tests(context)?;
    let is_meant = |name: &str| {
        name.strip_suffix(typed).is_some_and(|it| it.is_empty() || it.ends_with(['.', '$']))
    };
    let name = match Vec::from_iter(tests.passing.iter().filter(|it| is_meant(it)))[..] {
        [name] => name,
        [first, second, ..] => {
            return Err(usage!(
                "the test `{typed}` could be {first} or {second}. Give its package too"
            ));
        }
        [] => {
            let short = tests
                .passing
                .iter()
                .map(|it| if typed.contains('.') { it } else { crate::report::wording::short(it) });
            let hint = did_you_mean(typed, short);
            return Err(
                match tests.failing.iter().chain(&tests.flaky).find(|it| is_meant(&it.name)) {
                    Some(it) => project_fault!(
                        "the test {} fails with no bug in the project. Fix it, or name another.{hint}",
                        it.name
                    ),
                    None => usage!(
                        "the project runs no test `{typed}`.{hint} --test takes CLASS#METHOD"
                    ),
                },
            );
        }
    };
    let only = |pattern: String| {
        let mut project = context.project.clone();
        for jvm in project.modules.iter_mut().flat_map(|it| &mut it.tests) {
            jvm.platform
                .filters
                .push(Filter { included_names: vec![pattern.clone()], ..Filter::default() });
        }
        project
    };
    let alone = only(regex::escape(&name.replace('.', "/")));
    let passes = execute::tests(&Context { project: &alone, ..*context }).is_ok();
    Ok((name.clone(), if passes { alone } else { context.project.clone() }))
}
