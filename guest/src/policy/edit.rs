//! What an edit comes to: its ledger rows, its class and the new text of each file.

use std::collections::BTreeMap;

use super::approved::Approved;
use super::class::{self, BLOCKING, DEFAULT_ROLE, ENFORCEMENT, EXPIRY, MEMORY, MODE, REVERT, ROLE};
use super::compare::role_differences;
use super::document::{self, Document, ENFORCE, LARGEST_THRESHOLD, LONGEST_MEMORY_SECONDS};
use super::layers::{self, Weighed, team, user};
use super::pins::Pins;
use super::role::{self, Role};
use super::settings::Settings;
use super::settings::allow::{self, Entry};
use super::snapshot::{Snapshot, preset};
use super::state::State;
use super::{
    Allowance, Class, Difference, Edit, Enforcement, File, Item, Layer, Overruling, Plan, Refusal, Sources, Step, Tone,
    Weight, plugins,
};
use crate::model::verdict::Mode;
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
        plan: Plan {
            class: Class::Neutral,
            steps: Vec::new(),
            document: None,
            role: None,
            pin_file: None,
            pins: None,
            user_file: None,
            user_pins: None,
        },
    };
    edits.iter().try_for_each(|edit| respect_layers(&state.snapshot, edit).and_then(|()| draft.apply(edit)))?;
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
    use Edit::{AcceptRole, AcceptTeamFile, AcceptUserFile, Allow, Plugin, Revoke, Role, UserMode};
    !matches!(
        edit,
        Role(_) | AcceptRole | AcceptTeamFile | AcceptUserFile | UserMode(_) | Plugin(_) | Allow(_) | Revoke(_)
    )
}

/// Refuses a value that a layer would keep from being acted on.
fn respect_layers(snapshot: &Snapshot, edit: &Edit) -> Result<(), Refusal> {
    let (rule, asked) = match *edit {
        Edit::Mode(mode) | Edit::UserMode(mode) => (MODE.to_owned(), mode.name().to_owned()),
        Edit::Weight((weight, value)) if (0.0..=1.0).contains(&value) => {
            (weight.name().to_owned(), canonical_json::float(value.abs()))
        }
        Edit::Enforcement((state, _)) => (ENFORCEMENT.to_owned(), state.name().to_owned()),
        Edit::Threshold((threshold, value)) => (threshold.name().to_owned(), value.to_string()),
        Edit::ApprovalMemory(seconds) => (MEMORY.to_owned(), seconds.to_string()),
        Edit::Item((ref id, false)) => (class::item_rule(id), class::switch(false).to_owned()),
        _ => return Ok(()),
    };
    let of_organisation = || Some((snapshot.layer(Layer::Organisation).mode.get()?, Layer::Organisation));
    let layered = if matches!(edit, Edit::UserMode(_)) { of_organisation() } else { snapshot.layered_mode() };
    let least = match (layered, Weight::parse(&rule)) {
        (Some((mode, layer)), Some(weight)) => Some((layer, canonical_json::float(preset(mode)[weight as usize]))),
        (set, None) if rule == MODE => set.map(|(mode, layer)| (layer, mode.name().to_owned())),
        _ if snapshot.is_governed() => Approved::default().or_default(&rule).map(|least| (Layer::Organisation, least)),
        _ => None,
    };
    let is_lower = |(_, least): &(Layer, String)| {
        Step::between(&rule, least, &asked).is_some_and(|it| it.class() == Class::Weaken)
    };
    let Some((layer, least)) = least.filter(is_lower) else {
        return Ok(());
    };
    let acted_on = snapshot.settings(&snapshot.dials()).into_iter().find(|(known, _)| *known == rule);
    let steps = acted_on.and_then(|(_, before)| Step::between(&rule, &before, &asked)).into_iter().collect();
    let why = format!("the {}'s policy holds {rule} at {least} or stricter", layer.name());
    Err(Refusal::Overruled(Overruling { layer, why, steps }))
}

struct Draft<'a> {
    sources: &'a Sources,
    state: &'a State<'a>,
    /// Set once it is to be saved.
    document: Option<Document>,
    pins: Pins,
    plan: Plan,
}

