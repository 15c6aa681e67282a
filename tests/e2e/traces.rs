//! The traces of `inject`, against values that are worked out from the sources.

use serde_json::Value;

use crate::inject::Dataset;
use crate::support::{Project, text};

/// The header, and each step as `depth Class:line reads > writes`. `+` marks a resumed step, `!` the
/// root cause and `*` the first difference.
fn trace(dataset: &Dataset, bug: &Value, version: &str) -> (Value, Vec<String>) {
    let file = std::fs::File::open(dataset.folder.join(text(&bug["traces"], version))).unwrap();
    let lines = std::io::read_to_string(flate2::read::GzDecoder::new(file)).unwrap();
    let mut lines = lines.lines().map(|it| serde_json::from_str::<Value>(it).unwrap());
    let header = lines.next().unwrap();
    let steps = lines.map(|step| {
        let accesses = |key: &str| -> String {
            let all = step[key].as_array().unwrap().iter();
            all.map(|it| format!(" {}={}", text(it, "name"), text(it, "value"))).collect()
        };
        let marks = [("resumed", "+"), ("root_cause", "!"), ("first_difference", "*")];
        let marks: String = marks.iter().filter(|it| step[it.0] == true).map(|it| it.1).collect();
        let file = text(&step, "file").rsplit('/').next().unwrap().trim_end_matches(".java");
        let shown = format!(
            "{} {file}:{}{marks}{} >{}",
            step["depth"],
            step["line"],
            accesses("reads"),
            accesses("writes")
        );
        shown.trim_end_matches(" >").to_owned()
    });
    (header, steps.collect())
}

fn lines(text: &str) -> Vec<String> {
    text.lines().map(|it| it.trim().to_owned()).collect()
}

#[test]
fn whole_traces_of_the_seeds_are_those_of_their_source() {
    let project = Project::copy_of("tests/cases/seeds");
    let edits = [
        "--mutant",
        "Account.java:8:balance + amount=>balance - amount",
        "--mutant",
        "Faults.java:16:+= i=>-= i",
    ];
    let dataset =
        Dataset::of(&project, "bugs", &[&edits[..], &["--count", "2", "--traces"]].concat());
    let bug =
        |class: &str| dataset.bugs().iter().find(|it| it["root_cause"]["class"] == class).unwrap();

    let account = |balance: i32| {
        format!(
            "1 DemoTest:9
            1 DemoTest:36
            2 Account:3
            1 DemoTest:36+ > account=Account#1
            1 DemoTest:37 account=Account#1
            2 Account:8!* balance=0 amount=40 > balance={balance}
            2 Account:9 points=0 > points=2
            2 Account:10
            1 DemoTest:38 account=Account#1
            2 Account:21 balance={balance}"
        )
    };
    let rest = "1 DemoTest:39 account=Account#1
        2 Account:13 amount=10
        2 Account:16 amount=10 > raw=13
        2 Account:17 raw=13
        1 DemoTest:40
        2 Account:29 a=2 b=2 b=2
        1 DemoTest:41";
    let (header, buggy) = trace(&dataset, bug("demo.Account"), "buggy");
    assert_eq!(buggy, lines(&account(-40)));
    assert_eq!(
        trace(&dataset, bug("demo.Account"), "fixed").1,
        lines(&format!("{}\n{rest}", account(40)))
    );
    assert!(
        header["test"] == "demo.DemoTest#account"
            && header["first_difference"] == 6
            && header["truncated"] == false
    );

    let faults = "1 DemoTest:9
        1 DemoTest:26
        2 Faults:5 > b=0
        2 Faults:6 n=10 > a=3
        2 Faults:7 condition=true
        2 Faults:8 a=3 > c=3
        2 Faults:9 c=3
        1 DemoTest:27
        2 Faults:15 > total=0
        2 Faults:16! i=0 n=4 total=0 i=0 i=0 > i=0 total=0 i=1
        2 Faults:16+!* i=1 n=4 total=0 i=1 i=1 > total=-1 i=2
        2 Faults:16+! i=2 n=4 total=-1 i=2 i=2 > total=-3 i=3
        2 Faults:16+! i=3 n=4 total=-3 i=3 i=3 > total=-6 i=4
        2 Faults:16+! i=4 n=4
        2 Faults:17 total=-6";
    assert_eq!(trace(&dataset, bug("demo.Faults"), "buggy").1, lines(faults));
}

#[test]
fn arrays_fields_and_failed_writes_are_traced_and_a_long_trace_is_flagged() {
    let main = r#"static long[] all = new long[2]; double d;
        static long f(A none, char c) {
            all[1] = all[0] + 7;
            try { none.d = 0.5; } catch (NullPointerException e) { c++; }
            String s = c + "\n";
            return all[1] + s.length();
        }
        static int spin(int n) { int sum = 0; for (int i = 0; i < n; i++) sum = sum + 1; return sum; }"#;
    let project = Project::of(
        main,
        "@Test void f() { assertEquals(9, A.f(null, 'a')); }\n@Test void spins() { assertEquals(200000, A.spin(200000)); }",
    );
    let dataset = Dataset::of(
        &project,
        "bugs",
        &[
            "--mutant",
            "A.java:4:7=>\n8",
            "--mutant",
            "A.java:9:sum + 1=>sum + 2",
            "--count",
            "2",
            "--traces",
        ],
    );
    let bug = |method: &str| {
        dataset.bugs().iter().find(|it| it["root_cause"]["method"] == method).unwrap()
    };
    let expected = r#"1 ATest:1
        1 ATest:2
        2 A:2 > all=long[2]#1
        2 A:4!* all=long[2]#1 all=long[2]#1 all[0]=0 > all[1]=7
        2 A:5 none=null c='a' > e=NullPointerException#2 c='b'
        2 A:6 c='b' > s="b\n"
        2 A:7 all=long[2]#1 all[1]=7 s="b\n""#;
    assert_eq!(trace(&dataset, bug("f"), "fixed").1, lines(expected));
    assert_eq!(bug("f")["root_cause"]["buggy_lines"], serde_json::json!([4, 5]));
    let (header, steps) = trace(&dataset, bug("spin"), "buggy");
    assert!(
        header["truncated"] == true
            && header["max_steps"] == steps.len()
            && bug("spin")["traces"]["truncated"] == true
    );
}

/// The tests have to pass with lines and traces woven in, or `inject` refuses to start.
#[test]
fn traces_of_the_language_traps_agree_up_to_the_root_cause() {
    let project = Project::copy_of("tests/cases/language");
    let dataset = Dataset::of(&project, "bugs", &["--count", "25", "--traces"]);
    assert_eq!(dataset.bugs().len(), 25);
    for bug in dataset.bugs() {
        let [fixed, buggy] = ["fixed", "buggy"].map(|it| trace(&dataset, bug, it).1);
        let is_cause = |step: &String| step.split(' ').nth(1).unwrap().contains('!');
        // A constant is in no step.
        if let Some(first) = fixed.iter().position(is_cause) {
            assert_eq!(fixed[..first], buggy[..first], "{bug}");
        }
    }
}
