//! `peaberry operators`, which also writes the manual's page.

use std::io::Write;

use anyhow::Result;

use crate::cli::display::BOLD;
use crate::operators::{self, EXAMPLE_METHOD, Operator, Selection, Set};

pub fn operators(name: Option<&str>, markdown: bool) -> Result<()> {
    let out = &mut anstream::stdout().lock();
    if markdown {
        return Ok(page(out)?);
    }
    if let Some(name) = name {
        for operator in Selection::parse(&[name])?.operators {
            writeln!(
                out,
                "{BOLD}{}{BOLD:#} ({})\n{}\n\n{}",
                operator.name,
                membership(operator),
                operator.summary,
                example(operator)
            )?;
        }
        return Ok(writeln!(out, "Examples are statements of `{EXAMPLE_METHOD}`.")?);
    }
    writeln!(out, "{BOLD}Sets{BOLD:#}")?;
    Set::EACH.iter().try_for_each(|set| writeln!(out, "  {:<22}{}", set.name(), set.purpose()))?;
    writeln!(out, "\n{BOLD}Operators{BOLD:#}")?;
    for operator in operators::all() {
        let first_sentence =
            operator.summary.split(". ").next().unwrap_or_default().trim_end_matches('.');
        writeln!(out, "  {:<22}{first_sentence} ({})", operator.name, membership(operator))?;
    }
    Ok(writeln!(
        out,
        "\n`peaberry operators NAME` shows an example. Choose with --operators, as in `--operators textbook,-ABS`."
    )?)
}

fn membership(operator: &Operator) -> String {
    let sets = operator.sets.iter().map(|set| set.name()).collect::<Vec<_>>().join(", ");
    if operator.strong { format!("{sets}; strong") } else { sets }
}

fn example(operator: &Operator) -> String {
    let mutants: String = operator.mutants.iter().map(|it| format!("+ {it}\n")).collect();
    format!("- {}\n{mutants}", operator.example)
}

fn page(out: &mut dyn Write) -> std::io::Result<()> {
    writeln!(
        out,
        "# Operators\n\n<!-- Written by `peaberry operators --markdown`. Edit the operators' own files. -->\n\n| Set | Holds | Operators |\n|---|---|---|"
    )?;
    for set in Set::EACH {
        let names: Vec<_> = set
            .operators()
            .filter(|_| set != Set::All)
            .map(|it| format!("[{}](#{})", it.name, it.name.to_lowercase()))
            .collect();
        writeln!(out, "| `{}` | {} | {} |", set.name(), set.purpose(), names.join(", "))?;
    }
    writeln!(
        out,
        "\nEach example shows statements of `{EXAMPLE_METHOD}`, then every mutant that the operator makes of them."
    )?;
    writeln!(
        out,
        "A strong operator may cut a data dependency; `--no-strong` leaves out the mutants that only such operators of `faults` make."
    )?;
    operators::all().try_for_each(|it| {
        writeln!(
            out,
            "\n## {}\n\n{} Sets: {}.\n\n```diff\n{}```",
            it.name,
            it.summary,
            membership(it),
            example(it)
        )
    })
}
