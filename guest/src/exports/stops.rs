use super::decisions::HostDisk;
use super::{Engine, HostKey};
use crate::engine::assess::Assessor;
use crate::engine::stop;
use crate::model::files::Site;
use crate::model::fingerprint::NoKey;
use crate::rules::Policy;
use crate::rules::allowances::Allowance;
use crate::types::exported::decisions::{Call, Place};
use crate::types::exported::stops::{Allowability, Guest};

impl Guest for Engine {
    fn show(call: Call) -> String {
        stop::show(&call)
    }

    fn narrowest_allowances(
        call: Call,
        place: Place,
        policy: Policy,
        rules: Vec<String>,
    ) -> Result<Vec<Allowance>, NoKey> {
        let site = Site::new(&place, &HostDisk).working_in(&call.cwd);
        stop::narrowest_allowances(
            &Assessor { site: &site, place: &place, key: &HostKey, policy: &policy },
            &call,
            &rules,
        )
    }

    fn allowability_of(rule: String, policy: Policy) -> Allowability {
        stop::allowability_of(&rule, &policy)
    }
}
