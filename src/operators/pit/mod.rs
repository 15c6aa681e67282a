//! The source-level counterparts of PIT's mutators.

pub mod empty_return;
pub mod false_return;
pub mod increment;
pub mod invert_negative;
pub mod math;
pub mod negate_conditional;
pub mod null_return;
pub mod primitive_return;
pub mod true_return;
pub mod void_call;

pub const OPERATORS: &[&super::Operator] = &[
    &negate_conditional::OPERATOR,
    &math::OPERATOR,
    &increment::OPERATOR,
    &invert_negative::OPERATOR,
    &void_call::OPERATOR,
    &true_return::OPERATOR,
    &false_return::OPERATOR,
    &primitive_return::OPERATOR,
    &empty_return::OPERATOR,
    &null_return::OPERATOR,
];
