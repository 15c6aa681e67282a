//! Build plug-ins under which Peaberry's verdicts would not be the build's, and those whose work is known.

use anyhow::Result;

use crate::fault::project_fault;

const REWRITES: &str =
    "rewrites classes after javac, and Peaberry's mutants would lack its changes";
const RUNS_TESTS: &str = "runs tests outside the JUnit Platform and TestNG";
const ANDROID: &str = "builds for Android";

/// The start of a Maven plug-in's `artifact:goal`, or of the name of a Gradle plug-in's class.
const REFUSED: [(&str, &str); 20] = [
    ("android-maven-plugin:", ANDROID),
    ("com.android.", ANDROID),
    ("aspectj-maven-plugin:compile", REWRITES),
    ("io.freefair.gradle.plugins.aspectj.AspectJPlugin", REWRITES),
    ("io.freefair.gradle.plugins.aspectj.AspectJPostCompile", REWRITES),
    ("byte-buddy-maven-plugin:transform", REWRITES),
    ("net.bytebuddy.build.gradle.", REWRITES),
    ("datanucleus-maven-plugin:enhance", REWRITES),
    ("ebean-maven-plugin:enhance", REWRITES),
    ("io.ebean.gradle.", REWRITES),
    ("eclipselink-maven-plugin:weave", REWRITES),
    ("hibernate-enhance-maven-plugin:", REWRITES),
    ("hibernate-maven-plugin:enhance", REWRITES),
    ("org.hibernate.orm.tooling.gradle.", REWRITES),
    ("jacoco-maven-plugin:instrument", REWRITES),
    ("openjpa-maven-plugin:enhance", REWRITES),
    ("scalatest-maven-plugin:test", RUNS_TESTS),
    ("com.github.maiflai.ScalaTest", RUNS_TESTS),
    ("specs2-maven-plugin:", RUNS_TESTS),
    ("tycho-surefire-plugin:", RUNS_TESTS),
];

pub fn refuse_unsupported(module: &str, plugins: &[String]) -> Result<()> {
    for plugin in plugins {
        if let Some((_, why)) = REFUSED.iter().find(|(start, _)| plugin.starts_with(start)) {
            return Err(project_fault!(
                "module {module} uses the plug-in {plugin}, which {why}. Peaberry cannot honour that. Turn the plug-in off, or leave the module out, with --build-arg"
            ));
        }
    }
    Ok(())
}

/// Maven's plug-ins that make nothing for the tests but from the project's own files.
const PREDICTABLE: [&str; 7] = [
    "maven-resources-plugin:resources",
    "maven-resources-plugin:testResources",
    "maven-compiler-plugin:",
    "maven-surefire-plugin:",
    "maven-enforcer-plugin:",
    "jacoco-maven-plugin:prepare-agent",
    "jacoco-maven-plugin:report",
];

/// Whether a build with these goals does the same again while its inputs are the same.
pub fn are_predictable(plugins: &[String]) -> bool {
    plugins.iter().all(|plugin| PREDICTABLE.iter().any(|it| plugin.starts_with(it)))
}
