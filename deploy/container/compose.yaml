# docker compose -f deploy/container/compose.yaml up --detach
name: whorl

services:
  whorl:
    build:
      context: ../..
      dockerfile: deploy/container/Dockerfile
    image: whorl
    environment:
      # The name by which callers know this machine. It goes into the certificate at the first start.
      SERVER_NAME: ${SERVER_NAME:-whorl}
    ports:
      - 127.0.0.1:50051:50051
    volumes:
      - state:/var/lib/whorl
      - secrets:/etc/whorl
    restart: unless-stopped
    stop_grace_period: 2m
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ulimits:
      core: 0

volumes:
  state:
  secrets:
