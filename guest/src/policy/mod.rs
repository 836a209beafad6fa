//! From policy files and approvals to the policy in force, its version, and changes to it.

mod approved;
mod class;
mod compare;
mod document;
mod edit;
mod examine;
mod floors;
mod globs;
mod layers;
mod pins;
mod plugins;
mod requirement;
mod role;
mod settings;
mod snapshot;
mod state;
mod yaml;

use std::ops::Range;

use approved::Approved;
pub use compare::compare;
pub use edit::propose;
pub use examine::examine;
pub use requirement::Requirement;
use role::Role;
use snapshot::Snapshot;
use state::State;

use crate::detect::secrets;
use crate::syntax::canonical_json;
use crate::text::first_chars;
pub use crate::types::exported::policies::{
    Approval, ChecklistItem, Class, Concern, Difference, Edit, Examination, Example, File, LayerFile, LayerSummary,
    Overruling, Overview, Pinning, Plan, Refusal, Resolved, Sources, Step, Threshold, Tone, Warning, Weight,
};
use crate::types::imported;
pub use crate::types::imported::settings::{Allowance, Enforcement, Item, Layer, Policy};
use crate::types::names::named;

const LONGEST_REASON: usize = 300;

named!(Item {
    SensitivePath = "step_up.sensitive_path",
    SensitiveSecretAccess = "step_up.sensitive_secret_access",
    UnknownDestination = "step_up.unknown_destination",
    BulkOperation = "step_up.bulk_operation",
    EncodedExfiltration = "step_up.encoded_exfiltration",
    RoleOutOfScope = "step_up.role_out_of_scope",
});

pub fn resolve(sources: &Sources) -> Resolved {
    let state = State::of(sources);
    let (pin, valid_until) = (state.pinning(sources), state.next_end(sources.now));
    let State { snapshot, in_force, warnings, .. } = state;
    let canonical = snapshot.canonical();
    let policy = snapshot.into_policy(&in_force);
    Resolved { version: canonical_json::id(&canonical), canonical, policy, warnings, pin, valid_until }
}

pub fn survey(sources: &Sources) -> Overview {
    State::of(sources).overview(sources)
}

pub fn standing(approvals: &[Approval]) -> Vec<Approval> {
    Approved::fold(approvals).into_approvals()
}

/// A snapshot holds no wording, so the declared rules lack theirs.
pub fn restore(canonical: &str) -> Result<Policy, String> {
    let snapshot = Snapshot::parse(canonical)?;
    let layers = snapshot.layers();
    Ok(snapshot.into_policy(&layers))
}

/// Each is worked out afresh, whatever the snapshot states.
pub fn layer_digests(canonical: &str) -> Result<Vec<(Layer, String)>, String> {
    Ok(Snapshot::parse(canonical)?.layers().into_iter().map(|(layer, settings)| (layer, settings.digest())).collect())
}

pub fn version_under(canonical: &str, engine: String) -> Result<String, String> {
    Ok(Snapshot::parse(canonical)?.version_under(engine))
}

pub fn built_in_roles() -> Vec<imported::settings::Role> {
    Role::names().filter_map(Role::built_in).map(Into::into).collect()
}

pub fn ledger_reason(reason: &str) -> String {
    let mut spans: Vec<Range<usize>> = secrets::credentials(reason)
        .chain(secrets::assigned_values(reason))
        .chain(secrets::encoded_secrets(reason))
        .chain(secrets::weak_tokens(reason))
        .collect();
    spans.sort_by_key(|span| span.start);
    let (mut clean, mut kept_from) = (String::new(), 0);
    for span in spans {
        if let Some(before) = reason.get(kept_from..span.start) {
            clean.extend([before, "[redacted]"]);
        }
        kept_from = kept_from.max(reason.ceil_char_boundary(span.end));
    }
    clean.push_str(&reason[kept_from..]);
    if clean.chars().count() > LONGEST_REASON {
        format!("{}…", first_chars(&clean, LONGEST_REASON - 1))
    } else {
        clean
    }
}

fn warning(concern: Concern, message: impl Into<String>) -> Warning {
    Warning { concern, message: message.into() }
}
