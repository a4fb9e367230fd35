scenarios:
  - name: objects that leave Git are deleted, in reverse order
    steps:
      - commit:
          a.yaml: {ConfigMap: a}
          more.yaml: [{ConfigMap: b}, {ConfigMap: c}, {Service: web}, {ClusterRole: "<ns>:reader"}]
        apply: &shop [{GitRepository: shop}, {Kustomization: shop}]
      - commit: {more.yaml: null}
      - commit: {a.yaml: null, README.md: empty}

  - name: without prune an object only leaves the inventory
    steps:
      - commit: &two {a.yaml: {ConfigMap: a}, b.yaml: {ConfigMap: b}}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {prune: false}}]
      - commit: {b.yaml: null}
      - patch: {object: Kustomization/shop, with: {spec: {prune: true}}}

  - name: an object that is marked in Git or in the cluster is not pruned
    steps:
      - commit:
          a.yaml: {ConfigMap: a}
          more.yaml:
            - {ConfigMap: b, metadata: {annotations: {kustomize.toolkit.fluxcd.io/prune: Disabled}}}
            - {ConfigMap: c}
        apply: *shop
      - patch: {object: ConfigMap/c, with: {metadata: {annotations: {kustomize.toolkit.fluxcd.io/reconcile: disabled}}}}
        commit: {more.yaml: null}

  - name: a failed apply prunes nothing
    steps:
      - commit: *two
        apply: *shop
      - commit: {b.yaml: {Service: web, spec: {ports: [{port: 99999}]}}}

  - name: a new API version prunes nothing
    steps:
      - commit:
          hpa.yaml: &hpa
            apiVersion: autoscaling/v1
            kind: HorizontalPodAutoscaler
            metadata: {name: web, namespace: <ns>}
            spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
        apply: *shop
      - commit: {hpa.yaml: {<<: *hpa, apiVersion: autoscaling/v2}}

  - name: an object with a finalizer leaves the inventory while it terminates
    steps:
      - commit: {a.yaml: {ConfigMap: a}, b.yaml: &held {ConfigMap: b, metadata: {finalizers: [example.com/hold]}}}
        apply: *shop
      - commit: {b.yaml: null}

  - name: an object moves to a Kustomization that depends on its first one
    steps:
      - commit: {one/a.yaml: {ConfigMap: a}, one/b.yaml: {ConfigMap: b}, two/c.yaml: {ConfigMap: c}}
        apply: &pair
          - {GitRepository: shop}
          - {Kustomization: shop, spec: {path: one}}
          - {Kustomization: two, spec: {path: two, sourceRef: {name: shop}, dependsOn: [{name: shop}]}}
      - commit: {one/b.yaml: null, two/b.yaml: {ConfigMap: b}}
        differs:
          moved-object:
            ConfigMap/b timesCreated: null
            events Kustomization/shop info Progressing revision=main@sha1:<commit-2>: null
            events Kustomization/shop info PruneSkipped revision=main@sha1:<commit-2>: sent
            events Kustomization/two info Progressing revision=main@sha1:<commit-2>: sent ConfigMap/<ns>/b configured

  - name: an object leaves one of two Kustomizations that have it
    steps:
      - commit:
          - {a.yaml: {ConfigMap: a}}
          - {repository: two, files: *two}
        apply:
          - {GitRepository: shop}
          - {Kustomization: shop}
          - {GitRepository: two, spec: {url: <git:two>}}
          - {Kustomization: two}
        differs:
          shared-object:
            ConfigMap/a labels.kustomize.toolkit.fluxcd.io/name: shop
            Kustomization/shop status.conditions.SoleOwner: {message: "", observedGeneration: 1, reason: Overlap, status: "False"}
            Kustomization/two status.conditions.SoleOwner: {message: "", observedGeneration: 1, reason: Overlap, status: "False"}
            events Kustomization/shop error Overlap revision=main@sha1:<commit-1>: sent
            events Kustomization/two error Overlap revision=main@sha1:<commit-2>: sent
            events Kustomization/two info Progressing revision=main@sha1:<commit-2>: sent ConfigMap/<ns>/b created
      - commit: {repository: two, files: {a.yaml: null}}
        differs:
          shared-object:
            ConfigMap/a: {labels: {kustomize.toolkit.fluxcd.io/name: shop, kustomize.toolkit.fluxcd.io/namespace: <ns>}, managers: {kustomize-controller Apply: metadata.labels.kustomize.toolkit.fluxcd.io/name metadata.labels.kustomize.toolkit.fluxcd.io/namespace}}
            events Kustomization/shop error Overlap revision=main@sha1:<commit-1>: sent
            events Kustomization/two error Overlap revision=main@sha1:<commit-2>: sent
            events Kustomization/two info Progressing revision=main@sha1:<commit-2>: sent ConfigMap/<ns>/b created
            events Kustomization/two info Progressing revision=main@sha1:<commit-3>: null
            events Kustomization/two info PruneSkipped revision=main@sha1:<commit-3>: sent

  - name: an object leaves Git after a release has taken it over
    steps:
      - commit: *two
        chart: {name: web, version: 1.0.0, files: {templates/b.yaml: {ConfigMap: b}}}
        apply: *shop
      - apply:
          - {HelmRepository: web}
          - {HelmRelease: web, spec: {chart: {spec: {chart: web, sourceRef: {kind: HelmRepository, name: web}}}}}
        reconcile: Kustomization/shop
        differs:
          shared-object:
            Kustomization/shop status.conditions.SoleOwner: {message: "", observedGeneration: 1, reason: Overlap, status: "False"}
            events Kustomization/shop error Overlap revision=main@sha1:<commit-1>: sent
      - commit: {b.yaml: null}
        differs:
          shared-object:
            events Kustomization/shop error Overlap revision=main@sha1:<commit-1>: sent
          moved-object:
            ConfigMap/b:
              annotations: {meta.helm.sh/release-name: web, meta.helm.sh/release-namespace: <ns>}
              labels: {app.kubernetes.io/managed-by: Helm, helm.toolkit.fluxcd.io/name: web, helm.toolkit.fluxcd.io/namespace: <ns>}
              managers:
                helm-controller Apply: metadata.annotations.meta.helm.sh/release-name metadata.annotations.meta.helm.sh/release-namespace metadata.labels.app.kubernetes.io/managed-by metadata.labels.helm.toolkit.fluxcd.io/name metadata.labels.helm.toolkit.fluxcd.io/namespace
            events Kustomization/shop info Progressing revision=main@sha1:<commit-2>: null
            events Kustomization/shop info PruneSkipped revision=main@sha1:<commit-2>: sent

  - name: a Namespace leaves Git while objects in it stay
    steps:
      - commit:
          namespace.yaml: {Namespace: <ns>-app, metadata: {finalizers: [example.com/hold]}}
          a.yaml: {ConfigMap: a, metadata: {namespace: <ns>-app}}
        apply: *shop
      - commit: {namespace.yaml: null}
        differs:
          namespace-in-use:
            ConfigMap/<ns>-app/a: {labels: {kustomize.toolkit.fluxcd.io/name: shop, kustomize.toolkit.fluxcd.io/namespace: <ns>}, managers: {kustomize-controller Apply: metadata.labels.kustomize.toolkit.fluxcd.io/name metadata.labels.kustomize.toolkit.fluxcd.io/namespace}}
            Namespace/<ns>-app deletionTimestamp: null
            Namespace/<ns>-app spec.finalizers: [kubernetes]
            events Kustomization/shop info Progressing revision=main@sha1:<commit-2>: null
            events Kustomization/shop info PruneSkipped revision=main@sha1:<commit-2>: sent

  - name: another Kustomization fails to build the commit
    steps:
      - commit: {one/a.yaml: {ConfigMap: a}, one/b.yaml: {ConfigMap: b}, two/c.yaml: {ConfigMap: c}}
        apply: *pair
      - commit: {one/b.yaml: null, two/kustomization.yaml: {resources: [b.yaml]}}
        differs:
          sibling-fails:
            ConfigMap/b: {labels: {kustomize.toolkit.fluxcd.io/name: shop, kustomize.toolkit.fluxcd.io/namespace: <ns>}, managers: {kustomize-controller Apply: metadata.labels.kustomize.toolkit.fluxcd.io/name metadata.labels.kustomize.toolkit.fluxcd.io/namespace}}
            Kustomization/shop status.conditions.Pruned: {message: "", observedGeneration: 1, reason: PruneDelayed, status: "False"}
            Kustomization/shop status.inventory.entries.1: {id: <ns>_b__ConfigMap, "v": v1}
            events Kustomization/shop info Progressing revision=main@sha1:<commit-2>: null
            events Kustomization/shop info PruneDelayed revision=main@sha1:<commit-2>: sent

  - name: deleting a Kustomization deletes its objects, except marked ones
    steps:
      - commit: {all.yaml: [{ConfigMap: a}, {ConfigMap: b, metadata: {labels: {kustomize.toolkit.fluxcd.io/prune: disabled}}}]}
        apply: *shop
      - &deleted {delete: Kustomization/shop}

  - name: MirrorPrune without prune leaves the objects
    steps:
      - commit: &one {a.yaml: {ConfigMap: a}}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {prune: false, deletionPolicy: MirrorPrune}}]
      - *deleted

  - name: Delete deletes the objects without prune
    steps:
      - commit: *one
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {prune: false, deletionPolicy: Delete}}]
      - *deleted

  - name: Orphan leaves the objects
    steps:
      - commit: *one
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {deletionPolicy: Orphan}}]
      - *deleted

  - name: WaitForTermination gives up after the timeout
    steps:
      - commit: {b.yaml: *held}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {deletionPolicy: WaitForTermination, timeout: 2s}}]
      - delete: Kustomization/shop
        differs:
          deletion-failure-reason:
            events Kustomization/shop error PruneFailed revision=main@sha1:<commit-1>: sent
            events Kustomization/shop error ReconciliationSucceeded revision=main@sha1:<commit-1>: null

  - name: deleting a suspended Kustomization leaves the objects
    steps:
      - commit: *one
        apply: *shop
      - apply: {Kustomization: shop, spec: {suspend: true}}
      - *deleted

  - name: deleting a failed Kustomization deletes its objects
    steps:
      - commit: *one
        apply: *shop
      - commit: {kustomization.yaml: {resources: [gone.yaml]}}
      - *deleted

  - name: a child that leaves Git is deleted with its objects
    steps:
      - commit:
          - {repository: child, files: *one}
          - {child.yaml: {Kustomization: child}, README.md: parent}
        apply: [{GitRepository: child, spec: {url: <git:child>}}, {GitRepository: shop}, {Kustomization: shop}]
      - commit: {child.yaml: null}

  - name: the finalizer is removed
    steps:
      - commit: *one
        apply: *shop
      - patch: {object: Kustomization/shop, with: {metadata: {finalizers: null}}}
        reconcile: Kustomization/shop
        differs:
          finalizer-removed:
            Kustomization/shop finalizers: null
            events Kustomization/shop info FinalizerRemoved: sent

  - name: an object that is already gone leaves Git
    steps:
      - commit: {a.yaml: {ConfigMap: a}, b.yaml: {ConfigMap: b, metadata: {annotations: {kustomize.toolkit.fluxcd.io/ssa: Ignore}}}}
        apply: *shop
      - commit: {b.yaml: null}
        differs:
          already-gone:
            events Kustomization/shop info Progressing revision=main@sha1:<commit-2>: null
