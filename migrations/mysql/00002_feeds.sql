-- +goose Up
-- Every file that a feed has read. It is never pruned.
CREATE TABLE IF NOT EXISTS ingest_file (
  id             BIGINT       NOT NULL AUTO_INCREMENT PRIMARY KEY,
  run_id         BIGINT       NOT NULL,
  scheduled_at   DATETIME(3)  NOT NULL,
  feed           VARCHAR(190) NOT NULL,
  source         VARCHAR(190) NOT NULL,
  -- loaded; seen (again, under a new time); refused; in_doubt (a commit in another database is unconfirmed)
  state          VARCHAR(16)  NOT NULL,
  path           TEXT         NOT NULL,
  size           BIGINT       NOT NULL,
  modified_at    DATETIME(3)  NULL,
  hash           CHAR(32)     NOT NULL,
  encoding       VARCHAR(32)  NOT NULL,
  -- A load's first file carries the counts that belong to no one file.
  rows_read      BIGINT       NOT NULL,
  rows_inserted  BIGINT       NOT NULL,
  rows_updated   BIGINT       NOT NULL,
  rows_deleted   BIGINT       NOT NULL,
  rows_unchanged BIGINT       NOT NULL,
  rows_rejected  BIGINT       NOT NULL,
  loaded_at      DATETIME(3)  NOT NULL,
  -- The files of one transaction share a load_id.
  load_id        VARCHAR(32)  NOT NULL,
  -- The source's path setting, or '' for a file given on the command line.
  pattern        TEXT         NOT NULL,
  file_date      DATETIME(3)  NULL,
  name_hash      CHAR(32)     NOT NULL,
  scope_hash     CHAR(32)     NOT NULL,
  config_hash    CHAR(32)     NOT NULL,
  -- How many rows the scope held after a snapshot.
  scope_rows     BIGINT       NOT NULL,
  KEY ingest_file_latest (feed, source, scope_hash),
  KEY ingest_file_day (feed, source, scheduled_at),
  KEY ingest_file_name (name_hash),
  KEY ingest_file_hash (hash),
  KEY ingest_file_load (load_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*!80017 COLLATE=utf8mb4_0900_bin */ /*M! COLLATE=utf8mb4_nopad_bin */;

-- How each source's last attempt ended.
CREATE TABLE IF NOT EXISTS ingest_source (
  feed            VARCHAR(190) NOT NULL,
  source          VARCHAR(190) NOT NULL,
  run_id          BIGINT       NOT NULL,
  schedule_name   VARCHAR(190) NOT NULL,
  outcome         VARCHAR(16)  NOT NULL,
  reason          MEDIUMTEXT   NOT NULL,
  path            TEXT         NOT NULL,
  rows_read       BIGINT       NOT NULL,
  rows_inserted   BIGINT       NOT NULL,
  rows_updated    BIGINT       NOT NULL,
  rows_deleted    BIGINT       NOT NULL,
  rows_unchanged  BIGINT       NOT NULL,
  rows_rejected   BIGINT       NOT NULL,
  checked_at      DATETIME(3)  NOT NULL,
  last_success_at DATETIME(3)  NULL,
  last_loaded_at  DATETIME(3)  NULL,
  PRIMARY KEY (feed, source)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*!80017 COLLATE=utf8mb4_0900_bin */ /*M! COLLATE=utf8mb4_nopad_bin */;

CREATE TABLE IF NOT EXISTS ingest_reject (
  id         BIGINT       NOT NULL AUTO_INCREMENT PRIMARY KEY,
  run_id     BIGINT       NOT NULL,
  feed       VARCHAR(190) NOT NULL,
  source     VARCHAR(190) NOT NULL,
  path       TEXT         NOT NULL,
  line       BIGINT       NOT NULL,
  text       MEDIUMTEXT   NOT NULL,
  reason     MEDIUMTEXT   NOT NULL,
  created_at DATETIME(3)  NOT NULL,
  KEY ingest_reject_run (run_id),
  KEY ingest_reject_age (created_at)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*!80017 COLLATE=utf8mb4_0900_bin */ /*M! COLLATE=utf8mb4_nopad_bin */;
