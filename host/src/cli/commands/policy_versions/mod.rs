mod diff;
mod list;
mod show;
mod timeline;
mod verify;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use schemars::JsonSchema;

use super::install_hooks;
use super::schemas::VERSION_ID;
use crate::base::stamp::Stamp;
use crate::state::Repository;

#[derive(clap::Args)]
pub struct Args {
    /// Print the snapshot with this id, or with one that starts with these 8 or more hex digits
    #[arg(long, value_name = "ID", group = "view")]
    show: Option<String>,

    /// Check every version, row and seal, and that the policy on disk is the last recorded
    #[arg(long, conflicts_with_all = ["timeline", "at", "diff"])]
    verify: bool,

    /// List every interval, with its origin and its ledger rows
    #[arg(long, group = "view")]
    timeline: bool,

    /// Print the id of the version in force at this ISO-8601 time
    #[arg(long, value_name = "TIME", group = "view", value_parser = time)]
    at: Option<Stamp>,

    /// Compare two versions field by field
    #[arg(long, value_name = "ID", num_args = 2, group = "view", action = clap::ArgAction::Set)]
    diff: Vec<String>,

    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "each view prints its own case")]
pub enum Report<'a> {
    /// The listing.
    Listing(Vec<list::Version<'a>>),
    /// `--show`
    Snapshot {
        #[schemars(extend("oneOf" = [
            {"$ref": "policy-snapshot.v1.json"}, {"$ref": "policy-snapshot.v2.json"}, {"$ref": "policy-snapshot.v3.json"}
        ]))]
        snapshot: serde_json::Value,
        #[schemars(pattern(VERSION_ID))]
        version: &'a str,
    },
    Verification(verify::Outcome<'a>),
    /// `--timeline`
    Timeline(Vec<timeline::Span<'a>>),
    Moment(timeline::Moment),
    Differences(diff::Report<'a>),
}

pub fn run(args: &Args, repository: &Repository, out: &mut impl Write) -> Result<ExitCode> {
    let json = args.json;
    if args.verify {
        install_hooks::warn_of_missing(repository);
    } else if args.timeline {
        install_hooks::note_missing(repository);
    }
    match (&args.show, args.at, &args.diff[..]) {
        (Some(id), ..) => show::run(id, json, repository, out)?,
        (_, Some(time), _) => timeline::at(time, json, repository, out)?,
        (.., [from, to]) => diff::run(from, to, json, repository, out)?,
        _ if args.verify => return verify::run(json, repository, out),
        _ if args.timeline => timeline::run(json, repository, out)?,
        _ => list::run(json, repository, out)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn time(text: &str) -> Result<Stamp, &'static str> {
    text.parse().map_err(|_| "give an ISO-8601 time, such as 2026-06-09T14:30:00Z")
}

/// An id as listings show it.
fn short(id: &str) -> &str {
    id.get(..16).unwrap_or(id)
}
