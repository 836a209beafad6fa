//! The tables of programs, and the operations that commands and tools give.

use doberman_guest::knowledge::{EXAMPLES, SIZE};
use doberman_guest::model::effects::PublishedOperation;

use crate::scene::Scene;

fn operations(call: &str) -> Vec<PublishedOperation> {
    let scene = Scene::new("");
    scene.assess(&scene.call(call)).operations
}

/// In the words of a table's examples.
fn described(call: &str) -> String {
    let describe = |it: PublishedOperation| {
        let context = it.context.map(|context| format!(" in {context}")).unwrap_or_default();
        let unattended = if it.is_unattended { ", unattended" } else { "" };
        let dry_run = if it.is_dry_run { ", dry run" } else { "" };
        format!("{} {}{context}{unattended}{dry_run}", it.verb, it.resource)
    };
    let all: Vec<String> = operations(call).into_iter().map(describe).collect();
    if all.is_empty() { "nothing".to_owned() } else { all.join("; ") }
}

#[test]
fn each_table_gives_what_its_examples_say() {
    let wrong = EXAMPLES.iter().filter(|(_, line, expected)| described(line) != *expected);
    let wrong: Vec<_> = wrong.map(|(file, line, _)| format!("{file}: {line} gives {}", described(line))).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_tables_stay_small_since_every_hook_copies_them() {
    let size = std::hint::black_box(SIZE);
    assert!(size <= 40 << 10, "{size} bytes");
}

#[test]
fn an_operation_names_its_program_command_and_target() {
    for (call, expected) in [
        ("sudo pulumi stack rm -y shop", ("pulumi", "stack rm", Some("shop"))),
        ("docker compose -f a.yml down -v", ("docker", "compose down", None)),
        ("aws s3 rb \"s3://$BUCKET\"", ("aws", "s3 rb", Some("s3://*"))),
        ("git -C web reset --hard", ("git", "reset", None)),
        (r#"mcp__db__dropDatabase {"name": "shop"}"#, ("dropdatabase", "", Some("shop"))),
    ] {
        let [only] = &operations(call)[..] else { panic!("{call} gives {}", described(call)) };
        assert_eq!((&*only.program, &*only.command, only.target.as_deref()), expected);
    }
}

#[test]
fn any_number_of_unknown_options_hides_no_command() {
    for count in [1, 2, 7, 40, 500] {
        for option in ["--new x ", "--new ", "--new=x ", "-Z x ", "--new x --newer "] {
            let line = format!("kubectl {}delete ns shop", option.repeat(count));
            assert!(described(&line).contains("delete cluster"), "{count} of {option}");
        }
    }
}
