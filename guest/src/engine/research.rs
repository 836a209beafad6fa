//! Telling what only looks like a leak: reading documentation, and ids in a URL.

use crate::analysis::call::{Request, each_member_text};
use crate::detect::secrets::weak_tokens;
use crate::model::action::{Observation, TargetClass};
use crate::model::address::authority;
use crate::model::effects::{Effects, Send, Transfer};
use crate::model::value::Flow;
use crate::model::verdict::Reason::{PossibleHighEntropySecret, SecretExfiltration, SensitiveSecretAccess};
use crate::rules::Finding;

/// The path of a page is seldom longer, and one that is could carry a document.
const LONGEST_PATH: usize = 200;

/// Whether a call is the agent's own search, or fetches public pages by addresses that carry no data.
pub fn is_research(request: &Request, effects: &Effects) -> bool {
    let is_page = |url: &str| {
        let path = authority(url).and_then(|host| url[host.end..].split('#').next());
        path.is_some_and(|path| path.len() <= LONGEST_PATH && !path.contains(['?', '=', '%']) && !has_random_word(path))
    };
    request.call.tool == "http_request"
        && request.arguments.keys().all(|key| matches!(&**key, "url" | "query"))
        && request.texts("url").all(is_page)
        && effects.sends.iter().all(|send| match &send.address {
            Some(to) => to.host.contains('.') && to.ip.is_none() && !to.is_internal() && !has_random_word(&to.host),
            None => send.transfer == Transfer::Message,
        })
}

/// Whether what a call's class takes for confidential may be so. That class goes by the look of a text alone, which
/// a hash in a URL or the prose of a pull request also has.
pub fn may_leak(request: &Request, effects: &Effects, observation: &Observation, found: &[Finding]) -> bool {
    let is_secret = observation.algebra.target_class == TargetClass::Secret;
    let mut is_random = false;
    each_member_text(&request.arguments, &mut |text| is_random = is_random || has_random_word(text));
    let is_trusted = effects.leaving().next().is_some() && effects.leaving().all(Send::is_trusted);
    found
        .iter()
        .any(|finding| finding.has_code(&[SecretExfiltration, SensitiveSecretAccess, PossibleHighEntropySecret]))
        || (!is_trusted && (is_secret || is_random))
        || (is_secret && effects.leaving().any(|send| send.flow.has(Flow::FILE)))
}

/// Whether it holds something that may be a key, once paths, slugs and hashes are set aside.
fn has_random_word(text: &str) -> bool {
    weak_tokens(text).flat_map(|token| text[token].split('/')).any(|piece| {
        let is_word = |word: &&str| word.len() < 16 && word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
        let rest: String = piece.split(['-', '_']).filter(|word| !is_word(word)).collect();
        weak_tokens(&rest).next().is_some()
    })
}
