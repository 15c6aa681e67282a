//! The names that one file uses, and the imports that they need.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::suggest::types::package_of;
use crate::syntax::outermost;

static CLASS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\w.$]+").expect("it is valid"));

#[derive(Default)]
pub struct Imports {
    package: String,
    /// The top-level class that each simple name stands for.
    classes: BTreeMap<String, String>,
    methods: BTreeSet<String>,
}

impl Imports {
    pub fn new(package: &str) -> Self {
        Self { package: package.to_owned(), ..Self::default() }
    }

    /// Spells a type that is given with binary names.
    pub fn ty(&mut self, ty: &str) -> String {
        let spell = |found: &Captures| {
            let top = outermost(&found[0]);
            let simple = top.rsplit('.').next().unwrap_or_default();
            let is_taken =
                self.classes.entry(simple.to_owned()).or_insert_with(|| top.to_owned()) != top;
            found[0][if is_taken { 0 } else { top.len() - simple.len() }..].replace('$', ".")
        };
        CLASS.replace_all(ty, spell).into_owned()
    }

    pub fn method<'n>(&mut self, class: &str, name: &'n str) -> &'n str {
        self.methods.insert(format!("{class}.{name}"));
        name
    }

    /// The package and the imports, each group with an empty line after it.
    pub fn declarations(&self) -> String {
        let needed: BTreeSet<_> = self
            .classes
            .values()
            .filter(|it| !["", "java.lang", &self.package].contains(&package_of(it)))
            .collect();
        let groups: [String; 3] = [
            if self.package.is_empty() {
                String::new()
            } else {
                format!("package {};\n", self.package)
            },
            self.methods.iter().map(|it| format!("import static {it};\n")).collect(),
            needed.iter().map(|it| format!("import {it};\n")).collect(),
        ];
        groups.iter().filter(|it| !it.is_empty()).map(|it| format!("{it}\n")).collect()
    }
}
