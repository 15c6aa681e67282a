//! Terms as Java expressions over a method's inputs.

use super::term::{Function, Known, Op, Slot, Sort, Term};
use crate::syntax::{
    BinaryOp, Precedence, Primitive, primitive_literal, simple_name, string_literal,
};

/// Nobody reads more.
const LONGEST: usize = 200;

type Code = (String, Precedence);

/// None if it is too long, or depends on what the inputs do not tell.
pub fn spell(term: Term) -> Option<String> {
    Some(code(term, 0)?.0)
}

pub fn spell_known(known: &Known) -> String {
    match known {
        Known::Text(units) => string_literal(units),
        Known::EnumConstant { class, name } => format!("{}.{name}", simple_name(class)),
        Known::Class(class) => format!("{}.class", simple_name(class)),
    }
}

pub fn is_character(term: Term) -> bool {
    match term.function() {
        Some(Function::Input { ty, .. }) => ty == "char",
        Some(Function::Read(slot)) => slot.ty() == "char",
        Some(function) => matches!(function, Function::CharAt | Function::Unboxed(Primitive::Char)),
        None => term.op == Op::Convert(Primitive::Char),
    }
}

fn code(term: Term, depth: usize) -> Option<Code> {
    if depth > LONGEST / 4 {
        return None;
    }
    let operand = |term: Term, needs: Precedence| {
        let (text, binds) = code(term, depth + 1)?;
        Some(if binds < needs { format!("({text})") } else { text })
    };
    let infix = |a: Term, op: BinaryOp, b: Term| {
        let side = |it: Term, other: Term, needs| match it.bits() {
            Some(bits @ 0..=0xffff) if op.is_comparison() && is_character(other) => {
                Some(primitive_literal(Primitive::Char, bits))
            }
            // `a < b == c` and `a && b || c` are right, but hard to read.
            _ if it.sort == Sort::Bool && op.is_comparison() => operand(it, Precedence::Shift),
            _ if it.op == Op::Binary(op) && op.short_circuits() => operand(it, op.precedence()),
            _ if op.short_circuits() => operand(it, Precedence::BitOr),
            _ => operand(it, needs),
        };
        let (left, right) = (side(a, b, op.precedence())?, side(b, a, op.precedence().tighter())?);
        Some((format!("{left} {} {right}", op.symbol()), op.precedence()))
    };
    let prefix = |sign: &str| {
        let inner = operand(term.args[0], Precedence::Unary)?;
        Some((
            if inner.starts_with('-') {
                format!("{sign}({inner})")
            } else {
                format!("{sign}{inner}")
            },
            Precedence::Unary,
        ))
    };
    let filled = |template: &str, args: &[Term]| {
        let (mut text, mut pieces) = (String::new(), template.split(['{', '}']));
        while let Some(piece) = pieces.next() {
            text += piece;
            if let Some(index) = pieces.next() {
                let is_argument = !template.contains(&format!("{{{index}}}."))
                    && !template.starts_with('(')
                    && piece.ends_with(['(', ' ', '[']);
                let needs = if is_argument { Precedence::Assignment } else { Precedence::Primary };
                let argument = args[index.parse::<usize>().ok()?];
                text += &match argument.bits() {
                    Some(bits @ 0..=0xffff)
                        if piece.ends_with("ndexOf(") && argument.sort == Sort::Int =>
                    {
                        primitive_literal(Primitive::Char, bits)
                    }
                    _ => operand(argument, needs)?,
                };
            }
        }
        Some((text, Precedence::Primary))
    };
    let same = |term: Term, op: BinaryOp| match term.args[..] {
        [a, b] if a.sort.is_floating() => Some((
            format!("{} {} 0", filled("Double.compare({0}, {1})", &[a, b])?.0, op.symbol()),
            op.precedence(),
        )),
        // Spelling out how an object is made would make another one.
        [a, b] if a.sort != Sort::Object || a.is_initial() && b.is_initial() => infix(a, op, b),
        _ => None,
    };
    let args = &term.args[..];
    let found = match &term.op {
        Op::Constant(bits) => {
            let ty = [
                Primitive::Boolean,
                Primitive::Int,
                Primitive::Long,
                Primitive::Float,
                Primitive::Double,
            ]
            .into_iter()
            .find(|it| Sort::of(Some(*it)) == term.sort);
            Some((ty.map_or("null".into(), |ty| primitive_literal(ty, *bits)), Precedence::Primary))
        }
        Op::Known(known) => Some((spell_known(known), Precedence::Primary)),
        Op::Binary(op) => infix(args[0], *op, args[1]),
        Op::Same => same(term, BinaryOp::Eq),
        Op::Not => match args[0].op {
            Op::Same => same(args[0], BinaryOp::Ne),
            Op::Binary(BinaryOp::Eq) => infix(args[0].args[0], BinaryOp::Ne, args[0].args[1]),
            Op::Binary(BinaryOp::And) => infix(!args[0].args[0], BinaryOp::Or, !args[0].args[1]),
            Op::Binary(BinaryOp::Or) => infix(!args[0].args[0], BinaryOp::And, !args[0].args[1]),
            _ => prefix("!"),
        },
        Op::Minus => prefix("-"),
        Op::Complement => prefix("~"),
        Op::Convert(to) => prefix(&format!("({}) ", to.name())),
        Op::Choice => {
            let part = |index: usize| operand(args[index], Precedence::Or);
            Some((format!("{} ? {} : {}", part(0)?, part(1)?, part(2)?), Precedence::Conditional))
        }
        Op::Math(name, _) => filled(&format!("{name}({{0}})"), args),
        Op::Apply(function) => match function {
            Function::Input { name, .. } => Some((name.clone(), Precedence::Primary)),
            Function::Read(_) | Function::Observed(_) if args[0] != term.terms.start() => None,
            Function::Read(Slot::Element(_)) => filled("{1}[{2}]", args),
            Function::Read(Slot::Field { class, name, .. }) if args.len() == 1 => {
                Some((format!("{}.{name}", simple_name(class)), Precedence::Primary))
            }
            Function::Read(Slot::Field { name, .. }) => filled(&format!("{{1}}.{name}"), args),
            Function::Observed(template) => filled(template, &args[1..]),
            Function::ArrayLength => filled("{0}.length", args),
            Function::TextLength => filled("{0}.length()", args),
            Function::CharAt => filled("{0}.charAt({1})", args),
            Function::Unboxed(ty) => prefix(&format!("({}) ", ty.name())),
            Function::IsInstance(class) => Some((
                format!(
                    "{} instanceof {}",
                    operand(args[0], Precedence::Shift)?,
                    simple_name(class)
                ),
                Precedence::Relational,
            )),
            Function::Pure(template) => filled(template, args),
            Function::Made(_, template) if !template.is_empty() => filled(template, args),
            _ => None,
        },
    };
    found.filter(|it| it.0.len() <= LONGEST)
}
