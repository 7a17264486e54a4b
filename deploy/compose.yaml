# A persistent computer for an agent, under Docker Desktop, OrbStack or Podman. docs/remote.md lists the variables.
#   docker compose -f deploy/compose.yaml up --detach --build
# An MCP client then starts: docker exec -i glovebox glovebox
name: glovebox

services:
  computer:
    container_name: glovebox
    hostname: glovebox
    image: localhost/glovebox-computer
    pull_policy: never
    build:
      context: ..
      dockerfile: deploy/Containerfile
    entrypoint: [/usr/bin/tini, --, glovebox-computer]
    restart: unless-stopped
    stop_grace_period: 30s
    environment:
      VIEW_PORT: ${VIEW_PORT:-7380}
      RES: ${RES:-}
      TZ: ${TZ:-UTC}
    ports:
      # Without the address, the live view would be offered to the whole network.
      - 127.0.0.1:${VIEW_PORT:-7380}:${VIEW_PORT:-7380}
    volumes:
      - home:/glovebox/home
      - type: bind
        source: ${SHARED_FOLDER:-./shared}
        target: /glovebox/home/glovebox/files
        bind:
          create_host_path: false
    # Empty at each start, so that no socket or lock of a killed container is left.
    tmpfs:
      - /tmp:exec,mode=1777
    shm_size: 1gb
    userns_mode: ${USERNS:-}
    cap_drop: [ALL]
    security_opt:
      - no-new-privileges
      # SELinux would otherwise have to relabel the shared folder.
      - label=disable

volumes:
  home:
