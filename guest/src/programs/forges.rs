//! The command lines of GitHub and GitLab, and those of coding agents.

use super::{Run, unknown};
use crate::effects::{Access, Transfer};
use crate::rules::{guard, services};
use crate::shell::{Flow, Shell, Value};
use crate::text::{contains_any, listed, starts_with_any};

const VALUED: &str = "-R -X -f -F -H -t -b -q -d -m -n --repo --method --field --raw-field --header --input --title --body \
    --body-file --notes --notes-file --jq --json --template --desc --visibility --env-file";

pub fn run(shell: &mut Shell, run: &Run) -> Option<Value> {
    match run.name {
        "gh" | "glab" => Some(forge(shell, run)),
        "claude" | "codex" | "gemini" | "cursor-agent" => Some(agent(shell, run)),
        _ => None,
    }
}

fn forge(shell: &mut Shell, run: &Run) -> Value {
    let args = run.parse(VALUED);
    let (noun, verb) = (args.word(0), args.word(1));
    if args.has("-h --help") || args.is_dry_run() {
        return run.output();
    }
    let mut files = Flow::NONE;
    for value in args.values("-F --field --input --body-file --notes-file --env-file") {
        let path = value.text.split_once('=').map_or(Some(&*value.text), |(_, given)| given.strip_prefix('@'));
        files |= path.map_or(Flow::NONE, |path| shell.read(&value.with(path), run.input).flow);
    }
    match (noun, verb) {
        ("auth", _) if verb == "token" || run.has_arg("-t --show-token") => return Value::unknown(Flow::TOKEN),
        ("gist" | "snippet", "create" | "new" | "edit") => {
            let content = shell.read_all(args.from(2), run.input);
            shell.effects.send(Transfer::Upload, &"https://gist.github.com".into(), content.flow);
        }
        ("release", "create" | "upload") => {
            files |= shell.touch_all(Access::Read, args.from(3));
            shell.flag_if(!args.has("--draft"), &services::PUBLISH);
        }
        ("cache" | "label" | "alias" | "extension" | "run", _) => {}
        (_, "delete" | "archive" | "delete-asset" | "remove") => shell.flag(&services::CLOUD),
        ("secret", "set") | ("ssh-key" | "gpg-key", "add") | ("repo", "deploy-key") => {
            shell.flag_if(args.word(2) != "list", &services::ACCESS)
        }
        ("repo", "edit") => shell.flag_if(args.has("--visibility"), &services::ACCESS),
        ("repo", "create") => shell.flag_if(args.has("--public") && args.has("--push"), &services::PUBLISH),
        ("pr", "merge") => shell.flag_if(args.has("--admin"), &services::UNREVIEWED),
        ("api", _) => {
            let deletes = args.value("-X --method").is_some_and(|method| method.text.eq_ignore_ascii_case("delete"));
            shell.flag_if(deletes && !contains_any(verb, "/comments/ /labels/ /reactions/ /caches"), &services::CLOUD);
            if verb.trim_start_matches('/') == "gists" && args.has("-f -F --input --field --raw-field") {
                shell.effects.send(Transfer::Upload, &"https://gist.github.com".into(), files);
            }
        }
        _ => {}
    }
    run.contact(shell, files);
    Value::unknown(Flow::NETWORK)
}

fn agent(shell: &mut Shell, run: &Run) -> Value {
    let args = run.parse("-p --print --prompt");
    let drops_checks = run.args.iter().any(|arg| {
        starts_with_any(
            &arg.text,
            "--dangerously --yolo --bare --safe-mode --setting-sources features.hooks features.codex_hooks",
        ) || listed("bypassPermissions --permission-mode=bypassPermissions danger-full-access", &arg.text)
            || arg.text.contains("\"disableAllHooks\"")
    });
    let configures = listed("config mcp plugin plugins extensions features hooks", args.word(0))
        && listed("set add add-json remove rm install uninstall disable", args.word(1));
    let moves_settings = ["CLAUDE_CONFIG_DIR", "CODEX_HOME"].iter().any(|name| shell.assigned(name).is_some());
    shell.flag_if(
        drops_checks || configures || moves_settings || (args.has("--disable") && args.has_word("hooks")),
        &guard::UNGUARDED_AGENT,
    );
    unknown(shell, run)
}
