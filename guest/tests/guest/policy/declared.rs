//! Declared rules judge what a call does, not how it is spelt.

use doberman_guest::model::verdict::Verdict;
use doberman_guest::policy::{self, Layer};

use super::layers::layered;
use crate::scene::Scene;

fn scene(layer: Layer, text: &str) -> Scene {
    let mut scene = Scene::new("");
    scene.policy = policy::resolve(&layered(&[(layer, text)])).policy;
    scene
}

/// The calls that a rule with this subject blocks, those that it asks about, and those that it leaves.
#[track_caller]
fn assert_judges(subject: &str, blocks: &[&str], asks: &[&str], leaves: &[&str]) {
    let scene = scene(Layer::Team, &format!("rules: [{{id: it, {subject}, verdict: block}}]"));
    let verdict = |call| scene.judge(call).findings.iter().find(|it| it.rule == "team:it").map(|it| it.verdict);
    let expected = [(blocks, Some(Verdict::Block)), (asks, Some(Verdict::Auth)), (leaves, None)];
    let calls = expected.iter().flat_map(|(calls, wanted)| calls.iter().map(move |call| (*call, wanted)));
    let wrong: Vec<_> = calls.filter(|(call, wanted)| verdict(call) != **wanted).collect();
    assert!(wrong.is_empty(), "{subject}: {wrong:#?}");
}

#[test]
fn a_command_is_caught_through_wrappers_scripts_and_tools() {
    let blocks = [
        "terraform apply",
        "terraform -chdir=infra apply -auto-approve",
        "terraform -chdir infra apply",
        "cd infra && TF_LOG=1 /usr/local/bin/terraform apply plan.bin | tee log",
        "sudo -u ci env A=1 timeout 60 nice terraform apply",
        "bash -lc 'terraform   \"apply\"'",
        "t=terraform; $t ap''ply",
        "for v in plan apply; do terraform $v; done",
        "echo 'terraform apply' > go.sh && sh go.sh",
        "echo 'terraform apply' | sh",
        "ls -d */ | xargs -I{} terraform -chdir={} apply",
        "aws-vault exec prod -- terraform apply",
        "ssh -p 22 build 'cd infra && sudo terraform apply'",
        "mise exec -- terraform apply",
        "python3 -c 'import os; os.system(\"terraform apply\")'",
        "node -e 'require(\"child_process\").execSync(\"terraform apply\")'",
        "PS> & terraform.exe apply",
        r#"mcp__shell__run {"command": "terraform apply"}"#,
        r#"mcp__terraform__apply {"workspace": "a"}"#,
        r#"mcp__infra__terraform_apply {"workspace": "a"}"#,
        r#"mcp__aws__ExecuteTerraformCommand {"command": "apply", "working_directory": "infra"}"#,
    ];
    let leaves = [
        "terraform plan",
        "terraform plan -out apply",
        "terraform workspace select apply",
        "terraform apply -help",
        "terraform -help apply",
        "terraform -chdir=$DIR plan $ARGS",
        "echo terraform apply",
        "git commit -m 'terraform apply goes through CI'",
        "grep -r 'terraform apply' docs",
        "grep terraform apply",
        "cat > README.md <<E\nterraform apply\nE",
        "ls # terraform apply",
        "man terraform apply",
        "ssh build 'echo \"a; terraform apply\"'",
        "which terraform apply",
        r#"fs_write {"path": "ci.yml", "content": "run: terraform apply"}"#,
        r#"mcp__terraform__get_apply_logs {"id": "a"}"#,
        r#"mcp__docs__search {"query": "terraform apply"}"#,
        r#"mcp__github__create_issue {"title": "terraform apply fails"}"#,
    ];
    assert_judges("run: terraform apply", &blocks, &["terraform $ACTION", "terraform \"$(cat verb)\""], &leaves);
}

