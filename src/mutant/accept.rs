//! Mutants that the project has accepted, by a comment or an annotation.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::Regex;

use super::{File, HANDWRITTEN, Mutant};
use crate::operators::{self, Edit, Operator, Selection};
use crate::progress::Progress;
use crate::syntax::{Kind, Node, Piece, Role, Tree, pieces};

const ANNOTATIONS: [&str; 2] = ["DoNotMutate", "Generated"];

struct Acceptance {
    line: usize,
    covers: RangeInclusive<usize>,
    /// None stands for all.
    operators: Option<Vec<&'static Operator>>,
    reason: String,
}

/// Marks the accepted mutants of one file, and warns of comments that accept nothing.
pub fn apply(file: &File, mutants: &mut [Mutant], progress: &dyn Progress) {
    for mutant in mutants.iter_mut() {
        let node = file.tree.node(mutant.edit.node);
        let annotation =
            node.ancestors().flat_map(Node::annotations).find(|name| ANNOTATIONS.contains(name));
        if !mutant.operators.contains(&HANDWRITTEN) {
            mutant.ignored =
                annotation.map(|name| format!("annotated with @{name}")).or(mutant.ignored.take());
        }
    }
    for acceptance in read(file, progress) {
        let named = |name: &str| {
            acceptance.operators.as_ref().is_none_or(|all| all.iter().any(|it| it.name == name))
        };
        // The operator may make the same edit without being one of this run's.
        let operators = operators::all().filter(|it| named(it.name));
        let source = &file.tree.source;
        let on_lines = |node: &Node| {
            source.line_of(node.span().start) <= *acceptance.covers.end()
                && source.line_of(node.span().end) >= *acceptance.covers.start()
        };
        let edits = operators.flat_map(|operator| {
            file.tree.nodes().filter(on_lines).flat_map(|node| operator.edits(node))
        });
        let mut covered = edits.filter(|edit| acceptance.covers_edit(&file.tree, edit)).peekable();
        if covered.peek().is_none() {
            progress.warn(&format!(
                "{}:{}: this `peaberry ignore` comment matches no mutant; remove it or move it",
                file.name, acceptance.line
            ));
        }
        let outcomes: Option<std::collections::HashSet<_>> = acceptance
            .operators
            .is_some()
            .then(|| covered.map(|edit| edit.outcome(source)).collect());
        for mutant in mutants.iter_mut().filter(|it| acceptance.covers_edit(&file.tree, &it.edit)) {
            if mutant.operators.iter().any(|it| named(it))
                || outcomes.as_ref().is_some_and(|all| all.contains(&mutant.edit.outcome(source)))
            {
                mutant.ignored = Some(acceptance.reason.clone());
            }
        }
    }
}

impl Acceptance {
    fn covers_edit(&self, tree: &Tree, edit: &Edit) -> bool {
        [edit.span.start, edit.first_difference(&tree.source)]
            .iter()
            .any(|at| self.covers.contains(&tree.source.line_of(*at)))
    }
}

fn read(file: &File, progress: &dyn Progress) -> Vec<Acceptance> {
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?is)^/[/*][\s*]*peaberry:?\s+ignore\b([^:]*?)(?::(.*?))?(?:\*/)?$")
            .expect("it is tested")
    });
    let source = &file.tree.source;
    let pieces = pieces(&source.text);
    let mut found = Vec::new();
    for (index, (_, span)) in
        pieces.iter().enumerate().filter(|(_, (piece, _))| *piece == Piece::Comment)
    {
        let Some(parts) = COMMENT.captures(&source.text[span.clone()]) else {
            continue;
        };
        let line = source.line_of(span.start);
        let names = Some(parts[1].trim()).filter(|names| !names.is_empty());
        let Ok(selection) = names.map(|names| Selection::parse(&[names])).transpose().inspect_err(|error| {
            progress.warn(&format!("{}:{line}: {error}. The comment's form is `// peaberry ignore OPERATOR: reason`", file.name));
        }) else {
            continue;
        };
        let follows_code = !source.text[source.line_span(line).start..span.start].trim().is_empty();
        let code = pieces[index..].iter().filter(|(piece, _)| *piece != Piece::Comment);
        let next = code
            .filter_map(|(_, span)| {
                Some(span.start + source.text[span.clone()].find(|c: char| !c.is_whitespace())?)
            })
            .next();
        let first = if follows_code { line } else { next.map_or(line, |at| source.line_of(at)) };
        let is_declared_next = |it: &Node| {
            !follows_code
                && Some(it.span().start) == next
                && (it.role() == Role::Members || it.kind() == Kind::Class)
        };
        let last = file
            .tree
            .nodes()
            .find(is_declared_next)
            .map_or(first, |it| source.line_of(it.span().end));
        let reason = parts
            .get(2)
            .map(|it| it.as_str().split_whitespace().collect::<Vec<_>>().join(" "))
            .filter(|it| !it.is_empty());
        found.push(Acceptance {
            line,
            covers: first..=last,
            operators: selection.map(|it| it.operators),
            reason: reason.unwrap_or_else(|| "accepted by a comment".into()),
        });
    }
    found
}
