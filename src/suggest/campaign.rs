//! The work for one module's tests: rounds of searching, each followed by the proof of what it found.

use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};

use super::api::Api;
use super::carve::{carve, is_test};
use super::destination::Destination;
use super::draft::{Draft, Line, Op};
use super::jdk::JDK;
use super::search::{GENERATION, Headway, Literals, Search, Target};
use super::suite::Suite;
use super::write::Style;
use super::{Outcome, Record, Wishes};
use crate::diagnose::{self, Question, Secrets, Solution};
use crate::execute::{Context, Troupe};
use crate::project::Module;
use crate::script::{Instruction, Member, Script};
use crate::solve::{Goal, Program};
use crate::syntax::{Job, Kind, Node, Tree};

/// The first round tries about this many drafts for each survivor. Each later one is larger.
const DRAFTS_PER_SURVIVOR: usize = 100;
const GROWTH: usize = 6;

/// Bounds on the generations of a round, so that tests are proved and written from time to time.
const GENERATIONS: std::ops::RangeInclusive<usize> = 8..=800;

/// What a proof is expected to take, until one has been timed.
const PROOF_BASE: Duration = Duration::from_secs(15);
const PROOF_PER_KILL: Duration = Duration::from_millis(200);

pub struct Campaign<'c> {
    pub context: &'c Context<'c>,
    pub wishes: &'c Wishes<'c>,
    pub module: &'c Module,
    pub deadline: Instant,
    /// The main sources that have no mutants.
    pub others: &'c [Tree],
}

fn classes(trees: &[Tree]) -> impl Iterator<Item = Node<'_>> {
    trees.iter().flat_map(Tree::nodes).filter(|it| it.kind() == Kind::Class)
}

