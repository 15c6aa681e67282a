//! A bug's two traces, as compressed JSON Lines.

use std::collections::HashMap;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Serialize;
use serde_json::json;

use super::dataset::{Bug, FORMAT, Traces};
use crate::diagnose::Secrets;
use crate::execute::{Trace, TracePair};
use crate::project::Project;
use crate::report::replace;

#[derive(Serialize)]
struct Step<'a> {
    step: usize,
    file: &'a str,
    line: usize,
    class: &'a str,
    method: &'a str,
    depth: usize,
    #[serde(skip_serializing_if = "is_default")]
    thread: usize,
    #[serde(skip_serializing_if = "is_default")]
    resumed: bool,
    reads: Vec<Access<'a>>,
    writes: Vec<Access<'a>>,
    #[serde(skip_serializing_if = "is_default")]
    root_cause: bool,
    #[serde(skip_serializing_if = "is_default")]
    first_difference: bool,
}

#[derive(Serialize, PartialEq)]
struct Access<'a> {
    name: &'a str,
    value: String,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub struct Writer<'a> {
    /// The project's sources by the names of their files.
    files: HashMap<String, Vec<String>>,
    secrets: &'a Secrets,
    folder: &'a Path,
}

impl<'a> Writer<'a> {
    pub fn new(project: &Project, secrets: &'a Secrets, folder: &'a Path) -> Self {
        let mut files: HashMap<_, Vec<_>> = HashMap::new();
        for path in project.source_sets().flat_map(|it| it.files.iter().chain(&it.processed)) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            files.entry(name.into_owned()).or_default().push(project.relative(path));
        }
        Self { files, secrets, folder }
    }

    pub fn save(&self, bug: &Bug, pair: &TracePair) -> Result<Traces> {
        let cause = &bug.root_cause;
        let mut fixed = self.steps(&pair.fixed, &cause.file, &cause.fixed_lines);
        let mut buggy = self.steps(&pair.buggy, &cause.file, &cause.buggy_lines);
        // A hand-written edit may move the lines after it.
        let place = |it: &Step, cause_lines: &[usize]| {
            let is_after =
                it.file == cause.file && cause_lines.last().is_some_and(|last| it.line > *last);
            (is_after, it.line - if is_after { cause_lines.len() } else { 0 }, it.depth, it.resumed)
        };
        let same = |(a, b): &(&Step, &Step)| {
            (a.file, place(a, &cause.fixed_lines), &a.reads, &a.writes)
                == (b.file, place(b, &cause.buggy_lines), &b.reads, &b.writes)
        };
        let shared = fixed.iter().zip(&buggy).take_while(same).count();
        let is_cut_there = |steps: &[Step], trace: &Trace| trace.is_cut && steps.len() == shared;
        let differs = shared < fixed.len().max(buggy.len())
            && !is_cut_there(&fixed, &pair.fixed)
            && !is_cut_there(&buggy, &pair.buggy);
        let first_difference = differs.then_some(shared + 1);

        let save = |version: &str, steps: &mut Vec<Step>, trace: &Trace| {
            steps.get_mut(shared).iter_mut().for_each(|it| it.first_difference = differs);
            let header = json!({
                "format": FORMAT, "bug": bug.id, "version": version, "test": pair.test,
                "steps": steps.len(), "max_steps": Trace::MAX_STEPS, "max_depth": Trace::MAX_DEPTH,
                "truncated": trace.is_cut, "first_difference": first_difference,
                "untraced_methods": pair.untraced,
            });
            let name = format!("bugs/{}/{version}.jsonl.gz", bug.id);
            replace(&self.folder.join(&name), |out| {
                let mut lines = BufWriter::new(GzEncoder::new(out, Compression::fast()));
                writeln!(lines, "{header}")?;
                for step in steps.iter() {
                    serde_json::to_writer(&mut lines, step)?;
                    writeln!(lines)?;
                }
                Ok(lines.into_inner().map_err(|it| it.into_error())?.finish().map(drop)?)
            })?;
            anyhow::Ok(name)
        };
        Ok(Traces {
            test: pair.test.to_owned(),
            fixed: save("fixed", &mut fixed, &pair.fixed)?,
            buggy: save("buggy", &mut buggy, &pair.buggy)?,
            first_difference,
            truncated: pair.fixed.is_cut || pair.buggy.is_cut,
        })
    }

    fn steps<'t>(
        &'t self,
        trace: &'t Trace,
        cause_file: &str,
        cause_lines: &[usize],
    ) -> Vec<Step<'t>> {
        let places: Vec<_> = trace.places.iter().map(|it| self.place(it)).collect();
        let accesses = |all: &'t [(String, String)]| {
            all.iter()
                .map(|(name, value)| Access { name, value: self.secrets.hidden_in(value) })
                .collect()
        };
        let steps = trace.steps.iter().zip(1..).map(
            |((place, depth, thread, resumed, reads, writes), step)| {
                let (line, class, method, file) = places[*place];
                Step {
                    step,
                    file,
                    line,
                    class,
                    method,
                    depth: *depth,
                    thread: *thread,
                    resumed: *resumed,
                    reads: accesses(reads),
                    writes: accesses(writes),
                    root_cause: file == cause_file && cause_lines.contains(&line),
                    first_difference: false,
                }
            },
        );
        steps.collect()
    }

    fn place<'t>(&'t self, text: &'t str) -> (usize, &'t str, &'t str, &'t str) {
        let mut words = text.splitn(4, ' ');
        let [line, class, method, name] = std::array::from_fn(|_| words.next().unwrap_or_default());
        let package = class.rsplit_once('.').map_or("", |it| it.0).replace('.', "/");
        let known = self.files.get(name).map_or(&[][..], Vec::as_slice);
        let file =
            known.iter().find(|it| it.ends_with(&format!("{package}/{name}"))).or(known.first());
        (line.parse().unwrap_or(0), class, method, file.map_or(name, |it| it))
    }
}
