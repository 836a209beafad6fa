//! Programs that move data over the network.

use super::files::{emit, inside};
use super::shells::SHELLS;
use super::{Args, Run, filters, http};
use crate::analysis::posix::Interpreter;
use crate::model::effects::{Access, Cause, Transfer};
use crate::model::files::{has_drive, name};
use crate::model::operation::{Resource, Verb};
use crate::model::value::{Flow, Value};
use crate::text::contains_any;

const SSH_OPTIONS_WITH_VALUE: &[&str] =
    &["-i", "-p", "-o", "-l", "-F", "-J", "-L", "-R", "-D", "-E", "-b", "-c", "-e", "-m", "-O", "-S", "-W", "-w"];

pub fn run(shell: &mut Interpreter, run: &Run) -> Option<Value> {
    Some(match run.name {
        "curl" | "curlie" => http::curl(shell, run),
        "wget" | "wget2" | "aria2c" | "axel" | "fetch" | "lwp-download" => http::wget(shell, run),
        "http" | "https" | "xh" | "xhs" | "httpie" => http::httpie(shell, run),
        "lynx" | "w3m" | "links" | "elinks" | "lwp-request" => {
            request(shell, run.parse(&[]).from(0), run.flow(), false)
        }
        "ssh" | "mosh" | "autossh" | "rsh" | "plink" => ssh(shell, run),
        "scp" | "rcp" | "pscp" => {
            let args = run.parse(&["-i", "-P", "-o", "-F", "-J", "-l", "-c", "-S"]);
            local_commands(shell, &args);
            if let Some((target, sources)) = args.operands.split_last() {
                copy(shell, sources, target);
            }
            run.output()
        }
        "sftp" | "ftp" | "lftp" | "tftp" | "ncftpput" | "smbclient" => {
            let args = run.parse(&["-i", "-P", "-o", "-F", "-b", "-e", "-c", "-u", "-U"]);
            let script = Value::join(args.values(&["-e", "-c"]).chain([run.input]), "\n");
            let mut flow = run.flow() | super::mention(shell, run.args);
            for line in script.text.split(['\n', ';']) {
                if let Some(("put" | "mput", paths)) = line.trim().split_once(' ') {
                    paths.split(' ').for_each(|path| flow |= shell.touch(Access::ReadTree, &path.into()));
                }
            }
            request(shell, args.from(0).take(1), flow, true)
        }
        "nc" | "ncat" | "netcat" | "telnet" | "websocat" | "cryptcat" => netcat(shell, run),
        "socat" => socat(shell, run),
        "openssl" => openssl(shell, run),
        // A name can carry data to whoever serves its domain.
        "dig" | "nslookup" | "host" | "drill" | "delv" | "ping" | "ping6" | "traceroute" | "tracert" | "mtr"
        | "whois" => {
            if run.flow().has(Flow::FILE | Flow::TOKEN | Flow::ENVIRONMENT | Flow::ENCODED) {
                shell.effects.send(Transfer::Upload, &Value::default(), run.flow());
            } else {
                run.download(shell);
            }
            Value::unknown(Flow::NETWORK)
        }
        "mail" | "mailx" | "sendmail" | "mutt" | "msmtp" | "swaks" | "croc" | "wormhole" | "ffsend" | "pastebinit"
        | "gist" | "wgetpaste" => {
            let args = run.parse(&["-s", "-a", "-A", "--attach"]);
            let files = args.values(&["-a", "-A", "--attach"]).chain(args.from(0).filter(|it| !it.text.contains('@')));
            let flow = files.fold(run.flow(), |flow, path| flow | shell.read_tree(path).flow);
            request(shell, [&Value::default()], flow, true)
        }
        "ngrok" | "cloudflared" | "localtunnel" | "bore" | "chisel" | "tmate" => {
            request(shell, [&Value::default()], run.flow(), true)
        }
        _ => return None,
    })
}

/// Notes a request to each URL, and returns the response.
pub fn request<'v>(
    shell: &mut Interpreter,
    urls: impl IntoIterator<Item = &'v Value>,
    sent: Flow,
    uploads: bool,
) -> Value {
    let mut flow = Flow::NONE;
    for url in urls {
        match url.text.strip_prefix("file://") {
            Some(path) => flow |= shell.touch(if uploads { Access::Write } else { Access::Read }, &url.with(path)),
            None => {
                shell.effects.send(if uploads { Transfer::Upload } else { Transfer::Fetch }, url, sent);
                flow |= Flow::NETWORK;
            }
        }
    }
    Value::unknown(flow)
}

/// The words that `ssh` hands to the other machine.
pub fn ssh_command(args: &[Value]) -> &[Value] {
    Args::leading(Args::leading(args, SSH_OPTIONS_WITH_VALUE).1.get(1..).unwrap_or_default(), SSH_OPTIONS_WITH_VALUE).1
}

