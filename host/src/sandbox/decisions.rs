//! Calls to the guest's `decisions` and `pasts` interfaces.

use anyhow::Result;

use super::{Sandbox, keyed};
use crate::base::error::describe;
use crate::base::wit::decisions::{
    Consequences, Ending, Evidence, Need, Output, Pending, Place, Progress, Request, Ruling, Scan,
};
use crate::base::wit::pasts::{Past, Screened};
use crate::base::wit::settings::Policy;

impl Sandbox {
    /// The one way from a call to its verdict. `supply` meets each need of the guest's, or says why it cannot.
    pub fn rule(
        &mut self,
        request: &Request,
        place: &Place,
        policy: &Policy,
        mut supply: impl FnMut(&mut Self, Need) -> Result<Evidence>,
    ) -> Result<Ruling> {
        self.store.data_mut().surveys.clear();
        let case =
            self.guest.doberman_engine_decisions().case().call_constructor(&mut self.store, request, place, policy)?;
        let mut evidence = None;
        let ruling = loop {
            match self.guest.doberman_engine_decisions().case().call_advance(
                &mut self.store,
                case,
                evidence.as_ref(),
            )? {
                Ok(Progress::Needs(need)) => {
                    evidence = Some(supply(self, need).unwrap_or_else(|error| Evidence::Unreadable(describe(&error))));
                }
                Ok(Progress::Ruled(ruling)) => break Ok(ruling),
                Err(failure) => break Err(failure),
            }
        };
        case.resource_drop(&mut self.store)?;
        keyed(ruling)
    }

    pub fn scan_output(&mut self, pending: &Pending, output: &Output) -> Result<Scan> {
        keyed(self.guest.doberman_engine_decisions().call_scan_output(&mut self.store, pending, output)?)
    }

    pub fn settle(&mut self, pending: &Pending, ending: Ending) -> Result<Option<Consequences>> {
        Ok(self.guest.doberman_engine_decisions().call_settle(&mut self.store, pending, ending)?)
    }

    pub fn screen(&mut self, pasts: &[Past], place: &Place, policy: &Policy, with_rows: bool) -> Result<Screened> {
        keyed(self.guest.doberman_engine_pasts().call_screen(&mut self.store, pasts, place, policy, with_rows)?)
    }
}
