//! Following a call into another of the project's own modules.

use super::Program;
use super::file::{Purpose, follow_file};
use crate::analysis::posix::{File, Interpreter};
use crate::knowledge::vocabulary;
use crate::model::files::absolute;
use crate::model::script::Part;
use crate::syntax::code::{Language, Token, imports};

const JAVASCRIPT_ENDINGS: [&str; 7] = ["", ".js", ".ts", ".mjs", ".cjs", "/index.js", "/index.ts"];
/// How many scripts and modules may be running when a further module is entered.
const DEEPEST: usize = 6;

/// The file of a Python module, such as `shop.db`, which is sought in `folders`.
pub fn python_module(shell: &mut Interpreter, module: &str, folders: &[&str], main: &str, part: Part) -> Option<File> {
    if vocabulary::PYTHON_LIBRARIES.contains(module.split('.').next().unwrap_or_default()) {
        return None;
    }
    let path = module.replace('.', "/");
    let paths = folders.iter().flat_map(|folder| [format!("{folder}/{path}.py"), format!("{folder}/{path}/{main}.py")]);
    paths.into_iter().find_map(|path| shell.script_file(&path.into(), part))
}

impl<'a> Program<'a, '_, '_> {
    /// Notes what the statement that starts `tokens` imports.
    pub(super) fn import(&mut self, before: &[Token], tokens: &[Token<'a>]) {
        if !self.shell.spend(64) {
            return;
        }
        self.imports.extend(imports(tokens, self.language).into_iter().map(|import| (import.name, import)));
        // A module that is loaded for no name is loaded for what it does.
        if let (
            [] | [.., Token::Mark(b'\n' | b';')],
            [Token::Name("import"), Token::Text(module), ..]
            | [Token::Name("require"), Token::Mark(b'('), Token::Text(module), ..],
        ) = (before, tokens)
        {
            self.enter_module(module, None);
        }
    }

    pub(super) fn is_from_module(&self, name: &str) -> bool {
        name.split_once('.').is_some_and(|(first, _)| self.imports.contains_key(first))
    }

    /// Follows a call of `name`, if it was imported. `rest` starts with the first argument.
    pub(super) fn call_imported(&mut self, name: &str, rest: &[Token<'a>]) {
        let (holder, function) = name.rsplit_once('.').unwrap_or((name, ""));
        let Some(import) = self.imports.get(holder).cloned() else { return };
        let arguments = self.arguments_in(rest);
        match (import.member, function) {
            (Some(member), "") => self.enter_module(&import.module, Some((member, &arguments))),
            (None, "") => self.enter_module(&import.module, Some((import.name, &arguments))),
            (Some(member), _) if self.language == Language::Python => {
                // It is a module of a package, or an object of a module.
                let dot = if import.module.ends_with('.') { "" } else { "." };
                self.enter_module(&format!("{}{dot}{member}", import.module), Some((function, &arguments)));
                self.enter_module(&import.module, Some((function, &arguments)));
            }
            _ => self.enter_module(&import.module, Some((function, &arguments))),
        }
    }

    fn enter_module(&mut self, module: &str, call: Option<(&str, &[super::file::Argument])>) {
        let is_gathered = matches!(self.purpose, Purpose::Test { .. } | Purpose::Migration);
        if is_gathered || self.shell.running_scripts() >= DEEPEST {
            return;
        }
        let file = match self.modules.get(module) {
            Some(file) => file.clone(),
            // Following a module costs far more than this search.
            None => self.find_module(module).filter(|file| super::may_destroy(&file.text.content, true)),
        };
        self.modules.insert(module.to_owned(), file.clone());
        if let Some(file) = file {
            follow_file(self.shell, &file, self.language, Purpose::Module(call), self.input);
        }
    }

    fn find_module(&mut self, module: &str) -> Option<File> {
        let here = self.file.map_or(self.shell.folder(), File::folder).to_owned();
        let inner = module.trim_start_matches('.');
        match self.language {
            Language::Python if inner == module => {
                python_module(self.shell, module, &[&here, ".", "src"], "__init__", Part::Imported)
            }
            Language::Python => {
                let folder = absolute(&here, &"../".repeat(module.len() - inner.len() - 1));
                python_module(self.shell, inner, &[&folder], "__init__", Part::Imported)
            }
            Language::JavaScript if inner != module => {
                // TypeScript names a module by the file that it compiles to.
                let path = absolute(&here, module.strip_suffix(".js").unwrap_or(module));
                JAVASCRIPT_ENDINGS
                    .iter()
                    .find_map(|ending| self.shell.script_file(&format!("{path}{ending}").into(), Part::Imported))
            }
            _ => None,
        }
    }
}
