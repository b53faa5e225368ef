-- The MySQL file of the same name explains the columns.

-- +goose Up
CREATE TABLE file_task (
  id             INTEGER PRIMARY KEY AUTOINCREMENT,
  task_id        TEXT    NOT NULL UNIQUE,
  user_id        TEXT    NOT NULL,
  task_type      TEXT    NOT NULL,
  business_type  TEXT    NOT NULL,
  business_data  TEXT,
  task_status    TEXT    NOT NULL DEFAULT 'processing',
  url            TEXT,
  result_url     TEXT,
  result_message TEXT,
  ext            TEXT,
  created_time   TEXT    NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
  modified_time  TEXT    NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
  lang           TEXT    NOT NULL DEFAULT '',
  dry_run        INTEGER NOT NULL DEFAULT 0,
  format         TEXT    NOT NULL DEFAULT '',
  file_name      TEXT    NOT NULL DEFAULT '',
  result_name    TEXT    NOT NULL DEFAULT '',
  phase          TEXT    NOT NULL DEFAULT 'waiting',
  rows_read      INTEGER NOT NULL DEFAULT 0,
  rows_written   INTEGER NOT NULL DEFAULT 0,
  rows_rejected  INTEGER NOT NULL DEFAULT 0,
  rows_skipped   INTEGER NOT NULL DEFAULT 0,
  expired        INTEGER NOT NULL DEFAULT 0,
  instance_id    INTEGER,
  last_line      INTEGER NOT NULL DEFAULT 0,
  sent_line      INTEGER NOT NULL DEFAULT 0,
  committed      TEXT
);
CREATE INDEX file_task_user ON file_task (user_id, id);
CREATE INDEX file_task_queue ON file_task (task_status, instance_id);
CREATE INDEX file_task_age ON file_task (expired, modified_time);

CREATE TABLE file_task_batch (
  task      INTEGER NOT NULL,
  last_line INTEGER NOT NULL,
  bad_rows  TEXT    NOT NULL,
  PRIMARY KEY (task, last_line)
);

CREATE TABLE file_task_gate (
  id INTEGER NOT NULL PRIMARY KEY
);

INSERT INTO file_task_gate (id) VALUES (1);
