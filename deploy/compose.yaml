# Checked by `docker compose config`, and never run.
# Set POSTGRES_PASSWORD, and REMANENT_KEY to the output of `openssl rand -hex 32`; keep both.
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
    # To reach it by another name than localhost, add --allow-host NAME, and put TLS in front.
    command: [serve, --host, 0.0.0.0, --no-worker]
    stop_grace_period: 30s # it may take 20 seconds to finish its requests
    ports: ["127.0.0.1:8720:8720"]
  worker:
    <<: *node
    command: [worker]

volumes:
  data:
