//! Weaves the hooks that show what tests see, and what the project's methods leave behind.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use tempfile::TempDir;

use super::Builder;
use super::rewriter::Rewriter;
use super::statement::inside;
use crate::syntax::{
    Contents, Diagnostic, Input, Job, Kind, Node, Role, Symbol, SymbolKind, Tree, Type, Variable,
    abridge, on_one_line,
};

const HOOKS: &str = "peaberry.runtime.Observer$";

/// What these return is the test's own machinery, or has a type that a call around it would change.
const UNOBSERVED: [&str; 8] = [
    "org.junit.",
    "junit.",
    "org.testng.",
    "org.assertj.",
    "org.hamcrest.",
    "org.mockito.",
    "com.google.common.truth.",
    "java.lang.invoke.",
];

/// An expression of a test whose value is observed.
pub struct Sight {
    /// Relative to the project.
    pub file: String,
    pub line: usize,
    pub expression: String,
}

#[derive(Default)]
pub struct ObservedTests {
    pub sights: Vec<Sight>,
    /// Each folder of test classes, and the woven classes for it.
    pub classes: Vec<(PathBuf, TempDir)>,
    /// The top-level classes in which every hook is in place.
    pub whole: HashSet<String>,
}

impl Builder<'_> {
    pub fn observed_tests(&self) -> Result<ObservedTests> {
        let mut observed = ObservedTests::default();
        for set in self.project.modules.iter().flat_map(|it| &it.other_sets) {
            let trees = self.compilers.analyse(&Job::of_files(set, &set.files))?;
            let ahead = [self.helpers.runtime(&set.jdk)?];
            // Members that javac does not take with hooks in them go without.
            let mut bare = HashSet::new();
            let first_sight = observed.sights.len();
            loop {
                observed.sights.truncate(first_sight);
                let weave = |(file, tree): (usize, &Tree)| {
                    let name = self.project.relative(&tree.source.path);
                    let mut loom = TestLoom {
                        rewriter: Rewriter::default(),
                        sights: &mut observed.sights,
                        file: name,
                    };
                    tree.nodes()
                        .filter(|it| !bare.contains(&(file, it.outer_member().id)))
                        .for_each(|it| loom.weave(it));
                    loom.rewriter.apply(&tree.source.text)
                };
                let texts: Vec<_> = trees.iter().enumerate().map(weave).collect();
                let inputs = set
                    .files
                    .iter()
                    .zip(&texts)
                    .map(|(path, text)| Input { path, contents: Contents::Text(text) });
                let classes = self.scratch.folder()?;
                let errors = self.compilers.compile(
                    &Job { set, inputs: inputs.collect(), ahead: &ahead },
                    classes.path(),
                )?;
                if errors.is_empty() {
                    observed.classes.push((set.classes.clone(), classes));
                    break;
                }
                let known = bare.len();
                bare.extend(errors.iter().filter_map(|error| member_at(&trees, error)));
                if bare.len() == known {
                    bail!(
                        "the tests do not compile with observers in them:\n{}",
                        Diagnostic::summary(&errors)
                    );
                }
            }
            let whole =
                trees.iter().enumerate().filter(|(file, _)| !bare.iter().any(|it| it.0 == *file));
            let classes = whole
                .flat_map(|(_, tree)| tree.node(0).children())
                .filter(|it| it.kind() == Kind::Class);
            observed.whole.extend(classes.filter_map(|it| Some(it.symbol()?.class.clone())));
        }
        Ok(observed)
    }
}

fn is_machinery(method: &Symbol) -> bool {
    UNOBSERVED.iter().any(|start| method.class.starts_with(start))
}

fn member_at(trees: &[Tree], error: &Diagnostic) -> Option<(usize, usize)> {
    let file = trees.iter().position(|it| it.source.path == error.path)?;
    let source = &trees[file].source;
    let holds = |it: &Node| {
        (source.line_of(it.span().start)..=source.line_of(it.span().end)).contains(&error.line)
    };
    let member = trees[file].nodes().rfind(|it| it.role() == Role::Members && holds(it))?;
    Some((file, member.outer_member().id))
}

struct TestLoom<'a> {
    rewriter: Rewriter,
    sights: &'a mut Vec<Sight>,
    file: String,
}

