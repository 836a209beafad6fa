//! The library calls that empty a database, or delete what lives in a cloud account.

use super::Program;
use super::expressions::{expression, expression_list, operand_before};
use super::file::Purpose;
use crate::analysis::programs::statements;
use crate::knowledge::vocabulary;
use crate::model::operation::{Resource, Verb};
use crate::model::value::Value;
use crate::syntax::code::Language;
use crate::syntax::code::Token::{self, Mark, Name, Text};
use crate::text::{contains_any, holds, is_word, starts_with_any, strip_prefix_folded};

/// Traits of PHP tests that rebuild the database.
const REFRESHERS: &[&str] = &["RefreshDatabase", "LazilyRefreshDatabase", "DatabaseMigrations", "DatabaseTruncation"];

/// Whether a program has any word without which it can do no definite harm. This costs far less than following it.
pub fn may_destroy(code: &str, has_real_data: bool) -> bool {
    let mut previous: &[u8] = b"";
    code.as_bytes().split(|&byte| !is_word(byte)).filter(|word| !word.is_empty()).any(|word| {
        match (std::mem::replace(&mut previous, word), word) {
            (
                _,
                [b'r', b'm']
                | [b'r', b'm', b'S' | b't' | b'd' | b'_', ..]
                | [b'r', b'i', b'm', b'r', ..]
                | [b'u', b'n', b'l', b'i', b'n', b'k', ..],
            )
            | (
                _,
                b"emptyDir" | b"emptyDirSync" | b"removeSync" | b"removedirs" | b"subprocess" | b"child_process"
                | b"shell_exec",
            )
            | (_, b"homedir" | b"expanduser" | b"HOME")
            | (b"Path", b"home")
            | (b"os" | b"fs" | b"fse", b"remove" | b"system" | b"popen") => true,
            (_, [b'd' | b'D' | b't' | b'T' | b'f' | b's' | b'R' | b'L' | b'U', ..]) if has_real_data => {
                let stems = ["del", "drop", "destroy", "truncat", "terminate", "flush", "force", "synchronize"];
                stems.iter().any(|stem| strip_prefix_folded(word, stem).is_some())
                    || word == b"UPDATE"
                    || holds(word, b"Database")
            }
            _ => false,
        }
    })
}

impl<'a> Program<'a, '_, '_> {
    /// Whether its database may hold what someone would miss.
    pub(super) fn has_real_data(&self) -> bool {
        !self.clues.contains(":memory:") && !matches!(self.purpose, Purpose::Test { uses_real_data: false })
    }

    pub(super) fn query(&mut self, statement: &Value) {
        if self.has_real_data() {
            statements::follow(self.shell, statement);
        }
    }

