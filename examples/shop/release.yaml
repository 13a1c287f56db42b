defaults:
  namespace: shop

releases:
  - name: web
    chart: ./charts/web
    labels: {tier: front}
    valuesFiles: [values/web.yaml]

  - name: api
    chart: ./charts/api
    needs: [db]
    values:
      replicaCount: 2
      logLevel: info
    setSensitive:
      database.password: {env: DB_PASSWORD}

  - name: db
    chart: ./charts/db
    setSensitive:
      password: {env: DB_PASSWORD}
