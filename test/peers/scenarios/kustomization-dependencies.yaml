scenarios:
  - name: a missing dependency is waited for
    steps:
      - commit: &files {db/a.yaml: {ConfigMap: db}, web/a.yaml: {ConfigMap: web}}
        apply:
          - {GitRepository: shop}
          - &web {Kustomization: web, spec: {path: web, sourceRef: {name: shop}, dependsOn: [{name: db}]}}
      - apply: &db {Kustomization: db, spec: {path: db, sourceRef: {name: shop}}}

  - name: a failed dependency holds a commit back, until it recovers
    steps:
      - commit: *files
        apply: [{GitRepository: shop}, *db, *web]
      - commit: {db/kustomization.yaml: {resources: [gone.yaml]}, web/a.yaml: {ConfigMap: web, data: {size: "2"}}}
      - commit: {db/kustomization.yaml: null}

  - name: a suspended dependency stays behind the revision
    steps:
      - commit: *files
        apply: [{GitRepository: shop}, *db, *web]
      - patch: {object: Kustomization/db, with: {spec: {suspend: true}}}
      - commit: {web/a.yaml: {ConfigMap: web, data: {size: "2"}}}

  - name: a suspended dependency with another source holds nothing back
    steps:
      - commit: *files
        apply:
          - {GitRepository: db}
          - {Kustomization: db, spec: {path: db}}
          - {Kustomization: db, spec: {path: db, suspend: true}}
          - {GitRepository: shop}
      - apply: *web

  - name: a source and a dependency are in another namespace
    steps:
      - commit: *files
        apply:
          - {Namespace: <ns>-base}
          - {GitRepository: shop, metadata: {namespace: <ns>-base}}
          - {<<: *db, metadata: {namespace: <ns>-base}}
          - Kustomization: web
            spec: {path: web, sourceRef: {name: shop, namespace: <ns>-base}, dependsOn: [{name: db, namespace: <ns>-base}]}

  - name: readyExpr replaces the Ready check
    steps:
      - commit: *files
        apply:
          - {GitRepository: shop}
          - {Kustomization: db, metadata: {labels: {v: "1"}}, spec: {path: gone, sourceRef: {name: shop}}}
          - Kustomization: web
            metadata: {labels: {v: "2"}}
            spec: {path: web, sourceRef: {name: shop}, dependsOn: [{name: db, readyExpr: dep.metadata.labels.v == self.metadata.labels.v}]}
        differs:
          missing-path-attempted:
            Kustomization/db status.lastAttemptedRevision: main@sha1:<commit-1>
      - patch: {object: Kustomization/db, with: {metadata: {labels: {v: "2"}}}}

  - name: a readyExpr that reads a missing field is waited for
    steps:
      - commit: *files
        apply:
          - {GitRepository: shop}
          - *db
          - {Kustomization: web, spec: {path: web, sourceRef: {name: shop}, dependsOn: [{name: db, readyExpr: "dep.status.gone == 1"}]}}

  - name: an invalid readyExpr stalls
    steps:
      - commit: *files
        apply:
          - {GitRepository: shop}
          - *db
          - {Kustomization: web, spec: {path: web, sourceRef: {name: shop}, dependsOn: [{name: db, readyExpr: "dep."}]}}

  - name: a Kustomization depends on itself
    steps:
      - commit: *files
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {dependsOn: [{name: shop}]}}]
        differs:
          dependency-cycle:
            Kustomization/shop status.conditions.Ready.message: ""
            Kustomization/shop status.conditions.Stalled: {message: "", observedGeneration: 1, reason: DependencyNotReady, status: "True"}
            Kustomization/shop status.observedGeneration: 1
            events Kustomization/shop error DependencyNotReady revision=main@sha1:<commit-1>: sent
            events Kustomization/shop info DependencyNotReady revision=main@sha1:<commit-1>: null

  - name: a broken build is reported only once its dependency is ready
    steps:
      - commit: {db/a.yaml: {ConfigMap: db}, web/kustomization.yaml: {resources: [gone.yaml]}}
        apply: [{GitRepository: shop}, *web]
      - apply: *db

  - name: one commit changes a child's files and its variables
    steps:
      - commit:
          parent/child.yaml: {Kustomization: child, spec: {path: child, sourceRef: {name: shop}, dependsOn: [{name: shop}], postBuild: {substitute: {a: one}}}}
          child/a.yaml: {ConfigMap: a, data: {size: "${a}"}}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {path: parent}}]
      - commit:
          parent/child.yaml: {Kustomization: child, spec: {path: child, sourceRef: {name: shop}, dependsOn: [{name: shop}], postBuild: {substitute: {b: two}}}}
          child/a.yaml: {ConfigMap: a, data: {size: "${b}"}}

  - name: a parent fails to apply a child's new variables
    steps:
      - commit:
          parent/child.yaml: {Kustomization: child, spec: {path: child, sourceRef: {name: shop}, postBuild: {substitute: {size: old}}}}
          child/a.yaml: {ConfigMap: a, data: {size: "${size}", files: old}}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {path: parent}}]
      - commit:
          parent/child.yaml: {Kustomization: child, spec: {path: child, sourceRef: {name: shop}, postBuild: {substitute: {size: new}}}}
          parent/web.yaml: {Service: web, spec: {ports: [{port: 99999}]}}
          child/a.yaml: {ConfigMap: a, data: {size: "${size}", files: new}}
        differs:
          one-commit:
            ConfigMap/a data.files: old
            Kustomization/child status.conditions.Ready: {message: "", observedGeneration: 1, reason: DependencyNotReady, status: "False"}
            Kustomization/child status.history.0.metadata.revision: main@sha1:<commit-1>
            Kustomization/child status.history.1: null
            Kustomization/child status.lastAppliedRevision: main@sha1:<commit-1>
            Kustomization/child status.lastAttemptedRevision: main@sha1:<commit-1>
            events Kustomization/child info DependencyNotReady revision=main@sha1:<commit-2>: sent Dependencies do not meet
            events Kustomization/child info Progressing revision=main@sha1:<commit-2>: null
            events Kustomization/child info ReconciliationSucceeded commit_status=update revision=main@sha1:<commit-2>: null
