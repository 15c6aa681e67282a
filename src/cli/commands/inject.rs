//! `peaberry inject` and `peaberry checkout`

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use crate::cli::choice::Choice;
use crate::cli::display::{BOLD, Display, printable};
use crate::cli::options::Options;
use crate::cli::session::Session;
use crate::cli::summary::print_location;
use crate::fault::usage;
use crate::inject::{self, Dataset, Wishes};
use crate::operators::Set;

const COUNT: usize = 100;

pub fn inject(options: Options) -> Result<()> {
    let mut options = options.resolve()?;
    let out = options
        .out
        .clone()
        .ok_or_else(|| usage!("name a new folder for the data set with --out"))?;
    inject::ensure_usable(&out)?;
    if options.operators.is_empty() {
        options.operators.push(Set::Faults.name().into());
    }
    options.matrix = false;
    let mut choice = Choice::of(&options)?;
    // Here a shard is a part of the seed's order, which needs all mutants.
    let shard = choice.shard.take();
    let session = Session::open(&options, true)?;
    let (mutants, mut listing) = choice.make(&session)?;
    let settings = session.settings(&options);
    let context = session.context(&mutants, &settings);

    let narrowed = options.test.as_ref().map(|it| inject::narrowed_to(it, &context)).transpose()?;
    let (test, screening) =
        narrowed.as_ref().map_or((None, &session.project), |it| (Some(&*it.0), &it.1));
    let count = options.count.map_or(COUNT, usize::from);
    let own = json!({ "count": count, "test": test, "traces": options.traces, "keep-hangs": options.keep_hangs });
    let run = choice.run_of(&format!("{} {own}", listing.fingerprint), &mutants);
    own.as_object()
        .into_iter()
        .flatten()
        .for_each(|(key, value)| listing.options[key] = value.clone());
    let configuration = (!options.mutant.is_empty()).then(|| options.root().join("peaberry.toml"));
    let hints = options.mutant.iter().map(PathBuf::from).chain(configuration);
    let wishes = Wishes {
        out: &out,
        count,
        seed: options.seed.unwrap_or(0),
        test,
        keeps_hangs: options.keep_hangs,
        wants_traces: options.traces,
        listing: &listing,
        run,
        shard,
        private: settings.own_folders.iter().cloned().chain(hints).collect(),
    };
    let cache = session.cache(&options, (screening, &mutants))?;
    let dataset = inject::inject(&context, (screening, cache.as_ref()), &wishes)?;
    session.display.clear();
    session.display.print_timings(&mut anstream::stdout(), options.timings)?;
    print_dataset(&dataset, &out, &session.display)
}

pub fn print_dataset(dataset: &Dataset, folder: &Path, display: &Display) -> Result<()> {
    let (out, made) = (&mut anstream::stdout().lock(), dataset.bugs.len());
    match &dataset.shard {
        Some(it) => writeln!(
            out,
            "{BOLD}Bugs{BOLD:#}        {made}, for shard {} of {}",
            it.number, it.count
        )?,
        None if made < dataset.requested => writeln!(
            out,
            "{BOLD}Bugs{BOLD:#}        only {made} of the {} asked for, as no more of the {} mutants make one",
            dataset.requested, dataset.mutants
        )?,
        None => writeln!(
            out,
            "{BOLD}Bugs{BOLD:#}        {made}, drawn from {} mutants",
            dataset.mutants
        )?,
    }
    for (why, count) in &dataset.rejected {
        writeln!(out, "{BOLD}Left out{BOLD:#}    {count}, as {}", printable(why))?;
    }
    let untraced = dataset.bugs.iter().filter(|it| it.traces.is_none()).count();
    if dataset.options["traces"] == true && untraced > 0 {
        writeln!(
            out,
            "{BOLD}No traces{BOLD:#}   {untraced}, as no test that was tried fails by itself and lives to tell"
        )?;
    }
    Ok(print_location(
        out,
        &format!("{BOLD}Data set{BOLD:#}   "),
        &folder.join(inject::NAME),
        display,
    )?)
}

pub fn checkout(options: Options, bug: &str, target: &Path, is_fixed: bool) -> Result<()> {
    let dataset = options.configured()?.dataset.unwrap_or(".".into());
    let (bug, project) = inject::checkout(&dataset, bug, is_fixed, target)?;
    let version = if is_fixed { "fixed" } else { "buggy" };
    let text = format!(
        "The {version} version of {} is in {}",
        bug.id,
        project.components().as_path().display()
    );
    Ok(writeln!(std::io::stdout(), "{}", printable(&text))?)
}
