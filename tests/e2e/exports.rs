//! The reports that other tools read, each held to its schema or to its reader's rules.

use std::collections::{BTreeMap, BTreeSet};

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::Value;

use crate::support::{Ended, Project, assert_says, finish, mutants, repository, text};

const OUT: &str = "target/peaberry";

/// As it stands in a string literal, short enough to be quoted whole.
const HOSTILE: [&str; 3] = [
    "</script>]]><b>&amp;\u{1b}[1m\u{1}\u{ffff}😀",
    "::error::x%0A##[error]y;=1+1,\\\"|",
    "``` [a](b) {0} @me `<i>` \u{202e}",
];
const HOSTILE_FILE: &str = "src/main/java/p/=é, a::b|[c](d) <u>#%41.java";
const HOSTILE_TEST: &str = "=1+1 </script>]]>\u{1b}\n::error::x|`<b>";

fn hostile_project() -> Project {
    let project = Project::of(
        "static int add(int a, int b) { return a + b; }
static int same(int a) { return a * 1; }
static int loose(int a) { return a + 2; }
static void spin(int n) { for (int i = 0; i != n; i = i + 2) { if (i < 0) i = 0; } }
static int accepted(int a) { return a + 3; } // peaberry ignore math: =1+1 ]]> <b>
static int negated(int a) { return -a\n + 4; }",
        "@Test void adds() { assertEquals(5, A.add(2, 3)); A.same(2); A.loose(1); A.spin(4); }",
    );
    let methods = HOSTILE.iter().enumerate();
    let methods: String = methods
        .map(|(at, it)| format!("\t/* 😀 */ static String s{at}() {{ return \"{it}\"; }}\r\n"))
        .collect();
    let twice = "static int twice(int a) { return a * 2; }";
    project.write(HOSTILE_FILE, format!("package p;\r\nclass B {{\r{methods}{twice} }}\r\n"));
    let test = format!(
        "package p;
public class OddTest extends junit.framework.TestCase {{
  public static junit.framework.Test suite() {{
    junit.framework.TestSuite suite = new junit.framework.TestSuite(OddTest.class.getName());
    OddTest test = new OddTest(); test.setName(\"{}\"); suite.addTest(test); return suite;
  }}
  @Override protected void runTest() {{ assertEquals(6, B.twice(3)); B.s0(); }}
}}",
        HOSTILE_TEST.replace('\n', "\\n")
    );
    project.write("src/test/java/p/OddTest.java", test);
    project
}

#[test]
fn every_export_suits_its_reader_after_run_explain_and_suggest() {
    let project = hostile_project();
    project.run(&["--operators", "math,empty-return"]);
    check_all(&project);
    for command in [&["explain"][..], &["suggest", "--budget", "60s"]] {
        project.expect(0, command);
        check_all(&project);
    }
    let report = project.report();
    let verdicts: BTreeSet<_> = mutants(&report).iter().map(|it| text(it, "verdict")).collect();
    assert_eq!(verdicts, ["equivalent", "ignored", "killed", "survived", "timeout"].into());
    assert!(mutants(&report).iter().any(|it| it["suggestion"].is_object()));
    let killers: Vec<_> = mutants(&report).iter().map(|it| it["killed_by"][0].as_str()).collect();
    assert!(killers.iter().flatten().any(|it| it.contains(HOSTILE_TEST)), "{killers:?}");
    assert_says(&read(&project, "summary.md"), &["The suggested test"]);

    // The validator can fail.
    for (name, right, wrong) in [
        ("report.json", "\"survived\"", "\"lived\""),
        ("mutation-report.json", "\"Survived\"", "\"Lived\""),
        ("peaberry.sarif", "%20", " "),
    ] {
        project.write(format!("{OUT}/{name}"), read(&project, name).replace(right, wrong));
    }
    assert_eq!(validate(&project).err.lines().count(), 3);
}

fn read(project: &Project, name: &str) -> String {
    project.read(&format!("{OUT}/{name}"))
}

fn json(project: &Project, name: &str) -> Value {
    serde_json::from_str(&read(project, name)).unwrap()
}

fn validate(project: &Project) -> Ended {
    finish(project.tool("node").arg(repository("tests/e2e/validate.js")).arg(OUT))
}

fn check_all(project: &Project) {
    let validated = validate(project);
    assert_eq!(validated.status, 0, "{}", validated.err);
    let report = project.report();
    let all = mutants(&report);
    let survivors: Vec<_> = all.iter().filter(|it| it["verdict"] == "survived").collect();
    for name in ["mutations.xml", "github-annotations.txt", "summary.md", "mutants.csv"] {
        let written = read(project, name).replace("\r\n", "\n");
        assert!(!written.contains(|it: char| it.is_control() && !"\n\t".contains(it)), "{name}");
    }
    check_pit(&read(project, "mutations.xml"), &report);
    check_stryker(&json(project, "mutation-report.json"), all);
    check_code_quality(project, &json(project, "gl-code-quality-report.json"), &survivors);
    check_sarif(project, &json(project, "peaberry.sarif")["runs"][0], &survivors);
    check_annotations(&read(project, "github-annotations.txt"), &survivors);
    check_csv(&read(project, "mutants.csv"), all);
    let shown = code_in(&read(project, "summary.md"));
    assert_says(&shown, &[HOSTILE_FILE, "</script>]]><b>&amp;\\u001b", HOSTILE[1]]);
    assert_says(&shown, &["+ \t/* 😀 */ static String s1() { return \"\"; }\n"]);
    assert!(survivors.iter().all(|it| shown.contains(text(it, "id"))));
    if all.iter().any(|it| it["explanation"].is_object()) {
        assert_says(&code_in(&read(project, "explain.md")), &["::error::x|`<b>"]);
    }
}

fn check_pit(xml: &str, report: &Value) {
    let document = roxmltree::Document::parse(xml).unwrap();
    let written: Vec<_> = document.root_element().children().filter(|it| it.is_element()).collect();
    let is_scored = |it: &&Value| !["equivalent", "ignored"].contains(&text(it, "verdict"));
    let scored: Vec<_> = mutants(report).iter().filter(is_scored).collect();
    assert_eq!(written.len(), scored.len());
    let mut keys = BTreeSet::new();
    for (mutation, mutant) in written.iter().zip(scored) {
        let field = |name| {
            let element = mutation.descendants().find(|it| it.has_tag_name(name)).unwrap();
            element.text().unwrap_or_default()
        };
        let status = match (text(mutant, "verdict"), text(mutant, "stage")) {
            ("killed", _) => "KILLED",
            ("timeout", _) => "TIMED_OUT",
            (_, "unreached") => "NO_COVERAGE",
            _ => "SURVIVED",
        };
        assert_eq!(mutation.attribute("status"), Some(status));
        assert!(text(mutant, "file").ends_with(&format!("/{}", field("sourceFile"))));
        assert_eq!(field("mutatedClass"), mutant["class"]);
        assert_eq!(field("methodDescription"), mutant["descriptor"]);
        assert_eq!(field("lineNumber"), mutant["line"].to_string());
        let class =
            field("mutator").strip_prefix("org.pitest.mutationtest.engine.gregor.mutators.");
        assert!(matches!(class, Some("MathMutator" | "returns.EmptyObjectReturnValsMutator")));
        let killer = mutant["killed_by"][0].as_str().unwrap_or_default();
        assert_eq!(field("killingTest"), killer.replace('\u{1b}', "\\u001b"));
        assert!(keys.insert(["mutatedClass", "mutatedMethod", "index"].map(field)));
    }
    let detected = written.iter().filter(|it| it.attribute("detected") == Some("true")).count();
    assert_eq!(report["summary"]["score"], 100.0 * detected as f64 / written.len() as f64);
}

/// The text between two pairs of line and column, as JavaScript would count them.
fn between(source: &str, start: [&Value; 2], end: [&Value; 2]) -> String {
    let offset = |place: [&Value; 2]| {
        let [line, column] = place.map(|it| it.as_u64().unwrap() as usize - 1);
        source.split_inclusive('\n').take(line).flat_map(str::encode_utf16).count() + column
    };
    String::from_utf16(&Vec::from_iter(source.encode_utf16())[offset(start)..offset(end)]).unwrap()
}

fn check_stryker(document: &Value, all: &[Value]) {
    let mut tests = BTreeMap::new();
    for (class, file) in document["testFiles"].as_object().unwrap() {
        for test in file["tests"].as_array().unwrap() {
            let name = format!("{class}#{}", text(test, "name"));
            assert_eq!(tests.insert(text(test, "id"), name), None);
        }
    }
    for mutant in all {
        let file = &document["files"][text(mutant, "file")];
        let found = mutants(file).iter().find(|it| it["id"] == mutant["id"]).unwrap();
        let [start, end] =
            ["start", "end"].map(|it| ["line", "column"].map(|key| &found["location"][it][key]));
        assert_eq!(between(text(file, "source"), start, end), mutant["original"]);
        let status = match (text(mutant, "verdict"), text(mutant, "stage")) {
            ("equivalent", _) => "ignored",
            (_, "unreached") => "nocoverage",
            (verdict, _) => verdict,
        };
        assert_eq!(text(found, "status").to_lowercase(), status);
        assert!(status != "ignored" || !text(found, "statusReason").is_empty());
        for (theirs, ours) in [("killedBy", "killed_by"), ("coveredBy", "reached_by")] {
            assert_eq!(found[theirs][0].as_str().map(|it| &*tests[it]), mutant[ours][0].as_str());
        }
    }
}

fn check_code_quality(project: &Project, findings: &Value, survivors: &[&Value]) {
    let findings = findings.as_array().unwrap();
    assert_eq!(findings.len(), survivors.len());
    for (finding, mutant) in findings.iter().zip(survivors) {
        assert_eq!(finding["fingerprint"], mutant["id"]);
        assert_says(text(finding, "description"), &[text(mutant, "id"), "changed `"]);
        assert_says(text(finding, "check_name"), &[mutant["operators"][0].as_str().unwrap()]);
        assert_eq!(finding["severity"], "minor");
        let path = text(&finding["location"], "path");
        assert!(path.starts_with("src/") && project.root.join(path).is_file());
        assert_eq!(finding["location"]["lines"]["begin"], mutant["line"]);
    }
}

fn decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8().unwrap().into_owned()
}

