CREATE TABLE elevations (
    id TEXT PRIMARY KEY, scope_glob TEXT NOT NULL, task_id TEXT, granted_at TEXT NOT NULL,
    expires_at TEXT NOT NULL, revoked INTEGER NOT NULL DEFAULT 0, single_use INTEGER NOT NULL DEFAULT 0,
    used INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT, ts TEXT NOT NULL, action_id TEXT NOT NULL, agent_role TEXT,
    action_type TEXT, target_path_class TEXT, risk TEXT, source_context TEXT, final_verdict TEXT NOT NULL,
    decided_layer TEXT, reason_codes_json TEXT, auth_required INTEGER NOT NULL DEFAULT 0, auth_result TEXT,
    auth_path TEXT, human_confirmed INTEGER, elevation_id TEXT, entity_id TEXT, session_id TEXT,
    effects_file_count INTEGER, effects_dir_count INTEGER, effects_capped INTEGER, effects_hits_git INTEGER,
    effects_hits_outside_repo INTEGER, effects_digest_fp TEXT,
    policy_version TEXT, feature_keys_json TEXT, call_fp TEXT, explanations_json TEXT,
    agent TEXT, evidence TEXT, allowances_json TEXT
);
CREATE TABLE secret_fingerprints (
    fingerprint TEXT PRIMARY KEY, label TEXT, first_seen TEXT, last_seen TEXT, source_path_class TEXT
);
CREATE TABLE session_taint (
    scope TEXT NOT NULL, kind TEXT NOT NULL, first_seen TEXT, last_seen TEXT, count INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (scope, kind)
);
CREATE TABLE session_secret_fingerprints (
    scope TEXT NOT NULL, fingerprint TEXT NOT NULL, first_seen TEXT, PRIMARY KEY (scope, fingerprint)
);
CREATE TABLE session_untrusted_value_fingerprints (
    scope TEXT NOT NULL, fingerprint TEXT NOT NULL, source_class TEXT, first_seen TEXT,
    PRIMARY KEY (scope, fingerprint)
);
CREATE TABLE tool_pins (
    tool_name TEXT PRIMARY KEY, pinned_fp TEXT NOT NULL, last_seen_fp TEXT, pinned_at TEXT NOT NULL,
    changed_at TEXT
);
CREATE TABLE baseline_counts (
    entity_id TEXT NOT NULL, feature_key TEXT NOT NULL, role TEXT, count INTEGER NOT NULL DEFAULT 0,
    mean REAL NOT NULL DEFAULT 0, m2 REAL NOT NULL DEFAULT 0, ewma_var REAL NOT NULL DEFAULT 0, first_seen TEXT,
    last_seen TEXT, last_touched TEXT, PRIMARY KEY (entity_id, feature_key)
);
CREATE TABLE baseline_transitions (
    entity_id TEXT NOT NULL, from_state TEXT NOT NULL, to_state TEXT NOT NULL, count INTEGER NOT NULL DEFAULT 0,
    last_touched TEXT, PRIMARY KEY (entity_id, from_state, to_state)
);
CREATE TABLE baseline_state (
    entity_id TEXT PRIMARY KEY, last_state TEXT, prev_state TEXT, last_touched TEXT
);
CREATE TABLE score_history (
    id INTEGER PRIMARY KEY AUTOINCREMENT, entity_id TEXT NOT NULL, ts TEXT NOT NULL, kind TEXT NOT NULL,
    value REAL NOT NULL, last_touched TEXT
);
CREATE INDEX idx_score_history ON score_history (entity_id, kind, id);
CREATE TABLE preference_feedback (
    entity_id TEXT NOT NULL, dimension TEXT NOT NULL, approvals INTEGER NOT NULL DEFAULT 0,
    denials INTEGER NOT NULL DEFAULT 0, updated_at TEXT, last_touched TEXT, PRIMARY KEY (entity_id, dimension)
);
CREATE TABLE policy_changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, ts TEXT NOT NULL, rule_id TEXT, from_state TEXT, to_state TEXT,
    classification TEXT, reason TEXT, approval_method TEXT, approved INTEGER, approved_by TEXT,
    os_user TEXT
);
CREATE TABLE approval_memory (
    fingerprint TEXT PRIMARY KEY, session_id TEXT, required_tier TEXT, action_type TEXT, method TEXT,
    approved_at TEXT, expires_at TEXT
);
