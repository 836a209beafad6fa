//! Runs every rule that needs only the call.

use std::cell::RefCell;
use std::collections::BTreeSet;

use crate::model::digest::{hash_members, hash_text};
use sha2::{Digest, Sha256};

use crate::analysis::View;
use crate::analysis::call::{Call, Request, each_member_text};
use crate::analysis::tool::Reach;
use crate::detect::content;
use crate::detect::storable::storable;
use crate::engine::basis::{Basis, Objection};
use crate::engine::settle::Pending;
use crate::engine::tokens::Tokens;
use crate::engine::waivers::Hearing;
use crate::engine::{decide, output, research, scripts};
use crate::learn::classify::{Classifier, escapes};
use crate::model::action::{ActionType, Observation};
use crate::model::effects::{Effects, Send, Transfer};
use crate::model::files::{Place, Site};
use crate::model::fingerprint::{Key, NoKey, fingerprint};
use crate::model::script::{Part, Script};
use crate::rules::loss::{self, Stakes};
use crate::rules::{self, Policy, Violations};
pub use crate::types::exported::decisions::{Assessment, Destination, Egress};

/// What is fixed while a call is judged.
#[derive(Clone, Copy)]
pub struct Assessor<'a> {
    pub site: &'a Site<'a>,
    pub place: &'a Place,
    pub key: &'a dyn Key,
    pub policy: &'a Policy,
}

struct Judged<'a> {
    effects: Effects<'a>,
    objections: Vec<Objection>,
    places: Vec<(String, String)>,
    stakes: Stakes,
}

/// A destination before it is fingerprinted.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Route {
    name: Option<String>,
    /// Local data goes along.
    ships: bool,
    is_trusted: bool,
    is_set_up: bool,
}

