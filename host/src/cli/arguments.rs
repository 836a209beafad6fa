//! Parsers of values that several commands take.

use doberman::policy::names::Named;

pub fn exactly<T: Named>(name: &str) -> Result<T, String> {
    let names = || T::NAMES.iter().map(|(_, name)| *name).collect::<Vec<_>>().join(", ");
    T::parse(name).ok_or_else(|| format!("choose one of {}", names()))
}

pub fn in_any_case<T: Named>(name: &str) -> Result<T, String> {
    exactly(&name.trim().to_lowercase().replace('_', "-"))
}
