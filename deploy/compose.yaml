# One node, with MySQL and Redis.
services:
  odograph:
    extends: {file: services.yaml, service: odograph}
    environment:
      ODOGRAPH_REDIS_ADDRS: redis:6379
    ports: ["${BIND:-127.0.0.1}:8000:8000", "${BIND:-127.0.0.1}:1883:1883"]
    volumes: [odograph:/data]
    depends_on:
      mysql: {condition: service_healthy}
      redis: {condition: service_started}

  mysql:
    extends: {file: services.yaml, service: mysql}
    volumes: [mysql:/var/lib/mysql]

  redis:
    extends: {file: services.yaml, service: redis}
    volumes: [redis:/data]

volumes: {odograph: {}, mysql: {}, redis: {}}
