# A shop of its own for each pull request. The request's number is part of the
# manifest's name, so --prune in one preview never touches another.
#
# On each push:
#   PR=42 TAG=3f9c2e1 DB_PASSWORD=... kubectl release apply --yes --prune
# When the request is closed:
#   PR=42 kubectl release destroy --all --yes && kubectl delete namespace shop-pr-42
name: shop-pr-${var.pr}

vars:
  pr: {env: PR}
  tag: {env: TAG}
  dbPassword: {env: DB_PASSWORD, sensitive: true}
  host: pr-${var.pr}.preview.example.com

namespaces:
  shop-pr-${var.pr}:
    labels: {preview: "true"}

defaults:
  namespace: shop-pr-${var.pr}
  commonLabels: {pull-request: "${var.pr}"}
  maxHistory: 3

releases:
  - name: db
    chart: ../shop/charts/db
    set:
      password: ${var.dbPassword}

  - name: api
    chart: ../shop/charts/api
    needs: [db]
    set:
      image.tag: ${var.tag}
      logLevel: debug
      database.password: ${var.dbPassword}

  - name: web
    chart: ../shop/charts/web
    needs: [api]
    values:
      host: ${var.host}
    # The chart has no Ingress, so one goes beside it.
    manifests: [ingress.yaml]
