//! Calls to the guest's `tools` interface.

use anyhow::Result;

use super::{Sandbox, keyed};

impl Sandbox {
    pub fn stored_name(&mut self, name: &str) -> Result<String> {
        keyed(self.guest.doberman_engine_tools().call_stored_name(&mut self.store, name)?)
    }

    pub fn pin(&mut self, definition: &str) -> Result<String> {
        keyed(self.guest.doberman_engine_tools().call_pin(&mut self.store, definition)?)
    }
}
