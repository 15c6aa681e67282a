//! A request to one of our JVMs: a list of words, as `peaberry.wire.Request` reads them.

use std::fmt::Display;
use std::path::Path;

#[derive(Default, Clone)]
pub struct Request(Vec<String>);

impl Request {
    pub fn word(mut self, word: impl Display) -> Self {
        self.0.push(word.to_string());
        self
    }

    pub fn list(mut self, items: impl IntoIterator<Item = impl Display>) -> Self {
        let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
        self.0.push(items.len().to_string());
        self.0.extend(items);
        self
    }

    pub fn paths(self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.list(paths.into_iter().map(|path| path.as_ref().display().to_string()))
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let mut bytes = (self.0.len() as u32).to_be_bytes().to_vec();
        for word in &self.0 {
            bytes.extend((word.len() as u32).to_be_bytes());
            bytes.extend(word.as_bytes());
        }
        bytes
    }
}
