//! The project's classes and methods, by name.

use std::collections::{HashMap, HashSet};

use super::outside::{ANY, Name, is_harmless, is_unsteady, leading_to};
use crate::script::Member;
use crate::syntax::{BinaryOp, Constant, Kind, Node, Role, SymbolKind, Tree};

/// A name that several modules declare has no entry.
pub struct Program<'t> {
    classes: HashMap<&'t str, Option<Node<'t>>>,
    methods: HashMap<Member, Option<Node<'t>>>,
    outgoing: HashSet<Name<'t>>,
    unsteady: HashSet<Name<'t>>,
    environmental: HashSet<Name<'t>>,
}

impl<'t> Program<'t> {
    pub fn new(trees: impl Iterator<Item = &'t Tree>) -> Self {
        let mut program = Self {
            classes: HashMap::new(),
            methods: HashMap::new(),
            outgoing: HashSet::new(),
            unsteady: HashSet::new(),
            environmental: HashSet::new(),
        };
        for (node, symbol) in trees.flat_map(Tree::nodes).filter_map(|it| Some((it, it.symbol()?)))
        {
            match node.kind() {
                Kind::Class => {
                    _ = program
                        .classes
                        .entry(&symbol.class)
                        .and_modify(|it| *it = None)
                        .or_insert(Some(node))
                }
                Kind::Method => {
                    _ = program
                        .methods
                        .entry(Member::of(node.tree, symbol))
                        .and_modify(|it| *it = None)
                        .or_insert(Some(node))
                }
                _ => {}
            }
        }
        program.outgoing = leading_to(&program, |it| !is_harmless(it));
        program.unsteady = leading_to(&program, is_unsteady);
        program.environmental = leading_to(&program, |it| it.name == "getenv");
        program
    }

    /// What the tests' own subclasses and lambdas do does not count against the main code.
    pub fn with_tests(main: &[&'t Tree], tests: &'t [Tree]) -> Self {
        let (main, mut all) =
            (Self::new(main.iter().copied()), Self::new(main.iter().copied().chain(tests)));
        all.outgoing.retain(|it| main.class(it.0).is_none() || main.outgoing.contains(it));
        all.unsteady.retain(|it| main.class(it.0).is_none() || main.unsteady.contains(it));
        all
    }

    pub(super) fn classes(&self) -> impl Iterator<Item = Node<'t>> {
        self.classes.values().flatten().copied()
    }

    /// Whether it could reach files, the network or processes, and so must get no invented values.
    pub fn reaches_outside(&self, method: &Member) -> bool {
        match self.class(&method.class) {
            Some(_) => {
                [&*method.name, ANY].iter().any(|it| self.outgoing.contains(&(&*method.class, it)))
            }
            None => !is_harmless(method),
        }
    }

    /// Whether it could read an environment variable, or its class could have done so at its start.
    pub fn reads_environment(&self, method: &Member) -> bool {
        let names = [&*method.name, ANY, "<clinit>"];
        names.iter().any(|it| self.environmental.contains(&(&*method.class, it)))
    }

    /// Whether it could read the clock, or draw a random number.
    pub fn is_unsteady(&self, method: &Member) -> bool {
        self.unsteady.contains(&(&*method.class, &*method.name))
    }

    /// The classes that a class of the project names as its supertypes, and theirs, nearest first.
    pub fn supertypes(&self, class: &str) -> Vec<&'t str> {
        let (mut found, mut done) = (Vec::new(), 0);
        let mut next = Some(self.class(class));
        while let Some(class) = next {
            let clauses = class
                .into_iter()
                .flat_map(|it| it.children())
                .filter(|it| matches!(it.role(), Role::ExtendsClause | Role::ImplementsClause));
            found.extend(clauses.filter_map(Node::symbol).map(|it| &*it.class));
            next = found.get(done).map(|it| self.class(it));
            done += 1;
        }
        found
    }

    pub fn class(&self, name: &str) -> Option<Node<'t>> {
        *self.classes.get(name)?
    }

    pub fn method(&self, method: &Member) -> Option<Node<'t>> {
        *self.methods.get(method)?
    }

    /// Whether a private field is only ever set to literals that are not negative, or raised by them.
    pub(super) fn is_counter(&self, class: &str, name: &str) -> bool {
        let is_count = |it: Node| matches!(it.literal(), Some(Constant::Bits(0..)));
        let is_field = |it: Node| {
            it.symbol().is_some_and(|it| {
                it.name == name && it.class == class && it.is_private && it.is_variable()
            })
        };
        let counts_up = |change: Node| match (change.kind(), change.operands()) {
            (Kind::Step { up, .. }, _) => up,
            (Kind::Assign(None | Some(BinaryOp::Add)), Some((_, value))) if is_count(value) => true,
            (Kind::Assign(None), Some((_, sum))) => {
                sum.binary_op() == Some(BinaryOp::Add)
                    && sum.operands().is_some_and(|(a, b)| is_field(a) && is_count(b))
            }
            _ => false,
        };
        let field = self.class(class).and_then(|it| it.children().find(|it| is_field(*it)));
        field.is_some_and(|field| {
            let mut changes = field
                .uses()
                .filter(|it| it.is_target())
                .map(|it| it.with_parentheses().parent())
                .peekable();
            field.child(Role::Initializer).is_none_or(is_count)
                && changes.peek().is_some()
                && changes.all(counts_up)
        })
    }

    pub(super) fn enum_constants(&self, class: &str) -> Vec<&'t str> {
        let members =
            self.class(class).into_iter().flat_map(Node::children).filter_map(Node::symbol);
        members.filter(|it| it.kind == SymbolKind::EnumConstant).map(|it| &*it.name).collect()
    }
}
