//! Each mistake gets its exit status, its cause and the next step.

use crate::support::{CALC, CALC_TEST, Project, assert_says, finish};

#[test]
fn wrong_arguments_and_configuration_are_named() {
    let project = Project::of(CALC, CALC_TEST);
    assert_says(
        &project.expect(2, &["run", "--operators", "textbok"]).err,
        &["`textbok`", "Did you mean `textbook`"],
    );
    assert_says(
        &project.expect(2, &["run", "--target", "A#ad"]).err,
        &["`A#ad` matches nothing", "`add`"],
    );
    assert_says(&project.expect(2, &["run", "--classpath", "no.jar"]).err, &["no.jar"]);
    assert_says(&project.expect(2, &["show", "zz"]).err, &["`zz`", "peaberry list"]);
    project.write("peaberry.toml", "job = 2\n");
    assert_says(
        &project.expect(2, &["run"]).err,
        &["peaberry.toml", "line 1", "unknown field `job`", "`jobs`"],
    );
}

#[test]
fn a_folder_that_is_no_project_is_left_alone() {
    let project = Project::empty();
    assert_says(&project.expect(2, &["run"]).err, &["not a Java project", "-C"]);
    assert_eq!(std::fs::read_dir(&project.root).unwrap().count(), 0);
}

#[test]
fn missing_tools_are_named() {
    let project = Project::copy_of("examples/shop");
    let no_jdk = finish(project.command(&["run"]).env("PATH", "").env_remove("JAVA_HOME"));
    assert_says(&no_jdk.err, &["no JDK", "JAVA_HOME"]);
    let javac = which::which("javac").unwrap().canonicalize().unwrap();
    let no_maven = finish(project.command(&["run"]).env("PATH", javac.parent().unwrap()));
    assert_says(&no_maven.err, &["Maven is not installed"]);
    assert_eq!((no_jdk.status, no_maven.status), (2, 2));
}

#[test]
fn code_that_does_not_compile_and_suites_with_no_tests_are_the_projects_fault() {
    assert_says(
        &Project::of("int f() { return missing; }", "").expect(3, &["run"]).err,
        &["A.java:2", "cannot find symbol"],
    );
    assert_says(
        &Project::of(CALC, "@Test @Disabled void off() {}").expect(3, &["run"]).err,
        &["no test ran"],
    );
}

#[test]
fn a_file_nested_past_the_limit_is_refused_by_name() {
    let project =
        Project::of(&format!("static int f(int a) {{ return a{}; }}", "+a".repeat(10_500)), "");
    assert_says(&project.expect(3, &["list"]).err, &["A.java", "10000 levels"]);
}

#[test]
fn hand_written_mutants_that_cannot_be_used_say_why() {
    let project = Project::of(CALC, CALC_TEST);
    assert_says(
        &project.expect(2, &["run", "--mutant", "A.java:2:a * b=>0"]).err,
        &["does not hold `a * b`"],
    );
    assert_says(
        &project.expect(2, &["run", "--mutant", "A.java:2:a + b=>c"]).err,
        &["does not compile", "cannot find symbol"],
    );
    project.write(
        "old.patch",
        "--- a/src/main/java/p/A.java\n+++ b/src/main/java/p/A.java\n@@ -2 +2 @@\n-gone\n+new\n",
    );
    assert_says(
        &project.expect(2, &["run", "--mutant", "old.patch"]).err,
        &["old.patch", "does not apply"],
    );
}
