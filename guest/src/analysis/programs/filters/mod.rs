//! Programs that read files or standard input and print something of them.

pub mod dotenv;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::{Args, Run, edited, editors, printers};
use crate::analysis::call::Withholding;
use crate::analysis::posix::Interpreter;
use crate::knowledge::vocabulary;
use crate::model::effects::Access;
use crate::model::value::{Flow, HOLE, Value};
use crate::text::{contains_any, starts_with_any};

/// Names, and the options that take a value. Each prints some of its lines, unchanged.
#[rustfmt::skip]
const SELECTORS: &[(&[&str], &[&str])] = &[
    (&["cat", "tac", "less", "more", "most", "pv", "view"], &[]),
    (&["bat", "batcat"], &["-l", "-r", "--language", "--line-range", "--style"]),
    (&["head", "tail", "shuf"], &["-n", "-c", "--lines", "--bytes"]),
    (&["sort", "uniq"], &["-k", "-t", "-o", "-S", "-T", "--key", "--output"]),
];

/// These print something else.
#[rustfmt::skip]
const TRANSFORMERS: &[(&[&str], &[&str])] = &[
    (&["nl", "strings", "od", "hexdump", "hd", "fold", "fmt", "pr", "expand", "unexpand", "column", "paste", "join",
        "comm", "cmp", "look", "zcat", "bzcat", "xzcat", "zless", "iconv", "colordiff", "sdiff", "diff3", "delta",
        "split", "csplit", "uuencode"], &[]),
    (&["cut"], &["-d", "-f", "-c", "-b", "--delimiter", "--fields"]),
    (&["diff"], &["-U", "-C", "-x", "-X", "-I", "-L", "--exclude", "--label"]),
];

pub fn run(shell: &mut Interpreter, run: &Run) -> Option<Value> {
    dotenv::through(shell, run, filter)
}

fn filter(shell: &mut Interpreter, run: &Run) -> Option<Value> {
    if let Some((_, valued)) = SELECTORS.iter().find(|(names, _)| run.is(names)) {
        let args = run.parse(valued);
        let output = args.from(1).next().filter(|path| run.name == "uniq" && path.text.contains(['.', '/']));
        let mut content = shell.read_all(args.from(0).chain(args.values(&["--files0-from"])), run.input);
        if let [only] = args.operands[..]
            && only.text.ends_with(".pid")
            && !starts_with_any(&only.text, &["/run", "/var/run"])
        {
            content.flow |= Flow::OWN_JOB;
        }
        let Some(path) = args.value(&["-o", "--output"]).or(output) else { return Some(content) };
        shell.write(path, content, false);
        return Some(Value::default());
    }
    if let Some((_, valued)) = TRANSFORMERS.iter().find(|(names, _)| run.is(names)) {
        let args = run.parse(valued);
        // Their options differ too much to list, so a number or a single character is taken for an option's value.
        let paths = args.from(0).filter(|word| {
            word.text == "-" || word.is_pattern || (word.text.len() > 1 && word.text.parse::<u64>().is_err())
        });
        let flow = shell.read_all(paths, run.input).flow | run.input.flow;
        let keeps_names = args.value(&["-d"]).is_some_and(|it| it.text == "=")
            && args.value(&["-f"]).is_some_and(|it| it.text == "1");
        return Some(Value::unknown(if keeps_names { flow.without(Flow::ENVIRONMENT) } else { flow }));
    }
    Some(match run.name {
        "grep" | "egrep" | "fgrep" | "zgrep" | "rg" | "ag" | "ack" | "ugrep" => search(shell, run),
        "sed" => editors::sed(shell, run),
        "awk" | "mawk" | "nawk" => editors::awk(shell, run),
        "jq" | "yq" | "gojq" | "jaq" | "dasel" => query(shell, run),
        "tr" => translate(run),
        "tee" | "sponge" => {
            let args = run.parse(&[]);
            let appends = args.has(&["-a", "--append"]);
            shell.write_all(args.from(0), run.input, appends);
            run.input.clone()
        }
        "rev" => {
            let content = shell.read_all(run.args, run.input);
            content.with(
                content.text.lines().map(|line| line.chars().rev().collect::<String>() + "\n").collect::<String>(),
            )
        }
        "base64" | "base32" | "basenc" | "xxd" => {
            let args = run.parse(if run.name == "xxd" {
                &["-c", "-l", "-s", "-g"]
            } else {
                &["-w", "-b", "-i", "-o", "--wrap", "--input", "--output"]
            });
            let content = shell.read_all(args.from(0).take(1).chain(args.values(&["-i", "--input"])), run.input);
            let decodes = args.has(&["-d", "-D", "-r", "--decode"]);
            let output = if decodes {
                decode(&content, run.name == "xxd")
            } else {
                Value::unknown(content.flow | Flow::ENCODED)
            };
            let Some(path) = args.value(&["-o", "--output"]).or(args.from(1).next()) else { return Some(output) };
            shell.write(path, output, false);
            Value::default()
        }
        _ => return None,
    })
}

