//! Makes each line of compiled classes a point of the probe, for spectra.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::class_file::rewrite_classes;
use super::file::HOOKS;
use super::{Layout, Point, PointId};
use crate::bytecode::{Body, Insertions, Pool};

const POP: u8 = 0x57;

#[derive(Serialize, Deserialize, Clone, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    pub class: String,
    pub number: u16,
    pub method: String,
    pub descriptor: String,
}

/// The lines in a folder of classes, whose points they are from `first` on.
pub fn probe_lines(folder: &Path, first: PointId) -> Result<Vec<Line>> {
    let mut all = Vec::new();
    rewrite_classes(folder, |class| {
        let probe = |method: &crate::bytecode::Member, body: &Body, pool: &mut Pool| {
            let (mut hooks, mut points) = (Insertions::default(), BTreeMap::new());
            let is_written = !method.is_generated() && !class.is_generated();
            for (at, number) in body.lines().into_iter().filter(|_| is_written) {
                let point = *points.entry(number).or_insert_with(|| {
                    let [method, descriptor] = [method.name, method.descriptor]
                        .map(|it| String::from_utf8_lossy(it).into_owned());
                    all.push(Line { class: class.name.clone(), number, method, descriptor });
                    first + all.len() - 1
                });
                hooks.before(
                    at,
                    &[&pool.integer(point as u32)?, &pool.call(HOOKS, "reach", "(I)V")?],
                );
            }
            count_iterations(body, &mut hooks, pool).and(Some(hooks))
        };
        class.rewritten(probe).0
    })?;
    Ok(all)
}

/// As in woven code, a loop that runs away ends by its count.
pub(super) fn count_iterations(body: &Body, hooks: &mut Insertions, pool: &mut Pool) -> Option<()> {
    for it in body.instructions.iter().filter(|it| it.jumps_back()) {
        hooks.before(it.at, &[&pool.call(HOOKS, "tick", "()Z")?, &[POP]]);
    }
    Some(())
}

impl Layout {
    /// For a build with no mutant woven in.
    pub fn of_markers(count: usize) -> Self {
        let marker = |member| Point { code: 0, width: 1, is_entry: false, file: 0, member };
        Self { points: (0..count).map(marker).collect(), ..Self::default() }
    }
}
