//! Findings for what only the host can know: its own faults, and what plugins say.

use crate::model::verdict::{Reason, Risk, Verdict};
use crate::rules::Finding;
use crate::types::exported::decisions::PluginAnswer;
use crate::types::names::{Named, PLUGIN_RULE};

pub fn unreadable_state(cause: &str) -> Finding {
    let why = format!("Doberman could not use its own state ({cause}).");
    let instead = "The user should run `doberman doctor` in their own terminal.";
    finding("unreadable-state".to_owned(), Verdict::Auth, Reason::RuleError, why, instead)
}

pub fn of_plugin(PluginAnswer { name, wants }: PluginAnswer) -> Finding {
    let rule = format!("{PLUGIN_RULE}{name}");
    match wants {
        Ok(verdict) => finding(
            rule,
            verdict.max(Verdict::Auth),
            Reason::PluginObjection,
            format!("The plugin {name} objects."),
            "",
        ),
        Err(cause) => {
            let why = format!("The plugin {name} could not judge this call: {cause}.");
            let instead = "The user should run `doberman plugins list` in their own terminal.";
            finding(rule, Verdict::Auth, Reason::RuleError, why, instead)
        }
    }
}

/// The risk is no lower than that of a step-up, which this finding replaces.
fn finding(rule: String, verdict: Verdict, code: Reason, why: String, instead: &str) -> Finding {
    Finding { rule, verdict, risk: Risk::High, code: code.name().to_owned(), why, instead: instead.to_owned() }
}
