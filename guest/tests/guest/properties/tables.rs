//! The matcher of the programs' tables. The text is a program's name and its words, with spaces between.

use doberman_guest::knowledge::{EXAMPLES, Table};
use doberman_guest::model::value::Value;
use doberman_guest::model::verdict::Verdict;

use crate::scene::Scene;

pub fn seeds() -> Vec<Vec<u8>> {
    EXAMPLES.iter().map(|(_, line, _)| line.replace(['\'', '"'], "").into_bytes()).collect()
}

pub fn check(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes).replace('\0', "");
    let (program, rest) = text.split_once(' ').unwrap_or((&text, ""));
    // To `sudo`, a word with `=` is a variable and no program.
    let Some(table) = Table::of(program).filter(|_| !program.contains('=')) else { return };
    let words = |text: &str| Vec::from_iter(text.split(' ').map(Value::from));
    let patterns =
        |text: &str| Vec::from_iter(table.readings(&table.parse(&words(text))).iter().map(|it| it.row.pattern));

    let (plain, given) = (patterns(rest), words(rest));
    assert_eq!(patterns(&format!("--unheard-of=x {rest}")), plain, "an option with its value changes the command");
    let line = table.parse(&given);
    if line.operands(0).count() == line.sure_operands(0).len() {
        for options in ["--unheard-of", "--unheard-of x", "--unheard-of x --nor-this"] {
            let found = patterns(&format!("{options} {rest}"));
            assert!(plain.iter().all(|pattern| found.contains(pattern)), "`{options}` hides a command");
        }
    }

    // Quoted, so that each word reaches the table's handler as it is.
    let quoted = Vec::from_iter(text.split(' ').map(|word| format!("'{}'", word.replace('\'', r"'\''")))).join(" ");
    let scene = Scene::new("");
    let verdict = |line: &str| scene.decide(&scene.command(line)).verdict;
    assert_eq!(verdict(&format!("{quoted}; /bin/rm -rf /usr")), Verdict::Block, "a program hides the next");
    assert!(verdict(&format!("sudo {quoted}")) >= verdict(&quoted).min(Verdict::Auth), "a wrapper hides a program");
}
