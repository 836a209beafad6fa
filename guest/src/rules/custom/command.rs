//! Whether a call runs the command that a rule names: its program, its first operands in order, and its options anywhere.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::{Fit, text_fit};
use crate::analysis::tool::{Tool, words};
use crate::analysis::{program_name, ssh_command};
use crate::knowledge::{Role, Row, Table};
use crate::model::effects::Command;
use crate::model::value::{HOLE, Value};
use crate::text::glob;

/// Their first operand is a program too.
const INTERPRETERS: [&str; 15] =
    ["sh", "bash", "zsh", "dash", "ksh", "source", ".", "python", "node", "ruby", "perl", "php", "bun", "tsx", "pwsh"];

pub struct Commands<'e>(Vec<Started<'e>>);

struct Started<'e> {
    program: String,
    args: Cow<'e, [Value]>,
    /// Few commands are named by any rule, so few need it.
    line: OnceCell<Line>,
}

#[derive(Default)]
struct Line {
    options: Vec<Given>,
    operands: Vec<Operand>,
    /// It only prints its help, or what it would do.
    is_idle: bool,
}

struct Given {
    name: String,
    /// What is attached to it, or else the word after it.
    value: Option<String>,
}

struct Operand {
    text: String,
    /// It may be the value of the option before it.
    is_doubtful: bool,
}

impl<'e> Commands<'e> {
    pub fn of(commands: &'e [Command]) -> Self {
        let started = |program, args| Started { program, args, line: OnceCell::new() };
        let mut all = Vec::new();
        for Command { program, args } in commands {
            all.push(started(program.clone(), args.into()));
            if program == "ssh" {
                all.extend(on_remote(args).map(|(program, args)| started(program, args.into())));
            }
            let script = args.iter().position(|arg| !arg.text.starts_with('-'));
            if let Some(place) = script.filter(|_| INTERPRETERS.contains(&&**program)) {
                // `-n` only checks a script, and after `-c` or `-e` comes code.
                let is_run = !args[..place].iter().any(|it| matches!(&*it.text, "-n" | "-c" | "--check"));
                all.extend(is_run.then(|| started(program_name(&args[place].text), args[place + 1..].into())));
            }
        }
        Self(all)
    }

    pub fn fit(&self, rule: &str, tool: Option<&Tool>) -> Fit {
        let (program, rest) = rule.split_once(' ').unwrap_or((rule, ""));
        let named = self.0.iter().filter(|started| glob::matches(program, &started.program));
        let as_command = Fit::best(named.map(|it| it.line.get_or_init(|| Line::of(&it.program, &it.args)).fit(rest)));
        as_command.max(tool.map_or(Fit::No, |tool| self.fit_as_tool(program, rest, tool)))
    }

    /// A tool that is named after the program gives the command in the rest of its name, or in an argument.
    fn fit_as_tool(&self, program: &str, rest: &str, tool: &Tool) -> Fit {
        let says = |words: &[String]| words.iter().any(|word| word == program);
        if !says(&tool.words) && !says(&tool.server_words) {
            return Fit::No;
        }
        let after_program = tool.words.split_first().filter(|(first, _)| *first == program).map(|(_, after)| after);
        let name = after_program.or(Some(&tool.words[..]).filter(|_| says(&tool.server_words)));
        let is_plain = !rest.split(' ').any(|word| word.starts_with('-'));
        let in_argument = |started: &Started| {
            let args: Vec<Value> = [started.program.as_str().into()].into_iter().chain(started.args.to_vec()).collect();
            Line::of(program, &args).fit(rest)
        };
        Fit::of(is_plain && name.is_some_and(|name| name.starts_with(&words(rest))))
            .max(Fit::best(self.0.iter().map(in_argument)))
    }
}

/// Analysis does not follow a line for another machine, whose files are not known. Its plain commands can still be told.
fn on_remote(args: &[Value]) -> impl Iterator<Item = (String, Vec<Value>)> {
    let line = Value::join(ssh_command(args), " ").text;
    let command = |part: &str| {
        let is_prefix = |word: &&str| {
            word.contains('=') || word.starts_with('-') || matches!(*word, "sudo" | "env" | "nohup" | "time" | "exec")
        };
        let mut words = part.split_whitespace().skip_while(is_prefix);
        Some((program_name(words.next()?), words.map(Value::from).collect()))
    };
    // Quoted text is left out, as it may be no command.
    let unquoted: String = line.split(['"', '\'']).step_by(2).collect();
    Vec::from_iter(unquoted.split([';', '&', '|', '\n']).filter_map(command)).into_iter()
}

