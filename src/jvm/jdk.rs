//! A JDK on this machine.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::fault::usage;
use crate::system;

const OLDEST: u32 = 11;

/// For JVMs whose work is over before the optimising compiler or a parallel collector would pay.
pub const QUICK_START: [&str; 3] =
    ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"];

#[derive(serde::Serialize, serde::Deserialize, Debug, Clone, PartialEq, Eq, Hash)]
pub struct Jdk {
    pub home: PathBuf,
    /// The full version, such as `17.0.15`.
    pub version: String,
}

impl Jdk {
    /// The JDK at `JAVA_HOME`, or else the one whose `javac` is on `PATH`.
    pub fn of_environment() -> Result<Self> {
        match std::env::var_os("JAVA_HOME").filter(|home| !home.is_empty()) {
            Some(home) => Self::of_tool(&Path::new(&home).join("bin/javac")).context("JAVA_HOME does not name a usable JDK"),
            None => Self::of_tool(&which::which("javac").map_err(|_| {
                usage!("no JDK found: `javac` is not on PATH. Install JDK {OLDEST} or newer, or set JAVA_HOME")
            })?),
        }
    }

    /// The JDK that a `java` or `javac` program belongs to.
    pub fn of_tool(tool: &Path) -> Result<Self> {
        let real = dunce::canonicalize(system::program(tool)).unwrap_or_else(|_| tool.to_owned());
        let jdk = real
            .ancestors()
            .nth(2)
            .and_then(Self::by_release_file)
            .or_else(|| Self::by_asking(&tool.with_file_name("java")));
        jdk.filter(|it| it.tool("javac").is_file() && it.feature() >= OLDEST).ok_or_else(|| {
            usage!("{} is not part of a JDK of version {OLDEST} or newer. Install one, and point JAVA_HOME at it", tool.display())
        })
    }

    fn by_release_file(home: &Path) -> Option<Self> {
        let release = std::fs::read_to_string(home.join("release")).ok()?;
        let version = release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION="))?;
        Some(Self { home: home.to_owned(), version: version.trim_matches('"').to_owned() })
    }

    /// Version managers and macOS put a launcher on PATH, and some packages lack the `release` file.
    fn by_asking(java: &Path) -> Option<Self> {
        let shown =
            Command::new(java).args(["-XshowSettings:properties", "-version"]).output().ok()?;
        let settings = String::from_utf8_lossy(&shown.stderr);
        let value = |key: &str| settings.lines().find_map(|line| line.trim().strip_prefix(key));
        Some(Self {
            home: value("java.home = ")?.into(),
            version: value("java.version = ")?.into(),
        })
    }

    pub fn feature(&self) -> u32 {
        self.version.split(['.', '-', '+']).next().and_then(|it| it.parse().ok()).unwrap_or(0)
    }

    pub fn tool(&self, name: &str) -> PathBuf {
        system::program(&self.home.join("bin").join(name))
    }
}

pub fn join_paths(
    paths: impl IntoIterator<Item = impl AsRef<std::ffi::OsStr>>,
) -> Result<OsString> {
    let separator = system::CLASS_PATH_SEPARATOR;
    // On Windows, such an entry comes back in quotes, which mean nothing to Java.
    let is_plain = |it: &OsString| cfg!(unix) || !it.as_encoded_bytes().contains(&b'"');
    std::env::join_paths(paths).ok().filter(is_plain).ok_or_else(|| usage!("a class path entry cannot be given to Java: path segment contains separator `{separator}`. Move the project to a folder without that character"))
}
