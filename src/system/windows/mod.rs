//! Windows: files and command lines.

mod child;
mod pipes;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::fs::{FileTypeExt, OpenOptionsExt, symlink_dir, symlink_file};
use std::path::Path;
use std::process::Command;
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::ERROR_PRIVILEGE_NOT_HELD;
use windows_sys::Win32::Globalization::{CP_ACP, WideCharToMultiByte};
use windows_sys::Win32::Storage::FileSystem::FILE_WRITE_ATTRIBUTES;

pub use child::{Child, Killer, is_stop};
pub use pipes::{Replies, Requests, connect};

pub const CLASS_PATH_SEPARATOR: char = ';';

pub const SEPARATORS: &[&str] = &["\\", "/"];

pub const REMOVES_OPEN_FILES: bool = false;

/// The limit is 32,767, with the program's name and all escapes.
const LONGEST_COMMAND: usize = 30_000;

pub fn confinement_is_enforced() -> bool {
    false
}

pub fn is_too_long(command: &Command) -> bool {
    command.get_args().map(|it| it.len() + r#" """#.len()).sum::<usize>() > LONGEST_COMMAND
}

/// The launcher takes its arguments in the system's code page.
pub fn launcher_bytes(text: &OsStr) -> io::Result<Vec<u8>> {
    let wide: Vec<_> = text.encode_wide().collect();
    if wide.is_empty() {
        return Ok(Vec::new());
    }
    // No code page needs more than four bytes for a unit.
    let mut bytes = vec![0; 4 * wide.len()];
    let room = i32::try_from(bytes.len()).map_err(io::Error::other)?;
    let (from, to) = (wide.as_ptr(), bytes.as_mut_ptr());
    // SAFETY: each buffer is as long as the call is told, and the last two arguments are optional.
    let count =
        unsafe { WideCharToMultiByte(CP_ACP, 0, from, room / 4, to, room, null(), null_mut()) };
    if count == 0 {
        return Err(io::Error::last_os_error());
    }
    bytes.truncate(count as usize);
    Ok(bytes)
}

/// `mvnw.cmd` or `gradlew.bat`. The standard library starts them through `cmd.exe`, with its escapes.
pub fn wrapper(folder: &Path, name: &str) -> Option<Command> {
    let scripts = ["cmd", "bat"].map(|it| folder.join(name).with_extension(it));
    scripts.iter().find(|it| it.is_file()).map(Command::new)
}

pub fn link(target: impl AsRef<Path>, link: impl AsRef<Path>, is_folder: bool) -> io::Result<()> {
    let made = if is_folder { symlink_dir(target, link) } else { symlink_file(target, link) };
    made.map_err(|error| match error.raw_os_error() {
        Some(code) if code == ERROR_PRIVILEGE_NOT_HELD as i32 => io::Error::other(
            "the project holds a link, and Windows does not let this user make one. Turn on Developer Mode",
        ),
        _ => error,
    })
}

/// A link to a folder counts as a folder here.
pub fn remove_file(path: &Path) -> io::Result<()> {
    if path.symlink_metadata()?.file_type().is_symlink_dir() {
        fs::remove_dir(path)
    } else {
        fs::remove_file(path).or_else(|_| make_writable(path).and_then(|()| fs::remove_file(path)))
    }
}

pub fn open_for_times(path: &Path) -> io::Result<File> {
    File::options().access_mode(FILE_WRITE_ATTRIBUTES).open(path)
}

pub fn allow_emptying(folder: &Path) -> io::Result<()> {
    make_writable(folder)
}

#[expect(clippy::permissions_set_readonly_false, reason = "here it clears one attribute")]
fn make_writable(path: &Path) -> io::Result<()> {
    let mut permissions = path.symlink_metadata()?.permissions();
    permissions.set_readonly(false);
    fs::set_permissions(path, permissions)
}

/// No file is marked so here, but the wrappers have to be elsewhere.
pub fn is_executable(path: &Path) -> bool {
    path.ends_with("mvnw") || path.ends_with("gradlew")
}

/// Here the name decides.
pub fn make_executable(_: &File) -> io::Result<()> {
    Ok(())
}

/// A new file has its folder's permissions anyway.
pub fn ordinary_file_in(folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    tempfile::NamedTempFile::new_in(folder)
}

/// A folder cannot be locked, so a file of the user's stands for it, whatever `--cache-dir` is.
pub fn lock_of(folder: &Path) -> io::Result<File> {
    let users = directories::BaseDirs::new().map(|it| it.cache_dir().to_owned());
    let locks = users.unwrap_or_else(std::env::temp_dir).join("peaberry-locks");
    fs::create_dir_all(&locks)?;
    let name = blake3::hash(folder.as_os_str().as_encoded_bytes()).to_hex();
    File::options().write(true).create(true).truncate(false).open(locks.join(&name[..32]))
}
