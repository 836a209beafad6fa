//! Finds the rows of a table that a command line may mean. A word counts only where a pattern puts it.

use super::line::{Line, Operand};
use super::schema::{ALWAYS, END, SKIP, UNKNOWN, condition};
use super::{Row, Table, Trait};
use crate::model::value::Value;

/// How many operands `...` may stand for.
const MOST_SKIPPED: usize = 7;
/// No pattern reaches further into the operands.
const FURTHEST: usize = 16;
const MOST_READINGS: usize = 64;

/// One way to read a command line.
pub struct Reading<'t, 'a> {
    pub row: &'t Row<'static>,
    /// The operands up to the last that the pattern names.
    pub command: Vec<&'a Value>,
    /// The place of the word after them.
    pub end: usize,
    pub target: Option<&'a Value>,
}

impl Table<'static> {
    /// An option that the table lacks is read both with and without a value.
    pub fn readings<'t, 'a>(&'t self, line: &Line<'a>) -> Vec<Reading<'t, 'a>> {
        let sure = || line.operands.iter().filter(|operand| !operand.is_doubtful).take(FURTHEST).copied();
        // Each has its operands, and the first of them that may still be taken for a value.
        let mut open: Vec<(Vec<Operand>, usize)> =
            vec![(line.operands.iter().take(2 * FURTHEST).copied().collect(), 0)];
        // The likeliest come first: every unknown option has a value, or all but the last before the command.
        if line.operands.iter().any(|operand| operand.is_doubtful) {
            let last_leading = line.operands.iter().take_while(|operand| operand.is_doubtful).last().copied();
            open.extend(last_leading.map(|first| (std::iter::once(first).chain(sure()).collect(), FURTHEST)));
            open.push((sure().collect(), FURTHEST));
        }
        let mut readings: Vec<Reading> = Vec::new();
        for _ in 0..MOST_READINGS {
            let Some((operands, first)) = open.pop() else { break };
            let mut reach = 0;
            let is_new =
                |new: &Reading| !readings.iter().any(|known| std::ptr::eq(known.row, new.row) && known.end == new.end);
            readings.extend(self.first_fit(line, &operands, &mut reach).filter(is_new));
            for dropped in (first..reach.min(operands.len())).rev().filter(|&index| operands[index].is_doubtful) {
                open.push(([&operands[..dropped], &operands[dropped + 1..]].concat(), dropped));
            }
        }
        readings
    }

    /// The first row that fits, of those that fit furthest to the left. `reach` counts the operands that mattered.
    fn first_fit<'t, 'a>(
        &'t self,
        line: &Line,
        operands: &[Operand<'a>],
        reach: &mut usize,
    ) -> Option<Reading<'t, 'a>> {
        let mut tries = (0..=MOST_SKIPPED.min(operands.len())).flat_map(|skipped| {
            self.rows
                .iter()
                .filter(move |row| skipped == 0 || row.pattern.starts_with(SKIP))
                .map(move |row| (skipped, row))
        });
        tries.find_map(|(mut used, row)| {
            let mut steps = row.pattern.split(' ').filter(|step| !matches!(*step, SKIP | ALWAYS));
            let fits = steps.all(|step| {
                if let Some((is_negated, names, values)) = condition(step) {
                    return self.has_option(line, names, values) != is_negated;
                }
                let operand = operands.get(used).map(|operand| operand.value);
                *reach = (used + 1).max(*reach);
                used += usize::from(step != END);
                match step {
                    END => operand.is_none(),
                    UNKNOWN => operand.is_some_and(|operand| !operand.is_known()),
                    _ => operand.is_some_and(|operand| self.is_among(step, &operand.text)),
                }
            });
            let (command, rest) = operands.split_at_checked(used).filter(|_| fits)?;
            Some(Reading {
                row,
                command: command.iter().map(|operand| operand.value).collect(),
                end: command.last().map_or(0, |last| last.place + 1),
                target: rest.iter().find(|operand| !operand.is_doubtful).or(rest.first()).map(|operand| operand.value),
            })
        })
    }

    fn has_option(&self, line: &Line, names: &str, values: Option<&str>) -> bool {
        line.options.iter().filter(|given| self.is_among(names, &given.name)).any(|given| {
            values.is_none_or(|values| given.value.as_ref().is_some_and(|value| self.is_among(values, &value.text)))
        })
    }

    /// `choices` have `|` between them, and a `*` in one stands for any text.
    fn is_among(&self, choices: &str, word: &str) -> bool {
        let lower = self.is(Trait::AnyCase).then(|| word.to_ascii_lowercase());
        let word = lower.as_deref().unwrap_or(word).as_bytes();
        choices.as_bytes().split(|&byte| byte == b'|').any(|choice| fits(choice, word))
    }
}

fn fits(choice: &[u8], word: &[u8]) -> bool {
    let mut pieces = choice.split(|&byte| byte == b'*');
    let Some(mut rest) = pieces.next().and_then(|first| word.strip_prefix(first)) else {
        return false;
    };
    let Some(last) = pieces.next_back() else {
        return rest.is_empty();
    };
    pieces.all(|piece| memchr::memmem::find(rest, piece).map(|start| rest = &rest[start + piece.len()..]).is_some())
        && rest.ends_with(last)
}
