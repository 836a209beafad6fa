use super::{Engine, HostKey};
use crate::engine::assess::{self, Assessor};
use crate::engine::{circumstance, decide, output};
use crate::learn::step_up;
use crate::model::action::{ActionType, Observation};
use crate::model::files::{Disk, Site};
use crate::model::fingerprint::NoKey;
use crate::rules::Policy;
use crate::types::exported::decisions::{
    Assessment, Call, Circumstance, Decision, EarlierStepUp, Finding, Guest, History, Place, Scan,
};
use crate::types::imported::paths::{self, Facts};

pub(super) struct HostDisk;

impl Disk for HostDisk {
    fn look_up(&self, path: &str) -> Facts {
        paths::look_up(path)
    }

    fn count_files(&self, path: &str, limit: u32) -> u32 {
        paths::count_files(path, limit)
    }

    fn work(&self) -> Option<&dyn crate::model::files::work::Work> {
        Some(self)
    }
}

impl Guest for Engine {
    fn assess(
        call: Call,
        place: Place,
        policy: Policy,
        elevations: Vec<String>,
        with_effects: bool,
    ) -> Result<Assessment, NoKey> {
        let site = Site::new(&place, &HostDisk).working_in(&call.cwd);
        Assessor { site: &site, key: &HostKey, policy: &policy, elevations: &elevations }.assess(&call, with_effects)
    }

    fn decide(assessment: Assessment, policy: Policy, history: History) -> Decision {
        decide::decide(assessment, &policy, &history)
    }

    fn finding_for(circumstance: Circumstance) -> Finding {
        circumstance::finding_for(circumstance)
    }

    fn is_quieted(action_type: ActionType, recent: Vec<EarlierStepUp>, stands_refused: bool) -> bool {
        step_up::is_quieted(action_type, &recent, stands_refused)
    }

    fn classify(call: Call, place: Place, role: String) -> Result<Observation, NoKey> {
        assess::classify(&call, &Site::new(&place, &HostDisk), &role, &HostKey)
    }

    fn scan_output(call: Call, output: String, failed: bool) -> Result<Scan, NoKey> {
        output::scan(&call, &output, failed, &HostKey)
    }
}
