//! Completes a class path so that the JUnit Platform can run its tests.
//!
//! Jars are known by what they hold, never by what they are called.

use std::collections::HashMap;

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::TestJvm;
use super::libraries::Fetch;
use super::test_classes::open_jar;
use crate::fault::project_fault;

/// For a project that brings no part of the platform. JUnit 6 would need Java 17.
const DEFAULT_PLATFORM: &str = "1.14.5";

/// The ids of engines.
pub const VINTAGE: &str = "junit-vintage";
pub const OWN_TESTNG: &str = "peaberry-testng";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Launcher,
    PlatformEngine,
    Commons,
    JupiterApi,
    JupiterEngine,
    VintageEngine,
    Junit4,
    OldJunit,
    Hamcrest,
    OpenTest,
    AttachAgent,
    PlatformRunner,
    TestNg,
    TestNgEngine,
}

const MARKERS: [(Part, &str); 14] = [
    (Part::Launcher, "org/junit/platform/launcher/Launcher.class"),
    (Part::PlatformEngine, "org/junit/platform/engine/TestEngine.class"),
    (Part::Commons, "org/junit/platform/commons/JUnitException.class"),
    (Part::JupiterApi, "org/junit/jupiter/api/Test.class"),
    (Part::JupiterEngine, "org/junit/jupiter/engine/JupiterTestEngine.class"),
    (Part::VintageEngine, "org/junit/vintage/engine/VintageTestEngine.class"),
    // This class is new in 4.12, the oldest version that the vintage engine takes.
    (Part::Junit4, "org/junit/validator/TestClassValidator.class"),
    (Part::OldJunit, "junit/framework/TestCase.class"),
    (Part::Hamcrest, "org/hamcrest/Matcher.class"),
    (Part::OpenTest, "org/opentest4j/AssertionFailedError.class"),
    (Part::AttachAgent, "net/bytebuddy/agent/Installer.class"),
    (Part::PlatformRunner, "org/junit/platform/runner/JUnitPlatform.class"),
    (Part::TestNg, "org/testng/TestNG.class"),
    (Part::TestNgEngine, "org/junit/support/testng/engine/TestNGTestEngine.class"),
];

/// Whose tests the build runs, of the frameworks on the class path.
#[derive(Clone, Copy, PartialEq)]
pub enum Runs {
    /// The engines that are there.
    Platform,
    /// With JUnit 3.
    Junit4,
    TestNg,
    TestNgAndJunit4,
    Everything,
}

/// Where each part first stands on a class path, and the manifest there.
struct Parts(HashMap<Part, (PathBuf, String)>);

impl Parts {
    fn on(class_path: &[PathBuf]) -> Self {
        let mut parts = HashMap::new();
        for entry in class_path {
            let mut jar = open_jar(entry);
            for (part, class) in MARKERS {
                let holds = jar.as_ref().map_or_else(
                    || entry.join(class).is_file(),
                    |jar| jar.index_for_name(class).is_some(),
                );
                if holds && !parts.contains_key(&part) {
                    let mut manifest = String::new();
                    if let Some(mut file) =
                        jar.as_mut().and_then(|jar| jar.by_name("META-INF/MANIFEST.MF").ok())
                    {
                        let _ = file.read_to_string(&mut manifest);
                    }
                    parts.insert(part, (entry.clone(), manifest));
                }
            }
        }
        Self(parts)
    }

    fn has(&self, part: Part) -> bool {
        self.0.contains_key(&part)
    }

    fn has_any(&self, parts: &[Part]) -> bool {
        parts.iter().any(|part| self.has(*part))
    }

