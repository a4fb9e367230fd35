scenarios:
  - name: a change to an immutable field fails, until force is set
    steps:
      - commit: {a.yaml: {ConfigMap: a, immutable: true, data: {size: "1"}}}
        apply: &shop [{GitRepository: shop}, {Kustomization: shop}]
      - commit: {a.yaml: {ConfigMap: a, immutable: true, data: {size: "2"}}}
      - patch: {object: Kustomization/shop, with: {spec: {force: true}}}

  - name: an annotation forces one Job
    steps:
      - commit: {job.yaml: {Job: migrate, metadata: &forced {annotations: {kustomize.toolkit.fluxcd.io/force: Enabled}}, spec: {suspend: true}}}
        apply: *shop
      - commit: {job.yaml: {Job: migrate, metadata: *forced, spec: {suspend: true, template: {spec: {containers: [{name: migrate, image: "app:2"}]}}}}}

  - name: force meets an invalid object
    steps:
      - commit: {web.yaml: {Service: web}}
        apply: &force [{GitRepository: shop}, {Kustomization: shop, spec: {force: true}}]
      - commit: {web.yaml: {Service: web, spec: {ports: [{port: 99999}]}}}
        differs:
          force-invalid:
            Service/web: {labels: {kustomize.toolkit.fluxcd.io/name: shop, kustomize.toolkit.fluxcd.io/namespace: <ns>}, spec: {ports: [{protocol: TCP, port: 80, targetPort: 80}], clusterIP: <ip>, clusterIPs: [<ip>], type: ClusterIP, sessionAffinity: None, ipFamilies: [IPv4], ipFamilyPolicy: SingleStack, internalTrafficPolicy: Cluster}, managers: {kustomize-controller Apply: "metadata.labels.kustomize.toolkit.fluxcd.io/name metadata.labels.kustomize.toolkit.fluxcd.io/namespace spec.ports.{port:80,protocol:TCP}.port spec.ports.{port:80,protocol:TCP}.protocol spec.ports.{port:80,protocol:TCP}.targetPort"}}

  - name: force meets an object that is not to be pruned
    steps:
      - commit: {a.yaml: {ConfigMap: a, metadata: &kept {annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}}, immutable: true, data: {size: "1"}}}
        apply: *force
      - commit: {a.yaml: {ConfigMap: a, metadata: *kept, immutable: true, data: {size: "2"}}}
        differs:
          force-protected:
            ConfigMap/a data.size: "1"
            ConfigMap/a timesCreated: null
            Kustomization/shop status.conditions.Ready: {message: "", observedGeneration: 1, reason: ReconciliationFailed, status: "False"}
            Kustomization/shop status.conditions.Reconciling: {message: "", observedGeneration: 1, reason: ProgressingWithRetry, status: "True"}
            Kustomization/shop status.history.0.lastReconciledStatus: ReconciliationFailed
            Kustomization/shop status.lastAppliedRevision: main@sha1:<commit-1>
            events Kustomization/shop error ReconciliationFailed revision=main@sha1:<commit-2>: sent
            events Kustomization/shop info Progressing revision=main@sha1:<commit-2>: null
            events Kustomization/shop info ReconciliationSucceeded commit_status=update revision=main@sha1:<commit-2>: null

  - name: force meets a claim
    steps:
      - commit: {data.yaml: {PersistentVolumeClaim: data, spec: {storageClassName: slow}}}
        apply: *force
      - commit: {data.yaml: {PersistentVolumeClaim: data, spec: {storageClassName: fast}}}
        differs:
          force-data:
            Kustomization/shop status.conditions.Ready: {message: "", observedGeneration: 1, reason: ReconciliationFailed, status: "False"}
            Kustomization/shop status.conditions.Reconciling: {message: "", observedGeneration: 1, reason: ProgressingWithRetry, status: "True"}
            Kustomization/shop status.history.0.lastReconciledStatus: ReconciliationFailed
            Kustomization/shop status.lastAppliedRevision: main@sha1:<commit-1>
            PersistentVolumeClaim/data spec.storageClassName: slow
            PersistentVolumeClaim/data timesCreated: null
            events Kustomization/shop error ReconciliationFailed revision=main@sha1:<commit-2>: sent
            events Kustomization/shop info Progressing revision=main@sha1:<commit-2>: null
            events Kustomization/shop info ReconciliationSucceeded commit_status=update revision=main@sha1:<commit-2>: null

  - name: a claim with the annotation is recreated
    steps:
      - commit: {data.yaml: {PersistentVolumeClaim: data, metadata: *forced, spec: {storageClassName: slow}}}
        apply: *shop
      - commit: {data.yaml: {PersistentVolumeClaim: data, metadata: *forced, spec: {storageClassName: fast}}}

  - name: a claim's manifest loses its class
    steps:
      - commit: {data.yaml: {PersistentVolumeClaim: data, spec: {storageClassName: slow}}}
        apply: *shop
      - commit: {data.yaml: {PersistentVolumeClaim: data}}
        differs:
          claim-keeps-class:
            Kustomization/shop status.conditions.Ready: {message: Applied revision, observedGeneration: 1, reason: ReconciliationSucceeded, status: "True"}
            Kustomization/shop status.conditions.Reconciling: null
            Kustomization/shop status.history.0.lastReconciledStatus: ReconciliationSucceeded
            Kustomization/shop status.lastAppliedRevision: main@sha1:<commit-2>
            events Kustomization/shop error ReconciliationFailed revision=main@sha1:<commit-2>: null
            events Kustomization/shop info ReconciliationSucceeded commit_status=update revision=main@sha1:<commit-2>: sent Reconciliation finished

  - name: a Deployment's strategy changes to Recreate
    steps:
      - commit: {web.yaml: {Deployment: web, spec: {replicas: 0}}}
        apply: *shop
      - commit: {web.yaml: {Deployment: web, spec: {replicas: 0, strategy: {type: Recreate}}}}
        differs:
          strategy-in-place:
            Deployment/web generation: 2
            Deployment/web managers.kustomize-controller Apply: "metadata.labels.kustomize.toolkit.fluxcd.io/name metadata.labels.kustomize.toolkit.fluxcd.io/namespace spec.replicas spec.selector spec.strategy.type spec.template.metadata.labels.app spec.template.spec.containers.{name:web}.image spec.template.spec.containers.{name:web}.name spec.template.spec.containers.{name:web}.resources"
            Deployment/web spec.strategy.rollingUpdate: null
            Deployment/web spec.strategy.type: Recreate
            Kustomization/shop status.conditions.Ready: {message: Applied revision, observedGeneration: 1, reason: ReconciliationSucceeded, status: "True"}
            Kustomization/shop status.conditions.Reconciling: null
            Kustomization/shop status.history.0.lastReconciledStatus: ReconciliationSucceeded
            Kustomization/shop status.lastAppliedRevision: main@sha1:<commit-2>
            events Kustomization/shop error ReconciliationFailed revision=main@sha1:<commit-2>: null
            events Kustomization/shop info Progressing revision=main@sha1:<commit-2>: sent Deployment/<ns>/web configured
            events Kustomization/shop info ReconciliationSucceeded commit_status=update revision=main@sha1:<commit-2>: sent Reconciliation finished
