//! What `peaberry.maven.Handover` sends.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use crate::project::pit;

#[derive(Deserialize)]
pub struct Described {
    pub name: String,
    pub directory: PathBuf,
    pub build_directory: PathBuf,
    pub java: PathBuf,
    pub default_encoding: String,
    /// Each `artifact:goal` of the plan.
    pub plugins: Vec<String>,
    /// Settings, POMs, and the folders and filters of resources.
    pub inputs: Vec<PathBuf>,
    pub main_roots: Vec<PathBuf>,
    pub test_roots: Vec<PathBuf>,
    pub main_classes: PathBuf,
    pub test_classes: PathBuf,
    pub local_repository: String,
    pub properties: BTreeMap<String, String>,
    pub user_properties: BTreeMap<String, String>,
    pub managed_versions: BTreeMap<String, String>,
    pub dependencies: Vec<Dependency>,
    pub executions: Vec<Execution>,
    pub pit: Option<pit::Described>,
}

#[derive(Deserialize)]
pub struct Dependency {
    /// `group:artifact`
    pub name: String,
    pub scope: String,
    pub file: PathBuf,
}

#[derive(Deserialize)]
pub struct Execution {
    pub id: String,
    pub goal: String,
    pub version: String,
    /// That of the toolchain in force.
    pub java: PathBuf,
    /// The coordinates of what the POM adds to the plug-in.
    pub dependencies: Vec<String>,
    pub configuration: Setting,
}

/// An element of a plug-in's configuration.
#[derive(Deserialize, Default)]
pub struct Setting {
    pub name: String,
    pub value: Option<String>,
    pub children: Vec<Setting>,
}

impl Described {
    /// Of a library that a plug-in's configuration names.
    pub fn coordinates(&self, library: &Setting) -> String {
        let part = |name| library.text(name).unwrap_or_default();
        let name = format!("{}:{}", part("groupId"), part("artifactId"));
        let managed = self.managed_versions.get(&name).map(String::as_str);
        let version = library.text("version").or(managed).unwrap_or_default();
        match library.text("classifier") {
            Some(classifier) => format!("{name}:jar:{classifier}:{version}"),
            None => format!("{name}:{version}"),
        }
    }

    pub fn executions_of(&self, goal: &'static str) -> impl Iterator<Item = &Execution> {
        self.executions.iter().filter(move |execution| execution.goal == goal)
    }
}

impl Execution {
    pub fn is_at_least(&self, major_and_minor: [u32; 2]) -> bool {
        self.version.split(['.', '-']).map_while(|it| it.parse::<u32>().ok()).ge(major_and_minor)
    }
}

impl Setting {
    pub fn child(&self, name: &str) -> Option<&Setting> {
        self.children.iter().find(|child| child.name == name)
    }

    pub fn children_of(&self, name: &str) -> &[Setting] {
        self.child(name).map_or(&[], |child| &child.children)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.child(name)?.value.as_deref().map(str::trim).filter(|text| !text.is_empty())
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.text(name).map(|text| text.eq_ignore_ascii_case("true"))
    }

    /// Maven takes a list as elements, or as one text with commas.
    pub fn list(&self, name: &str) -> Vec<String> {
        let elements = self.children_of(name).iter().filter_map(|child| child.value.as_deref());
        let items = self.text(name).into_iter().flat_map(|text| text.split(',')).chain(elements);
        items.map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
    }

    /// Maven takes a map as `<key>value</key>`, or as elements with a name and a value.
    pub fn map(&self, name: &str) -> impl Iterator<Item = (String, String)> {
        self.children_of(name).iter().map(|entry| match entry.text("name") {
            Some(key) => (key.to_owned(), entry.text("value").unwrap_or_default().to_owned()),
            None => (entry.name.clone(), entry.value.clone().unwrap_or_default()),
        })
    }
}
