//! Findings for what only the host can know: its own faults, and what plugins say.

use crate::model::verdict::{Reason, Risk, Verdict};
use crate::rules::Finding;
pub use crate::types::exported::decisions::Circumstance;
use crate::types::names::Named;

/// It never passes.
pub fn finding_for(circumstance: Circumstance) -> Finding {
    let (rule, verdict, code, why, instead) = match circumstance {
        Circumstance::UnreadableState(cause) => (
            "unreadable-state".to_owned(),
            Verdict::Auth,
            Reason::RuleError,
            format!("Doberman could not use its own state ({cause})."),
            "The user should run `doberman doctor` in their own terminal.",
        ),
        Circumstance::PluginObjects((name, verdict)) => (
            format!("plugin:{name}"),
            verdict.max(Verdict::Auth),
            Reason::PluginObjection,
            format!("The plugin {name} objects."),
            "",
        ),
        Circumstance::PluginFails((name, cause)) => (
            format!("plugin:{name}"),
            Verdict::Auth,
            Reason::RuleError,
            format!("The plugin {name} could not judge this call: {cause}."),
            "The user should run `doberman plugins list` in their own terminal.",
        ),
    };
    // The risk is no lower than that of a step-up, which this finding replaces.
    Finding { rule, verdict, risk: Risk::High, code: code.name().to_owned(), why, instead: instead.to_owned() }
}
