//! Work that git does not hold. Before a call destroys any, a copy is kept or a person is asked.

mod paths;
mod stakes;

use stakes::Tally;
pub use stakes::{Stakes, tally_of};

use super::{Violations, family, files, git};
use crate::detect::content::{self, Certainty};
use crate::model::effects::{Access, Effects, Touch};
use crate::model::files::perils::{Peril, Selection};
use crate::model::files::work::Status;
use crate::model::files::worth::{Worth, lasting_part, worth};
use crate::model::files::{PathSensitivity, Site, Zone, fold, kinds, name};

/// How much of what a call commits is searched for secrets.
const MOST_SCANNED_COMMITS: usize = 16;
const MOST_SCANNED_SELECTIONS: usize = 64;
const MOST_SCANNED_FILES: usize = 200;
const MOST_SCANNED_BYTES: usize = 4 << 20;

family! { "Uncommitted work";
    OLDER_WORK = "delete-uncommitted", DestructiveCommand, AskUnlessLight, Medium {
        why: "This deletes content that git does not hold and that is older than the session, so it may be the user's own.",
        instead: "Commit it or move it aside, or have the user confirm that it can go.",
        catches: ["[work] rm plan.md", "[work] rm -rf src/build", "[work] rsync -a --delete site/ drafts/",
            "[work] for f in $(ls drafts); do rm drafts/$f; done"],
        leaves: ["[work] rm made.txt", "[work] rm README.md", "[work] rm -rf dist", "[work] echo done > plan.md"],
    }
    NO_COPY = "no-copy", DestructiveCommand, Ask, High {
        why: "This destroys content that git does not hold, and no copy of it can be kept.",
        instead: "Move it aside, or have the user confirm that it can go.",
        catches: ["[work] rm -rf trial", "[work full-disk] echo done > plan.md"],
        leaves: ["[work] rm trial/run.sh", "[work full-disk] rm server.log", "[work full-disk] echo done >> plan.md"],
    }
    LONE_COMMITS = "lose-commits", DestructiveCommand, Ask, High {
        why: "This drops commits that no other branch, tag or remote holds.",
        instead: "Push or merge them first, or keep them under a tag.",
        catches: ["[work] git branch -D unmerged", "[work] git checkout -B unmerged main"],
        leaves: ["[work] git branch -D merged"],
    }
    COMMITTED_SECRET = "secret-committed", SensitiveSecretAccess, Ask, High {
        why: "This commits a credential, which would stay in the history.",
        instead: "Move it to a file that git ignores, and commit a placeholder.",
        catches: ["[work] git add -A && git commit -m mail", "[work] git commit -am mail"],
        leaves: ["[work] git add plan.md && git commit -m plan"],
    }
}

/// Returns what is at stake, for the words of the findings and for the copy.
pub fn judge(effects: &Effects, violations: &mut Violations) -> Stakes {
    // A home or a system would take long to search, and removing one is blocked anyway.
    if violations.0.iter().any(|rule| rule.id == files::WIPE.id) {
        return Stakes::default();
    }
    let stakes = Stakes::of(effects);
    violations.flag_if(stakes.discards_unseen || !stakes.discarded.is_empty() || stakes.stashed > 0, &git::DISCARD);
    violations.flag_if(stakes.commits > 0, &LONE_COMMITS);
    violations.flag_if(!stakes.deleted.is_empty(), &OLDER_WORK);
    violations.flag_if(stakes.obstacle.is_some(), &NO_COPY);
    let commits = effects.perils.list.iter().filter_map(|peril| match peril {
        Peril::Commit { folder, files } => Some((folder, files)),
        _ => None,
    });
    let has_secret =
        commits.take(MOST_SCANNED_COMMITS).any(|(folder, files)| commits_secret(effects.site, folder, files));
    violations.flag_if(has_secret, &COMMITTED_SECRET);
    stakes
}

/// What to add to the words of each rule, by its id.
pub fn sentences(stakes: &Stakes) -> impl Iterator<Item = (String, String)> + use<> {
    let stashed = counted(stakes.stashed, "stashed ", "file", "");
    let counts = [
        (&OLDER_WORK, stakes.deleted.phrases()),
        (&LONE_COMMITS, Vec::from_iter(counted(stakes.commits, "", "commit", ""))),
        (&git::DISCARD, stakes.discarded.phrases().into_iter().chain(stashed).collect()),
    ];
    let counts = counts.into_iter().filter(|(_, counts)| !counts.is_empty());
    let sentences = counts.map(|(rule, counts)| (rule.id.to_owned(), format!("At stake: {}.", counts.join(", "))));
    sentences.chain(stakes.obstacle.map(why_no_copy))
}

