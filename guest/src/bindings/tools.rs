use super::exported::tools::Guest;
use super::{Engine, HostKey};
use crate::fingerprint::{NoKey, storable};
use crate::rules::{Finding, tools};
use crate::verdict::Mode;

impl Guest for Engine {
    fn stored_name(name: String) -> Result<String, NoKey> {
        storable(&HostKey, &name)
    }

    fn pin(definition: String) -> Result<String, NoKey> {
        tools::pin(&definition, &HostKey)
    }

    fn changed(mode: Mode) -> Option<Finding> {
        tools::CHANGED.finding(mode)
    }
}
