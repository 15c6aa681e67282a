//! `init`: PIT's settings from real builds, and the CI jobs under gitlab-ci-local and actionlint.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::fixture::{Fixture, installed};
use crate::support::{
    CALC, CALC_TEST, Ended, Project, assert_says, finish, mutant, mutants, repository, text,
};

const BINARY: &str = env!("CARGO_BIN_EXE_peaberry");
const SOURCE: &str = "https://git.example/${GROUP}/it's peaberry.git#v1";

/// Its script runs before Peaberry's jobs too, and spares them a cold cache.
const INCLUDED: &str = concat!(
    "stages: [make, verify]\nbefore_script:\n  - kept=target/${CI_JOB_NAME%-shard*}-cache\n",
    "  - mkdir -p $kept\n  - ln -s '",
    env!("CARGO_TARGET_TMPDIR"),
    "'/cache/{java,jars} $kept\n"
);

fn init(project: &Project, options: &[&str]) -> String {
    let ended = finish(&mut project.command(&[&["init"], options].concat()));
    assert_eq!(ended.status, 0, "{}", ended.err);
    ended.out
}

fn keys(project: &Project) -> Value {
    toml::from_str(&project.read("peaberry.toml")).unwrap()
}

/// A repository with a plain project in a folder of it.
fn repository_with(folder: &str) -> Project {
    let mut project = Project::of(CALC, CALC_TEST);
    // gitlab-ci-local does not quote the path of the repository.
    let root = project.outside("repository");
    fs::create_dir_all(root.join(folder)).unwrap();
    fs::rename(project.root.join("src"), root.join(folder).join("src")).unwrap();
    project.root = root;
    project.git(&["init", "--quiet", "--initial-branch", "main"]);
    project.write(".git/info/exclude", ".gitlab-ci-local/\n");
    project
}

/// The shell executor pulls no image, and no test includes a remote file, so it fetches nothing.
fn gitlab(project: &Project, arguments: &[&str]) -> Ended {
    let mut runner =
        project.tool(repository("node_modules/.bin/gitlab-ci-local").to_str().unwrap());
    runner.args(["--force-shell-executor", "--shell-isolation", "--no-color"]).args(arguments);
    runner.args(["--variable", "CI_DEFAULT_BRANCH=main"]);
    finish(runner.env("TMPDIR", project.outside("tmp")))
}

fn in_merge_request(project: &Project) -> Ended {
    let main = finish(project.tool("git").args(["rev-parse", "main"])).out;
    let base = format!("CI_MERGE_REQUEST_DIFF_BASE_SHA={}", main.trim());
    let source = "CI_PIPELINE_SOURCE=merge_request_event";
    gitlab(
        project,
        &["--variable", source, "--variable", &base, "--unset-variable", "CI_COMMIT_BRANCH"],
    )
}

fn artifact(project: &Project, job: &str, file: &str) -> Value {
    let path = format!(".gitlab-ci-local/artifacts/{job}/target/{job}/{file}");
    serde_json::from_str(&project.read(&path)).unwrap()
}

#[test]
fn the_gitlab_job_is_green_on_main_and_red_when_a_merge_request_misses_the_gate() {
    let project = repository_with("");
    init(&project, &["--ci", "gitlab", "--install-binary", BINARY, "--min-score", "90"]);
    project.commit();
    let green = gitlab(&project, &[]);
    assert_eq!(green.status, 0, "{}{}", green.out, green.err);
    assert_eq!(
        mutant(&artifact(&project, "peaberry", "report.json"), "a + b", "a - b")["verdict"],
        "killed"
    );
    assert!(
        project.root.join(".gitlab-ci-local/cache/peaberry-main/target/peaberry-cache").is_dir()
    );

    // The branch starts from main's cache, as `fallback_keys` has it on GitLab.
    let caches = project.root.join(".gitlab-ci-local/cache");
    fs::rename(caches.join("peaberry-main"), caches.join("peaberry-topic")).unwrap();
    project.git(&["switch", "--quiet", "--create", "topic"]);
    project.class("B", "static int twice(int a) { return a * 2; }").commit();
    let red = in_merge_request(&project);
    assert_ne!(red.status, 0);
    assert_says(&(red.out + &red.err), &["below the minimum of 90%"]);
    let report = artifact(&project, "peaberry", "report.json");
    assert!(mutants(&report).iter().all(|it| text(it, "file").ends_with("B.java")), "{report:#}");
    let findings = artifact(&project, "peaberry", "gl-code-quality-report.json");
    assert_eq!(findings[0]["location"]["path"], "src/main/java/p/B.java");
}

#[test]
fn shards_of_a_subfolder_join_an_existing_branch_pipeline() {
    let project = repository_with("my app");
    let own = "\u{feff}# Ours.\r\ninclude: ci/*.yml\r\n.a: &a {stage: make}\r\n.b: &b {script: [echo built]}\r\nbuild:\r\n  <<: *a\r\n  <<: *b";
    project.write(".gitlab-ci.yml", own).write("ci/stages.yml", INCLUDED);
    let options = ["-C", "my app", "--ci", "gitlab", "--install-binary", BINARY, "--shards", "2"];
    assert_says(&init(&project, &options), &["Updated .gitlab-ci.yml", "branch pipelines"]);
    let written = project.read(".gitlab-ci.yml");
    assert!(written.starts_with(own) && !written.replace("\r\n", "").contains('\n'), "{written}");
    // A pipeline for the merge request would hold this job alone, and hide the result of the others.
    assert!(!written.contains("merge_request_event"));
    project.expect(0, &[&["init"], &options[..]].concat());

    // GitLab takes the mark and the doubled key, and gitlab-ci-local does not.
    let unmarked = written.trim_start_matches('\u{feff}');
    project.write(".gitlab-ci.yml", unmarked.replace("  <<: *a\r\n  <<: *b", "  <<: [*a, *b]"));
    project.commit();
    project.git(&["remote", "add", "origin", project.root.to_str().unwrap()]);
    project.git(&["switch", "--quiet", "--create", "topic"]);
    let class = "package p; class B { int twice(int a) { return a * 2; } int half(int a) { return a / 2; } }";
    project.write("my app/src/main/java/p/B.java", class).commit();
    let ended = gitlab(&project, &[]);
    assert_eq!(ended.status, 0, "{}{}", ended.out, ended.err);
    assert_says(&ended.out, &["built"]);
    let job = regex::Regex::new(r"# (peaberry-my-app-\w+):").unwrap().captures(&written).unwrap();
    let report = artifact(&project, &job[1], "report.json");
    let whole = project.list(&["-C", "my app", "--target", "B"]);
    let ids = |report| mutants(report).iter().map(|it| text(it, "id")).collect::<Vec<_>>();
    assert_eq!(ids(&report), ids(&whole));
}

#[test]
fn a_job_follows_new_options_until_it_is_edited() {
    let project = repository_with("");
    let own = "image: node:20\nworkflow:\n  rules:\n    - when: always\nlint:\n  script: [!reference [.x, script]]\n.x: {script: [ls]}\n";
    project.write(".gitlab-ci.yml", own);
    init(&project, &["--ci", "gitlab", "--install-binary", "https://example.org/p.tar.gz"]);
    let later = "\nlater:\n  script: [ls]\n";
    project.write(".gitlab-ci.yml", project.read(".gitlab-ci.yml") + later);
    init(&project, &["--ci", "gitlab", "--install-git", SOURCE, "--shards", "3"]);
    let written = project.read(".gitlab-ci.yml");
    assert!(written.starts_with(own) && written.ends_with(later) && !written.contains("curl"));
    project.commit();
    let listed = gitlab(&project, &["--list"]);
    assert_says(&listed.out, &["lint", "later", "peaberry-install", "peaberry-shard: [3/3]"]);

    project.write(".gitlab-ci.yml", written.replace("parallel: 3", "parallel: 5"));
    let ended = project.expect(0, &["init", "--ci", "gitlab", "--install-git", SOURCE]);
    assert_says(&ended.out, &["was edited"]);
}

