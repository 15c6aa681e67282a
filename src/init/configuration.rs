//! Adds keys to `peaberry.toml`. What the file already holds stays, to the byte.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;

use super::Change;

pub type Keys = serde_json::Map<String, Value>;

const HEADER: &str = "\
# Peaberry's settings. Each option in `peaberry run --help` is a key here, and the command line wins.
";

const EXAMPLES: [(&str, &str); 3] =
    [("target", r#"["com.example.*"]"#), ("exclude", r#"["*#toString"]"#), ("min-score", "80")];

/// A list that is longer gets a line for each item.
const LONGEST_LINE: usize = 100;

pub fn configure(path: PathBuf, keys: &Keys, notes: &mut Vec<String>) -> Result<Change> {
    let mut change = Change::of(path)?;
    let held: Keys = toml::from_str(&change.new)?;
    let mut lines = String::new();
    for (key, value) in keys {
        match held.get(key) {
            None => lines += &format!("{key} = {}\n", spelled(value, LONGEST_LINE)?),
            Some(own) if comparable(own) == comparable(value) => {}
            Some(_) => notes.push(format!(
                "peaberry.toml keeps its own `{key}`, in place of {}",
                spelled(value, usize::MAX)?
            )),
        }
    }
    if change.old.is_none() {
        change.append(HEADER);
        let unset = EXAMPLES.iter().filter(|(key, _)| !keys.contains_key(*key));
        lines.extend(unset.map(|(key, example)| format!("# {key} = {example}\n")));
    }
    if !lines.is_empty() {
        change.append(&lines);
    }
    Ok(change)
}

fn spelled(value: &Value, longest: usize) -> Result<String> {
    let value = toml::Value::try_from(plain(value))?;
    Ok(match value.as_array() {
        Some(items) if value.to_string().len() > longest => {
            let lines = items.iter().map(|it| format!("  {it},\n"));
            format!("[\n{}]", lines.collect::<String>())
        }
        _ => value.to_string(),
    })
}

/// 80 and not 80.0.
fn plain(value: &Value) -> Value {
    let whole = value.as_f64().filter(|it| value.is_f64() && it.fract() == 0.0);
    whole.map_or_else(|| value.clone(), |it| (it as i64).into())
}

/// One item stands for a list of it.
fn comparable(value: &Value) -> Vec<Value> {
    value.as_array().cloned().unwrap_or_else(|| vec![plain(value)])
}
