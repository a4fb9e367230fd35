scenarios:
  - name: latest is followed, with its annotations
    steps:
      - artifact:
          name: app
          tags: [latest, one]
          layers: &one [{files: {a.yaml: one, logo.png: picture}}]
          annotations: {org.opencontainers.image.source: a-repository, org.opencontainers.image.revision: main@sha1:1234}
        apply: {OCIRepository: app}
      - artifact: {name: app, tags: [latest], layers: &two [{files: {a.yaml: two}}]}

  - name: the first field of a ref wins
    steps:
      - artifact: [{name: app, tags: [1.0.0], layers: *one}, {name: app, tags: [2.0.0], layers: *two}]
        apply:
          - {OCIRepository: app, spec: {ref: {tag: 1.0.0}}}
          - {OCIRepository: range, spec: {url: &app "oci://<registry>/app", ref: {semver: 2.x, tag: 1.0.0}}}
          - {OCIRepository: digest, spec: {url: *app, ref: {digest: "sha256:<digest-1>", semver: 2.x}}}

  - name: a range follows the highest tag that passes the filter
    steps:
      - artifact: {name: app, tags: [1.2.0, v1.10.0, 1.9.0-rc.1, 1.11.0-beta.1, "1.20", 1.30.0_build], layers: *one}
        apply:
          - {OCIRepository: app, spec: {ref: {semver: 1.x}}}
          - {OCIRepository: filtered, spec: {url: *app, ref: {semver: ">=1.0.0-0", semverFilter: -rc}}}
      - artifact: {name: app, tags: [1.12.0], layers: *two}

  - name: a missing tag fails until it is pushed
    steps:
      - artifact: {name: app, tags: [other], layers: *one}
        apply:
          - {OCIRepository: app, spec: {ref: {tag: 1.0.0}}}
          - {OCIRepository: range, spec: {url: *app, ref: {semver: 1.x}}}
      - artifact: {name: app, tags: [1.0.0], layers: *two}

  - name: a removed tag keeps its artifact, and recovers
    steps:
      - artifact: &latest {name: app, tags: [latest, one], layers: *one}
        apply: {OCIRepository: app}
      - untag: {name: app, tag: latest}
      - artifact: *latest

  - name: a missing digest, and a URL with a tag
    steps:
      - artifact: *latest
        apply:
          - {OCIRepository: app, spec: {ref: {digest: "sha256:1234567890123456789012345678901234567890123456789012345678901234"}}}
          - {OCIRepository: tagged, spec: {url: "oci://<registry>/app:one"}}

  - name: a layer is chosen by its type, and extracted or copied
    steps:
      - artifact:
          name: app
          tags: [latest]
          layers: [{files: {a.yaml: first}}, {mediaType: application/x-docs, files: {b.md: second, logo.png: picture}}]
        apply: {OCIRepository: app, spec: {layerSelector: {mediaType: application/x-docs, operation: extract}}}
      - apply: {OCIRepository: app, spec: {layerSelector: {mediaType: application/x-docs, operation: copy}, ignore: "*.md"}}

  - name: a new revision lacks the layer
    steps:
      - artifact: {name: app, tags: [latest, one], layers: [{mediaType: application/x-docs, files: {b.md: one}}]}
        apply: {OCIRepository: app, spec: {layerSelector: {mediaType: application/x-docs}}}
      - artifact: {name: app, tags: [latest], layers: *two}
      - apply: {OCIRepository: app}

  - name: a chart's tag holds its build metadata
    steps:
      - ociChart: [{name: app, version: 1.0.0}, {name: app, version: 1.1.0+build}]
        apply:
          OCIRepository: app
          spec:
            ref: {semver: 1.x}
            layerSelector: {mediaType: application/vnd.cncf.helm.chart.content.v1.tar+gzip, operation: copy}

  - name: ignore rules choose the files
    steps:
      - artifact: {name: app, tags: [latest], layers: [{files: {.sourceignore: "*.md", a.md: x, b.md: x, c/d.yaml: x, logo.png: x}}]}
        apply: {OCIRepository: app}
      - apply: {OCIRepository: app, spec: {ignore: "/**\n!b.md\nc/"}}

  - name: a private registry takes a Secret or a service account
    steps:
      - artifact: {name: app, tags: [latest], layers: *one, registry: private}
        apply:
          - {Secret: login, type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: <docker-config>}}
          - {ServiceAccount: puller, imagePullSecrets: [{name: login}]}
          - {OCIRepository: secret, spec: {url: &private "oci://<registry:private>/app", secretRef: {name: login}}}
          - {OCIRepository: account, spec: {url: *private, serviceAccountName: puller, provider: generic}}
          - {OCIRepository: anonymous, spec: {url: *private}}

  - name: the Secret or the service account is missing
    steps:
      - apply:
          - {OCIRepository: secret, spec: {secretRef: {name: gone}}}
          - {OCIRepository: account, spec: {serviceAccountName: gone}}
          - {OCIRepository: cert, spec: {certSecretRef: {name: gone}}}

  - name: TLS needs the authority and a client certificate
    steps:
      - artifact: *latest
        apply:
          - {Secret: tls, stringData: {ca.crt: <tls-ca>, tls.crt: <tls-cert>, tls.key: <tls-key>}}
          - {OCIRepository: app, spec: {url: &tls "oci://<tls-registry>/app", insecure: false, certSecretRef: {name: tls}}}
          - {OCIRepository: untrusted, spec: {url: *tls, insecure: false}}

  - name: a proxy needs its password
    steps:
      - artifact: *latest
        apply:
          - {Secret: proxy, stringData: {address: <proxy>, username: lab, password: <password>}}
          - {Secret: wrong, stringData: {address: <proxy>, username: lab, password: not-the-password}}
          - {OCIRepository: app, spec: {proxySecretRef: {name: proxy}}}
          - {OCIRepository: refused, spec: {url: *app, proxySecretRef: {name: wrong}}}

  - name: a suspended repository pulls nothing until it is resumed
    steps:
      - artifact: *latest
        apply: {OCIRepository: app, spec: {timeout: 50s}}
      - apply: {OCIRepository: app, spec: {suspend: true}}
        artifact: {name: app, tags: [latest], layers: *two}
      - apply: {OCIRepository: app}
