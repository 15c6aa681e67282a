//! Peaberry's own Java code: embedded as source, and compiled into the cache on first use.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use include_dir::{Dir, include_dir};

use super::{Jdk, Process, QUICK_START, join_paths};

static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/java");

/// These few files compile in about a second.
const DEADLINE: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, Debug)]
pub enum Helper {
    Compiler,
    Runtime,
    Worker,
    TestNgWorker,
    Modules,
    Maven,
    Solver,
}

impl Helper {
    /// Lets the worker read and restore any field.
    pub const WORKER_EXPORT: &str = "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED";

    fn folders(self) -> &'static [&'static str] {
        match self {
            Self::Compiler => &["peaberry/wire", "peaberry/compiler"],
            Self::Runtime => &["peaberry/runtime"],
            Self::Worker => {
                &["peaberry/wire", "peaberry/suite", "peaberry/state", "peaberry/worker"]
            }
            Self::TestNgWorker => &[
                "peaberry/wire",
                "peaberry/suite",
                "peaberry/state",
                "peaberry/worker",
                "peaberry/testng",
            ],
            Self::Modules => &["peaberry/wire", "peaberry/modules"],
            Self::Solver => &["peaberry/solver"],
            Self::Maven => &["peaberry/wire", "peaberry/maven", "META-INF/plexus"],
        }
    }

    fn options(self) -> &'static [&'static str] {
        match self {
            // Maven may run on an older JVM than the one that compiles.
            Self::Maven => &["--release", "8"],
            Self::Worker | Self::TestNgWorker => &[Self::WORKER_EXPORT],
            Self::Runtime => &["--add-exports=java.base/jdk.internal.vm.annotation=ALL-UNNAMED"],
            Self::Compiler | Self::Modules | Self::Solver => &[],
        }
    }
}

#[derive(Clone)]
pub struct Helpers {
    cache: PathBuf,
}

impl Helpers {
    pub fn new(cache: &Path) -> Self {
        Self { cache: cache.to_owned() }
    }

    pub fn cache(&self) -> &Path {
        &self.cache
    }

    /// The helper's class folder. `variant` names all in its class path that could change it.
    pub fn classes(
        &self,
        helper: Helper,
        jdk: &Jdk,
        variant: &str,
        class_path: impl FnOnce() -> Result<Vec<PathBuf>>,
    ) -> Result<PathBuf> {
        let files: Vec<_> = helper
            .folders()
            .iter()
            .filter_map(|it| SOURCES.get_dir(it))
            .flat_map(Dir::files)
            .collect();
        let mut key = blake3::Hasher::new();
        key.update(jdk.version.as_bytes()).update(variant.as_bytes());
        for file in &files {
            key.update(file.contents());
        }
        let helpers = self.cache.join("java");
        let classes =
            helpers.join(format!("{helper:?}-{}", &key.finalize().to_hex()[..16]).to_lowercase());
        if classes.is_dir() {
            return Ok(classes);
        }

        let staging = fs::create_dir_all(&helpers).and_then(|()| tempfile::tempdir_in(&helpers));
        let staging = staging.with_context(|| {
            format!(
                "cannot write to the cache at {}; choose another with --cache-dir",
                self.cache.display()
            )
        })?;
        let mut javac = Command::new(jdk.tool("javac"));
        javac.args(QUICK_START.map(|flag| format!("-J{flag}")));
        // Bootstrapping string concatenation would add to every JVM's start.
        javac.args(["-proc:none", "-nowarn", "-XDstringConcat=inline"]).args(helper.options());
        javac.arg("-d").arg(staging.path());
        javac
            .arg("-cp")
            .arg(join_paths([staging.path().to_owned()].into_iter().chain(class_path()?))?);
        for file in files {
            let path = staging.path().join(file.path());
            fs::create_dir_all(path.parent().expect("it is in a package"))?;
            fs::write(&path, file.contents())?;
            if path.extension().is_some_and(|it| it == "java") {
                javac.arg(path);
            }
        }
        let ended = Process::spawn(javac, None)?.wait(DEADLINE);
        if !ended.succeeded() {
            bail!("cannot compile Peaberry's Java code\n{ended}");
        }
        // Another run may have got there first, with the same result.
        match fs::rename(staging.path(), &classes) {
            Err(error) if !classes.is_dir() => Err(error.into()),
            _ => Ok(classes),
        }
    }

    pub fn runtime(&self, jdk: &Jdk) -> Result<PathBuf> {
        self.classes(Helper::Runtime, jdk, "", || Ok(Vec::new()))
    }
}
