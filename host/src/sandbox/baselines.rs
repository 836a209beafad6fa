//! Calls to the guest's `baselines` interface, and the shapes of a command.

use anyhow::Result;
use wasmtime::component::ResourceAny;

use super::{Sandbox, keyed};
use crate::base::entity::EntityId;
use crate::base::wit::actions::{Observation, Shape};
use crate::base::wit::baselines::{Changes, Count, Profile, ScoredRow, Stored, Surprise, Volume};

/// Baselines held inside the [`Sandbox`] that made them.
#[derive(Clone, Copy)]
pub struct Memory(ResourceAny);

impl Sandbox {
    pub fn entity_id(&mut self, role: &str, root: &str) -> Result<EntityId> {
        let baselines = self.guest.doberman_engine_baselines();
        keyed(baselines.call_entity_id(&mut self.store, role, root)?).map(EntityId)
    }

    pub fn pack(&mut self, observations: &[Observation]) -> Result<Vec<u8>> {
        Ok(self.guest.doberman_engine_baselines().call_pack(&mut self.store, observations)?)
    }

    pub fn shapes_of(&mut self, command: &str) -> Result<Vec<Shape>> {
        keyed(self.guest.doberman_engine_traces().call_shapes_of(&mut self.store, command)?)
    }

    pub fn combine_volumes(
        &mut self,
        base: Volume,
        added: Option<Volume>,
        removed: Option<Volume>,
    ) -> Result<Option<Volume>> {
        Ok(self.guest.doberman_engine_baselines().call_combine_volumes(&mut self.store, base, added, removed)?)
    }

    pub fn describe(&mut self, counts: &[Count]) -> Result<Profile> {
        Ok(self.guest.doberman_engine_baselines().call_describe(&mut self.store, counts)?)
    }

    pub fn new_memory(&mut self) -> Result<Memory> {
        Ok(Memory(self.guest.doberman_engine_baselines().memory().call_constructor(&mut self.store)?))
    }

    /// Runs `work` on baselines that last no longer than it does.
    pub fn with_memory<T>(&mut self, work: impl FnOnce(&mut Self, Memory) -> Result<T>) -> Result<T> {
        let memory = self.new_memory()?;
        let result = work(self, memory)?;
        memory.0.resource_drop(&mut self.store)?;
        Ok(result)
    }

    pub fn feature_keys(&mut self, observation: &Observation) -> Result<Vec<String>> {
        Ok(self.guest.doberman_engine_baselines().call_feature_keys(&mut self.store, observation)?)
    }

    pub fn surprise(&mut self, memory: Memory, observation: &Observation) -> Result<Surprise> {
        Ok(self.guest.doberman_engine_baselines().memory().call_surprise(&mut self.store, memory.0, observation)?)
    }

    pub fn load(&mut self, memory: Memory, role: &str, stored: &Stored) -> Result<()> {
        Ok(self.guest.doberman_engine_baselines().memory().call_load(&mut self.store, memory.0, role, stored)?)
    }

    pub fn expect(&mut self, memory: Memory, role: &str, observations: u64) -> Result<()> {
        Ok(self.guest.doberman_engine_baselines().memory().call_expect(
            &mut self.store,
            memory.0,
            role,
            observations,
        )?)
    }

    pub fn observe(&mut self, memory: Memory, batch: &Vec<u8>) -> Result<()> {
        Ok(self.guest.doberman_engine_baselines().memory().call_observe(&mut self.store, memory.0, batch)?)
    }

    pub fn score(&mut self, memory: Memory, batch: &Vec<u8>) -> Result<Vec<ScoredRow>> {
        Ok(self.guest.doberman_engine_baselines().memory().call_score(&mut self.store, memory.0, batch)?)
    }

    pub fn take_changes(&mut self, memory: Memory, role: &str) -> Result<Changes> {
        Ok(self.guest.doberman_engine_baselines().memory().call_take_changes(&mut self.store, memory.0, role)?)
    }
}
