//! How people and stored rows spell the policy's enums.

use crate::sandbox::wit::actions::ActionType;
use crate::sandbox::wit::policies::{Class, Threshold, Tone, Weight};
use crate::sandbox::wit::settings::Enforcement;
use crate::sandbox::wit::verdicts::{Mode, Risk, Verdict, Weights};

pub trait Named: Copy + PartialEq + 'static {
    /// Every value, in order of rank.
    const NAMES: &'static [(Self, &'static str)];

    fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(value, _)| *value == self).map_or("", |(_, name)| name)
    }

    fn parse(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(_, known)| *known == name).map(|(value, _)| *value)
    }
}

macro_rules! names {
    ($($type:ty { $($value:ident = $name:literal),+ $(,)? })+) => {
        $(impl Named for $type {
            const NAMES: &'static [(Self, &'static str)] = &[$((Self::$value, $name)),+];
        })+
    };
}

names! {
    Mode { Light = "light", Balanced = "balanced", Strict = "strict", Paranoid = "paranoid" }
    Enforcement { Off = "off", Monitor = "monitor", Enforce = "enforce" }
    Risk { Low = "low", Medium = "medium", High = "high", Critical = "critical" }
    ActionType {
        FileRead = "file_read",
        FileWrite = "file_write",
        FileDelete = "file_delete",
        ShellExec = "shell_exec",
        NetworkRequest = "network_request",
        GitOp = "git_op",
        PackageInstall = "package_install",
        MemoryWrite = "memory_write",
        FinalOutput = "final_output",
        Other = "other",
    }
    Verdict { Pass = "PASS", Auth = "AUTH", Block = "BLOCK" }
    Class { Neutral = "neutral", Strengthen = "strengthen", Weaken = "weaken" }
    Tone { Human = "human", Technical = "technical" }
    Threshold { Burst = "burst", VolumeBytes = "volume-bytes", Fanout = "fanout" }
    Weight {
        Confidentiality = "confidentiality",
        Reversibility = "reversibility",
        InterruptionTolerance = "interruption_tolerance",
        BlastRadius = "blast_radius",
    }
}

impl Weights {
    pub fn each(self) -> [(Weight, f64); 4] {
        [
            (Weight::Confidentiality, self.confidentiality),
            (Weight::Reversibility, self.reversibility),
            (Weight::InterruptionTolerance, self.interruption_tolerance),
            (Weight::BlastRadius, self.blast_radius),
        ]
    }
}
