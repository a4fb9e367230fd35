flags: [--no-cross-namespace-refs=true, --default-service-account=default, --no-remote-bases=true]
scenarios:
  - name: accessFrom does not admit a policy
    steps:
      - standIn: {push: [1.0.0]}
        apply:
          - {Namespace: <ns>-images}
          - ImageRepository: web
            metadata: {namespace: <ns>-images}
            spec: {image: <stand-in>/web, accessFrom: {namespaceSelectors: [{matchLabels: {}}]}}
          - {ImagePolicy: web, spec: {imageRepositoryRef: {namespace: <ns>-images}}}

  - name: an automation may not use the GitRepository of another namespace
    steps:
      - apply: {ImageUpdateAutomation: web, spec: {sourceRef: {namespace: <ns>-git}}}
