//! Loops: unrolled for a search, and cut open for a proof.
//!
//! A loop that is cut open starts from an unknown state, which stands for any of its iterations. That
//! state is a function of all that the loop starts with, so equal starts give equal loops.

use std::collections::BTreeSet;

use super::state::{Exit, State};
use super::{Machine, Mode, Obstacle, Step, Version};
use crate::solve::term::{Place, Sort, Term};
use crate::syntax::{BinaryOp, Kind, Node, Primitive, Role, abridge};

/// Something that may hold in every iteration of a loop, if it does at the start.
pub struct Conjecture<'t> {
    pub place: Place,
    pub holds: Term<'t>,
    /// When an iteration would break it.
    pub broken: Term<'t>,
    pub reason: String,
    /// The unknowns that it speaks of.
    pub about: Vec<Term<'t>>,
}

/// The array or the iterator of an enhanced `for`.
#[derive(Clone, Copy)]
struct Items<'t>(Term<'t>, Node<'t>);

/// No variable has this name.
fn index_name(node: Node) -> String {
    format!("#{}", node.id)
}

impl<'t> Machine<'_, 't> {
    pub(super) fn run_loop(&mut self, node: Node<'t>) -> Step {
        self.execute_all(node.children_as(Role::Initializer))?;
        let mut items = None;
        if node.kind() == Kind::ForEach {
            let source = Self::part(node, Role::Expression)?;
            let value = self.evaluate(source)?;
            self.require_object(node, value);
            self.state.locals.insert(index_name(node), self.terms.int(0));
            items = Some(Items(value, source));
        }
        let mark = self.pending.len();
        match self.bench.mode {
            _ if self.state.is_dead() => {}
            Mode::Prove => self.cut_open(node, items)?,
            Mode::Search(rounds) => {
                for round in 0..=rounds {
                    self.within(self.place(node, round), |machine| {
                        machine.iterate(node, items, round < rounds)
                    })?;
                    if self.state.is_dead() {
                        break;
                    }
                }
            }
        }
        let is_cut = self.pending[mark..].iter().any(|it| it.exit == Exit::Cutoff);
        self.pending[mark..].iter_mut().for_each(|it| it.state.is_exact &= !is_cut);
        self.arrive(mark, &Exit::Break(None));
        Ok(())
    }

    /// One iteration. The paths that end the loop leave it as a `break` does.
    fn iterate(&mut self, node: Node<'t>, items: Option<Items<'t>>, may_go_on: bool) -> Step {
        let mark = self.pending.len();
        if node.kind() != Kind::DoWhile {
            self.check_condition(node, items)?;
        }
        if !may_go_on {
            self.guess(Obstacle::at("the loop", node));
            self.leave(Exit::Cutoff, None);
        }
        self.execute(Self::part(node, Role::Statement)?)?;
        self.arrive(mark, &Exit::Continue(None));
        for labelled in node.ancestors().take_while(|it| it.kind() == Kind::Labeled) {
            self.arrive(mark, &Exit::Continue(labelled.label()));
        }
        self.execute_all(node.children_as(Role::Update))?;
        if node.kind() == Kind::DoWhile && !self.state.is_dead() {
            self.check_condition(node, items)?;
        }
        Ok(())
    }

    fn check_condition(&mut self, node: Node<'t>, items: Option<Items<'t>>) -> Step {
        let Some(Items(all, source)) = items else {
            if let Some(condition) = node.child(Role::Condition) {
                let holds = self.test(condition)?;
                self.leave_if(!holds, Exit::Break(None), None);
            }
            return Ok(());
        };
        let (index, variable) =
            (self.state.locals[&index_name(node)], Self::part(node, Role::Variable)?);
        let (item, ty) = match Self::type_of(source)?.binary.strip_suffix("[]") {
            Some(element) => {
                self.leave_if(!index.below(all.array_length()), Exit::Break(None), None);
                (self.state.world.read(&Self::element_slot(source)?, &[all, index]), element)
            }
            None => {
                let asked = self.unknown_effect(node, "the iterator", &[all, index]);
                self.leave_if(
                    self.unknown(node, "ends", Sort::Bool, &[asked]),
                    Exit::Break(None),
                    None,
                );
                (self.unknown(node, "next", Sort::Object, &[asked]), "java.lang.Object")
            }
        };
        let declared = Self::declared_type(variable)?;
        if declared.primitive().is_some() && ty == "java.lang.Object" {
            return Err(Obstacle::at("the unboxing", variable));
        }
        let item = self.convert(variable, item, ty, &declared.binary);
        self.state.locals.insert(index_name(node), index.plus(index.like(1)));
        self.bind(variable, item)
    }

    fn cut_open(&mut self, node: Node<'t>, items: Option<Items<'t>>) -> Step {
        let entry = self.state.clone();
        let names = |is_wanted: fn(Node) -> bool| -> BTreeSet<String> {
            let uses = node.subtree().filter(|it| it.kind() == Kind::Identifier && is_wanted(*it));
            let names =
                uses.filter_map(Node::symbol).filter(|it| it.is_local()).map(|it| it.name.clone());
            names.chain([index_name(node)]).filter(|it| entry.locals.contains_key(it)).collect()
        };
        let (used, assigned) = (names(|_| true), names(|it| it.is_target()));
        // A local class that is made in the loop reads variables that the loop does not name.
        let hides_reads =
            node.outer_member().subtree().any(|it| it.kind() == Kind::Class && it.is_in_block());
        let used = if hides_reads { entry.locals.keys().cloned().collect() } else { used };
        let inputs: Vec<_> = used
            .iter()
            .map(|it| entry.locals[it])
            .chain(self.frame.this)
            .chain(items.map(|it| it.0))
            .chain([entry.world])
            .collect();

        if self.may_write(node, items)? {
            self.state.world = self.unknown(node, "#world", Sort::World, &inputs);
        }
        self.state.trace =
            self.unknown(node, "#trace", Sort::World, &[&inputs[..], &[entry.trace]].concat());
        for name in &assigned {
            let value = self.unknown(node, &format!("at {name}"), entry.locals[name].sort, &inputs);
            self.state.locals.insert(name.clone(), value);
        }
        let head = self.state.clone();
        self.iterate(node, items, true)?;
        if self.version == Version::Recorded {
            self.conjecture(node, &assigned, [entry, head, self.state.clone()])?;
        }
        // The mutant may assign what the original does not.
        let holds_site = self
            .site
            .is_some_and(|it| std::ptr::eq(it.node.tree, node.tree) && node.contains(it.node));
        let inner: BTreeSet<_> = Self::part(node, Role::Statement)?
            .subtree()
            .filter(|it| it.kind() == Kind::Variable && it.member() == node.member())
            .filter_map(Node::symbol)
            .map(|it| &it.name)
            .collect();
        let kept = std::mem::take(&mut self.state.locals);
        self.state.locals = kept
            .clone()
            .into_iter()
            .filter(|it| used.contains(&it.0) || holds_site && !inner.contains(&it.0))
            .collect();
        self.leave(Exit::Again(self.place(node, ())), None);
        self.state.locals = kept;
        Ok(())
    }

    /// Tries an iteration with every value unknown, so that the answer holds for any.
    fn may_write(&mut self, node: Node<'t>, items: Option<Items<'t>>) -> Step<bool> {
        let place = self.place(node, ());
        if let Some(known) = self.bench.writing_loops.borrow().get(&place) {
            return Ok(*known);
        }
        let any = |name: &str, sort| self.unknown(node, &format!("any {name}"), sort, &[]);
        let mut state = State { world: any("#world", Sort::World), ..self.state.clone() };
        state.locals.iter_mut().for_each(|(name, value)| *value = any(name, value.sort));
        let (world, items) =
            (state.world, items.map(|it| Items(any("#items", Sort::Object), it.1)));
        let this = Some(any("this", Sort::Object));
        let this = std::mem::replace(&mut self.frame.this, this);
        let flows = self.aside(Version::Original, state, |machine| {
            machine.iterate(node, items, true).map(|()| None)
        });
        self.frame.this = this;
        let writes = flows?.iter().any(|it| it.exit == Exit::Normal && it.state.world != world);
        self.bench.writing_loops.borrow_mut().insert(place, writes);
        Ok(writes)
    }

    /// `states` are those before the loop, before an iteration and after it.
    fn conjecture(
        &mut self,
        node: Node<'t>,
        assigned: &BTreeSet<String>,
        states: [State<'t>; 3],
    ) -> Step {
        let mut claims = Vec::new();
        for name in assigned {
            let values = states.each_ref().map(|it| it.locals[name]);
            if values.iter().all(|it| it.sort.is_integral() && it.sort == values[0].sort) {
                let name =
                    if name.starts_with('#') { "the index".into() } else { format!("`{name}`") };
                claims.extend([
                    (
                        values.map(|it| !it.below(values[0])),
                        format!("{name} never falls below its value before the loop"),
                    ),
                    (
                        values.map(|it| !values[0].below(it)),
                        format!("{name} never rises above its value before the loop"),
                    ),
                    (
                        values.map(|it| it.at_least(0)),
                        format!("no iteration makes {name} negative"),
                    ),
                    (
                        values.map(|it| it.at_least(-1)),
                        format!("no iteration takes {name} below -1"),
                    ),
                ]);
            }
        }
        let comparisons = node.children_as(Role::Condition).flat_map(Node::subtree).filter(|it| {
            it.binary_op().is_some_and(BinaryOp::is_comparison)
                && !it.facts().has_closure
                && !it.facts().assigns_blank
                && it.operand_type() == Some(Primitive::Int)
        });
        for (left, right) in comparisons.filter_map(Node::operands) {
            let mut values = Vec::new();
            for (state, side) in states.iter().flat_map(|it| [(it, left), (it, right)]) {
                let flows = self.aside(Version::Original, state.clone(), |machine| {
                    machine.evaluate_to(side, Primitive::Int).map(Some)
                });
                values.extend(
                    flows
                        .iter()
                        .flatten()
                        .filter(|it| it.exit == Exit::Normal)
                        .filter_map(|it| it.value),
                );
            }
            for op in [BinaryOp::Le, BinaryOp::Ge].into_iter().filter(|_| values.len() == 6) {
                let reason = format!(
                    "no iteration breaks `{} {} {}`",
                    abridge(left.text()),
                    op.symbol(),
                    abridge(right.text())
                );
                claims.push(([0, 2, 4].map(|it| values[it].binary(op, values[it + 1])), reason));
            }
        }
        let [entry, head, after] = &states;
        for ([at_first, holds, stays], reason) in claims {
            self.run.conjectures.push(Conjecture {
                place: self.place(node, ()),
                holds: entry.path.and(at_first).implies(holds),
                broken: after.path.and(at_first).and(!stays),
                reason,
                about: assigned.iter().map(|it| head.locals[it]).collect(),
            });
        }
        Ok(())
    }
}
