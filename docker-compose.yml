# Assay on PostgreSQL and Redis. docs/deployment.md has the steps.
name: assay

x-assay: &assay
  build: .
  init: true
  restart: unless-stopped
  environment:
    ASSAY_URL: ${ASSAY_URL:-http://localhost:8000}
    ASSAY_TIME_ZONE: ${ASSAY_TIME_ZONE:-UTC}
    DATABASE_URL: postgres://assay@postgres/assay
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?put a password of your own in .env, as docs/deployment.md shows}
    REDIS_URL: redis://redis:6379/0
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy
  # /healthz covers the database, the broker and the workers.
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - from urllib.request import *; urlopen(Request("http://web:8000/healthz", headers={"Host":"localhost"}))
    interval: 15s
    timeout: 10s
    start_period: 60s

services:
  # Web and worker each migrate the database when they start, one at a time.
  web:
    <<: *assay
    command: [assay, serve, --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *assay
    command: [assay, worker, --jobs, "2"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: assay
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, assay]
      interval: 5s
      start_period: 30s

  # Redis only wakes the workers. Jobs are kept in PostgreSQL, so it saves nothing.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  # With `--profile https`. Caddy gets and renews a certificate for the host in ASSAY_URL.
  proxy:
    image: caddy:2
    profiles: [https]
    restart: unless-stopped
    command: [caddy, reverse-proxy, --from, "${ASSAY_URL:-}", --to, "web:8000"]
    ports:
      - 80:80
      - 443:443
    volumes:
      - certificates:/data
    depends_on:
      - web

volumes:
  data:
  postgres:
  certificates:
