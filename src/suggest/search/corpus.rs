//! The drafts that are worth varying, by the code that they get to.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use fastrand::Rng;

use crate::execute::Performance;
use crate::suggest::draft::Draft;
use crate::syntax::NodeId;
use crate::weave::{Point, PointId};

/// How many drafts are kept for each point and level of infection, and for each member.
const PER_POINT: usize = 6;
const PER_MEMBER: usize = 150;

/// A file, and a method or a field in it.
pub type MemberId = (usize, NodeId);

type Shelf<'a> = Vec<Arc<Draft<'a>>>;

pub struct Corpus<'a> {
    points: &'a [Point],
    /// By point: those that reach it, and those that infect it.
    by_point: Vec<[Shelf<'a>; 2]>,
    by_member: HashMap<MemberId, Shelf<'a>>,
    /// Hashes of the ways that drafts have taken through each member.
    ways: HashSet<u64>,
    all: Shelf<'a>,
}

/// The smaller of two stays more often, so that drafts do not grow without end.
fn shelve<'a>(shelf: &mut Shelf<'a>, draft: &Arc<Draft<'a>>, room: usize, rng: &mut Rng) {
    if shelf.len() < room {
        shelf.push(Arc::clone(draft));
    } else if let Some(old) = shelf.get_mut(rng.usize(..room))
        && rng.usize(..3 * old.size()) > 2 * draft.size()
    {
        *old = Arc::clone(draft);
    }
}

impl<'a> Corpus<'a> {
    pub fn new(points: &'a [Point]) -> Self {
        Self {
            points,
            by_point: vec![Default::default(); points.len()],
            by_member: HashMap::new(),
            ways: HashSet::new(),
            all: Vec::new(),
        }
    }

    pub fn consider(&mut self, draft: Draft<'a>, played: &mut Performance, rng: &mut Rng) {
        let draft = Arc::new(draft);
        let member = |point: PointId| (self.points[point].file, self.points[point].member);
        played.points.sort_unstable_by_key(|it| (member(it.0), it.0));
        for way in played.points.chunk_by(|a, b| member(a.0) == member(b.0)) {
            let mut hasher = DefaultHasher::new();
            way.iter()
                .for_each(|(point, hits, level, _)| (point, hits.min(&2), level).hash(&mut hasher));
            if !self.ways.insert(hasher.finish()) {
                continue;
            }
            shelve(self.by_member.entry(member(way[0].0)).or_default(), &draft, PER_MEMBER, rng);
            for (point, _, level, _) in way {
                let shelf = &mut self.by_point[*point][usize::from(*level > 0)];
                if shelf.is_empty() && self.all.last().is_none_or(|it| !Arc::ptr_eq(it, &draft)) {
                    self.all.push(Arc::clone(&draft));
                }
                shelve(shelf, &draft, PER_POINT, rng);
            }
        }
    }

    pub fn reaching(&self, point: PointId) -> &[Shelf<'a>; 2] {
        &self.by_point[point]
    }

    pub fn in_file(&self, file: usize) -> Vec<&Draft<'a>> {
        let points = self.points.iter().zip(&self.by_point).filter(|it| it.0.file == file);
        points.filter_map(|it| it.1.iter().flatten().next()).map(|it| &**it).collect()
    }

    /// One that gets as near to a point as any, mostly.
    pub fn near(
        &self,
        point: Option<PointId>,
        member: MemberId,
        rng: &mut Rng,
    ) -> Option<&Draft<'a>> {
        let earlier = (0..=point.unwrap_or(0))
            .rev()
            .take_while(|it| self.points.get(*it).is_some_and(|it| it.file == member.0));
        let nearest =
            earlier.map(|it| &self.by_point[it]).find(|it| it.iter().any(|it| !it.is_empty()));
        let shelves = [
            nearest.map(|it| &it[1]),
            nearest.map(|it| &it[0]),
            self.by_member.get(&member),
            Some(&self.all),
        ];
        let first = [0, 0, 0, 0, 1, 2, 2, 2, 2, 3][rng.usize(..10)];
        shelves[first..].iter().flatten().find_map(|it| rng.choice(*it)).map(|it| &**it)
    }
}
