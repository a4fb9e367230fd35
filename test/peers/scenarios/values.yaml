scenarios:
  - name: a range leaves out the tags of an OCI chart that start with v
    steps:
      - ociChart: { name: web, version: 1.1.0 }
      - ociChart: { name: web, version: v1.2.0 }
      - apply: { HelmRepository: web, spec: { type: oci, url: "oci://<registry>", insecure: true } }
      - apply:
          HelmRelease: web
          spec: { chart: { spec: { chart: web, version: 1.x, sourceRef: &source { kind: HelmRepository, name: web } } } }
      - patch: { object: HelmRelease/web, with: { spec: { chart: { spec: { version: v1.2.0 } } } } }

  - name: only the first document of a values file counts
    steps:
      - chart: &printing
          name: web
          version: 1.0.0
          files:
            templates/values.yaml: |
              apiVersion: v1
              kind: ConfigMap
              metadata: {name: printed}
              data:
              {{- range $key, $value := .Values }}
                {{ $key }}: {{ printf "%T %v" $value $value | toJson }}
              {{- end }}
        apply: &repository { HelmRepository: web }
      - apply: { ConfigMap: values, data: { values.yaml: "a: first\n---\na: second\nb: second\n---\n: [ broken\n" } }
      - apply: &from-config-map
          HelmRelease: web
          spec:
            chart: &chart { spec: { chart: web, sourceRef: *source } }
            valuesFrom: [{ kind: ConfigMap, name: values }]

  - name: only the first document of a chart's valuesFiles counts
    steps:
      - chart:
          <<: *printing
          files:
            templates/values.yaml: { ConfigMap: printed, data: { a: "{{ .Values.a }}" } }
            values.yaml: "a: default\n"
            production.yaml: "a: first\n---\na: second\n"
        apply: *repository
      - apply:
          HelmRelease: web
          spec: { chart: { spec: { chart: web, sourceRef: *source, valuesFiles: [values.yaml, production.yaml] } } }

  - name: a values file is read by the rules of go-yaml
    steps:
      - { chart: *printing, apply: *repository }
      - apply:
          ConfigMap: values
          data:
            values.yaml: |-
              base: &base {size: small}
              merged:
                size: large
                <<: *base
              name: &name web
              keys: {*name: alias, 1e6: float, on: boolean}
              last: |
                no newline at the end of the file
      - apply: *from-config-map

  - name: an integer at a targetPath reaches the chart as an integer
    steps:
      - { chart: *printing, apply: *repository }
      - apply:
          Secret: values
          stringData: { port: "5432", account: "123456789012", quoted: '"5432"', list: "{1,2000000}" }
      - apply:
          HelmRelease: web
          spec:
            chart: *chart
            values: { inline: 5432 }
            upgrade: { preserveValues: true }
            valuesFrom:
              - { kind: Secret, name: values, valuesKey: port, targetPath: port }
              - { kind: Secret, name: values, valuesKey: port, targetPath: literal, literal: true }
              - { kind: Secret, name: values, valuesKey: account, targetPath: 'nested.a\.b[1].id' }
              - { kind: Secret, name: values, valuesKey: quoted, targetPath: quoted }
              - { kind: Secret, name: values, valuesKey: list, targetPath: list }
              - { kind: Secret, name: gone, optional: true }
      - reconcile: HelmRelease/web

  - name: a targetPath into something that is no map fails
    steps:
      - { chart: *printing, apply: *repository }
      - apply: { ConfigMap: values, data: { host: db } }
      - apply:
          HelmRelease: web
          spec:
            chart: *chart
            values: { database: none }
            valuesFrom: [{ kind: ConfigMap, name: values, valuesKey: host, targetPath: database.host }]

  - name: a missing key fails the release until it is added
    steps:
      - { chart: *printing, apply: *repository }
      - apply: { ConfigMap: values, data: { other.yaml: "a: other" } }
      - apply: *from-config-map
      - apply: { ConfigMap: values, data: { values.yaml: "a: added" } }
        reconcile: HelmRelease/web

  - name: values are in a ConfigMap's binaryData
    steps:
      - { chart: &empty { name: web, version: 1.0.0 }, apply: *repository }
      - apply: { ConfigMap: values, binaryData: { values.yaml: //5hADoAIAAxAA== } } # "a: 1" in UTF-16
      - apply:
          HelmRelease: web
          spec: { chart: *chart, valuesFrom: [{ kind: ConfigMap, name: values, optional: true }] }
        differs:
          values-in-binary-data:
            release/web.v1 values: { a: 1 }
            HelmRelease/web status.history.0.configDigest: &read sha256:37b128c59f1f5097f73f82691cb519f1f568667faab5ced1b4ab979d36837eae
            HelmRelease/web status.lastAttemptedConfigDigest: *read

  - name: odd scalars and characters have Flux's digest
    steps:
      - { chart: *empty, apply: *repository }
      - apply:
          HelmRelease: web
          spec:
            chart: *chart
            values: { day: "2023-02-29", large: 1.0e+19, separator: "a\u2028b", mark: "\uFEFFtext" }
      - reconcile: HelmRelease/web

  - name: inline values hold a control character
    steps:
      - { chart: *empty, apply: *repository }
      - apply: { HelmRelease: web, spec: { chart: *chart, values: { size: large } } }
      - patch: { object: HelmRelease/web, with: { spec: { values: { text: "\x7F" } } } }
        differs:
          unreadable-inline-values:
            release/web.v2 values: { size: large, text: "\x7F" }
            HelmRelease/web status.history.0.configDigest: &kept sha256:065a573d5523f0d82b42a81a402e297359a0e6c75090e5904e4d4e3ac2b35aa9
            HelmRelease/web status.lastAttemptedConfigDigest: *kept

  - name: a schema refers to URLs
    steps:
      - serveJson:
          schemas/common.json:
            $schema: http://json-schema.org/draft-07/schema#
            definitions: { port: { $ref: "types/port.json" }, unused: { $ref: missing.json } }
          schemas/types/port.json: { type: integer }
        chart:
          <<: *printing
          files:
            values.schema.json: '{"properties": {"port": {"$ref": "<charts>/schemas/common.json#/definitions/port"}}}'
            templates/values.yaml: { ConfigMap: printed, data: { port: "port {{ .Values.port }}" } }
        apply: *repository
      - apply: { HelmRelease: web, spec: { chart: *chart, values: { port: 80 } } }
      - patch: { object: HelmRelease/web, with: { spec: { values: { port: http } } } }
      - patch: { object: HelmRelease/web, with: { spec: { upgrade: { disableSchemaValidation: true } } } }

  - name: a schema refers to a URL that is not there
    steps:
      - chart:
          name: web
          version: 1.0.0
          files: { values.schema.json: '{"$ref": "<charts>/missing.json"}' }
        apply: *repository
      - apply: { HelmRelease: web, spec: { chart: *chart } }
      - patch: { object: HelmRelease/web, with: { spec: { install: { disableSchemaValidation: true } } } }

  - name: a schema refers to a file of the controller
    steps:
      - chart:
          name: web
          version: 1.0.0
          files: { values.schema.json: '{"$ref": "<schema-file>"}' }
        apply: *repository
      - apply: { HelmRelease: web, spec: { chart: *chart } }
        differs:
          schema-file:
            HelmRelease/web status.conditions.Ready: &refused
              status: "False"
              reason: InstallFailed
              message: Helm install failed for release <ns>/web with chart web@1.0.0
              observedGeneration: 1
            HelmRelease/web status.conditions.Released: *refused
            HelmRelease/web status.conditions.Reconciling: { status: "True", reason: Progressing, message: "", observedGeneration: 1 }
            HelmRelease/web status.history: null
            HelmRelease/web status.observedGeneration: -1
            events HelmRelease/web error InstallFailed revision=1.0.0: sent Helm install failed for release <ns>/web with chart web@1.0.0
            events HelmRelease/web info InstallSucceeded revision=1.0.0: null
            release/web.v1: null
