//! Kinds of node, their roles in their parents, and how tightly they bind.

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    Annotation,
    ArrayAccess,
    Assert,
    /// With the operator of a compound assignment.
    Assign(Option<BinaryOp>),
    Binary(BinaryOp),
    Binding,
    Block,
    Case,
    Cast,
    Catch,
    Class,
    Complement,
    Conditional,
    Continue,
    Break,
    DoWhile,
    Empty,
    ExpressionStatement,
    For,
    ForEach,
    Identifier,
    If,
    Import,
    InstanceOf,
    Invocation,
    Labeled,
    Lambda,
    Literal,
    MemberReference,
    MemberSelect,
    Method,
    Minus,
    NewArray,
    NewClass,
    Not,
    Package,
    Parenthesized,
    Plus,
    Return,
    /// `++` or `--`.
    Step {
        up: bool,
        prefix: bool,
    },
    Switch,
    SwitchExpression,
    Synchronized,
    Throw,
    Try,
    Variable,
    While,
    Yield,
    Other,
}

impl Kind {
    /// From the name of a `com.sun.source.tree.Tree.Kind`.
    pub(super) fn parse(name: &str) -> Self {
        match name {
            "ANNOTATION" | "TYPE_ANNOTATION" => Self::Annotation,
            "ARRAY_ACCESS" => Self::ArrayAccess,
            "ASSERT" => Self::Assert,
            "ASSIGNMENT" => Self::Assign(None),
            "BINDING_PATTERN" => Self::Binding,
            "BITWISE_COMPLEMENT" => Self::Complement,
            "BLOCK" => Self::Block,
            "BREAK" => Self::Break,
            "CASE" => Self::Case,
            "CATCH" => Self::Catch,
            "CLASS" | "INTERFACE" | "ENUM" | "RECORD" | "ANNOTATION_TYPE" => Self::Class,
            "CONDITIONAL_EXPRESSION" => Self::Conditional,
            "CONTINUE" => Self::Continue,
            "DO_WHILE_LOOP" => Self::DoWhile,
            "EMPTY_STATEMENT" => Self::Empty,
            "ENHANCED_FOR_LOOP" => Self::ForEach,
            "EXPRESSION_STATEMENT" => Self::ExpressionStatement,
            "FOR_LOOP" => Self::For,
            "IDENTIFIER" => Self::Identifier,
            "IF" => Self::If,
            "IMPORT" => Self::Import,
            "INSTANCE_OF" => Self::InstanceOf,
            "LABELED_STATEMENT" => Self::Labeled,
            "LAMBDA_EXPRESSION" => Self::Lambda,
            "LOGICAL_COMPLEMENT" => Self::Not,
            "MEMBER_REFERENCE" => Self::MemberReference,
            "MEMBER_SELECT" => Self::MemberSelect,
            "METHOD" => Self::Method,
            "METHOD_INVOCATION" => Self::Invocation,
            "NEW_ARRAY" => Self::NewArray,
            "NEW_CLASS" => Self::NewClass,
            "PACKAGE" => Self::Package,
            "PARENTHESIZED" => Self::Parenthesized,
            "RETURN" => Self::Return,
            "SWITCH" => Self::Switch,
            "SWITCH_EXPRESSION" => Self::SwitchExpression,
            "SYNCHRONIZED" => Self::Synchronized,
            "THROW" => Self::Throw,
            "TRY" => Self::Try,
            "TYPE_CAST" => Self::Cast,
            "UNARY_MINUS" => Self::Minus,
            "UNARY_PLUS" => Self::Plus,
            "VARIABLE" => Self::Variable,
            "WHILE_LOOP" => Self::While,
            "YIELD" => Self::Yield,
            _ if name.ends_with("_LITERAL") => Self::Literal,
            _ if name.ends_with("CREMENT") => {
                Self::Step { up: name.ends_with("INCREMENT"), prefix: name.starts_with("PREFIX") }
            }
            _ => match name.strip_suffix("_ASSIGNMENT") {
                Some(operator) => Self::Assign(BinaryOp::parse(operator)),
                None => BinaryOp::parse(name).map_or(Self::Other, Self::Binary),
            },
        }
    }

    pub fn is_loop(self) -> bool {
        matches!(self, Self::For | Self::ForEach | Self::While | Self::DoWhile)
    }

    pub fn is_unary(self) -> bool {
        matches!(self, Self::Plus | Self::Minus | Self::Complement | Self::Not)
    }
}

