//! Numbers and strings to try: those in the code and its tests, and small changes to them.

use fastrand::Rng;

use crate::suggest::carve::literal;
use crate::suggest::draft::Op;
use crate::syntax::{Kind, Node, Primitive};

const LONGEST_TEXT: usize = 120;

const INTEGERS: [i64; 16] = [0, 0, 1, 1, 1, 2, 2, 3, -1, -1, -2, 4, 5, 10, 20, 100];
const FRACTIONS: [f64; 10] =
    [0.5, -0.5, 1.5, 0.1, -0.0, 1e10, 1e-10, 1e100, f64::NAN, f64::INFINITY];
const CHARACTERS: &str = "aaabbbcxAZ00119  --__..,=:;/\\\"'<>&#[]{}()+*\n\r\t\0é€";
const WORDS: [&str; 14] =
    ["", "", "a", "a", "b", "ab", "abc", "a b", "0", "1", "-1", "1.5", "true", "😀"];

#[derive(Default)]
pub struct Literals {
    numbers: Vec<i64>,
    texts: Vec<Vec<u16>>,
}

/// An integer as a value of any primitive type.
pub fn number<'a>(ty: Primitive, value: i64) -> Op<'a> {
    let bits = match ty {
        Primitive::Boolean => value & 1,
        Primitive::Byte => (value as i8).into(),
        Primitive::Short => (value as i16).into(),
        Primitive::Char => (value as u16).into(),
        Primitive::Int => (value as i32).into(),
        Primitive::Long => value,
        Primitive::Float | Primitive::Double => return fraction(ty, value as f64),
    };
    Op::Primitive(ty, bits)
}

fn fraction<'a>(ty: Primitive, value: f64) -> Op<'a> {
    Op::Primitive(
        ty,
        if ty == Primitive::Float {
            (value as f32).to_bits().into()
        } else {
            value.to_bits() as i64
        },
    )
}

fn pick<'i, T>(rng: &mut Rng, among: &'i [T]) -> Option<&'i T> {
    rng.choice(among)
}

impl Literals {
    pub fn add(&mut self, op: &Op) {
        match op {
            Op::Text(units) if units.len() <= LONGEST_TEXT => self.texts.push(units.clone()),
            Op::Primitive(ty, bits) if ty.is_integral() => {
                self.numbers.push(*bits);
                self.texts.push(if *ty == Primitive::Char {
                    vec![*bits as u16]
                } else {
                    bits.to_string().encode_utf16().collect()
                });
            }
            Op::Primitive(Primitive::Double, bits) => {
                self.numbers.push(f64::from_bits(*bits as u64) as i64)
            }
            _ => {}
        }
    }

    /// Messages are left out: no input is compared with them.
    pub fn add_from(&mut self, code: Node) {
        for node in
            code.subtree().filter(|it| !it.is_inert() || it.parent().kind() != Kind::Annotation)
        {
            let value = node.literal().or(node.symbol().and_then(|it| it.constant.as_ref()));
            if let Some(op) = value.and_then(|it| literal(it, node.primitive()))
                && node.ancestors().all(|it| it.kind() != Kind::Throw)
            {
                self.add(&op);
            }
        }
    }
}

/// Those of the code that the search aims at, of the draft, and of the whole project.
#[derive(Clone, Copy)]
pub struct Hints<'h>(pub [&'h Literals; 3]);

