//! The options, which are the same on the command line and in `peaberry.toml`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::fault::usage;
use crate::project::{Build, Tool};

pub const FILE: &str = "peaberry.toml";

/// Stands in reports for the value of a property, which may be secret.
const HIDDEN: &str = "=<hidden>";

const LONGEST_BUDGET: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// What a JVM with a modest suite needs. More workers than fit would be killed for memory.
const BYTES_PER_WORKER: u64 = 768 << 20;

#[derive(clap::Args, Serialize, Deserialize, Default, Clone)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Options {
    /// The project's folder [default: the current one]
    #[arg(short = 'C', long, global = true, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// Where reports go [default: peaberry/ in the build folder]
    #[arg(long, global = true, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Operators and sets, with commas; -NAME subtracts [default: default]
    #[arg(long, global = true, value_name = "LIST", allow_hyphen_values = true)]
    #[serde(deserialize_with = "one_or_many")]
    pub operators: Vec<String>,
    /// Mutate only this file, class or Class#method; takes globs, and may repeat
    #[arg(long, global = true, value_name = "PATTERN")]
    #[serde(deserialize_with = "one_or_many")]
    pub target: Vec<String>,
    /// Do not mutate this; takes the patterns of --target
    #[arg(long, global = true, value_name = "PATTERN")]
    #[serde(deserialize_with = "one_or_many")]
    pub exclude: Vec<String>,
    /// A mutant of your own: FILE:LINE:OLD=>NEW, a patch, or a folder of patches; may repeat
    #[arg(long, global = true, value_name = "EDIT")]
    #[serde(deserialize_with = "one_or_many")]
    pub mutant: Vec<String>,
    /// Ignore mutants in and of calls to this class or package, as those of logging are; may repeat
    #[arg(long, global = true, value_name = "NAME")]
    #[serde(deserialize_with = "one_or_many")]
    pub avoid_calls_to: Vec<String>,
    /// Test only what has changed since the merge base with this branch or commit
    #[arg(long, global = true, value_name = "REF")]
    pub since: Option<String>,
    /// Test only the Kth of N parts, which `merge` joins
    #[arg(long, global = true, value_name = "K/N")]
    pub shard: Option<String>,
    /// Leave out the fault mutants that may cut a data dependency
    #[arg(long, global = true)]
    pub no_strong: bool,
    /// Draw this many mutants at random
    #[arg(long, global = true, value_name = "N")]
    pub sample: Option<NonZeroUsize>,
    /// The seed for --sample, for inject, and for the search of suggest [default: 0]
    #[arg(long, global = true, value_name = "N")]
    pub seed: Option<u64>,
    /// Run every test against every mutant that it reaches, and write matrix.json
    #[arg(long, global = true)]
    pub matrix: bool,
    /// Exit with 1 if the score is below this
    #[arg(long, global = true, value_name = "PERCENT")]
    pub min_score: Option<f64>,
    /// Go on without the tests that already fail
    #[arg(long, global = true)]
    pub skip_failing_tests: bool,
    /// Run only these tests: a class, Class#method or package, with *; may repeat
    #[arg(long, global = true, value_name = "PATTERN")]
    #[serde(deserialize_with = "one_or_many")]
    pub include_test: Vec<String>,
    /// Do not run these tests; takes the patterns of --include-test
    #[arg(long, global = true, value_name = "PATTERN")]
    #[serde(deserialize_with = "one_or_many")]
    pub exclude_test: Vec<String>,
    /// Run only tests with this tag, category or group; may repeat
    #[arg(long, global = true, value_name = "TAG")]
    #[serde(deserialize_with = "one_or_many")]
    pub include_tag: Vec<String>,
    /// Do not run tests with this tag, category or group; may repeat
    #[arg(long, global = true, value_name = "TAG")]
    #[serde(deserialize_with = "one_or_many")]
    pub exclude_tag: Vec<String>,
    /// Also run Failsafe's tests, or all of Gradle's test tasks
    #[arg(long, global = true)]
    pub integration_tests: bool,
    /// Run this Gradle task's tests in place of `test`; may repeat
    #[arg(long, global = true, value_name = "NAME")]
    #[serde(deserialize_with = "one_or_many")]
    pub test_task: Vec<String>,
    /// An argument for Maven or Gradle, such as -Pfast or -Dkey=value; may repeat
    #[arg(long, global = true, value_name = "ARG", allow_hyphen_values = true)]
    #[serde(deserialize_with = "one_or_many")]
    pub build_arg: Vec<String>,
    /// An argument for the tests' JVM, after the build's own; may repeat
    #[arg(long, global = true, value_name = "ARG", allow_hyphen_values = true)]
    #[serde(deserialize_with = "one_or_many")]
    pub jvm_arg: Vec<String>,
    /// Which build to use, where a folder has several [default: the first of these that fits]
    #[arg(long, global = true, value_name = "TOOL")]
    pub build_tool: Option<Tool>,
    /// Let tests write in this folder outside the project; may repeat
    #[arg(long, global = true, value_name = "DIR")]
    #[serde(deserialize_with = "one_or_many")]
    pub allow_write: Vec<String>,
    /// The libraries of a folder with no build file, as for `java -cp`
    #[arg(long, global = true, value_name = "PATH")]
    #[serde(deserialize_with = "one_or_many")]
    pub classpath: Vec<String>,
    /// The sources' encoding in a folder with no build file [default: UTF-8]
    #[arg(long, global = true, value_name = "NAME")]
    pub encoding: Option<String>,
    /// How many bugs inject makes [default: 100]
    #[arg(long, global = true, value_name = "N")]
    pub count: Option<NonZeroUsize>,
    /// Have inject make only bugs that this test fails on
    #[arg(long, global = true, value_name = "CLASS#METHOD")]
    pub test: Option<String>,
    /// Have inject trace a failing test of each bug, with the bug and without
    #[arg(long, global = true)]
    pub traces: bool,
    /// Have inject keep the bugs that make a test hang, or end the JVM or its memory
    #[arg(long, global = true)]
    pub keep_hangs: bool,
    /// The data set for checkout [default: the current folder]
    #[arg(long, global = true, value_name = "DIR")]
    pub dataset: Option<PathBuf>,
    /// The source root for suggested tests [default: tests/ in --out]
    #[arg(long, global = true, value_name = "DIR")]
    pub dest: Option<PathBuf>,
    /// How long suggest may take, such as 90s or 5m; a plain number is seconds [default: 10m]
    #[arg(long, global = true, value_name = "TIME")]
    #[serde(deserialize_with = "text_or_number")]
    pub budget: Option<String>,
    /// An SMT solver that reads SMT-LIB on its input, such as 'z3 -in' [default: Z3, through the build tool]
    #[arg(long, global = true, value_name = "COMMAND")]
    pub solver: Option<String>,
    /// How many JVMs run tests at once [default: one for each core, as memory allows]
    #[arg(long, short, global = true, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Where Peaberry keeps what it has learnt, and its compiled Java code [default: the user's cache folder]
    #[arg(long, global = true, value_name = "DIR")]
    pub cache_dir: Option<PathBuf>,
    /// Reuse nothing learnt about this project, and keep nothing
    #[arg(long, global = true)]
    pub no_cache: bool,
    /// Test the mutants in a shuffled order, on which no verdict may depend
    #[arg(long, global = true, value_name = "SEED")]
    pub shuffle: Option<u64>,
    /// Show where the time went
    #[arg(long, global = true)]
    pub timings: bool,
}

