//! The bodies of function-like macros.

/// Integer arithmetic over names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Expr {
    /// A literal.
    Int(u64),
    /// A parameter of the macro, or a constant.
    Name(String),
    /// A prefix operator.
    Unary(UnaryOp, Box<Expr>),
    /// An infix operator.
    Binary(Box<Expr>, BinaryOp, Box<Expr>),
}

/// `-` and `~`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum UnaryOp {
    Negate,
    Complement,
}

/// C's arithmetic and bitwise operators.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
}

impl Expr {
    /// Calls `visit` with each name in the expression.
    pub fn visit_names<'a>(&'a self, visit: &mut impl FnMut(&'a str)) {
        match self {
            Self::Int(_) => {}
            Self::Name(name) => visit(name),
            Self::Unary(_, inner) => inner.visit_names(visit),
            Self::Binary(left, _, right) => {
                left.visit_names(visit);
                right.visit_names(visit);
            }
        }
    }

    /// Whether `test` holds for every name in the expression.
    pub(crate) fn names_all(&self, test: &impl Fn(&str) -> bool) -> bool {
        let mut holds = true;
        self.visit_names(&mut |name| holds = holds && test(name));
        holds
    }
}
