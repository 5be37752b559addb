INSERT INTO versions (name, version) VALUES ('rules', 1);

CREATE TABLE fences (
  id {{id}},
  name {{text 64}} NOT NULL,
  dept_id BIGINT NOT NULL,
  shape {{exact 16}} NOT NULL,
  points {{longtext}} NOT NULL,
  radius DOUBLE NOT NULL,
  created_at {{time}} NOT NULL,
  updated_at {{time}} NOT NULL,
  FOREIGN KEY (dept_id) REFERENCES depts (id)
) {{table}};
CREATE INDEX fences_dept ON fences (dept_id);

CREATE TABLE alarm_rules (
  id {{id}},
  name {{text 64}} NOT NULL,
  dept_id BIGINT NOT NULL,
  enabled BOOLEAN NOT NULL,
  severity {{exact 16}} NOT NULL,
  kind {{exact 16}} NOT NULL,
  field {{exact 128}} NOT NULL,
  op {{exact 2}} NOT NULL,
  value TEXT,
  hysteresis DOUBLE,
  duration_seconds INT NOT NULL,
  days INT NOT NULL,
  fence_ids {{longtext}} NOT NULL,
  fleet_ids {{longtext}} NOT NULL,
  webhook_url TEXT NOT NULL,
  webhook_secret {{exact 128}} NOT NULL,
  emails TEXT NOT NULL,
  phones TEXT NOT NULL,
  language INT NOT NULL,
  author_id BIGINT NOT NULL,
  scope {{longtext}} NOT NULL,
  after_seq BIGINT NOT NULL,
  created_at {{time}} NOT NULL,
  updated_at {{time}} NOT NULL,
  FOREIGN KEY (dept_id) REFERENCES depts (id)
) {{table}};
CREATE INDEX alarm_rules_dept ON alarm_rules (dept_id);

-- Raising and clearing are numbered in one sequence: id is the number of an alarm's raising, and
-- cleared_change that of its clearing, or 0. An alarm outlives its rule and its vehicle.
CREATE TABLE alarms (
  id {{if mysql}}BIGINT{{else}}INTEGER{{end}} NOT NULL PRIMARY KEY,
  vehicle_id BIGINT NOT NULL,
  vin {{exact 32}} NOT NULL,
  dept_id BIGINT NOT NULL,
  rule_id BIGINT NOT NULL,
  rule_name {{text 64}} NOT NULL,
  kind {{exact 16}} NOT NULL,
  severity {{exact 16}} NOT NULL,
  subject {{text 128}} NOT NULL,
  value {{text 128}} NOT NULL,
  lat DOUBLE,
  lon DOUBLE,
  raised_at {{time}} NOT NULL,
  cleared_at {{time}},
  cleared_by {{exact 16}} NOT NULL,
  cleared_change BIGINT NOT NULL,
  acknowledged_at {{time}},
  acknowledged_by {{text 64}} NOT NULL,
  note {{text 255}} NOT NULL
) {{table}};
CREATE INDEX alarms_raised ON alarms (raised_at, id, dept_id, severity, kind, acknowledged_at, cleared_change);
CREATE INDEX alarms_vehicle ON alarms (vehicle_id, raised_at);
CREATE INDEX alarms_rule ON alarms (rule_id, raised_at, id, dept_id);
CREATE INDEX alarms_dept ON alarms (dept_id);
CREATE INDEX alarms_cleared ON alarms (cleared_change, dept_id, acknowledged_at, vehicle_id);

CREATE TABLE alarm_progress (
  id INT NOT NULL PRIMARY KEY,
  turn BIGINT NOT NULL,
  through BIGINT NOT NULL,
  checkpoint BIGINT NOT NULL,
  last_change BIGINT NOT NULL
) {{table}};
INSERT INTO alarm_progress (id, turn, through, checkpoint, last_change) VALUES (1, 0, 0, 0, 0);

-- What the rules remember of each vehicle, as of alarm_progress.checkpoint.
CREATE TABLE alarm_pages (
  number BIGINT NOT NULL PRIMARY KEY,
  watches {{blob}} NOT NULL
) {{table}};

CREATE TABLE alarm_notices (
  id {{id}},
  rule_id BIGINT NOT NULL,
  channel {{exact 16}} NOT NULL,
  phone {{exact 20}} NOT NULL,
  event {{exact 16}} NOT NULL,
  alarm_id BIGINT NOT NULL,
  raised INT NOT NULL,
  cleared INT NOT NULL,
  state {{exact 16}} NOT NULL,
  attempts INT NOT NULL,
  failure {{text 255}} NOT NULL,
  due_at {{time}} NOT NULL,
  created_at {{time}} NOT NULL
) {{table}};
CREATE INDEX alarm_notices_rule ON alarm_notices (rule_id, channel, phone, created_at);
CREATE INDEX alarm_notices_due ON alarm_notices (state, due_at);
CREATE INDEX alarm_notices_created ON alarm_notices (created_at);

-- day counts UTC days since 1970. With it first, saving touches only the pages of today.
CREATE TABLE distance_days (
  day INT NOT NULL,
  vehicle_id BIGINT NOT NULL,
  quarters {{blob}},
  follower {{blob}} NOT NULL,
  through BIGINT NOT NULL,
  PRIMARY KEY (day, vehicle_id)
) {{table}} {{if not mysql}}WITHOUT ROWID{{end}};
CREATE INDEX distance_days_vehicle ON distance_days (vehicle_id, day);

-- The days that got a late report, and are to be summed again from history.
CREATE TABLE distance_repairs (
  vehicle_id BIGINT NOT NULL,
  day INT NOT NULL,
  PRIMARY KEY (vehicle_id, day)
) {{table}} {{if not mysql}}WITHOUT ROWID{{end}};
