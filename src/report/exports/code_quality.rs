//! GitLab's Code Quality report: a finding for each survivor.

use std::io::Write;

use anyhow::Result;
use serde::{Serialize, Serializer};

use crate::execute::Verdict;
use crate::report::{Report, Sources};

#[derive(Serialize)]
struct Finding {
    description: String,
    check_name: String,
    fingerprint: String,
    severity: &'static str,
    location: Location,
}

#[derive(Serialize)]
struct Location {
    path: String,
    lines: Lines,
}

#[derive(Serialize)]
struct Lines {
    begin: usize,
    end: usize,
}

pub fn write(out: &mut dyn Write, report: &Report, _: &Sources) -> Result<()> {
    let findings = report.having(Verdict::Survived).map(|entry| Finding {
        description: super::message(entry),
        check_name: format!("peaberry/{}", super::operator(entry)),
        fingerprint: super::fingerprint(report, entry),
        severity: "minor",
        location: Location {
            path: super::path(report, entry),
            lines: Lines { begin: entry.line, end: entry.end_line },
        },
    });
    Ok(serde_json::Serializer::new(out).collect_seq(findings)?)
}
