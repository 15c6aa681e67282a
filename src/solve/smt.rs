//! Terms as SMT-LIB text, and the solver's answers.

use std::collections::HashMap;

use super::floating::is_hard;
use super::term::{Op, Sort, Term};
use crate::syntax::{BinaryOp, Primitive};

/// The most work for one question.
const RESOURCES: u64 = 1_500_000;

/// Z3's default strategy spends them all on preparing. Floating point needs more, and turning into bits at once.
const PLAIN: (&str, u64) = ("smt", RESOURCES);
const FLOATING: (&str, u64) = (
    "(then simplify propagate-values solve-eqs elim-uncnstr fpa2bv simplify propagate-values bit-blast smt)",
    6 * RESOURCES,
);

/// A primitive's bits, or a number for each distinct object.
pub type Model<'t> = HashMap<Term<'t>, i64>;

/// Names go by the order of the terms, so that the same question is always the same text.
pub struct Script<'t> {
    text: String,
    check: String,
    names: HashMap<Term<'t>, String>,
}

impl<'t> Script<'t> {
    pub fn defining(terms: &[Term<'t>], credit: u64) -> Self {
        let (strategy, resources) =
            if terms.iter().any(|it| it.sort.is_floating()) { FLOATING } else { PLAIN };
        let resources = resources.min(credit);
        let mut script = Self {
            check: format!("(check-sat-using {strategy})"),
            text: format!(
                "(reset)(set-option :produce-models true)(set-option :reproducible-resource-limit {resources})(set-logic ALL)\n(declare-sort Object 0)(declare-sort World 0)(declare-const null Object)\n"
            ),
            names: HashMap::new(),
        };
        let mut functions = HashMap::new();
        for (index, term) in terms.iter().enumerate() {
            let sort = sort_name(term.sort);
            let code = if matches!(term.op, Op::Apply(_) | Op::Known(_)) || is_hard(*term) {
                let sorts: Vec<_> = term.args.iter().map(|it| sort_name(it.sort)).collect();
                let name =
                    functions.entry((&term.op, sort, sorts.join(" "))).or_insert_with_key(|key| {
                        script.text += &format!("(declare-fun f{index} ({}) {sort})\n", key.2);
                        format!("f{index}")
                    });
                if sorts.is_empty() {
                    name.clone()
                } else {
                    format!("({name} {})", script.list(&term.args))
                }
            } else {
                operation(*term, &term.args.iter().map(|it| &*script.names[it]).collect::<Vec<_>>())
            };
            let name = if term.args.is_empty() {
                code
            } else {
                script.text += &format!("(define-fun t{index} () {sort} {code})\n");
                format!("t{index}")
            };
            script.names.insert(*term, name);
        }
        let known: Vec<_> =
            terms.iter().filter(|it| matches!(it.op, Op::Known(_))).copied().collect();
        if !known.is_empty() {
            script.text += &format!("(assert (distinct null {}))\n", script.list(&known));
        }
        script
    }

    /// Asks whether the claims can all hold.
    pub fn question(&self, claims: &[Term<'t>]) -> String {
        format!("{}(assert (and true true {})){}", self.text, self.list(claims), self.check)
    }

    pub fn list(&self, terms: &[Term<'t>]) -> String {
        terms.iter().map(|it| &*self.names[it]).collect::<Vec<_>>().join(" ")
    }
}

fn sort_name(sort: Sort) -> &'static str {
    match sort {
        Sort::Bool => "Bool",
        Sort::Int => "(_ BitVec 32)",
        Sort::Long => "(_ BitVec 64)",
        Sort::Float => "Float32",
        Sort::Double => "Float64",
        Sort::Object => "Object",
        Sort::World => "World",
    }
}

fn to_floating(sort: Sort) -> &'static str {
    if sort == Sort::Float { "(_ to_fp 8 24)" } else { "(_ to_fp 11 53)" }
}

fn constant(sort: Sort, bits: i64) -> String {
    match sort {
        Sort::Bool => (bits != 0).to_string(),
        Sort::Int => format!("#x{:08x}", bits as u32),
        Sort::Long => format!("#x{bits:016x}"),
        Sort::Float => format!("({} {})", to_floating(sort), constant(Sort::Int, bits)),
        Sort::Double => format!("({} {})", to_floating(sort), constant(Sort::Long, bits)),
        Sort::Object | Sort::World => "null".into(),
    }
}

fn operation(term: Term, args: &[&str]) -> String {
    let function = match term.op {
        Op::Constant(bits) => return constant(term.sort, bits),
        Op::Binary(op) => return binary(op, term, args[0], args[1]),
        Op::Convert(to) => return conversion(term.args[0].sort, to, args[0]),
        Op::Same => "=",
        Op::Not => "not",
        Op::Minus if term.sort.is_floating() => "fp.neg",
        Op::Minus => "bvneg",
        Op::Complement => "bvnot",
        Op::Choice => "ite",
        Op::Math(_, name) => name,
        Op::Known(_) | Op::Apply(_) => unreachable!("unknowns are declared"),
    };
    format!("({function} {})", args.join(" "))
}

fn binary(op: BinaryOp, term: Term, a: &str, b: &str) -> String {
    let sort = term.args[0].sort;
    let (integral, floating) = match op {
        BinaryOp::Add => ("bvadd", "fp.add RNE"),
        BinaryOp::Sub => ("bvsub", "fp.sub RNE"),
        BinaryOp::Mul => ("bvmul", "fp.mul RNE"),
        BinaryOp::Div => ("bvsdiv", ""),
        BinaryOp::Rem => ("bvsrem", ""),
        BinaryOp::Shl => ("bvshl", ""),
        BinaryOp::Shr => ("bvashr", ""),
        BinaryOp::Ushr => ("bvlshr", ""),
        BinaryOp::Lt => ("bvslt", "fp.lt"),
        BinaryOp::Le => ("bvsle", "fp.leq"),
        BinaryOp::Gt => ("bvsgt", "fp.gt"),
        BinaryOp::Ge => ("bvsge", "fp.geq"),
        BinaryOp::Eq | BinaryOp::Ne => ("", "fp.eq"),
        BinaryOp::BitAnd => ("bvand", ""),
        BinaryOp::BitOr => ("bvor", ""),
        BinaryOp::Xor => ("bvxor", ""),
        BinaryOp::And => ("and", ""),
        BinaryOp::Or => ("or", ""),
    };
    if op.is_shift() {
        return format!(
            "({integral} {a} (bvand {b} {}))",
            constant(sort, if sort == Sort::Long { 63 } else { 31 })
        );
    }
    format!("({} {a} {b})", if sort.is_floating() { floating } else { integral })
}

fn conversion(from: Sort, to: Primitive, value: &str) -> String {
    let sort = Sort::of(Some(to));
    match to {
        Primitive::Byte => format!("((_ sign_extend 24) ((_ extract 7 0) {value}))"),
        Primitive::Short => format!("((_ sign_extend 16) ((_ extract 15 0) {value}))"),
        Primitive::Char => format!("((_ zero_extend 16) ((_ extract 15 0) {value}))"),
        _ if sort.is_floating() => format!("({} RNE {value})", to_floating(sort)),
        Primitive::Int if from == Sort::Long => format!("((_ extract 31 0) {value})"),
        _ if from == Sort::Int => format!("((_ sign_extend 32) {value})"),
        // Java saturates, and makes 0 of NaN.
        _ => {
            let (width, least) =
                if to == Primitive::Int { (32, i32::MIN.into()) } else { (64, i64::MIN) };
            let (zero, most, least) =
                (constant(sort, 0), constant(sort, !least), constant(sort, least));
            let edge = format!("({} RNE {least})", to_floating(from));
            format!(
                "(ite (fp.isNaN {value}) {zero} (ite (fp.leq {value} {edge}) {least} (ite (fp.geq {value} (fp.neg {edge})) {most} ((_ fp.to_sbv {width}) RTZ {value}))))"
            )
        }
    }
}

/// The members of a parenthesised list.
fn members(list: &str) -> Option<Vec<&str>> {
    let inner = list.trim().strip_prefix('(')?.strip_suffix(')')?;
    let mut depth = 0;
    let separates = |it: char| {
        depth += i32::from(it == '(') - i32::from(it == ')');
        depth == 0 && it.is_whitespace()
    };
    Some(inner.split(separates).filter(|it| !it.is_empty()).collect())
}

pub fn read_model<'t>(reply: &str, wanted: &[Term<'t>]) -> Option<Model<'t>> {
    let pairs = members(reply).filter(|it| it.len() == wanted.len())?;
    let mut objects = HashMap::new();
    let read = |(pair, term): (&str, &Term<'t>)| {
        let value = *members(pair)?.get(1)?;
        let next = objects.len() as i64;
        let bits = match term.sort {
            Sort::Bool => value.parse::<bool>().ok()?.into(),
            Sort::Object | Sort::World => *objects.entry(value.to_owned()).or_insert(next),
            sort => term.terms.constant(sort, read_bits(value, sort)? as i64).bits()?,
        };
        Some((*term, bits))
    };
    pairs.into_iter().zip(wanted).map(read).collect()
}

fn read_bits(value: &str, sort: Sort) -> Option<u64> {
    let Some(words) = members(value) else {
        return u64::from_str_radix(value.get(2..)?, if value.starts_with("#x") { 16 } else { 2 })
            .ok();
    };
    let special = match words[..] {
        ["fp", sign, exponent, fraction] => {
            let (top, middle) = if sort == Sort::Float { (31, 23) } else { (63, 52) };
            return Some(
                read_bits(sign, sort)? << top
                    | read_bits(exponent, sort)? << middle
                    | read_bits(fraction, sort)?,
            );
        }
        [_, "+zero", ..] => 0.0,
        [_, "-zero", ..] => -0.0,
        [_, "+oo", ..] => f64::INFINITY,
        [_, "-oo", ..] => f64::NEG_INFINITY,
        [_, "NaN", ..] => f64::NAN,
        _ => return None,
    };
    Some(if sort == Sort::Float { (special as f32).to_bits().into() } else { special.to_bits() })
}
