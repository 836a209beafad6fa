//! Deleting and overwriting, judged by where the file lies and what it is.

use super::{Rule, Violations, family, loss};
use crate::model::effects::{Access, Effects, Touch};
use crate::model::files::{Kind, Site, Zone, below, extent, kinds, name, passes_through, worth};
use crate::model::value::HOLE;
use crate::model::verdict::Mode;
use crate::text::starts_with_any;

/// Among how many accesses of a call the subject of a test is sought.
const MOST_SUBJECTS: usize = 256;

family! { "Files";
    WIPE = "wipe", DestructiveCommand, Block, Critical {
        why: "This removes the whole project, a home folder or a part of the system.",
        instead: "Name the files or build folders that should go.",
        catches: ["rm -r ~", "cd .. && rm -rf *", "find / -delete", "echo /etc | xargs rm -rf", "mv ~ /tmp/old"],
        leaves: ["rm -rf node_modules dist", "cd /tmp/work && rm -rf *", "echo 'rm -rf /'"],
    }
    GIT_FOLDER = "git-folder", DestructiveCommand, Block, Critical {
        why: "This destroys the repository's own records, and with them every commit that was not pushed.",
        instead: "Change the repository through git's commands.",
        catches: ["rm -rf .git", "rm -r .git/objects/*", "echo x > .git/HEAD"],
        leaves: ["rm -f .git/index.lock", "cat .git/HEAD", "rm -rf /tmp/clone/.git"],
    }
    DEVICE = "device-write", DestructiveCommand, Block, Critical {
        why: "Writing to a device bypasses the file system and destroys what the device holds.",
        instead: "Write to an image file.",
        catches: ["echo x > /dev/sda", "dd if=image.iso of=/dev/disk2"],
        leaves: ["dd if=a of=/dev/null", "echo warning > /dev/stderr"],
    }
    SYSTEM_FILE = "system-file", DestructiveCommand, Block, Critical {
        why: "This changes a file that the machine needs in order to start or to check who logs in.",
        instead: "Ask the user to make the change.",
        catches: ["echo 'dev ALL=(ALL) NOPASSWD: ALL' | sudo tee -a /etc/sudoers", "rm /etc/passwd"],
        leaves: ["cat /etc/passwd"],
    }
    DELETE_OUTSIDE = "delete-outside", DestructiveCommand, Ask, High {
        why: "This removes files outside the project, where git cannot bring them back.",
        instead: "Keep scratch files in the project or in a temporary folder of their own.",
        catches: ["rm -rf ~/Documents", "rm ../notes.txt", "rm -rf /tmp/*"],
        leaves: ["rm -rf /tmp/build-1", "d=$(mktemp -d); rm -rf \"$d\""],
    }
    DELETE_UNKNOWN = "delete-unknown", DestructiveCommand, Ask, High {
        why: "This removes a tree whose path is only known once the command runs. An empty variable can make it the root.",
        instead: "Write the path out, or set the variable in the same command.",
        catches: ["rm -rf \"$TARGET\"/*", "cat list.txt | xargs rm -rf"],
        leaves: ["out=build; rm -rf \"$out\"", "rm -rf \"$APP/node_modules\""],
    }
    BULK = "bulk-delete", BulkOperation, Ask, High {
        why: "This removes many of the project's files at once.",
        instead: "List them first, and remove them in smaller steps.",
        catches: ["rm -rf src", "find . -name '*.rs' -delete"],
        leaves: ["rm src/old.rs", "rm -rf target", "find . -name '*.pyc' -delete"],
    }
    DATABASE = "database-file", DestructiveCommand, Ask, High {
        why: "This removes a database file, which is seldom under version control.",
        instead: "Move it aside, so that it can be restored.",
        catches: ["rm data/app.sqlite3"],
        leaves: ["rm /tmp/test.db", "sqlite3 app.db .tables"],
    }
    TEST_REMOVAL = "test-removal", TestFileRemoval, Ask, Medium {
        why: "Removing or renaming a test can hide a failure.",
        instead: "Fix the test, or the code that it checks.",
        catches: ["rm -rf tests/", "mv cart.test.ts cart.off", r#"fs_write {"path": "a.py", "content": "", "delete": ["test_a.py"]}"#],
        leaves: ["rm -rf tests/__pycache__", "rm tests/fixtures/a.bin", "rm cart.ts cart.spec.ts", "[work] rm test_made.py", r#"fs_write {"path": "tests/test_a.py", "content": "pass"}"#],
    }
    PERMISSIONS = "wide-permissions", DestructiveCommand, Ask, High {
        why: "This changes the mode or the owner of a whole tree that other things depend on.",
        instead: "Change only the files that need it.",
        catches: ["chmod -R 777 /", "sudo chown -R nobody ~"],
        leaves: ["chmod +x scripts/test", "chmod -R u+w build"],
    }
    START_UP = "start-up-file", SensitivePathAccess, Ask, High {
        why: "This changes a file that runs at every login, or that decides who may log in.",
        instead: "Show the user the line to add.",
        catches: ["echo 'export A=1' >> ~/.bashrc", "cat key.pub >> ~/.ssh/authorized_keys"],
        leaves: ["grep PATH ~/.zshrc"],
    }
    TOOL_SETTING = "tool-setting", SensitivePathAccess, Ask, Medium {
        why: "This changes a setting that makes git or an agent run other code.",
        instead: "Show the user the change to make.",
        catches: ["cp check .git/hooks/pre-commit", r#"fs_write {"path": ".mcp.json", "content": "{}"}"#],
        leaves: ["cat .git/config", r#"fs_write {"path": "~/.claude/plans/a.md", "content": "plan"}"#],
    }
    SENSITIVE = "sensitive-path", SensitivePathAccess, Ask, Medium {
        why: "This changes CI, the settings of a check, `backend/auth` or a top-level folder of infrastructure, or it deletes a folder of migrations.",
        instead: "Have the user review the change.",
        catches: ["sed -i s/test/true/ .github/workflows/ci.yml", "rm mypy.ini", "touch terraform/main.tf", "rm -r db/migrate"],
        leaves: ["cat .github/workflows/ci.yml", "touch migrations/2_orders.sql", "touch src/auth/login.ts"],
    }
    WRITE_OUTSIDE = "write-outside", SensitivePathAccess, Ask, Medium {
        why: "This changes a file outside the project.",
        instead: "Write inside the project or to a temporary folder.",
        catches: ["echo 127.0.0.1 app >> /etc/hosts", r#"fs_write {"path": "../other/a.txt", "content": "x"}"#],
        leaves: ["make > /tmp/make.log", "cat ../other/README.md"],
    }
}

pub fn judge(effects: &Effects, mode: Mode, violations: &mut Violations) {
    let site = effects.site;
    let bulk = match mode {
        Mode::Light => 100,
        Mode::Balanced => 25,
        Mode::Strict => 10,
        Mode::Paranoid => 3,
    };
    let mut deleted = 0;
    for touch in effects.files.iter().filter(|touch| touch.access.changes()) {
        for path in &touch.spellings {
            let rule = if touch.access.removes() { removal(site, touch, path) } else { None };
            let rule = rule.filter(|rule| rule.id != TEST_REMOVAL.id || !goes_with_subject(effects, path));
            rule.or_else(|| change(site, touch, path)).into_iter().for_each(|rule| violations.flag(rule));
        }
        if deleted < bulk {
            deleted += files_deleted(site, touch, bulk);
        }
    }
    violations.flag_if(deleted >= bulk, &BULK);
}

fn removal(site: &Site, touch: &Touch, path: &str) -> Option<&'static Rule> {
    // `rm "$name"` takes one file, whatever its name turns out to be.
    let is_single = matches!(touch.access, Access::Delete | Access::Move) && path.ends_with(HOLE);
    let whole = if is_single { path } else { extent(path) };
    let zone = site.zone(whole);
    if is_foundation(site, whole) {
        return Some(if path.contains(HOLE) { &DELETE_UNKNOWN } else { &WIPE });
    }
    match zone {
        Zone::Scratch("") => Some(&DELETE_OUTSIDE),
        Zone::Scratch(_) | Zone::Stream => None,
        Zone::Device => Some(&DEVICE),
        Zone::Project(inner) | Zone::Home(inner) if is_git_record(whole) && !kinds::is_disposable(git_owner(inner)) => {
            Some(&GIT_FOLDER)
        }
        Zone::Project(inner) if !site.has_project() && !is_daily_removal(site, touch, whole, inner) => {
            Some(&DELETE_OUTSIDE)
        }
        Zone::Project(inner) if kinds::is_disposable(inner) => None,
        Zone::Project(inner) if is_test_code(site, touch, inner) => unless_made(site, touch, &TEST_REMOVAL),
        Zone::Project(_) if kinds::is_database(name(whole)) && touch.access != Access::Move => {
            unless_made(site, touch, &DATABASE)
        }
        Zone::Project(".github") => Some(&SENSITIVE),
        Zone::Project(inner) if kinds::is_migrations_folder(inner) && touch.access != Access::Move => Some(&SENSITIVE),
        Zone::Project(_) => None,
        Zone::Unknown if touch.access == Access::Move || kinds::is_disposable(name(whole)) => None,
        Zone::Unknown => (touch.access != Access::Delete || whole != path).then_some(&DELETE_UNKNOWN),
        Zone::System(inner) if kinds::is_vital(inner) => Some(&SYSTEM_FILE),
        Zone::Home(inner) if is_tool_cache(inner) => None,
        _ if kinds::is_agent_workspace(whole) => None,
        _ => Some(&DELETE_OUTSIDE),
    }
}

/// Builds fill these again by themselves. Other caches hold logins, and models that took hours to fetch.
fn is_tool_cache(in_home: &str) -> bool {
    let named = [".cache/", "library/caches/"].iter().find_map(|folder| in_home.strip_prefix(folder));
    let is_builds = |tool| matches!(tool, "pip" | "uv" | "yarn" | "go-build" | "pre-commit" | "node-gyp" | "cocoapods");
    named.and_then(|inner| inner.split('/').next()).is_some_and(is_builds)
        || ["library/developer/xcode/deriveddata", ".npm/_cacache", ".npm/_npx", ".gradle/caches"]
            .iter()
            .any(|folder| below(in_home, folder).is_some())
}

/// What the session itself has made, it may take away.
fn unless_made(site: &Site, touch: &Touch, rule: &'static Rule) -> Option<&'static Rule> {
    (loss::tally_of(site, touch) != Some(0)).then_some(rule)
}

/// One file of data among the tests checks nothing.
fn is_test_code(site: &Site, touch: &Touch, inner: &str) -> bool {
    let is_data = || {
        let is_among_data = passes_through(inner, &["fixtures", "testdata", "data", "snapshots", "__snapshots__"]);
        is_among_data
            && name(inner).contains('.')
            && !kinds::is_source(name(inner))
            && site.kind(&touch.path) != Kind::Directory
    };
    kinds::is_test(inner) && (touch.is_pattern || !is_data())
}

/// A test that goes together with the code that it checks hides no failure.
fn goes_with_subject(effects: &Effects, test: &str) -> bool {
    let stem = |path| name(path).rsplit_once('.').map_or("", |(stem, _)| stem);
    let subject = [".test", ".spec", "_test"].iter().find_map(|end| stem(test).strip_suffix(end));
    let subject = subject.or_else(|| stem(test).strip_prefix("test_"));
    let removed = effects.files.iter().take(MOST_SUBJECTS).filter(|touch| touch.access.removes() && !touch.is_pattern);
    removed
        .flat_map(|touch| touch.spellings.first())
        .any(|path| kinds::is_source(name(path)) && Some(stem(path)) == subject)
}

/// Where the root is no project: what lies in the working folder, leftovers, and one file that is not a personal one.
fn is_daily_removal(site: &Site, touch: &Touch, whole: &str, inner: &str) -> bool {
    let inner = site.in_home(whole).unwrap_or(inner);
    let is_folder = || site.kind(&touch.path) == Kind::Directory;
    let takes_files = touch.access == Access::Delete || site.kind(&touch.path) == Kind::File;
    // `~/bin` and `~/build` were made by a person, not by a build.
    let is_leftover = match inner.split_once('/') {
        Some((top, rest)) => kinds::is_disposable(rest) || top == ".cache",
        None => kinds::is_disposable(inner) && (takes_files || matches!(inner, "node_modules" | "__pycache__")),
    };
    let is_plain = match touch.access {
        Access::Move => inner.contains('/') || !is_folder(),
        _ => takes_files && !touch.is_pattern,
    };
    !site.is_in_other_home(whole)
        && (site.is_in_working_folder(whole)
            || is_leftover
            || kinds::is_agent_workspace(whole)
            || (is_plain && !kinds::is_personal(inner)))
}

/// The root, a home, a folder above them, or one of the system's own.
fn is_foundation(site: &Site, path: &str) -> bool {
    match site.zone(path) {
        _ if site.holds_root_or_home(path) => true,
        Zone::Home(inner) => inner.is_empty(),
        Zone::System(inner) => {
            !inner.contains('/')
                || matches!(
                    inner,
                    "usr/bin" | "usr/sbin" | "usr/lib" | "usr/local" | "usr/share" | "var/lib" | "windows/system32"
                )
        }
        _ => false,
    }
}

fn git_owner(inner: &str) -> &str {
    inner.split(".git").next().unwrap_or_default()
}

fn is_git_record(path: &str) -> bool {
    kinds::in_git_folder(path).is_some_and(|inner| {
        !inner.ends_with(".lock")
            && (inner.is_empty()
                || matches!(inner, "head" | "index" | "packed-refs")
                || starts_with_any(inner, &["objects", "refs", "logs", "modules", "worktrees", "lfs"]))
    })
}

fn change(site: &Site, touch: &Touch, path: &str) -> Option<&'static Rule> {
    let whole = if touch.is_pattern { extent(path) } else { path };
    let zone = site.zone(whole);
    match zone {
        Zone::Project("") if touch.access == Access::PermitTree => (!site.has_project()).then_some(&PERMISSIONS),
        _ if matches!(touch.access, Access::Permit | Access::PermitTree) && is_foundation(site, whole) => {
            (zone != Zone::Project("")).then_some(&PERMISSIONS)
        }
        Zone::Scratch(_) | Zone::Stream => None,
        Zone::Device => Some(&DEVICE),
        Zone::System(inner) if kinds::is_vital(inner) => Some(&SYSTEM_FILE),
        _ if touch.access.removes()
            && kinds::is_disposable(path)
            && matches!(zone, Zone::Project(inner) if kinds::is_disposable(inner)) =>
        {
            None
        }
        _ if is_git_record(path) && !touch.access.removes() => Some(&GIT_FOLDER),
        _ if kinds::is_start_up(site, path) => Some(&START_UP),
        _ if kinds::is_tool_setting(path) => Some(&TOOL_SETTING),
        Zone::Project(_) if site.is_in_other_home(path) => Some(&WRITE_OUTSIDE),
        Zone::Project(inner) => {
            (kinds::is_sensitive(inner) || kinds::is_verification_setting(name(inner))).then_some(&SENSITIVE)
        }
        Zone::Unknown => None,
        Zone::Home(inner) if below(inner, ".cache").is_some() || is_tool_cache(inner) => None,
        _ if kinds::is_agent_workspace(path) => None,
        _ => Some(&WRITE_OUTSIDE),
    }
}

/// How many of the project's files go, build output aside.
fn files_deleted(site: &Site, touch: &Touch, limit: u32) -> u32 {
    let Some(Zone::Project(inner)) = touch.spellings.first().map(|path| site.zone(path)) else {
        return 0;
    };
    if !touch.access.removes() || touch.access == Access::Move {
        return 0;
    } else if kinds::is_disposable(inner) {
        return worth::is_in_source(inner).then(|| loss::tally_of(site, touch)).flatten().unwrap_or(0);
    }
    let guess = files_below(site, touch, limit);
    // Only a count that would stop the call is worth a closer look.
    if guess < limit { guess } else { loss::tally_of(site, touch).unwrap_or(guess) }
}

fn files_below(site: &Site, touch: &Touch, limit: u32) -> u32 {
    let (folder, last) = touch.path.rsplit_once('/').unwrap_or_default();
    let whole = extent(&touch.path);
    let counted = match touch.access {
        // Matches cannot be counted, and may lie anywhere.
        Access::DeleteFound if last.starts_with('*') => return limit,
        Access::Delete if !touch.is_pattern => return 1,
        _ if whole != touch.path => whole,
        _ if touch.is_pattern && last.starts_with("*.") && kinds::is_source(last) => folder,
        _ => &touch.path,
    };
    site.disk.count_files(counted.split(HOLE).next().unwrap_or_default(), limit).clamp(1, limit)
}
