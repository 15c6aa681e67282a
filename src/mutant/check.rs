//! Asks javac which doubtful edits compile, many at a time.
//!
//! An edit to a member is tried on a copy under another name, so one pass judges all of those.
//! Any other edit is made in place, one to a file in each pass.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, bail};

use super::dependents::{changed_constant, compile_with_edit, files_naming};
use super::doubt::is_doubtful;
use super::{File, Mutant};
use crate::project::Project;
use crate::syntax::{
    Compilers, Contents, Diagnostic, Input, Job, Kind, Node, Piece, Role, SymbolKind, line_starts,
    pieces,
};

/// Keeps javac's memory within bounds when a huge method is copied many times.
const TEXT_PER_PASS: usize = 4 << 20;

/// A flow error, whose absence shows that a syntax error kept javac from getting that far.
const CANARY: (&str, &str) = ("/Canary$.java", "class Canary$ { int f() { } }");

/// Leaves only the mutants that compile, each in the first of its spellings that does.
pub fn retain_compiling(
    project: &Project,
    compilers: &Compilers,
    scratch: &Path,
    files: &[File],
    mutants: &mut Vec<Mutant>,
) -> Result<()> {
    let mut rejected = vec![false; mutants.len()];
    for (index, module) in project.modules.iter().enumerate() {
        let mut pending: BTreeMap<usize, VecDeque<usize>> = BTreeMap::new();
        for (at, mutant) in
            mutants.iter().enumerate().filter(|(_, it)| files[it.file].module == index)
        {
            if is_doubtful(files[mutant.file].tree.node(mutant.edit.node), &mutant.edit) {
                pending.entry(mutant.file).or_default().push_back(at);
            }
        }
        while !pending.is_empty() {
            let mut room = TEXT_PER_PASS;
            let drafts: Vec<_> = pending
                .iter_mut()
                .filter_map(|(file, queue)| {
                    Draft::new(*file, &files[*file], queue, mutants, &mut room)
                })
                .collect();
            let inputs = drafts.iter().map(|draft| Input {
                path: &files[draft.file].tree.source.path,
                contents: Contents::Text(&draft.text),
            });
            let canary = Input { path: Path::new(CANARY.0), contents: Contents::Text(CANARY.1) };
            let job =
                Job { set: &module.main, inputs: inputs.chain([canary]).collect(), ahead: &[] };
            let errors = compilers.check(&job)?;
            let is_complete = errors.iter().any(|error| error.path == Path::new(CANARY.0));
            let mut progressed = is_complete;
            for draft in &drafts {
                let own =
                    errors.iter().filter(|error| error.path == files[draft.file].tree.source.path);
                for (at, failed) in draft.outcomes(own) {
                    progressed |= failed;
                    let retry = match mutants[at].edit.fallback.take().filter(|_| failed) {
                        Some(fallback) => {
                            mutants[at].edit = *fallback;
                            true
                        }
                        None => !failed && !is_complete,
                    };
                    rejected[at] = failed;
                    if retry {
                        pending.entry(draft.file).or_default().push_back(at);
                    }
                }
            }
            if !progressed {
                bail!("javac cannot check the mutants:\n{}", Diagnostic::summary(&errors));
            }
            pending.retain(|_, queue| !queue.is_empty());
        }
    }
    reject_by_other_files(project, compilers, scratch, files, mutants, &mut rejected)?;
    let mut rejected = rejected.into_iter();
    mutants.retain(|_| rejected.next() == Some(false));
    Ok(())
}

/// Another file can depend on a constant's value: in a label, an annotation or a narrow variable.
fn reject_by_other_files(
    project: &Project,
    compilers: &Compilers,
    scratch: &Path,
    files: &[File],
    mutants: &[Mutant],
    rejected: &mut [bool],
) -> Result<()> {
    const NEEDS_CONSTANT: &str = r"(?-u:(?:\bcase\b[^:;>]*|@[\w.]+\s*\([^);]*|\b(?:byte|short|char|while)\b[^;(){}]*\(?[^;(){}]*))";
    let mut users = HashMap::new();
    for (mutant, rejected) in mutants.iter().zip(rejected).filter(|(_, rejected)| !**rejected) {
        let tree = &files[mutant.file].tree;
        let Some(constant) = changed_constant(tree.node(mutant.edit.node)) else {
            continue;
        };
        let is_shared = |it: Node| {
            it.role() == Role::Members
                && it.symbol().is_some_and(|it| it.is_constant() && !it.is_private)
        };
        let users = users.entry((mutant.file, constant)).or_insert_with(|| {
            let mut users = if tree.nodes().any(is_shared) {
                files_naming(project, constant, NEEDS_CONSTANT)
            } else {
                Default::default()
            };
            users.insert(tree.source.path.clone());
            users
        });
        if users.len() > 1 {
            let text = tree.source.edited(&mutant.edit.span, &mutant.edit.text);
            let classes = tempfile::tempdir_in(scratch)?;
            *rejected = !compile_with_edit(
                project,
                compilers,
                users,
                (&tree.source.path, &text),
                classes.path(),
            )?
            .is_empty();
        }
    }
    Ok(())
}

/// One file's text for one pass.
struct Draft {
    file: usize,
    text: String,
    in_place: Option<usize>,
    /// Each copied method's lines, and its mutant.
    copies: Vec<(Range<usize>, usize)>,
}

