//! The little that has to be known of Java's text without a tree: comments, literals and joins.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

#[derive(PartialEq, Debug, Clone, Copy)]
pub enum Piece {
    Code,
    Comment,
    Literal,
}

static NOT_CODE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?s)//[^\r\n]*|/\*.*?\*/|"""(?:\\.|[^\\])*?"""|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"#,
    )
    .expect("it is tested")
});

/// Splits text into code, comments, and string or character literals.
pub fn pieces(text: &str) -> Vec<(Piece, Range<usize>)> {
    let mut pieces = Vec::new();
    let mut done = 0;
    for found in NOT_CODE.find_iter(text) {
        let piece = if found.as_str().starts_with('/') { Piece::Comment } else { Piece::Literal };
        pieces.extend([(Piece::Code, done..found.start()), (piece, found.range())]);
        done = found.end();
    }
    pieces.push((Piece::Code, done..text.len()));
    pieces
}

/// The same code without comments or line breaks. A text block cannot be put on one line.
pub fn on_one_line(text: &str) -> Option<String> {
    let mut line = String::new();
    for (piece, span) in pieces(text) {
        match piece {
            Piece::Literal if text[span.clone()].contains(['\r', '\n']) => return None,
            Piece::Comment => line.push(' '),
            _ => line.push_str(&text[span].replace(['\r', '\n'], " ")),
        }
    }
    Some(line)
}

/// Whether two pieces of code would read as one token, were they put side by side.
pub(crate) fn would_merge(left: &str, right: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || "_$\\".contains(c);
    match (left.chars().next_back(), right.chars().next()) {
        (Some('/'), Some('/' | '*')) | (Some('+'), Some('+')) | (Some('-'), Some('-')) => true,
        (Some(left), Some(right)) => is_word(left) && is_word(right),
        _ => false,
    }
}

/// Joins pieces of code, with a space only where they would merge.
pub fn glue(parts: &[&str]) -> String {
    let mut code = String::new();
    for part in parts {
        if would_merge(&code, part) {
            code.push(' ');
        }
        code.push_str(part);
    }
    code
}

/// Code cut down for use in a sentence.
pub fn abridge(code: &str) -> String {
    const WIDTH: usize = 60;
    let start: String = code.chars().take(8 * WIDTH).collect();
    let words = start.split_whitespace().collect::<Vec<_>>().join(" ");
    if words.chars().count() <= WIDTH && start.len() == code.len() {
        return words;
    }
    words.chars().take(WIDTH - 1).chain(['…']).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_go_and_literals_stay() {
        assert_eq!(on_one_line("a // x\n+ \"//\" /* \" */+ '\"'").unwrap(), "a   + \"//\"  + '\"'");
        assert_eq!(on_one_line("f(\"\"\"\n a\"\"\")"), None);
    }

    #[test]
    fn signs_and_words_stay_apart() {
        assert_eq!(glue(&["a", "-", "-b"]), "a- -b");
        assert_eq!(glue(&["return", "x", "+", "-y"]), "return x+-y");
    }
}
