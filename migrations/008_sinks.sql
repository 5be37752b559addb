-- failure is why the node that runs a sink cannot deliver, for all nodes to show.
-- forwarded is the number of the last alarm change that Kafka has confirmed.
CREATE TABLE sink_states (
  name {{exact 32}} NOT NULL PRIMARY KEY,
  failure {{text 255}} NOT NULL,
  forwarded BIGINT NOT NULL
) {{table}};
INSERT INTO sink_states (name, failure, forwarded) VALUES ('kafka', '', 0), ('kafka-alarms', '', 0), ('archive', '', 0);

CREATE TABLE sink_gaps (
  id {{id}},
  sink {{exact 32}} NOT NULL,
  after_seq BIGINT NOT NULL,
  through_seq BIGINT NOT NULL,
  from_time {{time}} NOT NULL,
  to_time {{time}} NOT NULL,
  acknowledged_at {{time}},
  acknowledged_by {{text 64}} NOT NULL
) {{table}};
CREATE UNIQUE INDEX sink_gaps_place ON sink_gaps (sink, after_seq);
CREATE INDEX sink_gaps_acknowledged ON sink_gaps (acknowledged_at, sink);
