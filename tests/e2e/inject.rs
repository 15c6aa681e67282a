//! `inject` and `checkout`.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{CALC, CALC_TEST, Project, assert_says, finish, repository, text};

pub struct Dataset {
    pub folder: PathBuf,
    pub json: Value,
    said: String,
}

impl Dataset {
    pub fn of(project: &Project, name: &str, options: &[&str]) -> Self {
        let folder = project.outside(name);
        let ended =
            project.expect(0, &[&["inject", "--out", folder.to_str().unwrap()], options].concat());
        Self::at(folder, ended.out)
    }

    fn at(folder: PathBuf, said: String) -> Self {
        let json = serde_json::from_slice(&fs::read(folder.join("dataset.json")).unwrap()).unwrap();
        Self { folder, json, said }
    }

    pub fn bugs(&self) -> &[Value] {
        self.json["bugs"].as_array().unwrap()
    }

    fn read(&self, bug: &Value, file: &str) -> String {
        fs::read_to_string(self.folder.join(text(bug, "spectra")).join(file)).unwrap()
    }

    /// All that the seed decides.
    fn essence(&self) -> Vec<(&Value, String, String)> {
        self.bugs()
            .iter()
            .map(|it| (it, self.read(it, "bug.patch"), self.read(it, "matrix.txt")))
            .collect()
    }
}

fn failing(bug: &Value) -> Vec<&str> {
    bug["failing_tests"].as_array().unwrap().iter().map(|it| text(it, "name")).collect()
}

fn checkout(status: i32, dataset: &Path, bug: &str, more: &[&str]) -> (Project, String) {
    let to = Project::empty();
    let ended =
        finish(to.command(&["checkout", bug, "."]).arg("--dataset").arg(dataset).args(more));
    assert_eq!(ended.status, status, "{}", ended.err);
    (to, ended.err)
}

#[test]
fn a_bug_has_its_failures_and_spectra() {
    let main =
        "static int f(int a, String[] unused) {\n if (a > 0)\n  return a + 1;\n return B.g(a);\n}";
    let tests = r#"@Test void low() { assertEquals(0, A.f(0, null)); }
        @org.junit.jupiter.params.ParameterizedTest @org.junit.jupiter.params.provider.ValueSource(ints = {1, 2})
        void high(int a) { assertEquals(a + 1, A.f(a, null), "=" + System.getenv("TOKEN") + " in " + Path.of("").toAbsolutePath()); }
        @Test @Disabled void off() { fail(); }"#;
    let mut project = Project::of(main, tests);
    project.class("B", "static int g(int a) { return a; }");
    project.test("SetUpTest", "@BeforeAll static void all() { int[] a = new int[A.f(1, null)]; a[1] = 0; }\n@Test void t() {}");
    project.environment.push(("TOKEN", "hunter2hunter2".into()));
    let dataset = Dataset::of(&project, "bugs", &["--operators", "math-operator", "--count", "5"]);
    assert_says(&dataset.said, &["only 1 of the 5", "no more of the 1 mutants"]);
    let bug = &dataset.bugs()[0];
    assert_eq!(failing(bug), ["p.ATest#high", "p.ATest#high", "p.SetUpTest"]);
    assert_eq!(
        [&bug["root_cause"]["fixed_lines"], &bug["root_cause"]["buggy_lines"]],
        [&json!([4]); 2]
    );
    assert_eq!(bug["failing_tests"][1]["message"], "=${TOKEN} in . ==> expected: <3> but was: <1>");
    assert_eq!(
        bug["failing_tests"][2]["stack_trace"],
        "java.lang.ArrayIndexOutOfBoundsException: Index 1 out of bounds for length 0\n\tat p.SetUpTest.all(SetUpTest.java:2)\n"
    );
    let f = "p$A#f(int,java.lang.String[])";
    let names = format!("name\np$A#A():1\n{f}:3\n{f}:4\n{f}:5\np$B#B():1\np$B#g(int):2\n");
    assert_eq!(dataset.read(bug, "spectra.csv"), names);
    assert_eq!(dataset.read(bug, "matrix.txt"), "0 1 1 0 0 0 -\n0 1 0 1 0 1 +\n0 1 1 0 0 0 -\n");
    let tests = dataset.read(bug, "tests.csv");
    let outcomes: Vec<_> =
        tests.lines().map(|it| Vec::from_iter(it.split(',').take(2)).join(" ")).collect();
    assert_eq!(
        outcomes,
        ["name outcome", "p.ATest#high FAIL", "p.ATest#low PASS", "p.SetUpTest FAIL"]
    );

    let valid =
        finish(project.tool("node").arg(repository("tests/e2e/validate.js")).arg(&dataset.folder));
    assert_eq!(valid.status, 0, "{}", valid.err);
    let ranked =
        finish(project.tool("python3").arg(repository("examples/ochiai.py")).arg(&dataset.folder));
    assert_says(&ranked.out, &["top 1: 1 of 1"]);
}

