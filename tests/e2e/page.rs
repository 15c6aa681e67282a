//! The report page. This writes the pages, and `tests/page` reads them in Chromium.

use std::fs;

use peaberry::report::{Report, Sources, page};
use serde_json::{Value, json};

use crate::support::{Project, finish, mutant, repository, text};

/// With CRLF, a tab, and characters of two UTF-16 units before a span.
const MAIN: &str = "public static int add(int a, int b) { return a + b; }\r
public static boolean isAdult(int age) {\r
\t/* é😀 \u{1b} */ return age >= 18;\r
}\r
public static String greet(boolean loud, int n) {\r
  String text = \"\";\r
  if (loud && n > 0) {\r
    text = \"</script><img src=x onerror=alert(1)><!--\";\r
  }\r
  return text;\r
}";
const TEST: &str = "@Test void adds() { assertEquals(5, A.add(2, 3)); }
@Test void adults() { assertTrue(A.isAdult(30)); assertFalse(A.isAdult(3)); }
@Test void broken() { fail(); }";
const MARKUP: &str = "</script><img src=x onerror=alert(1)>";

/// The page of a record that differs from the real one.
fn variant(project: &Project, name: &str, change: impl FnOnce(&mut Value, &mut Sources)) {
    let mut sources = serde_json::from_str(&project.read("target/peaberry/sources.json")).unwrap();
    let mut record = project.report();
    change(&mut record, &mut sources);
    let mut report: Report = serde_json::from_value(record).unwrap();
    report.summarise();
    page::save(&project.root.join("target").join(name), &report, &sources).unwrap();
}

fn data_files(project: &Project) -> Vec<String> {
    let files = fs::read_dir(project.root.join("target/peaberry/page")).unwrap().flatten();
    files.map(|it| it.file_name().into_string().unwrap()).collect()
}

#[test]
fn the_page_shows_a_run_in_a_browser() {
    let project = Project::of(MAIN, TEST);
    project.class("Z", "static int twice(int a) { return a * 2; }");
    let operators = "relational,logical,math-operator,empty-block";
    let report = project.run(&["--operators", operators, "--skip-failing-tests"]);
    variant(&project, "unexplained", |record, _| {
        let survivors = record["mutants"].as_array_mut().unwrap().iter_mut();
        let unreached = survivors.filter(|it| it["stage"] == "unreached");
        unreached.zip(["reached", "infected"]).for_each(|(it, stage)| it["stage"] = stage.into());
    });

    let before = data_files(&project);
    project.write("target/peaberry/page/notes.js", "mine");
    let boundary = text(mutant(&report, "age >= 18", "age > 18"), "id");
    project.expect(0, &["explain", boundary]);
    project.expect(0, &["suggest", boundary]);
    let after = data_files(&project);
    assert!(before.iter().any(|it| !after.contains(it)), "no stale data went");
    assert_eq!(after.len(), before.len() + 1);
    assert_eq!(project.read("target/peaberry/page/notes.js"), "mine");

    variant(&project, "empty", |record, _| {
        (record["mutants"], record["merge_base"]) = (json!([]), "0123456789abcdef".into());
    });
    variant(&project, "partial", |record, _| {
        record["shard"] = json!({"number": 2, "count": 4, "run": "", "places": []});
        record["sample"] = json!({"size": 20, "population": 1500});
        record["flaky_tests"] = json!([{"name": MARKUP, "id": ""}]);
        record["not_mutated"] = json!([{"file": "Made.java", "reason": "it is generated"}]);
    });
    variant(&project, "many", |record, _| {
        let mut copies = vec![record["mutants"][0].clone(); 120];
        copies
            .iter_mut()
            .enumerate()
            .for_each(|(at, it)| it["file"] = format!("F{at}.java").into());
        record["mutants"] = copies.into();
    });
    variant(&project, "spans", |record, sources| {
        let file = format!("a b/#é&{MARKUP}.java");
        sources.insert(file.clone(), "one two three\rfour\nfive".into());
        let spans = [[1, 1, 1, 8], [1, 5, 1, 14], [1, 5, 1, 5], [1, 9, 3, 3], [3, 5, 3, 5]];
        for (at, [line, column, end_line, end_column]) in spans.into_iter().enumerate() {
            let changes = json!({
                "id": format!("span{at}"), "file": file, "module": MARKUP, "replacement": "X",
                "line": line, "column": column, "end_line": end_line, "end_column": end_column,
                "verdict": "killed", "stage": null, "killed_by": [format!("T#{MARKUP}")],
            });
            let entry = record["mutants"][at].as_object_mut().unwrap();
            entry.extend(changes.as_object().unwrap().clone());
        }
    });

    let ended = finish(project.tool("node").arg(repository("tests/page/page.test.js")));
    assert_eq!(ended.status, 0, "{}\n{}", ended.out, ended.err);
}
