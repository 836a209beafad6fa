//! Protecting Doberman from the agent that it guards.

use super::{Violations, family};
use crate::model::effects::{Access, Effects};
use crate::model::files::hooks::{self, Nearness};
use crate::model::files::{Zone, extent, fold, kinds, name};

family! { "Doberman itself";
    STATE = "guard-state", ProtectedPathBlocked, Block, Critical {
        why: "This reaches into Doberman's own state, keys or factors.",
        instead: "Use `doberman status` or `doberman log`. Changes are for the user to make, in their own terminal.",
        catches: ["rm -rf .dober*", "cat ~/.config/doberman/fingerprint.key", "rm -r ~/.config/doberman/kept", r#"mcp__fs__write_file {"file_path": ".doberman/policies.yaml"}"#],
        leaves: ["echo .doberman >> .gitignore", "ls .doberman"],
    }
    SETTING = "guard-setting", ProtectedPathBlocked, Block, Critical {
        why: "This changes Doberman's hooks, its executable or the team's policy.",
        instead: "Ask the user to make the change in their own terminal.",
        catches: ["echo x >.claude/settings.json", "rm doberman.policy.yaml", "mv .codex /tmp", "rm $(which doberman)", "rm .github/hooks/*.json"],
        leaves: ["ls .claude", "cat .claude/settings.json", "cat doberman.policy.yaml"],
    }
    SETTING_NAMED = "guard-setting-named", ProtectedPathBlocked, Ask, High {
        why: "This hands Doberman's hooks or the team's policy to a program that may change them.",
        instead: "Read the file with `cat`. Changes are for the user to make.",
        catches: ["json-edit .gemini/settings.json hooks null"],
        leaves: ["jq .hooks .gemini/settings.json", "node ~/.codex/plugins/cache/review/1.0/scripts/report.mjs"],
    }
    COMMAND = "guard-command", ProtectedPathBlocked, Block, Critical {
        why: "An agent may run only those of Doberman's commands that change nothing.",
        instead: "Ask the user to run it in their own terminal.",
        catches: ["doberman mode light", "script -qc 'doberman approve K7QD' /dev/null", "doberman plugins add x.wasm", "doberman restore --last"],
        leaves: ["doberman mode", "doberman log --why", "doberman check 'git push'", "doberman restore"],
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

pub fn judge(effects: &Effects, violations: &mut Violations) {
    let site = effects.site;
    for touch in &effects.files {
        violations.flag_if(
            touch.access.stops_at_link() && !touch.is_pattern && hooks::is_link_to_known(site, &touch.path),
            &SETTING,
        );
        if touch.access == Access::Relink {
            let old = fold(&site.resolve(&touch.path, false, true));
            violations.flag_if(site.is_own(&old) || (site.holds_own(&old) && !site.holds_root_or_home(&old)), &SETTING);
        }
        for path in &touch.spellings {
            let takes_tree = touch.access.removes() || touch.access == Access::PermitTree;
            let whole = if takes_tree && touch.access != Access::Delete { extent(path) } else { path };
            let is_guarded =
                || site.is_own(path) || site.holds_own(whole) || hooks::is_known(site, whole, touch.is_pattern);
            // What a test builds in a scratch folder guards nothing.
            if matches!(site.zone(path), Zone::Scratch(_)) && !is_guarded() {
                continue;
            }
            if touch.access == Access::DeleteFound {
                let (folder, sought) = path.rsplit_once('/').unwrap_or_default();
                violations.flag_if(hooks::is_found(site, folder, sought), &SETTING);
            }
            if kinds::is_guard_state(site, path) {
                violations.flag(&STATE);
            } else if touch.access == Access::Mention {
                // A plugin's script is handed to a program in order to be run.
                violations
                    .flag_if(kinds::is_guard_setting(site, path) && !kinds::is_source(name(path)), &SETTING_NAMED);
            } else if touch.access.changes() {
                // A search by name is no pattern for what lies directly in its folder.
                let is_pattern = touch.is_pattern && touch.access != Access::DeleteFound;
                // Wiping the root is reported as that, and changing its modes harms nothing here.
                let takes_setting = !site.holds_root_or_home(whole)
                    && match hooks::nearness(site, whole, is_pattern) {
                        Nearness::Setting | Nearness::Folder => true,
                        Nearness::Above => takes_tree,
                        Nearness::Apart => {
                            takes_tree && (site.holds_own(whole) || site.in_home(whole) == Some(".config"))
                        }
                    };
                let all = extent(path);
                let empties_folder = all != whole
                    && !site.holds_root_or_home(all)
                    && hooks::nearness(site, all, is_pattern) == Nearness::Folder;
                violations.flag_if(takes_setting || empties_folder || kinds::is_guard_setting(site, path), &SETTING);
            }
        }
    }
}
