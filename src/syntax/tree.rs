//! The typed tree of one source file. Nodes lie in source order, parents first.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use serde::Deserialize;

use super::facts::{self, Facts, Usage};
use super::{BinaryOp, Constant, Kind, Piece, Precedence, Primitive, Role, Source, Type, pieces};

pub type NodeId = usize;
pub(super) type SymbolId = usize;
type TypeId = usize;

/// Kind, role, parent, start, end, type and symbol.
type ExportedNode = (String, Role, NodeId, usize, usize, Option<TypeId>, Option<SymbolId>);

/// What `peaberry.compiler.Attribution` sends.
#[derive(Deserialize)]
pub(super) struct Exported {
    text: String,
    recoded: Vec<(usize, Vec<u8>)>,
    nodes: Vec<ExportedNode>,
    literals: Vec<(NodeId, Option<Constant>)>,
    faces: Vec<(NodeId, Option<TypeId>)>,
    inherited: Vec<(NodeId, SymbolId)>,
    math: Vec<SymbolId>,
    types: Vec<Type>,
    symbols: Vec<Symbol>,
}

#[derive(Deserialize, Clone, Copy, PartialEq, Eq, Debug)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum SymbolKind {
    #[serde(alias = "PARAMETER", alias = "EXCEPTION_PARAMETER", alias = "RESOURCE_VARIABLE")]
    LocalVariable,
    BindingVariable,
    Field,
    EnumConstant,
    Method,
    Constructor,
    Enum,
    #[serde(
        alias = "INTERFACE",
        alias = "RECORD",
        alias = "ANNOTATION_TYPE",
        alias = "TYPE_PARAMETER"
    )]
    Class,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    /// The binary name of a class, or of a member's class.
    pub class: String,
    pub is_static: bool,
    pub is_final: bool,
    pub is_private: bool,
    #[serde(default)]
    pub constant: Option<Constant>,
    #[serde(default)]
    pub is_volatile: bool,
    #[serde(default)]
    pub is_varargs: bool,
    #[serde(default)]
    in_final_class: bool,
    #[serde(default)]
    pub is_generic: bool,
    /// Whether a method declares exceptions.
    #[serde(default)]
    pub throws: bool,
    #[serde(default)]
    ty: Option<TypeId>,
    #[serde(default)]
    parameters: Vec<Option<TypeId>>,
}

impl Symbol {
    pub fn is_constant(&self) -> bool {
        self.constant.is_some()
    }

    /// Whether a method could be overridden.
    pub fn is_virtual(&self) -> bool {
        self.kind == SymbolKind::Method
            && !(self.is_static || self.is_private || self.is_final || self.in_final_class)
    }

    pub fn is_local(&self) -> bool {
        matches!(self.kind, SymbolKind::LocalVariable | SymbolKind::BindingVariable)
    }

    pub fn is_variable(&self) -> bool {
        self.is_local() || matches!(self.kind, SymbolKind::Field | SymbolKind::EnumConstant)
    }
}

pub(super) struct Data {
    kind: Kind,
    role: Role,
    parent: NodeId,
    children: Vec<NodeId>,
    span: Range<usize>,
    ty: Option<TypeId>,
    pub(super) symbol: Option<SymbolId>,
}

pub struct Tree {
    pub source: Source,
    pub(super) nodes: Vec<Data>,
    pub(super) symbols: Vec<Symbol>,
    pub(super) inherited: HashMap<NodeId, Vec<SymbolId>>,
    pub(super) facts: Vec<Facts>,
    pub(super) usages: Vec<Usage>,
    types: Vec<Type>,
    literals: HashMap<NodeId, Constant>,
    faces: HashMap<NodeId, Option<TypeId>>,
    math: Vec<SymbolId>,
}

impl Tree {
    pub(super) fn new(path: PathBuf, exported: Exported) -> Self {
        let mut nodes: Vec<Data> = Vec::new();
        for (id, (kind, role, parent, start, end, ty, symbol)) in
            exported.nodes.into_iter().enumerate()
        {
            if id > 0 {
                nodes[parent].children.push(id);
            }
            nodes.push(Data {
                kind: Kind::parse(&kind),
                role,
                parent,
                children: Vec::new(),
                span: start..end,
                ty,
                symbol,
            });
        }
        let mut inherited: HashMap<_, Vec<_>> = HashMap::new();
        for (class, member) in exported.inherited {
            inherited.entry(class).or_default().push(member);
        }
        let source = Source::new(path, exported.text, exported.recoded);
        let mut tree = Self {
            source,
            nodes,
            symbols: exported.symbols,
            inherited,
            facts: Vec::new(),
            usages: Vec::new(),
            types: exported.types,
            faces: exported.faces.into_iter().collect(),
            literals: exported
                .literals
                .into_iter()
                .filter_map(|(node, it)| Some((node, it?)))
                .collect(),
            math: exported.math,
        };
        facts::derive(&mut tree);
        tree
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { tree: self, id }
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> {
        (0..self.nodes.len()).map(|id| self.node(id))
    }

    /// All that the file declares, inherits or names.
    pub fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    /// The innermost node around a span.
    pub fn covering(&self, span: &Range<usize>) -> Node<'_> {
        let covers = |node: &Node| node.span().start <= span.start && span.end <= node.span().end;
        let path = std::iter::successors(Some(self.node(0)), |node| node.children().rfind(covers));
        path.last().expect("it starts at the root")
    }

    /// A variable's type, or a method's result.
    pub fn type_of(&self, symbol: &Symbol) -> Option<&Type> {
        symbol.ty.map(|id| &self.types[id])
    }

    pub fn parameters_of<'a>(&'a self, method: &'a Symbol) -> impl Iterator<Item = &'a Type> {
        method.parameters.iter().flatten().map(|id| &self.types[*id])
    }

