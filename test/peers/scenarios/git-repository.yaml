scenarios:
  - name: a branch is followed
    steps:
      - commit: {README.md: one}
        apply: {GitRepository: shop}
      - commit: {README.md: two}

  - name: the default branch is master
    steps:
      - commit: [{a.yaml: main}, {files: {a.yaml: master}, branch: master}]
        apply: {GitRepository: shop, spec: {ref: null}}

  - name: a commit that changes only ignored files is not announced
    steps:
      - commit: {a.yaml: one}
        apply: {GitRepository: shop}
      - commit: {logo.png: new}

  - name: the interval finds a commit
    steps:
      - commit: {a.yaml: one}
        apply: {GitRepository: shop, spec: {interval: 3s}}
      - notify: false
        commit: {a.yaml: two}

  - name: plain and annotated tags
    steps:
      - commit: {a.yaml: one}
        tag: [{name: plain}, {name: annotated, message: A release}]
        apply:
          - {GitRepository: plain, spec: {ref: {tag: plain}}}
          - {GitRepository: annotated, spec: {ref: {tag: annotated}}}
      - commit: {a.yaml: two}
        tag: {name: plain}

  - name: a range follows the highest tag
    steps:
      - commit: {a.yaml: one}
        tag: [{name: v1.2.0}, {name: 1.10.0, message: A release}, {name: 1.11.0-rc.1}, {name: v2.0.0}, {name: "1.20"}]
        apply:
          - {GitRepository: stable, spec: {ref: {semver: 1.x}}}
          - {GitRepository: early, spec: {ref: {semver: ">=1.0.0-0 <2.0.0-0"}}}
      - commit: {a.yaml: two}
        tag: {name: v1.12.0}

  - name: full references
    steps:
      - commit: [{a.yaml: one}, {files: {a.yaml: proposed}, branch: topic}]
        tag: {name: v1, message: A release}
        git: {args: [update-ref, refs/pull/7/head, topic]}
        apply:
          - {GitRepository: pull, spec: {ref: {name: refs/pull/7/head, branch: null}}}
          - {GitRepository: branch, spec: {ref: {name: refs/heads/topic}}}
          - {GitRepository: tag, spec: {ref: {name: refs/tags/v1}}}
          - {GitRepository: peeled, spec: {ref: {name: "refs/tags/v1^{}"}}}

  - name: a pull request from a fork
    steps:
      - commit: [{a.yaml: one}, {files: {a.yaml: proposed}, branch: fork}]
        git: [{args: [update-ref, refs/pull/7/head, fork]}, {args: [update-ref, -d, refs/heads/fork]}]
        apply: {GitRepository: shop, spec: {ref: {name: refs/pull/7/head, branch: null}}}
        differs:
          fork-ref:
            GitRepository/shop status:
              conditions:
                Ready: &stored {status: "True", reason: Succeeded, observedGeneration: 1, message: "stored artifact for revision 'refs/pull/7/head@sha1:<commit-2>'"}
                ArtifactInStorage: *stored
              artifact: {revision: "refs/pull/7/head@sha1:<commit-2>", lastUpdateTime: <time>}
              observedGeneration: 1
            events GitRepository/shop: {"info NewArtifact revision=refs/pull/7/head@sha1:<commit-2>": sent stored artifact for commit}
            files GitRepository/shop: {a.yaml: ff278f96}

  - name: a commit is pinned, alone or on a branch
    steps:
      - commit: [{a.yaml: one}, {a.yaml: two}, {files: {a.yaml: aside}, branch: topic}]
        apply:
          - {GitRepository: alone, spec: {ref: {commit: <commit-3>, branch: null}}}
          - {GitRepository: on-branch, spec: {ref: {commit: <commit-1>}}}
          - {GitRepository: off-branch, spec: {ref: {commit: <commit-3>}}}

  - name: the first field of a ref wins
    steps:
      - commit: [{a.yaml: one}, {a.yaml: two}]
        tag: [{name: v1.0.0, from: main~}, {name: v2.0.0}]
        apply:
          - {GitRepository: commit, spec: {ref: {commit: <commit-1>, name: refs/heads/main, tag: v2.0.0}}}
          - {GitRepository: name, spec: {ref: {name: refs/heads/main, tag: v1.0.0}}}
          - {GitRepository: tag, spec: {ref: {tag: v1.0.0, semver: 2.x}}}
          - {GitRepository: range, spec: {ref: {semver: 1.x}}}

  - name: refs that do not exist
    steps:
      - commit: {a.yaml: one}
        apply:
          - {GitRepository: tag, spec: {ref: {tag: v1}}}
          - {GitRepository: range, spec: {ref: {semver: 1.x}}}
          - {GitRepository: name, spec: {ref: {name: refs/pull/1/head}}}
          - {GitRepository: commit, spec: {ref: {commit: "1234567890123456789012345678901234567890"}}}

  - name: a deleted branch keeps its artifact, and recovers
    steps:
      - commit: [{a.yaml: one}, {files: {a.yaml: two}, branch: topic}]
        apply: {GitRepository: shop, spec: {ref: {branch: topic}}}
      - git: {args: [branch, --move, topic, aside]}
      - git: {args: [branch, --move, aside, topic]}

  - name: a changed spec that fails keeps the artifact of the old one
    steps:
      - commit: {a.yaml: one}
        apply: {GitRepository: shop}
      - apply: {GitRepository: shop, spec: {url: <git>-gone}}
      - apply: {GitRepository: shop}

  - name: an empty repository gets its first commit
    steps:
      - apply: {GitRepository: shop}
      - commit: {a.yaml: one}

  - name: an invalid range
    steps:
      - commit: {a.yaml: one}
        apply: {GitRepository: shop, spec: {ref: {semver: what?}}}
        differs:
          invalid-ref-stalls:
            GitRepository/shop status.observedGeneration: 1
            GitRepository/shop status.conditions.Reconciling: null
            GitRepository/shop status.conditions.Stalled:
              {status: "True", reason: GitOperationFailed, observedGeneration: 1, message: failed to checkout and determine revision}

  - name: a suspended repository fetches nothing until it is resumed
    steps:
      - commit: {a.yaml: one}
        apply: {GitRepository: shop}
      - apply: {GitRepository: shop, spec: {suspend: true}}
        commit: {a.yaml: two}
      - apply: {GitRepository: shop}

  - name: a deleted repository goes
    steps:
      - commit: {a.yaml: one}
        apply: {GitRepository: shop}
      - delete: GitRepository/shop
