scenarios:
  - name: delete hooks run unless they are disabled, and a marked object stays
    steps:
      - webChart:
          files:
            templates/a.yaml:
              - {ConfigMap: "{{ .Release.Name }}-hook", metadata: {annotations: {helm.sh/hook: pre-delete}}}
              - {Secret: "{{ .Release.Name }}-kept", metadata: {annotations: {helm.sh/resource-policy: keep}}}
        release: [{}, {name: bare, uninstall: {disableHooks: true}}]
      - delete: [HelmRelease/web, HelmRelease/bare]

  - name: the history is kept, and replace installs over it
    steps:
      - webChart: {}
        release: {uninstall: {keepHistory: true}}
      - delete: HelmRelease/web
      - release: {install: {replace: true}}

  - name: a HelmRelease installs over the history that it kept
    steps:
      - webChart: {}
        release: {uninstall: {keepHistory: true}}
      - delete: HelmRelease/web
      - release: {}
        differs:
          installs-over-own-history:
            HelmRelease/web status.conditions:
              Ready: &installed
                status: "True"
                reason: InstallSucceeded
                message: Helm install succeeded for release <ns>/web.v2 with chart web@1.0.0
                observedGeneration: 1
              Released: *installed
            HelmRelease/web status.history.0:
              apiVersion: v2
              name: web
              namespace: <ns>
              version: 2
              status: deployed
              action: install
              chartName: web
              chartVersion: 1.0.0
              appVersion: app-1.0.0
              configDigest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
              firstDeployed: <time>
              lastDeployed: <time>
            HelmRelease/web status.observedGeneration: 1
            HelmRelease/web status.inventory.entries.0: {id: <ns>_web__ConfigMap, v: v1}
            events HelmRelease/web error InstallFailed app-version=app-1.0.0 revision=1.0.0: null
            events HelmRelease/web info InstallSucceeded app-version=app-1.0.0 revision=1.0.0: "sent Helm install succeeded for release <ns>/web.v1 with chart web@1.0.0|\
              Helm install succeeded for release <ns>/web.v2 with chart web@1.0.0"
            ConfigMap/web:
              annotations: {meta.helm.sh/release-name: web, meta.helm.sh/release-namespace: <ns>}
              labels:
                app.kubernetes.io/managed-by: Helm
                helm.toolkit.fluxcd.io/name: web
                helm.toolkit.fluxcd.io/namespace: <ns>
              timesCreated: 2
              managers:
                helm-controller Apply: >-
                  data metadata.annotations.meta.helm.sh/release-name
                  metadata.annotations.meta.helm.sh/release-namespace
                  metadata.labels.app.kubernetes.io/managed-by metadata.labels.helm.toolkit.fluxcd.io/name
                  metadata.labels.helm.toolkit.fluxcd.io/namespace
            release/web.v1 labels.status: superseded
            release/web.v2:
              labels: {name: web, owner: helm, status: deployed, version: "2"}
              namespace: <ns>
              chart: web@1.0.0
              applyMethod: ssa
              message: ""
              manifest: {ConfigMap/web: "345e42e9"}

  - name: dependents are orphaned
    steps:
      - webChart: {files: {templates/a.yaml: {Job: seed}}}
        release: {uninstall: {deletionPropagation: orphan}}
      - delete: HelmRelease/web

  - name: an object with a finalizer isn't awaited with disableWait
    steps:
      - webChart: {files: {templates/a.yaml: {ConfigMap: held, metadata: {finalizers: [lab.test/hold]}}}}
        release: {uninstall: {disableWait: true}}
      - delete: HelmRelease/web
        differs: {leftovers-are-deleted: {events HelmRelease/web info Progressing: sent ConfigMap/<ns>/held deleted}}

  - name: a hook that times out blocks the deletion until hooks are disabled
    steps:
      - webChart:
          files:
            templates/a.yaml:
              Job: backup
              metadata: {annotations: {helm.sh/hook: pre-delete, helm.sh/hook-delete-policy: hook-succeeded}}
              spec: {template: {spec: {containers: [{name: backup, image: "app:pending"}]}}}
        release: {uninstall: {timeout: 2s}}
      - delete: HelmRelease/web
        differs:
          blocked-uninstall:
            HelmRelease/web status.conditions.Reconciling:
              status: "True"
              reason: ProgressingWithRetry
              message: "Helm uninstall failed for release <ns>/web.v1 with chart web@1.0.0|timeout waiting for: ["
              observedGeneration: 2
            HelmRelease/web status.conditions.Released:
              status: "True"
              reason: InstallSucceeded
              message: Helm install succeeded for release <ns>/web.v1 with chart web@1.0.0
              observedGeneration: 1
            HelmRelease/web status.history.0.status: deployed
            HelmRelease/web status.history.0.action: install
            HelmRelease/web status.history.0.deleted: null
      - patch: {object: HelmRelease/web, with: {spec: {uninstall: {disableHooks: true, timeout: 5m}}}}
        differs: {blocked-uninstall: {}}

  - name: a release whose records are gone is deleted
    steps:
      - webChart: {}
        release: {}
      - delete: [Secret/sh.helm.release.v1.web.v1, HelmRelease/web]
        differs:
          leftovers-are-deleted:
            ConfigMap/web: null
            events HelmRelease/web info Progressing: sent ConfigMap/<ns>/web deleted
            events HelmRelease/web info UninstallSucceeded app-version=app-1.0.0 revision=1.0.0: sent Helm uninstall succeeded for release <ns>/web.v1 with chart web@1.0.0

  - name: another release has the same object
    steps:
      - webChart: {files: {templates/a.yaml: {ConfigMap: shared}}}
        release: [{name: other}, {}]
      - delete: HelmRelease/web
        differs:
          shared-object-is-kept:
            ConfigMap/shared:
              annotations: {meta.helm.sh/release-name: web, meta.helm.sh/release-namespace: <ns>}
              labels:
                app.kubernetes.io/managed-by: Helm
                helm.toolkit.fluxcd.io/name: web
                helm.toolkit.fluxcd.io/namespace: <ns>
              managers:
                helm-controller Apply: >-
                  metadata.annotations.meta.helm.sh/release-name
                  metadata.annotations.meta.helm.sh/release-namespace
                  metadata.labels.app.kubernetes.io/managed-by metadata.labels.helm.toolkit.fluxcd.io/name
                  metadata.labels.helm.toolkit.fluxcd.io/namespace
            events HelmRelease/web info PruneSkipped: sent

  - name: a HelmRelease is renamed, and keeps its release name
    steps:
      - webChart: {}
        release: {}
      - release: {name: shop, releaseName: web}
        delete: HelmRelease/web
        differs:
          rename-keeps-release:
            HelmRelease/shop status.conditions:
              Ready: &adopted
                status: "True"
                reason: InstallSucceeded
                message: Helm install succeeded for release <ns>/web.v1 with chart web@1.0.0
                observedGeneration: 1
              Released: *adopted
            HelmRelease/shop status.history.0.version: 1
            HelmRelease/shop status.history.0.action: null
            HelmRelease/shop status.lastAttemptedReleaseAction: null
            events HelmRelease/shop info ReleaseAdopted app-version=app-1.0.0 revision=1.0.0: sent
            events HelmRelease/shop info UpgradeSucceeded app-version=app-1.0.0 revision=1.0.0: null
            HelmRelease/web: null
            HelmChart/<ns>-web: null
            files HelmChart/<ns>-web: null
            events HelmRelease/shop error ReleaseConflict: sent
            events HelmRelease/web error UninstallFailed app-version=app-1.0.0 revision=1.0.0: null
            events HelmRelease/web info UninstallSkipped: sent
            events HelmRelease/web info HelmChartDeleted: stored deleted HelmChart '<ns>/<ns>-web'
            ConfigMap/web:
              annotations: {meta.helm.sh/release-name: web, meta.helm.sh/release-namespace: <ns>}
              labels:
                app.kubernetes.io/managed-by: Helm
                helm.toolkit.fluxcd.io/name: shop
                helm.toolkit.fluxcd.io/namespace: <ns>
              managers:
                helm-controller Update: metadata.labels.helm.toolkit.fluxcd.io/name
                helm-controller Apply: >-
                  data metadata.annotations.meta.helm.sh/release-name
                  metadata.annotations.meta.helm.sh/release-namespace
                  metadata.labels.app.kubernetes.io/managed-by
                  metadata.labels.helm.toolkit.fluxcd.io/namespace
            release/web.v1:
              labels: {name: web, owner: helm, status: deployed, version: "1"}
              namespace: <ns>
              chart: web@1.0.0
              applyMethod: ssa
              message: ""
              manifest: {ConfigMap/web: "345e42e9"}
