//! Which of the project's methods may reach files, the network or processes.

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

/// Stands for the class of anonymous classes, and for the method of lambdas.
const ANY: &str = "*";

pub fn outgoing<'t>(program: &Program<'t>) -> HashSet<Name<'t>> {
    let (mut callers, mut pending) = (HashMap::<Name, Vec<Name>>::new(), Vec::new());
    for member in program
        .classes()
        .flat_map(Node::children)
        .filter(|it| it.role() == Role::Members && it.kind() != Kind::Class)
    {
        let own = (member.class_name(), member.method_name());
        let overridden = program
            .supertypes(own.0)
            .into_iter()
            .chain((member.parent().parent().kind() == Kind::NewClass).then_some(ANY));
        callers
            .entry(own)
            .or_default()
            .extend(overridden.filter(|_| own.1 != "<init>").map(|it| (it, own.1)));
        if own.1 == "<init>" {
            program
                .supertypes(own.0)
                .into_iter()
                .for_each(|it| callers.entry((it, own.1)).or_default().push(own));
        }
        for call in member.subtree().filter(|it| {
            matches!(it.kind(), Kind::Invocation | Kind::NewClass | Kind::MemberReference)
        }) {
            let Some(callee) = call.symbol() else {
                continue;
            };
            let is_deferred = call.kind() == Kind::MemberReference
                || call.ancestors().any(|it| it.kind() == Kind::Lambda);
            let users: Vec<_> =
                [own].into_iter().chain(is_deferred.then_some((ANY, ANY))).collect();
            if program.class(&callee.class).is_none()
                && !is_harmless(&Member::of(call.tree, callee))
            {
                pending.extend(&users);
            }
            let overriders = [
                callee.is_virtual().then_some((ANY, &*callee.name)),
                may_be_a_lambda(program, &callee.class).then_some((ANY, ANY)),
            ];
            for name in overriders.into_iter().flatten().chain([(&*callee.class, &*callee.name)]) {
                callers.entry(name).or_default().extend(&users);
            }
        }
    }
    for class in
        program.classes().filter_map(Node::symbol).filter(|it| may_be_a_lambda(program, &it.class))
    {
        callers
            .entry((ANY, ANY))
            .or_default()
            .extend(abstract_methods(program, &class.class).map(|it| (&*class.class, it)));
    }
    let mut found = HashSet::new();
    while let Some(name) = pending.pop() {
        if found.insert(name) {
            pending.extend(callers.get(&name).into_iter().flatten());
        }
    }
    found
}

fn abstract_methods<'t>(
    program: &Program<'t>,
    class: &str,
) -> impl Iterator<Item = &'t str> + use<'t> {
    let members = program.class(class).into_iter().flat_map(Node::children);
    members
        .filter(|it| it.child(Role::Body).is_none())
        .filter_map(Node::symbol)
        .filter(|it| it.kind == SymbolKind::Method)
        .map(|it| &*it.name)
}

fn may_be_a_lambda(program: &Program, class: &str) -> bool {
    let is_interface =
        |it: Node| it.children_as(Role::Modifiers).all(|it| !it.text().contains("abstract"));
    program.class(class).is_some_and(is_interface) && abstract_methods(program, class).count() == 1
        || ["java.util.function.", "java.lang.Runnable", "java.util.concurrent.Callable"]
            .iter()
            .any(|it| class.starts_with(it))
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
