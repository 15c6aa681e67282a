//! What holds of each node's whole subtree, and of each variable's uses, worked out once.

use super::tree::Tree;
use super::{BinaryOp, Kind, Node, NodeId, Primitive, Role, SymbolKind, Type};

#[derive(Default, Clone, Copy)]
pub struct Facts {
    /// A compile-time constant (JLS 15.29).
    pub constant: bool,
    /// Evaluating it has no effect and cannot throw.
    pub pure: bool,
    /// Holds a lambda, a method reference or a class.
    pub has_closure: bool,
    /// Holds something that javac's flow analysis may count on, other than a call.
    pub has_flow: bool,
    /// Holds a pattern that declares a name.
    pub has_binding: bool,
    /// Holds a call that declares exceptions.
    pub has_thrower: bool,
    /// Holds an assignment to a variable that is declared without a value.
    pub assigns_blank: bool,
    /// A condition whose outcome decides which names are in scope, or assigned.
    pub steers_flow: bool,
    /// The innermost method, field or initialiser around it.
    pub(super) member: NodeId,
    /// Within an annotation, a case label or an import, where nothing is executed.
    pub(super) inert: bool,
    pub(super) last: NodeId,
}

#[derive(Default, Clone)]
pub(super) struct Usage {
    pub declaration: Option<NodeId>,
    /// Declared without a value, so that a use needs a definite assignment.
    pub blank: bool,
    pub uses: Vec<NodeId>,
}

impl Node<'_> {
    pub fn facts(self) -> Facts {
        self.tree.facts[self.id]
    }
}

pub(super) fn derive(tree: &mut Tree) {
    tree.usages = usages(tree);
    tree.facts = vec![Facts::default(); tree.nodes.len()];
    for id in 1..tree.nodes.len() {
        let node = tree.node(id);
        let above = node.parent().facts();
        let member = if node.role() == Role::Members { id } else { above.member };
        let is_label = node.parent().kind() == Kind::Case
            && !matches!(node.role(), Role::Body | Role::Statements | Role::Guard);
        let inert = above.inert
            || is_label
            || node.role() == Role::DefaultValue
            || matches!(node.kind(), Kind::Annotation | Kind::Import | Kind::Package);
        tree.facts[id] = Facts { member, inert, ..Facts::default() };
    }
    for id in (0..tree.nodes.len()).rev() {
        tree.facts[id] = from_children(tree.node(id));
    }
}

fn usages(tree: &Tree) -> Vec<Usage> {
    let mut usages = vec![Usage::default(); tree.symbols.len()];
    for node in tree.nodes() {
        let Some((id, symbol)) = node.data().symbol.zip(node.symbol()) else {
            continue;
        };
        match node.kind() {
            Kind::Variable => {
                let may_lack_value = matches!(node.role(), Role::Statements | Role::Initializer)
                    || node.role() == Role::Members && symbol.is_final;
                let has_value = node.child(Role::Initializer).is_some()
                    || symbol.kind == SymbolKind::EnumConstant;
                usages[id].declaration = Some(node.id);
                // A jump to a later case passes the initialiser by.
                usages[id].blank =
                    may_lack_value && !has_value || node.parent().kind() == Kind::Case;
            }
            Kind::Identifier | Kind::MemberSelect => usages[id].uses.push(node.id),
            _ => {}
        }
    }
    usages
}

fn from_children(node: Node) -> Facts {
    let any = |fact: fn(Facts) -> bool| node.children().any(|child| fact(child.facts()));
    let kind = node.kind();
    let constant = is_constant(node);
    let assigns_blank = any(|it| it.assigns_blank)
        || kind == Kind::Assign(None) && node.child(Role::Variable).is_some_and(Node::names_blank);
    let jumps = matches!(
        kind,
        Kind::Return | Kind::Throw | Kind::Break | Kind::Continue | Kind::Yield | Kind::Binding
    );
    let steers_flow = match kind {
        Kind::InstanceOf => any(|it| it.has_binding),
        Kind::Binary(BinaryOp::And | BinaryOp::Or) | Kind::Conditional => {
            node.is_boolean() && (assigns_blank || any(|it| it.steers_flow))
        }
        Kind::Not | Kind::Parenthesized => any(|it| it.steers_flow),
        _ => false,
    };
    Facts {
        constant,
        pure: constant || is_pure(node),
        has_closure: any(|it| it.has_closure)
            || matches!(
                kind,
                Kind::Lambda | Kind::MemberReference | Kind::Class | Kind::SwitchExpression
            ),
        has_flow: any(|it| it.has_flow) || assigns_blank || jumps || kind.is_loop(),
        has_thrower: any(|it| it.has_thrower)
            || kind == Kind::Try
            || matches!(kind, Kind::Invocation | Kind::NewClass)
                && node.symbol().is_none_or(|it| it.throws),
        has_binding: kind == Kind::Binding || any(|it| it.has_binding),
        assigns_blank,
        steers_flow,
        last: node.children().next_back().map_or(node.id, |child| child.facts().last),
        ..node.facts()
    }
}

fn is_constant(node: Node) -> bool {
    let fits = node.ty().is_some_and(|ty| ty.primitive().is_some() || ty.is_string());
    fits && match node.kind() {
        Kind::Literal => true,
        Kind::Identifier => node.symbol().is_some_and(|it| it.is_constant()),
        Kind::MemberSelect => {
            node.symbol().is_some_and(|it| it.is_constant())
                && node.operand().is_some_and(|it| !it.is_expression())
        }
        _ => {
            node.folds()
                && node.children().all(|child| child.role() == Role::Type || child.facts().constant)
        }
    }
}

fn is_pure(node: Node) -> bool {
    let plain = |child: Node| {
        child.facts().pure
            && child.ty().is_some_and(|ty| ty.primitive().is_some() || ty.is_string())
    };
    match node.kind() {
        Kind::Literal => true,
        Kind::Identifier => {
            node.symbol().is_some_and(|it| it.is_variable() && node.can_read_freely(it))
        }
        Kind::MemberSelect => node.is_own_field(),
        Kind::Parenthesized => node.children().all(|child| child.facts().pure),
        Kind::Binary(BinaryOp::Div | BinaryOp::Rem)
            if node.primitive().is_some_and(Primitive::is_integral) =>
        {
            let nonzero = |it: Node| {
                it.kind() == Kind::Literal
                    && it.text().trim_start_matches('-').starts_with(|c| ('1'..='9').contains(&c))
            };
            node.operands().is_some_and(|(left, right)| plain(left) && nonzero(right))
        }
        Kind::Binary(BinaryOp::Eq | BinaryOp::Ne) if node.operand_type().is_none() => {
            node.children().all(|child| child.facts().pure)
        }
        Kind::InstanceOf => node.operand().is_some_and(|it| it.facts().pure),
        Kind::Cast => {
            node.ty().and_then(Type::primitive).is_some() && node.operand().is_some_and(plain)
        }
        _ => node.folds() && node.children().all(plain),
    }
}
