//! Text as far as it can be known without running anything, and where it came from.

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

bitflags::bitflags! {
    /// The sources that a value draws on.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flow: u16 {
        /// The content of a secret store.
        const SECRET = 1 << 0;
        /// The whole environment.
        const ENVIRONMENT = 1 << 1;
        /// One credential, from a variable or from a program that prints it.
        const TOKEN = 1 << 2;
        const NETWORK = 1 << 3;
        /// The content of a local file.
        const FILE = 1 << 4;
        /// Shell set-up that a local tool prints to be evaluated.
        const SET_UP = 1 << 5;
        /// Passed through an encoder.
        const ENCODED = 1 << 6;
        /// Ids of processes that the same call started.
        const OWN_JOB = 1 << 7;
        /// Settings, among which there are often secrets.
        const SETTINGS = 1 << 8;
        /// A terminal, into which the model can type later.
        const TERMINAL = 1 << 9;
        /// A local file as it is, which `<` has opened.
        const REDIRECTED = 1 << 10;
        /// In a script file, text that stands in for what may be other text, and so settles no condition.
        const GUESS = 1 << 11;
    }
}

impl Flow {
    pub const NONE: Self = Self::empty();

    /// Whether it draws on any of `sources`.
    pub fn has(self, sources: Self) -> bool {
        self.intersects(sources)
    }

    pub fn without(self, sources: Self) -> Self {
        self.difference(sources)
    }

    pub fn of<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        values.into_iter().fold(Self::NONE, |flow, value| flow | value.flow)
    }
}

impl Value {
    pub fn unknown(flow: Flow) -> Self {
        Self {
            text: HOLE.into(),
            flow: flow.without(Flow::TERMINAL | Flow::REDIRECTED | Flow::GUESS),
            is_pattern: false,
        }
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

    /// Whether it is this text and no other.
    pub fn is_certain(&self) -> bool {
        self.is_known() && !self.flow.has(Flow::GUESS)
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
