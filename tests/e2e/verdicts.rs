//! Situations in which a shared JVM, or a careless judge, gives wrong verdicts.

use serde_json::{Value, json};

use crate::support::{CALC, CALC_TEST, Project, assert_says, finish, mutant, mutants, verdict};

const PIT: [&str; 2] = ["--operators", "pit"];

#[test]
fn a_test_that_never_reaches_the_mutant_kills_it_through_shared_state() {
    let project = Project::of(
        "static int mode;\nstatic void on() { mode = 1; }\nstatic void off() { mode = 0; }\nstatic void blink() { on(); off(); }",
        "@Test void blinks() { A.blink(); }",
    );
    project.test("BTest", "@Test void isOff() { assertEquals(0, A.mode); }");
    let report = project.run(&PIT);
    assert_eq!(mutant(&report, "off();", "")["killed_by"], json!(["p.BTest#isOff"]));
    assert_eq!(verdict(&report, "on();", ""), "survived");
}

#[test]
fn what_an_earlier_run_stored_does_not_hide_a_mutant() {
    let main = "static final Set<String> ALL = new HashSet<>();\nstatic void put(String s) { ALL.add(s); }\nstatic void register() { put(\"x\"); }";
    let report = Project::of(
        main,
        "@Test void registers() { A.register(); assertTrue(A.ALL.contains(\"x\")); }",
    )
    .run(&PIT);
    assert_eq!(verdict(&report, "put(\"x\");", ""), "killed");
}

#[test]
fn a_cache_that_cannot_be_put_back_is_found_by_its_counts() {
    let main = "static final Map<String, Integer> CACHE = new WeakHashMap<>();\nstatic int twice(int n) { return n * 2; }\nstatic int get() { if (!CACHE.containsKey(\"k\")) CACHE.put(\"k\", twice(4)); return CACHE.get(\"k\"); }";
    let report = Project::of(main, "@Test void gets() { assertEquals(8, A.get()); }").run(&PIT);
    assert_eq!(verdict(&report, "n * 2", "n / 2"), "killed");
    assert_eq!(verdict(&report, "!CACHE.containsKey(\"k\")", "CACHE.containsKey(\"k\")"), "killed");
}

#[test]
fn a_mutant_that_is_consistent_with_its_own_initialiser_survives() {
    let main = "static int hash(int n) { return n + 3; }\nstatic final Set<Integer> SEEN = Set.of(hash(1));\nstatic boolean knows(int n) { return SEEN.contains(hash(n)); }";
    let report = Project::of(main, "@Test void knows() { assertTrue(A.knows(1)); }").run(&PIT);
    assert_eq!(verdict(&report, "n + 3", "n - 3"), "survived");
}

#[test]
fn locale_streams_files_and_interrupts_do_not_outlive_a_mutant() {
    let main = "static void tidy(int n) throws Exception {\nif (n > 1) Locale.setDefault(Locale.GERMANY);\nif (n > 1 + 0 * n) Files.writeString(Path.of(\"left\"), \"\");\nif (1 < n) { System.setIn(null); Thread.currentThread().interrupt(); } }\nstatic int size(int n) { return n + 7; }";
    let test = "@Test void isClean() throws Exception { assertEquals(\"1.5\", String.format(\"%.1f\", 1.5)); assertFalse(Thread.interrupted() || System.in == null || Files.exists(Path.of(\"left\"))); A.size(1); A.tidy(1); }";
    let report = Project::of(main, test).run(&["--operators", "pit", "--jobs", "1"]);
    assert!(mutants(&report).iter().all(|it| it["verdict"] == "survived"), "{report:#}");
}

