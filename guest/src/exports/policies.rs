use super::Engine;
use crate::engine::stop::objection_to_allowing;
use crate::policy::{
    self, Approval, Difference, Edit, Examination, File, Overview, Plan, Policy, Refusal, Resolved, Sources,
};
use crate::syntax::canonical_json;
use crate::types::exported::policies::{Guest, Role};

impl Guest for Engine {
    fn resolve(sources: Sources) -> Resolved {
        policy::resolve(&sources)
    }

    fn standing(approvals: Vec<Approval>) -> Vec<Approval> {
        policy::standing(&approvals)
    }

    fn restore(canonical: String) -> Result<Policy, String> {
        policy::restore(&canonical)
    }

    fn version_under(canonical: String, engine: String) -> Result<String, String> {
        policy::version_under(&canonical, engine)
    }

    fn version_id(json: String) -> Result<String, String> {
        Ok(canonical_json::id(&canonical_json::of_text(&json)?))
    }

    fn is_version(id: String, canonical: String) -> bool {
        canonical_json::id(&canonical) == id
    }

    fn survey(sources: Sources) -> Overview {
        policy::survey(&sources)
    }

    fn built_in_roles() -> Vec<Role> {
        policy::built_in_roles()
    }

    fn propose(sources: Sources, edits: Vec<Edit>) -> Result<Plan, Refusal> {
        policy::propose(&sources, &edits)
    }

    fn ledger_reason(reason: String) -> String {
        policy::ledger_reason(&reason)
    }

    fn compare(before: String, after: String) -> Result<Vec<Difference>, String> {
        policy::compare(&before, &after)
    }

    fn examine(path: String, content: File, older: Option<File>) -> Examination {
        policy::examine(&path, &content, older.as_ref(), &objection_to_allowing)
    }
}
