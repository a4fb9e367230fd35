scenarios:
  - name: objects that are created suspended get a finalizer and nothing else
    steps:
      - apply:
          - {GitRepository: app, spec: {suspend: true}}
          - {OCIRepository: app, spec: {suspend: true}}
          - {HelmRepository: app, spec: {suspend: true}}
          - {HelmChart: app, spec: {suspend: true, chart: app, sourceRef: {kind: HelmRepository, name: app}}}
          - {Kustomization: app, spec: {suspend: true}}
          - {HelmRelease: app, spec: {suspend: true, chartRef: {kind: HelmChart, name: app}}}
          - {ImageRepository: app, spec: {suspend: true}}
          - {ImagePolicy: app, spec: {suspend: true}}
          - {ImageUpdateAutomation: app, spec: {suspend: true}}
          - {Receiver: app, spec: {suspend: true, type: generic, secretRef: {name: token}, resources: [{kind: GitRepository, name: app}]}}
      - reconcile: &all
          [GitRepository/app, Kustomization/app, HelmRelease/app, ImageRepository/app, ImagePolicy/app, ImageUpdateAutomation/app, Receiver/app]

  - name: objects that are Ready stay so when they are suspended
    steps:
      - commit:
          app/settings.yaml: {ConfigMap: settings}
          chart/Chart.yaml: {apiVersion: v2, name: app, version: 1.0.0}
        image: {name: app, tags: [1.0.0]}
        apply:
          - {Secret: token, stringData: {token: not-a-real-token}}
          - {GitRepository: app}
          - {HelmChart: app, spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: app}}}
          - {Kustomization: app, spec: {path: ./app}}
          - {HelmRelease: app, spec: {chartRef: {kind: HelmChart, name: app}}}
          - {ImageRepository: app}
          - {ImagePolicy: app}
          - {ImageUpdateAutomation: app}
          - {Receiver: app, spec: {type: generic, secretRef: {name: token}, resources: [{kind: GitRepository, name: app}]}}
      - patch: &suspend-all
          - {object: Receiver/app, with: &suspend {spec: {suspend: true}}}
          - {object: ImageUpdateAutomation/app, with: *suspend}
          - {object: ImagePolicy/app, with: *suspend}
          - {object: ImageRepository/app, with: *suspend}
          - {object: HelmRelease/app, with: *suspend}
          - {object: Kustomization/app, with: *suspend}
          - {object: GitRepository/app, with: *suspend}
      - reconcile: *all

  - name: objects that have failed keep their failure when they are suspended
    steps:
      - apply:
          - {GitRepository: app, spec: {secretRef: {name: missing}}}
          - {Kustomization: app, spec: {sourceRef: {name: missing}}}
          - {HelmRelease: app, spec: {chartRef: {kind: HelmChart, name: missing}}}
          - {ImageRepository: app, spec: {secretRef: {name: missing}}}
          - {ImagePolicy: app, spec: {imageRepositoryRef: {name: missing}}}
          - {ImageUpdateAutomation: app, spec: {sourceRef: {name: missing}}}
          - {Receiver: app, spec: {type: generic, secretRef: {name: missing}, resources: [{kind: GitRepository, name: app}]}}
        differs:
          receiver-token-event:
            events Receiver/app error Failed: null
            events Receiver/app error TokenNotFound: stored
      - patch: *suspend-all
