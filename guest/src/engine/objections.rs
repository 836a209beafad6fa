//! Every rule that judges effects, built in or declared.

use super::assess::Assessor;
use super::basis::Objection;
use crate::model::effects::{Effects, Touch};
use crate::model::files::{Place, Site};
use crate::rules::grounds::Grounds;
use crate::rules::loss::Stakes;
use crate::rules::{self, Finding, Violations};

impl Assessor<'_> {
    pub(super) fn objections_to(&self, effects: &Effects) -> (Vec<Objection>, Stakes) {
        let (policy, violations) = (self.policy, &mut Violations::default());
        let mut declared = rules::custom::judge(effects, policy);
        let by_place = |effects: &Effects, violations: &mut Violations| {
            rules::files::judge(effects, policy.mode, violations);
            rules::policy::judge(effects, policy, violations);
        };
        rules::code::judge(effects, violations);
        rules::operations::judge(effects, violations);
        rules::secrets::judge(effects, violations);
        match Grounds::of(effects) {
            None => by_place(effects, violations),
            Some(Grounds { here, checkouts }) => {
                by_place(&only(self.site, here), violations);
                for (root, files) in checkouts {
                    let site = Site::new(&Place { root, ..self.place.clone() }, self.site.disk);
                    let there = only(&site, files);
                    by_place(&there, violations);
                    let mut found = rules::custom::judge(&there, policy);
                    found.retain(|finding| declared.iter().all(|known| known.rule != finding.rule));
                    declared.extend(found);
                }
            }
        }
        rules::git::judge(effects, policy, violations);
        rules::guard::judge(effects, violations);
        rules::network::judge(effects, policy.mode, violations);
        let stakes = rules::loss::judge(effects, violations);
        let built_in = violations.0.drain(..).map(Objection::Rule);
        (built_in.chain(declared.into_iter().map(Objection::Found)).collect(), stakes)
    }

    pub(super) fn breaks(&self, effects: &Effects, rule: &str) -> bool {
        self.objections_to(effects).0.iter().any(|objection| objection.rule_id() == rule)
    }

    pub(super) fn findings(&self, objections: &[Objection]) -> Vec<Finding> {
        objections.iter().filter_map(|objection| objection.finding(self.policy)).collect()
    }
}

fn only<'a>(site: &'a Site<'a>, files: Vec<Touch>) -> Effects<'a> {
    let mut effects = Effects::new(site, false);
    effects.files = files;
    effects
}
