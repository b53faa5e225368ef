-- +goose Up

-- Console logins. id is a digest of the cookie, and proof ties the cookie to its token.
CREATE TABLE console_login (
    id         TEXT NOT NULL PRIMARY KEY,
    name       TEXT NOT NULL,
    proof      TEXT NOT NULL,
    expires_at TEXT NOT NULL
);
CREATE INDEX console_login_expiry ON console_login (expires_at);

-- Who changed what, through the console, the API or the command line.
CREATE TABLE audit_log (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    made_at TEXT NOT NULL,
    actor   TEXT NOT NULL,
    via     TEXT NOT NULL,
    action  TEXT NOT NULL,
    target  TEXT NOT NULL,
    detail  TEXT NOT NULL
);
CREATE INDEX audit_log_target ON audit_log (target, id);