fn one_or_many<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a string or a list of strings")]
    enum Given {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Given::deserialize(input)? {
        Given::One(item) => vec![item],
        Given::Many(items) => items,
    })
}

fn text_or_number<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    let value = Value::deserialize(input)?;
    Ok(Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned)))
}

impl Options {
    /// Adds the project's configuration to the arguments, and makes all paths absolute.
    pub fn configured(self) -> Result<Self> {
        let given = self.anchored(&std::env::current_dir()?);
        let folder = existing(given.project.as_deref().unwrap_or(Path::new(".")))?;
        let path = folder.join(FILE);
        let text = if path.exists() {
            std::fs::read_to_string(&path).map_err(|error| {
                usage!("cannot read {}: {error}. Save it as UTF-8", path.display())
            })?
        } else {
            String::new()
        };
        let configured: Self = toml::from_str(&text)
            .map_err(|error| usage!("{} is not valid: {error}", path.display()))?;
        let configured =
            Self { dest: configured.dest.as_ref().map(|it| folder.join(it)), ..configured }
                .anchored(&folder);
        let project = Some(existing(configured.project.as_deref().unwrap_or(&folder))?);
        let options = Self { project, ..configured.overridden_by(&given.to_json())? };
        if options.min_score.is_some_and(|it| !(0.0..=100.0).contains(&it)) {
            return Err(usage!("`min-score` is a percentage, so it lies between 0 and 100"));
        }
        Ok(options)
    }

    /// The same for a command that needs a project.
    pub fn resolve(self) -> Result<Self> {
        let options = self.configured()?;
        let allow_write = options
            .allow_write
            .iter()
            .map(|it| Ok(existing(Path::new(it))?.display().to_string()))
            .collect::<Result<Vec<_>>>()?;
        let top = options.build()?.top;
        if let Some(folder) =
            allow_write.iter().find(|it| top.starts_with(it) || Path::new(it).starts_with(&top))
        {
            return Err(usage!(
                "--allow-write {folder} would let mutants write into the project itself. Name a folder outside it; tests can already write to their copy of the project"
            ));
        }
        Ok(Self { allow_write, ..options })
    }

