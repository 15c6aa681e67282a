//! Java's types, as far as operators need them.

use serde::Deserialize;

#[derive(Deserialize, PartialEq, Eq, Debug)]
pub struct Type {
    pub name: String,
    /// Without type arguments; a type variable's bound.
    pub erased: String,
    /// The same, with `$` before the names of nested classes.
    pub binary: String,
    /// The binary names of an exception's class and its superclasses.
    pub lineage: Vec<String>,
}

#[derive(Deserialize, Clone, PartialEq, Eq, Hash, Debug)]
#[serde(untagged)]
pub enum Constant {
    /// An integer, a character, a boolean, or the bits of a floating-point number.
    Bits(i64),
    Text(Vec<u16>),
}

/// The numbers are in order of width.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Primitive {
    Boolean,
    Byte,
    Short,
    Char,
    Int,
    Long,
    Float,
    Double,
}

const NAMES: [(Primitive, &str, &str); 8] = [
    (Primitive::Boolean, "boolean", "Boolean"),
    (Primitive::Byte, "byte", "Byte"),
    (Primitive::Short, "short", "Short"),
    (Primitive::Char, "char", "Character"),
    (Primitive::Int, "int", "Integer"),
    (Primitive::Long, "long", "Long"),
    (Primitive::Float, "float", "Float"),
    (Primitive::Double, "double", "Double"),
];

impl Type {
    pub fn primitive(&self) -> Option<Primitive> {
        Primitive::named(&self.erased)
    }

    /// The primitive that this is, or that it boxes.
    pub fn unboxed(&self) -> Option<Primitive> {
        Primitive::boxed_in(&self.erased).or(self.primitive())
    }

    pub fn is_string(&self) -> bool {
        self.erased == "java.lang.String"
    }

    pub fn is_void(&self) -> bool {
        self.erased == "void"
    }
}

impl Primitive {
    pub fn named(name: &str) -> Option<Self> {
        NAMES.iter().find(|it| it.1 == name).map(|it| it.0)
    }

    pub fn boxed_in(class: &str) -> Option<Self> {
        let name = class.strip_prefix("java.lang.")?;
        NAMES.iter().find(|it| it.2 == name).map(|it| it.0)
    }

    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }

    pub fn box_name(self) -> &'static str {
        NAMES[self as usize].2
    }

    pub fn is_numeric(self) -> bool {
        self != Self::Boolean
    }

    pub fn is_integral(self) -> bool {
        self.is_numeric() && self <= Self::Long
    }

    /// Narrower than `int`, so that no operator gives it.
    pub fn is_narrow(self) -> bool {
        self.is_numeric() && self < Self::Int
    }

    /// The type that operators compute in.
    pub fn promoted(self) -> Self {
        if self.is_narrow() { Self::Int } else { self }
    }

    pub fn widens_to(self, other: Self) -> bool {
        self == other || self.is_numeric() && self < other && other != Self::Char
    }

    /// A literal for 0 or 1, or for `false` or `true`.
    pub fn literal(self, one: bool) -> String {
        let digit = u8::from(one);
        match self {
            Self::Boolean => one.to_string(),
            Self::Char => format!("'\\u000{digit}'"),
            Self::Byte | Self::Short | Self::Int => digit.to_string(),
            Self::Long => format!("{digit}L"),
            Self::Float => format!("{digit}.0f"),
            Self::Double => format!("{digit}.0"),
        }
    }
}
