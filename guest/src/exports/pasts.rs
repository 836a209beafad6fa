use std::cell::RefCell;

use super::decisions::HostDisk;
use super::{Engine, HostKey};
use crate::engine::assess::Assessor;
use crate::engine::past::{self, Known};
use crate::model::files::Site;
use crate::model::fingerprint::NoKey;
use crate::rules::Policy;
use crate::types::exported::decisions::Place;
use crate::types::exported::pasts::{Guest, Past, Screened};

thread_local! {
    static KNOWN: RefCell<Option<(Place, Policy, Known)>> = const { RefCell::new(None) };
}

impl Guest for Engine {
    fn screen(pasts: Vec<Past>, place: Place, policy: Policy, with_rows: bool) -> Result<Screened, NoKey> {
        let earlier = KNOWN.take().filter(|earlier| (&earlier.0, &earlier.1) == (&place, &policy));
        let mut known = earlier.map(|(.., known)| known).unwrap_or_default();
        let site = Site::new(&place, &HostDisk);
        let assessor = Assessor { site: &site, place: &place, key: &HostKey, policy: &policy };
        let screened = past::screen(&pasts, assessor, &mut known, with_rows);
        KNOWN.set(Some((place, policy, known)));
        screened
    }
}
