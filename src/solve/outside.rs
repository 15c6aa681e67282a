//! Which of the project's methods may reach files, the network or processes, and which read the clock.

use std::collections::{HashMap, HashSet};

use super::Program;
use crate::script::Member;
use crate::syntax::{Kind, Node, Role};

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

/// Stands for the class of anonymous classes, and for the method of a lambda's interface.
pub const ANY: &str = "*";

/// The methods that may lead to a call of one of some library methods.
pub fn leading_to<'t>(program: &Program<'t>, is_wanted: fn(&Member) -> bool) -> HashSet<Name<'t>> {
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
            let faces = [call]
                .into_iter()
                .chain(call.ancestors())
                .filter_map(Node::face)
                .flat_map(|it| interfaces(program, &it.binary));
            let users: Vec<_> = [own].into_iter().chain(faces.map(|it| (it, ANY))).collect();
            if program.class(&callee.class).is_none() && is_wanted(&Member::of(call.tree, callee)) {
                pending.extend(&users);
            }
            // A library may call a lambda that it is given.
            let given = call
                .tree
                .parameters_of(callee)
                .filter(|_| program.class(&callee.class).is_none())
                .map(|it| (&*it.binary, ANY));
            let overriders = [(ANY, &*callee.name), (&*callee.class, ANY)]
                .into_iter()
                .filter(|_| callee.is_virtual());
            for name in overriders.chain(given).chain([(&*callee.class, &*callee.name)]) {
                callers.entry(name).or_default().extend(&users);
            }
        }
    }
    let mut found = HashSet::new();
    while let Some(name) = pending.pop() {
        if found.insert(name) {
            pending.extend(callers.get(&name).into_iter().flatten());
        }
    }
    found
}

/// Those through which a lambda of some interface can be called.
fn interfaces<'t>(program: &Program<'t>, face: &'t str) -> Vec<&'t str> {
    let wider = match face {
        "java.util.function.UnaryOperator" => Some("java.util.function.Function"),
        "java.util.function.BinaryOperator" => Some("java.util.function.BiFunction"),
        _ => None,
    };
    program.supertypes(face).into_iter().chain(wider).chain([face]).collect()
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
