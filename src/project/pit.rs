//! What the build tells PIT, without any value that may be secret.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

/// Shorter values from outside are parts of any text, and count only where they stand alone.
const SHORTEST_PART: usize = 6;
const SHORTEST_WHOLE: usize = 4;

/// The settings whose values are names of code, numbers or switches. Of others only the name is kept.
const PLAIN: [&str; 19] = [
    "avoidCallsTo",
    "excludedClasses",
    "excludedGroups",
    "excludedMethods",
    "excludedTestClasses",
    "fullMutationMatrix",
    "includedGroups",
    "includedTestMethods",
    "mainSourceSets",
    "mutationEngine",
    "mutationThreshold",
    "mutators",
    "skip",
    "skipFailingTests",
    "skipPitest",
    "targetClasses",
    "targetTests",
    "testSourceSets",
    "threads",
];

/// The starts of the properties that every JVM or Maven has.
const STANDARD: [&str; 9] =
    ["java.", "sun.", "os.", "file.", "user.", "native.", "stdout.", "stderr.", "peaberry."];

static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)passw|passphrase|pwd\b|pass\b|secret|token|credential|key\b|auth\b")
        .expect("it is tested")
});

/// A user in an address, or a long run of letters and digits such as keys are made of.
static SECRET_SHAPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"://[^/]*@|[A-Za-z0-9]{12}\d[A-Za-z0-9]{3}|[A-Za-z0-9]{3}\d[A-Za-z0-9]{12}")
        .expect("it is tested")
});

/// What Maven's extension and Gradle's init script send.
#[derive(Deserialize)]
pub struct Described {
    settings: BTreeMap<String, Vec<String>>,
    profile: Option<String>,
    other_profiles: Vec<String>,
    /// The properties that come from the user's machine or command line.
    outside: BTreeMap<String, String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Pit {
    /// By PIT's names. `jvmArgs` takes in `argLine`.
    pub settings: BTreeMap<String, Vec<String>>,
    /// Says where values were left out, because they are or may be secret, or were not filled in.
    pub withheld: Vec<String>,
    /// The Maven profile that the settings come from, although it is off.
    pub profile: Option<String>,
    /// Further profiles that are off and configure PIT.
    pub other_profiles: Vec<String>,
}

impl Described {
    pub(super) fn without_secrets(&self, top: &Path) -> Pit {
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let mut outside: Vec<_> = self.outside.clone().into_iter().chain(variables).collect();
        outside.retain(|(name, _)| !STANDARD.iter().any(|it| name.starts_with(it)));
        let holds = |text: &str, value: &str| {
            value.len() >= SHORTEST_PART && text.contains(value)
                || value.len() >= SHORTEST_WHOLE
                    && !["true", "false"].contains(&value)
                    && text.split('=').skip(1).any(|it| it == value)
        };

        let (mut settings, mut withheld) = (BTreeMap::new(), Vec::new());
        for (name, values) in &self.settings {
            if values.iter().all(|it| it.trim().is_empty()) || name == "argLine" {
                continue;
            }
            let mut kept = Vec::new();
            // A property that Maven put in the place of an element's whole text may hold a list.
            let items = values.iter().flat_map(|it| it.split(',')).map(str::trim);
            for item in items.filter(|it| !it.is_empty() && PLAIN.contains(&name.as_str())) {
                // A package may well have the name of the user or of the CI job.
                let is_secret = |(key, value): &(String, String)| {
                    SECRET_NAME.is_match(key) && holds(item, value)
                };
                if item.contains("${") || outside.iter().any(is_secret) {
                    withheld.push(format!("a value of {name}"));
                } else {
                    kept.push(item.to_owned());
                }
            }
            settings.insert(name.clone(), kept);
        }

        let home = std::env::home_dir().filter(|it| it.parent().is_some());
        let folders = [Some(top.to_owned()), home.map(|it| it.join(""))];
        let mut flags = Vec::new();
        for flag in self.flags() {
            let is_outside = |text: &str| outside.iter().any(|(_, value)| holds(text, value));
            let is_unknown = |text: &str| text.contains("${") || text.contains("@{");
            let is_local = folders.iter().flatten().any(|it| flag.contains(&*it.to_string_lossy()));
            if looks_secret(&flag) || is_local || is_unknown(&flag) || is_outside(&flag) {
                let name = flag.split(['=', ':']).next().filter(|it| {
                    it.starts_with('-') && !is_outside(it) && !SECRET_SHAPE.is_match(it)
                });
                withheld.push(name.map_or("a JVM argument".into(), |it| format!("`{it}`")));
            } else {
                flags.push(flag);
            }
        }
        settings.insert("jvmArgs".into(), flags);
        Pit {
            settings,
            withheld,
            profile: self.profile.clone(),
            other_profiles: self.other_profiles.clone(),
        }
    }

    /// Each is whole, so that it can be kept or left out by itself.
    fn flags(&self) -> Vec<String> {
        let values = |name| self.settings.get(name).into_iter().flatten().map(|it| it.trim());
        let line = values("argLine")
            .flat_map(|it| shlex::split(it).unwrap_or_else(|| vec![it.to_owned()]));
        let mut flags: Vec<String> = Vec::new();
        for word in values("jvmArgs").map(str::to_owned).chain(line) {
            let continues = !word.starts_with(['-', '@', '$']);
            match flags.last_mut() {
                // The build's own arguments apply anyway.
                _ if ["", "@{argLine}", "${argLine}"].contains(&word.as_str()) => {}
                Some(last) if continues && last.contains('=') => {
                    // Maven cuts a list at each comma.
                    *last = format!("{last},{word}");
                }
                Some(last) if continues && last.starts_with("--") => {
                    *last = format!("{last}={word}");
                }
                _ if word.starts_with("--") => flags.push(word.replacen(' ', "=", 1)),
                _ => flags.push(word),
            }
        }
        flags
    }
}

/// Whether an argument such as `-Dname=value` should stay out of a file that is committed.
pub fn looks_secret(argument: &str) -> bool {
    let names = argument.rsplit_once('=').map_or("", |(names, _)| names);
    SECRET_NAME.is_match(names) || SECRET_SHAPE.is_match(argument)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_known_by_name_or_shape() {
        for (argument, is_secret) in [
            ("-Ddb.password=x", true),
            ("-DapiKey=x", true),
            ("-Durl=jdbc:h2:mem:a;password=x", true),
            ("-Durl=https://me:x@example.org", true),
            ("-Did=f81d4fae7dec11d0a765", true),
            ("-Duser.timezone=UTC", false),
            ("-XX:+HeapDumpOnOutOfMemoryError", false),
            ("--add-opens=java.base/java.lang=ALL-UNNAMED", false),
        ] {
            assert_eq!(looks_secret(argument), is_secret, "{argument}");
        }
    }
}
