//! Which mutants there are: targets, configuration, acceptance, samples and hand-written ones.

use serde_json::Value;

use crate::support::{CALC, CALC_TEST, Project, assert_says, mutant, mutants, text};

fn column(report: &Value, key: &str) -> Vec<String> {
    mutants(report).iter().map(|it| text(it, key).to_owned()).collect()
}

#[test]
fn targets_exclusions_and_configuration_choose_the_code() {
    let project = Project::of(
        "int a(int n) { return n + 1; }\nint b(int n) { return n + 2; }\nclass In { int c(int n) { return n + 3; } }",
        "",
    );
    project
        .class("B", "int d(int n) { return n + 4; }")
        .write("peaberry.toml", "\u{feff}operators = \"math\"\r\ntarget = [\"B\"]\r\n");
    let methods = |options: &[&str]| column(&project.list(options), "method").concat();
    assert_eq!(methods(&[]), "d");
    assert_eq!(methods(&["--target", "p.A#b", "--target", "B.java"]), "bd");
    assert_eq!(methods(&["--target", "p.*In"]), "c");
    assert_eq!(methods(&["--target", "A", "--exclude", "*#a"]), "bc");
}

#[test]
fn ids_stay_when_other_lines_and_line_endings_change() {
    let project = Project::of("int f(int n) {\nn = n + 1;\nn = n + 1;\nreturn n; }", "");
    let before = column(&project.list(&["--operators", "math"]), "id");
    project.class("A", "int g(int n) { return n + 1; }\r\nint f(int n) {\r\nint m = n + 1;\r\n\tn = n + 1;\r\n\tn = n + 1;\r\nreturn m; }");
    assert_eq!(column(&project.list(&["--operators", "math"]), "id")[2..], before);
}

#[test]
fn accepted_mutants_and_noise_stay_listed_with_their_reasons() {
    let main = "int a(int n) { return n + 1; } // peaberry ignore math: only a hint
        // peaberry ignore: old code
        int b(int n) {
          return n + 2; }
        @interface DoNotMutate {} @DoNotMutate int c(int n) { return n + 3; }
        void d(int n) { java.util.logging.Logger.getGlobal().info(\"\" + (n + 4)); new ArrayList<>(n + 5); }
        int e(int n) { return n + 6; } // peaberry ignore ROR: gone";
    let project = Project::of(main, "");
    let report = project.list(&[]);
    let reasons: Vec<_> = (1..=6)
        .map(|n| text(mutant(&report, &format!("n + {n}"), &format!("n - {n}")), "reason"))
        .collect();
    assert_eq!(
        reasons,
        [
            "only a hint",
            "old code",
            "annotated with @DoNotMutate",
            "in a logging call",
            "in a capacity hint",
            ""
        ]
    );
    assert_eq!(text(mutant(&report, "n + 1", "0"), "reason"), "");
    assert_says(&project.expect(0, &["list"]).err, &["A.java:8", "matches no mutant"]);
}

#[test]
fn a_sample_follows_its_seed_and_its_score_has_an_interval() {
    let project = Project::of(CALC, CALC_TEST);
    let drawn = |seed| {
        column(&project.list(&["--operators", "all", "--sample", "8", "--seed", seed]), "id")
    };
    let report = project.run(&["--operators", "all", "--sample", "8", "--seed", "1"]);
    assert!(
        column(&report, "id") == drawn("1") && drawn("1") != drawn("2") && drawn("2").len() == 8
    );
    assert!(report["summary"]["score_interval"][0].as_f64() < report["summary"]["score"].as_f64());
}

#[test]
fn no_strong_keeps_a_mutant_that_a_weak_operator_also_makes() {
    let project = Project::of(CALC, "");
    assert_eq!(mutant(&project.list(&["--operators", "faults"]), "a + b", "0")["strong"], true);
    assert_eq!(
        column(&project.list(&["--operators", "faults", "--no-strong"]), "replacement"),
        ["a - b"]
    );
}

#[test]
fn hand_written_mutants_run_alone_like_any_other() {
    let project = Project::of(CALC, CALC_TEST);
    project.write("edits/one.patch", format!("--- a/src/main/java/p/A.java\r\n+++ b/src/main/java/p/A.java\r\n@@ -2 +2 @@\r\n-{CALC}\r\n+{}\r\n", CALC.replace("a + b", "a * b - 1")));
    let report =
        project.run(&["--mutant", "edits", "--mutant", "src/main/java/p/A.java:2:a + b=>a - b"]);
    assert_eq!(column(&report, "verdict"), ["killed", "survived"]);
    assert_says(
        &project.expect(0, &["show", text(&mutants(&report)[1], "id")]).out,
        &["hand-written", "+static int add(int a, int b) { return a * b - 1; }"],
    );
    assert_says(&project.expect(0, &["verify"]).out, &["2 agree"]);
}
