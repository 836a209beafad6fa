//! Runs every rule that needs only the call.

use std::collections::BTreeSet;

use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use crate::action::{ActionType, Arguments, Observation};
pub use crate::bindings::exported::decisions::{Assessment, Egress};
use crate::call::{Call, Request, each_member_text};
use crate::classify::escapes;
use crate::effects::Effects;
use crate::files::Site;
use crate::fingerprint::{Key, NoKey, fingerprint, storable};
use crate::rules::{self, Broken, Policy};
use crate::{content, decide, output};

/// Each costs the host a fingerprint and a look-up.
pub const MOST_TOKENS: usize = 4096;

/// What is fixed while a call is judged.
#[derive(Clone, Copy)]
pub struct Assessor<'a> {
    pub site: &'a Site<'a>,
    pub key: &'a dyn Key,
    pub policy: &'a Policy,
    /// The globs of the live role elevations.
    pub elevations: &'a [String],
}

struct Judged<'a> {
    effects: Effects<'a>,
    findings: Vec<rules::Finding>,
    is_outbound: bool,
    tokens: BTreeSet<String>,
}

impl Assessor<'_> {
    pub fn assess(&self, call: &Call, with_effects: bool) -> Result<Assessment, NoKey> {
        let policy = self.policy;
        let request = Request::new(call);
        let Judged { effects, findings, is_outbound, tokens } = self.judge(&request, with_effects);
        let observation = request.observation(&effects, self.policy.role_name(), self.key)?;
        Ok(Assessment {
            action_type: request.action_type,
            path_class: request.file(self.site).map(|path| self.path_class(&path)).transpose()?,
            identity: self.identity(&request, &effects)?,
            needs_surprise: findings.is_empty() && decide::surprise_matters(&observation, policy),
            observation,
            findings,
            effects: if with_effects { effects.published() } else { Vec::new() },
            egress: is_outbound.then(|| self.egress(call, &effects, &tokens)).transpose()?,
        })
    }

    /// Only the observation of a call, and only if no rule objects to it.
    pub fn if_it_passes(&self, call: &Call) -> Result<Option<(ActionType, Observation)>, NoKey> {
        let request = Request::new(call);
        let judged = self.judge(&request, false);
        let observation =
            judged.findings.is_empty().then(|| request.observation(&judged.effects, self.policy.role_name(), self.key));
        Ok(observation.transpose()?.map(|observation| (request.action_type, observation)))
    }

    fn judge(&self, request: &Request, with_effects: bool) -> Judged<'_> {
        let policy = self.policy;
        let mut effects = request.effects(self.site, with_effects);
        let mut broken = std::mem::take(&mut effects.broken);
        rules::secrets::judge(&effects, &mut broken);
        rules::files::judge(&effects, policy.mode, &mut broken);
        rules::git::judge(&effects, policy, &mut broken);
        rules::guard::judge(&effects, &mut broken);
        rules::network::judge(&effects, &mut broken);
        rules::policy::judge(&effects, policy, self.elevations, &mut broken);
        let is_outbound = effects.leaving().next().is_some() || request.action_type == ActionType::GitOp;
        let tokens = judge_content(request, is_outbound, &mut broken);

        let findings: Vec<_> = broken
            .findings(policy.mode)
            .filter_map(|finding| rules::policy::apply_checklist(finding, policy))
            .collect();
        Judged { effects, findings, is_outbound, tokens }
    }

    fn path_class(&self, path: &str) -> Result<String, NoKey> {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let class = match name.rfind('.').filter(|&dot| dot > 0) {
            Some(dot) => format!("{folder}*{}", &name[dot..]),
            None if folder.is_empty() => name.to_owned(),
            None => format!("{folder}*"),
        };
        if escapes(path) { fingerprint(self.key, &class) } else { storable(self.key, &class) }
    }

    /// A fingerprint covers only the start of a text, so the call is hashed first.
    fn identity(&self, request: &Request, effects: &Effects) -> Result<String, NoKey> {
        let call = request.call;
        let mut hash = Sha256::new().chain_update([call.shell as u8]);
        let paths = effects.files.iter().map(|touch| &touch.path).collect::<BTreeSet<_>>();
        [&call.tool, &call.cwd, &self.site.root].into_iter().chain(paths).for_each(|text| hash_text(&mut hash, text));
        if request.arguments.is_empty() {
            hash_text(&mut hash, &call.arguments);
        }
        hash_members(&mut hash, &request.arguments);
        self.key.hmac(&format!("action|{}", hex::encode(hash.finalize())))
    }

    fn egress(&self, call: &Call, effects: &Effects, tokens: &BTreeSet<String>) -> Result<Egress, NoKey> {
        let untrusted = || effects.leaving().filter(|send| !send.is_trusted());
        let hosts: BTreeSet<&str> = untrusted().map(|send| send.address.as_ref().map_or("", |to| &to.host)).collect();
        let addresses: BTreeSet<&str> =
            untrusted().filter_map(|send| Some(send.address.as_ref()?.identity())).collect();
        Ok(Egress {
            untrusted_hosts: output::fingerprints(self.key, hosts)?,
            bytes: call.arguments.len() as u64,
            tokens: output::fingerprints(self.key, tokens.iter().take(MOST_TOKENS))?,
            addresses: output::fingerprints(self.key, addresses)?,
        })
    }
}

pub fn classify(call: &Call, site: &Site, role: &str, key: &dyn Key) -> Result<Observation, NoKey> {
    let request = Request::new(call);
    request.observation(&request.effects(site, false), role, key)
}

/// Returns the tokens of an outbound call that could be secrets.
fn judge_content(request: &Request, is_outbound: bool, broken: &mut Broken) -> BTreeSet<String> {
    let mut tokens = BTreeSet::new();
    each_member_text(&request.arguments, &mut |text| {
        let decoded = if is_outbound { content::percent_decoded(text) } else { None };
        for text in [Some(text), decoded.as_deref()].into_iter().flatten() {
            rules::content::judge(text, is_outbound, broken);
            let mut candidates = output::candidates(text);
            while is_outbound
                && tokens.len() <= MOST_TOKENS
                && let Some(token) = candidates.next()
            {
                tokens.insert(token.to_owned());
            }
        }
    });
    broken.flag_if(tokens.len() > MOST_TOKENS, &rules::code::TOO_LARGE);
    let names = request.paths().chain(request.recipients()).map(|(_, name)| name);
    names.chain(request.command.as_deref()).for_each(|name| rules::content::judge_name(name, broken));
    tokens
}

fn hash_text(hash: &mut Sha256, text: &str) {
    hash.update(b"\"");
    hash.update((text.len() as u64).to_le_bytes());
    hash.update(text);
}

fn hash_members(hash: &mut Sha256, members: &Arguments) {
    let mut members: Vec<_> = members.iter().collect();
    members.sort_unstable_by_key(|(name, _)| *name);
    hash.update(b"{");
    for (name, value) in members {
        hash_text(hash, name);
        hash_value(hash, value);
    }
    hash.update(b"}");
}

pub(crate) fn hash_value(hash: &mut Sha256, value: &Json) {
    match value {
        Json::String(text) => hash_text(hash, text),
        Json::Object(members) => hash_members(hash, members),
        Json::Array(items) => {
            hash.update(b"[");
            items.iter().for_each(|item| hash_value(hash, item));
            hash.update(b"]");
        }
        other => hash.update(format!("{other},")),
    }
}
