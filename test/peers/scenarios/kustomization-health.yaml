scenarios:
  - name: wait passes once the workloads are ready
    steps:
      - commit: {all.yaml: [{Deployment: web}, {StatefulSet: db}, {Job: migrate}, {Service: web}]}
        apply: &wait [{GitRepository: shop}, {Kustomization: shop, spec: {wait: true}}]

  - name: a passed check is announced again only for a commit that changes objects
    steps:
      - commit: {a.yaml: {ConfigMap: a}}
        apply: *wait
      - commit: {README.md: no manifest changes}
      - commit: {a.yaml: {ConfigMap: a, data: {size: "2"}}}

  - name: a check times out, and passes after a commit
    steps:
      - commit: {data.yaml: {PersistentVolumeClaim: data}}
        apply: &brief [{GitRepository: shop}, {Kustomization: shop, spec: {wait: true, timeout: 3s}}]
      - commit: {data.yaml: {ConfigMap: a}}

  - name: a failed Job fails the check at once, and the last applied revision stays
    steps:
      - commit: {a.yaml: {ConfigMap: a}}
        apply: *wait
      - commit: {job.yaml: &broken {Job: migrate, spec: {template: {spec: {containers: [{name: migrate, image: "app:broken"}]}}}}}

  - name: a suspended Job is healthy
    steps:
      - commit: {job.yaml: {Job: migrate, spec: {suspend: true}}}
        apply: *wait

  - name: a commit suspends a child under a parent that waits
    steps:
      - commit:
          - {repository: child, files: {a.yaml: {ConfigMap: a}}}
          - {child.yaml: {Kustomization: child}}
        apply: &family
          - {GitRepository: child, spec: {url: <git:child>}}
          - {GitRepository: shop}
          - {Kustomization: shop, spec: {wait: true}}
      - commit: {child.yaml: {Kustomization: child, spec: {suspend: true}}}

  - name: a child that starts suspended times its parent out
    steps:
      - commit: {child.yaml: {Kustomization: child, spec: {suspend: true}}}
        apply: *brief

  - name: a stalled child fails its parent at once
    steps:
      - commit:
          - {repository: child, files: {README.md: child}}
          - {child.yaml: {Kustomization: child, spec: &invalid {healthCheckExprs: [{apiVersion: v1, kind: ConfigMap, current: "a +"}]}}}
        apply: *family
        differs:
          invalid-expression-revision:
            events Kustomization/child error InvalidCELExpression: null
            events Kustomization/child error InvalidCELExpression revision=main@sha1:<commit-1>: sent

  - name: healthChecks wait for an object that something else applies
    steps:
      - commit: {data.yaml: {PersistentVolumeClaim: unchecked}}
        apply:
          - {GitRepository: shop}
          - {Kustomization: shop, spec: {timeout: 3s, healthChecks: [{apiVersion: v1, kind: ConfigMap, name: theirs, namespace: <ns>}]}}
      - apply: {ConfigMap: theirs}
        reconcile: Kustomization/shop

  - name: a check without apiVersion means apps, and Healthy goes with the checks
    steps:
      - commit: {web.yaml: {Deployment: web, spec: {replicas: 0}}}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {healthChecks: [{kind: Deployment, name: web, namespace: <ns>}]}}]
      - apply: {Kustomization: shop}

  - name: a check has no namespace
    steps:
      - commit: {a.yaml: {ConfigMap: a}}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {timeout: 3s, healthChecks: [{apiVersion: v1, kind: ConfigMap, name: a}]}}]
        differs:
          check-without-namespace:
            Kustomization/shop status.conditions.Healthy: {message: Health check passed, observedGeneration: 1, reason: Succeeded, status: "True"}
            Kustomization/shop status.conditions.Ready: {message: Applied revision, observedGeneration: 1, reason: ReconciliationSucceeded, status: "True"}
            Kustomization/shop status.conditions.Reconciling: null
            Kustomization/shop status.history.0.lastReconciledStatus: ReconciliationSucceeded
            Kustomization/shop status.observedGeneration: 1
            Kustomization/shop status.lastAppliedRevision: main@sha1:<commit-1>
            events Kustomization/shop error HealthCheckFailed revision=main@sha1:<commit-1>: null
            events Kustomization/shop info Progressing revision=main@sha1:<commit-1>: sent ConfigMap/<ns>/a created|Health check passed
            events Kustomization/shop info ReconciliationSucceeded commit_status=update revision=main@sha1:<commit-1>: sent Reconciliation finished

  - name: wait replaces healthChecks, and skips ignored objects
    steps:
      - commit: {all.yaml: [{ConfigMap: a}, {PersistentVolumeClaim: data, metadata: {annotations: {kustomize.toolkit.fluxcd.io/ssa: Ignore}}}]}
        apply:
          - {GitRepository: shop}
          - {Kustomization: shop, spec: {wait: true, healthChecks: [{kind: Deployment, name: gone, namespace: <ns>}]}}

  - name: expressions say that an object is in progress, has failed or is current
    steps:
      - commit: {a.yaml: {ConfigMap: a, data: {state: starting}}}
        apply:
          - {GitRepository: shop}
          - Kustomization: shop
            spec:
              wait: true
              timeout: 3s
              healthCheckExprs:
                - {apiVersion: v1, kind: ConfigMap, inProgress: "data.state == 'starting'", failed: "data.state != 'up'", current: "true"}
      - commit: {a.yaml: {ConfigMap: a, data: {state: down}}}
      - commit: {a.yaml: {ConfigMap: a, data: {state: up}}}

  - name: expressions replace the check of built-in kinds
    steps:
      - commit:
          all.yaml:
            - {PersistentVolumeClaim: data}
            - {Deployment: web, spec: {template: {spec: {containers: [{name: web, image: "app:pending"}]}}}}
        apply:
          - {GitRepository: shop}
          - Kustomization: shop
            spec:
              wait: true
              healthCheckExprs:
                - {apiVersion: v1, kind: PersistentVolumeClaim, current: "status.phase == 'Pending'"}
                - {apiVersion: apps/v1, current: "spec.replicas == 1"}

  - name: an expression covers Jobs
    steps:
      - commit: {job.yaml: *broken}
        apply:
          - {GitRepository: shop}
          - {Kustomization: shop, spec: {wait: true, healthCheckExprs: [{apiVersion: batch/v1, kind: Job, current: "true"}]}}
        differs:
          job-expressions:
            Kustomization/shop status.conditions.Healthy: {message: Health check passed, observedGeneration: 1, reason: Succeeded, status: "True"}
            Kustomization/shop status.conditions.Ready: {message: Applied revision, observedGeneration: 1, reason: ReconciliationSucceeded, status: "True"}
            Kustomization/shop status.conditions.Reconciling: null
            Kustomization/shop status.history.0.lastReconciledStatus: ReconciliationSucceeded
            Kustomization/shop status.observedGeneration: 1
            Kustomization/shop status.lastAppliedRevision: main@sha1:<commit-1>
            events Kustomization/shop error HealthCheckFailed revision=main@sha1:<commit-1>: null
            events Kustomization/shop info Progressing revision=main@sha1:<commit-1>: sent Health check passed|Job/<ns>/migrate created
            events Kustomization/shop info ReconciliationSucceeded commit_status=update revision=main@sha1:<commit-1>: sent Reconciliation finished

  - name: an expression that reads a missing field times out
    steps:
      - commit: {a.yaml: {ConfigMap: a}}
        apply:
          - {GitRepository: shop}
          - {Kustomization: shop, spec: {wait: true, timeout: 3s, healthCheckExprs: [{apiVersion: v1, kind: ConfigMap, current: status.ready}]}}

  - name: an invalid expression stalls, until it is corrected
    steps:
      - commit: {a.yaml: {ConfigMap: a}}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: *invalid}]
        differs:
          invalid-expression-revision:
            events Kustomization/shop error InvalidCELExpression: null
            events Kustomization/shop error InvalidCELExpression revision=main@sha1:<commit-1>: sent
      - apply: {Kustomization: shop}

  - name: two entries for one kind stall
    steps:
      - commit: {a.yaml: {ConfigMap: a}}
        apply:
          - {GitRepository: shop}
          - {Kustomization: shop, spec: {healthCheckExprs: [&always {apiVersion: v1, kind: ConfigMap, current: "true"}, *always]}}
        differs:
          invalid-expression-revision:
            events Kustomization/shop error InvalidCELExpression: null
            events Kustomization/shop error InvalidCELExpression revision=main@sha1:<commit-1>: sent

  - name: a Job that its TTL has removed is healthy
    steps:
      - commit: {job.yaml: {Job: migrate, spec: {ttlSecondsAfterFinished: 3600, template: {spec: {containers: [{name: migrate, image: "app:1"}]}}}}}
        apply: *wait
      - delete: Job/migrate

  - name: a commit suspends a source and a running Job under a parent that waits
    steps:
      - commit: {source.yaml: {GitRepository: child}}
        apply: *wait
      - apply: {Job: migrate, spec: {template: &pending {spec: {containers: [{name: migrate, image: "app:pending"}]}}}}
        commit:
          source.yaml: {GitRepository: child, spec: {suspend: true}}
          job.yaml: {Job: migrate, spec: {suspend: true, template: *pending}}

  - name: kinds that have nothing to wait for are healthy
    steps:
      - commit:
          all.yaml:
            - {DaemonSet: agent}
            - {Service: web, spec: {type: LoadBalancer}}
            - {StatefulSet: db, spec: {replicas: 0, updateStrategy: {type: OnDelete}}}
            - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web, namespace: <ns>}, spec: {minAvailable: 1}}
            - apiVersion: networking.k8s.io/v1
              kind: Ingress
              metadata: {name: web, namespace: <ns>}
              spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}
        apply: *wait
