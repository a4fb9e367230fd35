scenarios:
  - name: tests run after an install and an upgrade
    steps:
      - webChart:
          files:
            templates/a.yaml:
              apiVersion: v1
              kind: Pod
              metadata: {name: check, annotations: &test {helm.sh/hook: test}}
              spec: {automountServiceAccountToken: false, restartPolicy: Never, containers: [{name: check, image: "check:1"}]}
        release: {test: {enable: true}}
      - release: {test: {enable: true}, values: {a: 1}}

  - name: tests are turned on and off for a chart that has none
    steps:
      - webChart: {}
        release: {}
      - release: {test: {enable: true}}
      - release: {}

  - name: a failed test stalls the release, until a filter excludes it
    steps:
      # The test "second" fails if the value of key has a space in it.
      - webChart: &two
          files:
            templates/a.yaml:
              - {ConfigMap: first, metadata: {annotations: *test}}
              - {ConfigMap: second, metadata: {annotations: *test}, data: {"{{ .Values.key }}": x}}
        release: {test: {enable: true}, values: &failing {key: a key}}
      - release: {test: {enable: true, filters: [{name: second, exclude: true}]}, values: *failing}

  - name: a filter chooses a test, and a request runs none again
    steps:
      - webChart: *two
        release: {test: {enable: true, filters: [{name: first}]}, values: *failing}
      - delete: ConfigMap/first
        reconcile: HelmRelease/web

  - name: an ignored failure leaves the release ready
    steps:
      - webChart: *two
        release: {test: {enable: true, ignoreFailures: true}, values: *failing}

  - name: a failure that remediation ignores is only reported
    steps:
      - webChart: *two
        release: &unremediated
          test: {enable: true}
          install: {remediation: {retries: 3, ignoreTestFailures: true}}
          upgrade: {remediation: {retries: 3, ignoreTestFailures: true}}
          values: *failing
      - release: {<<: *unremediated, values: {key: another key}}

  - name: a failed test rolls an upgrade back, and the old values are tested again
    steps:
      - webChart: *two
        release: &remediated
          test: {enable: true}
          upgrade: {remediation: {remediateLastFailure: true}}
          values: {key: a}
      - release: {<<: *remediated, values: *failing}
      - release: *remediated

  - name: a failed test uninstalls an install
    steps:
      - webChart: *two
        release: {test: {enable: true}, install: {remediation: {remediateLastFailure: true}}, values: *failing}
        differs:
          uninstalled-status:
            HelmRelease/web status.history.0.status: uninstalled
            HelmRelease/web status.inventory: null

  - name: a test that never ends fails at its timeout
    steps:
      - webChart:
          files:
            templates/a.yaml:
              apiVersion: v1
              kind: Pod
              metadata: {name: check, annotations: *test}
              spec: {automountServiceAccountToken: false, restartPolicy: Never, containers: [{name: check, image: "check:pending"}]}
        release: {test: {enable: true, timeout: 2s}}
