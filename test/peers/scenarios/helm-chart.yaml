scenarios:
  - name: a range follows the index
    steps:
      - chart: [&one {name: web, version: 1.0.0, files: {values.yaml: {size: 1}}}, {name: web, version: 2.0.0}]
        apply:
          - &charts {HelmRepository: charts}
          - {HelmChart: web, spec: &web {chart: web, version: 1.x, sourceRef: {kind: HelmRepository, name: charts}}}
      - chart: &next {name: web, version: 1.1.0}

  - name: the default version is the highest stable one
    steps:
      - chart: [*one, {name: web, version: 1.10.0}, {name: web, version: 1.9.0}, {name: web, version: 2.0.0-rc.1}]
        apply:
          - *charts
          - {HelmChart: web, spec: {chart: web, sourceRef: {kind: HelmRepository, name: charts}}}
          - {HelmChart: exact, spec: {<<: *web, version: 2.0.0-rc.1, reconcileStrategy: Revision}}

  - name: a missing chart or version stalls until it is published
    steps:
      - chart: *one
        apply:
          - *charts
          - {HelmChart: web, spec: {<<: *web, version: 1.1.x}}
          - {HelmChart: other, spec: {<<: *web, chart: other}}
          - {HelmChart: invalid, spec: {<<: *web, version: what?}}
      - chart: *next

  - name: the source is missing, and then has no artifact
    steps:
      - chart: *one
        apply: {HelmChart: web, spec: *web}
      - apply: {HelmRepository: charts, spec: {url: <charts>/gone}}
        reconcile: HelmChart/web
      - apply: *charts

  - name: a stale digest in the index stops nothing
    steps:
      - chart: {<<: *one, listed: {digest: "1234567890123456789012345678901234567890123456789012345678901234"}}
        apply: [*charts, {HelmChart: web, spec: *web}]
        differs:
          stale-chart-digest:
            events HelmChart/web error DigestMismatch: sent

  - name: a listed archive is missing, and then no chart
    steps:
      - chart: *one
        apply: [*charts, {HelmChart: web, spec: *web}]
      - chart: {<<: *next, listed: {urls: [gone.tgz]}}
      - serve: {files: {gone.tgz: nonsense}}
        reconcile: HelmChart/web
        differs:
          stale-chart-digest:
            events HelmChart/web error DigestMismatch: sent

  - name: a pulled chart keeps its packed subcharts
    steps:
      - chart: {<<: *one, files: {charts/db-1.0.0.tgz: &db {tarball: {db/Chart.yaml: {apiVersion: v2, name: db, version: 1.0.0}}}}}
        apply: [*charts, {HelmChart: web, spec: *web}]

  - name: values files of a pulled chart
    steps:
      - chart:
          <<: *one
          files:
            values.yaml: {size: 1, image: {name: web, tag: old}}
            prod.yaml: [{image: {tag: new}}, {size: in the second document}]
            charts/db-1.0.0.tgz: *db
        apply:
          - *charts
          - {HelmChart: merged, spec: {<<: *web, valuesFiles: [values.yaml, ./prod.yaml]}}
          - {HelmChart: replaced, spec: {<<: *web, valuesFiles: [prod.yaml]}}
          - {HelmChart: own, spec: {<<: *web, valuesFiles: [./values.yaml]}}

  - name: a missing values file stalls unless it may be missing
    steps:
      - chart: {<<: *one, files: {values.yaml: {size: 1}, prod.yaml: {tier: prod}}}
        apply: [*charts, {HelmChart: web, spec: {<<: *web, valuesFiles: [prod.yaml, gone.yaml]}}]
      - patch: {object: HelmChart/web, with: {spec: {ignoreMissingValuesFiles: true}}}
      - patch: {object: HelmChart/web, with: {spec: {valuesFiles: [gone.yaml]}}}
        differs:
          all-values-files-missing:
            files HelmChart/web web/values.yaml: fe36923e

  - name: a registry serves a range
    steps:
      - ociChart: *one
        apply:
          - &registry {HelmRepository: charts, spec: {type: oci, url: "oci://<registry>", insecure: true}}
          - {HelmChart: web, spec: *web}
      - ociChart: {name: web, version: 1.1.0+build}

  - name: a registry lacks the version
    steps:
      - ociChart: *one
        apply:
          - *registry
          - {HelmChart: range, spec: {<<: *web, version: 1.1.x}}
          - {HelmChart: exact, spec: {<<: *web, version: 1.1.0}}
      - ociChart: *next

  - name: a private registry takes either kind of Secret
    steps:
      - ociChart: {<<: *one, registry: private}
        apply:
          - {Secret: login, stringData: {username: lab, password: <password>}}
          - {Secret: pull, type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: <docker-config>}}
          - {HelmRepository: charts, spec: {<<: &private {type: oci, url: "oci://<registry:private>", insecure: true}, secretRef: {name: login}}}
          - {HelmRepository: pull, spec: {<<: *private, secretRef: {name: pull}}}
          - {HelmChart: web, spec: *web}
          - {HelmChart: pull, spec: {<<: *web, sourceRef: {apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, name: pull}}}

  - name: a suspended chart stays at its version until it is resumed
    steps:
      - chart: *one
        apply: [*charts, {HelmChart: web, spec: *web}]
      - apply: {HelmChart: web, spec: {<<: *web, suspend: true}}
        chart: *next
      - apply: {HelmChart: web, spec: *web}

  - name: a name with capitals, and values files for a chart without values
    steps:
      - chart: [{name: My_Web, version: 1.0.0}, {name: web, version: 1.0.0, files: {prod.yaml: {tier: prod}}}]
        apply:
          - *charts
          - {HelmChart: capitals, spec: {<<: *web, chart: My_Web}}
          - {HelmChart: web, spec: {<<: *web, valuesFiles: [prod.yaml]}}
        differs:
          unusual-charts:
            HelmChart/capitals status.conditions:
              Ready: &pulled {status: "True", reason: ChartPullSucceeded, observedGeneration: 1, message: pulled 'My_Web' chart with version '1.0.0'}
              ArtifactInStorage: *pulled
            HelmChart/capitals status.artifact: {revision: 1.0.0, lastUpdateTime: <time>}
            HelmChart/capitals status.observedChartName: My_Web
            events HelmChart/capitals: {info ChartPullSucceeded revision=1.0.0: sent pulled 'My_Web' chart with version '1.0.0'}
            files HelmChart/capitals: {My_Web/Chart.yaml: "6f65100a"}
            HelmChart/web status.conditions:
              Ready: &packaged {status: "True", reason: ChartPackageSucceeded, observedGeneration: 1, message: packaged 'web' chart with version '1.0.0+1'}
              ArtifactInStorage: *packaged
            HelmChart/web status.artifact: {revision: 1.0.0+1, lastUpdateTime: <time>}
            HelmChart/web status.observedChartName: web
            events HelmChart/web: {info ChartPackageSucceeded revision=1.0.0+1: sent packaged 'web' chart with version '1.0.0+1'}
            files HelmChart/web: {web/Chart.yaml: "1b93aac7", web/prod.yaml: bae4e4a6, web/values.yaml: "762da990"}
