//! The hosts that a call talks to.

use crate::model::address::Address;
use crate::model::effects::Effects;
use crate::model::starts::Start;

/// By these, clients of databases and services are told where to connect.
const OPTIONS: &[&str] = &[
    "-h",
    "-H",
    "-S",
    "--host",
    "--hostname",
    "--server",
    "--address",
    "--endpoint",
    "--endpoint-url",
    "--url",
    "--uri",
];

pub fn of(effects: &Effects) -> Vec<String> {
    let sent_to = effects.sends.iter().filter_map(|send| Some(send.address.as_ref()?.host.clone()));
    sent_to.chain(effects.starts.all.iter().flat_map(named_by)).collect()
}

/// A link to a page is mere text, unless such an option has it.
fn named_by(start: &Start) -> impl Iterator<Item = String> {
    let words = start.args.split(' ');
    std::iter::once("").chain(words.clone()).zip(words).filter_map(|(previous, word)| {
        let (option, value) = word.split_once('=').filter(|_| word.starts_with('-')).unwrap_or((previous, word));
        let connection = value.split_once("://").filter(|(scheme, _)| !matches!(*scheme, "http" | "https"));
        let place = connection.map(|(_, rest)| rest).or(OPTIONS.contains(&option).then_some(value))?;
        let url = if place.contains("://") { place.to_owned() } else { format!("https://{place}") };
        Some(Address::parse(&url)?.host)
    })
}
