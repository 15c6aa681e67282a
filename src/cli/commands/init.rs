//! `peaberry init`

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use crate::cli::choice::Choice;
use crate::cli::display::printable;
use crate::cli::options::{FILE, Options};
use crate::cli::session::Session;
use crate::init::{Choices, Job, Keys, carry_over, configure};
use crate::progress::Progress;
use crate::project::looks_secret;

/// The options that belong to one run or one machine.
const PASSING: [&str; 9] =
    ["project", "out", "since", "shard", "cache-dir", "no-cache", "shuffle", "timings", "dest"];

pub fn init(given: Options, choices: &Choices) -> Result<u8> {
    let options = given.clone().resolve()?;
    // No option that a run would refuse gets into the file.
    Choice::of(&options)?;
    let job = Job::plan(choices, &options.build()?)?;
    let session = Session::open(&options, false)?;
    session.display.clear();

    let (path, mut notes) = (configuration_file(&given), Vec::new());
    let mut keys = carry_over(&session.project, &mut notes);
    if !keys.is_empty() {
        let names: Vec<_> = keys.keys().map(String::as_str).collect();
        notes.insert(0, format!("The build's settings for PIT give: {}", names.join(", ")));
    }
    keys.extend(lasting(&given, &options, &mut notes));
    let mut changes = vec![configure(path, &keys, &mut notes)?];
    changes.extend(job.map(|it| it.file(&session.project, &mut notes)).transpose()?);

    changes.iter().filter(|it| it.is_needed()).try_for_each(|it| it.apply())?;
    let (out, here) = (&mut anstream::stdout().lock(), std::env::current_dir()?);
    for change in &changes {
        let what = match (change.is_needed(), &change.old) {
            (false, _) => "Unchanged",
            (true, None) => "Wrote",
            (true, Some(_)) => "Updated",
        };
        let shown = change.path.strip_prefix(&here).unwrap_or(&change.path).display();
        writeln!(out, "{}", printable(&format!("{what} {shown}")))?;
    }
    notes.iter().try_for_each(|note| writeln!(out, "- {}.", printable(note)))?;
    Ok(0)
}

/// Takes the options as they were given, since the file itself may name another project.
pub fn configuration_file(given: &Options) -> PathBuf {
    given.project.as_ref().map_or(FILE.into(), |it| it.join(FILE))
}

pub fn point_out_pit(session: &Session, configuration: &Path) {
    let project = &session.project;
    let uses_pit = project.modules.iter().any(|it| project.is_in_scope(it) && it.pit.is_some());
    if uses_pit && !configuration.exists() {
        session.display.warn("the build configures PIT, and this run uses none of those settings. `peaberry init` carries them over to peaberry.toml");
    }
}

/// The options on the command line that are worth keeping, with paths as the file takes them.
fn lasting(given: &Options, resolved: &Options, notes: &mut Vec<String>) -> Keys {
    let root = format!("{}{}", resolved.root().display(), std::path::MAIN_SEPARATOR);
    let (given, mut keys) = (given.to_json(), Keys::new());
    for (key, value) in resolved.to_json().as_object().into_iter().flatten() {
        if given.get(key).is_none() || PASSING.contains(&key.as_str()) {
            continue;
        }
        let Some(items) = value.as_array() else {
            keys.insert(key.clone(), value.clone());
            continue;
        };
        let (secret, kept): (Vec<_>, Vec<_>) = (items.iter().filter_map(Value::as_str))
            .map(|it| it.strip_prefix(&root).unwrap_or(it))
            .partition(|it| key.ends_with("-arg") && looks_secret(it));
        if !secret.is_empty() {
            notes.push(format!("Not written: a --{key} whose value may be secret"));
        }
        if !kept.is_empty() {
            keys.insert(key.clone(), kept.into());
        }
    }
    keys
}
