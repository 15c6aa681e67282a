//! `--shard` and `merge`.

use std::fs;

use crate::support::{Project, assert_says, finish};

#[test]
fn merged_shards_are_the_whole_run_and_nothing_else_is_merged() {
    let (options, machines) = (["run", "--matrix", "--min-score", "99"], Project::empty());
    let shop = || {
        let project = Project::copy_of("examples/shop");
        fs::remove_file(project.root.join("pom.xml")).unwrap();
        let root = project.outside("shop");
        project.moved_to(root)
    };
    let run = |project: Project, status, name: &str, more: &[&str]| {
        let out = machines.root.join(name);
        project.expect(status, &[&options[..], &["--out", out.to_str().unwrap()], more].concat());
    };
    run(shop(), 1, "whole", &[]);
    ["1", "2", "3"].iter().for_each(|it| run(shop(), 0, it, &["--shard", &format!("{it}/3")]));
    let edited = shop();
    edited.write("src/test/resources/new.txt", "");
    run(edited, 0, "foreign", &["--shard", "3/3"]);

    let merge = |status, folders: &[&str]| {
        let mut merge = machines.command(&["merge", "--out", "merged", "--min-score", "99"]);
        let ended = finish(merge.args(folders).env("PATH", "").env_remove("JAVA_HOME"));
        assert_eq!(ended.status, status, "{}", ended.err);
        ended.err
    };
    assert_says(&merge(2, &["1", "3"]), &["missing: 2/3"]);
    assert_says(&merge(2, &["1", "2", "3", "2"]), &["shard 2 is given twice"]);
    assert_says(&merge(2, &["1", "2", "foreign"]), &["different runs"]);
    assert_says(&merge(2, &["1", "2", "whole"]), &["no shard"]);
    assert_says(&merge(2, &["1", "2", "nowhere"]), &["nowhere holds no report.json"]);
    assert!(!machines.root.join("merged").exists());
    assert_says(&merge(1, &["3", "1", "2"]), &["below the minimum"]);
    for file in walkdir::WalkDir::new(machines.root.join("whole")).into_iter().flatten() {
        let name = file.path().strip_prefix(machines.root.join("whole")).unwrap();
        let read = |path| fs::read_to_string(path).ok();
        assert_eq!(
            read(machines.root.join("merged").join(name)),
            read(file.path().into()),
            "{name:?}"
        );
    }
    assert_says(&shop().expect(2, &["run", "--shard", "0/3"]).err, &["K from 1 to N"]);
}
