//! Edits of what a method or a lambda returns.

use super::Code;
use crate::operators::{Alternative, Change, Edit};
use crate::syntax::{Kind, Node, Primitive, Type};

pub struct Returned<'a> {
    value: Node<'a>,
    /// The method or lambda.
    pub from: Node<'a>,
    pub ty: &'a Type,
}

pub fn returned(node: Node<'_>) -> Option<Returned<'_>> {
    let from = node.returned_from().filter(|_| node.kind() != Kind::Parenthesized)?;
    Some(Returned { value: node, from, ty: from.result_type()? })
}

impl Returned<'_> {
    pub fn instead(&self, code: Code, alternative: Alternative) -> Option<Edit> {
        let is_new = code.text != self.value.text();
        is_new.then(|| {
            code.in_place_of(self.value, Change::Replace(self.ty.primitive(), alternative))
        })
    }

    /// Returns 0 or 1, or `false` or `true`, of the type or of what it boxes.
    pub fn literal(&self, one: bool) -> Option<Edit> {
        let ty = self.ty.unboxed().filter(|_| self.ty.name == self.ty.erased)?;
        if self.is_literal(one) {
            return None;
        }
        let code = Code::primary(ty.literal(one));
        let needs_cast = matches!(ty, Primitive::Byte | Primitive::Short)
            && (self.ty.primitive().is_none() || self.from.kind() == Kind::Lambda);
        self.instead(if needs_cast { code.cast(ty) } else { code }, Alternative::Constant)
    }

    pub fn null(&self) -> Option<Edit> {
        self.instead(Code::primary("null"), Alternative::Pure)
    }

    /// Whether the code already spells out that value.
    pub fn is_literal(&self, one: bool) -> bool {
        let text = self.value.text();
        if one {
            return matches!(text, "true" | "Boolean.TRUE");
        }
        let digits = text.trim_end_matches(['l', 'L', 'f', 'F', 'd', 'D']).trim_start_matches("0x");
        matches!(text, "false" | "Boolean.FALSE" | r"'\0'" | r"'\u0000'")
            || self.value.kind() == Kind::Literal && digits.parse() == Ok(0.0)
    }

    /// The JDK's own empty value of the type, for the types that PIT knows one of.
    pub fn empty(&self) -> Option<Edit> {
        let (class, method) = match self.empty_maker()? {
            ("", _) if self.ty.is_string() => {
                return self.instead(Code::primary("\"\""), Alternative::Constant);
            }
            ("", _) => return self.literal(false),
            maker => maker,
        };
        let called = self.value.symbol().filter(|_| self.value.kind() == Kind::Invocation);
        let takes_nothing = self.value.child(crate::syntax::Role::Arguments).is_none();
        if called.is_some_and(|it| {
            takes_nothing
                && it.class.starts_with("java.util.")
                && (it.name == method || it.name == "of")
        }) {
            return None;
        }
        self.instead(
            Code::primary(format!("{}.{method}()", self.value.jdk_class(class, true)?)),
            Alternative::Pure,
        )
    }

    pub fn has_empty_value(&self) -> bool {
        self.empty_maker().is_some()
    }

    fn empty_maker(&self) -> Option<(&'static str, &'static str)> {
        // A type variable has its bound as its erasure, but takes no value of it.
        let is_class = self.ty.name.contains(&self.ty.erased) && self.ty.primitive().is_none();
        match is_class.then_some(&*self.ty.erased)? {
            "java.util.List" | "java.util.Collection" | "java.lang.Iterable" => {
                Some(("java.util.Collections", "emptyList"))
            }
            "java.util.Set" => Some(("java.util.Collections", "emptySet")),
            "java.util.Map" => Some(("java.util.Collections", "emptyMap")),
            "java.util.Optional" => Some(("java.util.Optional", "empty")),
            "java.util.stream.Stream" => Some(("java.util.stream.Stream", "empty")),
            _ => (self.ty.is_string() || self.ty.unboxed().is_some_and(Primitive::is_numeric))
                .then_some(("", "")),
        }
    }
}
