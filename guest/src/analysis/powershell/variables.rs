//! Variables. The environment's are kept with those of the POSIX shells, which inherit them.

use super::Session;
use super::objects::{self, Object, Objects};
use crate::analysis::programs;
use crate::model::value::{Flow, Value};

/// Past this, a variable that branches have set is taken to be unknown.
const MOST_ALTERNATIVES: usize = 256;

#[derive(Clone)]
pub struct Variable {
    pub objects: Objects,
    /// `+` adds an item to it, and does not lengthen its text.
    pub is_list: bool,
}

impl Session<'_, '_> {
    pub(super) fn variable(&mut self, name: &str) -> Objects {
        if !self.has_fuel() {
            return Objects::new();
        } else if let Some(name) = name.strip_prefix("env:") {
            let value = self.environment(&name.to_ascii_uppercase());
            return self.paid(objects::text(value));
        }
        let name = unscoped(name);
        let objects = match (self.variables.get(name), name) {
            (_, "null") => Objects::new(),
            (_, "true" | "false") => vec![Object::Truth(name == "true")],
            (Some(variable), _) => variable.objects.clone(),
            (_, "home") => objects::text(self.shell.effects.site.home.as_str()),
            (_, "pwd") => objects::text(self.shell.folder()),
            (_, "profile") => objects::text(format!("{}/.profile", self.shell.effects.site.home)),
            (_, "pid" | "lastexitcode") => objects::text("1000"),
            (_, "executioncontext") => vec![Object::Type(name.to_owned())],
            _ => objects::unknown(Flow::NONE),
        };
        self.paid(objects)
    }

    /// `name` is in upper case.
    pub(super) fn environment(&self, name: &str) -> Value {
        let home = &self.shell.effects.site.home;
        match name {
            _ if self.shell.assigned(name).is_some() => self.shell.variable(name),
            "HOMEDRIVE" => Value::default(),
            "HOMEPATH" => home.as_str().into(),
            "ONEDRIVE" => format!("{home}/OneDrive").into(),
            "PROGRAMDATA" | "ALLUSERSPROFILE" => "C:/ProgramData".into(),
            "PROGRAMFILES(X86)" => "C:/Program Files (x86)".into(),
            "PUBLIC" => "C:/Users/Public".into(),
            "COMSPEC" => "cmd".into(),
            _ => self.shell.variable(name),
        }
    }

    pub(super) fn is_list(&self, name: &str) -> bool {
        self.variables.get(unscoped(name)).is_some_and(|variable| variable.is_list)
    }

    pub(super) fn assign(&mut self, name: &str, objects: Objects, is_list: bool) {
        if let Some(name) = name.strip_prefix("env:").map(str::to_ascii_uppercase) {
            let value = objects::joined(&objects, " ");
            programs::assigned(self.shell, &name, &value);
            return self.shell.set(&name, vec![value]);
        }
        let name = unscoped(name).to_owned();
        if let Some(old) = self.variables.insert(name.clone(), Variable { objects, is_list }) {
            self.replaced.push((name, old));
        }
    }

    /// Gives a variable a value for as long as `follow` runs.
    pub(super) fn with(&mut self, name: &str, objects: Objects, follow: impl FnOnce(&mut Self) -> Objects) -> Objects {
        let old = self.variables.insert(name.to_owned(), Variable { objects, is_list: false });
        let output = follow(self);
        match old {
            Some(old) => self.variables.insert(name.to_owned(), old),
            None => self.variables.remove(name),
        };
        output
    }

    /// Follows code that may be skipped, after which a variable that it has set may also have its old value.
    /// Unless it `surely_moves`, its change of folder is in doubt too.
    pub(super) fn perhaps(&mut self, surely_moves: bool, follow: impl FnOnce(&mut Self) -> Objects) -> Objects {
        let (first, folder) = (self.replaced.len(), self.shell.folder().to_owned());
        let output = follow(self);
        let mut replaced = self.replaced.split_off(first);
        // Only the value from before the branch counts.
        replaced.sort_by(|a, b| a.0.cmp(&b.0));
        replaced.dedup_by(|later, earlier| later.0 == earlier.0);
        for (name, old) in &replaced {
            let Some(Variable { objects: new, .. }) = self.variables.get_mut(name) else { continue };
            let is_small = old.objects.len().max(new.len()) <= MOST_ALTERNATIVES;
            if self.shell.spend(objects::size(&old.objects) + objects::size(new)) && is_small {
                let lost: Objects =
                    old.objects.iter().filter(|it| !new.iter().any(|kept| kept.is_same(it))).cloned().collect();
                new.extend(lost);
            } else {
                *new = objects::unknown(objects::flow(&old.objects) | objects::flow(new));
            }
        }
        self.replaced.extend(replaced);
        if self.shell.spend(folder.len()) && !surely_moves && self.shell.folder() != folder {
            self.may_have_moved = true;
            if self.undoes_moves {
                self.shell.change_folder(&folder.into());
            }
        }
        output
    }
}

/// Scopes are not told apart.
fn unscoped(name: &str) -> &str {
    match name.rsplit(':').next().unwrap_or_default() {
        "psitem" => "_",
        name => name,
    }
}
