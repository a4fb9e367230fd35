flags: [--override-manager=editor, --custom-apply-stage-kinds=rbac.authorization.k8s.io/Role]
scenarios:
  - name: the fields of an overridden manager are removed
    steps:
      - commit: {a.yaml: {ConfigMap: a, data: {size: "1"}}}
        apply: [{GitRepository: shop}, {Kustomization: shop}]
      - patch:
          - {object: ConfigMap/a, manager: editor, with: {data: {edited: x}}}
          - {object: ConfigMap/a, manager: editor-web, with: {data: {prefixed: x}}}
          - {object: ConfigMap/a, manager: operator, with: {data: {kept: x}}}
        reconcile: Kustomization/shop

  - name: a custom stage applies a Role before its binding is tried
    steps:
      - commit: {a.yaml: {ConfigMap: a}}
        apply:
          - {ServiceAccount: team}
          - {Role: team, rules: [{apiGroups: ["", rbac.authorization.k8s.io], resources: ["*"], verbs: [get, list, watch, create, patch]}]}
          - {RoleBinding: team, roleRef: {kind: Role, name: team}, subjects: [{kind: ServiceAccount, name: team, namespace: <ns>}]}
          - {GitRepository: shop}
          - {Kustomization: shop, spec: {serviceAccountName: team}}
      - commit:
          rbac.yaml:
            - {ServiceAccount: web}
            - {Role: reader, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}
            - {RoleBinding: reader, roleRef: {kind: Role, name: reader}, subjects: [{kind: ServiceAccount, name: web, namespace: <ns>}]}
