scenarios:
  - name: a CRD is installed and upgraded, and outlives the release
    steps:
      - webChart: &first
          files:
            crds/widget.yaml: &crd
              apiVersion: apiextensions.k8s.io/v1
              kind: CustomResourceDefinition
              metadata: {name: widgets.<ns>.test, annotations: {note: one}}
              spec:
                group: <ns>.test
                scope: Namespaced
                names: {kind: Widget, plural: widgets}
                versions:
                  - name: v1
                    served: true
                    storage: true
                    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
            templates/a.yaml: &widget {apiVersion: <ns>.test/v1, kind: Widget, metadata: {name: one}, spec: {size: 1}}
        release: {healthCheckExprs: [{apiVersion: <ns>.test/v1, kind: Widget, current: spec.size == 1}]}
      - webChart: &second
          version: 1.1.0
          files:
            crds/widget.yaml: {<<: *crd, metadata: {name: widgets.<ns>.test, annotations: {note: two}}}
            templates/a.yaml: *widget
      - delete: HelmRelease/web

  - name: Create leaves a CRD that is applied on the client, and CreateReplace replaces it
    steps:
      - webChart: *first
        release: {install: {crds: Create, serverSideApply: false}, upgrade: {crds: Create}}
      - webChart: *second
      - release: {upgrade: {crds: CreateReplace}, values: {a: 1}}
        differs:
          crd-is-applied:
            CustomResourceDefinition/widgets.<ns>.test managers.helm-controller Update: null
            CustomResourceDefinition/widgets.<ns>.test managers.helm-controller Apply: >-
              metadata.annotations.note metadata.labels.helm.toolkit.fluxcd.io/name
              metadata.labels.helm.toolkit.fluxcd.io/namespace spec.group spec.names.kind
              spec.names.plural spec.scope spec.versions

  - name: CreateReplace takes an existing CRD over, and Skip leaves it
    steps:
      - webChart: *first
        applyAs: {manager: editor, object: {<<: *crd, metadata: {name: widgets.<ns>.test, annotations: {note: zero}}}}
        release: {install: {crds: CreateReplace}, upgrade: {crds: Skip}}
      - webChart: *second

  - name: Skip installs no CRD
    steps:
      - webChart: &alone {files: {crds/widget.yaml: *crd}}
        release: {install: {crds: Skip}}

  - name: the deprecated skipCRDs is set
    steps:
      - webChart: *alone
        release: {install: {skipCRDs: true}}
        differs: {skip-crds: {CustomResourceDefinition/widgets.<ns>.test: null}}

  - name: a service account may not write a CRD that exists
    steps:
      - webChart: *alone
        apply:
          - *crd
          - {ServiceAccount: team}
          - RoleBinding: team
            roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}
            subjects: [{kind: ServiceAccount, name: team, namespace: <ns>}]
        release: {serviceAccountName: team}
        differs:
          crd-of-another:
            HelmRelease/web status.conditions:
              Ready: &installed
                status: "True"
                reason: InstallSucceeded
                message: Helm install succeeded for release <ns>/web.v1 with chart web@1.0.0
                observedGeneration: 1
              Released: *installed
            HelmRelease/web status.history.0:
              apiVersion: v2
              name: web
              namespace: <ns>
              version: 1
              status: deployed
              action: install
              chartName: web
              chartVersion: 1.0.0
              appVersion: app-1.0.0
              configDigest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
              firstDeployed: <time>
              lastDeployed: <time>
            HelmRelease/web status.observedGeneration: 1
            HelmRelease/web status.inventory.entries:
              - {id: <ns>_web__ConfigMap, v: v1}
              - {id: _widgets.<ns>.test_apiextensions.k8s.io_CustomResourceDefinition, v: v1}
            events HelmRelease/web error InstallFailed app-version=app-1.0.0 revision=1.0.0: null
            events HelmRelease/web info CRDsNotUpgraded: sent
            events HelmRelease/web info InstallSucceeded app-version=app-1.0.0 revision=1.0.0: sent Helm install succeeded for release <ns>/web.v1 with chart web@1.0.0
            ConfigMap/web:
              annotations: {meta.helm.sh/release-name: web, meta.helm.sh/release-namespace: <ns>}
              labels:
                app.kubernetes.io/managed-by: Helm
                helm.toolkit.fluxcd.io/name: web
                helm.toolkit.fluxcd.io/namespace: <ns>
              managers:
                helm-controller Apply: >-
                  data metadata.annotations.meta.helm.sh/release-name
                  metadata.annotations.meta.helm.sh/release-namespace
                  metadata.labels.app.kubernetes.io/managed-by metadata.labels.helm.toolkit.fluxcd.io/name
                  metadata.labels.helm.toolkit.fluxcd.io/namespace
            release/web.v1:
              labels: {name: web, owner: helm, status: deployed, version: "1"}
              namespace: <ns>
              chart: web@1.0.0
              applyMethod: ssa
              message: ""
              manifest: {ConfigMap/web: "345e42e9"}
