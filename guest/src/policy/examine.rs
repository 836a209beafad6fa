//! A layer's file by itself, as a pull request has it.

use super::settings::Reader;
use super::{Examination, File};

/// `objection` says why no allowance may name a rule that the file does not declare.
pub fn examine(
    path: &str,
    file: &File,
    older: Option<&File>,
    objection: &dyn Fn(&str) -> Option<&'static str>,
) -> Examination {
    let (settings, reader) = Reader::read(path, file);
    let faults = reader.faults.iter().chain(&reader.other_key).map(|fault| format!("{path}: {fault}"));
    let foreign = reader.allowed_rules.iter().filter(|(id, _)| settings.rules.all.iter().all(|rule| rule.id != *id));
    let objections = foreign.filter_map(|(id, line)| Some(format!("{path}: line {line}: {}", objection(id)?)));
    let problems = faults.chain(objections).chain(reader.warnings.into_iter().map(|warning| warning.message)).collect();
    let older = older.map(|file| Reader::read(path, file));
    // What cannot be read would look as if it had been dropped.
    let compared = older.as_ref().filter(|_| reader.faults.is_empty());
    Examination {
        problems,
        digest: settings.digest(),
        examples: reader.examples,
        changes: compared.map(|(before, _)| before.changes_to(&settings)).unwrap_or_default(),
        older_fault: older.and_then(|(_, reader)| reader.faults.first().map(ToString::to_string)),
    }
}
