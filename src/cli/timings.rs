//! Where a run's time went, for `--timings`.

use std::io::{Result, Write};
use std::time::{Duration, Instant};

use super::display::BOLD;

pub const BUILDING: &str = "Building";
pub const FINDING: &str = "Finding mutants";

#[derive(Default)]
pub struct Timings {
    current: Option<(String, Instant)>,
    phases: Rows,
    work: Rows,
    pub needed_tests: Duration,
}

/// Name, count and total time, in the order in which the names first came.
#[derive(Default)]
struct Rows(Vec<(String, usize, Duration)>);

impl Rows {
    fn add(&mut self, name: &str, time: Duration) {
        match self.0.iter_mut().find(|row| row.0 == name) {
            Some(row) => (row.1, row.2) = (row.1 + 1, row.2 + time),
            None => self.0.push((name.to_owned(), 1, time)),
        }
    }
}

impl Timings {
    pub fn begin(&mut self, phase: &str) {
        if let Some((ended, since)) = self.current.replace((phase.to_owned(), Instant::now())) {
            self.phases.add(&ended, since.elapsed());
        }
    }

    pub fn add(&mut self, work: &str, time: Duration) {
        self.work.add(work, time);
    }

    pub fn print(&mut self, out: &mut dyn Write) -> Result<()> {
        self.begin("");
        self.work.0.sort_by_key(|row| std::cmp::Reverse(row.2));
        for (title, rows) in [("By the clock", &self.phases), ("Summed over workers", &self.work)] {
            writeln!(out, "{BOLD}{title}{BOLD:#}")?;
            for (name, count, time) in &rows.0 {
                writeln!(out, "{:>9.2} s {count:>7} x  {name}", time.as_secs_f64())?;
            }
        }
        let phase = |name: &str| {
            self.phases.0.iter().find(|it| it.0 == name).map_or(0.0, |it| it.2.as_secs_f64())
        };
        let (building, compiling, tests) =
            (phase(BUILDING), phase(FINDING), self.needed_tests.as_secs_f64());
        writeln!(
            out,
            "{BOLD}Floor{BOLD:#} {:.1} s: the build {building:.1}, one pass of javac {compiling:.1}, the suite once and the tests that must run {tests:.1}\n",
            building + compiling + tests
        )
    }
}
