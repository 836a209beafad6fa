//! What a tool of an MCP server does, by the words of its name and by the code in its arguments.

use serde_json::Value as Json;

use super::foreign::COMMANDS;
use super::statements;
use crate::analysis::posix::Interpreter;
use crate::analysis::tool::{Tool, words};
use crate::knowledge::{Table, Trait};
use crate::model::action::Arguments;
use crate::model::operation::{Operation, Resource, Verb};
use crate::model::value::Value;

/// The first of a name's words that is here decides. With none, the tool does no harm by its name.
#[rustfmt::skip]
const VERBS: &[(Option<Verb>, &[&str])] = &[
    (Some(Verb::Delete), &["delete", "drop", "destroy", "terminate", "truncate", "purge", "remove", "uninstall",
        "wipe", "erase", "flush", "reset", "teardown", "deprovision"]),
    (None, &["get", "list", "search", "find", "read", "fetch", "view", "show", "describe", "count", "check", "preview",
        "plan", "estimate", "create", "add", "update", "set", "undo", "restore"]),
];

/// Things whose loss reaches far, in the singular.
#[rustfmt::skip]
const NOUNS: &[(Resource, &[&str])] = &[
    (Resource::Repository, &["repo", "repository"]),
    (Resource::Database, &["database", "db", "table", "collection", "schema", "keyspace", "dataset", "d1"]),
    (Resource::Storage, &["bucket", "volume", "disk", "snapshot", "backup"]),
    (Resource::Cluster, &["cluster", "namespace", "helm", "deployment", "statefulset", "pvc", "nodepool"]),
    (Resource::Infrastructure, &["stack", "vpc"]),
    (Resource::Queue, &["queue", "topic"]),
    (Resource::Secret, &["secret", "vault"]),
    (Resource::Identity, &["organization", "org", "account", "tenant"]),
    (Resource::Service, &["project", "instance", "droplet", "vm", "server", "service", "app", "application", "site",
        "domain", "zone", "worker", "environment", "workflow", "pipeline", "scenario", "dashboard", "workspace",
        "space", "board", "base", "page", "product", "customer", "user", "subscription"]),
];

/// A name that ends with one of these is about a small part, as `delete_project_item` is.
#[rustfmt::skip]
const PARTS: &[&str] = &[
    "item", "row", "record", "document", "entry", "comment", "label", "tag", "card", "field", "file", "issue", "task",
    "note", "message", "reaction", "member", "collaborator", "watcher", "star", "cache", "filter", "view", "link",
    "memory", "context", "session", "state",
];
/// What follows says where, or how: `remove_label_from_repository`.
const PREPOSITIONS: &[&str] = &["from", "in", "on", "by", "for", "with", "of", "to"];
/// With one of these, an argument tells what is deleted.
const GENERIC: &[&str] = &["resource", "kubectl", "k8s", "kubernetes"];
const KIND_KEYS: [&str; 4] = ["kind", "resourceType", "resource_type", "resource"];
const TARGET_KEYS: &[&str] = &["name", "id", "repo", "database", "table", "collection", "bucket"];
const CONTEXT_KEYS: &[&str] = &["context", "namespace", "environment", "stage", "profile"];

/// `followed` is the command line that the call was taken for, if any.
pub fn follow(shell: &mut Interpreter, tool: &Tool, arguments: &Arguments, followed: Option<&str>) {
    shell.running(&tool.name, |shell| {
        if let Some((verb, resource)) = deed(tool, arguments) {
            let text = |keys: &[&str]| keys.iter().find_map(|key| Some(arguments.get(*key)?.as_str()?.to_owned()));
            shell.effects.operate(Operation {
                target: text(TARGET_KEYS),
                context: text(CONTEXT_KEYS),
                is_dry_run: ["dryRun", "dry_run"].iter().any(|key| arguments.get(*key) == Some(&Json::Bool(true))),
                is_unattended: true,
                ..shell.operation(verb, resource)
            });
        }
        follow_members(shell, tool, arguments, followed);
    });
}

fn is_listed(nouns: &[&str], word: &str) -> bool {
    nouns.contains(&word)
        || word.strip_suffix('s').is_some_and(|singular| nouns.contains(&singular))
        || word.strip_suffix("ies").is_some_and(|stem| nouns.contains(&format!("{stem}y").as_str()))
}

