CREATE TABLE IF NOT EXISTS base_station (
  id           INTEGER PRIMARY KEY AUTOINCREMENT,
  domain       VARCHAR(16) NOT NULL,
  network      VARCHAR(4)  NOT NULL,
  cell_id      VARCHAR(20) NOT NULL,
  station_name VARCHAR(64) NOT NULL,
  ne_name      VARCHAR(64) NOT NULL,
  city         VARCHAR(16),
  lac          INTEGER,
  loaded_at    DATETIME,
  UNIQUE (domain, network, cell_id)
);

CREATE TABLE IF NOT EXISTS product (
  sku       VARCHAR(20) NOT NULL PRIMARY KEY,
  name      VARCHAR(64) NOT NULL,
  price     DECIMAL(10, 2) NOT NULL,
  edited_by VARCHAR(191)
);
