//! The sources, read and weighed against each other.

use super::approved::Approved;
use super::class::MODE;
use super::document::{self, BUILT_IN_THRESHOLDS, Document, FILE as DOCUMENT};
use super::role::{FILE as ROLE, Role};
use super::snapshot::{Snapshot, preset};
use super::team::Team;
use super::{ChecklistItem, Concern, Enforcement, File, Item, Overview, Sources, Tone, Warning, plugins, warning};
use crate::names::Named;
use crate::verdict::{Mode, Verdict};

pub struct State {
    pub snapshot: Snapshot,
    pub approved: Approved,
    pub team: Team,
    /// Why the snapshot holds a stand-in for the document, or for the role.
    pub document_damage: Option<String>,
    pub role_damage: Option<String>,
    pub warnings: Vec<Warning>,
}

impl State {
    pub fn of(sources: &Sources) -> Self {
        let mut warnings = Vec::new();
        let (doc, document_damage) = read_document(sources, &mut warnings);
        if let Some(damage) = &document_damage {
            warnings.push(warning(Concern::Damaged, format!("{damage}; acting as paranoid until it is repaired")));
        } else if doc.known_mode().is_none() {
            warnings.push(warning(Concern::Ignored, format!("{DOCUMENT} names an unknown mode; acting as paranoid")));
        }

        let approved = Approved::fold(&sources.approvals);
        let enforcement = approved.dial(&doc, sources.now).unwrap_or_else(|| {
            let message = format!("{DOCUMENT} turns enforcement down, but the ledger does not confirm it; enforcing");
            warnings.push(warning(Concern::Held, message));
            Enforcement::Enforce
        });
        let held = approved.held(&doc);
        for (rule, floor) in held.0.iter().filter(|_| document_damage.is_none()) {
            let floor = floor.as_str().map_or_else(|| floor.to_string(), str::to_owned);
            let cause =
                if sources.document == File::Absent { "is missing" } else { "asks for less, which was never approved" };
            let message = format!("{rule} is held at {floor}: {DOCUMENT} {cause}");
            warnings.push(warning(Concern::Held, message));
        }

        let (role, role_damage) = match Role::read(&sources.role, &mut warnings) {
            Ok(None) => (held.default_role_enabled(&doc).then(|| Role::built_in("default")).flatten(), None),
            Ok(role) => (role, None),
            Err(fault) => (Some(Role::fallback()), Some(format!("{ROLE} is damaged ({fault})"))),
        };
        if role.as_ref().is_some_and(Role::is_fallback) {
            let cause = role_damage.clone().unwrap_or_else(|| format!("{ROLE} names no built-in role and no globs"));
            warnings.push(warning(Concern::Damaged, format!("{cause}; every path asks until it is repaired")));
        }

        let team = Team::read(&sources.team, &sources.pin, &mut warnings);
        let snapshot = Snapshot {
            doc,
            enforcement_effective: enforcement.name().to_owned(),
            engine: sources.engine.clone(),
            held,
            plugins: plugins::enabled(&approved),
            repo_policy: team.in_force(),
            role,
            schema: 1,
        };
        Self { snapshot: snapshot.with_least_schema(), approved, team, document_damage, role_damage, warnings }
    }

    /// The items that `review` lists and saves.
    pub fn checklist(&self, sources: &Sources) -> Vec<document::Item> {
        let is_new_with_role = sources.document == File::Absent && self.snapshot.role.is_some();
        let of_role = is_new_with_role.then(|| document::Item::of(Item::RoleOutOfScope));
        self.snapshot.doc.items.iter().cloned().chain(of_role).collect()
    }

    pub fn overview(&self, sources: &Sources) -> Overview {
        let Snapshot { doc, held, .. } = &self.snapshot;
        let listed = |item: document::Item| ChecklistItem {
            enabled: Item::parse(&item.id).map_or(item.enabled || item.core, |step_up| !held.is_off(doc, step_up)),
            verdict: Verdict::parse(&item.verdict).unwrap_or(Verdict::Auth),
            id: item.id,
            core: item.core,
            applicable: item.applicable,
        };
        let is_running = |&end: &f64| end > sources.now && self.snapshot.enforcement() != Enforcement::Enforce;
        Overview {
            tone: if doc.is_technical { Tone::Technical } else { Tone::Human },
            preset: Mode::ALL.iter().copied().find(|&mode| preset(mode) == held.weights(doc)),
            built_in_thresholds: BUILT_IN_THRESHOLDS.to_vec(),
            items: self.checklist(sources).into_iter().map(listed).collect(),
            expires_at: doc.enforcement_expires_at.filter(is_running),
            has_mode_floor: self.approved.get(MODE).is_some(),
            team_rejection: self.team.rejection.as_ref().map(ToString::to_string),
            pending_globs: self.team.pending().try_into().unwrap_or(u32::MAX),
        }
    }
}

fn read_document(sources: &Sources, warnings: &mut Vec<Warning>) -> (Document, Option<String>) {
    match (Document::read(&sources.document, warnings), &sources.ledger_fault) {
        (Ok(document), None) => (document, None),
        (Err(fault), _) => (Document::strictest(), Some(format!("{DOCUMENT} is damaged ({fault})"))),
        (Ok(document), Some(fault)) => {
            // The stand-in alone would lower the step-ups that the file raises.
            let mut strictest = Document::strictest();
            let raised = Item::ALL.iter().filter(|&&item| document.raises(item));
            strictest.items.extend(
                raised
                    .flat_map(|&item| document.items_of(item))
                    .map(|item| document::Item { enabled: true, ..item.clone() }),
            );
            (strictest, Some(format!("the ledger is unreadable ({fault})")))
        }
    }
}
