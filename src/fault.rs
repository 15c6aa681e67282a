//! The failures that are not Peaberry's own, each with its exit status.

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// The arguments, the configuration or the installed tools are wrong.
    #[error("{0}")]
    Usage(String),
    /// The project does not build, has failing tests or has none.
    #[error("{0}")]
    Project(String),
}

/// Any error that is no [`Fault`] counts as ours.
pub const OUR_FAULT: u8 = 4;

pub fn exit_status(error: &anyhow::Error) -> u8 {
    match error.downcast_ref() {
        Some(Fault::Usage(_)) => 2,
        Some(Fault::Project(_)) => 3,
        None => OUR_FAULT,
    }
}

macro_rules! usage {
    ($($text:tt)*) => { anyhow::Error::from($crate::fault::Fault::Usage(format!($($text)*))) };
}

macro_rules! project_fault {
    ($($text:tt)*) => { anyhow::Error::from($crate::fault::Fault::Project(format!($($text)*))) };
}

pub(crate) use {project_fault, usage};

/// A sentence that offers the known names nearest to a mistyped one, or nothing.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let typed = typed.to_lowercase();
    let likeness = |name: &str| strsim::jaro_winkler(&typed, &name.to_lowercase());
    let mut near: Vec<_> = known
        .into_iter()
        .map(|name| (likeness(name), name))
        .filter(|(score, _)| *score > 0.75)
        .collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    near.dedup();
    let names: Vec<_> = near.iter().take(3).map(|(_, name)| format!("`{name}`")).collect();
    if names.is_empty() { String::new() } else { format!(" Did you mean {}?", names.join(" or ")) }
}
