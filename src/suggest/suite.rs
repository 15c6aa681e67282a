//! The new tests of one module. Each is compiled and proved before it is written.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::api::Api;
use super::destination::Destination;
use super::search::Find;
use super::types::package_of;
use super::write::{self, Style, Test, Written};
use super::{Outcome, Suggestion, Wishes};
use crate::execute::{Audition, Context};
use crate::project::{SourceSet, TestJvm};
use crate::syntax::{Contents, Input, Job, outermost};

#[derive(Clone)]
struct Entry<'a> {
    class: String,
    test: Test<'a>,
    /// Until it is proved: the mutants that it should kill.
    claims: Vec<usize>,
}

impl Entry<'_> {
    fn name(&self) -> String {
        format!("{}#{}", self.class, self.test.name)
    }
}

pub struct Suite<'s, 'a> {
    pub context: &'s Context<'s>,
    pub wishes: &'s Wishes<'s>,
    pub jvm: &'s TestJvm,
    pub tests: &'s SourceSet,
    pub api: &'a Api,
    pub style: Style<'s>,
    pub destination: Destination,
    pub proved: Proved<'a>,
}

#[derive(Default)]
pub struct Proved<'a>(Vec<Entry<'a>>);

impl<'a> Suite<'_, 'a> {
    /// The survivors that the tests of an earlier run kill, where the report does not tell.
    pub fn credit_earlier(&self, survivors: &[usize]) -> Result<Vec<(usize, Outcome)>> {
        let files = self.destination.earlier(self.tests);
        if files.iter().all(|it| self.wishes.known_files.contains(it)) {
            return Ok(Vec::new());
        }
        let folder = self.context.scratch.folder()?;
        let set = self.source_set(folder.path());
        if let Some(error) =
            self.context.compilers.compile(&Job::of_files(&set, &files), &set.classes)?.first()
        {
            self.context.progress.warn(&format!("the tests that were suggested earlier no longer compile, so some may be suggested again. Mend or remove them: {error}"));
            return Ok(Vec::new());
        }
        let classes: Vec<_> = files.iter().map(|it| self.destination.class_of(it)).collect();
        let claims: Vec<_> = survivors.iter().map(|it| (*it, classes.clone())).collect();
        let killers = self.audition(&set, classes).killers(self.context, &claims)?;
        Ok(survivors
            .iter()
            .zip(killers)
            .filter_map(|(mutant, test)| Some((*mutant, self.killed(test?, None))))
            .collect())
    }

    fn killed(&self, test: String, code: Option<String>) -> Outcome {
        let file = self
            .context
            .project
            .relative(&self.destination.path_of(test.split('#').next().unwrap_or_default()));
        Outcome::Killed(Suggestion { test, file, code })
    }

    fn source_set(&self, classes: &std::path::Path) -> SourceSet {
        let libraries = self.tests.class_path.iter().cloned();
        let class_path = [classes.to_owned()].into_iter().chain(libraries).collect();
        SourceSet {
            files: Vec::new(),
            classes: classes.to_owned(),
            other_outputs: Vec::new(),
            class_path,
            module_declaration: None,
            needs_named_module: false,
            ..self.tests.clone()
        }
    }

    fn audition<'x>(&'x self, set: &'x SourceSet, classes: Vec<String>) -> Audition<'x> {
        Audition { jvm: self.jvm, set, classes, left_out: &self.wishes.left_out }
    }

    /// Proves what it can of some finds, writes the files, and gives the mutants that are now killed.
    pub fn add(&mut self, finds: Vec<Find<'a>>) -> Result<Vec<(usize, Outcome)>> {
        let (mut entries, known) = (self.proved.0.clone(), self.proved.0.len());
        finds.into_iter().for_each(|it| entries.push(self.entry(it, &entries)));
        self.context.progress.phase("Trying the new tests on the original");
        let Some((folder, classes)) = self.pass(&mut entries, known)? else {
            return Ok(Vec::new());
        };
        let claims: Vec<_> = entries
            .iter()
            .flat_map(|entry| entry.claims.iter().map(|it| (*it, vec![entry.name()])))
            .collect();
        let killers = self
            .audition(&self.source_set(folder.path()), classes)
            .killers(self.context, &claims)?;
        let killed: HashSet<_> =
            claims.iter().zip(killers).filter(|it| it.1.is_some()).map(|it| it.0.0).collect();
        for entry in &mut entries[known..] {
            entry.claims.retain(|it| killed.contains(it));
            entry.test.purpose =
                entry.claims.first().map(|it| self.purpose(*it)).unwrap_or_default();
        }
        entries.retain(|it| !it.test.purpose.is_empty());

        let mut outcomes = Vec::new();
        for (class, (members, written)) in self.files(&entries) {
            let bytes = self
                .style
                .model
                .map_or_else(|| written.text.clone().into_bytes(), |it| it.encode(&written.text));
            self.destination.write(&class, &bytes)?;
            for (entry, (_, code)) in members.iter().map(|it| &entries[*it]).zip(written.tests) {
                outcomes.extend(
                    entry
                        .claims
                        .iter()
                        .map(|it| (*it, self.killed(entry.name(), Some(code.clone())))),
                );
            }
        }
        entries.iter_mut().for_each(|it| it.claims.clear());
        self.proved.0 = entries;
        Ok(outcomes)
    }

    fn purpose(&self, mutant: usize) -> String {
        let mutants = self.context.mutants;
        let (node, edit) = (mutants.node(&mutants.all[mutant]), &mutants.all[mutant].edit);
        let class = crate::syntax::simple_name(node.class_name());
        let place = if node.method_name().starts_with('<') {
            class
        } else {
            format!("{class}.{}", node.method_name())
        };
        format!("Catches a bug in {place}: {}.", edit.description)
    }

    fn entry(&self, Find { witness, kills }: Find<'a>, others: &[Entry]) -> Entry<'a> {
        let node = self.context.mutants.node(&self.context.mutants.all[kills[0]]);
        let subject = outermost(node.class_name());
        let package = witness
            .packages(self.api)
            .pop_first()
            .unwrap_or_else(|| package_of(subject).to_owned());
        let class =
            self.destination.free_name(&package, subject.rsplit('.').next().unwrap_or_default());
        let taken = others.iter().filter(|it| it.class == class).map(|it| &*it.test.name).collect();
        let name = write::name(&witness, node.method_name(), &self.style, &taken);
        Entry {
            class,
            test: Test { name, witness, purpose: self.purpose(kills[0]) },
            claims: kills,
        }
    }

    /// By class: its entries' indices, in the order of their names, and its text.
    fn files(&self, entries: &[Entry]) -> BTreeMap<String, (Vec<usize>, Written)> {
        let mut order = Vec::from_iter(0..entries.len());
        order.sort_by_key(|it| (&entries[*it].class, &entries[*it].test.name));
        let file = |members: &[usize]| {
            let (class, tests) = (
                &entries[members[0]].class,
                members.iter().map(|it| &entries[*it].test).collect::<Vec<_>>(),
            );
            (class.clone(), (members.to_vec(), write::file(class, &tests, self.api, &self.style)))
        };
        order.chunk_by(|a, b| entries[*a].class == entries[*b].class).map(file).collect()
    }

    /// Drops new entries until all compile and pass. Gives their classes, unless no new one is left.
    fn pass(
        &self,
        entries: &mut Vec<Entry>,
        known: usize,
    ) -> Result<Option<(tempfile::TempDir, Vec<String>)>> {
        while entries.len() > known {
            let (files, folder) = (self.files(entries), self.context.scratch.folder()?);
            let (set, paths) = (
                self.source_set(folder.path()),
                files.keys().map(|it| self.destination.path_of(it)).collect::<Vec<_>>(),
            );
            let inputs = paths
                .iter()
                .zip(files.values())
                .map(|(path, it)| Input { path, contents: Contents::Text(&it.1.text) });
            let errors = self
                .context
                .compilers
                .compile(&Job { set: &set, inputs: inputs.collect(), ahead: &[] }, &set.classes)?;
            let mut faulty = HashSet::new();
            for (path, (members, written)) in paths.iter().zip(files.values()) {
                for error in errors.iter().filter(|it| it.path == *path) {
                    let at = written.tests.iter().position(|it| it.0.contains(&error.line));
                    faulty.extend(at.map_or(&members[..], |at| &members[at..=at]));
                }
            }
            if errors.is_empty() {
                let classes: Vec<_> = files.into_keys().collect();
                let Some(failures) = self.audition(&set, classes.clone()).failures(self.context)?
                else {
                    return Ok(None);
                };
                // One of the project's own tests can only fail by what a new one leaves behind.
                let harms_others = failures
                    .iter()
                    .any(|name| entries[known..].iter().all(|it| it.name() != *name));
                let is_faulty = |it: &Entry| {
                    failures.contains(&it.name())
                        || harms_others && it.test.witness.leaves_static_state
                };
                faulty.extend((known..entries.len()).filter(|it| is_faulty(&entries[*it])));
                if faulty.is_empty() {
                    return Ok(Some((folder, classes)));
                }
            }
            let (count, mut indices) = (entries.len(), 0..);
            entries.retain(|_| {
                indices.next().is_some_and(|it: usize| it < known || !faulty.contains(&it))
            });
            anyhow::ensure!(
                entries.len() < count,
                "the new tests do not compile:\n{}",
                crate::syntax::Diagnostic::summary(&errors)
            );
        }
        Ok(None)
    }
}
