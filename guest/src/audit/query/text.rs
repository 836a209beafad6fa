//! An answer, for a person.

use crate::audit::documents::{Answer, Attempt, Checkout, Compliance, Gap, Interval, Uses, Weakening};
use crate::types::imported::settings::Enforcement;
use crate::types::names::Named;

/// What others wrote is cut to this many characters. The JSON has all of it.
const LONGEST_TEXT: usize = 300;

pub fn lines(answer: &Answer) -> Vec<String> {
    let mut lines = Vec::new();
    for checkout in &answer.checkouts {
        lines.push(format!("{}, signed by {}", name(checkout), checkout.signer));
        lines.extend(about(checkout, answer).into_iter().map(|line| format!("  {line}")));
        lines.push(String::new());
    }
    for export in &answer.exports {
        lines.extend(export.problems.iter().map(|problem| format!("mismatch: {}: {}", export.name, cut(problem))));
    }
    if !answer.signers_checked {
        lines.push(
            "note: anyone can sign an export and choose its labels; name the keys that you trust with --key".into(),
        );
    }
    let sound = answer.exports.iter().filter(|export| export.problems.is_empty()).count();
    lines.push(format!(
        "{sound} of {} export(s) verified, of {} checkout(s)",
        answer.exports.len(),
        answer.checkouts.len()
    ));
    for (compliance, words) in [(Compliance::Broken, "did not hold in"), (Compliance::Unproven, "is unproven in")] {
        let failed = answer.checkouts.iter().filter(|checkout| checkout.required == Some(compliance));
        lines.extend(failed.map(|checkout| format!("the required policy {words} {}", name(checkout))));
    }
    match answer.required {
        Some(Compliance::Held) => lines.push("the required policy held throughout".into()),
        Some(_) if sound < answer.exports.len() => lines.push("the required policy is unproven for a mismatch".into()),
        _ => {}
    }
    lines.iter().map(|line| visible(line)).collect()
}

fn about(checkout: &Checkout, answer: &Answer) -> Vec<String> {
    let Checkout { exports, from, until, verdicts, .. } = checkout;
    let mut lines = vec![format!("from {from} until {until}, by {}", exports.join(", "))];
    let described = |id: &String| {
        let Some(version) = answer.versions.get(id) else { return "no stored version".to_owned() };
        let mut words = format!("{}...", id.get(..16).unwrap_or(id));
        words.extend(version.mode.iter().map(|mode| format!(" {mode}")));
        let lowered = version.enforcement.iter().filter(|state| *state != Enforcement::Enforce.name());
        words.extend(lowered.map(|state| format!(", enforcement {state}")));
        if !version.shortfalls.is_empty() {
            words += &format!("  FALLS SHORT: {}", cut(&version.shortfalls.join("; ")));
        }
        words
    };
    for Interval { version, from, until } in &checkout.timeline {
        lines.push(format!("in force: {from} to {until}  {}", described(version)));
    }
    let mut decisions = Vec::from_iter(&checkout.decisions);
    decisions.sort_by_key(|(_, uses)| uses.first);
    for (version, Uses { count, first, last }) in decisions {
        lines.push(format!("decided:  {first} to {last}  {count} call(s) under {}", described(version)));
    }
    lines.extend(checkout.weakenings.iter().map(weakening));
    for (allowance, Uses { count, first, last }) in &checkout.allowances {
        lines.push(format!("allowed:  {first} to {last}  {count} call(s) by {}", cut(allowance)));
    }
    for Gap { from, until, detail, .. } in &checkout.gaps {
        lines.push(format!("gap:      {from} to {until}  {}", cut(detail)));
    }
    lines.extend(verdicts.recomputed().into_iter().chain(verdicts.not_recomputed()));
    lines.extend(checkout.notes.iter().map(|note| format!("note: {}", cut(note))));
    lines
}

fn weakening(Weakening { at, setting, before, after, attempt }: &Weakening) -> String {
    let change = format!("{at}  {}: {} -> {}", cut(setting), cut(before), cut(after));
    let Some(Attempt { approved, user, method, reason }) = attempt else {
        return format!("weakened: {change}  with no approval on the ledger");
    };
    let user = user.as_deref().map_or("an unknown user".to_owned(), cut);
    let lead = if *approved { "weakened:" } else { "refused: " };
    format!("{lead} {change}  by {user} via {} ({})", cut(method), cut(reason))
}

/// The quotes keep a label from passing for the rest of a line.
fn name(checkout: &Checkout) -> String {
    match checkout.repository.as_deref().zip(checkout.machine.as_deref()) {
        Some((repository, machine)) => format!("{:?} on {:?}", cut(repository), cut(machine)),
        None => format!("the unlabelled checkout of {}", checkout.exports.last().map_or("", String::as_str)),
    }
}

fn cut(text: &str) -> String {
    text.char_indices().nth(LONGEST_TEXT).map_or_else(|| text.to_owned(), |(end, _)| format!("{}...", &text[..end]))
}

/// Spells out whatever a terminal would act on, or not show.
fn visible(line: &str) -> String {
    let mut shown = String::with_capacity(line.len());
    for character in line.chars() {
        if matches!(character, ' '..='~') { shown.push(character) } else { shown.extend(character.escape_debug()) }
    }
    shown
}
