scenarios:
  - name: only a new version makes a new artifact
    steps:
      - commit: &files
          web/Chart.yaml: &meta {apiVersion: v2, name: web, version: 1.0.0}
          web/values.yaml: {size: 1}
          web/templates/a.yaml: "# one"
        apply:
          - &fleet {GitRepository: fleet}
          - &chart {HelmChart: web, spec: &web {chart: ./web, version: 9.x, sourceRef: {kind: GitRepository, name: fleet}}}
      - commit: {web/templates/a.yaml: "# two"}
      - commit: {web/Chart.yaml: {<<: *meta, version: 1.1.0}}

  - name: under Revision each commit makes one
    steps:
      - commit: {<<: *files, web/Chart.yaml: {<<: *meta, version: v1.0.0-rc.1+own}}
        apply: [*fleet, {HelmChart: web, spec: {<<: *web, reconcileStrategy: Revision}}]
      - commit: {README.md: new}

  - name: the chart's folder is removed, and comes back
    steps:
      - commit: {<<: *files, README.md: x}
        apply: [*fleet, *chart]
      - commit: {web: null}
      - commit: *files

  - name: folders that hold no valid chart
    steps:
      - commit:
          none/values.yaml: {size: 1}
          version/Chart.yaml: {<<: *meta, version: next}
          values/Chart.yaml: *meta
          values/values.yaml: "not: [yaml"
        apply:
          - *fleet
          - {HelmChart: none, spec: {<<: *web, chart: none}}
          - {HelmChart: version, spec: {<<: *web, chart: version}}
          - {HelmChart: values, spec: {<<: *web, chart: values}}

  - name: a packaged chart in Git
    steps:
      - commit: {web.tgz: {tarball: *files}}
        apply:
          - *fleet
          - {HelmChart: web, spec: {<<: *web, chart: web.tgz}}
          - {HelmChart: revision, spec: {<<: *web, chart: web.tgz, reconcileStrategy: Revision}}

  - name: helmignore leaves files out
    steps:
      - commit:
          <<: *files
          web/.helmignore: "# drafts\n*.md\nci/\n/top.txt\ntemplates/draft*\n"
          web/README.md: x
          web/ci/a.yaml: x
          web/top.txt: x
          web/files/top.txt: x
          web/templates/draft.yaml: x
          web/templates/.hidden: x
        apply: [*fleet, *chart]

  - name: values files come from the source's root
    steps:
      - commit: {<<: *files, prod.yaml: {tier: prod}}
        apply:
          - *fleet
          - {HelmChart: web, spec: {<<: *web, valuesFiles: &values [web/values.yaml, prod.yaml]}}
          - {HelmChart: revision, spec: {<<: *web, valuesFiles: *values, reconcileStrategy: Revision}}
      - reconcile: HelmChart/revision
      - commit: {prod.yaml: "not: [yaml"}

  - name: local and remote dependencies are added
    steps:
      - chart: &db [{name: db, version: 1.0.0}, {name: db, version: 1.5.0}]
        commit:
          web/Chart.yaml:
            <<: *meta
            dependencies:
              - &remote {name: db, version: 1.x, repository: <charts>}
              - &local {name: cache, version: "*", repository: "file://../cache"}
          cache/Chart.yaml: &cache {apiVersion: v2, name: cache, version: 0.1.0}
        apply: [*fleet, *chart]

  - name: the lock file pins a dependency, even outside its range
    steps:
      - chart: *db
        commit:
          web/Chart.yaml: {<<: *meta, dependencies: [{<<: *remote, version: 1.5.x}]}
          web/Chart.lock: |
            dependencies:
            - name: db
              repository: <charts>
              version: 1.0.0
            digest: none
            generated: "2020-01-01T00:00:00Z"
        apply: [*fleet, *chart]

  - name: a dependency uses the Secret of its HelmRepository
    steps:
      - chart: {name: db, version: 1.0.0, repository: private}
        commit: {web/Chart.yaml: {<<: *meta, dependencies: [{<<: *remote, repository: <charts:private>/}]}}
        apply: [*fleet, *chart]
      - apply:
          - {Secret: login, stringData: {username: lab, password: <password>}}
          - {HelmRepository: charts, spec: {url: <charts:private>, secretRef: {name: login}}}
        reconcile: HelmChart/web

  - name: a missing local dependency fails until it is committed
    steps:
      - commit: {web/Chart.yaml: {<<: *meta, dependencies: [*local]}}
        apply: [*fleet, *chart]
      - commit: {cache/Chart.yaml: *cache}

  - name: a dependency has an alias
    steps:
      - commit: {web/Chart.yaml: {<<: *meta, dependencies: [{<<: *local, alias: store}]}, cache/Chart.yaml: *cache}
        apply: [*fleet, *chart]
        differs:
          aliased-dependency:
            files HelmChart/web web/charts/store/Chart.yaml: null
            files HelmChart/web web/charts/cache/Chart.yaml: "31e8d913"

  - name: a local dependency has dependencies of its own
    steps:
      - commit:
          web/Chart.yaml: {<<: *meta, dependencies: [*local]}
          cache/Chart.yaml: {<<: *cache, dependencies: [{name: common, version: "*", repository: "file://../common"}]}
          common/Chart.yaml: {apiVersion: v2, name: common, version: 0.1.0}
        apply: [*fleet, *chart]
        differs:
          nested-dependencies: {files HelmChart/web web/charts/cache/charts/common/Chart.yaml: cf7d3cca}

  - name: a dependency has no version, or is missing from the lock file
    steps:
      - commit:
          cache/Chart.yaml: *cache
          web/Chart.yaml: {<<: *meta, dependencies: [{name: cache, repository: "file://../cache"}]}
          locked/Chart.yaml: {<<: *meta, dependencies: [*local]}
          locked/Chart.lock: "dependencies: []\ndigest: none\ngenerated: \"2020-01-01T00:00:00Z\"\n"
        apply: [*fleet, *chart, {HelmChart: locked, spec: {<<: *web, chart: locked}}]
        differs:
          incomplete-dependencies:
            files HelmChart/locked web/charts/cache/Chart.yaml: &subchart "31e8d913"
            events HelmChart/locked info ResolvedDependencies: &resolved stored resolved 1 chart dependencies
            HelmChart/web status.conditions:
              Ready: &packaged {status: "True", reason: ChartPackageSucceeded, observedGeneration: 1, message: packaged 'web' chart with version '1.0.0'}
              ArtifactInStorage: *packaged
            HelmChart/web status.artifact: {revision: 1.0.0, lastUpdateTime: <time>}
            HelmChart/web status.observedChartName: web
            HelmChart/web status.observedGeneration: 1
            events HelmChart/web:
              info ChartPackageSucceeded revision=1.0.0: sent packaged 'web' chart with version '1.0.0'
              info ResolvedDependencies: *resolved
            files HelmChart/web: {web/Chart.yaml: "5e6260d1", web/charts/cache/Chart.yaml: *subchart}

  - name: a dependency's repository is an alias
    steps:
      - commit:
          web/Chart.yaml: {<<: *meta, dependencies: [{name: cache, version: 1.0.0, repository: "@stable"}]}
          other/Chart.yaml: {<<: *meta, dependencies: [{name: cache, version: 1.0.0, repository: "alias:stable"}]}
        apply: [*fleet, *chart, {HelmChart: other, spec: {<<: *web, chart: other}}]
