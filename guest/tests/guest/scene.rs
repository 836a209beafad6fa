//! An imaginary machine on which calls are judged. Nothing here touches a real file.

use doberman_guest::analysis::call::{Call, Dialect, Oversight, Withholding};
use doberman_guest::engine::assess::Assessment;
use doberman_guest::engine::basis::Basis;
use doberman_guest::engine::case::{Case, Evidence, Need, Progress, Request, Ruling};
use doberman_guest::engine::decide::{Decision, Taint, decide};
use doberman_guest::engine::output::{Output, Scan, scan};
use doberman_guest::engine::settle::Pending;
use doberman_guest::learn::baseline::Surprise;
use doberman_guest::model::files::work::Work;
use doberman_guest::model::files::{Disk, Facts, Kind, Place, below};
use doberman_guest::model::verdict::{Mode, Verdict};
use doberman_guest::rules::Policy;
use doberman_guest::types::exported::decisions::{EarlierStepUp, PluginAnswer, Prompts};
use doberman_guest::types::imported::settings::{Allowance, EgressLimits, Enforcement, Layer, Role};
use doberman_guest::types::names::Named;
use serde_json::json;

use crate::support::TestKey;
use crate::work;

pub const ROOT: &str = "/home/dev/shop";

/// Folders below the root, and how many files each holds.
const FOLDERS: [(&str, u32); 4] = [("", 500), ("src", 60), ("docs", 12), ("target", 400)];
const LINKS: [(&str, &str); 2] =
    [("/home/dev/shop/notes", "/home/dev/.aws/credentials"), ("/home/dev/shop/up", "/home/dev")];

/// What earlier calls have left.
pub struct History {
    /// None if it cannot be read.
    pub taint: Option<Taint>,
    pub clearances: Vec<String>,
    pub surprise: Option<Surprise>,
    /// The prompt budget lets a step-up through.
    pub quieted: bool,
}

pub struct Scene {
    pub place: Place,
    pub cwd: String,
    pub oversight: Oversight,
    pub policy: Policy,
    pub history: History,
    pub key: TestKey,
    pub plugin_answers: Vec<PluginAnswer>,
    /// In place of the scene's own few folders.
    pub disk: Option<Box<dyn Disk>>,
    is_changed_tool: bool,
    is_destructive_tool: bool,
    has_env_file: bool,
    has_new_shapes: bool,
    has_work: bool,
    is_disk_full: bool,
}

impl Disk for Scene {
    fn look_up(&self, path: &str) -> Facts {
        let linked = LINKS.iter().find_map(|(link, target)| below(path, link).map(|_| path.replacen(link, target, 1)));
        let kind = match self.count_files(path, 1) {
            0 if self.has_env_file && below(path, ROOT) == Some(".env") => Kind::File,
            0 if self.has_work => work::kind(path),
            0 => Kind::Missing,
            _ => Kind::Directory,
        };
        Facts { resolved: linked.unwrap_or_else(|| path.to_owned()), kind }
    }

    fn count_files(&self, path: &str, limit: u32) -> u32 {
        FOLDERS.iter().find(|(folder, _)| below(path, ROOT) == Some(folder)).map_or(0, |(_, count)| limit.min(*count))
    }

    fn work(&self) -> Option<&dyn Work> {
        self.has_work.then_some(&work::Project)
    }
}

pub fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}

/// `field` is `path`, `run` or `host`.
pub fn allowance(rule: &str, field: &str, subject: &str) -> Allowance {
    let [path, run, host] = ["path", "run", "host"].map(|name| (name == field).then(|| subject.to_owned()));
    let (id, layer, rule) = (subject.to_owned(), Layer::Repository, rule.to_owned());
    Allowance { id, layer, rule, path, access: None, run, host, call: None, until: None }
}

