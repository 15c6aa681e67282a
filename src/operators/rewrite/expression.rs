//! Edits of one expression.

use super::Code;
use crate::operators::{Alternative, Change, Edit, Function, Side};
use crate::syntax::{BinaryOp, Kind, Node, Precedence, Primitive, Role, Type, abridge, glue};

/// The node's text from its start to the operator, and from the operator to its end.
fn around_operator(node: Node<'_>) -> Option<(&str, &str)> {
    let (source, operator) = (&node.tree.source.text, node.operator_span()?);
    let (left, right) = node.operands()?;
    Some((&source[left.span().end..operator.start], &source[operator.end..right.span().start]))
}

pub fn swap_operator(node: Node, op: BinaryOp) -> Option<Edit> {
    let old = node.binary_op().filter(|old| *old != op)?;
    let (left, right) = node.operands()?;
    let (before, after) = around_operator(node)?;
    // `a < b == c < d` would compile, but nobody could read it.
    let reads_badly = old.short_circuits() && op.is_comparison();
    let required = if reads_badly { Precedence::Shift } else { op.precedence() };
    let operand = |it: Node, required| Code::new(it.text(), it.precedence()).binding(required);
    let text = glue(&[
        &operand(left, required),
        before,
        op.symbol(),
        after,
        &operand(right, required.max(op.precedence().tighter())),
    ]);
    let text = Code::new(text, op.precedence()).binding(node.required_precedence());
    let edit = Edit::new(node, node.span(), text, Change::Operator(op));
    Some(edit.described(format!(
        "changed `{}` to `{}` in `{}`",
        old.symbol(),
        op.symbol(),
        abridge(node.text())
    )))
}

/// The textbook's leftOp and rightOp.
pub fn keep(node: Node, side: Side) -> Option<Edit> {
    let (left, right) = node.operands()?;
    let (kept, name) = if side == Side::Left { (left, "leftOp") } else { (right, "rightOp") };
    let edit = as_type_of(node, kept)?.in_place_of(node, Change::Keep(side));
    Some(edit.described(format!(
        "kept one operand: `{} {name} {}`",
        abridge(left.text()),
        abridge(right.text())
    )))
}

/// An operand's text, cast where its own type would change the meaning of the node's place.
fn as_type_of(node: Node, operand: Node) -> Option<Code> {
    let code = Code::of(operand);
    Some(if node.takes_as_is(operand.ty()?) { code } else { code.cast(node.primitive()?) })
}

/// The textbook's trueOp and falseOp.
pub fn to_boolean(node: Node, value: bool) -> Option<Edit> {
    let node = node.without_parentheses();
    let replace = |text: String, alternative| {
        Code::primary(text)
            .in_place_of(node, Change::Replace(Some(Primitive::Boolean), alternative))
    };
    // javac refuses the code that a constant loop condition makes unreachable.
    let extent = node.constant_extent();
    let class = (extent.is_loop_condition() || extent.role() == Role::Guard)
        .then(|| node.jdk_class("java.lang.Boolean", true))
        .flatten();
    let fallback = class.map(|class| {
        replace(format!("{class}.{}", value.to_string().to_uppercase()), Alternative::Pure)
    });
    (node.text() != value.to_string())
        .then(|| replace(value.to_string(), Alternative::Constant).or_else(fallback))
}

/// Deletes a unary operator, which is the same as applying it once more.
pub fn unwrap(node: Node) -> Option<Edit> {
    if node.kind() == Kind::Literal {
        // javac reads a minus before a decimal integer as part of the literal.
        let digits = crate::syntax::on_one_line(node.text().strip_prefix('-')?)?;
        let fits = !["2147483648", "9223372036854775808L"]
            .contains(&&*digits.trim().replace('_', "").to_uppercase());
        return fits.then(|| {
            Code::primary(digits.trim()).in_place_of(node, Change::Apply(Function::Minus))
        });
    }
    let function = match node.kind() {
        Kind::Plus => Function::Plus,
        Kind::Minus => Function::Minus,
        Kind::Not => Function::Not,
        Kind::Complement => Function::Complement,
        _ => return None,
    };
    let operand = node.operand()?;
    let edit = as_type_of(node, operand)?.in_place_of(node, Change::Apply(function));
    Some(edit.doubted(operand.primitive().is_none()))
}

/// The opposite condition, in its plainest spelling.
pub fn negate(node: Node) -> Option<Edit> {
    if node.kind() == Kind::Not { unwrap(node) } else { apply(node, Function::Not) }
}

/// Puts a value through a function, if its type allows that.
pub fn apply(node: Node, function: Function) -> Option<Edit> {
    let ty = node.unboxed()?;
    let fits = match function {
        Function::Not => !ty.is_numeric(),
        Function::Complement => ty.is_integral(),
        _ => ty.is_numeric(),
    };
    // A box that its place does not unbox may be null.
    let unboxes = node.primitive().is_some() || node.is_promoted();
    if !fits
        || !unboxes
        || !node.is_value()
        || matches!(node.kind(), Kind::Parenthesized | Kind::SwitchExpression | Kind::Lambda)
    {
        return None;
    }
    let operand = Code::of(node);
    let (code, notation) = match function {
        Function::Plus => (operand.prefixed("+"), None),
        Function::Minus => (operand.prefixed("-"), None),
        Function::Not => (operand.prefixed("!"), None),
        Function::Complement => (operand.prefixed("~"), None),
        Function::Abs => (abs(node)?, Some("abs")),
        Function::NegAbs => (abs(node)?.prefixed("-"), Some("negAbs")),
        Function::FailOnZero => (fail_on_zero(node, ty.promoted())?, Some("failOnZero")),
    };
    let code = if ty.is_narrow() && !node.is_promoted() { code.cast(ty) } else { code };
    let edit = code.in_place_of(node, Change::Apply(function)).doubted(takes_type_from_place(node));
    let shown = abridge(node.text());
    Some(match notation {
        Some(name) => edit.described(format!("changed `{shown}` to `{name}({shown})`")),
        None => edit,
    })
}

