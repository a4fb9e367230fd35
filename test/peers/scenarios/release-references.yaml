scenarios:
  - name: the chart template becomes a HelmChart, and follows changes
    steps:
      - webChart: [{files: {values.yaml: {data: {a: default}}, prod.yaml: {data: {a: prod}}}}]
        release:
          chart:
            metadata: {labels: {team: shop}, annotations: {note: one}}
            spec: &template
              chart: web
              version: 1.x
              interval: 90m
              reconcileStrategy: ChartVersion
              valuesFiles: [prod.yaml, missing.yaml]
              ignoreMissingValuesFiles: true
              sourceRef: {apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, name: charts}
      - release: {chart: {metadata: {labels: {team: web}}, spec: *template}}

  - name: the source moves to another namespace
    steps:
      - webChart: {}
        apply: [{Namespace: <ns>-charts}, {HelmRepository: charts, metadata: {namespace: <ns>-charts}}]
        release: {}
      - release: {of: {sourceRef: {kind: HelmRepository, name: charts, namespace: <ns>-charts}}}

  - name: a release waits for a missing repository
    steps:
      - webChart: {}
        apply: {HelmRelease: web, spec: {chart: {spec: {chart: web, sourceRef: {kind: HelmRepository, name: charts}}}}}
      - apply: {HelmRepository: charts}

  - name: a version that doesn't exist leaves the release installed, but not ready
    steps:
      - webChart: {}
        release: {}
      - release: {of: {version: 2.x}}
      - webChart: {version: 2.0.0}

  - name: the chart's folder is removed from Git, and comes back
    steps:
      - commit: &folder
          web/Chart.yaml: {apiVersion: v2, name: web, version: 1.0.0}
          web/templates/a.yaml: {ConfigMap: web}
          README.md: charts
        apply:
          - {GitRepository: fleet}
          - HelmRelease: web
            spec: {chart: {spec: {chart: ./web, sourceRef: {kind: GitRepository, name: fleet}}}}
      - commit: {web/Chart.yaml: null, web/templates/a.yaml: null}
        reconcile: [GitRepository/fleet, HelmChart/<ns>-web, HelmRelease/web]
      - commit: *folder

  - name: a chartRef to a HelmChart replaces the generated one
    steps:
      - webChart: {}
        release: {}
      - apply:
          - {HelmChart: shared, spec: {chart: web, sourceRef: {kind: HelmRepository, name: charts}}}
          - HelmRelease: web
            spec: {chartRef: {apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmChart, name: shared, namespace: <ns>}}

  - name: a chartRef waits for its OCIRepository, and upgrades when the tag is pushed again
    steps:
      - ociChart: {name: web, version: 1.0.0, files: {templates/a.yaml: {ConfigMap: web, data: {a: one}}}}
        apply: &oci {HelmRelease: web, spec: {chartRef: {kind: OCIRepository, name: web}}}
      - apply: &ociRepository
          OCIRepository: web
          spec:
            ref: {tag: 1.0.0}
            layerSelector: {mediaType: application/vnd.cncf.helm.chart.content.v1.tar+gzip, operation: copy}
      - ociChart: {name: web, version: 1.0.0, files: {templates/a.yaml: {ConfigMap: web, data: {a: two}}}}

  - name: a chart from an OCIRepository is rolled back
    steps:
      - ociChart: {name: web, version: 1.0.0, files: {templates/a.yaml: {ConfigMap: web}}}
        apply:
          - *ociRepository
          - HelmRelease: web
            spec: {chartRef: {kind: OCIRepository, name: web}, upgrade: {remediation: {remediateLastFailure: true}}}
      - ociChart: {name: web, version: 1.0.0, files: {templates/a.yaml: {ConfigMap: web, data: {a key: x}}}}
        differs: {history-provenance: {HelmRelease/web status.history.0.ociDigest: "sha256:<digest-1>"}}

  - name: a tag names another version than the chart's
    steps:
      - ociChart: {name: web, version: 2.0.0, tag: 1.0.0}
        apply: [*ociRepository, *oci]
        differs: {every-failure-alerts: {events HelmRelease/web error ChartMutateError: sent}}

  - name: an artifact is no chart
    steps:
      - artifact: {name: web, tags: [latest], layers: [{files: {web/README.md: nothing}}]}
        apply: [{OCIRepository: web}, *oci]

  - name: a chartRef names an ExternalArtifact
    steps:
      - commit: *folder
        apply:
          - {GitRepository: fleet}
          - ArtifactGenerator: charts
            spec:
              sources: [{alias: fleet, kind: GitRepository, name: fleet}]
              artifacts: [{name: web, revision: "@fleet", copy: [{from: "@fleet/web/**", to: "@artifact/web/"}]}]
          - {HelmRelease: web, spec: {chartRef: {kind: ExternalArtifact, name: web}}}

  - name: a release waits for a dependency that is missing, then failed, then ready
    steps:
      - webChart: {}
        release: {dependsOn: [{name: db, namespace: <ns>}]}
      - release: {name: db, values: {data: {a key: x}}}
      - release: {name: db}

  - name: an expression decides whether a dependency is ready
    steps:
      - webChart: {}
        release:
          - {name: db, values: {wave: 1}}
          - {dependsOn: [{name: db, readyExpr: dep.spec.values.wave == self.spec.values.wave}], values: {wave: 2}}
      - release: {name: db, suspend: true, values: {wave: 2}}

  - name: an invalid readyExpr stalls the release
    steps:
      - webChart: {}
        release: [{name: db}, {dependsOn: [{name: db, readyExpr: "dep.spec =="}]}]
        differs:
          invalid-release-fetches-nothing:
            HelmChart/<ns>-web: null
            files HelmChart/<ns>-web: null
            events HelmChart/<ns>-web: null
            HelmRelease/web status.helmChart: null
            events HelmRelease/web info HelmChartCreated: null

  - name: a service account needs its rights
    steps:
      - webChart: {}
        apply: {ServiceAccount: team}
        release: {serviceAccountName: team}
        differs: {every-failure-alerts: {events HelmRelease/web error StateError: sent}}
      - apply:
          RoleBinding: team
          roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}
          subjects: [{kind: ServiceAccount, name: team, namespace: <ns>}]
        reconcile: HelmRelease/web
      - delete: [ServiceAccount/team, HelmRelease/web]
        differs: {left-behind-is-reported: {events HelmRelease/web error PruneFailed: sent}}

  - name: a kubeconfig is missing, and then names the cluster
    steps:
      - webChart: {}
        release: {kubeConfig: {secretRef: {name: remote, key: config}}}
        differs: {every-failure-alerts: {events HelmRelease/web error RESTClientError: sent}}
      - apply: {Secret: remote, stringData: {config: <kubeconfig>}}
        reconcile: HelmRelease/web
