//! Users' text, made fit to be seen.

use serde::Serialize;

use crate::report::wording::{Quote, prose};

/// It cannot occur in `visible` text.
const FENCE: char = '\0';

/// Words and code by turns, starting with words.
#[derive(Serialize)]
pub struct Sentence(Vec<String>);

impl Sentence {
    /// From text whose code went through [`QUOTE`].
    pub fn new(text: &str) -> Self {
        Self(text.split(FENCE).map(str::to_owned).collect())
    }

    /// From text with code between backticks.
    pub fn of_prose(text: &str) -> Self {
        Self::new(&prose(text, QUOTE))
    }
}

pub const QUOTE: Quote = &|code| format!("{FENCE}{}{FENCE}", visible(code));

/// Gives a sign to each character that would be unseen, or would reorder its neighbours.
/// Lines end with LF, and columns stay as they are.
pub fn visible(text: &str) -> String {
    const CONTROL_PICTURES: u32 = 0x2400;
    let sign = |it: char| match it {
        '\n' | '\r' => '\n',
        '\t' => it,
        ..' ' => char::from_u32(CONTROL_PICTURES + it as u32).unwrap_or(it),
        '\u{7f}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ => it,
    };
    text.replace("\r\n", "\n").chars().map(sign).collect()
}

/// With a comma between thousands.
pub fn number(count: usize) -> String {
    if count < 1000 {
        return count.to_string();
    }
    format!("{},{:03}", number(count / 1000), count % 1000)
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}
