CREATE TABLE settings (
  id INT NOT NULL PRIMARY KEY,
  content {{longtext}} NOT NULL
) {{table}};
INSERT INTO settings (id, content) VALUES (1, '{}');

CREATE TABLE dicts (
  id {{id}},
  name {{text 64}} NOT NULL UNIQUE,
  description {{text 255}} NOT NULL,
  items {{longtext}} NOT NULL,
  created_at {{time}} NOT NULL,
  updated_at {{time}} NOT NULL
) {{table}};
INSERT INTO dicts (id, name, description, items, created_at, updated_at) VALUES
  (1, 'command_type', 'Remote commands beyond the built-in ones. The value is sent to the vehicle as the type.',
    '[{"label":"Sound the horn","labelZh":"鸣笛","value":"horn"}]', {{now}}, {{now}}),
  (2, 'vehicle_model', 'The models that the vehicle form offers.', '[]', {{now}}, {{now}}),
  (3, 'plan', 'The service plans that the vehicle form offers.',
    '[{"label":"Basic","labelZh":"基础版","value":"basic"},{"label":"Standard","labelZh":"标准版","value":"standard"},{"label":"Premium","labelZh":"高级版","value":"premium"}]', {{now}}, {{now}});

CREATE TABLE jobs (
  id {{id}},
  name {{text 64}} NOT NULL UNIQUE,
  task {{exact 64}} NOT NULL,
  cron {{exact 255}} NOT NULL,
  time_zone {{exact 64}} NOT NULL,
  timeout_seconds INT NOT NULL,
  enabled BOOLEAN NOT NULL,
  pause_on_failure BOOLEAN NOT NULL,
  notify_emails {{longtext}} NOT NULL,
  notify_url {{longtext}} NOT NULL,
  notify_secret {{exact 255}} NOT NULL,
  last_status {{exact 16}} NOT NULL,
  last_run_at {{time}},
  trimmed_through {{time}},
  notified_at {{time}},
  created_at {{time}} NOT NULL,
  updated_at {{time}} NOT NULL
) {{table}};

CREATE TABLE job_runs (
  id {{id}},
  job_id BIGINT NOT NULL,
  claim {{time}},
  scheduled_at {{time}} NOT NULL,
  started_at {{time}} NOT NULL,
  started_by {{text 64}} NOT NULL,
  node {{text 64}} NOT NULL,
  status {{exact 16}} NOT NULL,
  duration_ms BIGINT NOT NULL,
  result {{longtext}} NOT NULL,
  error {{longtext}} NOT NULL,
  alive_at BIGINT NOT NULL,
  FOREIGN KEY (job_id) REFERENCES jobs (id) ON DELETE CASCADE
) {{table}};
CREATE UNIQUE INDEX job_runs_claim ON job_runs (job_id, claim);
CREATE INDEX job_runs_job ON job_runs (job_id);
CREATE INDEX job_runs_status ON job_runs (status, job_id);

CREATE TABLE files (
  id {{id}},
  name {{text 255}} NOT NULL,
  size BIGINT NOT NULL,
  sha256 {{exact 64}} NOT NULL,
  blob_key {{exact 64}} NOT NULL UNIQUE,
  user_id BIGINT NOT NULL,
  username {{text 64}} NOT NULL,
  dept_id BIGINT NOT NULL,
  created_at {{time}} NOT NULL,
  FOREIGN KEY (dept_id) REFERENCES depts (id)
) {{table}};
CREATE INDEX files_dept ON files (dept_id);
CREATE INDEX files_created ON files (created_at);

CREATE TABLE uploads (
  id {{id}},
  name {{text 255}} NOT NULL,
  size BIGINT NOT NULL,
  sha256 {{exact 64}} NOT NULL,
  fingerprint {{exact 128}} NOT NULL,
  chunk_size BIGINT NOT NULL,
  blob_key {{exact 64}} NOT NULL UNIQUE,
  user_id BIGINT NOT NULL,
  dept_id BIGINT NOT NULL,
  created_at {{time}} NOT NULL,
  updated_at {{time}} NOT NULL
) {{table}};
CREATE INDEX uploads_user ON uploads (user_id);

CREATE TABLE nodes (
  name {{exact 64}} NOT NULL PRIMARY KEY,
  alive_at BIGINT NOT NULL,
  report {{longtext}} NOT NULL
) {{table}};
