//! Where a run's time went, for `--timings`.

use std::io::{Result, Write};
use std::time::{Duration, Instant};

use super::display::BOLD;

#[derive(Default)]
pub struct Timings {
    current: Option<(String, Instant)>,
    phases: Rows,
    work: Rows,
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
        Ok(())
    }
}