fn check_sarif(project: &Project, run: &Value, survivors: &[&Value]) {
    let results = run["results"].as_array().unwrap();
    assert_eq!(results.len(), survivors.len());
    for mutant in survivors {
        let hash = format!("{}:1", text(mutant, "id"));
        let is_it = |it: &&Value| it["partialFingerprints"]["primaryLocationLineHash"] == hash;
        let result = results.iter().find(is_it).unwrap();
        let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
        assert!(rules.iter().any(|it| it["id"] == result["ruleId"]));
        let place = &result["locations"][0]["physicalLocation"];
        let source = project.read(&decoded(text(&place["artifactLocation"], "uri")));
        let [start, end] = [["startLine", "startColumn"], ["endLine", "endColumn"]]
            .map(|keys| keys.map(|it| &place["region"][it]));
        let source = source.replace("\r\n", "\n").replace('\r', "\n");
        assert_eq!(between(&source, start, end), mutant["original"]);
    }
    let messages: String = results.iter().map(|it| text(&it["message"], "text")).collect();
    assert_says(&messages, &["\\[a\\](b) {{0}}"]);
}

/// Reads them as GitHub's runner does.
fn check_annotations(commands: &str, survivors: &[&Value]) {
    assert_eq!(commands.lines().count(), survivors.len());
    for mutant in survivors {
        let line = commands.lines().find(|it| it.contains(text(mutant, "id"))).unwrap();
        let (head, message) = line.strip_prefix("::warning ").unwrap().split_once("::").unwrap();
        let properties: BTreeMap<_, _> =
            head.split(',').map(|it| it.split_once('=').unwrap()).collect();
        assert_eq!(decoded(properties["file"]), mutant["file"]);
        assert_eq!(properties["line"], mutant["line"].to_string());
        assert_eq!(properties.contains_key("col"), mutant["line"] == mutant["end_line"]);
        assert!(mutant["method"] != "s1" || decoded(message).contains(HOSTILE[1]), "{message}");
    }
}

