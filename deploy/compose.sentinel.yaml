# One node, with MySQL, and a Redis master with two replicas under three sentinels.
# Redis has fixed addresses, because the name of a stopped container no longer resolves.
x-replica: &replica
  extends: {file: services.yaml, service: redis}
  command: redis-server /etc/redis.conf --requirepass ${REDIS_PASSWORD} --masterauth ${REDIS_PASSWORD} --replicaof 172.28.6.11 6379

x-sentinel: &sentinel
  image: redis:7.4
  restart: unless-stopped
  # A sentinel keeps what it learns in its settings file, so that is written only once.
  command:
    - sh
    - -c
    - |
      [ -e sentinel.conf ] || printf '%s\n' \
        'sentinel monitor odograph 172.28.6.11 6379 2' \
        'sentinel auth-pass odograph ${REDIS_PASSWORD}' \
        'sentinel down-after-milliseconds odograph 5000' \
        'sentinel failover-timeout odograph 15000' > sentinel.conf
      exec redis-server sentinel.conf --requirepass ${REDIS_PASSWORD} --sentinel

services:
  odograph:
    extends: {file: services.yaml, service: odograph}
    environment:
      ODOGRAPH_REDIS_MODE: sentinel
      ODOGRAPH_REDIS_MASTER: odograph
      ODOGRAPH_REDIS_ADDRS: sentinel1:26379,sentinel2:26379,sentinel3:26379
      ODOGRAPH_REDIS_SENTINEL_PASSWORD: ${REDIS_PASSWORD}
    ports: ["${BIND:-127.0.0.1}:8000:8000", "${BIND:-127.0.0.1}:1883:1883"]
    volumes: [odograph:/data]
    depends_on:
      mysql: {condition: service_healthy}

  mysql:
    extends: {file: services.yaml, service: mysql}
    volumes: [mysql:/var/lib/mysql]

  redis1:
    extends: {file: services.yaml, service: redis}
    volumes: [redis1:/data]
    networks: {default: {ipv4_address: 172.28.6.11}}
  redis2: {<<: *replica, volumes: [redis2:/data], networks: {default: {ipv4_address: 172.28.6.12}}}
  redis3: {<<: *replica, volumes: [redis3:/data], networks: {default: {ipv4_address: 172.28.6.13}}}

  sentinel1: {<<: *sentinel, volumes: [sentinel1:/data], networks: {default: {ipv4_address: 172.28.6.21}}}
  sentinel2: {<<: *sentinel, volumes: [sentinel2:/data], networks: {default: {ipv4_address: 172.28.6.22}}}
  sentinel3: {<<: *sentinel, volumes: [sentinel3:/data], networks: {default: {ipv4_address: 172.28.6.23}}}

networks:
  default:
    ipam:
      config: [{subnet: 172.28.6.0/24, ip_range: 172.28.6.128/25}]

volumes: {odograph: {}, mysql: {}, redis1: {}, redis2: {}, redis3: {}, sentinel1: {}, sentinel2: {}, sentinel3: {}}
