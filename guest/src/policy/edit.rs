//! What an edit comes to: its ledger rows, its class and the new text of each file.

use super::class::{self, BLOCKING, DEFAULT_ROLE, ENFORCEMENT, EXPIRY, MEMORY, MODE, REVERT, ROLE};
use super::compare::role_differences;
use super::document::{self, Document, ENFORCE, LARGEST_THRESHOLD, LONGEST_MEMORY_SECONDS};
use super::pins::Pins;
use super::role::{self, Role};
use super::snapshot::Snapshot;
use super::state::State;
use super::{Class, Difference, Edit, Enforcement, File, Item, Plan, Refusal, Sources, Step, Tone, plugins, team};
use crate::syntax::canonical_json;
use crate::types::names::Named;

/// "Before" is always the value acted on, which a file may understate.
pub fn propose(sources: &Sources, edits: &[Edit]) -> Result<Plan, Refusal> {
    let state = State::of(sources);
    let mut draft = Draft {
        sources,
        state: &state,
        document: None,
        pins: state.pins.clone(),
        plan: Plan { class: Class::Neutral, steps: Vec::new(), document: None, role: None, pin_file: None, pins: None },
    };
    edits.iter().try_for_each(|edit| draft.apply(edit))?;
    let Draft { document, pins, mut plan, .. } = draft;
    if let Some(damage) = state.document_damage.filter(|_| edits.iter().any(is_of_document)) {
        return Err(Refusal::Damaged(damage));
    }
    plan.document = document.map(|document| document.to_string());
    plan.pins = (plan.class == Class::Weaken && pins != state.pins).then(|| pins.text());
    plan.steps.sort_by(|one, other| one.rule.cmp(&other.rule));
    Ok(plan)
}

fn is_of_document(edit: &Edit) -> bool {
    !matches!(edit, Edit::Role(_) | Edit::AcceptRole | Edit::AcceptTeamFile | Edit::Plugin(_))
}

struct Draft<'a> {
    sources: &'a Sources,
    state: &'a State<'a>,
    /// Set once it is to be saved.
    document: Option<Document>,
    pins: Pins,
    plan: Plan,
}

