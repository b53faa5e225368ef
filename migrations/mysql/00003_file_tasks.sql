-- +goose Up
CREATE TABLE IF NOT EXISTS file_task (
  id             BIGINT       NOT NULL AUTO_INCREMENT PRIMARY KEY,
  task_id        VARCHAR(190) NOT NULL,
  user_id        VARCHAR(190) NOT NULL,
  task_type      VARCHAR(32)  NOT NULL,
  business_type  VARCHAR(190) NOT NULL,
  business_data  TEXT         NULL,
  task_status    VARCHAR(16)  NOT NULL DEFAULT 'processing',
  url            VARCHAR(512) NULL,
  result_url     VARCHAR(512) NULL,
  result_message TEXT         NULL,
  ext            TEXT         NULL,
  created_time   DATETIME(3)  NOT NULL DEFAULT (UTC_TIMESTAMP(3)),
  modified_time  DATETIME(3)  NOT NULL DEFAULT (UTC_TIMESTAMP(3)),
  lang           VARCHAR(32)  NOT NULL DEFAULT '',
  dry_run        TINYINT      NOT NULL DEFAULT 0,
  format         VARCHAR(16)  NOT NULL DEFAULT '',
  file_name      VARCHAR(255) NOT NULL DEFAULT '',
  -- The daemon writes the rest.
  result_name    VARCHAR(255) NOT NULL DEFAULT '',
  phase          VARCHAR(16)  NOT NULL DEFAULT 'waiting',
  rows_read      BIGINT       NOT NULL DEFAULT 0,
  rows_written   BIGINT       NOT NULL DEFAULT 0,
  rows_rejected  BIGINT       NOT NULL DEFAULT 0,
  rows_skipped   BIGINT       NOT NULL DEFAULT 0,
  expired        TINYINT      NOT NULL DEFAULT 0,
  -- The one run that may write this row; NULL until the task is queued.
  instance_id    BIGINT       NULL,
  -- Rows up to last_line are settled. Those after it, up to sent_line, are on
  -- their way to somewhere that cannot commit together with this row.
  last_line      INT          NOT NULL DEFAULT 0,
  sent_line      INT          NOT NULL DEFAULT 0,
  -- The same in words, for a run that ends without a chance to say it.
  committed      TEXT         NULL,
  UNIQUE KEY file_task_id (task_id),
  KEY file_task_user (user_id, id),
  KEY file_task_queue (task_status, instance_id),
  KEY file_task_age (expired, modified_time)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*!80017 COLLATE=utf8mb4_0900_bin */ /*M! COLLATE=utf8mb4_nopad_bin */;

-- The bad rows of each committed batch, kept until the task ends, so that a
-- resumed import reports them as they were.
CREATE TABLE IF NOT EXISTS file_task_batch (
  task      BIGINT   NOT NULL,
  last_line INT      NOT NULL,
  bad_rows  LONGTEXT NOT NULL,
  PRIMARY KEY (task, last_line)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

-- One row, locked to count the waiting tasks and add one.
CREATE TABLE IF NOT EXISTS file_task_gate (
  id INT NOT NULL PRIMARY KEY
) ENGINE=InnoDB;

INSERT IGNORE INTO file_task_gate (id) VALUES (1);