impl Assessor<'_> {
    pub fn assess(&self, call: &Call, with_effects: bool) -> Result<(Assessment, Basis, Pending, Stakes), NoKey> {
        let policy = self.policy;
        let request = Request::new(call);
        let Judged { effects, mut objections, places, stakes } = self.judge_deeds(&request, with_effects);
        let tokens = judge_text(&request, &effects, &mut objections);
        let observation = request.observation(&effects, self.policy.role_name(), &mut Classifier::new(self.key))?;
        let pending = self.pending(&request, &effects, &observation)?;
        let assessment = Assessment {
            action_type: request.action_type,
            path_class: request.file(self.site).map(|path| self.path_class(&path)).transpose()?,
            identity: self.identity(&request, &effects)?,
            needs_surprise: self.all_pass(&objections) && decide::surprise_matters(&observation, policy),
            observation,
            effects: if with_effects { effects.published() } else { Vec::new() },
            operations: if with_effects { effects.published_operations() } else { Vec::new() },
            egress: tokens.map(|tokens| self.egress(&request, &effects, &tokens)).transpose()?,
        };
        let hearing = Hearing { assessor: self, request: &request, effects: &effects, identity: &assessment.identity };
        let found = self.findings(&objections);
        let is_confidential = assessment.observation.algebra.target_class.is_confidential();
        let basis = Basis {
            waivers: hearing.waivers(&found),
            questions: hearing.questions(&found)?,
            clearances: Vec::new(),
            may_leak: is_confidential
                && assessment.egress.is_some()
                && research::may_leak(&request, &effects, &assessment.observation, &found),
            objections,
            places,
            action_type: assessment.action_type,
            algebra: assessment.observation.algebra,
            reversibility: assessment.observation.reversibility,
            egress: assessment.egress.clone(),
            taint: None,
            surprise: if assessment.needs_surprise { 1.0 } else { 0.0 },
            least_familiar: None,
            is_routine: false,
            quieted: false,
        };
        Ok((assessment, basis, pending, stakes))
    }

    fn all_pass(&self, objections: &[Objection]) -> bool {
        objections.iter().all(|objection| objection.finding(self.policy).is_none())
    }

    fn pending(&self, request: &Request, effects: &Effects, observation: &Observation) -> Result<Pending, NoKey> {
        // A tool that browses says where it goes, which may be this machine.
        let is_served = request.reach() != Reach::Local && !effects.sends.iter().any(Send::is_loopback);
        let shows_outside_text = is_served || (effects.shows_fetched_text && effects.leaving().next().is_some());
        let addresses = effects.sends.iter().flat_map(|send| &send.address).filter(|to| !to.is_trusted());
        let contacted: BTreeSet<&str> = addresses.filter(|_| shows_outside_text).map(|to| to.identity()).collect();
        let contacted = output::fingerprints(self.key, contacted)?;
        Ok(Pending { observation: Some(observation.clone()), shows_outside_text, contacted })
    }

    /// For each call, only its observation, and only if no rule objects to it. Every call takes a step before any takes
    /// the next, which keeps that step's code in the processor's caches.
    pub fn if_they_pass(
        &self,
        calls: &[&Call],
        classifier: &mut Classifier,
    ) -> Result<Vec<Option<(ActionType, Observation)>>, NoKey> {
        let requests: Vec<Request> = calls.iter().map(|call| Request::new(call)).collect();
        let mut judged: Vec<Judged> = requests.iter().map(|request| self.judge_deeds(request, false)).collect();
        for (request, Judged { effects, objections, .. }) in requests.iter().zip(&mut judged) {
            judge_text(request, effects, objections);
        }
        let observe = |(request, Judged { effects, objections, .. }): (&Request, &Judged)| {
            let observation =
                self.all_pass(objections).then(|| request.observation(effects, self.policy.role_name(), classifier));
            Ok(observation.transpose()?.map(|observation| (request.action_type, observation)))
        };
        requests.iter().zip(&judged).map(observe).collect()
    }

    /// Runs the rules about effects, on as much of the call's scripts as `view` keeps.
    pub(super) fn judge_effects(
        &self,
        request: &Request,
        with_effects: bool,
        view: View,
    ) -> (Effects<'_>, Vec<Objection>, Stakes) {
        let keeps_runs = with_effects || !self.policy.layers.is_empty() || !self.policy.allowances.is_empty();
        let effects = request.effects(self.site, keeps_runs, view);
        let (objections, stakes) = self.objections_to(&effects);
        (effects, objections, stakes)
    }

    /// What the call does, its scripts included.
    fn judge_deeds(&self, request: &Request, with_effects: bool) -> Judged<'_> {
        let whole: RefCell<Option<Stakes>> = RefCell::default();
        let scripts::Judgement { effects, objections, places } = scripts::judge(self.policy, |view| {
            let is_close = view.is_close && view.most_steps.is_none();
            let (effects, objections, stakes) = self.judge_effects(request, with_effects, view);
            // The first view has all that is lost. What only a committed script destroys can go without a copy.
            match &mut *whole.borrow_mut() {
                Some(whole) if is_close => whole.needs_copy = stakes.needs_copy,
                Some(_) => {}
                none => *none = Some(stakes),
            }
            (effects, objections)
        });
        let stakes = whole.into_inner().unwrap_or_default();
        let places = loss::sentences(&stakes).chain(places).collect();
        Judged { effects, objections, places, stakes }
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
    pub(super) fn identity(&self, request: &Request, effects: &Effects) -> Result<String, NoKey> {
        let call = request.call;
        let mut hash = Sha256::new().chain_update([call.shell as u8]);
        let paths = effects.files.iter().map(|touch| &touch.path).collect::<BTreeSet<_>>();
        [&call.tool, &call.cwd, &self.site.root].into_iter().chain(paths).for_each(|text| hash_text(&mut hash, text));
        for Script { path, text, .. } in effects.scripts.iter().filter(|it| it.is_entered || it.part == Part::Run) {
            [path, &*text.content, &format!("{:?}", text.rest)].into_iter().for_each(|text| hash_text(&mut hash, text));
        }
        if request.arguments.is_empty() {
            hash_text(&mut hash, &call.arguments);
        }
        hash_members(&mut hash, &request.arguments);
        self.key.hmac(&format!("action|{}", hex::encode(hash.finalize())))
    }

    fn egress(&self, request: &Request, effects: &Effects, tokens: &Tokens) -> Result<Egress, NoKey> {
        let is_research = research::is_research(request, effects);
        let untrusted = || effects.leaving().filter(|send| !send.is_trusted() && !is_research);
        let hosts: BTreeSet<&str> = untrusted().map(|send| send.address.as_ref().map_or("", |to| &to.host)).collect();
        let addresses: BTreeSet<&str> =
            untrusted().filter_map(|send| Some(send.address.as_ref()?.identity())).collect();
        Ok(Egress {
            destinations: self.destinations(request, effects)?,
            untrusted_hosts: output::fingerprints(self.key, hosts)?,
            bytes: request.call.arguments.len() as u64,
            tokens: output::fingerprints(self.key, tokens.spellings())?,
            has_more_tokens: tokens.overflows() && !is_outbound(request, effects),
            addresses: output::fingerprints(self.key, addresses)?,
        })
    }

    fn destinations(&self, request: &Request, effects: &Effects) -> Result<Vec<Destination>, NoKey> {
        let tool = request.call.tool.as_str();
        let takes_files = request.reach() == Reach::Audience && !effects.files.is_empty();
        let describe = |send: &Send| {
            let is_mailbox = send.address.as_ref().is_some_and(|to| to.mailbox.is_some());
            let host = || send.address.as_ref().map(|to| to.identity().to_owned());
            Route {
                name: send.name.as_ref().map(|name| format!("{tool} {name}")).or_else(host),
                ships: send.carries_local_data() || takes_files,
                is_trusted: send.is_trusted(),
                is_set_up: send.is_trusted() || (send.transfer == Transfer::Message && !is_mailbox),
            }
        };
        let mut routes: BTreeSet<Route> = effects.leaving().map(describe).collect();
        if routes.is_empty() && sends_by_itself(request) {
            let pushes = request.action_type == ActionType::GitOp && request.reach() == Reach::Audience;
            routes.insert(Route {
                name: Some(tool.to_owned()),
                ships: takes_files || pushes,
                is_trusted: true,
                is_set_up: true,
            });
        }
        let destination = |Route { name, ships, is_trusted, is_set_up }| {
            // Allowing a download from somewhere allows no upload to it.
            let id = name.map(|name| fingerprint(self.key, &format!("destination|{ships}|{name}"))).transpose()?;
            Ok(Destination { id, is_trusted, is_routine: is_set_up && !ships })
        };
        routes.into_iter().map(destination).collect()
    }
}

