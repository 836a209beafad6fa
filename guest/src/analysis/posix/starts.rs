//! Noting which programs a line starts.

use super::Interpreter;
use crate::model::files::{absolute, below};
use crate::model::starts::{Conduct, FREE_TEXT, Start, chooses_environment, is_one_word};
use crate::model::value::Value;

impl Interpreter<'_> {
    /// What `follow` notes is done by the running program, which was written as `path`.
    pub fn starting<T>(&mut self, path: &Value, args: &[Value], follow: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.effects.starts.current);
        let steps = self.steps_taken();
        let result = follow(self);
        let script = self.effects.origin.map(|origin| origin.script);
        self.effects.starts.are_swayed |= script.is_none() && self.steps_taken() > steps;
        let outer = Conduct { inner_words: outer.inner_words.max(Some(args.len() + 1)), ..outer };
        let conduct = std::mem::replace(&mut self.effects.starts.current, outer);
        if (conduct.is_foreign || conduct.contacts) && self.spend(self.scope.variables.len() * 8) {
            let own = &args[..args.len().saturating_sub(conduct.inner_words.unwrap_or(0))];
            let chosen = self.scope.variables.iter().filter(|(name, _)| chooses_environment(name));
            let environment = spelled(chosen.filter_map(|(_, variable)| variable.values.as_ref()?.first()));
            let (program, path) = (self.program.clone(), path.text.clone());
            let (args, surroundings) = (spelled(own), self.surroundings(&path));
            self.effects.starts.push(Start { program, path, args, environment, surroundings, conduct, script });
        }
        result
    }

    /// Where the checkout itself lies says nothing.
    fn surroundings(&self, path: &str) -> String {
        let own = path.rsplit_once('/').map(|(folder, _)| absolute(&self.scope.folder, folder));
        let folders = own.iter().chain([&self.scope.folder]);
        let inner = folders.filter_map(|folder| below(folder, &self.effects.site.root));
        inner.filter(|folder| !folder.is_empty()).collect::<Vec<_>>().join("/")
    }
}

fn spelled<'v>(words: impl IntoIterator<Item = &'v Value>) -> String {
    let mut line = String::new();
    for word in words {
        line.extend((!line.is_empty()).then_some(' '));
        line.push_str(if is_one_word(&word.text) { &word.text } else { FREE_TEXT });
    }
    line
}
