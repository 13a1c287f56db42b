replicaCount: 1
image:
  repository: postgres
  tag: "17"
password: ""
