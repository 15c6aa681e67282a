//! A proof of equivalence, in a sentence.

use super::conditions::infection;
use crate::mutant::Mutants;
use crate::solve::Proof;

pub fn of(mutants: &Mutants, index: usize, proof: &Proof) -> String {
    let mutant = &mutants.all[index];
    let node = mutants.node(mutant);
    let is_comparison = node.binary_op().is_some_and(|it| it.is_comparison());
    let when = infection(node, &mutant.edit)
        .filter(|it| is_comparison && !matches!(&**it, "true" | "false"));
    match (proof, when) {
        (Proof::Unreachable, _) => "No input reaches this code.".into(),
        (Proof::NeverInfects(reasons), _) if reasons.is_empty() => {
            "Both versions give the same result, with the same effects, for all values that get here.".into()
        }
        (Proof::NeverInfects(reasons), Some(when)) => format!(
            "The versions differ only if `{when}`, which cannot be: {}.",
            reasons.join(", and ")
        ),
        (Proof::NeverInfects(reasons), None) => {
            format!("Both versions do the same here: {}.", reasons.join(", and "))
        }
        (Proof::Unused, _) => {
            "Nothing that the code returns, throws or stores depends on what is changed.".into()
        }
        (Proof::Masked, when) => {
            let when = when.map_or("The versions can differ here".into(), |it| {
                format!("The versions differ only if `{it}`")
            });
            format!("{when}, and then the code still returns, throws and stores the same.")
        }
    }
}
