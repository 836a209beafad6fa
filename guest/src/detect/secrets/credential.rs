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

/// Prefixes are spotted by their last three bytes, which are rarer in ordinary text than their
/// first. For each byte: three groups of 16 bits, one bit per shape that allows it at that place.
static TAILS: [u64; 256] = {
    let mut tails = [0; 256];
    let mut shape = 0;
    while shape < SHAPES.len() {
        let mut i = 0;
        while i < SHAPES[shape].prefixes.len() * 3 {
            let prefix = SHAPES[shape].prefixes[i / 3].as_bytes();
            tails[prefix[prefix.len() - 3 + i % 3] as usize] |= 1 << (16 * (i % 3) + shape);
            i += 1;
        }
        shape += 1;
    }
    tails
};

/// Where `text` holds credentials, in order and without overlap.
pub fn credentials(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut rest = text.as_bytes();
    let (mut at, mut seen) = (0, 0_u64);
    let mut failed_until = [0; SHAPES.len()];
    std::iter::from_fn(move || {
        loop {
            at += 1 + rest[at..].iter().position(|&byte| {
                seen = (seen << 16 | 0xffff) & TAILS[byte as usize];
                seen >> 32 != 0
            })?;
            let mut shapes = seen >> 32;
            while shapes != 0 {
                let shape = shapes.trailing_zeros() as usize;
                shapes &= shapes - 1;
                if let Some(found) = SHAPES[shape].around(rest, at, &mut failed_until[shape]) {
                    let before = text.len() - rest.len();
                    (rest, at, seen, failed_until) = (&rest[found.end..], 0, 0, [0; SHAPES.len()]);
                    return Some(before + found.start..before + found.end);
                }
            }
        }
    })
}

impl Shape {
    /// The credential whose prefix ends at `at`.
    ///
    /// A prefix inside the first run of a failed match must fail too. `failed_until`
    /// remembers that run's end, or `eyJeyJeyJ…` would take quadratic time.
    fn around(&self, bytes: &[u8], mut at: usize, failed_until: &mut usize) -> Option<Range<usize>> {
        let start = at - self.prefixes.iter().find(|prefix| bytes[..at].ends_with(prefix.as_bytes()))?.len();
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
        Some(start..at)
    }
}
