//! Runs the operators over the targeted code, and makes one mutant of each distinct edit.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result};

use super::handwritten::{self, Handwritten};
use super::id::Namer;
use super::{
    File, HANDWRITTEN, Mutant, Mutants, Patterns, accept, check, compile_alone, noise, scope,
};
use crate::operators::{self, Edit, Selection, Set};
use crate::progress::Progress;
use crate::project::Project;
use crate::syntax::{Compilers, Job};

pub struct Wanted {
    pub selection: Selection,
    pub targets: Patterns,
    pub excluded: Patterns,
    pub handwritten: Vec<String>,
    /// Classes and packages.
    pub avoided_calls: Vec<String>,
    pub without_strong: bool,
}

/// `may_matter` spares the files in which no mutant will be kept.
pub fn collect(
    project: &Project,
    (wanted, may_matter): (&Wanted, &dyn Fn(&Path) -> bool),
    compilers: &Compilers,
    scratch: &Path,
    progress: &dyn Progress,
) -> Result<Mutants> {
    let written = wanted
        .handwritten
        .iter()
        .map(|it| handwritten::read(it, project))
        .collect::<Result<Vec<_>>>()?;
    let written: Vec<_> = written.into_iter().flatten().collect();
    let files = analyse(project, (wanted, may_matter), &written, compilers)?;

    let mut all = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let mut distinct = Distinct { index, file, mutants: Vec::new(), seen: HashMap::new() };
        distinct.run_operators(wanted);
        for one in written.iter().filter(|it| it.path == file.tree.source.path) {
            distinct
                .add_handwritten(one, project, compilers, scratch)
                .with_context(|| format!("cannot use the mutant `{}`", one.label))?;
        }
        let mut mutants = distinct.mutants;
        mutants.retain(|it| {
            !(wanted.without_strong && it.strong) || it.operators.contains(&HANDWRITTEN)
        });
        accept::apply(file, &mut mutants, progress);
        scope::ignore_foreign_constants(project, file, &mut mutants);
        all.extend(mutants);
    }
    check::retain_compiling(project, compilers, scratch, &files, &mut all)?;

    all.sort_by_key(|it| (it.file, it.edit.span.start));
    for of_file in all.chunk_by_mut(|a, b| a.file == b.file) {
        let file = &files[of_file[0].file];
        let mut namer = Namer::new(&file.name, &file.tree);
        of_file.iter_mut().for_each(|mutant| mutant.id = namer.id(&mutant.edit));
    }
    // Edits that differ only in white space are one mutant.
    let mut ids = HashSet::new();
    all.retain(|it| ids.insert(it.id.clone()));
    let not_mutated = scope::not_mutated(project);
    Ok(Mutants { files, all, population: None, is_a_part: false, not_mutated })
}

fn analyse(
    project: &Project,
    (wanted, may_matter): (&Wanted, &dyn Fn(&Path) -> bool),
    written: &[Handwritten],
    compilers: &Compilers,
) -> Result<Vec<File>> {
    let (mut files, mut known) = (Vec::new(), Vec::new());
    for (index, module) in project.modules.iter().enumerate() {
        let is_wanted = |path: &&std::path::PathBuf| {
            let name = project.relative(path);
            known.push(name.clone());
            let is_targeted = if wanted.targets.is_empty() {
                !wanted.selection.operators.is_empty() && may_matter(path)
            } else {
                wanted.targets.may_match(&name, path)
            };
            let is_mutable = project.is_in_scope(module) && !scope::is_generated(module, path);
            is_targeted && is_mutable && !wanted.excluded.match_whole_file(&name)
                || written.iter().any(|it| it.path == **path)
        };
        let job = Job::of_files(&module.main, module.main.files.iter().filter(is_wanted));
        let trees = compilers.analyse(&job)?;
        files.extend(trees.into_iter().map(|tree| File {
            module: index,
            module_name: module.name.clone(),
            name: project.relative(&tree.source.path),
            tree,
        }));
    }
    wanted.targets.ensure_each_matches(&files, &known)?;
    Ok(files)
}

