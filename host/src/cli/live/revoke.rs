use std::io::Write;

use anyhow::{Result, ensure};
use doberman::error::UserError;
use doberman::store::{Store, elevations};

use crate::Context;

#[derive(clap::Args)]
pub struct Args {
    /// As `doberman status` lists it
    elevation_id: String,
}

pub fn run(Args { elevation_id: id }: &Args, context: &mut Context) -> Result<()> {
    let repository = context.repository()?;
    let has_store = Store::read(&repository, |_| Ok(()))?.is_some();
    ensure!(
        has_store && Store::open(&repository)?.write(|db| elevations::revoke(db, id))?,
        UserError::new(format!("no elevation with id {id}")).hint("`doberman status` lists the live ones")
    );
    Ok(writeln!(context.out, "Elevation {id} revoked.")?)
}
