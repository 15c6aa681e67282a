//! `peaberry man`: the manual pages, made from the same text as `--help`.

use std::path::Path;

use anyhow::Result;
use clap::CommandFactory;

use crate::cli::Arguments;
use crate::fault::usage;

pub fn man(out: Option<&Path>) -> Result<()> {
    let command = Arguments::command().disable_help_subcommand(true);
    let Some(folder) = out else {
        return Ok(clap_mangen::Man::new(command).render(&mut std::io::stdout().lock())?);
    };
    let written =
        std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(command, folder));
    written.map_err(|error| {
        usage!("cannot write to {}: {error}. Choose another folder with --out", folder.display())
    })
}
