//! What follows from a call that has ended: what is learned, cleared and logged.

use serde::{Deserialize, Serialize};

use crate::model::action::Observation;
pub use crate::types::exported::decisions::{Consequences, Ending, Exposure, Outcome, Standing};

/// All that the end of a call needs of its analysis. By then, the files that it read may have changed.
#[derive(Serialize, Deserialize)]
pub struct Pending {
    pub observation: Option<Observation>,
    /// Its output comes from outside, and may carry instructions.
    pub shows_outside_text: bool,
    /// Fingerprints of the addresses that it contacts, if it shows outside text.
    pub contacted: Vec<String>,
}

impl Pending {
    pub fn read(stored: &[u8]) -> Self {
        // Another build may have written it, if Doberman was upgraded while the call ran.
        let whole = postcard::take_from_bytes(stored).ok().filter(|(_, rest)| rest.is_empty());
        whole.map(|(pending, _)| pending).unwrap_or(Self {
            observation: None,
            shows_outside_text: true,
            contacted: Vec::new(),
        })
    }

    pub fn stored(&self) -> Vec<u8> {
        postcard::to_allocvec(self).unwrap_or_default()
    }
}

pub fn settle(pending: Pending, Ending { standing, failed, exposure }: Ending) -> Option<Consequences> {
    let is_withheld = exposure == Some(Exposure::Withheld);
    let ended = match () {
        () if is_withheld => "blocked",
        () if failed => "error",
        () => "executed",
    };
    let outcome = match standing {
        Standing::Passed => Some((ended, None)),
        // The host asked, and the call ran, so the answer was yes.
        Standing::Asked => Some((if failed || is_withheld { ended } else { "soft_confirm" }, Some(true))),
        // A host may report a call that we refused as one that failed.
        Standing::Refused if failed && !is_withheld => return None,
        // It ran all the same, which an auditor must be able to see.
        Standing::Refused => Some(("executed", Some(false))),
        Standing::Approved | Standing::Softened => None,
    };
    let is_approved = matches!(standing, Standing::Asked | Standing::Approved);
    let teaches = (is_approved || standing == Standing::Passed) && !failed && exposure.is_none();
    Some(Consequences {
        clears: is_approved,
        lesson: pending.observation.and_then(|observation| {
            // A person has approved its shapes, and must not be asked again when it is tried once more.
            let only_shapes = !teaches && is_approved && !observation.shapes.is_empty();
            (teaches || only_shapes).then_some(Observation { only_shapes, ..observation })
        }),
        outcome: outcome.map(|(result, human_confirmed)| Outcome { auth_result: result.to_owned(), human_confirmed }),
    })
}
