//! What the machine knows at one place in the code, over all the paths that lead there.

use std::collections::BTreeMap;

use crate::solve::term::{Place, Term};

#[derive(Clone)]
pub struct State<'t> {
    /// When the code gets here.
    pub path: Term<'t>,
    pub locals: BTreeMap<String, Term<'t>>,
    pub world: Term<'t>,
    /// What was done that changes no memory, and could still be noticed.
    pub trace: Term<'t>,
    /// False once the way here has passed something that was guessed at.
    pub is_exact: bool,
}

#[derive(Clone, PartialEq, Debug)]
pub enum Exit {
    Normal,
    Break(Option<String>),
    Continue(Option<String>),
    Yield,
    Return,
    Throw,
    /// A loop that is cut open goes round once more.
    Again(Place),
    /// A loop or a recursion goes deeper than it is unrolled.
    Cutoff,
}

impl Exit {
    /// Whether the machine stops following the path, so that no statement around it sees it.
    pub fn is_final(&self) -> bool {
        matches!(self, Self::Again(_) | Self::Cutoff)
    }
}

/// One way in which some code ends.
#[derive(Clone)]
pub struct Flow<'t> {
    pub exit: Exit,
    pub state: State<'t>,
    pub value: Option<Term<'t>>,
}

impl<'t> State<'t> {
    pub fn is_dead(&self) -> bool {
        self.path.is(false)
    }

    pub fn assume(&mut self, condition: Term<'t>) {
        if condition.is(true) {
            return;
        }
        let known = self.path.conjuncts();
        let added = condition.conjuncts().into_iter().filter(|it| !known.contains(it));
        self.path = added.fold(self.path, |path, it| {
            path.and(if known.contains(&!it) { it.terms.truth(false) } else { it })
        });
    }

    pub fn assuming(&self, condition: Term<'t>) -> Self {
        let mut state = self.clone();
        state.assume(condition);
        state
    }
}

impl<'t> Flow<'t> {
    /// No input takes both.
    pub fn merge(self, other: Self) -> Self {
        if self.state.is_dead() || other.state.is_dead() {
            return if self.state.is_dead() { other } else { self };
        }
        let terms = self.state.path.terms;
        let (own, others) = (self.state.path.conjuncts(), other.state.path.conjuncts());
        let shared = own.iter().zip(&others).take_while(|(a, b)| a == b).count();
        let rest = |of: &[Term<'t>]| terms.all(of[shared..].iter().copied());
        let fork = own.get(shared).filter(|it| others.get(shared) == Some(&!**it));
        let is_own = fork.copied().unwrap_or_else(|| rest(&own));
        let path = terms.all(own[..shared].iter().copied()).and(rest(&own).or(rest(&others)));
        self.selected(is_own, other, path)
    }

    pub fn selected(mut self, is_own: Term<'t>, other: Self, path: Term<'t>) -> Self {
        let own = &mut self.state;
        for (name, value) in other.state.locals {
            // Variables of one name and two types are both out of scope by now.
            let merged = own
                .locals
                .get(&name)
                .filter(|it| it.sort == value.sort)
                .map_or(value, |it| is_own.choose(*it, value));
            own.locals.insert(name, merged);
        }
        own.path = path;
        own.world = is_own.choose(own.world, other.state.world);
        own.trace = is_own.choose(own.trace, other.state.trace);
        own.is_exact &= other.state.is_exact;
        self.value = self.value.zip(other.value).map(|(a, b)| is_own.choose(a, b));
        self
    }
}

/// One flow for each kind of exit.
pub fn by_exit(flows: Vec<Flow<'_>>) -> Vec<Flow<'_>> {
    let mut merged: Vec<Flow> = Vec::new();
    // Later flows share more of their paths with each other.
    for flow in flows.into_iter().rev().filter(|it| !it.state.is_dead()) {
        match merged.iter().position(|it| it.exit == flow.exit) {
            Some(at) => merged[at] = flow.merge(merged[at].clone()),
            None => merged.push(flow),
        }
    }
    merged
}
