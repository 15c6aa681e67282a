//! Edits of one statement.

use super::Code;
use crate::operators::{Change, Edit};
use crate::syntax::{Kind, Node, Role, abridge, on_one_line};

/// Deletes an expression that is evaluated only for its effect.
pub fn delete(expression: Node) -> Option<Edit> {
    let holder = expression.parent();
    let removed = format!("removed `{}`", abridge(expression.text()));
    if holder.kind() == Kind::Lambda && expression.is_discarded() {
        return Some(
            Edit::new(expression, expression.span(), "{ }".into(), Change::Skip)
                .described(removed)
                .doubted(true),
        );
    }
    if holder.kind() != Kind::ExpressionStatement
        || !holder.with_labels().is_statement()
        || holder.is_constructor_call()
    {
        return None;
    }
    let edit = |text: String| {
        Edit::new(expression, holder.span(), text, Change::Skip).described(removed.clone())
    };
    // A `catch` of a checked exception needs a call that could throw it, though it need never run.
    let fallback = expression
        .facts()
        .has_thrower
        .then(|| edit(alone(holder, format!("if (false) {}", holder.text()))));
    Some(edit(if holder.is_in_block() { "" } else { "{ }" }.into()).or_else(fallback))
}

/// Statements, in braces where the place takes only one or an `else` could attach to them.
fn alone(place: Node, statements: String) -> String {
    if place.is_in_block() { statements } else { format!("{{ {statements} }}") }
}

pub fn bomb(statement: Node) -> Option<Edit> {
    if !statement.is_statement()
        || matches!(statement.kind(), Kind::Block | Kind::Class | Kind::Empty)
    {
        return None;
    }
    // The variables of `int a, b;` are one statement.
    if statement.kind() == Kind::Variable && !statement.text().ends_with(';') {
        return None;
    }
    let error = statement.jdk_class("java.lang.Error", false)?;
    let edit = |always: &str| {
        let text = format!("if ({always}) throw new {error}(\"Bomb\"); {}", statement.text());
        let edit = Edit::new(statement, statement.span(), alone(statement, text), Change::Bomb);
        edit.described(format!("changed `{}` to `Bomb()`", abridge(statement.text())))
    };
    // With a condition that is no constant, javac takes what follows to be reachable.
    Some(
        edit("true")
            .or_else(statement.member().facts().has_binding.then(|| edit("\"\".isEmpty()"))),
    )
}

pub fn empty(block: Node) -> Edit {
    let change =
        if block.children().any(Node::is_constructor_call) { Change::Other } else { Change::Empty };
    let start = block.span().end - block.text().len() + block.text().find('{').unwrap_or(0);
    let edit = Edit::new(block, start..block.span().end, "{ }".into(), change);
    edit.described(format!("emptied `{}`", abridge(block.text()))).doubted(change == Change::Other)
}

/// Makes a loop's body run at most once. A `do` with a false condition gives jumps their target.
pub fn run_once(node: Node) -> Option<Edit> {
    let body = node.child(Role::Statement).filter(|_| node.kind().is_loop())?;
    let place = node.with_labels();
    let source = &node.tree.source.text;
    let labels = &source[place.span().start..node.span().start];
    let has_jumps = node.jumps().next().is_some();
    let once = |inner: String| {
        if has_jumps { format!("{labels}do {{ {inner} }} while (false);") } else { inner }
    };
    let guarded = match node.child(Role::Condition) {
        Some(condition) => format!("if ({}) {}", Code::of(condition).text, body.text()),
        None => format!("if (true) {}", body.text()),
    };
    let text = match node.kind() {
        Kind::While => alone(place, once(guarded)),
        Kind::DoWhile => format!("{labels}do {} while (false);", body.text()),
        Kind::For => {
            alone(place, format!("if (true) {{ {}{} }}", initialiser(node)?, once(guarded)))
        }
        _ => {
            let rest = if has_jumps {
                format!("{labels}do {} while (false);", body.text())
            } else {
                body.text().to_owned()
            };
            format!("{}{{ {rest} break; }}", &source[node.span().start..body.span().start])
        }
    };
    let head = abridge(source[node.span().start..body.span().start].trim_end());
    Some(
        Edit::new(node, place.span(), text, Change::Once)
            .described(format!("made the loop `{head}` run at most once")),
    )
}

/// A `for`'s initialiser as statements.
fn initialiser(node: Node) -> Option<String> {
    let parts: Vec<_> = node.children_as(Role::Initializer).collect();
    let declaration = parts.last().filter(|last| last.kind() == Kind::Variable);
    let statements = declaration.map_or(&parts[..], std::slice::from_ref);
    statements
        .iter()
        .map(|it| Some(format!("{}; ", on_one_line(it.text())?.trim_end_matches([';', ',', ' ']))))
        .collect()
}
