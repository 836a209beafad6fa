//! What a verification has to say, kept to a size that a person can read.

const MOST_LISTED: usize = 100;

#[derive(Default)]
pub struct Findings {
    listed: Vec<String>,
    more: u64,
}

impl Findings {
    pub fn add(&mut self, finding: impl Into<String>) {
        if self.listed.len() < MOST_LISTED { self.listed.push(finding.into()) } else { self.more += 1 }
    }

    pub fn has(&self, finding: &str) -> bool {
        self.listed.iter().any(|listed| listed == finding)
    }

    pub fn take(&mut self) -> Vec<String> {
        let Self { mut listed, more } = std::mem::take(self);
        listed.extend((more > 0).then(|| format!("and {more} more")));
        listed
    }
}

#[derive(Default)]
pub struct Notes {
    pub problems: Findings,
    pub warnings: Findings,
    pub gaps: Findings,
    pub unchecked: Findings,
}
