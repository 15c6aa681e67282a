//! The JVM's names of classes, and its descriptors of methods, with the parameters that javac adds to constructors.

use std::collections::HashSet;

use super::tree::SymbolId;
use super::{Kind, Node, Role, SymbolKind};

/// The top-level class around the one with this binary name.
pub fn outermost(class: &str) -> &str {
    class.split('$').next().unwrap_or(class)
}

impl<'a> Node<'a> {
    /// The declaration that stands for the method which `method_name` names: the method itself, or
    /// for an instance initialiser its class. Static initialisers have none.
    pub fn described_by(self) -> Option<Self> {
        match self.member() {
            member if member.kind() == Kind::Method => Some(member),
            member if member.id == 0 || member.is_static_member() => None,
            member => Some(member.parent()),
        }
    }

    /// Of a method, or for a class of the first constructor that runs its initialisers.
    pub fn descriptor(self) -> String {
        let is_method = self.kind() == Kind::Method;
        let class = if is_method { self.parent() } else { self };
        let method =
            if is_method { Some(self) } else { self.initialising() }.and_then(Node::symbol);
        let written = method.into_iter().flat_map(|it| self.tree.parameters_of(it));
        let mut parameters: Vec<_> = written.map(|it| &*it.binary).collect();
        let result = match method.filter(|it| it.kind == SymbolKind::Method) {
            Some(method) => self.tree.type_of(method).map(|it| &*it.binary),
            None => {
                parameters.splice(..0, class.leading_parameters());
                let captured = class.captured().into_iter();
                let types = captured.filter_map(|it| self.tree.type_of(&self.tree.symbols[it]));
                parameters.extend(types.map(|it| &*it.binary));
                None
            }
        };
        let parameters: String = parameters.into_iter().map(encoded).collect();
        format!("({parameters}){}", encoded(result.unwrap_or("void")))
    }

    /// A class's first constructor that calls no other, or the `new` of an anonymous class.
    fn initialising(self) -> Option<Self> {
        let delegates = |it: Self| {
            let mut statements = it.children_as(Role::Body).flat_map(Node::children);
            statements.any(|it| it.is_constructor_call() && it.text().starts_with("this"))
        };
        let constructors = self
            .children()
            .filter(|it| it.symbol().is_some_and(|it| it.kind == SymbolKind::Constructor));
        constructors
            .chain(Some(self.parent()).filter(|it| it.kind() == Kind::NewClass))
            .find(|it| !delegates(*it))
    }

    /// An enum's name and ordinal, or an inner class's outer object.
    fn leading_parameters(self) -> Vec<&'a str> {
        let is_in_static_code = || {
            let mut around = self.ancestors().take_while(|it| it.kind() != Kind::Class);
            self.member().is_static_member() || around.any(Node::is_constructor_call)
        };
        match self.symbol() {
            Some(class) if class.kind == SymbolKind::Enum => vec!["java.lang.String", "int"],
            Some(class) if !class.is_static && self.parent().id > 0 && !is_in_static_code() => {
                vec![self.class_name()]
            }
            _ => Vec::new(),
        }
    }

    /// The variables of the code around a local class that it needs, in the order of first use.
    fn captured(self) -> Vec<SymbolId> {
        let member = self.member();
        if member == self || member.id == 0 {
            return Vec::new();
        }
        let earlier = || member.subtree().take_while(|it| it.id < self.id);
        let earlier = || earlier().filter(|it| it.member() == member && *it != member);
        let is_variable = |it: &Self| {
            it.kind() == Kind::Variable && it.symbol().is_some_and(|it| !it.is_constant())
        };
        let mut outside: HashSet<_> =
            earlier().filter(is_variable).filter_map(|it| it.data().symbol).collect();
        let classes: Vec<_> = earlier().filter(|it| it.kind() == Kind::Class).collect();
        let mut used = Vec::new();
        // It passes on what the local classes need that it extends or makes, which javac takes backwards.
        let named = Some(self.parent()).filter(|it| it.kind() == Kind::NewClass);
        for node in named.and_then(|it| it.child(Role::Other)).into_iter().chain(self.subtree()) {
            let is_built = node.role() == Role::ExtendsClause
                || node.parent().kind() == Kind::NewClass && node.role() == Role::Other;
            let class = node.symbol().filter(|_| is_built).and_then(|named| {
                classes.iter().find(|it| it.symbol().is_some_and(|it| it.class == named.class))
            });
            used.extend(class.into_iter().flat_map(|it| it.captured()).rev());
            used.extend(node.data().symbol);
        }
        used.retain(|it| outside.remove(it));
        used
    }
}

/// From a binary name, in which each dimension of an array is `[]`.
fn encoded(ty: &str) -> String {
    match ty {
        "boolean" => "Z".into(),
        "long" => "J".into(),
        "byte" | "char" | "double" | "float" | "int" | "short" | "void" => ty[..1].to_uppercase(),
        _ => match ty.strip_suffix("[]") {
            Some(element) => format!("[{}", encoded(element)),
            None => format!("L{};", ty.replace('.', "/")),
        },
    }
}
