# docs/cluster.md explains these.

# Built from deploy/container/Dockerfile. Required.
image: ""
imagePullSecrets: []

# The names of Secrets that you make. All are required.
secrets:
  # `conninfo`: how libpq finds the primary. Its other keys are files in /etc/whorl/database.
  database: ""
  # `key`: 64 digits from `openssl rand -hex 32`. Without it the database cannot be read.
  key: ""
  # `tls.crt` and `tls.key`: what the routers show to callers.
  routerTls: ""
  # `access`: the callers and their roles.
  access: ""

# The certificates between routers and nodes.
mutualTls:
  # cert-manager issues and renews them, from an authority of this release's own. Without it, make
  # the Secrets RELEASE-node-tls and RELEASE-router-tls, each with `ca.crt`, `tls.crt` and `tls.key`.
  certManager: true

router:
  replicas: 2
  # The number of shards that it routes to: one of `nodes.layouts`.
  shards: 2
  serviceType: ClusterIP
  resources:
    requests: {cpu: "2", memory: 2Gi}
  flags: []

nodes:
  # For each number here, a full set of so many shards. There are two while the number changes.
  layouts: [2]
  # Of each shard.
  replicas: 2
  storage: 50Gi
  storageClassName: null
  resources:
    requests: {cpu: "4", memory: 16Gi}
  # No two replicas of a shard share a value of this label.
  topologyKey: kubernetes.io/hostname
  flags: []
