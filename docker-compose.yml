# One host, ports on loopback only. docs/deployment.md explains it.
name: aspectstream

x-servers: &servers
  ASPECTSTREAM_KAFKA: kafka:19092
  ASPECTSTREAM_REDIS: redis://valkey:6379/0

x-role: &role
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes:
    - cache:/var/cache/aspectstream
  depends_on:
    kafka: { condition: service_healthy }
    valkey: { condition: service_healthy }

services:
  worker:
    <<: *role
    command: [worker]
    environment:
      <<: *servers
      ASPECTSTREAM_HOST: 0.0.0.0
      ASPECTSTREAM_PORT: "6066"
    ports:
      # A range, so that each replica gets a port of its own.
      - 127.0.0.1:6066-6069:6066
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:6066/readyz', timeout=4)"]
      interval: 10s
      timeout: 5s
      start_period: 3m

  trainer:
    <<: *role
    command: [trainer]
    environment: *servers

  dashboard:
    <<: *role
    command: [dashboard, --data-dir, /var/lib/aspectstream]
    environment:
      <<: *servers
      # For the workers, which pass the page on. No port is published.
      ASPECTSTREAM_HOST: 0.0.0.0
    volumes:
      - dashboard:/var/lib/aspectstream

  kafka:
    image: apache/kafka:4.2.0
    restart: unless-stopped
    stop_grace_period: 30s
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INTERNAL://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      # Or a producer that came before the first worker would get a topic with one partition.
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_MESSAGE_MAX_BYTES: "33554432"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
    ports:
      - 127.0.0.1:9092:9092
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "localhost:19092"]
      interval: 15s
      timeout: 15s
      start_period: 1m

  valkey:
    image: valkey/valkey:9
    restart: unless-stopped
    command: [valkey-server, --appendonly, "yes", --appendfsync, always, --save, ""]
    volumes:
      - valkey:/data
    healthcheck:
      test: [CMD, valkey-cli, -e, dbsize]
      interval: 5s
      timeout: 3s
      start_period: 5m

volumes:
  cache:
  dashboard:
  kafka:
  valkey:
