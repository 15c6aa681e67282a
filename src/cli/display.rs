//! The one owner of the error stream: progress, warnings and errors.

use std::io::{IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};

use super::timings::Timings;
use crate::progress::Progress;

pub const BOLD: Style = Style::new().bold();

/// Without a terminal, a long count says how it stands this many times.
const PLAIN_REPORTS: u64 = 10;

pub struct Display {
    bar: ProgressBar,
    is_terminal: bool,
    started: Instant,
    timings: Mutex<Timings>,
}

impl Display {
    pub fn new() -> Self {
        Self {
            bar: ProgressBar::new_spinner(),
            is_terminal: std::io::stderr().is_terminal(),
            started: Instant::now(),
            timings: Mutex::default(),
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    pub fn print_timings(&self, out: &mut dyn Write, is_wanted: bool) -> std::io::Result<()> {
        if is_wanted { self.timings.lock().expect("no holder panics").print(out) } else { Ok(()) }
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }

    fn begin(&self, name: String, template: &str) {
        self.plain(&name);
        self.timings.lock().expect("no holder panics").begin(&name);
        self.bar.reset();
        self.bar.set_style(
            ProgressStyle::with_template(template)
                .expect("the template is valid")
                .progress_chars("=> "),
        );
        self.bar.set_message(name);
        self.bar.enable_steady_tick(Duration::from_millis(150));
    }

    fn plain(&self, text: &str) {
        if !self.is_terminal {
            let _ = writeln!(std::io::stderr(), "[{:5.1}s] {text}", self.elapsed().as_secs_f64());
        }
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.clear();
    }
}

impl Progress for Display {
    fn phase(&self, name: &str) {
        self.begin(name.to_owned(), "{spinner} {msg}");
    }

    fn count(&self, name: &str, total: usize) {
        self.bar.set_length(total as u64);
        self.begin(name.to_owned(), "{msg} [{wide_bar}] {pos}/{len}, {eta} left");
    }

    fn step(&self) {
        self.bar.inc(1);
        let (done, total) = (self.bar.position(), self.bar.length().unwrap_or(0));
        if total >= 10 * PLAIN_REPORTS && done % (total / PLAIN_REPORTS) == 0 {
            self.plain(&format!("{done} of {total}"));
        }
    }

    fn spent(&self, on: &'static str, time: Duration) {
        self.timings.lock().expect("no holder panics").add(on, time);
    }

    fn cannot_spare(&self, time: Duration) {
        self.timings.lock().expect("no holder panics").needed_tests += time;
    }

    fn warn(&self, text: &str) {
        self.bar.suspend(|| labelled("warning", AnsiColor::Yellow, text));
    }
}

pub fn error(text: &str) {
    labelled("error", AnsiColor::Red, text);
}

fn labelled(label: &str, colour: AnsiColor, text: &str) {
    let style = colour.on_default().bold();
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", printable(text));
}

/// Users' text must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace("\r\n", "\n")
        .replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}
