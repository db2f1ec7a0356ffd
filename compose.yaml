# One process on SQLite. The settings come from .env: see docs/operating.md.
name: polquad

services:
  bot:
    build: .
    image: polquad
    env_file: .env
    environment:
      POLQUAD_HOME: /data
      # Inside the container. The port below is open to this machine only.
      POLQUAD_MONITOR_HOST: 0.0.0.0
      POLQUAD_MONITOR_PORT: "9464"
    ports:
      - 127.0.0.1:9464:9464
    volumes:
      - data:/data
    init: true
    restart: unless-stopped
    # Longer than POLQUAD_DRAIN_SECONDS.
    stop_grace_period: 60s

volumes:
  data:
