//! The code that is run as a whole: the body of a method or a lambda, or an initialiser.

use crate::syntax::{Kind, Node, Role, Symbol, SymbolKind, Type};

#[derive(Clone, Copy)]
pub struct Unit<'t> {
    pub body: Node<'t>,
}

impl<'t> Unit<'t> {
    /// None for what is never executed.
    pub fn around(node: Node<'t>) -> Option<Self> {
        let is_body = |it: &Node| match it.parent().kind() {
            Kind::Method | Kind::Lambda => it.role() == Role::Body,
            Kind::Variable => it.role() == Role::Initializer && it.parent().role() == Role::Members,
            _ => it.is_body(),
        };
        let body = [node].into_iter().chain(node.ancestors()).find(is_body)?;
        (!node.is_inert() && body.member() == node.member()).then_some(Self { body })
    }

    pub fn method(self) -> Option<&'t Symbol> {
        self.body.parent().symbol().filter(|_| self.body.parent().kind() == Kind::Method)
    }

    pub fn result(self) -> Option<&'t Type> {
        let owner = self.body.parent();
        owner.result_type().filter(|it| owner.kind() != Kind::Class && !it.is_void())
    }

    pub fn is_constructor(self) -> bool {
        self.method().is_some_and(|it| it.kind == SymbolKind::Constructor)
    }

    /// Whether it may assign final fields.
    pub fn is_initialiser(self) -> bool {
        self.is_constructor() || matches!(self.body.parent().kind(), Kind::Class | Kind::Variable)
    }

    pub fn parameters(self) -> impl Iterator<Item = &'t Symbol> {
        let declared = self.body.parent().children_as(Role::Parameters);
        declared.filter_map(Node::symbol)
    }

    /// Its parameters, then the variables that it captures. None if it declares one of those names again.
    pub fn inputs(self) -> Option<Vec<(&'t str, &'t Type)>> {
        let (declarations, uses): (Vec<_>, Vec<_>) = self
            .body
            .subtree()
            .filter(|it| it.symbol().is_some_and(Symbol::is_local))
            .partition(|it| it.kind() == Kind::Variable);
        let declared: std::collections::HashSet<_> =
            declarations.iter().filter_map(|it| it.symbol()).map(std::ptr::from_ref).collect();
        let mut inputs: Vec<&Symbol> = self.parameters().collect();
        for symbol in uses.iter().filter_map(|it| it.symbol()) {
            if !declared.contains(&std::ptr::from_ref(symbol))
                && inputs.iter().all(|it| it.name != symbol.name)
            {
                inputs.push(symbol);
            }
        }
        let hides = |it: &Node| {
            it.member() == self.body.member()
                && inputs.iter().any(|input| it.symbol().is_some_and(|it| it.name == input.name))
        };
        if declarations.iter().any(hides) {
            return None;
        }
        inputs.into_iter().map(|it| Some((&*it.name, self.body.tree.type_of(it)?))).collect()
    }
}
