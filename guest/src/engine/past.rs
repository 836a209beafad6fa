//! Which calls from the past may teach a baseline, and what they teach.

use bumpalo::Bump;
use serde_json::{Value as Json, json};

use crate::analysis::View;
use crate::analysis::call::{Call, Dialect, Oversight, Request};
use crate::detect::secrets::is_strong;
use crate::detect::storable::storable;
use crate::engine::assess::Assessor;
use crate::learn::baseline::BatchWriter;
use crate::learn::classify::{Classifier, escapes};
use crate::learn::shapes::recorded::{Shaper, with_note};
use crate::learn::{shapes, trace};
use crate::model::action::{Action, ActionType, Algebra, Observation, Origin, Reversibility};
use crate::model::address::Address;
use crate::model::files;
use crate::model::fingerprint::NoKey;
use crate::model::verdict::Reason;
use crate::rules::operations::is_judged;
pub use crate::types::exported::pasts::{Fate, Logged, Past, Screened};
use crate::types::names::Named;

/// The codes of a step-up. A person's approval of one says that the call was fine.
const SUBJECTIVE: [Reason; 6] = [
    Reason::UnusualForDeployment,
    Reason::UnusualForWorkflow,
    Reason::ConfidentialitySensitiveDestination,
    Reason::IrreversibleHighBlast,
    Reason::UnclassifiedAction,
    Reason::UnfamiliarOperation,
];
/// More than any key that a call can give.
const LONGEST_KEY: usize = 8192;
/// Few enough for their effects to stay in the processor's cache.
const JUDGED_TOGETHER: usize = 32;

type Lesson = Result<(ActionType, Observation), Fate>;

pub fn screen(pasts: &[Past], assessor: Assessor, with_rows: bool) -> Result<Screened, NoKey> {
    let role = storable(assessor.key, assessor.policy.role_name())?;
    let (mut fates, mut batch, mut rows) = (Vec::new(), BatchWriter::default(), String::new());
    let classifier = &mut Classifier::new(assessor.key);
    let mut shaper = with_rows.then(|| Shaper::new(assessor.key, is_judged));
    let (calls, numbers) = distinct_calls(pasts);
    let lessons = of_calls(&calls, assessor, classifier)?;
    for ((line, past), number) in (1..).zip(pasts).zip(numbers) {
        let lesson = match past {
            Past::Call(_) | Past::Counted(_) => &lessons[number],
            Past::Logged(row) => &of_logged(row, &role, assessor, classifier)?,
        };
        if let Ok((action_type, observation)) = lesson {
            match past {
                Past::Counted(_) => {
                    batch.push_observation(line, &Observation { only_shapes: true, ..observation.clone() })
                }
                _ => batch.push_observation(line, observation),
            }
            if let Some(shaper) = &mut shaper {
                let row = with_shapes(trace_row(*action_type, observation, past), observation, past, assessor, shaper)?;
                rows += &format!("{row}\n");
            }
        }
        fates.push(lesson.as_ref().err().copied().unwrap_or(Fate::Taught));
    }
    Ok(Screened { fates, role, batch: batch.finish().1, rows })
}

/// Each call once, and for each of `pasts` that is a call, its number among them. They are sorted, since like calls run
/// the same code, and that for all kinds outgrows a processor's caches.
fn distinct_calls(pasts: &[Past]) -> (Vec<&Call>, Vec<usize>) {
    let calls = pasts.iter().enumerate().filter_map(|(place, past)| match past {
        Past::Call(call) | Past::Counted(call) => Some((place, call)),
        Past::Logged(_) => None,
    });
    let mut sorted: Vec<(usize, &Call)> = calls.collect();
    sorted.sort_unstable_by_key(|(_, call)| (&call.tool, &call.arguments));
    let (mut calls, mut numbers) = (Vec::new(), vec![0; pasts.len()]);
    for (place, call) in sorted {
        if calls.last() != Some(&call) {
            calls.push(call);
        }
        numbers[place] = calls.len() - 1;
    }
    (calls, numbers)
}

fn of_calls(calls: &[&Call], assessor: Assessor, classifier: &mut Classifier) -> Result<Vec<Lesson>, NoKey> {
    let mut lessons = Vec::with_capacity(calls.len());
    for calls in calls.chunks(JUDGED_TOGETHER) {
        lessons.extend(assessor.if_they_pass(calls, classifier)?.into_iter().map(|found| found.ok_or(Fate::Stopped)));
    }
    Ok(lessons)
}

