//! The commands by group, for `--help`. clap lists them only as one.

use std::fmt::Write;

use clap::CommandFactory;
use clap::error::ErrorKind;

use super::Cli;

const GROUPS: [(&str, &[&str]); 7] = [
    ("Daily", &["setup", "status", "check", "log", "approve", "allow", "restore"]),
    ("Learning", &["memory", "replay", "tune"]),
    (
        "Policy",
        &["mode", "role", "policy", "policy-file", "enforcement", "review", "prefs", "egress-velocity", "plugins"],
    ),
    ("Audit", &["policy-versions", "policy-history", "audit", "report", "decision-log-prune"]),
    ("Approval", &["password", "2fa", "approvals", "revoke", "taint", "message-tone"]),
    ("Agent", &["doctor", "install-hooks", "uninstall-hooks", "marketplace", "serve", "tools", "hook"]),
    ("Other", &["demo", "session-summary", "completions", "man"]),
];

/// clap hands over a help page as an error. This parses the line again for that page, so that no other pays for the groups.
pub fn regrouped(error: clap::Error) -> clap::Error {
    let is_help = matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand);
    is_help.then(|| grouped(Cli::command()).try_get_matches().err()).flatten().unwrap_or(error)
}

fn grouped(cli: clap::Command) -> clap::Command {
    let (heading, literal) = (cli.get_styles().get_header(), cli.get_styles().get_literal());
    let width = cli.get_subcommands().map(|command| command.get_name().len()).max().unwrap_or(0);
    let mut template = "{about-with-newline}\n{usage-heading} {usage}\n".to_owned();
    for (title, names) in GROUPS {
        write!(template, "\n{heading}{title} commands:{heading:#}\n").ok();
        for command in names.iter().filter_map(|name| cli.find_subcommand(name)) {
            let (name, about) = (command.get_name(), command.get_about().cloned().unwrap_or_default());
            writeln!(template, "  {literal}{name:width$}{literal:#}  {about}").ok();
        }
    }
    write!(template, "\n{heading}Options:{heading:#}\n{{options}}").ok();
    cli.help_template(template)
}
