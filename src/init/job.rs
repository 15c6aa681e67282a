//! What a CI job is made of, whichever service runs it.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use regex::Regex;

use super::{Change, github, gitlab};
use crate::changes::repository_around;
use crate::fault::usage;
use crate::project::{Build, Project, Tool};
use crate::system::slashed;

/// GitLab's limit for `parallel`. GitHub's is higher.
const MOST_SHARDS: usize = 200;

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
pub enum Service {
    Gitlab,
    Github,
}

#[derive(clap::Args)]
pub struct Choices {
    /// Also write a CI job, for which --install-git or --install-binary is needed
    #[arg(long, value_name = "SERVICE")]
    ci: Option<Service>,
    /// The job builds Peaberry from this repository; #REV names a tag or a commit
    #[arg(long, value_name = "URL[#REV]", requires = "ci", conflicts_with = "install_binary")]
    install_git: Option<String>,
    /// The job takes this Linux binary, or a .tar.gz with it: a URL, or a path in the repository or on the runner
    #[arg(long, value_name = "URL|PATH", requires = "ci")]
    install_binary: Option<String>,
    /// Spread the mutants over this many jobs, and add one that merges their reports
    #[arg(long, value_name = "N", requires = "ci")]
    shards: Option<NonZeroUsize>,
    /// The image of GitLab's job, with a JDK and git [default: Maven's or Gradle's, for the project's JDK]
    #[arg(long, value_name = "NAME", requires = "ci")]
    image: Option<String>,
    /// The branch on which GitHub tests all mutants [default: the default branch of origin]
    #[arg(long, value_name = "NAME", requires = "ci")]
    main_branch: Option<String>,
}

pub struct Job<'a> {
    choices: &'a Choices,
    pub(super) repository: PathBuf,
    /// Tells the jobs of a repository's projects apart.
    pub(super) name: String,
    /// The start of the names of the job's folders, from the repository's root.
    pub(super) out: String,
    /// The option that names the project's folder, if it needs one.
    pub(super) folder: String,
    pub(super) shards: usize,
    pub(super) tool: Tool,
    /// The command that builds Peaberry, in a job of its own.
    pub(super) cargo: Option<String>,
    /// The commands after which `$bin` holds Peaberry.
    pub(super) install: Vec<String>,
}

impl<'a> Job<'a> {
    /// Checks all that needs no build. None if no job is asked for.
    pub fn plan(choices: &'a Choices, build: &Build) -> Result<Option<Self>> {
        let Some(service) = choices.ci else {
            return Ok(None);
        };
        let shards = choices.shards.map_or(1, usize::from);
        if shards > MOST_SHARDS {
            return Err(usage!("--shards may be {MOST_SHARDS} at most"));
        } else if service == Service::Github && choices.image.is_some() {
            return Err(usage!("--image is for GitLab. GitHub's job installs the JDK itself"));
        } else if service == Service::Gitlab && choices.main_branch.is_some() {
            return Err(usage!("--main-branch is for GitHub. GitLab knows its default branch"));
        }
        let repository = repository_around(&build.root).ok_or_else(|| {
            usage!("{} is in no git repository, so the CI file has no place. Run `git init` in the repository's root, then try again", build.root.display())
        })?;
        let folder = slashed(build.root.strip_prefix(repository)?);
        let given =
            [&choices.install_git, &choices.install_binary, &choices.image, &choices.main_branch];
        given.into_iter().flatten().chain([&folder]).try_for_each(|it| ensure_inert(it))?;

        let name = name_for(&folder);
        let out = format!("{}/{name}", if build.tool == Tool::Gradle { "build" } else { "target" });
        let (cargo, install) = match (&choices.install_git, &choices.install_binary) {
            (Some(url), _) => {
                (Some(cargo(url, &out)?), vec![copy(&format!("{out}-tool/bin/peaberry"))])
            }
            (_, Some(source)) => (None, fetch(source, repository)?),
            _ => {
                return Err(usage!(
                    "the job has to get Peaberry from somewhere. Name your copy of its repository with --install-git URL, or a Linux binary with --install-binary URL or PATH"
                ));
            }
        };
        Ok(Some(Self {
            choices,
            repository: repository.to_owned(),
            name,
            out,
            folder: if folder.is_empty() {
                folder
            } else {
                format!(" -C {}", word(&format!("./{folder}")))
            },
            shards,
            tool: build.tool,
            cargo,
            install: [vec!["bin=$(mktemp -d)".into()], install].concat(),
        }))
    }

    pub fn file(&self, project: &Project, notes: &mut Vec<String>) -> Result<Change> {
        let mut jdks: Vec<_> = project.source_sets().map(|it| it.jdk.feature()).collect();
        jdks.sort_unstable();
        jdks.dedup();
        let jdk = *jdks.last().ok_or_else(|| {
            usage!("{} has no Java sources for a job to test", project.root.display())
        })?;
        if self.choices.ci == Some(Service::Github) {
            return github::workflow(self, &jdks, &self.main_branch()?, notes);
        }
        if jdks.len() > 1 && self.choices.image.is_none() {
            notes.push(format!("The build uses the JDKs {jdks:?}, and the job's image has only {jdk}. Name another with --image"));
        }
        let image = self.choices.image.clone().unwrap_or_else(|| match self.tool {
            Tool::Gradle => format!("gradle:jdk{jdk}"),
            _ => format!("maven:3-eclipse-temurin-{jdk}"),
        });
        gitlab::pipeline(self, &image, notes)
    }