    fn attribute(&self, part: Part, name: &str) -> Option<&str> {
        self.0.get(&part)?.1.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    fn platform_version(&self) -> String {
        let known = [Part::PlatformEngine, Part::Commons]
            .iter()
            .find_map(|part| self.attribute(*part, "Implementation-Version"));
        known.unwrap_or(DEFAULT_PLATFORM).to_owned()
    }
}

pub fn any_on(class_path: &[PathBuf]) -> bool {
    Parts::on(class_path).has_any(&[
        Part::JupiterApi,
        Part::OldJunit,
        Part::PlatformEngine,
        Part::TestNg,
    ])
}

pub fn has_platform(class_path: &[PathBuf]) -> bool {
    Parts::on(class_path).has_any(&[Part::JupiterApi, Part::PlatformEngine])
}

pub fn has_vintage_engine(class_path: &[PathBuf]) -> bool {
    Parts::on(class_path).has(Part::VintageEngine)
}

/// The first of the JUnit Platform, TestNG and JUnit 4 that a class path holds.
pub fn first_on(class_path: &[PathBuf]) -> Runs {
    let parts = Parts::on(class_path);
    if parts.has_any(&[Part::JupiterApi, Part::PlatformEngine]) && !parts.has(Part::PlatformRunner)
    {
        // With the API alone, Surefire brings the engines, that for JUnit 4 included.
        if parts.has(Part::JupiterApi)
            && !parts.has(Part::JupiterEngine)
            && !parts.has(Part::TestNg)
        {
            Runs::Everything
        } else {
            Runs::Platform
        }
    } else if parts.has(Part::TestNg) {
        Runs::TestNg
    } else {
        Runs::Junit4
    }
}

/// What a plain folder gets when it names no test framework.
pub fn defaults() -> Vec<String> {
    vec![
        format!("org.junit.jupiter:junit-jupiter:{}", engine_version(DEFAULT_PLATFORM)),
        "junit:junit:4.13.2".into(),
    ]
}

/// Engines were numbered 5.x beside platform 1.x. From 6 on the numbers are the same.
fn engine_version(platform: &str) -> String {
    platform.strip_prefix("1.").map_or_else(|| platform.to_owned(), |rest| format!("5.{rest}"))
}

/// Adds the launcher and engines that the tests need, and keeps other frameworks' tests from running.
pub fn complete(jvm: &mut TestJvm, runs: Runs, fetch: Fetch) -> Result<()> {
    let parts = Parts::on(&jvm.class_path);
    let jupiter = parts.has(Part::JupiterApi) && matches!(runs, Runs::Platform | Runs::Everything);
    let vintage = parts.has(Part::OldJunit) && !matches!(runs, Runs::Platform | Runs::TestNg);
    let testng = parts.has(Part::TestNg)
        && match runs {
            Runs::Everything => !parts.has(Part::TestNgEngine),
            runs => matches!(runs, Runs::TestNg | Runs::TestNgAndJunit4),
        };
    if !(jupiter || vintage || testng || parts.has(Part::PlatformEngine)) {
        return Err(project_fault!(
            "the tests of {} have neither JUnit, TestNG nor an engine of the JUnit Platform on their class path, so Peaberry cannot run them",
            jvm.name
        ));
    }
    let version = parts.platform_version();
    let engines = engine_version(&version);
    let wanted = [
        (true, Part::Launcher, format!("org.junit.platform:junit-platform-launcher:{version}")),
        (jupiter, Part::JupiterEngine, format!("org.junit.jupiter:junit-jupiter-engine:{engines}")),
        (vintage, Part::VintageEngine, format!("org.junit.vintage:junit-vintage-engine:{engines}")),
    ];
    let missing = wanted.into_iter().filter(|(is_needed, part, _)| *is_needed && !parts.has(*part));
    let missing: Vec<_> = missing.map(|it| it.2).collect();
    if !missing.is_empty() {
        add_missing(&mut jvm.class_path, fetch(&missing)?);
    }

    let platform = &mut jvm.platform;
    if !matches!(runs, Runs::Platform | Runs::Everything) {
        let engines = [(vintage, VINTAGE), (testng, OWN_TESTNG)];
        platform.included_engines =
            engines.iter().filter(|it| it.0).map(|it| it.1.into()).collect();
    }
    platform.testng = testng.then(|| platform.testng.take().unwrap_or_default());
    let testng_manifest = parts.0.get(&Part::TestNg).filter(|_| testng).map_or("", |it| &it.1);
    platform.version = format!("{version} {testng_manifest}");
    let agent = attach_agent(&parts).map(|jar| format!("-javaagent:{}", jar.display()));
    jvm.flags.extend(agent.filter(|it| !jvm.flags.contains(it)));
    Ok(())
}

/// Leaves out the jars of which the class path has its own version.
pub fn add_missing(class_path: &mut Vec<PathBuf>, jars: Vec<PathBuf>) {
    let parts = Parts::on(class_path);
    for jar in jars {
        let brought = Parts::on(std::slice::from_ref(&jar));
        if brought.has(Part::Junit4) && !parts.has(Part::Junit4) {
            // A newer JUnit 4 runs the tests of an older one, and the engine needs it.
            let old = parts
                .0
                .get(&Part::OldJunit)
                .and_then(|(old, _)| class_path.iter().position(|it| it == old));
            class_path.insert(old.unwrap_or(class_path.len()), jar);
        } else if !brought.0.keys().any(|part| parts.has(*part)) && !class_path.contains(&jar) {
            class_path.push(jar);
        }
    }
}

/// Mockito attaches Byte Buddy's agent through files in the system's temporary folder, which a
/// confined JVM may not make. It does not try when the agent is there from the start.
fn attach_agent(parts: &Parts) -> Option<&Path> {
    let premain = parts.attribute(Part::AttachAgent, "Premain-Class")?;
    (premain == "net.bytebuddy.agent.Installer").then(|| &*parts.0[&Part::AttachAgent].0)
}
