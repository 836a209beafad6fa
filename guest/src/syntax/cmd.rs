//! A line of Windows' cmd, as a flat list of commands. Parentheses are words of their own.

#[derive(Default)]
pub struct Command {
    pub words: Vec<String>,
    pub redirects: Vec<(Redirect, String)>,
    /// It reads what the one before it prints.
    pub is_piped: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Redirect {
    Input,
    Output,
    Append,
    Errors,
}

pub fn parse(line: &str) -> Vec<Command> {
    let (mut commands, mut command) = (Vec::new(), Command::default());
    let (mut word, mut redirect, mut is_quoted) = (String::new(), None, false);
    let mut characters = line.chars().chain(['\n']).peekable();
    while let Some(character) = characters.next() {
        match character {
            '"' => is_quoted = !is_quoted,
            '^' if !is_quoted => word.extend(characters.next_if(|it| *it != '\n')),
            _ if character != '\n' && (is_quoted || !" \t\r&|<>()".contains(character)) => word.push(character),
            _ => {
                let stream = (character == '>' && matches!(&*word, "1" | "2")).then(|| std::mem::take(&mut word));
                if !word.is_empty() {
                    match redirect.take() {
                        Some(redirect) => command.redirects.push((redirect, std::mem::take(&mut word))),
                        None => command.words.push(std::mem::take(&mut word)),
                    }
                }
                let mut follows = |next: char| characters.next_if_eq(&next).is_some();
                match character {
                    '(' | ')' => command.words.push(character.into()),
                    '<' => redirect = Some(Redirect::Input),
                    '>' if follows('&') => _ = follows('1') || follows('2'),
                    '>' => {
                        let kind = if follows('>') { Redirect::Append } else { Redirect::Output };
                        redirect = Some(if stream.as_deref() == Some("2") { Redirect::Errors } else { kind });
                    }
                    '&' | '|' | '\n' => {
                        let is_piped = !follows(character) && character == '|';
                        commands.push(std::mem::replace(&mut command, Command { is_piped, ..Command::default() }));
                        (redirect, is_quoted) = (None, false);
                    }
                    _ => {}
                }
            }
        }
    }
    commands
}

/// As a program splits its own command line, where only double quotes count.
pub fn words(line: &str) -> Vec<String> {
    let mut is_quoted = false;
    let is_gap = |character: char| {
        is_quoted ^= character == '"';
        !is_quoted && character.is_whitespace()
    };
    line.split(is_gap).filter(|word| !word.is_empty()).map(|word| word.replace('"', "")).collect()
}
