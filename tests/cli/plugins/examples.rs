//! The example plugins, as `scripts/build-plugins` made them, and the examples of embedding.

use serde_json::json;

use crate::support::{Output, TestRepo, peer, project_file};

fn with_example(name: &str) -> Option<TestRepo> {
    let (component, repo) = (peer(&format!("target/plugins/{name}.wasm"))?, TestRepo::new());
    repo.run(&["plugins", "add", component.to_str().unwrap()]).ok();
    Some(repo)
}

#[test]
fn the_rust_plugin_keeps_kubectl_away_from_production() {
    let Some(repo) = with_example("kube-context") else { return };
    for (command, answer) in [
        ("kubectl --context prod-eu get pods", "BLOCK"),
        ("make && sh -c 'sudo helm list --kube-context=acme_production'", "BLOCK"),
        ("C=prod; kubectl config use-context $C", "BLOCK"),
        ("kubectl --context \"$TARGET\" get pods", "AUTH"),
        ("kubectl --context product-dev get pods", "No objection"),
        ("echo kubectl --context prod", "No objection"),
    ] {
        let shown = repo.run(&["plugins", "test", "kube-context", command]).ok().stdout;
        assert!(shown.starts_with(answer) && !shown.contains("rule_error"), "{command}: {shown}");
    }
    assert!(repo.judged("kubectl --context prod-eu get pods").contains("prod-eu is a production context"));
}

#[test]
fn the_python_plugin_asks_about_outside_images() {
    let Some(repo) = with_example("approved-images") else { return };
    let tried = |call: &[&str]| repo.run(&[&["plugins", "test", "approved-images"], call].concat()).ok().stdout;
    assert!(tried(&["docker run --rm -e A=1 nginx:1 true"]).starts_with("AUTH\n  reason:  nginx:1 is not from"));
    assert!(tried(&["docker run -it -v a:b registry.example.com/web"]).starts_with("No objection"));
    let content = "FROM registry.example.com/rust AS build\nFROM build\nFROM alpine\n";
    let write = json!({ "file_path": "Dockerfile", "content": content }).to_string();
    assert!(tried(&["--tool", "Write", "--input", &write]).contains("alpine is not from"));
    assert_eq!(repo.judged("ls"), "PASS");
}

#[test]
fn a_tool_loop_in_rust_is_guarded_and_shows_in_the_log() {
    let Some(program) = peer("target/release/examples/tool_loop") else { return };
    for (typed, is_approved) in [("y\n", true), ("n\n", false)] {
        let repo = TestRepo::new();
        let shown =
            Output::of(repo.program(&program).arg(".").arg(project_file("examples/traces.jsonl")), typed).ok().stdout;
        let version = repo.cli("check ls --json").json()["policy_version"].take();
        assert!(shown.starts_with("seeded ") && shown.contains(version.as_str().unwrap()), "{shown}");
        assert_eq!(repo.root.join(".github/workflows/ci.yml").exists(), is_approved);
        assert_eq!(
            repo.rows("SELECT auth_result FROM decisions"),
            ["executed", "executed", if is_approved { "soft_confirm" } else { "denied" }, "blocked"]
                .map(|it| json!([it]))
        );
    }
}

#[test]
fn a_host_in_python_supplies_the_fingerprints_itself() {
    let Some(runtime) = peer("target/peers/wasmtime-py") else { return };
    let repo = TestRepo::new();
    repo.cli("audit guest --out guest").ok();
    let mut python = repo.program("python3");
    python.env("PYTHONPATH", runtime).arg(project_file("examples/embed/judge.py")).arg("guest/doberman-guest.wasm");
    let shown = Output::of(python.args(["git status", "git reset --hard", "rm -rf ~"]), "").ok().stdout;
    let answers: Vec<&str> = shown.lines().filter_map(|line| Some(line.split_once(" hmac:")?.0)).collect();
    assert!(answers[..2] == ["PASS -", "AUTH destructive_command"] && answers[2].starts_with("BLOCK"), "{shown}");
}
