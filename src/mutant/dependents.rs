//! Compiles one mutant by itself, with the files that javac would copy a changed constant into.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use regex::bytes::Regex;

use super::{File, HANDWRITTEN, Mutant};
use crate::project::{Project, SourceSet};
use crate::syntax::{Compilers, Contents, Diagnostic, Job, Kind, Node};

/// The name of the constant field whose value an edit changes.
pub(super) fn changed_constant(node: Node<'_>) -> Option<&str> {
    let member = node.member();
    member
        .symbol()
        .filter(|it| member.kind() == Kind::Variable && it.is_constant())
        .map(|it| &*it.name)
}

type Texts<'a> = Vec<(&'a PathBuf, Vec<u8>)>;

pub(super) fn texts(project: &Project) -> Texts<'_> {
    let files = project.source_sets().flat_map(|set| &set.files);
    files.map(|path| (path, std::fs::read(path).unwrap_or_default())).collect()
}

/// Matches the name of a constant, and of any that may be derived from it. It goes by the sources'
/// text, which finds too many at worst.
pub(super) fn constants_from(texts: &Texts, constant: &str) -> Regex {
    static DECLARED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)([\w$]+)\s*=[^=]").expect("it is tested"));
    let mut names = BTreeSet::from([constant.to_owned()]);
    loop {
        let any_name = names.iter().map(|it| regex::escape(it)).collect::<Vec<_>>().join("|");
        let mention =
            Regex::new(&format!(r"(?:{any_name})(?-u:\b)")).expect("the names are escaped");
        let known = names.len();
        for (_, text) in texts.iter().filter(|(_, text)| mention.is_match(text)) {
            let code = blank_literals(text);
            // Constants are `final`, save in interfaces, where the word may be left out.
            let is_interface = code.windows(9).any(|it| it == b"interface");
            let may_declare = |statement: &&[u8]| {
                mention.is_match(statement)
                    && (is_interface || statement.windows(5).any(|it| it == b"final"))
            };
            for statement in code.split(|byte| b";{}".contains(byte)).filter(may_declare) {
                names.extend(
                    DECLARED
                        .captures_iter(statement)
                        .map(|it| String::from_utf8_lossy(&it[1]).into_owned()),
                );
            }
        }
        if names.len() == known {
            return mention;
        }
    }
}

/// The files that name one of those. `after` is what must come before the name, within the statement.
pub(super) fn files_naming(project: &Project, constant: &str, after: &str) -> BTreeSet<PathBuf> {
    static HIDES_NAMES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)[A-Za-z_.]\\u00[4-7]|\\u00[4-7].[A-Za-z_]|[\x80-\xff]\w*\s*=[^=]")
            .expect("it is tested")
    });
    let texts = texts(project);
    let wanted = Regex::new(&format!("{after}{}", constants_from(&texts, constant)))
        .expect("both parts are valid");
    let unreadable =
        |text: &[u8]| after.is_empty() && (!constant.is_ascii() || HIDES_NAMES.is_match(text));
    texts
        .into_iter()
        .filter(|(_, text)| wanted.is_match(text) || unreadable(text))
        .map(|it| it.0.clone())
        .collect()
}

/// Semicolons in comments and strings end no statement.
fn blank_literals(text: &[u8]) -> Vec<u8> {
    let text = String::from_utf8_lossy(text);
    let code = crate::syntax::pieces(&text)
        .into_iter()
        .filter(|(piece, _)| *piece == crate::syntax::Piece::Code);
    code.flat_map(|(_, span)| text[span].bytes().chain(*b" ")).collect()
}

/// Puts the classes that the mutant changes into `classes`, or returns javac's errors.
pub fn compile_alone(
    project: &Project,
    compilers: &Compilers,
    file: &File,
    mutant: &Mutant,
    classes: &Path,
) -> Result<Vec<Diagnostic>> {
    let (source, node) = (&file.tree.source, file.tree.node(mutant.edit.node));
    let in_body = [node].into_iter().chain(node.ancestors()).any(|it| it.kind() == Kind::Block);
    let mut affected = match changed_constant(node) {
        // Outside a body, a free edit may change what other classes were compiled against.
        _ if mutant.operators.contains(&HANDWRITTEN) && !in_body => {
            project.source_sets().flat_map(|set| set.files.clone()).collect()
        }
        Some(constant) if node.outer_member() == node.member() => {
            let mut files = files_naming(project, constant, "");
            // A processor may copy the constant into what it writes, and needs all sources to write that.
            let sets = project.source_sets().filter(|set| {
                !set.processed.is_empty() && set.files.iter().any(|it| files.contains(it))
            });
            files.extend(sets.flat_map(|set| set.files.clone()).collect::<Vec<_>>());
            files
        }
        _ => BTreeSet::new(),
    };
    affected.insert(source.path.clone());
    compile_with_edit(
        project,
        compilers,
        &affected,
        (&source.path, &source.edited(&mutant.edit.span, &mutant.edit.text)),
        classes,
    )
}

pub(super) fn compile_with_edit(
    project: &Project,
    compilers: &Compilers,
    files: &BTreeSet<PathBuf>,
    (path, text): (&Path, &str),
    classes: &Path,
) -> Result<Vec<Diagnostic>> {
    for set in project.source_sets().filter(|set| set.files.iter().any(|it| files.contains(it))) {
        let mut ahead = SourceSet::overridden(&set.class_path, Some(classes));
        ahead.retain(|it| it.starts_with(classes));
        let inputs = set.files.iter().filter(|it| files.contains(*it));
        let job = Job { ahead: &ahead, ..Job::of_files(set, inputs) }
            .with_edit(path, Contents::Text(text));
        let errors = compilers.compile(&job, &SourceSet::overrides(&set.classes, classes))?;
        if !errors.is_empty() {
            return Ok(errors);
        }
    }
    Ok(Vec::new())
}
