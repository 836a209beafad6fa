//! The sources, read and weighed against each other.

use super::approved::Approved;
use super::class::MODE;
use super::compare::role_differences;
use super::document::{self, BUILT_IN_THRESHOLDS, Document, FILE as DOCUMENT};
use super::floors::Floors;
use super::layers::Layers;
use super::pins::Pins;
use super::role::{FILE as ROLE, Role};
use super::settings::Settings;
use super::snapshot::{RoleFile, Snapshot, preset};
use super::{
    ChecklistItem, Class, Concern, Enforcement, File, Item, Layer, Overview, Pinning, Sources, Tone, Warning, plugins,
    warning,
};
use crate::model::verdict::{Mode, Verdict};
use crate::types::names::Named;

pub struct State<'a> {
    pub snapshot: Snapshot,
    pub approved: Approved,
    pub pins: Pins,
    pub layers: Layers<'a>,
    /// Those of the snapshot, with their wording.
    pub in_force: Vec<(Layer, Settings)>,
    /// Why the snapshot holds a stand-in for the document, or for the role.
    pub document_damage: Option<String>,
    pub role_damage: Option<String>,
    pub warnings: Vec<Warning>,
}

impl<'a> State<'a> {
    pub fn of(sources: &'a Sources) -> Self {
        let mut warnings = Vec::new();
        let (doc, document_damage) = read_document(sources, &mut warnings);
        if let Some(damage) = &document_damage {
            warnings.push(warning(Concern::Damaged, format!("{damage}; acting as paranoid until it is repaired")));
        } else if doc.known_mode().is_none() {
            warnings.push(warning(Concern::Ignored, format!("{DOCUMENT} names an unknown mode; acting as paranoid")));
        }

        let (approved, pins) = (Approved::fold(&sources.approvals), Pins::parse(&sources.pins));
        let floors = Floors { approved: &approved, pinned: &pins.settings };
        let enforcement = floors.dial(&doc, sources.now).unwrap_or_else(|| {
            let message = format!("{DOCUMENT} turns enforcement down, but the ledger does not confirm it; enforcing");
            warnings.push(warning(Concern::Held, message));
            Enforcement::Enforce
        });
        let held = floors.held(&doc);
        for (rule, floor) in held.0.iter().filter(|_| document_damage.is_none()) {
            let floor = floor.as_str().map_or_else(|| floor.to_string(), str::to_owned);
            let cause =
                if sources.document == File::Absent { "is missing" } else { "asks for less, which was never approved" };
            let message = format!("{rule} is held at {floor}: {DOCUMENT} {cause}");
            warnings.push(warning(Concern::Held, message));
        }

        let (asked, role_damage) = match Role::read(&sources.role, &mut warnings) {
            Ok(None) => (held.default_role_enabled(&doc).then(|| Role::built_in("default")).flatten(), None),
            Ok(role) => (role, None),
            Err(fault) => (Some(Role::fallback()), Some(format!("{ROLE} is damaged ({fault})"))),
        };
        if asked.as_ref().is_some_and(Role::is_fallback) {
            let cause = role_damage.clone().unwrap_or_else(|| format!("{ROLE} names no built-in role and no globs"));
            warnings.push(warning(Concern::Damaged, format!("{cause}; every path asks until it is repaired")));
        }
        let (role, role_file) = hold_role(asked, pins.role.as_ref());
        if role_file.as_ref().is_some_and(|file| !file.role.as_ref().is_some_and(Role::is_fallback)) {
            let cause = if sources.role == File::Absent { "is missing" } else { "asks for a wider one" };
            let message =
                format!("the role is held as it was: {ROLE} {cause}; `doberman role accept` takes the change");
            warnings.push(warning(Concern::Held, message));
        }

        let layers = Layers::read(sources, &approved, pins.team.clone(), &mut warnings);
        let in_force = layers.in_force(&mut warnings);
        let mut snapshot = Snapshot {
            defers_mode: false,
            doc,
            enforcement_effective: enforcement.name().to_owned(),
            engine: sources.engine.clone(),
            held,
            layers: Default::default(),
            plugins: plugins::enabled(&approved),
            repo_policy: Default::default(),
            role,
            role_file,
            schema: 1,
        };
        snapshot.set_layers(&in_force);
        // Every saved document names a mode, so only the ledger tells whether `balanced` was chosen.
        snapshot.defers_mode = snapshot.layered_mode().is_some_and(|(mode, _)| mode == Mode::Light)
            && snapshot.held.mode(&snapshot.doc) == Mode::Balanced
            && approved.get(MODE).is_none();
        if snapshot.is_governed() && enforcement != Enforcement::Enforce {
            snapshot.enforcement_effective = Enforcement::Enforce.name().to_owned();
            let message = "enforcement is held at enforce: the organisation's policy sets a mode or a role";
            warnings.push(warning(Concern::Held, message));
        }
        let snapshot = snapshot.with_least_schema();
        Self { snapshot, approved, pins, layers, in_force, document_damage, role_damage, warnings }
    }

