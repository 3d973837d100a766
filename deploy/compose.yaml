# Untested. Set POSTGRES_PASSWORD, and REMANENT_KEY to the output of `openssl rand -hex 32`; keep both.
# `docker compose logs server` shows the owner's token after the first start.
x-node: &node
  build: { context: .., dockerfile: deploy/Dockerfile }
  environment:
    REMANENT_STORE: postgresql://postgres@database/postgres
    PGPASSWORD: ${POSTGRES_PASSWORD:?}
    REMANENT_KEY: ${REMANENT_KEY:?}
  depends_on:
    database: { condition: service_healthy }
  restart: unless-stopped

services:
  database:
    image: postgres:17
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [data:/var/lib/postgresql/data]
    healthcheck: { test: [CMD, pg_isready, -h, 127.0.0.1, -U, postgres], interval: 2s, retries: 30 }
    restart: unless-stopped
  server:
    <<: *node
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports: ["127.0.0.1:8720:8720"]
  worker:
    <<: *node
    command: [worker]

volumes:
  data:
