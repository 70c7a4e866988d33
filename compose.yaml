# docker compose up, then open http://localhost:8080. See docs/install.md.
name: footfall

x-service: &service
  restart: unless-stopped
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "3"}

services:
  footfall:
    <<: *service
    build: .
    command: ["${FOOTFALL_COMMAND:-demo}"]
    environment:
      FOOTFALL_CLICKHOUSE_URL: clickhouse://footfall@clickhouse:9000/footfall
      FOOTFALL_CLICKHOUSE_PASSWORD_FILE: /secrets/password
      FOOTFALL_PUBLIC_URL: ${FOOTFALL_PUBLIC_URL:-}
      FOOTFALL_TRUSTED_PROXIES: ${FOOTFALL_TRUSTED_PROXIES:-}
    ports:
      - ${FOOTFALL_PUBLISH:-127.0.0.1:8080}:8080
    volumes:
      - data:/var/lib/footfall
      - secrets:/secrets:ro
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    healthcheck:
      test: [CMD, footfall, ready]
      interval: 10s
      timeout: 10s
      start_period: 5m
    depends_on:
      clickhouse: {condition: service_healthy}

  clickhouse:
    <<: *service
    image: &clickhouse clickhouse/clickhouse-server:26.7
    environment:
      CLICKHOUSE_USER: footfall
      CLICKHOUSE_PASSWORD_FILE: /secrets/password
    volumes:
      - clickhouse:/var/lib/clickhouse
      - secrets:/secrets:ro
      - ./configs/clickhouse.xml:/etc/clickhouse-server/config.d/footfall.xml:ro
      - ./configs/clickhouse-profile.xml:/etc/clickhouse-server/users.d/footfall.xml:ro
    ulimits:
      nofile: 262144
    stop_grace_period: 1m
    healthcheck:
      test: [CMD-SHELL, 'clickhouse-client --user footfall --password "$$(cat /secrets/password)" --query "SELECT 1"']
      interval: 5s
      timeout: 5s
      start_period: 2m
    depends_on:
      password: {condition: service_completed_successfully}

  # Makes the database's password at the first start. Only root and Footfall's user can read it.
  password:
    image: *clickhouse
    network_mode: none
    volumes:
      - secrets:/secrets
    entrypoint:
      - bash
      - -euc
      - |
        [ -s /secrets/password ] && exit
        umask 377
        od -An -N24 -tx1 /dev/urandom | tr -d ' \n' >/secrets/draft
        chown 10001 /secrets/draft
        mv /secrets/draft /secrets/password

volumes:
  clickhouse:
  data:
  secrets:
