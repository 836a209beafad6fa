//! The properties that `fuzz/` searches against, on a fixed sample.

use crate::mutation::try_mutations;
use crate::properties::{audit, layers, powershell, scripts, shell, tables, trace, yaml};

#[test]
fn traces_read_alike_in_any_chunks_and_as_serde_json_does() {
    try_mutations(trace::seeds(), 10_000, trace::check);
}

#[test]
fn no_neighbour_hides_a_harmful_command() {
    try_mutations(shell::seeds(), 10_000, shell::check);
}

#[test]
fn no_neighbour_hides_a_harmful_line_of_powershell() {
    try_mutations(powershell::seeds(), 10_000, powershell::check);
}

#[test]
fn a_changed_export_never_verifies() {
    try_mutations(audit::seeds(), 2000, audit::check);
}

#[test]
fn damaged_yaml_loosens_nothing_and_sound_yaml_survives_a_save() {
    try_mutations(yaml::seeds(), 4000, yaml::check);
}

#[test]
fn no_script_hides_a_command_or_looks_worse_for_being_committed() {
    try_mutations(scripts::seeds(), 1000, scripts::check);
}

#[test]
fn no_unknown_option_or_wrapper_hides_a_tables_command() {
    try_mutations(tables::seeds(), 4000, tables::check);
}

#[test]
fn a_pulled_policy_file_only_tightens_and_meets_its_own_demands() {
    try_mutations(layers::seeds(), 2000, layers::check);
}
