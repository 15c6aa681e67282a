//! Writes a workflow of Peaberry's own, beside the repository's others.

use anyhow::Result;
use askama::Template;

use super::block::Block;
use super::job::quoted;
use super::{Change, Job};
use crate::fault::usage;
use crate::project::Tool;

#[derive(Template)]
#[template(path = "github.yml", config = "src/init/askama.toml", escape = "none")]
struct Workflow<'a> {
    job: &'a Job<'a>,
    /// The last is the default.
    jdks: &'a [u32],
    main_branch: String,
    /// The build tool whose downloads are kept.
    downloads: Option<&'a str>,
}

pub fn workflow(
    job: &Job,
    jdks: &[u32],
    main_branch: &str,
    notes: &mut Vec<String>,
) -> Result<Change> {
    let mut change =
        Change::of(job.repository.join(format!(".github/workflows/{}.yml", job.name)))?;
    let block = Block::find(&change, &job.name)?;
    if !block.exists() && !change.new.trim().is_empty() {
        return Err(usage!(
            "{} is not a workflow that `init` wrote. Rename or remove it, then try again",
            change.path.display()
        ));
    }
    let downloads = match job.tool {
        Tool::Maven => Some("maven"),
        Tool::Gradle => Some("gradle"),
        Tool::None => None,
    };
    // The filter takes patterns, in which these two may be a branch's own characters.
    let main_branch = quoted(&main_branch.replace('+', r"\+").replace('!', r"\!"));
    block.write(&mut change, &Workflow { job, jdks, main_branch, downloads }.render()?, notes);
    Ok(change)
}
