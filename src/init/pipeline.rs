//! What a GitLab pipeline already says, as far as a new job has to fit in with it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use regex::Regex;
use saphyr::{YamlLoader, YamlOwned as Yaml};
use saphyr_parser::Parser;

use crate::fault::usage;
use crate::project::files_below;
use crate::system::slashed;

/// The keys at the top that are no jobs.
const GLOBAL: [&str; 10] = [
    "after_script",
    "before_script",
    "cache",
    "default",
    "image",
    "include",
    "services",
    "stages",
    "variables",
    "workflow",
];

pub struct Pipeline {
    /// The file and those that it includes from the repository. What comes first wins.
    files: Vec<Yaml>,
    /// One for each include that cannot be read: the name of GitLab's template, if it is one.
    unread: Vec<String>,
}

/// The last document of a file, which follows any header with inputs.
pub fn parse(text: &str, path: &Path) -> Result<Option<Yaml>> {
    let mut loader = YamlLoader::<Yaml>::default();
    // GitLab takes several `<<` in one job.
    loader.allow_duplicate_keys(true);
    let parsed = Parser::new_from_str(text.trim_start_matches('\u{feff}')).load(&mut loader, true);
    parsed.and_then(|()| loader.error().cloned().map_or(Ok(()), Err)).map_err(|error| {
        usage!("{} is not valid YAML: {error}. Mend it, then try again", path.display())
    })?;
    Ok(loader.into_documents().pop().filter(|it| !it.is_null() && !it.is_badvalue()))
}

/// One item stands for a list of it.
fn items(node: Option<&Yaml>) -> Vec<&Yaml> {
    match node {
        Some(Yaml::Sequence(all)) => all.iter().flat_map(|it| items(Some(it))).collect(),
        other => other.into_iter().collect(),
    }
}

fn text<'a>(node: &'a Yaml, key: &str) -> Option<&'a str> {
    node.as_str().or_else(|| node.as_mapping_get(key)?.as_str())
}

/// The files that a local include stands for, in which `*` stops at a slash and `**` does not.
fn named(pattern: &str, repository: &Path) -> Vec<PathBuf> {
    let pattern = pattern.trim_start_matches('/');
    let Some((fixed, _)) = pattern.split_once('*') else {
        return vec![repository.join(pattern)];
    };
    let wild = regex::escape(pattern).replace(r"\*\*", ".*").replace(r"\*", "[^/]*");
    let wild = Regex::new(&format!("^{wild}$"));
    let folder = repository.join(fixed.rsplit_once('/').map_or("", |it| it.0));
    let mut files = [files_below(&folder, "yml"), files_below(&folder, "yaml")].concat();
    files.retain(|file| {
        let name = slashed(file.strip_prefix(repository).unwrap_or(file));
        wild.as_ref().is_ok_and(|it| it.is_match(&name))
    });
    files
}

impl Pipeline {
    pub fn new(own: Option<Yaml>, repository: &Path) -> Self {
        let mut pipeline = Self { files: own.into_iter().collect(), unread: Vec::new() };
        let (mut seen, mut next) = (HashSet::new(), 0);
        while let Some(file) = pipeline.files.get(next).cloned() {
            next += 1;
            for include in items(file.as_mapping_get("include")).into_iter().rev() {
                let paths = text(include, "local").map_or(Vec::new(), |it| named(it, repository));
                if paths.is_empty() {
                    pipeline.unread.push(text(include, "template").unwrap_or_default().into());
                }
                for path in paths.into_iter().filter(|it| seen.insert(it.clone())) {
                    let text = std::fs::read_to_string(&path).ok();
                    match text.and_then(|it| parse(&it, &path).ok()) {
                        Some(found) => pipeline.files.extend(found),
                        None => pipeline.unread.push(String::new()),
                    }
                }
            }
        }
        pipeline
    }

    pub fn get(&self, key: &str) -> Option<&Yaml> {
        self.files.iter().find_map(|it| it.as_mapping_get(key))
    }

    fn jobs(&self) -> impl Iterator<Item = &Yaml> {
        let entries = self.files.iter().filter_map(Yaml::as_mapping).flatten();
        entries
            .filter(|(key, _)| key.as_str().is_none_or(|it| !GLOBAL.contains(&it)))
            .map(|it| it.1)
    }

    /// Whether a file that cannot be read may set the stages.
    pub fn may_hide_stages(&self) -> bool {
        self.get("stages").is_none() && !self.unread.is_empty()
    }

    pub fn stage(&self) -> &str {
        let mut stages: Vec<_> =
            items(self.get("stages")).into_iter().filter_map(Yaml::as_str).collect();
        // A pipeline with jobs in these alone does not run.
        stages.retain(|it| ![".pre", ".post"].contains(it));
        let fitting = ["test", "verif", "check", "quality"]
            .iter()
            .find_map(|word| stages.iter().find(|it| it.to_lowercase().contains(word)));
        fitting.or(stages.first()).unwrap_or(&"test")
    }

    pub fn has_default_image(&self) -> bool {
        let defaults = self.files.iter().filter_map(|it| it.as_mapping_get("default"));
        self.files.iter().chain(defaults).any(|it| it.contains_mapping_key("image"))
    }

    /// Whether workflow rules decide which pipelines there are, so that no job can add a kind.
    pub fn has_workflow(&self) -> bool {
        let workflows = self.files.iter().filter_map(|it| it.as_mapping_get("workflow"));
        workflows.into_iter().any(|it| it.contains_mapping_key("rules"))
            || self.unread.iter().any(|it| it.starts_with("Workflows/"))
    }

    /// Whether a pipeline for a merge request would be in keeping with the other jobs.
    pub fn suits_merge_requests(&self) -> bool {
        let asks = |rule: &Yaml| {
            let condition = text(rule, "if").unwrap_or_default().to_lowercase();
            condition.contains("merge_request")
                && !condition.contains("ci_open_merge_requests")
                && rule.as_mapping_get("when").and_then(Yaml::as_str) != Some("never")
        };
        let runs_there = |job: &Yaml| {
            let only = job.as_mapping_get("only");
            let refs = only.and_then(|it| it.as_mapping_get("refs"));
            [job.as_mapping_get("rules"), only, refs].into_iter().flat_map(items).any(asks)
        };
        self.jobs().any(runs_there) || self.jobs().next().is_none() && self.unread.is_empty()
    }
}
