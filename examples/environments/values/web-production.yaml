replicaCount: 3
compression: true
cacheFor: 24h
