# Three nodes behind HAProxy, with MySQL, ClickHouse, three NATS servers, and a Redis Cluster of three masters and three replicas.
# On one host it shows how the parts fit; to outlive a host, spread them over three.
x-node: &node
  extends: {file: services.yaml, service: odograph}
  environment:
    ODOGRAPH_REDIS_MODE: cluster
    ODOGRAPH_REDIS_ADDRS: redis1:6379,redis2:6379,redis3:6379
    ODOGRAPH_NATS_URL: nats://odograph:${NATS_PASSWORD:?set it in deploy/.env}@nats1:4222,nats://odograph:${NATS_PASSWORD}@nats2:4222,nats://odograph:${NATS_PASSWORD}@nats3:4222
    ODOGRAPH_CLICKHOUSE_URL: http://odograph:${CLICKHOUSE_PASSWORD:?set it in deploy/.env}@clickhouse:8123/odograph
    ODOGRAPH_FILES_DIR: /files
    ODOGRAPH_HTTP_TRUSTED_PROXIES: 172.28.7.10
    ODOGRAPH_MQTT_TRUSTED_PROXIES: 172.28.7.10
    ODOGRAPH_NODE_STOP_DELAY: 3s
    ODOGRAPH_MQTT_DRAIN: 30s
  depends_on:
    mysql: {condition: service_healthy}
    redis-cluster: {condition: service_completed_successfully}

x-redis: &redis
  extends: {file: services.yaml, service: redis}
  command: redis-server /etc/redis.conf --requirepass ${REDIS_PASSWORD} --masterauth ${REDIS_PASSWORD} --cluster-enabled yes --cluster-node-timeout 5000 --cluster-require-full-coverage no

x-nats: &nats
  image: nats:2.15-alpine
  restart: unless-stopped
  command:
    - sh
    - -c
    - >-
      exec nats-server --config /etc/nats.conf --name "$$HOSTNAME" --user odograph --pass ${NATS_PASSWORD}
      --cluster_name odograph --cluster nats://route:${NATS_PASSWORD}@0.0.0.0:6222
      --routes nats://route:${NATS_PASSWORD}@nats1:6222,nats://route:${NATS_PASSWORD}@nats2:6222,nats://route:${NATS_PASSWORD}@nats3:6222

services:
  balancer:
    image: haproxy:3.2
    restart: unless-stopped
    ulimits:
      nofile: 1048576
    ports: ["${BIND:-127.0.0.1}:8000:8000", "${BIND:-127.0.0.1}:1883:1883"]
    volumes: [./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro]
    networks: {default: {ipv4_address: 172.28.7.10}}

  node1: {<<: *node, hostname: node1, volumes: [node1:/data, files:/files]}
  node2: {<<: *node, hostname: node2, volumes: [node2:/data, files:/files]}
  node3: {<<: *node, hostname: node3, volumes: [node3:/data, files:/files]}

  mysql:
    extends: {file: services.yaml, service: mysql}
    volumes: [mysql:/var/lib/mysql]

  clickhouse:
    image: clickhouse/clickhouse-server:25.8
    restart: unless-stopped
    ulimits:
      nofile: 262144
    environment:
      CLICKHOUSE_DB: odograph
      CLICKHOUSE_USER: odograph
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD}
    volumes: [clickhouse:/var/lib/clickhouse]

  nats1: {<<: *nats, hostname: nats1, volumes: [nats1:/data, ./nats.conf:/etc/nats.conf:ro]}
  nats2: {<<: *nats, hostname: nats2, volumes: [nats2:/data, ./nats.conf:/etc/nats.conf:ro]}
  nats3: {<<: *nats, hostname: nats3, volumes: [nats3:/data, ./nats.conf:/etc/nats.conf:ro]}

  redis1: {<<: *redis, volumes: [redis1:/data], networks: {default: {ipv4_address: 172.28.7.11}}}
  redis2: {<<: *redis, volumes: [redis2:/data], networks: {default: {ipv4_address: 172.28.7.12}}}
  redis3: {<<: *redis, volumes: [redis3:/data], networks: {default: {ipv4_address: 172.28.7.13}}}
  redis4: {<<: *redis, volumes: [redis4:/data], networks: {default: {ipv4_address: 172.28.7.14}}}
  redis5: {<<: *redis, volumes: [redis5:/data], networks: {default: {ipv4_address: 172.28.7.15}}}
  redis6: {<<: *redis, volumes: [redis6:/data], networks: {default: {ipv4_address: 172.28.7.16}}}

  # Forms the cluster on the first start, and does nothing after that.
  redis-cluster:
    image: redis:7.4
    depends_on: [redis1, redis2, redis3, redis4, redis5, redis6]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    command:
      - sh
      - -c
      - |
        for n in 1 2 3 4 5 6; do
          until redis-cli -h 172.28.7.1$$n ping | grep -q PONG; do sleep 1; done
          all="$$all 172.28.7.1$$n:6379"
        done
        redis-cli -h 172.28.7.11 cluster info | grep -q cluster_slots_assigned:16384 ||
          redis-cli --cluster create $$all --cluster-replicas 1 --cluster-yes

networks:
  default:
    ipam:
      config: [{subnet: 172.28.7.0/24, ip_range: 172.28.7.128/25}]

volumes:
  {node1: {}, node2: {}, node3: {}, files: {}, mysql: {}, clickhouse: {}, nats1: {}, nats2: {}, nats3: {},
   redis1: {}, redis2: {}, redis3: {}, redis4: {}, redis5: {}, redis6: {}}
