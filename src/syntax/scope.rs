//! Which names mean what at a given place.

use std::collections::HashSet;

use super::tree::SymbolId;
use super::{Kind, Node, Role, Symbol, SymbolKind, Type};

/// A variable that a simple name reaches from some place.
pub struct Variable<'a> {
    pub symbol: &'a Symbol,
    pub ty: &'a Type,
    /// None for an inherited field.
    pub declaration: Option<Node<'a>>,
    /// It is declared without a value.
    pub is_blank: bool,
    /// A lambda lies between its declaration and the place.
    pub beyond_lambda: bool,
    /// A class's body lies between its declaration and the place.
    pub beyond_class: bool,
    id: SymbolId,
}

impl<'a> Variable<'a> {
    pub fn uses(&self, place: Node<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
        place.tree.usages[self.id].uses.iter().map(move |id| place.tree.node(*id))
    }
}

impl<'a> Node<'a> {
    /// The places in this file that name the variable which this declares.
    pub fn uses(self) -> impl Iterator<Item = Self> {
        self.data()
            .symbol
            .into_iter()
            .flat_map(move |id| &self.tree.usages[id].uses)
            .map(move |id| self.tree.node(*id))
    }

    /// Whether it names a variable that is declared without a value.
    pub fn names_blank(self) -> bool {
        self.without_parentheses().data().symbol.is_some_and(|id| self.tree.usages[id].blank)
    }

    /// `this.field`
    pub fn is_own_field(self) -> bool {
        self.kind() == Kind::MemberSelect
            && self.operand().is_some_and(|it| it.text() == "this")
            && self.symbol().is_some_and(|it| it.kind == SymbolKind::Field)
    }

    /// Whether reading the variable here cannot start the initialisation of a class.
    pub fn can_read_freely(self, variable: &Symbol) -> bool {
        !variable.is_static || variable.is_constant() || variable.class == self.class_name()
    }

    /// The variables in scope, nearest first. Pattern bindings are listed wherever they might be.
    pub fn variables_in_scope(self) -> Vec<Variable<'a>> {
        let mut found = Vec::new();
        let mut names = HashSet::new();
        let (mut beyond_lambda, mut beyond_class, mut is_static) = (false, false, false);
        let mut before_object = false;
        let mut inner = self;
        for outer in self.ancestors() {
            is_static |= inner.role() == Role::Members && inner.is_static_member();
            // The arguments of `this(...)` and `super(...)` cannot use the object being made.
            before_object |= inner.is_constructor_call();
            for id in outer.declared_for(inner) {
                let symbol = &self.tree.symbols[id];
                let usable = if symbol.is_local() {
                    !(is_static && beyond_class)
                } else {
                    symbol.is_static || !(is_static || before_object)
                };
                let hides_field = symbol.kind != SymbolKind::BindingVariable;
                let is_new = if hides_field {
                    names.insert(&symbol.name)
                } else {
                    !names.contains(&symbol.name)
                };
                if let Some(ty) = self
                    .tree
                    .type_of(symbol)
                    .filter(|_| is_new && usable && symbol.is_variable() && !symbol.name.is_empty())
                {
                    let usage = &self.tree.usages[id];
                    let declaration = usage.declaration.map(|id| self.tree.node(id));
                    found.push(Variable {
                        symbol,
                        ty,
                        declaration,
                        is_blank: usage.blank,
                        beyond_lambda,
                        beyond_class,
                        id,
                    });
                }
            }
            beyond_lambda |= outer.kind() == Kind::Lambda;
            beyond_class |= outer.kind() == Kind::Class;
            is_static |= outer.kind() == Kind::Class && outer.is_static_member();
            before_object &= outer.kind() != Kind::Class;
            inner = outer;
        }
        found
    }

    /// What this node declares for its child `inner` to see.
    fn declared_for(self, inner: Self) -> Vec<SymbolId> {
        let own = |nodes: &mut dyn Iterator<Item = Self>| {
            nodes
                .filter(|it| it.kind() == Kind::Variable)
                .filter_map(|it| it.data().symbol)
                .collect::<Vec<_>>()
        };
        let earlier = self.children().take_while(|it| it.id < inner.id);
        match self.kind() {
            Kind::Class => [
                own(&mut self.children()),
                self.tree.inherited.get(&self.id).cloned().unwrap_or_default(),
            ]
            .concat(),
            Kind::Switch | Kind::SwitchExpression => {
                own(&mut earlier.filter(|it| it.kind() == Kind::Case).flat_map(Self::children))
            }
            Kind::ForEach if inner.role() != Role::Statement => Vec::new(),
            Kind::Try if !matches!(inner.role(), Role::Block | Role::Resources) => Vec::new(),
            _ if self.id == 0 => Vec::new(),
            _ => {
                let bindings = |it: Self| {
                    let condition = if it.kind() == Kind::If || it.kind().is_loop() {
                        it.child(Role::Condition)
                    } else {
                        Some(it)
                    };
                    let pattern = condition.filter(|it| {
                        it.facts().steers_flow || self.kind() == Kind::Case && it.is_inert()
                    });
                    pattern
                        .into_iter()
                        .flat_map(Self::subtree)
                        .filter(|it| it.parent().kind() == Kind::Binding)
                };
                own(&mut earlier.flat_map(|it| bindings(it).chain([it])))
            }
        }
    }

    /// How to write a class of the JDK here, where the project may use its name for something else.
    /// In an expression even the package `java` can be hidden, by a variable.
    pub fn jdk_class(self, qualified: &'a str, in_expression: bool) -> Option<&'a str> {
        let (package, simple) = qualified.rsplit_once('.').expect("the name is qualified");
        let tree = self.tree;
        let means_else = |it: &Symbol| {
            it.name == simple && it.class != qualified && it.kind != SymbolKind::Method
        };
        // A class of the same package hides one of `java.lang` without a word in this file.
        let hidden = tree.symbols.iter().any(means_else)
            || tree.source.path.with_file_name(format!("{simple}.java")).exists();
        let imported = || {
            tree.node(0).children().any(|it| {
                it.kind() == Kind::Import && it.children().any(|name| name.text() == qualified)
            })
        };
        if !hidden && (package == "java.lang" || imported()) {
            return Some(simple);
        }
        let obscured =
            in_expression && self.variables_in_scope().iter().any(|it| it.symbol.name == "java");
        (!obscured).then_some(qualified)
    }
}
