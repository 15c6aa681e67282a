//! What goes with the binary, and command lines that a system would refuse.

use std::fs;

use crate::support::*;

/// The commands that `--help` lists.
fn commands(project: &Project) -> Vec<String> {
    let help = project.expect(0, &["--help"]).out;
    let listed = help.lines().skip_while(|it| *it != "Commands:").take_while(|it| !it.is_empty());
    let names = listed.filter_map(|it| it.strip_prefix("  ")?.split(' ').next());
    let names: Vec<_> = names.filter(|it| !["", "help"].contains(it)).map(Into::into).collect();
    assert!(names.contains(&"run".into()), "{help}");
    names
}

#[test]
fn bash_completes_commands_options_and_values() {
    let project = Project::empty();
    project.write("script", project.expect(0, &["completions", "bash"]).out);
    let complete = r#". ./script; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _peaberry "$1" "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD-1]}"; echo "${COMPREPLY[@]}""#;
    for (typed, offered) in
        [("expl", "explain"), ("run --min-s", "--min-score"), ("list --format j", "json")]
    {
        let mut bash = project.tool("bash");
        let ended = finish(bash.args(["-c", complete, "bash", "peaberry"]).args(typed.split(' ')));
        assert_eq!(ended.out.trim(), offered, "{}", ended.err);
    }
}

#[test]
fn each_shell_gets_its_own_script_and_an_unknown_one_gets_the_list() {
    let project = Project::empty();
    for (shell, hook) in [
        ("zsh", "#compdef peaberry"),
        ("fish", "complete -c peaberry"),
        ("powershell", "Register-ArgumentCompleter"),
        ("elvish", "arg-completer[peaberry]"),
    ] {
        assert_says(&project.expect(0, &["completions", shell]).out, &[hook, "suggest", "shard"]);
    }
    assert_says(&project.expect(2, &["completions", "csh"]).err, &["csh", "bash", "zsh"]);
}

#[test]
fn man_shows_a_page_for_each_command() {
    let project = Project::empty();
    let pages = project.outside("man/man1");
    project.expect(0, &["man", "--out", pages.to_str().unwrap()]);
    let printed = project.expect(0, &["man"]).out;
    assert_eq!(printed, fs::read_to_string(pages.join("peaberry.1")).unwrap());
    let shown = |name: &str| {
        let mut man = project.tool("man");
        let ended =
            finish(man.env("MANPATH", project.outside("man")).env("MANWIDTH", "200").arg(name));
        assert_eq!(ended.status, 0, "{}", ended.err);
        // Lines are filled out with spaces.
        ended.out.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let main = shown("peaberry");
    for command in commands(&project) {
        assert_says(&main, &[&format!("peaberry-{command}(1)")]);
        assert_says(&shown(&format!("peaberry-{command}")), &[&format!("peaberry {command}")]);
    }
    assert_says(&shown("peaberry-show"), &["Shows one mutant as a diff", "patch"]);

    project.write("taken", "");
    assert_says(&project.expect(2, &["man", "--out", "taken"]).err, &["taken", "--out"]);
}

#[test]
fn a_class_path_too_long_for_a_command_line_reaches_the_tests() {
    let awkward = "a \"b\" \\n #c 'é'\n@d";
    let literal = serde_json::to_string(awkward).unwrap();
    let project = Project::of(
        CALC,
        &format!(
            r#"@Test void adds() {{
              assertNotNull(A.class.getResource("/last"));
              assertEquals({literal}, System.getProperty("awkward"));
              assertTrue(Files.exists(Paths.get("peaberry.toml")));
              assertEquals(5, A.add(2, 3));
            }}"#
        ),
    );
    let deep = project.outside(&vec!["x".repeat(200); 10].join("/"));
    let folders: Vec<_> = (0..70).map(|it| deep.join(format!("é {it}"))).collect();
    folders.iter().for_each(|it| fs::create_dir_all(it).unwrap());
    fs::write(folders[69].join("last"), "").unwrap();
    project.write("peaberry.toml", format!("classpath = {}", serde_json::json!(folders)));

    // With an empty cache, javac gets that class path too, to compile the worker.
    let mut run = project.tool(env!("CARGO_BIN_EXE_peaberry"));
    run.args(["run", "--operators=pit", &format!("--jvm-arg=-Dawkward={awkward}"), "--cache-dir"]);
    let ended = finish(run.arg(project.outside("cache")).env("TMPDIR", project.outside("tmp")));
    assert_eq!(ended.status, 0, "{}", ended.err);
    assert_eq!(verdict(&project.report(), "a + b", "a - b"), "killed");
    assert_eq!(project.scratch_folders(), 0);
}
