//! An SMT solver that reads SMT-LIB on its standard input: Z3 in a small JVM, or the user's own.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};

use super::{Helper, Helpers, Jdk, Process, QUICK_START, join_paths};
use crate::system::Channel;

/// The next release, 5.3.3, needs glibc 2.38, which Debian 12 and Ubuntu 22.04 lack.
pub const Z3: &str = "tools.aqua:z3-turnkey:4.14.1";

const MAX_MEGABYTES: &str = "1500";

/// The solver's own limit ends a question far sooner. This is for one that is stuck.
const PATIENCE: Duration = Duration::from_secs(30);

const END: &str = "end-of-answer";

/// A program and its arguments.
pub struct SolverCommand(pub Vec<OsString>);

impl SolverCommand {
    /// Z3 unpacks its native code into `scratch`.
    pub fn z3(jars: &[PathBuf], helpers: &Helpers, scratch: &Path) -> Result<Self> {
        let jdk = Jdk::of_environment()?;
        let host = helpers.classes(Helper::Solver, &jdk, "", || Ok(Vec::new()))?;
        let mut words = vec![jdk.tool("java").into()];
        words.extend(QUICK_START.map(OsString::from));
        words.extend((jdk.feature() >= 24).then(|| "--enable-native-access=ALL-UNNAMED".into()));
        words.extend(
            [
                format!("-Djava.io.tmpdir={}", scratch.display()),
                format!("-XX:ErrorFile={}/solver.log", scratch.display()),
                "-Xmx128m".into(),
                "-cp".into(),
            ]
            .map(OsString::from),
        );
        words.extend([
            join_paths(jars.iter().chain([&host]))?,
            "peaberry.solver.Host".into(),
            MAX_MEGABYTES.into(),
        ]);
        Ok(Self(words))
    }
}

pub struct SolverProcess {
    process: Process,
    is_z3: bool,
    work_done: u64,
}

impl SolverProcess {
    pub fn start(command: &SolverCommand) -> Result<Self> {
        let mut program = Command::new(&command.0[0]);
        program.args(&command.0[1..]);
        let process = Process::spawn_with(Channel::Standard, program, None)?;
        let mut solver = Self { process, is_z3: false, work_done: 0 };
        let answer = solver.exchange("(set-logic ALL)(check-sat)")?;
        ensure!(
            answer.trim() == "sat",
            "the solver does not speak SMT-LIB: it answered `{}`",
            answer.trim()
        );
        solver.is_z3 = solver.exchange("(get-info :name)")?.contains("Z3");
        Ok(solver)
    }

    /// The commands may end with a strategy for Z3, which other solvers are spared. Only Z3 tells its work.
    pub fn ask(&mut self, commands: &str) -> Result<(String, u64)> {
        if !self.is_z3 {
            let plain =
                commands.split_once("(check-sat-using").map(|it| format!("{}(check-sat)", it.0));
            return Ok((self.exchange(plain.as_deref().unwrap_or(commands))?, 0));
        }
        let reply = self.exchange(&format!("{commands}(get-info :rlimit)"))?;
        let (answer, count) = reply.split_once("(:rlimit").unwrap_or((&reply, ""));
        let total = count.trim().trim_end_matches(')').parse().unwrap_or(self.work_done);
        Ok((answer.to_owned(), total.saturating_sub(std::mem::replace(&mut self.work_done, total))))
    }

    fn exchange(&mut self, commands: &str) -> Result<String> {
        self.process.send_bytes(format!("{commands}\n(echo \"{END}\")\n").as_bytes());
        let (mut answer, deadline) = (String::new(), Instant::now() + PATIENCE);
        loop {
            let line = self.process.receive_line(deadline)?.map_err(|silence| {
                anyhow!("the solver stopped\n{}", self.process.autopsy(silence))
            })?;
            let line = String::from_utf8_lossy(&line);
            if line.contains(END) {
                return Ok(answer);
            }
            answer += &line.replace("\r\n", "\n");
        }
    }
}
