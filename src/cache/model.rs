//! The build's model, which spares starting the build tool while nothing but method bodies changes.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::{keys, recompile};
use crate::project::{Build, Project};
use crate::syntax::Compilers;

/// Maven itself looks for new snapshots and versions in ranges once a day.
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

/// The shell changes these from one command to the next.
const VOLATILE: [&str; 4] = ["_", "PWD", "OLDPWD", "SHLVL"];

#[derive(Serialize, Deserialize)]
struct Stored {
    project: Project,
    /// The hash of each Java file as it was compiled.
    sources: BTreeMap<PathBuf, String>,
    /// Of what the build read outside the project, and of what it wrote.
    stamp: String,
}

pub struct Model {
    file: PathBuf,
    /// A hash of what the build is given. The file may hold secrets from that, so it is enciphered with it.
    key: [u8; 32],
    /// As they were before the build, which may have missed a later edit.
    sources: BTreeMap<PathBuf, String>,
}

impl Model {
    /// `choices` are the options that the model depends on. `own` are Peaberry's folders.
    pub fn of(build: &Build, choices: &str, cache: &Path, own: &[&Path]) -> Self {
        let mut key = blake3::Hasher::new();
        let variables = std::env::vars_os().filter(|it| !VOLATILE.iter().any(|name| it.0 == *name));
        let tools = ["mvn", "javac"]
            .map(|it| which::which(it).ok().and_then(|it| dunce::canonicalize(it).ok()));
        let given = (env!("PEABERRY_BUILD"), choices, tools, BTreeMap::from_iter(variables));
        key.update(format!("{given:?}").as_bytes());
        let is_output = |path: &Path| {
            path.ends_with("target")
                && (path.with_file_name("pom.xml").exists() || path.parent() == Some(&build.top))
        };
        let is_input = |it: &walkdir::DirEntry| {
            it.file_name() != ".git" && !is_output(it.path()) && !own.contains(&it.path())
        };
        let mut sources = BTreeMap::new();
        let tree = WalkDir::new(&build.top).follow_links(true).sort_by_file_name();
        for entry in
            tree.into_iter().filter_entry(is_input).flatten().filter(|it| it.file_type().is_file())
        {
            let path = entry.path();
            if path.extension().is_some_and(|it| it == "java")
                && !path.ends_with("module-info.java")
            {
                key.update(path.as_os_str().as_encoded_bytes());
                sources.insert(path.to_owned(), keys::of_path(path));
            } else {
                add_stamp(&mut key, &entry);
            }
        }
        let name = keys::short(blake3::hash(format!("{:?} {choices}", build.root).as_bytes()));
        Self { file: cache.join("models").join(name), key: key.finalize().into(), sources }
    }

    /// The project, with its edited files compiled into `folder`. None if the build tool has to run.
    pub fn recall(&self, compilers: &Compilers, folder: &Path) -> Result<Option<Project>> {
        let Some(Stored { mut project, sources, .. }) = self.read() else {
            return Ok(None);
        };
        let edited = self.sources.iter().filter(|(path, hash)| sources.get(*path) != Some(hash));
        let edited: Vec<_> = edited.map(|it| it.0).collect();
        let Some(newer) = recompile::bodies(&project, &edited, compilers, folder)? else {
            return Ok(None);
        };
        project.newer_classes = newer;
        Ok(Some(project))
    }

    fn read(&self) -> Option<Stored> {
        let bytes = fs::read(&self.file).ok().filter(|_| !has_expired(&self.file))?;
        let (check, enciphered) = bytes.split_first_chunk()?;
        let json = self.cipher(check, enciphered);
        let stored: Stored = serde_json::from_slice(&json).ok()?;
        let is_sound = blake3::keyed_hash(&self.key, &json) == *check;
        (is_sound && Some(&stored.stamp) == stamp(&stored.project).as_ref()).then_some(stored)
    }

    /// Does nothing for a build that could do anything. A model that is not kept costs only time.
    pub fn keep(self, project: &Project) -> Option<()> {
        for old in fs::read_dir(self.file.parent()?).into_iter().flatten().flatten() {
            has_expired(&old.path()).then(|| fs::remove_file(old.path()));
        }
        let stored = Stored {
            stamp: stamp(project)?,
            project: project.clone(),
            sources: self.sources.clone(),
        };
        let json = serde_json::to_vec(&stored).ok()?;
        let check = blake3::keyed_hash(&self.key, &json).into();
        let mut draft = crate::workspace::draft_of(&self.file).ok()?;
        draft.write_all(&[&check, &self.cipher(&check, &json)[..]].concat()).ok()?;
        draft.persist(&self.file).ok().map(drop)
    }

    /// It is its own inverse.
    fn cipher(&self, nonce: &[u8; 32], bytes: &[u8]) -> Vec<u8> {
        let mut stream = vec![0; bytes.len()];
        blake3::Hasher::new_keyed(&self.key).update(nonce).finalize_xof().fill(&mut stream);
        stream.iter().zip(bytes).map(|(a, b)| a ^ b).collect()
    }
}

fn has_expired(file: &Path) -> bool {
    let written = fs::metadata(file).and_then(|it| it.modified()).unwrap_or(SystemTime::UNIX_EPOCH);
    !written.elapsed().is_ok_and(|age| age < LIFETIME)
}

fn stamp(project: &Project) -> Option<String> {
    let is_outside = |it: &&PathBuf| {
        !it.starts_with(&project.top) || it.components().any(|it| it.as_os_str() == "..")
    };
    let mut paths: std::collections::BTreeSet<_> =
        project.other_inputs.as_ref()?.iter().filter(is_outside).cloned().collect();
    for set in project.source_sets() {
        paths.extend(set.class_path.iter().cloned().chain([set.jdk.home.join("release")]));
    }
    for jvm in project.test_jvms() {
        paths.extend(jvm.class_path.iter().cloned().chain([jvm.jdk.home.join("release")]));
    }
    let mut hasher = blake3::Hasher::new();
    let trees = paths.iter().flat_map(|it| WalkDir::new(it).follow_links(true).sort_by_file_name());
    trees
        .flatten()
        .filter(|it| it.file_type().is_file())
        .for_each(|it| add_stamp(&mut hasher, &it));
    Some(keys::short(hasher.finalize()))
}

fn add_stamp(hasher: &mut blake3::Hasher, file: &walkdir::DirEntry) {
    let stamp = file.metadata().ok().map(|it| (it.len(), it.modified().ok()));
    hasher.update(format!("{:?} {stamp:?}", file.path()).as_bytes());
}
