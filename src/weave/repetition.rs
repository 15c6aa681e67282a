//! Finds the loops whose next iteration depends on nothing but state that a worker can read. Such a
//! loop never ends once that state repeats, which shows far sooner than a count does.

use std::collections::HashSet;

use super::file::HOOKS;
use crate::syntax::{Kind, Node, Role, Symbol, SymbolKind, Tree, Variable};

/// Classes whose methods read no clock, file or source of chance, but for [`UNPREDICTABLE`].
const PREDICTABLE: [(&str, &str); 4] = [
    (
        "java.lang.",
        "Object String StringBuilder StringBuffer AbstractStringBuilder CharSequence Appendable Character Integer Long Short Byte Double Float Boolean Number Math Enum Comparable Iterable",
    ),
    (
        "java.util.",
        "Arrays Objects Collection List ArrayList LinkedList Set HashSet Map Map$Entry HashMap Iterator ListIterator Deque Queue ArrayDeque Stack Vector Optional Locale",
    ),
    ("java.io.", "Reader StringReader BufferedReader Writer StringWriter"),
    ("java.math.", "BigInteger BigDecimal"),
];
const UNPREDICTABLE: [&str; 4] = ["random", "wait", "isProbablePrime", "nextProbablePrime"];

/// What those classes may call on objects of the project's, other than for a text to show.
const CALLBACKS: [&str; 12] = [
    "equals",
    "hashCode",
    "compareTo",
    "iterator",
    "hasNext",
    "next",
    "close",
    "length",
    "charAt",
    "size",
    "read",
    "toArray",
];

/// Code is open if it may run anything else.
#[derive(Default)]
pub struct Openness {
    /// The binary names of the classes whose source is known, and whose callbacks are not open.
    pub classes: HashSet<String>,
    open: HashSet<Key>,
}

impl Openness {
    pub fn of<'a>(trees: impl Iterator<Item = &'a Tree> + Clone) -> Self {
        let nodes = || trees.clone().flat_map(Tree::nodes);
        let classes = nodes().filter(|it| it.kind() == Kind::Class).filter_map(Node::symbol);
        let mut known =
            Self { classes: classes.map(|it| it.class.clone()).collect(), ..Self::default() };
        let mut closed: Vec<_> = nodes()
            .filter(|it| {
                it.role() == Role::Members
                    && it.kind() != Kind::Class
                    && it.method_name() != "<clinit>"
            })
            .collect();
        loop {
            let is_open = |it: &mut Node| {
                it.kind() == Kind::Method && it.child(Role::Body).is_none() || known.is_open(*it)
            };
            let opened: Vec<_> = closed.extract_if(.., is_open).collect();
            if opened.is_empty() {
                return known;
            }
            for member in opened {
                let constructors = member
                    .parent()
                    .children()
                    .filter(|it| it.kind() == Kind::Method && it.method_name() == "<init>");
                // A field's initialiser is part of each constructor.
                let methods: Vec<_> = if member.kind() == Kind::Method {
                    vec![member]
                } else {
                    constructors.collect()
                };
                known.open.extend(methods.iter().filter_map(|it| Some(key(it.tree, it.symbol()?))));
                known.open.extend(
                    (member.kind() != Kind::Method)
                        .then(|| (member.class_name().to_owned(), "<init>".into(), 0)),
                );
                if CALLBACKS.contains(&member.method_name()) {
                    known.classes.remove(member.class_name());
                }
            }
        }
    }

    fn is_open(&self, code: Node) -> bool {
        // What is thrown has no say in whether it is.
        let mut skipped_to = 0;
        code.subtree().any(|node| match node.kind() {
            _ if node.id < skipped_to => false,
            Kind::Throw => {
                skipped_to = node.id + node.subtree().count();
                false
            }
            Kind::Invocation | Kind::NewClass => {
                node.symbol().is_none_or(|it| self.is_open_call(node.tree, it))
            }
            Kind::Lambda | Kind::MemberReference | Kind::Class => true,
            // No worker follows the static fields of libraries.
            Kind::Identifier | Kind::MemberSelect => node.symbol().is_some_and(|it| {
                it.kind == SymbolKind::Field
                    && it.is_static
                    && !it.is_constant()
                    && it.name != "class"
                    && !self.classes.contains(&it.class)
                    && !is_predictable(it)
            }),
            _ => false,
        })
    }

    fn is_open_call(&self, tree: &Tree, method: &Symbol) -> bool {
        let is_exception = method.kind == SymbolKind::Constructor
            && method.class.starts_with("java.")
            && method.class.ends_with("Exception");
        if self.classes.contains(&method.class) {
            self.open.contains(&key(tree, method))
        } else {
            let takes_code = tree.parameters_of(method).any(|it| {
                it.erased.starts_with("java.util.function.") || it.erased == "java.util.Comparator"
            });
            takes_code || !is_exception && !is_predictable(method)
        }
    }

    /// The arguments that hand a worker the state at the start of the loop's body, if that can be done.
    pub fn state_of(&self, node: Node) -> Option<String> {
        let (member, body) = (node.member(), node.child(Role::Statement)?);
        let method = member.symbol().filter(|it| it.kind == SymbolKind::Method)?;
        // A for-each hides its iterator. Naming more variables in a closure would change what it captures.
        let is_plain = node.kind() != Kind::ForEach
            && member == node.outer_member()
            && !member.facts().has_binding
            && !node.ancestors().any(|it| it.kind() == Kind::Lambda);
        if !is_plain || self.is_open(node) {
            return None;
        }
        let in_scope = body.variables_in_scope();
        let mut roots = vec![if method.is_static { "0" } else { "this" }.to_owned()];
        for variable in in_scope.iter().filter(|it| it.symbol.is_local()) {
            let uses: Vec<_> = variable.uses(node).filter(|it| node.contains(*it)).collect();
            let name = &variable.symbol.name;
            // A mutant may read it in place of another variable of its type.
            let has_twin =
                in_scope.iter().filter(|it| it.ty.erased == variable.ty.erased).count() > 1;
            if variable.is_blank {
                is_derived(variable, &uses, body).then_some(())?;
            } else if !has_twin
                && !uses.is_empty()
                && uses.iter().all(|it| only_appends(*it) || is_on_the_way_out(*it, node))
            {
                roots.push(format!("{HOOKS}.unlessSink({name})"));
            } else {
                roots.push(name.clone());
            }
        }
        Some(format!("0, {}", roots.join(", ")))
    }
}

