//! Calls to the guest's `decisions` interface.

use anyhow::Result;

use super::{Sandbox, keyed};
use crate::base::wit::actions::{ActionType, Observation};
use crate::base::wit::decisions::{
    Assessment, Call, Circumstance, Decision, EarlierStepUp, Finding, History, Place, Scan,
};
use crate::base::wit::pasts::{Past, Screened};
use crate::base::wit::settings::Policy;

impl Sandbox {
    pub fn assess(
        &mut self,
        call: &Call,
        place: &Place,
        policy: &Policy,
        elevations: &[String],
        with_effects: bool,
    ) -> Result<Assessment> {
        let decisions = self.guest.doberman_engine_decisions();
        keyed(decisions.call_assess(&mut self.store, call, place, policy, elevations, with_effects)?)
    }

    pub fn decide(&mut self, assessment: &Assessment, policy: &Policy, history: &History) -> Result<Decision> {
        Ok(self.guest.doberman_engine_decisions().call_decide(&mut self.store, assessment, policy, history)?)
    }

    pub fn finding_for(&mut self, circumstance: &Circumstance) -> Result<Finding> {
        Ok(self.guest.doberman_engine_decisions().call_finding_for(&mut self.store, circumstance)?)
    }

    pub fn is_quieted(
        &mut self,
        action_type: ActionType,
        recent: &[EarlierStepUp],
        stands_refused: bool,
    ) -> Result<bool> {
        let decisions = self.guest.doberman_engine_decisions();
        Ok(decisions.call_is_quieted(&mut self.store, action_type, recent, stands_refused)?)
    }

    pub fn classify(&mut self, call: &Call, place: &Place, role: &str) -> Result<Observation> {
        keyed(self.guest.doberman_engine_decisions().call_classify(&mut self.store, call, place, role)?)
    }

    pub fn screen(&mut self, pasts: &[Past], place: &Place, policy: &Policy, with_rows: bool) -> Result<Screened> {
        keyed(self.guest.doberman_engine_pasts().call_screen(&mut self.store, pasts, place, policy, with_rows)?)
    }

    pub fn scan_output(&mut self, call: &Call, output: &str, failed: bool) -> Result<Scan> {
        keyed(self.guest.doberman_engine_decisions().call_scan_output(&mut self.store, call, output, failed)?)
    }
}
