-- The newest calls, which join a hook's events to their decision. The blobs
-- are the first bytes of keyed fingerprints.
CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    decision_id INTEGER,
    session BLOB NOT NULL,
    call BLOB,
    action BLOB NOT NULL,
    channel TEXT NOT NULL,
    state TEXT NOT NULL,
    -- What an approval of the call holds for.
    approval BLOB,
    -- Unix seconds.
    decided_at INTEGER NOT NULL,
    ended_at INTEGER,
    -- What the guest needs to settle the call.
    pending BLOB
);
-- The calls that a baseline has learned, so that an import does not teach them again.
CREATE TABLE taught_calls (
    -- The first 16 digits of the entity's id.
    entity TEXT NOT NULL,
    call BLOB NOT NULL,
    seed_id INTEGER,
    -- 0 if its shapes were learned with it, the seed that taught them later, or NULL.
    shaped_by INTEGER,
    PRIMARY KEY (entity, call)
) WITHOUT ROWID;
CREATE TABLE approval_codes (
    code TEXT PRIMARY KEY,
    -- A fingerprint of the exact action, its session and the reasons for asking.
    subject TEXT NOT NULL,
    decision_id INTEGER NOT NULL,
    question_json TEXT NOT NULL,
    expires_at TEXT NOT NULL,
    -- Set once a person has approved.
    method TEXT
) WITHOUT ROWID;
CREATE TABLE session_egress (
    scope TEXT NOT NULL,
    ts TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    hosts_json TEXT NOT NULL
);
-- The destinations that a person has allowed a tainted session to reach.
CREATE TABLE session_approvals (
    scope TEXT NOT NULL,
    -- A rule's id and a destination's fingerprint.
    clearance TEXT NOT NULL,
    -- The call that was asked about, as in `calls`.
    action BLOB NOT NULL,
    stage TEXT NOT NULL,
    at TEXT NOT NULL,
    PRIMARY KEY (scope, clearance, action)
) WITHOUT ROWID;
