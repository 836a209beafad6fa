//! How far the scripts that a call runs count against it, and which of their lines break a rule.
//!
//! A call is first judged with every script that it runs taken for work in progress. Only if a rule objects is git
//! asked which of them are committed, and the call judged again.

use std::collections::BTreeSet;

use crate::analysis::View;
use crate::detect::secrets::{SecretStrength, secrecy};
use crate::engine::basis::Objection;
use crate::model::effects::Effects;
use crate::model::files::work::{Scope, Search, Status};
use crate::model::files::{Site, Zone, below, fold, kinds, name, passes_through};
use crate::model::script::{Origin, Script};
use crate::rules::Policy;
use crate::rules::scripts::is_routine;

/// Finding a line takes several analyses, so only the first objections get one, and only in scripts of a usual length.
const MOST_PLACES: usize = 3;
const MOST_STEPS_SEARCHED: usize = 8192;
const LONGEST_PATH_SHOWN: usize = 160;

pub struct Judgement<'a> {
    pub effects: Effects<'a>,
    pub objections: Vec<Objection>,
    /// The id of each rule that a script breaks, with a sentence that says where.
    pub places: Vec<(String, String)>,
}

/// `judge` analyses the call and runs the rules.
pub fn judge<'a>(policy: &Policy, judge: impl Fn(View) -> (Effects<'a>, Vec<Objection>)) -> Judgement<'a> {
    let stopping = |objections: &[Objection]| -> Vec<String> {
        objections.iter().filter_map(|objection| Some(objection.finding(policy)?.rule)).collect()
    };
    let view = View::default();
    let (effects, objections) = judge(view.clone());
    if effects.steps.is_empty() || stopping(&objections).is_empty() {
        return Judgement { effects, objections, places: Vec::new() };
    }
    let judge_with = |settled: &[String], is_close, most_steps| {
        let mut view = view.clone();
        (view.settled, view.is_close, view.most_steps) = (settled.to_vec(), is_close, most_steps);
        judge(view)
    };
    let weigh = |settled: &[String], (effects, mut objections): (Effects<'a>, Vec<Objection>)| {
        if objections.extract_if(.., |objection| is_routine(objection.rule_id())).count() > 0 {
            objections.extend(judge_with(settled, true, None).1.into_iter().filter(|it| is_routine(it.rule_id())));
        }
        (effects, objections)
    };
    let mut scripts: Vec<&Script> = effects.scripts.iter().filter(|script| script.is_entered).collect();
    let paths = |scripts: &[&Script]| -> Vec<String> { scripts.iter().map(|script| script.path.clone()).collect() };
    let all = paths(&scripts);
    let at_best = weigh(&all, judge_with(&all, false, None));
    let left = stopping(&at_best.1);
    let matters = stopping(&objections).iter().any(|rule| !left.contains(rule));
    scripts.retain(|script| matters && is_settled(&effects, script));
    let settled = paths(&scripts);
    let (effects, objections) = match settled.len() {
        0 => weigh(&[], (effects, objections)),
        count if count == all.len() => at_best,
        _ => weigh(&settled, judge_with(&settled, false, None)),
    };
    let place = |rule: String| {
        let is_broken_within =
            |steps| stopping(&judge_with(&settled, is_routine(&rule), Some(steps)).1).contains(&rule);
        if is_broken_within(0) {
            return None;
        } else if effects.steps.len() > MOST_STEPS_SEARCHED {
            return Some((rule, "The cause lies in a script that it runs.".to_owned()));
        }
        let counts: Vec<usize> = (1..=effects.steps.len()).collect();
        let step = counts.partition_point(|&steps| !is_broken_within(steps));
        Some((rule, sentence(&effects, *effects.steps.get(step)?)))
    };
    let places = stopping(&objections).into_iter().take(MOST_PLACES).filter_map(place).collect();
    Judgement { effects, objections, places }
}

/// Whether a script is committed and unchanged, or was installed or built. If that cannot be told, it is not.
pub fn is_settled(effects: &Effects, script: &Script) -> bool {
    let (site, path, folded) = (effects.site, &script.path, fold(&script.path));
    match (site.status_of(path), site.zone(&folded)) {
        (Some(Status::Committed), _) => true,
        // Every new dependency changes a manifest, in which each script is one line.
        (Some(Status::Modified), _) if name(path) == "package.json" => runs_no_new_line(effects, script),
        (Some(Status::Ignored | Status::Untracked), _)
            if passes_through(&folded, &["node_modules", "site-packages"]) =>
        {
            true
        }
        // Agents keep their own scripts in ignored folders too.
        (Some(Status::Ignored), Zone::Project(inner)) => {
            matches!(name(inner), "makefile" | "configure")
                || passes_through(inner, &["bin", "vendor"])
                || (kinds::is_disposable(inner) && !passes_through(inner, &["tmp", "temp", ".tmp"]))
        }
        (Some(Status::Modified), _) | (_, Zone::Scratch(_)) => false,
        (_, Zone::Project(_)) if site.has_project() || site.is_in_working_folder(&folded) => false,
        _ => is_older_than_session(site, path),
    }
}

/// Outside the project, such a script belongs to a tool that was installed there.
fn is_older_than_session(site: &Site, path: &str) -> bool {
    let search = Search {
        paths: vec![path.to_owned()],
        matching: None,
        scope: Scope::Everything,
        skipped: Vec::new(),
        skipped_if_ignored: Vec::new(),
        limit: 4,
    };
    site.survey(search).is_some_and(|found| found.unheld.iter().any(|file| file.is_older))
}

fn runs_no_new_line(effects: &Effects, script: &Script) -> bool {
    let Some(added) = effects.site.disk.work().and_then(|work| work.added_lines(&script.path, false)) else {
        return false;
    };
    let added: BTreeSet<&str> = added.lines().map(|line| line.trim_matches(['\u{feff}', ' ', '\t'])).collect();
    let own_steps = effects.steps.iter().filter(|step| effects.scripts[step.script].path == script.path);
    let run: BTreeSet<u32> = own_steps.map(|step| step.line).collect();
    let mut lines = script.text.content.lines().zip(1..).filter(|(_, number)| run.contains(number));
    lines.all(|(line, _)| !added.contains(line.trim_matches([' ', '\t'])))
}

/// It goes into the log, so it names no folder outside the project, and no path that may hold a secret or markup.
fn sentence(effects: &Effects, Origin { script, line }: Origin) -> String {
    let path = &effects.scripts[script].path;
    let shown = below(path, &effects.site.root).unwrap_or_else(|| name(path));
    let is_plain = |character: char| character.is_alphanumeric() || " /._-+@()[]".contains(character);
    if shown.len() <= LONGEST_PATH_SHOWN && shown.chars().all(is_plain) && secrecy(shown) != SecretStrength::Strong {
        format!("See line {line} of `{shown}`.")
    } else {
        format!("See line {line} of a script that it runs.")
    }
}
