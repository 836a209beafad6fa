-- The links of two hash chains. docs/auditing.md says what each column holds.
CREATE TABLE IF NOT EXISTS ledger_seals (
    seq INTEGER PRIMARY KEY, kind TEXT, row_id INTEGER, digest BLOB, note TEXT, hash BLOB, mac TEXT
);
CREATE TABLE IF NOT EXISTS decision_seals (
    seq INTEGER PRIMARY KEY, kind TEXT, row_id INTEGER, digest BLOB, note TEXT, hash BLOB, mac TEXT
);
CREATE INDEX IF NOT EXISTS decision_breaks ON decision_seals (seq) WHERE kind = 'break';
