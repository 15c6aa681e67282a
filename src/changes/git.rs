//! Asks git what has changed since a merge base.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::fault::usage;

pub struct Repository {
    top: PathBuf,
}

/// One file, by its paths at the merge base and now.
pub struct Difference {
    /// As git names it.
    pub before: Option<String>,
    pub now: Option<PathBuf>,
}

fn git(
    folder: &Path,
    arguments: &[&str],
    variables: &[(&str, &OsStr)],
) -> Result<Result<Vec<u8>, String>> {
    let mut git = Command::new("git");
    git.current_dir(folder).args(["-c", "core.splitIndex=false"]).args(arguments);
    let ended = git.envs(variables.iter().copied()).output();
    let ended = ended
        .map_err(|error| usage!("--since needs git, which does not start: {error}. Install it"))?;
    Ok(if ended.status.success() { Ok(ended.stdout) } else { Err(line(ended.stderr)) })
}

fn line(output: Vec<u8>) -> String {
    String::from_utf8_lossy(&output).trim_end_matches(['\r', '\n']).to_owned()
}

/// Where a folder lies in its repository, with a closing slash. It needs no git.
pub fn folder_in_repository(folder: &Path) -> String {
    folder_within(repository_around(folder).unwrap_or(folder), folder)
}

pub fn repository_around(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|it| it.join(".git").exists())
}

pub fn folder_within(top: &Path, folder: &Path) -> String {
    let names = folder.strip_prefix(top).into_iter().flatten();
    names.map(|it| format!("{}/", it.display())).collect()
}

/// None without git or a repository.
pub fn head_commit(folder: &Path) -> Option<String> {
    git(folder, &["rev-parse", "--verify", "HEAD"], &[]).ok()?.ok().map(line)
}

/// None without git or a repository.
pub fn tracked_files(folder: &Path) -> Vec<PathBuf> {
    let listed =
        git(folder, &["ls-files", "-z"], &[]).ok().and_then(Result::ok).unwrap_or_default();
    String::from_utf8_lossy(&listed).split_terminator('\0').map(|it| folder.join(it)).collect()
}

impl Repository {
    pub fn around(folder: &Path) -> Result<Self> {
        let up = git(folder, &["rev-parse", "--show-cdup"], &[])?.map_err(|said| {
            usage!("--since needs a git repository, and {} is in none that git can use. Run it in a clone, or leave --since out. Git said: {said}", folder.display())
        })?;
        let top = folder.ancestors().nth(line(up).matches("..").count()).unwrap_or(folder);
        Ok(Self { top: top.to_owned() })
    }

    pub fn path_of(&self, name: &str) -> PathBuf {
        self.top.join(name)
    }

    fn ask(&self, arguments: &[&str]) -> Result<Option<String>> {
        Ok(git(&self.top, arguments, &[])?.ok().map(line))
    }

    pub fn merge_base(&self, reference: &str) -> Result<String> {
        let is_shallow =
            self.ask(&["rev-parse", "--is-shallow-repository"])?.is_some_and(|it| it == "true");
        let deepen = "This clone is shallow: run `git fetch --unshallow`, or in CI set `GIT_DEPTH: 0` for GitLab or `fetch-depth: 0` for GitHub";
        let commit = format!("{reference}^{{commit}}");
        let Some(commit) = self.ask(&["rev-parse", "--verify", "--end-of-options", &commit])?
        else {
            let known =
                self.ask(&["for-each-ref", "--format=%(refname:short)"])?.unwrap_or_default();
            let remote = known.lines().find(|it| it.ends_with(&format!("/{reference}")));
            let hint = crate::fault::did_you_mean(remote.unwrap_or(reference), known.lines());
            let remedy = if is_shallow { format!(". {deepen}") } else { String::new() };
            return Err(usage!(
                "git knows no branch, tag or commit `{reference}`.{hint} If it is a remote branch, fetch it, and name it as `origin/NAME`{remedy}"
            ));
        };
        self.ask(&["merge-base", "HEAD", &commit])?.ok_or_else(|| {
            let remedy = if is_shallow { deepen } else { "Name a branch that this one comes from" };
            usage!("HEAD and `{reference}` have no commit in common. {remedy}")
        })
    }

    /// Between a commit and the files as they are, untracked ones included.
    pub fn differences(&self, commit: &str) -> Result<Vec<Difference>> {
        // Only a file in the index can be found to be renamed, and the user's own must stay as it is.
        let own = tempfile::tempdir()?;
        let path = |name| {
            Ok::<_, anyhow::Error>(
                self.top.join(self.ask(&["rev-parse", "--git-path", name])?.unwrap_or_default()),
            )
        };
        let (index, objects) = (own.path().join("index"), path("objects")?);
        // Git tells by the index's own time whether the times in it can be trusted.
        let _ = crate::workspace::copy_file(&path("index")?, &index);
        let variables = [
            ("GIT_INDEX_FILE", index.as_os_str()),
            ("GIT_OBJECT_DIRECTORY", own.path().as_os_str()),
            ("GIT_ALTERNATE_OBJECT_DIRECTORIES", objects.as_os_str()),
        ];
        // It fails for a nested repository with no commit, and has then added all the rest.
        let _ = git(&self.top, &["add", "--intent-to-add", "--ignore-errors", "."], &variables)?;
        let arguments = ["diff", "--name-status", "-z", "--find-renames", "-l0", commit, "--"];
        let listed = git(&self.top, &arguments, &variables)?
            .map_err(|said| usage!("git cannot compare the files with {commit}: {said}"))?;
        let mut words =
            listed.split(|it| *it == 0).map(|it| String::from_utf8_lossy(it).into_owned());
        let next = || {
            let (status, name) = (words.next()?, words.next()?);
            let now = if status.starts_with('R') { words.next()? } else { name.clone() };
            Some(Difference {
                before: (status != "A").then_some(name),
                now: (status != "D").then(|| self.path_of(&now)),
            })
        };
        Ok(std::iter::from_fn(next).collect())
    }

    pub fn contents(&self, commit: &str, name: &str) -> Result<Vec<u8>> {
        git(&self.top, &["cat-file", "--filters", &format!("{commit}:{name}")], &[])?
            .map_err(|said| usage!("git cannot read {name} as of {commit}: {said}"))
    }
}
