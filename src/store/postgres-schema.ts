import { FORMAT_VERSION } from './sqlite-schema.ts';

// Every key has the collation "C", so that it sorts by its bytes whatever the database's own collation is.
// The tables go into the schema "praxis", which is every session's search path.
export const SCHEMA = `
CREATE TABLE coordinator (
  format integer NOT NULL, epoch bigint NOT NULL, commits bigint NOT NULL, mark text NOT NULL
);
INSERT INTO coordinator VALUES (${FORMAT_VERSION}, 0, 0, '');

CREATE TABLE roots (
  no bigint PRIMARY KEY, id text COLLATE "C" NOT NULL UNIQUE, seq bigint NOT NULL, busy boolean NOT NULL, due_at bigint
) WITH (fillfactor = 70);
CREATE INDEX roots_busy ON roots (no) WHERE busy;
CREATE INDEX roots_due ON roots (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE journal (
  root bigint, seq bigint, hash text NOT NULL, body text NOT NULL, PRIMARY KEY (root, seq)
);
CREATE TABLE documents (key text COLLATE "C" PRIMARY KEY, body text NOT NULL);
CREATE TABLE snapshots (
  root bigint PRIMARY KEY, seq bigint NOT NULL, hash text NOT NULL, version text NOT NULL, body bytea NOT NULL
);

CREATE TABLE results (
  root bigint, key text COLLATE "C", stale boolean NOT NULL, body text NOT NULL, PRIMARY KEY (root, key)
);
CREATE TABLE work_orders (
  id text COLLATE "C" PRIMARY KEY, root bigint NOT NULL, key text COLLATE "C" NOT NULL, path text NOT NULL,
  open boolean NOT NULL, inbox boolean NOT NULL, schedule boolean NOT NULL, view text NOT NULL
);
CREATE INDEX work_orders_all ON work_orders (root) WHERE path = '';
CREATE INDEX work_orders_open ON work_orders (root) WHERE path = '' AND open;
CREATE INDEX work_orders_inbox ON work_orders (root) WHERE path = '' AND inbox;
CREATE INDEX work_orders_schedules ON work_orders (root) WHERE path = '' AND schedule;

CREATE TABLE receipts (request_id text COLLATE "C" PRIMARY KEY, digest text NOT NULL, result text NOT NULL);
CREATE TABLE outbox (
  id text COLLATE "C" PRIMARY KEY, body text NOT NULL, position bigint GENERATED ALWAYS AS IDENTITY UNIQUE
);
CREATE TABLE settings (name text COLLATE "C" PRIMARY KEY, value text NOT NULL);
CREATE TABLE audit (no bigint PRIMARY KEY, body text NOT NULL);
`;
