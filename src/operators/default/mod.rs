//! What the default set adds to PIT's.

pub mod if_false;
pub mod logical;
pub mod relational;
pub mod statement_deletion;

pub const OPERATORS: &[&super::Operator] = &[
    &statement_deletion::OPERATOR,
    &if_false::OPERATOR,
    &relational::OPERATOR,
    &logical::OPERATOR,
];
