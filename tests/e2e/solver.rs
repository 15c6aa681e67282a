//! `explain`: conditions, inputs and proofs.

use std::process::Command;

use serde_json::{Value, json};

use crate::generated::{self, PARAMETERS};
use crate::support::{Project, assert_says, finish, mutant, mutants, text};

const IDLE: &str = "@Test void nothing() { new A(); }";

fn explained(project: &Project, options: &[&str]) -> Value {
    project.expect(0, &[&["explain"], options].concat());
    project.report()
}

/// A JVM works out each method's result. A check of that result must then be always true, and never false.
#[test]
fn the_encoding_agrees_with_a_jvm_on_generated_methods() {
    let count = if std::env::var_os("PEABERRY_TEST_THOROUGH").is_some() { 600 } else { 60 };
    let methods: Vec<_> = (0..count).map(generated::method).collect();
    let project = Project::of("", IDLE);
    let shared = "static int total; static long twice(int n) { return 2L * n; }";
    let printers = methods.iter().enumerate().map(|(index, it)| {
        format!(
            "static void m{index}({PARAMETERS}) {{ {} System.out.println(test(r)); }}\n",
            it.body
        )
    });
    let calls: String = methods
        .iter()
        .enumerate()
        .map(|(index, it)| format!("m{index}({});\n", it.arguments.join(", ")))
        .collect();
    let source = format!(
        "class Check {{ {shared} {} public static void main(String[] a) {{ {calls} }}
static String test(long r) {{ return \"r == \" + r + \"L\"; }}
static String test(double r) {{ return r != r ? \"r != r\" : r == 0 ? \"1 / r == \" + (1 / r > 0 ? 1 : -1) + \" / 0.0\" : \"r == \" + Double.toHexString(r).replace(\"Infinity\", \"1 / 0.0\"); }} }}",
        String::from_iter(printers)
    );
    std::fs::write(project.outside("Check.java"), source).unwrap();
    let ran = finish(Command::new("java").arg(project.outside("Check.java")));
    assert_eq!(ran.status, 0, "{}", ran.err);

    let checks = methods.iter().zip(ran.out.lines()).enumerate().map(|(index, (it, test))| {
        let [b, s, c, i, l, z, text] = &it.arguments;
        let guard = format!("b != {b} || s != {s} || c != {c} || i != {i} || l != {l} || z != {z} || !{text}.equals(text)");
        format!("static boolean m{index}({PARAMETERS}) {{ if ({guard}) throw new Error(); {} return {test}; }}\n", it.body)
    });
    project.class("Check", &format!("{shared}\n{}", String::from_iter(checks)));
    let report = explained(&project, &["--operators", "true-return,false-return"]);
    assert_eq!(mutants(&report).len(), 2 * methods.len());
    let mut disagreements = Vec::new();
    for found in mutants(&report) {
        let method = &methods[text(found, "method")[1..].parse::<usize>().unwrap()];
        let specification = &found["specification"];
        let holds = match text(found, "replacement") {
            "false" => specification["effect"]["original"] == "true",
            _ if method.is_provable => found["verdict"] == "equivalent",
            _ => {
                found["verdict"] == "equivalent"
                    || specification["weak_input"].is_null()
                        && !["limit", "confirm"]
                            .iter()
                            .any(|it| text(specification, "obstacle").contains(it))
            }
        };
        disagreements.extend((!holds).then(|| {
            format!(
                "{} {:?}\n{} {specification}\n",
                method.body, method.arguments, found["description"]
            )
        }));
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

/// Each line is a member, with `[[old=>new]]` for its mutant.
fn by_hand(members: &str) -> Value {
    let marked = regex::Regex::new(r"\[\[(.*?)=>(.*?)\]\]").unwrap();
    let project = Project::of(&marked.replace_all(members, "$1"), IDLE);
    let edits = members.lines().enumerate().filter_map(|(index, line)| {
        let edit = marked.captures(line)?;
        Some(format!("--mutant=A.java:{}:{}=>{}", index + 2, &edit[1], &edit[2]))
    });
    let edits: Vec<_> = edits.collect();
    let report = explained(&project, &edits.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(mutants(&report).len(), edits.len());
    report
}

#[test]
fn local_arguments_prove_equivalence_in_code_that_calls_the_unknown() {
    let report = by_hand(
        "void a(List<String> all) { all.add(\"x\"); if ([[all.size() > 0=>all.size() != 0]]) all.clear(); }
void b(String s, List<Object> out) { int at = s.indexOf('='); if ([[at == -1=>at < 0]]) out.add(s); }
void c(int[] all, List<Object> out) { for (int i = 0; [[i < all.length=>i != all.length]]; i++) out.add(all[i]); }
void d(int a, int b, Runnable r) { if (a == b) return; r.run(); if ([[a < b=>a <= b]]) r.run(); }
int e(int a, Runnable r) { int unused = [[a + 1=>a - 1]]; r.run(); return a; }
void f(int[] all, List<Object> out) { int most = 0; for (int it : all) { if ([[it > most=>it >= most]]) most = it; out.add(most); } }
boolean g(Object o) { return [[o instanceof String || o instanceof Integer=>o instanceof String ^ o instanceof Integer]]; }
private static int size(String s) { return s.length(); } boolean h(String s) { return [[size(s) == 0=>size(s) <= 0]]; }",
    );
    let reasons = [
        "a size is never negative",
        "gives -1 or a position",
        "no iteration breaks `i <= all.length`",
        "only inputs with `a != b` get here",
        "Nothing that the code returns",
        "still returns, throws and stores the same",
        "only one class",
        "a length is never negative",
    ];
    for (found, reason) in mutants(&report).iter().zip(reasons) {
        assert_eq!(found["verdict"], "equivalent", "{found:#}");
        assert_says(text(found, "reason"), &[reason]);
    }
    assert_eq!(report["summary"]["score"], Value::Null);
}

#[test]
fn what_differs_only_in_a_corner_is_not_proved() {
    let report = by_hand(
        "int field; volatile int shared; int size() { return 0; } static final class Box { int n; }
boolean overflow(int a) { return [[a + 1 > a=>true]]; }
boolean nan(double a) { return [[a == a=>true]]; }
double zeros(double a, double b) { return [[a < b=>a <= b]] ? a : b; }
int aliases(int[] a, int[] b) { a[0] = 1; b[0] = 2; return [[a[0]; =>1; ]]}
int boxes(Box a, Box b) { a.n = 1; b.n = 2; return [[a.n; =>1; ]]}
int late(int n) { int sum = 0; for (int i = 0; i < n; i++) if ([[i == 1000=>false]]) sum++; return sum; }
void start(int n, List<Object> out) { for (int i = 0; [[i < n=>i != n]]; i++) out.add(i); }
void stride(int[] all) { for (int i = 0; [[i < all.length=>i != all.length]]; i += 2) field++; }
void shrinks(List<Object> all) { for (int i = 0; [[i < all.size()=>i != all.size()]]; i++) all.clear(); }
boolean called(Runnable r) { field = 1; r.run(); return [[field == 1=>true]]; }
boolean raced() { return [[shared == shared=>true]]; }
boolean overridden() { return [[size() == 0=>true]]; }
boolean throwing(String s) { return [[s != null && s.isEmpty()=>s != null & s.isEmpty()]]; }
int caught(int a, Runnable r) { int n = [[a + 1=>a]]; try { r.run(); return 0; } catch (RuntimeException e) { return n; } }
void last(int a) { int n = [[a + 1=>a]]; try { throw new Error(); } finally { field = n; } }
Runnable captured(int a) { int n = [[a + 1=>a]]; return () -> field = n; }
Object local(int a) { int n = [[a + 1=>a]]; class L { int get() { return n; } } return new L(); }
int label(int a) { final int one = [[1;=>2;]] switch (a) { case one: return 5; default: return 6; } }
boolean identity(String s) { return [[s.trim() == s.trim()=>true]]; }
String interned() { return \"a\" + [[1;=>Math.abs(1);]] }
static final int WIDTH = [[8;=>Math.abs(8);]] String row() { return \"row\" + WIDTH; }
void never(int a) { int n = [[a | 1=>a]]; while (n == 0) { } }
void huge(int a) { int[] unused = new int[ [[a & 1=>a & Integer.MAX_VALUE]] ]; }
record R(int n) { R { n = [[n + 1=>n - 1]]; } }
long widened(int a) { return [[a * 2L=>a * 2]]; }
String overload(char c) { return String.valueOf([[c + 0=>c]]); }
int carried(int n) { int a = 0, b = 0; for (int i = 0; i < n; i++) { a = b; b = [[i + 1=>i]]; } return a; }",
    );
    for found in mutants(&report) {
        assert_eq!(found["verdict"], "survived", "{found:#}");
    }
}

#[test]
fn inputs_hold_fields_arrays_strings_and_aliases_and_are_replayed() {
    let report = by_hand(
        "enum Kind { A, B } int count; static int limit;
int field(Kind kind) { return kind == Kind.B && count == 7 && limit == 0 ? [[1 :=>2 :]] 0; }
static int aliases(int[] a, int[] b) { a[0] = 1; b[0] = 2; return [[a[0]; =>1; ]]}
static boolean text(String s) { return s.startsWith(\"--\") && [[s.indexOf('=') == 2=>false]]; }
static int loop(int[] all) { int sum = 0; for (int i = 0; i < all.length; i++) if (i == 4) sum [[+==>-=]] all[i]; return sum; }
static int refuted(int n) { return new Random(1).nextInt(5) > 9 ? [[n + 1=>n]] : 0; }
static boolean files(String name) { return [[name.isEmpty()=>true]] || new java.io.File(name).delete(); }
static int other; static void set(boolean b) { limit = [[b ?=>!b ?]] 1 : 0; }",
    );
    let [field, aliases, string, looped, refuted, files, statics] =
        [0, 1, 2, 3, 4, 5, 6].map(|it| &mutants(&report)[it]["specification"]);
    assert_eq!(
        field["strong_input"],
        json!({ "A.limit": "0", "kind": "A.Kind.B", "this.count": "7" })
    );
    assert_eq!([&aliases["infect"], &aliases["strong_input"]["b"]], ["a == b", "a"]);
    assert!(text(&string["strong_input"], "s").starts_with("\"--="), "{string}");
    assert!(text(&looped["strong_input"], "all").matches(',').count() >= 4, "{looped}");
    assert_eq!(
        (&looped["over_inputs"], &looped["reach"]),
        (&json!(false), &json!("i < all.length && i == 4"))
    );
    assert_eq!(statics["effect"]["expression"], "A.limit");
    for (specification, obstacle) in [(refuted, "`new Random`"), (files, "may reach files")] {
        assert!(
            specification["weak_input"].is_null() && specification["strong_input"].is_null(),
            "{specification}"
        );
        assert_says(text(specification, "obstacle"), &[obstacle]);
    }
}

#[test]
fn without_a_solver_observation_goes_on_and_says_what_is_missing() {
    let project = Project::of(
        "static int f(int n) { if (n > 0) n++; return n + 1; }",
        "@Test void f() { A.f(1); }",
    );
    let crashes_later = "sh -c 'echo sat; echo end-of-answer; echo end-of-answer; sleep 0.5'";
    for (solver, cause) in [
        ("no-such-solver", "not found"),
        ("cat", "does not speak SMT-LIB"),
        (crashes_later, "the solver stopped"),
    ] {
        let ended = project.expect(0, &["explain", "--operators", "math", "--solver", solver]);
        assert_says(&ended.err, &["will be missing", cause]);
        let report = project.report();
        let survivor = mutant(&report, "n + 1", "n - 1");
        assert_eq!(survivor["stage"], "unrevealed");
        assert_eq!(survivor["specification"]["infect"], "n + 1 != (n - 1)");
        assert!(survivor["specification"]["obstacle"].is_string());
    }
    assert_says(&project.expect(2, &["explain", "--solver", "'z3"]).err, &["not a command"]);
}

#[test]
fn the_check_of_the_prover_notices_a_proof_of_a_detected_mutant() {
    let project = Project::of(
        "static boolean f(List<?> all) { return all.size() > 0; }",
        "@Test void f() { assertFalse(A.f(List.of())); assertTrue(A.f(List.of(1))); }",
    );
    let options = ["verify", "--proofs", "--operators", "ROR"];
    assert_says(&project.expect(0, &options).out, &["6 detected", "0 false proofs"]);
    // A list that breaks its contract is outside the assumptions.
    let broken = "new ArrayList<>() { public int size() { return -1; } }";
    project.test("ATest", &format!("@Test void f() {{ assertFalse(A.f({broken})); }}"));
    assert_says(&project.expect(4, &options).out, &["a size is never negative"]);
}
