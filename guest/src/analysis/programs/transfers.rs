//! Programs that move data over the network.

use super::files::{emit, inside};
use super::wrappers::SHELLS;
use super::{Args, Run, filters};
use crate::analysis::posix::{Interpreter, names_credential};
use crate::knowledge::vocabulary;
use crate::model::effects::{Access, Cause, Transfer};
use crate::model::files::{has_drive, name};
use crate::model::operation::{Resource, Verb};
use crate::model::value::{Flow, Value};
use crate::text::contains_any;

#[rustfmt::skip]
const CURL_BODY: &[&str] = &[
    "-d", "-F", "--data", "--data-binary", "--data-raw", "--data-ascii", "--data-urlencode", "--json", "--form",
    "--form-string",
];
const SSH_OPTIONS_WITH_VALUE: &[&str] =
    &["-i", "-p", "-o", "-l", "-F", "-J", "-L", "-R", "-D", "-E", "-b", "-c", "-e", "-m", "-O", "-S", "-W", "-w"];

pub fn run(shell: &mut Interpreter, run: &Run) -> Option<Value> {
    Some(match run.name {
        "curl" | "curlie" => curl(shell, run),
        "wget" | "wget2" | "aria2c" | "axel" | "fetch" | "lwp-download" => wget(shell, run),
        "http" | "https" | "xh" | "xhs" | "httpie" => httpie(shell, run),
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

/// The sources of a field, which may name a file after one of `marks`.
fn field(shell: &mut Interpreter, field: &Value, marks: &[char], input: &Value) -> Flow {
    let file = field
        .text
        .split_once(marks)
        .filter(|(before, _)| before.is_empty() || before.ends_with('=') || before.bytes().all(crate::text::is_word));
    let path = file.map(|(_, path)| field.with(path.split(';').next().unwrap_or_default().trim_matches('"')));
    field.flow | path.map_or(Flow::NONE, |path| shell.read(&path, input).flow)
}

fn changes(method: Option<&Value>) -> bool {
    method.is_some_and(|method| !matches!(method.text.to_ascii_uppercase().as_str(), "GET" | "HEAD" | "OPTIONS"))
}

/// Notes that the requests from the `first` on only hand data over, unless their `method` may delete.
fn submitted(shell: &mut Interpreter, first: usize, method: Option<&Value>) {
    let only_submits =
        method.is_none_or(|method| matches!(method.text.to_ascii_uppercase().as_str(), "POST" | "PUT" | "PATCH"));
    shell.effects.sends.iter_mut().skip(first).for_each(|send| send.only_submits = only_submits);
}

/// Whether a URL names a whole index or database, on the port of a store that speaks HTTP. Those of tests are made to go.
fn names_collection(url: &str) -> bool {
    const STARTS: [&str; 5] = [":9200/", ":5984/", ":6333/collections/", ":7700/indexes/", ":8108/collections/"];
    let path = STARTS.iter().find_map(|start| url.split_once(start)?.1.split('?').next());
    path.is_some_and(|name| !name.trim_end_matches('/').contains('/') && !name.contains("test"))
}

fn curl(shell: &mut Interpreter, run: &Run) -> Value {
    // curl accepts any start of a long name that fits no other.
    let in_full = |arg: &Value| {
        let mut names = CURL_BODY.iter().copied().chain(["--upload-file"]);
        names.find(|name| arg.text.len() > 5 && name.starts_with(&arg.text)).map_or_else(|| arg.clone(), Value::from)
    };
    let words: Vec<Value> = run.args.iter().map(in_full).collect();
    let args = Args::parse(&words, vocabulary::CURL_OPTIONS_WITH_VALUE);
    let mut sent = Flow::of(run.args);
    for value in args.values(CURL_BODY).chain(args.values(&["-H", "--header", "--url-query", "--variable"])) {
        sent |= field(shell, value, &['@', '<'], run.input);
    }
    if args.values(&["--variable"]).any(|it| it.text.strip_prefix('%').is_some_and(names_credential)) {
        sent |= Flow::TOKEN;
    }
    for path in args.values(&["-T", "--upload-file", "-K", "--config"]) {
        sent |= if path.text == "." { run.input.flow } else { shell.read(path, run.input).flow };
    }
    sent |= shell
        .touch_all(Access::Read, args.values(&["-b", "--cookie"]).filter(|jar| !jar.text.contains('=')))
        .without(Flow::FILE);
    let has_body = args.has(CURL_BODY) && !args.has(&["-G", "--get"]);
    let uploads =
        has_body || args.has(&["-T", "--upload-file", "-K", "--config"]) || changes(args.value(&["-X", "--request"]));
    // An option that is not known here leaves its value among the URLs.
    let stray: Vec<Value> = args.from(0).filter(|word| word.text.starts_with('@')).cloned().collect();
    let sent = sent | super::mention(shell, &stray);
    let unknown = Value::unknown(Flow::NONE);
    let mut urls: Vec<&Value> = args.from(0).chain(args.values(&["--url"])).collect();
    // With these, the URL does not say who is contacted.
    if args.has(&["-K", "--config", "--connect-to", "--resolve"]) {
        urls.push(&unknown);
    }
    let first = shell.effects.sends.len();
    let response = request(shell, urls.iter().copied().chain(args.values(&["-x", "--proxy"])), sent, uploads);
    let method = args.value(&["-X", "--request"]);
    submitted(shell, first, method);
    let deletes = method.is_some_and(|method| method.text.eq_ignore_ascii_case("DELETE"));
    shell.does_if(deletes && urls.iter().any(|url| names_collection(&url.text)), Verb::Delete, Resource::Database);
    shell.touch_all(
        Access::Write,
        args.values(&["-D", "-c", "--dump-header", "--cookie-jar"]).filter(|path| path.text != "-"),
    );
    if args.has(&["-O", "--remote-name", "--remote-name-all"]) {
        // With `-J`, the server chooses the name.
        let chosen = Value::from("host/\0");
        urls.extend(args.has(&["-J", "--remote-header-name"]).then_some(&chosen));
        return save(shell, &urls, args.value(&["--output-dir"]), &response);
    }
    let folder = args.value(&["--output-dir"]);
    let placed = |path: &Value| folder.map_or_else(|| path.clone(), |folder| inside(folder, path));
    let saved: Vec<Value> =
        args.values(&["-o", "--output"]).map(|path| emit(shell, Some(&placed(path)), response.clone())).collect();
    // Each `-o` takes one URL, and the others are printed.
    if saved.len() < urls.len().max(1) { response } else { Value::join(&saved, "") }
}

/// Saves each download under the name that its URL ends in.
fn save(shell: &mut Interpreter, urls: &[&Value], folder: Option<&Value>, response: &Value) -> Value {
    for url in urls {
        let address = url.text.split(['?', '#']).next().unwrap_or_default();
        let has_path = address.trim_end_matches('/').rsplit("://").next().is_some_and(|rest| rest.contains('/'));
        let file = Value::from(if has_path { name(address) } else { "index.html" });
        shell.write(&inside(folder.unwrap_or(&".".into()), &file), response.clone(), false);
    }
    Value::default()
}

fn wget(shell: &mut Interpreter, run: &Run) -> Value {
    let args = run.parse(vocabulary::WGET_OPTIONS_WITH_VALUE);
    let mut sent = Flow::of(run.args);
    for path in args.values(&["--post-file", "--body-file", "-i", "--input-file"]) {
        sent |= shell.read(path, run.input).flow;
    }
    let settings: Vec<Value> =
        args.values(&["-e"]).filter(|it| contains_any(&it.text, &["post", "body"])).cloned().collect();
    sent |= super::mention(shell, &settings);
    let uploads = !settings.is_empty()
        || args.has_abbreviated(&["--post-data", "--post-file", "--body-data", "--body-file"])
        || changes(args.value(&["--method"]));
    let unknown = Value::unknown(Flow::NONE);
    let response =
        request(shell, args.from(0).chain(args.has(&["-i", "--input-file"]).then_some(&unknown)), sent, uploads);
    match args.value(if run.is(&["wget", "wget2"]) { &["-O", "--output-document"] } else { &["-o"] }) {
        Some(path) => emit(shell, Some(path), response),
        None if args.has(&["--spider"]) || run.name == "fetch" => response,
        None => {
            save(shell, &args.operands, args.value(&["-P", "--directory-prefix"]), &response);
            // It prints nothing, but what is piped on from it is meant to be the download.
            response
        }
    }
}

fn httpie(shell: &mut Interpreter, run: &Run) -> Value {
    let args = run.parse(&["-a", "-o", "-A", "-p", "--auth", "--output", "--session", "--print"]);
    let method = args.from(0).next().filter(|word| {
        matches!(
            word.text.to_ascii_uppercase().as_str(),
            "GET" | "HEAD" | "OPTIONS" | "POST" | "PUT" | "PATCH" | "DELETE"
        )
    });
    let mut rest = args.from(usize::from(method.is_some()));
    let url = rest
        .next()
        .map(|url| if url.text.starts_with(':') { url.with(format!("localhost{}", url.text)) } else { url.clone() });
    let has_body = !run.input.text.is_empty()
        || rest.clone().any(|item| item.text.contains(['=', '@']) && !item.text.contains("=="));
    let sent = rest.fold(run.flow(), |flow, item| flow | field(shell, item, &['@'], run.input));
    let first = shell.effects.sends.len();
    let response = request(shell, &url, sent, has_body || changes(method));
    submitted(shell, first, method);
    if args.has(&["-d", "--download"]) && !args.has(&["-o", "--output"]) {
        save(shell, &url.iter().collect::<Vec<_>>(), None, &response);
    }
    emit(shell, args.value(&["-o", "--output"]), response)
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