impl Draft<'_> {
    fn document(&mut self) -> &mut Document {
        self.document.get_or_insert_with(|| self.state.snapshot.doc.clone())
    }

    fn push(&mut self, step: Step, class: Class) {
        if class == Class::Weaken {
            self.pins.settings.remove(&step.rule);
        }
        self.plan.class = self.plan.class.max(class);
        self.plan.steps.push(step);
    }

    fn step(&mut self, rule: &str, before: &str, after: &str) {
        if let Some(step) = Step::between(rule, before, after) {
            let class = step.class();
            self.push(step, class);
        }
    }

    /// A step for a setting that loosens only while its approval stands. That approval is withdrawn
    /// even if it is not in use, or a hand edit could later use it.
    fn step_with_approval(&mut self, rule: &str, acted_on: &str, after: &str) {
        let approved = self.state.approved.get(rule).filter(|_| acted_on == after);
        self.step(rule, approved.unwrap_or(acted_on), after);
    }

    fn apply(&mut self, edit: &Edit) -> Result<(), Refusal> {
        let Snapshot { doc, held, .. } = &self.state.snapshot;
        match *edit {
            Edit::Mode(mode) => {
                self.step(MODE, held.mode(doc).name(), mode.name());
                self.document().mode = mode.name().to_owned();
            }
            Edit::Enforcement((state, expires_at)) => self.turn_dial(state, expires_at)?,
            Edit::Weight((weight, value)) => {
                require((0.0..=1.0).contains(&value), || format!("{} must be from 0 to 1", weight.name()))?;
                let (before, value) = (held.weights(doc)[weight as usize], value.abs());
                self.step(weight.name(), &canonical_json::float(before), &canonical_json::float(value));
                let mut weights = self.document().weights().unwrap_or_else(|| held.weights(self.document()));
                weights[weight as usize] = value;
                self.document().set_weights(weights);
            }
            Edit::Threshold((threshold, value)) => {
                let range = || format!("{} must be from 1 to {LARGEST_THRESHOLD}", threshold.name());
                require((1..=LARGEST_THRESHOLD).contains(&value), range)?;
                self.step(threshold.name(), &held.thresholds(doc)[threshold as usize].to_string(), &value.to_string());
                let mut thresholds = self.document().thresholds();
                thresholds[threshold as usize] = value;
                self.document().set_thresholds(thresholds);
            }
            Edit::DefaultRole(enabled) => {
                self.step(DEFAULT_ROLE, class::flag(held.default_role_enabled(doc)), class::flag(enabled));
                if held.default_role_enabled(doc) != enabled || doc.default_role_enabled != enabled {
                    self.document().default_role_enabled = enabled;
                }
                let is_dropped = !enabled && held.default_role_enabled(doc) && self.sources.role == File::Absent;
                self.pins.role.take_if(|floor| is_dropped && Some(&*floor) == Role::built_in("default").as_ref());
            }
            Edit::ApprovalMemory(seconds) => {
                let range = || format!("approval memory must be from 0 to {LONGEST_MEMORY_SECONDS} seconds");
                require(seconds <= LONGEST_MEMORY_SECONDS, range)?;
                self.step(MEMORY, &held.memory_seconds(doc).to_string(), &seconds.to_string());
                self.document().set_memory_seconds(seconds);
            }
            Edit::Tone(tone) => self.document().is_technical = tone == Tone::Technical,
            Edit::Item((ref id, enabled)) => self.switch_item(id, enabled)?,
            Edit::Checklist => self.document().items = self.state.checklist(self.sources),
            Edit::Role(ref name) => self.choose_role(name)?,
            Edit::AcceptRole => self.accept_role()?,
            Edit::AcceptTeamFile => self.accept_team_file()?,
            Edit::Plugin((ref name, ref digest)) => self.switch_plugin(name, digest.as_deref())?,
        }
        Ok(())
    }

    fn turn_dial(&mut self, state: Enforcement, expires_at: Option<f64>) -> Result<(), Refusal> {
        let is_enforce = state == Enforcement::Enforce;
        require(expires_at.is_none() || !is_enforce, || "only monitor and off take a timer".to_owned())?;
        let is_ahead = |end: f64| end.is_finite() && end > self.sources.now;
        require(expires_at.is_none_or(is_ahead), || "a timer must end in the future".to_owned())?;
        let State { snapshot, approved, .. } = self.state;
        let steps_before = self.plan.steps.len();
        self.step_with_approval(ENFORCEMENT, snapshot.enforcement().name(), state.name());
        if let Some(step) = Step::between(EXPIRY, approved.expiry(), &class::expiry(expires_at)) {
            // Under `enforce` a timer has nothing to end.
            let class = if is_enforce { Class::Neutral } else { step.class() };
            self.push(step, class);
        }
        self.step(REVERT, approved.get(REVERT).unwrap_or(ENFORCE), ENFORCE);
        if self.plan.steps.len() > steps_before || snapshot.doc.claimed_state() != Some(state) {
            self.document().set_dial(state.name(), expires_at, ENFORCE);
        }
        Ok(())
    }

    fn switch_item(&mut self, id: &str, enabled: bool) -> Result<(), Refusal> {
        let Snapshot { doc, held, .. } = &self.state.snapshot;
        let step_up = Item::parse(id).filter(|&step_up| !doc.items_of(step_up).any(|item| item.core));
        let step_up = step_up.ok_or_else(|| {
            let ids: Vec<&str> = Item::ALL.iter().map(|item| item.name()).collect();
            Refusal::Invalid(format!("only a step-up that is not core can be switched: {}", ids.join(", ")))
        })?;
        let is_held_raised = held.raises(doc, step_up) && !doc.raises(step_up);
        let acted_on = if is_held_raised { BLOCKING } else { class::switch(!held.is_off(doc, step_up)) };
        self.step_with_approval(&class::item_rule(id), acted_on, class::switch(enabled));
        let items = &mut self.document().items;
        if !items.iter().any(|item| item.id == id) {
            items.push(document::Item::of(step_up));
        }
        items.iter_mut().filter(|item| item.id == id).for_each(|item| item.enabled = enabled);
        Ok(())
    }

    fn switch_plugin(&mut self, name: &str, digest: Option<&str>) -> Result<(), Refusal> {
        let form = "a plugin's name is 1 to 64 letters, digits, `_`, `.` and `-`, and starts with a letter or digit";
        require(plugins::is_name(name), || form.to_owned())?;
        require(digest.is_none_or(plugins::is_digest), || "a digest is 64 lower-case hex digits".to_owned())?;
        let rule = [plugins::RULE, name].concat();
        let before = self.state.approved.get(&rule);
        require(before.or(digest).is_some(), || format!("no plugin named {name} is enabled here"))?;
        if let Some(step) = Step::between(&rule, before.unwrap_or(class::ABSENT), digest.unwrap_or(class::ABSENT)) {
            let class = plugins::class(&step);
            self.push(step, class);
        }
        Ok(())
    }

    fn choose_role(&mut self, name: &str) -> Result<(), Refusal> {
        let unknown = || format!("the built-in roles are {}", Role::names().collect::<Vec<_>>().join(", "));
        let mut after = Role::built_in(name).ok_or_else(|| Refusal::Invalid(unknown()))?;
        if let Some(damage) = &self.state.role_damage {
            return Err(Refusal::Damaged(damage.clone()));
        }
        let before = self.state.snapshot.role.as_ref();
        after.protected_branches = before.map(|role| role.protected_branches.clone()).unwrap_or_default();
        if before != Some(&after) {
            let class = role_differences(before, Some(&after)).iter().map(|difference| difference.class).max();
            let before = before.map_or(class::ABSENT, |role| &role.name).to_owned();
            self.push(Step { rule: ROLE.to_owned(), before, after: name.to_owned() }, class.unwrap_or(Class::Neutral));
        }
        if before != Some(&after) || self.sources.role == File::Absent || self.state.snapshot.role_file.is_some() {
            self.plan.role = Some(after.file_text());
        }
        self.pins.role = Some(after);
        Ok(())
    }

    fn accept_role(&mut self) -> Result<(), Refusal> {
        let snapshot = &self.state.snapshot;
        if snapshot.has_fallback_role() {
            let cause = self.state.role_damage.clone();
            return Err(Refusal::Damaged(cause.unwrap_or_else(|| format!("{} names no role", role::FILE))));
        }
        if let Some(file) = &snapshot.role_file {
            for Difference { field, before, after, class, .. } in
                role_differences(self.state.pins.role.as_ref(), file.role.as_ref())
            {
                self.push(Step { rule: field, before, after }, class);
            }
            self.pins.role.clone_from(&file.role);
        }
        Ok(())
    }

    fn accept_team_file(&mut self) -> Result<(), Refusal> {
        let team = &self.state.team;
        if let Some(fault) = &team.rejection {
            return Err(Refusal::Damaged(format!("{} is rejected ({fault})", team::FILE)));
        }
        if let Some((steps, pins)) = team.accepted() {
            steps.into_iter().for_each(|step| self.push(step, Class::Weaken));
            self.plan.pin_file = Some(pins.shared.pin_text());
            self.pins.team = pins;
        }
        Ok(())
    }
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(Refusal::Invalid(otherwise())) }
}