/// With no arguments to judge, the logged verdict stands, and the rules look again at the path class.
fn of_logged(row: &Logged, role: &str, assessor: Assessor, classifier: &mut Classifier) -> Result<Lesson, NoKey> {
    let Some(action_type) = ActionType::parse(&row.action_type) else {
        return Ok(Err(Fate::Unusable));
    };
    if !row.codes.iter().all(|code| Reason::parse(code).is_some_and(|reason| SUBJECTIVE.contains(&reason))) {
        return Ok(Err(Fate::Stopped));
    }
    let root = &assessor.site.root;
    let class = row
        .path_class
        .as_deref()
        .filter(|class| action_type.is_file() && !class.is_empty() && !class.starts_with("hmac:"));
    // The Python release's hooks log absolute folders.
    let class = class.map(|class| files::below(class, root).unwrap_or(class)).filter(|class| !escapes(class));
    let tool_name = neutral_tool(action_type);
    if let Some(class) = class {
        let arguments = json!({ "path": class.replace('*', "file") }).to_string();
        let call = Call {
            tool: tool_name.to_owned(),
            arguments,
            cwd: root.clone(),
            shell: Dialect::Posix,
            oversight: Oversight::FULL,
        };
        if assessor.if_they_pass(&[&call], classifier)?.iter().any(Option::is_none) {
            return Ok(Err(Fate::Stopped));
        }
    }
    if !row.feature_keys.is_empty() {
        return Ok(of_keys(&row.feature_keys, role)
            .map(|observation| (action_type, observation))
            .ok_or(Fate::Unusable));
    }
    let origin = Origin::Trace { reversibility: Reversibility::Medium, algebra: None };
    let action = Action { role, action_type, tool_name, target: class, destination: None, target_count: None, origin };
    Ok(Ok((action_type, classifier.classify(&action)?.into())))
}

fn neutral_tool(action_type: ActionType) -> &'static str {
    match action_type {
        ActionType::FileRead => "fs_read",
        ActionType::FileWrite => "fs_write",
        ActionType::FileDelete => "fs_delete",
        ActionType::ShellExec => "run_command",
        ActionType::NetworkRequest => "http_request",
        other => other.name(),
    }
}

/// The keys come from a file, so they are checked like any other input.
fn of_keys(keys: &[String], role: &str) -> Option<Observation> {
    fn class<T: Named>(keys: &[String], prefix: &str) -> Option<T> {
        keys.iter().find_map(|key| T::parse(key.strip_prefix(prefix)?))
    }
    let key = |prefix: &str| keys.iter().find(|key| key.starts_with(prefix)).cloned();
    keys.iter().all(|key| key.len() <= LONGEST_KEY && !is_strong(key)).then_some(())?;
    Some(Observation {
        role: role.to_owned(),
        algebra: Algebra {
            capability: class(keys, "capability:")?,
            target_class: class(keys, "target:")?,
            destination_class: class(keys, "dest:")?,
            blast_radius: class(keys, "blast:")?,
            ..Algebra::default()
        },
        reversibility: Reversibility::Medium,
        tool_key: key("tool:")?,
        target_key: key("path_class:").or_else(|| key("command:")),
        destination_key: key("destination:hmac:"),
        volume: 1,
        shapes: Vec::new(),
        only_shapes: false,
    })
}

/// A row that teaches the same keys, less those that only a fingerprint could name.
fn trace_row(action_type: ActionType, observation: &Observation, past: &Past) -> Json {
    let Observation { role, algebra, .. } = observation;
    let value = |key: &str| key.split_once(':').map(|(_, value)| value.to_owned());
    let is_shareable =
        |target: &String| !target.starts_with("hmac:") && !escapes(target) && target.len() <= trace::LONGEST_NAME;
    let tool_name =
        value(&observation.tool_key).filter(|name| !name.trim().is_empty() && name.len() <= trace::LONGEST_NAME);
    let mut row = json!({
        "verdict": "PASS",
        "agent_role": role,
        "action_type": action_type.name(),
        "tool_name": tool_name.as_deref().unwrap_or(neutral_tool(action_type)),
        "target": observation.target_key.as_deref().and_then(value).filter(is_shareable),
        "external_destination": observation.destination_key.as_ref().and_then(|_| host(past)),
        "reversibility": observation.reversibility.name(),
        "target_count": (observation.volume > 1).then_some(observation.volume),
        "algebra": {
            "capability": algebra.capability.name(),
            "target_class": algebra.target_class.name(),
            "destination_class": algebra.destination_class.name(),
            "blast_radius": algebra.blast_radius.name(),
            "provenance": algebra.provenance.name(),
            "classification_confidence": algebra.confidence,
        },
    });
    row.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    row
}

/// Adds a note to the target of a row that would not teach exactly the call's shapes as it stands.
fn with_shapes(
    mut row: Json,
    observation: &Observation,
    past: &Past,
    assessor: Assessor,
    shaper: &mut Shaper,
) -> Result<Json, NoKey> {
    let (line, arena, mut classifier) = (row.to_string(), Bump::new(), Classifier::new(assessor.key));
    let Ok(Some(action)) = trace::parse(&line, &arena) else {
        return Ok(row);
    };
    if action.action_type.is_file() || trace::features(action, &mut classifier, shaper)?.shapes == observation.shapes {
        return Ok(row);
    }
    // The observation has only the fingerprints of hosts, which no other key could match.
    let in_clear = match past {
        Past::Call(call) | Past::Counted(call) => {
            shapes::of(&Request::new(call).effects(assessor.site, false, View::default()), is_judged)
        }
        Past::Logged(_) => Vec::new(),
    };
    row["target"] = with_note(action.target, &in_clear).into();
    Ok(row)
}

/// The host of a call's URL. A mailbox or a channel names people, so it is never written out.
fn host(past: &Past) -> Option<String> {
    let Past::Call(call) = past else {
        return None;
    };
    let request = Request::new(call);
    let address =
        request.recipients().next().filter(|(key, _)| *key == "url").and_then(|(_, url)| Address::parse(url))?;
    address.mailbox.is_none().then_some(address.host)
}
