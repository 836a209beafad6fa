use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};

use crate::base::stamp::Stamp;
use crate::inspect::audit::files::{self, Question, Requirement};
use crate::os::small_file;

#[derive(clap::Args)]
pub struct Args {
    /// Files from `doberman audit export`, in any order
    #[arg(value_name = "EXPORT", required = true)]
    exports: Vec<PathBuf>,

    #[command(flatten)]
    asked: Asked,

    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

/// What is asked of the arguments named `exports`.
#[derive(clap::Args)]
pub struct Asked {
    /// The start of the period [default: each checkout's first record]
    #[arg(long, value_name = "TIME", value_parser = time, requires = "exports")]
    from: Option<String>,

    /// The end of the period [default: each checkout's newest export]
    #[arg(long, value_name = "TIME", value_parser = time, requires = "exports")]
    to: Option<String>,

    /// The version, the layer or the policy file that must have held throughout
    #[arg(long, value_name = "ID|POLICY_FILE", requires = "exports")]
    require: Option<PathBuf>,

    /// A public key that may have signed; give it once for each [default: any]
    #[arg(long = "key", value_name = "PUBLIC", value_parser = super::public_key, requires = "exports")]
    keys: Vec<String>,
}

impl Asked {
    pub fn question(&self) -> Result<Question> {
        let required = self.require.as_deref().map(requirement).transpose()?;
        Ok(Question { signers: self.keys.clone(), since: self.from.clone(), until: self.to.clone(), required })
    }
}

fn time(text: &str) -> Result<String, &'static str> {
    text.parse::<Stamp>()
        .map(|time| time.to_string())
        .map_err(|_| "give a time such as 2026-03-01 or 2026-03-01T10:00Z")
}

fn requirement(given: &Path) -> Result<Requirement> {
    let is_id =
        |text: &&str| text.rsplit(':').next().is_some_and(|digits| digits.bytes().all(|it| it.is_ascii_hexdigit()));
    if let Some(id) = given.to_str().filter(is_id).filter(|_| !given.exists()) {
        return Ok(Requirement::Id(id.to_owned()));
    }
    Ok(Requirement::Policy(small_file::read(given).with_context(|| format!("could not read {}", given.display()))?))
}

pub fn run(args: Args, out: &mut impl Write) -> Result<ExitCode> {
    let reply = files::query(&args.exports, &args.asked.question()?)?;
    let lines = if args.json { vec![reply.json] } else { reply.lines };
    lines.iter().try_for_each(|line| writeln!(out, "{line}"))?;
    Ok(ExitCode::from(u8::from(!reply.passes)))
}
