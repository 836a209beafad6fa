//! Calls to the guest's `watched` resource.

use anyhow::Result;
use wasmtime::component::ResourceAny;

use super::Sandbox;
use crate::base::wit::actions::Observation;
use crate::base::wit::baselines::{Lesson, Monitor, Stored, Surprise};

/// One baseline and its in-memory models, held inside the [`Sandbox`] that made it.
#[derive(Clone, Copy)]
pub struct Watched(ResourceAny);

impl Watched {
    pub fn new(Sandbox { guest, store }: &mut Sandbox) -> Result<Self> {
        Ok(Self(guest.doberman_engine_baselines().watched().call_constructor(store)?))
    }

    pub fn load(self, Sandbox { guest, store }: &mut Sandbox, stored: &Stored, monitor: &Monitor) -> Result<()> {
        Ok(guest.doberman_engine_baselines().watched().call_load(store, self.0, stored, monitor)?)
    }

    pub fn surprise(self, Sandbox { guest, store }: &mut Sandbox, observation: &Observation) -> Result<Surprise> {
        Ok(guest.doberman_engine_baselines().watched().call_surprise(store, self.0, observation)?)
    }

    pub fn observe(self, Sandbox { guest, store }: &mut Sandbox, observation: &Observation) -> Result<()> {
        Ok(guest.doberman_engine_baselines().watched().call_observe(store, self.0, observation)?)
    }

    pub fn take_lesson(self, Sandbox { guest, store }: &mut Sandbox) -> Result<Lesson> {
        Ok(guest.doberman_engine_baselines().watched().call_take_lesson(store, self.0)?)
    }
}
