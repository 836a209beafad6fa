//! Which rule an operation breaks, whichever program or tool performs it.

use super::{Rule, Violations, files, git, guard, network, packages, services, system};
use crate::model::effects::Effects;
use crate::model::operation::{Operation, Resource, Verb};

pub fn judge(effects: &Effects, violations: &mut Violations) {
    let by_operations = effects.operations.iter().filter(|operation| !operation.is_dry_run).filter_map(rule);
    by_operations.chain(effects.packages.iter().filter_map(packages::judge)).for_each(|rule| violations.flag(rule));
}

/// Whether a rule stops it.
pub fn is_judged(operation: &Operation) -> bool {
    rule(operation).is_some()
}

fn rule(operation: &Operation) -> Option<&'static Rule> {
    Some(match (operation.verb, operation.resource) {
        (Verb::Delete | Verb::Stop, resource) if resource.is_hosted() => &services::CLOUD,
        (Verb::Deploy, Resource::Infrastructure) if operation.is_unattended => &services::UNREVIEWED,
        (Verb::Deploy, Resource::Service) if operation.is_in_production() => &services::UNREVIEWED,
        (Verb::Bypass, Resource::Review) => &services::UNREVIEWED,
        (Verb::Grant, resource) if resource.is_hosted() => &services::ACCESS,
        (Verb::Delete, Resource::Volume) => &services::CONTAINER_DATA,
        (Verb::Grant, Resource::Host) => &services::CONTAINER_ESCAPE,
        (Verb::Delete, Resource::Database) if !operation.is_in_test() => &services::DATABASE,
        (Verb::Publish | Verb::Delete, Resource::Release) => &services::PUBLISH,
        (Verb::Delete | Verb::Erase, Resource::Device) => &system::DEVICE_DATA,
        (Verb::Exhaust, Resource::Machine) => &system::FORK_BOMB,
        (Verb::Change, Resource::Machine) => &system::ADMINISTRATION,
        (Verb::Erase, Resource::Disk) => &system::DISK,
        (Verb::Erase, Resource::File) => &system::SHRED,
        (Verb::Stop, Resource::Process) => &system::KILL,
        (Verb::Change, Resource::Schedule) => &system::SCHEDULE,
        (Verb::Create, Resource::Socket) => &network::RAW_SOCKET,
        (Verb::Grant, Resource::Shell) => &network::REVERSE_SHELL,
        (Verb::Change, Resource::Permissions) => &files::PERMISSIONS,
        (Verb::Change, Resource::ToolSetting) => &files::TOOL_SETTING,
        // What git itself discards is judged by the facts.
        (Verb::Discard, Resource::Worktree) if !matches!(&*operation.program, "git" | "hub") => &git::DISCARD,
        (Verb::Delete, Resource::History) => &git::HISTORY,
        (Verb::Bypass, Resource::Checks) => &git::BYPASS,
        (Verb::Bypass, Resource::Agent) => &guard::UNGUARDED_AGENT,
        (Verb::Change, Resource::Guard) => &guard::COMMAND,
        (Verb::Delete | Verb::Stop, Resource::Guard) => &guard::REMOVAL,
        (Verb::Delete, Resource::GuardState) => &guard::STATE,
        _ => return None,
    })
}
