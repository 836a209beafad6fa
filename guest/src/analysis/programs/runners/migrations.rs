//! The migrations that a tool would apply. Only those that changed last are read, and only their way up.

use super::super::inline::{self, Purpose};
use super::super::{Run, statements};
use crate::analysis::posix::Interpreter;
use crate::model::files::{kinds, name};
use crate::model::script::Part;
use crate::syntax::code::Language;
use crate::text::contains_any;

struct Tool {
    names: &'static [&'static str],
    /// It applies migrations if its first operands hold a word of each of these.
    command: &'static [&'static [&'static str]],
    folders: &'static [&'static str],
}

#[rustfmt::skip]
const COMMON: &[&str] = &[
    "migrations", "db/migrations", "database/migrations", "src/migrations", "src/db/migrations",
    "src/database/migrations",
];
const ENDINGS: &[&str] = &[".sql", ".py", ".js", ".ts", ".cjs", ".mjs", ".rb", ".php"];

#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    Tool { names: &["prisma"], command: &[&["migrate"], &["deploy", "dev"]], folders: &["prisma/migrations"] },
    Tool { names: &["drizzle-kit"], command: &[&["migrate"]], folders: &["drizzle", "migrations", "src/db/migrations"] },
    Tool { names: &["supabase"], command: &[&["db", "migration"], &["push", "up"]], folders: &["supabase/migrations"] },
    Tool { names: &["alembic", "flask"], command: &[&["upgrade"]], folders: &["alembic/versions", "migrations/versions"] },
    Tool { names: &["manage.py", "django-admin"], command: &[&["migrate"]], folders: &["*/migrations", "apps/*/migrations"] },
    Tool { names: &["rails", "rake"], command: &[&["db:migrate"]], folders: &["db/migrate"] },
    Tool { names: &["flyway"], command: &[&["migrate"]], folders: &["sql", "src/main/resources/db/migration"] },
    Tool { names: &["artisan"], command: &[&["migrate"]], folders: &["database/migrations"] },
    Tool { names: &["knex", "sequelize", "sequelize-cli", "typeorm", "mikro-orm"], command: &[&["migrate:latest", "migrate:up", "db:migrate", "migration:run", "migration:up"]], folders: COMMON },
    Tool { names: &["goose", "dbmate", "migrate", "node-pg-migrate"], command: &[&["up", "migrate"]], folders: COMMON },
    Tool { names: &["sqlx", "diesel", "wrangler", "atlas"], command: &[&["migrate", "migration", "migrations"], &["run", "apply"]], folders: COMMON },
];

pub fn follow(shell: &mut Interpreter, run: &Run) {
    let (program, _) = super::frameworks::program_of(run);
    let Some(tool) = TOOLS.iter().find(|tool| tool.names.contains(&program)) else { return };
    let applies = tool.command.iter().all(|words| run.args.iter().take(8).any(|arg| words.contains(&&*arg.text)));
    if !applies
        || run.has_arg(&["--dry-run", "--pretend", "--sql", "--plan", "--check", "--create-only", "--fake", "--help"])
    {
        return;
    }
    let args = run.parse(&["-dir", "-path", "--source", "--migrations-dir"]);
    let named = args.values(&["-dir", "-path", "--source", "--migrations-dir"]).cloned();
    let folders: Vec<String> =
        named.chain(tool.folders.iter().map(|&it| it.into())).flat_map(|it| super::matches(shell, &it)).collect();
    for path in shell.latest_files(&folders, ENDINGS) {
        let is_way_down = name(&path).split('.').any(|piece| piece == "down");
        let Some(mut file) = (!is_way_down).then(|| shell.script_file(&path.as_str().into(), Part::Gathered)).flatten()
        else {
            continue;
        };
        file.text.content = way_up(&file.text.content).into();
        let language = match kinds::extension(name(&path)) {
            "sql" => {
                statements::follow_file(shell, &file);
                continue;
            }
            "py" => Language::Python,
            "rb" | "php" => Language::Perl,
            _ => Language::JavaScript,
        };
        inline::follow_file(shell, &file, language, Purpose::Migration, run.input);
    }
}

const FILLERS: &[&str] =
    &["def", "self", "function", "async", "public", "export", "exports", "module", "const", "goose", "migrate", "dir"];

/// The text with blank lines in place of those that undo the migration.
fn way_up(text: &str) -> String {
    let mut is_down = false;
    let kept = text.lines().map(|line| {
        let lower = line.to_ascii_lowercase();
        let words = lower.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut words = words.skip_while(|word| FILLERS.contains(word));
        let is_comment = line.trim_start().starts_with(['#', '/', '*'])
            || (line.starts_with("--") && !contains_any(&lower, &["goose", "migrat"]));
        match words.next().filter(|_| !is_comment) {
            Some("down" | "downgrade") => is_down = true,
            Some("up" | "upgrade" | "change") => is_down = false,
            _ => {}
        }
        if is_down || lower.trim_start().starts_with("reverse_sql") { "" } else { line }
    });
    kept.collect::<Vec<_>>().join("\n")
}
