//! What a tool's output held: secrets to hide and remember, and addresses from outside.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::settle::Pending;
use crate::analysis::call::{Withholding, each_text};
use crate::detect::redact::{holds_marker, redact};
use crate::model::address::Address;
use crate::model::fingerprint::{Key, NoKey, fingerprint};
pub use crate::types::exported::decisions::{Exposure, Output, Scan};

const MOST_ADDRESSES: usize = 1024;

pub fn scan(pending: &Pending, output: &Output, key: &dyn Key) -> Result<Scan, NoKey> {
    let mut value = serde_json::from_str(&output.text).unwrap_or_else(|_| Json::from(output.text.as_str()));
    let mut addresses = BTreeSet::new();
    if pending.shows_outside_text {
        let mut written = BTreeSet::new();
        each_text(&value, &mut |text| written.extend(written_addresses(text)));
        let found = written.into_iter().filter_map(Address::parse).filter(|it| !it.is_trusted());
        addresses.extend(found.take(MOST_ADDRESSES).map(|address| address.identity().to_owned()));
    }
    let mut addresses = fingerprints(key, addresses)?;
    // A page may link to its own host, which the agent chose before it read the page.
    addresses.retain(|address| !pending.contacted.contains(address));

    let mut secrets = BTreeSet::new();
    redact(&mut value, &mut secrets);
    let exposure = (!secrets.is_empty()).then_some(match output.withholding {
        Withholding::Never => Exposure::Shown,
        Withholding::UnlessFailed if output.failed => Exposure::Shown,
        Withholding::Always | Withholding::UnlessFailed | Withholding::OnceEnded => Exposure::Withheld,
    });
    Ok(Scan {
        exposure: exposure.or((output.is_recorded && holds_marker(&output.text)).then_some(Exposure::Withheld)),
        redacted: (exposure == Some(Exposure::Withheld)).then(|| value.to_string()),
        secrets: fingerprints(key, secrets)?,
        untrusted: pending.shows_outside_text,
        addresses,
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
