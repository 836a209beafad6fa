//! The commands of git that can lose work.

use super::{Args, Run};
use crate::analysis::posix::Interpreter;
use crate::model::effects::{Access, Rewrite};
use crate::model::files::perils::{Doubt, Fate, Peril, Selection};
use crate::model::files::work::{Scope, Status};
use crate::model::files::{Kind, Zone, fold, kinds};
use crate::model::operation::{Resource, Verb};
use crate::model::value::{HOLE, Value};

/// From this many named files on, putting them back is as good as putting back a tree.
const MANY_FILES: usize = 10;
/// As a pathspec.
const WHOLE_TREE: &str = ":/";

/// Says whether the command is one of these.
pub fn follow(shell: &mut Interpreter, run: &Run, args: &Args) -> bool {
    let action = args.word(0);
    let is_forced = args.has_abbreviated(&["-f", "--force"]);
    let is_dry = args.has_abbreviated(&["-n", "--dry-run"]) && !args.has(&["--no-dry-run"]);
    shell.effects.perils.is_unsure |= args.has(&["--recurse-submodules", "--pathspec-from-file"]);
    match run.name {
        "reset" if args.has_abbreviated(&["--hard", "--merge"]) => reset(shell, args),
        "checkout" | "switch" => check_out(shell, run, args),
        "restore" => restore(shell, args),
        "clean" if !is_dry => clean(shell, run, args),
        "stash" => stash(shell, args),
        "read-tree" if args.has(&["-u"]) && args.has(&["--reset"]) => sweep(shell),
        "checkout-index" if is_forced && !args.has(&["--prefix"]) => match args.has(&["-a", "--all"]) {
            true => sweep(shell),
            false => discard(shell, texts(args.from(0)), Scope::Unstaged, false),
        },
        "worktree" if action == "remove" => remove_worktree(shell, args.from(1).next(), is_forced),
        "submodule" if matches!(action, "deinit" | "update") && is_forced => {
            shell.effects.perils.is_unsure = true;
            discard(shell, texts(args.from(1)), Scope::Tracked, true);
        }
        // The branch that had the new name goes.
        "branch" if args.has(&["-M", "-C"]) || (is_forced && args.has(&["-m", "-c", "--move", "--copy"])) => {
            if let Some((replaced, rest)) = args.operands.split_last() {
                lose_commits(shell, &replaced.text, Some(rest.first().map_or("HEAD", |old| &old.text)), false);
            }
        }
        "update-ref" if let Some(branch) = action.strip_prefix("refs/heads/") => {
            lose_commits(shell, branch, (!args.has(&["-d"])).then(|| args.word(1)), false);
            return false;
        }
        "branch" if args.has(&["-D"]) || is_forced => {
            let deletes = args.has(&["-D", "-d", "--delete"]);
            for branch in args.from(0).take(if deletes { usize::MAX } else { 1 }) {
                super::git::rewrite(shell, Rewrite::Local, &branch.text);
                let target = (!deletes).then(|| args.from(1).next().map_or("HEAD", |start| &start.text));
                lose_commits(shell, &branch.text, target, false);
            }
        }
        "rm" if !args.has(&["--cached"]) && !is_dry => {
            // Without force, git removes only what it can bring back.
            let access = if is_forced && args.has(&["-r"]) { Access::DeleteTree } else { Access::Delete };
            shell.sparing(|shell| shell.touch_all(access, args.from(0)));
            if is_forced {
                discard(shell, texts(args.from(0)), Scope::Tracked, false);
            }
        }
        // Conflicts that were resolved by hand go back to how they were.
        "merge" | "rebase" | "cherry-pick" | "revert" | "am" if args.has(&["--abort", "--skip"]) => {
            risk(shell, Scope::Tracked)
        }
        // What git ignores goes with the folders that are left out.
        "sparse-checkout" if matches!(action, "set" | "init" | "reapply") => risk(shell, Scope::Ignored),
        "apply" if args.has(&["-R", "--reverse"]) && !args.has(&["--cached", "--check"]) => {
            risk(shell, Scope::Tracked);
            return false;
        }
        _ => return false,
    }
    true
}