    /// The public methods of `java.lang.Math` at the project's language level.
    pub fn math_methods(&self) -> impl Iterator<Item = &Symbol> {
        self.math.iter().map(|id| &self.symbols[*id])
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub tree: &'a Tree,
    pub id: NodeId,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<'a> Node<'a> {
    pub(super) fn data(self) -> &'a Data {
        &self.tree.nodes[self.id]
    }

    pub fn kind(self) -> Kind {
        self.data().kind
    }

    pub fn role(self) -> Role {
        self.data().role
    }

    pub fn span(self) -> Range<usize> {
        self.data().span.clone()
    }

    pub fn text(self) -> &'a str {
        &self.tree.source.text[self.span()]
    }

    /// The root is its own parent.
    pub fn parent(self) -> Self {
        self.tree.node(self.data().parent)
    }

    /// Nearest first, without the node itself.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| (node.id > 0).then(|| node.parent())).skip(1)
    }

    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> {
        self.data().children.iter().map(move |id| self.tree.node(*id))
    }

    pub fn children_as(self, role: Role) -> impl DoubleEndedIterator<Item = Self> {
        self.children().filter(move |child| child.role() == role)
    }

    pub fn child(self, role: Role) -> Option<Self> {
        self.children_as(role).next()
    }

    /// The node and all below it.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        (self.id..=self.facts().last).map(move |id| self.tree.node(id))
    }

    pub fn contains(self, other: Self) -> bool {
        (self.id..=self.facts().last).contains(&other.id)
    }

    /// An expression's static type. For a lambda, that of its result.
    pub fn ty(self) -> Option<&'a Type> {
        self.data().ty.map(|id| &self.tree.types[id])
    }

    pub fn primitive(self) -> Option<Primitive> {
        self.ty()?.primitive()
    }

    pub fn unboxed(self) -> Option<Primitive> {
        self.ty()?.unboxed()
    }

    pub fn is_boolean(self) -> bool {
        self.unboxed() == Some(Primitive::Boolean)
    }

    /// What a name refers to, a declaration declares, or a call calls.
    pub fn symbol(self) -> Option<&'a Symbol> {
        match self.kind() {
            Kind::Invocation => self.child(Role::MethodSelect)?.symbol(),
            _ => self.data().symbol.map(|id| &self.tree.symbols[id]),
        }
    }

    /// The interface that a lambda or a method reference implements.
    pub fn face(self) -> Option<&'a Type> {
        match self.kind() {
            Kind::MemberReference => self.ty(),
            Kind::Lambda => Some(&self.tree.types[(*self.tree.faces.get(&self.id)?)?]),
            _ => None,
        }
    }

    /// A literal's value. `null` has none.
    pub fn literal(self) -> Option<&'a Constant> {
        self.tree.literals.get(&self.id)
    }

    /// The operand of a unary operator, a cast or parentheses, or a statement's expression.
    pub fn operand(self) -> Option<Self> {
        self.child(Role::Expression)
    }

    /// The two sides of a binary operator or an assignment.
    pub fn operands(self) -> Option<(Self, Self)> {
        match self.kind() {
            Kind::Binary(_) => self.child(Role::LeftOperand).zip(self.child(Role::RightOperand)),
            Kind::Assign(_) => self.child(Role::Variable).zip(self.child(Role::Expression)),
            _ => None,
        }
    }

    pub fn binary_op(self) -> Option<BinaryOp> {
        match self.kind() {
            Kind::Binary(op) => Some(op),
            _ => None,
        }
    }

    /// The type that a binary operator or an assignment computes in, if that is primitive.
    pub fn operand_type(self) -> Option<Primitive> {
        let (left, right) = self.operands()?;
        let (a, b) = (left.unboxed()?, right.unboxed()?);
        match self.kind() {
            Kind::Binary(BinaryOp::Eq | BinaryOp::Ne)
                if left.primitive().or(right.primitive()).is_none() =>
            {
                None
            }
            Kind::Binary(op) | Kind::Assign(Some(op)) if op.is_shift() => Some(a.promoted()),
            _ => Some(a.max(b).promoted()),
        }
    }

    /// Where the operator stands between the two sides, which may be among comments.
    pub fn operator_span(self) -> Option<Range<usize>> {
        let (left, right) = self.operands()?;
        let from = left.span().end;
        let gap = &self.tree.source.text[from..right.span().start];
        let mut code = pieces(gap).into_iter().filter(|(piece, _)| *piece == Piece::Code);
        code.find_map(|(_, span)| {
            let token = gap[span.clone()].trim();
            let start = from + span.end - gap[span].trim_start().len();
            (!token.is_empty()).then(|| start..start + token.len())
        })
    }

    pub fn without_parentheses(self) -> Self {
        let inner = std::iter::successors(Some(self), |node| {
            node.operand().filter(|_| node.kind() == Kind::Parenthesized)
        });
        inner.last().unwrap_or(self)
    }

    pub fn with_parentheses(self) -> Self {
        self.ancestors()
            .take_while(|node| node.kind() == Kind::Parenthesized)
            .last()
            .unwrap_or(self)
    }

    pub fn precedence(self) -> Precedence {
        match self.kind() {
            Kind::Assign(_) | Kind::Lambda => Precedence::Assignment,
            Kind::Conditional => Precedence::Conditional,
            Kind::Binary(op) => op.precedence(),
            Kind::InstanceOf => Precedence::Relational,
            Kind::Cast | Kind::SwitchExpression | Kind::Step { .. } => Precedence::Unary,
            Kind::Literal if self.text().starts_with('-') => Precedence::Unary,
            kind if kind.is_unary() => Precedence::Unary,
            _ => Precedence::Primary,
        }
    }
}