struct Distinct<'a> {
    index: usize,
    file: &'a File,
    mutants: Vec<Mutant>,
    seen: HashMap<blake3::Hash, usize>,
}

impl Distinct<'_> {
    fn run_operators(&mut self, wanted: &Wanted) {
        let File { name, tree, .. } = self.file;
        let mut in_scope = HashMap::new();
        for node in tree.nodes() {
            let member = node.member();
            let is_wanted = || {
                (wanted.targets.is_empty() || wanted.targets.matches(name, member))
                    && !wanted.excluded.matches(name, member)
            };
            if member.id == 0 && !node.is_inert()
                || !*in_scope.entry(member.id).or_insert_with(is_wanted)
            {
                continue;
            }
            for operator in &wanted.selection.operators {
                operator.edits(node).into_iter().for_each(|edit| _ = self.add(edit, operator.name));
            }
        }
        for mutant in &mut self.mutants {
            let makers: Vec<_> =
                operators::all().filter(|it| mutant.operators.contains(&it.name)).collect();
            let mut faults = makers.iter().filter(|it| it.sets.contains(&Set::Faults)).peekable();
            mutant.strong = faults.peek().is_some() && faults.all(|it| it.strong);
            mutant.operators = makers.iter().map(|it| it.name).collect();
            let node = tree.node(mutant.edit.node);
            mutant.ignored = noise::reason(&wanted.selection.sets, node, &mutant.edit)
                .map(str::to_owned)
                .or_else(|| noise::avoided_call(&wanted.avoided_calls, node));
        }
    }

    fn add(&mut self, edit: Edit, operator: &'static str) -> Option<&mut Mutant> {
        let (start, end, text) = edit.outcome(&self.file.tree.source);
        if start == end && text.is_empty() {
            return None;
        }
        let key = blake3::Hasher::new()
            .update(&start.to_le_bytes())
            .update(&end.to_le_bytes())
            .update(&text)
            .finalize();
        let at = *self.seen.entry(key).or_insert(self.mutants.len());
        if at == self.mutants.len() {
            self.mutants.push(Mutant {
                id: String::new(),
                file: self.index,
                edit,
                operators: Vec::new(),
                strong: false,
                ignored: None,
            });
        }
        let mutant = &mut self.mutants[at];
        if !mutant.operators.contains(&operator) {
            mutant.operators.push(operator);
        }
        Some(mutant)
    }

    fn add_handwritten(
        &mut self,
        written: &Handwritten,
        project: &Project,
        compilers: &Compilers,
        scratch: &Path,
    ) -> Result<()> {
        let file = self.file;
        if let Some(mutant) =
            self.add(written.edit(file, project, compilers, scratch)?, HANDWRITTEN)
        {
            mutant.ignored = None;
            let errors = compile_alone(
                project,
                compilers,
                file,
                mutant,
                tempfile::tempdir_in(scratch)?.path(),
            )?;
            if !errors.is_empty() {
                return Err(Handwritten::does_not_compile(&errors));
            }
        }
        Ok(())
    }
}

/// Ranks by a hash of seed and id, so that a small change to the code changes little of the sample.
pub fn rank(id: &str, seed: u64) -> [u8; 32] {
    blake3::Hasher::new().update(&seed.to_le_bytes()).update(id.as_bytes()).finalize().into()
}

impl Mutants {
    /// Keeps a sample of those that would be tested.
    pub fn draw(&mut self, size: usize, seed: u64) {
        let tested = self.all.iter().filter(|it| it.ignored.is_none());
        let mut ranks: Vec<_> = tested.map(|it| rank(&it.id, seed)).collect();
        ranks.sort_unstable();
        if let Some(first_left_out) = ranks.get(size) {
            self.all.retain(|it| it.ignored.is_none() && rank(&it.id, seed) < *first_left_out);
            self.population = Some(ranks.len());
        }
    }
}
