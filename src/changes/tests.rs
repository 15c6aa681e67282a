//! The tests that were added, changed or deleted, and their old versions made fit to run.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;

use super::{ChangedFile, Changes, Lines, is_source};
use crate::project::{Module, Project, SourceSet};
use crate::syntax::{Compilers, Contents, Input, Job, Kind, Node, Role, Tree, outermost};
use crate::workspace::Scratch;

/// A part of the tests' code that is not as it was.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Touched {
    /// The outermost class, with or without its package.
    pub class: String,
    /// None for what concerns the whole class.
    pub method: Option<String>,
}

pub struct ChangedTests {
    pub now: BTreeSet<Touched>,
    pub before: BTreeSet<Touched>,
    /// The old classes, as overrides of their source sets.
    pub old_classes: TempDir,
    /// The classes that are gone, each with the folder that it was compiled into.
    pub deleted: Vec<(PathBuf, String)>,
    /// For each old test that cannot be run: the words in it, and those in its removed lines.
    unrunnable: Vec<[HashSet<String>; 2]>,
}

impl Changes {
    /// The changed files that are tests or their data, each with its source set.
    fn of_tests<'a>(
        &'a self,
        project: &'a Project,
    ) -> impl Iterator<Item = (&'a SourceSet, &'a PathBuf, &'a ChangedFile)> {
        self.files.iter().filter_map(|(path, file)| Some((test_set_of(path, project)?, path, file)))
    }

    pub fn touch_tests(&self, project: &Project) -> bool {
        self.of_tests(project).next().is_some()
    }

    pub fn tests(
        &self,
        project: &Project,
        compilers: &Compilers,
        scratch: &Scratch,
    ) -> Result<ChangedTests> {
        let (now, before, deleted, unrunnable) = Default::default();
        let mut tests =
            ChangedTests { now, before, old_classes: scratch.folder()?, deleted, unrunnable };
        for set in project.modules.iter().flat_map(|it| &it.other_sets) {
            let own = self.of_tests(project).filter(|it| std::ptr::eq(it.0, set));
            let (java, others): (Vec<_>, Vec<_>) = own
                .map(|it| (it.1, it.2))
                .partition(|it| it.0.extension().is_some_and(|it| it == "java"));
            tests.add_others(set, &others);
            let present = java.iter().map(|it| it.0).filter(|it| set.files.contains(it));
            for tree in compilers.analyse(&Job::of_files(set, present))? {
                tests.now.extend(touched(&tree, &self.files[&tree.source.path].added));
            }
            tests.add_old_versions(
                set,
                java.iter().map(|it| it.1).collect(),
                compilers,
                scratch,
            )?;
        }
        Ok(tests)
    }
}

impl ChangedTests {
    /// Data, and sources that javac does not take, concern the whole of each test that names them.
    fn add_others(&mut self, set: &SourceSet, files: &[(&PathBuf, &ChangedFile)]) {
        let whole = |path: &PathBuf| {
            Some(Touched { class: path.file_stem()?.to_str()?.to_owned(), method: None })
        };
        let (sources, data): (Vec<_>, Vec<_>) = files.iter().partition(|it| is_source(it.0));
        for (path, file) in sources {
            self.now.extend(whole(path));
            self.give_up_on(file);
        }
        let names: Vec<_> =
            data.iter().filter_map(|it: &(&PathBuf, _)| it.0.file_name()?.to_str()).collect();
        for test in set.files.iter().chain(&set.foreign).filter(|_| !names.is_empty()) {
            let text =
                String::from_utf8_lossy(&std::fs::read(test).unwrap_or_default()).into_owned();
            self.now.extend(whole(test).filter(|_| names.iter().any(|it| text.contains(it))));
        }
    }

