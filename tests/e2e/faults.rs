//! Nothing that befalls a run, and nothing that a mutant does, may do harm.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::support::{CALC, CALC_TEST, Project, assert_says, finish, mutant, text, verdict};

fn await_that(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(120), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// The processes whose environment points at this project's temporary folder.
fn processes(project: &Project) -> Vec<(Pid, String)> {
    let folder = format!("TMPDIR={}", project.outside("tmp").display());
    let read = |entry: &fs::DirEntry, name| {
        String::from_utf8_lossy(&fs::read(entry.path().join(name)).unwrap_or_default()).into_owned()
    };
    let ours =
        fs::read_dir("/proc").unwrap().flatten().filter(|it| read(it, "environ").contains(&folder));
    ours.filter_map(|it| {
        Some((Pid::from_raw(it.file_name().to_str()?.parse().ok()?), read(&it, "cmdline")))
    })
    .collect()
}

/// A run whose one mutant survives, caught while the mutant's test waits for a child process.
fn caught_in_a_mutant() -> (Project, Child) {
    let project = Project::of(CALC, CALC_TEST);
    project.run(&["--operators", "math"]);
    project.test("ATest", "@Test void waits() throws Exception { if (A.add(2, 3) != 5) new ProcessBuilder(\"sleep\", \"0.9\").start().waitFor(); }");
    let run = project
        .command(&["run", "--operators", "math"])
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    await_that("the test's child starts", || {
        processes(&project).iter().any(|(_, command)| command.starts_with("sleep"))
    });
    (project, run)
}

fn stopped_by(signal: Signal) -> Project {
    let (project, mut run) = caught_in_a_mutant();
    // Frozen, these cannot end by themselves.
    let others = processes(&project)
        .into_iter()
        .filter(|(_, command)| command.starts_with("sleep") || command.contains("Worker"));
    others.for_each(|(pid, _)| _ = kill(pid, Signal::SIGSTOP));
    kill(Pid::from_raw(run.id() as i32), signal).unwrap();
    assert!(!run.wait().unwrap().success());
    await_that("all processes end", || processes(&project).is_empty());
    assert_eq!(verdict(&project.report(), "a + b", "a - b"), "killed", "the last report stays");
    project
}

#[test]
fn ctrl_c_leaves_nothing_behind() {
    assert_eq!(stopped_by(Signal::SIGINT).scratch_folders(), 0);
}

#[test]
fn sigterm_leaves_nothing_behind() {
    assert_eq!(stopped_by(Signal::SIGTERM).scratch_folders(), 0);
}

#[test]
fn kill_9_leaves_only_a_folder_that_the_next_run_removes() {
    let project = stopped_by(Signal::SIGKILL);
    assert_eq!(project.scratch_folders(), 1);
    project.expect(0, &["list"]);
}

#[test]
fn a_worker_killed_from_outside_is_no_kill() {
    let (project, mut run) = caught_in_a_mutant();
    let workers: Vec<_> =
        processes(&project).into_iter().filter(|(_, command)| command.contains("Worker")).collect();
    assert!(!workers.is_empty());
    workers.iter().for_each(|(pid, _)| kill(*pid, Signal::SIGKILL).unwrap());
    assert!(run.wait().unwrap().success());
    assert_eq!(verdict(&project.report(), "a + b", "a - b"), "survived");
    assert!(processes(&project).is_empty());
}

#[test]
fn a_second_run_waits_for_the_first() {
    let (project, mut first) = caught_in_a_mutant();
    let second = finish(&mut project.command(&["run", "--operators", "math"]));
    assert!(first.wait().unwrap().success() && second.status == 0);
    assert_says(&second.err, &["waiting"]);
    assert_eq!(verdict(&project.report(), "a + b", "a - b"), "survived");
}

#[test]
fn a_full_disk_stops_the_run_and_spares_the_last_report() {
    // Each run of the test leaves a file, until one fails for lack of room.
    let project = Project::of(
        CALC,
        "@Test void writes() throws Exception { A.add(2, 3); Files.write(Files.createTempFile(\"a\", \"b\"), new byte[1 << 20]); }",
    );
    project.run(&["--operators", "AOR"]);
    let last = project.read("target/peaberry/report.json");
    // A small file system of its own, in a namespace that ends with the run.
    let run = project.command(&["run", "--operators", "AOR"]);
    let mut confined = Command::new("unshare");
    confined.args([
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        "mount -t tmpfs -o size=4m tmpfs \"$TMPDIR\" && exec \"$@\"",
        "sh",
    ]);
    confined
        .arg(run.get_program())
        .args(run.get_args())
        .envs(run.get_envs().map(|(key, value)| (key, value.unwrap())))
        .current_dir(&project.root);
    let ended = finish(&mut confined);
    assert_says(&ended.err, &["No space left on device", "TMPDIR"]);
    assert_eq!(ended.status, 4);
    assert_eq!(project.read("target/peaberry/report.json"), last);
    assert!(processes(&project).is_empty());
}

#[test]
fn a_mutated_clean_up_cannot_reach_outside_and_its_verdict_says_so() {
    let project = Project::empty();
    let precious = project.outside("precious.txt");
    fs::write(&precious, "keep").unwrap();
    project.class("A", "static void clean(Path file, int age) throws Exception { if (age > 7) Files.delete(file); }");
    project.test(
        "ATest",
        &format!(
            "@Test void keepsYoungFiles() throws Exception {{ A.clean(Path.of({precious:?}), 7); }}"
        ),
    );
    let report = project.run(&["--operators", "pit"]);
    assert_says(text(mutant(&report, "age > 7", "age >= 7"), "reason"), &["refused"]);
    assert!(precious.exists());
}

#[test]
fn a_test_that_writes_elsewhere_is_told_the_option() {
    let project = Project::empty();
    let folder = project.outside("logs");
    fs::create_dir(&folder).unwrap();
    project.class("A", CALC).test(
        "ATest",
        &format!(
            "@Test void logs() throws Exception {{ Files.writeString(Path.of({:?}), \"\"); }}",
            folder.join("log")
        ),
    );
    assert_says(
        &project.expect(3, &["run"]).err,
        &[&format!("--allow-write {}", folder.display())],
    );
    project.run(&["--allow-write", folder.to_str().unwrap()]);
}

#[test]
fn links_and_variables_lead_into_the_copy_and_no_variable_is_reported() {
    let test = "@Test void writes() throws Exception { Files.writeString(Path.of(\"link/a\"), \"new\"); assertEquals(\"new\", Files.readString(Path.of(System.getenv(\"DATA\"), \"a\")));
        assertFalse(Files.exists(Path.of(\"up\"))); assertEquals(5, A.add(2, 3), System.getenv(\"SECRET\")); }";
    let project = Project::of(CALC, test);
    project.write("data/a", "old");
    std::os::unix::fs::symlink(project.root.join("data"), project.root.join("link")).unwrap();
    std::os::unix::fs::symlink("..", project.root.join("up")).unwrap();
    let ended = finish(
        project.command(&["run"]).env("DATA", project.root.join("data")).env("SECRET", "hunter2"),
    );
    assert_eq!((ended.status, &*project.read("data/a")), (0, "old"), "{}", ended.err);
    assert!(!project.read("target/peaberry/report.json").contains("hunter2"));
}
