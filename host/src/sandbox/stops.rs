//! Calls to the guest's `stops` interface.

use anyhow::Result;

use super::{Sandbox, keyed};
use crate::base::wit::decisions::{Call, Place};
use crate::base::wit::settings::{Allowance, Policy};
use crate::base::wit::stops::Allowability;

impl Sandbox {
    pub fn show(&mut self, call: &Call) -> Result<String> {
        Ok(self.guest.doberman_engine_stops().call_show(&mut self.store, call)?)
    }

    pub fn narrowest_allowances(
        &mut self,
        call: &Call,
        place: &Place,
        policy: &Policy,
        rules: &[String],
    ) -> Result<Vec<Allowance>> {
        keyed(self.guest.doberman_engine_stops().call_narrowest_allowances(
            &mut self.store,
            call,
            place,
            policy,
            rules,
        )?)
    }

    pub fn allowability(&mut self, rule: &str, policy: &Policy) -> Result<Allowability> {
        Ok(self.guest.doberman_engine_stops().call_allowability_of(&mut self.store, rule, policy)?)
    }
}
