//! Users' text in a form that any format can carry.

use std::borrow::Cow;

/// Every line ends with LF, as it would in a clean file.
pub fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

/// With Java's escapes for what XML forbids, a terminal obeys, or turns the direction of writing.
pub fn visible(text: &str) -> Cow<'_, str> {
    let is_hidden = |it: char| {
        it.is_control() && it != '\n' && it != '\t'
            || matches!(it, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(is_hidden) {
        return text.into();
    }
    let mut shown = String::new();
    for it in with_line_feeds(text).chars() {
        match is_hidden(it) {
            true => shown.push_str(&format!("\\u{:04x}", u32::from(it))),
            false => shown.push(it),
        }
    }
    shown.into()
}

/// At most so many characters, and an ellipsis if there were more.
pub fn cut(text: &str, most: usize) -> Cow<'_, str> {
    match (text.len() > most).then(|| text.char_indices().nth(most)).flatten() {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}
