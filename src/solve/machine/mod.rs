//! Runs Java code on unknown inputs, along all its paths at once.

mod calls;
mod conversions;
mod differences;
mod expressions;
mod library;
mod loops;
mod mutation;
mod state;
mod statements;
mod strings;
mod switches;
mod variables;

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::program::Program;
use super::site::Site;
use super::term::{Function, Place, Sort, Term, Terms};
use super::unit::Unit;
use crate::syntax::{Node, Type, abridge};

pub use loops::Conjecture;
pub use state::{Exit, Flow};
use state::{State, by_exit};

/// Nodes evaluated in one run. Methods that need more also give formulas that no solver finishes.
const MAX_STEPS: usize = 10_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Covers all that the code can do. Unknown code may do anything, and a loop's state is unknown.
    Prove,
    /// Covers some of it. Unknown code does nothing, and loops run at most this often.
    Search(usize),
}

/// What the machine cannot follow, as the end of "it stopped at ...".
#[derive(Clone)]
pub struct Obstacle(pub String);

impl Obstacle {
    fn at(what: &str, node: Node) -> Self {
        Self(format!("{what} in line {}", node.tree.source.line_of(node.span().start)))
    }

    fn unsupported(node: Node) -> Self {
        Self::at(&format!("`{}`", abridge(node.text())), node)
    }
}

type Step<T = ()> = Result<T, Obstacle>;

/// One pass of the original through the mutant's place.
pub struct Visit<'t> {
    pub path: Term<'t>,
    /// When the mutant would do something else there.
    pub infects: Term<'t>,
    pub is_reach_exact: bool,
    pub is_infection_exact: bool,
}

#[derive(Default)]
pub struct Run<'t> {
    pub flows: Vec<Flow<'t>>,
    pub visits: Vec<Visit<'t>>,
    pub conjectures: Vec<Conjecture<'t>>,
    /// The first thing that was guessed at.
    pub guess: Option<Obstacle>,
}

/// What all runs of one unit share, so that the same code gives the same terms.
pub struct Bench<'t> {
    pub terms: &'t Terms<'t>,
    pub program: &'t Program<'t>,
    pub unit: Unit<'t>,
    pub mode: Mode,
    /// Whether each loop may change memory.
    writing_loops: RefCell<HashMap<Place, bool>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Version {
    /// The original, with its visits and conjectures recorded.
    Recorded,
    Original,
    Mutated,
}

#[derive(Clone)]
struct Frame<'t> {
    this: Option<Term<'t>>,
    result: Option<&'t Type>,
    /// The bodies that are running, outermost first.
    callers: Vec<Node<'t>>,
}

struct Machine<'m, 't> {
    bench: &'m Bench<'t>,
    terms: &'t Terms<'t>,
    site: Option<&'m Site<'t>>,
    version: Version,
    state: State<'t>,
    /// The flows that have left, and have yet to arrive.
    pending: Vec<Flow<'t>>,
    frame: Frame<'t>,
    context: Place,
    steps_left: usize,
    guesses: usize,
    run: Run<'t>,
}

impl<'t> Bench<'t> {
    pub fn new(terms: &'t Terms<'t>, program: &'t Program<'t>, unit: Unit<'t>, mode: Mode) -> Self {
        Self { terms, program, unit, mode, writing_loops: RefCell::default() }
    }

    pub fn original(&self, site: Option<&Site<'t>>) -> Step<Run<'t>> {
        self.run(site, Version::Recorded)
    }

    pub fn mutated(&self, site: &Site<'t>) -> Step<Run<'t>> {
        self.run(Some(site), Version::Mutated)
    }

    pub fn input(&self, name: &str, ty: &str) -> Term<'t> {
        self.terms.typed(Function::Input { name: name.into(), ty: ty.into() }, ty, &[])
    }

    pub fn this(&self) -> Term<'t> {
        self.input("this", self.unit.body.class_name()).never_null()
    }

    fn machine<'m>(&'m self, site: Option<&'m Site<'t>>, version: Version) -> Machine<'m, 't> {
        let (terms, start) = (self.terms, self.terms.start());
        let state = State {
            path: terms.truth(true),
            locals: Default::default(),
            world: start,
            trace: start,
            is_exact: true,
        };
        let frame = Frame {
            this: Some(self.this()),
            result: self.unit.result(),
            callers: vec![self.unit.body],
        };
        Machine {
            bench: self,
            terms,
            site,
            version,
            state,
            pending: Vec::new(),
            frame,
            context: 0,
            steps_left: MAX_STEPS,
            guesses: 0,
            run: Run::default(),
        }
    }

    fn run(&self, site: Option<&Site<'t>>, version: Version) -> Step<Run<'t>> {
        let unit = self.unit;
        let inputs = unit
            .inputs()
            .ok_or_else(|| Obstacle::at("a variable that hides another", unit.body))?;
        let locals =
            inputs.iter().map(|(name, ty)| (name.to_string(), self.input(name, &ty.binary)));
        let mut machine = self.machine(site, version);
        machine.state.locals = locals.collect();
        machine.body(unit.body)?;
        for flow in machine.pending.iter_mut().filter(|it| !it.exit.is_final()) {
            // A record's compact constructor stores its parameters when it ends.
            flow.state
                .locals
                .retain(|name, _| unit.is_constructor() && inputs.iter().any(|it| it.0 == name));
        }
        Ok(Run { flows: by_exit(machine.pending), ..machine.run })
    }
}

