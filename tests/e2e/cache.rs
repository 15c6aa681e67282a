//! The cache spares work, and changes no verdict.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::{CALC, CALC_TEST, Project, assert_says, mutant, mutants, text, verdict};

const A: &str = "src/main/java/p/A.java";
const MATH: [&str; 3] = ["run", "--operators", "math"];

fn reused(out: &str) -> usize {
    let line = out.lines().find_map(|it| it.strip_suffix(" verdicts reused"));
    line.map_or(0, |it| it.rsplit(' ').next().unwrap().parse().unwrap())
}

fn journals(project: &Project) -> Vec<PathBuf> {
    let all = walkdir::WalkDir::new(project.cache.as_ref().unwrap().join("verdicts"));
    all.into_iter()
        .flatten()
        .filter(|it| it.file_type().is_file())
        .map(|it| it.into_path())
        .collect()
}

fn results(report: &Value) -> Vec<[&str; 4]> {
    mutants(report)
        .iter()
        .map(|it| ["id", "original", "verdict", "stage"].map(|key| text(it, key)))
        .collect()
}

#[test]
fn an_unchanged_project_runs_no_test_even_in_another_folder() {
    let mut project = Project::of(CALC, CALC_TEST).with_cache();
    assert_eq!(reused(&project.expect(0, &MATH).out), 0);
    let (first, moved) = (project.report(), project.outside("elsewhere"));
    fs::remove_dir_all(project.root.join("target")).unwrap();
    project = project.moved_to(moved);
    project.environment.push(("CI_JOB_ID", "7".into()));
    let again = project.expect(0, &MATH);
    assert!(reused(&again.out) == 1 && !again.err.contains("Running the tests"), "{}", again.err);
    assert_eq!(results(&project.report()), results(&first));
    assert_eq!(reused(&project.expect(0, &[&MATH[..], &["--no-cache"]].concat()).out), 0);
}

#[test]
fn a_verdict_depends_on_code_that_only_the_mutant_enters() {
    let main = "static int f(int a) { return a + 1 == 3 ? 5 : B.rare(); }\nstatic int g(int a) { return a * 2; }";
    let tests = "@Test void f() { assertEquals(5, A.f(2)); }";
    let project = Project::of(main, tests).with_cache();
    project.class("B", "static int rare() { return 4; }");
    project.test("GTest", "@Test void g() { assertEquals(6, A.g(3)); }");
    assert_eq!(verdict(&project.run(&MATH[1..]), "a + 1", "a - 1"), "killed");
    project.edit("src/main/java/p/B.java", "4", "5");
    assert_eq!(reused(&project.expect(0, &MATH).out), 1);
    assert_eq!(verdict(&project.report(), "a + 1", "a - 1"), "survived");
}

#[test]
fn a_verdict_depends_on_the_files_and_variables_that_tests_read() {
    let tests = r#"@Test void adds() throws Exception {
        int a = Integer.parseInt(Files.readString(Path.of("data/a.txt")) + System.getenv().getOrDefault("DIGITS", ""));
        assertEquals(2 + a, A.add(2, a)); }"#;
    let mut project = Project::of(CALC, tests).with_cache();
    let result = |project: &Project| {
        (
            reused(&project.expect(0, &MATH).out),
            verdict(&project.report(), "a + b", "a - b").to_owned(),
        )
    };
    assert_eq!(
        result(project.write("data/a.txt", "3").write("notes.md", "a")),
        (0, "killed".into())
    );
    assert_eq!(result(project.write("notes.md", "b")), (1, "killed".into()));
    assert_eq!(result(project.write("data/a.txt", "0")), (0, "survived".into()));
    project.environment.push(("DIGITS", "1".into()));
    assert_eq!(result(&project), (0, "killed".into()));
}

#[test]
fn a_damaged_cache_is_rebuilt_and_a_cut_one_resumes() {
    let main = format!("{CALC}\nstatic int times(int a, int b) {{ return a * b; }}");
    let tests = format!("{CALC_TEST} @Test void times() {{ assertEquals(6, A.times(2, 3)); }}");
    let project = Project::of(&main, &tests).with_cache();
    let first = project.run(&MATH[1..]);
    let journal = journals(&project).remove(0);
    fs::write(&journal, fs::read_to_string(&journal).unwrap().replace("killed\"", "survived\""))
        .unwrap();
    let again = project.expect(0, &MATH);
    assert_says(&again.err, &["is damaged"]);
    assert_eq!((reused(&again.out), results(&project.report())), (0, results(&first)));

    // This is how a run leaves it that is killed while it writes its second verdict.
    let journal = journals(&project).remove(0);
    let lines = fs::read_to_string(&journal).unwrap();
    fs::write(&journal, &lines[..lines.rfind("Judged").unwrap()]).unwrap();
    let resumed = project.expect(0, &MATH);
    assert!(!resumed.err.contains("damaged"), "{}", resumed.err);
    assert_eq!((reused(&resumed.out), results(&project.report())), (1, results(&first)));
}

#[test]
fn a_proof_lasts_until_the_main_code_changes() {
    let main = "static int f(int a) { return a * one(); }\nprivate static int one() { return 1; }";
    let project = Project::of(main, "@Test void f() { assertEquals(0, A.f(0)); }").with_cache();
    project.expect(0, &["explain", "--operators", "math"]);
    project.test("BTest", "@Test void f() { A.f(1); }");
    let report = project.run(&MATH[1..]);
    assert_eq!(mutant(&report, "a * one()", "a / one()")["verdict"], "equivalent");
    let report = project.edit(A, "return 1", "return 2").run(&MATH[1..]);
    assert_eq!(verdict(&report, "a * one()", "a / one()"), "survived");
}

