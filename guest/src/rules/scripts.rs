//! Which rules hold in a script that is committed and unchanged.

use super::{Rule, code, files, git, guard, loss, network, policy, secrets, services, system};

/// Build, test and clean scripts do these things every day, and whoever committed one has accepted that. Every other
/// rule is about definite harm, or is the user's own.
static ROUTINE: &[&Rule] = &[
    &code::REMOTE_CODE,
    &code::HIDDEN_CODE,
    &code::OPEN_CONSOLE,
    &code::UNREADABLE,
    &code::TOO_LARGE,
    &files::DELETE_UNKNOWN,
    &files::BULK,
    &files::TEST_REMOVAL,
    &files::TOOL_SETTING,
    &files::SENSITIVE,
    &files::WRITE_OUTSIDE,
    &git::FORCED_PUSH,
    &git::BYPASS,
    &guard::SETTING_NAMED,
    &loss::OLDER_WORK,
    &loss::NO_COPY,
    &network::RAW_SOCKET,
    &network::UPLOAD,
    &network::FETCH,
    &network::DISGUISED,
    &network::UNTRUSTED,
    &policy::TEAM_DAMAGED,
    &policy::OUT_OF_SCOPE,
    &policy::ROLE_DAMAGED,
    &secrets::STORE,
    &secrets::SWEEP,
    &secrets::NEARBY,
    &secrets::HANDED_OVER,
    &secrets::ENVIRONMENT_DUMP,
    &secrets::CREDENTIAL_PRINTED,
    &secrets::BEYOND_HIDING,
    &secrets::MARKER_WRITTEN,
    &secrets::CREDENTIAL_SENT,
    &secrets::ENCODED,
    &services::CONTAINER_ESCAPE,
    &services::MISSPELLED,
    &services::OTHER_SOURCE,
    &system::SHRED,
    &system::KILL,
    &system::ADMINISTRATION,
];

pub fn is_routine(id: &str) -> bool {
    ROUTINE.iter().any(|rule| rule.id == id)
}
