//! Java as lines of coloured tokens.

use std::sync::LazyLock;

use regex::Regex;

use super::text::visible;
use crate::syntax::{Piece, pieces};

const KEYWORDS: &str = "abstract assert boolean break byte case catch char class continue default do \
    double else enum extends final finally float for if implements import instanceof int interface \
    long native new package permits private protected public record return sealed short static \
    strictfp super switch synchronized this throw throws transient try var void volatile while yield";

static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[0-9](?:[eEpP][+-]|[\w.])*|@?[\w$]+").expect("it is tested"));

/// Each token has its class in the style sheet, which is empty for plain text.
pub type Line = Vec<(&'static str, String)>;

pub fn highlight(source: &str) -> Vec<Line> {
    let source = visible(source);
    let mut lines = vec![Line::new()];
    let mut add = |class, text: &str| {
        for (at, part) in text.split('\n').enumerate() {
            if at > 0 {
                lines.push(Line::new());
            }
            if !part.is_empty() {
                lines.last_mut().expect("it starts with one").push((class, part.to_owned()));
            }
        }
    };
    for (piece, span) in pieces(&source) {
        let text = &source[span];
        match piece {
            Piece::Comment => add("comment", text),
            Piece::Literal => add("string", text),
            Piece::Code => {
                let mut done = 0;
                for word in WORD.find_iter(text) {
                    if let Some(class) = class_of(word.as_str()) {
                        add("", &text[done..word.start()]);
                        add(class, word.as_str());
                        done = word.end();
                    }
                }
                add("", &text[done..]);
            }
        }
    }
    lines.pop_if(|it| it.is_empty());
    lines
}

fn class_of(word: &str) -> Option<&'static str> {
    static KEYWORD: LazyLock<std::collections::HashSet<&str>> =
        LazyLock::new(|| KEYWORDS.split(' ').collect());
    if word.starts_with(|it: char| it.is_ascii_digit()) || ["true", "false", "null"].contains(&word)
    {
        Some("value")
    } else if word.starts_with('@') || KEYWORD.contains(word) {
        Some("keyword")
    } else {
        (word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase))
            .then_some("type")
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_token_ends_with_its_line_whatever_ends_that() {
        let lines = super::highlight("int x1 = 1e-3; /* if\r\n\u{1b} */ List\r\"if\"\n");
        let shown: Vec<String> = lines
            .iter()
            .map(|line| line.iter().map(|(class, text)| format!("{class}[{text}]")).collect())
            .collect();
        let first = "keyword[int][ x1 = ]value[1e-3][; ]comment[/* if]";
        assert_eq!(shown, [first, "comment[␛ */][ ]type[List]", "string[\"if\"]"]);
    }
}
