flags: [--no-cross-namespace-refs=true, --default-service-account=default, --no-remote-bases=true]
scenarios:
  - name: the default service account is used, until the spec names another
    steps:
      - commit: &one {a.yaml: {ConfigMap: a}}
        apply: &shop [{GitRepository: shop}, {Kustomization: shop}]
      - apply:
          - {ServiceAccount: team}
          - {Role: team, rules: [{apiGroups: [""], resources: [configmaps], verbs: ["*"]}]}
          - {RoleBinding: team, roleRef: {kind: Role, name: team}, subjects: [{kind: ServiceAccount, name: team, namespace: <ns>}]}
          - {Kustomization: shop, spec: {serviceAccountName: team}}

  - name: a source in another namespace is denied
    steps:
      - commit: *one
        apply:
          - {Namespace: <ns>-base}
          - {GitRepository: shop, metadata: {namespace: <ns>-base}}
          - {Kustomization: shop, spec: {sourceRef: {namespace: <ns>-base}}}
        differs:
          kustomization-stalls:
            Kustomization/shop status.observedGeneration: 1

  - name: a dependency in another namespace is waited for
    steps:
      - commit: {README.md: empty}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {dependsOn: [{name: db, namespace: <ns>-base}]}}]

  - name: a remote base fails the build
    steps:
      - commit:
          - {repository: base, files: {kustomization.yaml: {resources: [a.yaml]}, a.yaml: {ConfigMap: a}}}
          - {kustomization.yaml: {resources: ["<git:base>?ref=main"]}}
        apply: *shop

  - name: a build names a remote file
    steps:
      - serve: {files: {a.yaml: {ConfigMap: a, metadata: {annotations: {kustomize.toolkit.fluxcd.io/ssa: Ignore}}}}}
        commit: {kustomization.yaml: {resources: [<charts>/a.yaml]}}
        apply: *shop
        differs:
          remote-file:
            Kustomization/shop status.conditions.Ready: {message: kustomize build failed, observedGeneration: 1, reason: BuildFailed, status: "False"}
            Kustomization/shop status.conditions.Reconciling: {message: kustomize build failed, observedGeneration: 1, reason: ProgressingWithRetry, status: "True"}
            Kustomization/shop status.history: null
            Kustomization/shop status.inventory: null
            Kustomization/shop status.lastAppliedRevision: null
            Kustomization/shop status.observedGeneration: -1
            events Kustomization/shop error BuildFailed revision=main@sha1:<commit-1>: sent kustomize build failed
            events Kustomization/shop info ReconciliationSucceeded commit_status=update revision=main@sha1:<commit-1>: null
