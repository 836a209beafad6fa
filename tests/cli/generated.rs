//! Completions and man pages come from the same parser as `--help`, and schemas from the types of the outputs.

use crate::support::{TestRepo, listed_commands, project_file};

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

#[test]
fn the_schemas_are_up_to_date() {
    for (name, text) in doberman::for_tests::schemas() {
        let path = project_file("schemas").join(name);
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            std::fs::write(&path, &text).unwrap();
        }
        let written = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        assert!(written == text, "schemas/{name} is stale: run the tests with UPDATE_GENERATED=1");
    }
}

#[test]
fn only_the_schemas_of_formats_that_no_one_type_defines_are_written_by_hand() {
    let generated = doberman::for_tests::schemas();
    let files = std::fs::read_dir(project_file("schemas")).unwrap();
    let mut others = Vec::from_iter(files.map(|file| file.unwrap().file_name().into_string().unwrap()));
    others.retain(|file| generated.iter().all(|(name, _)| name != file));
    others.sort();
    let formats = [
        "audit-export.v1",
        "policy-file.v1",
        "policy-snapshot.v1",
        "policy-snapshot.v2",
        "policy-snapshot.v3",
        "trace.v1",
    ];
    assert_eq!(others, formats.map(|format| format!("{format}.json")));
}

#[test]
fn the_help_leads_with_daily_commands_and_leaves_none_out() {
    let repo = TestRepo::new();
    let (help, completions) = (repo.says("--help"), repo.says("completions fish"));
    assert_eq!((repo.says("help"), repo.run(&[]).stderr.trim_end()), (help.clone(), help.as_str()));
    let mut listed = Vec::from_iter(listed_commands(&help));
    assert_eq!(listed[..3], ["setup", "status", "check"]);
    let offers = completions.lines().filter(|line| line.contains("__fish_doberman_needs_command"));
    let names = offers.filter_map(|line| line.split_once(" -a \"")?.1.split('"').next());
    let mut known = Vec::from_iter(names.filter(|name| *name != "help"));
    listed.sort_unstable();
    known.sort_unstable();
    assert_eq!(listed, known);
}
