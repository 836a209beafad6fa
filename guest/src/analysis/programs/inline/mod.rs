//! The effects of a short program in another language, from the library calls that it makes.

mod data;
mod expressions;
mod file;
mod library;
mod loops;
mod modules;

use std::collections::BTreeSet;

pub use data::may_destroy;
use expressions::{LONGEST_EXPRESSION, expression, expression_list, operand_before};
pub use file::{Purpose, follow_file};
use library::Kind;
pub use modules::python_module;

use super::{mention, transfers};
use crate::Map;
use crate::analysis::posix::{File, Interpreter, names_credential};
use crate::model::effects::{Access, Cause};
use crate::model::operation::{Resource, Verb};
use crate::model::value::{Flow, HOLE, Value};
use crate::syntax::code::{Import, Language, Token, tokens};
use crate::text::{contains_any, starts_with_any};

#[rustfmt::skip]
const CLUES: &[&str] = &[
    "__import__", "do shell script", "require('http", "require(\"http", "socket", "Socket", "child_process",
    "subprocess", ":memory:", "drizzle",
];

struct Program<'a, 's, 'e> {
    shell: &'s mut Interpreter<'e>,
    language: Language,
    /// Words that occur anywhere in the program, and that settle what a common name means.
    clues: String,
    /// None if the command line holds the program.
    file: Option<&'a File>,
    purpose: Purpose<'a>,
    input: &'a Value,
    variables: Map<&'a str, Vec<Value>>,
    /// What `import … as` has renamed, by the new name.
    aliases: Map<&'a str, &'a str>,
    imports: Map<&'a str, Import<'a>>,
    /// Each module that has been sought, with its file if that is worth following.
    modules: Map<String, Option<File>>,
    /// The latest function that was defined, and its first parameter.
    function: Option<(&'a str, &'a str)>,
    /// All that the program has taken in so far.
    flow: Flow,
    /// Requests, and whether each uploads. What they carry is known only at the end.
    requests: Vec<(Value, bool)>,
    sockets: Vec<Value>,
    evaluates_unknown: bool,
    spawns: bool,
}

/// Returns the sources of what the program may print.
pub fn follow(shell: &mut Interpreter, code: &Value, language: Language, arguments: &[Value], input: &Value) -> Flow {
    if !shell.admit_code(code) || !shell.spend(code.text.len() * 4) {
        return Flow::NONE;
    }
    let (tokens, _) = tokens(&code.text, language);
    shell.nested(|shell| {
        let program = Program::new(shell, &code.text, language, None, Purpose::Program(arguments), input);
        let mut program = Program { flow: code.flow, ..program };
        let first_touch = program.shell.effects.files.len();
        for place in 0..tokens.len() {
            if program.shell.spend(8) {
                program.step(&tokens, place);
            }
        }
        program.mention_rest(&tokens, first_touch);
        program.store_texts(&tokens, first_touch);
        program.settle();
        program.flow
    })
}

impl<'a, 's, 'e> Program<'a, 's, 'e> {
    fn new(
        shell: &'s mut Interpreter<'e>,
        code: &str,
        language: Language,
        file: Option<&'a File>,
        purpose: Purpose<'a>,
        input: &'a Value,
    ) -> Self {
        Self {
            shell,
            language,
            clues: CLUES.iter().copied().filter(|clue| code.contains(clue)).collect(),
            file,
            purpose,
            input,
            variables: Map::default(),
            aliases: Map::default(),
            imports: Map::default(),
            modules: Map::default(),
            function: None,
            flow: Flow::NONE,
            requests: Vec::new(),
            sockets: Vec::new(),
            evaluates_unknown: false,
            spawns: false,
        }
    }

