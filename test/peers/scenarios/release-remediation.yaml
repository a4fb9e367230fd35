scenarios:
  - name: a failed install stalls, and new values upgrade it
    steps:
      - webChart: {}
        release: {values: &refused {data: {a key: x}}}
      - release: {values: &good {data: {a: "1"}}}

  - name: a failed install is uninstalled and tried again
    steps:
      - webChart: {}
        release: {install: {remediation: {retries: 1}}, values: *refused}

  - name: the last failed install is uninstalled too, and new values install
    steps:
      - webChart: {}
        release: {install: {remediation: {remediateLastFailure: true}}, values: *refused}
        differs:
          uninstalled-status:
            HelmRelease/web status.history.0.status: uninstalled
            HelmRelease/web status.inventory: null
      - release: {values: *good}
        differs: {uninstalled-status: {}}

  - name: a failed upgrade stalls, and a reset tries it again
    steps:
      - webChart: {}
        release: [{values: *good}, {values: *refused}]
      - reset: HelmRelease/web
      - release: {values: {data: {a: "2"}}}

  - name: a failed upgrade is rolled back, and the old values need no upgrade
    steps:
      - webChart: {}
        release: {values: *good}
      - release: {upgrade: &undone {remediation: {remediateLastFailure: true}}, values: *refused}
      - release: {upgrade: *undone, values: *good}

  - name: a failed version is tried again after each rollback
    steps:
      - webChart: {}
        release: {upgrade: {remediation: {retries: 1, strategy: rollback}}, rollback: {recreate: true}}
      - webChart: {version: 1.1.0, files: {templates/a.yaml: {ConfigMap: bad, <<: *refused}}}
        differs:
          leftovers-are-deleted:
            HelmRelease/web status.inventory.entries.1: {id: <ns>_bad__ConfigMap, v: v1}

  - name: the last failed upgrade stays if the spec says so
    steps:
      - webChart: {}
        release: {values: *good}
      - release: {upgrade: {remediation: {retries: 1, remediateLastFailure: false}}, values: *refused}

  - name: a failed upgrade is uninstalled and installed again
    steps:
      - webChart: 
          files:
            templates/a.yaml: {ConfigMap: hook, metadata: {annotations: {helm.sh/hook: pre-upgrade}}, <<: *refused}
        release: {}
      - release: {upgrade: {remediation: {retries: 1, strategy: uninstall}}, values: *good}

  - name: there is no revision to roll back to
    steps:
      - webChart: {}
        release: {values: *refused}
      - release: {upgrade: *undone, values: {data: {another key: x}}}

  - name: a forced request tries a stalled release once more
    steps:
      - webChart: {}
        release: {values: *refused}
      - force: HelmRelease/web

  - name: RetryOnFailure waits, and undoes nothing
    steps:
      - webChart: {}
        release: {install: &retried {strategy: {name: RetryOnFailure, retryInterval: 1h}}, values: *refused}
      - release: {upgrade: *retried, values: *good}
      - release: {upgrade: *retried, values: *refused}

  - name: a failed upgrade deletes its new objects with cleanupOnFail
    steps:
      - webChart: {}
        release: {upgrade: {cleanupOnFail: true, timeout: 2s}}
      - webChart: &stuck
          version: 1.1.0
          files:
            templates/a.yaml:
              Deployment: web
              spec: {template: {spec: {containers: [{name: web, image: "app:pending"}]}}}

  - name: a rollback whose hook fails is reported
    steps:
      - webChart: &rollbackHook
          files:
            templates/a.yaml: {ConfigMap: hook, metadata: {annotations: {helm.sh/hook: post-rollback}}, <<: *refused}
        release: {values: *good}
      - release: {upgrade: *undone, values: *refused}
        differs:
          failed-rollback-is-unlocked:
            HelmRelease/web status.conditions.Released.reason: PendingRelease
            HelmRelease/web status.conditions.Released.message: ""
            HelmRelease/web status.history.0.status: failed
            release/web.v3 labels.status: failed
            events HelmRelease/web info PendingRelease app-version=app-1.0.0 revision=1.0.0: sent

  - name: a rollback without hooks replaces objects on the client
    steps:
      - webChart: *rollbackHook
        release: {values: *good}
      - patch: {object: ConfigMap/web, manager: editor, with: {data: {own: x}}}
        release:
          upgrade: *undone
          rollback: {disableHooks: true, force: true, serverSideApply: disabled}
          values: *refused

  - name: a rollback waits for its workload until its timeout
    steps:
      - webChart: *stuck
        release: {install: {disableWait: true}}
      - release: {upgrade: *undone, rollback: {timeout: 2s, cleanupOnFail: true}, values: *refused}

  - name: a rollback need not wait for workloads or Jobs
    steps:
      - webChart:
          files:
            templates/a.yaml:
              Job: "{{ .Release.Name }}"
              spec: {template: {spec: {containers: [{name: seed, image: "app:pending"}]}}}
        release: [{install: {disableWait: true}}, {name: jobs, install: {disableWait: true}}]
      - release:
          - {upgrade: *undone, rollback: {disableWait: true}, values: *refused}
          - {name: jobs, upgrade: *undone, rollback: {disableWaitForJobs: true}, values: *refused}

  - name: a failed install had taken an object over
    steps:
      - webChart: {files: {templates/a.yaml: {ConfigMap: theirs}}}
        applyAs: {manager: editor, object: {ConfigMap: theirs, data: {own: x}}}
        release: {install: {remediation: {remediateLastFailure: true}}, values: *refused}
        differs:
          remediation-keeps-adopted:
            ConfigMap/theirs:
              annotations: {meta.helm.sh/release-name: web, meta.helm.sh/release-namespace: <ns>}
              labels:
                app.kubernetes.io/managed-by: Helm
                helm.toolkit.fluxcd.io/name: web
                helm.toolkit.fluxcd.io/namespace: <ns>
              data: {own: x}
              managers:
                editor Apply: data.own
                helm-controller Apply: >-
                  metadata.annotations.meta.helm.sh/release-name
                  metadata.annotations.meta.helm.sh/release-namespace
                  metadata.labels.app.kubernetes.io/managed-by metadata.labels.helm.toolkit.fluxcd.io/name
                  metadata.labels.helm.toolkit.fluxcd.io/namespace
            HelmRelease/web status.conditions.Pruned: {status: "False", reason: PruneDelayed, message: "", observedGeneration: 1}
            events HelmRelease/web info PruneDelayed: sent
          uninstalled-status:
            HelmRelease/web status.history.0.status: uninstalled
            HelmRelease/web status.inventory.entries.1: null

  - name: a failed revision had made an object
    steps:
      - webChart: {}
        release: {}
      - webChart: {version: 1.1.0, files: {templates/a.yaml: [{Secret: stray}, {ConfigMap: bad, <<: *refused}]}}
      - webChart: {version: 1.2.0}
        differs:
          leftovers-are-deleted:
            Secret/stray: null
            events HelmRelease/web info Progressing: sent Secret/<ns>/stray deleted