/// Whether javac may have worked out its type from what its place expects.
fn takes_type_from_place(node: Node) -> bool {
    let node = node.without_parentheses();
    let is_generic =
        node.kind() == Kind::Invocation && node.symbol().is_none_or(|it| it.is_generic);
    node.primitive().is_none() && (is_generic || node.kind() == Kind::Conditional)
        || node.kind() == Kind::SwitchExpression
}

fn math_class(node: Node<'_>) -> Option<&str> {
    node.jdk_class("java.lang.Math", true).or_else(|| node.jdk_class("java.lang.StrictMath", true))
}

fn abs(node: Node) -> Option<Code> {
    Some(Code::primary(format!("{}.abs({})", math_class(node)?, node.text())))
}

/// Throws at zero and is otherwise the same value, evaluated once, with no new member or lambda.
///
/// Flipping the sign bit makes zero the smallest integer, the only one that overflows on the way
/// down. A floating-point number's sign is first rotated to the other end, so both zeros do.
fn fail_on_zero(node: Node, ty: Primitive) -> Option<Code> {
    let math = math_class(node)?;
    let is_wide = matches!(ty, Primitive::Long | Primitive::Double);
    let (integer, sign) =
        if is_wide { ("java.lang.Long", "1L << 63") } else { ("java.lang.Integer", "1 << 31") };
    let guarded = |bits: &str, zeros: u8| {
        format!("{math}.subtractExact({bits} ^ {sign}, {zeros}) + {zeros} ^ {sign}")
    };
    if ty.is_integral() {
        return Some(Code::new(
            guarded(&Code::of(node).binding(Precedence::Xor), 1),
            Precedence::Xor,
        ));
    }
    let (class, to_bits, from_bits) = match ty {
        Primitive::Float => ("java.lang.Float", "floatToRawIntBits", "intBitsToFloat"),
        _ => ("java.lang.Double", "doubleToRawLongBits", "longBitsToDouble"),
    };
    let (class, integer) = (node.jdk_class(class, true)?, node.jdk_class(integer, true)?);
    let bits = guarded(&format!("{integer}.rotateLeft({class}.{to_bits}({}), 1)", node.text()), 2);
    Some(Code::primary(format!("{class}.{from_bits}({integer}.rotateRight({bits}, 1))")))
}

/// Gives an assignment another operator, if its types allow that.
pub fn assign_with(node: Node, op: Option<BinaryOp>) -> Option<Edit> {
    let (target, value) = node
        .operands()
        .filter(|_| matches!(node.kind(), Kind::Assign(old) if old != op) && !node.is_inert())?;
    let types = target.unboxed().zip(value.unboxed());
    let fits = match (op, types) {
        (None | Some(BinaryOp::Add), None) => {
            target.ty().is_some_and(Type::is_string) && (op.is_some() || value.ty() == target.ty())
        }
        (_, None) => false,
        (None, Some(_)) => true,
        (Some(op), Some((a, b))) if BinaryOp::ARITHMETIC.contains(&op) => {
            a.is_numeric() && b.is_numeric()
        }
        (Some(op), Some((a, b))) => {
            a.is_integral() && b.is_integral() || !a.is_numeric() && !op.is_shift()
        }
    };
    if !fits || target.without_parentheses().symbol().is_some_and(|it| it.is_final) {
        return None;
    }
    // A compound assignment hides a cast, which a plain one has to spell out.
    let needs_cast = |(a, b): &(Primitive, Primitive)| {
        op.is_none() && (!b.widens_to(*a) || a != b && target.primitive().is_none())
    };
    let value_text = match types.filter(needs_cast) {
        Some((ty, _)) => Code::of(value).cast(ty).text,
        None => value.text().to_owned(),
    };
    let (before, after) = around_operator(node)?;
    let symbol = format!("{}=", op.map_or("", BinaryOp::symbol));
    let edit = Edit::new(
        node,
        node.span(),
        [target.text(), before, &symbol, after, &value_text].concat(),
        Change::Assign(op),
    );
    let is_plain = target.primitive().is_some()
        && value.primitive().is_some()
        && node.member().kind() == Kind::Method;
    Some(edit.doubted(!is_plain || takes_type_from_place(value)))
}

/// Swaps `++` and `--`.
pub fn flip_step(node: Node) -> Option<Edit> {
    let Kind::Step { up, prefix } = node.kind() else {
        return None;
    };
    let (sign, operand) = (if up { "--" } else { "++" }, node.operand()?.text());
    let text = if prefix { [sign, operand] } else { [operand, sign] }.concat();
    Some(Edit::new(
        node,
        node.span(),
        text,
        Change::Replace(node.primitive(), Alternative::Different),
    ))
}

/// For a node whose operator is in a family: each other operator of it, and single operands.
pub fn within_family(node: Node, family: &[BinaryOp], kept: &[Side]) -> Option<Vec<Edit>> {
    node.binary_op().filter(|op| family.contains(op))?;
    let swaps = family.iter().map(|op| swap_operator(node, *op));
    Some(swaps.chain(kept.iter().map(|side| keep(node, *side))).flatten().collect())
}
