//! Drafts from the project's own tests: what each call in them takes, and nothing else.

use std::collections::{HashMap, HashSet};

use super::api::Api;
use super::draft::{Draft, Line, Op};
use super::types::erased;
use crate::script::{Member, Register};
use crate::solve::Program;
use crate::syntax::{BinaryOp, Constant, Kind, Node, Primitive, Role, Symbol, SymbolKind, Type};

/// Longer ones make no readable test, and are slow to vary.
const MAX_LINES: usize = 60;
const MAX_LINES_OF_A_TEST: usize = 600;
const MAX_DEPTH: usize = 4;

struct Carver<'c, 'a> {
    api: &'a Api,
    program: &'c Program<'c>,
    /// The test's class and its supertypes.
    classes: &'c [&'c str],
    draft: Draft<'a>,
    variables: HashMap<String, Register>,
    /// The calls that are there for their effects, and not for an assertion.
    changers: HashSet<Register>,
    is_asserting: bool,
    /// How many lines there were when something was first skipped or guessed.
    exact_lines: Option<usize>,
    depth: usize,
}

pub fn is_test(method: Node) -> bool {
    method.kind() == Kind::Method
        && (method.annotations().any(|it| it.ends_with("Test"))
            || method.method_name().starts_with("test"))
}

/// `is_run` tells whether the build runs a test.
pub fn carve<'a>(
    api: &'a Api,
    program: &Program,
    class: Node,
    is_run: &dyn Fn(&str) -> bool,
) -> Vec<Draft<'a>> {
    let Some(own) = class.symbol() else {
        return Vec::new();
    };
    let classes: Vec<_> = [&*own.class].into_iter().chain(program.supertypes(&own.class)).collect();
    let members: Vec<_> =
        classes.iter().rev().filter_map(|it| program.class(it)).flat_map(Node::children).collect();
    let mut set_up: Vec<_> = members.iter().filter_map(|it| Some((turn(*it)?, *it))).collect();
    set_up.sort_by_key(|it| it.0);
    let is_inert = |it: &str| {
        ["Test", "DisplayName", "SuppressWarnings", "Deprecated", "Override"].contains(&it)
    };
    let around = classes.iter().filter_map(|it| program.class(it));
    let has_hidden_set_up = class.parent().id > 0
        || !around.flat_map(Node::annotations).all(is_inert)
        || members.iter().any(|it| it.kind() == Kind::Block || is_busy_constructor(*it))
        || is_in_doubt(&set_up, classes.iter().any(|it| it.starts_with("junit.")))
        || classes.iter().any(|it| program.class(it).is_none() && !it.starts_with("junit."));
    let mut drafts = Vec::new();
    for test in members.iter().filter(|it| is_test(**it)) {
        let mut carver = Carver {
            api,
            program,
            classes: &classes,
            draft: Draft::default(),
            variables: HashMap::new(),
            changers: HashSet::new(),
            is_asserting: false,
            exact_lines: None,
            depth: 0,
        };
        set_up.iter().for_each(|(_, it)| _ = carver.statement(it.child(Role::Body).unwrap_or(*it)));
        let first = carver.draft.lines.len();
        test.child(Role::Body).into_iter().for_each(|it| _ = carver.statement(it));
        let calls = (first..carver.draft.lines.len())
            .filter(|it| carver.draft.lines[*it].callable().is_some_and(|it| !it.is_field));
        // What may reach outside needs all that its test did before it, and a test that the build runs.
        let is_trusted = is_run(&format!("{}#{}", own.class, test.method_name()))
            && !has_hidden_set_up
            && test.annotations().all(is_inert);
        let cut =
            |last: Register| match carver.draft.slice(last, |it| carver.changers.contains(&it)) {
                slice if !slice.is_frozen() => Some(slice),
                _ => (is_trusted && carver.exact_lines.is_none_or(|it| last < it))
                    .then(|| carver.draft.start(last + 1)),
            };
        drafts.extend(calls.filter_map(cut).filter(|it| it.lines.len() <= MAX_LINES));
    }
    drafts
}

/// When a member of a test class runs, if it does so before each test.
fn turn(member: Node) -> Option<u8> {
    let before = member.annotations().find(|it| it.starts_with("Before"));
    match (member.kind(), before) {
        (Kind::Variable, _) => Some(if member.symbol()?.is_static { 0 } else { 2 }),
        (_, Some("BeforeAll" | "BeforeClass")) => Some(1),
        _ => (before.is_some() || member.method_name() == "setUp").then_some(3),
    }
}

