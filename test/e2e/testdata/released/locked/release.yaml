repositories:
  - {name: repository, url: "http://127.0.0.1:44973"}
  - {name: registry, url: "oci://127.0.0.1:41445", plainHTTP: true}
releases:
  - {name: http, chart: repository/app, version: 1.x}
  - {name: oci, chart: registry/app, version: 1.x}
