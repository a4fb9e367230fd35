scenarios:
  - name: an artifact is stored once it is signed
    steps:
      - artifact: &one {name: app, tags: [latest], layers: [{files: {a.yaml: one}}]}
        apply:
          - &key {Secret: signers, stringData: {cosign.pub: <cosign-key>}}
          - &app {OCIRepository: app, spec: {verify: &verify {provider: cosign, secretRef: {name: signers}}}}
      - cosign: &latest {name: app, tag: latest}
      - artifact: {name: app, tags: [latest], layers: [{files: {a.yaml: two}}]}
      - cosign: *latest
      - apply: {OCIRepository: app}

  - name: the key is missing, another's or no key
    steps:
      - artifact: *one
        cosign: *latest
        apply:
          - {Secret: other, stringData: {cosign.pub: "<cosign-key:other>"}}
          - {Secret: broken, stringData: {cosign.pub: nonsense}}
          - *app
          - {OCIRepository: other, spec: {url: &url "oci://<registry>/app", verify: {secretRef: {name: other}}}}
          - {OCIRepository: broken, spec: {url: *url, verify: {secretRef: {name: broken}}}}

  - name: a chart is stored once it is signed
    steps:
      - ociChart: &web {name: web, version: 1.0.0}
        apply:
          - &charts {HelmRepository: charts, spec: {type: oci, url: "oci://<registry>", insecure: true}}
          - &chart {HelmChart: web, spec: {chart: web, sourceRef: {kind: HelmRepository, name: charts}, verify: *verify}}
        differs:
          unreadable-chart-keys: {HelmChart/web status.conditions.FetchFailed: null}
      - apply: *key
        reconcile: HelmChart/web
        differs: {unreadable-chart-keys: {}}
      - cosign: &signed {name: web, tag: 1.0.0}
      - ociChart: {name: web, version: 1.1.0}

  - name: a chart in an index can't be verified
    steps:
      - chart: *web
        apply: [{HelmRepository: charts}, *key, *chart]

  - name: a release's chart is verified
    steps:
      - ociChart: *web
        cosign: *signed
        apply:
          - *charts
          - *key
          - {HelmRelease: web, spec: {chart: {spec: {chart: web, sourceRef: {kind: HelmRepository, name: charts}, verify: *verify}}}}