#[test]
fn the_builds_own_tests_fail_as_recorded_after_the_project_has_gone() {
    let project = Project::copy_of("examples/shop");
    let basket = "src/main/java/shop/Basket.java";
    let original = project.read(basket).replace('\n', "\r\n");
    project.write(basket, &original).write("tracked.log", "").commit();
    project.write(".gitignore", "*.log\n").write("secret.log", "").write("new.txt", "");
    let dataset = Dataset::of(&project, "bugs", &["--count", "4"]);
    fs::remove_dir_all(&project.root).unwrap();
    let bug = &dataset.bugs()[0];
    let maven = |project: &Project| finish(project.tool("mvn").args(["-B", "-q", "test"]));

    let (fixed, _) = checkout(0, &dataset.folder, &text(bug, "id")[..6], &["--fixed"]);
    let names =
        fs::read_dir(&fixed.root).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    assert_eq!(
        Vec::from_iter(BTreeSet::from_iter(names)),
        [".gitignore", "new.txt", "pom.xml", "src", "tracked.log"]
    );
    assert_eq!((fixed.read(basket), maven(&fixed).status), (original, 0));

    let (buggy, _) = checkout(0, &dataset.folder, text(bug, "id"), &[]);
    let files = walkdir::WalkDir::new(&buggy.root)
        .into_iter()
        .flatten()
        .filter(|it| it.file_type().is_file());
    assert_eq!(
        BTreeSet::from_iter(files.map(|it| it.metadata().unwrap().modified().unwrap())).len(),
        1
    );
    fixed.git(&["apply", dataset.folder.join(text(bug, "patch")).to_str().unwrap()]);
    assert_eq!(fixed.read(basket), buggy.read(basket));
    assert_eq!(maven(&buggy).status, 1);
    let xml = buggy.read("target/surefire-reports/TEST-shop.BasketTest.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let failed =
        document.descendants().filter(|it| it.has_tag_name("failure") || it.has_tag_name("error"));
    let failed = failed.map(|it| {
        let name = format!("shop.BasketTest#{}", it.parent().unwrap().attribute("name").unwrap());
        (name, it.attribute("type").unwrap(), it.attribute("message").unwrap())
    });
    let recorded = bug["failing_tests"].as_array().unwrap().iter();
    let recorded = recorded
        .map(|it| (text(it, "name").to_owned(), text(it, "exception"), text(it, "message")));
    assert_eq!(BTreeSet::from_iter(failed), BTreeSet::from_iter(recorded));
}

#[test]
fn the_seed_alone_decides_whatever_the_workers_shards_or_interruptions() {
    let project = Project::copy_of("tests/cases/seeds").with_cache();
    let options = |more: &[&'static str]| [&["--count", "14", "--seed", "3"], more].concat();
    let whole = Dataset::of(&project, "whole", &options(&["--jobs", "1", "--no-cache"]));
    let operators: BTreeSet<_> = whole
        .bugs()
        .iter()
        .flat_map(|it| it["operators"].as_array().unwrap())
        .map(Value::to_string)
        .collect();
    assert!(whole.bugs().len() == 14 && operators.len() >= 9, "{operators:?}");

    let cut = project.outside("cut");
    let mut first =
        project.command(&[&["inject", "--out", cut.to_str().unwrap()], &options(&[])[..]].concat());
    let mut first = first.stderr(std::process::Stdio::null()).spawn().unwrap();
    let records = || {
        fs::read_dir(cut.join("unfinished"))
            .into_iter()
            .flatten()
            .flatten()
            .filter(|it| it.path().extension().is_some_and(|it| it == "0"))
    };
    while records().count() < 3 {
        assert!(first.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    first.kill().and_then(|()| first.wait()).unwrap();
    assert!(!cut.join("dataset.json").exists());
    let other =
        finish(&mut project.command(&["inject", "--out", cut.to_str().unwrap(), "--seed", "4"]));
    assert!(other.status == 2 && other.err.contains("other sources or options"), "{}", other.err);
    assert_eq!(Dataset::of(&project, "cut", &options(&["--jobs", "2"])).essence(), whole.essence());

    let parts = [("a", "1/2"), ("b", "2/2")]
        .map(|(name, it)| Dataset::of(&project, name, &options(&["--shard", it])));
    let merged = project.outside("merged");
    let [a, b, out] = [&parts[0].folder, &parts[1].folder, &merged].map(|it| it.to_str().unwrap());
    assert_says(&project.expect(2, &["merge", a, "--out", out]).err, &["missing: 2/2"]);
    project.expect(0, &["merge", b, a, "--out", out]);
    assert_eq!(Dataset::at(merged, String::new()).essence(), whole.essence());
}

#[test]
fn hangs_and_dead_jvms_are_left_out_unless_asked_for() {
    let main = "static int count(int n) { int i = 0; while (i != n) i = i + 2; return i; }
                static void stop(int a) { if (a > 0) System.exit(1); }";
    let tests = "@Test void a() { assertEquals(0, A.count(0)); A.stop(0); }\n@Test void b() { A.stop(0); }\n@Test void c() { assertEquals(4, A.count(4)); }";
    let project = Project::of(main, tests).with_cache();
    let own = [
        "--operators",
        "math-call",
        "--mutant",
        "A.java:2:i + 2=>i + 0",
        "--mutant",
        "A.java:3:a > 0=>a >= 0",
    ];
    assert_says(&Dataset::of(&project, "without", &own).said, &["only 0", "2, as a test hangs"]);
    let dataset = Dataset::of(&project, "with", &[&own[..], &["--keep-hangs"]].concat());
    let endings =
        dataset.bugs().iter().map(|it| (failing(it), text(&it["failing_tests"][0], "ending")));
    assert_eq!(
        BTreeSet::from_iter(endings),
        [(vec!["p.ATest#a", "p.ATest#b"], "exit"), (vec!["p.ATest#c"], "timeout")].into()
    );
}

#[test]
fn one_test_can_be_asked_for() {
    let project = Project::copy_of("tests/cases/seeds").with_cache();
    let dataset = Dataset::of(&project, "bugs", &["--test", "DemoTest#account", "--no-strong"]);
    assert!(dataset.bugs().len() >= 2);
    for bug in dataset.bugs() {
        assert_eq!((failing(bug), &bug["strong"]), (vec!["demo.DemoTest#account"], &json!(false)));
    }
    project.test("BrokenTest", "@Test void fails() { fail(); }");
    let inject = |status, test| {
        project
            .expect(status, &["inject", "--out", "../none", "--skip-failing-tests", "--test", test])
            .err
    };
    assert_says(
        &inject(2, "DemoTest#acount"),
        &["no test `DemoTest#acount`", "`DemoTest#account`"],
    );
    assert_says(&inject(3, "BrokenTest#fails"), &["p.BrokenTest#fails fails with no bug"]);
}

#[test]
fn no_folder_is_written_over_and_no_data_set_writes_outside() {
    let project = Project::of(CALC, CALC_TEST);
    assert_says(&project.expect(2, &["inject"]).err, &["--out"]);
    assert_says(
        &project.expect(2, &["inject", "--out", "src"]).err,
        &["something other than a data set"],
    );
    let dataset = Dataset::of(&project, "bugs", &["--count", "1"]);
    let (folder, id) = (dataset.folder.to_str().unwrap(), text(&dataset.bugs()[0], "id"));
    assert_says(
        &project.expect(2, &["checkout", id, "src", "--dataset", folder]).err,
        &["not an empty folder"],
    );
    assert_says(&checkout(2, &dataset.folder, "zz", &[]).1, &["no bug has an id"]);

    let refused = |more: &[&str]| {
        let (to, said) = checkout(2, &dataset.folder, id, more);
        assert!(
            fs::read_dir(&to.root).unwrap().next().is_none() && !to.outside("planted").exists()
        );
        said
    };
    for pointer in ["/project/folder", "/bugs/0/root_cause/file", "/bugs/0/patch"] {
        let mut json = dataset.json.clone();
        *json.pointer_mut(pointer).unwrap() = "../planted".into();
        fs::write(dataset.folder.join("dataset.json"), json.to_string()).unwrap();
        assert_says(&refused(&[]), &["leads out of its folder"]);
    }
    let absolute = project.outside("planted");
    for name in ["../planted", absolute.to_str().unwrap(), ".git/hooks/post-checkout", "link"] {
        let mut zip =
            zip::ZipWriter::new(fs::File::create(dataset.folder.join("project.zip")).unwrap());
        let plain = zip::write::SimpleFileOptions::DEFAULT;
        if name == "link" {
            zip.add_symlink(name, "..", plain)
                .and_then(|()| zip.start_file("link/planted", plain))
                .unwrap();
        } else {
            zip.start_file(name, plain).unwrap();
        }
        zip.write_all(b"x").unwrap();
        zip.finish().unwrap();
        assert_says(&refused(&["--fixed"]), &[name]);
    }
    assert!(!absolute.exists());
}