/// The class, name and number of parameters. A method that can be overridden counts for all classes.
type Key = (String, String, usize);

fn key(tree: &Tree, method: &Symbol) -> Key {
    let is_fixed = method.is_static || method.is_private || method.kind == SymbolKind::Constructor;
    let class = if is_fixed { method.class.clone() } else { String::new() };
    (class, method.name.clone(), tree.parameters_of(method).count())
}

fn is_predictable(member: &Symbol) -> bool {
    let is_listed = |(package, names): &(&str, &str)| {
        member.class.strip_prefix(package).is_some_and(|name| names.split(' ').any(|it| it == name))
    };
    PREDICTABLE.iter().any(is_listed) && !UNPREDICTABLE.contains(&&*member.name)
        || member.class == "java.lang.System" && member.name == "arraycopy"
}

/// A variable that may lack a value cannot be read. It need not be, if each iteration starts by setting it.
fn is_derived(variable: &Variable, uses: &[Node], body: Node) -> bool {
    let is_value = variable.ty.primitive().is_some() || variable.ty.is_string();
    let Some((first, rest)) = uses.split_first() else {
        return is_value;
    };
    let assignment = first.parent();
    is_value
        && first.is_target()
        && assignment.kind() == Kind::Assign(None)
        && assignment.parent().parent() == body
        && rest.iter().all(|it| !it.is_target() && !assignment.contains(*it))
}

fn is_on_the_way_out(place: Node, around: Node) -> bool {
    let within = || place.ancestors().take_while(|it| *it != around);
    within().any(|it| matches!(it.kind(), Kind::Return | Kind::Throw))
        && !within().any(|it| it.kind() == Kind::Try)
}

/// Whether this use of a variable can tell the loop nothing of what has been written to it.
fn only_appends(mut receiver: Node) -> bool {
    while receiver.parent().role() == Role::MethodSelect
        && receiver.parent().symbol().is_some_and(|it| it.name == "append" || it.name == "write")
    {
        receiver = receiver.parent().parent();
    }
    receiver.kind() == Kind::Invocation && receiver.is_discarded()
}
