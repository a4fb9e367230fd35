scenarios:
  - name: a chart is installed, upgraded and uninstalled
    steps:
      - webChart: {}
        release: {values: {data: {a: "1", b: "2"}}}
      - release: {values: {data: {a: "2"}}}
      - delete: HelmRelease/web

  - name: workloads are awaited, and the inventory is in Helm's order
    steps:
      - webChart:
          files:
            templates/a.yaml: [{Deployment: web}, {Job: seed}, {ServiceAccount: web}]
            templates/NOTES.txt: "{{ .Release.Name }} is in {{ .Release.Namespace }}"
        release: {persistentClient: false, waitStrategy: {name: poller}}

  - name: a release has a name, a namespace that is created, and records elsewhere
    steps:
      - webChart: {}
        apply: {Namespace: <ns>-records}
        release:
          releaseName: shop
          targetNamespace: <ns>-shop
          storageNamespace: <ns>-records
          install: {createNamespace: true}
        differs:
          target-namespace:
            Namespace/<ns>-shop managers: {fairlead Update: metadata.labels.kubernetes.io/metadata.name metadata.labels.name}
            events HelmRelease/web info NamespaceCreated: sent Namespace/<ns>-shop created

  - name: a long default name is shortened
    steps:
      - webChart: {}
        release: {name: a-name-that-is-too-long-for-helm-with-its-namespace, targetNamespace: <ns>}

  - name: hooks run unless they are disabled
    steps:
      - webChart:
          files:
            templates/hooks.yaml:
              - {Job: "{{ .Release.Name }}-before", metadata: {annotations: {helm.sh/hook: pre-install}}}
              - {ConfigMap: "{{ .Release.Name }}-after", metadata: {annotations: {helm.sh/hook: post-install}}}
        release: [{}, {name: bare, install: {disableHooks: true}}]

  - name: a workload that never starts fails the install at its timeout
    steps:
      - webChart: &stuck
          files:
            templates/a.yaml:
              Deployment: web
              spec: {template: {spec: {containers: [{name: web, image: "app:pending"}]}}}
        release: {install: {timeout: 2s}}

  - name: disableWait leaves a workload to start later
    steps:
      - webChart: *stuck
        release: {install: {disableWait: true}, upgrade: {disableWait: true}}
      - release: {upgrade: {disableWait: true}, values: {data: {a: "1"}}}

  - name: the legacy wait has the timeout of the spec
    steps:
      - webChart: *stuck
        release: {timeout: 2s, waitStrategy: {name: legacy}}

  - name: a Job that never ends is awaited unless that is disabled
    steps:
      - webChart:
          files:
            templates/a.yaml:
              Job: "{{ .Release.Name }}"
              spec: {template: {spec: {containers: [{name: seed, image: "app:pending"}]}}}
        release:
          - {name: waits, timeout: 2s}
          - {install: {disableWaitForJobs: true}}
      - release: {upgrade: {disableWaitForJobs: true}, values: {data: {a: "1"}}}

  - name: a template error stores nothing, and new values install
    steps:
      - webChart: {files: {templates/a.yaml: '# {{ required "a is required" .Values.a }}'}}
        release: {}
      - release: {values: {a: 1}}

  - name: an existing object is taken over unless that is disabled
    steps:
      - webChart: {}
        applyAs: {manager: editor, object: {ConfigMap: web, data: {a: "0", own: x}}}
        release: {install: {disableTakeOwnership: true}, values: {data: {a: "1"}}}
      - release: {values: {data: {a: "1"}}}

  - name: a release that is applied on the client stays so, until the spec says otherwise
    steps:
      - webChart: {}
        release: {install: {serverSideApply: false}, values: {data: {a: "1", b: "1"}}}
      - release: {values: {data: {a: "2", b: "1"}}}
      - release: {upgrade: {serverSideApply: enabled}, values: {data: {a: "3"}}}

  - name: an unknown field passes without OpenAPI validation
    steps:
      - webChart: {files: {templates/a.yaml: {ConfigMap: odd, colour: red}}}
        release: {install: {serverSideApply: false, disableOpenAPIValidation: true}}
      - release: {upgrade: {disableOpenAPIValidation: true}, values: {data: {a: "1"}}}

  - name: expressions replace the health check of built-in kinds
    steps:
      - webChart:
          files:
            templates/a.yaml:
              - {Deployment: web, spec: &pending {template: {spec: {containers: [{name: web, image: "app:pending"}]}}}}
              - {StatefulSet: db, spec: *pending}
              - {Job: seed, spec: *pending}
              - {PersistentVolumeClaim: data}
        release:
          healthCheckExprs:
            - {apiVersion: apps/v1, kind: Deployment, current: spec.replicas == 1}
            - {apiVersion: apps/v1, kind: StatefulSet, current: spec.replicas == 1}
            - {apiVersion: batch/v1, kind: Job, current: has(status.startTime)}
            - {apiVersion: v1, kind: PersistentVolumeClaim, current: status.phase == 'Pending'}

  - name: expressions fail a Job that has completed
    steps:
      - webChart: {files: {templates/a.yaml: {Job: seed}}}
        release:
          healthCheckExprs:
            - apiVersion: batch/v1
              kind: Job
              inProgress: "!has(status.succeeded)"
              failed: status.succeeded < 2
              current: "true"

  - name: an invalid expression stalls the release
    steps:
      - webChart: {}
        release: {healthCheckExprs: [{apiVersion: v1, kind: ConfigMap, current: "data.a =="}]}