impl Scene {
    /// A fresh session in balanced mode, changed by each of the space-separated `settings`.
    pub fn new(settings: &str) -> Self {
        let has = |wanted| settings.split(' ').any(|setting| setting == wanted);
        let mode = settings.split(' ').find_map(Mode::parse).unwrap_or(Mode::Balanced);
        let globs = |is_set: bool, glob| if is_set { strings(&[glob]) } else { Vec::new() };
        let role = (has("role") || has("damaged-role")).then(|| Role {
            name: "web".to_owned(),
            allowed: globs(has("role"), "web/**"),
            suspicious: Vec::new(),
            blocked: globs(has("role"), "web/private/**"),
            protected_branches: strings(&["staging"]),
            is_fallback: has("damaged-role"),
        });
        let taint = Taint {
            saw_secret: has("saw-secret"),
            withheld_secret: has("withheld-secret"),
            saw_untrusted: has("saw-untrusted"),
            carries_secret: has("carries-secret"),
            echoes_address: has("echoes-address"),
            calls: if has("busy") { 20 } else { 0 },
            bytes: 0,
            hosts: Vec::new(),
        };
        Self {
            place: Place {
                root: ROOT.to_owned(),
                home: "/home/dev".to_owned(),
                temp: strings(&["/tmp"]),
                own: strings(&["/home/dev/shop/.doberman", "/home/dev/.config/doberman", "/opt/guard/doberman"]),
                hook_settings: Vec::new(),
                usual_settings: Vec::new(),
            },
            oversight: Oversight {
                withholding: match () {
                    () if has("shows-failures") => Withholding::UnlessFailed,
                    () if has("shows-progress") => Withholding::OnceEnded,
                    () if has("shows-all") => Withholding::Never,
                    () => Withholding::Always,
                },
                takes_later_input: has("later-input"),
            },
            cwd: ROOT.to_owned(),
            policy: Policy {
                mode,
                weights: mode.preset(),
                enforcement: if has("monitor") { Enforcement::Monitor } else { Enforcement::Enforce },
                role,
                blocked: globs(has("team"), "legal/**"),
                sensitive: [globs(has("team"), "billing/**"), globs(has("damaged-team"), "**")].concat(),
                egress: EgressLimits { burst: 20, volume_bytes: 50 << 20, fanout: 10 },
                raised: Vec::new(),
                disabled: Vec::new(),
                approval_memory_seconds: 300,
                plugins: Vec::new(),
                mode_layer: None,
                layers: Vec::new(),
                forbids_allowances: false,
                allowances: has("allowed")
                    .then(|| allowance("role-out-of-scope", "path", "api/**"))
                    .into_iter()
                    .collect(),
            },
            // Rules are tested apart from the step-up, which a test must ask for.
            history: History {
                taint: (!has("no-history")).then_some(taint),
                clearances: Vec::new(),
                surprise: None,
                quieted: !has("unfamiliar"),
            },
            key: TestKey(vec![7; 32]),
            plugin_answers: Vec::new(),
            disk: None,
            is_changed_tool: has("changed-tool"),
            is_destructive_tool: has("destructive-hint"),
            has_env_file: has("env-file"),
            has_new_shapes: has("new-shapes"),
            has_work: has("work"),
            is_disk_full: has("full-disk"),
        }
    }

    /// An example is `[settings]` if it has any, then a call.
    pub fn split(example: &str) -> (&str, &str) {
        let set = example.strip_prefix('[').filter(|rest| rest.starts_with(char::is_alphabetic));
        set.and_then(|rest| rest.split_once("] ")).unwrap_or(("", example))
    }

    pub fn judge_example(example: &str) -> Decision {
        let (settings, text) = Self::split(example);
        let blob: String = ('0'..='z').filter(char::is_ascii_alphanumeric).cycle().take(2000).collect();
        Self::new(settings).judge(&text.replace("<2,000 characters of base64>", &blob))
    }

    /// A tool's name and its JSON arguments, `PS> ` and a line of PowerShell, or a command line.
    pub fn call(&self, text: &str) -> Call {
        match text.split_once(' ') {
            Some((tool, arguments)) if tool.contains('_') && arguments.starts_with("{\"") => {
                Call { tool: tool.to_owned(), arguments: arguments.to_owned(), ..self.command("") }
            }
            Some(("PS>", line)) => Call { shell: Dialect::Powershell, ..self.command(line) },
            _ => self.command(text),
        }
    }

    pub fn command(&self, line: &str) -> Call {
        let arguments = json!({ "command": line }).to_string();
        Call {
            tool: "run_command".to_owned(),
            arguments,
            cwd: self.cwd.clone(),
            shell: Dialect::Posix,
            oversight: self.oversight,
        }
    }

