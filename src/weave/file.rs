//! Weaves one file: walks its tree, and gives each node its hooks from the outside in.

use std::collections::{HashMap, HashSet};

use super::repetition::Openness;
use super::rewriter::Rewriter;
use super::{Infection, Layout, Placement, Point, PointId, expression, observers};
use crate::operators::{Change, Edit};
use crate::syntax::{Kind, Node, NodeId, Tree};

/// The class of the hooks.
pub const HOOKS: &str = "Woven$";

/// A mutant's index, and its edit.
pub type Candidate<'a> = (usize, &'a Edit);

pub struct Loom<'a> {
    pub rewriter: Rewriter,
    /// The nodes that have mutants.
    pub mutated: HashMap<NodeId, Vec<Candidate<'a>>>,
    pub openness: &'a Openness,
    layout: &'a mut Layout,
    file: usize,
}

pub struct Plan<'a> {
    pub file: usize,
    pub tree: &'a Tree,
    pub woven: Vec<Candidate<'a>>,
    pub alone: Vec<Candidate<'a>>,
    /// Members that have no room for any hook.
    pub bare: HashSet<NodeId>,
    /// Whether methods are to show how they end.
    pub is_observed: bool,
}

/// Whether a hook can give just the behaviour of the edit.
pub fn is_weavable(node: Node, edit: &Edit) -> bool {
    let stays_constant = |extent: Node| {
        // Two equal constant strings are one object.
        let is_interned = extent.primitive().is_none()
            && extent.without_parentheses() != node.without_parentheses();
        extent.constant_variable().is_some()
            || extent.is_loop_condition()
            || is_interned
            || node.may_be_narrowed()
    };
    let needs_constant = edit
        .constant_extent(node)
        .is_some_and(|it| it.may_be_narrowed() || node.facts().constant && stays_constant(it));
    let condition_steers =
        edit.change == Change::Once && node.children().any(|it| it.facts().steers_flow);
    let can_repeat = !matches!(edit.change, Change::Replace(..) | Change::Assign(_))
        || expression::can_weave_alternative(node, edit);
    // javac accepts a conditional whose constant branch assigns nothing, and then emits bad code.
    let skips_assignment = node.facts().assigns_blank
        && node.is_boolean()
        && matches!(edit.change, Change::Replace(..));
    edit.change != Change::Other
        && !skips_assignment
        && !node.is_inert()
        && !node.facts().steers_flow
        && !condition_steers
        && !needs_constant
        && can_repeat
}

pub fn weave(plan: &Plan, openness: &Openness, layout: &mut Layout) -> String {
    let tree = plan.tree;
    let mut loom = Loom {
        rewriter: Rewriter::default(),
        mutated: HashMap::new(),
        openness,
        layout,
        file: plan.file,
    };
    for candidate in &plan.woven {
        loom.mutated.entry(candidate.1.node).or_default().push(*candidate);
    }
    let mut marked: HashMap<NodeId, Vec<usize>> = HashMap::new();
    for (mutant, edit) in &plan.alone {
        loom.layout.placements.insert(*mutant, Placement::Alone { marker: None });
        let node = tree.node(edit.node);
        let around = [node]
            .into_iter()
            .chain(node.ancestors())
            .take_while(|it| it.member() == node.member());
        // An annotation can be read without its statement running.
        let is_run = !node.ancestors().any(|it| it.kind() == Kind::Annotation);
        if let Some(statement) =
            around.filter(|_| is_run).find(|it| it.is_statement() || it.is_body())
        {
            marked.entry(statement.id).or_default().push(*mutant);
        }
    }

    let package = tree.node(0).children().find(|it| it.kind() == Kind::Package);
    loom.rewriter
        .insert(package.map_or(0, |it| it.span().end), format!("import peaberry.runtime.{HOOKS};"));
    for node in tree.nodes().filter(|node| !plan.bare.contains(&node.member().id)) {
        if plan.is_observed {
            observers::show_exit(&mut loom.rewriter, node);
        }
        if let Some(marker) = loom.mark(node, marked.contains_key(&node.id)) {
            for mutant in marked.remove(&node.id).unwrap_or_default() {
                loom.layout.placements.insert(mutant, Placement::Alone { marker: Some(marker) });
            }
        }
        loom.statement(node);
        if plan.is_observed {
            observers::keep_result(&mut loom.rewriter, node);
        }
        loom.expression(node);
    }
    loom.rewriter.apply(&tree.source.text)
}

impl<'a> Loom<'a> {
    /// The node's mutants whose change `pick` has an answer for.
    pub fn mutants_of<T>(
        &self,
        node: Node,
        pick: impl Fn(Change) -> Option<T>,
    ) -> Vec<(Candidate<'a>, T)> {
        let all = self.mutated.get(&node.id).into_iter().flatten();
        all.filter_map(|candidate| Some((*candidate, pick(candidate.1.change)?))).collect()
    }

    /// Makes a site of mutants, each with its code and its floor.
    pub fn site(
        &mut self,
        node: Node,
        mutants: impl IntoIterator<Item = (usize, u16, Infection)>,
    ) -> PointId {
        let site = self.layout.points.len();
        for (mutant, code, floor) in mutants {
            self.layout
                .placements
                .insert(mutant, Placement::Woven { site, point: self.layout.points.len(), floor });
            self.add_point(node, code);
        }
        self.layout.points[site].width = (self.layout.points.len() - site) as u16;
        site
    }

    pub fn single(&mut self, node: Node, mutant: usize, floor: Infection) -> PointId {
        self.site(node, [(mutant, 0, floor)])
    }

    pub fn marker(&mut self, node: Node) -> PointId {
        self.add_point(node, 0);
        self.layout.points.len() - 1
    }

    fn add_point(&mut self, node: Node, code: u16) {
        self.layout.points.push(Point {
            code,
            width: 1,
            is_entry: node.is_body(),
            file: self.file,
            member: node.member().id,
        });
    }
}
