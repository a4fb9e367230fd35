scenarios:
  - name: a missing source is waited for
    steps:
      - apply: {Kustomization: shop}
      - commit: {a.yaml: {ConfigMap: a}}
        apply: {GitRepository: shop}

  - name: a source without an artifact is waited for
    steps:
      - apply: [{GitRepository: shop, spec: {suspend: true}}, {Kustomization: shop}]

  - name: a deleted source prunes nothing
    steps:
      - commit: {a.yaml: {ConfigMap: a}}
        apply: &shop [{GitRepository: shop}, {Kustomization: shop}]
      - delete: GitRepository/shop
        differs:
          inputs-watched:
            Kustomization/shop status.conditions.Ready: {message: "", observedGeneration: 1, reason: ArtifactFailed, status: "False"}
      - reconcile: Kustomization/shop
        differs: {inputs-watched: {}}

  - name: a missing path fails, and prunes nothing
    steps:
      - commit: {app/a.yaml: {ConfigMap: a}}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {path: app, retryInterval: 30m}}]
      - commit: {app/a.yaml: null, other/a.yaml: {ConfigMap: a}}
        differs:
          missing-path-attempted:
            Kustomization/shop status.lastAttemptedRevision: main@sha1:<commit-2>
      - patch: {object: Kustomization/shop, with: {spec: {path: other}}}
        differs: {missing-path-attempted: {}}

  - name: a path that is a file fails
    steps:
      - commit: {a.yaml: {ConfigMap: a}}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {path: a.yaml}}]

  - name: a missing resource fails, prunes nothing, and recovers
    steps:
      - commit: {kustomization.yaml: {resources: [a.yaml]}, a.yaml: {ConfigMap: a}}
        apply: *shop
      - commit: {kustomization.yaml: {resources: [b.yaml]}}
      - commit: {b.yaml: {ConfigMap: b}}

  - name: invalid YAML fails the build
    steps:
      - commit: {a.yaml: {ConfigMap: a}, b.yaml: "kind: [ConfigMap\n"}
        apply: *shop

  - name: a YAML file that is no manifest fails the build
    steps:
      - commit: {a.yaml: {ConfigMap: a}, values.yaml: {replicas: 2}}
        apply: *shop

  - name: an object that is declared twice fails the build
    steps:
      - commit: {a.yaml: {ConfigMap: a}, b.yaml: {ConfigMap: a}}
        apply: *shop

  - name: a patch without a match fails the build
    steps:
      - commit: {a.yaml: {ConfigMap: a}}
        apply:
          - {GitRepository: shop}
          - {Kustomization: shop, spec: {patches: [{patch: '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}}'}]}}

  - name: a resource outside the source fails the build
    steps:
      - commit: {kustomization.yaml: {resources: [../outside.yaml]}}
        apply: *shop

  - name: an absolute component fails the build
    steps:
      - commit: {a.yaml: {ConfigMap: a}}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {components: [/extra]}}]

  - name: helmCharts fails the build
    steps:
      - commit: {kustomization.yaml: {helmCharts: [{name: web}]}}
        apply: *shop

  - name: a plugin that is not built in fails the build
    steps:
      - commit:
          kustomization.yaml: {generators: [plugin.yaml]}
          plugin.yaml: "{apiVersion: acme.test/v1, kind: Run, metadata: {name: run}}"
        apply: *shop

  - name: a file base that is no repository fails the build
    steps:
      - commit: {kustomization.yaml: {resources: ["file:///nonexistent/shop//deploy"]}}
        apply: *shop

  - name: a merge key in a transformer is merged, and a quoted one is dropped
    steps:
      - commit:
          kustomization.yaml: {resources: [a.yaml], transformers: [notes.yaml]}
          a.yaml: {ConfigMap: a}
          notes.yaml: |
            apiVersion: builtin
            kind: AnnotationsTransformer
            metadata: {name: notes}
            fieldSpecs: [{path: metadata/annotations, create: true}]
            annotations: {<<: {merged: one}, own: two}
            "<<": {annotations: {dropped: three}}
        apply: *shop

  - name: unknown fields of the root kustomization file are dropped
    steps:
      - commit:
          kustomization.yaml: {resources: [web.yaml], owner: me, images: [{name: app, newTag: "2", comment: new}]}
          web.yaml: {Deployment: web, spec: {replicas: 0}}
        apply: *shop
        differs:
          content-ignored:
            Kustomization/shop status.conditions.ContentIgnored: {message: "", observedGeneration: 1, reason: ContentIgnored, status: "True"}
            events Kustomization/shop error ContentIgnored revision=main@sha1:<commit-1>: sent

  - name: a misspelt resources field empties the build
    steps:
      - commit: {kustomization.yaml: {resources: [a.yaml]}, a.yaml: {ConfigMap: a}}
        apply: *shop
      - commit: {kustomization.yaml: {resource: [a.yaml]}}
        differs:
          misspelt-resources:
            ConfigMap/a: {labels: {kustomize.toolkit.fluxcd.io/name: shop, kustomize.toolkit.fluxcd.io/namespace: <ns>}, managers: {kustomize-controller Apply: metadata.labels.kustomize.toolkit.fluxcd.io/name metadata.labels.kustomize.toolkit.fluxcd.io/namespace}}
            Kustomization/shop status.conditions.Ready: {message: kustomize build failed, observedGeneration: 1, reason: BuildFailed, status: "False"}
            Kustomization/shop status.conditions.Reconciling: {message: kustomize build failed, observedGeneration: 1, reason: ProgressingWithRetry, status: "True"}
            Kustomization/shop status.history.0.metadata.revision: main@sha1:<commit-1>
            Kustomization/shop status.history.1: null
            Kustomization/shop status.inventory.entries.0: {id: <ns>_a__ConfigMap, "v": v1}
            Kustomization/shop status.lastAppliedRevision: main@sha1:<commit-1>
            events Kustomization/shop error BuildFailed revision=main@sha1:<commit-2>: sent kustomize build failed
            events Kustomization/shop info Progressing revision=main@sha1:<commit-2>: null
            events Kustomization/shop info ReconciliationSucceeded commit_status=update revision=main@sha1:<commit-2>: null

  - name: an unknown field of a base fails the build
    steps:
      - commit: {base/kustomization.yaml: {resources: [a.yaml], owner: me}, base/a.yaml: {ConfigMap: a}}
        apply: *shop

  - name: numbers and booleans in the root kustomization file become text
    steps:
      - commit:
          kustomization.yaml: |
            resources: [web.yaml]
            nameSuffix: 2
            commonAnnotations: {scrape: true, port: 8080}
            labels: [{pairs: {version: 3}}]
            images: [{name: app, newTag: 1.5}]
          web.yaml: {Deployment: web, spec: {replicas: 0}}
        apply: *shop

  - name: a number in the root kustomization file would lose a digit
    steps:
      - commit:
          kustomization.yaml: "resources: [web.yaml]\nimages: [{name: app, newTag: 1.10}]\n"
          web.yaml: {Deployment: web, spec: {replicas: 0}}
        apply: *shop
        differs:
          number-loses-digits:
            Deployment/web: null
            Kustomization/shop status.conditions.Ready: {message: kustomize build failed, observedGeneration: 1, reason: BuildFailed, status: "False"}
            Kustomization/shop status.conditions.Reconciling: {message: kustomize build failed, observedGeneration: 1, reason: ProgressingWithRetry, status: "True"}
            Kustomization/shop status.history: null
            Kustomization/shop status.inventory: null
            Kustomization/shop status.lastAppliedRevision: null
            Kustomization/shop status.observedGeneration: -1
            events Kustomization/shop error BuildFailed revision=main@sha1:<commit-1>: sent kustomize build failed
            events Kustomization/shop info Progressing revision=main@sha1:<commit-1>: null
            events Kustomization/shop info ReconciliationSucceeded commit_status=update revision=main@sha1:<commit-1>: null

  - name: a file has CR line endings
    steps:
      - commit:
          all.yaml: "apiVersion: v1\rkind: ConfigMap\rmetadata: {name: a, namespace: <ns>}\r---\rapiVersion: v1\rkind: ConfigMap\rmetadata: {name: b, namespace: <ns>}\r"
        apply: *shop
        differs:
          line-endings:
            ConfigMap/b: {labels: {kustomize.toolkit.fluxcd.io/name: shop, kustomize.toolkit.fluxcd.io/namespace: <ns>}, managers: {kustomize-controller Apply: metadata.labels.kustomize.toolkit.fluxcd.io/name metadata.labels.kustomize.toolkit.fluxcd.io/namespace}}
            Kustomization/shop status.inventory.entries.1: {id: <ns>_b__ConfigMap, "v": v1}
            events Kustomization/shop info Progressing revision=main@sha1:<commit-1>: "sent ConfigMap/<ns>/a created\nConfigMap/<ns>/b created"

  - name: documents have no separator
    steps:
      - commit:
          all.yaml: |
            {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "namespace": "<ns>"}}
            {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b", "namespace": "<ns>"}}
        apply: *shop
        differs:
          missing-separator:
            ConfigMap/a: null
            Kustomization/shop status.conditions.Ready: {message: kustomize build failed, observedGeneration: 1, reason: BuildFailed, status: "False"}
            Kustomization/shop status.conditions.Reconciling: {message: kustomize build failed, observedGeneration: 1, reason: ProgressingWithRetry, status: "True"}
            Kustomization/shop status.history: null
            Kustomization/shop status.inventory: null
            Kustomization/shop status.lastAppliedRevision: null
            Kustomization/shop status.observedGeneration: -1
            events Kustomization/shop error BuildFailed revision=main@sha1:<commit-1>: sent kustomize build failed
            events Kustomization/shop info Progressing revision=main@sha1:<commit-1>: null
            events Kustomization/shop info ReconciliationSucceeded commit_status=update revision=main@sha1:<commit-1>: null

  - name: a key that is written twice fails the build
    steps:
      - commit: {a.yaml: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: <ns>}\ndata: {a: x, a: z}\n"}
        apply: *shop

  - name: an object with only generateName fails the build
    steps:
      - commit: {a.yaml: {ConfigMap: a, metadata: {name: null, generateName: a-}}}
        apply: *shop

  - name: a folder has two kustomization files
    steps:
      - commit: {kustomization.yaml: {resources: [a.yaml]}, kustomization.yml: {resources: []}, a.yaml: {ConfigMap: a}}
        apply: *shop
