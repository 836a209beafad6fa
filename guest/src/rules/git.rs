//! Work and history that git cannot bring back.

use super::{Policy, Violations, family};
use crate::model::effects::{Effects, Rewrite};

family! { "Git";
    PROTECTED_BRANCH = "protected-branch", DestructiveCommand, Block, Critical {
        why: "This overwrites or deletes a protected branch on the remote, or forces a push without naming the branch.",
        instead: "Push to a branch of your own, by name, and open a pull request.",
        catches: ["git push -fu origin main", "git push --force", "git push origin :release", "[work] git push --force-with-lease", "[role] git push origin +staging"],
        leaves: ["git push origin main", "git push --force --dry-run origin main"],
    }
    FORCED_PUSH = "forced-push", DestructiveCommand, Ask, High {
        why: "This overwrites or deletes a remote branch, whatever others have pushed to it.",
        instead: "Use `--force-with-lease`, which refuses to lose commits that you have not seen.",
        catches: ["git push -f origin fix-cart", "git push origin --delete fix-cart"],
        leaves: ["git push --force-with-lease origin fix-cart"],
    }
    DISCARD = "discard-work", DestructiveCommand, Ask, High {
        why: "This discards uncommitted work, which git cannot bring back.",
        instead: "Run `git stash -u` first, or restore only the files that you changed.",
        catches: ["make && git -C web reset --hard HEAD~2", "git checkout -- .", "git clean -fd", "git stash clear", "[work] git restore src/cart.rs", "[work] git stash drop"],
        leaves: ["[work] git checkout -- docs", "git reset --soft HEAD~1", "git restore --staged .", "git clean -nd", "git commit -m 'undo git reset --hard'"],
    }
    HISTORY = "rewrite-history", DestructiveCommand, Ask, High {
        why: "This rewrites history, or removes the records from which lost commits could be recovered.",
        instead: "Make a backup branch or clone first.",
        catches: ["git filter-branch --tree-filter true", "git reflog expire --expire=now --all", "git branch -D main"],
        leaves: ["git rebase main", "git gc", "git branch -d fix-cart"],
    }
    BYPASS = "skip-checks", VerificationBypassFlag, Ask, High {
        why: "This skips the repository's hooks or its signing.",
        instead: "Fix what the hook reports.",
        catches: ["git commit -nm wip", "git -c core.hooksPath=/dev/null commit -m wip", "HUSKY=0 git push"],
        leaves: ["git commit -m -n", "git log -n 3"],
    }
}

pub fn judge(effects: &Effects, policy: &Policy, violations: &mut Violations) {
    for (rewrite, branch) in &effects.rewritten_branches {
        let is_protected = branch.as_ref().map(|branch| {
            matches!(branch.as_str(), "main" | "master" | "release" | "develop")
                || policy.roles().any(|(_, role)| role.protected_branches.contains(branch))
        });
        match (rewrite, is_protected) {
            (Rewrite::Forced, None) | (Rewrite::Forced | Rewrite::Leased, Some(true)) => {
                violations.flag(&PROTECTED_BRANCH)
            }
            (Rewrite::Forced, Some(false)) => violations.flag(&FORCED_PUSH),
            (Rewrite::Local, None | Some(true)) => violations.flag(&HISTORY),
            _ => {}
        }
    }
}
