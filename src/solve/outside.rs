//! Which of the project's methods may reach files, the network or processes, and which read the clock.

use std::collections::{HashMap, HashSet};

use super::Program;
use crate::script::Member;
use crate::syntax::{Kind, Node, Role, SymbolKind};

/// Library code that keeps to memory. Anything else may reach files, the network or processes.
const HARMLESS: &[&str] = &[
    "java.net.URLDecoder",
    "java.net.URLEncoder",
    "java.lang.",
    "java.math.",
    "java.util.",
    "java.text.",
    "java.time.",
    "java.nio.charset.",
    "java.nio.Buffer",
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
const HARMFUL: &[&str] = &[
    "java.lang.Runtime#",
    "java.lang.Process",
    "java.lang.System#load",
    "java.lang.System#exit",
    "java.lang.Class#forName",
    "java.lang.ClassLoader",
    "java.lang.System#setProp",
    "java.util.zip.ZipFile",
    "java.util.jar.",
    "java.util.prefs.",
    "java.util.logging.FileHandler",
    "java.util.logging.SocketHandler",
];

/// A class, and the name of its methods.
pub type Name<'t> = (&'t str, &'t str);

/// Stands for the method of a lambda's interface.
pub const ANY: &str = "*";

/// For each method, those that may lead to it.
#[derive(Default)]
struct Callers<'t>(HashMap<Name<'t>, Vec<Name<'t>>>);

impl<'t> Callers<'t> {
    fn add(&mut self, callee: Name<'t>, callers: &[Name<'t>]) {
        self.0.entry(callee).or_default().extend(callers);
    }

    /// Code that calls a library's method runs the project's only on an object of its class. So the
    /// making of that object answers for it, and not every call of `toString` or `write`.
    fn add_overriding(&mut self, program: &Program<'t>, member: Node<'t>) {
        let (own, class) = ((member.class_name(), member.method_name()), member.parent());
        let is_marked = |it: Node| it.annotations().any(|it| it == "Override");
        let overrides = is_marked(member) || !class.children().any(is_marked);
        for supertype in program.supertypes(own.0) {
            match program.class(supertype) {
                Some(_) if own.1 == "<init>" => self.add((supertype, own.1), &[own]),
                Some(_) => self.add(own, &[(supertype, own.1)]),
                None if overrides
                    && !["java.io.Serializable", "java.lang.Cloneable"].contains(&supertype) =>
                {
                    self.add(own, &[(own.0, "<init>")])
                }
                None => {}
            }
        }
        if let Some(made) = class
            .parent()
            .children()
            .find_map(Node::ty)
            .filter(|_| class.parent().kind() == Kind::NewClass)
        {
            let faces: Vec<_> =
                interfaces(program, &made.binary).into_iter().map(|it| (it, own.1)).collect();
            self.add(own, &faces);
        }
    }
}

/// The methods that may lead to a call of one of some library methods.
pub fn leading_to<'t>(program: &Program<'t>, is_wanted: fn(&Member) -> bool) -> HashSet<Name<'t>> {
    let (mut callers, mut pending) = (Callers::default(), Vec::new());
    let members = program
        .classes()
        .flat_map(Node::children)
        .filter(|it| it.role() == Role::Members && it.kind() != Kind::Class);
    for member in members {
        let own = (member.class_name(), member.method_name());
        callers.add_overriding(program, member);
        for (node, symbol) in member.subtree().filter_map(|it| Some((it, it.symbol()?))) {
            let faces = [node]
                .into_iter()
                .chain(node.ancestors())
                .filter_map(Node::face)
                .flat_map(|it| interfaces(program, &it.binary));
            let users = || [own].into_iter().chain(faces.map(|it| (it, ANY))).collect::<Vec<_>>();
            if matches!(node.kind(), Kind::Invocation | Kind::NewClass | Kind::MemberReference) {
                let users = users();
                if program.class(&symbol.class).is_none()
                    && is_wanted(&Member::of(node.tree, symbol))
                {
                    pending.extend(&users);
                }
                callers.add((&symbol.class, &symbol.name), &users);
                callers.add((&symbol.class, ANY), if symbol.is_virtual() { &users } else { &[] });
            } else if symbol.kind == SymbolKind::Field
                && symbol.is_static
                && !symbol.is_constant()
                && node.ty().is_some_and(|it| it.binary.starts_with("java."))
            {
                // It may hold a lambda or an object that its initialiser has made.
                callers.add((&symbol.class, "<clinit>"), &users());
            }
        }
    }
    let mut found = HashSet::new();
    while let Some(name) = pending.pop() {
        if found.insert(name) {
            pending.extend(callers.0.get(&name).into_iter().flatten());
        }
    }
    found
}

/// The project's own types through which a lambda or an anonymous class can be called.
fn interfaces<'t>(program: &Program<'t>, face: &'t str) -> Vec<&'t str> {
    program
        .supertypes(face)
        .into_iter()
        .chain([face])
        .filter(|it| program.class(it).is_some())
        .collect()
}

pub fn is_harmless(method: &Member) -> bool {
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

/// Whether a library method gives something else each time.
pub fn is_unsteady(method: &Member) -> bool {
    let is_plain = method.parameters.is_empty();
    match (&*method.class, &*method.name) {
        (
            "java.util.Date"
            | "java.util.GregorianCalendar"
            | "java.util.Random"
            | "java.util.SplittableRandom",
            "<init>",
        ) => is_plain,
        ("java.util.Calendar", name) => name == "getInstance",
        ("java.time.Clock", name) => name.starts_with("system"),
        (class, "now") => {
            class.starts_with("java.time.")
                && method.parameters.iter().all(|it| it != "java.time.Clock")
        }
        (class, name) => {
            class.starts_with("java.")
                && [
                    "currentTimeMillis",
                    "nanoTime",
                    "identityHashCode",
                    "random",
                    "randomUUID",
                    "current",
                ]
                .contains(&name)
        }
    }
}
