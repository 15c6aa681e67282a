//! The projects in `tests/cases`, whose answers are known.

use serde_json::Value;

use crate::support::{Project, assert_says, edited, mutant, mutants, text};

/// The rows of a table, each with the mutant that it describes, give or take spaces and parentheses.
fn rows<'a>(project: &Project, table: &str, report: &'a Value) -> Vec<(Vec<String>, &'a Value)> {
    let bare = |code: &str| code.replace([' ', '(', ')'], "");
    let row = |line: &str| {
        let cells: Vec<_> = line.split('\t').map(str::to_owned).collect();
        let mut lines: Vec<_> =
            project.read(&cells[0]).split_inclusive('\n').map(str::to_owned).collect();
        let changed = &mut lines[cells[1].parse::<usize>().unwrap() - 1];
        *changed = changed.replacen(&cells[2], &cells[3], 1);
        let wanted = bare(&lines.concat());
        let same = mutants(report).iter().filter(|it| {
            it["file"] == cells[0] && bare(&String::from_utf8_lossy(&edited(project, it))) == wanted
        });
        let best = same.max_by_key(|it| {
            it["operators"].as_array().unwrap().contains(&cells[4].as_str().into())
        });
        (cells, best.unwrap_or_else(|| panic!("no mutant for: {line}")))
    };
    project.read(table).lines().skip(1).map(row).collect()
}

#[test]
fn every_seed_mutant_is_listed_under_its_operator() {
    let project = Project::copy_of("tests/cases/seeds");
    let report = project.list(&["--operators", "textbook,faults"]);
    for (row, mutant) in rows(&project, "mutants.tsv", &report) {
        assert!(
            mutant["operators"].as_array().unwrap().contains(&row[4].as_str().into()),
            "{row:?}: {mutant}"
        );
    }
    let emptied = |method: &str| {
        mutants(&report).iter().any(|it| it["method"] == method && it["replacement"] == "{ }")
    };
    assert!(emptied("sum") && !emptied("choose"));
}

#[test]
fn survivors_get_the_stage_at_which_they_stopped() {
    let project = Project::copy_of("tests/cases/seeds");
    project.expect(0, &["explain", "--operators", "AOR,ROR"]);
    let report = project.report();
    for (row, mutant) in rows(&project, "stages.tsv", &report) {
        assert_eq!(mutant["stage"].as_str().unwrap_or(text(mutant, "verdict")), row[4], "{row:?}");
    }
    let specification = &mutant(&report, "0 - x", "0")["specification"];
    assert_eq!(
        ["reach", "infect", "propagate"].map(|it| text(specification, it)),
        ["x < 0", "x != 0", "x % 2 != 0"]
    );
    assert_eq!(
        ["weak_input", "strong_input"].map(|it| text(&specification[it], "x")),
        ["-2", "-1"]
    );
    assert_says(
        &project.read("target/peaberry/explain.md"),
        &[
            "- **Strong input:** `x = -1`",
            "No test can kill it. The versions differ only if `a == b`",
        ],
    );
}

fn runtime_traps_hold(options: &[&str]) {
    let project = Project::copy_of("tests/cases/runtime");
    let report = project.run(&[&["--operators", "pit"], options].concat());
    for (row, mutant) in rows(&project, "expected.tsv", &report) {
        assert_eq!(
            matches!(text(mutant, "verdict"), "killed" | "timeout"),
            row[4] == "detected",
            "{row:?}: {mutant}"
        );
    }
}

#[test]
fn runtime_traps_hold_with_one_worker() {
    runtime_traps_hold(&["--jobs", "1"]);
}

#[test]
fn runtime_traps_hold_with_four_workers_in_a_shuffled_order() {
    runtime_traps_hold(&["--jobs", "4", "--shuffle", "7"]);
}

#[test]
fn language_traps_pass_woven_and_agree_with_real_edits() {
    let project = Project::copy_of("tests/cases/language");
    project.run(&["--operators", "pit"]);
    assert_says(&project.expect(0, &["verify", "--sample", "12"]).out, &["12 agree"]);
}