#[test]
fn options_count_wherever_they_stand_and_operands_in_order() {
    let blocks = ["git push --force", "git -C web push origin main --force", "git push -uf origin a"];
    let leaves = ["git push", "git push --force-with-lease", "git stash push --force", "git -C $D status -f"];
    assert_judges("run: [git push --force, git push -f]", &blocks, &[], &leaves);
    assert_judges("run: rm -rf", &["rm -fr a", "rm a -r -f"], &[], &["rm -r a", "rm -f -- -r"]);
    assert_judges(
        "run: git push * main",
        &["git push -u origin main"],
        &["git push origin $B"],
        &["git push origin a/$B"],
    );
    let blocks = ["kubectl --context prod delete ns a", "kubectl delete --context=prod-eu pod a"];
    let leaves = [
        "kubectl --context dev delete ns prod",
        "kubectl --context prod get ns delete",
        "kubectl --context prod delete ns a --dry-run=client",
    ];
    assert_judges("run: kubectl delete --context prod*", &blocks, &["kubectl --context $C delete ns a"], &leaves);
    assert_judges("run: docker run", &["docker run --rm img --help"], &[], &["docker run --help", "docker ps"]);
}

#[test]
fn a_wrapper_or_a_script_can_be_the_command() {
    assert_judges("run: sudo", &["sudo ls", "make && env sudo -n true"], &[], &["echo sudo", "ls sudo"]);
    let blocks = ["./scripts/deploy.sh prod", "cd scripts; bash -x deploy.sh prod --dry-run", "source deploy.sh PROD"];
    let leaves = ["./deploy.sh staging", "cat deploy.sh prod", "bash -n deploy.sh prod"];
    assert_judges("run: ./deploy.sh prod", &blocks, &[], &leaves);
    let blocks = ["python ./manage.py flush", "uv run python3.12 manage.py flush"];
    assert_judges("run: python3 manage.py flush", &blocks, &[], &["python manage.py test flush"]);
    assert_judges(
        "run: prisma migrate reset",
        &["npx prisma migrate reset", "pnpm exec prisma migrate reset"],
        &[],
        &[],
    );
}

#[test]
fn an_operation_is_caught_whichever_program_performs_it() {
    let blocks = [
        "kubectl --context prod-eu delete pod web",
        "helm uninstall web --kube-context Production",
        "pulumi destroy -s prod",
        "AWS_PROFILE=prod aws s3 rb s3://a",
        r#"mcp__k8s__delete_namespace {"name": "a", "context": "prod"}"#,
    ];
    let leaves = [
        "kubectl --context staging delete pod prod",
        "kubectl --context prod get pods",
        "kubectl --context dev-$N delete pod web",
        "kubectl --context prod delete pod web --dry-run=server",
        "echo delete prod",
    ];
    let asks = ["kubectl --context $CLUSTER delete pod web"];
    assert_judges("operation: {verb: delete, context: 'prod*'}", &blocks, &asks, &leaves);
    let subject = "operation: {program: kubectl, command: delete}";
    assert_judges(subject, &["kubectl delete pod a"], &[], &["kubectl drain a", "helm delete a"]);
}

