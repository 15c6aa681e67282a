//! The edits that operators are made of, each written once.

mod code;
mod expression;
mod returns;
mod statement;
mod variable;

pub use code::Code;
pub use expression::{
    apply, assign_with, flip_step, keep, negate, swap_operator, to_boolean, unwrap, within_family,
};
pub use returns::returned;
pub use statement::{bomb, delete, empty, run_once};
pub use variable::other_variables;
