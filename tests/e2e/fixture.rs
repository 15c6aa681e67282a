//! Unpacks the projects in `tests/fixtures`, whose README has their format.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use regex::{Captures, Regex};

use crate::support::{Project, finish, repository};

pub struct Fixture {
    pub project: Project,
    header: String,
    /// Each file as it was written, by its path.
    pub texts: std::collections::BTreeMap<String, String>,
}

impl Fixture {
    pub fn unpack(name: &str) -> Self {
        let mut fixture =
            Self { project: Project::empty(), header: String::new(), texts: Default::default() };
        fs::copy(repository("tests/fixtures/parent.xml"), fixture.project.outside("parent.xml"))
            .unwrap();
        fixture.overlay(name);
        let mut path = Vec::new();
        for spec in fixture.words("tools") {
            let home = installed(&spec);
            path.push(home.join("bin"));
            if spec.starts_with("openjdk") {
                fixture.project.environment.push(("JAVA_HOME", home.into()));
            }
        }
        path.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap()));
        fixture.project.environment.extend([
            ("PATH", std::env::join_paths(path).unwrap()),
            ("GRADLE_USER_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("gradle").into()),
            ("GRADLE_OPTS", "-Dorg.gradle.daemon.idletimeout=60000 -Dorg.gradle.jvmargs=-XX:TieredStopAtLevel=1".into()),
        ]);
        fixture
    }

    fn overlay(&mut self, name: &str) {
        let text = fs::read_to_string(repository(&format!("tests/fixtures/{name}.txt"))).unwrap();
        let start = Regex::new(r"(?m)^-- (\S+)(?: in (\S+)| -> (\S+))? --\n").unwrap();
        let mut bodies = start.split(&text);
        let header = bodies.next().unwrap();
        header.lines().filter_map(|it| it.strip_prefix("base: ")).for_each(|it| self.overlay(it));
        self.header = header.to_owned();
        for (found, body) in start.captures_iter(&text).zip(bodies) {
            let (path, text) = (&found[1], expand(&found[1], body));
            if let Some(target) = found.get(3) {
                std::os::unix::fs::symlink(target.as_str(), self.project.root.join(path)).unwrap();
            } else if let Some(label) = found.get(2) {
                let encoding = encoding_rs::Encoding::for_label(label.as_str().as_bytes()).unwrap();
                self.project.write(path, encoding.encode(&text.replace('\n', "\r\n")).0);
            } else {
                self.project.write(path, &text);
            }
            self.texts.insert(path.to_owned(), text);
        }
    }

    pub fn values(&self, key: &str) -> Vec<&str> {
        self.header.lines().filter_map(|it| it.strip_prefix(key)?.strip_prefix(": ")).collect()
    }

    pub fn words(&self, key: &str) -> Vec<String> {
        self.values(key).iter().flat_map(|it| it.split(' ')).map(str::to_owned).collect()
    }
}

fn expand(path: &str, body: &str) -> String {
    let rewrite = |text: &str, pattern: &str, with: &str| {
        Regex::new(pattern).unwrap().replace_all(text, with).into_owned()
    };
    let home = Regex::new(r"\$\[(.*?)\]").unwrap();
    let text = home.replace_all(body, |it: &Captures| installed(&it[1]).display().to_string());
    let Some(folder) = path.strip_suffix("pom.xml") else {
        return text.into_owned();
    };
    let text = rewrite(
        &text,
        r"\$\(([\w.-]+):([\w.-]+):([\w.-]+):\w*?(test|provided)?\)",
        "<dependency><groupId>$1</groupId><artifactId>$2</artifactId><version>$3</version><scope>$4</scope></dependency>",
    );
    let text = rewrite(
        &text.replace("<scope></scope>", ""),
        r"(?s)\$\((surefire|compiler)\s(.*?>)\)",
        "<plugin><artifactId>maven-$1-plugin</artifactId><configuration>$2</configuration></plugin>",
    );
    let up = "../".repeat(path.split('/').count());
    let name = folder.strip_suffix('/').unwrap_or("top");
    format!(
        "<project><modelVersion>4.0.0</modelVersion><artifactId>{name}</artifactId>
<parent><groupId>fixture</groupId><artifactId>parent</artifactId><version>1</version><relativePath>{up}parent.xml</relativePath></parent>
{text}</project>"
    )
}

/// The home of a package of conda-forge, which is installed on first use.
pub fn installed(spec: &str) -> PathBuf {
    let tools = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tools");
    fs::create_dir_all(&tools).unwrap();
    let lock = File::open(&tools).unwrap();
    lock.lock().unwrap();
    let (prefix, is_jdk) = (tools.join(spec.replace('=', "-")), spec.starts_with("openjdk"));
    if !prefix.join("bin").is_dir() {
        let micromamba = which::which("micromamba").expect("this test needs micromamba on PATH");
        let mut create = Command::new(micromamba);
        create.args(["create", "-qy", "-c", "conda-forge", spec, "-p"]).arg(&prefix);
        // Build tools would bring a JDK of their own.
        let ended = finish(create.args((!is_jdk).then_some("--no-deps")));
        assert_eq!(ended.status, 0, "{}", ended.err);
        if is_jdk {
            // The machine's own JDK knows the certificates of any mirror that Maven is sent to.
            let own = which::which("javac")
                .unwrap()
                .canonicalize()
                .unwrap()
                .ancestors()
                .nth(2)
                .unwrap()
                .join("lib/security/cacerts");
            let trusted = prefix.join("lib/jvm/lib/security/cacerts");
            if own.is_file() {
                fs::remove_file(&trusted).unwrap();
                fs::copy(own, trusted).unwrap();
            }
        }
    }
    if is_jdk { prefix.join("lib/jvm") } else { prefix }
}