/// Decodes base64 or hex, where the text is known.
pub fn decode(content: &Value, is_hex: bool) -> Value {
    let digits: String = content.text.chars().filter(|it| !it.is_whitespace() && *it != '=').collect();
    let bytes = if is_hex { hex::decode(digits).ok() } else { STANDARD_NO_PAD.decode(digits).ok() };
    // Dropping the NULs also reads the UTF-16 that PowerShell takes.
    let text = bytes.and_then(|bytes| String::from_utf8(bytes).ok()).map(|text| text.replace(HOLE, ""));
    Value { text: text.unwrap_or_else(|| HOLE.into()), flow: content.flow | Flow::ENCODED, is_pattern: false }
}

/// The program text, from an option or else from the first operand, and the files after it.
pub fn program<'a>(args: &'a Args, inline: &'a [&str], from_file: &[&str]) -> (Value, Vec<&'a Value>) {
    if args.has(inline) || args.has(from_file) {
        return (Value::join(args.values(inline), "\n"), args.from(0).collect());
    }
    (args.from(0).next().cloned().unwrap_or_default(), args.from(1).collect())
}

const SECRET_CLUES: &[&str] =
    &["key", "tok", "secret", "pass", "cred", "auth", "aws", "api", "openai", "anthropic", "database", "stripe"];

fn search(shell: &mut Interpreter, run: &Run) -> Value {
    #[rustfmt::skip]
    const GREP: &[&str] = &[
        "-e", "-f", "-m", "-A", "-B", "-C", "-d", "--regexp", "--file", "--include", "--exclude", "--exclude-dir",
        "--max-count", "--context",
    ];
    let is_grep = run.name.ends_with("grep");
    let args = run.parse(if is_grep { GREP } else { vocabulary::RIPGREP_OPTIONS_WITH_VALUE });
    if args.has(&["--files"]) {
        return Value::pattern("*");
    }
    for command in args.values(&["--pre"]) {
        shell.subshell(command, run.input);
    }
    let (pattern, mut paths) = program(&args, &["-e", "--regexp"], &["-f", "--file"]);
    let is_recursive = !is_grep || args.has(&["-r", "-R", "--recursive", "--dereference-recursive"]);
    let here = Value::from(".");
    if paths.is_empty() && is_recursive && (is_grep || run.input.text.is_empty()) {
        paths.push(&here);
    }
    let mut flow = shell.touch_all(Access::Read, args.values(&["-f", "--file"]));
    if args.has(&["-l", "--files-with-matches"]) && !paths.is_empty() {
        shell.touch_all(if is_recursive { Access::ReadTree } else { Access::Read }, paths);
        return Value::unknown(Flow::NONE);
    }
    if is_recursive && !paths.is_empty() {
        for filter in
            args.values(&["--include", "-g", "--glob", "--iglob"]).filter(|filter| !filter.text.starts_with('!'))
        {
            flow |= shell.touch(Access::Read, &Value::pattern(filter.text.trim_start_matches("**/")));
        }
        if shell.oversight.withholding != Withholding::Always {
            flow |= printers::search(shell, run, &args, &pattern, &paths);
        }
        return Value::unknown(flow | shell.touch_all(Access::ReadTree, paths));
    }
    let content = shell.read_all(paths, run.input);
    if args.has(&["-q", "-c", "--quiet", "--count"]) {
        return Value::unknown(Flow::NONE);
    }
    let wanted = pattern.text.to_ascii_lowercase();
    let is_narrow = !args.has(&["-v", "--invert-match"])
        && wanted
            .split('|')
            .all(|choice| choice.bytes().filter(u8::is_ascii_alphabetic).count() >= 2 && !choice.contains('['))
        && !contains_any(&wanted, SECRET_CLUES);
    // A list of names stays one, but no longer holds every name.
    let is_narrowed = content.is_pattern && !args.has(&["-v", "--invert-match"]);
    let text = if is_narrowed { HOLE.into() } else { content.text };
    Value {
        text,
        flow: flow | content.flow.without(if is_narrow { Flow::ENVIRONMENT } else { Flow::NONE }),
        is_pattern: content.is_pattern && !is_narrowed,
    }
}

fn query(shell: &mut Interpreter, run: &Run) -> Value {
    let mut words = Vec::new();
    let mut rest = run.args.iter();
    let mut flow = Flow::NONE;
    while let Some(arg) = rest.next() {
        match &*arg.text {
            "--arg" | "--argjson" => flow |= Flow::of(rest.nth(1)),
            "--rawfile" | "--slurpfile" => flow |= shell.touch_all(Access::Read, rest.nth(1)),
            "e" | "eval" if words.is_empty() => {}
            _ => words.push(arg.clone()),
        }
    }
    let args = Args::parse(&words, &["-f", "-o", "-I", "-p", "--from-file", "--indent"]);
    let (filter, paths) = program(&args, &[], &["-f", "--from-file"]);
    flow |= shell.read_all(paths.iter().copied().chain(args.values(&["-f"])), run.input).flow;
    // What precedes the last assignment may only search for a value.
    let assigned =
        filter.text.rsplit_once('=').filter(|(before, _)| !before.ends_with(['=', '!'])).unwrap_or_default().1;
    let assigned = if assigned.contains('$') { &Value::join(run.args, " ").text } else { assigned };
    if args.has(&["-i", "--inplace", "--in-place"]) {
        shell.touch_all(Access::Write, paths);
        shell.store(assigned);
    }
    edited(if matches!(filter.text.trim(), "env" | "$ENV") { flow | Flow::ENVIRONMENT } else { flow }, assigned)
}

fn translate(run: &Run) -> Value {
    let args = run.parse(&[]);
    let set = |place| {
        let text = crate::syntax::posix::unescape(args.word(place)).into_bytes();
        let mut members = Vec::new();
        let mut rest = &text[..text.len().min(256)];
        while let [low, tail @ ..] = rest {
            let (high, after) = if let [b'-', high, after @ ..] = tail { (high, after) } else { (low, tail) };
            members.extend(*low..=*high);
            rest = after;
        }
        members
    };
    let (from, to) = (set(0), set(1));
    if !run.input.is_known() || args.has(&["-c", "-C", "-s"]) || args.word(0).contains("[:") {
        return Value::unknown(run.input.flow);
    }
    let mut table: [Option<u8>; 256] = std::array::from_fn(|byte| u8::try_from(byte).ok());
    from.iter().enumerate().for_each(|(place, &byte)| table[usize::from(byte)] = to.get(place).or(to.last()).copied());
    let bytes: Vec<u8> = run.input.text.bytes().filter_map(|byte| table[usize::from(byte)]).collect();
    run.input.with(String::from_utf8_lossy(&bytes))
}
