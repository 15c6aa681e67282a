//! What earlier runs have learnt about a project. `docs/cache.md` says when it is believed.

mod journal;
mod keys;
mod model;
mod recompile;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::bytecode::{Code, MemberId};
use crate::execute::{Outcome, Tests};
use crate::mutant::Mutants;
use crate::progress::Progress;
use crate::project::Project;
use journal::Journal;

pub use keys::{of_path as hash_of_path, short};
pub use model::Model;

/// Something on which all later lines of a journal depend, since a JVM may have kept what came of it.
#[derive(Serialize, Deserialize, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Ground {
    File(String),
    Member(String),
}

/// What one module's tests made of a mutant.
#[derive(Serialize, Deserialize, Clone)]
pub struct Judgement {
    pub outcome: Outcome,
    /// The members that ran only with the mutant. None where any code may matter.
    pub strayed: Option<Vec<String>>,
    /// Whether tests ran that do not reach the mutant.
    pub is_of_all_tests: bool,
    /// A hash of all that it depends on.
    pub basis: String,
}

#[derive(Serialize, Deserialize)]
enum Line {
    Ground(Ground, String),
    /// With the mutant's id, its key and the number of the tests' JVM.
    Judged(String, String, usize, Judgement),
    /// The end of a run, by the hash of all code and the mutants' keys.
    Settled(String, Tests, BTreeMap<String, Outcome>),
    /// Arguments, by the hash of the main code and the mutants' keys.
    Proved(String, BTreeMap<String, String>),
}

/// Something from a journal, with that journal's number.
type Found<T> = (usize, T);

pub struct Cache<'a> {
    project: &'a Project,
    progress: &'a dyn Progress,
    folder: PathBuf,
    classes: Vec<Vec<u8>>,
    code: OnceLock<Code>,
    /// A hash of every source and class.
    pub all_code: String,
    main_code: String,
    /// By the mutant's index.
    keys: Vec<(&'a str, String)>,
    /// Each with its grounds, all of which still hold.
    journals: Vec<(PathBuf, BTreeMap<Ground, String>)>,
    judged: HashMap<(String, usize), Vec<Found<Judgement>>>,
    settled: Vec<Found<(Tests, BTreeMap<String, Outcome>)>>,
    proofs: HashMap<String, Found<String>>,
    /// For a mutant's id, a test that once killed it.
    pub killers: HashMap<String, String>,
    writing: Mutex<Writing>,
}

struct Writing {
    /// None once it has failed.
    journal: Option<Journal>,
    grounds: BTreeMap<Ground, String>,
    written: BTreeSet<Ground>,
    used: BTreeSet<usize>,
}

impl<'a> Cache<'a> {
    /// `options` are those that bear on verdicts and are not part of the project.
    pub fn open(
        root: &Path,
        (project, mutants): (&'a Project, &'a Mutants),
        options: &str,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let classes = project.classes()?;
        let folder = root.join("verdicts").join(keys::of_surroundings(project, &classes, options)?);
        let ids = mutants.all.iter().map(|it| &*it.id);
        let mut cache = Self {
            project,
            progress,
            code: OnceLock::new(),
            all_code: keys::of_all_code(project, &classes),
            main_code: keys::of_main_code(project),
            classes,
            keys: ids.zip(keys::of_meanings(mutants)).collect(),
            journals: Vec::new(),
            judged: HashMap::new(),
            settled: Vec::new(),
            proofs: HashMap::new(),
            killers: HashMap::new(),
            writing: Mutex::new(Writing {
                journal: Some(Journal::new(folder.clone())),
                grounds: BTreeMap::new(),
                written: BTreeSet::new(),
                used: BTreeSet::new(),
            }),
            folder,
        };
        let mut present = BTreeMap::new();
        for (path, _) in journal::below(&cache.folder) {
            match journal::read(&path) {
                Some(lines) => cache.take_in(path, lines, &mut present),
                None => {
                    progress.warn(&format!(
                        "the cache file {} is damaged, so what it held is worked out again",
                        path.display()
                    ));
                    let _ = std::fs::remove_file(path);
                }
            }
        }
        Ok(cache)
    }

    fn take_in(&mut self, path: PathBuf, lines: Vec<Line>, present: &mut BTreeMap<Ground, String>) {
        let (number, mut grounds, mut holds) = (self.journals.len(), BTreeMap::new(), true);
        let (mut judged, mut killers) = (HashMap::new(), Vec::new());
        for line in lines {
            match line {
                Line::Ground(ground, hash) => {
                    holds = holds
                        && *present.entry(ground.clone()).or_insert_with(|| self.hash(&ground))
                            == hash;
                    grounds.extend(holds.then_some((ground, hash)));
                }
                Line::Judged(id, key, jvm, it) => {
                    killers.extend(it.outcome.killed_by.first().map(|test| (id, test.clone())));
                    // A later line replaces a kill by a test that then proved to be flaky.
                    judged.insert((key, jvm), holds.then_some(it));
                }
                Line::Settled(code, tests, outcomes) if holds && code == self.all_code => {
                    self.settled.push((number, (tests, outcomes)))
                }
                Line::Proved(code, proofs) if code == self.main_code => {
                    self.proofs.extend(proofs.into_iter().map(|(key, it)| (key, (number, it))))
                }
                Line::Settled(..) | Line::Proved(..) => {}
            }
        }
        for (key, it) in judged.into_iter().filter_map(|(key, it)| Some((key, it?))) {
            self.judged.entry(key).or_default().push((number, it));
        }
        killers.into_iter().rev().for_each(|(id, test)| _ = self.killers.entry(id).or_insert(test));
        self.journals.push((path, grounds));
    }

    pub fn code(&self) -> &Code {
        self.code.get_or_init(|| Code::of(&self.classes))
    }

    fn hash(&self, ground: &Ground) -> String {
        match ground {
            Ground::File(name) => keys::of_path(&self.project.root.join(name)),
            Ground::Member(name) => {
                self.code().id(name).map(|it| short(self.code().hash(it))).unwrap_or_default()
            }
        }
    }

    fn writing(&self) -> MutexGuard<'_, Writing> {
        self.writing.lock().expect("no holder panics")
    }

    /// What is built on a journal's lines stands on its grounds too.
    fn use_journal(&self, number: usize) {
        let (mut writing, (path, grounds)) = (self.writing(), &self.journals[number]);
        if writing.used.insert(number) {
            journal::mark_as_used(path);
            writing.grounds.extend(grounds.clone());
        }
    }

    /// A cache that cannot be written costs only time, so the run goes on.
    fn write(&self, line: &Line) {
        let Writing { journal, grounds, written, .. } = &mut *self.writing();
        let new = std::mem::take(grounds).into_iter().filter(|it| written.insert(it.0.clone()));
        let new: Vec<_> = new.map(|(ground, hash)| Line::Ground(ground, hash)).collect();
        let appended =
            journal.as_mut().map(|to| new.iter().chain([line]).try_for_each(|it| to.append(it)));
        if let Some(Err(error)) = appended {
            self.progress.warn(&format!("{error:#}. This run is not cached; make room there, or choose another folder with --cache-dir"));
            *journal = None;
        }
    }

    /// All that is written from now on depends on these. `copy_of` gives a file as the tests saw it.
    pub fn rest_on(
        &self,
        members: impl IntoIterator<Item = MemberId>,
        files: &BTreeSet<PathBuf>,
        copy_of: impl Fn(&Path) -> PathBuf,
    ) {
        let members =
            members.into_iter().map(|it| (Ground::Member(self.code().name(it).into()), None));
        let files = files.iter().map(|it| (Ground::File(self.project.relative(it)), Some(it)));
        let mut writing = self.writing();
        for (ground, file) in members.chain(files) {
            if !writing.written.contains(&ground) {
                let hash =
                    file.map_or_else(|| self.hash(&ground), |it| keys::of_path(&copy_of(it)));
                writing.grounds.insert(ground, hash);
            }
        }
    }

    /// The latest judgement that `holds` accepts.
    pub fn judgement(
        &self,
        mutant: usize,
        jvm: usize,
        holds: impl Fn(&Judgement) -> bool,
    ) -> Option<&Judgement> {
        let known = self.judged.get(&(self.keys[mutant].1.clone(), jvm))?;
        let (journal, found) = known.iter().find(|it| holds(&it.1))?;
        self.use_journal(*journal);
        Some(found)
    }

    pub fn keep_judgement(&self, mutant: usize, jvm: usize, judgement: Judgement) {
        let (id, key) = &self.keys[mutant];
        self.write(&Line::Judged(id.to_string(), key.clone(), jvm, judgement));
    }

    /// For each finished run of this very code: its tests, and the mutants that no later one has.
    pub fn settled(&self) -> Vec<(&Tests, Vec<(usize, &Outcome)>)> {
        let (mut open, mut runs) = (Vec::from_iter(0..self.keys.len()), Vec::new());
        for (journal, (tests, outcomes)) in &self.settled {
            let outcome = |mutant: usize| outcomes.get(&self.keys[mutant].1);
            let known = open.extract_if(.., |it| outcome(*it).is_some());
            let known: Vec<_> = known.filter_map(|it| Some((it, outcome(it)?))).collect();
            if !known.is_empty() {
                self.use_journal(*journal);
                runs.push((tests, known));
            }
        }
        runs
    }

    pub fn keep_settled<'o>(
        &self,
        tests: &Tests,
        outcomes: impl Iterator<Item = (usize, &'o Outcome)>,
    ) {
        let outcomes = outcomes.map(|(mutant, it)| (self.keys[mutant].1.clone(), it.clone()));
        self.write(&Line::Settled(self.all_code.clone(), tests.clone(), outcomes.collect()));
    }

    /// The argument for a mutant's equivalence.
    pub fn proof(&self, mutant: usize) -> Option<&str> {
        let (journal, argument) = self.proofs.get(&self.keys[mutant].1)?;
        self.use_journal(*journal);
        Some(argument)
    }

    pub fn keep_proofs(&self, proofs: impl Iterator<Item = (usize, String)>) {
        let proofs = proofs.map(|(mutant, it)| (self.keys[mutant].1.clone(), it));
        let new: BTreeMap<_, _> = proofs.filter(|it| !self.proofs.contains_key(&it.0)).collect();
        if !new.is_empty() {
            self.write(&Line::Proved(self.main_code.clone(), new));
        }
    }
}

impl Drop for Cache<'_> {
    fn drop(&mut self) {
        journal::make_room(&self.folder);
    }
}