fn is_outbound(request: &Request, effects: &Effects) -> bool {
    effects.leaving().next().is_some() || sends_by_itself(request)
}

/// Whether the tool itself sends the call's arguments on, though they name no address.
fn sends_by_itself(request: &Request) -> bool {
    request.action_type == ActionType::GitOp || request.reach() == Reach::Audience
}

/// Adds the objections to what the call says. Returns its tokens, if any of it can leave the machine.
fn judge_text(request: &Request, effects: &Effects, objections: &mut Vec<Objection>) -> Option<Tokens> {
    let mut violations = Violations::default();
    let is_outbound = is_outbound(request, effects);
    let mut tokens = (is_outbound || request.reach() == Reach::Server).then(Tokens::default);
    each_member_text(&request.arguments, &mut |text| tokens.iter_mut().for_each(|tokens| tokens.add(text)));
    judge_content(request, is_outbound, &mut violations);
    violations.flag_if(is_outbound && tokens.as_ref().is_some_and(Tokens::overflows), &rules::code::TOO_LARGE);
    objections.extend(violations.0.into_iter().map(Objection::Rule));
    tokens
}

fn judge_content(request: &Request, is_outbound: bool, violations: &mut Violations) {
    each_member_text(&request.arguments, &mut |text| {
        let decoded = if is_outbound { content::percent_decoded(text) } else { None };
        for text in [Some(text), decoded.as_deref()].into_iter().flatten() {
            rules::content::judge(text, is_outbound, violations);
        }
    });
    let names = request.paths().chain(request.recipients()).map(|(_, name)| name);
    names.chain(request.command.as_deref()).for_each(|name| rules::content::judge_name(name, violations));
}
