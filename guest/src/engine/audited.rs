//! The engine as an audit sees it, which may import neither it nor the policy.

use super::basis::Basis;
use super::decide::decide;
use crate::audit::{Engine, Requirement, Shortfalls};
use crate::policy::{self, Enforcement};
use crate::syntax::canonical_json;
use crate::types::names::Named;

const FEWEST_DIGITS: usize = 8;
/// The kinds of id.
const VERSION: &str = "pv1";
const LAYER: &str = "pl1";

/// `name` is what this engine's snapshots call it, which only its build knows.
pub fn engine(name: String) -> Engine {
    Engine {
        name,
        restore: policy::restore,
        recompute: |evidence, policy| Some(decide(&Basis::read(evidence)?, policy)),
        compare: policy::compare,
        require,
    }
}

fn require(requirement: &Requirement, since: f64) -> Result<Shortfalls, String> {
    match requirement {
        Requirement::Id(id) => require_id(&id.to_ascii_lowercase()),
        Requirement::Policy(file) => {
            let required = policy::Requirement::parse(file).map_err(|why| format!("--require: {why}"))?;
            Ok(Box::new(move |canonical| required.shortfalls(canonical, since)))
        }
    }
}

fn require_id(id: &str) -> Result<Shortfalls, String> {
    let (kind, digits) = id.split_once(':').unwrap_or((VERSION, id));
    let is_hex = (FEWEST_DIGITS..=64).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    let start = format!("{kind}:{digits}");
    match kind {
        VERSION if is_hex => Ok(Box::new(move |canonical| {
            let is_other = !canonical_json::id(canonical).starts_with(&start);
            Ok(Vec::from_iter(is_other.then(|| "it is another version".to_owned())))
        })),
        LAYER if is_hex => Ok(Box::new(move |canonical| {
            let lacks_layer = !policy::layer_digests(canonical)?.iter().any(|(_, digest)| digest.starts_with(&start));
            let dial = Some(policy::restore(canonical)?.enforcement).filter(|&state| state != Enforcement::Enforce);
            let lacking = lacks_layer.then(|| "no layer has that digest".to_owned());
            Ok(lacking.into_iter().chain(dial.map(|state| format!("enforcement is {}", state.name()))).collect())
        })),
        _ => Err(format!("an id is {FEWEST_DIGITS} to 64 hex digits, after `{VERSION}:` or, for a layer, `{LAYER}:`")),
    }
}
