//! Calls to the guest's `tools` interface.

use anyhow::Result;

use super::{Sandbox, keyed};
use crate::base::wit::decisions::Finding;
use crate::base::wit::verdicts::Mode;

impl Sandbox {
    pub fn stored_name(&mut self, name: &str) -> Result<String> {
        keyed(self.guest.doberman_engine_tools().call_stored_name(&mut self.store, name)?)
    }

    pub fn pin(&mut self, definition: &str) -> Result<String> {
        keyed(self.guest.doberman_engine_tools().call_pin(&mut self.store, definition)?)
    }

    pub fn destructive_tool(&mut self, name: &str, mode: Mode) -> Result<Option<Finding>> {
        Ok(self.guest.doberman_engine_tools().call_destructive(&mut self.store, name, mode)?)
    }

    pub fn changed_tool(&mut self, mode: Mode) -> Result<Option<Finding>> {
        Ok(self.guest.doberman_engine_tools().call_changed(&mut self.store, mode)?)
    }
}
