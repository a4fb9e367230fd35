scenarios:
  - name: definitions and classes are applied before the rest
    steps:
      - commit:
          all.yaml:
            - {apiVersion: <ns>.example.com/v1, kind: Widget, metadata: {name: gear, namespace: <ns>-app}, spec: {teeth: 0, note: ""}}
            - {Service: web, metadata: {namespace: <ns>-app}}
            - {ConfigMap: a, metadata: {namespace: <ns>-app}}
            - {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: <ns>}, spec: {controller: example.com/web}}
            - {ClusterRole: "<ns>:reader", rules: []}
            - {Namespace: <ns>-app}
            - &crd
              apiVersion: apiextensions.k8s.io/v1
              kind: CustomResourceDefinition
              metadata: {name: widgets.<ns>.example.com}
              spec:
                group: <ns>.example.com
                scope: Namespaced
                names: {kind: Widget, plural: widgets}
                versions:
                  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
        apply: &shop [{GitRepository: shop}, {Kustomization: shop}]

  - name: a custom kind whose name ends in Class goes before the rest
    steps:
      - commit:
          all.yaml:
            - {ConfigMap: a}
            - {apiVersion: <ns>.example.com/v1, kind: WidgetClass, metadata: {name: big, namespace: <ns>}}
            - <<: *crd
              metadata: {name: widgetclasses.<ns>.example.com}
              spec:
                group: <ns>.example.com
                scope: Namespaced
                names: {kind: WidgetClass, plural: widgetclasses}
                versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
        apply: *shop

  - name: an invalid object stops its whole stage, until it is corrected
    steps:
      - commit: {a.yaml: {ConfigMap: a, data: {size: "1"}}}
        apply: *shop
      - commit:
          a.yaml: {ConfigMap: a, data: {size: "2"}}
          web.yaml: &invalid {Service: web, spec: {ports: [{port: 99999}]}}
      - commit: {web.yaml: {Service: web}}

  - name: the first sync has an invalid object
    steps:
      - commit: {all.yaml: [{ConfigMap: a}, *invalid]}
        apply: *shop
        differs:
          first-sync:
            ConfigMap/a: {labels: {kustomize.toolkit.fluxcd.io/name: shop, kustomize.toolkit.fluxcd.io/namespace: <ns>}, managers: {kustomize-controller Apply: metadata.labels.kustomize.toolkit.fluxcd.io/name metadata.labels.kustomize.toolkit.fluxcd.io/namespace}}
            Kustomization/shop status.inventory: {entries: [{id: <ns>_a__ConfigMap, "v": v1}]}
            events Kustomization/shop info Progressing revision=main@sha1:<commit-1>: sent ConfigMap/<ns>/a created

  - name: an apply fails after its first stage
    steps:
      - commit: {a.yaml: {ConfigMap: a}}
        apply: *shop
      - commit: {more.yaml: [{ClusterRole: <ns>}, *invalid]}
        differs:
          partial-apply:
            Kustomization/shop status.inventory.entries.1: {id: "_<ns>_rbac.authorization.k8s.io_ClusterRole", "v": v1}
            events Kustomization/shop info Progressing revision=main@sha1:<commit-2>: sent ClusterRole/<ns> created
      - commit: {more.yaml: null}
        differs:
          partial-apply:
            ClusterRole/<ns>: null
            events Kustomization/shop info Progressing revision=main@sha1:<commit-2>: sent ClusterRole/<ns> created
            events Kustomization/shop info Progressing revision=main@sha1:<commit-3>: sent ClusterRole/<ns> deleted

  - name: an object without a namespace fails
    steps:
      - commit: {a.yaml: {ConfigMap: a, metadata: {namespace: null}}}
        apply: *shop

  - name: an object in a missing namespace fails, until the namespace exists
    steps:
      - commit: {a.yaml: {ConfigMap: a}}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {targetNamespace: <ns>-app}}]
      - apply: {Namespace: <ns>-app}
        reconcile: Kustomization/shop

  - name: an unknown kind fails
    steps:
      - commit: {a.yaml: {apiVersion: <ns>.example.com/v1, kind: Widget, metadata: {name: gear, namespace: <ns>}}}
        apply: *shop

  - name: a cluster-wide object loses its namespace
    steps:
      - commit: {a.yaml: {ClusterRole: <ns>, metadata: {namespace: <ns>}}}
        apply: *shop

  - name: empty fields and a status are not sent
    steps:
      - commit:
          all.yaml:
            - Deployment: web
              metadata: {creationTimestamp: null, annotations: {}}
              spec:
                replicas: 0
                paused: false
                strategy: {}
                template: {spec: {hostNetwork: false, volumes: [{name: tmp, emptyDir: {}}], containers: [{name: web, image: "app:1", args: [], env: [{name: A, value: ""}], ports: [{containerPort: 80}]}]}}
              status: {replicas: 7}
            - {Service: web, spec: {clusterIP: "", externalIPs: []}}
            - {PersistentVolumeClaim: data, spec: {storageClassName: "", volumeName: ""}}
            - {apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly, namespace: <ns>}, spec: {schedule: "0 0 1 1 *", suspend: true, jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}}}
        apply: *shop

  - name: quantities are written as Kubernetes writes them
    steps:
      - commit:
          web.yaml:
            Deployment: web
            spec: {replicas: 0, template: {spec: {containers: [{name: web, image: "app:1", resources: {limits: {cpu: 0.5, memory: 1024Mi}}}]}}}
        apply: *shop
      - reconcile: Kustomization/shop

  - name: a key that leaves stringData leaves the Secret
    steps:
      - commit: {db.yaml: {Secret: db, data: {a: YQ==}, stringData: {b: bee, c: sea}}}
        apply: *shop
      - commit: {db.yaml: {Secret: db, data: {a: YQ==}, stringData: {b: bee}}}

  - name: a built-in kind has an unknown field
    steps:
      - commit: {web.yaml: {Service: web, spec: {colour: blue}}}
        apply: *shop
        differs:
          content-ignored:
            Kustomization/shop status.conditions.ContentIgnored: {message: "", observedGeneration: 1, reason: ContentIgnored, status: "True"}
            events Kustomization/shop error ContentIgnored revision=main@sha1:<commit-1>: sent

  - name: labels are numbers and booleans
    steps:
      - commit: {a.yaml: {ConfigMap: a, metadata: {labels: {app: web, version: 2, canary: true}}}}
        apply: *shop
        differs:
          unquoted-label:
            ConfigMap/a labels.app: web
            ConfigMap/a labels.canary: "true"
            ConfigMap/a labels.version: "2"
            ConfigMap/a managers.kustomize-controller Apply: metadata.labels.app metadata.labels.canary metadata.labels.kustomize.toolkit.fluxcd.io/name metadata.labels.kustomize.toolkit.fluxcd.io/namespace metadata.labels.version

  - name: annotations that are numbers and booleans become text
    steps:
      - commit: {a.yaml: {ConfigMap: a, metadata: {labels: {empty: null}, annotations: {port: 8080, scrape: true, empty: null}}}}
        apply: *shop

  - name: a number among a Pod template's labels is refused
    steps:
      - commit: {web.yaml: {Deployment: web, spec: {replicas: 0, template: {metadata: {labels: {version: 2}}}}}}
        apply: *shop

  - name: a manifest omits required fields
    steps:
      - commit: {web.yaml: {Deployment: web, spec: {minReadySeconds: 7, selector: null, template: null}}}
        apply: [{Deployment: web, spec: {replicas: 0}}, {GitRepository: shop}, {Kustomization: shop}]
        differs:
          partial-manifest:
            Deployment/web: {generation: 2, labels: {kustomize.toolkit.fluxcd.io/name: shop, kustomize.toolkit.fluxcd.io/namespace: <ns>}, annotations: {deployment.kubernetes.io/revision: "1"}, spec: {replicas: 0, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: app:1.0.0, terminationMessagePath: "/dev/termination-log", terminationMessagePolicy: File, imagePullPolicy: IfNotPresent}], restartPolicy: Always, terminationGracePeriodSeconds: 30, dnsPolicy: ClusterFirst, schedulerName: default-scheduler}}, strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: "25%", maxSurge: "25%"}}, minReadySeconds: 7, revisionHistoryLimit: 10, progressDeadlineSeconds: 600}, managers: {kustomize-controller Apply: metadata.labels.kustomize.toolkit.fluxcd.io/name metadata.labels.kustomize.toolkit.fluxcd.io/namespace spec.minReadySeconds}}
            Kustomization/shop status.conditions.Ready: {message: Applied revision, observedGeneration: 1, reason: ReconciliationSucceeded, status: "True"}
            Kustomization/shop status.conditions.Reconciling: null
            Kustomization/shop status.history.0.lastReconciledStatus: ReconciliationSucceeded
            Kustomization/shop status.observedGeneration: 1
            Kustomization/shop status.inventory: {entries: [{id: <ns>_web_apps_Deployment, "v": v1}]}
            Kustomization/shop status.lastAppliedRevision: main@sha1:<commit-1>
            events Kustomization/shop error ReconciliationFailed revision=main@sha1:<commit-1>: null
            events Kustomization/shop info Progressing revision=main@sha1:<commit-1>: sent Deployment/<ns>/web configured
            events Kustomization/shop info ReconciliationSucceeded commit_status=update revision=main@sha1:<commit-1>: sent Reconciliation finished

  - name: an aggregated ClusterRole has empty rules
    steps:
      - commit: {role.yaml: {ClusterRole: <ns>, aggregationRule: {clusterRoleSelectors: [{matchLabels: {for: <ns>}}]}, rules: []}}
        apply:
          - {ClusterRole: <ns>-part, metadata: {labels: {for: <ns>}}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}
          - {GitRepository: shop}
          - {Kustomization: shop}
      - reconcile: Kustomization/shop
        differs:
          aggregated-role:
            events Kustomization/shop info Progressing revision=main@sha1:<commit-1>: sent ClusterRole/<ns> created

  - name: IfNotPresent creates an object, and never updates it
    steps:
      - commit: {a.yaml: {ConfigMap: a, metadata: &once {annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}}, data: {size: "1"}}}
        apply: *shop
      - commit: {a.yaml: {ConfigMap: a, metadata: *once, data: {size: "2"}}}
      - commit: {a.yaml: null, README.md: gone}

  - name: an object that is marked in Git is listed, but not applied
    steps:
      - commit:
          all.yaml:
            - {ConfigMap: a, metadata: {annotations: {kustomize.toolkit.fluxcd.io/ssa: Ignore}}}
            - {ConfigMap: b, metadata: {labels: {kustomize.toolkit.fluxcd.io/reconcile: disabled}}}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {wait: true}}]

  - name: an object that is marked in the cluster is left alone, until the mark goes
    steps:
      - commit: {a.yaml: {ConfigMap: a, data: {size: "1"}}}
        apply: *shop
      - patch: {object: ConfigMap/a, with: {metadata: {annotations: {kustomize.toolkit.fluxcd.io/reconcile: disabled}}}}
        commit: {a.yaml: {ConfigMap: a, data: {size: "2"}}}
      - patch: {object: ConfigMap/a, with: {metadata: {annotations: null}}}
        reconcile: Kustomization/shop

  - name: a suspended Kustomization applies nothing until it is resumed
    steps:
      - commit: {a.yaml: {ConfigMap: a, data: {size: "1"}}}
        apply: *shop
      - apply: {Kustomization: shop, spec: {suspend: true}}
        commit: {a.yaml: {ConfigMap: a, data: {size: "2"}}}
      - apply: {Kustomization: shop, spec: {suspend: false}}

  - name: a revert moves its entry to the top of the history
    steps:
      - commit: {a.yaml: {ConfigMap: a, data: {size: "1"}}}
        apply: *shop
      - commit: {a.yaml: {ConfigMap: a, data: {size: "2"}}}
      - commit: {a.yaml: {ConfigMap: a, data: {size: "1"}}}

  - name: a Kustomization applies itself
    steps:
      - commit: {self.yaml: {Kustomization: shop, spec: {wait: true}}}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {wait: true}}]

  - name: the repository installs Flux
    steps:
      - commit:
          flux.yaml: {HelmRelease: flux, spec: {suspend: true, chart: {spec: {chart: flux2, sourceRef: {kind: HelmRepository, name: flux}}}}}
        apply: *shop
        differs:
          flux-in-repository:
            HelmRelease/flux: null
            Kustomization/shop status.conditions.FluxSkipped: {message: "", observedGeneration: 1, reason: FluxInRepository, status: "True"}
            Kustomization/shop status.inventory: null
            events Kustomization/shop info Progressing revision=main@sha1:<commit-1>: null

  - name: a failure is retried after retryInterval
    steps:
      - commit: {a.yaml: {ConfigMap: a}}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {targetNamespace: <ns>-app, retryInterval: 3s}}]
      - apply: {Namespace: <ns>-app}