fn check_csv(table: &str, all: &[Value]) {
    let mut reader = csv::Reader::from_reader(table.strip_prefix('\u{feff}').unwrap().as_bytes());
    let rows: Vec<BTreeMap<String, String>> = reader.deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.len(), all.len());
    for (row, mutant) in rows.iter().zip(all) {
        assert!(["id", "file", "verdict", "stage"].iter().all(|it| row[*it] == text(mutant, it)));
        let mut cells = row.values().flat_map(|it| it.split(';'));
        assert!(!cells.any(|it| it.trim().starts_with(['=', '+', '-', '@'])), "{row:?}");
    }
    assert!(rows.iter().any(|it| it["reason"].contains("=1+1 ]]> <b>")));
    assert!(rows.iter().any(|it| it["original"] == "'-a  + 4"));
}

/// All code in a page, of which no other part may be users' markup.
fn code_in(markdown: &str) -> String {
    let (mut code, mut is_in_block) = (String::new(), false);
    for event in Parser::new_ext(markdown, Options::all()) {
        match event {
            Event::Html(_) | Event::InlineHtml(_) => panic!("{event:?} in {markdown}"),
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) => panic!("a link in {markdown}"),
            Event::Start(tag) => is_in_block = matches!(tag, Tag::CodeBlock(_)),
            Event::Code(text) => code += &text,
            Event::Text(text) if is_in_block => code += &text,
            Event::Text(text) => {
                assert!(!text.contains(['@', '<', '`', '|']), "{text} in {markdown}")
            }
            _ => {}
        }
    }
    code
}