    fn main_branch(&self) -> Result<String> {
        let git = |arguments: &[&str]| {
            let output = Command::new("git").current_dir(&self.repository).args(arguments).output();
            let text = String::from_utf8(output.ok()?.stdout).ok()?;
            text.lines().next().map(str::to_owned)
        };
        let of_origin = || {
            let name = git(&["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"])?;
            name.strip_prefix("refs/remotes/origin/").map(str::to_owned)
        };
        let name = (self.choices.main_branch.clone())
            .or_else(of_origin)
            .or_else(|| git(&["branch", "--list", "--format=%(refname:short)", "main", "master"]))
            .or_else(|| git(&["branch", "--show-current"]));
        name.ok_or_else(|| usage!("git does not tell the main branch. Name it with --main-branch"))
    }
}

/// The services fill in their expressions before any shell or quote has a say.
fn ensure_inert(text: &str) -> Result<()> {
    let breaks_line = |it: char| it.is_control() || ['\u{2028}', '\u{2029}'].contains(&it);
    if text.contains(breaks_line) || text.contains("${{") || text.contains("$[[") {
        return Err(usage!(
            "{text:?} cannot stand in a CI file, which would take part of it for an expression or a line break. Use a name without that; a variable in a URL is written ${{NAME}}"
        ));
    }
    Ok(())
}

fn name_for(folder: &str) -> String {
    if folder.is_empty() {
        return "peaberry".into();
    }
    let plain = folder.replace(|it: char| !it.is_ascii_alphanumeric(), "-");
    // Folders that differ only in what was replaced still get two names.
    let is_plain = folder.chars().all(|it| it.is_ascii_alphanumeric());
    let hash = blake3::hash(folder.as_bytes()).to_hex();
    if is_plain { format!("peaberry-{plain}") } else { format!("peaberry-{plain}-{}", &hash[..4]) }
}

/// For a shell, within double quotes. ShellCheck would take a `$` in single ones for a mistake.
fn escaped(text: &str) -> String {
    ['\\', '"', '$', '`']
        .iter()
        .fold(text.to_owned(), |text, it| text.replace(*it, &format!("\\{it}")))
}

fn word(text: &str) -> String {
    format!("\"{}\"", escaped(text))
}

/// For a shell, which is to fill in `${NAME}` and nothing else.
fn address(url: &str) -> Result<String> {
    let variable = Regex::new(r"\$\{\w+\}")?;
    if Regex::new(r"://[^/@:]*:[^/@]+@")?.is_match(&variable.replace_all(url, "")) {
        return Err(usage!(
            "the URL holds a password, which would be committed with the job. Keep it in a CI variable, and write ${{NAME}} in its place, within single quotes"
        ));
    }
    let mut variables = variable.find_iter(url).map(|it| it.as_str());
    let pieces = variable.split(url).map(|it| escaped(it) + variables.next().unwrap_or_default());
    Ok(format!("\"{}\"", pieces.collect::<String>()))
}

fn cargo(source: &str, out: &str) -> Result<String> {
    let (url, revision) = source.split_once('#').unwrap_or((source, ""));
    if !url.contains("://") {
        return Err(usage!(
            "--install-git takes a URL that starts with https://, ssh:// or file://, and `{url}` is none. Write git@HOST:PATH as ssh://git@HOST/PATH"
        ));
    }
    let revision =
        if revision.is_empty() { String::new() } else { format!(" --rev {}", word(revision)) };
    Ok(format!(
        "cargo install --locked --root {out}-tool --git {}{revision} peaberry",
        address(url)?
    ))
}

fn fetch(source: &str, repository: &Path) -> Result<Vec<String>> {
    let (mut lines, mut file) = (Vec::new(), "\"$bin/download\"".to_owned());
    if source.contains("://") {
        lines.push(format!(
            "curl --fail --silent --show-error --location --retry 3 --output {file} {}",
            address(source)?
        ));
    } else if Path::new(source).has_root() && !Path::new(source).starts_with(repository) {
        file = word(source);
    } else {
        let path = dunce::canonicalize(source).ok().filter(|it| it.is_file());
        let path = path.as_deref().and_then(|it| it.strip_prefix(repository).ok());
        let path = path.map(slashed).ok_or_else(|| {
            usage!("--install-binary {source} is no file in the repository. Name one, or a URL, or an absolute path on the runner")
        })?;
        ensure_inert(&path)?;
        file = word(&format!("./{path}"));
    }
    if Regex::new(r"\.(tar\.gz|tgz)(\?|$)")?.is_match(source) {
        lines.push(format!("mkdir \"$bin/unpacked\" && tar -xzf {file} -C \"$bin/unpacked\""));
        file = "\"$(find \"$bin/unpacked\" -type f -name peaberry -perm -u+x)\"".into();
    }
    lines.push(copy(&file));
    Ok(lines)
}

/// Checkouts and artifacts may lose the permission to execute.
fn copy(file: &str) -> String {
    format!("install -m 755 {file} \"$bin/peaberry\"")
}

/// For YAML, of which JSON's strings are a part.
pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
