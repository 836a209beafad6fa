use std::io::Write;

use anyhow::Result;

use crate::base::names::Named;
use crate::cli::ui::arguments::exactly;
use crate::cli::ui::settings::{Shown, change};
use crate::policy::{Edit, Tone};
use crate::state::Repository;

#[derive(clap::Args)]
pub struct Args {
    /// human or technical
    #[arg(value_parser = exactly::<Tone>)]
    tone: Option<Tone>,
}

pub fn run(args: &Args, repository: &Repository, out: &mut impl Write) -> Result<()> {
    let Some(tone) = args.tone else {
        return Ok(writeln!(out, "{}", Shown::load(repository)?.overview.tone.name())?);
    };
    change(repository, Edit::Tone(tone), "doberman message-tone CLI")?;
    Ok(writeln!(out, "message tone set to {}", tone.name())?)
}