    fn add_old_versions(
        &mut self,
        set: &SourceSet,
        mut files: Vec<&ChangedFile>,
        compilers: &Compilers,
        scratch: &Scratch,
    ) -> Result<()> {
        files.retain(|it| it.before.as_ref().is_some_and(|it| !it.0.ends_with("module-info.java")));
        let old = |file: &ChangedFile| file.before.clone().expect("the others are gone");
        let (copies, classes) =
            (scratch.folder()?, SourceSet::overrides(&set.classes, self.old_classes.path()));
        while !files.is_empty() {
            let mut paths = Vec::new();
            for (path, bytes) in files.iter().map(|it| old(it)) {
                let copy = copies.path().join(paths.len().to_string());
                std::fs::write(&copy, bytes)?;
                paths.push((path, copy));
            }
            let inputs =
                paths.iter().map(|(path, copy)| Input { path, contents: Contents::StoredAt(copy) });
            let job = Job { set, inputs: inputs.collect(), ahead: &[] };
            let errors = compilers.compile(&job, &classes)?;
            if errors.is_empty() {
                for (tree, file) in compilers.analyse(&job)?.iter().zip(files) {
                    self.add_old_tree(set, tree, file);
                }
                break;
            }
            // What they tested has changed too.
            let is_named = |path: &PathBuf| errors.iter().any(|it| it.path == *path);
            let is_any_named = paths.iter().any(|it| is_named(&it.0));
            for file in files.extract_if(.., |it| !is_any_named || is_named(&old(it).0)) {
                self.give_up_on(file);
            }
        }
        Ok(())
    }

    fn add_old_tree(&mut self, set: &SourceSet, tree: &Tree, file: &ChangedFile) {
        self.before.extend(touched(tree, &file.removed));
        // A line that is only added can still turn a test off, or end it early.
        let declared: BTreeSet<_> = members(tree)
            .map(place)
            .flat_map(|it| [Touched { method: None, ..it.clone() }, it])
            .collect();
        self.before.extend(self.now.intersection(&declared).cloned());
        if !set.files.contains(&tree.source.path) {
            let classes = declared.into_iter().filter(|it| it.method.is_none());
            self.deleted.extend(classes.map(|it| (set.classes.clone(), it.class)));
        }
    }

    fn give_up_on(&mut self, file: &ChangedFile) {
        let text = String::from_utf8_lossy(file.before.as_ref().map_or(&[], |it| &it.1));
        let lines: Vec<_> = text.lines().collect();
        let removed = file.removed.0.iter().cloned().flatten().filter_map(|it| lines.get(it - 1));
        let words = |lines: Vec<&str>| {
            let words = lines
                .into_iter()
                .flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_'));
            words.map(str::to_owned).collect()
        };
        self.unrunnable.push([words(lines.clone()), words(removed.copied().collect())]);
    }

    /// Whether a removed line of a test that cannot be run seems to have called the method around a node.
    pub fn named(&self, node: Node) -> bool {
        let class = node.class_name().rsplit(['.', '$']).next().unwrap_or_default();
        let method = Some(node.method_name()).filter(|it| !it.starts_with('<')).unwrap_or(class);
        self.unrunnable.iter().any(|[all, removed]| all.contains(class) && removed.contains(method))
    }
}

/// The set of tests whose sources lie nearest to a path, if they are nearer than any main sources.
fn test_set_of<'a>(path: &Path, project: &'a Project) -> Option<&'a SourceSet> {
    let nearness = |set: &SourceSet| {
        let ends =
            [&set.files, &set.foreign].into_iter().flat_map(|it| [it.first(), it.last()]).flatten();
        ends.map(|it| it.iter().zip(path).take_while(|(a, b)| a == b).count()).max()
    };
    let holds = |set: &&SourceSet| set.files.iter().any(|it| it == path);
    let sets = || project.modules.iter().flat_map(Module::source_sets);
    let set = sets().find(holds).or_else(|| sets().max_by_key(|it| nearness(it)))?;
    let mut main = project.modules.iter().map(|it| &it.main);
    main.all(|it| !std::ptr::eq(it, set) && (holds(&set) || nearness(it) < nearness(set)))
        .then_some(set)
}

fn members(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    tree.nodes().filter(|it| {
        it.role() == Role::Members && it.kind() != Kind::Class && it.outer_member() == *it
    })
}

fn place(member: Node) -> Touched {
    let method = (member.kind() == Kind::Method).then(|| member.method_name().to_owned());
    Touched { class: outermost(member.class_name()).to_owned(), method }
}

fn touched(tree: &Tree, lines: &Lines) -> BTreeSet<Touched> {
    let meets = |it: &Node| lines.meet(&tree.source, &it.span());
    // A class's annotations and supertypes.
    let is_header = |it: &Node| it.parent().kind() == Kind::Class && it.role() != Role::Members;
    let headers =
        tree.nodes().filter(is_header).filter(meets).filter_map(|it| it.parent().symbol());
    let classes =
        headers.map(|it| Touched { class: outermost(&it.class).to_owned(), method: None });
    members(tree).filter(meets).map(place).chain(classes).collect()
}
