//! Calls to the guest's `policies` interface.

use anyhow::{Error, Result};

use super::Sandbox;
use crate::base::error::UserError;
use crate::base::wit::policies::{
    Approval, Difference, Edit, Examination, File, Overruling, Overview, Plan, Refusal, Resolved, Sources,
};
use crate::base::wit::settings::{Policy, Role};

impl Sandbox {
    pub fn resolve(&mut self, sources: &Sources) -> Result<Resolved> {
        Ok(self.guest.doberman_engine_policies().call_resolve(&mut self.store, sources)?)
    }

    pub fn survey(&mut self, sources: &Sources) -> Result<Overview> {
        Ok(self.guest.doberman_engine_policies().call_survey(&mut self.store, sources)?)
    }

    pub fn standing(&mut self, approvals: &[Approval]) -> Result<Vec<Approval>> {
        Ok(self.guest.doberman_engine_policies().call_standing(&mut self.store, approvals)?)
    }

    /// The policy that a stored snapshot describes.
    pub fn restore(&mut self, canonical: &str) -> Result<Policy> {
        self.guest.doberman_engine_policies().call_restore(&mut self.store, canonical)?.map_err(Error::msg)
    }

    pub fn version_under(&mut self, canonical: &str, engine: &str) -> Result<String> {
        let policies = self.guest.doberman_engine_policies();
        policies.call_version_under(&mut self.store, canonical, engine)?.map_err(Error::msg)
    }

    pub fn version_id(&mut self, json: &str) -> Result<String> {
        self.guest.doberman_engine_policies().call_version_id(&mut self.store, json)?.map_err(Error::msg)
    }

    /// Whether exactly these bytes hash to `id`.
    pub fn is_version(&mut self, id: &str, canonical: &str) -> Result<bool> {
        Ok(self.guest.doberman_engine_policies().call_is_version(&mut self.store, id, canonical)?)
    }

    pub fn built_in_roles(&mut self) -> Result<Vec<Role>> {
        Ok(self.guest.doberman_engine_policies().call_built_in_roles(&mut self.store)?)
    }

    pub fn propose(&mut self, sources: &Sources, edits: &[Edit]) -> Result<Result<Plan, Overruling>> {
        match self.guest.doberman_engine_policies().call_propose(&mut self.store, sources, edits)? {
            Ok(plan) => Ok(Ok(plan)),
            Err(Refusal::Overruled(overruling)) => Ok(Err(overruling)),
            Err(Refusal::Invalid(why)) => Err(UserError::usage(why).into()),
            Err(Refusal::Damaged(why)) => Err(UserError::new(format!("{why}; nothing was saved"))
                .hint("repair it or move it away, then run this again")
                .into()),
        }
    }

    pub fn examine(&mut self, path: &str, file: &File, older: Option<&File>) -> Result<Examination> {
        Ok(self.guest.doberman_engine_policies().call_examine(&mut self.store, path, file, older)?)
    }

    pub fn ledger_reason(&mut self, reason: &str) -> Result<String> {
        Ok(self.guest.doberman_engine_policies().call_ledger_reason(&mut self.store, reason)?)
    }

    pub fn compare(&mut self, before: &str, after: &str) -> Result<Vec<Difference>> {
        self.guest.doberman_engine_policies().call_compare(&mut self.store, before, after)?.map_err(Error::msg)
    }
}
