scenarios:
  - name: tags are scanned, and a new one is found
    steps:
      - image: {name: web, tags: [1.0.0, latest, sha256-0a.sig]}
        apply: {ImageRepository: web, spec: {provider: generic}}
      - image: {name: web, tags: [1.1.0]}
      - untag: {name: web, tag: latest}

  - name: all pages are read, and the status has the last ten tags
    steps:
      - standIn: {push: [a, B, _c, '1', '10', '2', 1.0.0, 1.0.0-rc.1, v1, v10, v2, z.1, z-1]}
        apply: &repository {ImageRepository: web, spec: {image: <stand-in>/web}}

  - name: the interval finds a tag that nobody announced
    steps:
      - standIn: {push: [1.0.0]}
        apply: {ImageRepository: web, spec: {image: <stand-in>/web, interval: 3s, timeout: 1m}}
      - notify: false
        standIn: {push: [1.1.0]}

  - name: exclusionList replaces the default, and an empty one does not
    steps:
      - standIn: {push: [1.0.0, 1.1.0-rc.1, dev, a.sig]}
        apply: {ImageRepository: web, spec: {image: <stand-in>/web, exclusionList: [-rc, ^dev$]}}
      - patch: {object: ImageRepository/web, with: {spec: {exclusionList: []}}}
      - patch: {object: ImageRepository/web, with: {spec: {exclusionList: ['.']}}}

  - name: an invalid exclusion is corrected
    steps:
      - standIn: {push: [1.0.0, dev]}
        apply: {ImageRepository: web, spec: {image: <stand-in>/web, exclusionList: ['(dev']}}
        differs:
          image-spec-stalls:
            ImageRepository/web status.conditions.Reconciling: null
            ImageRepository/web status.conditions.Stalled: {status: 'True', reason: ReadOperationFailed, message: scan failed, observedGeneration: 1}
            ImageRepository/web status.observedGeneration: 1
      - patch: {object: ImageRepository/web, with: {spec: {exclusionList: [dev]}}}
        differs:
          image-spec-stalls: {}

  - name: a scheme or a tag in the name stalls it
    steps:
      - standIn: {push: [1.0.0]}
        apply:
          - {ImageRepository: scheme, spec: {image: 'http://<stand-in>/web'}}
          - {ImageRepository: upper-case, spec: {image: <stand-in>/Web}}
          - {ImageRepository: web, spec: {image: '<stand-in>/web:1.0.0'}}
      - apply: *repository

  - name: an image that does not exist yet
    steps:
      - apply: *repository
      - standIn: {push: [1.0.0]}

  - name: a failed scan of another image keeps the last result
    steps:
      - image: {name: web, tags: [1.0.0]}
        apply: {ImageRepository: web}
      - patch: {object: ImageRepository/web, with: {spec: {image: <stand-in>/web}}}
      - standIn: {push: [2.0.0]}

  - name: a registry on loopback needs no insecure
    steps:
      - standIn: {push: [1.0.0]}
        apply: {ImageRepository: web, spec: {image: <stand-in>/web, insecure: false}}

  - name: a scan times out
    steps:
      - apply: {ImageRepository: web, spec: {image: <silent>/web, timeout: 3s}}

  - name: a private image needs a pull Secret
    steps:
      - image: &private {name: web, tags: [1.0.0], registry: private}
        apply: {ImageRepository: web, spec: {image: '<registry:private>/web'}}
      - apply: &pull {Secret: pull, type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: <docker-config>}}
        patch: {object: ImageRepository/web, with: {spec: {secretRef: {name: pull}}}}

  - name: the pull Secret comes late
    steps:
      - image: *private
        apply: {ImageRepository: web, spec: {image: '<registry:private>/web', secretRef: {name: pull}}}
      - apply: *pull
        reconcile: ImageRepository/web

  - name: the pull Secrets of a ServiceAccount that comes late
    steps:
      - image: *private
        apply: [*pull, {ImageRepository: web, spec: {image: '<registry:private>/web', serviceAccountName: puller}}]
      - apply: {ServiceAccount: puller, imagePullSecrets: [{name: pull}]}
        reconcile: ImageRepository/web

  - name: a suspended one is not scanned until it is resumed
    steps:
      - standIn: {push: [1.0.0]}
        apply: *repository
      - patch: {object: ImageRepository/web, with: {spec: {suspend: true}}}
        standIn: {push: [1.1.0]}
      - patch: {object: ImageRepository/web, with: {spec: {suspend: false}}}
        reconcile: ImageRepository/web

  - name: the registry lists a name that is no tag
    steps:
      - standIn: {push: [1.0.0, 'not a tag']}
        apply: *repository
        differs:
          invalid-tag:
            ImageRepository/web status.conditions.Ready.message: 'successful scan: found 1 tags with checksum'
            ImageRepository/web status.lastScanResult.latestTags: [1.0.0]
            ImageRepository/web status.lastScanResult.tagCount: 1
            events ImageRepository/web info Succeeded: 'sent successful scan: found 1 tags with checksum'

  - name: a registry with its own authority wants a client certificate
    steps:
      - image: {name: web, tags: [1.0.0]}
        apply: {ImageRepository: web, spec: {image: <tls-registry>/web, insecure: false, certSecretRef: {name: tls}}}
      - apply: {Secret: tls, stringData: {ca.crt: <tls-ca>, tls.crt: <tls-cert>, tls.key: <tls-key>}}
        reconcile: ImageRepository/web

  - name: a proxy wants a login
    steps:
      - standIn: {push: [1.0.0]}
        apply:
          - {Secret: proxy, stringData: {address: <proxy>}}
          - {ImageRepository: web, spec: {image: <stand-in>/web, proxySecretRef: {name: proxy}}}
      - apply: {Secret: proxy, stringData: {address: <proxy>, username: lab, password: <password>}}
        reconcile: ImageRepository/web
