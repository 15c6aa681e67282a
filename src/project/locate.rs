//! Finds the build that a folder belongs to, without starting any tool.

use std::path::{Path, PathBuf};

use anyhow::Result;
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use crate::fault::usage;

const GRADLE_SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];
const GRADLE_SCRIPTS: [&str; 2] = ["build.gradle", "build.gradle.kts"];

#[derive(clap::ValueEnum, Serialize, Deserialize, Clone, Copy, PartialEq, Debug)]
#[serde(rename_all = "lowercase")]
pub enum Tool {
    Maven,
    Gradle,
    /// A plain folder
    None,
}

pub struct Build {
    pub tool: Tool,
    /// The folder that the user named.
    pub root: PathBuf,
    /// Where the build tool is started. The build itself has the last word on whether `root` is part of it.
    pub top: PathBuf,
}

impl Build {
    /// Refuses a folder that is no project, before anything is written to it.
    pub fn around(root: &Path, chosen: Option<Tool>) -> Result<Self> {
        let holds =
            |folder: &Path, names: &[&str]| names.iter().any(|it| folder.join(it).is_file());
        let settings = root.ancestors().find(|it| holds(it, &GRADLE_SETTINGS));
        let has_sources = root.join("src/main/java").is_dir();
        // A parent's script may configure a module that has none of its own.
        let is_included = |top: &Path| {
            let name = root.file_name().unwrap_or_default().to_string_lossy();
            let files = GRADLE_SETTINGS.map(|it| top.join(it));
            files.iter().any(|it| mentions(it, &format!(r#"['":/]{}['":/]"#, regex::escape(&name))))
        };
        let fits = |tool: &Tool| match tool {
            Tool::Maven => holds(root, &["pom.xml"]),
            Tool::Gradle => {
                holds(root, &GRADLE_SCRIPTS)
                    || settings.is_some_and(|it| it == root || is_included(it))
            }
            Tool::None => has_sources,
        };
        let mut tools = [Tool::Maven, Tool::Gradle, Tool::None].into_iter();
        let tool = tools.find(|it| chosen.is_none_or(|chosen| chosen == *it) && fits(it));
        let tool = tool.ok_or_else(|| match chosen {
            Some(_) => usage!("{} has no build of the kind that --build-tool names", root.display()),
            None => usage!(
                "{} is not a Java project: it has no pom.xml, no Gradle script and no src/main/java. Go to the project's folder, or name it with -C",
                root.display()
            ),
        })?;
        let top = match tool {
            Tool::Maven => std::iter::successors(Some(root), |it| aggregator(it)).last(),
            Tool::Gradle => settings,
            Tool::None => None,
        };
        Ok(Self { tool, root: root.to_owned(), top: top.unwrap_or(root).to_owned() })
    }

    /// Where the build folder is unless the build says otherwise.
    pub fn usual_build_directory(&self) -> PathBuf {
        self.root.join(if self.tool == Tool::Gradle { "build" } else { "target" })
    }
}

/// The nearest folder above whose POM names this one as a module.
fn aggregator(module: &Path) -> Option<&Path> {
    module.ancestors().skip(1).find(|above| {
        let path = crate::system::slashed(module.strip_prefix(above).unwrap_or(module));
        let element = format!(
            r"<(?:module|subproject)>\s*(?:\./)?{}/?(?:pom\.xml)?\s*<",
            regex::escape(&path)
        );
        mentions(&above.join("pom.xml"), &element)
    })
}

fn mentions(file: &Path, pattern: &str) -> bool {
    std::fs::read(file).is_ok_and(|text| Regex::new(pattern).is_ok_and(|it| it.is_match(&text)))
}