impl<'h> Hints<'h> {
    fn source(self, rng: &mut Rng) -> &'h Literals {
        self.0[[0, 0, 1, 1, 2][rng.usize(..5)]]
    }

    fn integer(self, rng: &mut Rng) -> i64 {
        let source = self.source(rng);
        match (rng.u8(..40), pick(rng, &source.numbers)) {
            (0, _) => {
                [i32::MAX.into(), i32::MIN.into(), i64::MAX, i64::MIN, 1 << 31][rng.usize(..5)]
            }
            (1..=14, Some(near)) => near.wrapping_add([0, 0, 1, -1][rng.usize(..4)]),
            (15..=19, _) => rng.i64(-8..80),
            _ => INTEGERS[rng.usize(..INTEGERS.len())],
        }
    }

    fn unit(self, rng: &mut Rng) -> u16 {
        let source = self.source(rng);
        let hinted = pick(rng, &source.texts).and_then(|it| pick(rng, it));
        match (rng.u8(..10), hinted) {
            (0..=3, Some(unit)) => *unit,
            (4, Some(unit)) => unit.wrapping_add_signed(if rng.bool() { 1 } else { -1 }),
            (5, _) => self.integer(rng) as u16,
            _ => rng.choice(CHARACTERS.encode_utf16().collect::<Vec<_>>()).unwrap_or_default(),
        }
    }

    fn word(self, rng: &mut Rng) -> Vec<u16> {
        let source = self.source(rng);
        match (rng.u8(..10), pick(rng, &source.texts)) {
            (0..=3, Some(text)) => text.clone(),
            (4, _) => (0..rng.usize(1..4)).map(|_| self.unit(rng)).collect(),
            (5, _) => self.integer(rng).to_string().encode_utf16().collect(),
            _ => WORDS[rng.usize(..WORDS.len())].encode_utf16().collect(),
        }
    }

    pub fn primitive<'a>(self, rng: &mut Rng, ty: Primitive) -> Op<'a> {
        match ty {
            Primitive::Boolean => number(ty, rng.i64(0..2)),
            Primitive::Char => number(ty, self.unit(rng).into()),
            Primitive::Float | Primitive::Double if rng.bool() => {
                fraction(ty, FRACTIONS[rng.usize(..FRACTIONS.len())])
            }
            _ => number(ty, self.integer(rng)),
        }
    }

    pub fn text<'a>(self, rng: &mut Rng) -> Op<'a> {
        let word = Op::Text(self.word(rng));
        if rng.u8(..4) == 0 { self.varied(rng, &word) } else { word }
    }

    pub fn varied<'a>(self, rng: &mut Rng, op: &Op<'a>) -> Op<'a> {
        match op {
            Op::Primitive(ty, bits) if ty.is_integral() && rng.bool() => number(
                *ty,
                [
                    bits.wrapping_add(1),
                    bits.wrapping_sub(1),
                    bits.wrapping_neg(),
                    bits / 2,
                    bits.wrapping_mul(2),
                ][rng.usize(..5)],
            ),
            Op::Primitive(ty, _) => self.primitive(rng, *ty),
            Op::Text(units) => {
                let mut units = units.clone();
                (0..[1, 1, 2, 4][rng.usize(..4)]).for_each(|_| self.edit(rng, &mut units));
                units.truncate(LONGEST_TEXT);
                Op::Text(units)
            }
            other => other.clone(),
        }
    }

    fn edit(self, rng: &mut Rng, text: &mut Vec<u16>) {
        let start =
            [0, text.len(), rng.usize(..=text.len()), rng.usize(..=text.len())][rng.usize(..4)];
        let (next, end) =
            ((start + 1).min(text.len()), rng.usize(start..=text.len().min(start + 8)));
        let (span, new) = match rng.u8(..12) {
            0..=2 => (start..start, vec![self.unit(rng)]),
            3 | 4 => (start..next, vec![self.unit(rng)]),
            5 => (start..next, Vec::new()),
            6 => (start..if rng.bool() { end } else { text.len() }, Vec::new()),
            7 => (start..start, text[start..end].repeat(rng.usize(1..4))),
            8 => (0..text.len(), self.word(rng)),
            // It keeps a prefix, such as the dashes of an option.
            11 => (start.min(2)..text.len(), self.word(rng)),
            9 => (start..end, self.word(rng)),
            _ => (start..start, self.word(rng)),
        };
        text.splice(span, new);
    }
}
