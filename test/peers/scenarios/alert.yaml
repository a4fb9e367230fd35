# Opsgenie's payload is short, and has the object, the severity and the metadata.
scenarios:
  - name: eventSeverity error leaves out the rest
    steps:
      - commit: {README.md: one}
        apply:
          - &token {Secret: access, stringData: {token: a-token}}
          - &out {Provider: out, spec: {type: opsgenie, address: <hook>/out, secretRef: {name: access}}}
          - Alert: out
            spec:
              <<: &spec {providerRef: {name: out}, eventSources: [&all {kind: GitRepository, name: "*"}]}
              eventSeverity: error
          - &shop {GitRepository: shop}
          - &broken {GitRepository: broken, spec: {secretRef: {name: absent}}}

  - name: kinds, names and labels choose the objects
    steps:
      - commit: {README.md: one}
        apply:
          - *token
          - *out
          - Alert: out
            spec:
              <<: *spec
              eventSources:
                - {apiVersion: source.toolkit.fluxcd.io/v1beta1, kind: GitRepository, name: shop}
                - {<<: *all, matchLabels: {tier: web}}
                - {kind: GitRepository, name: db, matchLabels: {tier: cache}}
                - {kind: OCIRepository, name: "*"}
          - *shop
          - {GitRepository: blog, metadata: {labels: {tier: web}}}
          - {GitRepository: db, metadata: {labels: {tier: data}}}

  - name: an event is sent once, though two sources match it and the failure repeats
    steps:
      - apply:
          - *token
          - {Provider: out, spec: {type: opsgenie, address: <hook>/counted, secretRef: {name: access}}}
          - {Alert: out, spec: {<<: *spec, eventSources: [*all, {kind: GitRepository, name: broken}]}}
          - *broken
        reconcile: GitRepository/broken

  - name: a source in another namespace
    steps:
      - commit: {README.md: one}
        apply:
          - *token
          - *out
          - {Namespace: <ns>-other}
          - {Alert: out, spec: {<<: *spec, eventSources: [{<<: *all, namespace: <ns>-other}]}}
          - *shop
          - {GitRepository: blog, metadata: {namespace: <ns>-other}}

  - name: a suspended Alert sends nothing, also later
    steps:
      - commit: {README.md: one}
        apply: [*token, *out, {Alert: out, spec: {<<: *spec, suspend: true}}, *shop]
      - patch: {object: Alert/out, with: {spec: {suspend: false}}}
        commit: {README.md: two}

  - name: metadata comes from the object, the Alert and the controller
    steps:
      - commit: {README.md: one}
        apply:
          - *token
          - *out
          - {Alert: out, spec: {<<: *spec, summary: staging, eventMetadata: {env: test, empty: ""}}}
          - GitRepository: shop
            metadata: {annotations: {event.toolkit.fluxcd.io/team: cart, example.com/other: left-out}}

  - name: a key of the metadata is set in two places
    steps:
      - commit: {README.md: one}
        apply:
          - *token
          - *out
          - {Alert: out, spec: {<<: *spec, summary: wins, eventMetadata: {env: wins, summary: loses, revision: loses}}}
          - {GitRepository: shop, metadata: {annotations: {event.toolkit.fluxcd.io/env: loses}}}

  - name: exclusionList wins over inclusionList
    steps:
      - commit: {README.md: one}
        apply:
          - *token
          - *out
          - {Alert: out, spec: {<<: *spec, inclusionList: [absent, "^stored artifact"], exclusionList: ["(?i)ABSENT-\\w+"]}}
          - *shop
          - *broken
          - {GitRepository: excluded, spec: {secretRef: {name: absent-too}}}
          - {GitRepository: not-included, spec: {secretRef: {name: missing}}}

  - name: an invalid pattern is skipped
    steps:
      - commit: {README.md: one}
        apply:
          - *token
          - *out
          - {Alert: out, spec: {<<: *spec, exclusionList: ["(", absent]}}
          - {Provider: none, spec: {type: generic, address: <hook>/none}}
          - {Alert: none, spec: {<<: *spec, providerRef: {name: none}, inclusionList: ["(?=stored)"]}}
          - *shop
          - *broken

  - name: a source is of a kind of the Flux Operator
    steps:
      - commit: {README.md: one}
        apply: [*token, *out, {Alert: out, spec: {<<: *spec, eventSources: [{kind: ResourceSet, name: "*"}, *all]}}, *shop]
