//! A bug's spectra, as the three text files that GZoltar writes.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::Result;

use crate::execute::Record;
use crate::report::{replace, table};
use crate::syntax::outermost;
use crate::weave::Line;

pub const FILES: [&str; 3] = ["spectra.csv", "matrix.txt", "tests.csv"];

/// `lines` are the project's with no bug. There is a record for each JVM of tests.
pub fn save(folder: &Path, lines: &[Line], records: &[Record]) -> Result<()> {
    let [names, matrix, outcomes] = FILES.map(|it| folder.join(it));
    let edited = records.first().map_or(&[][..], |it| &it.edited_lines);
    let replaced: HashSet<_> = edited.iter().map(|it| outermost(&it.class)).collect();
    let kept = lines.iter().filter(|it| !replaced.contains(outermost(&it.class)));
    let columns: BTreeSet<_> = kept.chain(edited).collect();
    let numbers: HashMap<_, _> = columns.iter().copied().zip(0usize..).collect();
    let column_of: Vec<_> = lines.iter().chain(edited).map(|it| numbers.get(it)).collect();
    replace(&names, |out| {
        writeln!(out, "name")?;
        Ok(columns.iter().try_for_each(|it| writeln!(out, "{}", name(it)))?)
    })?;

    let mut tests: Vec<_> =
        records.iter().flat_map(|it| it.tests.iter().map(move |test| (test, it))).collect();
    tests.sort_by_key(|it| &it.0.name);
    replace(&matrix, |out| {
        for (test, _) in &tests {
            let mut row = "0 ".repeat(columns.len()).into_bytes();
            test.lines.iter().filter_map(|it| column_of[*it]).for_each(|it| row[2 * it] = b'1');
            row.extend(if test.failure.is_some() { b"-\n" } else { b"+\n" });
            out.write_all(&row)?;
        }
        Ok(())
    })?;
    let rows = tests.iter().map(|(test, record)| {
        let trace = test.failure.and_then(|it| record.failures[it].stack_trace.clone());
        let outcome = if test.failure.is_some() { "FAIL" } else { "PASS" };
        [test.name.clone(), outcome.into(), test.nanos.to_string(), trace.unwrap_or_default()]
    });
    replace(&outcomes, |out| table::write(out, ["name", "outcome", "runtime", "stacktrace"], rows))
}

/// Such as `a.b$Outer$Inner#method(int,java.lang.String[]):12`.
fn name(line: &Line) -> String {
    let (package, class) = line.class.rsplit_once('.').unwrap_or(("", &line.class));
    let method = if line.method == "<init>" { class } else { &line.method };
    let (mut rest, mut parameters) = (line.descriptor.trim_start_matches('('), Vec::new());
    while !rest.starts_with(')') && !rest.is_empty() {
        let element = rest.trim_start_matches('[');
        let dimensions = "[]".repeat(rest.len() - element.len());
        let (ty, after) = match element.strip_prefix('L') {
            Some(named) => named.split_once(';').unwrap_or((named, "")),
            None => {
                let names = ["byte", "char", "double", "float", "int", "long", "short", "boolean"];
                ("BCDFIJSZ".find(&element[..1]).map_or("", |it| names[it]), &element[1..])
            }
        };
        parameters.push(ty.replace('/', ".") + &dimensions);
        rest = after;
    }
    format!("{package}${class}#{method}({}):{}", parameters.join(","), line.number)
}