/// Whether it is not plain which set-up methods run, or in what order.
fn is_in_doubt(set_up: &[(u8, Node)], is_junit_3: bool) -> bool {
    let (mut names, mut turns) = (HashSet::new(), HashSet::new());
    set_up.iter().filter(|it| it.1.kind() == Kind::Method).any(|(turn, method)| {
        !names.insert(method.method_name())
            || !turns.insert((turn, method.class_name()))
            || !is_junit_3 && !method.annotations().any(|it| it.starts_with("Before"))
    })
}

fn is_busy_constructor(member: Node) -> bool {
    let mut statements = member.children_as(Role::Body).flat_map(Node::children);
    member.method_name() == "<init>" && statements.any(|it| !it.is_constructor_call())
}

/// Whether it reads a variable and does nothing else.
fn is_plain_name(node: Node) -> bool {
    node.subtree()
        .all(|it| !it.is_expression() || matches!(it.kind(), Kind::Identifier | Kind::MemberSelect))
}

fn key(variable: &Symbol) -> String {
    format!("{}.{}", variable.class, variable.name)
}

pub fn literal<'a>(value: &Constant, ty: Option<Primitive>) -> Option<Op<'a>> {
    match value {
        Constant::Text(units) => Some(Op::Text(units.clone())),
        Constant::Bits(bits) => Some(Op::Primitive(ty?, *bits)),
    }
}

