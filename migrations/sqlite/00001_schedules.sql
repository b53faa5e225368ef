-- The MySQL file of the same name explains the columns. Instants are UTC text,
-- as in 2027-01-02 03:04:05.678.

-- +goose Up
CREATE TABLE schedule (
  id            INTEGER PRIMARY KEY AUTOINCREMENT,
  name          TEXT    NOT NULL UNIQUE,
  cron          TEXT,
  job_key       TEXT    NOT NULL,
  params        TEXT,
  enabled       INTEGER NOT NULL DEFAULT 1,
  description   TEXT,
  timezone      TEXT,
  cron_dialect  TEXT,
  calendar      TEXT,
  overlap       TEXT    NOT NULL DEFAULT 'skip',
  misfire       TEXT    NOT NULL DEFAULT 'run_once',
  timeout_s     INTEGER,
  max_attempts  INTEGER NOT NULL DEFAULT 1,
  retry_delay_s INTEGER,
  run_after     TEXT,
  next_fire_at  TEXT,
  error         TEXT,
  entry         TEXT    NOT NULL DEFAULT '',
  resume_at     TEXT,
  checked       TEXT    NOT NULL DEFAULT '',
  definition    TEXT AS (quote(name) || quote(cron) || ',' || quote(job_key) || ',' || quote(params) || enabled ||
                  quote(timezone) || ',' || quote(cron_dialect) || ',' || quote(calendar) || ',' || quote(overlap) || ',' ||
                  quote(misfire) || quote(timeout_s) || ',' || max_attempts || ',' || quote(retry_delay_s) || quote(run_after)) VIRTUAL,
  edited        INTEGER AS (checked <> definition) STORED,
  invalid       INTEGER AS (error IS NOT NULL) STORED,
  -- SQLite has no type that refuses what is not a time.
  CONSTRAINT "next_fire_at must be a UTC time such as 2027-01-02 03:04:05"
    CHECK (datetime(next_fire_at, '+0 days') IS substr(next_fire_at, 1, 19) AND substr(next_fire_at, 20) NOT GLOB '*[^.0-9]*')
) STRICT;
CREATE INDEX schedule_due ON schedule (edited, next_fire_at);
CREATE INDEX schedule_enabled ON schedule (enabled);
CREATE INDEX schedule_invalid ON schedule (invalid);

CREATE TABLE job_instance (
  id               INTEGER PRIMARY KEY AUTOINCREMENT,
  schedule_name    TEXT    NOT NULL DEFAULT '',
  job_key          TEXT    NOT NULL DEFAULT '',
  params           TEXT,
  cause            TEXT    NOT NULL DEFAULT 'manual',
  task_id          TEXT,
  scheduled_at     TEXT    NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
  attempt          INTEGER NOT NULL DEFAULT 1,
  node             TEXT,
  state            TEXT    NOT NULL DEFAULT 'queued',
  result           TEXT,
  started_at       TEXT,
  finished_at      TEXT,
  message          TEXT,
  summary          TEXT,
  progress_done    INTEGER,
  progress_total   INTEGER,
  progress_message TEXT,
  cancel_requested INTEGER NOT NULL DEFAULT 0 CHECK (cancel_requested >= 0),
  entry            TEXT    NOT NULL DEFAULT '',
  timezone         TEXT    NOT NULL DEFAULT '',
  timeout_s        INTEGER NOT NULL DEFAULT 0,
  max_attempts     INTEGER NOT NULL DEFAULT 1,
  retry_delay_s    INTEGER NOT NULL DEFAULT 0,
  repeatable       INTEGER NOT NULL DEFAULT 0,
  losses           INTEGER NOT NULL DEFAULT 0,
  retry_of         INTEGER,
  planned          INTEGER,
  lane             TEXT,
  lane_limit       INTEGER NOT NULL DEFAULT 1,
  lane_slot        INTEGER,
  not_before       TEXT,
  ready_at         TEXT    DEFAULT '9999-01-01 00:00:00.000',
  CONSTRAINT "to run it again, insert a new row" CHECK (state <> 'queued' OR result IS NULL),
  CONSTRAINT "scheduled_at must be a UTC time such as 2027-01-02 03:04:05"
    CHECK (datetime(scheduled_at, '+0 days') IS substr(scheduled_at, 1, 19) AND substr(scheduled_at, 20) NOT GLOB '*[^.0-9]*')
) STRICT;
CREATE UNIQUE INDEX job_instance_fire ON job_instance (schedule_name, scheduled_at, attempt, planned);
CREATE UNIQUE INDEX job_instance_lane ON job_instance (lane, lane_slot) WHERE lane IS NOT NULL;
CREATE INDEX job_instance_queue ON job_instance (state, cancel_requested, ready_at);
CREATE INDEX job_instance_result ON job_instance (result, scheduled_at, schedule_name) WHERE result IS NOT NULL;
CREATE INDEX job_instance_time ON job_instance (scheduled_at);
CREATE INDEX job_instance_task ON job_instance (task_id) WHERE task_id IS NOT NULL;

CREATE TABLE job_log (
  instance_id INTEGER NOT NULL,
  line        INTEGER NOT NULL,
  logged_at   TEXT    NOT NULL,
  level       TEXT    NOT NULL,
  message     TEXT    NOT NULL,
  PRIMARY KEY (instance_id, line)
) WITHOUT ROWID;

CREATE TABLE schedule_status (
  schedule_name    TEXT    NOT NULL PRIMARY KEY,
  last_run_id      INTEGER NOT NULL,
  last_result      TEXT    NOT NULL,
  last_finished_at TEXT    NOT NULL,
  last_success_at  TEXT,
  failed_run_id    INTEGER
) WITHOUT ROWID;
CREATE INDEX schedule_status_failed ON schedule_status (failed_run_id) WHERE failed_run_id IS NOT NULL;

CREATE TABLE schedule_parent (
  parent      TEXT    NOT NULL,
  schedule_id INTEGER NOT NULL,
  PRIMARY KEY (parent, schedule_id)
) WITHOUT ROWID;
CREATE INDEX schedule_parent_child ON schedule_parent (schedule_id);

CREATE TABLE schedule_signal (
  id           INTEGER PRIMARY KEY AUTOINCREMENT,
  schedule_id  INTEGER NOT NULL,
  scheduled_at TEXT    NOT NULL
);

CREATE TABLE calendar_day (
  calendar TEXT    NOT NULL,
  day      TEXT    NOT NULL,
  working  INTEGER NOT NULL DEFAULT 0,
  note     TEXT,
  PRIMARY KEY (calendar, day),
  CONSTRAINT "day must be a date such as 2027-01-02" CHECK (day IS date(day, '+0 days'))
) STRICT, WITHOUT ROWID;

CREATE TABLE node (
  id           TEXT    NOT NULL PRIMARY KEY,
  owner        TEXT    NOT NULL,
  host         TEXT    NOT NULL,
  pid          INTEGER NOT NULL,
  kind         TEXT    NOT NULL,
  version      TEXT    NOT NULL,
  workers      INTEGER NOT NULL,
  abilities    TEXT    NOT NULL,
  started_at   TEXT    NOT NULL,
  heartbeat_at TEXT    NOT NULL,
  lease_ms     INTEGER NOT NULL
);
