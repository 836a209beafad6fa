//! Which of a call's objections an allowance lifts, and which an approval of a scope would.
//!
//! An allowance lifts a rule only if the call no longer breaks it once all that the allowance covers is taken out.
//! So one for a command or a path never passes another in the same line.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use super::assess::Assessor;
use super::scripts::{self, Judgement};
use crate::analysis::View;
use crate::analysis::call::Request;
use crate::model::effects::{Effects, Send, Touch};
use crate::model::fingerprint::{NoKey, fingerprint};
use crate::model::verdict::Verdict;
use crate::rules::allowances::{self, Allowance};
use crate::rules::settled::{Question, Waiver};
use crate::rules::{self, Finding, Violations, scopes};

/// A call with more accesses and transfers than this is settled only as a whole.
const MOST_PARTS: usize = 512;

/// A call that has been analysed.
pub(super) struct Hearing<'a> {
    pub assessor: &'a Assessor<'a>,
    pub request: &'a Request<'a>,
    pub effects: &'a Effects<'a>,
    pub identity: &'a str,
}

impl<'a> Hearing<'a> {
    /// For the rules that were `found`, and for those that the session, a plugin or the baseline may still raise.
    pub fn waivers(&self, found: &[Finding]) -> Vec<Waiver> {
        let all = self.assessor.policy.allowances.iter();
        let fitting: Vec<&Allowance> =
            all.filter(|it| allowances::may_cover(it, self.effects, self.identity)).collect();
        let rules: BTreeSet<&String> =
            found.iter().map(|it| &it.rule).chain(fitting.iter().map(|it| &it.rule)).collect();
        let waiver = |rule: &String| {
            let own: Vec<&Allowance> = fitting.iter().copied().filter(|it| it.may_lift(rule)).collect();
            let used = self.waive(rule, &own)?;
            Some(Waiver { rule: rule.clone(), allowances: used.into_iter().map(|it| it.id.clone()).collect() })
        };
        rules.into_iter().filter_map(waiver).collect()
    }

    /// Those of `offered` that it takes to lift `rule`, or None if they do not suffice.
    pub fn waive<'o>(&self, rule: &str, offered: &[&'o Allowance]) -> Option<Vec<&'o Allowance>> {
        if offered.is_empty() || !allowances::is_allowable(rule) {
            return None;
        } else if let Some(&exact) = offered.iter().find(|it| it.call.as_deref() == Some(self.identity)) {
            return Some(vec![exact]);
        }
        let used = RefCell::new(BTreeSet::new());
        let Judgement { effects: rest, objections, .. } = scripts::judge(self.assessor.policy, |view| {
            let rest = self.without(offered, view, &mut used.borrow_mut());
            let (objections, _) = self.assessor.objections_to(&rest);
            (rest, objections)
        });
        let is_lifted = if self.assessor.breaks(self.effects, rule) {
            objections.iter().all(|objection| objection.rule_id() != rule)
        } else if allowances::is_about_sending(rule) {
            self.effects.leaving().next().is_some() && rest.leaving().next().is_none()
        } else {
            // It judges the call as a whole, so nothing else may be left of it.
            allowances::is_idle(&rest)
        };
        let used: Vec<_> = used.into_inner().into_iter().map(|place| offered[place]).collect();
        (is_lifted && !used.is_empty()).then_some(used)
    }

    /// The call's effects less what is covered. Adds the places of the allowances that cover any to `used`.
    fn without(&self, offered: &[&Allowance], mut view: View, used: &mut BTreeSet<usize>) -> Effects<'a> {
        let site = self.assessor.site;
        let muted: Rc<[_]> = offered.iter().filter_map(|it| Some((it.run.clone()?, Cell::new(false)))).collect();
        view.muted = muted.clone();
        let mut rest = self.request.effects(site, true, view);
        for (place, allowance) in offered.iter().enumerate() {
            let before = rest.files.len() + rest.sends.len();
            rest.files.retain(|touch| !allowances::covers_file(allowance, site, touch));
            rest.sends.retain(|send| !allowances::covers_transfer(allowance, send));
            let was_run = muted.iter().any(|(run, was_met)| was_met.get() && allowance.run.as_ref() == Some(run));
            used.extend((was_run || rest.files.len() + rest.sends.len() < before).then_some(place));
        }
        rest
    }

    pub fn questions(&self, found: &[Finding]) -> Result<Vec<Question>, NoKey> {
        let mut questions = Vec::new();
        for Finding { rule, .. } in
            found.iter().filter(|it| it.verdict == Verdict::Auth && scopes::has_scopes(&it.rule))
        {
            let mut by_operations = Violations::default();
            rules::operations::judge(self.effects, &mut by_operations);
            if by_operations.0.iter().any(|broken| broken.id == rule) {
                continue;
            }
            let (files, sends) = self.culprits(rule);
            let of_files = files.iter().map(|touch| scopes::of_file(rule, self.assessor.site, touch));
            let all: Option<BTreeSet<_>> =
                of_files.chain(sends.iter().map(|send| scopes::of_transfer(rule, send))).collect();
            let all = all.unwrap_or_default();
            if let Some(kind) = all.first().map(|scope| scope.kind) {
                let scopes = all.iter().map(|scope| fingerprint(self.assessor.key, &format!("scope|{}", scope.name)));
                questions.push(Question { rule: rule.clone(), kind, scopes: scopes.collect::<Result<_, _>>()? });
            }
        }
        Ok(questions)
    }

    /// The accesses and transfers that break `rule` each by itself, and that no allowance covers.
    pub fn culprits(&self, rule: &str) -> (Vec<&'a Touch>, Vec<&'a Send>) {
        let (Effects { site, files, sends, loads_secrets, .. }, assessor) = (self.effects, self.assessor);
        if files.len() + sends.len() > MOST_PARTS {
            return Default::default();
        }
        let breaks = |files, sends| {
            let mut part = Effects::new(site, false);
            (part.files, part.sends, part.loads_secrets) = (files, sends, *loads_secrets);
            assessor.breaks(&part, rule)
        };
        let allowed = || assessor.policy.allowances.iter().filter(|it| it.may_lift(rule));
        let files = files.iter().filter(|touch| !allowed().any(|it| allowances::covers_file(it, site, touch)));
        let sends = sends.iter().filter(|send| !allowed().any(|it| allowances::covers_transfer(it, send)));
        (
            files.filter(|&touch| breaks(vec![touch.clone()], Vec::new())).collect(),
            sends.filter(|&send| breaks(Vec::new(), vec![send.clone()])).collect(),
        )
    }
}