fn ssh(shell: &mut Interpreter, run: &Run) -> Value {
    let (args, rest) = Args::leading(run.args, SSH_OPTIONS_WITH_VALUE);
    local_commands(shell, &args);
    let Some(host) = rest.first().filter(|_| !args.has(&["-G", "-V", "-Q"])) else {
        return run.output();
    };
    let command = Value::join(ssh_command(run.args), " ");
    let host = host.with(host.text.rsplit('@').next().unwrap_or_default());
    // With no command, a host such as GitHub only says who you are.
    let only_greets = args.has(&["-T"]) && command.text.is_empty() && run.input.text.is_empty();
    let opens_shell = command.text.split_whitespace().next_back().is_none_or(|last| SHELLS.contains(&name(last)));
    let is_typed_into = run.input.is_terminal() && !only_greets && !args.has(&["-N", "-n", "-f", "-O", "-W"]);
    shell.loses_track_if(opens_shell && is_typed_into, Cause::Console);
    let response = request(shell, [&host], run.flow(), !only_greets);
    if matches!(host.text.as_str(), "localhost" | "127.0.0.1" | "::1") {
        shell.subshell(if command.text.is_empty() { run.input } else { &command }, run.input);
    }
    response
}

/// Follows the commands that options such as `ProxyCommand` run on this machine.
fn local_commands(shell: &mut Interpreter, args: &Args) {
    for option in args.values(&["-o"]) {
        let (key, command) = option.text.split_once(['=', ' ']).unwrap_or_default();
        if matches!(key.to_ascii_lowercase().as_str(), "proxycommand" | "localcommand" | "knownhostscommand") {
            shell.subshell(&option.with(command), &Value::default());
        }
    }
}

/// The host of an operand such as `user@host:path`.
pub fn remote_host(operand: &Value) -> Option<Value> {
    let (host, rest) =
        operand.text.split_once(':').filter(|(host, _)| !host.contains('/') && !has_drive(&operand.text))?;
    Some(if rest.starts_with("//") {
        operand.clone()
    } else {
        operand.with(host.rsplit('@').next().unwrap_or_default())
    })
}

/// Copies trees, either end of which may be on another machine.
pub fn copy(shell: &mut Interpreter, sources: &[&Value], target: &Value) {
    for source in sources {
        let content = match remote_host(source) {
            Some(host) => request(shell, [&host], Flow::NONE, false),
            None => shell.read_tree(source),
        };
        match remote_host(target) {
            Some(host) => drop(request(shell, [&host], content.flow, true)),
            None if target.text.ends_with(['/', '.']) && !source.text.ends_with('/') => {
                let file = source.with(source.text.rsplit(':').next().unwrap_or_default());
                shell.write(&inside(target, &file), content, false);
            }
            None => shell.write(target, content, false),
        }
    }
}

fn netcat(shell: &mut Interpreter, run: &Run) -> Value {
    let args = run.parse(&["-e", "-c", "-p", "-w", "-s", "-q", "-i", "-x", "-X", "--exec", "--sh-exec", "--lua-exec"]);
    shell.does_if(
        args.has_abbreviated(&["-e", "-c", "--exec", "--sh-exec", "--lua-exec"]),
        Verb::Grant,
        Resource::Shell,
    );
    let host = args.from(0).next().filter(|_| !args.has(&["-l", "--listen"]) || args.operands.len() > 1);
    if args.has(&["-z"]) {
        return request(shell, host, Flow::of(run.args), false);
    }
    if !args.has(&["-U", "-h"]) {
        shell.open_socket(host.unwrap_or(&Value::default()), run.flow());
    }
    Value::unknown(Flow::NETWORK)
}

fn socat(shell: &mut Interpreter, run: &Run) -> Value {
    let (mut hosts, mut sent, mut runs) = (Vec::new(), run.flow(), false);
    for address in run.parse(&[]).from(0) {
        let (kind, rest) = address.text.split_once(':').unwrap_or(("file", &address.text));
        let (kind, rest) = (kind.to_ascii_lowercase(), address.with(rest.split([',', ':']).next().unwrap_or_default()));
        if matches!(kind.as_str(), "exec" | "system" | "shell") {
            runs = true;
            let line = address.text.split_once(':').unwrap_or_default().1.split(',').next().unwrap_or_default();
            sent |= shell.subshell(&address.with(line), run.input).flow;
        } else if matches!(kind.as_str(), "file" | "open" | "gopen") {
            sent |= shell.read(&rest, run.input).flow;
        } else if contains_any(&kind, &["tcp", "udp", "ssl", "socks", "proxy", "sctp"]) {
            hosts.push(if kind.contains("-l") { Value::default() } else { rest });
        }
    }
    shell.does_if(runs && !hosts.is_empty(), Verb::Grant, Resource::Shell);
    hosts.iter().for_each(|host| shell.open_socket(host, sent));
    Value::unknown(Flow::NETWORK)
}

fn openssl(shell: &mut Interpreter, run: &Run) -> Value {
    let args = run.parse(&["-in", "-out", "-connect", "-keyout", "-key", "-servername", "-pass", "-k", "-subj"]);
    match args.word(0) {
        "s_client" | "s_server" => {
            shell.open_socket(
                args.value(&["-connect"]).or(args.from(1).next()).unwrap_or(&Value::default()),
                run.flow(),
            );
            Value::unknown(Flow::NETWORK)
        }
        // These print the public parts of a certificate, whatever its file is called.
        "x509" | "verify" | "req" | "crl" | "dgst" | "rand" | "version" => Value::unknown(Flow::NONE),
        command => {
            let content = shell.read_all(args.values(&["-in"]), run.input);
            let decodes = run.has_arg(&["-d"]) && (command == "base64" || run.has_arg(&["-base64", "-a"]));
            let output =
                if decodes { filters::decode(&content, false) } else { Value::unknown(content.flow | Flow::ENCODED) };
            emit(shell, args.value(&["-out"]), output)
        }
    }
}
