//! Real Maven builds.

use crate::support::{Project, assert_says, edited, finish, mutant, mutants, text};

#[test]
fn the_example_shows_its_survivors_and_each_is_a_patch() {
    let project = Project::copy_of("examples/shop");
    let ended = project.expect(0, &["run"]);
    assert_says(
        &ended.out,
        &[
            "src/main/java/shop/Basket.java:17:12",
            "^^^^^^^^^^^^^^^^ changed `>=` to `>`",
            "No test reaches this code.",
            "Weak score",
        ],
    );
    let report = project.report();
    let survivor = mutant(&report, "subtotal >= 3000", "subtotal > 3000");
    assert_eq!(survivor["stage"], "uninfected");
    let expected = edited(&project, survivor);
    project.write(
        "target/a.patch",
        project.expect(0, &["show", &text(survivor, "id")[..8], "--patch"]).out,
    );
    assert_eq!(
        finish(
            std::process::Command::new("git")
                .args(["apply", "target/a.patch"])
                .current_dir(&project.root)
        )
        .status,
        0
    );
    assert_eq!(project.read(text(survivor, "file")).as_bytes(), expected);
}

#[test]
fn offsets_count_the_bytes_of_the_projects_encoding() {
    let project = Project::copy_of("examples/shop");
    project.write("pom.xml", project.read("pom.xml").replace(">UTF-8<", ">ISO-8859-1<"));
    project.write(
        "src/main/java/A.java",
        b"// caf\xe9\r\nclass A {\tint f(int gr\xf6\xdfe) { return gr\xf6\xdfe + 1; } }\r\n",
    );
    let report = project.list(&["--operators", "math", "--target", "A"]);
    let [only] = mutants(&report) else { panic!("{report:#}") };
    assert_eq!(
        (&only["start"], &only["end"], text(only, "replacement")),
        (&45.into(), &54.into(), "größe - 1")
    );
}

#[test]
fn a_build_that_fails_shows_mavens_message() {
    let project = Project::copy_of("examples/shop");
    project.class("A", "int f() { return missing; }");
    assert_says(&project.expect(3, &["run"]).err, &["mvn test", "cannot find symbol"]);
}

#[test]
fn the_values_of_build_arguments_stay_out_of_the_report() {
    let project = Project::copy_of("examples/shop");
    project.run(&["--sample", "1", "--build-arg", "-Dtoken=secret"]);
    assert!(!project.read("target/peaberry/report.json").contains("secret"));
    assert_says(&project.expect(2, &["verify"]).err, &["--build-arg -Dtoken=<hidden>"]);
    let again = project.expect(0, &["verify", "--build-arg", "-Dtoken=secret"]);
    assert!(again.out.contains("1 agree") && !again.err.contains("warning"));
}

#[test]
fn a_long_chain_of_calls_does_not_overflow_mavens_stack() {
    let project = Project::copy_of("examples/shop");
    project.class(
        "A",
        &format!("Object f() {{ return new StringBuilder(){}; }}", ".append(1)".repeat(1500)),
    );
    assert_eq!(mutants(&project.list(&["--operators", "null-return", "--target", "A"])).len(), 1);
}

#[test]
fn old_mockito_costs_no_jvm_for_fresh_state() {
    let project = Project::copy_of("examples/shop");
    let mockito = "<dependency><groupId>org.mockito</groupId><artifactId>mockito-core</artifactId><version>1.9.5</version></dependency>";
    project.edit("pom.xml", "</dependencies>", &format!("{mockito}</dependencies>"));
    project.class(
        "A",
        "static final int[] N = { Integer.parseInt(\"1\") + 1 };\npublic int f() { return 0; }",
    );
    project.test(
        "ATest",
        "@Test void mocks() { assertEquals(2, org.mockito.Mockito.mock(A.class).f() + A.N[0]); }",
    );
    let opens = "--jvm-arg=--add-opens=java.base/java.lang=ALL-UNNAMED";
    let ended =
        project.expect(0, &["run", "--target", "p.A", "--operators", "math", "--timings", opens]);
    assert_says(&ended.out, &["mutants in a new class loader", "1 killed", "Floor"]);
}
