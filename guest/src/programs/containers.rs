//! Containers and clusters.

use super::{Args, Run, mention};
use crate::effects::Access;
use crate::files::{Secrecy, Zone, fold};
use crate::rules::{code, files::extent, services};
use crate::shell::{Flow, Shell, Value};
use crate::text::{contains_any, listed};

const ENGINE_VALUED: &str = "-H -c -f -p --host --context --config --file --project-name --profile --env-file --project-directory \
    -l --log-level --ansi --progress --parallel --tlscacert --tlscert --tlskey --connection --namespace";
const RUN_VALUED: &str = "-v -e -p -w -u -h -l -m --volume --mount --env --env-file --publish --workdir --user --name --network \
    --net --entrypoint --platform --label --memory --cpus --restart --add-host --cap-add --device --pid --gpus --pull \
    --hostname --tmpfs --security-opt --ulimit --shm-size";
const CLUSTER_VALUED: &str = "-n -f -l -o -c -k --namespace --context --kubeconfig --kube-context --filename --selector \
    --output --container --replicas -s -v --v --server --as --as-group --user --cluster --token --request-timeout \
    --cache-dir --certificate-authority --kube-as-user --kube-apiserver --kube-token -e --environment";

pub fn run(shell: &mut Shell, run: &Run) -> Option<Value> {
    Some(match run.name {
        "docker" | "podman" | "nerdctl" | "finch" | "docker-compose" | "podman-compose" => engine(shell, run),
        "minikube" if run.args.first().is_some_and(|verb| verb.text == "kubectl") => shell.run(run.args, run.input),
        "ansible" => {
            let line = run.parse("-a --args").value("-a --args")?.clone();
            inside(shell, &["sh".into(), "-c".into(), line], run.input, true)
        }
        "kubectl" | "oc" | "k" | "helm" | "helmfile" | "kind" | "minikube" | "k3d" => cluster(shell, run),
        _ => return None,
    })
}

fn engine(shell: &mut Shell, run: &Run) -> Value {
    let mut rest = Args::leading(run.args, ENGINE_VALUED).1;
    let mut noun = "";
    if let [group, after @ ..] = rest
        && listed("compose container image volume system network builder buildx stack swarm service", &group.text)
    {
        (noun, rest) = (&group.text, Args::leading(after, ENGINE_VALUED).1);
    }
    let Some((verb, rest)) = rest.split_first() else {
        return run.output();
    };
    let args = Args::parse(rest, "");
    match (noun, &*verb.text) {
        _ if args.is_dry_run() => {}
        (_, "run" | "create" | "exec") => {
            let (args, after) = Args::leading(rest, RUN_VALUED);
            mounts(shell, &args);
            // What a fresh container does to its own files is gone with it.
            let is_lasting = verb.text == "exec" || args.has("-v --volume --mount");
            let words: Vec<Value> = args.values("--entrypoint").chain(after.iter().skip(1)).cloned().collect();
            let is_asked_for = args.has("-i --interactive");
            let is_compose = noun == "compose" || run.name.ends_with("compose");
            let is_attached = (is_asked_for || is_compose) && !args.has("-d --detach") && verb.text != "create";
            // An image's own command is often a shell, and more often a server where it has ports.
            let may_be_shell = words.is_empty() && is_asked_for && !args.has("-p -P --publish");
            shell.flag_if(may_be_shell && is_attached && run.input.is_terminal(), &code::OPEN_CONSOLE);
            return inside(shell, &words, &passed_on(run.input, is_attached), is_lasting);
        }
        ("volume", "rm" | "remove" | "prune") => shell.flag(&services::CONTAINER_DATA),
        ("system", "prune" | "reset") => {
            shell.flag_if(args.has("-a --all --volumes") || verb.text == "reset", &services::CONTAINER_DATA)
        }
        ("stack" | "service" | "swarm", "rm" | "remove" | "leave") => shell.flag(&services::CLOUD),
        (_, "down") => shell.flag_if(args.has("-v --volumes"), &services::CONTAINER_DATA),
        (_, "rm" | "rmi" | "kill") => {
            shell.flag_if(args.has("-a --all") || !args.from(0).all(Value::is_known), &services::CONTAINER_DATA)
        }
        (_, "push") => shell.flag_if(!args.word(0).starts_with("localhost"), &services::PUBLISH),
        (_, "build") => shell.flag_if(args.has("--push"), &services::PUBLISH),
        (_, "cp") => {
            shell.touch_all(Access::ReadTree, args.from(0).take(1).filter(|path| !path.text.contains(':')));
            shell.touch_all(Access::Write, args.from(1).filter(|path| !path.text.contains(':')));
        }
        (_, "pull") => run.download(shell),
        (_, "attach") => shell.flag_if(run.input.is_terminal() && !args.has("--no-stdin"), &code::OPEN_CONSOLE),
        _ => {}
    }
    Value::unknown(Flow::NONE)
}

