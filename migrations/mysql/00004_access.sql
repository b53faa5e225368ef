-- +goose Up

-- Console logins. id is a digest of the cookie, and proof ties the cookie to its token.
CREATE TABLE IF NOT EXISTS console_login (
    id         VARBINARY(64)  NOT NULL PRIMARY KEY,
    name       VARBINARY(191) NOT NULL,
    proof      VARBINARY(64)  NOT NULL,
    expires_at DATETIME(3)    NOT NULL,
    KEY console_login_expiry (expires_at)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

-- Who changed what, through the console, the API or the command line.
CREATE TABLE IF NOT EXISTS audit_log (
    id      BIGINT       NOT NULL AUTO_INCREMENT PRIMARY KEY,
    made_at DATETIME(3)  NOT NULL,
    actor   VARCHAR(255) NOT NULL,
    via     VARCHAR(16)  NOT NULL,
    action  VARCHAR(32)  NOT NULL,
    target  VARCHAR(512) NOT NULL,
    detail  MEDIUMTEXT   NOT NULL,
    KEY audit_log_target (target, id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