impl Campaign<'_> {
    pub fn run(
        &self,
        troupe: &mut Troupe,
        mut survivors: Vec<usize>,
        record: &mut Record,
    ) -> Result<()> {
        let (context, jvm) = (self.context, troupe.jvm());
        let position = |set: &&crate::project::SourceSet| {
            jvm.class_path.iter().position(|it| *it == set.classes)
        };
        let set = self
            .module
            .other_sets
            .iter()
            .filter(|it| position(it).is_some())
            .min_by_key(position)
            .context("the tests have no sources")?;
        context.progress.phase("Reading the tests");
        let tests = context.compilers.analyse(&Job::of_files(set, &set.files))?;
        let main: Vec<_> =
            context.mutants.files.iter().map(|it| &it.tree).chain(self.others).collect();
        let program = Program::with_tests(&main, &tests);
        let api = self.api(troupe, &program, &main, &tests)?;
        let destination = Destination::new(&self.wishes.dest, context.project, self.module, set)?;
        let mut suite = Suite {
            context,
            wishes: self.wishes,
            jvm,
            tests: set,
            api: &api,
            style: Style::of(set, &tests),
            destination,
            proved: Default::default(),
        };
        let earlier = suite.credit_earlier(&survivors)?;
        survivors.retain(|it| earlier.iter().all(|killed| killed.0 != *it));
        record(earlier)?;

        let target = |index: &usize| {
            let mutant = &context.mutants.all[*index];
            Target::new(troupe.roles[index], mutant.file, context.mutants.node(mutant), &api)
        };
        let mut literals = Literals::default();
        main.iter().copied().chain(&tests).for_each(|it| literals.add_from(it.node(0)));
        let mut search = Search::new(
            &api,
            troupe.points(),
            survivors.iter().map(target).collect(),
            literals,
            self.wishes.seed,
        );
        let carved = classes(&tests)
            .flat_map(|it| carve(&api, &program, it, &|test| troupe.runs(test)))
            .collect();
        self.rounds(troupe, (&mut search, &mut suite), &program, carved, record)?;
        let left = search.open.iter().map(|(mutant, target)| {
            (*mutant, Outcome::Left(self.why_left(*mutant, search.headway(target), &program)))
        });
        record(left.collect())
    }

    /// Of the tests' own classes it takes the plain ones, which tests use as values.
    fn api(
        &self,
        troupe: &mut Troupe,
        program: &Program,
        main: &[&Tree],
        tests: &[Tree],
    ) -> Result<Api> {
        let is_plain = |class: &Node| {
            let goes_out = |it: Node| {
                it.symbol().is_some_and(|method| {
                    it.kind() == Kind::Method
                        && program.reaches_outside(&Member::of(it.tree, method))
                })
            };
            let mut family = [*class].into_iter().chain(
                class
                    .symbol()
                    .into_iter()
                    .flat_map(|it| program.supertypes(&it.class))
                    .filter_map(|it| program.class(it)),
            );
            family.all(|it| !it.children().any(|it| is_test(it) || goes_out(it)))
        };
        let own = main
            .iter()
            .flat_map(|it| classes(std::slice::from_ref(it)))
            .chain(classes(tests).filter(is_plain));
        let names: Vec<_> =
            own.filter_map(Node::symbol).map(|it| &*it.class).chain(JDK.map(|it| it.0)).collect();
        let described =
            troupe.map(&[()], |actor, ()| actor.describe(&names))?.pop().unwrap_or_default();
        Ok(Api::new(described, program, Secrets::of(self.context.project)))
    }

    fn rounds<'a>(
        &self,
        troupe: &mut Troupe,
        (search, suite): (&mut Search<'a>, &mut Suite<'_, 'a>),
        program: &Program,
        carved: Vec<Draft<'a>>,
        record: &mut Record,
    ) -> Result<()> {
        let progress = self.context.progress;
        let (mut base, mut per_kill) = (
            PROOF_BASE.min(self.left() / 3),
            PROOF_PER_KILL.min(self.left() / (3 * search.open.len() as u32 + 1)),
        );
        let mut effort = DRAFTS_PER_SURVIVOR;
        let mut carved = Some(carved);
        loop {
            let is_first = carved.is_some();
            let generations = (search.open.len().saturating_mul(effort) / GENERATION)
                .clamp(*GENERATIONS.start(), *GENERATIONS.end());
            let plan = |search: &mut Search| {
                search.deadline = self.deadline - base - per_kill * search.claims() as u32
            };
            plan(search);
            progress.count(
                &format!("Looking for tests for {} survivors", search.open.len()),
                generations,
            );
            search.adopt(troupe, carved.take().unwrap_or_default())?;
            for _ in 0..generations {
                plan(search);
                if search.is_over() {
                    break;
                }
                search.breed(troupe)?;
                progress.step();
            }
            if is_first && !search.is_over() {
                self.consult_solver(troupe, search, (program, suite.api), record)?;
            }
            search.try_cold(troupe)?;
            plan(search);
            let is_last = search.is_over() || !is_first && !search.has_finds();
            if is_last {
                search.use_fallbacks(troupe)?;
            }
            let (started, finds) = (Instant::now(), search.harvest());
            let claims = finds.iter().map(|it| it.kills.len() as u32).sum::<u32>();
            let killed = suite.add(finds)?;
            if claims > 0 {
                // Where the time went is not known, so each part is allowed for generously.
                (base, per_kill) = (
                    started.elapsed().min(3 * PROOF_BASE),
                    (started.elapsed() / claims).min(2 * PROOF_PER_KILL),
                );
            }
            search.settle(|mutant| killed.iter().any(|it| it.0 == mutant));
            record(killed)?;
            if is_last && (search.open.is_empty() || !is_first || self.left() < 2 * base) {
                return Ok(());
            }
            effort = effort.saturating_mul(GROWTH);
        }
    }

    fn left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// The search is quicker, so the solver gets only what that leaves, and only a part of the time.
    fn consult_solver<'a>(
        &self,
        troupe: &mut Troupe,
        search: &mut Search<'a>,
        (program, api): (&Program, &'a Api),
        record: &mut Record,
    ) -> Result<()> {
        let deadline =
            Some(Instant::now() + search.deadline.saturating_duration_since(Instant::now()) / 4);
        let ask = |mutant: &usize| Question {
            mutant: *mutant,
            wants_proof: true,
            goal: Some(Goal::StrongInput),
            may_use_solver: true,
            deadline,
        };
        let questions: Vec<_> = search.open.keys().map(ask).collect();
        let (mut drafts, mut equivalent) = (Vec::new(), Vec::new());
        for (mutant, solution) in
            diagnose::solve(self.context, program, self.wishes.solver, &questions)?
        {
            match solution {
                Solution::Proved(proof) => {
                    search.open.remove(&mutant);
                    equivalent.push((
                        mutant,
                        Outcome::Equivalent(diagnose::argument(
                            self.context.mutants,
                            mutant,
                            &proof,
                        )),
                    ));
                }
                Solution::Open(derived) => {
                    for (input, target) in derived.strong.iter().zip(search.open.get_mut(&mutant)) {
                        input
                            .script
                            .0
                            .iter()
                            .filter_map(literal)
                            .for_each(|it| target.literals.add(&it));
                        target.lead = as_draft(&input.script, api).or(target.lead.take());
                        drafts.extend(target.lead.clone());
                    }
                }
            }
        }
        record(equivalent)?;
        search.adopt(troupe, drafts)
    }

    fn why_left(&self, mutant: usize, headway: Headway, program: &Program) -> &'static str {
        let node = self.context.mutants.node(&self.context.mutants.all[mutant]);
        match headway {
            Headway::Refuted => "the test that was found did not pass its proof",
            Headway::Propagated => {
                "a difference was seen, but in nothing that a steady assertion can show"
            }
            _ if program.reaches_outside(&Member::new(node.class_name(), node.method_name())) => {
                "its method may reach files, the network or processes, so it gets no invented values"
            }
            Headway::Infected => "no difference outlasted the calls that were tried",
            Headway::Reached => "no values were found for which the change matters",
            Headway::None => "no calls were found that reach it",
        }
    }
}

fn literal<'a>(instruction: &Instruction) -> Option<Op<'a>> {
    match instruction {
        Instruction::Primitive(ty, bits) => Some(Op::Primitive(*ty, *bits)),
        Instruction::Text(units) => Some(Op::Text(units.clone())),
        Instruction::Class(class) => Some(Op::Class(class.clone())),
        // No test sets a field, so the search has to find the calls that do.
        Instruction::Null | Instruction::Set { .. } => Some(Op::Null),
        _ => None,
    }
}

/// None if a test could not make the solver's calls.
fn as_draft<'a>(script: &Script, api: &'a Api) -> Option<Draft<'a>> {
    let using = |member: &Member, is_field, inputs| {
        let callable = api.find(member, is_field, None).filter(|it| !it.reaches_outside)?;
        Some(Line { op: Op::Use(callable), inputs, ty: api.signature(callable, "").1 })
    };
    let line = |instruction: &Instruction| match instruction {
        Instruction::Array { element, items } => {
            Some(Line { op: Op::Array, inputs: items.clone(), ty: format!("{element}[]") })
        }
        Instruction::Blank(class) => using(&Member::new(class, "<init>"), false, Vec::new()),
        Instruction::Get { field, .. } => using(field, true, Vec::new()),
        Instruction::Call { method, receiver, arguments } => {
            using(method, false, receiver.iter().chain(arguments).copied().collect())
        }
        other => literal(other).map(Line::literal),
    };
    Some(Draft { lines: script.0.iter().map(line).collect::<Option<_>>()? }.retaining(|_| true))
}
