//! What the place of a node asks of it.

use super::{BinaryOp, Kind, Node, Precedence, Primitive, Role, SymbolKind, Type};

impl<'a> Node<'a> {
    /// Whether it is a constant when all its operands are.
    pub fn folds(self) -> bool {
        self.kind().is_unary()
            || matches!(
                self.kind(),
                Kind::Binary(_) | Kind::Parenthesized | Kind::Conditional | Kind::Cast
            )
    }

    /// As opposed to the name of a type, a package or a method.
    pub fn is_expression(self) -> bool {
        self.ty().is_some()
            && match self.kind() {
                Kind::Identifier | Kind::MemberSelect => {
                    self.symbol().is_some_and(|it| it.is_variable())
                }
                kind => !matches!(kind, Kind::Other | Kind::Annotation),
            }
    }

    /// An expression whose value is used, so that another value could stand in its place.
    pub fn is_value(self) -> bool {
        let names_element =
            matches!(self.kind(), Kind::Assign(_)) && self.parent().kind() == Kind::Annotation;
        let is_imported = self.parent().kind() == Kind::Import;
        self.is_expression()
            && !self.is_target()
            && !self.is_discarded()
            && !names_element
            && !is_imported
            && self.role() != Role::Resources
    }

    /// The variable of an assignment, `++` or `--`.
    pub fn is_target(self) -> bool {
        let place = self.with_parentheses();
        match place.parent().kind() {
            Kind::Assign(_) => place.role() == Role::Variable,
            kind => matches!(kind, Kind::Step { .. }),
        }
    }

    pub fn is_discarded(self) -> bool {
        let parent = self.parent();
        parent.kind() == Kind::ExpressionStatement
            || parent.kind() == Kind::Lambda && parent.ty().is_none_or(Type::is_void)
    }

    /// In an annotation or a case label: compiled in, and never executed.
    pub fn is_inert(self) -> bool {
        self.facts().inert
    }

    /// The method or lambda that returns this expression.
    pub fn returned_from(self) -> Option<Self> {
        let place = self.with_parentheses();
        match place.parent().kind() {
            Kind::Return => {
                place.ancestors().find(|it| matches!(it.kind(), Kind::Method | Kind::Lambda))
            }
            Kind::Lambda
                if place.role() == Role::Body
                    && place.kind() != Kind::Block
                    && !place.is_discarded() =>
            {
                Some(place.parent())
            }
            _ => None,
        }
    }