/// Each sum is mutated, and its number is in no other method.
const SHAPES: &str = "static int n;
static { n = n + 1001; }
int field = n + 1002;
A() { this(n + 1003); }
A(long a, boolean... more) { n = n + 1004; }
A(Object o) { }
A(char c) { this(new Object() { int i = n + 1005; }); }
<T extends Number> T bounded(T t, List<T>[] lists) { n = n + 1006; return t; }
<T extends Comparable<T> & Runnable> T[][] other(T t, Map.Entry<T, ?> e) { n = n + 1007; return null; }
static void all(byte b, short s, char c, float f, double d, String... rest) { n = n + 1008; }
class Inner { Inner(int a) { n = n + 1009; } class Deep { int i = n + 1010; } }
static class Nested<U extends Thread> { Nested(U u) { n = n + 1011; } }
enum E { X(n + 1012), Y(1) { int i = n + 1013; }; E(int a) { n = n + 1014; } }
enum Bare { X; int i = n + 1015; }
record R(int a, String b) { R { n = n + 1016; } }
interface I { int K = n + 1017; class In { int i = n + 1018; } default void f(I i) { n = n + 1019; } }
void local(String s, long l, double unused) {
  final int constant = 1;
  class L { L(char c) { n = n + 1020; } String f() { return \"\" + l + s + constant; } }
  class M extends L { M() { super('a'); n = n + 1021; } }
  new Nested<Thread>(null) { int i = n + 1022; String f() { return s; } };
  new L('b') { int i = n + 1023; };
  enum Here { X; int i = n + 1024; }
}
static void inStatic(int[] a) { class S { int i = n + 1025; int[] b = a; } new Runnable() { int i = n + 1026; public void run() { n = n + 1027; } }; }
Object made = new Object() { int i = n + 1028; };";

#[test]
fn descriptors_are_those_that_javap_shows() {
    let project = Project::of(SHAPES, "");
    let report = project.list(&["--operators", "math"]);
    let classes = project.outside("classes");
    let compiled =
        finish(project.tool("javac").arg("-d").arg(&classes).arg("src/main/java/p/A.java"));
    assert_eq!(compiled.status, 0, "{}", compiled.err);
    let files = std::fs::read_dir(classes.join("p")).unwrap().map(|it| it.unwrap().path());
    let listing = finish(project.tool("javap").args(["-p", "-s", "-c"]).args(files)).out;
    let mut expected = BTreeMap::new();
    for class in listing.split("Compiled from").skip(1) {
        let name = class.split([' ', '<']).find(|it| it.starts_with("p.A")).unwrap();
        // Backwards, so that of the constructors which share an initialiser the first counts.
        for method in class.rsplit("descriptor: ") {
            let numbers = method.lines().filter_map(|it| Some(it.split_once("sipush")?.1.trim()));
            expected.extend(numbers.map(|it| (format!("n + {it}"), (name, method.lines().next()))));
        }
    }
    assert_eq!((mutants(&report).len(), expected.len()), (28, 28));
    let wrong: Vec<_> = mutants(&report)
        .iter()
        .map(|it| (text(it, "original"), (text(it, "class"), it["descriptor"].as_str())))
        .filter(|(sum, found)| expected[*sum] != *found)
        .map(|(sum, found)| format!("{sum}: {found:?}, not {:?}", expected[sum]))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_mutant_in_the_annotation_of_a_class_has_that_class() {
    let project = Project::empty();
    project.write(
        "src/main/java/p/A.java",
        "package p; @N(1 + 2) class A {} @interface N { int value(); }",
    );
    assert_eq!(mutants(&project.list(&["--operators", "math"]))[0]["class"], "p.A");
}
