//! What holds of every operator: its example is true, and its mutants compile alone, differ from
//! the original, appear once, and behave the same woven as edited.

use std::collections::{BTreeSet, HashSet};
use std::process::Command;

use peaberry::operators::{self, EXAMPLE_METHOD};

use crate::support::{Project, assert_says, edited, finish, mutants, repository, text};

#[test]
fn each_operator_makes_just_the_mutants_of_its_example() {
    let project = Project::empty();
    let method = |code: &str| {
        format!(
            "{EXAMPLE_METHOD} {{ {code}{} }}",
            if code.ends_with(';') && code.rsplit("; ").next().unwrap().starts_with("return") {
                ""
            } else {
                " throw null;"
            }
        )
    };
    let source = |index: usize, code: &str| {
        format!("import java.util.function.*; class E{index} {{ {} }}", method(code))
    };
    operators::all().enumerate().for_each(|(index, it)| {
        _ = project.write(format!("src/main/java/E{index}.java"), source(index, it.example))
    });
    let report = project.list(&["--operators", "all"]);
    let squeezed = |code: &str| code.split_whitespace().collect::<Vec<_>>().join(" ");
    for (index, operator) in operators::all().enumerate() {
        let own = mutants(&report).iter().filter(|it| {
            it["class"] == format!("E{index}")
                && it["operators"].as_array().unwrap().contains(&operator.name.into())
        });
        // The last statement is only there to end the method.
        let made: BTreeSet<_> = own
            .filter(|it| it["original"] != "throw null;")
            .map(|it| squeezed(&String::from_utf8_lossy(&edited(&project, it))))
            .collect();
        let shown: BTreeSet<_> = operator
            .mutants
            .iter()
            .map(|it| squeezed(&source(index, operator.example).replace(operator.example, it)))
            .collect();
        assert_eq!(made, shown, "{}", operator.name);
    }
}

#[test]
fn the_manuals_page_is_the_catalogue() {
    let page = std::fs::read_to_string(repository("docs/operators.md")).unwrap();
    assert!(
        Project::empty().expect(0, &["operators", "--markdown"]).out == page,
        "run: cargo run -- operators --markdown > docs/operators.md"
    );
}

#[test]
fn every_mutant_of_the_language_traps_is_new_keeps_its_lines_and_compiles_alone() {
    let project = Project::copy_of("tests/cases/language");
    let report = project.list(&["--operators", "all"]);
    let files: HashSet<_> = mutants(&report).iter().map(|it| text(it, "file")).collect();
    let mut seen: HashSet<_> = files.iter().map(|it| project.read(it).into_bytes()).collect();
    for mutant in mutants(&report) {
        let bytes = edited(&project, mutant);
        project.write(
            format!("target/edited/{}/{}", text(mutant, "id"), text(mutant, "file")),
            &bytes,
        );
        let lines = |key| text(mutant, key).matches('\n').count();
        assert_eq!(lines("original"), lines("replacement"), "{mutant}");
        assert!(seen.insert(bytes), "{mutant}");
    }
    let mut java = Command::new("java");
    java.arg("-XX:TieredStopAtLevel=1")
        .arg(repository("tests/e2e/CompileEach.java"))
        .args(["target/edited", "target/classes"]);
    let ended = finish(java.current_dir(&project.root).env("LC_ALL", "C.UTF-8"));
    assert_eq!((ended.status, &*ended.out), (0, ""), "{}", ended.err);
}

#[test]
fn a_huge_method_and_a_long_expression_get_their_verdicts() {
    let main = format!(
        "static int sum(int a) {{ return a{}; }}\nstatic int count(int n) {{\n{}return n; }}",
        " + a".repeat(2_000),
        "n = n + 1000;\n".repeat(4_500)
    );
    let project = Project::of(
        &main,
        "@Test void adds() { assertEquals(2001, A.sum(1)); assertEquals(4500000, A.count(0)); }",
    );
    let report = project.run(&["--operators", "math"]);
    assert_eq!(report["summary"]["killed"], 6_500);
}

