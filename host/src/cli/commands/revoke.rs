use std::io::Write;

use anyhow::{Result, ensure};

use crate::base::error::UserError;
use crate::cli::Context;
use crate::guard::elevation;

#[derive(clap::Args)]
pub struct Args {
    /// As `doberman status` lists it
    elevation_id: String,
}

pub fn run(Args { elevation_id: id }: &Args, context: &mut Context) -> Result<()> {
    let repository = context.repository()?;
    ensure!(
        elevation::revoke(&repository, id)?,
        UserError::new(format!("no elevation with id {id}")).hint("`doberman status` lists the live ones")
    );
    Ok(writeln!(context.out, "Elevation {id} revoked.")?)
}
