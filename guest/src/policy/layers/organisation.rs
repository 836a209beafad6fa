//! The organisation's file. Only an administrator can change it, so it passes no gate, and no gate lowers it.

use super::{UserPins, Weighed, file_of, read};
use crate::policy::{Layer, Sources, Warning};

/// Also moves the pin: to a sound file as it is, and otherwise only up.
pub fn weigh(sources: &Sources, pins: &mut UserPins, warnings: &mut Vec<Warning>) -> Weighed {
    let file = file_of(sources, Layer::Organisation);
    let (written, fault, reader) = read(file, sources.now, warnings);
    let mut weighed = Weighed::new(file, written, fault, &pins.organisation, &|_| None);
    let name = file.map_or("the organisation's policy", |file| &file.path);
    // A file that has been cut to nothing is no decision.
    if weighed.fault.is_none() && reader.has_keys && file.is_some_and(|file| file.is_administered) {
        weighed.in_force = weighed.written.clone();
    }
    if weighed.fault.is_none() {
        pins.organisation = weighed.in_force.demands();
    }
    let advice = if reader.has_keys {
        "it must belong to an administrator, and nobody else may be able to write it"
    } else {
        "an administrator withdraws a policy with a file that holds only `version: 1`"
    };
    warnings.extend(weighed.damage(name).or_else(|| weighed.holding(name, advice)));
    weighed
}
