//! Ids that stay the same when other lines and methods change.

use std::collections::HashMap;

use crate::operators::Edit;
use crate::syntax::{Kind, NodeId, Tree};

/// An id is made of the file, the member, the line's text, the place in that line and the edit.
/// White space never counts, so indentation and line endings may change too.
pub struct Namer<'a> {
    name: &'a str,
    tree: &'a Tree,
    lines: Vec<blake3::Hash>,
    /// For each offset, how many bytes before it are not white space.
    ink: Vec<u32>,
    /// For each member, its name's hash, and for each of its lines how many like it come before.
    members: HashMap<NodeId, (blake3::Hash, Vec<u32>)>,
}

impl<'a> Namer<'a> {
    pub fn new(name: &'a str, tree: &'a Tree) -> Self {
        let source = &tree.source;
        let lines = (1..=source.line_count())
            .map(|line| blake3::hash(&squeezed(&source.text[source.line_span(line)])))
            .collect();
        let ink = [0].into_iter().chain(source.text.bytes().scan(0, |count, byte| {
            *count += u32::from(!byte.is_ascii_whitespace());
            Some(*count)
        }));
        Self { name, tree, lines, ink: ink.collect(), members: HashMap::new() }
    }

    pub fn id(&mut self, edit: &Edit) -> String {
        let source = &self.tree.source;
        let member = self.tree.node(edit.node).outer_member();
        let first_line = source.line_of(member.span().start);
        let (signature, repeats) = self.members.entry(member.id).or_insert_with(|| {
            let mut signature = blake3::Hasher::new();
            signature.update(self.name.as_bytes()).update(member.class_name().as_bytes());
            if let Some(symbol) = member.symbol() {
                signature.update(b"#").update(symbol.name.as_bytes());
                self.tree
                    .parameters_of(symbol)
                    .for_each(|ty| _ = signature.update(b",").update(ty.erased.as_bytes()));
            } else {
                let earlier = member
                    .parent()
                    .children()
                    .filter(|it| it.kind() == Kind::Block && it.id < member.id);
                signature.update(&earlier.count().to_le_bytes());
            }
            let mut seen = HashMap::new();
            let lines = &self.lines[first_line - 1..source.line_of(member.span().end)];
            (
                signature.finalize(),
                lines
                    .iter()
                    .map(|line| *seen.entry(line).and_modify(|count| *count += 1).or_insert(0))
                    .collect(),
            )
        });
        let line = source.line_of(edit.span.start);
        let column = self.ink[edit.span.start] - self.ink[source.line_span(line).start];
        let original = squeezed(&source.text[edit.span.clone()]);
        let mut id = blake3::Hasher::new();
        id.update(signature.as_bytes()).update(self.lines[line - 1].as_bytes());
        for number in [repeats[line - first_line], column, original.len() as u32] {
            id.update(&number.to_le_bytes());
        }
        // In a literal, white space is part of the meaning.
        let is_free_text = edit.text.contains(['"', '\'']);
        let replacement = if is_free_text {
            edit.text.lines().flat_map(|it| it.trim().bytes()).collect()
        } else {
            spaced(&edit.text)
        };
        id.update(&original).update(&replacement).finalize().to_hex()[..16].to_owned()
    }
}

fn squeezed(text: &str) -> Vec<u8> {
    text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect()
}

/// Without white space, but for that which keeps `- -a` from being `--a`.
fn spaced(text: &str) -> Vec<u8> {
    crate::syntax::glue(&text.split_ascii_whitespace().collect::<Vec<_>>()).into_bytes()
}
