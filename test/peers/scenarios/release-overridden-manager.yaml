flags: [--override-manager=editor, --custom-apply-stage-kinds=rbac.authorization.k8s.io/Role]
scenarios:
  - name: a field that an overridden manager added is drift
    steps:
      - webChart: {}
        release: {driftDetection: {mode: enabled}, values: {data: {a: "1"}}}
      - patch: {object: ConfigMap/web, manager: editor, with: {data: {own: x}}}
        reconcile: HelmRelease/web
