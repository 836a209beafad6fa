//! The folder, the variables and the aliases of a shell.

use std::rc::Rc;

use super::course::Halt;
use crate::Map;
use crate::analysis::posix::Interpreter;
use crate::model::value::{HOLE, Value};

/// What a subshell cannot change for its parent.
#[derive(Clone, Default)]
pub(super) struct Scope {
    pub folder: String,
    /// The positional parameters are under `@`.
    pub variables: Rc<Map<String, Variable>>,
    /// None is one that is being expanded.
    pub aliases: Rc<Map<String, Option<Value>>>,
    pub options: Options,
    /// Only a script file is ever cut short.
    pub halt: Option<Halt>,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Variable {
    /// None until the call assigns it. One that was unset has no values.
    pub values: Option<Rc<[Value]>>,
    pub is_readonly: bool,
    /// The variable that `declare -n` has made it stand for.
    pub refers_to: Option<String>,
}

/// Those of `set` that bear on what a line prints, and on how it ends.
#[derive(Clone, Copy, Default)]
pub struct Options {
    pub traces: bool,
    pub exits_on_error: bool,
    pub exits_on_unset: bool,
}

impl Variable {
    /// A long value that both share is not compared.
    fn is_same(&self, other: &Self) -> bool {
        let shares = self.values.as_ref().zip(other.values.as_ref()).is_some_and(|(own, its)| Rc::ptr_eq(own, its));
        (shares && self.refers_to == other.refers_to) || self == other
    }
}

impl Scope {
    pub fn values(&self, name: &str) -> Option<&Rc<[Value]>> {
        self.variables.get(name)?.values.as_ref()
    }

    /// Whether the call has assigned a variable of the kind that programs read, which are in upper case.
    pub fn sets_environment(&self) -> bool {
        let is_read =
            |name: &str| name.contains(|it: char| it.is_ascii_uppercase()) && !matches!(name, "PWD" | "OLDPWD");
        self.variables.iter().any(|(name, variable)| variable.values.is_some() && is_read(name))
    }

    /// The variables that `other` lacks, or has with another value.
    pub fn variables_unlike<'s>(&'s self, other: &'s Self) -> impl Iterator<Item = (&'s String, &'s Variable)> {
        let differs = |(name, own): &(&String, &Variable)| {
            *name != "OLDPWD" && !other.variables.get(*name).is_some_and(|its| own.is_same(its))
        };
        (!Rc::ptr_eq(&self.variables, &other.variables))
            .then(|| self.variables.iter().filter(differs))
            .into_iter()
            .flatten()
    }

    /// Whether `later` has redefined any alias.
    pub fn loses_alias_in(&self, later: &Self) -> bool {
        !Rc::ptr_eq(&self.aliases, &later.aliases)
            && self.aliases.iter().any(|(name, text)| later.aliases.get(name) != Some(text))
    }
}

impl Interpreter<'_> {
    pub fn options(&mut self) -> &mut Options {
        &mut self.scope.options
    }

    /// Keeps `follow` from changing the folder and the variables.
    pub fn isolated<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        self.spend(self.scope.folder.len());
        let outer = self.scope.clone();
        let result = follow(self);
        self.scope = outer;
        result
    }

    pub fn folder(&self) -> &str {
        &self.scope.folder
    }

    pub fn change_folder(&mut self, to: &Value) {
        let mut folder = self.followed(to);
        // No real folder has so long a path, and every subshell copies it.
        if folder.len() > 4096 {
            folder = HOLE.into();
        }
        let old = std::mem::replace(&mut self.scope.folder, folder);
        self.set("OLDPWD", vec![old.into()]);
    }

    pub fn set(&mut self, name: &str, values: Vec<Value>) {
        if self.spend(values.iter().map(|value| value.text.len() + 32).sum()) {
            self.change_variable(name, |variable| variable.values = Some(values.into()));
        }
    }

    pub(super) fn change_variable(&mut self, name: &str, change: impl FnOnce(&mut Variable)) {
        let copied = if Rc::strong_count(&self.scope.variables) > 1 { self.scope.variables.len() } else { 0 };
        if self.spend(copied * 32 + name.len()) {
            change(Rc::make_mut(&mut self.scope.variables).entry_ref(name).or_default());
        }
    }

    pub fn set_alias(&mut self, name: &str, text: Option<Value>) {
        let copied: usize = match Rc::strong_count(&self.scope.aliases) {
            1 => 0,
            _ => self.scope.aliases.values().flatten().map(|text| text.text.len() + 32).sum(),
        };
        if self.spend(copied + name.len() + 32) {
            Rc::make_mut(&mut self.scope.aliases).insert(name.to_owned(), text);
        }
    }

    /// The variable that `name` refers to, which is itself unless `declare -n` says otherwise.
    pub(super) fn referent(&self, name: &str) -> String {
        self.scope.variables.get(name).and_then(|variable| variable.refers_to.as_deref()).unwrap_or(name).to_owned()
    }

    /// The values of a variable that the call itself has set.
    pub fn assigned(&self, name: &str) -> Option<Rc<[Value]>> {
        self.scope.values(name).cloned()
    }
}
