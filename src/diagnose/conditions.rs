//! What it takes to reach and to infect a mutant, read off the code around it and the edit.

use crate::operators::{Alternative, Change, Edit, Function};
use crate::syntax::{BinaryOp, Kind, Node, Precedence, Primitive, Role, on_one_line};

/// It has to hold. Loops, switches and exceptions on the way may ask for more.
pub fn reach(node: Node) -> String {
    let path = [node].into_iter().chain(node.ancestors()).take_while(|it| {
        !it.is_body() && it.role() != Role::Members && it.parent().kind() != Kind::Lambda
    });
    let mut guards: Vec<_> = path.flat_map(|it| guards_of(it).into_iter().rev()).collect();
    guards.reverse();
    let needs = if guards.len() > 1 { Precedence::And } else { Precedence::Assignment };
    let guards: Vec<_> =
        guards.into_iter().map(|(condition, holds)| claim(condition, holds, needs)).collect();
    if guards.is_empty() { "true".into() } else { guards.join(" && ") }
}

/// The conditions of its parent, and of the statements before it, with the values that lead to it.
fn guards_of(node: Node<'_>) -> Vec<(Node<'_>, bool)> {
    let parent = node.parent();
    let condition = |holds| parent.child(Role::Condition).map(|it| (it, holds));
    let own = match (parent.kind(), node.role()) {
        (_, Role::ThenStatement | Role::TrueExpression)
        | (Kind::While | Kind::For, Role::Statement | Role::Update) => condition(true),
        (_, Role::ElseStatement | Role::FalseExpression) => condition(false),
        (Kind::Binary(op), Role::RightOperand) if op.short_circuits() => {
            parent.child(Role::LeftOperand).map(|it| (it, op == BinaryOp::And))
        }
        _ => None,
    };
    let earlier = parent
        .children()
        .take_while(|it| it.id < node.id)
        .filter(|it| node.is_in_block() && it.kind() == Kind::If);
    let exits = earlier.filter(|it| it.child(Role::ThenStatement).is_some_and(always_leaves));
    exits.filter_map(|it| Some((it.child(Role::Condition)?, false))).chain(own).collect()
}

fn always_leaves(statement: Node) -> bool {
    match statement.kind() {
        Kind::Block => statement.children().next_back().is_some_and(always_leaves),
        kind => {
            matches!(kind, Kind::Return | Kind::Throw | Kind::Break | Kind::Continue | Kind::Yield)
        }
    }
}

fn squeezed(code: &str) -> String {
    let line = on_one_line(code).unwrap_or_else(|| code.to_owned());
    let tidy = |(piece, span): (crate::syntax::Piece, std::ops::Range<usize>)| {
        let mut characters: Vec<_> = line[span].chars().collect();
        characters.dedup_by(|a, b| {
            piece == crate::syntax::Piece::Code && a.is_whitespace() && b.is_whitespace()
        });
        String::from_iter(characters)
    };
    crate::syntax::pieces(&line).into_iter().map(tidy).collect()
}

fn spelt(node: Node, needs: Precedence) -> String {
    let node = node.without_parentheses();
    if node.precedence() < needs {
        format!("({})", squeezed(node.text()))
    } else {
        squeezed(node.text())
    }
}

/// A condition, or its opposite.
fn claim(condition: Node, holds: bool, needs: Precedence) -> String {
    let node = condition.without_parentheses();
    match (node.kind(), node.operand()) {
        _ if holds => spelt(node, needs),
        (Kind::Not, Some(operand)) => spelt(operand, needs),
        _ => outcomes(node)
            .and_then(|it| comparison(node, !it))
            .unwrap_or_else(|| format!("!{}", spelt(node, Precedence::Unary))),
    }
}

/// Bits for less, equal and greater.
const ORDERS: [(BinaryOp, u8); 6] = [
    (BinaryOp::Lt, 1),
    (BinaryOp::Eq, 2),
    (BinaryOp::Le, 3),
    (BinaryOp::Gt, 4),
    (BinaryOp::Ne, 5),
    (BinaryOp::Ge, 6),
];

fn orders_of(op: BinaryOp) -> Option<u8> {
    ORDERS.iter().find(|it| it.0 == op).map(|it| it.1)
}

/// The orders for which a comparison holds. With NaN, there would be a fourth.
fn outcomes(node: Node) -> Option<u8> {
    orders_of(node.binary_op()?)
        .filter(|_| node.operand_type().is_none_or(|it| it < Primitive::Float))
}

fn comparison(node: Node, orders: u8) -> Option<String> {
    let (left, right) = node.operands()?;
    let Some((op, _)) = ORDERS.iter().find(|it| it.1 == orders & 7) else {
        return Some((orders & 7 != 0).to_string());
    };
    Some(format!(
        "{} {} {}",
        spelt(left, Precedence::Shift),
        op.symbol(),
        spelt(right, Precedence::Shift)
    ))
}

/// None where no expression says it.
pub fn infection(node: Node, edit: &Edit) -> Option<String> {
    let inside = node.span().start <= edit.span.start && edit.span.end <= node.span().end;
    let mutated = inside.then(|| squeezed(&edit.applied_within(&node.tree.source, node.span())));
    let against_zero = |op: &str| Some(format!("{} {op} 0", spelt(node, Precedence::Shift)));
    let is_integral = node.unboxed().is_some_and(Primitive::is_integral);
    match edit.change {
        Change::Bomb | Change::Apply(Function::Not | Function::Complement) => Some("true".into()),
        Change::Apply(Function::FailOnZero) => against_zero("=="),
        Change::Operator(op) if outcomes(node).is_some() => {
            comparison(node, outcomes(node)? ^ orders_of(op)?)
        }
        Change::Replace(_, Alternative::Constant)
            if node.is_boolean() && matches!(mutated.as_deref(), Some("true" | "false")) =>
        {
            Some(claim(node, mutated? == "false", Precedence::Assignment))
        }
        Change::Replace(_, Alternative::Constant)
            if is_integral && mutated.as_deref() == Some("0") =>
        {
            against_zero("!=")
        }
        // Evaluating something twice says nothing, unless it has no effects.
        Change::Operator(_) | Change::Keep(_) | Change::Apply(_) | Change::Replace(..)
            if node.facts().pure && (is_integral || node.is_boolean()) =>
        {
            let is_word = |code: &str| code.chars().all(|it| it.is_alphanumeric() || it == '_');
            let other = mutated.map(|it| if is_word(&it) { it } else { format!("({it})") })?;
            Some(format!("{} != {other}", spelt(node, Precedence::Shift)))
        }
        _ => None,
    }
}
