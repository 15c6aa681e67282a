//! A mutant as a node, and what runs in its place.

use crate::operators::{Alternative, Change, Edit, Function, Side};
use crate::syntax::{BinaryOp, Kind, Node, Role, Tree};

pub struct Site<'t> {
    pub(super) node: Node<'t>,
    pub(super) variant: Variant<'t>,
}

#[derive(Clone, Copy)]
pub(super) enum Variant<'t> {
    Operator(BinaryOp),
    Assign(Option<BinaryOp>),
    Keep(Side),
    Apply(Function),
    /// `++` for `--`, or the other way round.
    Flip,
    /// Zero, `null` or a boolean.
    Constant(i64),
    Nothing,
    Bomb,
    /// A node of the edited file's tree.
    Edited(Node<'t>),
}

impl<'t> Site<'t> {
    /// For an edit whose meaning needs no compiler. It must change no type and no constant.
    pub fn of_change(node: Node<'t>, edit: &Edit) -> Option<Self> {
        let has_primitives =
            || node.operands().is_some_and(|(a, b)| a.primitive().and(b.primitive()).is_some());
        let is_plain = node.primitive().is_some() && node.kind() != Kind::Lambda;
        if edit.constant_extent(node).is_some_and(|it| it.primitive().is_none() && it != node) {
            return None;
        }
        let variant = match edit.change {
            Change::Operator(op) => {
                let old = node.binary_op()?;
                let is_equality = |it| matches!(it, BinaryOp::Eq | BinaryOp::Ne);
                let computes_alike = old.is_shift() == op.is_shift()
                    && (old.is_comparison() == op.is_comparison()
                        || node.operands()?.0.is_boolean());
                (is_equality(old) && is_equality(op) || has_primitives() && computes_alike)
                    .then_some(Variant::Operator(op))?
            }
            Change::Assign(op) if has_primitives() => Variant::Assign(op),
            Change::Keep(side) if is_plain => Variant::Keep(side),
            Change::Apply(function) if is_plain => Variant::Apply(function),
            Change::Replace(_, Alternative::Different)
                if matches!(node.kind(), Kind::Step { .. }) =>
            {
                Variant::Flip
            }
            Change::Replace(ty, _)
                if ty == node.primitive() && node.without_parentheses().kind() != Kind::Lambda =>
            {
                let span = Some(node.with_parentheses().span())
                    .filter(|it| it.start <= edit.span.start && edit.span.end <= it.end)?;
                match edit
                    .applied_within(&node.tree.source, span)
                    .trim_matches(|it: char| it.is_whitespace() || "()".contains(it))
                {
                    "true" if is_plain => Variant::Constant(1),
                    "false" | "0" | "0L" | "0.0" | "0.0f" if is_plain => Variant::Constant(0),
                    "null" if ty.is_none() && node.returned_from().is_some() => {
                        Variant::Constant(0)
                    }
                    _ => return None,
                }
            }
            Change::Skip | Change::Empty => Variant::Nothing,
            Change::Bomb => Variant::Bomb,
            _ => return None,
        };
        Some(Self { node, variant })
    }

    /// The smallest expression or statement that holds all that differs between two trees of a file.
    pub fn of_trees(original: &'t Tree, edited: &'t Tree) -> Option<Self> {
        let pairs: Vec<_> =
            std::iter::successors(Some((original.node(0), edited.node(0))), |(a, b)| {
                only_difference(*a, *b)
            })
            .collect();
        // Other code holds copies of a local constant's value.
        let constant = pairs.iter().position(|(it, _)| {
            it.kind() == Kind::Variable
                && it.symbol().is_some_and(|it| it.is_local() && it.is_constant())
        });
        // A constant string is one object with all its equals, and any other string is not.
        let is_interned = |it: &Node| it.facts().constant && it.primitive().is_none();
        let interned =
            pairs.iter().position(|(a, b)| is_interned(a) || is_interned(b)).map(|it| it + 1);
        let end = [constant, interned].into_iter().flatten().min().unwrap_or(pairs.len());
        let can_swap = |(a, b): &&(Node, Node)| {
            let is_value = |it: &Node| {
                (it.is_value() || it.is_expression() && it.is_discarded())
                    && it.without_parentheses().kind() != Kind::Lambda
            };
            let is_statement = |it: &Node| {
                (it.is_statement() || it.kind() == Kind::Block)
                    && !matches!(it.kind(), Kind::Variable | Kind::Class)
            };
            !a.is_inert()
                && (is_value(a) && is_value(b) && a.ty() == b.ty()
                    || is_statement(a) && is_statement(b))
        };
        let (node, twin) = pairs[..end].iter().rfind(can_swap)?;
        Some(Self { node: *node, variant: Variant::Edited(*twin) })
    }
}

/// The one pair of children that differ, if the two nodes are otherwise alike.
fn only_difference<'t>(a: Node<'t>, b: Node<'t>) -> Option<(Node<'t>, Node<'t>)> {
    let signature = |it: Node<'t>| {
        let symbol = it.symbol().map(|symbol| {
            (
                &symbol.class,
                &symbol.name,
                symbol.is_constant(),
                it.tree.type_of(symbol),
                it.tree.parameters_of(symbol).collect::<Vec<_>>(),
            )
        });
        (it.kind(), it.ty(), symbol, it.children().map(Node::role).collect::<Vec<Role>>())
    };
    let around = |parent: Node<'t>, child: Node<'t>| {
        let (text, outer, inner) = (&parent.tree.source.text, parent.span(), child.span());
        text.get(outer.start..inner.start).zip(text.get(inner.end..outer.end))
    };
    let differing = a.children().zip(b.children()).filter(|(a, b)| a.text() != b.text());
    differing.last().filter(|(one, other)| {
        signature(a) == signature(b)
            && around(a, *one).is_some_and(|it| Some(it) == around(b, *other))
    })
}
