//! `peaberry merge`

use std::path::PathBuf;

use anyhow::Result;

use super::inject::print_dataset;
use crate::cli::display::{BOLD, Display};
use crate::cli::options::Options;
use crate::cli::summary::{conclude, print_location, print_summary};
use crate::fault::usage;
use crate::{inject, report};

pub fn merge(options: Options, folders: &[PathBuf]) -> Result<u8> {
    let (options, display) = (options.configured()?, Display::new());
    if folders.iter().any(|it| inject::is_dataset(it)) {
        let folder =
            options.out.ok_or_else(|| usage!("name a new folder for the data set with --out"))?;
        return print_dataset(&inject::merge(folders, &folder)?, &folder, &display).map(|()| 0);
    }
    let usual = || options.build().map(|it| it.usual_build_directory().join("peaberry")).ok();
    let folder = options.out.clone().or_else(usual);
    let folder =
        folder.ok_or_else(|| usage!("name the folder for the merged reports with --out"))?;
    let report = report::merge(folders, &folder)?;
    display.clear();

    let out = &mut anstream::stdout().lock();
    print_summary(out, &report)?;
    print_location(
        out,
        &format!("{BOLD}Report{BOLD:#}     "),
        &folder.join(crate::report::page::NAME),
        &display,
    )?;
    Ok(conclude(&report, &options))
}
