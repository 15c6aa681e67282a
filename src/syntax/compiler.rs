//! The client of the javac server.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;

use super::invocation::Invocation;
use super::tree::{Exported, Tree};
use crate::fault::project_fault;
use crate::jvm::{Helper, Helpers, Jdk, Process, QUICK_START, Request};
use crate::project::{SourceSet, files_below};

/// Several times what javac itself can parse on its default stack.
pub const MAX_DEPTH: usize = 10_000;

const DEADLINE: Duration = Duration::from_secs(30 * 60);

/// Processors such as Lombok reach into these packages of javac.
const INTERNALS: [&str; 10] =
    ["api", "code", "comp", "file", "jvm", "main", "model", "parser", "processing", "util"];

pub struct Input<'a> {
    pub path: &'a Path,
    pub contents: Contents<'a>,
}

/// A stand-in keeps the file's own path, beside which processors look for their settings.
#[derive(Clone, Copy)]
pub enum Contents<'a> {
    Stored,
    Text(&'a str),
    /// The bytes of another file.
    StoredAt(&'a Path),
}

pub struct Job<'a> {
    pub set: &'a SourceSet,
    pub inputs: Vec<Input<'a>>,
    /// Searched before the set's class path.
    pub ahead: &'a [PathBuf],
}

impl<'a> Job<'a> {
    pub fn of_files(set: &'a SourceSet, files: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        Self {
            set,
            inputs: files
                .into_iter()
                .map(|path| Input { path, contents: Contents::Stored })
                .collect(),
            ahead: &[],
        }
    }

    /// The files as they are stored, but for one.
    pub fn with_edit(mut self, path: &Path, contents: Contents<'a>) -> Self {
        self.inputs
            .iter_mut()
            .filter(|input| input.path == path)
            .for_each(|input| input.contents = contents);
        self
    }
}

#[derive(Deserialize, Debug)]
pub struct Diagnostic {
    pub path: PathBuf,
    /// Zero where it is about no line.
    pub line: usize,
    pub code: String,
    pub message: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.line > 0 {
            write!(out, "{}:{}: ", self.path.display(), self.line)?;
        }
        out.write_str(&self.message)
    }
}

impl Diagnostic {
    pub fn summary(errors: &[Self]) -> String {
        errors.iter().take(10).map(Self::to_string).collect::<Vec<_>>().join("\n")
    }
}

#[derive(Deserialize)]
struct Reply {
    errors: Vec<Diagnostic>,
    #[serde(default)]
    trees: Vec<Exported>,
}

struct Compiler {
    process: Process,
    scratch: tempfile::TempDir,
}

impl Compiler {
    fn start(jdk: &Jdk, helpers: &Helpers, scratch: &Path) -> Result<Self> {
        let classes = helpers.classes(Helper::Compiler, jdk, "", || Ok(Vec::new()))?;
        let mut java = Command::new(jdk.tool("java"));
        java.args(QUICK_START).arg("-Xmn64m");
        java.args(
            INTERNALS
                .iter()
                .chain(&["tree"])
                .map(|it| format!("--add-opens=jdk.compiler/com.sun.tools.javac.{it}=ALL-UNNAMED")),
        );
        java.arg("-cp").arg(classes).arg("peaberry.compiler.Server");
        Ok(Self { process: Process::spawn(java, None)?, scratch: tempfile::tempdir_in(scratch)? })
    }

    fn ask(&mut self, verb: &str, job: &Job, classes: Option<&Path>) -> Result<Reply> {
        let generated = tempfile::tempdir_in(self.scratch.path())?;
        let ours = [
            "-Xlint:none",
            "-nowarn",
            "-implicit:none",
            "-Xmaxerrs",
            "1000000",
            "-XDshould-stop.ifError=FLOW",
        ];
        let Invocation { options, class_path, stand_in } = Invocation::new(job)?;
        let request = Request::default()
            .word(verb)
            .list(options.iter().map(String::as_str).chain(ours))
            .word(job.set.encoding.as_deref().unwrap_or_default())
            .paths(class_path)
            .word(classes.unwrap_or(generated.path()).display())
            .word(generated.path().display())
            .word(MAX_DEPTH)
            .word(stand_in)
            .paths(job.inputs.iter().map(|input| input.path))
            .list(job.inputs.iter().map(|input| match input.contents {
                Contents::Stored => format!("@{}", input.path.display()),
                Contents::StoredAt(file) => format!("@{}", file.display()),
                Contents::Text(text) => format!("={text}"),
            }));
        self.process.send(&request);
        let reply = self.process.expect("javac", DEADLINE)?;
        if let Some(classes) = classes.filter(|_| job.inputs.len() < job.set.files.len()) {
            remove_classes_of(generated.path(), classes)?;
        }
        Ok(reply)
    }
}