impl Draft {
    fn new(
        index: usize,
        file: &File,
        queue: &mut VecDeque<usize>,
        mutants: &[Mutant],
        room: &mut usize,
    ) -> Option<Self> {
        let source = &file.tree.source;
        let mut splices = Vec::new();
        let mut in_place = None;
        queue.retain(|at| {
            let edit = &mutants[*at].edit;
            let member = file.tree.node(edit.node).outer_member();
            let renaming =
                renaming(member, &edit.text, *at).filter(|it| it.0 <= edit.span.start && *room > 0);
            if let Some((name, mark)) = renaming {
                let head = source.text[member.span().start..name]
                    .replace("@Override", "")
                    .replace("@java.lang.Override", "");
                let copy = format!(
                    "\n{head}{mark}{}\n",
                    edit.applied_within(source, name..member.span().end)
                );
                *room = room.saturating_sub(copy.len());
                // Before a field, the copy can read just the fields that it can.
                let place = if member.kind() == Kind::Variable {
                    member.span().start
                } else {
                    member.span().end
                };
                splices.push((place..place, copy, Some(*at)));
                return false;
            }
            // An edit in place could break the copies, so it waits until they are done.
            let waits = *room == 0 || in_place.is_some();
            if !waits {
                in_place = Some(*at);
            }
            waits
        });
        match in_place {
            Some(at) if splices.is_empty() => {
                splices.push((mutants[at].edit.span.clone(), mutants[at].edit.text.clone(), None))
            }
            _ => queue.extend(in_place.take()),
        }
        splices.sort_by_key(|(span, _, _)| span.start);

        let (mut text, mut done, mut offsets) = (String::new(), 0, Vec::new());
        for (span, inserted, mutant) in &splices {
            text.push_str(&source.text[done..span.start]);
            offsets.extend(mutant.map(|at| (text.len() + 1..text.len() + inserted.len(), at)));
            text.push_str(inserted);
            done = span.end;
        }
        text.push_str(&source.text[done..]);
        let starts = line_starts(&text);
        let line = |offset| starts.partition_point(|start| *start <= offset);
        let copies =
            offsets.into_iter().map(|(span, at)| (line(span.start)..line(span.end), at)).collect();
        (!splices.is_empty()).then_some(Self { file: index, text, in_place, copies })
    }

    /// Each mutant of this pass, and whether javac found an error in it.
    fn outcomes<'a>(&self, errors: impl Iterator<Item = &'a Diagnostic>) -> Vec<(usize, bool)> {
        let mut lines: Vec<_> = errors.map(|error| error.line).collect();
        lines.sort_unstable();
        let any_in = |span: &Range<usize>| {
            lines
                .get(lines.partition_point(|line| *line < span.start))
                .is_some_and(|line| span.contains(line))
        };
        let copies = self.copies.iter().map(|(span, at)| (*at, any_in(span)));
        copies.chain(self.in_place.map(|at| (at, !lines.is_empty()))).collect()
    }
}

/// Where to insert what, to give the copy of a member a name or signature of its own.
fn renaming(member: Node, inserted: &str, copy: usize) -> Option<(usize, String)> {
    let (symbol, body) =
        member.symbol().zip(member.child(Role::Body).or(member.child(Role::Initializer)))?;
    let after = |from: usize, to: usize, word: &str| {
        let header = member.tree.source.text.get(from..to)?;
        let mut code = pieces(header).into_iter().filter(|(piece, _)| *piece == Piece::Code);
        code.find_map(|(_, span)| Some(from + span.start + header[span].find(word)? + word.len()))
    };
    // Other code may depend on a constant's value, and `int a, b;` cannot be copied by halves.
    // javac reports only the first read of a field that has no value yet.
    let blanks =
        || member.parent().children().filter(|it| it.names_blank()).filter_map(Node::symbol);
    let stands_alone = || {
        body.constant_variable().is_none()
            && member.text().ends_with(';')
            && !body.facts().assigns_blank
            && !blanks().any(|it| inserted.contains(&it.name))
    };
    if symbol.kind != SymbolKind::Constructor {
        let ty = member
            .child(Role::ReturnType)
            .or(member.child(Role::Type).filter(|_| stands_alone()))?;
        let name = after(ty.span().end, body.span().start, &symbol.name)?;
        return Some((name, format!("${copy}")));
    }
    let (class, from) = (
        member.parent(),
        member.child(Role::Modifiers).map_or(member.span().start, |it| it.span().end),
    );
    // A record has rules for each further constructor, and a receiver parameter has to come first.
    if after(class.span().start, class.child(Role::Members)?.span().start, "record").is_some()
        || after(from, body.span().start, "this").is_some()
    {
        return None;
    }
    // The copy's number, as the types of more parameters.
    let digits = copy.to_string();
    let marks = digits
        .bytes()
        .enumerate()
        .map(|(at, digit)| format!("boolean{} ${at}", "[]".repeat((digit - b'0').into())));
    let rest = if member.child(Role::Parameters).is_some() { "," } else { "" };
    Some((
        after(from, body.span().start, "(")?,
        format!("char[][][] $, {}{rest}", marks.collect::<Vec<_>>().join(",")),
    ))
}
