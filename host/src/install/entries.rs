//! Our entries in an agent's settings.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::agents::Agent;
use crate::agents::json::Object;

/// What marks a command as ours, whichever release wrote it.
const MARKS: [&str; 3] = ["doberman hook ", "doberman session-summary", "doberman dashboard"];

pub struct Entry {
    pub event: &'static str,
    /// It decides whether a call runs.
    pub gates: bool,
    matcher: Option<&'static str>,
    hook: Value,
}

/// `program` is a shell word that ends in `doberman`.
pub fn entries(agent: Agent, program: &str) -> Vec<Entry> {
    let entry = |event, gates, matcher, arguments: &str, settings: Value| {
        let mut hook = Object::new();
        if agent != Agent::Cursor {
            hook.insert("type".into(), "command".into());
        }
        hook.insert("command".into(), format!("{program} {arguments}").into());
        hook.extend(settings.as_object().cloned().unwrap_or_default());
        Entry { event, gates, matcher, hook: hook.into() }
    };
    match agent {
        Agent::ClaudeCode => vec![
            entry("PreToolUse", true, Some("*"), "hook pre", json!({ "timeout": 660, "onFailure": "block" })),
            entry("PostToolUse", false, Some("*"), "hook post", json!({ "timeout": 660 })),
            entry("PostToolUseFailure", false, Some("*"), "hook post", json!({ "timeout": 660 })),
            entry("SessionStart", false, None, "session-summary", json!({})),
        ],
        // Codex trusts an entry by its hash, so the first is exactly what the Python release wrote.
        Agent::Codex => vec![
            entry("PreToolUse", true, Some(".*"), "hook codex-pre", json!({})),
            entry("PostToolUse", false, Some(".*"), "hook codex-post", json!({})),
        ],
        Agent::Cursor => {
            let gating = ["preToolUse", "beforeShellExecution", "beforeMCPExecution", "beforeReadFile"];
            let events = gating.into_iter().chain(["postToolUse", "postToolUseFailure", "sessionStart"]);
            let each = |event| {
                let gates = gating.contains(&event);
                let timeout = if event == "sessionStart" { 10 } else { 330 };
                entry(event, gates, None, "hook cursor", json!({ "timeout": timeout, "failClosed": gates }))
            };
            events.map(each).collect()
        }
        Agent::Gemini => [("BeforeTool", true), ("AfterTool", false)]
            .map(|(event, gates)| {
                entry(event, gates, Some(".*"), "hook gemini", json!({ "name": "doberman", "timeout": 660_000 }))
            })
            .into(),
    }
}

/// One of our hooks, as found in the settings.
pub struct Found<'a> {
    pub event: &'a str,
    matcher: Option<&'a str>,
    pub hook: &'a Value,
}

impl Found<'_> {
    pub fn is(&self, entry: &Entry) -> bool {
        self.event == entry.event && self.matcher == entry.matcher && *self.hook == entry.hook
    }

    /// The shell word that starts the command.
    pub fn program(&self) -> &str {
        let command = self.hook["command"].as_str().unwrap_or_default();
        let start = MARKS.iter().filter_map(|mark| command.rfind(mark)).max().unwrap_or_default();
        &command[..start + "doberman".len()]
    }
}

pub fn find(settings: &Object) -> Vec<Found<'_>> {
    let mut found = Vec::new();
    for (event, groups) in settings.get("hooks").and_then(Value::as_object).into_iter().flatten() {
        for group in groups.as_array().into_iter().flatten() {
            // Cursor lists hooks with no group around them.
            let hooks = group["hooks"].as_array().map_or(std::slice::from_ref(group), Vec::as_slice);
            let ours = hooks.iter().filter(|hook| is_ours(hook));
            found.extend(ours.map(|hook| Found { event, matcher: group["matcher"].as_str(), hook }));
        }
    }
    found
}

/// Makes `wanted` our only hooks. One that is already right stays where it is, as does all that is not ours.
pub fn set(settings: &mut Object, agent: Agent, wanted: &[Entry]) -> Result<()> {
    let mut missing: Vec<&Entry> = wanted.iter().collect();
    if agent == Agent::Cursor && !wanted.is_empty() {
        settings.entry("version").or_insert(1.into());
    }
    let had_hooks = settings.get("hooks").and_then(Value::as_object).map(|events| !events.is_empty());
    let events = settings.entry("hooks").or_insert(json!({})).as_object_mut().context("`hooks` is not an object")?;
    events.retain(|event, groups| {
        retain_in(groups, |group| {
            let matcher = group["matcher"].as_str().map(str::to_owned);
            let mut keep = |hook: &mut Value| {
                let found = Found { event, matcher: matcher.as_deref(), hook };
                !is_ours(hook)
                    || missing.iter().position(|entry| found.is(entry)).map(|right| missing.remove(right)).is_some()
            };
            match group.get_mut("hooks") {
                Some(hooks) => retain_in(hooks, keep),
                None => keep(group),
            }
        })
    });
    for entry in missing {
        let group = match entry.matcher {
            _ if agent == Agent::Cursor => entry.hook.clone(),
            Some(matcher) => json!({ "matcher": matcher, "hooks": [entry.hook] }),
            None => json!({ "hooks": [entry.hook] }),
        };
        let groups = events.entry(entry.event).or_insert(json!([])).as_array_mut();
        groups.with_context(|| format!("`hooks.{}` is not a list", entry.event))?.push(group);
    }
    if events.is_empty() && had_hooks != Some(false) && (agent != Agent::Cursor || had_hooks.is_none()) {
        settings.shift_remove("hooks");
    }
    Ok(())
}

/// Filters a list. Returns false if that emptied it, so that its holder can go too.
fn retain_in(list: &mut Value, keep: impl FnMut(&mut Value) -> bool) -> bool {
    list.as_array_mut().filter(|items| !items.is_empty()).is_none_or(|items| {
        items.retain_mut(keep);
        !items.is_empty()
    })
}

fn is_ours(hook: &Value) -> bool {
    hook["command"].as_str().is_some_and(|command| MARKS.iter().any(|mark| command.contains(mark)))
}
