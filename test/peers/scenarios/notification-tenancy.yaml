flags: [--no-cross-namespace-refs=true, --default-service-account=default, --no-remote-bases=true]
scenarios:
  - name: a Receiver triggers only its own namespace
    steps:
      - apply:
          - {Secret: token, stringData: {token: a-token}}
          - {Namespace: <ns>-other}
          - {ExternalArtifact: shop, spec: {}}
          - {ExternalArtifact: shop, metadata: {namespace: <ns>-other}, spec: {}}
          - Receiver: hook
            spec:
              type: generic
              secretRef: {name: token}
              resources:
                - {apiVersion: source.toolkit.fluxcd.io/v1, kind: ExternalArtifact, name: shop, namespace: <ns>-other}
                - {apiVersion: source.toolkit.fluxcd.io/v1, kind: ExternalArtifact, name: shop, namespace: <ns>}
        webhook: {as: push}
        differs:
          receiver-bad-entry:
            Receiver/hook status.conditions:
              Ready: {status: "False", reason: AccessDenied, message: "", observedGeneration: 1}
              Stalled: {status: "True", reason: AccessDenied, message: "", observedGeneration: 1}
            events Receiver/hook: {error AccessDenied: stored}

  - name: an Alert hears only its own namespace
    steps:
      - commit: {README.md: one}
        apply:
          - {Namespace: <ns>-other}
          - {Provider: out, spec: {type: generic, address: <hook>/out}}
          - Alert: out
            spec:
              providerRef: {name: out}
              eventSources: [{kind: GitRepository, name: "*"}, {kind: GitRepository, name: "*", namespace: <ns>-other}]
          - {GitRepository: shop}
          - {GitRepository: blog, metadata: {namespace: <ns>-other}}
        differs:
          early-warnings:
            events Alert/out: {error AccessDenied: stored}