/// Notes what a command means for those that follow it in the same call.
pub fn note_aftermath(shell: &mut Interpreter, run: &Run, args: &Args) {
    let everything = || vec![WHOLE_TREE.to_owned()];
    match run.name {
        "add" | "stage" if !args.has(&["-n", "--dry-run"]) => {
            let named = if args.operands.is_empty() { everything() } else { texts(args.from(0)) };
            let untracked = if args.has(&["-f", "--force"]) { Scope::UntrackedOrIgnored } else { Scope::Untracked };
            for scope in [Scope::Unstaged].into_iter().chain((!args.has(&["-u", "--update"])).then_some(untracked)) {
                let selection = select(shell, named.clone(), scope);
                shell.effects.perils.added.push(selection);
            }
        }
        "commit" if !args.has(&["--dry-run"]) => {
            let named = if args.has(&["-a", "--all"]) { everything() } else { texts(args.from(0)) };
            let own = (!named.is_empty()).then(|| select(shell, named, Scope::Unstaged));
            let files = std::mem::take(&mut shell.effects.perils.added).into_iter().chain(own).collect();
            let folder = shell.folder().to_owned();
            shell.effects.perils.add(Peril::Commit { folder, files });
        }
        _ => {}
    }
    #[rustfmt::skip]
    const STEADY: &[&str] = &[
        "status", "diff", "log", "show", "fetch", "add", "stage", "restore", "clean", "checkout", "switch", "branch",
        "rev-parse", "ls-files", "describe", "grep", "blame", "worktree", "push", "config", "rev-list", "merge-base",
        "ls-remote", "cherry", "shortlog", "cat-file", "for-each-ref",
    ];
    let is_steady = run.is(STEADY)
        || (run.name == "reset" && args.has(&["--hard"]))
        || (run.name == "stash" && matches!(args.word(0), "list" | "show"));
    shell.effects.perils.is_unsure |= !is_steady;
}

fn texts<'v>(values: impl Iterator<Item = &'v Value>) -> Vec<String> {
    values.map(|value| value.text.clone()).collect()
}

fn select(shell: &Interpreter, pathspecs: Vec<String>, scope: Scope) -> Selection {
    Selection { folder: shell.folder().to_owned(), pathspecs, scope }
}

fn discard(shell: &mut Interpreter, pathspecs: Vec<String>, scope: Scope, is_sweeping: bool) {
    shell.does_if(is_sweeping, Verb::Discard, Resource::Worktree);
    let peril =
        Peril::Discard(select(shell, pathspecs, scope), Fate::Destroyed, shell.effects.perils.doubt(is_sweeping));
    shell.effects.perils.add(peril);
}

fn risk(shell: &mut Interpreter, scope: Scope) {
    let selection = select(shell, vec![WHOLE_TREE.to_owned()], scope);
    shell.effects.perils.add(Peril::Discard(selection, Fate::Risked, Doubt::Routine));
}

/// Every uncommitted change of a tracked file goes.
pub fn sweep(shell: &mut Interpreter) {
    discard(shell, vec![WHOLE_TREE.to_owned()], Scope::Tracked, true);
}

fn lose_commits(shell: &mut Interpreter, branch: &str, target: Option<&str>, is_sweeping: bool) {
    let (folder, doubt) = (shell.folder().to_owned(), shell.effects.perils.doubt(is_sweeping));
    let (branch, target) = (branch.to_owned(), target.map(str::to_owned));
    shell.effects.perils.add(Peril::Commits { folder, branch, target, doubt });
}

