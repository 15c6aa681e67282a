//! Makes one file tree the same as another, touching only what differs.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::io;
use std::path::Path;

use crate::system;

/// Keeps the time of modification, by which a later change is noticed.
pub fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    system::open_for_times(to)?.set_modified(fs::metadata(from)?.modified()?)
}

/// Removes whatever is there, even where a test took the permission away. It follows no link.
pub fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Err(_) => Ok(()),
        Ok(found) if !found.is_dir() => system::remove_file(path),
        Ok(_) => fs::remove_dir_all(path).or_else(|_| {
            system::allow_emptying(path)?;
            fs::read_dir(path)?.try_for_each(|entry| remove(&entry?.path()))?;
            fs::remove_dir(path)
        }),
    }
}

pub struct Mirror<'a> {
    /// Hears of each path in the copy that differs, before it is put right. False keeps it.
    pub differs: &'a mut dyn FnMut(&Path) -> bool,
    /// Hears of each folder of the copy that is visited.
    pub visited: &'a mut dyn FnMut(&Path),
}

impl Mirror<'_> {
    pub fn apply(&mut self, original: &Path, copy: &Path) -> io::Result<()> {
        let wanted = original.symlink_metadata().ok();
        let found = copy.symlink_metadata().ok();
        let same = match (&wanted, &found) {
            (Some(wanted), Some(found)) if wanted.is_symlink() => {
                found.is_symlink() && fs::read_link(original)? == fs::read_link(copy)?
            }
            (Some(wanted), Some(found)) => is_same(wanted, found)?,
            (wanted, found) => wanted.is_none() && found.is_none(),
        };
        if !same {
            if !(self.differs)(copy) {
                return Ok(());
            }
            remove(copy)?;
            match &wanted {
                None => {}
                Some(it) if it.is_symlink() => {
                    system::link(fs::read_link(original)?, copy, original.is_dir())?
                }
                Some(it) if it.is_dir() => fs::create_dir(copy)?,
                Some(_) => copy_file(original, copy)?,
            }
        }
        if let Some(folder) = wanted.filter(Metadata::is_dir) {
            if found.is_none_or(|it| it.permissions() != folder.permissions()) {
                fs::set_permissions(copy, folder.permissions())?;
            }
            (self.visited)(copy);
            let entries = fs::read_dir(original)?.chain(fs::read_dir(copy)?);
            for name in
                entries.map(|entry| Ok(entry?.file_name())).collect::<io::Result<BTreeSet<_>>>()?
            {
                self.apply(&original.join(&name), &copy.join(&name))?;
            }
        }
        Ok(())
    }
}

fn is_same(wanted: &Metadata, found: &Metadata) -> io::Result<bool> {
    let stamp = |it: &Metadata| io::Result::Ok((it.len(), it.modified()?, it.permissions()));
    Ok(wanted.file_type() == found.file_type()
        && (wanted.is_dir() || stamp(wanted)? == stamp(found)?))
}
