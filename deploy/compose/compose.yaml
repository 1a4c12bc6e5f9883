# nod on a durable Redis. The secrets go in .env beside this file: see docs/install.md.
name: nod

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  nod:
    <<: *confined
    build:
      context: ../..
      dockerfile: deploy/Dockerfile
    env_file: .env
    environment:
      NOD_CONFIG: /etc/nod/nod.yaml
      NOD_REDIS_URL: redis://:${REDIS_PASSWORD}@redis:6379
    ports:
      - 127.0.0.1:7420:7420 # plain HTTP, so not for the network
    volumes:
      - ./config:/etc/nod:ro # the directory, because an editor replaces the file
      - nod:/var/lib/nod
    networks: [default, store]
    depends_on:
      redis: {condition: service_healthy}

  redis:
    <<: *confined
    image: redis:7.4
    user: redis
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --maxmemory-policy
      - noeviction
      - --requirepass
      - ${REDIS_PASSWORD:?put the output of openssl rand -hex 32 in .env}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 5s
      start_period: 5m # a long history takes time to load
    volumes:
      - redis:/data
    networks: [store]

networks:
  store:
    internal: true

volumes:
  nod:
  redis:
