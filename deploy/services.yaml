# What the Compose files extend. Passwords come from deploy/.env: see docs/deployment.md.
services:
  odograph:
    image: odograph
    build: {context: .., dockerfile: deploy/Dockerfile}
    restart: unless-stopped
    stop_grace_period: 90s
    ulimits:
      nofile: 1048576
    environment:
      ODOGRAPH_AUTH_ADMIN_PASSWORD: ${ADMIN_PASSWORD:?set it in deploy/.env}
      ODOGRAPH_MYSQL_DSN: odograph:${MYSQL_PASSWORD:?set it in deploy/.env}@tcp(mysql:3306)/odograph
      ODOGRAPH_REDIS_PASSWORD: ${REDIS_PASSWORD:?set it in deploy/.env}

  mysql:
    image: mysql:8.4
    restart: unless-stopped
    # Without the binary log, history is written once instead of twice. Remove the flag to replicate.
    command: [--innodb-buffer-pool-size=2G, --innodb-redo-log-capacity=1G, --skip-log-bin]
    environment:
      MYSQL_DATABASE: odograph
      MYSQL_USER: odograph
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?set it in deploy/.env}
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
    healthcheck:
      test: [CMD, mysqladmin, ping, --host=127.0.0.1]
      interval: 5s
      retries: 60

  redis:
    image: redis:7.4
    restart: unless-stopped
    mem_limit: 1536m
    command: redis-server /etc/redis.conf --requirepass ${REDIS_PASSWORD:?set it in deploy/.env} --masterauth ${REDIS_PASSWORD}
    volumes: [./redis.conf:/etc/redis.conf:ro]
