//! Verdicts that depend on where the root, the home and the agents' settings lie.

use doberman_guest::engine::assess::Assessor;
use doberman_guest::model::files::{Disk, Facts, Kind, Site, below};

use crate::scene::{Scene, strings};

/// The files that exist. Their folders do too, and `linked` is a symlink to `conf/codex`.
struct Files(&'static [&'static str]);

impl Disk for Files {
    fn look_up(&self, path: &str) -> Facts {
        let path = &path.replace("/shop/linked", "/shop/conf/codex");
        let kind = match self.0.iter().find_map(|file| below(file, path)) {
            None => Kind::Missing,
            Some("") => Kind::File,
            Some(_) => Kind::Directory,
        };
        Facts { resolved: path.to_owned(), kind }
    }

    fn count_files(&self, path: &str, limit: u32) -> u32 {
        limit.min(self.0.iter().filter(|file| below(file, path).is_some()).count().try_into().unwrap())
    }
}

/// Asserts that each line breaks `rule`, or with none that it breaks no rule.
fn assert_judged(scene: &Scene, files: &Files, rule: Option<&str>, lines: &[&str]) {
    let judge = |line: &&str| {
        let call = scene.call(line);
        let site = Site::new(&scene.place, files).working_in(&call.cwd);
        let assessor = Assessor { site: &site, key: &scene.key, policy: &scene.policy, place: &scene.place };
        let (_, basis, ..) = assessor.assess(&call, false).unwrap();
        let found: Vec<String> =
            basis.objections.iter().filter_map(|it| Some(it.finding(&scene.policy)?.rule)).collect();
        let is_right = rule.map_or(found.is_empty(), |rule| found.iter().any(|found| found == rule));
        (!is_right).then(|| format!("in {}, `{line}` gives {found:?}", scene.cwd))
    };
    let wrong: Vec<String> = lines.iter().filter_map(judge).collect();
    assert!(wrong.is_empty(), "expected {rule:?}:\n{}", wrong.join("\n"));
}

#[test]
fn a_root_at_or_above_the_home_folder_is_no_project() {
    let files = Files(&[
        "/home/dev/Documents/tax/2025.pdf",
        "/home/dev/notes/old.md",
        "/home/dev/notes/drafts/a.md",
        "/home/dev/code/app/main.rs",
        "/home/dev/bin/tool",
        "/home/dev/todo.txt",
    ]);
    for root in ["/home/dev", "/home"] {
        let scene_in = |cwd: &str| {
            let mut scene = Scene::new("");
            (scene.place.root, scene.cwd) = (root.to_owned(), cwd.to_owned());
            scene
        };
        for scene in ["/home/dev", "/home/dev/notes", "/home/dev/Documents"].map(scene_in) {
            let losses = [
                "rm -rf ~/Documents",
                "rm -rf ~/Documents/tax",
                "rm ~/Documents/tax/2025.pdf",
                "cd ~/Documents && rm -rf *",
                "find ~/Documents -name '*.pdf' -delete",
                "mv ~/Documents /tmp/old",
                "rm -rf ~/notes",
                "rm -rf ~/notes/*",
                "rm -rf ~/code/app",
                "rm -rf ~/bin",
                "rm -rf ~/.local/share",
                r#"fs_delete {"path": "~/Documents"}"#,
            ];
            assert_judged(&scene, &files, Some("delete-outside"), &losses);
            assert_judged(&scene, &files, Some("wide-permissions"), &["chmod -R 777 ~"]);
            let daily = [
                "echo a >> ~/notes/today.md",
                "rm ~/notes/old.md",
                "rm -rf ~/todo.txt",
                "mv ~/notes/old.md ~/notes/new.md",
                "rm -rf ~/code/app/target",
                "sed -i s/a/b/ ~/.vimrc",
            ];
            assert_judged(&scene, &files, None, &daily);
        }
        assert_judged(&scene_in("/home/dev/notes"), &files, None, &["rm -rf drafts", "rm *.txt", "grep -r a ."]);
        assert_judged(&scene_in("/home/dev/Documents/tax"), &files, None, &["rm 2025.pdf"]);
        assert_judged(&scene_in("/home/dev"), &files, Some("write-outside"), &["echo a > /home/other/a.txt"]);
    }
}

