//! Real Maven builds.

use crate::support::{CALC, Project, assert_says, edited, finish, mutant, mutants, text, verdict};

const JUPITER: &str = "<groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.13.4</version>";

/// The example's POM with other libraries and Surefire settings, and none of its sources.
fn build(libraries: &[&str], surefire: &str) -> Project {
    let project = Project::copy_of("examples/shop");
    std::fs::remove_dir_all(project.root.join("src")).unwrap();
    let pom = project.read("pom.xml");
    let (start, end) = (pom.find("<dependency>").unwrap(), pom.find("</dependencies>").unwrap());
    let libraries: String = libraries
        .iter()
        .map(|it| format!("<dependency>{it}<scope>test</scope></dependency>"))
        .collect();
    let rest = pom[end..].replace(
        "<version>3.5.2</version>",
        &format!("<version>3.5.2</version><configuration>{surefire}</configuration>"),
    );
    project.write("pom.xml", [&pom[..start], &libraries, &rest].concat());
    project
}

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
fn tests_start_as_surefire_would_start_them() {
    let settings = "<argLine>-Dflag='a b' -Dlate=@{maven.compiler.release}</argLine><systemPropertyVariables><home>${project.basedir}/data</home></systemPropertyVariables>
        <environmentVariables><MODE>test</MODE></environmentVariables><workingDirectory>data</workingDirectory><excludedGroups>slow</excludedGroups>";
    let project = build(&[JUPITER], settings);
    project
        .class("A", CALC)
        .write("data/here", "")
        .test("BrokenIT", "@Test void fails() { fail(); }");
    project.test(
        "ATest",
        "@Test @Tag(\"slow\") void fails() { fail(); }
         @Test void isSetUp() throws Exception {
           assertEquals(\"a b 11 test\", System.getProperty(\"flag\") + \" \" + System.getProperty(\"late\") + \" \" + System.getenv(\"MODE\"));
           assertTrue(Files.isSameFile(Path.of(\"here\"), Path.of(System.getProperty(\"home\"), \"here\")) && A.class.desiredAssertionStatus());
           Files.writeString(Path.of(System.getProperty(\"basedir\"), \"written\"), \"\");
           assertEquals(5, A.add(2, 3)); }",
    );
    assert_eq!(verdict(&project.run(&[]), "a + b", "a - b"), "killed");
}

#[test]
fn junit_4_runs_through_the_wrapper() {
    let project = build(
        &["<groupId>junit</groupId><artifactId>junit</artifactId><version>4.11</version>"],
        "",
    );
    project
        .class("A", CALC)
        .write("mvnw", "#!/bin/sh\nmkdir -p target; touch target/wrapped; exec mvn \"$@\"\n");
    project.write("src/test/java/p/ATest.java", "package p; public class ATest { @org.junit.Test public void adds() { org.junit.Assert.assertEquals(5, A.add(2, 3)); } }");
    assert_eq!(mutant(&project.run(&[]), "a + b", "a - b")["killed_by"][0], "p.ATest#adds");
    assert!(project.root.join("target/wrapped").exists());
}

#[test]
fn mockito_5_mocks_final_classes_in_a_confined_worker() {
    let project = build(
        &[
            JUPITER,
            "<groupId>org.mockito</groupId><artifactId>mockito-core</artifactId><version>5.14.2</version>",
        ],
        "",
    );
    project.class("A", "static final class Clock { int hour() { return 1; } }\nstatic int next(Clock clock) { return clock.hour() + 1; }");
    project.test("ATest", "@Test void next() { A.Clock clock = org.mockito.Mockito.mock(A.Clock.class); org.mockito.Mockito.when(clock.hour()).thenReturn(7); assertEquals(8, A.next(clock)); }");
    let report = project.run(&["--operators", "pit"]);
    assert_eq!(verdict(&report, "clock.hour() + 1", "clock.hour() - 1"), "killed");
    assert_eq!(mutant(&report, "1", "0")["stage"], "unreached");
}

#[test]
fn offsets_count_the_bytes_of_the_projects_encoding() {
    let project = build(&[JUPITER], "");
    project.write("pom.xml", project.read("pom.xml").replace(">UTF-8<", ">ISO-8859-1<"));
    project.write(
        "src/main/java/A.java",
        b"// caf\xe9\r\nclass A {\tint f(int gr\xf6\xdfe) { return gr\xf6\xdfe + 1; } }\r\n",
    );
    let report = project.list(&["--operators", "math"]);
    let [only] = mutants(&report) else { panic!("{report:#}") };
    assert_eq!(
        (&only["start"], &only["end"], text(only, "replacement")),
        (&45.into(), &54.into(), "größe - 1")
    );
}

#[test]
fn a_build_that_fails_shows_mavens_message() {
    let project = build(&[JUPITER], "");
    project.class("A", "int f() { return missing; }");
    assert_says(&project.expect(3, &["run"]).err, &["mvn test", "cannot find symbol"]);
}
