# Nothing reconciles an ExternalArtifact, so it only collects requests.
scenarios:
  - name: generic takes any request at its path
    steps:
      - apply:
          - &token {Secret: token, stringData: {token: a-token}}
          - &target {ExternalArtifact: shop, spec: {}}
          - Receiver: hook
            spec: &spec
              type: generic
              secretRef: {name: token}
              resources: [{apiVersion: source.toolkit.fluxcd.io/v1, kind: ExternalArtifact, name: shop}]
        webhook:
          - {as: text, body: anything}
          - {as: get, method: GET}
          - {as: other-path, token: another}

  - name: generic-hmac checks the signature
    steps:
      - apply: [*token, *target, {Receiver: hook, spec: {<<: *spec, type: generic-hmac}}]
        webhook:
          - {as: sha1, headers: {x-signature: "sha1={sha1}"}}
          - {as: sha256, headers: {x-signature: "sha256={sha256}"}}
          - {as: sha512, headers: {x-signature: "sha512={sha512}"}}
          - {as: md5, headers: {x-signature: "md5={md5}"}}
          - {as: bare, headers: {x-signature: "{sha256}"}}
          - {as: other-key, headers: {x-signature: "sha256={sha256:another}"}}
          - {as: unsigned}

  - name: generic-hmac keeps the newline at the end of its token
    steps:
      - apply:
          - &untrimmed {Secret: token, stringData: {token: "a-token\n"}}
          - *target
          - {Receiver: hook, spec: {<<: *spec, type: generic-hmac}}
        webhook:
          - {as: whole, token: "a-token\n", headers: {x-signature: "sha256={sha256}"}}
          - {as: trimmed, token: "a-token\n", headers: {x-signature: "sha256={sha256:a-token}"}}

  - name: github checks the signature and the event
    steps:
      - apply: [*token, *target, {Receiver: hook, spec: {<<: *spec, type: github, events: [ping, PUSH]}}]
        webhook:
          - {as: push, headers: &push {x-github-event: push, x-hub-signature-256: "sha256={sha256}"}}
          - {as: sha1, headers: {x-github-event: ping, x-hub-signature: "sha1={sha1}"}}
          - {as: form, body: "payload=%7B%7D", headers: {<<: *push, content-type: application/x-www-form-urlencoded}}
          - {as: issues, headers: {<<: *push, x-github-event: issues}}
          - {as: wrong-newer, headers: {<<: *push, x-hub-signature-256: "sha256={sha256:another}", x-hub-signature: "sha1={sha1}"}}
          - {as: unsigned, headers: {x-github-event: push}}

  - name: gitlab checks the token and the event
    steps:
      - apply: [*token, *target, {Receiver: hook, spec: {<<: *spec, type: gitlab, events: [Push Hook]}}]
        webhook:
          - {as: push, headers: {x-gitlab-token: a-token, x-gitlab-event: push hook}}
          - {as: tag, headers: {x-gitlab-token: a-token, x-gitlab-event: Tag Push Hook}}
          - {as: no-event, headers: {x-gitlab-token: a-token}}
          - {as: other-token, headers: {x-gitlab-token: another, x-gitlab-event: Push Hook}}

  - name: bitbucket checks the signature and the event
    steps:
      - apply: [*token, *target, {Receiver: hook, spec: {<<: *spec, type: bitbucket, events: ["repo:refs_changed"]}}]
        webhook:
          - {as: push, headers: {x-event-key: "repo:refs_changed", x-hub-signature: "sha256={sha256}"}}
          - {as: fork, headers: {x-event-key: "repo:forked", x-hub-signature: "sha256={sha256}"}}
          - {as: unsigned, headers: {x-event-key: "repo:refs_changed"}}

  - name: harbor checks the token, and has no events
    steps:
      - apply: [*token, *target, {Receiver: hook, spec: {<<: *spec, type: harbor, events: [push]}}]
        webhook:
          - {as: token, headers: {authorization: a-token}}
          - {as: bearer, headers: {authorization: Bearer a-token}}
          - {as: none}

  - name: nexus checks the signature
    steps:
      - apply: [*token, *target, {Receiver: hook, spec: {<<: *spec, type: nexus}}]
        webhook:
          - {as: signed, body: {action: CREATED}, headers: &nexus {x-nexus-webhook-signature: "{sha1}"}}
          - {as: text, body: "{oops", headers: *nexus}
          - {as: other-key, headers: {x-nexus-webhook-signature: "{sha1:another}"}}
          - {as: unsigned}

  - name: dockerhub, quay and acr need a JSON object
    steps:
      - apply:
          - *token
          - *target
          - {Receiver: dockerhub, spec: {<<: *spec, type: dockerhub}}
          - {Receiver: quay, spec: {<<: *spec, type: quay}}
          - {Receiver: acr, spec: {<<: *spec, type: acr}}
        webhook:
          - {as: dockerhub, receiver: dockerhub, body: {push_data: {tag: 1.0.0}}}
          - {as: dockerhub-text, receiver: dockerhub, body: "{oops"}
          - {as: quay, receiver: quay, body: {updated_tags: [1.0.0]}}
          - {as: quay-list, receiver: quay, body: []}
          - {as: acr, receiver: acr, body: {action: push, target: {tag: 1.0.0}}}
          - {as: acr-empty, receiver: acr, body: ""}

  - name: cdevents checks the body and the event
    steps:
      - apply:
          - *token
          - *target
          - {Receiver: hook, spec: {<<: *spec, type: cdevents, events: [&merged dev.cdevents.change.merged.0.2.0]}}
        webhook:
          - as: merged
            headers: {ce-type: *merged}
            body: &cdevent
              context: {version: 0.4.1, id: one, source: /ci, type: *merged, timestamp: "2030-01-01T00:00:00Z"}
              subject: {id: change-1, source: /ci, type: change, content: {}}
          - {as: other-event, headers: {ce-type: dev.cdevents.change.created.0.3.0}, body: *cdevent}
          - {as: no-cdevent, headers: {ce-type: *merged}, body: {context: {}}}

  - name: generic-oidc checks the token of its issuer
    steps:
      - apply:
          - *target
          - Receiver: hook
            spec:
              type: generic-oidc
              resources: &resources [{apiVersion: source.toolkit.fluxcd.io/v1, kind: ExternalArtifact, name: shop}]
              oidcProviders:
                - {issuerURL: <issuer>, validations: [{expression: "claims.sub == 'ci'", message: not the CI}]}
        webhook:
          - {as: valid, token: "", claims: {sub: ci}}
          - {as: other-subject, token: "", claims: {sub: visitor}}
          - {as: no-subject, token: "", claims: {}}
          - {as: other-audience, token: "", claims: {sub: ci, aud: shop}}
          - {as: other-issuer, token: "", claims: {sub: ci, iss: another}}
          - {as: other-key, token: "", claims: {sub: ci}, signer: stranger}
          - {as: expired, token: "", claims: {sub: ci, exp: 1000000000}}
          - {as: early, token: "", claims: {sub: ci, nbf: 3900000000}}
          - {as: no-token, token: ""}

  - name: generic-oidc has an audience, variables, and claims for its filters
    steps:
      - apply:
          - *target
          - Receiver: hook
            spec:
              type: generic-oidc
              resources: *resources
              resourceFilter: claims.repository.endsWith('/' + res.metadata.name)
              oidcProviders:
                - issuerURL: <issuer>
                  audience: fleet
                  variables:
                    - {name: parts, expression: "claims.repository.split('/')"}
                    - {name: owner, expression: "vars.parts[0]"}
                  validations:
                    - {expression: "vars.owner == 'acme'", message: another owner}
                    - {expression: claims.attempt + 1.0 == 2.0, message: a retry}
        webhook:
          - {as: shop, token: "", claims: {aud: [other, fleet], repository: acme/shop, attempt: 1}}
          - {as: blog, token: "", claims: {aud: fleet, repository: acme/blog, attempt: 1}}
          - {as: other-owner, token: "", claims: {aud: fleet, repository: other/shop, attempt: 1}}
          - {as: retry, token: "", claims: {aud: fleet, repository: acme/shop, attempt: 2}}
          - {as: default-audience, token: "", claims: {repository: acme/shop, attempt: 1}}

  - name: an authentic webhook in an unusual form
    steps:
      - apply:
          - *untrimmed
          - *target
          - {Receiver: github, spec: {<<: *spec, type: github}}
          - {Receiver: gitlab, spec: {<<: *spec, type: gitlab}}
        webhook:
          - {as: text, receiver: github, token: "a-token\n", headers: {<<: *push, content-type: text/plain}}
          - {as: query, receiver: github, token: "a-token\n", headers: *push, query: "?from=ci"}
          - {as: trimmed, receiver: gitlab, token: "a-token\n", headers: {x-gitlab-token: a-token}}
        differs:
          authentic-webhook:
            webhook/text: &accepted {status: 200, requested: ExternalArtifact/shop}
            webhook/query: *accepted
            webhook/trimmed: *accepted
