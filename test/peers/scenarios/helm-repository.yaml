scenarios:
  - name: an index is followed
    steps:
      - chart: &web {name: web, version: 1.0.0}
        apply: {HelmRepository: charts, spec: {type: default, accessFrom: {namespaceSelectors: [{matchLabels: {team: shop}}]}}}
      - chart: {name: web, version: 1.1.0}
      - reconcile: HelmRepository/charts

  - name: the artifact's fields
    steps:
      - chart: {<<: *web, listed: {description: A shop, created: "2020-01-01T00:00:00Z"}}
        apply: {HelmRepository: charts}
      - readIndex: {name: charts, chart: web}
        differs:
          condensed-index: {index/charts fields: created digest name urls version}

  - name: a broken index keeps the artifact, and recovers
    steps:
      - serve: &empty {files: {index.yaml: {apiVersion: v1, entries: {}, generated: "2020-01-01T00:00:00Z"}}}
        apply: {HelmRepository: charts}
      - serve: {files: {index.yaml: "<html>Sign in</html>"}}
      - serve: *empty

  - name: a missing index, and a registry without its type
    steps:
      - apply:
          - {HelmRepository: missing, spec: {url: <charts>/gone}}
          - {HelmRepository: registry, spec: {url: "oci://<registry>"}}

  - name: a password is absent, missing and then right
    steps:
      - chart: {<<: *web, repository: private}
        apply: {HelmRepository: charts, spec: {url: <charts:private>}}
      - apply: &private {HelmRepository: charts, spec: {url: <charts:private>, secretRef: {name: login}}}
      - apply: &login {Secret: login, stringData: {username: lab, password: <password>}}
        reconcile: HelmRepository/charts

  - name: the password goes to another host only with passCredentials
    steps:
      - chart:
          - {<<: *web, repository: private-files}
          - {<<: *web, repository: private, listed: {urls: [<charts:private-files>/web-1.0.0.tgz]}}
        apply:
          - *login
          - *private
          - &chart {HelmChart: web, spec: {chart: web, sourceRef: {kind: HelmRepository, name: charts}}}
        differs:
          chart-login-reason:
            HelmChart/web status.conditions.Ready.reason: AuthenticationFailed
            HelmChart/web status.conditions.FetchFailed.reason: AuthenticationFailed
      - patch: {object: HelmRepository/charts, with: {spec: {passCredentials: true}}}
        reconcile: [HelmRepository/charts, HelmChart/web]
        differs:
          chart-login-reason: {}

  - name: TLS needs the authority and a client certificate
    steps:
      - chart: *web
        apply:
          - {Secret: tls, stringData: {ca.crt: <tls-ca>, tls.crt: <tls-cert>, tls.key: <tls-key>}}
          - {HelmRepository: charts, spec: {url: <tls-charts>, certSecretRef: {name: tls}}}
          - *chart

  # Each has a server of its own, since Flux would reuse another object's open connection.
  - name: certificates are in secretRef, under their old names
    steps:
      - apply:
          - {Secret: old, stringData: {caFile: <tls-ca>, certFile: <tls-cert>, keyFile: <tls-key>}}
          - {HelmRepository: charts, spec: {url: <tls-charts>, secretRef: {name: old}}}

  - name: a certificate is not trusted
    steps:
      - apply: {HelmRepository: charts, spec: {url: <tls-charts>}}

  - name: a redirect leads from HTTPS to plain HTTP
    steps:
      - apply:
          - {Secret: tls, stringData: {ca.crt: <tls-ca>}}
          - {HelmRepository: charts, spec: {url: <tls-redirect>, certSecretRef: {name: tls}}}
        differs:
          redirect-to-plain-http:
            HelmRepository/charts status:
              observedGeneration: -1
              conditions:
                Ready: {status: "False", reason: Failed, observedGeneration: 1, message: &failed failed to fetch Helm repository index}
                FetchFailed: {status: "True", reason: Failed, observedGeneration: 1, message: *failed}
                Reconciling: {status: "True", reason: ProgressingWithRetry, observedGeneration: 1, message: ""}
            events HelmRepository/charts: {error Failed: sent failed to fetch Helm repository index}

  - name: a server that does not answer times out
    steps:
      - apply: {HelmRepository: charts, spec: {url: "http://<silent>", timeout: 1s}}

  - name: a repository becomes a registry
    steps:
      - apply: {HelmRepository: charts}
      - apply: {HelmRepository: charts, spec: {type: oci, url: "oci://<registry>", insecure: true, provider: generic}}

  - name: a suspended repository fetches nothing until it is resumed
    steps:
      - apply: {HelmRepository: charts}
      - apply: {HelmRepository: charts, spec: {suspend: true}}
        chart: *web
      - apply: {HelmRepository: charts}

  - name: only a registry uses the provider
    steps:
      - chart: *web
        apply:
          - {HelmRepository: charts, spec: {provider: aws}}
          - {HelmChart: web, spec: {chart: web, sourceRef: {kind: HelmRepository, name: charts}}}
