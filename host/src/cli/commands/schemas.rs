//! The files of `schemas/` that are generated from the types of the commands' outputs.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::json;

use super::{allow, check, doctor, log, memory, plugins, policy, policy_versions, replay, restore, status};
use crate::base::names::Named;
use crate::inspect::audit::documents::{Answer, Verified};
use crate::inspect::friction::Friction;
use crate::state::ledger;
use crate::state::seals::CHAINS;

/// The pattern of a policy version's id.
pub const VERSION_ID: &str = "^pv1:[0-9a-f]{64}$";

/// Each file's name and text.
pub fn schemas() -> Vec<(&'static str, String)> {
    let schemas = [
        ("audit-query.v1.json", of::<Answer>("doberman audit query --json")),
        ("audit-verify.v1.json", verified()),
        ("allow.v1.json", of::<Vec<allow::Listed>>("doberman allow --json")),
        ("log.v1.json", of::<log::Row>("A line of doberman log --jsonl")),
        ("replay.v1.json", of::<replay::Summary>("doberman replay --json")),
        ("replay-each.v1.json", of::<replay::Line>("A line of doberman replay --each")),
        ("tune.v1.json", of::<Friction>("doberman tune --json")),
        ("check.v1.json", of::<check::Report>("doberman check --json")),
        ("doctor.v1.json", of::<doctor::Report>("doberman doctor --json")),
        ("memory.v1.json", of::<memory::summary::Totals>("doberman memory --json")),
        ("memory-adopt.v1.json", of::<memory::adopt::Report>("doberman memory adopt --json")),
        ("memory-forget.v1.json", of::<memory::forget::Forgotten>("doberman memory forget --json")),
        ("memory-import.v1.json", of::<memory::import::Summary>("doberman memory import --json")),
        ("memory-prune.v1.json", of::<memory::prune::Report>("doberman memory prune --json")),
        ("memory-reset.v1.json", of::<memory::reset::Reset>("doberman memory reset --json")),
        ("memory-score.v1.json", of::<memory::score::Report>("doberman memory score --json")),
        ("memory-seed.v1.json", of::<memory::seed::Summary>("doberman memory seed --json")),
        ("memory-show.v1.json", of::<memory::show::Shown>("doberman memory show --json")),
        ("memory-undo.v1.json", of::<memory::undo::Undone>("doberman memory undo --json")),
        ("plugins-list.v1.json", of::<Vec<plugins::Listed>>("doberman plugins list --json")),
        ("policy-history.v1.json", of::<Vec<ledger::Row>>("doberman policy-history --json")),
        ("policy-test.v1.json", of::<policy::Report>("doberman policy test --json")),
        ("policy-versions.v1.json", of::<policy_versions::Report>("doberman policy-versions --json")),
        ("restore.v1.json", of::<restore::Restored>("doberman restore ACTION_ID --json")),
        ("restore-list.v1.json", of::<restore::Listing>("doberman restore --json")),
        ("status.v1.json", of::<status::Report>("doberman status --json")),
    ];
    schemas.into_iter().map(|(name, schema)| (name, format!("{:#}\n", schema.as_value()))).collect()
}

fn of<T: JsonSchema>(title: &str) -> Schema {
    let settings = SchemaSettings::draft2020_12().for_serialize().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.with_transform(RecursiveTransform(close)).into_generator().into_root_schema_for::<T>();
    schema.insert("title".to_owned(), title.into());
    schema
}

/// A struct writes its fields and nothing else.
fn close(schema: &mut Schema) {
    if schema.get("properties").is_some() {
        schema.ensure_object().entry("additionalProperties").or_insert(false.into());
    }
}

/// The guest compiles this type too, so it can bear none of schemars' attributes.
fn verified() -> Schema {
    let mut schema = of::<Verified>("doberman audit verify --json");
    let fields = &mut schema.ensure_object()["properties"];
    fields["signer"]["pattern"] = "^[0-9a-f]{64}$".into();
    fields["chains"]["propertyNames"] = json!({ "enum": CHAINS.map(Named::name) });
    schema
}
