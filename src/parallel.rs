//! Shares a list of jobs among threads.

use std::collections::BTreeMap;
use std::iter::Enumerate;
use std::sync::Mutex;

use anyhow::Result;

/// The solver follows code as deep as it nests. Only the part that is used takes memory.
const STACK_BYTES: usize = 256 << 20;

/// Runs `work` on as many threads, and returns the first error of any.
pub fn on_threads<S: Send>(states: Vec<S>, work: impl Fn(S) -> Result<()> + Sync) -> Result<()> {
    std::thread::scope(|scope| {
        let spawn = |state| {
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || work(state))
        };
        let threads = states.into_iter().map(spawn).collect::<Result<Vec<_>, _>>()?;
        threads.into_iter().try_for_each(|thread| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })
}

/// Items that threads take one at a time, and their results.
pub struct Queue<I, T> {
    items: Mutex<Enumerate<I>>,
    results: Mutex<BTreeMap<usize, T>>,
}

impl<I: Iterator, T> Queue<I, T> {
    pub fn new(items: impl IntoIterator<IntoIter = I>) -> Self {
        Self { items: Mutex::new(items.into_iter().enumerate()), results: Mutex::default() }
    }

    /// Does the job for items until none is left. An error leaves none for the other threads.
    pub fn serve(&self, mut job: impl FnMut(I::Item) -> Result<T>) -> Result<()> {
        let items = || self.items.lock().expect("no holder panics");
        for (index, item) in std::iter::from_fn(|| items().next()) {
            let result = job(item).inspect_err(|_| items().by_ref().for_each(drop))?;
            self.results.lock().expect("no holder panics").insert(index, result);
        }
        Ok(())
    }

    /// In the order of the items.
    pub fn into_results(self) -> Vec<T> {
        self.results.into_inner().expect("no holder panics").into_values().collect()
    }
}
