//! The projects that the benchmarks run on, built from releases on Maven Central.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

pub struct Release {
    pub name: &'static str,
    coordinates: &'static str,
    /// Only the tests under these folders are kept. With none, all are.
    test_folders: &'static [&'static str],
    /// The classes to mutate, in the notation that both tools take.
    pub targets: &'static [&'static str],
    /// Each is `group:artifact:version:scope`.
    dependencies: &'static [&'static str],
}

pub const RELEASES: &[Release] = &[
    Release {
        name: "commons-cli",
        coordinates: "commons-cli:commons-cli:1.9.0",
        test_folders: &[],
        targets: &["org.apache.commons.cli.*"],
        dependencies: &[
            "org.junit.jupiter:junit-jupiter:5.10.3:test",
            "commons-io:commons-io:2.16.1:test",
            "org.mockito:mockito-core:4.11.0:test",
        ],
    },
    Release {
        name: "commons-text",
        coordinates: "org.apache.commons:commons-text:1.12.0",
        test_folders: &["similarity", "diff", "translate", "matcher"],
        targets: &[
            "org.apache.commons.text.similarity.*",
            "org.apache.commons.text.diff.*",
            "org.apache.commons.text.translate.*",
            "org.apache.commons.text.matcher.*",
        ],
        dependencies: &[
            "org.apache.commons:commons-lang3:3.14.0:compile",
            "org.junit.jupiter:junit-jupiter:5.10.3:test",
            "org.assertj:assertj-core:3.25.3:test",
            "commons-io:commons-io:2.16.1:test",
        ],
    },
    Release {
        name: "commons-lang",
        coordinates: "org.apache.commons:commons-lang3:3.14.0",
        test_folders: &["compare", "math", "mutable", "text", "tuple", "AbstractLangTest.java"],
        targets: &[
            "org.apache.commons.lang3.compare.*",
            "org.apache.commons.lang3.math.*",
            "org.apache.commons.lang3.mutable.*",
            "org.apache.commons.lang3.text.*",
            "org.apache.commons.lang3.tuple.*",
        ],
        dependencies: &[
            "org.junit.jupiter:junit-jupiter:5.10.3:test",
            "org.hamcrest:hamcrest:2.2:test",
        ],
    },
];

/// Makes a new copy of a release or a folder. Gives its path, and the classes to mutate where those are known.
pub fn prepare(subject: &str) -> Result<(PathBuf, &'static [&'static str])> {
    let name = Path::new(subject).file_name().context("the subject has no name")?;
    let project = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name).join("project");
    if project.exists() {
        fs::remove_dir_all(&project)?;
    }
    let release = RELEASES.iter().find(|it| it.name == subject);
    match release {
        Some(release) => release.unpack(&project)?,
        None => copy(Path::new(subject), &project)?,
    }
    Ok((project, release.map_or(&[], |it| it.targets)))
}

impl Release {
    fn unpack(&self, project: &Path) -> Result<()> {
        for (classifier, set) in [("sources", "main"), ("test-sources", "test")] {
            let mut jar =
                zip::ZipArchive::new(fs::File::open(self.download(classifier, project)?)?)?;
            for index in 0..jar.len() {
                let mut entry = jar.by_index(index)?;
                let Some(name) = entry.enclosed_name().filter(|_| entry.is_file()) else {
                    continue;
                };
                if name.starts_with("META-INF") || set == "test" && !self.keeps_test(&name) {
                    continue;
                }
                let is_java = name.extension().is_some_and(|it| it == "java");
                let root = if is_java { "java" } else { "resources" };
                let path = project.join("src").join(set).join(root).join(name);
                fs::create_dir_all(path.parent().expect("it has a root"))?;
                std::io::copy(&mut entry, &mut fs::File::create(path)?)?;
            }
        }
        let dependencies: String = self.dependencies.iter().map(|it| dependency(it)).collect();
        let pom = include_str!("pom.xml").replace("<!-- dependencies -->", &dependencies);
        Ok(fs::write(project.join("pom.xml"), pom)?)
    }

    fn keeps_test(&self, name: &Path) -> bool {
        let listed = name.iter().any(|part| self.test_folders.iter().any(|it| part == *it));
        // It draws unseeded random numbers.
        (self.test_folders.is_empty() || listed) && !name.ends_with("IntersectionResultTest.java")
    }

    fn download(&self, classifier: &str, project: &Path) -> Result<PathBuf> {
        let folder = project.with_file_name(classifier);
        let status = Command::new("mvn")
            .args(["-q", "-B", "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy"])
            .arg(format!("-Dartifact={}:jar:{classifier}", self.coordinates))
            .arg(format!("-DoutputDirectory={}", folder.display()))
            .status()?;
        ensure!(status.success(), "cannot download {}", self.coordinates);
        Ok(fs::read_dir(folder)?.next().expect("Maven copied one jar")?.path())
    }
}

fn dependency(coordinates: &str) -> String {
    let tags = ["groupId", "artifactId", "version", "scope"];
    let parts = tags.iter().zip(coordinates.split(':'));
    let inner: String = parts.map(|(tag, text)| format!("<{tag}>{text}</{tag}>")).collect();
    format!("<dependency>{inner}</dependency>\n")
}

/// The benchmark works on a copy, because PIT needs a changed POM.
fn copy(from: &Path, to: &Path) -> Result<()> {
    let wanted = |entry: &walkdir::DirEntry| {
        entry.file_name() != ".git"
            && !["target", "build", ".gradle"].iter().any(|it| entry.path() == from.join(it))
    };
    for entry in WalkDir::new(from).into_iter().filter_entry(wanted) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(target)?;
        } else {
            fs::copy(entry.path(), target)?;
        }
    }
    Ok(())
}
