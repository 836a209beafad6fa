//! What a person is shown of a call that was stopped, and the least that would let it pass for good.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use super::assess::Assessor;
use super::scripts;
use super::waivers::Hearing;
use crate::analysis::View;
use crate::analysis::call::{Call, Request};
use crate::detect::content;
use crate::detect::redact::redact;
use crate::model::declared::Declared;
use crate::model::effects::{Send, Touch};
use crate::model::files::{Site, below};
use crate::model::fingerprint::NoKey;
use crate::model::value::HOLE;
use crate::model::words::END_OF_WORDS;
use crate::rules::allowances::{self, Allowance, Layer};
use crate::rules::{FAMILIES, Policy, scopes, secrets, session};
use crate::text::first_chars;
use crate::types::exported::stops::Allowability;
use crate::types::imported::settings::Declarations;
use crate::types::names::PLUGIN_RULE;

/// The step-ups of the learned layer, which belong to no family.
#[rustfmt::skip]
const UNLISTED_RULES: &[&str] = &[
    "new-operation", "new-contact", "lethal-trifecta", "unusual-for-deployment", "unusual-for-workflow",
    "confidentiality-sensitive-destination", "irreversible-high-blast", "unclassified-action",
];

/// In characters.
const LONGEST_SHOWN: usize = 20_000;
const LONGEST_SUBJECT: usize = 200;
/// A person must be able to read them all.
const MOST_SUBJECTS: usize = 8;
/// Each costs an analysis.
const MOST_COMMANDS: usize = 32;
/// In bytes. A longer call is not taken apart.
const LONGEST_COMMAND: usize = 16 << 10;

/// A command line as it is, or else a tool's name and its arguments, a line each. Secrets are hidden.
pub fn show(call: &Call) -> String {
    let mut arguments = serde_json::from_str(&call.arguments).unwrap_or_else(|_| Json::from(&*call.arguments));
    redact(&mut arguments, &mut BTreeSet::new());
    let plain = |value: &Json| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let text = match arguments.as_object() {
        Some(members) if call.tool == "run_command" && members.len() == 1 => members.values().map(plain).collect(),
        Some(members) => {
            let mut lines: Vec<String> =
                members.iter().map(|(name, value)| format!("{name}: {}", plain(value))).collect();
            // What a long content is for must not be cut off.
            lines.sort_by_key(String::len);
            format!("{}\n{}", call.tool, lines.join("\n"))
        }
        None => format!("{}\n{}", call.tool, plain(&arguments)),
    };
    match first_chars(&text, LONGEST_SHOWN) {
        start if start.len() < text.len() => format!("{start}\n[and {} more bytes]", text.len() - start.len()),
        _ => text,
    }
}

/// The allowances that lift `rules` for this call, and for as little else as they can. Empty if one cannot be lifted.
pub fn narrowest_allowances(assessor: &Assessor, call: &Call, rules: &[String]) -> Result<Vec<Allowance>, NoKey> {
    if !rules.iter().all(|rule| allowances::is_allowable(rule)) {
        return Ok(Vec::new());
    }
    let request = Request::new(call);
    let judge = |view| {
        let (effects, objections, _) = assessor.judge_effects(&request, true, view);
        (effects, objections)
    };
    let effects = scripts::judge(assessor.policy, judge).effects;
    let identity = assessor.identity(&request, &effects)?;
    let hearing = Hearing { assessor, request: &request, effects: &effects, identity: &identity };
    let is_small = request.command.as_ref().is_none_or(|command| command.len() <= LONGEST_COMMAND);
    let for_rule = |rule: &String| {
        let ways = [by_paths, by_commands, by_hosts].into_iter().filter(|_| is_small && !is_about_a_secret(rule));
        let suffices = |proposed: &Vec<Allowance>| {
            let in_force = assessor.policy.allowances.iter().filter(|it| it.may_lift(rule));
            (1..=MOST_SUBJECTS).contains(&proposed.len())
                && hearing.waive(rule, &proposed.iter().chain(in_force).collect::<Vec<_>>()).is_some()
        };
        let found = ways.filter_map(|way| way(&hearing, rule)).find(suffices);
        found.unwrap_or_else(|| vec![Allowance { call: Some(identity.clone()), ..blank(rule) }])
    };
    Ok(rules.iter().flat_map(for_rule).collect())
}

pub fn allowability_of(rule: &str, policy: &Policy) -> Allowability {
    let (layer, id) = Layer::of_rule(rule);
    let declares = |it: &Declarations| Declared::decode(&it.rules).flatten().any(|declared| declared.id == id);
    let is_known = is_built_in(id)
        || (layer.is_some() && matches!(id, "blocked" | "sensitive"))
        || policy.layers.iter().any(declares)
        || rule.strip_prefix(PLUGIN_RULE).is_some_and(|name| policy.plugins.iter().any(|it| it.name == name));
    match (allowances::is_allowable(rule), is_known) {
        (false, _) => Allowability::Protected,
        (true, true) => Allowability::Allowable,
        (true, false) => Allowability::Unknown,
    }
}

