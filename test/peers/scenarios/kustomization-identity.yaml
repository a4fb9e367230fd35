scenarios:
  - name: a service account applies only what its role allows
    steps:
      - commit: &one {a.yaml: {ConfigMap: a}}
        apply: &team
          - &account {ServiceAccount: team}
          - &role {Role: team, rules: [{apiGroups: [""], resources: [configmaps], verbs: ["*"]}]}
          - &binding {RoleBinding: team, roleRef: {kind: Role, name: team}, subjects: [{kind: ServiceAccount, name: team, namespace: <ns>}]}
          - {GitRepository: shop}
          - &shop {Kustomization: shop, spec: {serviceAccountName: team, wait: true}}
      - commit: {web.yaml: {Service: web}}

  - name: a missing service account fails, until it has a role
    steps:
      - commit: *one
        apply: [{GitRepository: shop}, *shop]
      - apply: [*account, *role, *binding]
        reconcile: Kustomization/shop

  - name: an object that may not be deleted stays in the inventory
    steps:
      - commit: {a.yaml: {ConfigMap: a}, b.yaml: {ConfigMap: b}}
        apply:
          - *account
          - &noDelete {Role: team, rules: [{apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create, patch]}]}
          - *binding
          - {GitRepository: shop}
          - *shop
      - commit: {b.yaml: null}
      - apply: *role
        reconcile: Kustomization/shop

  - name: a deletion that is not allowed keeps the Kustomization
    steps:
      - commit: *one
        apply: [*account, *noDelete, *binding, {GitRepository: shop}, *shop]
      - commit: {kustomization.yaml: {resources: [gone.yaml]}}
      - delete: Kustomization/shop
        differs:
          deletion-failure-reason:
            Kustomization/shop status.conditions.Ready: {message: "", observedGeneration: 2, reason: PruneFailed, status: "False"}
            events Kustomization/shop error BuildFailed revision=main@sha1:<commit-1>: null
            events Kustomization/shop error PruneFailed revision=main@sha1:<commit-1>: sent

  - name: a deleted service account leaves the objects behind
    steps:
      - commit: *one
        apply: *team
      - delete: [ServiceAccount/team, Kustomization/shop]
        differs:
          deletion-failure-reason:
            events Kustomization/shop error PruneFailed revision=main@sha1:<commit-1>: sent
            events Kustomization/shop error ReconciliationSucceeded revision=main@sha1:<commit-1>: null

  - name: a kubeconfig names the cluster
    steps:
      - commit: *one
        apply:
          - &kubeconfig {Secret: remote, stringData: {value.yaml: <kubeconfig>}}
          - {GitRepository: shop}
          - &remote {Kustomization: shop, spec: {wait: true, kubeConfig: {secretRef: {name: remote}}}}
      - delete: Kustomization/shop

  - name: a service account is impersonated in a kubeconfig's cluster
    steps:
      - commit: *one
        apply:
          - {Secret: remote, stringData: {config: <kubeconfig>}}
          - {GitRepository: shop}
          - {Kustomization: shop, spec: {serviceAccountName: team, kubeConfig: {secretRef: {name: remote, key: config}}}}
      - apply: [*account, *role, *binding]
        reconcile: Kustomization/shop

  - name: a missing kubeconfig and a missing key fail
    steps:
      - commit: *one
        apply: [{GitRepository: shop}, *remote]
      - apply: {Secret: remote, stringData: {other: x}}
        reconcile: Kustomization/shop
      - apply: *kubeconfig
        reconcile: Kustomization/shop

  - name: a kubeconfig's ConfigMap is missing
    steps:
      - commit: *one
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {kubeConfig: {configMapRef: {name: remote}}}}]

  - name: another tenant has applied the object
    steps:
      - commit: *one
        apply: [*account, *role, *binding, {GitRepository: shop}, {Kustomization: admin, spec: {sourceRef: {name: shop}}}]
      - apply: *shop
        differs:
          other-tenant:
            ConfigMap/a labels.kustomize.toolkit.fluxcd.io/name: admin
            Kustomization/shop status.conditions.Healthy: null
            Kustomization/shop status.conditions.Ready: {message: "", observedGeneration: 1, reason: OwnershipConflict, status: "False"}
            Kustomization/shop status.conditions.Reconciling: {message: "", observedGeneration: 1, reason: ProgressingWithRetry, status: "True"}
            Kustomization/shop status.history.0.lastReconciledStatus: OwnershipConflict
            Kustomization/shop status.inventory: null
            Kustomization/shop status.lastAppliedRevision: null
            Kustomization/shop status.observedGeneration: -1
            events Kustomization/shop error OwnershipConflict revision=main@sha1:<commit-1>: sent
            events Kustomization/shop info Progressing revision=main@sha1:<commit-1>: null
            events Kustomization/shop info ReconciliationSucceeded commit_status=update revision=main@sha1:<commit-1>: null
