//! What a tool's output held: secrets to hide and remember, and addresses from outside.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use crate::analysis::call::{Call, Request, Withholding, each_text};
use crate::analysis::tool::Reach;
use crate::detect::redact::{holds_marker, redact};
use crate::model::address::Address;
use crate::model::effects::Send;
use crate::model::files::{Disk, Facts, Kind, Place, Site};
use crate::model::fingerprint::{Key, NoKey, fingerprint};
pub use crate::types::exported::decisions::{Exposure, Scan};

const MOST_ADDRESSES: usize = 1024;

/// Whether a call reached the network does not depend on the file system.
struct NoDisk;

impl Disk for NoDisk {
    fn look_up(&self, path: &str) -> Facts {
        Facts { resolved: path.to_owned(), kind: Kind::Missing }
    }

    fn count_files(&self, _: &str, _: u32) -> u32 {
        0
    }
}

pub fn scan(call: &Call, output: &str, failed: bool, key: &dyn Key) -> Result<Scan, NoKey> {
    let has_marker = holds_marker(output);
    let mut output = serde_json::from_str(output).unwrap_or_else(|_| Json::from(output));
    // Only the call's sends matter here, so any home will do.
    let place = Place {
        root: call.cwd.clone(),
        home: "/root".to_owned(),
        temp: Vec::new(),
        own: Vec::new(),
        hook_settings: Vec::new(),
    };
    let site = Site::new(&place, &NoDisk);
    let request = Request::new(call);
    let effects = request.effects(&site, false);

    // A tool that browses says where it goes, which may be this machine.
    let is_served = request.reach() != Reach::Local && !effects.sends.iter().any(Send::is_loopback);
    let untrusted = is_served || (effects.shows_fetched_text && effects.leaving().next().is_some());
    let mut addresses = BTreeSet::new();
    if untrusted {
        let mut written = BTreeSet::new();
        each_text(&output, &mut |text| written.extend(written_addresses(text)));
        // A page may link to its own host, which the agent chose before it read the page.
        let contacted: BTreeSet<&str> =
            effects.sends.iter().flat_map(|it| &it.address).map(Address::identity).collect();
        let found = written
            .into_iter()
            .filter_map(Address::parse)
            .filter(|it| !it.is_trusted() && !contacted.contains(it.identity()));
        addresses.extend(found.take(MOST_ADDRESSES).map(|address| address.identity().to_owned()));
    }
    let mut secrets = BTreeSet::new();
    redact(&mut output, &mut secrets);
    let exposure = (!secrets.is_empty()).then_some(match call.oversight.withholding {
        Withholding::Never => Exposure::Shown,
        Withholding::UnlessFailed if failed => Exposure::Shown,
        Withholding::Always | Withholding::UnlessFailed | Withholding::OnceEnded => Exposure::Withheld,
    });
    Ok(Scan {
        exposure,
        has_marker,
        redacted: (exposure == Some(Exposure::Withheld)).then(|| output.to_string()),
        secrets: fingerprints(key, secrets)?,
        untrusted,
        addresses: fingerprints(key, addresses)?,
    })
}

pub fn fingerprints(key: &dyn Key, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Vec<String>, NoKey> {
    texts.into_iter().map(|text| fingerprint(key, text.as_ref())).collect()
}

/// URLs as far as their host, and mailboxes.
fn written_addresses(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| it.is_whitespace() || "\"'<>()[]`,;\\|*".contains(it));
    words.filter_map(|word| match word.split_once("://") {
        Some((_, rest)) => rest.split(['/', '?', '#']).next(),
        None => word.contains('@').then(|| word.trim_end_matches(['.', ':', '!', '?'])),
    })
}
