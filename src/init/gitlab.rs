//! Adds the jobs to `.gitlab-ci.yml`, after all that it holds.

use anyhow::Result;
use askama::Template;

use super::block::Block;
use super::job::quoted;
use super::pipeline::{Pipeline, parse};
use super::{Change, Job};
use crate::fault::usage;

#[derive(Template)]
#[template(path = "gitlab.yml", config = "src/init/askama.toml", escape = "none")]
struct Jobs<'a> {
    job: &'a Job<'a>,
    image: String,
    stage: String,
    on_merge_requests: bool,
    on_all_branches: bool,
    /// Scripts that were written for another image may not run in ours.
    drops_default_scripts: bool,
}

pub fn pipeline(job: &Job, image: &str, notes: &mut Vec<String>) -> Result<Change> {
    let mut change = Change::of(job.repository.join(".gitlab-ci.yml"))?;
    let (path, block) = (change.path.clone(), Block::find(&change, &job.name)?);
    let held = parse(&(block.around(&change) + "\n"), &path)?;
    let existing = Pipeline::new(held.clone(), &job.repository);
    for suffix in ["", "-install", "-shard"] {
        if existing.get(&format!("{}{suffix}", job.name)).is_some() {
            return Err(usage!(
                "{} already has a job named {}{suffix}. Rename or remove it, then try again",
                path.display(),
                job.name
            ));
        }
    }

    let (has_workflow, suits) = (existing.has_workflow(), existing.suits_merge_requests());
    let jobs = Jobs {
        job,
        image: quoted(image),
        stage: quoted(existing.stage()),
        on_merge_requests: has_workflow || suits,
        on_all_branches: has_workflow || !suits,
        drops_default_scripts: existing.has_default_image(),
    };
    if !jobs.on_merge_requests {
        notes.push("Your jobs run in branch pipelines, so Peaberry's does too, on the lines that differ from the default branch".into());
    }
    if existing.may_hide_stages() {
        notes.push("The job is in the stage `test`. If a file that you include from elsewhere has no such stage, change it".into());
    }
    block.write(&mut change, &jobs.render()?, notes);

    let result = parse(&change.new, &path).ok().flatten();
    let keeps_all = result.as_ref().and_then(|it| it.as_mapping()).is_some_and(|new| {
        held.iter().all(|old| {
            old.as_mapping()
                .is_some_and(|it| it.iter().all(|(key, value)| new.get(key) == Some(value)))
        })
    });
    if !keeps_all {
        return Err(usage!(
            "a job cannot be added at the end of {} without changing what it says. It has to be a mapping with its keys at the start of their lines, and no `...` at its end",
            path.display()
        ));
    }
    Ok(change)
}
