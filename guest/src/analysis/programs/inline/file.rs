//! A program in a file, of which only what is reached counts: its top level, and the functions that this calls.

use std::ops::Range;

use super::Program;
use super::expressions::expression;
use crate::Map;
use crate::analysis::posix::{File, Interpreter};
use crate::model::value::{Flow, Value};
use crate::syntax::code::Token::{self, Mark, Name, Text};
use crate::syntax::code::{Definition, Language, Outline, tokens};
use crate::syntax::text_file::LineCounter;
use crate::text::contains_any;

const DEEPEST_CALLS: usize = 8;
const MOST_PARAMETERS: usize = 12;
/// Of a condition, in tokens.
const LONGEST_CONDITION: usize = 32;

/// Why a file runs.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// With its arguments.
    Program(&'a [Value]),
    /// Another program has loaded it, and may call one of its functions.
    Module(Option<(&'a str, &'a [Argument])>),
    Test {
        uses_real_data: bool,
    },
    Migration,
}

#[derive(Clone, PartialEq)]
pub struct Argument {
    keyword: Option<String>,
    items: Vec<Value>,
    is_false: bool,
}

struct Walk<'w, 'a, 's, 'e> {
    program: Program<'a, 's, 'e>,
    file: &'a File,
    tokens: &'w [Token<'a>],
    lines: Vec<u32>,
    outline: Outline,
    definitions: Map<&'a str, Vec<Definition<'a>>>,
    /// Where each function that was entered starts, and the arguments that it has had.
    entered: Map<usize, Vec<Vec<Argument>>>,
    /// The parameters that are known to be false.
    falsehoods: Vec<&'a str>,
    /// The strings that look like options, and those that stand in for an argument that is not given.
    options: Map<String, ()>,
    defaults: Map<String, ()>,
    depth: usize,
}

/// Returns the sources of what the program may print.
pub fn follow_file(shell: &mut Interpreter, file: &File, language: Language, purpose: Purpose, input: &Value) -> Flow {
    let entry = if let Purpose::Module(Some((function, _))) = purpose { function } else { "" };
    let code = &*file.text.content;
    shell.within(file, entry, |shell| {
        // So long a program is a bundle, which cannot be read from its start alone.
        if file.text.rest.is_some() || !shell.spend(code.len() * 4) {
            return Flow::NONE;
        }
        let (tokens, offsets) = tokens(code, language);
        let mut counter = LineCounter::new(code, 1);
        let lines = offsets.iter().map(|&offset| counter.line_at(offset as usize)).collect();
        let outline = Outline::new(code, &tokens, &offsets, language);
        shell.isolated(|shell| {
            let program = Program::new(shell, code, language, Some(file), purpose, input);
            let (definitions, entered, falsehoods, options, defaults) = Default::default();
            Walk {
                program,
                file,
                tokens: &tokens,
                lines,
                outline,
                definitions,
                entered,
                falsehoods,
                options,
                defaults,
                depth: 0,
            }
            .run()
        })
    })
}

impl<'a> Walk<'_, 'a, '_, '_> {
    fn run(mut self) -> Flow {
        let mut class = "";
        for place in 0..self.tokens.len() {
            if let [Name("class"), Name(name), ..] = self.tokens[place..] {
                class = name;
            } else if let Text(text) = &self.tokens[place] {
                if let [.., Mark(b'|' | b'?') | Name("or" | "else")] | [.., Name("default"), Mark(b'=' | b':')] =
                    self.tokens[..place]
                {
                    self.defaults.insert(text.clone(), ());
                }
                self.options.extend(
                    text.split([' ', ',']).filter(|word| word.starts_with("--")).map(|word| (word.to_owned(), ())),
                );
            } else if let Some(definition) = self.definition(place) {
                let name = if matches!(definition.name, "__init__" | "constructor") { class } else { definition.name };
                self.definitions.entry(name).or_default().push(definition);
            }
        }
        self.walk(0..self.tokens.len());
        match self.program.purpose {
            Purpose::Module(Some((function, arguments))) => self.call(function, arguments),
            // A program often takes the name of one of its functions as its command.
            Purpose::Program(words) => words.iter().for_each(|word| self.call(&word.text.replace('-', "_"), &[])),
            _ => {}
        }
        self.program.flow
    }

    /// A runner calls the functions of a test or a migration, so there they are read where they stand.
    fn definition(&mut self, place: usize) -> Option<Definition<'a>> {
        let is_called_by_name = matches!(self.program.purpose, Purpose::Program(_) | Purpose::Module(_));
        let starts_twice =
            place > 0 && self.program.language == Language::Python && self.tokens[place - 1] == Name("async");
        let definition = (is_called_by_name && !starts_twice && self.program.shell.spend(1))
            .then(|| self.outline.definition(self.tokens, place, self.program.language))??;
        self.program.shell.spend(definition.body.len() / 8).then_some(definition)
    }

    fn walk(&mut self, places: Range<usize>) {
        let mut place = places.start;
        while place < places.end {
            let line = self.lines[place];
            let outer = self.program.shell.enter_line(self.file.line(line));
            while place < places.end && self.lines[place] == line {
                place = if self.program.shell.spend(8) { self.step(place).max(place + 1) } else { places.end };
            }
            self.program.settle();
            self.program.shell.leave_line(outer);
        }
    }

    /// Returns the place to go on from, if that is not the next.
    fn step(&mut self, place: usize) -> usize {
        let Name(name) = self.tokens[place] else {
            self.program.step(self.tokens, place);
            return place;
        };
        if let Some(end) =
            self.definition(place).map(|definition| definition.body.end).or_else(|| self.unreached(place))
        {
            return end;
        }
        self.forget_bound(place);
        let own = name.rsplit('.').next().unwrap_or(name);
        let is_defined = self.definitions.contains_key(own);
        if !is_defined || !matches!(name.strip_suffix(own), Some("" | "self." | "this.")) {
            self.program.step(self.tokens, place);
        }
        match (&self.tokens[..place], &self.tokens[place + 1..]) {
            _ if !is_defined => {}
            // A library's function of the same name is meant.
            _ if name != own && self.program.is_from_module(name) => {}
            (_, [Mark(b'('), rest @ ..]) => {
                let arguments = self.program.arguments_in(rest);
                self.call(own, &arguments);
            }
            ([.., Mark(b'(')], [Mark(b')' | b','), ..]) if name == own => self.call(own, &[]),
            _ => {}
        }
        place
    }

    /// A name that a callback or a loop binds no longer has the value that it had elsewhere.
    fn forget_bound(&mut self, place: usize) {
        let after = self.tokens[place + 1..].iter().take(2 * MOST_PARAMETERS);
        let mut after = after.skip_while(|token| {
            matches!(token, Name(name) if !matches!(*name, "of" | "in"))
                || matches!(token, Mark(b',' | b')' | b'}' | b']'))
        });
        let is_bound =
            matches!((after.next(), after.next()), (Some(Mark(b'=')), Some(Mark(b'>'))) | (Some(Name("of")), _))
                || matches!(self.tokens[..place], [.., Name("as" | "lambda")] | [.., Name("function"), Mark(b'(')])
                || matches!(self.tokens[..place], [.., Name("def"), Name(_), Mark(b'(')]);
        if let (true, Name(name)) = (is_bound, &self.tokens[place]) {
            self.program.variables.insert(name, vec![Value::unknown(Flow::NONE)]);
        }
    }

    fn call(&mut self, name: &str, arguments: &[Argument]) {
        self.program.settle();
        for definition in self.definitions.get(name).filter(|_| self.depth < DEEPEST_CALLS).cloned().unwrap_or_default()
        {
            let earlier = self.entered.entry(definition.body.start).or_default();
            let cost = earlier.len() * 16
                + self.program.variables.values().flatten().map(|it| it.text.len() + 16).sum::<usize>();
            if earlier.iter().any(|known| known == arguments)
                || !self.program.shell.spend(cost + 64)
                || !self.program.shell.descend()
            {
                continue;
            }
            earlier.push(arguments.to_vec());
            let outer = (self.program.variables.clone(), std::mem::take(&mut self.falsehoods));
            self.bind(&definition, arguments);
            self.depth += 1;
            self.walk(definition.body);
            self.depth -= 1;
            self.program.shell.ascend();
            (self.program.variables, self.falsehoods) = outer;
        }
    }

    fn bind(&mut self, definition: &Definition, arguments: &[Argument]) {
        let mut rest = &self.tokens[definition.parameters.clone()];
        let mut positional = arguments.iter().filter(|argument| argument.keyword.is_none());
        for _ in 0..MOST_PARAMETERS {
            let parameter = expression(rest);
            rest = rest.get(parameter.len() + 1..).unwrap_or_default();
            let mut names =
                parameter.iter().filter_map(|token| if let Name(name) = token { Some(*name) } else { None });
            let Some(name) = names.next().filter(|name| !matches!(*name, "self" | "cls")) else { continue };
            if parameter.iter().take_while(|token| !matches!(token, Name(_))).any(|token| *token != Mark(b'\n')) {
                // It takes several values, or takes one apart.
                names
                    .chain([name])
                    .for_each(|name| _ = self.program.variables.insert(name, vec![Value::unknown(Flow::NONE)]));
                positional.next();
                continue;
            }
            let default = parameter.iter().position(|token| *token == Mark(b'=')).map(|mark| &parameter[mark + 1..]);
            let given =
                arguments.iter().find(|it| it.keyword.as_deref() == Some(name)).or_else(|| positional.next()).cloned();
            let argument = given.or_else(|| default.and_then(|default| self.program.arguments_in(default).pop()));
            self.falsehoods.extend(argument.as_ref().is_some_and(|it| it.is_false).then_some(name));
            let items = argument.map(|it| it.items).filter(|items| !items.is_empty());
            self.program.variables.insert(name, items.unwrap_or_else(|| vec![Value::unknown(Flow::NONE)]));
        }
    }

    /// The end of a block that starts at `place` and does not run: a handler that waits, or a branch that is not taken.
    fn unreached(&mut self, place: usize) -> Option<usize> {
        let (tokens, is_python) = (self.tokens, self.program.language == Language::Python);
        match &tokens[place..] {
            [Name("if" | "elif"), rest @ ..] if is_python && (place == 0 || tokens[place - 1] == Mark(b'\n')) => {
                let length = rest.iter().take(LONGEST_CONDITION).position(|token| *token == Mark(b':'))?;
                self.is_false(&rest[..length]).then(|| self.outline.end(place))
            }
            [Name("if"), Mark(b'('), ..] if !is_python => {
                let close = self.outline.end(place + 1);
                (close - place < LONGEST_CONDITION && self.is_false(&tokens[place + 2..close]))
                    .then(|| self.outline.statement_end(tokens, close + 1))
            }
            [Name("case"), Text(word), Mark(b':'), rest @ ..]
                if self.lacks_argument(word) && !self.program.arguments().is_empty() =>
            {
                let mut next = place + 3;
                while !is_python && !matches!(tokens.get(next), None | Some(Name("case" | "default") | Mark(b'}'))) {
                    next = if matches!(tokens[next], Mark(b'(' | b'[' | b'{')) {
                        self.outline.end(next) + 1
                    } else {
                        next + 1
                    };
                }
                // An earlier case may fall through to this one.
                let is_shared =
                    matches!(tokens[..place], [.., Mark(b':')] | [.., Mark(b':'), Mark(b'\n')]) && !is_python;
                (!is_shared && !rest.is_empty()).then(|| if is_python { self.outline.end(place) } else { next })
            }
            [Name(call), Mark(b'('), Text(first), Mark(b','), ..] if call.contains('.') && !is_python => {
                let method = call.rsplit('.').next().unwrap_or_default();
                (matches!(method, "get" | "post" | "put" | "patch" | "delete" | "all" | "use")
                    && first.starts_with('/'))
                .then(|| self.outline.end(place + 1))
            }
            [Name(call), Mark(b'('), Text(command), ..] if call.ends_with(".command") && !is_python => {
                let mut end = self.outline.end(place + 1) + 1;
                while let [Mark(b'\n'), Name(next), Mark(b'('), ..] | [Name(next), Mark(b'('), ..] =
                    tokens.get(end..).unwrap_or_default()
                    && next.starts_with('.')
                    && *next != ".command"
                {
                    end = self.outline.end(end + if tokens[end] == Mark(b'\n') { 2 } else { 1 }) + 1;
                }
                self.lacks_argument(command.split(' ').next().unwrap_or_default()).then_some(end)
            }
            _ => None,
        }
    }

    fn lacks_argument(&self, word: &str) -> bool {
        let is_other = |given: &Value| given.is_certain() && given.text.split('=').all(|piece| piece != word);
        matches!(self.program.purpose, Purpose::Program(given) if given.iter().all(is_other))
    }

    /// Whether a condition asks for a parameter that is false, an argument that was not given, or to be the main program.
    fn is_false(&self, condition: &[Token]) -> bool {
        let is_about_arguments =
            |name: &str| contains_any(&name.to_ascii_lowercase(), &["arg", "opt", "flag", "cmd", "command", "action"]);
        let is_false = |term: &[Token]| match term {
            [Name("__name__" | "require.main"), Mark(b'='), ..] => matches!(self.program.purpose, Purpose::Module(_)),
            [Name(name)] if self.falsehoods.contains(name) => true,
            [Name(name)] if let Some((holder, member)) = name.rsplit_once('.') => {
                // An option may be given by its letter, or shortened.
                let has_options = self.program.arguments().iter().any(|given| {
                    given.text.strip_prefix('-').is_some_and(|it| !it.starts_with('-') || member.starts_with(&it[1..]))
                });
                let option = format!("--{}", member.replace('_', "-"));
                is_about_arguments(holder)
                    && !has_options
                    && self.lacks_argument(&option)
                    && self.options.contains_key(&option)
            }
            [Name(name), Mark(b'('), Text(word), Mark(b')')] if name.ends_with(".includes") => {
                is_about_arguments(name) && self.lacks_argument(word)
            }
            [Text(word), Name("in"), Name(name), ..] => is_about_arguments(name) && self.lacks_argument(word),
            [Name(name), between @ .., Mark(b'='), Text(word)]
                if !between.contains(&Mark(b'!')) && between.ends_with(&[Mark(b'=')]) =>
            {
                is_about_arguments(name) && self.lacks_argument(word) && !self.defaults.contains_key(word)
            }
            _ => false,
        };
        let mut choices =
            condition.split(|token| matches!(token, Name("or") | Mark(b'|'))).filter(|choice| !choice.is_empty());
        !condition.is_empty()
            && choices.all(|choice| choice.split(|token| matches!(token, Name("and") | Mark(b'&'))).any(is_false))
    }
}

impl<'a> Program<'a, '_, '_> {
    /// The arguments of a call. `rest` starts with the first.
    pub(super) fn arguments_in(&mut self, mut rest: &[Token<'a>]) -> Vec<Argument> {
        let mut arguments = Vec::new();
        while arguments.len() < MOST_PARAMETERS {
            let whole = expression(rest);
            let (keyword, value) = match &whole[whole.iter().take_while(|token| **token == Mark(b'\n')).count()..] {
                [] => break,
                [Name(keyword), Mark(b'='), value @ ..] if !matches!(value, [Mark(b'=' | b'>'), ..]) => {
                    (Some((*keyword).to_owned()), value)
                }
                value => (None, value),
            };
            let is_false = matches!(value, [Name("False" | "None" | "false" | "null")]);
            arguments.push(Argument { keyword, items: self.items(value), is_false });
            let [Mark(b','), after @ ..] = &rest[whole.len()..] else { break };
            rest = after;
        }
        arguments
    }
}
