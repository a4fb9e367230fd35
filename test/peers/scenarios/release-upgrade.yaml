scenarios:
  - name: a new version adds and removes objects, but keeps one that is marked
    steps:
      - webChart:
          files:
            templates/a.yaml:
              - {ConfigMap: old}
              - {ConfigMap: kept, metadata: {annotations: {helm.sh/resource-policy: keep}}}
        release: {of: {version: 1.x}}
      - webChart: {version: 1.1.0, files: {templates/a.yaml: {Secret: new}}}

  - name: a request or a new interval upgrades nothing, but a forced request does
    steps:
      - webChart: {}
        release: {}
      - release: {interval: 2h}
        reconcile: HelmRelease/web
      - force: HelmRelease/web

  - name: maxHistory limits the records
    steps:
      - webChart: {}
        release: [{maxHistory: 2}, {maxHistory: 2, values: {a: 1}}, {maxHistory: 2, values: {a: 2}}]

  - name: upgrade hooks run unless they are disabled
    steps:
      - webChart:
          files:
            templates/a.yaml:
              ConfigMap: "hook-{{ .Release.Revision }}"
              metadata: {annotations: {helm.sh/hook: pre-upgrade}}
        release: {}
      - release: {values: {a: 1}}
      - release: {values: {a: 2}, upgrade: {disableHooks: true}}

  - name: force replaces an object that is applied on the client
    steps:
      - webChart: {}
        release: {values: {data: {a: "1"}}}
      - patch: {object: ConfigMap/web, manager: editor, with: {data: {own: x}}}
        release: {upgrade: {force: true, serverSideApply: disabled}, values: {data: {a: "2"}}}

  - name: preserveValues keeps the values that a later spec sets too
    steps:
      - webChart: {}
        release: {values: {data: {a: "1"}}}
      - release: {upgrade: {preserveValues: true}, values: {data: {a: "2", b: "1"}}}

  - name: an upgrade refuses an existing object if told to
    steps:
      - webChart: {}
        applyAs: {manager: editor, object: {ConfigMap: theirs}}
        release: {upgrade: {disableTakeOwnership: true}}
      - webChart: {version: 1.1.0, files: {templates/a.yaml: {ConfigMap: theirs}}}

  - name: another release name reinstalls
    steps:
      - webChart: {}
        release: {}
      - release: {releaseName: shop}

  - name: another storage namespace reinstalls
    steps:
      - webChart: {}
        apply: {Namespace: <ns>-records}
        release: {}
      - release: {storageNamespace: <ns>-records}

  - name: another chart reinstalls, or upgrades in place
    steps:
      - webChart: [{}, {name: shop}]
        release: {}
      - release: {of: {chart: shop}}
      - release: {upgrade: {chartNameChangeStrategy: InPlaceUpdate}}

  - name: a reinstall of a release with a claim
    steps:
      - webChart: {files: {templates/a.yaml: {PersistentVolumeClaim: data}}}
        release: {install: {disableWait: true}}
      - release: {releaseName: shop, install: {disableWait: true}}
        differs:
          reinstall-keeps-data:
            PersistentVolumeClaim/data timesCreated: null
            events HelmRelease/web info PruneDelayed: sent

  - name: a release whose records are gone is installed again
    steps:
      - webChart: {}
        release: {}
      - delete: Secret/sh.helm.release.v1.web.v1
        reconcile: HelmRelease/web

  - name: a suspended release is left as it is, and upgraded when resumed
    steps:
      - webChart: {}
        release: {}
      - release: {suspend: true, values: {data: {a: "1"}}}
      - release: {values: {data: {a: "1"}}}

  - name: a release that the status doesn't record
    steps:
      - webChart: {}
        release: {}
      - release: {suspend: true}
        delete: HelmRelease/web
      - release: {}
        differs:
          adopted-unchanged:
            HelmRelease/web status.conditions:
              Ready: &installed
                status: "True"
                reason: InstallSucceeded
                message: Helm install succeeded for release <ns>/web.v1 with chart web@1.0.0
                observedGeneration: 1
              Released: *installed
            HelmRelease/web status.history.0.version: 1
            HelmRelease/web status.history.0.action: null
            HelmRelease/web status.lastAttemptedReleaseAction: null
            events HelmRelease/web info ReleaseAdopted app-version=app-1.0.0 revision=1.0.0: sent
            events HelmRelease/web info UpgradeSucceeded app-version=app-1.0.0 revision=1.0.0: null
            release/web.v1 labels.status: deployed
            release/web.v2: null

  - name: a second HelmRelease names the same release
    steps:
      - webChart: {}
        release: {values: {data: {a: "1"}}}
      - release: {name: second, releaseName: web, values: {data: {a: "2"}}}
        differs:
          release-conflict:
            HelmRelease/second status:
              observedGeneration: 1
              helmChart: <ns>/<ns>-second
              conditions:
                Ready: {status: "False", reason: ReleaseConflict, message: "", observedGeneration: 1}
                Stalled: {status: "True", reason: ReleaseConflict, message: "", observedGeneration: 1}
            events HelmRelease/second error ReleaseConflict: sent
            events HelmRelease/second info UpgradeSucceeded app-version=app-1.0.0 revision=1.0.0: null
            ConfigMap/web data.a: "1"
            ConfigMap/web labels.helm.toolkit.fluxcd.io/name: web
            release/web.v1 labels.status: deployed
            release/web.v2: null
