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
ALTER TABLE key_versions ADD COLUMN deletion_allowed BIGINT NOT NULL DEFAULT 0;

-- When a staged version becomes the current one by itself, or 0.
ALTER TABLE key_versions ADD COLUMN activates_at BIGINT NOT NULL DEFAULT 0;

-- JSON, or empty: a version's description, its aliases, and when it is to be deleted. It is bound
-- into the seal.
ALTER TABLE key_versions ADD COLUMN notes TEXT NOT NULL DEFAULT '';

-- When a version was last used, or 0. Replicas write it now and then, with no new revision; each
-- such write has a higher `use_round`, by which the others find it.
ALTER TABLE key_versions ADD COLUMN last_used BIGINT NOT NULL DEFAULT 0;
ALTER TABLE key_versions ADD COLUMN use_round BIGINT NOT NULL DEFAULT 0;
CREATE INDEX key_versions_by_use_round ON key_versions (use_round);

-- JSON, or empty: what a token may manage, its rate and its maker. It is bound into the seal.
-- A role is a row named `role:NAME`, whose terms also say whom it admits. In `sealed`, a role's
-- key for its logins, or a token's secret for AWS clients, follows the 32 bytes of the hash.
ALTER TABLE tokens ADD COLUMN terms TEXT NOT NULL DEFAULT '';
