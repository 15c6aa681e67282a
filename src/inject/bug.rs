//! Makes one bug's files from what the tests did with its mutant.

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};

use super::dataset::{Bug, RootCause};
use super::folder::Folder;
use super::{Wishes, spectra};
use crate::diagnose::Secrets;
use crate::execute::{Context, Ending, LeftOut, Record, Recording};
use crate::operators::Edit;
use crate::report::{patch, replace};
use crate::syntax::{Source, line_starts};
use crate::weave::Line;

#[derive(Serialize, Deserialize)]
pub enum Tried {
    Bug(Box<Bug>),
    Rejected(String),
}

#[derive(Clone, Copy)]
pub struct Maker<'a> {
    pub context: &'a Context<'a>,
    pub folder: &'a Folder,
    pub wishes: &'a Wishes<'a>,
    pub secrets: &'a Secrets,
}

impl Maker<'_> {
    fn note(&self, mutant: usize, about: impl std::fmt::Display) -> String {
        format!("{}.{about}", self.context.mutants.all[mutant].id)
    }

    pub fn why_undetected(&self) -> &'static str {
        if self.wishes.test.is_some() { "the test passes" } else { "no test fails" }
    }

    /// Leaves out what an interrupted run has recorded.
    pub fn record(
        &self,
        recording: &Recording,
        mutants: &[usize],
        left_out: &[LeftOut],
    ) -> Result<()> {
        let is_new = |mutant, jvm| !self.folder.knows(&self.note(mutant, jvm));
        recording.record(mutants, left_out, is_new, |mutant, jvm, mut record| {
            let texts =
                record.failures.iter_mut().flat_map(|it| [&mut it.message, &mut it.stack_trace]);
            texts.flatten().for_each(|it| *it = self.secrets.hidden_in(it));
            self.folder.remember(&self.note(mutant, jvm), &record)
        })
    }

    pub fn make(&self, mutant: usize, lines: &[Line]) -> Result<Tried> {
        let note = self.note(mutant, "tried");
        if let Some(tried) = self.folder.recall(&note) {
            return Ok(tried);
        }
        let notes = (0..self.context.project.test_jvms().count()).map(|jvm| self.note(mutant, jvm));
        let records = notes.filter(|it| self.folder.knows(it)).map(|it| {
            self.folder.recall(&it).with_context(|| {
                format!("{it} of the unfinished work is damaged. Remove it, and run again")
            })
        });
        let records: Vec<Record> = records.collect::<Result<_>>()?;
        let failures = || records.iter().flat_map(|it| &it.failures);
        let tried =
            if !self.wishes.keeps_hangs && failures().any(|it| it.ending != Ending::Exception) {
                Tried::Rejected("a test hangs, or ends the JVM or its memory".into())
            } else if !failures().any(|it| self.wishes.test.is_none_or(|test| it.name == test)) {
                Tried::Rejected(self.why_undetected().into())
            } else {
                Tried::Bug(self.write(mutant, lines, &records)?.into())
            };
        self.folder.remember(&note, &tried)?;
        Ok(tried)
    }

    fn write(&self, index: usize, lines: &[Line], records: &[Record]) -> Result<Bug> {
        let (mutants, entry) = (self.context.mutants, &self.wishes.listing.mutants[index]);
        let (mutant, own) = (&mutants.all[index], format!("bugs/{}", entry.id));
        let source = &mutants.files[mutant.file].tree.source;
        let (fixed_lines, buggy_lines) = edited_lines(source, &mutant.edit);
        let mut failing_tests: Vec<_> = records.iter().flat_map(|it| it.failures.clone()).collect();
        failing_tests.sort_by(|a, b| a.name.cmp(&b.name));
        let bug = Bug {
            id: entry.id.clone(),
            operators: entry.operators.clone(),
            strong: entry.strong,
            description: entry.description.clone(),
            patch: format!("{own}/bug.patch"),
            root_cause: RootCause {
                file: entry.file.clone(),
                class: entry.class.clone(),
                method: entry.method.clone(),
                fixed_lines,
                buggy_lines,
            },
            failing_tests,
            spectra: own,
            traces: None,
        };
        let patch = patch::of_source(entry, source);
        replace(&self.folder.path.join(&bug.patch), |out| Ok(out.write_all(&patch)?))?;
        spectra::save(&self.folder.path.join(&bug.spectra), lines, records)?;
        Ok(bug)
    }
}

/// From the first line that differs to the last, before the edit and after it.
fn edited_lines(source: &Source, edit: &Edit) -> (Vec<usize>, Vec<usize>) {
    let mut edit = edit.clone();
    edit.narrow(&source.text);
    let first = source.line_of(edit.span.start);
    let lines = |text: &str| (first..first + line_starts(text).len()).collect();
    (lines(&source.text[edit.span.clone()]), lines(&edit.text))
}