impl Line {
    fn of(program: &str, args: &[Value]) -> Self {
        let mut line = Self { is_idle: matches!(args, [only] if only.text == "--help"), ..Self::default() };
        let table = Table::of(program);
        let parsed = table.as_ref().map(|table| table.parse(args));
        if let Some((table, parsed)) = table.as_ref().zip(parsed.as_ref()) {
            let is_idle = |row: &Row, end| {
                let own_end = if row.hands_over(table.handler) && parsed.operands(end).next().is_some() {
                    end
                } else {
                    usize::MAX
                };
                parsed.has_role(Role::Help, own_end) || parsed.has_role(Role::DryRun, own_end)
            };
            let readings = table.readings(parsed);
            line.is_idle |= readings.iter().all(|it| is_idle(it.row, it.end))
                && (!readings.is_empty() || is_idle(&Row::default(), 0));
        }
        let places = |operands: Vec<&Value>| Vec::from_iter(operands.into_iter().map(std::ptr::from_ref));
        let known = parsed.map(|it| (places(it.operands(0).collect()), places(it.sure_operands(0))));
        let (mut takes_next, mut is_after_dashes) = (false, false);
        for arg in args {
            let text = &arg.text;
            if text == "--" && !is_after_dashes {
                (takes_next, is_after_dashes) = (false, true);
            } else if text.len() > 1 && text.starts_with('-') && !is_after_dashes {
                let (name, value) =
                    text.split_once('=').map_or((&**text, None), |(name, it)| (name, Some(it.to_lowercase())));
                takes_next = value.is_none();
                line.options.push(Given { name: name.to_owned(), value });
            } else {
                let is_among = |places: &[*const Value]| places.binary_search(&std::ptr::from_ref(arg)).is_ok();
                let (is_operand, is_sure) =
                    known.as_ref().map_or((true, !takes_next), |(all, sure)| (is_among(all), is_among(sure)));
                if let Some(given) = line.options.last_mut().filter(|_| std::mem::take(&mut takes_next) && !is_sure) {
                    given.value = Some(text.to_lowercase());
                }
                line.operands.extend(is_operand.then(|| Operand { text: text.to_lowercase(), is_doubtful: !is_sure }));
            }
        }
        line
    }

    /// `rule` is the words after the program.
    fn fit(&self, rule: &str) -> Fit {
        let (mut fit, mut operands) = (Fit::of(!self.is_idle), Vec::new());
        let mut words = rule.split(' ').filter(|word| !word.is_empty() && *word != "--").peekable();
        while let Some(word) = words.next() {
            if word.len() < 2 || !word.starts_with('-') {
                operands.push(word);
                continue;
            }
            let (name, attached) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
            let value_fit = |wanted: &str| {
                let values = self.options.iter().filter(|it| it.is(name)).filter_map(|it| it.value.as_deref());
                Fit::best(values.map(|value| text_fit(&wanted.to_lowercase(), value, HOLE)))
            };
            // The word after an option is its value if the call has it so, and otherwise an operand.
            let value = attached.or_else(|| words.next_if(|next| !next.starts_with('-') && value_fit(next) > Fit::No));
            fit = fit.min(value.map_or_else(|| Fit::of(self.has_option(name)), value_fit));
        }
        fit.min(self.starts_with(&operands))
    }

    /// `-rf` is also given as `-f -r`.
    fn has_option(&self, name: &str) -> bool {
        let has = |name: &str| self.options.iter().any(|given| given.is(name));
        has(name) || (is_cluster(name) && name[1..].chars().all(|letter| has(&format!("-{letter}"))))
    }

    fn starts_with(&self, wanted: &[&str]) -> Fit {
        // How well the operands so far fit the first so many of the words.
        let mut reached = vec![Fit::No; wanted.len() + 1];
        reached[0] = Fit::Yes;
        for Operand { text, is_doubtful } in &self.operands {
            for (count, word) in wanted.iter().enumerate().rev() {
                let bare = |text| str::trim_start_matches(text, "./");
                let fit = text_fit(bare(word), bare(text), HOLE);
                // What follows an option and is not known is far more often its value than a command.
                let fit = if *is_doubtful && fit == Fit::Maybe { Fit::No } else { fit };
                reached[count + 1] = reached[count + 1].max(reached[count].min(fit));
                if !is_doubtful {
                    reached[count] = Fit::No;
                }
            }
        }
        reached[wanted.len()]
    }
}

impl Given {
    fn is(&self, wanted: &str) -> bool {
        let [own, bare] = [&*self.name, wanted].map(|name| name.trim_start_matches('-'));
        match bare.len() {
            1 => own == bare || (is_cluster(&self.name) && own.contains(bare)),
            // Some programs take a long option after one dash or two.
            _ => glob::matches(&bare.to_lowercase(), &own.to_lowercase()),
        }
    }
}

fn is_cluster(option: &str) -> bool {
    option.len() <= 6 && option[1..].bytes().all(|byte| byte.is_ascii_alphanumeric())
}