    fn anchored(mut self, base: &Path) -> Self {
        for path in [&mut self.project, &mut self.out, &mut self.cache_dir, &mut self.dataset]
            .into_iter()
            .flatten()
        {
            *path = base.join(&path);
        }
        let anchor = |path: &str| base.join(path).display().to_string();
        self.classpath = self
            .classpath
            .iter()
            .flat_map(|it| it.split(crate::system::CLASS_PATH_SEPARATOR))
            .filter(|it| !it.is_empty())
            .map(anchor)
            .collect();
        self.allow_write = self.allow_write.iter().map(|it| anchor(it)).collect();
        self.mutant = self
            .mutant
            .into_iter()
            .map(|it| if base.join(&it).exists() { anchor(&it) } else { it })
            .collect();
        self
    }

    /// Only the options that are set.
    pub fn to_json(&self) -> Value {
        let mut json = serde_json::to_value(self).unwrap_or_default();
        if let Some(keys) = json.as_object_mut() {
            keys.retain(|_, value| {
                !(value.is_null() || *value == false || value.as_array().is_some_and(Vec::is_empty))
            });
        }
        json
    }

    pub fn overridden_by(&self, other: &Value) -> Result<Self> {
        let mut json = self.to_json();
        other.as_object().into_iter().flatten().for_each(|(key, value)| json[key] = value.clone());
        Ok(serde_json::from_value(json)?)
    }

    /// Without the options that only say where and how a run is made, and change no result.
    pub fn recorded(&self) -> Value {
        let hidden = |it: &String| {
            it.split_once('=').map_or(it.clone(), |(key, _)| format!("{key}{HIDDEN}"))
        };
        Self {
            build_arg: self.build_arg.iter().map(hidden).collect(),
            jvm_arg: self.jvm_arg.iter().map(hidden).collect(),
            project: None,
            out: None,
            jobs: None,
            solver: None,
            dest: None,
            budget: None,
            cache_dir: None,
            no_cache: false,
            shuffle: None,
            timings: false,
            min_score: None,
            count: None,
            test: None,
            traces: false,
            keep_hangs: false,
            dataset: None,
            ..self.clone()
        }
        .to_json()
    }

    /// The options by which two models of one build differ.
    pub fn bearing_on_the_build(&self, with_tests: bool) -> String {
        let filters =
            [&self.include_test, &self.exclude_test, &self.include_tag, &self.exclude_tag];
        let tests =
            with_tests.then_some((filters, self.integration_tests, &self.test_task, &self.jvm_arg));
        format!("{:?}", (tests, &self.build_arg, self.build_tool, &self.classpath, &self.encoding))
    }

    /// The recorded options, without those that may differ between the machines of one run.
    pub fn shared_by_shards(&self) -> Value {
        let (classpath, allow_write, mutant) = Default::default();
        Self { shard: None, since: None, classpath, allow_write, mutant, ..self.clone() }.recorded()
    }

    /// With the options of an earlier run, but for those in `given`.
    pub fn continuing(&self, recorded: &Value, given: &Self) -> Result<Self> {
        let mut recorded = recorded.clone();
        if let Some(keys) = recorded.as_object_mut() {
            let (given, own) = (given.recorded(), self.recorded());
            keys.retain(|key, value| given.get(key).is_none() && own.get(key) != Some(value));
        }
        let options = self.overridden_by(&recorded)?;
        for (name, values) in [("build-arg", &options.build_arg), ("jvm-arg", &options.jvm_arg)] {
            if let Some(argument) = values.iter().find(|it| it.ends_with(HIDDEN)) {
                return Err(usage!(
                    "the last run had --{name} {argument}, and reports keep no such values. Give that run's --{name} options again"
                ));
            }
        }
        Ok(options)
    }

    pub fn budget(&self) -> Result<Option<Duration>> {
        let parse = |text: &String| {
            let time =
                text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text));
            time.ok().filter(|it| !it.is_zero() && *it <= LONGEST_BUDGET).ok_or_else(|| usage!("`{text}` is no budget. Give a time between a second and a week, such as 90s or 5m"))
        };
        self.budget.as_ref().map(parse).transpose()
    }

    pub fn build(&self) -> Result<Build> {
        Build::around(self.root(), self.build_tool)
    }

    pub fn root(&self) -> &Path {
        self.project.as_deref().unwrap_or(Path::new("."))
    }

    pub fn cache(&self) -> Result<PathBuf> {
        let users = || directories::BaseDirs::new().map(|it| it.cache_dir().join("peaberry"));
        self.cache_dir.clone().or_else(users).ok_or_else(|| {
            usage!("there is no home folder for the cache. Name a folder with --cache-dir")
        })
    }

    pub fn workers(&self) -> usize {
        self.jobs.map(usize::from).unwrap_or_else(|| {
            let memory = sysinfo::System::new().map_or(u64::MAX, |mut system| {
                system.refresh_memory();
                system.cgroup_limits().map_or(system.total_memory(), |it| it.total_memory)
            });
            std::thread::available_parallelism()
                .map_or(1, usize::from)
                .min((memory / BYTES_PER_WORKER) as usize)
                .max(1)
        })
    }
}

fn existing(folder: &Path) -> Result<PathBuf> {
    dunce::canonicalize(folder)
        .map_err(|error| usage!("cannot use the folder {}: {error}", folder.display()))
}
