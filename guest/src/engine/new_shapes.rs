//! What is said about a call whose shapes are new.

use crate::learn::shapes::{Kind, Shape};
use crate::model::verdict::{Reason, Risk, Verdict};
use crate::rules::Finding;
use crate::types::names::Named;

const MOST_NAMED: usize = 3;

/// One finding for the consequential shapes among `new`, and one for the contacts.
pub fn findings(new: &[Shape]) -> impl Iterator<Item = Finding> {
    let (operations, contacts): (Vec<&Shape>, _) = new.iter().partition(|shape| shape.kind == Kind::Consequential);
    let operation = named(&operations).map(|what| {
        ("new-operation", format!("This may change or remove something that matters, and is new here: {what}."))
    });
    let contact = named(&contacts).map(|what| ("new-contact", format!("This use of the network is new here: {what}.")));
    operation.into_iter().chain(contact).map(|(rule, why)| Finding {
        rule: rule.to_owned(),
        verdict: Verdict::Auth,
        risk: Risk::Medium,
        code: Reason::UnfamiliarOperation.name().to_owned(),
        why,
        instead: "Approve it once, and it is familiar. `doberman memory import` teaches routine work in advance."
            .to_owned(),
    })
}

fn named(shapes: &[&Shape]) -> Option<String> {
    let name = |shape: &&Shape| match shape.kind {
        Kind::Host => "a fetch from this host".to_owned(),
        _ => format!("`{}`", shape.text),
    };
    let mut names: Vec<String> = shapes.iter().map(name).collect();
    names.dedup();
    let more = names.len().saturating_sub(MOST_NAMED);
    names.truncate(MOST_NAMED);
    names.extend((more > 0).then(|| format!("and {more} more")));
    (!names.is_empty()).then(|| names.join(", "))
}