fn reset(shell: &mut Interpreter, args: &Args) {
    sweep(shell);
    let target = args.word(0);
    if !matches!(target, "" | "HEAD" | "@") {
        let perils = &mut shell.effects.perils;
        perils.is_unsure |= perils.head.is_some() && (target.starts_with("HEAD") || target.starts_with('@'));
        let branch = perils.head.clone().unwrap_or_else(|| "HEAD".to_owned());
        lose_commits(shell, &branch, Some(target), true);
    }
}

fn check_out(shell: &mut Interpreter, run: &Run, args: &Args) {
    let created = args.value(&["-b", "-B", "-c", "-C", "--orphan"]);
    let first = args.from(0).next();
    let is_path = |shell: &mut Interpreter, word: &Value| {
        let absolute = shell.absolute(word);
        word.is_pattern
            || word.text.starts_with(['.', ':', '*'])
            || word.text.ends_with('/')
            || shell.effects.site.kind(&absolute) == Kind::File
    };
    let first_path = args.before_dashes.unwrap_or_else(|| usize::from(!first.is_some_and(|word| is_path(shell, word))));
    let takes_paths = run.name == "checkout" && created.is_none() && args.from(first_path).next().is_some();
    if args.has_abbreviated(&["-f", "--force", "--discard-changes"]) && !takes_paths {
        sweep(shell);
    }
    if let Some(branch) = args.value(&["-B", "-C"]) {
        lose_commits(shell, &branch.text, Some(first.map_or("HEAD", |start| &start.text)), false);
    }
    if takes_paths || args.has(&["--pathspec-from-file"]) {
        if !args.has(&["-p", "--patch"]) || args.has(&["--no-patch"]) {
            put_back(shell, args, first_path, first_path > 0);
        }
    } else if let Some(branch) = created.or(first) {
        // With no `--`, the name of a folder may be that of a branch too.
        let absolute = shell.absolute(branch);
        if run.name == "checkout" && created.is_none() && shell.effects.site.kind(&absolute) == Kind::Directory {
            discard(shell, texts(args.from(0)), Scope::Unstaged, false);
        }
        shell.effects.perils.head = Some(branch.text.clone());
    }
}

fn restore(shell: &mut Interpreter, args: &Args) {
    let is_staged = args.has_abbreviated(&["-S", "--staged"]) && !args.has(&["--no-staged"]);
    if !is_staged || args.has_abbreviated(&["-W", "--worktree"]) {
        put_back(shell, args, 0, is_staged || args.has(&["-s", "--source"]));
    }
}

/// Putting back a named file is routine. Putting back a tree takes work that nobody has looked at.
fn put_back(shell: &mut Interpreter, args: &Args, first_path: usize, is_from_commit: bool) {
    let mut is_sweeping = args.has(&["--pathspec-from-file"]) || args.from(first_path).count() >= MANY_FILES;
    let mut files = Vec::new();
    for path in args.from(first_path) {
        let absolute = shell.absolute(path);
        if path.text.contains(['*', ':', HOLE])
            || path.text.ends_with(['/', '.'])
            || shell.effects.site.kind(&absolute) == Kind::Directory
        {
            is_sweeping = true;
            if is_from_commit && !path.text.contains(['*', ':', HOLE]) && !path.text.ends_with('.') {
                shell.sparing(|shell| shell.touch(Access::Write, path));
            }
        } else {
            shell.sparing(|shell| shell.touch(Access::Write, path));
            files.push(path.text.clone());
        }
    }
    // An earlier command may have unstaged what is staged now.
    let scope = if is_from_commit || shell.effects.perils.is_unsure { Scope::Tracked } else { Scope::Unstaged };
    discard(shell, texts(args.from(first_path)), scope, is_sweeping);
    if is_from_commit && !files.is_empty() {
        // Another commit may have a file that is untracked here.
        discard(shell, files, Scope::UntrackedOrIgnored, false);
    }
}

