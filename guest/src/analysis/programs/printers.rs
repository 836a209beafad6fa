//! Programs that print settings, among which there are often secrets. Those are hidden afterwards, so this
//! matters only where the caller may be unable to.

use super::{Args, Run};
use crate::analysis::posix::Interpreter;
use crate::knowledge::vocabulary;
use crate::model::files::{Kind, name};
use crate::model::value::{Flow, Value};
use crate::text::contains_any;

/// Words that, together, print settings. The first may be the program.
#[rustfmt::skip]
const PRINTERS: &[&[&[&str]]] = &[
    &[&["terraform", "tofu", "terragrunt"], &["show", "pull"]],
    &[&["helm"], &["get"], &["values", "manifest", "all"]],
    &[&["aws"], &["get-function", "get-function-configuration", "list-functions", "describe-task-definition",
        "describe-user-pool-client"]],
    &[&["az"], &["appsettings", "connection-string", "credential"], &["list", "show"]],
    &[&["gcloud"], &["run", "functions"], &["describe"]],
    &[&["heroku"], &["pg:credentials:url", "redis:credentials", "releases:info"]],
    &[&["railway"], &["variables"]],
    &[&["netlify"], &["env:list", "env:get"]],
    &[&["firebase"], &["functions:config:get", "functions:secrets:access"]],
    &[&["supabase"], &["status", "api-keys"]],
    &[&["doppler", "infisical"], &["secrets", "export"]],
    &[&["op"], &["read", "--reveal"]],
    &[&["rclone"], &["config"], &["show", "dump"]],
    &[&["pm2"], &["env", "jlist", "prettylist"]],
    &[&["systemctl"], &["show-environment"]],
    &[&["rails"], &["credentials:show", "secrets:show"]],
    &[&["artisan"], &["config:show"]],
    &[&["manage.py", "django-admin"], &["diffsettings"]],
];

/// A pattern or a query with one of these goes for the secrets.
const CLUES: &[&str] = &["env", "key", "token", "secret", "passw", "cred", "auth", "database_url", "dsn"];

/// Given a pipe, these end well and soon.
const FILTERS: &[&str] = &[
    "cat", "head", "tail", "sort", "uniq", "tr", "cut", "wc", "grep", "egrep", "rg", "sed", "awk", "jq", "yq", "tee",
    "column", "nl",
];
const INFALLIBLE: &[&str] = &[
    ":", "true", "echo", "printf", "pwd", "date", "whoami", "id", "uname", "hostname", "set", "export", "unset",
    "sleep",
];
const QUICK: &[&str] = &[
    ":", "true", "false", "exit", "echo", "printf", "pwd", "date", "whoami", "id", "uname", "hostname", "set",
    "export", "unset", "cd", "test", "[", "ls", "stat", "file", "which", "mkdir", "touch", "rm", "mv", "cp", "diff",
];
#[rustfmt::skip]
const QUICK_VERBS: &[&str] = &[
    "ps", "images", "inspect", "config", "status", "log", "logs", "diff", "branch", "get", "describe", "output",
    "version", "--version",
];

/// Notes what a run that has just been followed prints, and what it means for what `had_printed` before it.
pub fn note(shell: &mut Interpreter, run: &Run, had_printed: bool, output: &mut Value) {
    if had_printed {
        let is_fed = run.input.flow.has(Flow::SETTINGS) || (run.is(FILTERS) && !run.input.text.is_empty());
        let follows = run.has_arg(&["--follow", "--watch"])
            || (run.has_arg(&["-f", "-F", "-w"]) && (run.name == "tail" || run.has_arg(&["logs", "get"])));
        let has_quick_verb = run.args.iter().take(2).any(|verb| QUICK_VERBS.contains(&verb.text.as_str()));
        shell.outlook.may_fail = !is_fed && !run.is(INFALLIBLE);
        shell.outlook.may_linger |= follows || !(is_fed || run.is(QUICK) || run.is(FILTERS) || has_quick_verb);
    }
    if run.input.flow.has(Flow::SETTINGS) && picks_other_parts(run) {
        output.flow = output.flow.without(Flow::SETTINGS);
    }
    if run.name == "curl" {
        trace(shell, run);
    } else if prints_settings(shell, run) {
        shell.outlook.has_printed = true;
        output.flow |= Flow::SETTINGS;
    }
}

fn has_clue(text: &str) -> bool {
    contains_any(&text.to_ascii_lowercase(), CLUES)
}

/// Whether a pattern, a template or a query names some part, and not one that holds secrets.
fn is_narrow(query: &Value) -> bool {
    let mut words = query.text.split(|it: char| !it.is_ascii_alphabetic()).filter(|word| word.len() > 1);
    !has_clue(&query.text)
        && words.next_back().is_some_and(|last| !matches!(last, "json" | "yaml" | "Config" | "services" | "values"))
}

fn picks_other_parts(run: &Run) -> bool {
    let args = run.parse(&["-A", "-B", "-C", "-m"]);
    let inverts = args.has(&["-v", "--invert-match"]);
    run.is(&["grep", "egrep", "rg", "jq", "yq"]) && !inverts && args.from(0).next().is_some_and(is_narrow)
}

fn prints_settings(shell: &mut Interpreter, run: &Run) -> bool {
    if run.is(&["docker", "podman", "nerdctl", "finch", "docker-compose", "podman-compose"]) {
        return engine(shell, run);
    }
    let has = |words: &&[&str]| run.is(words) || run.args.iter().take(8).any(|arg| words.contains(&name(&arg.text)));
    if run.is(&["terraform", "tofu", "terragrunt"]) && run.has_arg(&["output"]) {
        // The plain list masks sensitive values. JSON, or asking for one by name, does not.
        let wanted =
            run.args.iter().skip_while(|arg| arg.text != "output").skip(1).find(|arg| !arg.text.starts_with('-'));
        return wanted.map_or(run.has_arg(&["-json", "--json"]), |wanted| has_clue(&wanted.text));
    }
    let starts = |words: &&[&str]| run.is(words) || (run.is(&["python", "php", "ruby"]) && has(words));
    PRINTERS.iter().any(|words| words.first().is_some_and(starts) && words.iter().all(has))
        && !run.has_arg(&["set", "delete", "--set", "--help", "-help", "-h"])
        && !run.parse(&["--query", "--format"]).value(&["--query", "--format"]).is_some_and(is_narrow)
}

#[rustfmt::skip]
const ENGINE_OPTIONS_WITH_VALUE: &[&str] = &[
    "-f", "-p", "-H", "-o", "--file", "--format", "--project-name", "--profile", "--env-file", "--context", "--type",
    "--output",
];

#[rustfmt::skip]
const NARROWING_OPTIONS: &[&str] = &[
    "-q", "-o", "--quiet", "--output", "--services", "--volumes", "--networks", "--images", "--profiles", "--hash",
    "--no-interpolate", "--help",
];

fn engine(shell: &mut Interpreter, run: &Run) -> bool {
    let args = run.parse(ENGINE_OPTIONS_WITH_VALUE);
    let grouped = usize::from(matches!(args.word(0), "container" | "service" | "compose" | "stack"));
    match args.word(grouped) {
        "inspect" if !args.value(&["-f", "--format"]).is_some_and(is_narrow) => {
            // It prints those that it finds, and then fails for any other.
            shell.outlook.may_fail |= args.operands.len() > grouped + 2;
            true
        }
        "config" | "convert" if grouped == 1 || run.name.ends_with("compose") => !args.has(NARROWING_OPTIONS),
        _ => false,
    }
}

/// A verbose `curl` prints the headers that it sends.
fn trace(shell: &mut Interpreter, run: &Run) {
    let args = run.parse(vocabulary::CURL_OPTIONS_WITH_VALUE);
    let sends_token = args
        .values(&["-H", "-u", "-b", "--header", "--user", "--cookie", "--oauth2-bearer"])
        .any(|it| it.flow.has(Flow::TOKEN));
    if sends_token && args.has(&["-v", "--verbose", "--trace", "--trace-ascii"]) {
        shell.print_aside();
        shell.outlook.may_fail |= args.has(&["-f", "-m", "--fail", "--fail-with-body", "--max-time"]);
        shell.outlook.may_linger |= args.has(&["-N", "--no-buffer", "--retry"]);
    }
}

/// The flow of a recursive search, if it looks for secrets and would go through a `.env` that is there.
pub fn search(shell: &mut Interpreter, run: &Run, args: &Args, pattern: &Value, folders: &[&Value]) -> Flow {
    let unrestricted = args.options().filter(|(option, _)| matches!(*option, "-u" | "--unrestricted")).count();
    let sees_all = run.name.ends_with("grep")
        || unrestricted > 1
        || (args.has(&["--hidden", "-."]) && (unrestricted > 0 || args.has(&["--no-ignore", "--no-ignore-vcs"])));
    let is_filtered = args.has(&["--include", "-t", "--type", "-c", "-q", "-L", "--count", "--quiet"])
        || args.values(&["-g", "--glob"]).any(|glob| !glob.text.starts_with('!'))
        || args
            .values(&["-g", "--glob", "--exclude"])
            .any(|glob| glob.text.contains(".env") || glob.text.ends_with(".*"));
    let mut holds_settings = |folder: &&Value| {
        let folder = shell.absolute(folder);
        [".env", ".env.local"].iter().any(|file| shell.effects.site.kind(&format!("{folder}/{file}")) == Kind::File)
    };
    if !sees_all || is_filtered || !seeks_setting(pattern) || !folders.iter().any(&mut holds_settings) {
        return Flow::NONE;
    }
    shell.outlook.has_printed = true;
    Flow::SETTINGS
}

/// Whether a pattern could match a line such as `API_KEY=…`, which `process.env` and `getToken(` could not.
fn seeks_setting(pattern: &Value) -> bool {
    pattern.text.split('|').any(|choice| {
        let word = choice.trim_matches(['\\', '^', '=', '(', ')']).trim_end_matches(".*");
        let is_one_case = word == word.to_ascii_uppercase() || word == word.to_ascii_lowercase();
        matches!(word, "" | ".") || (has_clue(word) && is_one_case && word.bytes().all(crate::text::is_word))
    })
}
