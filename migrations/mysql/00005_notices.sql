-- +goose Up
-- The config's notify targets, without their addresses.
CREATE TABLE IF NOT EXISTS notice_target (
  name          VARCHAR(64) NOT NULL PRIMARY KEY,
  subscription  TEXT        NOT NULL,
  subscribed_at DATETIME(3) NOT NULL,
  -- One node sends at a time: it takes the next turn, and moves free_at past its lease.
  turn          BIGINT      NOT NULL DEFAULT 0,
  free_at       DATETIME(3) NOT NULL,
  failures      INT         NOT NULL DEFAULT 0,
  error         TEXT        NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*!80017 COLLATE=utf8mb4_0900_bin */ /*M! COLLATE=utf8mb4_nopad_bin */;

-- Repeats fold into one row, so a dead target costs a few rows a schedule.
CREATE TABLE IF NOT EXISTS notice (
  subject     VARCHAR(255) NOT NULL,
  target      VARCHAR(64)  NOT NULL,
  event       VARCHAR(16)  NOT NULL,
  latest      TEXT         NOT NULL,
  happened_at DATETIME(3)  NOT NULL,
  unsent      INT          NOT NULL,
  -- 1 for a problem that has not recovered.
  standing    TINYINT      NOT NULL,
  -- When to send what is unsent; NULL on a row that is kept only because it stands.
  due_at      DATETIME(3)  NULL,
  PRIMARY KEY (subject, target, event),
  KEY notice_due (target, due_at)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*!80017 COLLATE=utf8mb4_0900_bin */ /*M! COLLATE=utf8mb4_nopad_bin */;