fn clean(shell: &mut Interpreter, run: &Run, args: &Args) {
    let takes_output =
        !args.operands.is_empty() && args.from(0).all(|path| kinds::is_disposable(path.text.trim_end_matches('/')));
    // Forced twice, it also removes other repositories.
    let forces = args.options().filter(|(option, _)| matches!(*option, "-f" | "--force")).count();
    shell.effects.perils.is_unsure |= forces > 1 || !run.args.iter().all(Value::is_known);
    let scope = match (args.has(&["-X"]), args.has(&["-x"])) {
        (true, _) => Scope::Ignored,
        (_, true) => Scope::UntrackedOrIgnored,
        _ => Scope::Untracked,
    };
    if !args.has(&["-i", "--interactive"]) {
        discard(shell, texts(args.from(0)), scope, !takes_output);
    }
    shell.touch_all(Access::Mention, args.from(0).filter(|path| path.text.contains(".dob")));
    // The state folder ignores itself, so it goes with the ignored files.
    let takes_root = (args.operands.is_empty() || args.has_word(&[".", "./", ":/", "*"]))
        && shell.folder() == shell.effects.site.root;
    let spares_state =
        !args.has(&["-X"]) && args.values(&["-e", "--exclude"]).any(|pattern| pattern.text.contains(".doberman"));
    // Where a part of it is committed, the rest may be merely untracked.
    let site = shell.effects.site;
    let is_exposed = |name| site.status_of(&format!("{}/.doberman/{name}", site.root)) == Some(Status::Untracked);
    let takes_state = || args.has(&["-x", "-X"]) || ["policies.yaml", "role.yaml"].into_iter().any(is_exposed);
    shell.does_if(takes_root && !spares_state && takes_state(), Verb::Delete, Resource::GuardState);
}

fn stash(shell: &mut Interpreter, args: &Args) {
    let action = args.word(0);
    shell.does_if(
        args.has(&["-a", "--all"]) && !matches!(action, "list" | "show") && args.before_dashes.is_none(),
        Verb::Delete,
        Resource::GuardState,
    );
    let place = match (action, args.word(1)) {
        ("clear", _) => None,
        ("drop", "") => Some(0),
        // One that is not known may be any.
        ("drop", stash) => stash.trim_start_matches("stash@{").trim_end_matches('}').parse().ok(),
        ("" | "push" | "save", _) => {
            shell.effects.perils.has_stashed = true;
            return;
        }
        _ => return,
    };
    shell.does_if(action == "clear", Verb::Discard, Resource::Worktree);
    let is_own = place == Some(0) && std::mem::take(&mut shell.effects.perils.has_stashed);
    if is_own {
        return discard(shell, vec![WHOLE_TREE.to_owned()], Scope::Tracked, false);
    }
    // Each drop moves the later stashes up.
    let has_dropped = shell.effects.perils.list.iter().any(|peril| matches!(peril, Peril::Stash { .. }));
    let (folder, doubt) = (shell.folder().to_owned(), shell.effects.perils.doubt(action == "clear"));
    shell.effects.perils.add(Peril::Stash { folder, place: place.filter(|_| !has_dropped), doubt });
}

/// Even without force, what git ignores goes with it.
fn remove_worktree(shell: &mut Interpreter, path: Option<&Value>, is_forced: bool) {
    let folder = path.map_or_else(|| HOLE.to_string(), |path| shell.absolute(path));
    // A worktree may also be named by the end of its path.
    let is_top = shell.effects.site.kind(&format!("{folder}/.git")) != Kind::Missing;
    // One in scratch space that cannot be looked at is taken for a trial.
    if !is_top && matches!(shell.effects.site.zone(&fold(&folder)), Zone::Scratch(_)) {
        return;
    }
    shell.isolated(|shell| {
        shell.change_folder(&if is_top { folder } else { HOLE.to_string() }.into());
        if is_forced {
            discard(shell, Vec::new(), Scope::Tracked, true);
        }
        discard(shell, Vec::new(), if is_forced { Scope::UntrackedOrIgnored } else { Scope::Ignored }, false);
    });
}
