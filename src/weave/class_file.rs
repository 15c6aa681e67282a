//! Puts hooks into the class files themselves: at both ends of each static initialiser, and where
//! it is to be known what ran, at the start of each method.
//!
//! Source could not do it: interfaces take no initialiser block, and tests are not woven. The hooks
//! add no member.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::bytecode::{Class, Code, FINAL, Insertions, Member, MemberId, Pool, STATIC};
use crate::project::files_below;

#[derive(Default, Clone)]
pub struct ProjectClasses {
    /// Binary names.
    pub all: Vec<String>,
    /// Classes with mutable static fields that no hook will announce.
    pub without_initialiser: Vec<String>,
    /// The members that had no room for their hook, and so may always have run.
    pub unhooked: Vec<MemberId>,
}

impl ProjectClasses {
    pub fn extend(&mut self, other: Self) {
        self.all.extend(other.all);
        self.without_initialiser.extend(other.without_initialiser);
        self.unhooked.extend(other.unhooked);
    }
}

/// Replaces each class in one of Peaberry's own folders with what `change` makes of it.
pub(super) fn rewrite_classes(
    folder: &Path,
    mut change: impl FnMut(&Class) -> Vec<u8>,
) -> Result<()> {
    for path in files_below(folder, "class") {
        let name =
            crate::system::slashed(path.strip_prefix(folder)?.with_extension("")).replace('/', ".");
        let bytes = fs::read(&path)?;
        // A resource may be a class file of another name, or no class file at all.
        let class = Class::parse(&bytes).filter(|it| it.name == name && !name.contains('-'));
        if let Some(new) = class.map(|it| change(&it)).filter(|it| *it != bytes) {
            fs::remove_file(&path)
                .and_then(|()| fs::write(&path, new))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    Ok(())
}

/// With `code`, each method tells its number when it is entered.
pub fn hook_classes(folder: &Path, code: Option<&Code>) -> Result<ProjectClasses> {
    let mut classes = ProjectClasses::default();
    let is_initialiser = |method: &Member| method.name == b"<clinit>";
    rewrite_classes(folder, |class| {
        let id = |it: &Member| code?.id(&format!("{}#{}", class.name, it.source_name()));
        let (hooked, too_large) = class.rewritten(|method, body, pool| {
            let mut hooks = Insertions::default();
            if is_initialiser(method) {
                hooks.on_entry.extend(pool.call("Initialisers", "begin", "()V")?);
                let end = pool.call("Initialisers", "end", "(Ljava/lang/Class;)V")?;
                for it in body.instructions.iter().filter(|it| it.is_return()) {
                    hooks.before(it.at, &[&Pool::load(class.this.to_be_bytes()), &end]);
                }
            }
            if let Some(id) = id(method) {
                hooks
                    .on_entry
                    .extend([pool.integer(id)?, pool.call("Footprint", "enter", "(I)V")?].concat());
            }
            Some(hooks)
        });
        classes.unhooked.extend(too_large.into_iter().filter_map(id));
        if class.fields.iter().any(|it| it.flags & (STATIC | FINAL) == STATIC)
            && !class.methods.iter().any(is_initialiser)
        {
            classes.without_initialiser.push(class.name.clone());
        }
        classes.all.push(class.name.clone());
        hooked
    })?;
    Ok(classes)
}
