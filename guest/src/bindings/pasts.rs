use super::decisions::HostDisk;
use super::exported::decisions::Place;
use super::exported::pasts::{Guest, Past, Screened};
use super::{Engine, HostKey};
use crate::assess::Assessor;
use crate::files::Site;
use crate::fingerprint::NoKey;
use crate::past;
use crate::rules::Policy;

impl Guest for Engine {
    fn screen(pasts: Vec<Past>, place: Place, policy: Policy, with_rows: bool) -> Result<Screened, NoKey> {
        let site = Site::new(&place, &HostDisk);
        past::screen(&pasts, Assessor { site: &site, key: &HostKey, policy: &policy, elevations: &[] }, with_rows)
    }
}
