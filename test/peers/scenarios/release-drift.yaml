scenarios:
  - name: drift is left alone by default
    steps:
      - webChart: {}
        release: {values: &values {data: {a: "1", free: "1"}}}
      - patch: &edit {object: ConfigMap/web, manager: editor, with: {data: {a: "2", free: "2"}}}
        reconcile: HelmRelease/web

  - name: drift is reported, until it is undone
    steps:
      - webChart: {}
        release: {driftDetection: {mode: warn}, values: *values}
      - patch: *edit
        reconcile: HelmRelease/web
      - patch: {<<: *edit, with: *values}
        reconcile: HelmRelease/web

  - name: a changed field is corrected, but not an ignored one
    steps:
      - webChart: {}
        release: {driftDetection: {mode: enabled, ignore: [{paths: [/data/free]}]}, values: *values}
      - patch: *edit
        reconcile: HelmRelease/web
        differs:
          drift-is-applied:
            ConfigMap/web managers.helm-controller Update: null
            ConfigMap/web managers.helm-controller Apply: >-
              data.a data.free metadata.annotations.meta.helm.sh/release-name
              metadata.annotations.meta.helm.sh/release-namespace
              metadata.labels.app.kubernetes.io/managed-by metadata.labels.helm.toolkit.fluxcd.io/name
              metadata.labels.helm.toolkit.fluxcd.io/namespace

  - name: a deleted object is created again, and detection is turned off
    steps:
      - webChart: {}
        release: {driftDetection: {mode: enabled}}
      - delete: ConfigMap/web
        reconcile: HelmRelease/web
        differs:
          drift-is-applied:
            ConfigMap/web managers.helm-controller Update: null
            ConfigMap/web managers.helm-controller Apply: >-
              metadata.annotations.meta.helm.sh/release-name
              metadata.annotations.meta.helm.sh/release-namespace
              metadata.labels.app.kubernetes.io/managed-by metadata.labels.helm.toolkit.fluxcd.io/name
              metadata.labels.helm.toolkit.fluxcd.io/namespace
      - release: {driftDetection: {mode: disabled}}
        differs: {drifted-is-removed: {HelmRelease/web status.conditions.Drifted: null}}

  - name: a rule's target and an object's annotation exempt it
    steps:
      - webChart:
          files:
            templates/a.yaml:
              - {Deployment: web, metadata: {labels: {tier: front}, annotations: {scaled: "yes"}}, spec: {replicas: 0, minReadySeconds: 1}}
              - {ConfigMap: free, metadata: {annotations: {helm.toolkit.fluxcd.io/driftDetection: disabled}}, <<: *values}
        release:
          driftDetection:
            mode: enabled
            ignore:
              - paths: [/spec/minReadySeconds]
                target:
                  group: apps
                  version: v1
                  kind: Deployment
                  name: w.*
                  namespace: <ns>
                  labelSelector: tier=front
                  annotationSelector: scaled=yes
      - patch:
          - {object: Deployment/web, manager: editor, with: {spec: {minReadySeconds: 2}}}
          - {<<: *edit, object: ConfigMap/free}
        reconcile: HelmRelease/web

  - name: a field that someone added is no drift
    steps:
      - webChart: {}
        release: {driftDetection: {mode: enabled}, values: *values}
      - patch: {object: ConfigMap/web, manager: kubectl-edit, with: {data: {own: x}}}
        reconcile: HelmRelease/web

  - name: drift happens between two intervals
    steps:
      - webChart: {}
        release: {driftDetection: {mode: warn}, values: *values}
      - patch: *edit
        differs:
          helm-reacts-at-once:
            HelmRelease/web status.conditions.Drifted:
              status: "True"
              reason: DriftDetected
              message: Cluster state of release <ns>/web.v1 has drifted from the desired state
              observedGeneration: 1
            events HelmRelease/web error DriftDetected: sent Cluster state of release <ns>/web.v1 has drifted from the desired state
