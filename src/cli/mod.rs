//! Arguments, configuration, exit statuses and the terminal.

mod choice;
mod commands;
mod display;
mod options;
mod session;
mod summary;
mod survivors;
mod timings;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand, ValueEnum};

use crate::fault::{OUR_FAULT, exit_status};
use options::Options;

/// The shell's status for a program that was interrupted.
const INTERRUPTED: i32 = 130;

/// Mutation testing for Java: finds the small bugs that your tests would miss
#[derive(Parser)]
#[command(name = "peaberry", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Tests the mutants, and writes report.json
    Run,
    /// Lists the mutants without running tests
    List {
        #[arg(long, value_enum, default_value_t)]
        format: ListFormat,
    },
    /// Shows one mutant as a diff
    Show {
        /// The mutant's id, or its start
        id: String,
        /// Print only what `git apply` takes
        #[arg(long)]
        patch: bool,
    },
    /// Describes the operators and their sets
    Operators {
        /// An operator or a set
        name: Option<String>,
        /// Print the manual's page
        #[arg(long, conflicts_with = "name")]
        markdown: bool,
    },
    /// Says why survivors lived, and writes explain.md
    Explain {
        /// Explain only these mutants [default: the survivors, and all hand-written mutants]
        ids: Vec<String>,
        /// Explain the detected mutants too
        #[arg(long, conflicts_with = "ids")]
        all: bool,
    },
    /// Writes tests that kill the survivors
    Suggest {
        /// Only for these mutants [default: all survivors]
        ids: Vec<String>,
    },
    /// Replays verdicts of the last run the slow way: the edit, a full compile, all tests, a new JVM
    Verify {
        /// Replay only these mutants
        ids: Vec<String>,
        /// Check the prover instead: it must prove no detected mutant equivalent. --sample limits the solver's share
        #[arg(long, conflicts_with = "ids")]
        proofs: bool,
    },
    /// Builds a data set of seeded bugs in --out
    Inject,
    /// Makes a buggy copy of the project from --dataset
    Checkout {
        /// The bug's id, or its start
        bug: String,
        /// A new or empty folder
        dir: std::path::PathBuf,
        /// Make the version without the bug
        #[arg(long)]
        fixed: bool,
    },
    /// Joins the output folders of shards into --out
    Merge {
        #[arg(required = true, value_name = "DIR")]
        folders: Vec<std::path::PathBuf>,
    },
    /// Prints the script that completes commands and options in a shell
    Completions { shell: clap_complete::Shell },
    /// Prints the manual page. With --out, writes it there with a page for each command
    Man,
    /// Writes peaberry.toml, with the options given and the build's settings for PIT, and a CI job
    Init(crate::init::Choices),
}

#[derive(ValueEnum, Clone, Copy, Default)]
enum ListFormat {
    #[default]
    Text,
    Json,
}

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    std::panic::set_hook(Box::new(|panic| {
        display::error(&format!("Peaberry hit a fault of its own; please report it. It {panic}"));
        crate::jvm::stop_all_and_exit(OUR_FAULT.into(), crate::workspace::remove_live_scratch)
    }));
    let handled = ctrlc::set_handler(|| {
        crate::jvm::stop_all_and_exit(INTERRUPTED, crate::workspace::remove_live_scratch)
    });
    match handled.map_err(Into::into).and_then(|()| dispatch(arguments)) {
        Ok(status) => status.into(),
        // The reader of our output has what it wanted.
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|it| it.kind() == std::io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            display::error(&format!("{error:#}"));
            exit_status(&error).into()
        }
    }
}

fn dispatch(Arguments { command, options }: Arguments) -> Result<u8> {
    match command {
        Command::Run => commands::run(options),
        Command::List { format } => commands::list(options, format).map(|()| 0),
        Command::Show { id, patch } => commands::show(options, &id, patch).map(|()| 0),
        Command::Operators { name, markdown } => {
            commands::operators(name.as_deref(), markdown).map(|()| 0)
        }
        Command::Explain { ids, all } => commands::explain(options, &ids, all),
        Command::Suggest { ids } => commands::suggest(options, &ids),
        Command::Init(choices) => commands::init(options, &choices),
        Command::Verify { proofs: true, .. } => commands::challenge(options),
        Command::Verify { ids, .. } => commands::verify(options, &ids),
        Command::Inject => commands::inject(options).map(|()| 0),
        Command::Checkout { bug, dir, fixed } => {
            commands::checkout(options, &bug, &dir, fixed).map(|()| 0)
        }
        Command::Merge { folders } => commands::merge(options, &folders),
        Command::Completions { shell } => commands::completions(shell).map(|()| 0),
        Command::Man => commands::man(options.out.as_deref()).map(|()| 0),
    }
}
