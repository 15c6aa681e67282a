//! The operators of Ammann and Offutt's textbook.

pub mod abs;
pub mod aor;
pub mod asr;
pub mod bsr;
pub mod cor;
pub mod lor;
pub mod ror;
pub mod sor;
pub mod svr;
pub mod uod;
pub mod uoi;

pub const OPERATORS: &[&super::Operator] = &[
    &abs::OPERATOR,
    &aor::OPERATOR,
    &ror::OPERATOR,
    &cor::OPERATOR,
    &sor::OPERATOR,
    &lor::OPERATOR,
    &asr::OPERATOR,
    &uoi::OPERATOR,
    &uod::OPERATOR,
    &svr::OPERATOR,
    &bsr::OPERATOR,
];
