//! PIT's `mutations.xml`, which Sonar and Jenkins read.

use std::collections::HashMap;
use std::io::{self, Write};

use anyhow::Result;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use crate::execute::{Stage, Verdict};
use crate::report::plain::visible;
use crate::report::{Entry, Report, Sources};

const PACKAGE: &str = "org.pitest.mutationtest.engine.gregor.mutators";

/// Each of PIT's mutators, with its counterpart and then the operators that change the same code.
const MUTATORS: [(&str, &[&str]); 12] = [
    ("ConditionalsBoundaryMutator", &["conditional-boundary"]),
    (
        "NegateConditionalsMutator",
        &["negate-conditional", "conditional-negation", "relational", "ROR"],
    ),
    ("MathMutator", &["math", "math-operator", "AOR", "LOR", "SOR", "ASR"]),
    ("IncrementsMutator", &["increment"]),
    ("InvertNegsMutator", &["invert-negative"]),
    ("VoidMethodCallMutator", &["void-call"]),
    ("returns.BooleanTrueReturnValsMutator", &["true-return"]),
    ("returns.BooleanFalseReturnValsMutator", &["false-return"]),
    ("returns.PrimitiveReturnsMutator", &["primitive-return"]),
    ("returns.EmptyObjectReturnValsMutator", &["empty-return"]),
    ("returns.NullReturnValsMutator", &["null-return"]),
    ("RemoveConditionalMutator", &["if-true", "if-false", "logical", "COR"]),
];

type Xml<'a> = Writer<&'a mut dyn Write>;

pub fn write(out: &mut dyn Write, report: &Report, _: &Sources) -> Result<()> {
    let mut xml = Writer::new(out);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    writeln!(xml.get_mut())?;
    // Readers tell the mutants of a method apart by their index.
    let mut counts = HashMap::new();
    xml.create_element("mutations").write_inner_content(|xml| {
        for (entry, status) in report.mutants.iter().filter_map(|it| Some((it, status(it)?))) {
            let index = counts.entry((&entry.class, &entry.method, &entry.descriptor)).or_insert(0);
            let detected = entry.verdict.is_some_and(Verdict::is_detected);
            writeln!(xml.get_mut())?;
            xml.create_element("mutation")
                .with_attributes([("detected", &*detected.to_string()), ("status", status)])
                .write_inner_content(|xml| write_fields(xml, entry, *index))?;
            *index += 1;
        }
        writeln!(xml.get_mut())
    })?;
    Ok(writeln!(xml.get_mut())?)
}

/// PIT has none for the mutants that count in no score, and Jenkins refuses any other.
fn status(entry: &Entry) -> Option<&'static str> {
    Some(match entry.verdict? {
        Verdict::Killed => "KILLED",
        Verdict::Timeout => "TIMED_OUT",
        Verdict::Survived if entry.stage == Some(Stage::Unreached) => "NO_COVERAGE",
        Verdict::Survived => "SURVIVED",
        Verdict::Error => "RUN_ERROR",
        Verdict::Equivalent | Verdict::Ignored => return None,
    })
}

fn write_fields(xml: &mut Xml, entry: &Entry, index: usize) -> io::Result<()> {
    let field = |xml: &mut Xml, name: &str, text: &str| {
        xml.create_element(name).write_text_content(BytesText::new(&visible(text))).map(drop)
    };
    field(xml, "sourceFile", entry.file.rsplit('/').next().unwrap_or_default())?;
    field(xml, "mutatedClass", &entry.class)?;
    field(xml, "mutatedMethod", &entry.method)?;
    field(xml, "methodDescription", &entry.descriptor)?;
    field(xml, "lineNumber", &entry.line.to_string())?;
    field(xml, "mutator", &mutator(entry))?;
    xml.create_element("indexes")
        .write_inner_content(|xml| field(xml, "index", &index.to_string()))?;
    xml.create_element("blocks").write_inner_content(|xml| field(xml, "block", "0"))?;
    // Even if empty: without it, a Sonar plug-in drops the whole file.
    field(xml, "killingTest", entry.killed_by.iter().flatten().next().map_or("", |it| it))?;
    field(xml, "description", &entry.description)
}

fn mutator(entry: &Entry) -> String {
    let has = |name: &&str| entry.operators.iter().any(|it| it == name);
    let same = MUTATORS.iter().find(|it| has(&it.1[0]));
    match same.or_else(|| MUTATORS.iter().find(|it| it.1.iter().any(has))) {
        Some((class, _)) => format!("{PACKAGE}.{class}"),
        None => format!("peaberry.{}", super::operator(entry)),
    }
}

#[test]
fn the_table_names_real_operators_and_all_those_of_pit() {
    use crate::operators::{Set, all};
    let named: Vec<_> = MUTATORS.iter().flat_map(|it| it.1).copied().collect();
    assert!(named.iter().all(|name| all().any(|it| it.name == *name)));
    let mut of_pit = all().filter(|it| it.sets.contains(&Set::Pit));
    assert!(of_pit.all(|operator| MUTATORS.iter().any(|it| it.1[0] == operator.name)));
}
