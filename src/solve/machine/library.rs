//! What is known of the JDK's methods, but for those of strings.

use super::Machine;
use super::calls::Call;
use crate::solve::floating::SQUARE_ROOT;
use crate::solve::term::{Function, Op, Sort, Term};
use crate::syntax::{BinaryOp, Primitive, simple_name};

/// The ASCII characters for which each test holds.
const CHARACTER_CLASSES: [(&str, &[(u8, u8)]); 6] = [
    ("isDigit", &[(b'0', b'9')]),
    ("isLetter", &[(b'a', b'z'), (b'A', b'Z')]),
    ("isLetterOrDigit", &[(b'0', b'9'), (b'a', b'z'), (b'A', b'Z')]),
    ("isLowerCase", &[(b'a', b'z')]),
    ("isUpperCase", &[(b'A', b'Z')]),
    ("isWhitespace", &[(9, 13), (28, 32)]),
];

/// These throw nothing. The solver knows only that the same arguments give the same result.
const TOTAL: [&str; 22] = [
    "pow",
    "exp",
    "log",
    "log10",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "atan2",
    "cbrt",
    "hypot",
    "round",
    "signum",
    "toRadians",
    "toDegrees",
    "toLowerCase",
    "toUpperCase",
    "digit",
    "bitCount",
    "numberOfLeadingZeros",
];

impl<'t> Call<'t> {
    pub fn template(&self) -> String {
        let own = usize::from(!self.method.is_static);
        let arguments: Vec<_> = (own..self.values.len()).map(|it| format!("{{{it}}}")).collect();
        let owner =
            if self.method.is_static { simple_name(&self.method.class) } else { "{0}".into() };
        format!("{owner}.{}({})", self.method.name, arguments.join(", "))
    }

    /// The call's result, of which nothing is known yet.
    pub fn result(&self) -> Term<'t> {
        let ty = self.node.ty().map_or("", |it| &it.binary);
        // `Character` has methods for a `char` and for an `int`, whose values are of one sort.
        let is_overload = self.method.is_static && self.parameters.first() == Some(&"char");
        let template = if is_overload {
            self.template().replace("({0}", "((char) {0}")
        } else {
            self.template()
        };
        self.values[0].terms.pure(&template, ty, &self.values)
    }
}

