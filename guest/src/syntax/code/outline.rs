//! The blocks and the named functions of a program. Places count tokens.

use std::ops::Range;

use super::Language;
use super::Token::{self, Mark, Name};

/// How many tokens of types may stand between a function's name, its parameters and its body.
const LONGEST_TYPE: usize = 24;

pub struct Outline {
    /// For an opening bracket, the place of its closer. For the first token of a Python line, the end of its block.
    ends: Vec<u32>,
}

#[derive(Clone)]
pub struct Definition<'a> {
    pub name: &'a str,
    pub parameters: Range<usize>,
    pub body: Range<usize>,
}

impl Outline {
    /// `offsets` say where each token starts in `code`.
    pub fn new(code: &str, tokens: &[Token], offsets: &[u32], language: Language) -> Self {
        let mut ends = vec![tokens.len() as u32; tokens.len()];
        let (mut brackets, mut blocks, mut line_start) = (Vec::new(), Vec::<(u32, usize)>::new(), Some(0));
        for (place, token) in tokens.iter().enumerate() {
            if language == Language::Python
                && *token != Mark(b'\n')
                && let Some(start) = line_start.take()
            {
                let column = offsets[place] - start;
                while let Some((_, opener)) = blocks.pop_if(|(open, _)| *open >= column) {
                    ends[opener] = place as u32;
                }
                blocks.extend(matches!(token, Name(_)).then_some((column, place)));
            }
            match token {
                Mark(b'(' | b'[' | b'{') => brackets.push(place),
                Mark(b')' | b']' | b'}') => brackets.pop().into_iter().for_each(|opener| ends[opener] = place as u32),
                Mark(b'\n') if brackets.is_empty() && !code[..offsets[place] as usize].ends_with('\\') => {
                    line_start = Some(offsets[place] + 1);
                }
                _ => {}
            }
        }
        Self { ends }
    }

    pub fn end(&self, place: usize) -> usize {
        self.ends.get(place).map_or(self.ends.len(), |&end| end as usize)
    }

    /// Where the statement or the expression that starts at `place` ends, with any block that it opens.
    pub fn statement_end(&self, tokens: &[Token], mut place: usize) -> usize {
        place += tokens.iter().skip(place).take(4).take_while(|token| **token == Mark(b'\n')).count();
        let start = place;
        loop {
            match tokens.get(place) {
                Some(Mark(b'{')) if place == start => return tokens.len().min(self.end(place) + 1),
                Some(Mark(b'(' | b'[' | b'{')) => place = self.end(place) + 1,
                None | Some(Mark(b')' | b']' | b'}' | b';' | b',' | b'\n')) => return place.min(tokens.len()),
                Some(_) => place += 1,
            }
        }
    }

    /// The function whose definition starts at `place`.
    pub fn definition<'a>(&self, tokens: &[Token<'a>], place: usize, language: Language) -> Option<Definition<'a>> {
        let (name, mut next) = match (language, &tokens[place..]) {
            (
                Language::Python,
                [Name("def"), Name(name), Mark(b'('), ..] | [Name("async"), Name("def"), Name(name), Mark(b'('), ..],
            ) => {
                let open = place + if tokens[place] == Name("def") { 2 } else { 3 };
                let body = self.end(open).min(self.end(place))..self.end(place);
                return Some(Definition { name, parameters: open + 1..self.end(open), body });
            }
            (Language::JavaScript, [Name(name), Mark(b'=' | b':'), ..]) => (*name, place + 2),
            (Language::JavaScript, [Name(name), Mark(b'(' | b'<'), ..]) => (*name, place + 1),
            _ => return None,
        };
        if matches!(
            name,
            "if" | "for" | "while" | "switch" | "catch" | "with" | "function" | "async" | "return" | "await"
        ) {
            return None;
        }
        let is_assigned = next == place + 2;
        next += tokens[next..]
            .iter()
            .take(3)
            .take_while(|it| is_assigned && matches!(it, Name("async" | "function")))
            .count();
        let within = |start: usize, is_found: fn(&Token) -> bool| {
            Some(start + tokens.get(start..)?.iter().take(LONGEST_TYPE).position(is_found)?)
        };
        let (parameters, mut after) = match &tokens[next..] {
            [Name(_), Mark(b'='), Mark(b'>'), ..] => (next..next + 1, next + 1),
            [Mark(b'(' | b'<'), ..] | [Name(_), Mark(b'('), ..]
                if !matches!(tokens[next], Name(_)) || tokens[next - 1] == Name("function") =>
            {
                let open = within(next, |it| matches!(it, Mark(b'(' | b';' | b'\n')))
                    .filter(|&open| tokens[open] == Mark(b'('))?;
                (open + 1..self.end(open), self.end(open) + 1)
            }
            _ => return None,
        };
        if tokens.get(after) == Some(&Mark(b':')) {
            after = within(after, |it| matches!(it, Mark(b'{' | b'=' | b';' | b'\n' | b')')))?;
        }
        let start = match tokens.get(after..)? {
            [Mark(b'{'), ..] => after,
            [Mark(b'='), Mark(b'>'), ..] if is_assigned => after + 2,
            _ => return None,
        };
        let name = name.rsplit('.').next().unwrap_or(name);
        Some(Definition { name, parameters, body: start..self.statement_end(tokens, start) })
    }
}
