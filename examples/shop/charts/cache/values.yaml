replicaCount: 1
image:
  repository: valkey/valkey
  tag: "8"
