//! Parsers of values that several commands take.

use jiff::{SignedDuration, Span, SpanRelativeTo};

use crate::agents::{self, Agent};
use crate::base::names::Named;

const LONGEST: SignedDuration = SignedDuration::from_hours(365 * 24);

pub fn duration(text: &str) -> Result<SignedDuration, &'static str> {
    let duration = text.parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    let is_sensible = |duration: &SignedDuration| (SignedDuration::from_secs(1)..=LONGEST).contains(duration);
    duration.ok().filter(is_sensible).ok_or("give a time from 1s to 365d, such as 30m or 1h30m")
}

pub fn agent(name: &str) -> Result<&'static dyn Agent, String> {
    let names = agents::ALL.map(|agent| agent.about().name);
    agents::named(&name.trim().to_lowercase()).ok_or_else(|| format!("choose one of {}", names.join(", ")))
}

pub fn exactly<T: Named>(name: &str) -> Result<T, String> {
    T::parse(name).ok_or_else(|| choices(|value: T| value.name().to_owned()))
}

pub fn in_any_case<T: Named>(name: &str) -> Result<T, String> {
    T::parse(&name.trim().to_lowercase().replace('-', "_")).ok_or_else(|| choices(hyphenated::<T>))
}

pub fn hyphenated<T: Named>(value: T) -> String {
    value.name().replace('_', "-")
}

fn choices<T: Named>(spell: fn(T) -> String) -> String {
    format!("choose one of {}", T::ALL.iter().copied().map(spell).collect::<Vec<_>>().join(", "))
}
