//! Values as Java source.

use super::Primitive;

/// An expression of just this type. Floating-point numbers come as their bits.
pub fn primitive_literal(ty: Primitive, bits: i64) -> String {
    let class = ty.box_name();
    let floating = |value: f64, digits: String| match value {
        _ if value.is_nan() => format!("{class}.NaN"),
        f64::INFINITY => format!("{class}.POSITIVE_INFINITY"),
        f64::NEG_INFINITY => format!("{class}.NEGATIVE_INFINITY"),
        _ => digits,
    };
    match (ty, bits) {
        (Primitive::Boolean, _) => (bits != 0).to_string(),
        (Primitive::Char, _) => format!("'{}'", escaped(bits as u16, '\'')),
        (Primitive::Byte | Primitive::Short, _) => format!("({}) {bits}", ty.name()),
        (Primitive::Int, 0x7fff_ffff) | (Primitive::Long, i64::MAX) => format!("{class}.MAX_VALUE"),
        (Primitive::Int, -0x8000_0000) | (Primitive::Long, i64::MIN) => {
            format!("{class}.MIN_VALUE")
        }
        (Primitive::Int, _) => bits.to_string(),
        (Primitive::Long, _) => format!("{bits}L"),
        (Primitive::Float, _) => {
            let value = f32::from_bits(bits as u32);
            floating(value.into(), format!("{value:?}f"))
        }
        (Primitive::Double, _) => {
            let value = f64::from_bits(bits as u64);
            floating(value, format!("{value:?}"))
        }
    }
}

/// It is plain ASCII, and so fits a file of any encoding.
pub fn string_literal(units: &[u16]) -> String {
    format!("\"{}\"", units.iter().map(|it| escaped(*it, '"')).collect::<String>())
}

/// javac reads `\u` escapes before all else, so a line break or a quote must never be one.
fn escaped(unit: u16, quote: char) -> String {
    match char::from_u32(unit.into()) {
        Some('\n') => "\\n".into(),
        Some('\r') => "\\r".into(),
        Some('\t') => "\\t".into(),
        Some(it) if it == quote || it == '\\' => format!("\\{it}"),
        Some(it @ ' '..='~') => it.into(),
        _ => format!("\\u{unit:04x}"),
    }
}

/// A type's binary name as code in its own package spells it.
pub fn simple_name(binary: &str) -> String {
    binary.rsplit('.').next().unwrap_or_default().replace('$', ".")
}