    /// What a method or a lambda returns.
    pub fn result_type(self) -> Option<&'a Type> {
        if self.kind() == Kind::Lambda { self.ty() } else { self.tree.type_of(self.symbol()?) }
    }

    /// The declared type that this is assigned to or returned as.
    pub fn expected_type(self) -> Option<&'a Type> {
        let place = self.with_parentheses();
        let parent = place.parent();
        match parent.kind() {
            // With `var`, the type follows the expression.
            Kind::Variable if place.role() == Role::Initializer && !parent.is_inferred() => {
                self.tree.type_of(parent.symbol()?)
            }
            Kind::Assign(None) if place.role() == Role::Expression => parent.ty(),
            _ => self.returned_from()?.result_type(),
        }
    }

    fn is_inferred(self) -> bool {
        let shares_type = || {
            self.parent().children().any(|it| {
                it.id < self.id
                    && it.kind() == Kind::Variable
                    && it.span().start == self.span().start
            })
        };
        self.child(Role::Type).is_none() && !shares_type()
    }

    /// Whether its place unboxes and promotes it, so that nothing but the number counts.
    pub fn is_promoted(self) -> bool {
        let place = self.with_parentheses();
        let parent = place.parent();
        match parent.kind() {
            Kind::Binary(_) | Kind::Assign(Some(_)) => parent.operand_type().is_some(),
            kind if kind.is_unary() => true,
            _ => {
                matches!(
                    place.role(),
                    Role::Index | Role::Dimensions | Role::Condition | Role::Guard
                ) || self
                    .expected_type()
                    .and_then(Type::primitive)
                    .is_some_and(|it| !it.is_narrow())
            }
        }
    }

    /// Whether a value of `other` type, with no cast, does here just what one of its own type does.
    pub fn takes_as_is(self, other: &Type) -> bool {
        let (Some(own), Some(given)) = (self.primitive(), other.unboxed()) else {
            return false;
        };
        let expected = self.expected_type().and_then(Type::primitive);
        // Between two boxes, `==` compares identities.
        let stays_boxed = other.primitive().is_none()
            && matches!(
                self.with_parentheses().parent().binary_op(),
                Some(BinaryOp::Eq | BinaryOp::Ne)
            );
        other.primitive() == Some(own)
            || given.promoted() == own && self.is_promoted() && !stays_boxed
            || given.widens_to(own) && expected.is_some_and(|it| it == own || it.is_integral())
    }

    /// The loosest binding that an expression may have here without parentheses.
    pub fn required_precedence(self) -> Precedence {
        let parent = self.parent();
        match (parent.kind(), self.role()) {
            (Kind::Binary(op), Role::LeftOperand) => op.precedence(),
            (Kind::Binary(op), _) => op.precedence().tighter(),
            (Kind::Conditional, Role::Condition) => Precedence::Or,
            (Kind::Conditional, Role::FalseExpression) => Precedence::Conditional,
            (Kind::InstanceOf, _) => Precedence::Relational,
            // After a cast to a class, a sign would read as an addition.
            (Kind::Cast, _) if parent.primitive().is_none() => Precedence::Primary,
            (Kind::Cast, _) => Precedence::Unary,
            (kind, _) if kind.is_unary() => Precedence::Unary,
            (Kind::MemberSelect | Kind::MemberReference | Kind::Step { .. }, _)
            | (Kind::ArrayAccess, Role::Expression) => Precedence::Primary,
            _ => Precedence::Assignment,
        }
    }

    /// Whether it alone decides a branch.
    pub fn is_branch_condition(self) -> bool {
        let place = self.with_parentheses();
        let parent = place.parent();
        self.is_boolean()
            && (matches!(place.role(), Role::Condition | Role::Guard)
                || parent.binary_op().is_some_and(BinaryOp::short_circuits))
    }

    /// The largest expression that is constant if this one is.
    pub fn constant_extent(self) -> Self {
        let mut top = self;
        while top.parent().folds()
            && top
                .parent()
                .children()
                .all(|it| it == top || it.role() == Role::Type || it.facts().constant)
        {
            top = top.parent();
        }
        top
    }

    /// The `final` variable that is a constant if this initialiser is.
    pub fn constant_variable(self) -> Option<Self> {
        let symbol = self.parent().symbol().filter(|_| {
            self.parent().kind() == Kind::Variable && self.role() == Role::Initializer
        })?;
        let ty = self.tree.type_of(symbol)?;
        (symbol.is_final && (ty.primitive().is_some() || ty.is_string())).then(|| self.parent())
    }

    pub fn is_loop_condition(self) -> bool {
        self.role() == Role::Condition && self.parent().kind().is_loop()
    }

    /// Whether, as a constant, it could be narrowed without a cast, or decide a conditional's type.
    pub fn may_be_narrowed(self) -> bool {
        let is_narrow = |ty: Option<&Type>| {
            ty.and_then(Type::unboxed).is_some_and(Primitive::is_narrow) && ty != self.ty()
        };
        let place = self.with_parentheses();
        let parent = place.parent();
        self.primitive().is_some_and(|it| it.is_numeric() && it <= Primitive::Int)
            && match parent.kind() {
                Kind::Conditional => {
                    is_narrow(parent.ty())
                        || parent.children().any(|it| is_narrow(it.ty()))
                        || parent.may_be_narrowed()
                }
                Kind::NewArray => {
                    place.role() == Role::Initializers
                        && parent.ty().is_some_and(|ty| {
                            !matches!(&*ty.erased, "int[]" | "long[]" | "double[]" | "float[]")
                        })
                }
                Kind::Case | Kind::Yield => place
                    .ancestors()
                    .find(|it| it.kind() == Kind::SwitchExpression)
                    .is_some_and(|it| is_narrow(it.ty())),
                _ => is_narrow(self.expected_type()),
            }
    }

    /// Whether it stands among statements, where another may be put before it.
    pub fn is_in_block(self) -> bool {
        self.role() == Role::Statements
    }

    /// A statement that could be put in braces, or have another put before it.
    pub fn is_statement(self) -> bool {
        let is_arm = self.role() == Role::Body
            && self.parent().kind() == Kind::Case
            && !self.is_expression();
        let placed = matches!(
            self.role(),
            Role::Statements | Role::Statement | Role::ThenStatement | Role::ElseStatement
        );
        (placed || is_arm) && self.parent().kind() != Kind::Labeled && !self.is_constructor_call()
    }

    /// The block of a method, a lambda or an initialiser.
    pub fn is_body(self) -> bool {
        self.kind() == Kind::Block
            && matches!(self.parent().kind(), Kind::Method | Kind::Lambda | Kind::Class)
    }

    /// `this(...);` or `super(...);`
    pub fn is_constructor_call(self) -> bool {
        let call = self
            .operand()
            .filter(|it| self.kind() == Kind::ExpressionStatement && it.kind() == Kind::Invocation);
        call.and_then(Node::symbol).is_some_and(|it| it.kind == SymbolKind::Constructor)
    }

    pub fn with_labels(self) -> Self {
        self.ancestors().take_while(|it| it.kind() == Kind::Labeled).last().unwrap_or(self)
    }

    /// The label of a labelled statement, a `break` or a `continue`.
    pub fn label(self) -> Option<String> {
        let head = &self.text()[..self
            .children()
            .next()
            .map_or(self.text().len(), |it| it.span().start - self.span().start)];
        let head = super::on_one_line(head)?;
        let mut words = head.split([' ', '\t', ':', ';']).filter(|word| !word.is_empty());
        words.nth(usize::from(self.kind() != Kind::Labeled)).map(str::to_owned)
    }

    /// The `break`s and `continue`s that aim at this loop.
    pub fn jumps(self) -> impl Iterator<Item = Self> {
        let aims_here = move |jump: &Self| {
            let label = jump.label();
            let is_target = |it: &Self| match &label {
                Some(_) => it.kind() == Kind::Labeled && it.label() == label,
                None => {
                    it.kind().is_loop() || jump.kind() == Kind::Break && it.kind() == Kind::Switch
                }
            };
            jump.ancestors()
                .find(is_target)
                .is_some_and(|it| it.with_labels() == self.with_labels())
        };
        self.subtree()
            .filter(|it| matches!(it.kind(), Kind::Break | Kind::Continue))
            .filter(aims_here)
    }

    /// The simple names of a declaration's annotations.
    pub fn annotations(self) -> impl Iterator<Item = &'a str> {
        let annotations = self.children_as(Role::Modifiers).flat_map(Self::children);
        annotations.filter_map(|it| Some(&*it.children().next()?.symbol()?.name))
    }

    /// The innermost method, field or initialiser around it, or itself.
    pub fn member(self) -> Self {
        self.tree.node(self.facts().member)
    }

    /// Like `member`, but it looks through local and anonymous classes.
    pub fn outer_member(self) -> Self {
        let members = std::iter::successors(Some(self.member()), |it| {
            (it.id > 0).then(|| it.parent().member())
        });
        members.filter(|it| it.id > 0 && it.kind() != Kind::Class).last().unwrap_or(self.member())
    }

    /// The binary name of the class around it.
    pub fn class_name(self) -> &'a str {
        self.member().parent().symbol().map_or("", |class| &class.class)
    }

    /// As PIT names methods, with `<init>` and `<clinit>` for constructors and initialisers.
    pub fn method_name(self) -> &'a str {
        let member = self.member();
        match member.symbol() {
            Some(method) if member.kind() == Kind::Method => &method.name,
            _ if member.is_static_member() => "<clinit>",
            _ => "<init>",
        }
    }

    pub(super) fn is_static_member(self) -> bool {
        match self.kind() {
            Kind::Block => self.text().starts_with("static"),
            _ => self.symbol().is_some_and(|it| it.is_static),
        }
    }
}
