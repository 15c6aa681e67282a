//! One survivor, while a test for it is looked for.

use super::corpus::MemberId;
use super::literals::Literals;
use crate::execute::Role;
use crate::script::Member;
use crate::suggest::api::{Api, Callable};
use crate::suggest::check::Witness;
use crate::suggest::draft::Draft;
use crate::syntax::{Kind, Node, outermost};

/// How far any draft has got with it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Headway {
    None,
    Reached,
    Infected,
    Propagated,
    /// A test was written, and did not pass its proof.
    Refuted,
}

pub struct Target<'a> {
    pub role: Role,
    pub member: MemberId,
    pub literals: Literals,
    /// Its method, where a test can call that, and the others of its class.
    own: Vec<&'a Callable>,
    siblings: Vec<&'a Callable>,
    pub headway: Headway,
    /// How often it was tried on a draft that infects it, and how often a difference led to no test.
    pub tries: usize,
    pub letdowns: usize,
    /// A draft after which something differs that no assertion has shown yet.
    pub lead: Option<Draft<'a>>,
    /// A poor test, for if no better one turns up.
    pub fallback: Option<Witness<'a>>,
}

impl<'a> Target<'a> {
    pub fn new(role: Role, file: usize, node: Node, api: &'a Api) -> Self {
        let member = node.member();
        let mut literals = Literals::default();
        literals.add_from(member);
        // What stands next to the change counts most.
        let statement = node.ancestors().find(|it| it.is_statement()).unwrap_or(node);
        (0..3).for_each(|_| {
            literals.add_from(if statement.kind() == Kind::If {
                statement.children().next().unwrap_or(node)
            } else {
                statement
            })
        });
        let top = outermost(node.class_name());
        let related = api
            .classes()
            .filter(|it| outermost(&it.name) == top || api.is_subtype(&it.name, node.class_name()));
        let siblings: Vec<_> =
            related.flat_map(|it| &it.members).filter(|it| it.is_free && !it.is_field).collect();
        let method = member.symbol().map(|it| Member::of(node.tree, it));
        let own = siblings.iter().filter(|it| Some(it.member()) == method).copied().collect();
        Self {
            role,
            member: (file, member.id),
            literals,
            own,
            siblings,
            headway: Headway::None,
            tries: 0,
            letdowns: 0,
            lead: None,
            fallback: None,
        }
    }

    pub fn near(&self, wants_own: bool) -> &[&'a Callable] {
        if wants_own && !self.own.is_empty() { &self.own } else { &self.siblings }
    }
}
