//! What the layers' files declare: rules, roles and globs. A finding's rule is `LAYER:ID`.

mod command;
mod hosts;

use std::cell::OnceCell;

use super::policy::{hits, judge_role, reaches};
use super::{Finding, Policy, Violations};
use crate::analysis::tool::Tool;
use crate::model::declared::{Declared, Field};
use crate::model::effects::{Access, Effects, Touch};
use crate::model::files::Zone;
use crate::model::operation::{Operation, spelling};
use crate::model::verdict::{Reason, Risk, Verdict};
use crate::text::glob;
use crate::types::imported::settings::{self, Declarations, Layer};
use crate::types::names::Named;

/// A later case outweighs an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    No,
    /// It depends on text that is known only when the call runs. Such a call asks, whatever the rule's verdict.
    Maybe,
    Yes,
}

impl Fit {
    fn of(is_sure: bool) -> Self {
        if is_sure { Self::Yes } else { Self::No }
    }

    fn best(fits: impl Iterator<Item = Self>) -> Self {
        fits.max().unwrap_or(Self::No)
    }
}

/// The effects must have kept their runs.
pub fn judge(effects: &Effects, policy: &Policy) -> Vec<Finding> {
    let mut findings = Vec::new();
    if policy.layers.is_empty() {
        return findings;
    }
    let call = Subject::of(effects);
    for declarations in &policy.layers {
        let Declarations { layer, role, blocked, sensitive, rules, is_damaged } = declarations;
        let name = layer.name();
        let mut is_damaged = *is_damaged;
        for rule in Declared::decode(rules) {
            is_damaged |= rule.is_none();
            findings.extend(rule.and_then(|rule| objection(*layer, &rule, call.fit(&rule))));
        }
        for (id, globs, verdict, does) in
            [("blocked", blocked, Verdict::Block, "blocks"), ("sensitive", sensitive, Verdict::Auth, "asks before")]
        {
            let why = || format!("The {name}'s policy {does} any use of this path.");
            findings.extend(reaches(effects, globs).then(|| finding(*layer, id, verdict, why(), None)));
        }
        let mut violations = Violations::default();
        role.iter().for_each(|role| judge_role(effects, role, &mut violations));
        findings.extend(violations.findings(policy.mode).map(|found| Finding {
            rule: layer.rule(&found.rule),
            instead: format!("Stay within the role that the {name}'s policy sets."),
            ..found
        }));
        if is_damaged && call.does_anything() {
            let why = format!("The {name}'s policy file is damaged, so no call is known to be permitted.");
            let instead = "Ask the user to have it repaired; `doberman status` names the file and the line.";
            findings.push(finding(*layer, "damaged", Verdict::Auth, why, Some(instead)));
        }
    }
    // A rule whose change waits for the gate is there in two forms.
    findings.sort_by(|one, other| one.rule.cmp(&other.rule).then(other.verdict.cmp(&one.verdict)));
    findings.dedup_by(|later, first| later.rule == first.rule);
    findings
}

fn objection(layer: Layer, rule: &Declared, fit: Fit) -> Option<Finding> {
    let verdict = match fit {
        Fit::No => return None,
        Fit::Yes if rule.blocks => Verdict::Block,
        _ => Verdict::Auth,
    };
    let [reason, instead] = [rule.why, rule.instead].map(String::from_utf8_lossy);
    let does = match (fit, verdict) {
        (Fit::Maybe, _) => "may cover this, which is known only in part",
        (_, Verdict::Block) => "forbids this",
        _ => "asks before this",
    };
    let why = format!("Rule {} of the {}'s policy {does}. {reason}", rule.id, layer.name());
    Some(finding(layer, rule.id, verdict, why.trim_end().to_owned(), Some(&*instead).filter(|it| !it.is_empty())))
}

fn finding(layer: Layer, id: &str, verdict: Verdict, why: String, instead: Option<&str>) -> Finding {
    let (code, risk, advice) = match verdict {
        Verdict::Block => {
            (Reason::PolicySourceBlocked, Risk::Critical, "Do not try another way to the same end; tell the user.")
        }
        _ => (Reason::PolicySourceSensitive, Risk::Medium, "Have the user review it."),
    };
    let instead = instead.unwrap_or(advice).to_owned();
    Finding { rule: layer.rule(id), verdict, risk, code: code.name().to_owned(), why, instead }
}

/// A call in the terms of the conditions, which are all in lower case. It is worked out once for all rules.
struct Subject<'e> {
    effects: &'e Effects<'e>,
    tool: Option<Tool>,
    commands: command::Commands<'e>,
    hosts: OnceCell<Vec<String>>,
    operations: Vec<[(Field, Option<String>); 6]>,
    /// Each access, with a path from the root or, if it is outside, from the home folder.
    paths: Vec<(&'e Touch, Zone<'e>)>,
}

