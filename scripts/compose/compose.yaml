# Three nodes on one host, at 127.0.0.1:7400, 7410 and 7420. In this directory:
#
#   (umask 077; echo "CLUSTER_SECRET=$(openssl rand -hex 32)" > .env)
#   docker compose up --detach --build
#   docker compose exec numero-1 numero cluster init
#
# Init is left to a person on purpose. Run at every start, it would turn lost
# volumes into a new cluster that counts from 1.
name: numero

x-environment: &environment
  NUMERO_SECRET_FILE: /run/secrets/cluster
  NUMERO_RAFT: 0.0.0.0:7401
  NUMERO_GOSSIP: 0.0.0.0:7402
  NUMERO_JOIN: numero-1:7402,numero-2:7402,numero-3:7402
  NUMERO_BACKUP_DIR: /backups
  GOMEMLIMIT: 350MiB

x-node: &node
  build: ../..
  restart: unless-stopped
  stop_grace_period: 30s
  mem_limit: 512m
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # No uid or gid: with either, Docker Engine before 28 looks up the image's
  # "65532:65532" as a user name, and fails to copy the secret. The container
  # has no other user who could read it.
  secrets:
    - {source: cluster, mode: 0444}

services:
  numero-1:
    <<: *node
    environment:
      <<: *environment
      NUMERO_NAME: numero-1
      NUMERO_ADVERTISE: numero-1
    ports: ["127.0.0.1:7400:7400"]
    volumes: ["data-1:/data", "backups:/backups"]
  numero-2:
    <<: *node
    environment:
      <<: *environment
      NUMERO_NAME: numero-2
      NUMERO_ADVERTISE: numero-2
    ports: ["127.0.0.1:7410:7400"]
    volumes: ["data-2:/data", "backups:/backups"]
  numero-3:
    <<: *node
    environment:
      <<: *environment
      NUMERO_NAME: numero-3
      NUMERO_ADVERTISE: numero-3
    ports: ["127.0.0.1:7420:7400"]
    volumes: ["data-3:/data", "backups:/backups"]

secrets:
  cluster:
    environment: CLUSTER_SECRET

volumes:
  data-1:
  data-2:
  data-3:
  backups:
