use std::cell::RefCell;

use super::{Engine, HostKey};
use crate::detect::storable::entity_id;
use crate::learn::baseline::watch::{Lesson, Monitor, Watched};
use crate::learn::baseline::{self, Memory};
use crate::learn::classify::Features;
use crate::model::action::Observation;
use crate::model::fingerprint::NoKey;
use crate::types::exported::baselines::{
    Changes, Count, Guest, GuestMemory, GuestWatched, Profile, ScoredRow, Stored, Surprise, Volume,
};

impl Guest for Engine {
    type Memory = RefCell<Memory>;
    type Watched = RefCell<Watched>;

    fn pack(observations: Vec<Observation>) -> Vec<u8> {
        baseline::pack(&observations)
    }

    fn feature_keys(observation: Observation) -> Vec<String> {
        Features::from(&observation).keys()
    }

    fn combine_volumes(base: Volume, added: Option<Volume>, removed: Option<Volume>) -> Option<Volume> {
        baseline::combine_volumes(base, added, removed)
    }

    fn describe(counts: Vec<Count>) -> Profile {
        baseline::describe(&counts)
    }

    fn entity_id(role: String, root: String) -> Result<String, NoKey> {
        entity_id(&HostKey, &role, &root)
    }
}

impl GuestMemory for RefCell<Memory> {
    fn new() -> Self {
        Self::default()
    }

    fn load(&self, role: String, stored: Stored) {
        self.borrow_mut().load(&role, stored);
    }

    fn expect(&self, role: String, observations: u64) {
        self.borrow_mut().expect(&role, observations);
    }

    fn observe(&self, batch: Vec<u8>) {
        self.borrow_mut().observe(&batch);
    }

    fn score(&self, batch: Vec<u8>) -> Vec<ScoredRow> {
        self.borrow_mut().score(&batch)
    }

    fn surprise(&self, observation: Observation) -> Surprise {
        self.borrow_mut().baseline(&observation.role).surprise(&(&observation).into(), None)
    }

    fn take_changes(&self, role: String) -> Changes {
        self.borrow_mut().take_changes(&role)
    }
}

impl GuestWatched for RefCell<Watched> {
    fn new() -> Self {
        Self::default()
    }

    fn load(&self, stored: Stored, monitor: Monitor) {
        self.borrow_mut().load(stored, monitor);
    }

    fn surprise(&self, observation: Observation) -> Surprise {
        self.borrow_mut().surprise(&(&observation).into())
    }

    fn observe(&self, observation: Observation) {
        self.borrow_mut().observe(observation);
    }

    fn take_lesson(&self) -> Lesson {
        self.borrow_mut().take_lesson()
    }
}
