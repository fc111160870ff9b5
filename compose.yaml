# Praxis with its records in PostgreSQL. See "Containers" in docs/operations.md.

name: praxis

services:
  praxis:
    build: .
    restart: unless-stopped
    depends_on:
      postgres: { condition: service_healthy }
    secrets: [database-password]
    volumes:
      - home:/var/lib/praxis
      - work:/work
      - ./examples/compose/config.yaml:/var/lib/praxis/config.yaml:ro
    # Steps with "stop: finish" are waited for.
    stop_grace_period: 10m
    cap_drop: [ALL]
    # Docker's defaults forbid the user namespaces in which steps are confined.
    security_opt:
      - no-new-privileges=true
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: praxis
      POSTGRES_PASSWORD_FILE: /run/secrets/database-password
    secrets: [database-password]
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the server that only makes the database does not listen on.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, praxis]
      interval: 5s
      start_period: 30s

secrets:
  database-password:
    environment: PRAXIS_DATABASE_PASSWORD

volumes:
  home:
  work:
  database:
