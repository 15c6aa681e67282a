//! The project's classes and methods, by name.

use std::collections::{HashMap, HashSet};

use crate::script::Member;
use crate::syntax::{BinaryOp, Constant, Kind, Node, Role, Symbol, SymbolKind, Tree};

/// Library code that keeps to memory. Anything else may reach files, the network or processes.
const HARMLESS: [&str; 27] = [
    "java.lang.",
    "java.math.",
    "java.util.",
    "java.text.",
    "java.time.",
    "java.nio.charset.",
    "java.nio.Byte",
    "java.nio.Char",
    "java.io.Writer",
    "java.io.Reader",
    "java.io.String",
    "java.io.CharArray",
    "java.io.ByteArray",
    "java.io.Buffered",
    "java.io.InputStream",
    "java.io.OutputStream",
    "java.io.Print",
    "java.io.Closeable",
    "java.io.Flushable",
    "java.io.Data",
    "org.apache.commons.lang3.",
    "org.apache.commons.collections4.",
    "com.google.common.base.",
    "com.google.common.collect.",
    "org.slf4j.",
    "org.apache.logging.log4j.Logger",
    "Array",
];

/// The exceptions to those.
const HARMFUL: [&str; 11] = [
    "java.lang.Runtime#",
    "java.lang.Process",
    "java.lang.System#load",
    "java.lang.System#exit",
    "java.lang.Class#forName",
    "java.lang.ClassLoader",
    "java.util.zip.ZipFile",
    "java.util.jar.",
    "java.util.prefs.",
    "java.util.logging.FileHandler",
    "java.util.logging.SocketHandler",
];

/// A name that several modules declare has no entry.
pub struct Program<'t> {
    classes: HashMap<&'t str, Option<Node<'t>>>,
    methods: HashMap<Member, Option<Node<'t>>>,
    /// The names of the methods, and of the constructors' classes, that may reach outside the JVM.
    outgoing: HashSet<&'t str>,
}

impl Member {
    pub fn of(tree: &Tree, method: &Symbol) -> Self {
        let parameters = tree.parameters_of(method).map(|it| it.binary.clone()).collect();
        Self { parameters, ..Self::new(&method.class, &method.name) }
    }
}

/// Any method of the same name may be the one that runs.
fn call_name(method: &Symbol) -> &str {
    if method.kind == SymbolKind::Constructor { &method.class } else { &method.name }
}

impl<'t> Program<'t> {
    pub fn new(trees: impl Iterator<Item = &'t Tree>) -> Self {
        let mut program =
            Self { classes: HashMap::new(), methods: HashMap::new(), outgoing: HashSet::new() };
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
        program.find_outgoing();
        program
    }

    fn find_outgoing(&mut self) {
        let mut callers: HashMap<&str, HashSet<&str>> = HashMap::new();
        let mut pending = Vec::new();
        for member in self
            .classes
            .values()
            .flatten()
            .flat_map(|it| it.children())
            .filter(|it| it.kind() != Kind::Class)
        {
            let name = member
                .symbol()
                .filter(|_| member.kind() == Kind::Method)
                .map_or(member.class_name(), call_name);
            let callees = member.subtree().filter(|it| *it != member).filter_map(Node::symbol);
            for callee in
                callees.filter(|it| matches!(it.kind, SymbolKind::Method | SymbolKind::Constructor))
            {
                if self.classes.contains_key(&*callee.class) {
                    callers.entry(call_name(callee)).or_default().insert(name);
                } else if !is_harmless(&Member::of(member.tree, callee)) {
                    pending.push(name);
                }
            }
        }
        while let Some(name) = pending.pop() {
            if self.outgoing.insert(name) {
                pending.extend(callers.get(name).into_iter().flatten());
            }
        }
    }

    /// Whether it could reach files, the network or processes, and so must get no invented values.
    pub fn reaches_outside(&self, method: &Member) -> bool {
        match self.classes.contains_key(&*method.class) {
            true => self.outgoing.contains(if method.name == "<init>" {
                &*method.class
            } else {
                &*method.name
            }),
            false => !is_harmless(method),
        }
    }

    pub fn class(&self, name: &str) -> Option<Node<'t>> {
        *self.classes.get(name)?
    }

    pub(super) fn method(&self, tree: &Tree, method: &Symbol) -> Option<Node<'t>> {
        *self.methods.get(&Member::of(tree, method))?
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

fn is_harmless(method: &Member) -> bool {
    let name = format!("{}#{}", method.class, method.name);
    let opens_by_name = method.name == "<init>"
        && method.parameters.first().is_some_and(|it| it == "java.lang.String")
        && (method.class.starts_with("java.io.Print") || method.class == "java.util.Formatter");
    let is_exception = method.class.starts_with("java.") && method.class.ends_with("Exception");
    is_exception
        || HARMLESS.iter().any(|it| name.starts_with(it))
            && !HARMFUL.iter().any(|it| name.starts_with(it))
            && !opens_by_name
}
