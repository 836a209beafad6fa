use std::cell::RefCell;

use super::{Engine, HostKey};
use crate::engine::case::Case;
use crate::engine::output;
use crate::engine::settle::{self, Pending};
use crate::model::files::Disk;
use crate::model::fingerprint::NoKey;
use crate::rules::Policy;
use crate::types::exported::decisions::{
    Consequences, Ending, Evidence, Guest, GuestCase, Output, Place, Progress, Request, Scan,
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

    fn behind_links(&self, paths: &[String]) -> Vec<String> {
        paths::behind_links(paths)
    }

    fn work(&self) -> Option<&dyn crate::model::files::work::Work> {
        Some(self)
    }

    fn scripts(&self) -> Option<&dyn crate::model::script::ScriptFiles> {
        Some(self)
    }
}

impl Guest for Engine {
    type Case = RefCell<Case>;

    fn scan_output(pending: Vec<u8>, output: Output) -> Result<Scan, NoKey> {
        output::scan(&Pending::read(&pending), &output, &HostKey)
    }

    fn settle(pending: Vec<u8>, ending: Ending) -> Option<Consequences> {
        settle::settle(Pending::read(&pending), ending)
    }
}

impl GuestCase for RefCell<Case> {
    fn new(request: Request, place: Place, policy: Policy) -> Self {
        Self::new(Case::new(request, place, policy))
    }

    fn advance(&self, evidence: Option<Evidence>) -> Result<Progress, NoKey> {
        self.borrow_mut().advance(evidence, &HostDisk, &HostKey)
    }
}
