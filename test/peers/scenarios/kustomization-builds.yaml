scenarios:
  - name: a folder without a kustomization file gives all its manifests
    steps:
      - commit:
          a.yaml: {ConfigMap: a, data: {size: "1"}}
          deep/er/b.yml: [{ConfigMap: b}, {ServiceAccount: b}]
          c.json: '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c", "namespace": "<ns>"}}'
          empty.yaml: "# nothing\n"
          part/kustomization.yaml: {resources: [listed.yaml]}
          part/listed.yaml: {ConfigMap: listed}
          part/unlisted.yaml: {ConfigMap: unlisted}
        apply: &shop [{GitRepository: shop}, {Kustomization: shop}]
      - commit: {a.yaml: {ConfigMap: a, data: {size: "2"}}}
      - commit: {README.md: no manifest changes}

  - name: path picks an overlay, which reads a base and a file above it
    steps:
      - commit:
          base/kustomization.yaml: {resources: [web.yaml]}
          base/web.yaml: {Deployment: web, spec: {replicas: 0}}
          shared.yaml: {ConfigMap: shared}
          prod/Kustomization:
            resources: [../base, ../shared.yaml]
            labels: [{pairs: {tier: prod}, includeTemplates: true}]
            commonAnnotations: {team: shop}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {path: ./prod/}}]

  - name: a path above the root means the root
    steps:
      - commit: {a.yaml: {ConfigMap: a}}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {path: ../..}}]

  - name: a folder with no manifests is Ready
    steps:
      - commit: {README.md: nothing}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {wait: true}}]

  - name: targetNamespace, namePrefix and nameSuffix replace those of the file
    steps:
      - commit:
          kustomization.yaml: {resources: [all.yaml], namespace: nowhere, namePrefix: file-, nameSuffix: -file}
          all.yaml:
            - {ServiceAccount: web, metadata: {namespace: null}}
            - {Deployment: web, metadata: {namespace: null}, spec: {replicas: 0, template: {spec: {serviceAccountName: web}}}}
        apply:
          - {GitRepository: shop}
          - {Kustomization: shop, spec: {targetNamespace: <ns>, namePrefix: blue-, nameSuffix: -v1}}
      - patch: {object: Kustomization/shop, with: {spec: {nameSuffix: -v2}}}

  - name: targetNamespace renames a Namespace of the build
    steps:
      - commit: {all.yaml: [{Namespace: other}, {ConfigMap: a}]}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {targetNamespace: <ns>-app}}]

  - name: commonMetadata overrides the manifest, and stays out of Pod templates
    steps:
      - commit: {web.yaml: {Deployment: web, metadata: {labels: {team: old}}, spec: {replicas: 0}}}
        apply:
          - {GitRepository: shop}
          - {Kustomization: shop, spec: {commonMetadata: {labels: {team: shop}, annotations: {owner: me}}}}

  - name: images override the entries of the file
    steps:
      - commit:
          kustomization.yaml:
            resources: [web.yaml]
            images: [{name: a, newName: file/a, newTag: file}, {name: b, newTag: file}, {name: c, newTag: file}]
          web.yaml:
            Deployment: web
            spec:
              replicas: 0
              template: {spec: {containers: [{name: a, image: "a:1"}, {name: b, image: "b:1"}, {name: c, image: "c:1"}, {name: d, image: "d:1"}]}}
        apply:
          - {GitRepository: shop}
          - Kustomization: shop
            spec:
              images:
                - {name: a, newTag: spec}
                - {name: b, newName: spec/b}
                - {name: c, digest: "sha256:24a0c4b4a4c0eb97a1aabb8e29f18e917d05abfe1b7a7c07857230879ce7d3d3"}
                - {name: d, newName: spec/d, newTag: "2"}

  - name: patches follow those of the file, and choose objects by every field of target
    steps:
      - commit:
          kustomization.yaml:
            resources: [all.yaml]
            patches: [{target: {name: a}, patch: '[{"op": "add", "path": "/data", "value": {"by": "file"}}]'}]
          all.yaml:
            - {ConfigMap: a}
            - {ConfigMap: b, metadata: {labels: {tier: web}, annotations: {patch: me}}}
            - {ConfigMap: c, metadata: {labels: {tier: web}}}
            - {ConfigMap: dropped}
            - {Deployment: web, spec: {replicas: 0}}
        apply:
          - {GitRepository: shop}
          - Kustomization: shop
            spec:
              patches:
                - {target: {kind: ConfigMap, name: a}, patch: '[{"op": "replace", "path": "/data/by", "value": "spec"}]'}
                - target: {labelSelector: tier=web, annotationSelector: patch=me}
                  patch: '[{"op": "add", "path": "/data", "value": {"by": "selector"}}]'
                - target: {group: apps, version: v1, namespace: <ns>, name: "w.*"}
                  patch: '{"kind": "Deployment", "metadata": {"name": "any"}, "spec": {"minReadySeconds": 3}}'
                - patch: '{"$patch": "delete", "apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "dropped", "namespace": "<ns>"}}'

  - name: a missing component fails, until ignoreMissingComponents is set
    steps:
      - commit:
          app/a.yaml: {ConfigMap: a}
          extra/kustomization.yaml: {apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, resources: [b.yaml]}
          extra/b.yaml: {ConfigMap: b}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {path: app, components: [../extra, ../gone]}}]
      - patch: {object: Kustomization/shop, with: {spec: {ignoreMissingComponents: true}}}

  - name: buildMetadata names the files of each object
    steps:
      - commit:
          base/kustomization.yaml: {resources: [a.yaml], configMapGenerator: [{name: made, literals: [a=1]}]}
          base/a.yaml: {ConfigMap: a}
          prod/kustomization.yaml: {resources: [../base], namespace: <ns>}
        apply:
          - {GitRepository: shop}
          - {Kustomization: shop, spec: {path: prod, buildMetadata: [originAnnotations, transformerAnnotations]}}

  - name: a kustomization file without resources adds origin annotations
    steps:
      - commit: {kustomization.yaml: {configMapGenerator: [{name: made, namespace: <ns>, literals: [a=1]}]}}
        apply: *shop

  - name: a changed generator file gives a new name, and the old object is pruned
    steps:
      - commit:
          kustomization.yaml:
            namespace: <ns>
            resources: [web.yaml]
            configMapGenerator: [{name: settings, envs: [settings.env], files: [motd=message.txt]}]
          settings.env: "SIZE=1\n"
          message.txt: hello
          web.yaml:
            Deployment: web
            spec: {replicas: 0, template: {spec: {volumes: [{name: settings, configMap: {name: settings}}]}}}
        apply: *shop
      - commit: {settings.env: "SIZE=2\n"}

  - name: replacements, transformers and the older patch fields work
    steps:
      - commit:
          kustomization.yaml:
            resources: [all.yaml]
            transformers: [label.yaml]
            patchesStrategicMerge: [patch.yaml]
            replacements:
              - source: {name: a, fieldPath: data.size}
                targets: [{select: {name: b}, fieldPaths: [data.copy], options: {create: true}}]
          all.yaml: [{ConfigMap: a, data: {size: small}}, {ConfigMap: b}]
          patch.yaml: {ConfigMap: a, data: {size: large}}
          label.yaml:
            apiVersion: builtin
            kind: LabelTransformer
            metadata: {name: label}
            labels: {by: transformer}
            fieldSpecs: [{path: metadata/labels, create: true}]
        apply: *shop

  - name: a List is applied item by item, and local configuration is left out
    steps:
      - commit:
          list.yaml: |
            apiVersion: v1
            kind: List
            items:
              - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: <ns>}}
              - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: <ns>}}
          local.yaml: {ConfigMap: local, metadata: {annotations: {config.kubernetes.io/local-config: "true"}}}
        apply: *shop

  - name: a stray copy of a kustomization file is left out
    steps:
      - commit:
          a.yaml: {ConfigMap: a}
          kustomization.old.yaml: {apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization, metadata: {name: old}}
        apply: *shop
        differs:
          content-ignored:
            Kustomization/shop status.conditions.ContentIgnored: {message: "", observedGeneration: 1, reason: ContentIgnored, status: "True"}
            events Kustomization/shop error ContentIgnored revision=main@sha1:<commit-1>: sent

  - name: an OCI artifact's origin revision is recorded
    steps:
      - artifact:
          name: shop
          tags: [latest]
          layers: [{files: {a.yaml: {ConfigMap: a}}}]
          annotations: {org.opencontainers.image.revision: "main@sha1:0123456789012345678901234567890123456789"}
        apply:
          - {OCIRepository: shop}
          - {Kustomization: shop, spec: {sourceRef: {apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository}}}

  - name: another controller's artifact is built
    steps:
      - externalArtifact: {name: shop, revision: v1, files: {a.yaml: {ConfigMap: a}}}
        apply: {Kustomization: shop, spec: {sourceRef: {kind: ExternalArtifact}}}

  - name: a remote file is fetched
    steps:
      - serve: {files: {a.yaml: {ConfigMap: a}}}
        commit: {kustomization.yaml: {resources: [<charts>/a.yaml]}}
        apply: *shop

  - name: a remote base is fetched
    steps:
      - commit:
          - repository: base
            files: {deploy/kustomization.yaml: {resources: [a.yaml]}, deploy/a.yaml: {ConfigMap: a}}
          - kustomization.yaml: &remote {resources: ["<git:base>//deploy?ref=main"]}
        apply: *shop

  - name: a remote base follows a symlink
    steps:
      - commit:
          - repository: base
            files:
              deploy/kustomization.yaml: {resources: [a.yaml, more/b.yaml]}
              deploy/a.yaml: {symlink: real/a.yaml}
              deploy/more: {symlink: real}
              deploy/real/a.yaml: {ConfigMap: a}
              deploy/real/b.yaml: {ConfigMap: b}
          - kustomization.yaml: *remote
        apply: *shop

  - name: a remote base reads a file above its folder
    steps:
      - commit:
          - repository: base
            files: {deploy/kustomization.yaml: {resources: [../a.yaml]}, a.yaml: {ConfigMap: a}}
          - kustomization.yaml: *remote
        apply: *shop
        differs:
          remote-parent-file:
            ConfigMap/a: {labels: {kustomize.toolkit.fluxcd.io/name: shop, kustomize.toolkit.fluxcd.io/namespace: <ns>}, managers: {kustomize-controller Apply: metadata.labels.kustomize.toolkit.fluxcd.io/name metadata.labels.kustomize.toolkit.fluxcd.io/namespace}}
            Kustomization/shop status.conditions.Ready: {message: Applied revision, observedGeneration: 1, reason: ReconciliationSucceeded, status: "True"}
            Kustomization/shop status.conditions.Reconciling: null
            Kustomization/shop status.observedGeneration: 1
            Kustomization/shop status.history: [{firstReconciled: <time>, lastReconciled: <time>, lastReconciledStatus: ReconciliationSucceeded, metadata: {revision: main@sha1:<commit-2>}}]
            Kustomization/shop status.inventory: {entries: [{id: <ns>_a__ConfigMap, "v": v1}]}
            Kustomization/shop status.lastAppliedRevision: main@sha1:<commit-2>
            events Kustomization/shop error BuildFailed revision=main@sha1:<commit-2>: null
            events Kustomization/shop info Progressing revision=main@sha1:<commit-2>: sent ConfigMap/<ns>/a created
            events Kustomization/shop info ReconciliationSucceeded commit_status=update revision=main@sha1:<commit-2>: sent Reconciliation finished

  - name: an empty kustomization file builds nothing
    steps:
      - commit: {kustomization.yaml: "# nothing\n", a.yaml: {ConfigMap: a}}
        apply: *shop

  - name: path names a Component
    steps:
      - commit:
          kustomization.yaml: {apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, resources: [a.yaml]}
          a.yaml: {ConfigMap: a}
        apply: *shop