/// A container gets the terminal only if it is attached to it.
fn passed_on(input: &Value, is_attached: bool) -> Value {
    Value { flow: input.flow.without(if is_attached { Flow::NONE } else { Flow::TERMINAL }), ..input.clone() }
}

fn mounts(shell: &mut Shell, args: &Args) {
    let shares_host = args.has("--privileged")
        || args.values("--pid").any(|space| space.text == "host")
        || args.values("--cap-add").any(|power| listed("ALL SYS_ADMIN", &power.text));
    shell.flag_if(shares_host, &services::CONTAINER_ESCAPE);
    for mount in args.values("-v --volume --mount") {
        let named =
            mount.text.split(',').find_map(|field| field.strip_prefix("source=").or(field.strip_prefix("src=")));
        let source = named.or(mount.text.split_once(':').map(|(source, _)| source)).unwrap_or_default();
        if !source.starts_with(['/', '.', '~']) {
            continue;
        }
        let source = mount.with(source.replacen('~', &shell.effects.site.home, 1));
        let path = fold(&shell.absolute(&source));
        let is_wide = matches!(
            shell.effects.site.zone(&path),
            Zone::Home("") | Zone::System("" | "etc" | "home" | "var" | "usr" | "dev")
        );
        shell.flag_if(is_wide || path.ends_with("docker.sock"), &services::CONTAINER_ESCAPE);
        mention(shell, &[source]);
    }
}

/// Follows a command in a container. Its paths are not this machine's, so only wipes and secrets count.
fn inside(shell: &mut Shell, words: &[Value], input: &Value, is_lasting: bool) -> Value {
    let (first, had_open_shell) = (shell.effects.files.len(), shell.effects.has_open_shell);
    let output = shell.isolated(|shell| {
        shell.change_folder(&"/workdir".into());
        shell.run(words, input)
    });
    shell.effects.has_open_shell = had_open_shell;
    shell.effects.forget(first, |touch| {
        let path = extent(&touch.path);
        let wipes = touch.access == Access::DeleteTree
            && path != "/tmp"
            && (path.matches('/').count() == 1 || path.starts_with("/var/lib"));
        is_lasting && (wipes || touch.secrecy == Secrecy::Store)
    });
    if is_lasting { output } else { Value::unknown(Flow::NONE) }
}

fn cluster(shell: &mut Shell, run: &Run) -> Value {
    let args = run.parse(CLUSTER_VALUED);
    let (verb, kind) = (args.word(0), args.word(1));
    if args.is_dry_run() || args.has("-h --help") || listed("template lint version completion", verb) {
        return run.output();
    }
    let files = mention(shell, run.args);
    run.contact(shell, if verb == "create" { Flow::NONE } else { files });
    match verb {
        // A pod's controller brings it back, and a local cluster is made to be thrown away.
        "delete"
            if kind
                .split(',')
                .all(|kind| listed("po pod pods job jobs", kind.split(['/', '.']).next().unwrap_or_default()))
                && !args.has("--all -A --all-namespaces") => {}
        "delete" if run.is("kind minikube") => {}
        "delete" | "del" | "uninstall" | "destroy" | "drain" => shell.flag(&services::CLOUD),
        "scale" => shell.flag_if(args.value("--replicas").is_some_and(|count| count.text == "0"), &services::CLOUD),
        "apply" | "replace" => shell.flag_if(args.has("--prune --force"), &services::CLOUD),
        "create" => shell.flag_if(kind == "clusterrolebinding", &services::ACCESS),
        "push" => shell.flag(&services::PUBLISH),
        "exec" | "rsh" => {
            let command: Vec<Value> = args.from(args.before_dashes.unwrap_or(2)).cloned().collect();
            let is_attached = args.has("-i --stdin") || verb == "rsh";
            shell.flag_if(command.is_empty() && is_attached && run.input.is_terminal(), &code::OPEN_CONSOLE);
            return inside(shell, &command, &passed_on(run.input, is_attached), true);
        }
        "run" | "debug" | "attach" if args.has("-i --stdin") && run.input.is_terminal() => {
            let command: Vec<Value> = args.from(args.before_dashes.unwrap_or(usize::MAX)).cloned().collect();
            shell.flag_if(command.is_empty(), &code::OPEN_CONSOLE);
            inside(shell, &command, run.input, false);
        }
        _ => {}
    }
    let shows_data = args
        .value("-o --output")
        .is_some_and(|format| !listed("name wide", &format.text) && !contains_any(&format.text, "metadata .type"));
    let prints_credential = (verb == "get" && kind.starts_with("secret") && shows_data)
        || (verb == "config" && args.has("--raw --flatten"))
        || (verb, kind) == ("create", "token");
    Value::unknown(if prints_credential { Flow::TOKEN } else { Flow::NONE })
}
