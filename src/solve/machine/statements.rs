//! Statements, but for loops and switches.

use super::state::{Exit, by_exit};
use super::{Machine, Obstacle, Step};
use crate::solve::term::{Function, Sort, Term};
use crate::syntax::{Kind, Node, Role};

impl<'t> Machine<'_, 't> {
    /// A block, or the expression of a lambda or a field. Every way out of it is a jump.
    pub(super) fn body(&mut self, body: Node<'t>) -> Step {
        let value = match self.frame.result {
            _ if body.kind() == Kind::Block => self.execute(body).map(|()| None)?,
            Some(ty) => Some(self.evaluate_as(body, ty)?),
            None => self.evaluate(body).map(|_| None)?,
        };
        // Where a value is due, javac has shown that the end cannot be reached.
        if value.is_some() == self.frame.result.is_some() {
            self.leave(Exit::Return, value);
        }
        self.state.path = self.terms.truth(false);
        Ok(())
    }

    pub(super) fn execute(&mut self, node: Node<'t>) -> Step {
        if self.state.is_dead() { Ok(()) } else { self.run_node(node, false).map(drop) }
    }

    pub(super) fn execute_all(&mut self, mut nodes: impl Iterator<Item = Node<'t>>) -> Step {
        nodes.try_for_each(|it| self.execute(it))
    }

    pub(super) fn part(node: Node<'t>, role: Role) -> Step<Node<'t>> {
        node.child(role).ok_or_else(|| Obstacle::unsupported(node))
    }

    pub(super) fn statement(&mut self, node: Node<'t>) -> Step {
        let mark = self.pending.len();
        match node.kind() {
            Kind::Empty | Kind::Class => {}
            Kind::Block => self.execute_all(node.children())?,
            Kind::Variable => self.declare(node)?,
            Kind::ExpressionStatement => _ = self.evaluate(Self::part(node, Role::Expression)?)?,
            Kind::If => {
                let condition = self.test(Self::part(node, Role::Condition)?)?;
                self.branch(condition, |machine, holds| {
                    let role = if holds { Role::ThenStatement } else { Role::ElseStatement };
                    machine.execute_all(node.children_as(role)).map(|()| None)
                })?;
            }
            Kind::Labeled => {
                self.execute(Self::part(node, Role::Statement)?)?;
                self.arrive(mark, &Exit::Break(node.label()));
            }
            Kind::Break => self.leave(Exit::Break(node.label()), None),
            Kind::Continue => self.leave(Exit::Continue(node.label()), None),
            Kind::Yield => self.yield_value(
                node,
                node.children().next().ok_or_else(|| Obstacle::unsupported(node))?,
            )?,
            Kind::Return => {
                let value = node
                    .operand()
                    .zip(self.frame.result)
                    .map(|(it, ty)| self.evaluate_as(it, ty))
                    .transpose()?;
                self.leave(Exit::Return, value);
            }
            Kind::Throw => {
                let thrown = self.evaluate(Self::part(node, Role::Expression)?)?;
                self.require_object(node, thrown);
                self.leave(Exit::Throw, Some(thrown));
            }
            Kind::Assert => self.assertion(node)?,
            Kind::Synchronized => {
                let lock = self.evaluate(Self::part(node, Role::Expression)?)?;
                self.unknown_effect(node, "a lock", &[lock]);
                self.execute(Self::part(node, Role::Block)?)?;
                self.finally(mark, node, |machine| {
                    machine.unknown_effect(node, "a lock", &[lock]);
                    Ok(())
                })?;
            }
            Kind::Try => self.attempt(node)?,
            Kind::Switch => _ = self.switch(node)?,
            kind if kind.is_loop() => self.run_loop(node)?,
            _ => return Err(Obstacle::unsupported(node)),
        }
        Ok(())
    }

    fn assertion(&mut self, node: Node<'t>) -> Step {
        let is_enabled = match self.is_proving() {
            true => self.unknown(node, "enabled", Sort::Bool, &[]),
            false => self.terms.truth(true),
        };
        let check = |machine: &mut Self| {
            let holds = machine.test(Self::part(node, Role::Condition)?)?;
            machine.branch(holds, |machine, holds| {
                if !holds {
                    let detail = machine.evaluate_all(node.children_as(Role::Detail))?;
                    if detail.iter().any(|it| it.sort == Sort::Object) {
                        machine.unknown_effect(node, "the message of an assertion", &detail);
                    }
                    machine.fail_if(node, machine.terms.truth(true), "AssertionError", &detail);
                }
                Ok(None)
            })
        };
        self.branch(
            is_enabled,
            |machine, is_enabled| if is_enabled { check(machine) } else { Ok(None) },
        )
        .map(drop)
    }

    fn attempt(&mut self, node: Node<'t>) -> Step {
        let (mark, guesses) = (self.pending.len(), self.guesses);
        self.with_resources(node, &node.children_as(Role::Resources).collect::<Vec<_>>())?;
        let mut ended = self.state.clone();
        let mut uncaught = self.take(mark, &Exit::Throw);
        for clause in node.children().filter(|it| it.kind() == Kind::Catch) {
            let Some((flow, thrown)) =
                uncaught.as_mut().and_then(|it| it.value.map(|thrown| (it, thrown)))
            else {
                break;
            };
            let parameter =
                clause.children().next().ok_or_else(|| Obstacle::unsupported(clause))?;
            let declared = Self::part(parameter, Role::Type)?;
            let classes: Vec<_> = if declared.kind() == Kind::Other {
                declared.children().collect()
            } else {
                vec![declared]
            };
            let matches = classes
                .into_iter()
                .map(|it| self.is_instance(thrown, it))
                .collect::<Step<Vec<_>>>()?;
            let matches = self.terms.any(matches);
            self.state = flow.state.assuming(matches);
            // What was guessed at may have thrown too.
            self.state.is_exact &= guesses == self.guesses;
            flow.state.assume(!matches);
            self.bind(parameter, thrown)?;
            self.execute(Self::part(clause, Role::Block)?)?;
            self.join(ended);
            ended = self.state.clone();
        }
        self.pending.extend(uncaught);
        self.state = ended;
        match node.child(Role::FinallyBlock) {
            Some(block) => self.finally(mark, node, |machine| machine.execute(block)),
            None => Ok(()),
        }
    }

    fn with_resources(&mut self, node: Node<'t>, resources: &[Node<'t>]) -> Step {
        let Some((first, rest)) = resources.split_first() else {
            return self.execute(Self::part(node, Role::Block)?);
        };
        let resource = match first.kind() {
            Kind::Variable => self.execute(*first).and_then(|()| self.local(*first))?,
            _ => self.evaluate(*first)?,
        };
        let mark = self.pending.len();
        self.with_resources(node, rest)?;
        self.finally(mark, *first, |machine| {
            machine.unknown_effect(*first, "the closing of a resource", &[resource]);
            Ok(())
        })
    }

    /// Runs some code on every way out since `mark`.
    fn finally(&mut self, mark: usize, node: Node<'t>, work: impl Fn(&mut Self) -> Step) -> Step {
        let normal = self.state.clone();
        for flow in by_exit(self.pending.extract_if(mark.., |it| !it.exit.is_final()).collect()) {
            self.state = flow.state;
            self.within(self.place(node, format!("{:?}", flow.exit)), &work)?;
            self.leave(flow.exit, flow.value);
        }
        self.state = normal;
        self.within(self.place(node, "normal"), &work)
    }

    /// Throws one of the exceptions of `java.lang`. Its message may tell of `details`.
    pub(super) fn fail_if(
        &mut self,
        node: Node,
        condition: Term<'t>,
        class: &str,
        details: &[Term<'t>],
    ) {
        let above: &[_] = match class {
            "AssertionError" => &["Error"],
            "ArrayIndexOutOfBoundsException" | "StringIndexOutOfBoundsException" => {
                &["IndexOutOfBoundsException", "RuntimeException", "Exception"]
            }
            _ => &["RuntimeException", "Exception"],
        };
        let lineage = [&[class], above, &["Throwable"]]
            .concat()
            .into_iter()
            .map(|it| format!("java.lang.{it}"));
        let thrown =
            self.terms.object(Function::Fresh(self.place(node, ()), lineage.collect()), details);
        self.leave_if(condition, Exit::Throw, Some(thrown));
    }

    pub(super) fn require_object(&mut self, node: Node, object: Term<'t>) {
        self.fail_if(node, object.is_null(), "NullPointerException", &[]);
    }
}
