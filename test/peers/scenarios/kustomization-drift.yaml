scenarios:
  - name: a changed field and a deleted object are put back
    steps:
      - commit: {all.yaml: [{ConfigMap: a, data: {size: "1"}}, {ConfigMap: b}]}
        apply: &shop [{GitRepository: shop}, {Kustomization: shop}]
      - patch: &edit {object: ConfigMap/a, manager: editor, with: {data: {size: "9"}}}
        reconcile: Kustomization/shop
      - delete: ConfigMap/b
        reconcile: Kustomization/shop

  - name: an object drifts between intervals
    steps:
      - commit: &one {a.yaml: {ConfigMap: a, data: {size: "1"}}}
        apply: *shop
      - patch: *edit
        differs:
          drift-at-once:
            ConfigMap/a data.size: "1"
            ConfigMap/a managers: {kustomize-controller Apply: data.size metadata.labels.kustomize.toolkit.fluxcd.io/name metadata.labels.kustomize.toolkit.fluxcd.io/namespace}
            events Kustomization/shop info Progressing revision=main@sha1:<commit-1>: sent ConfigMap/<ns>/a configured|ConfigMap/<ns>/a created

  - name: a field that kubectl added is removed, and another manager's stays
    steps:
      - commit: *one
        apply: *shop
      - patch:
          - {object: ConfigMap/a, manager: kubectl-edit, with: {data: {byHand: x}}}
          - {object: ConfigMap/a, manager: flux-client-side-apply, with: {data: {meant: x}}}
          - {object: ConfigMap/a, manager: editor, with: {metadata: {labels: {other: x}}}}
        reconcile: Kustomization/shop

  - name: Merge keeps a field that kubectl added
    steps:
      - commit: {a.yaml: {ConfigMap: a, metadata: {annotations: {kustomize.toolkit.fluxcd.io/ssa: Merge}}, data: {size: "1"}}}
        apply: *shop
      - patch: {object: ConfigMap/a, manager: kubectl-edit, with: {data: {size: "9", byHand: x}}}
        reconcile: Kustomization/shop

  - name: what kubectl applied is taken over, without its annotation
    steps:
      - commit: *one
        applyAs:
          manager: kubectl
          object:
            ConfigMap: a
            metadata: {labels: {fluxcd.io/sync-gc-mark: x}, annotations: {kubectl.kubernetes.io/last-applied-configuration: "{}"}}
            data: {size: "0", old: x}
        apply: *shop

  - name: what another manager applied is shared with it
    steps:
      - commit: {a.yaml: {ConfigMap: a, data: {size: "1", same: x}}}
        applyAs: {manager: editor, object: {ConfigMap: a, data: {size: "0", same: x, theirs: x}}}
        apply: *shop
      - commit: *one

  - name: replicas that Git leaves out stay with the autoscaler
    steps:
      - commit: {web.yaml: {Deployment: web}}
        apply: *shop
      - patch: &scale {object: Deployment/web, manager: autoscaler, with: {spec: {replicas: 0}}}
        reconcile: Kustomization/shop

  - name: a Deployment with paused false stays paused
    steps:
      - commit: &unpaused {web.yaml: {Deployment: web, spec: {replicas: 0, paused: false}}}
        apply: *shop
      - patch: {object: Deployment/web, manager: editor, with: {spec: {paused: true}}}
      - reconcile: Kustomization/shop

  - name: kubectl pauses a Deployment with paused false
    steps:
      - commit: *unpaused
        apply: *shop
      - patch: {object: Deployment/web, manager: kubectl-rollout, with: {spec: {paused: true}}}
      - reconcile: Kustomization/shop

  - name: a release's Deployment with paused false stays paused
    steps:
      - chart: {name: web, version: 1.0.0, files: {templates/web.yaml: {Deployment: web, spec: {replicas: 0, paused: false}}}}
        apply:
          - {HelmRepository: web}
          - HelmRelease: web
            spec: {chart: {spec: {chart: web, sourceRef: {kind: HelmRepository, name: web}}}, driftDetection: {mode: enabled}}
      - patch: {object: Deployment/web, manager: kubectl-rollout, with: {spec: {paused: true}}}
        reconcile: HelmRelease/web

  - name: ignore keeps a changed field through a later commit
    steps:
      - commit: {web.yaml: {Deployment: web, metadata: {labels: {tier: web}, annotations: {scaled: "yes"}}, spec: {replicas: 1}}}
        apply:
          - {GitRepository: shop}
          - Kustomization: shop
            spec:
              ignore:
                - paths: [/spec/replicas]
                  target: {group: apps, version: v1, kind: Deployment, name: "w.*", namespace: <ns>, labelSelector: tier=web, annotationSelector: scaled=yes}
      - patch: *scale
        reconcile: Kustomization/shop
      - commit: {web.yaml: {Deployment: web, metadata: {labels: {tier: web}, annotations: {scaled: "yes"}}, spec: {replicas: 1, minReadySeconds: 3}}}

  - name: ignore leaves a field to another applier
    steps:
      - commit: *one
        apply: &ignoring [{GitRepository: shop}, {Kustomization: shop, spec: {ignore: [{paths: [/data/size]}]}}]
      - applyAs: {manager: editor, object: {ConfigMap: a, data: {size: "9"}}}
        commit: {a.yaml: {ConfigMap: a, data: {size: "1", more: x}}}

  - name: ignore holds back a change in Git
    steps:
      - commit: *one
        apply: *ignoring
      - commit: {a.yaml: {ConfigMap: a, data: {size: "2"}}}

  - name: ignore covers only its target
    steps:
      - commit: *one
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {ignore: [{paths: [/data/size], target: {name: b}}]}}]
      - patch: *edit
        reconcile: Kustomization/shop

  - name: ignore has an invalid target
    steps:
      - commit: *one
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {ignore: [{paths: [/data], target: {name: "("}}]}}]
        differs:
          kustomization-stalls:
            Kustomization/shop status.conditions.Ready.reason: InvalidSpec
            Kustomization/shop status.conditions.Reconciling: null
            Kustomization/shop status.conditions.Stalled: {message: "", observedGeneration: 1, reason: InvalidSpec, status: "True"}
            Kustomization/shop status.history: null
            Kustomization/shop status.lastAttemptedRevision: null
            Kustomization/shop status.observedGeneration: 1
            events Kustomization/shop error InvalidSpec revision=main@sha1:<commit-1>: sent
            events Kustomization/shop error ReconciliationFailed revision=main@sha1:<commit-1>: null
