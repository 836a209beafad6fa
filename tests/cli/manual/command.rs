//! Reads a shown command line. No shell ever sees it, so a sample command in an argument stays text.

/// Beside `doberman`, only lines that start in one of these ways may run.
const HARMLESS: [&str; 5] = [
    "cat ",
    "python3 examples/",
    "node --no-warnings examples/",
    "python3 -c import json,sys,hashlib; s=json.load(sys.stdin)",
    "sed s/AUTH/PASS/ ",
];

/// One program of a pipeline.
#[derive(Debug, Default, PartialEq)]
pub struct Stage {
    pub words: Vec<String>,
    pub input: Option<String>,
    pub output: Option<String>,
}

/// Takes quotes, `|`, `<`, `>` and a comment. Anything else that a reader's shell would act on is an error.
pub fn pipeline(line: &str) -> Result<Vec<Stage>, String> {
    let mut stages: Vec<Stage> = Vec::new();
    for (operator, text) in pieces(line)? {
        let mut words = shlex::split(&text).filter(|words| !words.is_empty()).ok_or("cannot be split into words")?;
        match (operator, stages.last_mut(), words.len()) {
            ('|', ..) if may_run(&words) => stages.push(Stage { words, ..Stage::default() }),
            ('|', ..) => return Err("is not a command that the manual may run".into()),
            ('<', Some(stage), 1) => stage.input = words.pop(),
            ('>', Some(stage), 1) if !text.contains('/') => stage.output = words.pop(),
            _ => return Err("must redirect to one file in the repository".into()),
        }
    }
    Ok(stages)
}

/// Each stretch of the line, with the operator before it.
fn pieces(line: &str) -> Result<Vec<(char, String)>, String> {
    let (mut pieces, mut operator, mut text, mut quote) = (Vec::new(), '|', String::new(), None);
    for letter in line.chars() {
        match (quote, letter) {
            (None, '#') if text.ends_with(' ') => break,
            (None, '|' | '<' | '>') => {
                pieces.push((std::mem::replace(&mut operator, letter), std::mem::take(&mut text)));
                continue;
            }
            (None, '\'' | '"') => quote = Some(letter),
            (Some(open), _) if open == letter => quote = None,
            (None | Some('"'), '$' | '`' | '\\') | (None, ';' | '&' | '(' | ')' | '*' | '?' | '~' | '{') => {
                return Err(format!("needs a shell for its {letter}"));
            }
            _ => {}
        }
        text.push(letter);
    }
    pieces.push((operator, text));
    Ok(pieces)
}

fn may_run(words: &[String]) -> bool {
    match words {
        // The proxy starts the command that it is given.
        [program, rest @ ..] if program == "doberman" && rest.iter().any(|word| word == "serve") => {
            rest.iter().position(|word| word == "--").is_some_and(|dashes| may_run(&rest[dashes + 1..]))
        }
        [program, ..] if program == "doberman" => true,
        _ => HARMLESS.iter().any(|start| words.join(" ").starts_with(start)),
    }
}

#[test]
fn a_sample_command_stays_one_argument() {
    let words = ["doberman", "check", "a | b > c; $(d) # e"].map(String::from).to_vec();
    let stages = pipeline("doberman check 'a | b > c; $(d) # e' < in   # why");
    assert_eq!(stages.unwrap(), [Stage { words, input: Some("in".into()), output: None }]);
}

#[test]
fn other_programs_and_shell_syntax_are_refused() {
    for line in [
        "true",
        "doberman log | true",
        "doberman log; true",
        "doberman log && true",
        "doberman check \"$(true)\"",
        "doberman serve -- true",
        "doberman serve true",
        "doberman log > ../outside",
        "doberman log --policy {UNSET}",
    ] {
        assert!(pipeline(line).is_err(), "{line}");
    }
}
