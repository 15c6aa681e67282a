//! A text edit, together with what it does to the tree.

use std::ops::Range;

use crate::syntax::{BinaryOp, Node, NodeId, Primitive, Source, abridge, line_starts, would_merge};

/// Past this, an edit is cut down to the part that changes, so that long expressions stay cheap.
const LONGEST_SPAN: usize = 240;

#[derive(Clone, Debug)]
pub struct Edit {
    /// The node that `change` speaks of.
    pub node: NodeId,
    pub span: Range<usize>,
    pub text: String,
    pub change: Change,
    pub description: String,
    /// Set where the operator knows that only javac can tell whether this compiles.
    pub doubtful: bool,
    /// Another spelling of the same mutant, for where this one does not compile.
    pub fallback: Option<Box<Edit>>,
}

/// The meaning of an edit, which is all that weaving looks at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// A binary node gets another operator.
    Operator(BinaryOp),
    /// A binary node is cut down to one operand, and the other is not evaluated.
    Keep(Side),
    /// The node's value goes through a function.
    Apply(Function),
    /// An assignment gets another operator, or none.
    Assign(Option<BinaryOp>),
    /// The node is not evaluated; its edited text is. Both have the type, if that is primitive.
    Replace(Option<Primitive>, Alternative),
    /// The expression of a statement, or of a lambda with no result, is not evaluated.
    Skip,
    /// A block's statements do not run.
    Empty,
    /// An error is thrown before the statement.
    Bomb,
    /// A loop's body runs at most once.
    Once,
    /// Anything else. It has to be compiled by itself.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Left,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Function {
    Plus,
    Minus,
    Not,
    Complement,
    Abs,
    NegAbs,
    FailOnZero,
}

/// What is known of the expression that replaces another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alternative {
    Constant,
    /// Evaluating it has no effect and cannot throw.
    Pure,
    Impure,
    /// It always leaves another state than the original does.
    Different,
}

impl Edit {
    pub fn new(node: Node, span: Range<usize>, mut text: String, change: Change) -> Self {
        let source = &node.tree.source.text;
        let description = match text.as_str() {
            "" => format!("removed `{}`", abridge(&source[span.clone()])),
            _ => format!("changed `{}` to `{}`", abridge(&source[span.clone()]), abridge(&text)),
        };
        // A hand-written edit, which has the root for its node, is taken as it is.
        if node.id > 0 {
            text = with_lines_of(&source[span.clone()], text);
        }
        if would_merge(&source[..span.start], &text) {
            text.insert(0, ' ');
        }
        if would_merge(&text, &source[span.end..]) {
            text.push(' ');
        }
        let mut edit = Self {
            node: node.id,
            span,
            text,
            change,
            description,
            doubtful: false,
            fallback: None,
        };
        if edit.span.len() > LONGEST_SPAN {
            edit.narrow(source);
        }
        edit
    }

    pub fn described(self, description: String) -> Self {
        Self { description, ..self }
    }

    pub fn doubted(self, doubtful: bool) -> Self {
        Self { doubtful: self.doubtful || doubtful, ..self }
    }

    pub fn or_else(self, fallback: Option<Self>) -> Self {
        Self { fallback: fallback.map(Box::new), ..self }
    }

    /// Drops what old and new text share at both ends, but splits no word or operator.
    pub fn narrow(&mut self, source: &str) {
        let old = &source[self.span.clone()];
        let is_break = |text: &str, at: usize| {
            let class = |byte: u8| {
                if byte.is_ascii_alphanumeric() || byte >= 0x80 || b"_$\\\r\n".contains(&byte) {
                    1
                } else {
                    2 * u8::from(b"<>=!&|+-*/%^".contains(&byte))
                }
            };
            let bytes = text.as_bytes();
            at == 0
                || at == bytes.len()
                || class(bytes[at]) == 0
                || class(bytes[at]) != class(bytes[at - 1])
        };
        let mut head = shared(old.bytes(), self.text.bytes());
        while !(is_break(old, head) && is_break(&self.text, head)) {
            head -= 1;
        }
        let mut tail = shared(old[head..].bytes().rev(), self.text[head..].bytes().rev());
        while tail > 0
            && !(is_break(old, old.len() - tail) && is_break(&self.text, self.text.len() - tail))
        {
            tail -= 1;
        }
        self.text = self.text[head..self.text.len() - tail].to_owned();
        self.span = self.span.start + head..self.span.end - tail;
    }

