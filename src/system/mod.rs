//! What differs between Unix and Windows. Both offer the same names.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// Where a child takes requests and gives replies.
#[derive(Clone, Copy)]
pub enum Channel {
    /// Pipes that `peaberry.wire.Channel` opens, and that nothing printed can reach.
    Private,
    /// Its standard input and output.
    Standard,
}

/// A path as class files, patterns and reports spell it.
pub fn slashed(path: impl AsRef<Path>) -> String {
    path.as_ref().to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// The file of a program that may be named without its `.exe`.
pub fn program(path: &Path) -> PathBuf {
    match path.extension() {
        Some(_) => path.to_owned(),
        None => path.with_extension(std::env::consts::EXE_EXTENSION),
    }
}
