//! `explain`: where survivors stopped, by observation.

use serde_json::{Value, json};

use crate::support::{Project, assert_says, mutant};

fn explained(project: &Project, options: &[&str]) -> Value {
    project.expect(0, &[&["explain"], options].concat());
    project.report()
}

fn difference<'a>(report: &'a Value, original: &str, replacement: &str) -> [&'a str; 3] {
    let found = &mutant(report, original, replacement)["explanation"]["difference"];
    ["expression", "original", "mutated"].map(|key| found[key].as_str().unwrap_or_default())
}

#[test]
fn results_exceptions_held_objects_and_static_state_are_seen() {
    let main = "static int total; final List<Integer> all = new ArrayList<>(); final long born = System.nanoTime(); A self = this;
public String toString() { throw new Error(); }
static int returned(int n) { return n + 1; }
static void thrown(int n) { throw new IllegalStateException(\"at \" + (n + 2)); }
void held(int n) { all.add(n + 3); }
static void counted(int n) { total = n + 4; }
static java.util.function.IntSupplier later(int n) { return () -> n + 5; }";
    let test = "@Test void a() { A.returned(0); }
@Test void b() { assertThrows(IllegalStateException.class, () -> A.thrown(0)); }
@Test void c() { A a = new A(); a.held(0); }
@Test void d() { A.counted(0); }
@Test void e() { A.later(0).getAsInt(); }";
    let report = explained(&Project::of(main, test), &["--operators", "math"]);
    assert_eq!(difference(&report, "n + 1", "n - 1"), ["A.returned(0)", "1", "-1"]);
    assert_eq!(difference(&report, "n + 2", "n - 2")[1..], ["\"at 2\"", "\"at -2\""]);
    assert_eq!(difference(&report, "n + 3", "n - 3"), ["a.all[0]", "3", "-3"]);
    assert_eq!(difference(&report, "n + 4", "n - 4"), ["A.total", "4", "-4"]);
    assert_eq!(difference(&report, "n + 5", "n - 5"), ["A.later(0).getAsInt()", "5", "-5"]);
    let place = &mutant(&report, "n + 3", "n - 3")["explanation"]["difference"]["place"];
    assert_eq!(place, "src/test/java/p/ATest.java:4");
}

#[test]
fn a_lost_difference_is_traced_to_its_method_and_noise_is_none() {
    let main = "final long born = System.nanoTime(); final Object lock = new Object();
private int raw(int n) { return n + 3; }
int capped(int n) { return Math.max(raw(n), 20); }
String label(int n) { return capped(n) + \" \" + lock; }";
    let project = Project::of(main, "@Test void labels() { A a = new A(); a.label(1); }");
    let report = explained(&project, &["--operators", "math"]);
    let survivor = mutant(&report, "n + 3", "n - 3");
    assert_eq!(survivor["stage"], "unpropagated");
    assert_eq!(survivor["explanation"]["lost"], json!({ "within": "p.A#capped" }));
    assert_says(
        &project.read("target/peaberry/explain.md"),
        &["lost in `A#capped`", "| `ATest#labels` | yes | yes | no | no |"],
    );
}

#[test]
fn what_is_too_large_to_compare_is_not_called_unpropagated() {
    let main = "static Object[] last(int n) { Object[] all = new Object[100_000]; all[99_999] = n + 1; return all; }";
    let report = explained(
        &Project::of(main, "@Test void makes() { A.last(0); }"),
        &["--operators", "math"],
    );
    let survivor = mutant(&report, "n + 1", "n - 1");
    assert_eq!(survivor["stage"], "infected");
    assert_says(
        survivor["explanation"]["obstacle"].as_str().unwrap(),
        &["more than can be compared"],
    );
}

#[test]
fn observed_values_hold_no_environment_variables() {
    let main = "static String token(int n) { return System.getenv(\"TOKEN\") + (n + 1); }";
    let mut project = Project::of(main, "@Test void reads() { A.token(0); }");
    project.environment.push(("TOKEN", "top-secret".into()));
    let report = explained(&project, &["--operators", "math"]);
    assert_eq!(difference(&report, "n + 1", "n - 1")[1..], ["\"${TOKEN}1\"", "\"${TOKEN}-1\""]);
}

#[test]
fn a_stale_run_is_redone_and_a_low_score_fails_the_gate() {
    let project =
        Project::of("static int f(int n) { return n + 1; }", "@Test void f() { A.f(1); }");
    assert_says(
        &project.expect(1, &["run", "--operators", "math", "--min-score", "50"]).err,
        &["0.0%", "50%"],
    );
    assert_says(&project.expect(2, &["explain", "zz"]).err, &["`zz`"]);
    project.test("ATest", "@Test void f() { assertEquals(2, A.f(1)); }");
    let ended = project.expect(0, &["explain", "--all", "--min-score", "50"]);
    assert_says(
        &(ended.out + &ended.err),
        &["so one comes first", "It is detected (killed) by `ATest#f`"],
    );
}

#[test]
fn a_streams_table_of_identity_hashes_is_no_difference() {
    let main = "static Object[] make(int n) { return new Object[] {new int[Math.min(n + 1, 0) * 0], new int[0], new int[0]}; }";
    let test = "@RepeatedTest(20) void writes() throws Exception {
java.io.ObjectOutputStream out = new java.io.ObjectOutputStream(new java.io.ByteArrayOutputStream()); out.writeObject(A.make(5)); }";
    let report = explained(&Project::of(main, test), &["--operators", "math", "--solver", "true"]);
    assert_eq!(mutant(&report, "n + 1", "n - 1")["stage"], "unpropagated");
}
