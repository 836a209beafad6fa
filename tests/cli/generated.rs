//! Completions and man pages come from the same parser as `--help`.

use crate::support::TestRepo;

#[test]
fn each_shell_can_complete_a_nested_option() {
    let repo = TestRepo::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = repo.says(&format!("completions {shell}"));
        assert!(script.lines().count() > 100 && script.contains("older-than-days"), "{shell}");
    }
}

#[test]
fn each_command_has_a_man_page() {
    let repo = TestRepo::new();
    repo.says("man --out man");
    assert!(repo.read("man/doberman.1").contains(r"doberman\-policy\-versions(1)"));
    assert!(repo.read("man/doberman-memory-seed.1").contains(r"\-\-dry\-run"));
}
