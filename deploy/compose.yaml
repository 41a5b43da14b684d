# Put your settings in deploy/.env, with POSTGRES_PASSWORD (letters and digits), then:
#   docker compose -f deploy/compose.yaml up -d --build
#   docker compose -f deploy/compose.yaml logs web     # the admin's password, shown once
name: postdesk

x-postdesk: &postdesk
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  env_file: .env
  environment:
    DATABASE_URL: postgres://postdesk:${POSTGRES_PASSWORD:?Set it in deploy/.env}@database:5432/postdesk
    # The proxy on the host arrives through Docker's gateway.
    POSTDESK_TRUSTED_PROXIES: 172.16.0.0/12,192.168.0.0/16
  volumes:
    - data:/data
  depends_on:
    database:
      condition: service_healthy
  init: true
  restart: unless-stopped
  # A send in flight finishes first.
  stop_grace_period: 2m

services:
  web:
    <<: *postdesk
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 30s
      start_period: 1m

  worker:
    <<: *postdesk
    command: [qcluster]

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: postdesk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in deploy/.env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, postdesk]
      interval: 5s
      retries: 20
    restart: unless-stopped

volumes:
  data:
  database:
