//! The patterns of `--target` and `--exclude`: a file, a class, or `Class#method`.

use std::path::Path;

use anyhow::Result;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use regex::Regex;

use super::File;
use crate::fault::{did_you_mean, usage};
use crate::syntax::{Kind, Node, Role};

enum Shape {
    File(GlobSet),
    Code { class: Regex, method: Option<Regex> },
}

struct Pattern {
    text: String,
    shape: Shape,
}

pub struct Patterns(Vec<Pattern>);

impl Patterns {
    pub fn parse(texts: &[String], root: &Path) -> Result<Self> {
        let parse = |text: &String| {
            Ok(Pattern {
                text: text.clone(),
                shape: shape(text, root)
                    .map_err(|error| usage!("cannot read the pattern `{text}`: {error}"))?,
            })
        };
        texts.iter().map(parse).collect::<Result<_>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a file could hold a match, judged without javac so that the others are never analysed.
    pub fn may_match(&self, name: &str, path: &Path) -> bool {
        let text = std::cell::LazyCell::new(|| {
            String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned()
        });
        self.0.iter().any(|pattern| match &pattern.shape {
            Shape::File(globs) => globs.is_match(name),
            Shape::Code { .. } => {
                let class = pattern.text.split('#').next().unwrap_or_default();
                let mut words = class.split(|c: char| !c.is_ascii_alphabetic());
                words.all(|word| name.contains(word) || text.contains(word))
            }
        })
    }

    pub fn match_whole_file(&self, name: &str) -> bool {
        self.0
            .iter()
            .any(|pattern| matches!(&pattern.shape, Shape::File(globs) if globs.is_match(name)))
    }

    /// A match of a class or a method takes in all classes within it.
    pub fn matches(&self, name: &str, node: Node) -> bool {
        self.0.iter().any(|pattern| pattern.matches(name, node))
    }

    /// `known` names all files of the project, for a hint.
    pub fn ensure_each_matches(&self, files: &[File], known: &[String]) -> Result<()> {
        let found = |pattern: &&Pattern| {
            let holds_code =
                |node: &Node| node.role() == Role::Members || node.kind() == Kind::Class;
            files.iter().any(|file| {
                file.tree.nodes().filter(holds_code).any(|node| pattern.matches(&file.name, node))
            })
        };
        let Some(unmatched) = self.0.iter().find(|pattern| !found(pattern)) else {
            return Ok(());
        };
        let stem = |name: &'_ str| {
            name.trim_end_matches(".java")
                .rsplit(['/', '.', '#'])
                .next()
                .unwrap_or_default()
                .to_owned()
        };
        let methods = files
            .iter()
            .flat_map(|file| file.tree.nodes())
            .filter(|it| it.kind() == Kind::Method)
            .map(|it| it.method_name().to_owned());
        let names: Vec<_> = known.iter().map(|name| stem(name)).chain(methods).collect();
        let hint = did_you_mean(&stem(&unmatched.text), names.iter().map(String::as_str));
        Err(usage!(
            "the target `{}` matches nothing in the main sources.{hint} A target is a file, a class or `Class#method`, with `*` for any text",
            unmatched.text
        ))
    }
}

impl Pattern {
    fn matches(&self, name: &str, node: Node) -> bool {
        let (class, method) = match &self.shape {
            Shape::File(globs) => return globs.is_match(name),
            Shape::Code { class, method } => (class, method),
        };
        if method.is_none()
            && node.kind() == Kind::Class
            && node.symbol().is_some_and(|it| class.is_match(&it.class))
        {
            return true;
        }
        let members = std::iter::successors(Some(node.member()), |it| Some(it.parent().member()));
        members.take_while(|member| member.id > 0).any(|member| {
            let (owner, own) = (member.class_name(), member.method_name());
            let simple = owner.rsplit(['.', '$']).next().filter(|_| own == "<init>");
            let is_named = |method: &Regex| {
                member.kind() != Kind::Class
                    && (method.is_match(own) || simple.is_some_and(|it| method.is_match(it)))
            };
            class.is_match(owner) && method.as_ref().is_none_or(is_named)
        })
    }
}

fn shape(text: &str, root: &Path) -> Result<Shape> {
    if text.contains(std::path::is_separator) || text.ends_with(".java") {
        let relative =
            Path::new(text).strip_prefix(root).map_or(text, |it| it.to_str().unwrap_or(text));
        let relative = crate::system::slashed(relative);
        let relative = relative.trim_start_matches("./").trim_end_matches('/');
        let mut globs = GlobSetBuilder::new();
        for glob in [format!("**/{relative}"), format!("**/{relative}/**")] {
            globs.add(GlobBuilder::new(&glob).literal_separator(true).build()?);
        }
        return Ok(Shape::File(globs.build()?));
    }
    let (class, method) =
        text.split_once('#').map_or((text, None), |(class, method)| (class, Some(method)));
    let wild = |glob: &str| regex::escape(glob).replace(r"\*", ".*").replace(r"\?", ".");
    // The package may be left out, and a nested class may follow a dot.
    let package = if class.contains('.') && class.starts_with(char::is_lowercase) {
        ""
    } else {
        "(?:.*[.$])?"
    };
    Ok(Shape::Code {
        class: Regex::new(&format!("^{package}{}$", wild(class).replace(r"\.", "[.$]")))?,
        method: method
            .map(|it| Regex::new(&format!("^{}$", wild(it.trim_end_matches("()")))))
            .transpose()?,
    })
}
