//! Keeps the environment out of suggested tests: its values may be secret, and differ by machine.

use super::draft::{Draft, Line, Op};
use crate::diagnose::Secrets;
use crate::execute::Sight;

/// Smaller numbers are counts and lengths, which give no value away.
const SMALLEST_TELLING_NUMBER: u64 = 10_000;

/// What each line gave. A value that may come from the environment is just some object.
pub fn printable_sights(draft: &Draft, sights: &[Sight], secrets: &Secrets) -> Vec<Sight> {
    let mut has_read = false;
    let printable = |(line, sight): (&Line, &Sight)| {
        // An object may keep what it has read for a later call.
        has_read |= line.callable().is_some_and(|it| it.reads_environment);
        let is_given = line.is_literal() && !matches!(line.op, Op::Use(_));
        let tells =
            |it: &Sight| !is_given && (has_read && could_tell(it) || secrets.occur_in(&spelt(it)));
        match sight {
            Sight::Thrown(lineage, message, is_own) if tells(message) => {
                Sight::Thrown(lineage.clone(), Box::new(Sight::Null), *is_own)
            }
            _ if tells(sight) => Sight::Object(String::new()),
            _ => sight.clone(),
        }
    };
    draft.lines.iter().zip(sights).map(printable).collect()
}

/// Whether it has room for a secret, or for a part of one in any encoding.
fn could_tell(sight: &Sight) -> bool {
    match sight {
        Sight::Text(units) => !units.is_empty(),
        Sight::List(items) | Sight::Array(_, items) => !items.is_empty(),
        Sight::Boxed(class, bits) => {
            class == "java.lang.Character" || bits.unsigned_abs() >= SMALLEST_TELLING_NUMBER
        }
        _ => matches!(sight, Sight::Number(..)),
    }
}

/// The text that a reader of the test could put together.
fn spelt(sight: &Sight) -> String {
    match sight {
        Sight::Text(units) => String::from_utf16_lossy(units),
        Sight::Boxed(class, bits)
            if class == "java.lang.Character" || class == "java.lang.Byte" =>
        {
            String::from_utf16_lossy(&[*bits as u16])
        }
        Sight::Boxed(_, bits) => bits.to_string(),
        Sight::Number(_, digits) => digits.clone(),
        Sight::List(items) | Sight::Array(_, items) => items.iter().map(spelt).collect(),
        _ => String::new(),
    }
}
