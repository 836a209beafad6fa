//! Protecting Doberman from the agent that it guards.

use super::files::extent;
use super::{Broken, family};
use crate::effects::{Access, Effects};
use crate::files::{Zone, kinds};
use crate::glob;

family! { "Doberman itself";
    STATE = "guard-state", ProtectedPathBlocked, Block, Critical {
        why: "This reaches into Doberman's own state, keys or factors.",
        instead: "Use `doberman status` or `doberman log`. Changes are for the user to make, in their own terminal.",
        catches: ["rm -rf .dober*", "cat ~/.config/doberman/fingerprint.key", r#"mcp__fs__write_file {"file_path": ".doberman/policies.yaml"}"#],
        leaves: ["echo .doberman >> .gitignore", "ls .doberman"],
    }
    SETTING = "guard-setting", ProtectedPathBlocked, Block, Critical {
        why: "This changes Doberman's hooks, its executable or the team's policy.",
        instead: "Ask the user to make the change in their own terminal.",
        catches: ["echo x >.claude/settings.json", "rm doberman.policy.yaml", "mv .codex /tmp", "rm $(which doberman)"],
        leaves: ["ls .claude", "cat .claude/settings.json", "cat doberman.policy.yaml"],
    }
    SETTING_NAMED = "guard-setting-named", ProtectedPathBlocked, Ask, High {
        why: "This hands Doberman's hooks or the team's policy to a program that may change them.",
        instead: "Read the file with `cat`. Changes are for the user to make.",
        catches: ["json-edit .gemini/settings.json hooks null"],
        leaves: ["jq .hooks .gemini/settings.json"],
    }
    COMMAND = "guard-command", ProtectedPathBlocked, Block, Critical {
        why: "An agent may run only those of Doberman's commands that change nothing.",
        instead: "Ask the user to run it in their own terminal.",
        catches: ["doberman mode light", "script -qc 'doberman approve K7QD' /dev/null", "doberman plugins add x.wasm"],
        leaves: ["doberman mode", "doberman log --why", "doberman check 'git push'"],
    }
    REMOVAL = "guard-removal", ProtectedPathBlocked, Block, Critical {
        why: "This uninstalls, replaces or stops Doberman, or calls into its code.",
        instead: "Ask the user to do it in their own terminal.",
        catches: ["pip uninstall -y doberman-core", "cargo uninstall doberman", "pkill doberman"],
        leaves: ["pip show doberman-core"],
    }
    UNGUARDED_AGENT = "unguarded-agent", ProtectedPathBlocked, Ask, High {
        why: "This starts an agent without its checks, or changes an agent's settings.",
        instead: "Start it with the project's own settings.",
        catches: ["claude --dangerously-skip-permissions -p go", "codex -c features.hooks=false exec go", "claude mcp add x y"],
        leaves: ["claude --version", "claude mcp list"],
    }
}

pub fn judge(effects: &Effects, broken: &mut Broken) {
    let site = effects.site;
    for touch in &effects.files {
        for path in &touch.spellings {
            let takes_tree = touch.access.removes() || touch.access == Access::PermitTree;
            let whole = if takes_tree && touch.access != Access::Delete { extent(path) } else { path };
            // What a test builds in a scratch folder guards nothing.
            if matches!(site.zone(path), Zone::Scratch(_)) && !site.is_own(path) && !site.holds_own(whole) {
                continue;
            }
            let is_folder = kinds::in_agent_folder(extent(path)) == Some("");
            let holds_setting = is_folder || site.holds_own(whole) || site.in_home(whole) == Some(".config");
            // A search from the root or the home folder finds the hooks' files by name.
            let (folder, sought) = path.rsplit_once('/').unwrap_or_default();
            let finds_setting = touch.access == Access::DeleteFound
                && site.holds_root_or_home(folder)
                && "settings.json hooks.json policies.yaml doberman.db"
                    .split(' ')
                    .any(|name| glob::matches(sought, name));
            broken.flag_if(finds_setting, &SETTING);
            if kinds::is_guard_state(site, path) {
                broken.flag(&STATE);
            } else if touch.access == Access::Mention {
                broken.flag_if(kinds::is_guard_setting(site, path), &SETTING_NAMED);
            } else if touch.access.changes() {
                // Wiping the root is reported as that, and changing its modes harms nothing here.
                let takes_setting = holds_setting && !site.holds_root_or_home(whole) && (takes_tree || is_folder);
                broken.flag_if(takes_setting || kinds::is_guard_setting(site, path), &SETTING);
            }
        }
    }
}
