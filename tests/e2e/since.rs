//! `--since` chooses the mutants of a change.

use std::collections::BTreeSet;
use std::fs;

use crate::support::{CALC, CALC_TEST, Project, assert_says, mutants, text};

const A: &str = "src/main/java/p/A.java";
const A_TEST: &str = "src/test/java/p/ATest.java";

/// On a branch of a repository, where each method has one mutant and one test.
fn branched() -> Project {
    let method = |name| format!("static int {name}(int a) {{\n return a + 1;\n}}\n");
    let test = |name| format!("@Test void {name}() {{\n assertEquals(3, A.{name}(2));\n}}\n");
    let project = Project::of(&["f", "g"].map(method).concat(), &["f", "g"].map(test).concat());
    project.class("B", &format!("{}static int outer() {{ return h(2); }}", method("h")));
    project.test("BTest", "@Test void h() { assertEquals(3, B.outer()); }");
    project.commit().git(&["checkout", "-b", "work"]);
    project
}

fn methods(project: &Project) -> String {
    let report = project.list(&["--operators", "math", "--since", "main"]);
    let names: BTreeSet<_> = mutants(&report).iter().map(|it| text(it, "method")).collect();
    Vec::from_iter(names).join(" ")
}

#[test]
fn lines_count_that_changed_since_the_merge_base_committed_or_not() {
    let project = branched();
    project.git(&["checkout", "main"]).edit("src/main/java/p/B.java", "a + 1", "1 + a").commit();
    project.git(&["checkout", "work"]).write(A, project.read(A).replace('\n', "\r\n")).commit();
    let ended = project.expect(0, &["run", "--since", "main", "--min-score", "100"]);
    assert_says(&ended.out, &["have no mutants"]);

    project.edit(A, "g(int a) {\r\n return a + 1", "g(int a) {\r\n return 1 + a").commit();
    project.class("Né", "int k(int a) { return a * 2; }");
    // It is moved behind git's back, and only one of its lines is new.
    let moved = project.read("src/main/java/p/B.java").replace("h(2)", "h(4 / 2)");
    fs::remove_file(project.root.join("src/main/java/p/B.java")).unwrap();
    project.write("src/main/java/other/B.java", moved);
    let report = project.run(&["--operators", "math", "--since", "main"]);
    let found = mutants(&report).iter().map(|it| [text(it, "method"), text(it, "verdict")]);
    assert_eq!(Vec::from_iter(found), [["outer", "killed"], ["g", "killed"], ["k", "survived"]]);
}

#[test]
fn what_changed_and_deleted_tests_reach_counts() {
    let project = branched();
    assert_eq!(methods(project.edit(A_TEST, "3, A.f(2)", "4, A.f(3)")), "f");
    assert_eq!(methods(project.edit(A_TEST, "@Test void g", "@Disabled\n@Test void g")), "f g");
    project.git(&["checkout", "."]).git(&["rm", "src/test/java/p/BTest.java"]);
    assert_eq!(methods(project.edit(A_TEST, "assertEquals(3, A.g(2));", "")), "g h");
}

#[test]
fn an_old_test_that_no_longer_compiles_counts_by_the_names_in_it() {
    let project = branched();
    project.edit(A, "int f(", "int renamed(");
    project.test("ATest", "@Test void nothing() {}");
    assert_eq!(methods(&project), "g");
}

#[test]
fn a_change_is_followed_across_modules_and_from_a_subfolder() {
    let project = Project::empty();
    let pom = fs::read_to_string(crate::support::repository("examples/shop/pom.xml")).unwrap();
    let parent = "<groupId>g</groupId><artifactId>all</artifactId><version>1</version>";
    let inherited = &pom[pom.find("<properties>").unwrap()..];
    let start = "<project><modelVersion>4.0.0</modelVersion>";
    project.write("app/pom.xml", format!("{start}{parent}<packaging>pom</packaging><modules><module>a</module><module>b</module></modules>{inherited}"));
    let on_a = "<dependencies><dependency><groupId>g</groupId><artifactId>a</artifactId><version>1</version></dependency></dependencies>";
    for (name, more) in [("a", ""), ("b", on_a)] {
        project.write(
            format!("app/{name}/pom.xml"),
            format!(
                "{start}<parent>{parent}</parent><artifactId>{name}</artifactId>{more}</project>"
            ),
        );
    }
    project.write(
        "app/a/src/main/java/A.java",
        format!("class A {{ {CALC}\nint other(int a) {{ return a - 1; }} }}"),
    );
    project.write("app/b/src/main/java/B.java", "class B { int f(int a) { return a * 2; } }");
    let test = "app/b/src/test/java/ATest.java";
    project.write(test, format!("import org.junit.jupiter.api.*; import static org.junit.jupiter.api.Assertions.*;\nclass ATest {{\n{CALC_TEST}\n}}")).commit();
    project.edit(test, "5, A.add(2, 3)", "2, A.add(2, 0)").edit(
        "app/b/src/main/java/B.java",
        "2",
        "3",
    );
    let report = project.run(&[
        "-C",
        "app",
        "--out",
        "target/peaberry",
        "--operators",
        "math",
        "--since",
        "HEAD",
    ]);
    let found = mutants(&report).iter().map(|it| [text(it, "original"), text(it, "stage")]);
    assert_eq!(Vec::from_iter(found), [["a + b", "uninfected"], ["a * 3", "unreached"]]);
    assert_eq!(report["folder"], "app/");
}

#[test]
fn what_git_cannot_compare_gets_its_remedy() {
    let since = |project: &Project, name| project.expect(2, &["run", "--since", name]).err;
    assert_says(&since(&Project::of(CALC, CALC_TEST), "main"), &["needs a git repository"]);
    let origin = branched();
    assert_says(&since(&origin, "mian"), &["`mian`", "Did you mean `main`?", "fetch"]);
    assert_says(&origin.expect(2, &["run", "--since=--output=x"]).err, &["knows no branch"]);
    origin.write("a", "").commit().git(&["checkout", "main"]).write("b", "").commit();
    let (clone, address) = (Project::empty(), format!("file://{}", origin.root.display()));
    clone.git(&["clone", "--depth=1", "--no-single-branch", "-b", "work", &address, "."]);
    assert_says(&since(&clone, "origin/main"), &["shallow", "--unshallow", "GIT_DEPTH"]);
}