/// A processor that saw only some of the sources may have written less than the build's did.
fn remove_classes_of(generated: &Path, classes: &Path) -> Result<()> {
    for source in files_below(generated, "java") {
        let stem = classes.join(source.strip_prefix(generated)?).with_extension("");
        let folder = stem.parent().expect("it is below the classes");
        for class in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = class.file_name().display().to_string();
            if name.ends_with(".class")
                && name.split(['$', '.']).next().is_some_and(|it| stem.ends_with(it))
            {
                std::fs::remove_file(class.path())?;
            }
        }
    }
    Ok(())
}

/// Idle servers, by JDK. Each thread that compiles at the same time gets its own.
pub struct Compilers {
    helpers: Helpers,
    scratch: PathBuf,
    idle: Mutex<HashMap<Jdk, Vec<Compiler>>>,
}

impl Compilers {
    pub fn new(helpers: &Helpers, scratch: &Path) -> Self {
        Self { helpers: helpers.clone(), scratch: scratch.to_owned(), idle: Mutex::default() }
    }

    /// The typed trees of files that are known to compile, in the order of the inputs.
    pub fn analyse(&self, job: &Job) -> Result<Vec<Tree>> {
        let reply = self.ask("analyse", job, None)?;
        if let Some(deep) = reply.errors.iter().find(|error| error.code == "too.deep") {
            return Err(project_fault!(
                "{} nests deeper than {MAX_DEPTH} levels, which is more than Peaberry takes. Leave it out with --exclude",
                deep.path.display()
            ));
        }
        if !reply.errors.is_empty() {
            return Err(project_fault!(
                "the sources do not compile. Fix these errors, then try again:\n{}",
                Diagnostic::summary(&reply.errors)
            ));
        }
        Ok(reply
            .trees
            .into_iter()
            .zip(&job.inputs)
            .map(|(tree, input)| Tree::new(input.path.to_owned(), tree))
            .collect())
    }

    /// All errors of types and of flow, with nothing written.
    pub fn check(&self, job: &Job) -> Result<Vec<Diagnostic>> {
        Ok(self.ask("check", job, None)?.errors)
    }

    pub fn compile(&self, job: &Job, classes: &Path) -> Result<Vec<Diagnostic>> {
        Ok(self.ask("compile", job, Some(classes))?.errors)
    }

    fn ask(&self, verb: &str, job: &Job, classes: Option<&Path>) -> Result<Reply> {
        if job.inputs.is_empty() {
            return Ok(Reply { errors: Vec::new(), trees: Vec::new() });
        }
        self.with(&job.set.jdk, |compiler| compiler.ask(verb, job, classes))
    }

    fn with<T>(&self, jdk: &Jdk, job: impl FnOnce(&mut Compiler) -> Result<T>) -> Result<T> {
        let idle = || self.idle.lock().expect("no holder panics");
        let waiting = idle()
            .get_mut(jdk)
            .and_then(Vec::pop)
            .and_then(|mut it| it.process.is_alive().then_some(it));
        let mut compiler =
            waiting.map_or_else(|| Compiler::start(jdk, &self.helpers, &self.scratch), Ok)?;
        let result = job(&mut compiler)?;
        idle().entry(jdk.clone()).or_default().push(compiler);
        Ok(result)
    }

    /// Loads and exercises javac on a little code, for while the build tool runs.
    pub fn warm_up(&self, jdk: &Jdk) -> Result<()> {
        let classes = tempfile::tempdir_in(&self.scratch)?;
        let set = SourceSet::new(jdk.clone(), Vec::new(), classes.path().to_owned(), &[]);
        let text = "import java.util.*; class A { int f(List<String> a, int n) { for (String s : a) { if (s.isEmpty() && n > 0) n += 2; } a.forEach(s -> a.add(s + 1)); return n; } }";
        let job = Job {
            set: &set,
            inputs: vec![Input { path: Path::new("/A.java"), contents: Contents::Text(text) }],
            ahead: &[],
        };
        self.analyse(&job)?;
        self.compile(&job, classes.path()).map(drop)
    }

    /// Gives their memory back. A later job starts a new one.
    pub fn stop(&self) {
        self.idle.lock().expect("no holder panics").clear();
    }
}
