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
    /// Whether `test` holds for every name in the expression.
    pub(crate) fn names_all(&self, test: &impl Fn(&str) -> bool) -> bool {
        match self {
            Self::Int(_) => true,
            Self::Name(name) => test(name),
            Self::Unary(_, inner) => inner.names_all(test),
            Self::Binary(left, _, right) => left.names_all(test) && right.names_all(test),
        }
    }
}
