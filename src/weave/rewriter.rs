//! Wraps and replaces spans of a text. Nothing that it adds has a line break, so lines stay put.

use std::ops::Range;

#[derive(Default)]
pub struct Rewriter {
    splices: Vec<Splice>,
}

struct Splice {
    span: Range<usize>,
    /// Decides among splices at one offset: ends before starts, and the outer around the inner.
    order: isize,
    text: String,
}

impl Rewriter {
    /// Of two wraps of one span, the earlier is the outer.
    pub fn wrap(
        &mut self,
        span: Range<usize>,
        before: impl Into<String>,
        after: impl Into<String>,
    ) {
        let order = self.splices.len() as isize + 1;
        self.splices.push(Splice { span: span.start..span.start, order, text: before.into() });
        self.splices.push(Splice { span: span.end..span.end, order: -order, text: after.into() });
    }

    pub fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.wrap(at..at, text, "");
    }

    /// No other splice may lie inside the span.
    pub fn replace(&mut self, span: Range<usize>, text: impl Into<String>) {
        self.splices.push(Splice { span, order: isize::MAX, text: text.into() });
    }

    pub fn apply(mut self, text: &str) -> String {
        self.splices.sort_by_key(|splice| (splice.span.start, splice.order));
        let (mut result, mut done) = (String::new(), 0);
        for splice in self.splices.iter().filter(|it| !it.text.is_empty()) {
            result.extend([&text[done..splice.span.start], " ", &splice.text, " "]);
            done = splice.span.end;
        }
        result + &text[done..]
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn wraps_nest_in_the_order_given() {
        let mut rewriter = super::Rewriter::default();
        rewriter.wrap(0..3, "f(", ")");
        rewriter.wrap(0..1, "[", "]");
        rewriter.replace(1..2, ",");
        rewriter.wrap(2..3, "{", "}");
        assert_eq!(rewriter.apply("a+b").replace(' ', ""), "f([a],{b})");
    }
}
