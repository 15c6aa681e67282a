//! The project's methods by number, each with a hash of all that its behaviour depends on but the
//! methods that it calls.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::OnceLock;

use super::Class;
use super::digest::Digest;

/// A method with its overloads and lambdas.
pub type MemberId = u32;

type ClassId = usize;

/// A hash, and the classes whose shapes matter too.
#[derive(Default)]
struct Part {
    hash: [u8; 32],
    uses: BTreeSet<ClassId>,
    whole: OnceLock<blake3::Hash>,
}

#[derive(Default)]
pub struct Code {
    shapes: Vec<Part>,
    members: Vec<Part>,
    /// As `Class#method`.
    names: Vec<String>,
    ids: HashMap<String, MemberId>,
}

impl Code {
    /// Classes of one name, in several modules, are taken as one.
    pub fn of(files: &[Vec<u8>]) -> Self {
        let classes: Vec<_> = files.iter().filter_map(|it| Class::parse(it)).collect();
        let mut class_ids = HashMap::new();
        for class in &classes {
            let next = class_ids.len();
            class_ids.entry(class.name.replace('.', "/").into_bytes()).or_insert(next);
        }
        let add = |part: &mut Part, digest: Digest, own: ClassId| {
            part.hash = blake3::keyed_hash(&part.hash, digest.hash.as_bytes()).into();
            let names = digest.texts.iter().flat_map(|it| class_names(it));
            part.uses.extend(names.filter_map(|it| class_ids.get(it)).chain([&own]));
        };
        let mut code = Self::default();
        code.shapes.resize_with(class_ids.len(), Part::default);
        for class in &classes {
            let own = class_ids[class.name.replace('.', "/").as_bytes()];
            add(&mut code.shapes[own], class.shape(), own);
            let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
            class
                .methods
                .iter()
                .for_each(|it| by_name.entry(it.source_name()).or_default().push(it));
            for (name, methods) in by_name {
                let id =
                    *code.ids.entry(format!("{}#{name}", class.name)).or_insert_with_key(|name| {
                        code.names.push(name.clone());
                        code.members.push(Part::default());
                        code.names.len() as MemberId - 1
                    });
                add(&mut code.members[id as usize], class.behaviour(&methods), own);
            }
        }
        code
    }

    pub fn count(&self) -> usize {
        self.names.len()
    }

    pub fn id(&self, name: &str) -> Option<MemberId> {
        self.ids.get(name).copied()
    }

    pub fn name(&self, member: MemberId) -> &str {
        &self.names[member as usize]
    }

    /// It changes with the code, and with the shape of any class that the code names.
    pub fn hash(&self, member: MemberId) -> blake3::Hash {
        let part = &self.members[member as usize];
        *part.whole.get_or_init(|| {
            let shapes = part.uses.iter().map(|it| self.deep_shape(*it).into());
            unordered(shapes.chain([part.hash]))
        })
    }

    pub fn hash_of_all<'a>(&self, members: impl IntoIterator<Item = &'a MemberId>) -> blake3::Hash {
        unordered(members.into_iter().map(|it| self.hash(*it).into()))
    }

    /// Dispatch and reflection also look at supertypes, at annotations and at the types of fields.
    fn deep_shape(&self, class: ClassId) -> blake3::Hash {
        *self.shapes[class].whole.get_or_init(|| {
            let (mut seen, mut waiting) = (BTreeSet::from([class]), vec![class]);
            while let Some(next) = waiting.pop() {
                waiting.extend(self.shapes[next].uses.iter().filter(|it| seen.insert(**it)));
            }
            unordered(seen.into_iter().map(|it| self.shapes[it].hash))
        })
    }
}

fn unordered(hashes: impl Iterator<Item = [u8; 32]>) -> blake3::Hash {
    let mut hashes: Vec<_> = hashes.collect();
    hashes.sort_unstable();
    blake3::hash(hashes.as_flattened())
}

/// The text itself, and what may be the names in a descriptor or signature.
fn class_names(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let pieces = text.split(|byte| b";<".contains(byte));
    let names = pieces.filter_map(|it| Some(&it[it.iter().position(|byte| *byte == b'L')? + 1..]));
    names.chain([text])
}
