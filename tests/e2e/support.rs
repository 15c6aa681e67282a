//! A project in a temporary folder, and the means to run Peaberry on it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use walkdir::WalkDir;

pub const CALC: &str = "static int add(int a, int b) { return a + b; }";
pub const CALC_TEST: &str = "@Test void adds() { assertEquals(5, A.add(2, 3)); }";
const IMPORTS: &str = "import java.nio.file.*; import java.util.*;";

pub struct Project {
    folder: tempfile::TempDir,
    /// It has a space and an accent, as users' folders do.
    pub root: PathBuf,
    pub environment: Vec<(&'static str, std::ffi::OsString)>,
    /// Unless it is set, each command starts with nothing learnt about the project.
    pub cache: Option<PathBuf>,
}

pub struct Ended {
    pub status: i32,
    pub out: String,
    pub err: String,
}

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

impl Project {
    pub fn empty() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let project = Self {
            root: folder.path().join("my café"),
            folder,
            environment: Vec::new(),
            cache: None,
        };
        fs::create_dir(&project.root).unwrap();
        fs::create_dir(project.outside("tmp")).unwrap();
        project
    }

    /// A plain folder with the members of class `p.A`, which start on line 2, and of its test.
    pub fn of(main: &str, test: &str) -> Self {
        let project = Self::empty();
        project.class("A", main).test("ATest", test);
        project
    }

    pub fn copy_of(path: &str) -> Self {
        let (project, from) = (Self::empty(), repository(path));
        for (file, bytes) in files(&from) {
            project.write(file, bytes);
        }
        project
    }

    pub fn class(&self, name: &str, members: &str) -> &Self {
        self.write(
            format!("src/main/java/p/{name}.java"),
            format!("package p; {IMPORTS} public class {name} {{\n{members}\n}}\n"),
        )
    }

    pub fn test(&self, name: &str, members: &str) -> &Self {
        let junit =
            "import org.junit.jupiter.api.*; import static org.junit.jupiter.api.Assertions.*;";
        self.write(
            format!("src/test/java/p/{name}.java"),
            format!("package p; {IMPORTS} {junit} class {name} {{\n{members}\n}}\n"),
        )
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn outside(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn tool(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env("LC_ALL", "C.UTF-8").envs(self.environment.clone());
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.tool(env!("CARGO_BIN_EXE_peaberry"));
        command.args(arguments).env("TMPDIR", self.outside("tmp"));
        command.arg("--cache-dir").arg(self.cache.clone().unwrap_or_else(|| self.new_cache()));
        command
    }

    /// It shares only Peaberry's compiled Java code, and where the jars are.
    fn new_cache(&self) -> PathBuf {
        let cache = tempfile::tempdir_in(self.folder.path()).unwrap().keep();
        for name in ["java", "jars"] {
            let shared = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache").join(name);
            fs::create_dir_all(&shared).unwrap();
            std::os::unix::fs::symlink(shared, cache.join(name)).unwrap();
        }
        cache
    }

    pub fn moved_to(self, root: PathBuf) -> Self {
        fs::rename(&self.root, &root).unwrap();
        Self { root, ..self }
    }

    pub fn with_cache(mut self) -> Self {
        self.cache = Some(self.new_cache());
        self
    }

    /// Replaces text that a file holds once.
    pub fn edit(&self, path: &str, old: &str, new: &str) -> &Self {
        let text = self.read(path);
        assert_eq!(text.matches(old).count(), 1, "`{old}` in {text}");
        self.write(path, text.replace(old, new))
    }

    pub fn git(&self, arguments: &[&str]) -> &Self {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"];
        let ended = finish(self.tool("git").args(identity).args(arguments));
        assert_eq!(ended.status, 0, "{}", ended.err);
        self
    }

    /// Makes a repository where there is none.
    pub fn commit(&self) -> &Self {
        self.write(".gitignore", "target/\n").git(&["init", "-b", "main"]);
        self.git(&["add", "."]).git(&["commit", "-m", "A change"])
    }

    /// Also checks that the project's files and the temporary folder are as they were.
    pub fn expect(&self, status: i32, arguments: &[&str]) -> Ended {
        let before = files(&self.root);
        let ended = finish(&mut self.command(arguments));
        assert_eq!(ended.status, status, "{}\n{}", ended.out, ended.err);
        assert!(files(&self.root) == before, "the project's files changed");
        assert_eq!(self.scratch_folders(), 0);
        ended
    }

    pub fn scratch_folders(&self) -> usize {
        fs::read_dir(self.outside("tmp"))
            .unwrap()
            .flatten()
            .filter(|it| it.file_name().to_string_lossy().starts_with("peaberry"))
            .count()
    }

    pub fn run(&self, options: &[&str]) -> Value {
        self.expect(0, &[&["run"], options].concat());
        self.report()
    }

    pub fn report(&self) -> Value {
        serde_json::from_str(&self.read("target/peaberry/report.json")).unwrap()
    }

    pub fn list(&self, options: &[&str]) -> Value {
        serde_json::from_str(
            &self.expect(0, &[&["list", "--format", "json"], options].concat()).out,
        )
        .unwrap()
    }
}

pub fn finish(command: &mut Command) -> Ended {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Ended {
        status: output.status.code().unwrap_or(-1),
        out: text(&output.stdout),
        err: text(&output.stderr),
    }
}

/// All files outside build folders.
fn files(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = WalkDir::new(root)
        .into_iter()
        .filter_entry(|it| {
            it.depth() == 0
                || !["target", "build", ".gradle"].iter().any(|name| it.file_name() == *name)
        })
        .flatten();
    entries
        .filter(|it| it.file_type().is_file())
        .map(|it| (it.path().strip_prefix(root).unwrap().to_owned(), fs::read(it.path()).unwrap()))
        .collect()
}

pub fn mutants(report: &Value) -> &[Value] {
    report["mutants"].as_array().unwrap()
}

pub fn text<'a>(mutant: &'a Value, key: &str) -> &'a str {
    mutant[key].as_str().unwrap_or_default()
}

/// The one mutant that turns some text into another.
pub fn mutant<'a>(report: &'a Value, original: &str, replacement: &str) -> &'a Value {
    let found: Vec<_> = mutants(report)
        .iter()
        .filter(|it| it["original"] == original && it["replacement"] == replacement)
        .collect();
    assert_eq!(found.len(), 1, "`{original}` to `{replacement}` in {report:#}");
    found[0]
}

pub fn verdict<'a>(report: &'a Value, original: &str, replacement: &str) -> &'a str {
    text(mutant(report, original, replacement), "verdict")
}

/// The bytes of a mutant's file with its edit made, as the report's offsets promise.
pub fn edited(project: &Project, mutant: &Value) -> Vec<u8> {
    let bytes = fs::read(project.root.join(text(mutant, "file"))).unwrap();
    let offset = |key: &str| mutant[key].as_u64().unwrap() as usize;
    [&bytes[..offset("start")], text(mutant, "replacement").as_bytes(), &bytes[offset("end")..]]
        .concat()
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "expected {parts:?} in:\n{text}");
}
