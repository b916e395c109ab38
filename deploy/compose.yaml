# One server on a Redis that fsyncs every write. From the root of the repository:
#
#   export TOPICTREE_TOKEN=$(openssl rand -hex 24) REDIS_PASSWORD=$(openssl rand -hex 24)
#   docker compose --file deploy/compose.yaml up --build

name: topictree

services:
  topictree:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      TOPICTREE_STORE: redis://:${REDIS_PASSWORD:?choose a password for Redis}@redis:6379
      TOPICTREE_TOKENS: admin:${TOPICTREE_TOKEN:?choose a token}
    ports:
      - 127.0.0.1:7411:7411
      - 127.0.0.1:8411:8411
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8411/healthz")
      interval: 10s
      start_period: 2m
    depends_on:
      redis:
        condition: service_healthy
    read_only: true
    volumes:
      - /tmp # A large snapshot is spooled here on its way to the store.
      - models:/data # Encoders, after their first download.
    cap_drop: [ALL]
    restart: unless-stopped
    stop_grace_period: 2m # Time for the last snapshots.

  redis:
    image: redis:7.4
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD}
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --save
      - ""
      - --maxmemory
      - ${REDIS_MAXMEMORY:-4gb}
      - --maxmemory-policy
      - noeviction
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: redis-cli ping | grep PONG
      interval: 2s
      start_period: 2m
    volumes:
      - redis:/data
    restart: unless-stopped

volumes:
  models:
  redis:
