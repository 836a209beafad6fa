//! The shapes in which providers issue credentials.

use std::ops::Range;

use Piece::{Run, RunEndingIn, Text};

use crate::text::{is_space, run};

type Class = fn(u8) -> bool;

/// Pieces never backtrack: no run's class holds the first byte of the text after it.
enum Piece {
    Text(&'static str),
    /// At least this many bytes of a class.
    Run(Class, usize),
    RunEndingIn(Class, &'static str),
}

struct Shape {
    prefixes: &'static [&'static str],
    rest: &'static [Piece],
}

const UPPER: Class = |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit();
const ALNUM: Class = |byte| byte.is_ascii_alphanumeric();
const URL_SAFE: Class = |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');

#[rustfmt::skip]
const SHAPES: &[Shape] = &[
    Shape { prefixes: &["AKIA", "ASIA"], rest: &[Run(UPPER, 16)] },
    Shape { prefixes: &["sk-"], rest: &[Run(ALNUM, 20)] },
    Shape { prefixes: &["sk-proj-", "sk-ant-", "glpat-", "AIza", "pypi-AgEIcHlwaS5vcmc"], rest: &[Run(URL_SAFE, 20)] },
    Shape {
        prefixes: &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "sk_live_", "sk_test_", "rk_live_", "rk_test_"],
        rest: &[Run(ALNUM, 20)],
    },
    Shape { prefixes: &["github_pat_"], rest: &[Run(crate::text::is_word, 22)] },
    Shape {
        prefixes: &["xoxb-", "xoxa-", "xoxp-", "xoxr-", "xoxs-"],
        rest: &[Run(|byte| ALNUM(byte) || byte == b'-', 10)],
    },
    Shape {
        prefixes: &["https://hooks.slack.com/services/T"],
        rest: &[Run(UPPER, 1), Text("/B"), Run(UPPER, 1), Text("/"), Run(ALNUM, 16)],
    },
    Shape { prefixes: &["SG."], rest: &[Run(URL_SAFE, 16), Text("."), Run(URL_SAFE, 16)] },
    Shape { prefixes: &["npm_"], rest: &[Run(ALNUM, 36)] },
    Shape { prefixes: &["eyJ"], rest: &[Run(URL_SAFE, 8), Text(".eyJ"), Run(URL_SAFE, 8), Text("."), Run(URL_SAFE, 8)] },
    Shape {
        prefixes: &["postgres://", "postgresql://", "mysql://", "mongodb://", "mongodb+srv://", "redis://", "amqp://"],
        rest: &[
            Run(|byte| !is_space(byte) && !matches!(byte, b':' | b'/' | b'@'), 1), Text(":"),
            Run(|byte| !is_space(byte) && !matches!(byte, b'/' | b'@'), 1), Text("@"),
        ],
    },
    Shape { prefixes: &["-----BEGIN"], rest: &[RunEndingIn(|byte| UPPER(byte) || byte == b' ', "PRIVATE KEY"), Text("-----")] },
    Shape {
        prefixes: &["AccountKey=", "SharedAccessKey="],
        rest: &[Run(|byte| ALNUM(byte) || matches!(byte, b'+' | b'/'), 40)],
    },
    Shape { prefixes: &["\"type\""], rest: &[Run(is_space, 0), Text(":"), Run(is_space, 0), Text("\"service_account\"")] },
];

/// For a byte at each of a prefix's first three places, one bit per shape that allows it.
static LEADS: [[u16; 256]; 3] = {
    let mut leads = [[0; 256]; 3];
    let mut shape = 0;
    while shape < SHAPES.len() {
        let mut i = 0;
        while i < SHAPES[shape].prefixes.len() * 3 {
            let byte = SHAPES[shape].prefixes[i / 3].as_bytes()[i % 3];
            leads[i % 3][byte as usize] |= 1 << shape;
            i += 1;
        }
        shape += 1;
    }
    leads
};

/// Where `text` holds credentials, in order and without overlap.
pub fn credentials(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut next = 0;
    let mut failed_until = [0; SHAPES.len()];
    std::iter::from_fn(move || {
        loop {
            let (skipped, mut shapes) = bytes.get(next..)?.windows(3).enumerate().find_map(|(i, lead)| {
                let shapes = LEADS[0][lead[0] as usize] & LEADS[1][lead[1] as usize] & LEADS[2][lead[2] as usize];
                (shapes != 0).then_some((i, shapes))
            })?;
            let start = next + skipped;
            next = start + 1;
            while shapes != 0 {
                let shape = shapes.trailing_zeros() as usize;
                shapes &= shapes - 1;
                if let Some(end) = SHAPES[shape].end(bytes, start, &mut failed_until[shape]) {
                    next = end;
                    return Some(start..end);
                }
            }
        }
    })
}

impl Shape {
    /// A prefix inside the first run of a failed match must fail too. `failed_until`
    /// remembers that run's end, or `eyJeyJeyJ…` would take quadratic time.
    fn end(&self, bytes: &[u8], start: usize, failed_until: &mut usize) -> Option<usize> {
        let prefix = self.prefixes.iter().find(|prefix| bytes[start..].starts_with(prefix.as_bytes()))?;
        let mut at = start + prefix.len();
        if at <= *failed_until {
            return None;
        }
        for (place, piece) in self.rest.iter().enumerate() {
            let rest = &bytes[at..];
            at += match *piece {
                Text(text) => rest.starts_with(text.as_bytes()).then_some(text.len()),
                Run(class, shortest) => Some(run(rest, class)).filter(|&length| length >= shortest),
                RunEndingIn(class, text) => {
                    Some(run(rest, class)).filter(|&length| rest[..length].ends_with(text.as_bytes()))
                }
            }?;
            if place == 0 {
                *failed_until = at;
            }
        }
        Some(at)
    }
}
