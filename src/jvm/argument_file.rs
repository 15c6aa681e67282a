//! Gives `java` and `javac` their arguments in a file, where the system would refuse so many.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempPath;

use crate::system;

/// Gives the file that the command then needs. Other commands stay as they are.
pub(super) fn shorten(command: &mut Command) -> Result<Option<TempPath>> {
    if !system::is_too_long(command) {
        return Ok(None);
    }
    let program = Path::new(command.get_program());
    let words = match program.file_stem().and_then(OsStr::to_str) {
        Some("java") => command.get_args().collect(),
        Some("javac") => through_java(command),
        _ => return Ok(None),
    };
    let write = || -> Result<TempPath> {
        let mut file = tempfile::NamedTempFile::with_prefix("peaberry-arguments-")?;
        file.write_all(&system::launcher_bytes(text_of(&words).as_ref())?)?;
        Ok(file.into_temp_path())
    };
    let file =
        write().context("cannot write to the temporary folder. Make room there, or set TMPDIR")?;
    let mut argument = OsString::from("@");
    argument.push(&file);
    let mut short = Command::new(system::program(&program.with_file_name("java")));
    short.arg(argument);
    if let Some(folder) = command.get_current_dir() {
        short.current_dir(folder);
    }
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => short.env(name, value),
            None => short.env_remove(name),
        };
    }
    *command = short;
    Ok(Some(file))
}

/// The encoding in which javac reads such a file varies with its version. The launcher's does not.
fn through_java(javac: &Command) -> Vec<&OsStr> {
    fn jvm_flag(word: &OsStr) -> Option<&OsStr> {
        word.to_str()?.strip_prefix("-J").map(OsStr::new)
    }
    let main = ["-m", "jdk.compiler/com.sun.tools.javac.Main"].map(OsStr::new);
    let options = javac.get_args().filter(|it| jvm_flag(it).is_none());
    javac.get_args().filter_map(jvm_flag).chain(main).chain(options).collect()
}

fn text_of(words: &[&OsStr]) -> String {
    let escaped = |word: &OsStr| {
        let word = word.to_string_lossy().replace('\\', r"\\").replace('"', r#"\""#);
        word.replace('\n', r"\n").replace('\r', r"\r")
    };
    words.iter().map(|word| format!("\"{}\"\n", escaped(word))).collect()
}
