scenarios:
  - name: a password is missing, wrong and then right
    steps:
      - commit: &private {repository: private, files: {a.yaml: a}}
        apply: {GitRepository: shop, spec: {url: <git:private>, secretRef: &login {name: login}}}
      - apply: {Secret: login, stringData: {username: lab, password: not-the-password}}
        reconcile: GitRepository/shop
      - apply: {Secret: login, stringData: &credentials {username: lab, password: <password>}}
        reconcile: GitRepository/shop

  - name: a private repository without a Secret
    steps:
      - commit: *private
        apply: {GitRepository: shop, spec: {url: <git:private>, provider: generic}}

  - name: SSH needs a key and the right host key
    steps:
      - commit: *private
        apply:
          - {Secret: login, stringData: {identity: <ssh-key:private>, known_hosts: <known-hosts>}}
          - {Secret: no-hosts, stringData: {identity: <ssh-key:private>}}
          - {Secret: other-host, stringData: {identity: <ssh-key:private>, known_hosts: elsewhere.test <signer>}}
          - {Secret: no-key, stringData: {identity: nonsense, known_hosts: <known-hosts>}}
          - {GitRepository: shop, spec: {url: <ssh:private>, secretRef: *login}}
          - {GitRepository: no-hosts, spec: {url: <ssh:private>, secretRef: {name: no-hosts}}}
          - {GitRepository: other-host, spec: {url: <ssh:private>, secretRef: {name: other-host}}}
          - {GitRepository: no-key, spec: {url: <ssh:private>, secretRef: {name: no-key}}}

  - name: known_hosts writes the port without brackets
    steps:
      - commit: *private
        apply:
          - {Secret: login, stringData: {identity: <ssh-key:private>, known_hosts: <known-hosts-without-brackets>}}
          - {GitRepository: shop, spec: {url: <ssh:private>, secretRef: *login}}

  - name: a wrong bearer token wins over a right password
    steps:
      - commit: *private
        apply:
          - {Secret: login, stringData: {<<: *credentials, bearerToken: wrong}}
          - {GitRepository: shop, spec: {url: <git:private>, secretRef: *login}}

  - name: a private submodule is at another origin
    steps:
      - commit:
          - *private
          - {.gitmodules: "[submodule \"lib\"]\npath = lib\nurl = <git-elsewhere:private>\n", lib: {submodule: <commit-1>}}
        apply:
          - {Secret: login, stringData: *credentials}
          - {GitRepository: shop, spec: {secretRef: *login, recurseSubmodules: true}}
        differs:
          submodule-credentials:
            GitRepository/shop status:
              observedGeneration: -1
              conditions:
                Ready: {status: "False", reason: GitOperationFailed, observedGeneration: 1, message: &failed failed to checkout and determine revision}
                FetchFailed: {status: "True", reason: GitOperationFailed, observedGeneration: 1, message: *failed}
                Reconciling: {status: "True", reason: ProgressingWithRetry, observedGeneration: 1, message: ""}
            events GitRepository/shop: {error GitOperationFailed: sent failed to checkout and determine revision}
            files GitRepository/shop: null

  - name: TLS needs the authority and a client certificate
    steps:
      - commit: {a.yaml: a}
        apply:
          - {Secret: login, stringData: {ca.crt: <tls-ca>, tls.crt: <tls-cert>, tls.key: <tls-key>}}
          - {GitRepository: shop, spec: {url: <tls-git>, secretRef: *login}}
          - {GitRepository: untrusted, spec: {url: <tls-git>}}

  - name: a proxy needs its password
    steps:
      - commit: {a.yaml: a}
        apply:
          - {Secret: proxy, stringData: {address: <proxy>, <<: *credentials}}
          - {Secret: wrong, stringData: {address: <proxy>, username: lab, password: not-the-password}}
          - {GitRepository: shop, spec: {proxySecretRef: {name: proxy}}}
          - {GitRepository: refused, spec: {proxySecretRef: {name: wrong}}}
          - {GitRepository: no-secret, spec: {proxySecretRef: {name: gone}}}

  - name: the provider and the Secret must agree
    steps:
      - apply:
          - {Secret: app, stringData: {githubAppID: "1"}}
          - {Secret: login, stringData: *credentials}
          - {GitRepository: no-secret, spec: {provider: github}}
          - {GitRepository: no-app, spec: {provider: github, secretRef: *login}}
          - {GitRepository: no-provider, spec: {secretRef: {name: app}}}

  - name: a server that does not answer times out
    steps:
      - apply: {GitRepository: shop, spec: {url: "http://<silent>/shop.git", timeout: 1s}}

  - name: a commit must be signed by a trusted key
    steps:
      - commit: {a.yaml: a}
        apply:
          - &keys {Secret: keys, stringData: {ann.sshpub: <signer:ann>}}
          - &verified {GitRepository: shop, spec: {verify: {secretRef: {name: keys}}}}
      - sign: {by: bob}
      - sign: {by: ann}

  - name: the Secret with the keys is missing
    steps:
      - commit: {a.yaml: a}
        apply: *verified

  - name: each mode verifies its own objects
    steps:
      - commit: {a.yaml: a}
        sign: [{by: ann, tag: v1}, {by: ann}, {by: ann, tag: v2}]
        tag: {name: plain, message: Not signed}
        apply:
          - *keys
          - {GitRepository: head, spec: {verify: {mode: head, secretRef: {name: keys}}}}
          - {GitRepository: tag, spec: {ref: {tag: v1}, verify: &tag {mode: Tag, secretRef: {name: keys}}}}
          - {GitRepository: half, spec: {ref: {tag: v1}, verify: &both {mode: TagAndHEAD, secretRef: {name: keys}}}}
          - {GitRepository: both, spec: {ref: {tag: v2}, verify: *both}}
          - {GitRepository: unsigned, spec: {ref: {tag: plain}, verify: *tag}}
          - {GitRepository: no-tag, spec: {verify: *tag}}

  - name: a signed tag is pushed under another name
    steps:
      - commit: {a.yaml: a}
        sign: {by: ann, tag: v1}
        git: {args: [update-ref, refs/tags/v9, refs/tags/v1]}
        apply: [*keys, {GitRepository: shop, spec: {ref: {tag: v9}, verify: *tag}}]
        differs:
          renamed-signed-tag:
            GitRepository/shop status:
              observedGeneration: -1
              conditions:
                Ready: &invalid {status: "False", reason: InvalidTagSignature, observedGeneration: 1, message: ""}
                SourceVerified: *invalid
                Reconciling: {status: "True", reason: ProgressingWithRetry, observedGeneration: 1, message: ""}
            events GitRepository/shop: {error InvalidTagSignature: sent}
            files GitRepository/shop: null

  - name: an unsigned commit follows a signed one
    steps:
      - commit: {a.yaml: {ConfigMap: cart}}
        sign: {by: ann}
        apply: [*keys, *verified]
      - commit: {b.yaml: {ConfigMap: intruder}}
      - apply:
          ArtifactGenerator: user
          spec:
            sources: [{alias: repo, kind: GitRepository, name: shop}]
            artifacts: [{name: copy, copy: [{from: "@repo/**", to: "@artifact/"}]}]
        differs:
          unverified-source-is-withheld:
            ArtifactGenerator/user status:
              conditions:
                Ready: {status: "False", reason: SourceFetchFailed, observedGeneration: 1, message: ""}
                Reconciling: {status: "True", reason: ProgressingWithRetry, observedGeneration: 1, message: ""}
            events ArtifactGenerator/user: {error SourceFetchFailed: stored}
            ExternalArtifact/copy: null
            files ExternalArtifact/copy: null
