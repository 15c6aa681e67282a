//! A check as Java statements, in the project's assertion library.

use super::imports::Imports;
use super::style::{Assertions, Framework, Style};
use crate::execute::Sight;
use crate::suggest::check::Check;
use crate::syntax::{Primitive, primitive_literal, string_literal};

pub struct Asserter<'s> {
    pub style: &'s Style<'s>,
    pub imports: &'s mut Imports,
    /// The expression that is checked, and its static type.
    pub actual: &'s str,
    pub ty: &'s str,
}

impl Asserter<'_> {
    /// `inputs` names the objects that the expression takes.
    pub fn statements(&mut self, check: &Check, inputs: &[String]) -> Vec<String> {
        let (style, actual) = (self.style, self.actual);
        let statement = match check {
            Check::Throws { class, message } => return self.throws(class, message.as_deref()),
            Check::Completes if style.assertions == Assertions::AssertJ && style.has_lambdas => {
                format!(
                    "{}(() -> {actual}).doesNotThrowAnyException()",
                    self.fluent("assertThatCode")
                )
            }
            Check::Completes if style.framework == Framework::Jupiter => {
                format!("{}(() -> {actual})", self.own("assertDoesNotThrow"))
            }
            Check::Completes => return vec![format!("{actual}; // It must not throw.")],
            Check::IsNotNull => self.simply("isNotNull", "notNullValue", "assertNotNull"),
            Check::Equals(Sight::Null) => self.simply("isNull", "nullValue", "assertNull"),
            Check::Equals(Sight::Input(position)) => self.same(&inputs[*position]),
            Check::IsA(class) => {
                let class = self.imports.ty(class);
                match style.assertions {
                    Assertions::Own => {
                        format!("{}({actual} instanceof {class})", self.own("assertTrue"))
                    }
                    Assertions::Hamcrest => self.matching("instanceOf", &format!("{class}.class")),
                    _ => format!(
                        "{}({actual}).isInstanceOf({class}.class)",
                        self.fluent("assertThat")
                    ),
                }
            }
            Check::Equals(Sight::Boxed(_, bits))
                if self.ty == "boolean" && style.assertions != Assertions::Hamcrest =>
            {
                match bits {
                    0 => self.simply("isFalse", "", "assertFalse"),
                    _ => self.simply("isTrue", "", "assertTrue"),
                }
            }
            Check::Equals(expected) => self.equals(expected),
        };
        vec![format!("{statement};")]
    }

    fn own(&mut self, name: &'static str) -> &'static str {
        self.imports.method(self.style.framework.assertions(), name)
    }

    fn fluent(&mut self, name: &'static str) -> &'static str {
        let is_truth = self.style.assertions == Assertions::Truth;
        self.imports.method(
            if is_truth {
                "com.google.common.truth.Truth"
            } else {
                "org.assertj.core.api.Assertions"
            },
            name,
        )
    }

    fn matching(&mut self, matcher: &'static str, argument: &str) -> String {
        let assert = self.imports.method("org.hamcrest.MatcherAssert", "assertThat");
        format!(
            "{assert}({}, {}({argument}))",
            self.actual,
            self.imports.method("org.hamcrest.CoreMatchers", matcher)
        )
    }

    fn simply(&mut self, fluent: &str, matcher: &'static str, own: &'static str) -> String {
        match self.style.assertions {
            Assertions::Own => format!("{}({})", self.own(own), self.actual),
            Assertions::Hamcrest => self.matching(matcher, ""),
            _ => format!("{}({}).{fluent}()", self.fluent("assertThat"), self.actual),
        }
    }

    fn same(&mut self, expected: &str) -> String {
        let actual = self.actual;
        match self.style.assertions {
            Assertions::Own if self.style.framework == Framework::TestNg => {
                format!("{}({actual}, {expected})", self.own("assertSame"))
            }
            Assertions::Own => format!("{}({expected}, {actual})", self.own("assertSame")),
            Assertions::Hamcrest => self.matching("sameInstance", expected),
            Assertions::AssertJ => {
                format!("{}({actual}).isSameAs({expected})", self.fluent("assertThat"))
            }
            Assertions::Truth => {
                format!("{}({actual}).isSameInstanceAs({expected})", self.fluent("assertThat"))
            }
        }
    }

    fn equals(&mut self, sight: &Sight) -> String {
        let (framework, mut actual) = (self.style.framework, self.actual.to_owned());
        // With a box on one side only, the overloads of `assertEquals` are ambiguous.
        let expected = self.value(
            sight,
            self.style.assertions == Assertions::Own && Primitive::named(self.ty).is_none(),
        );
        let is_floating = |ty: &str| matches!(ty.trim_end_matches("[]"), "double" | "float");
        let (mut name, mut needs_tolerance) = ("assertEquals", is_floating(self.ty));
        if let Sight::Array(ty, _) = sight {
            if !self.ty.ends_with("[]") {
                actual = format!("({}) {actual}", self.imports.ty(ty));
            }
            (name, needs_tolerance) = (
                if framework == Framework::TestNg { name } else { "assertArrayEquals" },
                is_floating(ty),
            );
        }
        let tolerance = if needs_tolerance && framework == Framework::Junit4 { ", 0" } else { "" };
        match self.style.assertions {
            Assertions::Own if framework == Framework::TestNg => {
                format!("{}({actual}, {expected})", self.own(name))
            }
            Assertions::Own => format!("{}({expected}, {actual}{tolerance})", self.own(name)),
            Assertions::Hamcrest => self.matching("equalTo", &expected),
            _ => format!("{}({actual}).isEqualTo({expected})", self.fluent("assertThat")),
        }
    }

    fn value(&mut self, sight: &Sight, is_boxed: bool) -> String {
        let mut all = |items: &[Sight]| {
            items.iter().map(|it| self.value(it, false)).collect::<Vec<_>>().join(", ")
        };
        match sight {
            Sight::Text(units) => string_literal(units),
            Sight::Boxed(class, bits) => {
                match Primitive::boxed_in(class).unwrap_or(Primitive::Long) {
                    Primitive::Boolean if is_boxed => {
                        format!("Boolean.{}", if *bits == 0 { "FALSE" } else { "TRUE" })
                    }
                    ty if is_boxed => {
                        format!("{}.valueOf({})", ty.box_name(), primitive_literal(ty, *bits))
                    }
                    ty => primitive_literal(ty, *bits),
                }
            }
            Sight::Number(class, digits) => format!("new {}(\"{digits}\")", self.imports.ty(class)),
            Sight::Enum(class, name) => format!("{}.{name}", self.imports.ty(class)),
            Sight::Class(class) => format!("{}.class", self.imports.ty(class)),
            Sight::List(items) if items.is_empty() => {
                format!("{}.emptyList()", self.imports.ty("java.util.Collections"))
            }
            Sight::List(items) => {
                let items = all(items);
                format!("{}.asList({items})", self.imports.ty("java.util.Arrays"))
            }
            Sight::Array(ty, items) => {
                let items = all(items);
                format!("new {} {{{items}}}", self.imports.ty(ty))
            }
            Sight::Null | Sight::Input(_) | Sight::Object(_) | Sight::Thrown(..) => "null".into(),
        }
    }

    fn throws(&mut self, class: &str, message: Option<&[u16]>) -> Vec<String> {
        let (style, actual, class) = (self.style, self.actual, self.imports.ty(class));
        if style.assertions == Assertions::AssertJ && style.has_lambdas {
            let said = message
                .map(|it| format!(".hasMessage({})", string_literal(it)))
                .unwrap_or_default();
            return vec![format!(
                "{}(() -> {actual}).isInstanceOf({class}.class){said};",
                self.fluent("assertThatThrownBy")
            )];
        }
        let mut about_message = Asserter {
            style,
            imports: self.imports,
            actual: "thrown.getMessage()",
            ty: "java.lang.String",
        };
        let said =
            message.map(|it| format!("{};", about_message.equals(&Sight::Text(it.to_vec()))));
        if style.has_assert_throws {
            let name = if style.framework == Framework::TestNg && said.is_some() {
                "expectThrows"
            } else {
                "assertThrows"
            };
            let kept = if said.is_some() { format!("{class} thrown = ") } else { String::new() };
            return [format!("{kept}{}({class}.class, () -> {actual});", self.own(name))]
                .into_iter()
                .chain(said)
                .collect();
        }
        let (indent, fail) = (&style.indent, self.own("fail"));
        let name = if said.is_some() { "thrown" } else { "expected" };
        vec![
            "try {".into(),
            format!("{indent}{actual};"),
            format!("{indent}{fail}(\"expected {class}\");"),
            format!("}} catch ({class} {name}) {{"),
            format!("{indent}{}", said.unwrap_or("// That is the behaviour under test.".into())),
            "}".into(),
        ]
    }
}
