//! curl, wget and HTTPie.

use super::files::{emit, inside};
use super::transfers::request;
use super::{Args, Run};
use crate::analysis::posix::{Interpreter, names_credential};
use crate::knowledge::vocabulary;
use crate::model::effects::Access;
use crate::model::files::name;
use crate::model::operation::{Resource, Verb};
use crate::model::value::{Flow, Value};
use crate::text::contains_any;

#[rustfmt::skip]
const CURL_BODY: &[&str] = &[
    "-d", "-F", "--data", "--data-binary", "--data-raw", "--data-ascii", "--data-urlencode", "--json", "--form",
    "--form-string",
];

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

pub fn curl(shell: &mut Interpreter, run: &Run) -> Value {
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

pub fn wget(shell: &mut Interpreter, run: &Run) -> Value {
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

pub fn httpie(shell: &mut Interpreter, run: &Run) -> Value {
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
