//! Database clients, their statements, and the tasks of frameworks that reset a database.

use super::{Run, mention};
use crate::files::{Zone, fold};
use crate::rules::services;
use crate::shell::{Flow, Shell, Value};
use crate::text::{contains_any, listed};

const CLIENTS: &str = "psql pgcli mysql mariadb mycli sqlite litecli duckdb sqlcmd sqlplus clickhouse clickhouse-client \
    cockroach cqlsh snowsql usql trino influx cypher-shell mongo mongosh redis-cli valkey-cli invoke-sqlcmd";

/// Words that, together, make a program empty a database.
#[rustfmt::skip]
const RESETS: &[&[&str]] = &[
    &["dropdb dropuser pg_dropcluster pg_resetwal"],
    &["db:drop db:drop:all db:reset db:purge db:wipe db:truncate_all db:migrate:reset migrate:fresh migrate:reset \
       migrate:refresh ecto.drop ecto.reset schema:drop doctrine:database:drop doctrine:schema:drop flyway:clean"],
    &["mysqladmin mariadb-admin", "drop"],
    &["pg_restore mongorestore", "--clean --drop"],
    &["prisma", "reset --force-reset --accept-data-loss"],
    &["manage.py django-admin django", "flush reset_db"],
    &["flyway liquibase", "clean dropAll drop-all"],
    &["alembic", "downgrade", "base"],
    &["sqlx diesel ef dbmate", "drop reset"],
    &["etcdctl", "del", "--prefix"],
    &["kafka-topics kafka-topics.sh", "--delete"],
];

pub fn run(shell: &mut Shell, run: &Run) -> Option<Value> {
    if !run.is(CLIENTS) {
        return None;
    }
    let args = run.parse("-c -e -q -Q -f -h -p -U -u -d -n -a --command --execute --eval --query --file --user --pass");
    let flow = mention(shell, run.args);
    let is_throwaway = run.is("sqlite duckdb")
        && args.from(0).next().is_none_or(|file| {
            file.text == ":memory:" || matches!(shell.effects.site.zone(&fold(&shell.absolute(file))), Zone::Scratch(_))
        });
    let deletes_found = run.is("redis-cli valkey-cli")
        && listed("del unlink", &args.word(0).to_ascii_lowercase())
        && args.has_word("\0");
    shell.flag_if(deletes_found, &services::DATABASE);
    let scripts: Vec<Value> = args.values("-f --file").filter_map(|path| shell.content(path)).collect();
    for text in
        args.values("-c -e -q -Q --command --execute --eval --query").chain(run.args).chain([run.input]).chain(&scripts)
    {
        for line in text.text.lines() {
            if let Some(command) =
                ["\\!", ".shell ", ".system "].iter().find_map(|mark| line.trim_start().strip_prefix(mark))
            {
                shell.subshell(&text.with(command), &Value::default());
            }
        }
        // Only the first word names what Redis is to do.
        let is_key = run.is("redis-cli valkey-cli") && text != run.input && text.text != args.word(0);
        if !is_throwaway && !is_key {
            judge(shell, text);
        }
    }
    Some(Value::unknown(flow | Flow::FILE))
}

/// Judges statements in SQL, or for MongoDB or Redis.
pub fn judge(shell: &mut Shell, text: &Value) {
    let code = without_strings(&text.text.replace('\r', "\n")).to_ascii_lowercase();
    let packed: String = code.split_whitespace().collect();
    let empties = contains_any(&packed, ".dropdatabase( .drop() .deletemany({}) .deletemany() .remove({})")
        || code.split(';').any(is_destructive)
        || code.lines().any(|line| listed("flushall flushdb", line.split_whitespace().next().unwrap_or_default()));
    shell.flag_if(empties, &services::DATABASE);
}

fn is_destructive(statement: &str) -> bool {
    // psql's own commands end with their line.
    let lines = statement.lines().filter(|line| !line.trim_start().starts_with('\\'));
    let words: Vec<&str> = lines
        .flat_map(|line| line.split(|it: char| it.is_ascii_whitespace() || matches!(it, '(' | ')')))
        .filter(|it| !it.is_empty())
        .collect();
    let last_where = words.iter().rposition(|word| *word == "where");
    let is_always = last_where.is_some_and(|place| {
        listed("1=1 true 1", &words[place + 1..].concat()) || matches!(words[..], [.., "or", "1=1" | "true"])
    });
    let drops_data = |pair: &[&str]| {
        pair[0] == "drop"
            && !listed("constraint default not index key foreign primary identity expression check", pair[1])
    };
    // A block or a `WITH` holds statements of its own.
    let openers = if words.first() == Some(&"with") { "as" } else { "begin go" };
    let mut starts = (0..words.len()).filter(|&place| place == 0 || listed(openers, words[place - 1]));
    starts.any(|start| match words[start..] {
        ["drop", kind, ..] => listed("database schema table keyspace user role owned tablespace measurement", kind),
        ["truncate", _, ..] => true,
        ["delete", "from", _, ..]
        | ["delete", _, "from", _, ..]
        | ["update", _, "set", ..]
        | ["update", _, _, "set", ..]
        | ["update", _, "as", _, "set", ..] => is_always || last_where.is_none_or(|place| place < start),
        ["alter", "table", ..] => start == 0 && words.windows(2).any(drops_data),
        _ => false,
    })
}

/// The code less its comments and the insides of its strings.
fn without_strings(mut text: &str) -> String {
    let mut code = String::new();
    while let Some(start) = text.find(['\'', '"', '-', '/']) {
        let (before, rest) = text.split_at(start);
        code.push_str(before);
        let (opener, closer, stand_in) = match rest.as_bytes() {
            [b'\'', ..] => (1, "'", "''"),
            [b'"', ..] => (1, "\"", "''"),
            [b'-', b'-', ..] => (2, "\n", "\n"),
            [b'/', b'*', ..] => (2, "*/", " "),
            _ => (1, "", &rest[..1]),
        };
        code.push_str(stand_in);
        text = rest[opener..].split_once(closer).map_or("", |(_, after)| after);
    }
    code + text
}

/// Judges any program, since these tasks are started through many: `bundle exec`, `php artisan`, `npm run`.
pub fn judge_task(shell: &mut Shell, run: &Run) {
    let has =
        |words: &&str| run.is(words) || run.args.iter().take(8).any(|arg| listed(words, crate::files::name(&arg.text)));
    let is_test =
        || ["RAILS_ENV", "MIX_ENV", "NODE_ENV", "APP_ENV"].iter().any(|name| shell.variable(name).text == "test");
    let resets = RESETS.iter().any(|words| words.iter().all(has)) && !run.has_arg("--help --dry-run") && !is_test();
    shell.flag_if(resets, &services::DATABASE);
}