    /// Notes what `name` does to data, between these tokens.
    pub(super) fn destroy(&mut self, name: &str, before: &[Token<'a>], after: &[Token<'a>]) {
        let (receiver, method) = name.rsplit_once(['.', ':']).unwrap_or(("", name));
        let given = match after {
            _ if matches!(self.purpose, Purpose::Test { .. })
                && name.split(':').next().is_some_and(|it| REFRESHERS.contains(&it)) =>
            {
                return self.shell.does_if(self.has_real_data(), Verb::Delete, Resource::Database);
            }
            // A tagged template.
            [Text(_), ..] if matches!(method, "sql" | "$executeRaw") => {
                let statement = Value::join(&self.items(expression(after)), "");
                return self.query(&statement);
            }
            _ if matches!(before, [.., Name("def" | "function")]) => return,
            [Mark(b'('), rest @ ..] => expression_list(rest),
            [Mark(b'\n'), ..] if self.language == Language::Perl => &[],
            _ if self.language == Language::Perl => expression(after),
            _ => return,
        };
        self.shell.spend(given.len());
        // No library's name for running a statement is known, so one in capitals is taken to be run.
        if let Some(Text(text)) = given.iter().find(|token| **token != Mark(b'\n'))
            && starts_with_any(text.trim_start(), &["DROP", "TRUNCATE", "DELETE", "UPDATE", "ALTER"])
            && !vocabulary::TEXT_CALLS.contains(method)
            && (!matches!(self.purpose, Purpose::Test { .. })
                || contains_any(method, &["exec", "query", "raw", "run", "sql"]))
        {
            let statement = Value::join(&self.items(expression(given)), "");
            self.query(&statement);
        }
        let is_member = name != method || matches!(before, [.., Mark(b'-'), Mark(b'>')]);
        let sets = |key| {
            given
                .windows(3)
                .any(|it| matches!(it, [Name(name), Mark(b':' | b'='), Name("true" | "True")] if *name == key))
        };
        let takes_all = matches!(
            given,
            [] | [Mark(b'{'), Mark(b'}')] | [Mark(b'{'), Name("where"), Mark(b':'), Mark(b'{'), Mark(b'}'), Mark(b'}')]
        );
        let called_on = match before[..before.len() - operand_before(before).len()] {
            [.., Name(call)] if name.starts_with('.') && receiver.is_empty() => {
                call.rsplit(['.', ':']).next().unwrap_or_default()
            }
            _ => "",
        };
        let goes_on = after
            .iter()
            .skip(given.len() + 2)
            .find(|token| **token != Mark(b'\n'))
            .is_some_and(|it| matches!(it, Name(".where" | ".whereIn" | ".eq")));
        let empties = match method {
            "drop_all" | "drop_database" | "dropDatabase" | "drop_collection" | "dropCollection" | "dropAllTables"
            | "dropSchema" | "drop_tables" | "flushall" | "flushAll" | "flushdb" | "flushDb" => is_member,
            "drop_table" | "dropTable" | "dropTableIfExists" | "dropIfExists" | "drop_column" | "dropColumn"
            | "removeColumn" | "remove_column" | "DeleteModel" | "RemoveField" => {
                name != method || matches!(self.purpose, Purpose::Migration)
            }
            // Laravel's and Django's own commands, started from code.
            "call" | "call_command" if receiver.starts_with("Artisan") || method != "call" => {
                let wiping = ["migrate:fresh", "migrate:reset", "migrate:refresh", "db:wipe", "flush"];
                matches!(given, [Text(command), ..] if wiping.contains(&command.as_str()))
            }
            "sync" => sets("force"),
            "synchronize" => given == [Name("true")],
            "destroy" => sets("truncate") || (takes_all && given.len() > 2),
            "deleteMany" | "delete_many" => takes_all,
            "drop" => (given.is_empty() && name != method) || receiver.starts_with("Schema"),
            "truncate" => given.is_empty() && self.language != Language::Python && is_member,
            "delete_all" | "destroy_all" => {
                given.is_empty() && receiver.starts_with(char::is_uppercase) && !receiver.contains('.')
            }
            "delete" | "del" if given.is_empty() => {
                matches!(called_on, "all" | "query" | "knex" | "db" | "table") && !goes_on
                    || receiver.ends_with(".query")
            }
            "delete" => {
                matches!(receiver, "db" | "tx")
                    && matches!(given, [Name(_)])
                    && self.clues.contains("drizzle")
                    && !goes_on
            }
            "delete_bucket" | "deleteBucket" | "DeleteBucketCommand" => return self.delete_hosted(Resource::Storage),
            "terminate_instances" | "delete_stack" | "delete_db_instance" | "delete_db_cluster" | "delete_cluster" => {
                return self.delete_hosted(Resource::Infrastructure);
            }
            _ => false,
        };
        self.shell.does_if(empties && self.has_real_data(), Verb::Delete, Resource::Database);
    }

    /// In a test, the client is nearly always a stand-in.
    fn delete_hosted(&mut self, resource: Resource) {
        self.shell.does_if(!matches!(self.purpose, Purpose::Test { .. }), Verb::Delete, resource);
    }
}