impl<'a> Draft<'a> {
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
                let is_choice = self.state.snapshot.defers_mode && mode > Mode::Light;
                self.step(MODE, if is_choice { Mode::Light } else { held.mode(doc) }.name(), mode.name());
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
            Edit::AcceptUserFile => self.accept_user_file()?,
            Edit::UserMode(mode) => self.set_user_mode(mode)?,
            Edit::Allow(ref allowances) => self.allow(allowances)?,
            Edit::Revoke(ref id) => self.revoke(id)?,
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
        let team = &self.state.layers.team;
        if let Some(fault) = &team.weighed.fault {
            return Err(Refusal::Damaged(format!("{} is rejected ({fault})", team::FILE)));
        }
        if let Some((steps, pins)) = team.accepted() {
            steps.into_iter().for_each(|step| self.push(step, Class::Weaken));
            self.plan.pin_file = Some(pins.shared.paths.pin_text());
            self.pins.team = pins;
        }
        Ok(())
    }

    fn push_all(&mut self, layer: Layer, changes: Vec<Difference>) {
        let classes: Vec<Class> = changes.iter().map(|change| change.class).collect();
        layers::steps(layer, changes).into_iter().zip(classes).for_each(|(step, class)| self.push(step, class));
    }

    /// The name of the user's file, if it is sound.
    fn user_file(&self) -> Result<&'a str, Refusal> {
        let user = &self.state.layers.user;
        let name = user.path.as_deref().unwrap_or_default();
        user.fault.as_ref().map_or(Ok(name), |fault| Err(Refusal::Damaged(format!("{name} is rejected ({fault})"))))
    }

    fn pin_user_layer(&mut self, changes: Vec<Difference>, settings: &Settings) {
        if !changes.is_empty() {
            self.push_all(Layer::User, changes);
            let mut pins = self.state.layers.user_pins.clone();
            pins.keep(settings);
            self.plan.user_pins = Some(pins.text());
        }
    }

    fn accept_user_file(&mut self) -> Result<(), Refusal> {
        self.user_file()?;
        let user = &self.state.layers.user;
        self.pin_user_layer(user.pending(), &user.written);
        Ok(())
    }

    fn set_user_mode(&mut self, mode: Mode) -> Result<(), Refusal> {
        let (name, user) = (self.user_file()?, &self.state.layers.user);
        if user.written.mode.get() != Some(mode) {
            let refusal = || Refusal::Damaged(format!("the layout of {name} leaves no place for the mode"));
            self.plan.user_file = Some(user::text_with_mode(self.sources, mode).ok_or_else(refusal)?);
        }
        let (changes, after) = user::with_mode(&user.in_force, mode);
        self.pin_user_layer(changes, &after);
        Ok(())
    }

    fn allow(&mut self, allowances: &[Allowance]) -> Result<(), Refusal> {
        let State { approved, layers, .. } = self.state;
        let mut wanted = BTreeMap::new();
        // Those that have ended leave the anchor along the way.
        wanted.extend(
            layers::own_allowances(approved).filter(|it| it.end() <= self.sources.now).map(|it| (it.rule_id(), None)),
        );
        for allowance in allowances {
            let entry = Entry::of(allowance).map_err(|cause| Refusal::Invalid(cause.to_owned()))?;
            require(entry.end() > self.sources.now, || "an allowance must end in the future".to_owned())?;
            let overruled = |layer: Layer, why: &str| {
                let steps =
                    layers::steps(Layer::Repository, allow::change_of(None, Some(&entry)).into_iter().collect());
                Err(Refusal::Overruled(Overruling {
                    layer,
                    why: format!("the {}'s policy {why}", layer.name()),
                    steps,
                }))
            };
            let declares = |file: &Weighed| file.in_force.rules.all.iter().any(|rule| rule.id == allowance.rule);
            let is_only_theirs =
                declares(&layers.organisation) && !declares(&layers.user) && !declares(&layers.team.weighed);
            if let Some(layer) = layers.forbidder_of(Layer::Repository) {
                return overruled(layer, "forbids allowances");
            } else if is_only_theirs || Layer::of_rule(&allowance.rule).0 == Some(Layer::Organisation) {
                return overruled(Layer::Organisation, "sets this rule, and only it can allow exceptions");
            }
            wanted.insert(entry.rule_id(), Some(entry));
        }
        let change = |(rule, after): (String, Option<Entry>)| {
            allow::change_of(approved.get(&rule).and_then(Entry::parse).as_ref(), after.as_ref())
        };
        self.push_all(Layer::Repository, wanted.into_iter().filter_map(change).collect());
        Ok(())
    }

    fn revoke(&mut self, id: &str) -> Result<(), Refusal> {
        let State { approved, in_force, .. } = self.state;
        if let Some(own) = layers::own_allowances(approved).find(|entry| entry.id() == id) {
            self.push_all(Layer::Repository, allow::change_of(Some(&own), None).into_iter().collect());
            return Ok(());
        }
        Err(match in_force.iter().find(|(_, settings)| settings.allow.entries.iter().any(|entry| entry.id() == id)) {
            Some(&(layer, _)) => {
                let why = format!("the {}'s policy lists this allowance", layer.name());
                Refusal::Overruled(Overruling { layer, why, steps: Vec::new() })
            }
            None => Refusal::Invalid("no allowance has that id".to_owned()),
        })
    }
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(Refusal::Invalid(otherwise())) }
}
