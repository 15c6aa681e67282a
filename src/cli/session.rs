//! A project opened for one command: built, locked, and with its scratch folder and compilers.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::display::Display;
use super::options::Options;
use super::timings::{BUILDING, FINDING};
use crate::cache::{Cache, Model};
use crate::execute::{Context, Settings};
use crate::fault::{project_fault, usage};
use crate::jvm::{Helpers, Jdk, SolverCommand, Z3};
use crate::mutant::{self, Mutants, Wanted};
use crate::progress::Progress;
use crate::project::{self, Filter, Loader, Project, TestChoice, Tool};
use crate::report::Report;
use crate::syntax::{Compilers, Diagnostic, Job};
use crate::workspace::{Scratch, lock_project};

pub struct Session {
    pub project: Project,
    pub display: Display,
    pub out: PathBuf,
    compilers: Compilers,
    helpers: Helpers,
    scratch: Scratch,
    _lock: File,
}

/// The last report, where it can be found without asking the build for its folder.
pub fn report_before_build(options: &Options) -> Result<Option<Report>> {
    let usual = options.build()?.usual_build_directory().join("peaberry");
    Report::load(options.out.as_ref().unwrap_or(&usual))
}

impl Session {
    pub fn open(options: &Options, needs_tests: bool) -> Result<Self> {
        let (build, display) = (options.build()?, Display::new());
        let jdk = Jdk::of_environment()?;
        let lock = lock_project(&build.top, || {
            display.warn("another Peaberry is at work on this project; waiting for it to finish")
        })?;
        let (helpers, scratch) = (Helpers::new(&options.cache()?), Scratch::new()?);
        let compilers = Compilers::new(&helpers, scratch.path());
        let class_path: Vec<_> = options.classpath.iter().map(PathBuf::from).collect();
        let patterns = |names: &[String]| names.iter().map(|it| Filter::name_pattern(it)).collect();
        let filter = Filter {
            included_names: patterns(&options.include_test),
            excluded_names: patterns(&options.exclude_test),
            included_tags: options.include_tag.clone(),
            excluded_tags: options.exclude_tag.clone(),
            ..Filter::default()
        };
        let tests = TestChoice {
            integration: options.integration_tests,
            tasks: &options.test_task,
            filter,
            flags: &options.jvm_arg,
        };
        let loader = Loader {
            helpers: &helpers,
            scratch: scratch.path(),
            build_arguments: &options.build_arg,
            class_path: &class_path,
            encoding: options.encoding.as_deref(),
            tests: needs_tests.then_some(tests),
        };

        display.phase(BUILDING);
        // Gradle's scripts can read anything, so only Gradle knows whether they must run again.
        let model = (!options.no_cache && build.tool != Tool::Gradle).then(|| {
            let own: Vec<_> = options.out.as_deref().into_iter().chain([helpers.cache()]).collect();
            Model::of(&build, &options.bearing_on_the_build(needs_tests), helpers.cache(), &own)
        });
        let recalled =
            model.as_ref().map(|it| it.recall(&compilers, &scratch.path().join("newer")));
        let project = match recalled.transpose()?.flatten() {
            Some(project) => project,
            None => {
                let project = std::thread::scope(|scope| {
                    // A fault of the compiler's shows again, with its message, when it is needed.
                    scope
                        .spawn(|| (build.tool != Tool::None).then(|| compilers.warm_up(&jdk).ok()));
                    loader.load(&build)
                })?;
                if !project.is_built {
                    compile_plain_folder(&project, &compilers)?;
                }
                model.map(|it| it.keep(&project));
                project
            }
        };
        let out = options.out.clone().unwrap_or_else(|| project.build_directory.join("peaberry"));
        Ok(Self { project, display, out, compilers, helpers, scratch, _lock: lock })
    }

    pub fn mutants(&self, wanted: &Wanted, may_matter: &dyn Fn(&Path) -> bool) -> Result<Mutants> {
        self.display.phase(FINDING);
        let Self { project, compilers, scratch, display, .. } = self;
        mutant::collect(project, (wanted, may_matter), compilers, scratch.path(), display)
    }

    pub fn cache<'a>(
        &'a self,
        options: &Options,
        (project, mutants): (&'a Project, &'a Mutants),
    ) -> Result<Option<Cache<'a>>> {
        let settings =
            format!("{:?}", (options.matrix, options.skip_failing_tests, &options.allow_write));
        let open = || {
            self.display.phase("Reading the cache");
            Cache::open(self.helpers.cache(), (project, mutants), &settings, &self.display)
        };
        (!options.no_cache).then(open).transpose()
    }

    /// The outer error is the user's mistake. With the inner one, work goes on without a solver.
    pub fn solver(&self, options: &Options) -> Result<Result<SolverCommand>> {
        if let Some(command) = &options.solver {
            let words = shlex::split(&crate::system::slashed(command)).filter(|it| !it.is_empty());
            let words = words.ok_or_else(|| usage!("--solver `{command}` is not a command. Give a program and its arguments, such as 'z3 -in'"))?;
            return Ok(Ok(SolverCommand(words.into_iter().map(Into::into).collect())));
        }
        self.display.phase("Fetching the solver");
        let loader = Loader {
            helpers: &self.helpers,
            scratch: self.scratch.path(),
            build_arguments: &options.build_arg,
            class_path: &[],
            encoding: None,
            tests: None,
        };
        let jars = loader.fetch(&options.build()?, &[Z3.into()]);
        Ok(jars.and_then(|jars| SolverCommand::z3(&jars, &self.helpers, self.scratch.path())))
    }

    pub fn settings(&self, options: &Options) -> Settings {
        Settings {
            jobs: options.workers(),
            matrix: options.matrix,
            skip_failing_tests: options.skip_failing_tests,
            writable: options.allow_write.iter().map(PathBuf::from).collect(),
            own_folders: vec![self.out.clone(), self.helpers.cache().to_owned()],
            shuffle: options.shuffle,
            ..Settings::default()
        }
    }

    pub fn context<'a>(&'a self, mutants: &'a Mutants, settings: &'a Settings) -> Context<'a> {
        let Self { project, compilers, helpers, scratch, display, .. } = self;
        Context { project, mutants, compilers, helpers, scratch, progress: display, settings }
    }
}

fn compile_plain_folder(project: &Project, compilers: &Compilers) -> Result<()> {
    for module in &project.modules {
        project::copy_resources(module)?;
        for set in module.source_sets() {
            let errors = compilers.compile(&Job::of_files(set, &set.files), &set.classes)?;
            if !errors.is_empty() {
                return Err(project_fault!(
                    "the sources do not compile. Fix these errors, or give the libraries that they need with --classpath:\n{}",
                    Diagnostic::summary(&errors)
                ));
            }
        }
    }
    Ok(())
}