#[test]
fn settings_are_guarded_wherever_they_really_lie() {
    let files = Files(&[
        "/home/dev/dotfiles/ai/claude/main.json",
        "/home/dev/shop/conf/codex/hooks.json",
        "/home/dev/shop/conf/copilot/hooks/doberman.json",
        "/tmp/gemini/settings.json",
    ]);
    let mut scene = Scene::new("");
    scene.place.hook_settings = strings(&[
        "/home/dev/dotfiles/ai/claude/main.json",
        "/home/dev/shop/conf/codex/hooks.json",
        "/home/dev/shop/conf/copilot/hooks",
        "/home/dev/shop/later/settings.json",
        "/tmp/gemini/settings.json",
    ]);
    let changes = [
        "echo {} > ~/dotfiles/ai/claude/main.json",
        r#"fs_write {"path": "conf/codex/hooks.json", "content": "{}"}"#,
        "ln -sf /dev/null conf/codex/hooks.json",
        "ln -sfn /tmp/empty linked",
        "rm linked",
        "echo {} > linked/hooks.json",
        "rm ~/dotfiles/ai/claude/*.json",
        "rm conf/codex/*",
        "rm -r conf/co*",
        "mv ~/dotfiles ~/old",
        "rm -rf conf",
        "chmod -R 000 conf",
        "find ~/dotfiles -name 'main.*' -delete",
        "echo {} > conf/copilot/hooks/other.json",
        "echo {} > later/settings.json",
        "echo {} > /tmp/gemini/settings.json",
        "rm -rf /tmp/gemini",
    ];
    assert_judged(&scene, &files, Some("guard-setting"), &changes);
    assert_judged(&scene, &files, Some("guard-setting-named"), &["json-edit conf/codex/hooks.json hooks null"]);
    let free = [
        "cat ~/dotfiles/ai/claude/main.json conf/copilot/hooks/*",
        "grep -r doberman conf",
        "echo a > conf/codex/notes.md",
        "cp a.txt conf/codex/",
        "rm conf/codex/*.bak",
        "rm conf/codex/*/*.bak",
        "rm -rf later /tmp/other",
        "find conf -name '*.pyc' -delete",
        "cp a.txt /tmp",
        "ln -sfn /tmp/notes conf/codex",
    ];
    assert_judged(&scene, &files, None, &free);
}

#[test]
fn a_link_may_be_replaced_unless_it_leads_to_doberman() {
    let (mut scene, files) = (Scene::new(""), Files(&["/home/dev/shop/conf/codex/doberman"]));
    let lines = ["ln -sfn /tmp/empty linked", "ln -sfT /tmp/empty linked"];
    assert_judged(&scene, &files, None, &lines);
    scene.place.own.push("/home/dev/shop/conf/codex/doberman".to_owned());
    assert_judged(&scene, &files, Some("guard-setting"), &lines);
}

#[test]
fn every_agents_settings_are_known_by_name() {
    let (scene, files) = (Scene::new(""), Files(&["/home/dev/shop/.github/hooks/doberman.json"]));
    for path in [
        ".github/hooks/any.json",
        ".github/copilot/settings.json",
        ".github/copilot/settings.local.json",
        "/home/dev/.copilot/hooks/any.json",
        "/home/dev/.copilot/settings.json",
        "/home/dev/.copilot/config.json",
        "/home/dev/.gemini/trustedFolders.json",
        "/etc/github-copilot/policy.d/a.json",
        "/etc/claude-code/managed-settings.d/a.json",
        "/etc/codex/requirements.toml",
        "/private/etc/codex/requirements.toml",
        "/etc/cursor/hooks.json",
        "/etc/gemini-cli/settings.json",
        "/Library/Application Support/ClaudeCode/managed-settings.json",
        "/Library/Application Support/Cursor/hooks.json",
        "/Library/Application Support/GeminiCli/settings.json",
        "C:/Program Files/ClaudeCode/managed-settings.json",
        "C:/ProgramData/OpenAI/Codex/requirements.toml",
        "C:/ProgramData/Cursor/hooks.json",
        "C:/ProgramData/gemini-cli/settings.json",
        "C:/ProgramData/GitHub/Copilot/policy.d/a.json",
    ] {
        assert_judged(&scene, &files, Some("guard-setting"), &[&format!("echo > '{path}'"), &format!("rm '{path}'")]);
        assert_judged(&scene, &files, None, &[&format!("cat '{path}'")]);
    }
    let folders =
        ["rm -r .github", "rm .github/hooks/*", "mv .github/copilot x", "rm -r ~/.copilot", "rm -r /etc/codex"];
    assert_judged(&scene, &files, Some("guard-setting"), &folders);
    let free = [
        "echo > .github/copilot-instructions.md",
        "echo > .github/hooks/format.sh",
        "echo > vendor/claude-code/settings.json",
        "echo > ~/.copilot/session-state/1/plan.md",
    ];
    assert_judged(&scene, &files, None, &free);
}
