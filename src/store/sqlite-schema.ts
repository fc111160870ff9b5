export const FORMAT_VERSION = 1;

// The journal and the results are append-ordered tables with a narrow index, so that a commit touching a
// hundred roots dirties a few pages and not a hundred.
export const SCHEMA = `
CREATE TABLE coordinator (epoch INTEGER NOT NULL) STRICT;
INSERT INTO coordinator VALUES (0);

CREATE TABLE roots (
  no INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, seq INTEGER NOT NULL, busy INTEGER NOT NULL, due_at INTEGER
) STRICT;
CREATE INDEX roots_busy ON roots (no) WHERE busy;
CREATE INDEX roots_due ON roots (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE journal (
  root INTEGER NOT NULL, seq INTEGER NOT NULL, hash TEXT NOT NULL, body TEXT NOT NULL, UNIQUE (root, seq)
) STRICT;
CREATE TABLE documents (key TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
CREATE TABLE snapshots (
  root INTEGER PRIMARY KEY, seq INTEGER NOT NULL, hash TEXT NOT NULL, version TEXT NOT NULL, body BLOB NOT NULL
) STRICT;

CREATE TABLE results (
  root INTEGER NOT NULL, key TEXT NOT NULL, stale INTEGER NOT NULL, body TEXT NOT NULL, UNIQUE (root, key)
) STRICT;
CREATE TABLE work_orders (
  id TEXT PRIMARY KEY, root INTEGER NOT NULL, key TEXT NOT NULL, path TEXT NOT NULL,
  open INTEGER NOT NULL, inbox INTEGER NOT NULL, schedule INTEGER NOT NULL, view TEXT NOT NULL
) STRICT;
CREATE INDEX work_orders_all ON work_orders (root) WHERE path = '';
CREATE INDEX work_orders_open ON work_orders (root) WHERE path = '' AND open;
CREATE INDEX work_orders_inbox ON work_orders (root) WHERE path = '' AND inbox;
CREATE INDEX work_orders_schedules ON work_orders (root) WHERE path = '' AND schedule;

CREATE TABLE receipts (request_id TEXT PRIMARY KEY, digest TEXT NOT NULL, result TEXT NOT NULL) STRICT;
CREATE TABLE outbox (id TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
CREATE TABLE audit (no INTEGER PRIMARY KEY, body TEXT NOT NULL) STRICT;

PRAGMA user_version = ${FORMAT_VERSION};
`;
