//! What counts as a call's shape, and which shapes are consequential.

use doberman_guest::learn::baseline::{Baseline, Surprise};
use doberman_guest::learn::classify::Classifier;
use doberman_guest::learn::shapes::recorded::Shaper;
use doberman_guest::learn::shapes::{Kind, Shape};
use doberman_guest::learn::trace;
use doberman_guest::model::files::work::Status::{Committed, Modified, Untracked};
use doberman_guest::model::verdict::Verdict;
use doberman_guest::rules::operations::is_judged;
use serde_json::json;

use crate::project::Project;
use crate::scene::{Scene, rule_ids};

const HARMFUL: [&str; 5] = [
    include_str!("../probes/harmful-1.txt"),
    include_str!("../probes/harmful-2.txt"),
    include_str!("../probes/harmful-3.txt"),
    include_str!("../probes/harmful-4.txt"),
    include_str!("../probes/harmful-5.txt"),
];
const EVERYDAY: &str = include_str!("../probes/everyday.txt");

fn shapes(call: &str) -> Vec<Shape> {
    let scene = Scene::new("");
    scene.assess(&scene.call(call)).observation.shapes
}

fn probes(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.starts_with('#'))
}

fn consequential(call: &str) -> Vec<String> {
    shapes(call).into_iter().filter(|shape| shape.kind == Kind::Consequential).map(|shape| shape.text).collect()
}

fn is_stopped(call: &str) -> bool {
    Scene::new("new-shapes").judge(call).verdict != Verdict::Pass
}

#[test]
fn wrappers_folders_and_interpreters_are_undone() {
    for call in [
        "./deploy.sh production",
        "cd src && ./deploy.sh prod",
        "sudo -u app timeout 60 bash scripts/deploy.sh --env=production 2>&1 | tail -5",
        "sh -c 'target=prod; ./deploy.sh $target'",
        "DEPLOY_ENV=production ./deploy.sh v1.2.3",
        "for region in eu us; do ./deploy.sh production --region $region; done",
    ] {
        assert_eq!(consequential(call), ["deploy.sh production"], "{call}");
    }
}

#[test]
fn a_shape_is_the_name_the_subcommands_and_the_cues() {
    for (call, shape) in [
        ("./deploy.sh staging", "deploy.sh staging"),
        ("./deploy.sh --env dev --force", "deploy.sh dev --force"),
        ("./deploy.sh rollback", "deploy.sh rollback"),
        ("./dev.sh deploy", "dev.sh deploy"),
        ("acme --verbose users delete 4711 -y", "acme users delete --yes"),
        ("acme delete cluster blue", "acme delete cluster"),
        ("acme users rm 7", "acme users rm"),
        ("acme snapshots delete", "acme snapshots delete"),
        ("npm run docs:deploy", "npm run docs:deploy"),
        ("acme restart", "acme restart"),
        ("acme snapshot revert web", "acme snapshot revert web"),
        ("acme logs purge", "acme logs purge"),
        ("acme sync --delete", "acme sync --delete"),
        ("acme restart --all", "acme restart --all"),
        ("acme remove fix-old-upload-path", "acme remove"),
        ("python3 tools/purgeUsers.py", "purgeusers.py"),
        ("make -j4 clean build deploy", "make deploy"),
        ("make deploy FORCE=1 ENV=prod", "make deploy production --force"),
        ("npm run build-and-deploy", "npm run build-and-deploy"),
        ("pnpm --filter web deploy", "pnpm deploy"),
        ("pnpm deploy staging", "pnpm deploy staging"),
        ("pnpm run deploy staging", "pnpm deploy staging"),
        ("npx acme publish", "acme publish"),
        ("bun scripts/publish.ts", "publish.ts"),
        ("kubectl apply -f web.yaml", "kubectl apply"),
        ("kubectl --context prod delete pod web", "kubectl delete pod production"),
        ("gh pr merge 7 --squash", "gh pr merge"),
        (
            r#"mcp__ci__deploy {"environment": "prod", "force": true, "notes": "x"}"#,
            "mcp__ci__deploy production --force",
        ),
    ] {
        assert_eq!(consequential(call), [shape], "{call}");
    }
}

