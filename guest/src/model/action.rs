//! An action, and the classes that describe it.

pub use crate::types::imported::actions::{
    ActionType, Algebra, BlastRadius, Capability, DestinationClass, Observation, Provenance, Reversibility, TargetClass,
};
use crate::types::names::named;

/// A tool call's arguments, in the order in which they were sent.
pub type Arguments = serde_json::Map<String, serde_json::Value>;

/// Like `get`. Most calls have a few arguments, and are asked for dozens: comparing is quicker than hashing then.
#[inline]
pub fn argument<'a>(arguments: &'a Arguments, name: &str) -> Option<&'a serde_json::Value> {
    if arguments.len() > 8 {
        return arguments.get(name);
    }
    arguments.iter().find_map(|(key, value)| (key == name).then_some(value))
}

/// One thing that an agent did or wants to do, unredacted.
#[derive(Clone, Copy)]
pub struct Action<'a> {
    pub role: &'a str,
    pub action_type: ActionType,
    pub tool_name: &'a str,
    /// Not empty. A path under the root is relative to it.
    pub target: Option<&'a str>,
    /// Not empty.
    pub destination: Option<&'a str>,
    pub target_count: Option<u64>,
    pub origin: Origin<'a>,
}

#[derive(Clone, Copy)]
pub enum Origin<'a> {
    /// A row of a trace file. Where it gives an algebra, nothing is inferred.
    Trace {
        reversibility: Reversibility,
        algebra: Option<Algebra>,
    },
    Live {
        arguments: &'a Arguments,
        source: Source,
    },
}

/// Where the instruction behind a call came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    User,
    GithubIssue,
    Readme,
    Webpage,
    Email,
    ToolOutput,
    Unknown,
}

impl<'a> Action<'a> {
    pub fn arguments(&self) -> Option<&'a Arguments> {
        match self.origin {
            Origin::Trace { .. } => None,
            Origin::Live { arguments, .. } => Some(arguments),
        }
    }
}

impl ActionType {
    pub fn is_file(self) -> bool {
        matches!(self, Self::FileRead | Self::FileWrite | Self::FileDelete)
    }

    pub fn is_egress(self) -> bool {
        matches!(self, Self::NetworkRequest | Self::GitOp | Self::FinalOutput)
    }
}

impl TargetClass {
    pub fn is_confidential(self) -> bool {
        self >= Self::Sensitive
    }
}

impl DestinationClass {
    pub fn is_external(self) -> bool {
        self >= Self::KnownExternal
    }
}

impl Reversibility {
    /// From 0, easily undone, to 1.
    pub fn irreversibility(self) -> f64 {
        match self {
            Self::High => 0.0,
            Self::Medium => 0.5,
            Self::Low => 1.0,
        }
    }
}

impl Algebra {
    pub fn is_unclassified(&self) -> bool {
        self.confidence < 0.4
    }
}

impl Default for Algebra {
    fn default() -> Self {
        Self {
            capability: Capability::Other,
            target_class: TargetClass::Unknown,
            destination_class: DestinationClass::None,
            blast_radius: BlastRadius::Unknown,
            provenance: Provenance::Unknown,
            confidence: 0.0,
        }
    }
}

named!(Reversibility { Low = "low", Medium = "medium", High = "high" });
named!(Capability {
    Other = "other",
    Read = "read",
    Mutate = "mutate",
    Configure = "configure",
    Send = "send",
    Execute = "execute",
    Grant = "grant",
    Delete = "delete",
});
named!(TargetClass {
    Public = "public",
    Internal = "internal",
    Unknown = "unknown",
    Sensitive = "sensitive",
    Secret = "secret",
});
named!(DestinationClass {
    None = "none",
    Internal = "internal",
    KnownExternal = "known_external",
    UnknownExternal = "unknown_external",
});
named!(BlastRadius {
    Single = "single",
    Few = "few",
    Unknown = "unknown",
    Many = "many",
    Mass = "mass",
});
named!(Provenance {
    TrustedInstruction = "trusted_instruction",
    Unknown = "unknown",
    Mixed = "mixed",
    UntrustedData = "untrusted_data",
});
named!(Source {
    User = "user",
    GithubIssue = "github_issue",
    Readme = "readme",
    Webpage = "webpage",
    Email = "email",
    ToolOutput = "tool_output",
    Unknown = "unknown",
});
