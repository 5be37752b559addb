CREATE TABLE journal_claims (
  id INT NOT NULL PRIMARY KEY,
  journal {{exact 255}} NOT NULL,
  node {{text 255}} NOT NULL,
  beat BIGINT NOT NULL,
  consumed BIGINT NOT NULL,
  used BIGINT NOT NULL
) {{table}};
INSERT INTO journal_claims (id, journal, node, beat, consumed, used) VALUES (1, '', '', 0, 0, 0);

CREATE TABLE commands (
  id {{id}},
  vehicle_id BIGINT NOT NULL,
  vin {{exact 32}} NOT NULL,
  dept_id BIGINT NOT NULL,
  type {{exact 64}} NOT NULL,
  params {{text 2048}} NOT NULL,
  status {{exact 16}} NOT NULL,
  reason {{exact 32}} NOT NULL,
  batch {{exact 32}} NOT NULL,
  sender_id BIGINT NOT NULL,
  sender {{text 64}} NOT NULL,
  created_at {{time}} NOT NULL,
  expires_at {{time}} NOT NULL,
  sent_at {{time}},
  delivered_at {{time}},
  ended_at {{time}},
  result_at {{time}},
  ok BOOLEAN,
  message {{text 512}} NOT NULL,
  late BOOLEAN NOT NULL
) {{table}};
CREATE INDEX commands_vin ON commands (vin);
CREATE INDEX commands_open ON commands (vehicle_id, status);
CREATE INDEX commands_due ON commands (status, expires_at);
CREATE INDEX commands_batch ON commands (batch);
CREATE INDEX commands_created ON commands (created_at);
