replicaCount: 1
image:
  repository: example.com/shop/api
  tag: 2.1.0
logLevel: info
database:
  password: ""
