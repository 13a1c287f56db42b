# One shop in two clusters. Production is staging with a few differences.
#
#   export DB_PASSWORD=...
#   kubectl release validate              # renders both, with no cluster
#   kubectl release plan -e staging --var api=2.2.0
#   kubectl release plan -e production
name: shop

vars:
  api: 2.1.0
  domain: localhost
  dbPassword: {env: DB_PASSWORD, sensitive: true}

defaults:
  namespace: shop

releases:
  - name: db
    chart: ../shop/charts/db
    set:
      password: ${var.dbPassword}

  - name: cache
    chart: ../shop/charts/cache
    enabled: false

  - name: api
    chart: ../shop/charts/api
    needs: [db, cache]
    set:
      image.tag: ${var.api}
      database.password: ${var.dbPassword}

  - name: web
    chart: ../shop/charts/web
    needs: [api]
    valuesFiles:
      - {path: "values/web-${var.env}.yaml", optional: true}
    values:
      host: shop.${var.domain}

environments:
  staging:
    context: staging
    vars: {domain: staging.example.com}
    defaults:
      namespace: shop-${var.env}
      commonLabels: {environment: "${var.env}"}

  production:
    extends: [staging]
    context: production
    vars: {domain: example.com}
    defaults: {atomic: true}
    releases:
      cache: {enabled: true}
      db: {keepResources: true}
      api:
        values: {replicaCount: 2, logLevel: warn}
        commands: # The plan shows it, and only an approved apply runs it.
          - when: [after-apply]
            command: echo
            args: ["${var.release.name} ${var.api} is live"]
