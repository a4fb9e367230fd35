scenarios:
  - name: a webhook fetches a push
    steps:
      - commit: {README.md: one}
        apply:
          - &token {Secret: token, stringData: {token: a-token}}
          - {GitRepository: shop}
          - Receiver: hook
            spec: {type: generic, interval: 1h, secretRef: {name: token}, resources: [{kind: GitRepository, name: shop}]}
      - notify: false
        commit: {README.md: two}
        webhook: {as: push}

  - name: a missing Secret is waited for
    steps:
      - apply:
          - &shop {ExternalArtifact: shop, metadata: {labels: {tier: web}}, spec: {}}
          - &hook
            Receiver: hook
            spec: &spec
              type: generic
              secretRef: {name: token}
              resources: [&entry {apiVersion: source.toolkit.fluxcd.io/v1, kind: ExternalArtifact, name: shop}]
        webhook: {as: before}
        differs:
          receiver-token-event: &no-token
            events Receiver/hook error Failed: null
            events Receiver/hook error TokenNotFound: stored
      - apply: *token
        reconcile: Receiver/hook
      - webhook: {as: after}

  - name: a Secret has no token
    steps:
      - apply: [{Secret: token, stringData: {password: a-token}}, *hook]
        differs:
          receiver-token-event: *no-token

  - name: an empty token
    steps:
      - apply: [{Secret: token, stringData: {token: ""}}, *shop, {Receiver: hook, spec: {<<: *spec, type: github}}]
        webhook: {as: unsigned, token: ""}
        differs:
          receiver-empty-token:
            Receiver/hook status:
              observedGeneration: -1
              conditions:
                Ready: {status: "False", reason: TokenNotFound, message: "", observedGeneration: 1}
                Reconciling: {status: "True", reason: ProgressingWithRetry, message: "", observedGeneration: 1}
            events Receiver/hook: {error TokenNotFound: stored}
            webhook/unsigned: {status: 404, requested: ""}

  - name: the path changes with the token
    steps:
      - apply: [*token, *shop, *hook]
      - apply: {Secret: token, stringData: {token: a-new-token}}
        reconcile: Receiver/hook
        webhook: [{as: new, token: a-new-token}, {as: old}]

  - name: a suspended Receiver is unavailable, and a deleted one is unknown
    steps:
      - apply: [*token, *shop, *hook]
        patch: {object: Receiver/hook, with: {spec: {suspend: true}}}
      - webhook: {as: suspended}
        delete: Receiver/hook
      - webhook: {as: deleted}

  - name: a body over 3 MiB is refused
    steps:
      - apply: [*token, *shop, *hook]
        webhook: [{as: largest, body: 3145728}, {as: too-large, body: 3145729}]

  - name: labels choose the objects
    steps:
      - apply:
          - *token
          - *shop
          - &blog {ExternalArtifact: blog, metadata: {labels: {tier: web}}, spec: {}}
          - &db {ExternalArtifact: db, spec: {}}
          - {Receiver: web, spec: {<<: *spec, resources: [{<<: *entry, name: "*", matchLabels: {tier: web}}]}}
          - {Receiver: all, spec: {<<: *spec, resources: &all [{<<: *entry, name: "*", matchLabels: {}}]}}
          - {Receiver: none, spec: {<<: *spec, resources: [{<<: *entry, name: "*", matchLabels: {tier: cache}}]}}
          - {Receiver: named, spec: {<<: *spec, resources: [{<<: *entry, name: db, matchLabels: {tier: web}}]}}
        webhook:
          - {as: web, receiver: web}
          - {as: all, receiver: all}
          - {as: none, receiver: none}
          - {as: named, receiver: named}

  - name: a missing object or kind stops no other
    steps:
      - apply:
          - *token
          - *shop
          - Receiver: hook
            spec:
              <<: *spec
              resources:
                - {<<: *entry, name: gone}
                - {apiVersion: fluxcd.controlplane.io/v1, kind: ResourceSetInputProvider, name: gone}
                - *entry
        webhook: {as: push}

  - name: a star without labels stops no other entry
    steps:
      - apply: [*token, *shop, *blog, {Receiver: hook, spec: {<<: *spec, resources: [{<<: *entry, name: "*"}, *entry]}}]
        webhook: {as: push}
        differs:
          receiver-bad-entry:
            Receiver/hook status.conditions:
              Ready: {status: "False", reason: InvalidSpec, message: "", observedGeneration: 1}
              Stalled: {status: "True", reason: InvalidSpec, message: "", observedGeneration: 1}
            events Receiver/hook: {error InvalidSpec: stored}

  - name: an object in another namespace
    steps:
      - apply:
          - *token
          - {Namespace: <ns>-other}
          - {ExternalArtifact: shop, metadata: {namespace: <ns>-other}, spec: {}}
          - *shop
          - {Receiver: hook, spec: {<<: *spec, resources: [{<<: *entry, namespace: <ns>-other}]}}
        webhook: {as: push}

  - name: an entry has no apiVersion, or an old one
    steps:
      - apply:
          - *token
          - *shop
          - {Receiver: none, spec: {<<: *spec, resources: [{kind: ExternalArtifact, name: shop}]}}
          - {Receiver: old, spec: {<<: *spec, resources: [{<<: *entry, apiVersion: source.toolkit.fluxcd.io/v1beta1}]}}
        webhook: [{as: none, receiver: none}, {as: old, receiver: old}]
        differs:
          receiver-api-version:
            webhook/none: &accepted {status: 200, requested: ExternalArtifact/shop}
            webhook/old: *accepted

  - name: resourceFilter and an entry's filter must both pass
    steps:
      - apply:
          - *token
          - *shop
          - *blog
          - *db
          - Receiver: hook
            spec:
              <<: *spec
              resourceFilter: res.metadata.name in req.apps && res.kind == 'ExternalArtifact'
              resources: [{<<: *entry, name: "*", matchLabels: {}, filter: "res.metadata.?labels.tier.hasValue()"}]
        webhook:
          - {as: shop, body: {apps: [shop, db]}}
          - {as: none, body: {apps: []}}

  - name: a filter sees only a body that is declared as JSON
    steps:
      - apply: [*token, *shop, {Receiver: hook, spec: {<<: *spec, resourceFilter: has(req.app)}}]
        webhook:
          - {as: json, body: {app: shop}, headers: {content-type: application/json; charset=utf-8}}
          - {as: text, body: {app: shop}, headers: {content-type: text/plain}}
          - {as: broken, body: "{oops"}
        differs:
          webhook-not-json: {webhook/broken status: 400}

  - name: a filter fails on a missing field
    steps:
      - apply: [*token, *shop, {Receiver: hook, spec: {<<: *spec, resourceFilter: req.app == 'shop'}}]
        webhook: {as: empty}

  - name: an invalid filter stalls the Receiver
    steps:
      - apply:
          - *token
          - {Receiver: syntax, spec: {<<: *spec, resourceFilter: req.app ==}}
          - {Receiver: variable, spec: {<<: *spec, resourceFilter: claims.sub == 'ci'}}
          - {Receiver: function, spec: {<<: *spec, resources: [{<<: *entry, filter: req.app.shout()}]}}
          - {Receiver: result, spec: {<<: *spec, resourceFilter: req.app.lowerAscii()}}
          - Receiver: oidc
            spec:
              type: generic-oidc
              resources: [*entry]
              oidcProviders: [{issuerURL: <issuer>, validations: [{expression: sub == 1, message: wrong}]}]

  - name: a Receiver that turns invalid is unavailable until it is corrected
    steps:
      - apply: [*token, *shop, *hook]
        patch: {object: Receiver/hook, with: {spec: {resourceFilter: req.app ==}}}
      - webhook: {as: invalid}
        patch: {object: Receiver/hook, with: {spec: {resourceFilter: "true"}}}
      - webhook: {as: corrected}

  - name: a filter is a field of the body
    steps:
      - apply: [*token, *shop, {Receiver: hook, spec: {<<: *spec, resourceFilter: req.deploy}}]
        webhook: {as: push, body: {deploy: true}}
        differs:
          cel-types:
            Receiver/hook status.conditions:
              Ready:
                status: "True"
                reason: Succeeded
                message: "Receiver initialized for path: /hook/b71aebd314c06ecbdba98c3a784136bf81014c3a9fa817daf50a6e76cb79adcc"
                observedGeneration: 1
            Receiver/hook status.webhookPath: /hook/b71aebd314c06ecbdba98c3a784136bf81014c3a9fa817daf50a6e76cb79adcc
            events Receiver/hook: {info Succeeded: stored Reconciliation finished}
            webhook/push: *accepted
