# The bot and two workers on PostgreSQL. The settings come from .env: see docs/operating.md.
name: polquad

x-polquad: &polquad
  build: .
  env_file: .env
  environment:
    POLQUAD_DATABASE_URL: postgresql://polquad@postgres/polquad
    # Outside the URL, where some characters would need escaping.
    PGPASSWORD: ${POSTGRES_PASSWORD:?Add POSTGRES_PASSWORD to .env}
    POLQUAD_HOME: /data
    # Inside the container. Only the bot's port is published, and to this machine only.
    POLQUAD_MONITOR_HOST: 0.0.0.0
    POLQUAD_MONITOR_PORT: "9464"
  # Shared, so that the models are downloaded once.
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
  init: true
  restart: unless-stopped
  # Longer than POLQUAD_DRAIN_SECONDS.
  stop_grace_period: 60s

services:
  bot:
    <<: *polquad
    ports:
      - 127.0.0.1:9464:9464

  worker:
    <<: *polquad
    command: worker
    deploy:
      replicas: 2

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: polquad
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Add POSTGRES_PASSWORD to .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # By TCP, because the temporary server of the first start answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=polquad]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  data:
  postgres:
