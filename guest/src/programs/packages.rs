//! Package managers, and the tools that run a command in a project's environment.

use super::names::{self, Registry};
use super::{Args, Run, unknown, wrappers};
use crate::classify::Address;
use crate::effects::Transfer;
use crate::rules::{code, guard, services, system};
use crate::shell::{Flow, Shell, Value};
use crate::text::{listed, starts_with_any};

const SYSTEM_MANAGERS: &str =
    "apt apt-get aptitude dnf yum zypper apk pacman dpkg rpm snap brew port choco winget scoop";
const VALUED: &str = "-C -r -c -i -f -e -t -p -w -n --prefix --cwd --dir --filter --workspace --registry --index-url \
    --extra-index-url --index --default-index --find-links --requirement --target --python --git --source --tag --branch \
    --features --package --group --extra --with --from --spec --project --directory --name --env-file --version --call";
const SOURCES: &str =
    "-i -f --registry --index-url --extra-index-url --index --default-index --find-links --git --source";

/// A program, the words that make it run a command, and whether that command may name a package to fetch.
#[rustfmt::skip]
const RUNNERS: &[(&str, &str, bool)] = &[
    ("npx pnpx bunx uvx", "", true),
    ("npm pnpm yarn bun", "exec x dlx", true),
    ("pipx", "run", true),
    ("uv poetry pipenv pdm hatch rye pixi conda mamba micromamba devbox op doppler infisical dotenvx", "run", false),
    ("bundle rbenv pyenv asdf mise direnv composer volta fnm aws-vault", "exec x", false),
    ("nix", "develop shell", false),
];

pub fn run(shell: &mut Shell, run: &Run) -> Option<Value> {
    let registry = registry(run.name);
    let runner = RUNNERS.iter().find(|(programs, ..)| run.is(programs));
    if registry.is_none() && runner.is_none() {
        return None;
    }
    let (options, mut rest) = Args::leading(run.args, if run.is(SYSTEM_MANAGERS) { "-o" } else { VALUED });
    // Such a word only says where the real command applies.
    while let [group, after @ ..] = rest
        && (listed("pip tool global self", &group.text) || group.text.starts_with('+'))
    {
        rest = after;
    }
    let (verb, operands) = rest.split_first().map_or(("", rest), |(verb, operands)| (&*verb.text, operands));
    let registry = registry.unwrap_or(Registry::Other);
    if let Some(&(_, verbs, fetches)) = runner.filter(|(_, verbs, _)| verbs.is_empty() || listed(verbs, verb)) {
        let words = if verbs.is_empty() { run.args } else { operands };
        return Some(shell.isolated(|shell| start(shell, run, words, fetches.then_some(registry))));
    }
    let args = Args::parse(operands, if run.is(SYSTEM_MANAGERS) { "-o" } else { VALUED });
    let names_guard = run
        .args
        .iter()
        .any(|arg| listed("doberman doberman-core doberman_core doberman.core", &names::package_name(&arg.text)));
    let removes = listed("uninstall remove rm un r unlink purge erase del autoremove uninstall-all", verb)
        || (run.is("pacman dpkg rpm")
            && run.args.first().is_some_and(|it| starts_with_any(&it.text, "-R -r -P -e --purge --remove")));
    match verb {
        _ if args.is_dry_run() || options.is_dry_run() => {}
        _ if removes => {
            shell.flag_if(names_guard, &guard::REMOVAL);
            shell.flag_if(
                run.is(SYSTEM_MANAGERS) && !run.is("brew scoop") && verb != "autoremove",
                &system::ADMINISTRATION,
            );
        }
        "publish" | "unpublish" | "upload" | "push" | "yank" | "deprecate" | "deploy" | "nuget" => {
            let publishes = !listed("nuget deploy", verb) || args.has_word("push delete") || run.is("mvn");
            shell.flag_if(publishes, &services::PUBLISH);
            if publishes {
                run.contact(shell, Flow::NONE);
            }
        }
        "install" | "i" | "add" | "ci" | "get" | "download" | "fetch" | "sync" | "update" | "upgrade" | "require" => {
            shell.flag_if(names_guard, &guard::REMOVAL);
            let sources =
                args.values(SOURCES).chain(options.values(SOURCES)).filter(|source| source.text.contains("://"));
            install(shell, run, registry, args.from(0).chain(args.values("-e -r")).chain(sources));
            super::mention(shell, &args.values("-r").cloned().collect::<Vec<_>>());
        }
        "config" | "token" if run.args.iter().any(|arg| arg.text.contains("_auth")) || args.word(0) == "create" => {
            return Some(Value::unknown(Flow::TOKEN));
        }
        "run" if run.is("cargo") && names_guard => {
            let own = operands.iter().skip_while(|arg| arg.text != "--").skip(1).cloned();
            return Some(shell.run(&["doberman".into()].into_iter().chain(own).collect::<Vec<_>>(), run.input));
        }
        _ if run.is("bun") => return None,
        // These two also run a project's programs by name. A lone word is one of its scripts.
        _ if run.is("yarn pnpm") && !operands.is_empty() && !listed("run test start build env link patch", verb) => {
            return Some(shell.run(rest, run.input));
        }
        _ => return Some(unknown(shell, run)),
    }
    Some(run.output())
}

fn registry(program: &str) -> Option<Registry> {
    Some(match program {
        "npm" | "pnpm" | "yarn" | "bun" | "npx" | "pnpx" | "bunx" => Registry::Npm,
        "pip" | "pipx" | "uv" | "uvx" | "poetry" | "pipenv" | "pdm" | "hatch" | "rye" | "twine" | "flit" => {
            Registry::PyPi
        }
        "cargo" => Registry::Crates,
        "gem" | "bundle" => Registry::Gems,
        _ if listed("go composer conda mamba micromamba dotnet nuget mvn gradle gradlew vsce lerna", program) => {
            Registry::Other
        }
        _ if listed(SYSTEM_MANAGERS, program) => Registry::Other,
        _ => return None,
    })
}

fn install<'v>(shell: &mut Shell, run: &Run, registry: Registry, requirements: impl Iterator<Item = &'v Value>) {
    run.download(shell);
    let overrides =
        ["PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_INDEX_URL", "NPM_CONFIG_REGISTRY", "npm_config_registry"];
    let overrides: Vec<Value> = overrides.iter().filter_map(|name| shell.assigned(name)?.first().cloned()).collect();
    for requirement in requirements.cloned().chain(overrides) {
        match requirement.text.split_once("://") {
            Some((scheme, _)) if scheme.ends_with("file") => {}
            Some((_, rest)) => {
                let url = requirement.with(format!("https://{}", rest.trim_start_matches("git@")));
                let is_local = shell.effects.send(Transfer::Fetch, &url, Flow::NONE);
                shell.flag_if(
                    !is_local && !Address::parse(&url.text).is_some_and(|to| to.is_trusted()),
                    &services::OTHER_SOURCE,
                );
            }
            None => names::judge(registry, &names::package_name(&requirement.text))
                .into_iter()
                .for_each(|rule| shell.flag(rule)),
        }
        let is_downloaded = shell.content(&requirement).is_some_and(|content| content.flow.has(Flow::NETWORK));
        shell.flag_if(is_downloaded, &code::REMOTE_CODE);
    }
}

/// Runs the command that `words` hold. With a registry, it may be fetched first.
fn start(shell: &mut Shell, run: &Run, words: &[Value], registry: Option<Registry>) -> Value {
    let (args, mut command) = Args::leading(words, VALUED);
    if run.is("mise nix aws-vault direnv") {
        let mark =
            words.iter().position(|word| listed("-- -c --command", &word.text)).or(run.is("direnv").then_some(0));
        command = mark.and_then(|mark| words.get(mark + 1..)).unwrap_or(command);
    }
    args.values("--directory --cwd").for_each(|folder| shell.change_folder(folder));
    if let Some(line) = args.value("-c --call").filter(|_| !run.is("nix")) {
        return shell.source(&Value::join([line, &wrappers::quoted(command)], " "), run.input);
    }
    let Some((program, rest)) = command.split_first() else {
        return run.output();
    };
    if rest.is_empty() && program.text.contains(' ') {
        return shell.source(program, run.input);
    }
    shell.flag_if(program.text.contains("://"), &code::REMOTE_CODE);
    let name = names::package_name(&program.text);
    if let Some(rule) = registry.and_then(|registry| names::judge(registry, &name)) {
        shell.flag(rule);
    }
    let rest = rest.strip_prefix(&["--".into()]).unwrap_or(rest);
    let start: Vec<Value> = match registry {
        _ if args.has("-m --module") => vec!["python".into(), "-m".into(), program.clone()],
        _ if program.text.ends_with(".py") || program.text == "-" => vec!["python".into(), program.clone()],
        Some(_) if program.is_known() => vec![name.into()],
        _ => vec![program.clone()],
    };
    shell.run(&[&start, rest].concat(), run.input)
}
