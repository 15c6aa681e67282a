//! How long-running parts say what they are doing, without knowing of terminals.

use std::time::Duration;

pub trait Progress: Sync {
    fn phase(&self, name: &str);
    /// Starts a phase of `total` like steps.
    fn count(&self, name: &str, total: usize);
    fn step(&self);
    fn warn(&self, text: &str);
    /// One worker has spent this long on one piece of some kind of work.
    fn spent(&self, on: &'static str, time: Duration);
    /// Tests of this usual time, on the clock, have to run however clever Peaberry is.
    fn cannot_spare(&self, time: Duration);
}
