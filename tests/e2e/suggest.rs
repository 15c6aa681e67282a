//! `suggest`: tests that kill survivors.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;

use crate::fixture::Fixture;
use crate::support::{Project, assert_says, finish, mutant, mutants, text};

const SUGGESTED: &str = "target/peaberry/tests/p/ASuggestedTest.java";

fn suggested(project: &Project, options: &[&str]) -> Value {
    project.expect(0, &[&["suggest"], options].concat());
    project.report()
}

/// Puts the tests in place, and gives the output.
fn suggest_in_place(project: &Project, options: &[&str]) -> String {
    let ended =
        finish(&mut project.command(&[&["suggest", "--dest", "src/test/java"], options].concat()));
    assert_eq!(ended.status, 0, "{}{}", ended.out, ended.err);
    ended.out
}

fn survivors(report: &Value) -> Vec<&Value> {
    mutants(report).iter().filter(|it| it["verdict"] == "survived").collect()
}

#[test]
fn every_seed_survivor_that_is_unrevealed_or_has_a_strong_input_is_killed() {
    let project = Project::copy_of("tests/cases/seeds");
    let mut options = vec!["--operators", "textbook"];
    if std::env::var_os("PEABERRY_TEST_THOROUGH").is_none() {
        options.extend(["--target", "demo.Account"]);
    }
    project.expect(0, &[&["explain"], &options[..]].concat());
    let explained = project.report();
    let is_killable = |it: &&Value| {
        it["stage"] == "unrevealed" || it["specification"]["strong_input"].is_object()
    };
    let killable: Vec<_> = survivors(&explained).into_iter().filter(is_killable).collect();
    assert!(killable.len() > 50);
    assert_says(
        &suggest_in_place(&project, &[]),
        &["record what the code does today", " before, "],
    );
    let after = project.run(&options);
    let left: Vec<_> = survivors(&after)
        .into_iter()
        .filter(|it| killable.iter().any(|old| old["id"] == it["id"]))
        .collect();
    assert!(left.is_empty(), "{left:#?}");
}

