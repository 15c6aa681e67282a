//! The text of a new expression, and the parentheses and casts that its place needs.

use crate::operators::{Change, Edit};
use crate::syntax::{Kind, Node, Precedence, Primitive, glue};

pub struct Code {
    pub text: String,
    pub precedence: Precedence,
}

impl Code {
    pub fn new(text: impl Into<String>, precedence: Precedence) -> Self {
        Self { text: text.into(), precedence }
    }

    /// A name, a literal or a call.
    pub fn primary(text: impl Into<String>) -> Self {
        Self::new(text, Precedence::Primary)
    }

    pub fn of(node: Node) -> Self {
        let node = node.without_parentheses();
        Self::new(node.text(), node.precedence())
    }

    /// The text, in parentheses if it binds more loosely than this.
    pub fn binding(self, required: Precedence) -> String {
        if self.precedence < required { format!("({})", self.text) } else { self.text }
    }

    pub fn prefixed(self, sign: &str) -> Self {
        Self::new(glue(&[sign, &self.binding(Precedence::Unary)]), Precedence::Unary)
    }

    pub fn cast(self, ty: Primitive) -> Self {
        self.prefixed(&format!("({}) ", ty.name()))
    }

    /// The edit that puts this where the node stands.
    pub fn in_place_of(self, node: Node, change: Change) -> Edit {
        let slot = slot(node);
        let about = if matches!(change, Change::Operator(_) | Change::Keep(_) | Change::Assign(_)) {
            node
        } else {
            slot
        };
        Edit::new(about, slot.span(), self.binding(slot.required_precedence()), change)
    }
}

/// The node with its parentheses, but for those that belong to an `if`, a loop or the like.
fn slot(node: Node) -> Node {
    let outer = node.with_parentheses();
    let parent = outer.parent();
    let is_syntax = matches!(
        parent.kind(),
        Kind::If
            | Kind::While
            | Kind::DoWhile
            | Kind::Switch
            | Kind::SwitchExpression
            | Kind::Other
    );
    if outer != node && is_syntax { outer.operand().unwrap_or(node) } else { outer }
}