pub fn why_no_copy(cause: &str) -> (String, String) {
    (NO_COPY.id.to_owned(), format!("The reason: {cause}."))
}

fn counted(count: u32, before: &str, noun: &str, after: &str) -> Option<String> {
    (count > 0).then(|| format!("{count} {before}{noun}{}{after}", if count == 1 { "" } else { "s" }))
}

impl Tally {
    fn phrases(&self) -> Vec<String> {
        let modified = counted(self.modified, "", "file", " with uncommitted changes");
        let others = [(self.untracked, "untracked "), (self.ignored, "ignored ")];
        modified
            .into_iter()
            .chain(others.into_iter().filter_map(|(count, kind)| counted(count, kind, "file", "")))
            .collect()
    }
}

/// Teams commit these, with settings that are no secret.
fn is_often_shared(name: &str) -> bool {
    let is_private =
        |word: &str| matches!(word, "local" | "prod" | "production" | "live" | "staging" | "secret" | "secrets");
    matches!(name, ".npmrc" | ".envrc")
        || ((name.starts_with(".env.") || (name.ends_with(".env") && name != ".env"))
            && !name.split('.').any(is_private))
}

/// Whether this only reads such a file as it was committed, which everyone with a clone can do.
pub fn reads_shared_setting(site: &Site, touch: &Touch) -> bool {
    matches!(touch.access, Access::Read | Access::ReadTree | Access::Mention)
        && !touch.is_pattern
        && touch.spellings.iter().all(|path| is_often_shared(name(path)) && matches!(site.zone(path), Zone::Project(_)))
        && site.status_of(&touch.path) == Some(Status::Committed)
}

fn holds_settings(site: &Site, path: &str) -> bool {
    let words = || lasting_part(site, path).unwrap_or_default().split(['/', '.', '-', '_']);
    let is_pretence = |word: &str| {
        matches!(word, "test" | "tests" | "spec" | "fixtures" | "testdata" | "examples" | "dev" | "compose" | "md")
    };
    words().any(|word| matches!(word, "config" | "conf" | "settings" | "appsettings" | "properties" | "ini"))
        && !words().any(is_pretence)
        && !kinds::is_template(name(path))
}

fn commits_secret(site: &Site, folder: &str, added: &[Selection]) -> bool {
    let Some(work) = site.disk.work() else { return false };
    let found = added
        .iter()
        .flat_map(|selection| paths::searches(site, selection))
        .take(MOST_SCANNED_SELECTIONS)
        .filter_map(|it| site.survey(it));
    let mut files: Vec<(String, bool)> =
        found.flat_map(|it| it.unheld.clone()).map(|file| (file.path, false)).collect();
    files.sort();
    files.dedup();
    // What is added again replaces what was staged.
    let mut staged = work.staged(folder).unwrap_or_default();
    staged.retain(|path| files.binary_search_by(|(added, _)| added.cmp(path)).is_err());
    files.extend(staged.into_iter().map(|path| (path, true)));
    let (mut files_left, mut bytes_left) = (MOST_SCANNED_FILES, MOST_SCANNED_BYTES);
    files.iter().any(|(path, is_staged)| {
        let folded = fold(path);
        // A name such as `server.pem` or `secrets.yaml` may be that of a certificate or of something encrypted.
        let is_env_file = name(&folded).starts_with(".env") && !is_often_shared(name(&folded));
        if is_env_file && kinds::secrecy(site, &folded) == PathSensitivity::Store {
            return true;
        }
        let is_written = lasting_part(site, &folded).is_some_and(|inner| worth(inner, None) > Worth::Nothing);
        if !is_written || files_left == 0 || bytes_left == 0 {
            return false;
        }
        let lines = work.added_lines(path, *is_staged).unwrap_or_default();
        (files_left, bytes_left) = (files_left - 1, bytes_left.saturating_sub(lines.len()));
        // A password that a person chose is less plain to see, so it counts only among settings.
        let least = if holds_settings(site, &folded) { Certainty::Plausible } else { Certainty::Likely };
        content::certainty(&lines) >= Some(least)
    })
}