const MIXED: &str = "enum Kind { A, B } static final int LIMIT = 5; private final List<String> all = new ArrayList<>();
A add(String s) { all.add(s); return this; }
List<String> all() { return all; }
static double half(double d) { return d / 2; }
static int[] pair(int n) { return new int[] {n, n + 1}; }
static Integer boxed(int n) { return n - 1; }
static Kind kind(boolean b) { return b ? Kind.A : Kind.B; }
static boolean big(long n) { return n > LIMIT; }
static void check(int n) throws java.io.IOException { if (n == 7) throw new java.io.IOException(\"no \" + (n * 2)); }";

/// The project has one test, in the style that the new ones are to follow.
fn follows_style(test: &str, libraries: &str, expected: &[&str]) {
    let project = Project::empty();
    let dependencies: String = libraries.split(' ').map(|it| {
        let [group, artifact, version] = it.split(':').collect::<Vec<_>>()[..] else { panic!("{it}") };
        format!("<dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version><scope>test</scope></dependency>")
    }).collect();
    let pom =
        std::fs::read_to_string(crate::support::repository("benches/subjects/pom.xml")).unwrap();
    project
        .class("A", MIXED)
        .write("src/test/java/p/ATest.java", test)
        .write("pom.xml", pom.replace("<!-- dependencies -->", &dependencies));
    suggest_in_place(&project, &["--operators", "pit"]);
    let written = project.read("src/test/java/p/ASuggestedTest.java");
    assert_says(&written, expected);
    let built = finish(project.tool("mvn").args(["-q", "-B", "test"]));
    assert_eq!(built.status, 0, "{}\n{written}", built.out);
    assert_eq!(survivors(&project.run(&["--operators", "pit"])), [] as [&Value; 0], "{written}");
}

#[test]
fn tests_for_an_old_junit_4_catch_exceptions_and_keep_tabs_and_crlf() {
    let test = "package p;\r\npublic class ATest {\r\n\t@org.junit.Test public void testIt() { org.junit.Assert.assertNotNull(new A()); }\r\n}\r\n";
    follows_style(
        test,
        "junit:junit:4.12",
        &["import org.junit.Test;\r\n", "\tpublic void testHalf", "} catch (IOException", ", 0);"],
    );
}

#[test]
fn tests_for_testng_have_the_actual_value_first() {
    let test = "package p;\npublic class ATest {\n  @org.testng.annotations.Test public void it() { org.testng.Assert.assertNotNull(new A()); }\n}\n";
    follows_style(
        test,
        "org.testng:testng:7.10.2",
        &["import static org.testng.Assert.assertEquals;", "    assertEquals(A.half("],
    );
}

#[test]
fn tests_use_assertj_where_the_project_does() {
    let test = "package p;\nclass ATest {\n  @org.junit.jupiter.api.Test void it() { org.assertj.core.api.Assertions.assertThat(new A()).isNotNull(); }\n}\n";
    follows_style(
        test,
        "org.junit.jupiter:junit-jupiter:6.1.3 org.assertj:assertj-core:3.27.7",
        &["assertThatThrownBy(", ".isSameAs(a);"],
    );
}

#[test]
fn tests_use_hamcrest_where_the_project_does() {
    let test = "package p;\npublic class ATest {\n  @org.junit.Test public void it() { org.hamcrest.MatcherAssert.assertThat(\"\", true); }\n}\n";
    follows_style(test, "junit:junit:4.13.2", &["equalTo(", "assertThrows("]);
}

#[test]
fn a_second_run_adds_no_duplicate_and_no_file_is_overwritten() {
    let project = Project::of(
        "static int f(int n) { return n + 1; }\nstatic int g(int n) { return n * 2; }",
        "@Test void f() { A.f(1); }",
    );
    let first =
        text(mutant(&project.run(&["--operators", "math"]), "n + 1", "n - 1"), "id").to_owned();
    let report = suggested(&project, &[&first]);
    assert_eq!(
        mutant(&report, "n + 1", "n - 1")["suggestion"]["test"],
        "p.ASuggestedTest#fReturns2For1"
    );
    assert_says(
        &project.read("target/peaberry/explain.md"),
        &["```java", "assertEquals(2, A.f(1));"],
    );
    let written = project.read(SUGGESTED);

    // A new run forgets which test kills what.
    project.run(&["--operators", "math"]);
    let report = suggested(&project, &[]);
    assert_eq!(project.read(SUGGESTED), written);
    assert!(!project.read(&SUGGESTED.replace("Test.", "2Test.")).contains("A.f("));
    assert_eq!(report["summary"]["score_with_suggestions"], 100.0);
    assert_says(&project.expect(0, &["suggest"]).out, &["No new test was written"]);
}

#[test]
fn the_seed_fixes_the_tests_whatever_the_number_of_workers() {
    let written = ["1", "2"].map(|jobs| {
        let project = Project::of(MIXED, "@Test void f() { new A().add(\"x\"); }");
        suggested(&project, &["--seed", "3", "--jobs", jobs]);
        project.read(SUGGESTED)
    });
    assert_eq!(written[0], written[1]);
}

#[test]
fn odd_strings_come_out_as_valid_java() {
    let main = r#"static boolean odd(String s) { return s.equals("\"\\u*/\n\ud800'"); }
static String lone() { return "\udc00\\"; }"#;
    let project = Project::of(main, "@Test void f() { A.odd(\"\"); }");
    let report = suggested(&project, &["--operators", "false-return,empty-return"]);
    assert!(mutants(&report).iter().all(|it| it["suggestion"].is_object()), "{report:#}");
    assert_says(&project.read(SUGGESTED), &[r#"A.odd("\"\\u*/\n\ud800'")"#, r#""\udc00\\""#]);
}

#[test]
fn what_changes_from_run_to_run_hangs_or_exits_gets_no_test() {
    let main = "static long clock(int n) { return System.currentTimeMillis() / 100_000_000 * 100_000_000 + (n | 1); }
static String identity(int n) { return new Object().toString() + (n | 2); }
private final Map<String, Integer> table = new HashMap<>(Map.of(\"a\", 1, \"b\", 2));
String order(int n) { return table.keySet().toString() + (n | 4); }
static String locale(int n) { return String.format(\"%.1f\", (n | 8) / 16.0 + 0.01); }
static String digits(int n) { return String.format(\"%d\", n | 128); }
static int hangs(int n) { while (n == n) { } return n | 16; }
static int exits(int n) { Runtime.getRuntime().halt(1); return n | 32; }
static int level; static void set(int n) { level = n | 64; } static int level() { return level; }";
    let project = Project::of(main, "@Test void f() { new A(); }");
    let report = suggested(&project, &["--operators", "LOR", "--budget", "30s"]);
    for found in mutants(&report) {
        assert!(found["suggestion"].is_null(), "{found:#}");
        assert!(
            found["no_test_because"].is_string() || found["verdict"] == "equivalent",
            "{found:#}"
        );
    }
}

#[test]
fn code_that_reaches_files_gets_only_the_values_that_a_test_gave_it() {
    let main = "interface Step { void take(String name) throws Exception; }
static final Step NOTE = name -> Files.writeString(Path.of(System.getenv(\"LOG\")), name + \"\\n\", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
private static void note(String name) throws Exception { NOTE.take(name); }
static int measure(String name) throws Exception { note(name); return name.length() + 1; }
static int never(String name) throws Exception { note(name); return name.length() + 2; }";
    let mut project = Project::of(
        main,
        "@Test void f() throws Exception { A.measure(\"as given\"); }
@Test @Disabled void g() throws Exception { A.never(\"not run\"); }",
    );
    let folder = project.outside("log");
    std::fs::create_dir(&folder).unwrap();
    project.environment.push(("LOG", folder.join("names").into()));
    let report =
        suggested(&project, &["--operators", "math", "--allow-write", folder.to_str().unwrap()]);
    assert_says(&project.read(SUGGESTED), &["assertEquals(9, A.measure(\"as given\"));"]);
    assert_says(
        text(mutant(&report, "name.length() + 2", "name.length() - 2"), "no_test_because"),
        &["may reach files"],
    );
    assert!(
        std::fs::read_to_string(folder.join("names")).unwrap().lines().all(|it| it == "as given")
    );
}

#[test]
fn a_test_that_cannot_be_copied_exactly_is_not_replayed_where_it_reaches_files() {
    let main = "static String shared = \"wrong\"; String own = \"wrong\"; A self = this;
static int measure(String name) throws Exception {
  Files.writeString(Path.of(System.getenv(\"LOG\")), name + \"\\n\", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  return name.length() + 1;
}
static int first(String[] names) throws Exception { return measure(names[0]); }
static int number(Object n) throws Exception { return measure(n instanceof Long ? \"right\" : \"wrong\"); }
static int ofShared() throws Exception { return measure(shared); }
int ofOwn() throws Exception { return measure(own); }
A righted() { own = \"right\"; return this; }
static int exact(String name) throws Exception { return measure(name) * 2; }";
    let tests = [
        ("", "String[] names = {\"wrong\"}; names[0] = \"right\"; A.first(names);"),
        ("A a = new A(); A same = a.righted().self;", "a.ofOwn();"),
        ("", "A a = new A(); a.own = \"right\"; a.ofOwn();"),
        ("", "A.shared = \"right\"; try { A.ofShared(); } finally { A.shared = \"wrong\"; }"),
        ("", "int n = true ? 1 : A.measure(\"wrong\");"),
        (
            "",
            "assertTrue(true, () -> String.valueOf(assertDoesNotThrow(() -> A.measure(\"wrong\"))));",
        ),
        ("", "A a = new A(); assertDoesNotThrow(a::righted); a.ofOwn();"),
        ("", "long n = 1; A.number(n);"),
        ("", "A.number((long) 1.5);"),
        (
            "@BeforeEach void name() { name = \"right\"; } String name = \"wrong\";",
            "A.measure(name);",
        ),
        ("String name = \"wrong\"; CLASS() { name = \"right\"; }", "A.measure(name);"),
        ("", "assertTrue(A.exact(\"right\") != 0);"),
    ];
    let mut project = Project::empty();
    project.class("A", main);
    for (index, (members, body)) in tests.iter().enumerate() {
        // Each has a value of its own, which tells whose replay went wrong.
        let name = format!("T{index}Test");
        let test = format!("{members} @Test void f() throws Exception {{ {body} }}");
        let test = test.replace("CLASS", &name).replace("\"wrong\"", &format!("\"wrong {index}\""));
        project.test(&name, &test);
    }
    let folder = project.outside("log");
    std::fs::create_dir(&folder).unwrap();
    project.environment.push(("LOG", folder.join("names").into()));
    let report =
        suggested(&project, &["--operators", "math", "--allow-write", folder.to_str().unwrap()]);
    let log = std::fs::read_to_string(folder.join("names")).unwrap();
    assert_eq!(BTreeSet::from_iter(log.lines()), ["right"].into());
    assert_says(
        text(&mutant(&report, "measure(name) * 2", "measure(name) / 2")["suggestion"], "code"),
        &["A.exact(\"right\")"],
    );
}

#[test]
fn no_value_of_an_environment_variable_gets_into_a_test_or_a_report() {
    let main = "static String header(int n) { return System.getenv(\"TOKEN\") + (n + 1); }
static String part(int n) { return System.getenv(\"TOKEN\").toUpperCase().substring(1) + (n + 2); }
static char[] letters(int n) { return (System.getenv(\"TOKEN\") + (n + 3)).toCharArray(); }
static void refuse(int n) { throw new IllegalStateException(System.getenv(\"TOKEN\") + (n + 4)); }
static long pin(int n) { return Long.parseLong(System.getenv(\"PIN\")) + n; }
static String hidden(int n) throws Exception { return System.class.getMethod(\"getenv\", String.class).invoke(null, \"TOKEN\") + \"\" + (n + 5); }
static String token() { return System.getenv(\"TOKEN\"); }
static int size(String s) { return s.equals(token()) ? s.length() + 6 : 0; }
static String plain(int n) { return \"n=\" + (n + 7); }";
    let mut project = Project::of(main, "@Test void f() { A.size(A.token()); }");
    project.environment.extend([("TOKEN", "xsesame".into()), ("PIN", "735911000".into())]);
    let report = suggested(&project, &["--operators", "math", "--budget", "60s"]);
    for (original, replacement) in [("n + 7", "n - 7"), ("s.length() + 6", "s.length() - 6")] {
        assert!(mutant(&report, original, replacement)["suggestion"].is_object(), "{report:#}");
    }
    let files = walkdir::WalkDir::new(project.root.join("target/peaberry")).into_iter().flatten();
    for file in files.filter(|it| it.file_type().is_file()) {
        let written = String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).to_lowercase();
        let leaks =
            |it: &&str| ["sesame", "'s', 'e', 's'", "73591"].iter().any(|part| it.contains(part));
        assert_eq!(Vec::from_iter(written.lines().filter(leaks)), [""; 0], "{file:?}");
    }
}

#[test]
fn a_hand_written_mutant_of_private_code_is_killed_through_its_caller() {
    let main = "private static int cap(int n) { return n > 41 ? 41 : n; }\npublic static String label(int n) { return \"n=\" + cap(n); }";
    let report = suggested(
        &Project::of(main, "@Test void f() { A.label(1); }"),
        &["--mutant", "A.java:2:? 41=>? 40"],
    );
    assert_says(
        text(&mutants(&report)[0]["suggestion"], "code"),
        &["assertEquals(\"n=41\", A.label(42));"],
    );
}

#[test]
fn tests_are_kept_apart_by_module() {
    let project = Fixture::unpack("maven-modules").project;
    let report = suggested(&project, &["--operators", "math"]);
    let file = &mutant(&report, "a / 2", "a * 2")["suggestion"]["file"];
    assert_eq!(file, "target/peaberry/tests/core/p/CalcSuggestedTest.java");
    suggest_in_place(&project, &[]);
    assert_says(&project.read("core/src/test/java/p/CalcSuggestedTest.java"), &["Calc.half("]);
}

#[test]
fn a_bad_budget_is_refused_before_anything_runs() {
    let project = Project::of("", "");
    for budget in ["soon", "0", "999y"] {
        assert_says(
            &project.expect(2, &["suggest", "--budget", budget]).err,
            &[budget, "90s or 5m"],
        );
    }
}

#[test]
fn an_interruption_keeps_the_tests_that_are_proved() {
    let main = "static int f(int n) { return n + 1; }\nstatic int g(int n) { return Integer.hashCode(n * 2) & 0; }";
    let project = Project::of(main, "@Test void f() { A.f(1); }");
    let mut child = project
        .command(&["suggest", "--operators", "math"])
        .stderr(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
    assert!(lines.by_ref().filter(|it| it.contains("Looking for tests")).nth(1).is_some());
    kill(Pid::from_raw(child.id() as i32), Signal::SIGINT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_says(&project.read(SUGGESTED), &["A.f(1)"]);
    assert!(mutant(&project.report(), "n + 1", "n - 1")["suggestion"].is_object());
}
