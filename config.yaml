# Every setting, with its default. The file is optional, and so is each key in it.
# ODOGRAPH_SECTION_NAME in the environment overrides section.name; a list is then comma-separated.
# Durations are written like 90s, 30m, 12h or 7d, and sizes like 500MB or 2GiB.

data:
  dir: ./data # the journal, uploaded files and the embedded database

node:
  name: "" # unique among nodes, and the same after a restart; empty: made once and kept in data.dir
  stop_delay: 0 # on stopping, /ready fails this long before anything closes, so that a load balancer can notice

log:
  level: info # debug, info, warn or error; debug logs every request
  format: text # text or json

http:
  listen: 127.0.0.1:8000 # the console and the REST API
  tls_cert: "" # PEM files; with both set, the port speaks HTTPS
  tls_key: ""
  rate_limit: 1200 # requests a minute for each user, API token or anonymous address
  max_streams: 500 # open event streams of one user or API token, on one node
  trusted_proxies: [] # addresses or networks that may set X-Forwarded-For

mqtt:
  listen: 127.0.0.1:1883 # plain MQTT; or TLS, when the two PEM files are set and tls_listen is not
  tls_listen: "" # a second port for TLS, usually 8883, beside a plain listen
  tls_cert: ""
  tls_key: ""
  public_address: "" # host:port that the console tells devices to use; empty: the console's host
  drain: 5s # on stopping, vehicles are let go over up to this long
  trusted_proxies: [] # load balancers, by address or network, whose connections start with the PROXY protocol

mysql:
  dsn: "" # user:password@tcp(host:3306)/database; empty: SQLite in data.dir
  max_connections: 32 # for each node
  slow_statement: 500ms # slower statements are listed on the monitor page

redis:
  addrs: [] # the server, the sentinels or some cluster nodes; empty: an in-process Redis
  mode: single # single, sentinel or cluster
  master: "" # the master's name, in sentinel mode
  username: "" # an ACL user
  password: ""
  sentinel_password: ""
  db: 0 # not in cluster mode
  tls: false
  tls_ca: "" # a PEM file to trust instead of the system's roots
  timeout: 1s # for one call; after two such waits within 30s, Redis counts as down

nats:
  url: "" # an outside JetStream for the journal, required for more than one node; empty: in-process
  replicas: 0 # copies of the journal; 0: three in a NATS cluster, else one

journal:
  max_size: 0 # at least 4MiB; 0: half of the free disk, up to 64GiB. /health warns at half; a full journal acknowledges nothing

auth:
  admin_password: "" # used only when the user admin is first created; empty: generated, printed once
  captcha: true
  idle_timeout: 30m # a login ends after this long without a request
  max_lifetime: 12h # and this long after signing in, whatever happens
  single_login: false # true: signing in ends the user's other logins

sms:
  webhook_url: "" # receives POST {"phone","purpose","code","text"}; empty: SMS is off
  webhook_secret: "" # signs each of those requests; empty: generated, printed once
  region: CN # the country of phone numbers written without a +
  phone_per_minute: 1
  phone_per_hour: 5
  phone_per_day: 10
  address_per_hour: 20 # codes that one client address may ask for
  total_per_day: 1000 # codes that are really sent; alarms may send as many again

mail:
  host: "" # an SMTP server; empty: mail is off
  port: 587
  security: starttls # starttls, tls or none
  username: ""
  password: ""
  from: ""

webhook:
  allow_networks: [] # loopback, private or link-local networks that webhooks set in the console may reach

files:
  max_size: 1GiB # for one uploaded file
  dir: "" # for uploads and the raw archive, unless s3.url is set; empty: in data.dir

telemetry:
  online_timeout: 90s # a vehicle is online this long after a report arrives; a fleet may set its own

history:
  retention: 0 # how long reports are kept; 0: for ever

clickhouse:
  url: "" # http://user:password@host:8123/database keeps history there; empty: in the database

kafka:
  brokers: [] # reports and alarms are forwarded to these; empty: off
  reports_topic: odograph.reports
  alarms_topic: odograph.alarms
  sasl: none # none, plain, scram-sha-256 or scram-sha-512
  username: ""
  password: ""
  tls: false
  tls_ca: "" # a PEM file to trust instead of the system's roots

archive:
  enabled: false # true: keep payloads as received, in compressed hourly files beside the uploads
  retention: 0 # how long its files are kept, in whole UTC days; 0: for ever

s3:
  url: "" # https://host/bucket/optional/prefix keeps uploads and the raw archive there; empty: in files.dir
  region: ""
  access_key: ""
  secret_key: ""