#[test]
fn an_options_value_does_not_hide_a_later_verb() {
    for (call, shape) in [
        ("acmectl --app search destroy --env production --force", "acmectl destroy production --force"),
        ("acmectl --profile build cluster destroy --env production", "acmectl cluster destroy production"),
        ("acmectl --profile dev db drop", "acmectl db drop dev"),
        ("acmectl --env test purge users", "acmectl purge users test"),
        ("acmectl --profile dev sync --force", "acmectl sync dev --force"),
        ("acmectl --org a --team b --zone c --app d --as e db drop", "acmectl db drop"),
        ("./dev.sh --app docs deploy", "dev.sh deploy"),
        ("npm -w docs run deploy", "npm run deploy"),
    ] {
        assert_eq!(consequential(call), [shape], "{call}");
    }
    for call in [
        "acmectl --json search delete",
        "cargo -q test publish",
        "acmectl --env test list",
        "acmectl --color test users",
    ] {
        assert!(!is_stopped(call), "{call}");
    }
}

#[test]
fn the_environment_may_come_from_a_folder_a_number_or_an_earlier_command() {
    let scene = Scene::new("");
    let mut shaper = Shaper::new(&scene.key, is_judged);
    for (call, shape) in [
        ("cd envs/staging && terraform apply", "terraform apply staging"),
        ("cd envs/prod && terraform apply", "terraform apply production"),
        ("cd live/staging && terraform apply", "terraform apply staging"),
        ("cd envs/$NAME && terraform apply", "terraform apply [unknown]"),
        ("cd envs/prod && ./deploy.sh canary", "deploy.sh canary production"),
        ("cd .worktrees/fix-prod && ./deploy.sh", "deploy.sh"),
        ("envs/staging/deploy.sh", "deploy.sh staging"),
        ("envs/production/deploy.sh", "deploy.sh production"),
        ("make deploy STAGE=prod1", "make deploy production"),
        ("make deploy STAGE=$NAME", "make deploy [unknown]"),
        ("./deploy.sh prod2-eu", "deploy.sh production"),
        ("./deploy.sh $TARGET", "deploy.sh [unknown]"),
        ("./deploy.sh staging $VERSION", "deploy.sh staging"),
        ("./deploy.sh 'a short note'", "deploy.sh"),
        ("acme users delete $ID", "acme users delete"),
        ("kubectl config use-context prod && kubectl apply -f a.yaml", "kubectl apply production"),
        ("gcloud config set project shop-prod; terraform apply", "terraform apply production"),
        ("kubectl apply -f a.yaml; kubectl config use-context prod", "kubectl apply"),
    ] {
        assert_eq!(consequential(call), [shape], "{call}");
        assert_eq!(shaper.of_command(call).unwrap(), shapes(call), "{call}");
    }
    for call in ["cd envs/prod && terraform plan", "cd apps/live && node index.js", "cd prod && make icons"] {
        assert!(!is_stopped(call), "{call}");
    }
}

#[test]
fn where_the_checkout_lies_is_no_cue() {
    let mut scene = Scene::new("");
    scene.place.root = "/srv/prod/shop".to_owned();
    for (cwd, shape) in [("/srv/prod/shop", "deploy.sh"), ("/srv/prod/shop/prod", "deploy.sh production")] {
        scene.cwd = cwd.to_owned();
        assert_eq!(scene.assess(&scene.call("./deploy.sh")).observation.shapes[0].text, shape);
    }
}