    /// The next time at which the same sources give another policy, or other warnings.
    pub fn next_end(&self, now: f64) -> Option<f64> {
        let Layers { organisation, user, team, repository, .. } = &self.layers;
        let files = [organisation, user, &team.weighed].into_iter().flat_map(|file| [&file.written, &file.in_force]);
        let ends = files.chain([repository]).flat_map(|settings| &settings.allow.entries).map(|entry| entry.end());
        let ends = ends.chain(self.snapshot.doc.enforcement_expires_at);
        ends.filter(|end| end.is_finite() && *end > now).min_by(f64::total_cmp)
    }

    /// Nothing while the pins hold all that is in force. What stands in for a missing or damaged file is not pinned.
    pub fn pinning(&self, sources: &Sources) -> Option<Pinning> {
        let Self { snapshot, approved, pins, layers, .. } = self;
        let is_role_as_written = snapshot.role_file.is_none() && !snapshot.has_fallback_role();
        let next = Pins {
            role: if is_role_as_written { &snapshot.role } else { &pins.role }.clone(),
            settings: if sources.document == File::Absent || self.document_damage.is_some() {
                pins.settings.clone()
            } else {
                Floors { approved, pinned: &pins.settings }.pins_for(snapshot)
            },
            team: layers.team.next_pins(),
        };
        let pin_file = layers.team.next_pin_file(&next.team);
        let user_pins = layers.has_new_user_pins.then(|| layers.user_pins.text());
        (next != *pins || pin_file.is_some() || user_pins.is_some()).then(|| Pinning {
            pins: next.text(),
            user_pins,
            pin_file,
            lapses: layers.team.lapses(),
        })
    }

    /// The items that `review` lists and saves.
    pub fn checklist(&self, sources: &Sources) -> Vec<document::Item> {
        let is_new_with_role = sources.document == File::Absent && self.snapshot.role.is_some();
        let of_role = is_new_with_role.then(|| document::Item::of(Item::RoleOutOfScope));
        self.snapshot.doc.items.iter().cloned().chain(of_role).collect()
    }

    pub fn overview(&self, sources: &Sources) -> Overview {
        let Snapshot { doc, held, .. } = &self.snapshot;
        let dials = self.snapshot.dials();
        let listed = |item: document::Item| ChecklistItem {
            enabled: Item::parse(&item.id)
                .map_or(item.enabled || item.core, |step_up| !dials.disabled.contains(&step_up)),
            verdict: match Item::parse(&item.id) {
                Some(step_up) if held.raises(doc, step_up) => Verdict::Block,
                _ => Verdict::parse(&item.verdict).unwrap_or(Verdict::Auth),
            },
            id: item.id,
            core: item.core,
            applicable: item.applicable,
        };
        let is_running = |&end: &f64| end > sources.now && self.snapshot.enforcement() != Enforcement::Enforce;
        Overview {
            tone: if doc.is_technical { Tone::Technical } else { Tone::Human },
            preset: Mode::ALL.iter().copied().find(|&mode| preset(mode) == dials.weights),
            built_in_thresholds: BUILT_IN_THRESHOLDS.to_vec(),
            items: self.checklist(sources).into_iter().map(listed).collect(),
            expires_at: doc.enforcement_expires_at.filter(is_running),
            layers: self.layers.summaries(),
            is_governed: self.snapshot.is_governed(),
        }
    }
}

/// The role to act on, and what the files ask for if that is wider than the floor.
fn hold_role(asked: Option<Role>, floor: Option<&Role>) -> (Option<Role>, Option<RoleFile>) {
    let is_above = |floor: &&Role| {
        asked.as_ref() != Some(floor)
            && role_differences(Some(floor), asked.as_ref()).iter().any(|difference| difference.class == Class::Weaken)
    };
    match floor.filter(is_above).map(|floor| floor.held_over(asked.as_ref())) {
        Some(held) if asked.as_ref() != Some(&held) => (Some(held), Some(RoleFile { role: asked })),
        _ => (asked, None),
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
