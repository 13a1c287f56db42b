replicaCount: 1
image:
  repository: nginx
  tag: "1.27"
host: localhost
compression: false
cacheFor: 1h
resources: {}
