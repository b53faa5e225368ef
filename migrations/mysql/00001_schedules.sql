-- Instants are UTC. Text compares as bytes: each server has its own name for
-- that collation, and runs only the comment that is meant for it.

-- +goose Up
CREATE TABLE IF NOT EXISTS schedule (
  id            BIGINT       NOT NULL AUTO_INCREMENT PRIMARY KEY,
  name          VARCHAR(190) NOT NULL,
  cron          TEXT         NULL,
  job_key       VARCHAR(190) NOT NULL,
  params        TEXT         NULL,
  enabled       TINYINT      NOT NULL DEFAULT 1,
  description   TEXT         NULL,
  timezone      VARCHAR(64)  NULL,
  cron_dialect  VARCHAR(32)  NULL,
  calendar      VARCHAR(190) NULL,
  overlap       VARCHAR(32)  NOT NULL DEFAULT 'skip',
  misfire       VARCHAR(32)  NOT NULL DEFAULT 'run_once',
  timeout_s     INT          NULL,
  max_attempts  INT          NOT NULL DEFAULT 1,
  retry_delay_s INT          NULL,
  run_after     TEXT         NULL,
  -- The daemon writes the rest.
  next_fire_at  DATETIME(3)  NULL,
  error         TEXT         NULL,
  entry         VARCHAR(190) NOT NULL DEFAULT '',
  resume_at     DATETIME(3)  NULL,
  -- An edit makes definition differ from checked, so an index finds edited rows
  -- with no trigger, no timestamp and no scan.
  checked       VARCHAR(64)  NOT NULL DEFAULT '',
  definition    VARCHAR(64) AS (SHA2(CONCAT_WS(',', QUOTE(name), QUOTE(cron), QUOTE(job_key), QUOTE(params), enabled,
                  QUOTE(timezone), QUOTE(cron_dialect), QUOTE(calendar), QUOTE(overlap), QUOTE(misfire),
                  QUOTE(timeout_s), max_attempts, QUOTE(retry_delay_s), QUOTE(run_after)), 256)) STORED,
  edited        TINYINT AS (checked <> definition) STORED,
  invalid       TINYINT AS (error IS NOT NULL) STORED,
  UNIQUE KEY schedule_name (name),
  KEY schedule_due (edited, next_fire_at),
  KEY schedule_enabled (enabled),
  KEY schedule_invalid (invalid),
  -- MariaDB takes a date with a zero for its month or day, which nothing can read.
  CONSTRAINT `next_fire_at must be a real date` CHECK (MONTH(next_fire_at) * DAY(next_fire_at) > 0)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*!80017 COLLATE=utf8mb4_0900_bin */ /*M! COLLATE=utf8mb4_nopad_bin */;

CREATE TABLE IF NOT EXISTS job_instance (
  id               BIGINT       NOT NULL AUTO_INCREMENT PRIMARY KEY,
  schedule_name    VARCHAR(190) NOT NULL DEFAULT '',
  job_key          VARCHAR(190) NOT NULL DEFAULT '',
  params           TEXT         NULL,
  cause            VARCHAR(16)  NOT NULL DEFAULT 'manual',
  task_id          VARCHAR(190) NULL,
  scheduled_at     DATETIME(3)  NOT NULL DEFAULT (UTC_TIMESTAMP(3)),
  attempt          INT          NOT NULL DEFAULT 1,
  node             VARCHAR(190) NULL,
  state            VARCHAR(16)  NOT NULL DEFAULT 'queued',
  result           VARCHAR(16)  NULL,
  started_at       DATETIME(3)  NULL,
  finished_at      DATETIME(3)  NULL,
  message          TEXT         NULL,
  summary          MEDIUMTEXT   NULL,
  progress_done    BIGINT       NULL,
  progress_total   BIGINT       NULL,
  progress_message TEXT         NULL,
  cancel_requested TINYINT UNSIGNED NOT NULL DEFAULT 0,
  -- Copied from the schedule, so that an edit leaves the run alone.
  entry            VARCHAR(190) NOT NULL DEFAULT '',
  timezone         VARCHAR(64)  NOT NULL DEFAULT '',
  timeout_s        INT          NOT NULL DEFAULT 0,
  max_attempts     INT          NOT NULL DEFAULT 1,
  retry_delay_s    INT          NOT NULL DEFAULT 0,
  repeatable       TINYINT      NOT NULL DEFAULT 0,
  losses           INT          NOT NULL DEFAULT 0,
  retry_of         BIGINT       NULL,
  -- 1 for a fire; NULL exempts a manual run from job_instance_fire.
  planned          TINYINT      NULL,
  -- Runs in a lane take turns at its numbered slots, and leave it when they end.
  lane             VARCHAR(255) NULL,
  lane_limit       INT          NOT NULL DEFAULT 1,
  lane_slot        INT          NULL,
  not_before       DATETIME(3)  NULL,
  -- When a node may claim the run; NULL while it waits for a slot. The default
  -- marks a row that was inserted by hand and is not yet filled in.
  ready_at         DATETIME(3)  NULL DEFAULT '9999-01-01 00:00:00.000',
  UNIQUE KEY job_instance_fire (schedule_name, scheduled_at, attempt, planned),
  UNIQUE KEY job_instance_lane (lane, lane_slot),
  KEY job_instance_queue (state, cancel_requested, ready_at),
  KEY job_instance_result (result, scheduled_at, schedule_name),
  KEY job_instance_time (scheduled_at),
  KEY job_instance_task (task_id),
  CONSTRAINT `scheduled_at must be a real date` CHECK (MONTH(scheduled_at) * DAY(scheduled_at) > 0),
  CONSTRAINT `to run it again, insert a new row` CHECK (state <> 'queued' OR result IS NULL)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*!80017 COLLATE=utf8mb4_0900_bin */ /*M! COLLATE=utf8mb4_nopad_bin */;

CREATE TABLE IF NOT EXISTS job_log (
  instance_id BIGINT      NOT NULL,
  line        INT         NOT NULL,
  logged_at   DATETIME(3) NOT NULL,
  level       VARCHAR(16) NOT NULL,
  message     TEXT        NOT NULL,
  PRIMARY KEY (instance_id, line)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*!80017 COLLATE=utf8mb4_0900_bin */ /*M! COLLATE=utf8mb4_nopad_bin */;

-- How each schedule last ended, kept with its runs and past their purge.
CREATE TABLE IF NOT EXISTS schedule_status (
  schedule_name    VARCHAR(190) NOT NULL PRIMARY KEY,
  last_run_id      BIGINT       NOT NULL,
  last_result      VARCHAR(16)  NOT NULL,
  last_finished_at DATETIME(3)  NOT NULL,
  last_success_at  DATETIME(3)  NULL,
  -- The latest run that failed for good, until a run completes.
  failed_run_id    BIGINT       NULL,
  KEY schedule_status_failed (failed_run_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*!80017 COLLATE=utf8mb4_0900_bin */ /*M! COLLATE=utf8mb4_nopad_bin */;

-- schedule.run_after, a row for each name in it.
CREATE TABLE IF NOT EXISTS schedule_parent (
  parent      VARCHAR(190) NOT NULL,
  schedule_id BIGINT       NOT NULL,
  PRIMARY KEY (parent, schedule_id),
  KEY schedule_parent_child (schedule_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*!80017 COLLATE=utf8mb4_0900_bin */ /*M! COLLATE=utf8mb4_nopad_bin */;

-- A parent has ended, and no planner has looked at the child yet.
CREATE TABLE IF NOT EXISTS schedule_signal (
  id           BIGINT      NOT NULL AUTO_INCREMENT PRIMARY KEY,
  schedule_id  BIGINT      NOT NULL,
  scheduled_at DATETIME(3) NOT NULL
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS calendar_day (
  calendar VARCHAR(190) NOT NULL,
  day      DATE         NOT NULL,
  working  TINYINT      NOT NULL DEFAULT 0,
  note     VARCHAR(500) NULL,
  PRIMARY KEY (calendar, day),
  CONSTRAINT `day must be a real date` CHECK (MONTH(day) * DAY(day) > 0)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*!80017 COLLATE=utf8mb4_0900_bin */ /*M! COLLATE=utf8mb4_nopad_bin */;

CREATE TABLE IF NOT EXISTS node (
  id           VARCHAR(190) NOT NULL PRIMARY KEY,
  owner        VARCHAR(64)  NOT NULL,
  host         VARCHAR(255) NOT NULL,
  pid          INT          NOT NULL,
  kind         VARCHAR(16)  NOT NULL,
  version      VARCHAR(190) NOT NULL,
  workers      INT          NOT NULL,
  abilities    MEDIUMTEXT   NOT NULL,
  started_at   DATETIME(3)  NOT NULL,
  heartbeat_at DATETIME(3)  NOT NULL,
  lease_ms     BIGINT       NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*!80017 COLLATE=utf8mb4_0900_bin */ /*M! COLLATE=utf8mb4_nopad_bin */;