impl<'a> Carver<'_, 'a> {
    fn skip<T>(&mut self) -> Option<T> {
        self.exact_lines.get_or_insert(self.draft.lines.len());
        None
    }

    /// Every branch and loop is taken once. Gives what it returns.
    fn statement(&mut self, node: Node) -> Option<Register> {
        match node.kind() {
            _ if self.draft.lines.len() > MAX_LINES_OF_A_TEST => self.skip(),
            Kind::Class | Kind::Catch => None,
            Kind::Return => self.expression(node.operand()?),
            Kind::Variable => self.assign(node.symbol()?, node.child(Role::Initializer)?).and(None),
            _ if node.is_expression() => self.expression(node).and(None),
            kind => {
                if !matches!(kind, Kind::Block | Kind::Try | Kind::ExpressionStatement) {
                    self.skip::<()>();
                }
                let returned = node.children().fold(None, |all, it| self.statement(it).or(all));
                // No line closes them.
                if node.child(Role::Resources).is_some() {
                    self.skip::<()>();
                }
                returned
            }
        }
    }

    fn assign(&mut self, variable: &Symbol, value: Node) -> Option<Register> {
        let ty = value.tree.type_of(variable).and_then(Type::primitive);
        let register = self.expression(value).map(|it| self.converted(it, ty));
        self.variables.remove(&key(variable));
        self.variables.extend(register.map(|it| (key(variable), it)));
        register
    }

    /// Whatever has no line counts as skipped, but for what only an assertion looks at. A call may
    /// give nothing, so it answers for itself.
    fn expression(&mut self, node: Node) -> Option<Register> {
        let may_give_nothing = self.is_asserting || node.kind() == Kind::Invocation;
        self.value(node).or_else(|| if may_give_nothing { None } else { self.skip() })
    }

    fn value(&mut self, node: Node) -> Option<Register> {
        let op = match (node.kind(), node.symbol()) {
            (Kind::Literal, _) => {
                node.literal().map_or(Some(Op::Null), |it| literal(it, node.primitive()))?
            }
            (Kind::Parenthesized | Kind::Cast, _) => {
                let value = self.expression(node.operand()?)?;
                let value = self.converted(value, node.primitive());
                if node.primitive().is_some_and(|it| it.name() != self.draft.lines[value].ty) {
                    self.skip::<()>();
                }
                return Some(value);
            }
            (Kind::Minus, _) => {
                match self.expression(node.operand()?).map(|it| &self.draft.lines[it].op)? {
                    Op::Primitive(Primitive::Double, bits) => {
                        Op::Primitive(Primitive::Double, bits ^ i64::MIN)
                    }
                    Op::Primitive(ty, bits) if ty.is_integral() => {
                        Op::Primitive(ty.promoted(), bits.wrapping_neg())
                    }
                    _ => return self.skip(),
                }
            }
            (Kind::Binary(BinaryOp::Add), _) if node.ty()?.is_string() => {
                self.joined(node).or_else(|| self.skip())?
            }
            (Kind::Assign(None), _) => {
                let (target, value) = node.operands()?;
                let variable = target.symbol().filter(|_| target.kind() != Kind::ArrayAccess);
                let register = variable.and_then(|it| self.assign(it, value));
                // A draft stores nothing in arrays and fields. The test's own are just names for lines.
                let is_own =
                    variable.is_some_and(|it| it.is_local() || self.classes.contains(&&*it.class));
                return register
                    .filter(|_| is_own && is_plain_name(target))
                    .or_else(|| self.skip());
            }
            (Kind::Identifier | Kind::MemberSelect, Some(symbol)) => {
                if !is_plain_name(node) {
                    self.skip::<()>();
                }
                return self.name(node, symbol);
            }
            (Kind::NewArray, _) if node.child(Role::Dimensions).is_none() => {
                let ty = node.ty()?.binary.clone();
                let element = Primitive::named(&ty[..ty.len() - "[]".len()]);
                let items = node
                    .children_as(Role::Initializers)
                    .map(|it| self.expression(it).map(|it| self.converted(it, element)));
                let inputs = items.collect::<Option<_>>()?;
                return Some(self.draft.push(Line { op: Op::Array, inputs, ty }));
            }
            (Kind::Invocation | Kind::NewClass, Some(method)) => return self.call(node, method),
            (Kind::Lambda, _) if self.is_asserting => {
                // Only what `assertThrows` and its kin take is sure to run.
                let runs = |it: &Type| {
                    ["Executable", "Throwing"].iter().any(|word| it.name.contains(word))
                };
                if !node.face().is_some_and(runs) {
                    self.skip::<()>();
                }
                return self.statement(node.child(Role::Body)?).and(None);
            }
            (kind, _) => {
                // The test may not have run all parts of some, and others change things.
                let only_computes = match kind {
                    Kind::Binary(op) => !op.short_circuits(),
                    _ => kind.is_unary() || matches!(kind, Kind::ArrayAccess | Kind::InstanceOf),
                };
                if !only_computes {
                    self.skip::<()>();
                }
                node.children()
                    .filter(|it| it.is_expression() && node.kind() != Kind::Lambda)
                    .for_each(|it| _ = self.expression(it));
                return None;
            }
        };
        Some(self.draft.push(Line::literal(op)))
    }

    fn converted(&mut self, value: Register, to: Option<Primitive>) -> Register {
        match (&self.draft.lines[value].op, to) {
            (Op::Primitive(from, bits), Some(to)) if from.is_integral() && *from != to => {
                self.draft.push(Line::literal(super::search::number(to, *bits)))
            }
            _ => value,
        }
    }

    fn joined(&mut self, node: Node) -> Option<Op<'a>> {
        let (left, right) = node.operands()?;
        let mut units = Vec::new();
        for part in [self.expression(left), self.expression(right)] {
            match &self.draft.lines[part?].op {
                Op::Text(text) => units.extend(text),
                Op::Primitive(Primitive::Char, unit) => units.push(*unit as u16),
                Op::Primitive(ty, number) if ty.is_integral() => {
                    units.extend(number.to_string().encode_utf16())
                }
                _ => return None,
            }
        }
        Some(Op::Text(units))
    }

    fn name(&mut self, node: Node, symbol: &Symbol) -> Option<Register> {
        let line = match (&symbol.constant, self.variables.get(&key(symbol))) {
            (Some(value), _) => Line::literal(literal(value, node.primitive())?),
            (_, Some(register)) => return Some(*register),
            _ if symbol.name == "class" => {
                let class = &node.operand()?.ty()?.binary;
                self.api.package_for(class)?;
                Line::literal(Op::Class(class.clone()))
            }
            _ if symbol.is_static => {
                let field = self.api.find(&Member::new(&symbol.class, &symbol.name), true, None)?;
                Line { op: Op::Use(field), inputs: Vec::new(), ty: self.api.signature(field, "").1 }
            }
            // A parameter of the test, which the search fills in.
            _ if symbol.is_local() => {
                self.skip::<()>();
                let is_text = self.api.is_subtype(super::types::STRING, &node.ty()?.binary);
                Line::literal(
                    node.unboxed()
                        .map(|it| super::search::number(it, 1))
                        .or(is_text.then(|| Op::Text(vec![b'a'.into()])))?,
                )
            }
            _ => return None,
        };
        Some(self.draft.push(line))
    }

    fn call(&mut self, node: Node, method: &Symbol) -> Option<Register> {
        let was_asserting = self.is_asserting;
        let is_named = ["assert", "verify", "fail"].iter().any(|it| method.name.starts_with(it));
        let is_of_library =
            ["assertj", "truth", "hamcrest"].iter().any(|it| method.class.contains(it));
        let is_assertion = is_named || is_of_library;
        let only_checks = is_of_library || is_named && method.is_static;
        self.is_asserting |= is_assertion;
        let named =
            node.child(Role::MethodSelect).and_then(Node::operand).filter(|it| it.is_expression());
        let receiver = named.and_then(|it| self.expression(it)).filter(|_| !method.is_static);
        let arguments: Vec<_> =
            node.children_as(Role::Arguments).map(|it| self.expression(it)).collect();
        let is_helper = self.classes.contains(&&*method.class)
            || method.is_static && self.api.class(&method.class).is_none();
        let result = match self
            .program
            .method(&Member::of(node.tree, method))
            .filter(|_| is_helper && method.kind == SymbolKind::Method)
        {
            Some(helper) => self.follow(helper, &arguments),
            None if only_checks && self.api.class(&method.class).is_none() => None,
            None => self.emit(node, method, receiver, arguments).or_else(|| self.skip()),
        };
        self.is_asserting = was_asserting;
        result
    }

    fn follow(&mut self, helper: Node, arguments: &[Option<Register>]) -> Option<Register> {
        if self.depth == MAX_DEPTH {
            return self.skip();
        }
        let is_overridden = |method: &Symbol| {
            let below = self.classes.iter().take_while(|it| **it != method.class);
            let mut members =
                below.filter_map(|it| self.program.class(it)).flat_map(Node::children);
            method.is_virtual() && members.any(|it| it.method_name() == method.name)
        };
        if helper.symbol().is_none_or(|it| it.is_varargs || is_overridden(it))
            || helper.child(Role::Body).is_none()
        {
            self.skip::<()>();
        }
        let outer = self.variables.clone();
        for (parameter, argument) in
            helper.children_as(Role::Parameters).filter_map(Node::symbol).zip(arguments)
        {
            let ty = helper.tree.type_of(parameter).and_then(Type::primitive);
            let argument = argument.map(|it| self.converted(it, ty));
            self.variables.remove(&key(parameter));
            self.variables.extend(argument.map(|it| (key(parameter), it)));
        }
        self.depth += 1;
        let result = helper.child(Role::Body).and_then(|it| self.statement(it));
        let result =
            result.map(|it| self.converted(it, helper.result_type().and_then(Type::primitive)));
        self.depth -= 1;
        // Locals have no class in their keys.
        self.variables.retain(|key, _| !key.starts_with('.'));
        self.variables.extend(outer.into_iter().filter(|it| it.0.starts_with('.')));
        result
    }

    fn emit(
        &mut self,
        node: Node,
        method: &Symbol,
        receiver: Option<Register>,
        arguments: Vec<Option<Register>>,
    ) -> Option<Register> {
        let owner = receiver.map(|it| self.draft.lines[it].ty.clone());
        let callable = self
            .api
            .find(&Member::of(node.tree, method), false, owner.as_deref())
            .filter(|it| it.has_receiver() == receiver.is_some())?;
        let written = node.ty().map(|it| binary(&it.name)).unwrap_or_default();
        let (types, result) = self.api.signature(callable, owner.as_ref().unwrap_or(&written));
        let mut inputs: Vec<_> =
            receiver.into_iter().map(Some).chain(arguments).collect::<Option<_>>()?;
        let is_packed = inputs.len() == types.len()
            && inputs
                .last()
                .zip(types.last())
                .is_some_and(|(it, ty)| self.api.is_subtype(&self.draft.lines[*it].ty, ty));
        if callable.is_varargs && !is_packed {
            let items =
                inputs.split_off(types.len().checked_sub(1).filter(|it| *it <= inputs.len())?);
            inputs.push(self.draft.push(Line {
                op: Op::Array,
                inputs: items,
                ty: erased(&types[types.len() - 1]),
            }));
        }
        if inputs.len() != types.len() {
            return None;
        }
        let inputs = inputs
            .into_iter()
            .zip(&types)
            .map(|(it, ty)| self.converted(it, Primitive::named(ty)))
            .collect();
        // javac has inferred what a generic method gives.
        let ty = if method.is_generic
            && erased(&written) == erased(&result)
            && !written.contains(['#', '&'])
        {
            written
        } else {
            result
        };
        let register = self.draft.push(Line { op: Op::Use(callable), inputs, ty });
        self.changers.extend((!self.is_asserting).then_some(register));
        Some(register)
    }
}

/// A type as javac prints it, with `$` before the names of nested classes.
fn binary(ty: &str) -> String {
    let mut is_nested = false;
    let piece = |it: &str| {
        is_nested = it.ends_with('.') && (is_nested || it.starts_with(char::is_uppercase));
        if is_nested { it.replace('.', "$") } else { it.replace(',', ", ") }
    };
    ty.split_inclusive(['.', '<', ',', ' ']).map(piece).collect()
}
