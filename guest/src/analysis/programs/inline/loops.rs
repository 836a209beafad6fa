//! What a loop hands to a call that deletes.

use super::Program;
use super::expressions::{LONGEST_EXPRESSION, expression, expression_list, operand_before};
use crate::model::value::Value;
use crate::syntax::code::Token;

const MOST_ROUNDS: usize = 16;

/// The part of a loop that comes before a call in it.
struct Loop<'t, 'a> {
    variable: &'a str,
    /// It starts with what the loop goes through.
    source: &'t [Token<'a>],
    body: &'t [Token<'a>],
}

impl<'t, 'a> Loop<'t, 'a> {
    /// The nearest loop that has begun in `before`, unless a condition picks among its items.
    fn around(before: &'t [Token<'a>]) -> Option<Self> {
        let near = &before[before.len().saturating_sub(LONGEST_EXPRESSION)..];
        let start = near.iter().rposition(|token| matches!(token, Token::Name("for" | ".forEach" | ".each")))?;
        let (head, body) = near.split_at(start);
        let (variable, source) = match body {
            [Token::Name("for"), Token::Name(variable), Token::Name("in"), source @ ..]
            | [
                Token::Name("for"),
                Token::Mark(b'('),
                Token::Name(_),
                Token::Name(variable),
                Token::Name("of"),
                source @ ..,
            ] => (*variable, source),
            [Token::Name(".forEach" | ".each"), rest @ ..] => {
                let variable = rest.iter().find_map(|token| match token {
                    Token::Name(name) if !matches!(*name, "function" | "do") => Some(*name),
                    _ => None,
                });
                (variable?, &head[head.len().checked_sub(operand_before(head).len() + 1)?..])
            }
            _ => return None,
        };
        let picks = |token: &Token| {
            matches!(
                token,
                Token::Name("if" | "unless" | "and" | "def" | ".filter" | ".slice") | Token::Mark(b'&' | b'?')
            )
        };
        (!body.iter().any(picks)).then_some(Self { variable, source, body })
    }
}

impl<'a> Program<'a, '_, '_> {
    /// Has `delete` follow the call once for each round of the loop around it, and says whether those are known.
    pub(super) fn in_each_round(&mut self, before: &[Token<'a>], mut delete: impl FnMut(&mut Self)) -> bool {
        let Some(Loop { variable, source, body }) = Loop::around(before) else { return false };
        let rounds = self.rounds(source);
        if rounds.is_empty() || !self.shell.spend(rounds.len() * (self.variables.len() * 64 + LONGEST_EXPRESSION)) {
            return false;
        }
        let outer = self.variables.clone();
        for round in rounds {
            self.variables.insert(variable, round);
            for start in 0..body.len() {
                if let [Token::Name(name), Token::Mark(b'='), value @ ..] = &body[start..]
                    && !matches!(value.first(), Some(Token::Mark(b'=' | b'>')))
                {
                    let items = self.items(expression(value));
                    self.variables.insert(*name, items);
                }
            }
            delete(self);
            self.variables.clone_from(&outer);
        }
        true
    }

    /// The values of the loop's variable. One pattern stands for all the entries of a folder.
    fn rounds(&mut self, source: &[Token<'a>]) -> Vec<Vec<Value>> {
        let every = || vec![Value::from("*")];
        let (name, length) = match source {
            [Token::Mark(b'[' | b'('), rest @ ..] => {
                let text = |token: &Token<'a>| match token {
                    Token::Text(_) => Some(Some(self.items(std::slice::from_ref(token)))),
                    Token::Mark(b',' | b'\n') => Some(None),
                    _ => None,
                };
                let texts: Option<Vec<_>> = expression_list(rest).iter().map(text).collect();
                return texts.into_iter().flatten().flatten().take(MOST_ROUNDS).collect();
            }
            [Token::Name(name), Token::Mark(b'('), rest @ ..] => (*name, expression_list(rest).len() + 3),
            _ => return Vec::new(),
        };
        let (call, after) = source.split_at(length.min(source.len()));
        match (name.rsplit_once('.').unwrap_or(("", name)), after) {
            (_, [Token::Mark(b'['), ..]) => Vec::new(),
            ((_, "listdir" | "readdirSync"), _) => vec![every()],
            ((folder, "iterdir"), _) => {
                Vec::from_iter(self.variables.get(folder).map(|it| [it.clone(), every()].concat()))
            }
            (_, [Token::Name(".iterdir"), ..]) => vec![[self.items(call), every()].concat()],
            (("Dir", "glob"), _) => vec![self.items(call)],
            _ => Vec::new(),
        }
    }
}
