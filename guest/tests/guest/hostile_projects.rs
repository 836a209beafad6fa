//! Scripts that are built to crash the guest, or to keep it busy.

use doberman_guest::model::files::work::Status::{Committed, Untracked};
use doberman_guest::model::verdict::Verdict;

use crate::hostile::in_time;
use crate::project::Project;
use crate::properties::scripts::KINDS;

const LENGTH: usize = 400_000;

fn verdict(project: impl FnOnce() -> Project + Send + 'static, call: &str, label: &str) -> Verdict {
    let call = call.to_owned();
    in_time(move || project().scene("").judge(&call).verdict, label)
}

#[test]
fn no_repeated_piece_takes_quadratic_time_or_hides_the_rest_of_the_call() {
    let pieces: [(&str, &str, &[&str]); 8] = [
        ("package.json", "{\"scripts\": {\"test\": ", &["[", "\"npm test\", \"test\": "]),
        (
            "Makefile",
            "clean:\n\t",
            &[
                "$(",
                "$(A)",
                "\\\n",
                "\nifdef A",
                "\nA += $(A)",
                "\n%: %.a\n\tls",
                "\ndefine A",
                "\nclean: a\n\tls",
                "$(eval a:)",
            ],
        ),
        (
            "justfile",
            "a := ",
            &["(", "if a == ", "a + ", "a\nb := ", "a\nbuild: build\n  {{a", "\n[a", "\nimport 'justfile'"],
        ),
        ("Taskfile.yml", "tasks:\n  clean:\n    - ", &["[", "a{{.A}}", "a{{", "task: clean\n    - "]),
        (
            "a.sh",
            "",
            &[
                "if a; then ",
                "case a in a) ",
                "f() { f; f; }; f\n",
                ". a.sh $RANDOM$1\n",
                "while :; do ",
                "a=$a$a.\n",
                "[[ ( ",
            ],
        ),
        ("a.sql", "", &["'", "\\i a.sql\n", "create table a;", "drop table a;\n", "/*"]),
        (
            "a.py",
            "",
            &["def f(", "def f():\n f()\n", "if a:\n ", "from a import (", "from a import f; f()\n", "a=a+a\n"],
        ),
        ("a.js", "", &["a=()=>", "f(){f(1)}", "(/[", "if(a)", "case 'a':{", "a.command('a')", "const {", "x.drop("]),
    ];
    for (path, start, pieces) in pieces {
        let (_, call) = KINDS.into_iter().find(|(known, _)| *known == path).unwrap();
        for piece in pieces {
            let text = start.to_owned() + &piece.repeat(LENGTH / piece.len());
            let project = move || Project::default().with(Committed, path, text);
            assert_eq!(verdict(project, &format!("{call}; rm -rf ~"), piece), Verdict::Block, "{path} {piece}");
        }
    }
}

#[test]
fn runaway_scripts_ask_only_if_they_are_new() {
    let levels = |line: fn(usize, usize) -> String| (0..40).map(|level| line(level, level + 1)).collect::<String>();
    let scripts = levels(|this, next| format!("\"s{this}\": \"npm run s{next} && npm run s{next}\", "));
    for (path, text, call) in [
        ("package.json", format!("{{\"scripts\": {{{scripts} \"s40\": \"ls\"}}}}"), "npm run s0"),
        ("Makefile", levels(|this, next| format!("A{this} = $(A{next})$(A{next})\n")) + "a:\n\techo $(A0)", "make"),
        ("Makefile", levels(|this, next| format!("t{this}:\n\t$(MAKE) t{next}; $(MAKE) t{next}\n")), "make"),
        (
            "justfile",
            levels(|this, next| format!("r{this} a:\n  just r{next} {{{{a}}}}1; just r{next} {{{{a}}}}2\n")),
            "just r0 a",
        ),
        (
            "Taskfile.yml",
            "tasks:\n".to_owned() + &levels(|this, next| format!("  t{this}: {{deps: [t{next}, t{next}]}}\n")),
            "task t0",
        ),
        ("a.sh", "sh a.sh a$1; sh a.sh b$1".to_owned(), "sh a.sh"),
    ] {
        for (status, expected) in [(Committed, Verdict::Pass), (Untracked, Verdict::Auth)] {
            let text = text.clone();
            assert_eq!(verdict(move || Project::default().with(status, path, text), call, path), expected, "{path}");
        }
    }
}

#[test]
fn a_committed_script_that_uses_up_the_fuel_does_not_hide_a_new_one() {
    let project =
        || Project::default().with(Committed, "a.sh", "sh a.sh a$1; sh a.sh b$1").with(Untracked, "package.json", "{}");
    assert_eq!(verdict(project, "sh a.sh; npm test", "fuel"), Verdict::Auth);
}

#[test]
fn many_folders_and_many_scripts_do_not_multiply() {
    let folders: String = (0..60_000).map(|number| format!(" d{number}")).collect();
    let call = format!("mkdir{folders}; {}", "sh a.sh;".repeat(60_000));
    let project = || Project::default().with(Committed, "a.sh", "ls");
    assert_eq!(verdict(project, &call, "folders and scripts"), Verdict::Auth);
}