impl<'e> Subject<'e> {
    fn of(effects: &'e Effects<'e>) -> Self {
        let tool = effects.tool.as_deref().map(Tool::new);
        let fields = |Operation { program, command, verb, resource, target, context, .. }: &Operation| {
            let lower = |text: &String| text.to_lowercase();
            [
                (Field::Program, Some(lower(program))),
                (Field::Command, Some(lower(command))),
                (Field::Verb, Some(spelling(verb))),
                (Field::Resource, Some(spelling(resource))),
                (Field::Target, target.as_ref().map(lower)),
                (Field::Context, context.as_ref().map(lower)),
            ]
        };
        let mut paths = Vec::new();
        for touch in &effects.files {
            for path in &touch.spellings {
                paths.extend(
                    Some(effects.site.zone(path)).filter(|it| matches!(it, Zone::Project(_))).map(|it| (touch, it)),
                );
                paths.extend(effects.site.in_home(path).map(|inner| (touch, Zone::Home(inner))));
            }
        }
        Self {
            commands: command::Commands::of(&effects.commands),
            hosts: OnceCell::new(),
            operations: effects.operations.iter().filter(|operation| !operation.is_dry_run).map(fields).collect(),
            effects,
            tool,
            paths,
        }
    }

    fn does_anything(&self) -> bool {
        let Effects { commands, files, sends, opaque, .. } = self.effects;
        self.tool.is_some() || !(commands.is_empty() && files.is_empty() && sends.is_empty() && opaque.is_empty())
    }

    fn fit(&self, rule: &Declared) -> Fit {
        let Some(&(subject, _)) = rule.conditions.first() else {
            return Fit::No;
        };
        let mut patterns = rule.patterns(subject);
        match subject {
            Field::Run => Fit::best(patterns.map(|words| self.commands.fit(words, self.tool.as_ref()))),
            Field::Tool => Fit::of(self.effects.tool.as_ref().zip(self.tool.as_ref()).is_some_and(|(whole, tool)| {
                patterns.any(|name| glob::matches(name, &tool.name) || glob::matches(name, &whole.to_ascii_lowercase()))
            })),
            Field::Host => {
                let hosts = self.hosts.get_or_init(|| hosts::of(self.effects));
                Fit::of(hosts.iter().any(|host| patterns.clone().any(|name| glob::matches(name, host))))
            }
            Field::Path => Fit::of(self.paths.iter().any(|&(touch, zone)| {
                let is_hit = |glob: &str| match (glob.strip_prefix('~').filter(|rest| rest.starts_with('/')), zone) {
                    (None, Zone::Project(inner)) => hits(&[glob], touch, inner),
                    (Some(rooted), Zone::Home(inner)) => hits(&[rooted], touch, inner),
                    _ => false,
                };
                has_access(rule, touch.access) && patterns.clone().any(is_hit)
            })),
            _ => Fit::best(self.operations.iter().map(|fields| {
                let each = fields.iter().filter(|(field, _)| rule.patterns(*field).next().is_some());
                let fit = |(field, text): &(Field, Option<String>)| {
                    Fit::best(
                        rule.patterns(*field).filter_map(|pattern| Some(field_fit(*field, pattern, text.as_ref()?))),
                    )
                };
                each.map(fit).min().unwrap_or(Fit::No)
            })),
        }
    }
}

/// Deleting a file changes it too, and a program that is merely handed one may read it.
fn has_access(rule: &Declared, access: Access) -> bool {
    let is_of = |name: &str| match settings::Access::parse(name) {
        Some(settings::Access::Read) => !access.changes() || access == Access::Move,
        Some(settings::Access::Delete) => access.removes(),
        _ => access.changes(),
    };
    rule.patterns(Field::Access).next().is_none() || rule.patterns(Field::Access).any(is_of)
}

fn field_fit(field: Field, pattern: &str, text: &str) -> Fit {
    match field {
        // `delete` is also the start of `delete pod`.
        Field::Command if text.strip_prefix(pattern).is_some_and(|rest| rest.starts_with(' ')) => Fit::Yes,
        _ => text_fit(pattern, text, '*'),
    }
}

/// In `text`, each `hole` stands for something that is not known.
fn text_fit(pattern: &str, text: &str, hole: char) -> Fit {
    if glob::matches(pattern, text) {
        return Fit::Yes;
    }
    let (Some((head, _)), Some((_, tail))) = (text.split_once(hole), text.rsplit_once(hole)) else {
        return Fit::No;
    };
    let start = pattern.split(['*', '?', '[']).next().unwrap_or_default();
    let end = pattern.rsplit(['*', '?', ']']).next().unwrap_or_default();
    let is_open = glob::has_wildcard(pattern);
    let agrees = (start.starts_with(head) || (is_open && head.starts_with(start)))
        && (end.ends_with(tail) || (is_open && tail.ends_with(end)));
    if agrees { Fit::Maybe } else { Fit::No }
}
