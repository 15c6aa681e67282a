//! The builds that teams have: one test for each project in `tests/fixtures`.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use crate::fixture::{Fixture, installed};
use crate::support::{assert_says, finish, mutants, text};

/// With this variable set, each fixture's own build has to pass, and `verify` has to agree.
const THOROUGH: &str = "PEABERRY_TEST_THOROUGH";

fn check(fixture: &Fixture) {
    let (project, given) = (&fixture.project, fixture.words("run"));
    let given: Vec<_> = given.iter().map(String::as_str).collect();
    let status = fixture.values("status").first().map_or(0, |it| it.parse().unwrap());
    let out = project.outside("out");
    let options = [&given[..], &["--operators", "math", "--out", out.to_str().unwrap()]].concat();
    let ended = project.expect(status, &[&["run"], &options[..]].concat());
    assert_says(&(ended.out + &ended.err), &fixture.values("says"));
    if status != 0 {
        return assert!(!out.exists());
    }

    let report = serde_json::from_slice(&std::fs::read(out.join("report.json")).unwrap()).unwrap();
    let name = |path: &str| path.rsplit('/').next().unwrap().to_owned();
    let judged = mutants(&report).iter().map(|it| {
        let verdict = text(it, "verdict").replace("killed", "detected");
        (name(text(it, "file")), it["line"].as_u64().unwrap() as usize, verdict)
    });
    let marked =
        fixture.texts.iter().filter(|it| it.0.ends_with(".java")).flat_map(|(path, text)| {
            let lines = text.lines().zip(1..);
            lines.filter_map(|(line, number)| {
                Some((name(path), number, line.split_once("// ")?.1.to_owned()))
            })
        });
    assert_eq!(BTreeSet::from_iter(judged), BTreeSet::from_iter(marked));

    if std::env::var_os(THOROUGH).is_some() {
        assert_says(
            &project.expect(0, &[&["verify"], &options[..]].concat()).out,
            &[" 0 disagree"],
        );
        let tool = if fixture.texts.contains_key("pom.xml") { "mvn" } else { "gradle" };
        let built = finish(project.tool(tool).args(["-q", "test"]));
        assert_eq!(built.status, 0, "{}{}", built.out, built.err);
    }
}

macro_rules! fixtures {
    ($($(#[$note:meta])* $name:ident,)*) => {
        $(#[test] $(#[$note])* fn $name() { check(&Fixture::unpack(&stringify!($name).replace('_', "-"))) })*

        #[test]
        fn every_fixture_has_a_test() {
            let files = std::fs::read_dir(crate::support::repository("tests/fixtures")).unwrap();
            let files = files.map(|it| it.unwrap().file_name().into_string().unwrap());
            let found: BTreeSet<_> = files.filter_map(|it| Some(it.strip_suffix(".txt")?.replace('-', "_"))).collect();
            let tested = [$(stringify!($name),)* "maven_wrapper", "gradle_wrapper"];
            assert_eq!(found, tested.map(str::to_owned).into());
        }
    };
}

fixtures! {
    #[ignore = "slow"] encoding_iso_8859_1,
    encoding_shift_jis,
    #[ignore = "slow"] encoding_windows_1252,
    #[ignore = "slow"] error_prone,
    failsafe,
    #[ignore = "slow"] failsafe_unasked,
    #[ignore = "slow"] gradle_8_junit_4,
    gradle_9,
    gradle_build_fails,
    #[ignore = "slow"] gradle_inside_a_module,
    #[ignore = "slow"] gradle_jvm_per_class,
    gradle_module_path,
    gradle_modules,
    gradle_other_test_task,
    #[ignore = "slow"] gradle_spock,
    gradle_test_settings,
    gradle_testng_suite_file,
    #[ignore = "slow"] gradle_toolchain,
    jacoco,
    jdk_11_source_8,
    jdk_21_preview,
    jdk_25,
    junit_3,
    junit_4_beside_5,
    junit_4_categories,
    junit_4_without_its_engine,
    junit_5,
    junit_6,
    #[ignore = "slow"] kotlin_tests,
    lombok,
    mapstruct,
    maven_inside_a_module,
    maven_modules,
    maven_toolchains,
    maven_untested_module,
    mockito,
    mockito_runner,
    module_path,
    module_path_for_tests,
    #[ignore = "slow"] module_path_turned_off,
    refused_plug_in,
    source_roots_and_links,
    #[ignore = "slow"] spring_boot,
    surefire_engines,
    surefire_every_framework,
    surefire_executions_in_a_profile,
    surefire_ignores_failures,
    #[ignore = "slow"] surefire_jvm,
    surefire_jvm_per_class,
    surefire_scans_dependencies,
    surefire_selection,
    surefire_start,
    testng,
    testng_suite_file,
    tests_chosen_by_name_and_tag,
}

/// Has the tool write its real wrapper, aimed at a zip of the installed tool.
fn check_wrapper(name: &str, home: &Path, write_wrapper: impl Fn(&str) -> Vec<String>) {
    let mut fixture = Fixture::unpack(name);
    let top = Path::new(home.file_name().unwrap());
    let archive = fixture.project.outside(&format!("{}-bin.zip", top.display()));
    let mut zip = zip::ZipWriter::new(std::fs::File::create(&archive).unwrap());
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for file in walkdir::WalkDir::new(home).into_iter().flatten() {
        let path = top.join(file.path().strip_prefix(home).unwrap());
        if file.path().is_dir() {
            zip.add_directory_from_path(path, stored).unwrap();
            continue;
        }
        zip.start_file_from_path(path, stored.unix_permissions(0o755)).unwrap();
        zip.write_all(&std::fs::read(file.path()).unwrap()).unwrap();
    }
    zip.finish().unwrap();
    let command = write_wrapper(&format!("file://{}", archive.display()));
    let written = finish(fixture.project.tool(&command[0]).args(&command[1..]));
    assert_eq!(written.status, 0, "{}{}", written.out, written.err);

    let unpacked = fixture.project.outside("home");
    fixture.project.environment.extend([
        ("MAVEN_USER_HOME", unpacked.clone().into()),
        ("GRADLE_USER_HOME", unpacked.clone().into()),
    ]);
    check(&fixture);
    assert!(unpacked.join("wrapper/dists").is_dir());
}

#[test]
fn maven_wrapper() {
    let goal = "org.apache.maven.plugins:maven-wrapper-plugin:3.3.4:wrapper";
    check_wrapper("maven-wrapper", &installed("maven=3.9.16").join("opt/maven"), |url| {
        ["mvn", "-q", goal, "-Dtype=bin", &format!("-DdistributionUrl={url}")]
            .map(str::to_owned)
            .into()
    });
}

#[test]
#[ignore = "slow"]
fn gradle_wrapper() {
    check_wrapper(
        "gradle-wrapper",
        &installed("gradle=8.11.1").join("share/gradle-8.11.1"),
        |url| {
            ["gradle", "-q", "wrapper", "--gradle-distribution-url", url].map(str::to_owned).into()
        },
    );
}
