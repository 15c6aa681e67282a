//! Bomb statement replacement.

use crate::operators::rewrite::bomb;
use crate::operators::{Edit, Operator, Set};
use crate::syntax::Node;

pub const OPERATOR: Operator = Operator {
    name: "BSR",
    sets: &[Set::Textbook],
    strong: false,
    summary: "Puts a bomb, which throws when reached, before each statement.",
    example: "a++;",
    mutants: &[r#"if (true) throw new Error("Bomb"); a++;"#],
    mutate,
};

fn mutate(node: Node) -> Option<Vec<Edit>> {
    Some(vec![bomb(node)?])
}