#[test]
fn maven_runs_again_unless_only_method_bodies_have_changed() {
    let mut project = Project::copy_of("examples/shop").with_cache();
    let (log, basket) = (project.outside("log"), "src/main/java/shop/Basket.java");
    project.write("mvnw", format!("echo >> '{}'\nexec mvn \"$@\"\n", log.display()));
    project.environment.push(("TOKEN", "hunter2hunter2".into()));
    let run = |status| {
        fs::write(&log, "").unwrap();
        let ended = project.expect(status, &["run", "--jvm-arg=-Dtoken=hunter2hunter2"]);
        (!fs::read(&log).unwrap().is_empty(), ended.err)
    };
    assert!(run(0).0);
    let built = fs::read(project.root.join("target/classes/shop/Basket.class")).unwrap();
    project.edit(basket, "450", "451");
    let (has_built, said) = run(3);
    assert!(!has_built && said.contains("fail with no mutant"), "{said}");
    assert_eq!(fs::read(project.root.join("target/classes/shop/Basket.class")).unwrap(), built);
    project.edit(basket, "451;", "450; } void added() {");
    assert!(run(0).0);
    project.write("src/test/resources/new.txt", "");
    assert!(run(0).0 && !run(0).0);
    for file in walkdir::WalkDir::new(project.cache.as_ref().unwrap()).into_iter().flatten() {
        assert!(
            !String::from_utf8_lossy(&fs::read(file.path()).unwrap_or_default())
                .contains("hunter2")
        );
    }
}

/// Each `«a¦b»` is a choice. The tests pass whichever are made.
const CHOICES: [(&str, &str); 9] = [
    ("A", "static int f(int a) { return a + «1¦K.ONE» == 3 ? 5 : B.rare(); }
           static int g(int a) { return a * K.FACTOR; }
           static int h(int a, Base b) { return a - 1 == 1 ? 7 : b.value(); }
           static int i(int a) { return a + 2 == 4 ? 8 : T.TABLE[0]; }
           static int j(int a) { return a + (K.X + K.Y); }"),
    ("B", "static int rare() { return «4¦5»; }\nstatic int seed() { return «8¦9»; }"),
    ("K", "static final int ONE = 1, FACTOR = «1¦3», «X = 0, Y = 2¦X = 2, Y = 0»;"),
    ("T", "static final int[] TABLE = { B.seed() };"),
    ("Base", "int value() { return 7; }\nstatic class Sub extends Base { «¦int value() { return 6; }» }"),
    ("FTest", "@Test void f() { assertEquals(5, A.f(2)); «¦assertEquals(B.rare(), A.f(4));» }"),
    ("GTest", "@Test void g() throws Exception { int a = getClass().getResourceAsStream(\"/a\").read() - '0'; assertEquals(a * K.FACTOR, A.g(a)); }"),
    ("HTest", "@Test void h() { assertEquals(7, A.h(2, new Base.Sub())); }\n@Test void i() { assertEquals(8, A.i(2)); }
               «@Disabled¦» @Test void j() { assertEquals(3, A.j(1)); }"),
    ("a", "«0¦2»"),
];

#[test]
fn cached_and_uncached_runs_agree_through_random_edits() {
    let rounds = if std::env::var_os("PEABERRY_TEST_THOROUGH").is_some() { 60 } else { 12 };
    let (project, mut random) = (Project::empty().with_cache(), fastrand::Rng::with_seed(8));
    let choice = regex::Regex::new("«(.*?)¦(.*?)»").unwrap();
    let mut made = vec![false; CHOICES.iter().map(|it| choice.find_iter(it.1).count()).sum()];
    let (mut turns, mut spared, mut seen) = (Vec::new(), 0, std::collections::HashSet::new());
    for round in 0..rounds {
        let mut next = made.iter();
        for (name, template) in CHOICES {
            let text = choice.replace_all(template, |it: &regex::Captures| {
                it[1 + usize::from(*next.next().unwrap())].to_owned()
            });
            match name {
                "a" if fs::read(project.root.join("src/test/resources/a"))
                    .is_ok_and(|it| it == text.as_bytes()) =>
                {
                    &project
                }
                "a" => project.write("src/test/resources/a", &*text),
                _ if name.ends_with("Test") => project.test(name, &text),
                _ => project.class(name, &text),
            };
        }
        spared += reused(&project.expect(0, &MATH).out);
        let cached = project.report();
        // In a copy, so that the first keeps its model and its stale classes.
        let fresh = Project::copy_of(project.root.to_str().unwrap()).run(&[
            "--operators",
            "math",
            "--no-cache",
        ]);
        assert_eq!(results(&cached), results(&fresh), "round {round}: {made:?}");
        seen.insert(format!("{:?}", results(&fresh)));
        if turns.is_empty() {
            turns.extend(0..made.len());
            random.shuffle(&mut turns);
        }
        made[turns.pop().unwrap()] ^= true;
    }
    assert!(spared >= 10 && seen.len() >= 6, "{spared} reused, {} different results", seen.len());
}