/// Why a policy file may not allow a rule that it does not declare. It cannot know another layer's rules or the plugins.
pub fn objection_to_allowing(rule: &str) -> Option<&'static str> {
    if !allowances::is_allowable(rule) {
        return Some("this rule protects Doberman, and cannot be allowed");
    }
    let is_of_another = rule.starts_with(PLUGIN_RULE) || Layer::of_rule(rule).1 != rule;
    (!is_of_another && !is_built_in(rule)).then_some("no rule has this id; write another layer's as in `team:no-apply`")
}

fn is_built_in(id: &str) -> bool {
    FAMILIES.iter().flat_map(|family| family.rules).any(|known| known.id == id) || UNLISTED_RULES.contains(&id)
}

/// A command or a host that may send one secret must not be free to send the next.
fn is_about_a_secret(rule: &str) -> bool {
    let rules = [&secrets::EXFILTRATION, &session::CONFIRMED, &session::AFTER_SECRET, &session::CORRELATED];
    rule == "lethal-trifecta" || rules.iter().any(|known| known.id == rule)
}

fn blank(rule: &str) -> Allowance {
    let (id, layer, rule) = (String::new(), Layer::Repository, rule.to_owned());
    Allowance { id, layer, rule, path: None, access: None, run: None, host: None, call: None, until: None }
}

/// It goes on the ledger, so it may hold nothing that [`show`] would hide.
fn is_fit_to_keep(subject: &str) -> bool {
    subject.len() <= LONGEST_SUBJECT
        && !subject.contains(char::is_control)
        && content::secrets(subject).next().is_none()
}

fn distinct(all: impl Iterator<Item = Option<Allowance>>) -> Option<Vec<Allowance>> {
    let mut distinct: Vec<Allowance> = Vec::new();
    for allowance in all.take(MOST_COMMANDS) {
        let allowance = allowance?;
        let key = |it: &Allowance| (it.path.clone(), it.access, it.run.clone(), it.host.clone());
        if !distinct.iter().any(|known| key(known) == key(&allowance)) {
            distinct.push(allowance);
        }
    }
    Some(distinct)
}

fn by_paths(hearing: &Hearing, rule: &str) -> Option<Vec<Allowance>> {
    let (mut files, _) = hearing.culprits(rule);
    if files.is_empty() && hearing.request.action_type.is_file() {
        files.extend(&hearing.effects.files);
    }
    let allow = |touch: &Touch| {
        let path = Some(spell(hearing.assessor.site, &touch.path)).filter(|path| is_fit_to_keep(path))?;
        Some(Allowance { path: Some(path), access: Some(allowances::access_of(touch)), ..blank(rule) })
    };
    distinct(files.into_iter().map(allow))
}

/// As a glob that matches nothing else.
fn spell(site: &Site, path: &str) -> String {
    let in_home = || below(path, &site.home).map(|inner| format!("~/{inner}"));
    let in_root = below(path, &site.root)
        .map(|inner| format!("{}{inner}", if inner.starts_with("..") || inner.starts_with('~') { "./" } else { "" }));
    let path = in_root.or_else(in_home).unwrap_or_else(|| path.to_owned());
    path.replace('[', "[[]").replace('*', "[*]").replace('?', "[?]")
}

/// Only a command that breaks the rule by itself is named. `sh` after a download stands for no one script.
fn by_commands(hearing: &Hearing, rule: &str) -> Option<Vec<Allowance>> {
    let runs = hearing.effects.runs.as_ref().filter(|runs| runs.len() <= MOST_COMMANDS)?;
    let allow = |words: &Vec<String>| {
        let quoted = |word: &String| {
            let is_plain = !word.is_empty()
                && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-./:@%+,=".contains(&byte));
            if is_plain { word.clone() } else { format!("'{word}'") }
        };
        let line = words.iter().map(quoted).collect::<Vec<_>>().join(" ");
        if words.iter().any(|word| word.contains([HOLE, '\''])) || !is_fit_to_keep(&line) {
            return None;
        }
        let alone = Call {
            tool: "run_command".to_owned(),
            arguments: json!({ "command": line }).to_string(),
            ..hearing.request.call.clone()
        };
        let effects = Request::new(&alone).effects(hearing.assessor.site, true, View::default());
        // Words that run a script would go on passing whatever it comes to hold.
        let breaks = effects.steps.is_empty() && hearing.assessor.breaks(&effects, rule);
        breaks.then(|| Allowance { run: Some(format!("{line} {END_OF_WORDS}")), ..blank(rule) })
    };
    distinct(runs.iter().filter_map(allow).map(Some))
}

fn by_hosts(hearing: &Hearing, rule: &str) -> Option<Vec<Allowance>> {
    let (_, mut sends) = hearing.culprits(rule);
    if allowances::is_about_sending(rule) {
        sends.extend(hearing.effects.leaving());
    }
    let allow = |send: &Send| {
        let to = scopes::of_transfer(rule, send).and(send.address.as_ref())?;
        Some(Allowance { host: Some(to.identity().to_owned()), ..blank(rule) })
    };
    distinct(sends.into_iter().map(allow))
}
