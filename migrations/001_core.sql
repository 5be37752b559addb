CREATE TABLE versions (
  name {{exact 32}} NOT NULL PRIMARY KEY,
  version BIGINT NOT NULL
) {{table}};
INSERT INTO versions (name, version) VALUES ('admin', 0);

CREATE TABLE constants (
  name {{exact 64}} NOT NULL PRIMARY KEY,
  value {{exact 255}} NOT NULL
) {{table}};

CREATE TABLE outbox (
  id {{id}},
  topic {{exact 32}} NOT NULL,
  payload {{blob}} NOT NULL,
  due_at {{time}} NOT NULL
) {{table}};
CREATE INDEX outbox_due ON outbox (due_at, topic);

CREATE TABLE idempotency (
  id {{exact 64}} NOT NULL PRIMARY KEY,
  fingerprint {{exact 64}} NOT NULL,
  status INT NOT NULL,
  reply {{blob}},
  created_at {{time}} NOT NULL
) {{table}};
CREATE INDEX idempotency_created ON idempotency (created_at);

CREATE TABLE operation_logs (
  id {{id}},
  created_at {{time}} NOT NULL,
  request_id {{exact 32}} NOT NULL,
  user_id BIGINT NOT NULL,
  username {{text 64}} NOT NULL,
  dept_id BIGINT NOT NULL,
  whole_branch BOOLEAN NOT NULL DEFAULT FALSE,
  token_id BIGINT NOT NULL,
  address {{text 45}} NOT NULL,
  operation {{text 64}} NOT NULL,
  method {{exact 8}} NOT NULL,
  path {{text 255}} NOT NULL,
  status INT NOT NULL,
  code {{exact 64}} NOT NULL,
  duration_ms BIGINT NOT NULL,
  object {{text 255}} NOT NULL,
  changes {{longtext}}
) {{table}};
CREATE INDEX operation_logs_created ON operation_logs (created_at, id, dept_id, status);
CREATE INDEX operation_logs_user ON operation_logs (user_id);
CREATE INDEX operation_logs_dept ON operation_logs (dept_id, created_at);
CREATE INDEX operation_logs_operation ON operation_logs (operation, created_at, id, dept_id);
CREATE INDEX operation_logs_request ON operation_logs (request_id);
CREATE INDEX operation_logs_name ON operation_logs (username, created_at);
CREATE INDEX operation_logs_status ON operation_logs (status);

CREATE TABLE login_logs (
  id {{id}},
  created_at {{time}} NOT NULL,
  user_id BIGINT NOT NULL,
  username {{text 64}} NOT NULL,
  dept_id BIGINT NOT NULL,
  address {{text 45}} NOT NULL,
  network {{exact 49}} NOT NULL,
  browser {{text 100}} NOT NULL,
  method {{exact 16}} NOT NULL,
  succeeded BOOLEAN NOT NULL,
  code {{exact 64}} NOT NULL
) {{table}};
CREATE INDEX login_logs_created ON login_logs (created_at, id, dept_id);
CREATE INDEX login_logs_name ON login_logs (username, created_at);
CREATE INDEX login_logs_network ON login_logs (network, created_at);
CREATE INDEX login_logs_user ON login_logs (user_id, network);
CREATE INDEX login_logs_dept ON login_logs (dept_id, created_at);
CREATE INDEX login_logs_succeeded ON login_logs (succeeded, created_at);

CREATE TABLE error_logs (
  id {{id}},
  created_at {{time}} NOT NULL,
  request_id {{exact 32}} NOT NULL,
  node {{text 64}} NOT NULL,
  username {{text 64}} NOT NULL,
  dept_id BIGINT NOT NULL,
  address {{text 45}} NOT NULL,
  method {{exact 8}} NOT NULL,
  path {{text 255}} NOT NULL,
  message {{longtext}} NOT NULL
) {{table}};
CREATE INDEX error_logs_created ON error_logs (created_at);
CREATE INDEX error_logs_request ON error_logs (request_id);