    /// The first byte at which the edited file differs from the original.
    pub fn first_difference(&self, source: &Source) -> usize {
        let old = &source.text.as_bytes()[self.span.start..];
        self.span.start
            + shared(
                old.iter().copied(),
                self.text.bytes().chain(source.text[self.span.end..].bytes()),
            )
    }

    /// Equal for edits that give the same file, however their spans were chosen.
    pub fn outcome(&self, source: &Source) -> (usize, usize, Vec<u8>) {
        let old = source.text.as_bytes();
        let start = self.first_difference(source);
        // Beyond this point both files are the untouched end of the original.
        let end = self.span.end.max(start + self.span.len()).min(old.len());
        let new = [self.text.as_bytes(), &old[self.span.end..end]].concat();
        let new = &new[(start - self.span.start).min(new.len())..];
        let tail = shared(old[start..end].iter().copied().rev(), new.iter().copied().rev());
        (start, end - tail, new[..new.len() - tail].to_vec())
    }

    /// A span's text with the edit, which must lie within it, made.
    pub fn applied_within(&self, source: &Source, span: Range<usize>) -> String {
        [
            &source.text[span.start..self.span.start],
            &self.text,
            &source.text[self.span.end..span.end],
        ]
        .concat()
    }

    /// The largest expression that is a constant, before the edit or after it, and that it changes.
    pub fn constant_extent<'a>(&self, node: Node<'a>) -> Option<Node<'a>> {
        let kept = |side| {
            node.operands().map(|(left, right)| if side == Side::Left { left } else { right })
        };
        let becomes_constant = match self.change {
            Change::Keep(side) => kept(side).is_some_and(|it| it.facts().constant),
            change => matches!(change, Change::Replace(_, Alternative::Constant)),
        };
        (becomes_constant || node.facts().constant).then(|| node.constant_extent())
    }
}

/// Keeps the line breaks that an edit would drop. Tests can see line numbers, and woven code keeps them.
fn with_lines_of(old: &str, new: String) -> String {
    let starts = line_starts(old);
    let Some(&first_lost) = starts.get(line_starts(&new).len()) else {
        return new;
    };
    let breaks = old[first_lost - if old[..first_lost].ends_with("\r\n") { 2 } else { 1 }..]
        .matches(['\r', '\n']);
    let last_line = &old[starts[starts.len() - 1]..];
    let padding: String =
        breaks.chain([&last_line[..last_line.len() - last_line.trim_start().len()]]).collect();
    match new.as_str() {
        "{ }" => format!("{{{padding}}}"),
        kept if !kept.is_empty() && old.ends_with(kept) => padding + kept,
        _ => new + &padding,
    }
}

fn shared(a: impl Iterator<Item = u8>, b: impl Iterator<Item = u8>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn edit(source: &str, (a, b, text): &(usize, usize, String)) -> Edit {
        let cuts: Vec<_> = source.char_indices().map(|it| it.0).chain([source.len()]).collect();
        let (a, b) = (cuts[a % cuts.len()], cuts[b % cuts.len()]);
        Edit {
            node: 0,
            span: a.min(b)..a.max(b),
            text: text.clone(),
            change: Change::Other,
            description: String::new(),
            doubtful: false,
            fallback: None,
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn outcomes_are_equal_just_when_the_files_are(text in "[ab]{0,5}", a in (0..9usize, 0..9usize, "[ab]{0,3}"), b in (0..9usize, 0..9usize, "[ab]{0,3}")) {
            let source = Source::new("A.java".into(), text, Vec::new());
            let (a, b) = (edit(&source.text, &a), edit(&source.text, &b));
            let same_file = source.edited(&a.span, &a.text) == source.edited(&b.span, &b.text);
            prop_assert_eq!(a.outcome(&source) == b.outcome(&source), same_file);
        }

        #[test]
        fn narrowing_keeps_the_edited_file(text in "[aé+ ]{0,6}", a in (0..9usize, 0..9usize, "[aéè+ ]{0,4}")) {
            let source = Source::new("A.java".into(), text, Vec::new());
            let mut edit = edit(&source.text, &a);
            let before = source.edited(&edit.span, &edit.text);
            edit.narrow(&source.text);
            prop_assert_eq!(source.edited(&edit.span, &edit.text), before);
        }
    }
}