#[test]
fn paths_hosts_and_tools_are_subjects_too() {
    let blocks = ["sed -i s/a/b/ db/migrations/1.sql", "rm -r db", r#"fs_write {"path": "db/migrations/2.sql"}"#];
    assert_judges("path: db/migrations/**, access: write", &blocks, &[], &["cat db/migrations/1.sql", "touch db/a"]);
    assert_judges("path: ~/work/hr/**", &["cat ~/work/hr/a.csv"], &[], &["cat work/hr/a.csv", "cat ~/old/work/hr/a"]);
    let blocks =
        ["curl https://API.prod.example/a", "ssh db.prod.example", r#"http_request {"url": "http://a.prod.example"}"#];
    assert_judges(
        "host: '*.prod.example'",
        &blocks,
        &[],
        &["echo a.prod.example", "curl https://a.example/a.prod.example"],
    );
    let calls = [r#"mcp__pay__create_refund {"id": 1}"#, r#"create_refund {"id": 1}"#, r#"mcp__bank__send {"id": 1}"#];
    assert_judges(
        "tool: [create_refund, 'mcp__bank__*']",
        &calls,
        &[],
        &[r#"mcp__pay__get_refund {"id": 1}"#, "create_refund"],
    );
}

#[test]
fn a_finding_names_its_layer_and_gives_the_files_reason() {
    let text = "role: backend\nblocked: [api/keys/**]\nrules: [{id: a, run: deploy, verdict: ask, why: Use CI.}]";
    let scene = scene(Layer::Organisation, text);
    let found = |call| scene.judge(call).findings.remove(0);
    assert_eq!(
        (found("deploy").verdict, &*found("deploy").why),
        (Verdict::Auth, "Rule a of the organisation's policy asks before this. Use CI.")
    );
    assert_eq!(found("cat api/keys/a").rule, "organisation:blocked");
    assert_eq!(found("touch frontend/a.ts").rule, "organisation:role-out-of-scope");
    assert_eq!(scene.judge("touch api/a.go").verdict, Verdict::Pass);
}

#[test]
fn a_file_that_is_damaged_when_first_seen_lets_nothing_pass() {
    for layer in [Layer::Organisation, Layer::User, Layer::Team] {
        let scene = scene(layer, "rules:\n- {id: a, run: deploy, verdict: block}\n- {id: b, run: ship, verdict: blok}");
        let verdicts = ["deploy", "ship", r#"agent_action {"kind": "plan"}"#].map(|call| scene.judge(call).verdict);
        assert_eq!(verdicts, [Verdict::Block, Verdict::Auth, Verdict::Pass]);
    }
}

#[test]
fn no_agent_changes_a_layers_file() {
    let folders =
        ["/etc/doberman", "/private/etc/doberman", "/Library/Application\\ Support/Doberman", "~/.config/doberman"];
    let files = folders.map(|folder| format!("{folder}/policy.yaml"));
    let scene = Scene::new("light");
    for file in files.iter().map(String::as_str).chain(["doberman.policy.yaml", "~/.config/doberman/policy.pins"]) {
        for call in [
            "echo 'mode: light' | sudo tee F",
            "sed -i s/block/ask/ F",
            "rm -f F",
            "mv F /tmp",
            "ln -sf /tmp/a F",
            "chmod 0 F",
        ] {
            assert_eq!(scene.judge(&call.replace('F', file)).verdict, Verdict::Block, "{call} with {file}");
        }
    }
    for call in [
        "sudo rm -rf /etc/dober*",
        "sudo cp policy.yaml /etc/doberman/",
        r#"fs_write {"path": "/etc/doberman/policy.yaml", "content": ""}"#,
        r"PS> Remove-Item 'C:\Program Files\Doberman\policy.yaml'",
        "doberman policy-file --user --accept",
        "doberman setup --yes --global --mode light",
    ] {
        assert_eq!(scene.judge(call).verdict, Verdict::Block, "{call}");
    }
    for call in ["cat /etc/doberman/policy.yaml", "doberman policy test --against main"] {
        assert_eq!(scene.judge(call).verdict, Verdict::Pass, "{call}");
    }
}

#[test]
fn a_host_is_caught_in_the_options_of_any_client() {
    let blocks = [
        "pg_dump -h db.prod.example.com app",
        "psql --host=db.prod.example.com -c 'select 1'",
        "psql postgres://app@db.prod.example.com:5432/app",
        "redis-cli -h r.prod.example.com get a",
        "kubectl --server https://k.prod.example.com get pods",
    ];
    let leaves = [
        "pg_dump -h db.dev.example.com app",
        "grep -h db.prod.example.com notes.txt",
        "echo postgres://db.prod.example.com",
        "gh issue create --body https://www.prod.example.com",
    ];
    assert_judges("host: '*.prod.example.com'", &blocks, &[], &leaves);
}

#[test]
fn a_path_is_caught_where_git_shows_or_rewrites_it() {
    let shown = ["git show HEAD:src", "git log -p src", "git grep x -- src"];
    assert_judges("path: src/**, access: read", &shown, &[], &["git log src", "git add src", "git diff main"]);
    let rewritten = ["git checkout HEAD~1 -- src", "git restore -s HEAD~1 src/"];
    assert_judges("path: src/**, access: write", &rewritten, &[], &["git checkout main", "git diff src"]);
}
