flags: [--no-cross-namespace-refs=true, --default-service-account=default, --no-remote-bases=true]
scenarios:
  - name: the default service account may write only its own namespace
    steps:
      - webChart: {}
        apply:
          - {Namespace: <ns>-other}
          - RoleBinding: default
            roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}
            subjects: [{kind: ServiceAccount, name: default, namespace: <ns>}]
        release: [{}, {name: elsewhere, targetNamespace: <ns>-other}]

  - name: a chartRef to another namespace is denied
    steps:
      - apply: {HelmRelease: web, spec: {chartRef: {kind: HelmChart, name: web, namespace: <ns>-other}}}
