scenarios:
  - name: substitute wins over substituteFrom, and a later entry over an earlier one
    steps:
      - commit: {a.yaml: {ConfigMap: a, data: {one: "${one}", two: "${two}", three: "${three}", lines: "${lines}"}}}
        apply:
          - {ConfigMap: vars, data: {one: map, two: map, three: map, lines: "a\nb\n"}}
          - {Secret: vars, stringData: {two: from-a-secret, three: from-a-secret}}
          - {GitRepository: shop}
          - Kustomization: shop
            spec:
              postBuild:
                substitute: {three: inline}
                substituteFrom: [{kind: ConfigMap, name: vars}, {kind: Secret, name: vars}, {kind: Secret, name: gone, optional: true}]

  - name: the shell-like forms give the same text
    steps:
      - commit:
          a.yaml:
            ConfigMap: a
            data:
              defaults: "x ${gone:=a} ${gone:-b} ${gone=c} ${empty:-d} ${gone:-${word}} ${word:+e} ${word:?f}"
              cases: "x ${word^} ${word^^} ${loud,} ${loud,,} ${#word}"
              slices: "x ${word:1} ${word:1:2} ${word:9} ${word:2:99}"
              trims: "x ${path#*/} ${path##*/} ${path%.*} ${path%%.*} ${path#nothing}"
              replaces: "x ${word/l/L} ${word//l/L} ${word/#he/HE} ${word/%lo/LO} ${path//\\//-}"
              escapes: "x $${word} $word $$word $ $(word)"
        apply:
          - {GitRepository: shop}
          - {Kustomization: shop, spec: {postBuild: {substitute: {word: hello, loud: LOUD, empty: "", path: a/b/c.tar.gz}}}}

  - name: a variable gives a number, a list, a name and a quoted number
    steps:
      - commit:
          web.yaml:
            Deployment: web
            metadata: {name: "web-${colour}", annotations: {port: "${quote}${port}${quote}"}}
            spec: {replicas: "${replicas}", template: {spec: {containers: [{name: web, image: "app:1", args: "${args}"}]}}}
        apply:
          - {GitRepository: shop}
          - {Kustomization: shop, spec: {postBuild: {substitute: {colour: blue, replicas: "0", args: "[a, b]", quote: '"', port: "80"}}}}

  - name: an unset variable fails the build, until it is set
    steps:
      - commit: &needsSize {a.yaml: {ConfigMap: a, data: {size: "${size}"}}}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {postBuild: {substitute: {other: x}}}}]
      - patch: {object: Kustomization/shop, with: {spec: {postBuild: {substitute: {size: large}}}}}

  - name: with no variables nothing is substituted, unless the strategy is Always
    steps:
      - commit: {a.yaml: {ConfigMap: a, data: {size: "${size:=small}"}}}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {postBuild: {substituteStrategy: WithVariables}}}]
      - patch: {object: Kustomization/shop, with: {spec: {postBuild: {substituteStrategy: Always}}}}

  - name: a label or annotation turns substitution off
    steps:
      - commit:
          all.yaml:
            - {ConfigMap: a, metadata: {labels: &off {kustomize.toolkit.fluxcd.io/substitute: disabled}}, data: {size: "${gone}"}}
            - {ConfigMap: b, metadata: {annotations: *off}, data: {size: "${size}"}}
            - {ConfigMap: c, metadata: {annotations: {kustomize.toolkit.fluxcd.io/substitute: Disabled}}, data: {size: "${size}"}}
        apply: &large [{GitRepository: shop}, {Kustomization: shop, spec: {postBuild: {substitute: {size: large}}}}]

  - name: a missing ConfigMap fails the build, until it exists
    steps:
      - commit: *needsSize
        apply:
          - {GitRepository: shop}
          - &fromVars {Kustomization: shop, spec: {postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}}}
      - apply: {ConfigMap: vars, data: {size: large}}
        reconcile: Kustomization/shop

  - name: a change to a watched ConfigMap is applied
    steps:
      - commit: *needsSize
        apply:
          - {ConfigMap: vars, metadata: {labels: {reconcile.fluxcd.io/watch: Enabled}}, data: {size: small}}
          - {GitRepository: shop}
          - *fromVars
      - patch: &grow {object: ConfigMap/vars, with: {data: {size: large}}}

  - name: a ConfigMap without the watch label changes
    steps:
      - commit: *needsSize
        apply: [{ConfigMap: vars, data: {size: small}}, {GitRepository: shop}, *fromVars]
      - patch: *grow
        differs:
          inputs-watched:
            ConfigMap/a data.size: large
            Kustomization/shop status.history.1: {firstReconciled: <time>, lastReconciled: <time>, lastReconciledStatus: ReconciliationSucceeded, metadata: {revision: main@sha1:<commit-1>}}
            events Kustomization/shop info Progressing revision=main@sha1:<commit-1>: sent ConfigMap/<ns>/a configured|ConfigMap/<ns>/a created

  - name: an invalid variable name fails the build
    steps:
      - commit: *needsSize
        apply: [{ConfigMap: vars, data: {size: small, app.conf: x}}, {GitRepository: shop}, *fromVars]

  - name: a malformed expression fails the build
    steps:
      - commit: {a.yaml: {ConfigMap: a, data: {script: "echo ${list[0]}"}}}
        apply: *large

  - name: a value that breaks the YAML fails the build
    steps:
      - commit: *needsSize
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {postBuild: {substitute: {size: "a: b: c"}}}}]

  - name: a variable that turns text into a number is refused by the API server
    steps:
      - commit: *needsSize
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {postBuild: {substitute: {size: "5"}}}}]

  - name: a variable turns a label into a number
    steps:
      - commit: {a.yaml: {ConfigMap: a, metadata: {labels: {app: web, version: "${version}"}}}}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {postBuild: {substitute: {version: "5"}}}}]
        differs:
          unquoted-label:
            ConfigMap/a labels.app: web
            ConfigMap/a labels.version: "5"
            ConfigMap/a managers.kustomize-controller Apply: metadata.labels.app metadata.labels.kustomize.toolkit.fluxcd.io/name metadata.labels.kustomize.toolkit.fluxcd.io/namespace metadata.labels.version

  - name: a variable turns an annotation into a number
    steps:
      - commit: {a.yaml: {ConfigMap: a, metadata: {annotations: {app: web, port: "${port}", empty: "${empty}"}}}}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {postBuild: {substitute: {port: "80", empty: ""}}}}]

  - name: commonMetadata is not substituted, but a patch is
    steps:
      - commit: {a.yaml: {ConfigMap: a}}
        apply:
          - {GitRepository: shop}
          - Kustomization: shop
            spec:
              commonMetadata: {annotations: {size: "${size}"}}
              patches: [{target: {name: a}, patch: '[{"op": "add", "path": "/data", "value": {"size": "${size}"}}]'}]
              postBuild: {substitute: {size: large}}

  - name: binaryData gives no variables
    steps:
      - commit: {a.yaml: {ConfigMap: a, data: {size: "${size:=small}"}}}
        apply: [{ConfigMap: vars, data: {other: x}, binaryData: {size: bGFyZ2U=, logo.png: AAAA}}, {GitRepository: shop}, *fromVars]

  - name: values of YAML 1.1 keep their meaning through substitution
    steps:
      - commit:
          web.yaml: |
            apiVersion: apps/v1
            kind: Deployment
            metadata:
              name: web
              namespace: <ns>
              annotations: {size: "${size}", word: "on", time: "12:30", date: "2027-01-02", hash: "1e3", lines: "a\n${size}\n"}
            spec:
              replicas: 0
              selector: {matchLabels: &labels {app: web}}
              template:
                metadata: {labels: *labels}
                spec:
                  containers: [{name: web, image: "app:1", env: [{name: A, value: "y"}, {name: B, value: "010"}]}]
                  volumes: [{name: a, configMap: {name: a, defaultMode: 0644}}]
        apply: *large
