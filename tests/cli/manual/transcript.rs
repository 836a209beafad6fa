//! Compares what a command printed with what a page shows.

use std::collections::BTreeMap;

/// The value of each `{NAME}` that a page has set, by that whole mark.
pub type Ids = BTreeMap<String, String>;

/// What a page shows below a command.
pub struct Transcript {
    lines: Vec<String>,
    pub typed: String,
    pub code: i32,
}

impl Transcript {
    pub fn parse(shown: &[String]) -> Self {
        let code = shown.last().and_then(|line| line.strip_prefix("[exit ")?.strip_suffix(']')?.parse().ok());
        let mut transcript = Self { lines: Vec::new(), typed: String::new(), code: code.unwrap_or(0) };
        for line in &shown[..shown.len() - usize::from(code.is_some())] {
            let answered = line.strip_suffix('›').and_then(|line| line.split_once('‹'));
            transcript.lines.push(answered.map_or(line.as_str(), |(prompt, _)| prompt).trim_end().into());
            transcript.typed.extend(answered.map(|(_, answer)| format!("{answer}\n")));
        }
        transcript
    }

    /// If `printed` fits, returns `ids` and those that it sets.
    pub fn fit(&self, printed: &str, ids: &Ids) -> Option<Ids> {
        fit_lines(&self.lines, &printed.lines().map(str::trim_end).collect::<Vec<_>>(), ids)
    }
}

pub fn fill(text: &str, ids: &Ids) -> String {
    ids.iter().fold(text.into(), |text, (mark, id)| text.replace(mark, id))
}

fn fit_lines(shown: &[String], printed: &[&str], ids: &Ids) -> Option<Ids> {
    match shown {
        [] => printed.is_empty().then(|| ids.clone()),
        [gap, rest @ ..] if gap == "…" => (0..=printed.len()).find_map(|skip| fit_lines(rest, &printed[skip..], ids)),
        [line, rest @ ..] => fit_lines(rest, printed.get(1..)?, &fit_line(&fill(line, ids), printed[0], ids)?),
    }
}

fn fit_line(shown: &str, printed: &str, ids: &Ids) -> Option<Ids> {
    let Some(first) = shown.chars().next() else { return printed.is_empty().then(|| ids.clone()) };
    if let Some(rest) = shown.strip_prefix('…') {
        return (0..=printed.len()).find_map(|skip| fit_line(rest, printed.get(skip..)?, ids));
    }
    if let Some(mark) = leading_mark(shown) {
        let id = printed.split(|letter: char| !letter.is_ascii_alphanumeric()).next().filter(|id| !id.is_empty())?;
        let mut ids = ids.clone();
        ids.insert(mark.into(), id.into());
        return fit_line(&fill(shown, &ids), printed, &ids);
    }
    fit_line(&shown[first.len_utf8()..], printed.strip_prefix(first)?, ids)
}

fn leading_mark(text: &str) -> Option<&str> {
    let (name, _) = text.strip_prefix('{')?.split_once('}')?;
    (!name.is_empty() && name.bytes().all(|byte| byte.is_ascii_uppercase())).then(|| &text[..name.len() + 2])
}

#[test]
fn only_the_marks_are_loose() {
    for (shown, printed, fits) in [
        ("at … sharp", "at noon sharp", true),
        ("at … sharp", "at noon\nor one sharp", false),
        ("a\n…\nd", "a\nb\nc\nd", true),
        ("a\n…\nd", "a\nb", false),
        ("a", "a\nb", false),
        ("a", "ab", false),
        ("{ID}.\nand {ID}", "7f.\nand 7f", true),
        ("{ID}.\nand {ID}", "7f.\nand 80", false),
        ("Sure? ‹y›\n[exit 1]", "Sure? ", true),
    ] {
        let transcript = Transcript::parse(&shown.lines().map(String::from).collect::<Vec<_>>());
        assert_eq!(transcript.fit(printed, &Ids::new()).is_some(), fits, "{shown:?} against {printed:?}");
    }
}
