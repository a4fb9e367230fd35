scenarios:
  - name: semver follows its range
    steps:
      - standIn: {push: [1.2.0, 1.10.0, 1.11.0-rc.1, 2.0.0, '1.12', latest]}
        apply:
          - &repository {ImageRepository: web, spec: {image: <stand-in>/web}}
          - {ImagePolicy: web, spec: {policy: {semver: {range: 1.x}}}}
      - standIn: {push: [v1.10.1]}
      - patch: {object: ImagePolicy/web, with: {spec: {policy: {semver: {range: '<1.10.0'}}}}}

  - name: prereleases, equal versions and leading zeros
    steps:
      - standIn: {push: [1.0.0, v1.0.0, 1.1.0-rc.2, 1.1.0-rc.10, 2024.01.05, 2024.1.4]}
        apply:
          - *repository
          - {ImagePolicy: pre, spec: {imageRepositoryRef: &web {name: web}, policy: {semver: {range: '>=1.0.0-0 <2.0.0-0'}}}}
          - {ImagePolicy: equal, spec: {imageRepositoryRef: *web, policy: {semver: {range: ~1.0}}}}
          - {ImagePolicy: web}

  - name: alphabetical in both orders
    steps:
      - standIn: {push: [Zulu, alpha, beta, '9']}
        apply:
          - *repository
          - {ImagePolicy: web, spec: {policy: {semver: null, alphabetical: {}}}}
          - {ImagePolicy: first, spec: {imageRepositoryRef: *web, policy: {semver: null, alphabetical: {order: desc}}}}

  - name: numerical in both orders
    steps:
      - standIn: {push: ['9', '10', '8.5', '1e2', '099']}
        apply:
          - *repository
          - &numerical {ImagePolicy: web, spec: {policy: {semver: null, numerical: {}}}}
          - {ImagePolicy: least, spec: {imageRepositoryRef: *web, policy: {semver: null, numerical: {order: desc}}}}

  - name: equal numbers
    steps:
      - standIn: {push: ['1.10', '1.1', '01.1']}
        apply:
          - *repository
          - *numerical
          - {ImagePolicy: least, spec: {imageRepositoryRef: *web, policy: {semver: null, numerical: {order: desc}}}}

  - name: numbers in other notations
    steps:
      - standIn: {push: ['7', 0x1p4]}
        apply: [*repository, *numerical]
      - standIn: {push: [inf]}

  - name: numbers of seventeen digits
    steps:
      - standIn: {push: ['20270102030405001', '20270102030405002']}
        apply: [*repository, *numerical]
        differs:
          exact-numbers:
            ImagePolicy/web status.conditions.Ready.message: Latest image tag for <stand-in>/web resolved to 20270102030405002
            ImagePolicy/web status.latestRef.tag: '20270102030405002'
            events ImagePolicy/web info Succeeded: sent Latest image tag for <stand-in>/web resolved to 20270102030405002

  - name: a tag that is no number fails until it is filtered
    steps:
      - standIn: {push: ['1', '2', latest]}
        apply: [*repository, *numerical]
      - patch: {object: ImagePolicy/web, with: {spec: {filterTags: {pattern: '^\d+$'}}}}

  - name: extract gives the value to rank
    steps:
      - standIn: {push: [main-fff-9, main-aaa-10, dev-bbb-11, 1.2.0-alpine, 1.10.0-alpine, 2.0.0-debian]}
        apply:
          - *repository
          - ImagePolicy: web
            spec:
              filterTags: {pattern: '^main-[a-f0-9]+-(?P<time>\d+)$', extract: $time}
              policy: {semver: null, numerical: {order: asc}}
          - {ImagePolicy: alpine, spec: {imageRepositoryRef: *web, filterTags: {pattern: '^(.*)-alpine$', extract: '${1}'}}}

  - name: several tags give the same value
    steps:
      - standIn: {push: [1.0.0-a, 1.0.0-b, 1.0.0-c]}
        apply: [*repository, {ImagePolicy: web, spec: {filterTags: {pattern: '^([\d.]+)', extract: $1}}}]

  - name: the first of several rules counts
    steps:
      - standIn: {push: [1.0.0, '9', '10']}
        apply:
          - *repository
          - {ImagePolicy: web, spec: {policy: {alphabetical: {}, numerical: {}}}}
          - {ImagePolicy: other, spec: {imageRepositoryRef: *web, policy: {semver: null, alphabetical: {}, numerical: {}}}}

  - name: no tag is in range, and then one is
    steps:
      - standIn: {push: [latest]}
        apply:
          - *repository
          - {ImagePolicy: web}
          - {ImagePolicy: filtered, spec: {imageRepositoryRef: *web, filterTags: {pattern: ^1}}}
      - standIn: {push: [1.0.0]}

  - name: the last choice stays when no tag qualifies any more
    steps:
      - &chosen
        standIn: {push: [1.0.0, 1.1.0]}
        apply: [*repository, {ImagePolicy: web}]
      - patch: {object: ImagePolicy/web, with: {spec: {policy: {semver: {range: 2.x}}}}}

  - name: an invalid rule stalls it
    steps:
      - standIn: {push: [1.0.0]}
        apply:
          - *repository
          - {ImagePolicy: web, spec: {policy: {semver: {range: newest}}}}
          - {ImagePolicy: empty, spec: {imageRepositoryRef: *web, policy: {semver: null}}}
          - {ImagePolicy: pattern, spec: {imageRepositoryRef: *web, filterTags: {pattern: '(1'}}}
      - apply: {ImagePolicy: web}

  - name: a deleted tag is given up
    steps:
      - *chosen
      - standIn: {delete: [1.1.0]}

  - name: a tag is missing from the list only
    steps:
      - *chosen
      - standIn: {unlisted: [1.1.0]}
        differs:
          unlisted-tag:
            ImagePolicy/web status.conditions.Ready.message: Latest image tag for <stand-in>/web resolved to 1.1.0
            ImagePolicy/web status.latestRef.tag: '1.1.0'
            events ImagePolicy/web info Succeeded: sent Latest image tag for <stand-in>/web resolved to 1.1.0
            ImagePolicy/web status.observedPreviousRef: null

  - name: an excluded tag is given up
    steps:
      - *chosen
      - patch: {object: ImageRepository/web, with: {spec: {exclusionList: [^1\.1]}}}

  - name: other tags have the same checksum
    steps:
      - standIn: {push: [1.0.121]}
        apply: [*repository, {ImagePolicy: web}]
      - standIn: {push: [1.0.202], delete: [1.0.121]}
        differs:
          same-checksum:
            ImagePolicy/web status.conditions.Ready.message: Latest image tag for <stand-in>/web resolved to 1.0.202 (previously <stand-in>/web:1.0.121)
            ImagePolicy/web status.latestRef.tag: 1.0.202
            ImagePolicy/web status.observedPreviousRef: {name: <stand-in>/web, tag: 1.0.121}
            events ImagePolicy/web info Succeeded: sent Latest image tag for <stand-in>/web resolved to 1.0.121|Latest image tag for <stand-in>/web resolved to 1.0.202 (previously <stand-in>/web:1.0.121)

  - name: a suspended one keeps its choice until it is resumed
    steps:
      - *chosen
      - patch: {object: ImagePolicy/web, with: {spec: {suspend: true}}}
        standIn: {push: [1.2.0]}
      - patch: {object: ImagePolicy/web, with: {spec: {suspend: false}}}

  - name: IfNotPresent looks a digest up once for each tag
    steps:
      - image: {name: web, tags: [1.0.0]}
        apply: [{ImageRepository: web}, {ImagePolicy: web, spec: {digestReflectionPolicy: IfNotPresent}}]
      - image: {name: web, tags: [1.0.0]}
        reconcile: ImagePolicy/web
      - image: {name: web, tags: [1.1.0]}

  - name: Always follows a tag that moves, and Never drops the digest
    steps:
      - image: {name: web, tags: [1.0.0]}
        apply: [{ImageRepository: web}, {ImagePolicy: web, spec: {digestReflectionPolicy: Always, interval: 3s}}]
      - notify: false
        image: {name: web, tags: [1.0.0]}
      - patch: {object: ImagePolicy/web, with: {spec: {digestReflectionPolicy: Never, interval: null}}}

  - name: the digest of a private image
    steps:
      - image: {name: web, tags: [1.0.0], registry: private}
        apply:
          - {Secret: pull, type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: <docker-config>}}
          - {ImageRepository: web, spec: {image: '<registry:private>/web', secretRef: {name: pull}}}
          - &always {ImagePolicy: web, spec: {digestReflectionPolicy: Always, interval: 1h}}

  - name: a listed tag has no digest
    steps:
      - image: {name: web, tags: [1.0.0]}
        apply: [{ImageRepository: web}, *always]
      - notify: false
        untag: {name: web, tag: 1.0.0}
        reconcile: ImagePolicy/web