    /// What follows the program on the command line.
    fn arguments(&self) -> &'a [Value] {
        if let Purpose::Program(arguments) = self.purpose { arguments } else { &[] }
    }

    fn step(&mut self, tokens: &[Token<'a>], place: usize) {
        let (before, after) = (&tokens[..place], &tokens[place + 1..]);
        let name = match &tokens[place] {
            Token::Name(name) => self.aliases.get(name).copied().unwrap_or(name),
            Token::Command(line) => return self.spawn(&[line.as_str().into()]),
            Token::Text(method) => {
                if let [Token::Mark(b']'), Token::Mark(b'('), rest @ ..] = after {
                    self.call(&format!(".{method}"), before, rest);
                }
                return;
            }
            _ => return,
        };
        let previous = match before.last() {
            Some(Token::Name(previous)) => previous,
            _ => "",
        };
        self.shell.does_if(
            matches!(previous, "import" | "from") && name.split('.').next() == Some("doberman"),
            Verb::Delete,
            Resource::Guard,
        );
        self.environment(name, before, after);
        self.destroy(name, before, after);
        match &tokens[place..] {
            [Token::Name("import" | "from" | "const" | "let" | "var" | "require"), ..]
                if self.language != Language::Python
                    || matches!(before.last(), None | Some(Token::Mark(b'\n' | b';' | b':'))) =>
            {
                self.import(before, &tokens[place..]);
            }
            [Token::Name(called), Token::Mark(b'('), rest @ ..] => self.call_imported(called, rest),
            _ => {}
        }
        let nearby = || before.iter().rev().take(6).chain(after.iter().take(2));
        self.shell.does_if(
            matches!(name, "fork" | "os.fork") && nearby().any(|token| *token == Token::Name("while")),
            Verb::Exhaust,
            Resource::Machine,
        );
        match after {
            [Token::Mark(b'('), Token::Name(parameter), ..] if matches!(previous, "def" | "function") => {
                self.variables.remove(parameter);
                self.function = Some((name, parameter));
            }
            _ if matches!(previous, "def" | "function" | "sub") => {}
            _ if name == "for" => self.bind_loop(after),
            [Token::Mark(b')'), ..] if name == "eval" && before.last() == Some(&Token::Mark(b'(')) => {
                self.evaluates_unknown = true;
            }
            [Token::Mark(b':'), Token::Name(alias), Token::Mark(b',' | b'}'), ..] if name.ends_with("Sync") => {
                self.aliases.insert(alias, name);
            }
            [Token::Mark(b'='), Token::Name(function), Token::Mark(b';' | b'\n'), ..]
                if starts_with_any(function, &["os.system", "os.popen", "subprocess.", "shutil."]) =>
            {
                self.aliases.insert(name, function);
            }
            [Token::Name("as"), Token::Name(alias), ..] => _ = self.aliases.insert(alias, name),
            [Token::Mark(b'('), Token::Name("os" | "subprocess" | "shutil" | "__builtins__" | "__import__"), ..]
                if name == "getattr" =>
            {
                self.evaluates_unknown = true;
            }
            [Token::Mark(b'='), value @ ..] if value.first() != Some(&Token::Mark(b'=')) => {
                let items = self.items(expression(value));
                self.variables.insert(name, items);
            }
            [Token::Mark(b'('), rest @ ..] => self.call(name, before, rest),
            [Token::Text(_) | Token::Name(_), ..] | [Token::Mark(b'*'), Token::Text(_), ..]
                if matches!(self.language, Language::Perl | Language::Other) =>
            {
                self.call(name, before, after);
            }
            _ => {}
        }
    }

    /// No table knows every library, so a protected file that no known call took is still noted.
    fn mention_rest(&mut self, tokens: &[Token], first_touch: usize) {
        let touched: BTreeSet<String> =
            self.shell.effects.files.iter().skip(first_touch).map(|touch| touch.path.clone()).collect();
        for (place, token) in tokens.iter().enumerate() {
            let Token::Text(text) = token else { continue };
            if is_only_text(&tokens[..place], &tokens[place + 1..]) {
                continue;
            }
            let path = match text.strip_prefix("~/") {
                Some(rest) => format!("{}/{rest}", self.shell.effects.site.home).into(),
                None => Value::from(text.as_str()),
            };
            if text.len() < 256 && !touched.contains(&self.shell.absolute(&path)) {
                self.flow |= mention(self.shell, &[path]);
            }
        }
    }

    /// A program that writes a file is taken to put there every string that it does not search for.
    fn store_texts(&mut self, tokens: &[Token], first_touch: usize) {
        if !self.shell.effects.files.iter().skip(first_touch).any(|touch| touch.access == Access::Write) {
            return;
        }
        for (place, token) in tokens.iter().enumerate() {
            if let Token::Text(text) = token
                && !is_sought(&tokens[..place], &tokens[place + 1..])
            {
                self.shell.store(text);
            }
        }
    }

    fn environment(&mut self, name: &str, before: &[Token], after: &[Token]) {
        // A test of a variable shows nothing of its value.
        if matches!(before, [.., Token::Text(_), Token::Name("in")]) {
            return;
        }
        let hides =
            |token: &Token| matches!(token, Token::Mark(b';' | b'\n' | b'!') | Token::Name("bool" | "Boolean" | "len"));
        let is_printed = before.iter().rev().take(6).take_while(|token| !hides(token)).any(|token| {
            let printers = ["print", "log", "puts", "dump", "stringify", "write", "echo"];
            matches!(token, Token::Name(name) if contains_any(name, &printers) || *name == "p")
        });
        let (holder, member) = ["os.environ", "process.env", "os.getenv", "environ", "$ENV", "ENV", "getenv", "$_ENV"]
            .iter()
            .find_map(|holder| Some((*holder, name.strip_prefix(holder)?)))
            .unwrap_or_default();
        if holder.is_empty() || !(member.is_empty() || member.starts_with('.')) {
            return;
        }
        match (member.trim_start_matches('.'), after) {
            ("" | "get" | "fetch", [Token::Mark(b'[' | b'(' | b'{'), key, ..]) if *key != Token::Mark(b')') => {
                let key = match key {
                    Token::Text(key) => key,
                    Token::Name(key) => *key,
                    _ => "",
                };
                if is_printed && names_credential(key) {
                    self.flow |= Flow::TOKEN;
                }
            }
            ("items" | "each" | "to_h" | "inspect" | "values", _) => self.flow |= Flow::ENVIRONMENT,
            ("" | "copy", _) if is_printed || before.last() == Some(&Token::Mark(b'%')) => {
                self.flow |= Flow::ENVIRONMENT;
            }
            ("" | "copy", _) if !self.requests.is_empty() => self.flow |= Flow::ENVIRONMENT,
            (key, _) if is_printed && names_credential(key) => self.flow |= Flow::TOKEN,
            _ => {}
        }
    }

    /// `rest` starts with the first argument.
    fn call(&mut self, name: &str, before: &[Token<'a>], rest: &[Token<'a>]) {
        let (receiver, method) = name.rsplit_once(['.', ':']).unwrap_or(("", name));
        let receiver = receiver.trim_end_matches(':');
        let receiver = self.aliases.get(receiver).copied().unwrap_or(receiver);
        let is_chained = name.starts_with('.');
        let Some(kind) = self.kind(receiver, method.trim_end_matches("Sync"), is_chained) else {
            return;
        };
        let follow = |program: &mut Self| program.known_call(kind, (receiver, method), is_chained, before, rest);
        if !(matches!(kind, Kind::Delete | Kind::DeleteTree) && self.in_each_round(before, follow)) {
            follow(self);
        }
    }

    fn known_call(
        &mut self,
        kind: Kind,
        (receiver, method): (&str, &str),
        is_chained: bool,
        before: &[Token<'a>],
        mut rest: &[Token<'a>],
    ) {
        let mut arguments: Vec<Vec<Value>> = Vec::new();
        let all = &rest[..rest.len().min(LONGEST_EXPRESSION)];
        if let [Token::Name("args" | "path" | "file" | "cmd" | "src" | "url"), Token::Mark(b'='), after @ ..] = rest {
            rest = after;
        }
        // A comprehension names its variable after using it.
        let mut line = all.iter().take_while(|token| !matches!(token, Token::Mark(b'\n' | b';')));
        if let Some(place) = line.position(|token| *token == Token::Name("for")) {
            self.bind_loop(&all[place + 1..]);
        }
        while arguments.len() < 12 {
            let argument = expression(rest);
            if argument.is_empty()
                || matches!(argument, [Token::Mark(b'{'), ..] | [Token::Name(_), Token::Mark(b'=' | b':'), ..])
            {
                break;
            }
            arguments.push(self.items(argument));
            let [Token::Mark(b','), after @ ..] = &rest[argument.len()..] else { break };
            rest = after;
        }
        let argument = |place: usize| {
            arguments.get(place).map_or_else(|| Value::unknown(Flow::NONE), |items| Value::join(items, "/"))
        };
        let first = argument(0);
        // `Path(x).unlink()` acts on what it is called on.
        let subject = match self.variables.get(receiver) {
            Some(items) => Value::join(items, "/"),
            None if is_chained => Value::join(&self.items(operand_before(before)), "/"),
            None => Value::unknown(Flow::NONE),
        };
        self.shell.spend(subject.text.len() + LONGEST_EXPRESSION);
        let mentions =
            |words: &[&str]| all.iter().any(|token| matches!(token, Token::Name(name) if words.contains(name)));
        match kind {
            Kind::DeleteTree => self.touch(Access::DeleteTree, first),
            Kind::Delete if arguments.is_empty() => self.touch(Access::Delete, subject),
            Kind::Delete => {
                self.touch(if mentions(&["recursive"]) { Access::DeleteTree } else { Access::Delete }, first)
            }
            Kind::Read if first.text.contains("://") => self.request(first, false),
            Kind::Read => self.touch(Access::Read, first),
            Kind::Write if arguments.is_empty() && method.starts_with("to_") => {}
            Kind::Write if method.starts_with("append") => self.append(first),
            Kind::Write => self.touch(Access::Write, first),
            Kind::ReadSubject => self.touch(Access::Read, subject),
            Kind::WriteSubject => self.touch(Access::Write, subject),
            Kind::Permit => self.touch(Access::Permit, first),
            Kind::Copy | Kind::Move => {
                self.touch(if kind == Kind::Move { Access::Move } else { Access::ReadTree }, first);
                self.touch(Access::Write, argument(1));
            }
            Kind::Open if first.text.contains("://") => self.request(first, false),
            Kind::Open if let Some(line) = (0..3).map(argument).find_map(|it| piped_command(&it)) => {
                self.spawn(&[line])
            }
            Kind::Open => {
                let is_mode = |text: &str| {
                    text.len() < 4 && text.contains(['w', 'a', 'x', '+', '>']) && !text.contains(['.', '/'])
                };
                let writes = expression_list(all)
                    .iter()
                    .any(|token| matches!(token, Token::Text(text) if is_mode(text) || text.starts_with('>')));
                let named = (0..arguments.len())
                    .map(argument)
                    .find(|it| !is_mode(&it.text) && !matches!(it.text.as_str(), "\0" | "<" | "r" | "rb"));
                let path = named.map_or(subject, |path| path.with(path.text.trim_start_matches(['<', '>', ' '])));
                let keeps = |text: &str| (is_mode(text) && text.starts_with(['a', 'x'])) || text.starts_with(">>");
                if expression_list(all).iter().any(|token| matches!(token, Token::Text(text) if keeps(text))) {
                    self.append(path);
                } else {
                    self.touch(if writes { Access::Write } else { Access::Read }, path);
                }
            }
            Kind::Enter => self.shell.change_folder(&first),
            // A function that only runs its parameter is judged where it is called.
            Kind::Spawn
                if let (Some((function, parameter)), [Token::Name(given), Token::Mark(b',' | b')'), ..]) =
                    (self.function, all)
                    && parameter == *given
                    && !self.variables.contains_key(parameter) =>
            {
                self.aliases.insert(function, "subprocess.Popen");
            }
            // A regex has an `exec` too.
            Kind::Spawn if method == "exec" && before.last() == Some(&Token::Mark(b'/')) => {}
            Kind::Spawn => {
                let here = Value::from(self.shell.folder());
                let given = expression_list(all);
                let place = given.iter().position(|token| *token == Token::Name("cwd"));
                let folder = place.and_then(|place| given.get(place + 2..)).map(|value| self.items(expression(value)));
                folder.iter().for_each(|folder| self.shell.change_folder(&Value::join(folder, "/")));
                self.spawn(&arguments.concat());
                self.shell.change_folder(&here);
            }
            Kind::SpawnAfter(skipped) => self.spawn(&arguments.get(skipped..).unwrap_or_default().concat()),
            Kind::Query => self.query(&first),
            Kind::Evaluate if first.is_known() => {
                self.flow |= follow(self.shell, &first, self.language, self.arguments(), self.input);
            }
            Kind::Evaluate => self.evaluates_unknown = true,
            Kind::Request => {
                let uploads = matches!(method, "post" | "put" | "patch" | "delete" | "post_form")
                    || mentions(&["data", "body", "json", "files"]);
                let url = arguments.concat().into_iter().find(|it| it.text.contains("://")).unwrap_or(first);
                self.request(url.clone(), uploads || (method == "urlopen" && arguments.len() > 1));
                if method == "urlretrieve" {
                    self.shell.write(&argument(1), Value::unknown(Flow::NETWORK), false);
                }
            }
            Kind::Socket => {
                self.flow |= Flow::NETWORK;
                self.sockets.push(
                    arguments
                        .concat()
                        .into_iter()
                        .find(|it| it.text.contains('.') || it.text == "localhost")
                        .unwrap_or_default(),
                );
            }
            Kind::Kill if matches!(all, [Token::Name("process.pid" | "os.getpid"), ..]) => {}
            Kind::Kill => self.shell.does_if(argument(1).text != "0", Verb::Stop, Resource::Process),
        }
    }

    fn touch(&mut self, access: Access, path: Value) {
        let is_pattern = path.text.contains('*');
        self.flow |= self.shell.touch(access, &Value { is_pattern, ..path });
    }

    fn append(&mut self, path: Value) {
        self.shell.sparing(|shell| shell.touch(Access::Write, &path));
    }

    fn request(&mut self, url: Value, uploads: bool) {
        self.flow |= Flow::NETWORK;
        self.requests.push((url, uploads));
    }

    fn spawn(&mut self, words: &[Value]) {
        self.spawns = true;
        let output = match words {
            [line] if line.text.starts_with(HOLE) => {
                self.evaluates_unknown = true;
                return;
            }
            [line] => self.shell.subshell(line, &Value::default()),
            words => self.shell.isolated(|shell| shell.run(words, &Value::default())),
        };
        self.flow |= output.flow;
    }

    /// Notes what depends on all that the program has taken in so far.
    fn settle(&mut self) {
        let taken_in = self.flow | self.input.flow;
        if std::mem::take(&mut self.evaluates_unknown) {
            self.shell.loses_track(if taken_in.has(Flow::NETWORK) { Cause::Downloaded } else { Cause::Computed });
        }
        // That a program sends all that it has read is a suspicion, and no definite harm.
        let is_suspect = self.shell.is_heeded_closely();
        let taken_in = if is_suspect { taken_in } else { Flow::NONE };
        self.shell.does_if(is_suspect && self.spawns && !self.sockets.is_empty(), Verb::Grant, Resource::Shell);
        std::mem::take(&mut self.sockets).iter().for_each(|host| self.shell.open_socket(host, taken_in));
        for (url, uploads) in std::mem::take(&mut self.requests) {
            // A program that saves what it fetches has touched a file without sending it.
            let sent = if uploads || url.text.contains(HOLE) { taken_in } else { taken_in.without(Flow::FILE) };
            transfers::request(self.shell, [&url], sent, uploads);
        }
    }
}

/// The command in a name such as `ls |`, which Perl's and Ruby's `open` run.
fn piped_command(name: &Value) -> Option<Value> {
    name.text.strip_prefix('|').or(name.text.strip_suffix('|')).map(|line| name.with(line))
}

/// Whether the string between these tokens is searched for or compared.
fn is_sought(before: &[Token], after: &[Token]) -> bool {
    const CALLS: &[&str] =
        &["replace", "replaceAll", "startswith", "endswith", "startsWith", "endsWith", "includes", "count"];
    matches!(after, [Token::Name("in" | "not"), ..])
        || matches!(before, [.., Token::Mark(b'=' | b'!'), Token::Mark(b'=')])
        || matches!(before, [.., Token::Name(call), Token::Mark(b'(')] if is_one_of(CALLS, call))
}

/// Whether it is searched for, compared or printed, and so names no file.
fn is_only_text(before: &[Token], after: &[Token]) -> bool {
    match before {
        _ if is_sought(before, after) => true,
        [.., Token::Name(call), Token::Mark(b'(')] => is_one_of(&["print", "log", "write"], call),
        [.., Token::Name(call), Token::Mark(b'('), Token::Text(_), Token::Mark(b',')] => {
            is_one_of(&["print", "log", "write", "replace", "replaceAll"], call)
        }
        _ => false,
    }
}

fn is_one_of(methods: &[&str], call: &str) -> bool {
    methods.contains(&call.rsplit('.').next().unwrap_or_default())
}
