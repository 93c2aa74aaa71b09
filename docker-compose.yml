# Only the site is published, and only on this machine's loopback. `docker compose logs web` shows the sign-in link.

x-optionos: &optionos
  build: .
  restart: unless-stopped
  init: true
  env_file:
    - path: .env # for the settings in docs/configuration.md
      required: false
  environment:
    DATABASE_URL: postgresql://optionos:${POSTGRES_PASSWORD:-optionos}@postgres/optionos
    REDIS_URL: redis://redis:6379/0
  volumes:
    - data:/data
    - models:/cache
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

services:
  web:
    <<: *optionos
    ports: ["127.0.0.1:8642:8642"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8642/healthz')"]
      interval: 10s

  worker:
    <<: *optionos
    command: [optionos, worker]

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    command: [redis-server, --save, ""] # the jobs themselves are in PostgreSQL
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: optionos
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-optionos}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, optionos]
      interval: 2s
      retries: 30

volumes:
  data:
  database:
  models:
