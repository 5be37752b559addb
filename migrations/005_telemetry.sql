-- Times in BIGINT columns are epoch milliseconds. No table here has a foreign key: rows arrive from
-- the journal, possibly after their vehicle is gone.
CREATE TABLE last_known (
  vehicle_id {{if mysql}}BIGINT{{else}}INTEGER{{end}} NOT NULL PRIMARY KEY,
  through BIGINT NOT NULL,
  report_seq BIGINT NOT NULL,
  seen_at BIGINT NOT NULL,
  connection_id BIGINT NOT NULL,
  gateway BOOLEAN NOT NULL,
  node {{exact 255}} NOT NULL,
  ended {{exact 64}} NOT NULL,
  set_aside {{longtext}} NOT NULL,
  state {{blob}}
) {{table}};

-- bucket is ts in whole minutes. With it first, inserts touch only the pages of the present minute.
CREATE TABLE reports (
  bucket INT NOT NULL,
  vehicle_id BIGINT NOT NULL,
  ts BIGINT NOT NULL,
  hash BIGINT NOT NULL,
  received_at BIGINT NOT NULL,
  fields {{blob}} NOT NULL,
  PRIMARY KEY (bucket, vehicle_id, ts, hash)
) {{table}} {{if mysql}}PARTITION BY RANGE (bucket) (PARTITION ahead VALUES LESS THAN MAXVALUE){{else}}WITHOUT ROWID{{end}};

-- The hours in which a vehicle has history, so that a read visits no other buckets.
CREATE TABLE report_hours (
  vehicle_id BIGINT NOT NULL,
  hour INT NOT NULL,
  PRIMARY KEY (vehicle_id, hour)
) {{table}} {{if not mysql}}WITHOUT ROWID{{end}};
CREATE INDEX report_hours_hour ON report_hours (hour);

-- seq and entry are a row's place in the journal, which makes it unique.
CREATE TABLE connection_events (
  id {{id}},
  seq BIGINT NOT NULL,
  entry INT NOT NULL,
  vehicle_id BIGINT NOT NULL,
  vin {{text 64}} NOT NULL,
  at {{time}} NOT NULL,
  kind {{exact 16}} NOT NULL,
  reason {{exact 64}} NOT NULL,
  node {{text 255}} NOT NULL,
  address {{text 64}} NOT NULL,
  client_id {{text 255}} NOT NULL,
  gateway BOOLEAN NOT NULL
) {{table}};
CREATE UNIQUE INDEX connection_events_place ON connection_events (seq, entry);
CREATE INDEX connection_events_vehicle ON connection_events (vehicle_id);
CREATE INDEX connection_events_at ON connection_events (at);
CREATE INDEX connection_events_kind ON connection_events (kind);
CREATE INDEX connection_events_reason ON connection_events (reason);

CREATE TABLE set_aside_reports (
  id {{id}},
  seq BIGINT NOT NULL,
  entry INT NOT NULL,
  vehicle_id BIGINT NOT NULL,
  at {{time}} NOT NULL,
  reason {{exact 64}} NOT NULL,
  fields {{text 1024}} NOT NULL,
  payload {{longtext}} NOT NULL
) {{table}};
CREATE UNIQUE INDEX set_aside_reports_place ON set_aside_reports (seq, entry);
CREATE INDEX set_aside_reports_vehicle ON set_aside_reports (vehicle_id);
CREATE INDEX set_aside_reports_at ON set_aside_reports (at);

CREATE TABLE online_samples (
  at BIGINT NOT NULL PRIMARY KEY,
  counts {{blob}} NOT NULL
) {{table}};

CREATE TABLE online_losses (
  at BIGINT NOT NULL,
  vehicle_id BIGINT NOT NULL,
  reason {{exact 64}} NOT NULL,
  node {{exact 255}} NOT NULL,
  PRIMARY KEY (at, vehicle_id)
) {{table}} {{if not mysql}}WITHOUT ROWID{{end}};
