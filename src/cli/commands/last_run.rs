//! The run that other commands go on from, which is made anew if it is missing or stale.

use anyhow::Result;

use crate::cli::choice::Choice;
use crate::cli::options::Options;
use crate::cli::session::{Session, report_before_build};
use crate::mutant::Mutants;
use crate::progress::Progress;
use crate::report::Report;

pub struct LastRun {
    pub session: Session,
    /// The run's own, but for those on the command line.
    pub options: Options,
    /// In the order of the report's.
    pub mutants: Mutants,
    pub report: Report,
}

impl LastRun {
    pub fn open(given: &Options) -> Result<Self> {
        let configured = given.clone().resolve()?;
        let with_options_of = |last: &Option<Report>| match last {
            Some(last) => configured.continuing(&last.options, given),
            None => Ok(configured.clone()),
        };
        let session = Session::open(&with_options_of(&report_before_build(&configured)?)?, true)?;
        let last = Report::load(&session.out)?;
        let options = with_options_of(&last)?;
        let (mutants, listing) = Choice::of(&options)?.make(&session)?;
        let is_current = |it: &Report| {
            it.fingerprint == listing.fingerprint
                && it.options == listing.options
                && it.mutants.iter().map(|it| &it.id).eq(mutants.all.iter().map(|it| &it.id))
        };
        let report = match last.filter(is_current) {
            Some(report) => report,
            None => {
                session
                    .display
                    .warn("there is no run of the project as it is now, so one comes first");
                super::run::test_and_save(&session, &options, &mutants, listing)?.0
            }
        };
        Ok(Self { session, options, mutants, report })
    }
}