impl<'t> Machine<'_, 't> {
    fn is_proving(&self) -> bool {
        self.bench.mode == Mode::Prove
    }

    fn count_step(&mut self, node: Node) -> Step {
        self.steps_left = self
            .steps_left
            .checked_sub(1)
            .ok_or_else(|| Obstacle::at("all the iterations and calls around the code", node))?;
        Ok(())
    }

    fn place(&self, node: Node, tag: impl Hash) -> Place {
        let mut hasher = DefaultHasher::new();
        (self.context, std::ptr::from_ref(node.tree), node.id, tag).hash(&mut hasher);
        hasher.finish()
    }

    /// Code that may run more than once gets other unknowns each time.
    fn within<T>(&mut self, context: Place, work: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        let outer = std::mem::replace(&mut self.context, context);
        let result = work(self);
        self.context = outer;
        result
    }

    fn unknown(&self, node: Node, role: &str, sort: Sort, args: &[Term<'t>]) -> Term<'t> {
        self.terms.apply(Function::Unknown(self.place(node, ()), role.into()), sort, args)
    }

    fn guess(&mut self, obstacle: Obstacle) {
        if !self.state.is_dead() {
            self.state.is_exact = false;
            self.guesses += 1;
            self.run.guess.get_or_insert(obstacle);
        }
    }

    fn here(&self, exit: Exit, value: Option<Term<'t>>) -> Flow<'t> {
        Flow { exit, state: self.state.clone(), value }
    }

    fn leave_if(&mut self, condition: Term<'t>, exit: Exit, value: Option<Term<'t>>) {
        if !condition.is(false) {
            let state = self.state.assuming(condition);
            self.pending.extend((!state.is_dead()).then_some(Flow { exit, state, value }));
            self.state.assume(!condition);
        }
    }

    fn leave(&mut self, exit: Exit, value: Option<Term<'t>>) {
        self.leave_if(self.terms.truth(true), exit, value);
    }

    /// The flows with this exit that have left since `mark`, as one.
    fn take(&mut self, mark: usize, exit: &Exit) -> Option<Flow<'t>> {
        by_exit(self.pending.extract_if(mark.., |it| it.exit == *exit).collect()).pop()
    }

    /// Goes on with those flows too, and gives their value.
    fn arrive(&mut self, mark: usize, exit: &Exit) -> Option<Term<'t>> {
        let flow = self.take(mark, exit)?;
        let value = flow.value;
        self.join(flow.state);
        value
    }

    fn join(&mut self, state: State<'t>) {
        self.state = Flow { exit: Exit::Normal, state, value: None }
            .merge(self.here(Exit::Normal, None))
            .state;
    }

    /// Runs both sides of a condition, and joins them.
    fn branch(
        &mut self,
        condition: Term<'t>,
        mut side: impl FnMut(&mut Self, bool) -> Step<Option<Term<'t>>>,
    ) -> Step<Option<Term<'t>>> {
        let before = self.state.clone();
        let mut run = |holds: bool| {
            self.state = before.assuming(if holds { condition } else { !condition });
            let entered = self.state.path;
            let value = if self.state.is_dead() { None } else { side(self, holds)? };
            Ok((self.here(Exit::Normal, value), entered == self.state.path))
        };
        let ((yes, yes_stays), (no, no_stays)) = (run(true)?, run(false)?);
        let both_stay = yes_stays && no_stays && !yes.state.is_dead() && !no.state.is_dead();
        let flow = if both_stay { yes.selected(condition, no, before.path) } else { yes.merge(no) };
        self.state = flow.state;
        Ok(flow.value)
    }

    /// Tries something from a state, and leaves no trace of it. Gives all the ways in which it ends.
    fn aside(
        &mut self,
        version: Version,
        state: State<'t>,
        work: impl FnOnce(&mut Self) -> Step<Option<Term<'t>>>,
    ) -> Step<Vec<Flow<'t>>> {
        let state = std::mem::replace(
            &mut self.state,
            State { path: self.terms.truth(true), is_exact: true, ..state },
        );
        let (pending, version) =
            (std::mem::take(&mut self.pending), std::mem::replace(&mut self.version, version));
        let result = work(self).map(|value| self.leave(Exit::Normal, value));
        (self.state, self.version) = (state, version);
        let flows = std::mem::replace(&mut self.pending, pending);
        result.map(|()| by_exit(flows))
    }
}
