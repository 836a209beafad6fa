CREATE TABLE IF NOT EXISTS schema_version (version INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS policy_versions (
    version TEXT PRIMARY KEY, canonical TEXT NOT NULL, first_seen TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS policy_observations (
    id INTEGER PRIMARY KEY AUTOINCREMENT, ts TEXT NOT NULL,
    version TEXT NOT NULL REFERENCES policy_versions(version), origin TEXT NOT NULL, ledger_ts TEXT
);
CREATE INDEX IF NOT EXISTS idx_policy_observations_ts ON policy_observations (ts, id);
CREATE TABLE IF NOT EXISTS timeline_seals (
    seq INTEGER PRIMARY KEY, kind TEXT, row_id INTEGER, digest BLOB, note TEXT, hash BLOB, mac TEXT
);
INSERT INTO schema_version SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM schema_version);