impl TestLoom<'_> {
    /// The start of a call that shows a value.
    fn see(&mut self, place: Node, expression: &str) -> String {
        let line = place.tree.source.line_of(place.span().start);
        self.sights.push(Sight { file: self.file.clone(), line, expression: abridge(expression) });
        format!("{HOOKS}.see({}, ", self.sights.len() - 1)
    }

    fn weave(&mut self, node: Node) {
        self.show_thrown(node);
        let is_call = |it: Node| matches!(it.kind(), Kind::Invocation | Kind::NewClass);
        if is_call(node) && node.ty().is_some_and(|it| !it.is_void()) {
            let makes_constant =
                node.parent().symbol().is_some_and(|it| it.kind == SymbolKind::EnumConstant);
            if !makes_constant
                && node
                    .symbol()
                    .is_some_and(|it| !is_machinery(it) || it.name.starts_with("assertThrows"))
            {
                let call = self.see(node, node.text());
                self.rewriter.wrap(node.span(), call, ")");
            }
        } else if node.kind() == Kind::Catch {
            self.show_caught(node);
        } else if node.is_in_block()
            && node.text().ends_with([';', '}'])
            && node.subtree().any(is_call)
        {
            self.show_held(node);
        }
    }

    /// A test, or a lambda that it gives to an assertion, may be meant to throw.
    fn show_thrown(&mut self, body: Node) {
        let owner = body.parent();
        let is_test = owner.annotations().any(|it| it.ends_with("Test"));
        let is_asserted = owner.kind() == Kind::Lambda
            && owner.ty().is_some_and(Type::is_void)
            && owner.parent().symbol().is_some_and(is_machinery);
        if body.role() == Role::Body && (is_test || is_asserted) {
            let end = if body.kind() == Kind::Block { "" } else { ";" };
            let call = self.see(body, "(the exception)");
            self.rewriter.wrap(body.span(), "{ try {", format!("{end} }} catch (final java.lang.Throwable thrown${0}) {{ {call}thrown${0}); throw thrown${0}; }} }}", body.id));
        }
    }

    fn show_caught(&mut self, clause: Node) -> Option<()> {
        let name = &clause.children().next()?.symbol().filter(|it| !it.name.is_empty())?.name;
        let call = self.see(clause, name);
        self.rewriter.insert(inside(clause.child(Role::Block)?).start, format!("{call}{name});"));
        Some(())
    }

    /// After a statement, the objects that it names may have changed. After the last, any may have.
    fn show_held(&mut self, statement: Node) {
        let member = statement.member();
        let is_last = statement.parent().is_body()
            && statement.parent().children().next_back() == Some(statement);
        let is_simple = matches!(statement.kind(), Kind::ExpressionStatement | Kind::Variable);
        if !(is_simple || is_last && !statement.facts().has_flow)
            || member.symbol().is_none_or(|it| it.kind != SymbolKind::Method)
        {
            return;
        }
        let is_held = |it: &Variable| {
            let can_be_read = it.symbol.kind != SymbolKind::BindingVariable
                && !(it.symbol.is_local() && (it.is_blank || it.beyond_lambda))
                && !it.beyond_class
                && statement.can_read_freely(it.symbol);
            let can_change = !it.symbol.is_constant()
                && (!it.symbol.is_local() || it.ty.unboxed().is_none() && !it.ty.is_string());
            can_be_read
                && can_change
                && (is_last || it.uses(statement).any(|place| statement.contains(place)))
        };
        let held: Vec<_> = statement.variables_in_scope().into_iter().filter(is_held).collect();
        let calls: String = held
            .iter()
            .map(|it| format!("{}{});", self.see(statement, &it.symbol.name), it.symbol.name))
            .collect();
        self.rewriter.wrap(statement.span(), "", calls);
    }
}

/// The method whose ending a body's hooks can show.
fn followed_method(body: Node<'_>) -> Option<Node<'_>> {
    let method = Some(body.parent()).filter(|it| body.is_body() && it.kind() == Kind::Method)?;
    // In `int f()[]`, the type's text holds the name.
    method.child(Role::ReturnType).is_none_or(|it| !it.text().contains('(')).then_some(method)
}

/// Has a method show its result, its object and its arguments, if the watched site was passed in it.
pub(super) fn show_exit(rewriter: &mut Rewriter, body: Node) -> Option<()> {
    let method = followed_method(body)?;
    let start = body
        .children()
        .find(|it| it.is_constructor_call())
        .map_or(inside(body).start, |it| it.span().end);
    let parameters = method.children_as(Role::Parameters).filter_map(Node::symbol);
    let objects =
        parameters.filter(|it| body.tree.type_of(it).is_some_and(|it| it.primitive().is_none()));
    let mut state = vec!["result$", if method.symbol()?.is_static { "0" } else { "this" }];
    state.extend(objects.map(|it| it.name.as_str()));
    rewriter.wrap(
        start..inside(body).end,
        format!("long passes$ = {HOOKS}.passes(); java.lang.Object result$ = null; try {{"),
        format!(
            "}} catch (final java.lang.Throwable thrown$) {{ result$ = thrown$; throw thrown$; }} finally {{ if (passes$ != {HOOKS}.passes()) {HOOKS}.leave({}); }}",
            state.join(", ")
        ),
    );
    Some(())
}

/// Keeps a returned value for [`show_exit`]. A variable of the method's type takes all that `return` does.
pub(super) fn keep_result(rewriter: &mut Rewriter, statement: Node) -> Option<()> {
    let method =
        statement.operand().filter(|_| statement.kind() == Kind::Return)?.returned_from()?;
    let ty =
        on_one_line(followed_method(method.child(Role::Body)?)?.child(Role::ReturnType)?.text())?;
    let start = statement.text().starts_with("return").then_some(statement.span().start)?;
    rewriter.wrap(
        statement.span(),
        "{",
        format!("result$ = value${0}; return value${0}; }}", statement.id),
    );
    rewriter.replace(start..start + "return".len(), format!("{ty} value${} =", statement.id));
    Some(())
}
