//! The files of `schemas/` that are generated from the types of the commands' outputs.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

use super::{allow, check, doctor, log, memory, policy, policy_versions, replay, restore, status};
use crate::inspect::audit::documents::{Answer, Verified};
use crate::inspect::friction::Friction;
use crate::state::ledger;

/// Each file's name and text.
pub fn schemas() -> Vec<(&'static str, String)> {
    vec![
        ("audit-query.v1.json", of::<Answer>("doberman audit query --json")),
        ("audit-verify.v1.json", of::<Verified>("doberman audit verify --json")),
        ("allow.v1.json", of::<Vec<allow::Listed>>("doberman allow --json")),
        ("log.v1.json", of::<log::Row>("A line of doberman log --jsonl")),
        ("replay.v1.json", of::<replay::Summary>("doberman replay --json")),
        ("replay-each.v1.json", of::<replay::Line>("A line of doberman replay --each")),
        ("tune.v1.json", of::<Friction>("doberman tune --json")),
        ("check.v1.json", of::<check::Report>("doberman check --json")),
        ("doctor.v1.json", of::<doctor::Report>("doberman doctor --json")),
        ("memory.v1.json", of::<memory::summary::Totals>("doberman memory --json")),
        ("memory-forget.v1.json", of::<memory::forget::Forgotten>("doberman memory forget --json")),
        ("memory-import.v1.json", of::<memory::import::Summary>("doberman memory import --json")),
        ("memory-reset.v1.json", of::<memory::reset::Reset>("doberman memory reset --json")),
        ("memory-seed.v1.json", of::<memory::seed::Summary>("doberman memory seed --json")),
        ("memory-show.v1.json", of::<memory::show::Shown>("doberman memory show --json")),
        ("policy-history.v1.json", of::<Vec<ledger::Row>>("doberman policy-history --json")),
        ("policy-test.v1.json", of::<policy::Report>("doberman policy test --json")),
        ("policy-versions.v1.json", of::<policy_versions::Report>("doberman policy-versions --json")),
        ("restore.v1.json", of::<restore::Restored>("doberman restore ACTION_ID --json")),
        ("restore-list.v1.json", of::<restore::Listing>("doberman restore --json")),
        ("status.v1.json", of::<status::Report>("doberman status --json")),
    ]
}

fn of<T: JsonSchema>(title: &str) -> String {
    let settings = SchemaSettings::draft2020_12().for_serialize().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.insert("title".to_owned(), title.into());
    format!("{:#}\n", schema.as_value())
}
