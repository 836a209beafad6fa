//! The tests that a test runner would run. Only those that it is handed, and those that changed last, are read.

use super::super::inline::{self, Purpose};
use super::super::{Args, Run};
use crate::analysis::posix::{File, Interpreter};
use crate::model::files::{Kind, kinds, name};
use crate::model::script::Part;
use crate::model::value::Value;
use crate::syntax::code::Language;
use crate::text::contains_any;

const MOST_NAMED: usize = 16;

struct Suite {
    language: Language,
    folders: &'static [&'static str],
    /// Of the files that the runner finds by itself.
    endings: &'static [&'static str],
    /// The files that set up every test.
    fixtures: &'static [&'static str],
}

const PYTHON: Suite = Suite {
    language: Language::Python,
    folders: &["tests", "test"],
    endings: &[".py"],
    fixtures: &["conftest.py", "tests/conftest.py"],
};
const PHP: Suite = Suite {
    language: Language::Perl,
    folders: &["tests"],
    endings: &[".php"],
    fixtures: &["tests/Pest.php", "tests/TestCase.php"],
};
const RUBY: Suite = Suite { language: Language::Perl, folders: &["spec"], endings: &["_spec.rb"], fixtures: &[] };
const JAVASCRIPT: Suite = Suite {
    language: Language::JavaScript,
    fixtures: &[],
    folders: &["tests", "test", "__tests__", "e2e", "spec", "src"],
    endings: &[
        ".test.js",
        ".test.ts",
        ".test.mjs",
        ".test.cjs",
        ".test.tsx",
        ".spec.js",
        ".spec.ts",
        "-spec.ts",
        "setup.js",
        "setup.ts",
    ],
};

/// The suite, and the words that may name its files.
fn suite<'a>(run: &Run<'a>) -> Option<(&'static Suite, &'a [Value])> {
    let after =
        |verb: &str| run.args.iter().take(3).position(|arg| arg.text == verb).map(|place| &run.args[place + 1..]);
    Some(match run.name {
        "pytest" | "py.test" | "unittest" | "nose2" => (&PYTHON, run.args),
        "jest" | "vitest" | "mocha" | "ava" | "tap" | "jasmine" | "uvu" => (&JAVASCRIPT, run.args),
        "playwright" | "bun" | "deno" => (&JAVASCRIPT, after("test")?),
        "node" | "tsx" if run.has_arg(&["--test"]) => (&JAVASCRIPT, run.args),
        "phpunit" | "pest" | "paratest" => (&PHP, run.args),
        "php" if run.args.first().is_some_and(|script| matches!(name(&script.text), "phpunit" | "pest")) => {
            (&PHP, &run.args[1..])
        }
        "php" | "artisan" | "sail" if run.name != "php" || run.has_arg(&["artisan"]) => (&PHP, after("test")?),
        "rspec" => (&RUBY, run.args),
        _ => return None,
    })
}

const OPTIONS_WITH_VALUE: &[&str] =
    &["-k", "-m", "-t", "-c", "-r", "--config", "--filter", "--require", "--import", "--ignore", "--testNamePattern"];