impl<'t> Machine<'_, 't> {
    /// None if the method is not known. Then nothing has happened.
    pub(super) fn library_call(&mut self, call: &Call<'t>) -> Option<Term<'t>> {
        let (class, name) = (&*call.method.class, &*call.method.name);
        let is_collection = class.strip_prefix("java.util.").is_some_and(|it| {
            !it.contains('.')
                && ["Collection", "List", "Set", "Map", "Deque", "Queue"]
                    .iter()
                    .any(|end| it.ends_with(end))
                && !it.contains("Weak")
        });
        let is_sequence = matches!(
            class,
            "java.lang.CharSequence"
                | "java.lang.StringBuilder"
                | "java.lang.AbstractStringBuilder"
        );
        match (class, name, &call.values[..]) {
            ("java.lang.String", ..) if !call.method.is_static => self.string_call(call),
            // A search only ever makes strings of them.
            ("java.lang.CharSequence", "length" | "isEmpty" | "charAt" | "toString", _)
                if !self.is_proving() =>
            {
                self.string_call(call)
            }
            (_, "size" | "length" | "isEmpty", [_]) if is_collection || is_sequence => {
                let (template, reason) = if is_collection {
                    ("{0}.size()", "a size is never negative")
                } else {
                    ("{0}.length()", "a length is never negative")
                };
                let size = self.observe(call, template, "int");
                size.given(size.at_least(0), reason);
                Some(if name == "isEmpty" { size.same(size.like(0)) } else { size })
            }
            (_, "charAt", _) if is_sequence && self.is_proving() => {
                Some(self.observe_item(call, "{0}.charAt({1})", "char"))
            }
            ("java.util.List" | "java.util.ArrayList", "get", _) if self.is_proving() => {
                Some(self.observe_item(call, "{0}.get({1})", "java.lang.Object"))
            }
            ("java.lang.Object", "getClass", _) => Some(
                self.terms.pure("{0}.getClass()", "java.lang.Class", &call.values).never_null(),
            ),
            ("java.util.Objects", "requireNonNull", &[object, ref message @ ..])
                if call.parameters.get(1).is_none_or(|it| *it == "java.lang.String") =>
            {
                self.fail_if(call.node, object.is_null(), "NullPointerException", message);
                Some(object)
            }
            _ if class == "java.lang.Math" || Primitive::boxed_in(class).is_some() => {
                self.numeric_call(call)
            }
            _ => None,
        }
    }

    /// The object may be of any class, so the call counts as something that can be noticed.
    fn observe(&mut self, call: &Call<'t>, template: &'static str, ty: &str) -> Term<'t> {
        self.note(call.node, &call.values);
        let world =
            if self.is_proving() { self.state.world } else { self.state.world.before_writes() };
        self.terms.typed(Function::Observed(template), ty, &[&[world], &call.values[..]].concat())
    }

    fn observe_item(&mut self, call: &Call<'t>, template: &'static str, ty: &str) -> Term<'t> {
        let item = self.observe(call, template, ty);
        self.may_throw(call.node, self.unknown(call.node, "asked", Sort::World, &item.args));
        item
    }

    fn numeric_call(&mut self, call: &Call<'t>) -> Option<Term<'t>> {
        let (name, node) = (&*call.method.name, call.node);
        if !call.method.is_static {
            let unboxes = name.ends_with("Value") && node.primitive().is_some();
            return node
                .ty()
                .filter(|_| unboxes)
                .map(|ty| self.convert(node, call.values[0], &call.method.class, &ty.binary));
        }
        let first = *call
            .values
            .first()
            .filter(|_| call.parameters.iter().all(|it| Primitive::named(it).is_some()))?;
        let math = |here, there, sort| self.terms.make(Op::Math(here, there), sort, &[first]);
        let (is_integral, zero) = (first.sort.is_integral(), first.like(0));
        let value = match (name, &call.values[..]) {
            ("valueOf", _) => {
                return Some(self.convert(node, first, call.parameters[0], &call.method.class));
            }
            ("abs", _) if !is_integral => return Some(math("Math.abs", "fp.abs", first.sort)),
            ("sqrt", _) => return Some(self.terms.make(SQUARE_ROOT, first.sort, &[first])),
            ("floor", _) => return Some(math("Math.floor", "fp.roundToIntegral RTN", first.sort)),
            ("ceil", _) => return Some(math("Math.ceil", "fp.roundToIntegral RTP", first.sort)),
            ("rint", _) => return Some(math("Math.rint", "fp.roundToIntegral RNE", first.sort)),
            ("isNaN", _) => return Some(math("Double.isNaN", "fp.isNaN", Sort::Bool)),
            ("isInfinite", _) => {
                return Some(math("Double.isInfinite", "fp.isInfinite", Sort::Bool));
            }
            ("isFinite", _) => !math("Double.isNaN", "fp.isNaN", Sort::Bool).or(math(
                "Double.isInfinite",
                "fp.isInfinite",
                Sort::Bool,
            )),
            ("abs", _) => first.below(zero).choose(first.negated(), first),
            ("min" | "max", &[a, b]) => extreme(a, b, name == "min"),
            ("compare", &[a, b]) if matches!(call.parameters[0], "int" | "long") => a
                .below(b)
                .choose(self.terms.int(-1), a.same(b).choose(self.terms.int(0), self.terms.int(1))),
            ("charCount", _) => first.at_least(0x10000).choose(first.like(2), first.like(1)),
            ("floorMod" | "floorDiv", &[a, b]) if a.sort == b.sort => {
                self.fail_if(node, b.same(zero), "ArithmeticException", &[]);
                let (quotient, rest) = (a.binary(BinaryOp::Div, b), a.binary(BinaryOp::Rem, b));
                let is_short = (!rest.same(zero)).and(!rest.below(zero).same(b.below(zero)));
                if name == "floorMod" {
                    is_short.choose(rest.plus(b), rest)
                } else {
                    is_short.choose(quotient.minus(a.like(1)), quotient)
                }
            }
            _ if name.starts_with("is") && call.method.class == "java.lang.Character" => {
                let holds = call.result();
                let ranges = CHARACTER_CLASSES.iter().filter(|it| it.0 == name);
                let definitions = ranges.map(|it| {
                    self.terms.any(
                        it.1.iter().map(|(from, to)| first.between((*from).into(), (*to).into())),
                    )
                });
                return Some(definitions.fold(holds, |holds, it| {
                    holds.given(first.between(0, 127).implies(holds.same(it)), "")
                }));
            }
            _ => return TOTAL.contains(&name).then(|| call.result()),
        };
        Some(self.terms.named(&call.template(), &call.values, value))
    }
}

/// NaN wins, and -0.0 is less than 0.0.
fn extreme<'t>(a: Term<'t>, b: Term<'t>, is_least: bool) -> Term<'t> {
    let (low, high) = if is_least { (a, b) } else { (b, a) };
    let mut is_first = low.below(high);
    if a.sort.is_floating() {
        let is_nan = a.binary(BinaryOp::Ne, a);
        is_first = is_first.or(is_nan).or(high.same(a.like(0)).and(low.binary(BinaryOp::Eq, high)));
    }
    is_first.choose(a, b)
}