#[test]
fn nested_dynamic_and_one_instance_tests_kill() {
    let project = Project::of(
        "static int a(int n) { return n + 1; }\nstatic int b(int n) { return n + 2; }\nstatic int c(int n) { return n + 3; }\nstatic int d(int n) { return n + 4; }",
        "@Nested class Inner { @Test void a() { assertEquals(1, A.a(0)); } }
         @TestFactory List<DynamicTest> b() { return List.of(DynamicTest.dynamicTest(\"b\", () -> assertEquals(2, A.b(0)))); }
         @AfterAll static void d() { assertEquals(4, A.d(0)); }
         @Nested @TestInstance(TestInstance.Lifecycle.PER_CLASS) @TestMethodOrder(MethodOrderer.MethodName.class) class Shared {
           int kept; @Test void first() { kept = A.c(0); } @Test void second() { assertEquals(3, kept); } }",
    );
    assert!(mutants(&project.run(&PIT)).iter().all(|it| it["verdict"] == "killed"));
}

#[test]
fn a_flaky_test_is_named_and_kills_nothing() {
    // The count lies outside all that is put back, so this fails every third time, and never at first.
    let project = Project::of(
        CALC,
        "@Test void wavers() throws Exception { A.add(2, 3); Path count = Path.of(System.getenv(\"COUNT\")); Files.writeString(count, \"x\", StandardOpenOption.CREATE, StandardOpenOption.APPEND); assertNotEquals(0, Files.size(count) % 3); }",
    );
    project.test("BTest", "@Test void isSteady() { A.add(2, 3); }");
    let shared = project.outside("shared");
    std::fs::create_dir(&shared).unwrap();
    let ended = finish(
        project
            .command(&["run", "--operators", "AOR", "--allow-write", shared.to_str().unwrap()])
            .env("COUNT", shared.join("count")),
    );
    assert_says(&ended.out, &["Flaky, so left out: p.ATest#wavers"]);
    assert!(mutants(&project.report()).iter().all(|it| it["verdict"] == "survived"));
}

#[test]
fn tests_that_bind_one_port_never_kill_by_colliding() {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let test = |call: &str| {
        format!(
            "@Test void serves() throws Exception {{ try (var socket = new java.net.ServerSocket({port}, 1, java.net.InetAddress.getLoopbackAddress())) {{ Thread.sleep(30); {call}; }} }}"
        )
    };
    let project = Project::of(
        "static int add(int a, int b) { return a + b; }\nstatic int mix(int a, int b) { return a * b - a * 3 + b * 5; }",
        &test("A.mix(7, 2)"),
    );
    project.test("BTest", &test("A.mix(9, 4); assertEquals(5, A.add(2, 3))"));
    for mutant in mutants(&project.run(&["--operators", "AOR", "--jobs", "4"])) {
        assert_eq!(
            mutant["verdict"],
            if mutant["method"] == "add" { "killed" } else { "survived" },
            "{mutant}"
        );
    }
}

#[test]
fn a_slower_mutant_survives_while_deadlock_halt_and_floods_are_detected() {
    let main = "static void nap(int ms) throws Exception { Thread.sleep(ms / 50); }
        static void stop(int n) { if (n > 1) Runtime.getRuntime().halt(0); }
        static void shout(int m) { while (m > 1) { System.out.println(\"flood\"); } }
        static void lock(int k) throws Exception { if (k > 1) Thread.currentThread().join(); }";
    let project = Project::of(
        main,
        "@Test void naps() throws Exception { A.nap(50); } @Test void stops() { A.stop(1); } @Test void shouts() { A.shout(1); } @Test void locks() throws Exception { A.lock(1); }",
    );
    let report = project.run(&["--operators", "math,conditional-boundary", "--jobs", "4"]);
    assert_eq!(verdict(&report, "ms / 50", "ms * 50"), "survived");
    assert_eq!(verdict(&report, "n > 1", "n >= 1"), "killed");
    assert_eq!(verdict(&report, "m > 1", "m >= 1"), "timeout");
    assert_eq!(verdict(&report, "k > 1", "k >= 1"), "timeout");
}

#[test]
fn the_matrix_has_every_killer_and_the_tests_that_kill_nothing() {
    let project = Project::of(
        CALC,
        &format!(
            "{CALC_TEST} @Test void again() {{ assertEquals(9, A.add(4, 5)); }} @Test void idles() {{ A.add(1, 1); }}"
        ),
    );
    project.run(&["--operators", "math", "--matrix"]);
    let matrix: Value = serde_json::from_str(&project.read("target/peaberry/matrix.json")).unwrap();
    assert_eq!(matrix["mutants"][0]["killed_by"], json!(["p.ATest#adds", "p.ATest#again"]));
    assert_eq!(matrix["mutants"][0]["reached_by"].as_array().unwrap().len(), 3);
    assert_eq!(matrix["tests_that_kill_nothing"], json!(["p.ATest#idles"]));
}

#[test]
fn failing_tests_stop_the_run_unless_they_are_skipped() {
    let project = Project::of(
        CALC,
        "@Test void broken() { assertEquals(6, A.add(2, 3)); } @Test void idles() { A.add(1, 1); }",
    );
    assert_says(
        &project.expect(3, &["run"]).err,
        &["p.ATest#broken", "expected: <6>", "--skip-failing-tests"],
    );
    let report = project.run(&["--operators", "math", "--skip-failing-tests"]);
    assert_eq!(report["failing_tests"][0]["name"], "p.ATest#broken");
    assert_eq!(verdict(&report, "a + b", "a - b"), "survived");
    project.expect(0, &["verify"]);
}

#[test]
fn verify_finds_a_wrong_verdict_and_redoes_a_stale_run() {
    let project = Project::of(CALC, CALC_TEST);
    let mut report = project.run(&["--operators", "math"]);
    report["mutants"][0]["verdict"] = "survived".into();
    project.write("target/peaberry/report.json", report.to_string());
    assert_says(
        &project.expect(4, &["verify"]).out,
        &["run:    survived", "verify: killed, as p.ATest#adds"],
    );
    project.class("A", &format!("// changed\n{CALC}"));
    assert_says(&project.expect(0, &["verify"]).out, &["Replayed 1 verdicts", "1 agree"]);
}

#[test]
fn a_slow_loop_that_repeats_its_state_ends_before_its_time_is_up() {
    let main = "static String wrap(String text, int width) { StringBuilder out = new StringBuilder();\nwhile (!text.isEmpty()) { out.append(text.repeat(20000).length());\ntext = text.substring(width - 1 == 0 ? 1 : 0); }\nreturn out.toString(); }";
    let test = "@Test void wraps() { assertEquals(\"4000020000\", A.wrap(\"ab\", 1)); }";
    let report = Project::of(main, test).run(&["--operators", "math"]);
    assert_says(
        mutant(&report, "width - 1", "width + 1")["reason"].as_str().unwrap(),
        &["repeated its state"],
    );
}

#[test]
fn a_slow_loop_that_runs_out_of_time_costs_no_jvm() {
    let main = "static int count(int n) { int turns = 0; byte[] work = new byte[1 << 20];
        for (int i = 0; i != n; i = i + 1) { Arrays.fill(work, (byte) turns++); }
        return turns; }";
    let project = Project::of(main, "@Test void counts() { assertEquals(2, A.count(2)); }");
    let ended = project.expect(0, &["run", "--operators", "math", "--timings"]);
    assert_says(&ended.out, &["1 timed out", "mutants that ran out of time"]);
    assert!(!ended.out.contains("replaced workers"), "{}", ended.out);
}

#[test]
fn a_runner_that_is_slow_to_pick_methods_has_its_class_run_whole() {
    let sums: String =
        (1..=12).map(|n| format!("static int f{n}(int a) {{ return a + {n}; }}\n")).collect();
    let project = Project::empty();
    let picks = project.outside("picks");
    std::fs::create_dir(&picks).unwrap();
    let tests = (1..=12)
        .map(|n| format!("@Test public void t{n}() {{ Assert.assertEquals({n}, A.f{n}(0)); }}"));
    let test = format!(
        "package p; import org.junit.*; import org.junit.runner.manipulation.*;
         @org.junit.runner.RunWith(ATest.Slow.class) public class ATest {{ {}
           public static class Slow extends org.junit.runners.BlockJUnit4ClassRunner {{
             public Slow(Class<?> type) throws Exception {{ super(type); }}
             @Override public void filter(Filter filter) throws NoTestsRemainException {{
               try {{ java.io.File.createTempFile(\"pick\", null, new java.io.File({picks:?})); Thread.sleep(500); }}
               catch (Exception e) {{ throw new IllegalStateException(e); }}
               super.filter(filter);
             }} }} }}",
        tests.collect::<String>()
    );
    project.class("A", &sums).write("src/test/java/p/ATest.java", test);
    let options = ["--operators", "math", "--jobs", "1", "--allow-write", picks.to_str().unwrap()];
    let report = project.run(&options);
    for n in 1..=12 {
        let killers = &mutant(&report, &format!("a + {n}"), &format!("a - {n}"))["killed_by"];
        assert_eq!(killers, &json!([format!("p.ATest#t{n}")]));
    }
    assert!((1..12).contains(&std::fs::read_dir(&picks).unwrap().count()));
}

#[test]
fn a_loop_that_only_seems_to_repeat_is_no_timeout() {
    let main = "static long now() { return System.nanoTime(); }
static void spin(long end, int n) { end += (n - 1) * 20_000_000L; while (now() < end) { } }
static void pad(StringBuilder out, int n) { while (out.length() < (n - 2) * 50_000) out.append(' '); }
static void drain(Iterator<?> all, int n) { while (n - 3 != 0 && all.hasNext()) all.next(); }
static int count(int n) { int i = 0; while (i < 40) i++; return i; }
static void again(int n) { for (int k = 0; k < (n - 4) * 2000; k++) count(1); }";
    let test = "@Test void ends() { A.spin(A.now(), 1); A.pad(new StringBuilder(), 2); A.again(4);
        A.drain(java.util.stream.Stream.generate(() -> 1).limit(90_000).iterator(), 3); }";
    let report = Project::of(main, test).run(&["--operators", "math"]);
    for n in 1..=4 {
        assert_eq!(verdict(&report, &format!("n - {n}"), &format!("n + {n}")), "survived");
    }
}

#[test]
fn a_test_that_loops_is_put_off_and_still_gets_its_whole_budget() {
    let main = "static long down(long n) { long turns = 0; while (n > 0) { n = n - 1; turns++; } return turns; }
                static long slow(long n) { long sum = 0; for (long i = 0; i < n * 1; i++) sum = i; return Math.min(sum, 0); }
                static int step(int a) { return a + 300000; }";
    let tests = "@Test void a() { assertEquals(3, A.down(3)); } @Test void b() { assertEquals(2, A.down(2)); }
                 @Test void c() { assertEquals(0, A.slow(Math.abs(A.step(-300000)))); }
                 @Test void d() { assertEquals(0, A.slow(Math.abs(A.step(-300000)))); }";
    let report = Project::of(main, tests).run(&["--operators", "math"]);
    assert_eq!(verdict(&report, "n - 1", "n + 1"), "timeout");
    // Its 600,000 iterations are more than a test gets at first.
    assert_eq!(verdict(&report, "a + 300000", "a - 300000"), "survived");
}

#[test]
fn code_that_many_threads_run_is_not_taken_to_run_once() {
    let test = |n| {
        format!(
            "@Test void t{n}() throws Exception {{
                Thread[] all = new Thread[4];
                for (int i = 0; i < 4; i++) (all[i] = new Thread(() -> {{ for (int k = 0; k < 50_000; k++) A.add(k, 1); }})).start();
                for (Thread it : all) it.join();
                assertEquals(5, A.add(2, 3)); }}"
        )
    };
    let project = Project::of(crate::support::CALC, &(0..6).map(test).collect::<String>());
    let out = project.expect(0, &["run", "--operators", "math", "--timings"]).out;
    assert!(out.contains("mutants in a warm worker") && out.contains("1 killed"), "{out}");
}

#[test]
fn a_long_test_judges_what_only_its_end_shows_and_leaves_later_tests_their_coverage() {
    let main = "static int count(int n) { int last = 0; for (int i = 0; i < n; i++) last = i; return Math.min(last, 1_000_000_000); }
                static boolean isLate(int i) { return i > 1_000_000_000; }
                static boolean isEarly(int i) { return i < 7; }";
    let project = Project::of(
        main,
        "@Test void counts() { int last = A.count(1_000_000_001), late = 0;
           for (int i = last - 5_000_000; i <= last; i++) late += A.isLate(i) ? 1 : 0;
           assertEquals(0, late); }",
    );
    project.test("BTest", "@Test void isQuick() { A.isLate(3); assertFalse(A.isEarly(7)); }");
    let report = project.run(&["--operators", "conditional-boundary"]);
    let late = mutant(&report, "i > 1_000_000_000", "i >= 1_000_000_000");
    assert_eq!(late["killed_by"], json!(["p.ATest#counts"]));
    assert_eq!(mutant(&report, "i < 7", "i <= 7")["killed_by"], json!(["p.BTest#isQuick"]));
    let survivor = mutant(&report, "i < n", "i <= n");
    assert_eq!(
        (&survivor["verdict"], &survivor["reached_by"][0]),
        (&json!("survived"), &json!("p.ATest#counts"))
    );
    assert_eq!(survivor["reaching_tests"], 1);
}

#[test]
fn state_that_goes_by_the_thread_is_no_trace_of_a_survivor() {
    let main = "static final long[] LAST = new long[1];
                static int add(int a, int b) { LAST[0] = Thread.currentThread().getId(); return a + b; }";
    let project = Project::of(main, "@Test void adds() { A.add(2, 3); }");
    let out = project.expect(0, &["run", "--operators", "math", "--timings"]).out;
    assert!(out.contains("1 survived") && !out.contains("mutants in a new"), "{out}");
}
