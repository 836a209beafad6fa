//! Calls to the guest's `seals` interface.

use anyhow::Result;
use wasmtime::component::ResourceAny;

use super::Sandbox;
use super::wit::seals::{Chain, Entry, Expectations, Head, Link, Report};

/// A verification under way in a [`Sandbox`].
pub struct Verifier<'a> {
    sandbox: &'a mut Sandbox,
    handle: ResourceAny,
}

impl Sandbox {
    pub fn extend(&mut self, chain: Chain, after: &Head, entries: &[Entry]) -> Result<Vec<Link>> {
        Ok(self.guest.doberman_engine_seals().call_extend(&mut self.store, chain, after, entries)?)
    }

    pub fn verifier(&mut self, expectations: &Expectations) -> Result<Verifier<'_>> {
        let handle = self.guest.doberman_engine_seals().verifier().call_constructor(&mut self.store, expectations)?;
        Ok(Verifier { sandbox: self, handle })
    }
}

impl Verifier<'_> {
    pub fn feed(&mut self, chunk: &[u8]) -> Result<()> {
        let Sandbox { store, guest } = self.sandbox;
        Ok(guest.doberman_engine_seals().verifier().call_feed(store, self.handle, chunk)?)
    }

    pub fn finish(self) -> Result<Report> {
        let Sandbox { store, guest } = self.sandbox;
        let report = guest.doberman_engine_seals().verifier().call_finish(&mut *store, self.handle)?;
        self.handle.resource_drop(store)?;
        Ok(report)
    }
}
