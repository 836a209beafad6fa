use super::decisions::HostDisk;
use super::{Engine, HostKey};
use crate::engine::assess::Assessor;
use crate::engine::past;
use crate::model::files::Site;
use crate::model::fingerprint::NoKey;
use crate::rules::Policy;
use crate::types::exported::decisions::Place;
use crate::types::exported::pasts::{Guest, Past, Screened};

impl Guest for Engine {
    fn screen(pasts: Vec<Past>, place: Place, policy: Policy, with_rows: bool) -> Result<Screened, NoKey> {
        let site = Site::new(&place, &HostDisk);
        let assessor = Assessor { site: &site, place: &place, key: &HostKey, policy: &policy };
        past::screen(&pasts, assessor, with_rows)
    }
}