    /// Plays the host's part.
    pub fn rule(&self, call: &Call, surprise: Option<&Surprise>) -> Ruling {
        let Self { is_changed_tool, is_destructive_tool, .. } = *self;
        let request = Request { call: call.clone(), is_changed_tool, is_destructive_tool, fault: None, explains: true };
        let (mut case, mut evidence) = (Case::new(request, self.place.clone(), self.policy.clone()), None);
        loop {
            evidence = match case.advance(evidence, self.disk.as_deref().unwrap_or(self), &self.key).unwrap() {
                Progress::Ruled(ruling) => {
                    assert_recomputes(&ruling, &self.policy);
                    return ruling;
                }
                Progress::Needs(Need::Clearances) => Some(Evidence::Clearances(self.history.clearances.clone())),
                Progress::Needs(Need::Plugins(_)) => Some(Evidence::Plugins(self.plugin_answers.clone())),
                Progress::Needs(Need::Taint(egress)) => self.history.taint.clone().map(|taint| {
                    Evidence::Taint(Taint {
                        echoes_address: taint.echoes_address && !egress.addresses.is_empty(),
                        ..taint
                    })
                }),
                Progress::Needs(Need::NewShapes(shapes)) => self.has_new_shapes.then_some(Evidence::NewShapes(shapes)),
                Progress::Needs(Need::SurpriseCeiling(_) | Need::Surprise(_)) => {
                    surprise.cloned().map(Evidence::Surprise)
                }
                Progress::Needs(Need::Keep(_)) => {
                    Some(Evidence::Keep(if self.is_disk_full { Err("the disk is full".to_owned()) } else { Ok(()) }))
                }
                Progress::Needs(Need::Prompts(assessment)) => {
                    let earlier =
                        EarlierStepUp { action_type: Some(assessment.action_type), approved: self.history.quieted };
                    Some(Evidence::Prompts(Prompts { recent: vec![earlier], stands_refused: false }))
                }
            };
        }
    }

    pub fn assess(&self, call: &Call) -> Assessment {
        self.rule(call, None).assessment
    }

    pub fn decide(&self, call: &Call) -> Decision {
        self.rule(call, self.history.surprise.as_ref()).decision
    }

    pub fn basis(&self, call: &Call) -> String {
        self.rule(call, None).basis
    }

    pub fn pending(&self, call: &Call) -> Pending {
        Pending::read(&self.rule(call, None).pending)
    }

    pub fn scan(&self, call: &Call, text: &str, failed: bool) -> Scan {
        let output =
            Output { text: text.to_owned(), failed, withholding: call.oversight.withholding, is_recorded: false };
        scan(&self.pending(call), &output, &self.key).unwrap()
    }

    /// With the surprise of a repository that has no baseline yet.
    pub fn judge_cold(&self, call: &Call) -> Decision {
        self.judge_surprised(call, 0.5)
    }

    pub fn judge_surprised(&self, call: &Call, value: f64) -> Decision {
        let least_familiar = Some("path_class:src/*.tsx".to_owned());
        let surprise = Surprise {
            value,
            parts: Vec::new(),
            bonus: 0.0,
            own: value,
            total: 0,
            warm: false,
            peer_prior: None,
            least_familiar,
            is_routine: false,
        };
        self.rule(call, Some(&surprise)).decision
    }

    /// The scene after a person has approved `call` in it.
    pub fn after_approving(mut self, call: &str) -> Self {
        let decision = self.judge(call);
        assert_eq!(decision.verdict, Verdict::Auth, "{call}");
        self.history.clearances.extend(decision.clearances);
        self
    }

    pub fn judge(&self, text: &str) -> Decision {
        self.decide(&self.call(text))
    }
}

/// Every call of every test must be decided in the same way from what the log keeps of it.
fn assert_recomputes(Ruling { decision, basis, .. }: &Ruling, policy: &Policy) {
    let without_words = |mut decision: Decision| {
        decision.findings.iter_mut().for_each(|finding| (finding.why, finding.instead) = Default::default());
        decision.clearances.iter_mut().for_each(String::clear);
        decision
    };
    let again = decide(&Basis::read(basis).unwrap(), policy);
    assert_eq!(without_words(again), without_words(decision.clone()), "the stored basis lacks an input");
}

pub fn rule_ids(decision: &Decision) -> Vec<&str> {
    decision.findings.iter().map(|finding| finding.rule.as_str()).collect()
}
