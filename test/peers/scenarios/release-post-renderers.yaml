scenarios:
  - name: patches and images apply in order, and removing them upgrades
    steps:
      - webChart:
          files:
            templates/a.yaml:
              Deployment: web
              metadata: {labels: {tier: front}, annotations: {scaled: "yes"}}
              spec:
                replicas: 0
                template: {spec: {containers: [{name: web, image: "app:1"}, {name: side, image: "side:1"}]}}
        release:
          postRenderers:
            - kustomize:
                images:
                  - {name: app, newName: shop, newTag: "2"}
                  - {name: side, digest: "sha256:24a0c4b4a4c0eb97a1aabb8e29f18e917d05abfe1b7a7c07857230879ce7d3d3"}
                patches:
                  - patch: "- {op: add, path: /spec/minReadySeconds, value: 5}"
                    target:
                      group: apps
                      version: v1
                      kind: Deployment
                      name: w.*
                      namespace: <ns>
                      labelSelector: tier=front
                      annotationSelector: scaled=yes
            - kustomize:
                images: [{name: shop, newTag: "3"}]
                patches: [{patch: "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: patched}}"}]
      - release: {}

  - name: common metadata is set, and a change in it upgrades
    steps:
      - webChart: {files: {templates/a.yaml: {Deployment: web, metadata: {labels: {team: chart}}, spec: {replicas: 0}}}}
        release: {commonMetadata: {labels: {team: shop}, annotations: {note: one}}}
      - release: {commonMetadata: {annotations: {note: two}}}

  - name: hooks are post-rendered with the rest, apart from it, or not at all
    steps:
      - webChart:
          files:
            templates/a.yaml:
              ConfigMap: "{{ .Release.Name }}-hook"
              metadata: {annotations: {helm.sh/hook: pre-install}}
        release:
          - name: combined
            postRenderStrategy: combined
            postRenderers: &everyConfigMap
              - kustomize: {patches: [{target: {kind: ConfigMap}, patch: "- {op: add, path: /data, value: {a: patched}}"}]}
          - {name: separate, postRenderStrategy: separate, postRenderers: *everyConfigMap}
          - {name: nohooks, postRenderStrategy: nohooks, postRenderers: *everyConfigMap}

  - name: a patch that can't be applied fails the install
    steps:
      - webChart: {}
        release:
          postRenderers: &unfit
            - kustomize: {patches: [{target: {kind: ConfigMap}, patch: "- {op: remove, path: /missing}"}]}

  - name: a patch that can't be applied is added to a release
    steps:
      - webChart: {}
        release: {}
      - release: {postRenderers: *unfit}
        reconcile: HelmRelease/web
        differs:
          failed-post-render:
            HelmRelease/web status.conditions:
              Ready: &failed
                status: "False"
                reason: UpgradeFailed
                message: Helm upgrade failed for release <ns>/web with chart web@1.0.0
                observedGeneration: 2
              Released: *failed
              Reconciling: {status: "True", reason: Progressing, message: "", observedGeneration: 2}
            HelmRelease/web status.observedGeneration: 1
            HelmRelease/web status.observedPostRenderersDigest: null

  - name: a new post-renderer is rolled back
    steps:
      - webChart: {}
        release: {}
      - release:
          upgrade: {remediation: {remediateLastFailure: true}}
          postRenderers:
            - kustomize: {patches: [{target: {kind: ConfigMap}, patch: "- {op: add, path: /data, value: {a key: x}}"}]}
        differs: {failed-post-render: {HelmRelease/web status.observedPostRenderersDigest: null}}

  - name: a hook with only generateName installs if hooks are not post-rendered
    steps:
      - webChart:
          files:
            templates/a.yaml: |
              apiVersion: v1
              kind: ConfigMap
              metadata: {generateName: check-, annotations: {helm.sh/hook: test}}
        release: {postRenderStrategy: nohooks}
      - release: {postRenderStrategy: nohooks, values: {data: {a: changed}}}
