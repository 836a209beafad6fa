//! From words to the arguments that a program receives.

use super::course::Halt;
use crate::analysis::posix::Interpreter;
use crate::model::value::{Flow, HOLE, Value};
use crate::syntax::posix::tree::{Part, Variable, Word};
use crate::text::glob;

const MOST_CHOICES: usize = 4096;
/// Trimming by a pattern is quadratic, so longer values become unknown instead.
const LONGEST_TRIMMED: usize = 256;

/// The arguments that one word turns into.
#[derive(Default)]
struct Fields {
    done: Vec<Value>,
    current: Option<Value>,
}

impl Fields {
    fn push(&mut self, value: &Value) {
        self.current.get_or_insert_default().push(value);
    }

    fn close(&mut self) {
        self.done.extend(self.current.take());
    }

    fn push_split(&mut self, value: &Value, separators: &str) {
        for (place, piece) in value.text.split(|character| separators.contains(character)).enumerate() {
            if place > 0 {
                self.close();
            }
            if !piece.is_empty() {
                self.push(&Value { is_pattern: glob::has_wildcard(piece), ..value.with(piece) });
            }
        }
    }
}

impl Interpreter<'_> {
    pub(super) fn expand_all(&mut self, words: &[Word], input: &Value) -> Vec<Value> {
        let mut fields = Fields::default();
        for word in words {
            if word.iter().any(|part| matches!(part, Part::Choice(_))) {
                for parts in self.choices(word) {
                    self.expand_parts(parts, input, true, &mut fields);
                }
            } else {
                self.expand_parts(word, input, true, &mut fields);
            }
        }
        fields.done
    }

    /// Expands without splitting, as for an assignment.
    pub(super) fn expand_one(&mut self, word: &Word, input: &Value) -> Value {
        let mut fields = Fields::default();
        self.expand_parts(word, input, false, &mut fields);
        Value::join(&fields.done, " ")
    }

    fn choices<'w>(&mut self, word: &'w Word) -> Vec<Vec<&'w Part>> {
        let mut words = vec![Vec::new()];
        for part in word {
            let Part::Choice(choices) = part else {
                if self.spend(words.len()) {
                    words.iter_mut().for_each(|word| word.push(part));
                }
                continue;
            };
            let endings: Vec<_> = choices.iter().flat_map(|choice| self.choices(choice)).collect();
            let count = words.len().saturating_mul(endings.len());
            if !self.spend(if count > MOST_CHOICES { usize::MAX } else { count.saturating_mul(word.len() * 16) }) {
                break;
            }
            words = words.iter().flat_map(|word| endings.iter().map(move |end| [&word[..], end].concat())).collect();
        }
        words
    }

    fn expand_parts<'w>(
        &mut self,
        parts: impl IntoIterator<Item = &'w Part>,
        input: &Value,
        splits: bool,
        fields: &mut Fields,
    ) {
        for (place, part) in parts.into_iter().enumerate() {
            if !self.spend(8) {
                break;
            }
            let (values, is_quoted) = match part {
                Part::Bare(text) | Part::Quoted(text) => {
                    self.spend(text.len());
                    let current = fields.current.get_or_insert_default();
                    let is_bare = matches!(part, Part::Bare(_));
                    current.is_pattern |= is_bare && glob::has_wildcard(text);
                    match text.strip_prefix('~').filter(|_| is_bare && place == 0) {
                        Some(rest) => {
                            current.text = self.tilde(rest);
                            self.spend(current.text.len());
                        }
                        None => current.text.push_str(text),
                    }
                    current.flow |= if text.contains(HOLE) { self.hole_flow } else { Flow::NONE };
                    continue;
                }
                Part::Variable(variable) => {
                    (self.nested(|shell| shell.weighed_parameter(variable, input)), variable.is_quoted)
                }
                Part::Output { script, is_quoted } => {
                    let mut output = self.isolated(|shell| shell.script(script, input));
                    output.text.truncate(output.text.trim_end_matches('\n').len());
                    output.flow |= self.guess_if(output.is_known());
                    (vec![output], *is_quoted)
                }
                Part::Process { script, is_sink: true } => (vec![self.pipe_to(script).0], true),
                Part::Process { script, is_sink: false } => {
                    let content = self.isolated(|shell| shell.script(script, input));
                    (vec![self.pipe_from(content)], true)
                }
                Part::Arithmetic(word) => {
                    let text = self.nested(|shell| shell.expand_one(word, input)).text;
                    (vec![self.arithmetic(&text)], true)
                }
                Part::Choice(choices) => {
                    let choices: Vec<_> =
                        self.nested(|shell| choices.iter().map(|choice| shell.expand_one(choice, input)).collect());
                    let joined = Value::join(&choices, ",");
                    (vec![joined.with(format!("{{{}}}", joined.text))], true)
                }
            };
            let separators = (splits && !is_quoted).then(|| self.variable("IFS").text);
            for (place, value) in values.iter().enumerate() {
                // Each field that splitting makes takes memory of its own.
                let per_byte = separators.as_ref().map_or(1, |set| set.len() + 24);
                if !self.spend(value.text.len().saturating_mul(per_byte).saturating_add(16)) {
                    break;
                }
                if place > 0 {
                    fields.close();
                }
                match &separators {
                    Some(separators) => fields.push_split(value, separators),
                    None => fields.push(value),
                }
            }
        }
        fields.close();
    }

    fn tilde(&self, rest: &str) -> String {
        let (user, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        match user {
            "" => self.variable("HOME").text + path,
            "+" => self.variable("PWD").text + path,
            "-" => self.variable("OLDPWD").text + path,
            "root" => format!("/root{path}"),
            _ => format!("/home/{rest}"),
        }
    }

    /// A variable's value. One that the call did not set is unknown, unless convention fixes it.
    pub fn variable(&self, name: &str) -> Value {
        if let Some(values) = self.scope.values(name) {
            return values.first().cloned().unwrap_or_default();
        }
        let site = self.effects.site;
        let in_home = |folder| format!("{}/{folder}", site.home).into();
        match name {
            "IFS" => " \t\n".into(),
            "HOME" | "USERPROFILE" => site.home.as_str().into(),
            "PWD" => self.scope.folder.as_str().into(),
            "CLAUDE_PROJECT_DIR" | "GEMINI_PROJECT_DIR" | "GITHUB_WORKSPACE" => site.root.as_str().into(),
            "TMPDIR" | "TMP" | "TEMP" | "RUNNER_TEMP" => "/tmp".into(),
            "XDG_CONFIG_HOME" => in_home(".config"),
            "XDG_CACHE_HOME" => in_home(".cache"),
            "APPDATA" => in_home("AppData/Roaming"),
            "LOCALAPPDATA" => in_home("AppData/Local"),
            "KUBECONFIG" => in_home(".kube/config"),
            "AWS_SHARED_CREDENTIALS_FILE" => in_home(".aws/credentials"),
            "GOOGLE_APPLICATION_CREDENTIALS" => in_home(".config/gcloud/application_default_credentials.json"),
            "GNUPGHOME" => in_home(".gnupg"),
            "CODEX_HOME" => in_home(".codex"),
            "CLAUDE_CONFIG_DIR" => in_home(".claude"),
            "SYSTEMROOT" | "WINDIR" => "C:/Windows".into(),
            "SYSTEMDRIVE" => "C:".into(),
            "PROGRAMFILES" => "C:/Program Files".into(),
            "USER" | "LOGNAME" | "USERNAME" => site.home.rsplit('/').next().unwrap_or_default().into(),
            "SHELL" | "BASH" | "0" => "/bin/sh".into(),
            "EDITOR" | "VISUAL" => "vi".into(),
            "PAGER" => "less".into(),
            "$" | "?" | "#" | "RANDOM" | "UID" | "BASHPID" | "SECONDS" => "1000".into(),
            "!" => Value::unknown(Flow::OWN_JOB),
            _ if matches!(
                name,
                "CC" | "CXX" | "MAKE" | "PYTHON" | "NODE" | "NPM" | "GO" | "CARGO" | "GIT" | "PIP" | "SUDO" | "DOCKER"
            ) =>
            {
                name.to_ascii_lowercase().into()
            }
            _ if names_credential(name) => Value::unknown(Flow::TOKEN),
            _ => Value::unknown(Flow::NONE),
        }
    }

    fn guess_if(&self, condition: bool) -> Flow {
        if condition && self.is_in_script() { Flow::GUESS } else { Flow::NONE }
    }

    /// In a file it matters whether a value is certain, and whether a missing one ends the script.
    fn weighed_parameter(&mut self, variable: &Variable, input: &Value) -> Vec<Value> {
        if !self.is_in_script() {
            return self.parameter(variable, input);
        }
        let (name, arguments) = (&*variable.name, self.certain_arguments());
        let position = name.parse::<usize>().ok().filter(|&position| position > 0);
        if let ("#", Some(arguments)) = (name, &arguments) {
            return vec![arguments.len().to_string().into()];
        }
        let is_certain = match position {
            Some(_) => arguments.is_some(),
            None => name == "*" || self.scope.values(name).is_some_and(|values| values.iter().all(Value::is_certain)),
        };
        let mut values = self.parameter(variable, input);
        let is_missing = position.zip(arguments).is_some_and(|(position, all)| position > all.len());
        let must_exit = match variable.operator {
            "" => is_missing && self.scope.options.exits_on_unset,
            "?" => is_missing,
            ":?" => is_certain && values.iter().all(|value| value.text.is_empty()),
            _ => false,
        };
        if must_exit {
            self.scope.halt = Some(Halt::Exit);
        } else if !is_certain {
            values.iter_mut().for_each(|value| value.flow |= self.guess_if(value.is_known()));
            values.extend(values.is_empty().then(|| Value { flow: Flow::GUESS, ..Value::default() }));
            if variable.operator.ends_with('=') {
                self.guess(name);
            }
        }
        values
    }

    fn parameter(&mut self, variable: &Variable, input: &Value) -> Vec<Value> {
        let argument = self.expand_one(&variable.argument, input);
        let index = variable.index.as_ref().map(|index| self.expand_one(index, input).text);
        let mut name = self.referent(&variable.name);
        if name.len() > 1 && name.starts_with('#') {
            return vec!["1".into()];
        } else if let Some(pointer) = name.strip_prefix('!').filter(|pointer| !pointer.is_empty()) {
            name = self.variable(pointer).text;
        }
        let position = name.parse::<usize>().ok().and_then(|position| position.checked_sub(1));
        let values = match (self.scope.values(if position.is_some() || name == "*" { "@" } else { &name }), index) {
            (Some(all), _) if let Some(position) = position => vec![all.get(position).cloned().unwrap_or_default()],
            (Some(all), Some(index)) if let Ok(index) = index.parse::<usize>() => {
                vec![all.get(index).cloned().unwrap_or_default()]
            }
            (Some(_), Some(index)) if !matches!(index.as_str(), "@" | "*") => vec![Value::unknown(Flow::NONE)],
            (Some(all), index) if index.is_some() || name == "@" || name == "*" => all.to_vec(),
            _ => vec![self.variable(&name)],
        };
        self.spend(name.len() + values.iter().map(|value| value.text.len() + 8).sum::<usize>());
        let is_unset = self.scope.values(&name).is_some_and(|all| all.is_empty());
        let is_empty = is_unset
            || (variable.operator.starts_with(':') || position.is_some())
                && values.iter().all(|value| value.text.is_empty());
        let is_inherited = self.scope.values(&name).is_none() && !values.iter().all(Value::is_known);
        match variable.operator {
            "" if argument.text == "@P" => values.iter().map(|value| self.expand_again(value)).collect(),
            "" | ":?" | "?" => values,
            ":" if matches!(name.as_str(), "@" | "*") || variable.index.is_some() && values.len() > 1 => {
                let start = argument.text.split(':').next().and_then(|start| start.parse::<usize>().ok());
                let skipped = start.map(|start| start.saturating_sub(usize::from(variable.index.is_none())));
                skipped.map_or_else(
                    || vec![Value::unknown(Flow::of(&values))],
                    |skipped| values.iter().skip(skipped).cloned().collect(),
                )
            }
            // The assignment may have been skipped, or not have reached this shell.
            ":-" | "-" | ":=" | "=" if is_empty || is_inherited || (!argument.text.is_empty() && self.doubt()) => {
                let value = Value { flow: argument.flow | Flow::of(&values), ..argument };
                if variable.operator.ends_with('=') {
                    self.set(&name, vec![value.clone()]);
                }
                // With an empty default, the variable is still whatever was inherited.
                if value.text.is_empty() { values } else { vec![value] }
            }
            ":-" | "-" | ":=" | "=" => values,
            ":+" | "+" if is_empty => Vec::new(),
            ":+" | "+" => vec![argument],
            operator => {
                let cost = values.iter().map(|value| value.text.len().saturating_mul(argument.text.len() + 1));
                if !self.spend(cost.fold(0, usize::saturating_add)) {
                    return Vec::new();
                }
                let edited = |value: &Value| edit(&value.text, operator, &argument.text).map(|text| value.with(text));
                values.iter().map(|value| edited(value).unwrap_or_else(|| Value::unknown(value.flow))).collect()
            }
        }
    }
}

