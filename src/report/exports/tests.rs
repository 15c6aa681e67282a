//! What a small real run does not show: a project in a subfolder, an error, and the readers' limits.

use serde_json::{Value, json};

use crate::report::{Report, Sources, publish};

struct Published(tempfile::TempDir);

impl Published {
    /// Each mutant is on a line of its own, and has the given keys.
    fn new(folder: &str, count: usize, keys: impl Fn(usize) -> Value) -> Self {
        let entry = |index: usize| {
            let mut entry = json!({
                "id": format!("{index:016x}"), "file": format!("src/F{}.java", index / 1000),
                "line": index % 1000 + 1, "column": 8, "end_line": index % 1000 + 1, "end_column": 13,
                "start": 0, "end": 0, "original": "a + b", "replacement": "a - b",
                "description": "changed `+` to `-`", "class": "F", "method": "f", "descriptor": "()I",
                "operators": ["math"], "strong": false, "verdict": "survived", "stage": "infected",
            });
            entry.as_object_mut().unwrap().append(keys(index).as_object_mut().unwrap());
            serde_json::from_value(entry).unwrap()
        };
        let mutants = (0..count).map(entry).collect();
        let mut report = Report { format: 1, folder: folder.into(), mutants, ..Report::default() };
        report.summarise();
        let text = "return a + b;\r".repeat(1000);
        let firsts = report.mutants.iter().step_by(1000);
        let sources: Sources = firsts.map(|it| (it.file.clone(), text.clone())).collect();
        let out = tempfile::tempdir().unwrap();
        publish(out.path(), &report, &sources).unwrap();
        Self(out)
    }

    fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.text(name)).unwrap()
    }

    fn assert_valid(&self) {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/e2e/validate.js");
        let status = std::process::Command::new("node").arg(script).arg(self.0.path()).status();
        assert!(status.unwrap().success());
    }
}

#[test]
fn forges_get_paths_from_the_top_of_the_repository() {
    let [top, below] = ["", "my café/"].map(|it| Published::new(it, 1, |_| json!({})));
    let [first, second] = [&top, &below].map(|it| it.json("gl-code-quality-report.json")[0].take());
    assert_eq!(second["location"]["path"], "my café/src/F0.java");
    assert_ne!(first["fingerprint"], second["fingerprint"]);
    let run = &below.json("peaberry.sarif")["runs"][0];
    let place = &run["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "my%20caf%C3%A9/src/F0.java");
    assert_eq!(run["automationDetails"]["id"], "peaberry/my café/");
    let annotation = "::warning file=my café/src/F0.java,line=1,endLine=1,col=8,endColumn=12,";
    assert!(below.text("github-annotations.txt").starts_with(annotation));
    let summary = below.text("summary.md");
    assert!(summary.contains("`my café/src/F0.java:1`"), "{summary}");
    assert!(summary.contains("```diff\n- return a + b;\n+ return a - b;\n```"), "{summary}");
}

#[test]
fn an_error_is_shown_and_is_never_a_kill() {
    let error = json!({ "verdict": "error", "stage": null, "reason": "it died\n::error::<b>" });
    let out = Published::new("", 1, |_| error.clone());
    out.assert_valid();
    assert!(out.text("mutations.xml").contains(r#"detected="false" status="RUN_ERROR""#));
    let mutant = &out.json("mutation-report.json")["files"]["src/F0.java"]["mutants"][0];
    assert_eq!(mutant["status"], "RuntimeError");
    assert_eq!(
        out.json("peaberry.sarif")["runs"][0]["invocations"][0]["executionSuccessful"],
        false
    );
    let annotations = out.text("github-annotations.txt");
    assert!(annotations.starts_with("::error file=") && annotations.lines().count() == 1);
    assert!(out.text("summary.md").contains("has no verdict: `it died ::error::<b>`."));
}

#[test]
fn a_run_with_no_mutants_says_so() {
    let out = Published::new("", 0, |_| json!({}));
    out.assert_valid();
    assert!(out.text("summary.md").contains("There are no mutants"));
    assert_eq!(out.text("gl-code-quality-report.json"), "[]");
    assert_eq!(out.text("github-annotations.txt"), "");
    assert!(roxmltree::Document::parse(&out.text("mutations.xml")).is_ok());
    assert_eq!(out.text("mutants.csv").lines().count(), 1);
}

#[test]
fn a_large_run_keeps_within_githubs_limits_and_says_what_it_leaves_out() {
    let out = Published::new("", 6000, |_| json!({}));
    let run = &out.json("peaberry.sarif")["runs"][0];
    assert_eq!(run["results"].as_array().unwrap().len(), 5000);
    assert!(run["invocations"].to_string().contains("only in report.json: 1000."));
    let annotations = out.text("github-annotations.txt");
    assert_eq!(annotations.matches("::warning ").count(), 10);
    assert!((0..6).all(|it| annotations.contains(&format!("F{it}.java"))));
    assert!(annotations.contains("10 of 6000 survivors"));
    assert!(out.text("summary.md").contains("not shown here: 5970."));
    assert_eq!(out.json("gl-code-quality-report.json").as_array().unwrap().len(), 6000);
}

#[test]
fn long_code_fits_a_comment_and_a_cell() {
    let long = format!("{}\n", "😀".repeat(300)).repeat(60);
    let out = Published::new("", 30, |_| json!({ "original": long, "replacement": long }));
    let summary = out.text("summary.md");
    let shown = summary.matches("```diff").count();
    assert!(summary.len() < 65_536 && shown > 0);
    assert!(summary.contains(&format!("not shown here: {}.", 30 - shown)));
    assert!(out.text("mutants.csv").split(',').all(|it| it.encode_utf16().count() <= 32_767));
}