const PARAMETERS: &str = "int i, long l, double d, float f, byte b, char c, Integer w, boolean p";

/// A random expression whose type is numeric, integral or boolean.
fn expression(random: &mut fastrand::Rng, kind: char, depth: u32) -> String {
    let forms: &[&str] = match (kind, depth) {
        ('N', 0) => &["d", "f", "i", "l", "w", "0.5", "c"],
        ('I', 0) => &["i", "l", "b", "c", "w", "3", "-1", "i++"],
        (_, 0) => &["p", "i > 0", "d == f"],
        ('N', _) => &[
            "(N + N)",
            "(N - N)",
            "N * N",
            "(N / N)",
            "(N % N)",
            "-(N)",
            "(B ? N : N)",
            "Math.max(N, N)",
            "(d += N)",
        ],
        ('I', _) => &[
            "(I << I)",
            "(I >>> I)",
            "(I & I)",
            "(I ^ I)",
            "~(I)",
            "(I / I)",
            "(b *= N)",
            "(l >>= I)",
            "(short) (N)",
        ],
        _ => &["(N < N)", "(I >= I)", "(I + 1 != N)", "(B && B)", "(B || B)", "(B ^ B)", "!(B)"],
    };
    let fill = |it: char, random: &mut fastrand::Rng| {
        if "NIB".contains(it) {
            expression(random, it, depth.saturating_sub(1))
        } else {
            it.to_string()
        }
    };
    forms[random.usize(..forms.len())].chars().map(|it| fill(it, random)).collect()
}

/// Each edited method stands beside the original, and a test holds the woven one to it on boundary
/// values. So a mutant must fail the original's test just when its edit differs, and never its own.
#[test]
fn generated_expressions_behave_the_same_woven_as_edited() {
    let mut random = fastrand::Rng::with_seed(2027);
    let method = |name: &str, body: &str| {
        format!("static String {name}({PARAMETERS}) {{ return \"\" + {body} + i + l + d + b; }}")
    };
    let bodies: Vec<_> =
        "NIBNIB".chars().map(|kind| format!("({})", expression(&mut random, kind, 2))).collect();
    let project = Project::of(
        &bodies
            .iter()
            .enumerate()
            .map(|(n, body)| method(&format!("m{n}"), body))
            .collect::<Vec<_>>()
            .join("\n"),
        "",
    );
    let options = ["--operators", "all,-BSR,-return-default,-empty-return", "--target", "p.A"];
    let listed = project.list(&options);
    let copy = |mutant: &serde_json::Value| {
        let line = String::from_utf8(edited(&project, mutant))
            .unwrap()
            .lines()
            .nth(mutant["line"].as_u64().unwrap() as usize - 1)
            .unwrap()
            .to_owned();
        line.replacen(
            text(mutant, "method"),
            &format!("{}_{}", text(mutant, "method"), text(mutant, "id")),
            1,
        )
    };
    let originals =
        bodies.iter().enumerate().map(|(n, body)| method(&format!("m{n}_original"), body));
    project.class(
        "Edited",
        &mutants(&listed).iter().map(copy).chain(originals).collect::<Vec<_>>().join("\n"),
    );
    let log = project.outside("log");
    std::fs::create_dir(&log).unwrap();
    let test = include_str!("BoundaryValues.txt").replace("LOG", &format!("{log:?}"));
    project.test(
        "ATest",
        &format!(
            "{test}{}",
            (0..bodies.len())
                .map(|n| format!("@Test void m{n}() throws Exception {{ check(\"m{n}\"); }}"))
                .collect::<String>()
        ),
    );

    let report = project
        .run(&[&options[..], &["--jobs", "1", "--allow-write", log.to_str().unwrap()]].concat());
    let differs = std::fs::read_to_string(log.join("differs")).unwrap();
    assert!(!log.join("matches no edit").exists(), "a woven mutant behaved like none of the edits");
    for mutant in mutants(&report) {
        assert_eq!(mutant["verdict"] == "killed", differs.contains(text(mutant, "id")), "{mutant}");
    }
    assert_says(&differs, &["m0_", "m5_"]);
}