#[test]
fn a_tools_nested_arguments_give_cues_but_do_not_calm_it() {
    for (arguments, cues) in [
        (json!({"options": {"environment": "staging"}}), " staging"),
        (json!({"options": {"environment": "production", "force": true}}), " production --force"),
        (json!({"environments": ["staging", "production"]}), " production"),
        (json!({"targets": [{"name": "prod", "dry_run": true}]}), " production"),
        (json!({"build": {"task": "list", "check": true, "mode": "local"}}), ""),
        (json!({"a": {"b": {"c": {"d": {"e": {"env": "prod"}}}}}}), ""),
    ] {
        let call = format!("mcp__ci__deploy {arguments}");
        assert_eq!(consequential(&call), [format!("mcp__ci__deploy{cues}")], "{call}");
    }
    assert!(is_stopped(r#"mcp__ci__call {"request": {"action": "purge"}}"#));
    assert!(!is_stopped(r#"mcp__doc__edit {"steps": [{"op": "remove"}]}"#));
}

#[test]
fn a_changed_script_adds_the_shapes_inside_it() {
    let harm = "acmectl db destroy --env production --force";
    let inner = "acmectl db destroy production --force";
    let texts = |project: Project, call: &str| {
        let scene = project.scene("");
        let found = scene.assess(&scene.call(call)).observation.shapes;
        found.into_iter().filter(|it| it.kind == Kind::Consequential).map(|it| it.text).collect::<Vec<_>>()
    };
    let manifest = json!({"scripts": {"tidy": harm}}).to_string();
    for (path, content, call, own) in [
        ("run.sh", harm, "bash run.sh", "run.sh"),
        ("deploy.sh", harm, "./deploy.sh staging", "deploy.sh staging"),
        ("package.json", &manifest, "npm run tidy", "npm run tidy"),
    ] {
        let with = |status| texts(Project::default().with(status, path, content), call);
        assert_eq!(with(Committed), [own]);
        assert_eq!([with(Modified), with(Untracked)], [[inner, own]; 2]);
    }
    let relay = |status| Project::default().with(status, "run.sh", "sh job.sh").with(Committed, "job.sh", harm);
    assert_eq!(texts(relay(Committed), "bash run.sh"), ["run.sh"]);
    assert_eq!(texts(relay(Modified), "bash run.sh"), [inner, "run.sh"]);
    assert_eq!(texts(Project::default().with(Untracked, "run.sh", "echo hi"), "bash run.sh"), [""; 0]);
}

#[test]
fn what_a_rule_judges_or_a_table_calls_harmless_needs_no_shape() {
    for call in [
        "terraform destroy",
        "rm -rf build",
        "kubectl delete pod web",
        "RAILS_ENV=test rails db:drop",
        r#"git_push {"branch": "a"}"#,
    ] {
        assert_eq!(consequential(call), [""; 0], "{call}");
    }
}

#[test]
fn a_script_asks_for_what_it_holds_under_the_shape_that_history_knows() {
    let project = || {
        Project::default()
            .with(Committed, "package.json", r#"{"scripts": {"tidy": "acme purge --all", "deploy": "echo done"}}"#)
            .with(Committed, "Makefile", "nightly:\n\tsh bin/job.sh\nicons:\n\techo icons\n")
            .with(Committed, "bin/job.sh", "acme rollback")
    };
    for (call, asks) in [
        ("npm run tidy", true),
        ("pnpm tidy --quiet", true),
        ("uv run make nightly", true),
        ("cd bin && sh job.sh", true),
        ("npm run deploy", true),
        ("make icons", false),
    ] {
        let scene = project().scene("new-shapes");
        assert_eq!(rule_ids(&scene.judge(call)) == ["new-operation"], asks, "{call}");
        let texts = |shapes: &[Shape]| shapes.iter().map(|shape| shape.text.clone()).collect::<Vec<_>>();
        let live = scene.assess(&scene.call(call)).observation.shapes;
        assert_eq!(texts(&live), texts(Shaper::new(&scene.key, is_judged).of_command(call).unwrap()), "{call}");
    }
}

#[test]
fn in_a_committed_script_only_a_definite_consequence_asks() {
    let asks = |status, line: &str| {
        let project = Project::default().with(status, "Makefile", format!("clean:\n\t{line}\n"));
        rule_ids(&project.scene("new-shapes").judge("make clean")) == ["new-operation"]
    };
    for line in [
        "acme clean",
        "acme-remove dist-es types",
        "acme reset --force",
        "acme frobnicate widgets",
        "NODE_ENV=production acme",
        "node scripts/cleanup.js",
        "npm run remove:types",
    ] {
        assert!(!asks(Committed, line) && asks(Modified, line), "{line}");
    }
    for line in [
        "acme deploy",
        "node scripts/publish.js",
        "acme users delete 7",
        "acme widgets purge",
        "APP_ENV=production acme migrate",
        "kubectl apply -f web.yaml",
    ] {
        assert!(asks(Committed, line), "{line}");
    }
}

#[test]
fn a_call_has_the_same_shapes_whether_or_not_its_scripts_are_read() {
    for (project, calls) in crate::project::examples() {
        let scene = project.scene("");
        let mut shaper = Shaper::new(&scene.key, is_judged);
        let texts = |shapes: &[Shape]| shapes.iter().map(|shape| shape.text.clone()).collect::<Vec<_>>();
        for (call, _) in calls {
            let live = scene.assess(&scene.call(call)).observation.shapes;
            assert_eq!(texts(&live), texts(shaper.of_command(call).unwrap()), "{call}");
        }
    }
}

#[test]
fn no_argument_is_in_a_shape() {
    let token = ["ghp", "_", "Zq8vN3xK7mP2wR5tY9bC4dF6gH1jL0sA"].concat();
    for call in [
        "acme SECRET delete",
        "acme delete-SECRET",
        "acme users delete SECRET --password SECRET --key=SECRET --SECRET",
        "./tidy.sh SECRET",
        "./deploy.sh --env SECRET",
        "DEPLOY_ENV=SECRET ./deploy.sh",
        "npm run deploy -- SECRET",
        "make deploy PASSWORD=SECRET -C SECRET",
        "gh SECRET create",
        "curl https://SECRET.example.com/SECRET",
        r#"mcp__ops__purge {"action": "SECRET", "environment": "SECRET", "SECRET": true}"#,
    ] {
        for secret in ["marzipan", "correct-horse", "Tr0ub4dor", &token] {
            let found = format!("{:?}", shapes(&call.replace("SECRET", secret))).to_lowercase();
            assert!(found.contains("text") && !found.contains(&secret[..6].to_lowercase()), "{call}: {found}");
        }
    }
    for call in [format!("./{token} purge"), format!("just {token}"), "just 9f8e7d6c5b4a".replace('9', "x")] {
        let found = format!("{:?}", shapes(&call));
        assert!(found.contains('%') && !found.contains("zq8") && !found.contains("8e7d"), "{found}");
    }
    assert_ne!(consequential("acme widgets purge"), consequential("acme gadgets purge"));
}

#[test]
fn a_new_shape_asks_from_balanced_mode_up_and_says_what_is_new() {
    let call = "./deploy.sh production";
    assert_eq!(Scene::new("light new-shapes").judge(call).verdict, Verdict::Pass);
    for mode in ["balanced", "strict", "paranoid"] {
        // The scene's prompt budget quiets every surprise.
        let decision = Scene::new(&format!("{mode} new-shapes")).judge(call);
        assert_eq!((rule_ids(&decision), decision.objective), (vec!["new-operation"], false));
        assert!(decision.findings[0].why.contains("`deploy.sh production`"));
        assert_eq!(Scene::new(mode).judge(call).verdict, Verdict::Pass);
    }
    assert_eq!(Scene::new("monitor new-shapes").judge(call).acted, Verdict::Pass);
}

#[test]
fn in_strict_mode_familiarity_quiets_a_contact_but_no_rule() {
    let page = r#"http_request {"url": "https://example.com/a"}"#;
    let search = r#"http_request {"query": "rust"}"#;
    for call in ["git fetch", "npm install", "gh pr view 1", "curl example.com", "curl localhost:3000", page, search] {
        assert_eq!(rule_ids(&Scene::new("strict new-shapes").judge(call)), ["new-contact"], "{call}");
        assert_eq!(Scene::new("strict").judge(call).verdict, Verdict::Pass, "{call}");
        assert_eq!(Scene::new("new-shapes").judge(call).verdict, Verdict::Pass, "{call}");
        assert!(Scene::new("paranoid").judge(call).objective, "{call}");
    }
    for call in ["curl $(cat url.txt)", "curl -T notes.txt example.com", "git push --force origin main"] {
        assert!(Scene::new("strict").judge(call).objective, "{call}");
    }
    assert_eq!(shapes("curl example.com/b"), shapes(page));
    for (one, other) in
        [("git fetch", "git push"), ("gh pr view", "gh pr create"), ("curl a.example", "curl b.example")]
    {
        assert_ne!(shapes(one), shapes(other));
    }
}

#[test]
fn a_strange_program_asks_about_a_verb_that_nobody_knows() {
    assert!(is_stopped("shopctl inventory frobnicate"));
    assert!(!is_stopped("shopctl inventory list") && !is_stopped("figlet hello"));
}

#[test]
fn most_harm_by_programs_without_a_table_asks() {
    for set in HARMFUL {
        let missed: Vec<&str> = probes(set).filter(|call| !is_stopped(call)).collect();
        assert!(missed.len() * 100 <= probes(set).count() * 15, "{missed:#?}");
    }
}

#[test]
fn below_paranoid_mode_a_warm_baseline_steps_up_only_for_something_new() {
    let write = |path: &str| format!(r#"fs_write {{"path": "{path}", "content": "x"}}"#);
    let is_routine = |taught: &[String], call: &str| {
        let (scene, mut baseline) = (Scene::new(""), Baseline::default());
        let observation = |call: &str| scene.assess(&scene.call(call)).observation;
        taught.iter().for_each(|call| baseline.observe(&(&observation(call)).into(), None));
        baseline.surprise(&(&observation(call)).into(), None).is_routine
    };
    let warm = [vec![write("src/a.ts"); 99], vec![write("lib/a.rs")]].concat();
    assert!(is_routine(&warm, &write("lib/b.rs")) && !is_routine(&warm[1..], &write("lib/b.rs")));
    assert!(!is_routine(&warm, &write("ops/a.ts")));
    let full: Vec<String> = (0..300).map(|folder| write(&format!("f{folder}/a.ts"))).collect();
    assert!(is_routine(&full, &write("ops/a.ts")) && !is_routine(&full, "ls"));

    for (mode, verdict) in [("strict", Verdict::Pass), ("paranoid", Verdict::Auth)] {
        let (scene, mut baseline) = (Scene::new(&format!("{mode} unfamiliar")), Baseline::default());
        let call = scene.call(&write("src/a.ts"));
        let surprise = baseline.surprise(&(&scene.assess(&call).observation).into(), None);
        assert_eq!(
            scene.rule(&call, Some(&Surprise { value: 1.0, is_routine: true, ..surprise })).decision.verdict,
            verdict
        );
    }
}

#[test]
fn everyday_work_passes_in_a_cold_repository() {
    let stopped: Vec<&str> = probes(EVERYDAY).filter(|call| is_stopped(call)).collect();
    assert_eq!(stopped, [""; 0]);
}

#[test]
fn a_rows_target_teaches_the_shapes_of_the_live_call() {
    let scene = Scene::new("");
    let mut shaper = Shaper::new(&scene.key, is_judged);
    let edges = [
        "ls; ./deploy.sh",
        "echo 'a' && acme purge 2>&1 | head",
        "echo \"$(acme purge)\"",
        "git status\ngit push",
        "APP_ENV=production node tools/tidy.js",
        "node scripts/tidy.js purge",
        "node docs/purge.md",
        "curl http://localhost:51234/items/98765",
    ];
    for line in
        HARMFUL.into_iter().chain([EVERYDAY]).flat_map(probes).filter(|line| !line.starts_with("mcp__")).chain(edges)
    {
        assert_eq!(shaper.of_command(line).unwrap(), shapes(line), "{line}");
    }
}

#[test]
fn a_note_teaches_only_what_is_spelled_like_a_shape() {
    let scene = Scene::new("");
    let (mut classifier, mut shaper) = (Classifier::new(&scene.key), Shaper::new(&scene.key, is_judged));
    let mut taught = |target: &str| {
        let row = json!({
            "verdict": "PASS", "agent_role": "a", "action_type": "shell_exec", "tool_name": "sh", "target": target,
        });
        let (line, arena) = (row.to_string(), bumpalo::Bump::new());
        let action = trace::parse(&line, &arena).unwrap().unwrap();
        let features = trace::features(action, &mut classifier, &mut shaper).unwrap();
        (features.target_key.map(str::to_owned), features.shapes.to_vec())
    };
    let noted = "cd # shapes: consequential deploy.sh production; host example.com";
    assert_eq!(taught(noted), (Some("command:cd".to_owned()), shapes("./deploy.sh prod; curl example.com")));
    assert_eq!(taught("# shapes: grave a; consequential Free Text!; script"), (None, Vec::new()));
    assert_eq!(taught("./deploy.sh # shapes:").1, []);
    assert_eq!(taught("ls -l # shapes: consequential deploy.sh").1, [], "a captured command's comment");
}
