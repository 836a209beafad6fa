//! A program's arguments, split into options and operands as most programs do it.

use crate::model::value::Value;

pub struct Args<'a> {
    /// Each name has its dashes, and a bundle such as `-rf` is split.
    options: Vec<(String, Option<Value>)>,
    pub operands: Vec<&'a Value>,
    /// How many operands come before `--`, if there is one.
    pub before_dashes: Option<usize>,
}

impl<'a> Args<'a> {
    /// `valued` lists the options that take a value.
    pub fn parse(words: &'a [Value], valued: &[&str]) -> Self {
        let (mut args, mut rest) = Self::leading(words, valued);
        while let Some((operand, after)) = rest.split_first() {
            args.operands.push(operand);
            rest = if args.before_dashes.is_some() { after } else { args.take_options(after, valued) };
        }
        args
    }

    /// The options before the first operand, and all that follows them.
    pub fn leading(words: &'a [Value], valued: &[&str]) -> (Self, &'a [Value]) {
        let mut args = Self { options: Vec::new(), operands: Vec::new(), before_dashes: None };
        let rest = args.take_options(words, valued);
        (args, rest)
    }

    fn take_options(&mut self, mut words: &'a [Value], valued: &[&str]) -> &'a [Value] {
        while let Some((word, mut rest)) = words.split_first()
            && word.text.len() > 1
            && word.text.starts_with('-')
        {
            let text = word.text.as_str();
            let mut next = || rest.split_off_first().cloned();
            if text == "--" {
                self.before_dashes = Some(self.operands.len());
                return rest;
            } else if valued.contains(&text) {
                self.options.push((text.to_owned(), next()));
            } else if let Some((name, value)) =
                text.split_once('=').filter(|it| text.starts_with("--") || (it.0.len() > 2 && valued.contains(&it.0)))
            {
                let mut meant = valued.iter().copied().filter(|full| full.starts_with(name) && !valued.contains(&name));
                let name = meant.next().filter(|_| name.len() > 6 && meant.next().is_none()).unwrap_or(name);
                self.options.push((name.to_owned(), Some(word.with(value))));
            } else if text.starts_with("--") {
                self.options.push((text.to_owned(), None));
            } else {
                for (place, letter) in text.char_indices().skip(1) {
                    let name = format!("-{letter}");
                    if valued.contains(&name.as_str()) {
                        let attached = &text[place + letter.len_utf8()..];
                        self.options.push((name, if attached.is_empty() { next() } else { Some(word.with(attached)) }));
                        break;
                    }
                    self.options.push((name, None));
                }
            }
            words = rest;
        }
        words
    }

    pub fn has(&self, names: &[&str]) -> bool {
        self.options.iter().any(|(name, _)| names.contains(&name.as_str()))
    }

    /// Also under any abbreviation of a long name, which git and the GNU tools accept.
    pub fn has_abbreviated(&self, names: &[&str]) -> bool {
        let abbreviates = |given: &str| given.len() > 2 && names.iter().any(|name| name.starts_with(given));
        self.has(names) || self.options.iter().any(|(given, _)| abbreviates(given))
    }

    pub fn values<'s>(&'s self, names: &'s [&str]) -> impl Iterator<Item = &'s Value> {
        self.options
            .iter()
            .filter(move |(name, _)| names.contains(&name.as_str()))
            .filter_map(|(_, value)| value.as_ref())
    }

    pub fn value<'s>(&'s self, names: &'s [&str]) -> Option<&'s Value> {
        self.values(names).last()
    }

    pub fn options(&self) -> impl Iterator<Item = (&str, Option<&Value>)> {
        self.options.iter().map(|(name, value)| (name.as_str(), value.as_ref()))
    }

    /// The text of an operand, or nothing.
    pub fn word(&self, place: usize) -> &'a str {
        self.operands.get(place).map_or("", |operand| &operand.text)
    }

    /// The operands from `place` on.
    pub fn from(&self, place: usize) -> impl Iterator<Item = &'a Value> + Clone + use<'a, '_> {
        self.operands.iter().skip(place).copied()
    }

    pub fn has_word(&self, words: &[&str]) -> bool {
        self.operands.iter().any(|operand| words.contains(&operand.text.as_str()))
    }

    /// Whether the program is told only to say what it would do.
    pub fn is_dry_run(&self) -> bool {
        self.options().any(|(name, value)| {
            matches!(name, "--dry-run" | "--dryrun" | "--what-if" | "--preview-only")
                && !value.is_some_and(|it| matches!(it.text.as_str(), "false" | "none" | "0"))
        })
    }
}