fn edit(text: &str, operator: &str, argument: &str) -> Option<String> {
    if text.len() > LONGEST_TRIMMED || text.starts_with(HOLE) {
        return None;
    }
    let mut cuts = (0..=text.len()).filter_map(|place| text.split_at_checked(place));
    let head_fits = |cut: &(&str, &str)| glob::matches(argument, cut.0);
    let tail_fits = |cut: &(&str, &str)| glob::matches(argument, cut.1);
    let (from, to) = argument.split_once('/').unwrap_or((argument, ""));
    Some(match operator {
        "#" => cuts.find(head_fits).map_or(text, |cut| cut.1).to_owned(),
        "##" => cuts.rfind(head_fits).map_or(text, |cut| cut.1).to_owned(),
        "%" => cuts.rfind(tail_fits).map_or(text, |cut| cut.0).to_owned(),
        "%%" => cuts.find(tail_fits).map_or(text, |cut| cut.0).to_owned(),
        "/" | "//" if from.is_empty() || glob::has_wildcard(from) => return None,
        "/" => text.replacen(from, to, 1),
        "//" => text.replace(from, to),
        "^^" => text.to_uppercase(),
        ",," => text.to_lowercase(),
        _ => {
            let (start, length) = argument.split_once(':').unwrap_or((argument, "9999"));
            text.chars().skip(start.trim().parse().ok()?).take(length.trim().parse().ok()?).collect()
        }
    })
}

/// Whether an environment variable of this name usually holds a credential.
pub fn names_credential(name: &str) -> bool {
    let last = name.rsplit('_').next().unwrap_or_default();
    matches!(
        last,
        "TOKEN" | "SECRET" | "PASSWORD" | "PASSWD" | "PASSPHRASE" | "APIKEY" | "PAT" | "CREDENTIALS" | "PGPASSWORD"
    ) && name != "GOOGLE_APPLICATION_CREDENTIALS"
        || name.ends_with("_KEY")
            && !matches!(name.rsplit('_').nth(1).unwrap_or_default(), "PUBLIC" | "CACHE" | "SORT" | "PRIMARY")
        || matches!(name, "DATABASE_URL" | "AWS_ACCESS_KEY_ID" | "SECRET_KEY_BASE" | "DB_PASS")
}