#[test]
fn the_github_workflows_pass_actionlint() {
    let actionlint = installed("actionlint").join("bin/actionlint");
    let project = repository_with("it's $here");
    project.write("tools/pea berry", "").write(".github/workflows/ours.yml", "# Ours.\n");
    for options in [
        &["--install-binary", "tools/pea berry"][..],
        &["--install-binary", "https://example.org/p.tar.gz?a=1&b=${KEY}", "--shards", "2"],
        &["--install-git", SOURCE, "--shards", "4"],
    ] {
        let out = init(&project, &[&["-C", "it's $here", "--ci", "github"], options].concat());
        let file = out.split_whitespace().find(|it| it.starts_with(".github")).unwrap();
        let ended = finish(Command::new(&actionlint).current_dir(&project.root).arg(file));
        assert_eq!(ended.status, 0, "{}{}\n{}", ended.out, ended.err, project.read(file));
        assert_says(&project.read(file), &[r#"branches: ["main"]"#, "fetch-depth: 0"]);
    }
    assert_eq!(project.read(".github/workflows/ours.yml"), "# Ours.\n");
}

#[test]
fn what_cannot_be_set_up_is_refused_and_nothing_is_written() {
    let refused = |project: &Project, options: &[&str], parts: &[&str]| {
        assert_says(&project.expect(2, &[&["init", "--ci"], options].concat()).err, parts);
    };
    let binary = ["gitlab", "--install-binary", "/opt/peaberry"];
    refused(&Project::of(CALC, CALC_TEST), &binary, &["no git repository"]);
    let project = repository_with("");
    refused(&project, &["gitlab"], &["--install-git", "--install-binary"]);
    refused(&project, &["gitlab", "--install-git", "https://me:pw@example.org/p"], &["password"]);
    refused(&project, &["github", "--install-binary", "/${{ github.token }}"], &["expression"]);
    refused(&project, &["github", "--install-binary", "absent"], &["no file in the repository"]);
    project.write(".github/workflows/peaberry.yml", "name: ours\n");
    refused(
        &project,
        &["github", "--install-binary", "/opt/peaberry"],
        &["peaberry.yml", "Rename"],
    );
    for (held, problem) in [
        ("a: [\nb: 1", "line"),
        ("peaberry: {script: [ls]}\n", "already has a job"),
        ("a: {script: [ls]}\n...\n", "without changing"),
    ] {
        refused(project.write(".gitlab-ci.yml", held), &binary, &[".gitlab-ci.yml", problem]);
    }
}

#[test]
fn pit_settings_come_from_maven_without_secrets_and_the_file_keeps_its_own() {
    let mut project = Fixture::unpack("maven-modules").project;
    project.environment.push(("DEPLOY", "opensesame".into()));
    let pit = |configuration: &str| {
        format!(
            "<plugin><groupId>org.pitest</groupId><artifactId>pitest-maven</artifactId><version>1.19.0</version><configuration>{configuration}</configuration></plugin>"
        )
    };
    let managed = pit(
        "<targetClasses><param>p.*</param><param>q.**.Price</param><param>gone.*</param></targetClasses>
        <excludedMethods>half</excludedMethods><excludedClasses><param>~.*Dto</param></excludedClasses>
        <jvmArgs><arg>-Xmx300m</arg><arg>-Ddoor=${env.DEPLOY}</arg><arg>-Dgate=${given}</arg><arg>-Dat=${project.basedir}</arg></jvmArgs>
        <environmentVariables><A>${env.DEPLOY}</A></environmentVariables><threads>1</threads>",
    );
    let in_profile =
        pit("<mutationThreshold>${least}</mutationThreshold><timeoutFactor>2</timeoutFactor>
        <avoidCallsTo><it>p.Calc</it></avoidCallsTo><excludedGroups>slow</excludedGroups>
        <argLine>@{argLine} --add-opens java.base/java.lang=ALL-UNNAMED</argLine>
        <mutators><it>DEFAULTS</it><it>-MATH</it><it>INLINE_CONSTS</it></mutators>");
    let profile = format!(
        "<profiles><profile><id>pit</id><properties><least>20</least></properties><build><plugins>{in_profile}</plugins></build></profile></profiles></project>"
    );
    let parent = fs::read_to_string(project.outside("parent.xml")).unwrap();
    let parent = parent.replace("</plugins>", &(managed + "</plugins>"));
    fs::write(project.outside("parent.xml"), parent.replace("</project>", &profile)).unwrap();
    // The warning comes before the mutants are looked for, so no test has to run.
    let ended = project.expect(2, &["run", "--target", "Absent"]);
    assert_says(&ended.err, &["configures PIT", "peaberry init"]);

    let own = "# Ours.\njobs = 2 # We have two.\nbuild-arg = '-Dgiven=swordfish'";
    let out = init(project.write("peaberry.toml", own), &[]);
    assert!(project.read("peaberry.toml").starts_with(own));
    let expected = json!({
        "jobs": 2, "build-arg": "-Dgiven=swordfish", "target": ["p.*", "q.Price"],
        "exclude": ["*#half"], "avoid-calls-to": ["p.Calc"], "exclude-tag": ["slow"], "min-score": 20,
        "jvm-arg": ["-Xmx300m", "--add-opens=java.base/java.lang=ALL-UNNAMED"], "operators": ["pit", "-math"],
    });
    assert_eq!(keys(&project), expected);
    assert_says(&out, &["-Ddoor", "-Dgate", "-Dat", "environmentVariables", "timeoutFactor"]);
    assert_says(
        &out,
        &["gone.*", "~.*Dto", "INLINE_CONSTS", "profile pit", "keeps its own `jobs`"],
    );
    assert!(!out.contains("opensesame") && !out.contains("swordfish"), "{out}");
    assert!(!project.expect(0, &["run"]).err.contains("PIT"));
}

#[test]
fn pit_settings_come_from_gradle() {
    let mut project = Fixture::unpack("gradle-8-junit-4").project;
    project.environment.push(("DEPLOY", "opensesame".into()));
    project.write("build.gradle", project.read("build.gradle") + "apply from: 'pit.gradle'\n");
    project.write(
        "pit.gradle",
        "
        buildscript {
          repositories { mavenCentral() }
          dependencies { classpath 'info.solidsoft.gradle.pitest:gradle-pitest-plugin:1.15.0' }
        }
        apply plugin: info.solidsoft.gradle.pitest.PitestPlugin
        pitest {
          targetClasses = ['p.*']; targetTests = ['p.*Test']; excludedClasses = ['*Dto']
          avoidCallsTo = ['java.io']; mutators = ['MATH']; mutationThreshold = 70; maxSurviving = 3
          jvmArgs = ['-Xss2m', \"-Ddoor=${System.getenv('DEPLOY')}\".toString()]
        }",
    );
    project.git(&["init", "--quiet"]);
    let out = init(&project, &["--ci", "gitlab", "--install-binary", "/opt/peaberry"]);
    let expected = json!({
        "target": ["p.*"], "include-test": ["p.*Test"], "exclude": ["*Dto"], "operators": ["math"],
        "avoid-calls-to": ["java.io"], "min-score": 70, "jvm-arg": ["-Xss2m"],
    });
    assert_eq!(keys(&project), expected);
    let lost: Vec<_> = out.lines().filter(|it| it.contains("Not carried over")).collect();
    assert_eq!(lost.len(), 2, "{out}");
    assert_says(&out, &["-Ddoor", "maxSurviving"]);
    assert_says(&project.read(".gitlab-ci.yml"), &["gradle:jdk", "build/peaberry/"]);
}

#[test]
fn mutants_in_avoided_calls_are_ignored_with_a_reason() {
    let project =
        Project::of("void f(Audit audit, int a) { audit.note(a + 1); Auditor.note(a + 2); }", "");
    project.class("Base", "void note(int a) {}").class("Auditor", "static void note(int a) {}");
    project.write("src/main/java/p/Audit.java", "package p; class Audit extends Base {}");
    let ignored = |name: &str| {
        let listed = project.list(&["--operators", "math,void-call", "--avoid-calls-to", name]);
        let reason = format!("in a call to {name}");
        assert_eq!(mutants(&listed).len(), 4);
        let found = mutants(&listed).iter().filter(|it| it["reason"] == *reason);
        found.map(|it| text(it, "original").to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(ignored("p.Audit"), ["audit.note(a + 1);", "a + 1"]);
    assert_eq!(ignored("p").len(), 4);
}
