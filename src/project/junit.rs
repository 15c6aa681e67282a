//! Completes a class path so that the JUnit Platform can run its tests.
//!
//! Jars are known by what they hold, never by what they are called.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use zip::ZipArchive;

use crate::fault::project_fault;

/// For a project that brings no part of the platform. It runs on Java 8 and takes JUnit 4.12.
const DEFAULT_PLATFORM: &str = "1.13.4";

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
}

const MARKERS: [(Part, &str); 11] = [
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
];

pub struct Completed {
    pub class_path: Vec<PathBuf>,
    pub version: String,
    pub flags: Vec<String>,
}

/// Where each part first stands on a class path, and the manifest there.
struct Parts(HashMap<Part, (PathBuf, String)>);

impl Parts {
    fn on(class_path: &[PathBuf]) -> Self {
        let mut parts = HashMap::new();
        for entry in class_path {
            let mut jar = File::open(entry)
                .ok()
                .and_then(|file| ZipArchive::new(std::io::BufReader::new(file)).ok());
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

pub fn has_framework(class_path: &[PathBuf]) -> bool {
    let parts = Parts::on(class_path);
    [Part::JupiterApi, Part::OldJunit, Part::PlatformEngine].into_iter().any(|part| parts.has(part))
}

/// What a plain folder gets when it names no test framework.
pub fn default_frameworks() -> Vec<String> {
    vec![
        format!("org.junit.jupiter:junit-jupiter:{}", engine_version(DEFAULT_PLATFORM)),
        "junit:junit:4.13.2".into(),
    ]
}

/// Engines were numbered 5.x beside platform 1.x. From 6 on the numbers are the same.
fn engine_version(platform: &str) -> String {
    platform.strip_prefix("1.").map_or_else(|| platform.to_owned(), |rest| format!("5.{rest}"))
}

/// `fetch` takes Maven coordinates and gives their jars with all that those need. With
/// `beside_platform`, JUnit 4's tests run even where the project has an engine but not theirs.
pub fn complete(
    class_path: &[PathBuf],
    beside_platform: bool,
    fetch: impl FnOnce(&[String]) -> Result<Vec<PathBuf>>,
) -> Result<Completed> {
    let parts = Parts::on(class_path);
    if !has_framework(class_path) {
        return Err(project_fault!(
            "the tests' class path holds neither JUnit nor an engine of the JUnit Platform, so there are no tests that Peaberry can run"
        ));
    }
    let version = parts.platform_version();
    let engines = engine_version(&version);
    let mut wanted = Vec::new();
    if !parts.has(Part::Launcher) {
        wanted.push(format!("org.junit.platform:junit-platform-launcher:{version}"));
    }
    if parts.has(Part::JupiterApi) && !parts.has(Part::JupiterEngine) {
        wanted.push(format!("org.junit.jupiter:junit-jupiter-engine:{engines}"));
    }
    let needs_vintage = parts.has(Part::OldJunit)
        && !parts.has(Part::VintageEngine)
        && (beside_platform || !parts.has(Part::PlatformEngine));
    if needs_vintage {
        wanted.push(format!("org.junit.vintage:junit-vintage-engine:{engines}"));
    }

    let mut class_path = class_path.to_vec();
    let fetched = if wanted.is_empty() { Vec::new() } else { fetch(&wanted)? };
    for jar in fetched {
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
    Ok(Completed {
        class_path,
        version,
        flags: attach_agent(&parts)
            .map(|jar| format!("-javaagent:{}", jar.display()))
            .into_iter()
            .collect(),
    })
}

/// Mockito attaches Byte Buddy's agent through files in the system's temporary folder, which a
/// confined JVM may not make. It does not try when the agent is there from the start.
fn attach_agent(parts: &Parts) -> Option<&Path> {
    let premain = parts.attribute(Part::AttachAgent, "Premain-Class")?;
    (premain == "net.bytebuddy.agent.Installer").then(|| &*parts.0[&Part::AttachAgent].0)
}
