-- The MySQL file of the same name explains the columns.

-- +goose Up
CREATE TABLE ingest_file (
  id             INTEGER PRIMARY KEY AUTOINCREMENT,
  run_id         INTEGER NOT NULL,
  scheduled_at   TEXT    NOT NULL,
  feed           TEXT    NOT NULL,
  source         TEXT    NOT NULL,
  state          TEXT    NOT NULL,
  path           TEXT    NOT NULL,
  size           INTEGER NOT NULL,
  modified_at    TEXT,
  hash           TEXT    NOT NULL,
  encoding       TEXT    NOT NULL,
  rows_read      INTEGER NOT NULL,
  rows_inserted  INTEGER NOT NULL,
  rows_updated   INTEGER NOT NULL,
  rows_deleted   INTEGER NOT NULL,
  rows_unchanged INTEGER NOT NULL,
  rows_rejected  INTEGER NOT NULL,
  loaded_at      TEXT    NOT NULL,
  load_id        TEXT    NOT NULL,
  pattern        TEXT    NOT NULL,
  file_date      TEXT,
  name_hash      TEXT    NOT NULL,
  scope_hash     TEXT    NOT NULL,
  config_hash    TEXT    NOT NULL,
  scope_rows     INTEGER NOT NULL
);
CREATE INDEX ingest_file_latest ON ingest_file (feed, source, scope_hash);
CREATE INDEX ingest_file_day ON ingest_file (feed, source, scheduled_at);
CREATE INDEX ingest_file_name ON ingest_file (name_hash);
CREATE INDEX ingest_file_hash ON ingest_file (hash);
CREATE INDEX ingest_file_load ON ingest_file (load_id);

CREATE TABLE ingest_source (
  feed            TEXT    NOT NULL,
  source          TEXT    NOT NULL,
  run_id          INTEGER NOT NULL,
  schedule_name   TEXT    NOT NULL,
  outcome         TEXT    NOT NULL,
  reason          TEXT    NOT NULL,
  path            TEXT    NOT NULL,
  rows_read       INTEGER NOT NULL,
  rows_inserted   INTEGER NOT NULL,
  rows_updated    INTEGER NOT NULL,
  rows_deleted    INTEGER NOT NULL,
  rows_unchanged  INTEGER NOT NULL,
  rows_rejected   INTEGER NOT NULL,
  checked_at      TEXT    NOT NULL,
  last_success_at TEXT,
  last_loaded_at  TEXT,
  PRIMARY KEY (feed, source)
);

CREATE TABLE ingest_reject (
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  run_id     INTEGER NOT NULL,
  feed       TEXT    NOT NULL,
  source     TEXT    NOT NULL,
  path       TEXT    NOT NULL,
  line       INTEGER NOT NULL,
  text       TEXT    NOT NULL,
  reason     TEXT    NOT NULL,
  created_at TEXT    NOT NULL
);
CREATE INDEX ingest_reject_run ON ingest_reject (run_id);
CREATE INDEX ingest_reject_age ON ingest_reject (created_at);
