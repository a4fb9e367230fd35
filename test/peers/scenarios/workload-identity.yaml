scenarios:
  - name: a service account's identity needs the feature gate
    steps:
      - commit: {a.yaml: one}
        artifact: {name: app, tags: [latest], layers: [{files: {a.yaml: one}}]}
        apply:
          - {ServiceAccount: puller}
          - {GitRepository: shop, spec: &account {provider: azure, serviceAccountName: puller}}
          - {OCIRepository: app, spec: *account}
          - {ImageRepository: app, spec: *account}
        differs:
          closed-gate-fails-the-fetch:
            OCIRepository/app status.conditions.FetchFailed: {message: "", observedGeneration: 1, reason: FeatureGateDisabled, status: "True"}
