use std::io::Write;
use std::path::{self, PathBuf};

use anyhow::Result;

use crate::agents::{self, install};
use crate::cli::Context;
use crate::os;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write, which must stay where it is
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(args: &Args, context: &mut Context) -> Result<()> {
    for (agent, packaging) in agents::ALL.into_iter().filter_map(|agent| Some((agent, agent.packaging()?))) {
        let (name, title) = (agent.about().name, agent.about().title);
        let folder = path::absolute(args.out.join(name))?;
        install::marketplace::write(agent, &packaging, &folder)?;
        let word = os::shell_word(&folder).unwrap_or_else(|| format!("\"{}\"", folder.display()));
        writeln!(context.out, "For {title}, run:")?;
        for command in packaging.commands {
            writeln!(context.out, "  {name} {}", command.replace("FOLDER", &word))?;
        }
    }
    Ok(())
}
