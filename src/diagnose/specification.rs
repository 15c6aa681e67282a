//! The full test specification of a mutant: its conditions, and inputs that have been seen to meet them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Contrast;
use super::conditions::{infection, reach};
use super::replay::Confirmed;
use crate::operators::Edit;
use crate::solve::Derived;
use crate::syntax::Node;

/// Parameters and fields, each with a Java expression.
pub type Values = BTreeMap<String, String>;

/// Each condition is a Java expression, and takes those before it for granted.
#[derive(Serialize, Deserialize, JsonSchema, Clone)]
pub struct Specification {
    pub reach: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub infect: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub propagate: Option<String>,
    /// Whether the conditions are exact, and speak of the method's inputs. If not, they speak of
    /// the variables as they are at each place, and reaching may take more than `reach` says.
    #[serde(default)]
    pub over_inputs: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weak_input: Option<Values>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strong_input: Option<Values>,
    /// What the strong input shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<Contrast>,
    /// Why the solver gave no more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<String>,
}

impl Specification {
    pub(super) fn new(node: Node, edit: &Edit, derived: Derived, confirmed: Confirmed) -> Self {
        let was_refuted = derived.strong.is_some() && confirmed.strong.is_none();
        let strong_input = derived.strong.filter(|_| !was_refuted).map(|it| it.values);
        let exact = derived.reach.filter(|_| derived.infect.is_some());
        let over_inputs = exact.is_some();
        Self {
            reach: exact.unwrap_or_else(|| reach(node)),
            infect: if over_inputs { derived.infect } else { infection(node, edit) },
            propagate: derived.propagate,
            over_inputs,
            weak_input: derived
                .weak
                .filter(|_| confirmed.weak)
                .map(|it| it.values)
                .or(strong_input.clone()),
            strong_input,
            effect: confirmed.strong,
            obstacle: derived
                .obstacle
                .or(was_refuted.then(|| "a JVM did not confirm the input that it found".into())),
        }
    }
}
