//! The pieces that the Markdown reports share, among them the ways to keep users' text from being markup.

use std::io::{Result, Write};

use super::Summary;
use super::plain::visible;
use super::wording::percent;

pub fn write_scores(out: &mut dyn Write, summary: &Summary) -> Result<()> {
    writeln!(
        out,
        "| Detected | Survived | Equivalent | Strong score | Weak score |\n|---|---|---|---|---|"
    )?;
    writeln!(
        out,
        "| {} | {} | {} | {} | {} |\n",
        summary.killed + summary.timeout,
        summary.survived,
        summary.equivalent,
        percent(summary.score),
        percent(summary.weak_score)
    )?;
    if summary.score_with_suggestions.is_some() {
        writeln!(
            out,
            "With the suggested tests, the strong score is {}. They record what the code does today, which a person must confirm is right.\n",
            percent(summary.score_with_suggestions)
        )?;
    }
    Ok(())
}

/// A code block. The last line has its line break.
pub fn fenced(language: &str, lines: &str) -> String {
    let fence = "`".repeat(longest_run(lines).max(2) + 1);
    format!("{fence}{language}\n{}{fence}", visible(lines))
}

fn longest_run(text: &str) -> usize {
    text.split(|it| it != '`').map(str::len).max().unwrap_or(0)
}

/// A code span, in which no text can be taken for markup.
pub fn code(text: &str) -> String {
    let ticks = "`".repeat(longest_run(text) + 1);
    let text = visible(text).replace(['\n', '\t'], " ");
    let pad = if text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) {
        " "
    } else {
        ""
    };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// A code span in a table, where even a code span ends at a bar.
pub fn cell(text: &str) -> String {
    code(text).replace('|', "\\|")
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_text_ends_its_own_code_span() {
        assert_eq!(super::code("a <b>"), "`a <b>`");
        assert_eq!(super::code("`x``\n# y"), "``` `x`` # y ```");
    }
}
