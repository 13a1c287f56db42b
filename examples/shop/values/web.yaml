replicaCount: 2
image:
  tag: "1.27"
host: shop.example.com
cacheFor: 1h
resources:
  requests:
    cpu: 100m
    memory: 64Mi
