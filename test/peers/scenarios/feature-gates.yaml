flags:
  - --feature-gates=AdditiveCELDependencyCheck=true
  - --feature-gates=AdoptLegacyReleases=true
  - --feature-gates=AllowDNSLookups=true
  - --feature-gates=CorrectDrift=true
  - --feature-gates=DefaultToRetryOnFailure=true
  - --feature-gates=DetectDrift=true
  - --feature-gates=DisableChartDigestTracking=true
  - --feature-gates=DisableFailFastBehavior=true
  - --feature-gates=ExternalArtifact=false
  - --feature-gates=GitAllBranchReferences=false
  - --feature-gates=MigrateAPIVersion=true
  - --feature-gates=StrictPostBuildSubstitutions=false
  - --feature-gates=UseHelm3Defaults=true
scenarios:
  - name: an OCI chart keeps its own version, and only a new version upgrades it
    steps:
      - ociChart: {name: web, version: 1.0.0, files: {templates/a.yaml: {ConfigMap: web, data: {a: one, v: "{{ .Chart.Version }}"}}}}
        apply:
          - OCIRepository: web
            spec:
              ref: {semver: 1.x}
              layerSelector: {mediaType: application/vnd.cncf.helm.chart.content.v1.tar+gzip, operation: copy}
          - {HelmRelease: web, spec: {chartRef: {kind: OCIRepository, name: web}}}
      - ociChart: {name: web, version: 1.0.0, files: {templates/a.yaml: {ConfigMap: web, data: {a: two}}}}
      - ociChart: {name: web, version: 1.1.0, files: {templates/a.yaml: {ConfigMap: web, data: {a: three}}}}

  - name: a failure is retried and not undone, unless the strategy says otherwise
    steps:
      - webChart: {}
        release: {values: &refused {data: {a key: x}}}
      - release: {values: {data: {a: "1"}}}
      - release: {upgrade: {remediation: {remediateLastFailure: true}}, values: *refused}
      - release: {upgrade: {strategy: {name: RemediateOnFailure}}, values: {data: {another key: x}}}

  - name: Helm 3's defaults apply on the client and leave hooks alone, unless the spec says otherwise
    steps:
      - webChart:
          files:
            templates/a.yaml:
              ConfigMap: "{{ .Release.Name }}-hook"
              metadata: {annotations: {helm.sh/hook: pre-install}}
        release:
          - name: old
            postRenderers: &everyConfigMap
              - kustomize: {patches: [{target: {kind: ConfigMap}, patch: "- {op: add, path: /data, value: {a: patched}}"}]}
          - {name: new, install: {serverSideApply: true}, postRenderStrategy: combined, postRenderers: *everyConfigMap}

  - name: Helm 3's wait doesn't wait for a custom resource, unless the spec asks for the poller
    steps:
      - webChart:
          files:
            templates/a.yaml: {Kustomization: "{{ .Release.Name }}", spec: {suspend: true}}
        release:
          - {name: old, timeout: 3s}
          - {name: new, timeout: 3s, waitStrategy: {name: poller}}

  - name: a chart may look up a host, and the old gates for drift do nothing
    steps:
      - webChart:
          files:
            templates/a.yaml: {ConfigMap: found, data: {address: '{{ getHostByName "127.0.0.1" }}'}}
        release: {values: {data: {a: "1"}}}
      - patch: {object: ConfigMap/web, manager: editor, with: {data: {a: edited}}}
        reconcile: HelmRelease/web

  - name: an unset variable is empty
    steps:
      - commit:
          a.yaml: {ConfigMap: a, data: {bare: "x${size}y", upper: "x${size^^}y", length: "x${#size}", default: "${size:=small}"}}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {postBuild: {substitute: {other: x}}}}]

  - name: a dependency must pass its readyExpr and be ready
    steps:
      - commit: {web/a.yaml: {ConfigMap: web}, db/kustomization.yaml: {resources: [a.yaml]}}
        apply:
          - {GitRepository: shop}
          - {Kustomization: db, metadata: {labels: {v: "1"}}, spec: {path: db, sourceRef: {name: shop}}}
          - Kustomization: web
            spec: {path: web, sourceRef: {name: shop}, dependsOn: [{name: db, readyExpr: "dep.metadata.labels.v == '1'"}]}
      - commit: {db/a.yaml: {ConfigMap: db}}

  - name: a failed Job ends the health check only when nothing else is in progress
    steps:
      - commit:
          job.yaml: {Job: migrate, spec: {template: {spec: {containers: [{name: migrate, image: "app:broken"}]}}}}
          web.yaml: {Deployment: web, spec: {template: {spec: {containers: [{name: web, image: "app:pending"}]}}}}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {wait: true, timeout: 8s}}]
      - commit: {web.yaml: {Deployment: web}}

  - name: an object is applied although another manager wrote it in a version that lacks a defaulted field
    steps:
      - apply:
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: widgets.<ns>.example.com}
          spec: &widgets
            group: <ns>.example.com
            scope: Namespaced
            names: {kind: Widget, plural: widgets}
            versions:
              - &beta
                name: v1beta1
                served: true
                storage: true
                schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {teeth: {type: integer}, note: {type: string}}}}}}
      - applyAs: {manager: editor, object: {apiVersion: <ns>.example.com/v1beta1, kind: Widget, metadata: {name: gear}, spec: {note: theirs}}}
        apply:
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: widgets.<ns>.example.com}
          spec:
            <<: *widgets
            versions:
              - {<<: *beta, storage: false}
              - name: v1
                served: true
                storage: true
                schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {teeth: {type: integer}, note: {type: string}, metal: {type: string, default: steel}}}}}}
      - commit: {gear.yaml: {apiVersion: <ns>.example.com/v1, kind: Widget, metadata: {name: gear, namespace: <ns>}, spec: {teeth: 12}}}
        apply: [{GitRepository: shop}, {Kustomization: shop}]

  - name: an ExternalArtifact is refused
    steps:
      - externalArtifact: {name: theirs, revision: v1, files: {a.yaml: {ConfigMap: a}}}
        apply:
          - {Kustomization: shop, spec: {sourceRef: {kind: ExternalArtifact, name: theirs}}}
          - {HelmRelease: web, spec: {chartRef: {kind: ExternalArtifact, name: theirs}}}
        differs:
          kustomization-stalls:
            Kustomization/shop status.observedGeneration: 1

  - name: a push branch starts again from the checkout
    steps:
      - standIn: {push: [1.1.0]}
        commit:
          web.yaml: |
            tag: 1.0.0 # {"$imagepolicy": "<ns>:web:tag"}
        apply:
          - {Secret: login, stringData: {username: lab, password: <password>}}
          - {GitRepository: web, spec: {suspend: true, secretRef: {name: login}}}
          - {ImageRepository: web, spec: {image: <stand-in>/web}}
          - {ImagePolicy: web}
          - {ImageUpdateAutomation: web, spec: {git: {push: {branch: updates}}}}
      - commit: {notes.md: text}
        standIn: {push: [1.2.0]}
