# The sentences of Flux that people filter on. Opsgenie's payload is short, and names the object.
scenarios:
  - name: a wait for a dependency is excluded
    steps:
      - commit: &files {cart.yaml: {ConfigMap: cart}}
        apply:
          - &token {Secret: access, stringData: {token: a-token}}
          - &out {Provider: out, spec: {type: opsgenie, address: <hook>/out, secretRef: {name: access}}}
          - &heard {Provider: heard, spec: {type: opsgenie, address: <hook>/heard, secretRef: {name: access}}}
          - Alert: out
            spec:
              <<: &spec {providerRef: {name: out}, eventSources: [{kind: Kustomization, name: "*"}]}
              exclusionList: &waits ["^Dependencies do not meet ready condition"]
          - {Alert: heard, spec: {<<: *spec, providerRef: {name: heard}, inclusionList: *waits}}
          - &source {GitRepository: shop}
          - {Kustomization: shop, spec: {dependsOn: [{name: absent}]}}

  - name: a finished reconciliation is excluded from a generic Provider
    steps:
      - commit: *files
        apply:
          - {Provider: out, spec: {type: generic, address: <hook>/out}}
          - {Provider: heard, spec: {type: generic, address: <hook>/heard}}
          - {Alert: out, spec: {<<: *spec, exclusionList: &finished ["^Reconciliation finished.*next run in"]}}
          - {Alert: heard, spec: {<<: *spec, providerRef: {name: heard}, inclusionList: *finished}}
          - *source
          - {Kustomization: shop}

  - name: a chat hears of changes, and not of health checks that pass
    steps:
      - commit: *files
        apply:
          - *token
          - {Provider: out, spec: {type: opsgenie, address: <hook>/counted, secretRef: {name: access}}}
          - *heard
          - {Alert: out, spec: {<<: *spec, exclusionList: ["^Health check passed"]}}
          - {Alert: heard, spec: {<<: *spec, providerRef: {name: heard}, inclusionList: ["^ConfigMap/.*/cart created$"]}}
          - *source
          - {Kustomization: shop, spec: {wait: true}}

  - name: only Helm's upgrades are included
    steps:
      - chart: {name: shop, version: 1.0.0, files: {templates/cart.yaml: {ConfigMap: cart}}}
        apply:
          - *token
          - *out
          - Alert: out
            spec: {<<: *spec, eventSources: [{kind: HelmRelease, name: "*"}], inclusionList: [".*upgrade.*succeeded.*"]}
          - {HelmRepository: shop}
          - {HelmRelease: shop, spec: {chart: {spec: {chart: shop, sourceRef: {kind: HelmRepository, name: shop}}}}}
      - patch: {object: HelmRelease/shop, with: {spec: {values: {replicas: 2}}}}

  - name: only new commits and failed fetches are included
    steps:
      - commit: *files
        apply:
          - *token
          - *out
          - Alert: out
            spec:
              <<: *spec
              eventSources: [{kind: GitRepository, name: "*"}]
              inclusionList: ["^stored artifact for commit", "^failed to checkout and determine revision"]
          - *source
          - {GitRepository: no-branch, spec: {ref: {branch: absent}}}
          - {GitRepository: no-secret, spec: {secretRef: {name: absent}}}
