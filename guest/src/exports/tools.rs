use super::{Engine, HostKey};
use crate::detect::storable::storable;
use crate::model::fingerprint::NoKey;
use crate::rules::tools;
use crate::types::exported::tools::Guest;

impl Guest for Engine {
    fn stored_name(name: String) -> Result<String, NoKey> {
        storable(&HostKey, &name)
    }

    fn pin(definition: String) -> Result<String, NoKey> {
        tools::pin(&definition, &HostKey)
    }
}
