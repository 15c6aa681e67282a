//! Linux and macOS: files and command lines.

mod child;
mod confine;

use std::ffi::OsStr;
use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

pub use child::{Child, Killer, Replies, Requests, connect, is_stop};
pub use confine::is_enforced as confinement_is_enforced;
pub use std::fs::remove_file;

pub const CLASS_PATH_SEPARATOR: char = ':';

/// What may stand between the parts of a path in a flag or a variable.
pub const SEPARATORS: &[&str] = &["/"];

/// Whether a file can be removed while another process has it open.
pub const REMOVES_OPEN_FILES: bool = true;

/// Linux's limit. macOS has one only for the whole command, and it is higher.
const LONGEST_ARGUMENT: usize = 128 * 1024 - 1;

pub fn is_too_long(command: &Command) -> bool {
    command.get_args().any(|it| it.len() > LONGEST_ARGUMENT)
}

/// The bytes that Java's launcher would get for this on a command line.
pub fn launcher_bytes(text: &OsStr) -> io::Result<Vec<u8>> {
    Ok(text.as_encoded_bytes().to_vec())
}

/// A build tool's wrapper, such as `mvnw`, if the folder has it.
pub fn wrapper(folder: &Path, name: &str) -> Option<Command> {
    let script = Some(folder.join(name)).filter(|it| it.is_file())?;
    // A checkout often loses the wrapper's permission to execute. Older wrappers need Bash.
    let mut shell = Command::new(which::which("bash").unwrap_or("/bin/sh".into()));
    shell.arg(script);
    Some(shell)
}

pub fn link(target: impl AsRef<Path>, link: impl AsRef<Path>, _is_folder: bool) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Opens a file, even a read-only one, so that its times can be set.
pub fn open_for_times(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// Gives back the permission to remove what a folder holds.
pub fn allow_emptying(folder: &Path) -> io::Result<()> {
    std::fs::set_permissions(folder, Permissions::from_mode(0o700))
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| it.permissions().mode() & 0o100 != 0)
}

/// For all who may read it.
pub fn make_executable(file: &File) -> io::Result<()> {
    let mode = file.metadata()?.permissions().mode();
    file.set_permissions(Permissions::from_mode(mode | (mode & 0o444) >> 2))
}

/// A temporary file with the permissions of any new file.
pub fn ordinary_file_in(folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)
}

/// What to lock to have a folder to oneself. Nothing is written to the folder.
pub fn lock_of(folder: &Path) -> io::Result<File> {
    File::open(folder)
}
