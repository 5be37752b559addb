INSERT INTO versions (name, version) VALUES ('registry', 1);

CREATE TABLE fleets (
  id {{id}},
  name {{text 64}} NOT NULL,
  dept_id BIGINT NOT NULL,
  description {{text 255}} NOT NULL,
  online_timeout_seconds INT NOT NULL,
  revision BIGINT NOT NULL,
  created_at {{time}} NOT NULL,
  updated_at {{time}} NOT NULL,
  FOREIGN KEY (dept_id) REFERENCES depts (id)
) {{table}};
CREATE UNIQUE INDEX fleets_name ON fleets (dept_id, name);

CREATE TABLE vehicles (
  id {{if mysql}}BIGINT{{else}}INTEGER{{end}} NOT NULL PRIMARY KEY,
  vin {{exact 32}} NOT NULL,
  dept_id BIGINT NOT NULL,
  fleet_id BIGINT NOT NULL,
  enabled BOOLEAN NOT NULL,
  plate {{text 32}} NOT NULL,
  model {{text 64}} NOT NULL,
  owner_name {{text 64}} NOT NULL,
  owner_phone {{exact 32}} NOT NULL,
  device_sn {{text 64}} NOT NULL,
  iccid {{text 32}} NOT NULL,
  plan {{text 64}} NOT NULL,
  plan_expires_at {{time}},
  insurance_expires_at {{time}},
  labels TEXT,
  secret_hash {{exact 64}} NOT NULL,
  revision BIGINT NOT NULL,
  secret_revision BIGINT NOT NULL,
  version BIGINT NOT NULL,
  created_at {{time}} NOT NULL,
  updated_at {{time}} NOT NULL,
  FOREIGN KEY (dept_id) REFERENCES depts (id)
) {{table}};
CREATE UNIQUE INDEX vehicles_vin ON vehicles (vin);
CREATE INDEX vehicles_dept ON vehicles (dept_id);
CREATE INDEX vehicles_fleet ON vehicles (fleet_id);
CREATE INDEX vehicles_version ON vehicles (version);

CREATE TABLE vehicle_labels (
  vehicle_id BIGINT NOT NULL,
  name {{exact 40}} NOT NULL,
  value {{exact 100}} NOT NULL,
  PRIMARY KEY (vehicle_id, name)
) {{table}}{{if not mysql}} WITHOUT ROWID{{end}};
CREATE INDEX vehicle_labels_value ON vehicle_labels (name, value);

CREATE TABLE deleted_vehicles (
  id BIGINT NOT NULL PRIMARY KEY,
  version BIGINT NOT NULL
) {{table}};
CREATE INDEX deleted_vehicles_version ON deleted_vehicles (version);

CREATE TABLE vehicle_imports (
  id {{id}},
  user_id BIGINT NOT NULL,
  state {{exact 16}} NOT NULL,
  dry_run BOOLEAN NOT NULL,
  total INT NOT NULL,
  created INT NOT NULL,
  updated INT NOT NULL,
  unchanged INT NOT NULL,
  fleets_created INT NOT NULL,
  non_standard INT NOT NULL,
  secrets INT NOT NULL,
  error_count INT NOT NULL,
  errors {{longtext}},
  ignored_columns {{longtext}},
  version BIGINT NOT NULL,
  token_hash {{exact 64}} NOT NULL,
  created_at {{time}} NOT NULL,
  finished_at {{time}}
) {{table}};
CREATE INDEX vehicle_imports_created ON vehicle_imports (created_at);