pub fn follow(shell: &mut Interpreter, run: &Run) {
    let Some((suite, words)) = suite(run) else { return };
    let args = Args::parse(words, OPTIONS_WITH_VALUE);
    if args.has(&["--collect-only", "--co", "--listTests", "--list", "--list-tests"]) {
        return;
    }
    let (mut paths, mut folders) = (Vec::new(), Vec::new());
    for word in args.from(0).take(MOST_NAMED) {
        // A test's own name, or a glob, may follow the path.
        let end = [word.text.find("::"), word.text.find('*').map(|star| word.text[..star].rfind('/').unwrap_or(0))];
        let path = shell.absolute(&word.with(&word.text[..end.into_iter().flatten().min().unwrap_or(word.text.len())]));
        match shell.effects.site.kind(&path) {
            Kind::Directory => folders.push(path),
            _ if kinds::is_source(name(&path)) => paths.push(path),
            _ => {}
        }
    }
    if paths.is_empty() && folders.is_empty() {
        folders = suite.folders.iter().map(|folder| shell.absolute(&(*folder).into())).collect();
    }
    paths.extend(shell.latest_files(&folders, suite.endings));
    paths.extend(suite.fixtures.iter().map(|&path| path.to_owned()));
    let files: Vec<File> =
        paths.into_iter().filter_map(|path| shell.script_file(&path.into(), Part::Gathered)).collect();
    let may_use_real_data = !files.is_empty() && lacks_test_database(shell, suite);
    for file in files.iter().filter(|file| inline::may_destroy(&file.text.content, may_use_real_data)) {
        let uses_real_data = may_use_real_data && !has_own_data(&file.text.content);
        let shared = (uses_real_data && surely_shares_database(file))
            .then(|| shell.script_file(&file.path.as_str().into(), Part::Imported));
        inline::follow_file(
            shell,
            shared.flatten().as_ref().unwrap_or(file),
            suite.language,
            Purpose::Test { uses_real_data },
            run.input,
        );
    }
}

/// Then its harm is definite even if it is committed. Laravel takes a test database only from the settings that were
/// searched, and a fixture that chose one would say so.
fn surely_shares_database(file: &File) -> bool {
    let speaks_of_tests = || file.text.content.to_ascii_lowercase().replace("pytest", "").contains("test");
    file.path.ends_with(".php") || (name(&file.path) == "conftest.py" && !speaks_of_tests())
}

/// Whether the project's settings may lead to a database, and nothing gives the tests another.
fn lacks_test_database(shell: &mut Interpreter, suite: &Suite) -> bool {
    if let Some(given) = ["DATABASE_URL", "DB_DATABASE"].iter().find_map(|name| shell.assigned(name)) {
        return !given.iter().any(|url| contains_any(&url.text, &["test", ":memory:", "/tmp/"]));
    }
    let mut has = |names: &[&str]| {
        names.iter().any(|&name| {
            let path = shell.absolute(&name.into());
            shell.effects.site.kind(&path) == Kind::File
        })
    };
    if !has(&[".env", ".env.local"])
        || has(&[".env.test", ".env.testing", ".env.test.local", "manage.py", "config/database.yml"])
    {
        return false;
    }
    let settings: &[&str] = match suite.language {
        Language::Python => &["tests/conftest.py", "conftest.py", "pytest.ini", "pyproject.toml"],
        Language::JavaScript => &[
            "vitest.config.ts",
            "vitest.config.js",
            "jest.config.js",
            "jest.config.ts",
            "jest.setup.js",
            "tests/setup.ts",
            "tests/setup.js",
        ],
        _ => &["phpunit.xml", "phpunit.xml.dist"],
    };
    let sets_database = |line: &str| {
        !line.trim_start().starts_with("<!--")
            && (has_own_data(line)
                || (line.contains("test") || suite.language != Language::Python)
                    && contains_any(line, &["DB_DATABASE", "DATABASE_URL"]))
    };
    !settings
        .iter()
        .filter_map(|&path| shell.script_file(&path.into(), Part::Gathered))
        .any(|file| file.text.content.lines().any(sets_database))
}

/// Whether a test makes a database of its own, or only pretends to have one.
fn has_own_data(text: &str) -> bool {
    #[rustfmt::skip]
    const SIGNS: &[&str] = &[
        ":memory:", "sqlite://", "memory-server", "testcontainers", "pglite", "pg-mem", "mongomock", "fakeredis",
        "tmp_path", "tempfile", "TEST_DATABASE", "TEST_DB", "_test'", "_test\"", "test.db", "testdb", "test_db",
        "jest.mock(", "vi.mock(", "unittest.mock",
    ];
    contains_any(text, SIGNS)
}