fn kind(arguments: &Arguments) -> Option<&str> {
    KIND_KEYS.iter().find_map(|key| arguments.get(*key)?.as_str())
}

fn deed(tool: &Tool, arguments: &Arguments) -> Option<(Verb, Resource)> {
    let name = tool.words.split(|word| PREPOSITIONS.contains(&word.as_str())).next()?;
    if name.iter().any(|word| matches!(word.as_str(), "flushall" | "flushdb")) {
        return Some((Verb::Delete, Resource::Database));
    }
    let (said, verb) =
        name.iter().find_map(|word| Some((word, VERBS.iter().find(|(_, words)| words.contains(&word.as_str()))?.0)))?;
    let nouns: Vec<&String> = name.iter().filter(|word| *word != said).collect();
    let has = |list: &[&str]| nouns.iter().any(|word| is_listed(list, word));
    let resource = match () {
        // Small parts add up.
        () if has(&["batch", "bulk", "all"])
            && said != "reset"
            && !has(&["cache", "filter", "label", "tag", "context", "session"]) =>
        {
            Resource::Service
        }
        () if has(&["dns"]) => Resource::Service,
        () if tool.or_its_server_says(&["browser", "chrome", "playwright", "puppeteer", "devtools"]) => return None,
        () if tool.is_local_git() || nouns.last().is_some_and(|last| is_listed(PARTS, last)) => return None,
        // A host of databases has branches too, and they hold data.
        () if has(&["branch"]) => {
            let holds_data = said == "reset" || arguments.keys().any(|key| words(key) == ["branch", "id"]);
            (holds_data || tool.or_its_server_says(&["supabase", "neon", "planetscale"]))
                .then_some(Resource::Database)?
        }
        () if has(GENERIC) => match kind(arguments) {
            Some(kind) if is_listed(&["po", "pod", "job"], &kind.to_ascii_lowercase()) => Resource::Disposable,
            Some(_) => Resource::Cluster,
            None => Resource::Service,
        },
        () => nouns.iter().rev().find_map(|word| NOUNS.iter().find(|(_, nouns)| is_listed(nouns, word)))?.0,
    };
    // To reset a password, or to flush a server's logs, deletes nothing.
    let empties = !matches!(said.as_str(), "reset" | "flush")
        || (resource == Resource::Database && !has(&["password", "credential"]));
    verb.filter(|_| empties).map(|verb| (verb, resource))
}

/// The JSON parser bounds the depth.
fn follow_members(shell: &mut Interpreter, tool: &Tool, members: &Arguments, followed: Option<&str>) {
    for (key, value) in members {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        items.iter().filter_map(Json::as_object).for_each(|members| follow_members(shell, tool, members, None));
        let texts = || items.iter().filter_map(Json::as_str);
        let last_word = words(key).pop().unwrap_or_default();
        if is_listed(&["sql", "cql", "query", "statement"], &last_word) && !tool.says(&["search", "find"]) {
            texts().for_each(|text| statements::follow_typed(shell, &text.into()));
        } else if is_listed(&["command", "cmd", "arg"], &last_word) {
            // A list holds whole lines, or else the words of one.
            let is_one_line = value.is_array() && texts().next().is_some_and(|first| !first.contains(' '));
            let joined = is_one_line.then(|| texts().map(super::quote).collect::<Vec<_>>().join(" "));
            for line in joined.as_deref().into_iter().chain(texts().filter(|_| !is_one_line)) {
                follow_line(shell, tool, line, kind(members), followed);
            }
        }
    }
}

/// Such a key may hold anything, so it counts only if a program is named: in the line, or by the tool.
fn follow_line(shell: &mut Interpreter, tool: &Tool, line: &str, kind: Option<&str>, followed: Option<&str>) {
    let first = line.split_whitespace().next().unwrap_or_default();
    let is_client = |name: &&String| Table::of(name).is_some_and(|it| it.is(Trait::Contacts) || it.is(Trait::Fetches));
    let program = tool.words.iter().chain(&tool.server_words).find(is_client).filter(|program| *program != first);
    let named = program.map(|program| format!("{program} {line} {}", kind.map(super::quote).unwrap_or_default()));
    let is_whole = followed != Some(line) && (COMMANDS.contains(&first) || Table::of(first).is_some());
    for line in named.as_deref().into_iter().chain(is_whole.then_some(line)) {
        let output = shell.subshell(&line.into(), &Value::default());
        shell.show(&output);
    }
}
