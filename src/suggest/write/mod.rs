//! Tests as source files that look like the project's own.

mod assertions;
mod imports;
mod naming;
mod statements;
mod style;

use std::collections::HashSet;
use std::ops::Range;

use super::api::Api;
use super::check::{Check, Witness};
use super::draft::Line;
use super::types::package_of;
use crate::execute::Sight;
use crate::syntax::{Piece, pieces};
use assertions::Asserter;
use imports::Imports;
use style::Framework;

pub use style::Style;

/// A longer statement is broken before its verdict, or after its `=` or the opening of its outermost call.
const LONGEST_LINE: usize = 110;
const LONGEST_COMMENT: usize = 95;

#[derive(Clone)]
pub struct Test<'a> {
    pub name: String,
    pub witness: Witness<'a>,
    /// The bug that it catches, as a sentence.
    pub purpose: String,
}

pub struct Written {
    pub text: String,
    /// Of each test: its lines, counted from 1, and its code.
    pub tests: Vec<(Range<usize>, String)>,
}

/// A name that no test of the class has yet.
pub fn name(witness: &Witness, mutated: &str, style: &Style, taken: &HashSet<&str>) -> String {
    let name = naming::name(witness, mutated);
    let name = if style.starts_names_with_test {
        format!("test{}", naming::capitalised(&name))
    } else {
        name
    };
    let separator = if name.ends_with(|it: char| it.is_ascii_digit()) { "_" } else { "" };
    let numbered = (2..).map(|it| format!("{name}{separator}{it}"));
    [name.clone()].into_iter().chain(numbered).find(|it| !taken.contains(&**it)).unwrap_or(name)
}

/// javac reads `\u` even in a comment.
fn comment(text: &str) -> Vec<String> {
    let text = text.replace('…', "...");
    let text =
        if text.contains("\\u") || !text.is_ascii() { text.replace('\\', "\\\\") } else { text };
    let mut lines: Vec<String> = Vec::new();
    for word in
        text.split(|it: char| it.is_whitespace() || it.is_control()).filter(|it| !it.is_empty())
    {
        match lines.last_mut().filter(|it| it.len() + word.len() < LONGEST_COMMENT) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(format!("// {word}")),
        }
    }
    lines
}

fn wrapped(statement: String, indent: &str) -> Vec<String> {
    let is_code =
        |at: &usize| pieces(&statement).iter().any(|it| it.0 == Piece::Code && it.1.contains(at));
    let verdict = statement
        .rmatch_indices(").is")
        .map(|it| it.0)
        .find(|it| statement.starts_with("assertThat") && is_code(it));
    let assignment =
        statement.find(" = ").filter(|it| is_code(it) && !statement[..*it].contains('('));
    let opening = statement
        .match_indices('(')
        .map(|it| it.0)
        .find(|it| is_code(it) && !statement[*it..].starts_with("()"));
    match verdict
        .or(assignment.map(|it| it + 1))
        .or(opening)
        .filter(|_| statement.len() + 2 * indent.len() > LONGEST_LINE)
    {
        Some(at) => {
            vec![
                statement[..=at].to_owned(),
                format!("{indent}{indent}{}", statement[at + 1..].trim_start()),
            ]
        }
        None => vec![statement],
    }
}

fn method(test: &Test, api: &Api, style: &Style, imports: &mut Imports) -> Vec<String> {
    let Witness { draft, check, .. } = &test.witness;
    // An exception has to be the last call's own, and an object that comes back needs a name.
    let needs_names =
        matches!(check, Check::Throws { .. } | Check::Completes | Check::Equals(Sight::Input(_)));
    let body = statements::body(draft, api, imports, needs_names);
    let ty = draft.lines.last().map_or("", |it| &it.ty);
    let assertion =
        Asserter { style, imports, actual: &body.actual, ty }.statements(check, &body.inputs);
    let doubt = test.witness.pins_a_crash().then(|| {
        "// This exception may be an accident. If so, mend the code and not the test.".to_owned()
    });
    let calls: Vec<_> = draft.lines.iter().filter_map(Line::callable).collect();
    let in_lambda = usize::from(matches!(check, Check::Throws { .. }) && style.has_assert_throws);
    let throws = if calls[..calls.len().saturating_sub(in_lambda)].iter().any(|it| it.throws) {
        " throws Exception"
    } else {
        ""
    };
    let modifier = if style.framework == Framework::Jupiter { "" } else { "public " };

    let mut lines = comment(&test.purpose);
    lines.push(format!("@{}", imports.ty(style.framework.annotation())));
    lines.extend(
        calls
            .iter()
            .any(|it| it.is_deprecated)
            .then(|| "@SuppressWarnings(\"deprecation\")".to_owned()),
    );
    lines.push(format!("{modifier}void {}(){throws} {{", test.name));
    let statements = body
        .statements
        .into_iter()
        .chain(doubt)
        .chain(assertion)
        .flat_map(|it| wrapped(it, &style.indent));
    lines.extend(statements.map(|it| format!("{}{it}", style.indent)));
    lines.push("}".into());
    lines
}

/// `class` is a binary name.
pub fn file(class: &str, tests: &[&Test], api: &Api, style: &Style) -> Written {
    let mut imports = Imports::new(package_of(class));
    let (name, _) = (imports.ty(class), imports.ty(style.framework.annotation()));
    let methods: Vec<_> = tests.iter().map(|it| method(it, api, style, &mut imports)).collect();
    let modifier = if style.framework == Framework::Jupiter { "" } else { "public " };
    let mut text = format!("{}{}{modifier}class {name} {{\n", style.header, imports.declarations());
    let (mut spans, mut line) = (Vec::new(), text.lines().count() + 1);
    for method in methods {
        text += "\n";
        text.extend(method.iter().map(|it| format!("{}{it}\n", style.indent)));
        spans.push((line + 1..line + 1 + method.len(), method.join("\n")));
        line += method.len() + 1;
    }
    Written { text: (text + "}\n").replace('\n', style.line_break), tests: spans }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_text_ends_its_comment() {
        assert_eq!(super::comment("a\r\n \\u000a b"), ["// a \\\\u000a b"]);
    }
}
