//! `find` and `fd`. What they find is a pattern, which their actions are then judged on.

use super::{Args, Run, xargs};
use crate::analysis::posix::Interpreter;
use crate::model::effects::{Access, Touch};
use crate::model::value::Value;

/// What a search finds below one folder.
struct Found {
    paths: Vec<Value>,
    /// No test picks files by name, so the search takes the whole tree.
    is_everything: bool,
}

pub fn run(shell: &mut Interpreter, run: &Run) -> Option<Value> {
    match run.name {
        "find" | "bfs" => Some(find(shell, run)),
        "fd" | "fdfind" => Some(fd(shell, run)),
        _ => None,
    }
}

fn find(shell: &mut Interpreter, run: &Run) -> Value {
    let words = &run.args[run
        .args
        .iter()
        .take_while(|arg| {
            matches!(
                arg.text.as_str(),
                "-H" | "-L" | "-P" | "-E" | "-x" | "-s" | "-d" | "-f" | "--" | "-O1" | "-O2" | "-O3"
            )
        })
        .count()..];
    let (starts, mut rest) =
        words.split_at(words.iter().take_while(|arg| !arg.text.starts_with(['-', '(', '!'])).count());
    let (mut names, mut actions, mut deletes, mut is_negated) = (Vec::new(), Vec::new(), false, false);
    // How many names there were before the current alternative, and whether an earlier one had none.
    let (mut earlier, mut has_open_choice) = (0, false);
    while let Some(word) = rest.split_off_first() {
        match &*word.text {
            "-name" | "-iname" | "-path" | "-ipath" | "-wholename" | "-regex" | "-iregex" => {
                let sought = rest.split_off_first().filter(|_| !is_negated);
                names.extend(sought.map(|sought| sought_name(&sought.text, word.text.ends_with("regex"))));
            }
            // Deleting what is empty loses nothing.
            "-empty" if !is_negated => names.push("empty.tmp".to_owned()),
            "-prune" if rest.first().is_some_and(|next| matches!(next.text.as_str(), "-o" | "-or")) => {
                rest.split_off_first();
                (earlier, has_open_choice) = (0, false);
                names.clear();
            }
            "-o" | "-or" => (earlier, has_open_choice) = (names.len(), has_open_choice || earlier == names.len()),
            "-delete" => deletes = true,
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                shell.effects.perils.is_unsure |= word.text.ends_with("dir");
                let end = rest.iter().position(|word| matches!(word.text.as_str(), ";" | "+")).unwrap_or(rest.len());
                actions.extend(rest.split_off(..end));
            }
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => _ = shell.touch_all(Access::Write, rest.split_off_first()),
            _ => {}
        }
        is_negated = matches!(word.text.as_str(), "!" | "-not") || (is_negated && word.text == "(");
    }
    if has_open_choice || earlier == names.len() {
        names.clear();
    }
    let found = found(shell, &starts.iter().collect::<Vec<_>>(), &names);
    if deletes {
        shell.touch_all(if found.is_everything { Access::DeleteTree } else { Access::DeleteFound }, &found.paths);
    }
    act(shell, &found, &actions)
}

/// The piece of a path or regex that says most about what is sought.
fn sought_name(text: &str, is_regex: bool) -> String {
    let text = if is_regex { text.replace(".*", "*").replace(['\\', '$', '^'], "") } else { text.to_owned() };
    let text = text.trim_start_matches("./").trim_start_matches("*/");
    text.to_owned()
}

fn fd(shell: &mut Interpreter, run: &Run) -> Value {
    let end = run.args.iter().position(|arg| matches!(arg.text.as_str(), "-x" | "-X" | "--exec" | "--exec-batch"));
    let (words, action) = run.args.split_at(end.unwrap_or(run.args.len()));
    let args = Args::parse(words, &["-e", "-t", "-d", "-E", "-S", "--extension", "--type", "--max-depth", "--exclude"]);
    let mut names: Vec<String> =
        args.values(&["-e", "--extension"]).map(|extension| format!("*.{}", extension.text)).collect();
    if names.is_empty() && !matches!(args.word(0), "" | "." | ".*") {
        names.push(format!("*{}", sought_name(args.word(0), true)));
    }
    let found = found(shell, &args.from(1).collect::<Vec<_>>(), &names);
    let mut action = action.get(1..).unwrap_or_default().to_vec();
    if action.is_empty() {
        return act(shell, &found, &[]);
    }
    if !action.iter().any(|word| word.text.contains("{}")) {
        action.push("{}".into());
    }
    act(shell, &found, &[&action])
}

fn found(shell: &mut Interpreter, starts: &[&Value], names: &[String]) -> Found {
    let (here, everything) = (Value::from("."), ["*".to_owned()]);
    let is_everything =
        names.is_empty() || names.iter().any(|name| crate::model::files::kinds::matches_everything(name));
    let mut paths = Vec::new();
    for start in starts.iter().copied().chain(starts.is_empty().then_some(&here)) {
        for name in if is_everything { &everything } else { names } {
            if !shell.spend(start.text.len() + name.len() + 64) {
                break;
            }
            paths.push(Value::pattern(format!("{}/{name}", start.text)));
        }
    }
    Found { paths, is_everything }
}

fn act(shell: &mut Interpreter, found: &Found, actions: &[&[Value]]) -> Value {
    if actions.is_empty() {
        return Value::join(&found.paths, "\n");
    }
    let mut output = Value::default();
    for action in actions {
        for path in &found.paths {
            if !shell.spend(8) {
                return output;
            }
            let words = xargs::substitute(shell, action, "{}", path);
            let first = shell.effects.files.len();
            output.push(&shell.isolated(|shell| shell.run(&words, &Value::default())));
            let reads = |touch: &Touch| touch.is_pattern && touch.access == Access::Read;
            if found.is_everything && shell.effects.files.iter().skip(first).any(reads) {
                output.flow |= shell.touch(Access::ReadTree, &path.text.trim_end_matches('*').into());
            }
            // The action meets matches at every depth, not only those of one folder.
            for touch in shell.effects.files.iter_mut().skip(first).filter(|touch| touch.is_pattern) {
                touch.access = match touch.access {
                    Access::Delete | Access::DeleteTree if !found.is_everything => Access::DeleteFound,
                    Access::Delete => Access::DeleteTree,
                    Access::Permit if found.is_everything => Access::PermitTree,
                    other => other,
                };
            }
        }
    }
    output
}
