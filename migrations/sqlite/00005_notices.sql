-- The MySQL file of the same name explains the columns.

-- +goose Up
CREATE TABLE notice_target (
  name          TEXT    NOT NULL PRIMARY KEY,
  subscription  TEXT    NOT NULL,
  subscribed_at TEXT    NOT NULL,
  turn          INTEGER NOT NULL DEFAULT 0,
  free_at       TEXT    NOT NULL,
  failures      INTEGER NOT NULL DEFAULT 0,
  error         TEXT
) STRICT;

CREATE TABLE notice (
  subject     TEXT    NOT NULL,
  target      TEXT    NOT NULL,
  event       TEXT    NOT NULL,
  latest      TEXT    NOT NULL,
  happened_at TEXT    NOT NULL,
  unsent      INTEGER NOT NULL,
  standing    INTEGER NOT NULL,
  due_at      TEXT,
  PRIMARY KEY (subject, target, event)
) STRICT;
CREATE INDEX notice_due ON notice (target, due_at);
