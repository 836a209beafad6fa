CREATE TABLE seeds (
    id INTEGER PRIMARY KEY,
    ts TEXT NOT NULL,
    seeded INTEGER NOT NULL,
    file_fingerprint TEXT NOT NULL,
    -- The highest id that score_history had given out before the seed.
    history_sequence INTEGER NOT NULL
);
CREATE TABLE seed_entities (
    seed_id INTEGER NOT NULL,
    entity_id TEXT NOT NULL,
    seeded INTEGER NOT NULL,
    total INTEGER NOT NULL,
    -- The entity's rows before the seed, as JSON by table.
    rows_before TEXT NOT NULL,
    -- What the seed added to them, as JSON.
    added TEXT NOT NULL,
    -- The highest id in score_history after the seed.
    history_end INTEGER NOT NULL,
    -- Tells whether the entity has learned anything since.
    digest_after TEXT NOT NULL,
    PRIMARY KEY (seed_id, entity_id)
);
-- Finds an entity's peers without reading every other role's rows.
CREATE INDEX baseline_roles ON baseline_counts (role);
CREATE TABLE shapes (
    -- The first 16 digits of the entity's id.
    entity TEXT NOT NULL,
    shape TEXT NOT NULL,
    -- The rank of its kind.
    kind INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (entity, shape)
) WITHOUT ROWID;
