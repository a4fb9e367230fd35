scenarios:
  - name: github gets a status for a good commit and for a broken one
    steps:
      - commit: &good {cart.yaml: {ConfigMap: cart}}
        apply:
          - &token {Secret: access, stringData: {token: a-token}}
          - Provider: out
            spec: &forge {type: github, address: "http://<service>/acme/fleet.git", secretRef: {name: access}}
          - &alert
            Alert: out
            spec: &spec {providerRef: {name: out}, eventSources: [{kind: Kustomization, name: shop}]}
          - &source {GitRepository: shop}
          - &shop {Kustomization: shop}
      - &breaks
        commit: {cart.yaml: "kind: [oops"}

  - name: gitlab gets statuses for a project in a subgroup
    steps:
      - commit: *good
        apply:
          - {Secret: access, stringData: {username: robot, password: a-token}}
          - {Provider: out, spec: {<<: *forge, type: gitlab, address: "http://<service>/acme/ops/fleet"}}
          - *alert
          - *source
          - *shop
      - *breaks

  - name: gitea gets statuses
    steps:
      - commit: *good
        apply: [*token, {Provider: out, spec: {<<: *forge, type: gitea}}, *alert, *source, *shop]
      - *breaks

  - name: bitbucketserver gets build statuses
    steps:
      - commit: *good
        apply:
          - *token
          - Provider: out
            spec:
              <<: *forge
              type: bitbucketserver
              address: http://<service>/context/scm/acme/fleet.git
              commitStatusExpr: "'deploy'"
          - *alert
          - *source
          - *shop
      - *breaks

  - name: azuredevops gets statuses, with the summary in their genre
    steps:
      - commit: *good
        apply:
          - *token
          - {Provider: out, spec: {<<: *forge, type: azuredevops, address: "http://<service>/acme/ops/_git/fleet"}}
          - {Alert: out, spec: {<<: *spec, summary: staging}}
          - *source
          - *shop
      - *breaks

  - name: commitStatusExpr names the status, which is set once
    steps:
      - commit: *good
        apply:
          - *token
          - Provider: out
            spec:
              <<: *forge
              address: http://<service>/acme/counted
              commitStatusExpr: >-
                (event.involvedObject.kind + '/' + event.metadata.env + '/' + alert.metadata.name + '/' +
                provider.metadata.uid.split('-').first().value()).lowerAscii()
          - {Alert: out, spec: {<<: *spec, eventMetadata: {env: Test}}}
          - *source
          - *shop
      - reconcile: Kustomization/shop

  - name: an annotation names the commit, and other events set no status
    steps:
      - commit: *good
        apply:
          - *token
          - {Provider: out, spec: *forge}
          - &sources {Alert: out, spec: {<<: *spec, eventSources: [{kind: GitRepository, name: "*"}]}}
          - *source
          - GitRepository: annotated
            metadata: {annotations: {event.toolkit.fluxcd.io/commit: 0123456789abcdef0123456789abcdef01234567}}

  - name: a failure that names no commit
    steps:
      - apply:
          - *token
          - {Provider: out, spec: *forge}
          - *sources
          - {GitRepository: broken, spec: {secretRef: {name: absent}}}

  - name: githubdispatch
    steps:
      - commit: *good
        apply: [*token, {Provider: out, spec: {<<: *forge, type: githubdispatch}}, *sources, *source]

  - name: githubpullrequestcomment writes one comment, and edits it
    steps:
      - commit: *good
        apply:
          - *token
          - {Provider: out, spec: {<<: *forge, type: githubpullrequestcomment}}
          - *sources
          - *source
          - &preview {GitRepository: preview, metadata: {annotations: {event.toolkit.fluxcd.io/change_request: "7"}}}
      - &changes
        commit: {README.md: two}

  - name: gitlabmergerequestcomment writes one comment, and edits it
    steps:
      - commit: *good
        apply: [*token, {Provider: out, spec: {<<: *forge, type: gitlabmergerequestcomment}}, *sources, *preview]
      - *changes

  - name: giteapullrequestcomment writes one comment, and edits it
    steps:
      - commit: *good
        apply: [*token, {Provider: out, spec: {<<: *forge, type: giteapullrequestcomment}}, *sources, *preview]
      - *changes

  - name: an object fails, recovers and fails again
    steps:
      - commit: *good
        apply:
          - *token
          - {Provider: out, spec: {<<: *forge, address: "http://<service>/acme/counted"}}
          - {Alert: out, spec: {<<: *spec, eventSources: [{kind: GitRepository, name: shop}], exclusionList: [^stored artifact for revision]}}
          - GitRepository: shop
            metadata: {annotations: {event.toolkit.fluxcd.io/commit: 0123456789abcdef0123456789abcdef01234567}}
            spec: {secretRef: {name: absent}}
      - patch: {object: GitRepository/shop, with: {spec: {secretRef: null}}}
      - patch: {object: GitRepository/shop, with: {spec: {secretRef: {name: absent}}}}
        differs:
          state-not-deduplicated:
            POST /api/v3/repos/acme/counted/statuses/0123456789abcdef0123456789abcdef01234567 0.times: 2
