//! Why a row is invalid, in words that hold nothing of the row.

use super::LONGEST_LINE;
use super::row::{LARGEST_COUNT, LONGEST_NAME};
use crate::model::action::{
    ActionType, BlastRadius, Capability, DestinationClass, Provenance, Reversibility, TargetClass,
};
use crate::syntax::json_lines::Damage;
use crate::types::names::Named;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    LineTooLong,
    Damaged(Damage),
    DuplicateKey,
    UnknownKey,
    MissingField,
    NotAllowed,
    Role,
    ToolName,
    ActionType,
    Target,
    TargetEscapes,
    Destination,
    Reversibility,
    TargetCount,
    Algebra,
}

impl Fault {
    /// The name of the failed check in the format's definition.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Damaged(Damage::Array | Damage::NotAnObject) => "not_an_object",
            Self::LineTooLong | Self::Damaged(_) | Self::DuplicateKey => "invalid_json",
            Self::UnknownKey => "unexpected_key",
            Self::MissingField => "missing_required_field",
            Self::NotAllowed => "verdict_not_pass",
            Self::Role => "invalid_agent_role",
            Self::ToolName => "invalid_tool_name",
            Self::ActionType => "invalid_action_type",
            Self::Target | Self::TargetEscapes => "invalid_target",
            Self::Destination => "invalid_external_destination",
            Self::Reversibility => "invalid_reversibility",
            Self::TargetCount => "invalid_target_count",
            Self::Algebra => "invalid_algebra",
        }
    }

    pub fn hint(self) -> String {
        let name = |field| format!("`{field}` must be a string that is not blank, of at most {LONGEST_NAME} bytes");
        match self {
            Self::LineTooLong => format!("the line is longer than the limit of {} MiB", LONGEST_LINE >> 20),
            Self::Damaged(damage) => damage.hint(),
            Self::DuplicateKey => "a key appears twice".into(),
            Self::UnknownKey => format!("unknown key; the keys are {}", names::<super::fields::RowKey>()),
            Self::MissingField => {
                "a row needs `agent_role`, `action_type`, `tool_name`, and `verdict` or `allowed`".into()
            }
            Self::NotAllowed => "`verdict` must be \"PASS\" and `allowed` must be true".into(),
            Self::Role => name("agent_role"),
            Self::ToolName => name("tool_name"),
            Self::ActionType => format!("`action_type` must be one of {}", names::<ActionType>()),
            Self::Target => format!("`target` must be a string, of at most {LONGEST_NAME} bytes in a file action"),
            Self::TargetEscapes => {
                "`target` must be relative to the repository: no leading `/`, `\\`, `~` or drive, and no `..`".into()
            }
            Self::Destination => "`external_destination` must be a string".into(),
            Self::Reversibility => format!("`reversibility` must be one of {}", names::<Reversibility>()),
            Self::TargetCount => format!("`target_count` must be an integer from 1 to {LARGEST_COUNT}"),
            Self::Algebra => format!(
                "`algebra` must be an object with any of capability ({}), target_class ({}), destination_class ({}), \
                 blast_radius ({}), provenance ({}) and classification_confidence (a number from 0 to 1)",
                names::<Capability>(),
                names::<TargetClass>(),
                names::<DestinationClass>(),
                names::<BlastRadius>(),
                names::<Provenance>(),
            ),
        }
    }
}

fn names<T: Named>() -> String {
    T::ALL.iter().map(|value| value.name()).collect::<Vec<_>>().join(", ")
}