/// Named after the getters of javac's trees.
#[derive(Clone, Copy, PartialEq, Eq, Debug, serde::Deserialize)]
pub enum Role {
    Arguments,
    Block,
    Body,
    Condition,
    DefaultValue,
    Detail,
    Dimensions,
    ElseStatement,
    EnclosingExpression,
    Expression,
    Expressions,
    ExtendsClause,
    FalseExpression,
    FinallyBlock,
    Guard,
    ImplementsClause,
    Index,
    Initializer,
    Initializers,
    LeftOperand,
    Members,
    MethodSelect,
    Modifiers,
    Parameters,
    Resources,
    ReturnType,
    RightOperand,
    Statement,
    Statements,
    ThenStatement,
    TrueExpression,
    Type,
    TypeParameters,
    Update,
    Variable,
    #[serde(other)]
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Precedence {
    Assignment,
    Conditional,
    Or,
    And,
    BitOr,
    Xor,
    BitAnd,
    Equality,
    Relational,
    Shift,
    Additive,
    Multiplicative,
    Unary,
    Primary,
}

impl Precedence {
    /// What the right operand of a left-associative operator needs.
    pub fn tighter(self) -> Self {
        let operators = OPERATORS.iter().map(|it| it.3);
        operators.filter(|other| *other > self).min().unwrap_or(Self::Unary)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    Ushr,
    Lt,
    Le,
    Gt,
    Ge,
    Eq,
    Ne,
    BitAnd,
    BitOr,
    Xor,
    And,
    Or,
}

const OPERATORS: [(BinaryOp, &str, &str, Precedence); 19] = [
    (BinaryOp::Add, "PLUS", "+", Precedence::Additive),
    (BinaryOp::Sub, "MINUS", "-", Precedence::Additive),
    (BinaryOp::Mul, "MULTIPLY", "*", Precedence::Multiplicative),
    (BinaryOp::Div, "DIVIDE", "/", Precedence::Multiplicative),
    (BinaryOp::Rem, "REMAINDER", "%", Precedence::Multiplicative),
    (BinaryOp::Shl, "LEFT_SHIFT", "<<", Precedence::Shift),
    (BinaryOp::Shr, "RIGHT_SHIFT", ">>", Precedence::Shift),
    (BinaryOp::Ushr, "UNSIGNED_RIGHT_SHIFT", ">>>", Precedence::Shift),
    (BinaryOp::Lt, "LESS_THAN", "<", Precedence::Relational),
    (BinaryOp::Le, "LESS_THAN_EQUAL", "<=", Precedence::Relational),
    (BinaryOp::Gt, "GREATER_THAN", ">", Precedence::Relational),
    (BinaryOp::Ge, "GREATER_THAN_EQUAL", ">=", Precedence::Relational),
    (BinaryOp::Eq, "EQUAL_TO", "==", Precedence::Equality),
    (BinaryOp::Ne, "NOT_EQUAL_TO", "!=", Precedence::Equality),
    (BinaryOp::BitAnd, "AND", "&", Precedence::BitAnd),
    (BinaryOp::BitOr, "OR", "|", Precedence::BitOr),
    (BinaryOp::Xor, "XOR", "^", Precedence::Xor),
    (BinaryOp::And, "CONDITIONAL_AND", "&&", Precedence::And),
    (BinaryOp::Or, "CONDITIONAL_OR", "||", Precedence::Or),
];

impl BinaryOp {
    pub const ARITHMETIC: [Self; 5] = [Self::Add, Self::Sub, Self::Mul, Self::Div, Self::Rem];
    pub const SHIFTS: [Self; 3] = [Self::Shl, Self::Shr, Self::Ushr];
    pub const BITWISE: [Self; 3] = [Self::BitAnd, Self::BitOr, Self::Xor];
    pub const COMPARISONS: [Self; 6] = [Self::Lt, Self::Le, Self::Gt, Self::Ge, Self::Eq, Self::Ne];

    fn parse(name: &str) -> Option<Self> {
        OPERATORS.iter().find(|it| it.1 == name).map(|it| it.0)
    }

    pub fn symbol(self) -> &'static str {
        OPERATORS[self as usize].2
    }

    pub fn precedence(self) -> Precedence {
        OPERATORS[self as usize].3
    }

    pub fn is_comparison(self) -> bool {
        Self::COMPARISONS.contains(&self)
    }

    pub fn is_shift(self) -> bool {
        Self::SHIFTS.contains(&self)
    }

    pub fn short_circuits(self) -> bool {
        matches!(self, Self::And | Self::Or)
    }
}
