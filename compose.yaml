# Prefect's server on Postgres, and a worker that runs the nightly flow. See docs/operations.md.
name: bookemo

x-bookemo: &bookemo
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-client: &client
  <<: *bookemo
  environment:
    PREFECT_API_URL: http://server:4200/api
    PREFECT_API_AUTH_STRING: &login admin:${PREFECT_PASSWORD:?choose a password for the UI}
    PREFECT_UI_URL: &address http://127.0.0.1:${PREFECT_PORT:-4200}
    BOOKEMO_CRON: ${BOOKEMO_CRON:-}
    BOOKEMO_TIMEZONE: ${BOOKEMO_TIMEZONE:-}
    BOOKEMO_WEBHOOK_URL: ${BOOKEMO_WEBHOOK_URL:-}
    BOOKEMO_GOOGLE_BOOKS_KEY: ${BOOKEMO_GOOGLE_BOOKS_KEY:-}
  volumes: ["data:/data"]
  depends_on:
    server: { condition: service_healthy }

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: prefect
      POSTGRES_PASSWORD: &database-password ${POSTGRES_PASSWORD:?choose a password for Postgres}
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [database]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, prefect]
      interval: 5s
      retries: 20

  server:
    <<: *bookemo
    entrypoint: [prefect, server, start, --host, 0.0.0.0]
    environment:
      PREFECT_SERVER_API_AUTH_STRING: *login
      PREFECT_SERVER_CORS_ALLOWED_ORIGINS: *address
      PREFECT_SERVER_DATABASE_DRIVER: postgresql+asyncpg
      PREFECT_SERVER_DATABASE_HOST: postgres
      PREFECT_SERVER_DATABASE_NAME: prefect
      PREFECT_SERVER_DATABASE_USER: prefect
      PREFECT_SERVER_DATABASE_PASSWORD: *database-password
      PREFECT_SERVER_UI_API_URL: /api
      PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT: "false"
      PREFECT_SERVER_UI_STATIC_DIRECTORY: /tmp/prefect-ui
    ports: ["127.0.0.1:${PREFECT_PORT:-4200}:4200"]
    networks: [default, database]
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen('http://127.0.0.1:4200/api/health')
      interval: 10s
      start_period: 2m

  worker:
    <<: *client
    entrypoint: prefect worker start --pool bookemo --type process --install-policy never --limit 2

  # Tries again until the worker has made its pool, and then ends.
  deploy:
    <<: *client
    entrypoint: prefect --no-prompt deploy --all --prefect-file /opt/bookemo/prefect.yaml
    restart: on-failure:10

networks:
  database: { internal: true }

volumes:
  data:
  postgres:
