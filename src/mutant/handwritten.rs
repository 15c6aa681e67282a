//! Mutants that the user wrote: `FILE:LINE:OLD=>NEW`, a patch, or a folder of patches.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use regex::Regex;

use super::File;
use crate::fault::{did_you_mean, usage};
use crate::operators::{self, Change, Edit};
use crate::project::Project;
use crate::syntax::{Compilers, Contents, Diagnostic, Job, Source};

pub struct Handwritten {
    /// How the user named it.
    pub label: String,
    pub path: PathBuf,
    form: Form,
}

enum Form {
    Line {
        line: usize,
        old: String,
        new: String,
    },
    /// The bytes of the patched file.
    Patched(Vec<u8>),
}

pub fn read(argument: &str, project: &Project) -> Result<Vec<Handwritten>> {
    let place = Path::new(argument);
    if place.is_dir() {
        let mut patches = [
            crate::project::files_below(place, "patch"),
            crate::project::files_below(place, "diff"),
        ]
        .concat();
        patches.sort();
        if patches.is_empty() {
            return Err(usage!("the folder {argument} holds no `.patch` or `.diff` file"));
        }
        return patches.iter().map(|patch| read_patch(patch, project)).collect();
    }
    if place.is_file() {
        return Ok(vec![read_patch(place, project)?]);
    }
    let parts = Regex::new(r"(?s)^(.+?\.java):(\d{1,9}):(.+?)=>(.*)$")?.captures(argument);
    let parts = parts.ok_or_else(|| {
        usage!(
            "the mutant `{argument}` is no file, no folder and not of the form FILE:LINE:OLD=>NEW"
        )
    })?;
    let form =
        Form::Line { line: parts[2].parse()?, old: parts[3].to_owned(), new: parts[4].to_owned() };
    let path = main_source(&parts[1], project)
        .with_context(|| format!("cannot use the mutant `{argument}`"))?;
    Ok(vec![Handwritten { label: argument.to_owned(), path, form }])
}

/// The one main source that a name is the end of, or that is the end of the name.
fn main_source(name: &str, project: &Project) -> Result<PathBuf> {
    let name = Path::new(name.trim_start_matches("./"));
    let sources = || project.modules.iter().flat_map(|module| &module.main.files);
    match sources()
        .filter(|file| file.ends_with(name) || name.ends_with(project.relative(file)))
        .collect::<Vec<_>>()[..]
    {
        [file] => Ok(file.clone()),
        [] => {
            let hint = did_you_mean(
                &name.file_name().unwrap_or_default().to_string_lossy(),
                sources().filter_map(|it| it.file_name()?.to_str()),
            );
            Err(usage!("{} is not one of the project's main sources.{hint}", name.display()))
        }
        [first, second, ..] => Err(usage!(
            "{} could be {} or {}. Give more of the path",
            name.display(),
            project.relative(first),
            project.relative(second)
        )),
    }
}

fn read_patch(patch: &Path, project: &Project) -> Result<Handwritten> {
    let label = patch.display().to_string();
    let read = || -> Result<_> {
        let bytes = fs::read(patch).map_err(|error| usage!("{error}"))?;
        let lines: Vec<_> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
        let is_header =
            |pair: &[&[u8]]| pair[0].starts_with(b"--- ") && pair[1].starts_with(b"+++ ");
        let headers: Vec<_> = lines
            .windows(2)
            .enumerate()
            .filter(|(_, pair)| is_header(pair))
            .map(|it| it.0)
            .collect();
        let [header] = headers[..] else {
            return Err(usage!(
                "it changes {} files, and a mutant is a change to one. Make it with `git diff` or `diff -u`",
                headers.len()
            ));
        };
        let names =
            [lines[header].trim_ascii_end(), b"\n", lines[header + 1].trim_ascii_end(), b"\n"]
                .concat();
        let names = diffy::Patch::from_bytes(&names).map_err(|error| usage!("{error}"))?;
        let source = |name: Option<&[u8]>| {
            let name = String::from_utf8_lossy(name.unwrap_or_default());
            main_source(
                name.strip_prefix("a/").or(name.strip_prefix("b/")).unwrap_or(&name),
                project,
            )
        };
        let path = source(names.original()).or_else(|_| source(names.modified()))?;
        let stored = fs::read(&path)?;
        // A patch often gains or loses its carriage returns on the way.
        let hunks = &lines[header + 2..];
        let ending: &[u8] = if stored.windows(2).any(|it| it == b"\r\n") { b"\r\n" } else { b"\n" };
        let converted = hunks.iter().flat_map(|line| {
            let text =
                line.strip_suffix(b"\n").map_or(*line, |it| it.strip_suffix(b"\r").unwrap_or(it));
            [text, if matches!(text.first(), Some(b'@' | b'\\')) { b"\n" } else { ending }].concat()
        });
        let apply = |hunks: &[u8]| -> Result<_> {
            Ok(diffy::apply_bytes(&stored, &diffy::Patch::from_bytes(hunks)?)?)
        };
        let patched = apply(&hunks.concat()).or_else(|_| apply(&converted.collect::<Vec<_>>()));
        Ok((
            patched.map_err(|error| {
                usage!(
                    "it does not apply to {}: {error}. Make it again from the current source",
                    project.relative(&path)
                )
            })?,
            path,
        ))
    };
    let (patched, path) = read().with_context(|| format!("cannot use the patch {label}"))?;
    Ok(Handwritten { label, path, form: Form::Patched(patched) })
}

impl Handwritten {
    pub fn edit(
        &self,
        file: &File,
        project: &Project,
        compilers: &Compilers,
        scratch: &Path,
    ) -> Result<Edit> {
        let source = &file.tree.source;
        let root = file.tree.node(0);
        let mut edit = match &self.form {
            Form::Line { line, old, new } => {
                Edit::new(root, locate(source, *line, old)?, new.clone(), Change::Other)
            }
            Form::Patched(bytes) => {
                // javac decodes the patched file, just as it did the original.
                let copy = tempfile::NamedTempFile::new_in(scratch)?;
                fs::write(&copy, bytes)?;
                let module = &project.modules[file.module];
                let job = Job::of_files(&module.main, [&self.path]);
                let trees =
                    compilers.analyse(&job.with_edit(&self.path, Contents::StoredAt(copy.path())));
                let trees = trees.map_err(|error| {
                    usage!("{}", error.to_string().replacen("the sources do not", "it does not", 1))
                })?;
                let mut edit =
                    Edit::new(root, root.span(), trees[0].source.text.clone(), Change::Other);
                edit.narrow(&source.text);
                Edit::new(root, edit.span, edit.text, Change::Other)
            }
        };
        if source.text[edit.span.clone()] == edit.text {
            return Err(usage!("it changes nothing"));
        }
        let covering = file.tree.covering(&edit.span);
        // At a node's very edge, an insertion belongs to what is around it.
        edit.node = if edit.span.is_empty() {
            covering
                .ancestors()
                .find(|it| it.span().start < edit.span.start && edit.span.end < it.span().end)
                .map_or(0, |it| it.id)
        } else {
            covering.id
        };
        // An edit that an operator also makes is known well enough to be woven, and keeps its id.
        let outcome = edit.outcome(source);
        let nearby =
            [covering].into_iter().chain(covering.children()).chain(covering.ancestors().take(3));
        let mut made =
            nearby.flat_map(|node| operators::all().flat_map(move |operator| operator.edits(node)));
        Ok(made
            .find(|it| it.outcome(source) == outcome)
            .map_or(edit, |it| Edit { fallback: None, ..it }))
    }

    pub fn does_not_compile(errors: &[Diagnostic]) -> anyhow::Error {
        usage!("it does not compile:\n{}", Diagnostic::summary(errors))
    }
}

fn locate(source: &Source, line: usize, old: &str) -> Result<std::ops::Range<usize>> {
    if !(1..=source.line_count()).contains(&line) {
        return Err(usage!("the file has no line {line}"));
    }
    let span = source.line_span(line);
    let text = &source.text[span.clone()];
    let all: Vec<_> = text.match_indices(old).map(|it| it.0).collect();
    // `i` means the variable, not the letter in `if`.
    let stands_alone = |at: &usize| {
        !crate::syntax::would_merge(&text[..*at], old)
            && !crate::syntax::would_merge(old, &text[at + old.len()..])
    };
    match if all.len() > 1 { all.into_iter().filter(stands_alone).collect() } else { all }[..] {
        [at] => Ok(span.start + at..span.start + at + old.len()),
        [] => Err(usage!("line {line} does not hold `{old}`. It reads: {}", text.trim())),
        _ => {
            Err(usage!("line {line} holds `{old}` more than once. Give more of the text around it"))
        }
    }
}
