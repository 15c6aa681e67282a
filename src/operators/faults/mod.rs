//! Operators that seed bugs for debugging research.

pub mod conditional_boundary;
pub mod conditional_negation;
pub mod empty_block;
pub mod if_true;
pub mod loop_to_if;
pub mod math_call;
pub mod math_operator;
pub mod return_argument;
pub mod return_default;
pub mod variable_swap;

pub const OPERATORS: &[&super::Operator] = &[
    &math_operator::OPERATOR,
    &loop_to_if::OPERATOR,
    &conditional_negation::OPERATOR,
    &conditional_boundary::OPERATOR,
    &math_call::OPERATOR,
    &variable_swap::OPERATOR,
    &if_true::OPERATOR,
    &return_argument::OPERATOR,
    &empty_block::OPERATOR,
    &return_default::OPERATOR,
];
