//! Text as far as it can be known without running anything, and where it came from.

use std::ops::{BitOr, BitOrAssign};

/// Stands for text that is not known. No real argument can hold it.
pub const HOLE: char = '\0';

/// An argument, a variable, or what flows through a pipe.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Value {
    pub text: String,
    pub flow: Flow,
    /// Its wildcards stand for names of files.
    pub is_pattern: bool,
}

/// The sources that a value draws on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flow(u16);

impl Flow {
    pub const NONE: Self = Self(0);
    /// The content of a secret store.
    pub const SECRET: Self = Self(1);
    /// The whole environment.
    pub const ENVIRONMENT: Self = Self(2);
    /// One credential, from a variable or from a program that prints it.
    pub const TOKEN: Self = Self(4);
    pub const NETWORK: Self = Self(8);
    /// The content of a local file.
    pub const FILE: Self = Self(16);
    /// Shell set-up that a local tool prints to be evaluated.
    pub const SET_UP: Self = Self(32);
    /// Passed through an encoder.
    pub const ENCODED: Self = Self(64);
    /// Ids of processes that the same call started.
    pub const OWN_JOB: Self = Self(128);
    /// Settings, among which there are often secrets.
    pub const SETTINGS: Self = Self(256);
    /// A terminal, into which the model can type later.
    pub const TERMINAL: Self = Self(512);
    /// A local file as it is, which `<` has opened.
    pub const REDIRECTED: Self = Self(1024);

    /// Whether it draws on any of `sources`.
    pub fn has(self, sources: Self) -> bool {
        self.0 & sources.0 != 0
    }

    pub fn without(self, sources: Self) -> Self {
        Self(self.0 & !sources.0)
    }

    pub fn of<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        values.into_iter().fold(Self::NONE, |flow, value| flow | value.flow)
    }
}

impl BitOr for Flow {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Flow {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Value {
    pub fn unknown(flow: Flow) -> Self {
        Self { text: HOLE.into(), flow: flow.without(Flow::TERMINAL | Flow::REDIRECTED), is_pattern: false }
    }

    pub fn pattern(text: impl Into<String>) -> Self {
        Self { text: text.into(), flow: Flow::NONE, is_pattern: true }
    }

    /// Other text from the same sources.
    pub fn with(&self, text: impl Into<String>) -> Self {
        Self { text: text.into(), flow: self.flow, is_pattern: self.is_pattern }
    }

    pub fn is_known(&self) -> bool {
        !self.text.contains(HOLE)
    }

    /// Whether, as an input, it is still to be typed.
    pub fn is_terminal(&self) -> bool {
        self.text.is_empty() && self.flow.has(Flow::TERMINAL)
    }

    /// Whether, as a program's input, it is no more hidden than a script that is named as an argument.
    pub fn is_local_script(&self) -> bool {
        self.flow == Flow::FILE | Flow::REDIRECTED && self.text.chars().eq([HOLE])
    }

    pub fn push(&mut self, other: &Self) {
        self.text.push_str(&other.text);
        self.flow |= other.flow;
        self.is_pattern |= other.is_pattern;
    }

    pub fn join<'a>(values: impl IntoIterator<Item = &'a Self>, separator: &str) -> Self {
        let mut joined = Self::default();
        for (place, value) in values.into_iter().enumerate() {
            if place > 0 {
                joined.text.push_str(separator);
            }
            joined.push(value);
        }
        joined
    }

    pub fn lines(&self) -> impl Iterator<Item = Self> {
        self.text.lines().filter(|line| !line.is_empty()).map(|line| self.with(line))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}
