-- Names the store for life. Backups keep it; eccd fills it in as it applies this migration.
ALTER TABLE store ADD COLUMN identity TEXT NOT NULL DEFAULT '';

-- Orders the copies of one store: the revision at which a restore or a move made this one, or 0.
ALTER TABLE store ADD COLUMN copied_at BIGINT NOT NULL DEFAULT 0;

-- A random stamp for each recent revision, in a ring. A database that has lost writes gives their
-- revisions out again, but with other stamps.
CREATE TABLE history (
    slot     BIGINT PRIMARY KEY, -- the revision, modulo 65,536
    revision BIGINT NOT NULL,
    stamp    BIGINT NOT NULL
);

-- A closed version of an XMSS key only verifies, since a copy of it may have signed.
ALTER TABLE key_versions ADD COLUMN closed BIGINT NOT NULL DEFAULT 0;

-- A key's settings. Every version has them and is sealed with them, so an edited row does not
-- open. If the rows that open differ, the stricter counts. The period is in seconds.
ALTER TABLE key_versions ADD COLUMN published BIGINT NOT NULL DEFAULT 0;
ALTER TABLE key_versions ADD COLUMN protected BIGINT NOT NULL DEFAULT 0;
ALTER TABLE key_versions ADD COLUMN rotation_period BIGINT NOT NULL DEFAULT 0;

-- When a staged version becomes the current one by itself, or 0.
ALTER TABLE key_versions ADD COLUMN activates_at BIGINT NOT NULL DEFAULT 0;
