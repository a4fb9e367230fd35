scenarios:
  - name: default exclusions hold until there is a rule
    steps:
      - commit:
          a.yaml: a
          logo.png: picture
          dist.tar.gz: archive
          .gitignore: ignored
          .github/ci.yml: ci
          app/.sops.yaml: keys
          link.yaml: {symlink: a.yaml}
        apply:
          - {GitRepository: default}
          - {GitRepository: comment, spec: {ignore: "# nothing"}}
          - {GitRepository: ruled, spec: {ignore: "*.md"}}
          - {GitRepository: restored, spec: {ignore: "!.gitignore"}}

  - name: double stars in ignore rules
    steps:
      - commit: &tree
          top.yaml: x
          docs: a file
          apps/a.yaml: x
          apps/docs/b.md: x
          apps/prod/c.yaml: x
          apps/prod/apps/test/d.yaml: x
          apps/test/e.yaml: x
        apply:
          - {GitRepository: root, spec: {ignore: "/**\n!/apps/prod"}}
          - {GitRepository: bare, spec: {ignore: "**\n!/apps/prod"}}
          - {GitRepository: final, spec: {ignore: "**/docs/**"}}
          - {GitRepository: first-fit, spec: {ignore: "**/apps/test"}}
          - {GitRepository: in-name, spec: {ignore: "apps/**.yaml\n**.md"}}
          - {GitRepository: folders, spec: {ignore: "apps/**/\n!/apps/**/c.yaml"}}

  - name: classes, folders and negation in ignore rules
    steps:
      - commit: *tree
        apply:
          - {GitRepository: only, spec: {ignore: "/*\n!/apps/prod/\n/apps/prod/apps"}}
          - {GitRepository: folders, spec: {ignore: "docs/  \r\ntest/\t"}}
          - {GitRepository: bang, spec: {ignore: "[!a].yaml"}}
          - {GitRepository: caret, spec: {ignore: "[^a-c].yaml\n[b.md"}}

  - name: sourceignore files apply below their folder, before the spec
    steps:
      - commit:
          .sourceignore: "*.md\n"
          apps/.sourceignore: "!keep.md\n/local.yaml\napps\n"
          a.md: x
          keep.md: x
          local.yaml: x
          apps/keep.md: x
          apps/local.yaml: x
          apps/deep/local.yaml: x
        apply: {GitRepository: shop}
      - apply: {GitRepository: shop, spec: {ignore: "!/a.md"}}

  - name: a sourceignore file has a byte order mark
    steps:
      - commit: {.sourceignore: "\uFEFF*.md\n", a.md: x}
        apply: {GitRepository: shop}
        differs:
          sourceignore-byte-order-mark: {files GitRepository/shop a.md: null}

  - name: a sparse checkout entry is a dot, or starts with a slash
    steps:
      - commit: {.hidden: a, app/a.yaml: a}
        apply:
          - {GitRepository: dot, spec: {sparseCheckout: [.]}}
          - {GitRepository: slash, spec: {sparseCheckout: [/app]}}
        differs:
          sparse-checkout-paths:
            files GitRepository/dot app/a.yaml: ac8d8342
            files GitRepository/slash: {app/a.yaml: ac8d8342}
            events GitRepository/slash: {"info NewArtifact revision=main@sha1:<commit-1>": sent stored artifact for commit}
            GitRepository/slash status:
              conditions:
                Ready: &ready {status: "True", reason: Succeeded, observedGeneration: 1, message: "stored artifact for revision 'main@sha1:<commit-1>'"}
                ArtifactInStorage: *ready
              artifact: {revision: "main@sha1:<commit-1>", lastUpdateTime: <time>}
              observedGeneration: 1
              observedSparseCheckout: [/app]

  - name: a sparse checkout entry is a prefix
    steps:
      - commit: {.sourceignore: "*.md", top.yaml: x, app.yaml: x, app/a.yaml: x, app/a.md: x, apple/b.yaml: x, lib/c/d.yaml: x, lib/cd/e.yaml: x}
        apply:
          - {GitRepository: prefix, spec: {sparseCheckout: [app]}}
          - {GitRepository: slash, spec: {sparseCheckout: [./app/]}}
          - {GitRepository: nested, spec: {sparseCheckout: [lib/c, top.yaml]}}

  - name: a sparse checkout of a missing folder fails until it is committed
    steps:
      - commit: {apple/a.yaml: x}
        apply: {GitRepository: shop, spec: {sparseCheckout: [app]}}
      - commit: {app/b.yaml: x}
      - apply: {GitRepository: shop, spec: {sparseCheckout: [apple]}}

  - name: submodules are fetched at their commit
    steps:
      - commit: &submodule
          - {repository: lib, files: {b.yaml: {ConfigMap: pinned}}}
          - {repository: lib, files: {b.yaml: {ConfigMap: later}}}
          - a.yaml: a
            .gitmodules: "[submodule \"lib\"]\npath = lib\nurl = <git:lib>\n"
            lib: {submodule: <commit-1>}
        apply: {GitRepository: shop}
      - apply: {GitRepository: shop, spec: {recurseSubmodules: true}}
        differs:
          submodule-git-file: {files GitRepository/shop lib/.git: null}

  - name: a submodule that cannot be fetched fails
    steps:
      - commit:
          .gitmodules: "[submodule \"lib\"]\npath = lib\nurl = <git>-gone\n"
          lib: {submodule: "1234567890123456789012345678901234567890"}
        apply: {GitRepository: shop, spec: {recurseSubmodules: true}}

  - name: a build of a submodule that is not fetched
    steps:
      - commit: *submodule
        apply:
          - {GitRepository: shop}
          - ArtifactGenerator: lib
            spec:
              sources: [{alias: repo, kind: GitRepository, name: shop}]
              artifacts: [{name: lib, copy: [{from: "@repo/lib", to: "@artifact/"}]}]
        differs:
          unfetched-submodule:
            ArtifactGenerator/lib status:
              conditions:
                Ready: {status: "False", reason: BuildFailed, observedGeneration: 1, message: ""}
                Reconciling: {status: "True", reason: ProgressingWithRetry, observedGeneration: 1, message: ""}
            events ArtifactGenerator/lib: {error BuildFailed: stored}
            ExternalArtifact/lib: null

  - name: an include waits for its repository, and copies from it
    steps:
      - commit: [{a.yaml: a}, {files: {base/b.yaml: b, base/b.md: b, c.yaml: c}, branch: lib}]
        apply:
          GitRepository: shop
          spec:
            ignore: "*.md"
            include:
              - {repository: {name: lib}, fromPath: ./base, toPath: vendor/base}
              - {repository: {name: lib}, fromPath: c.yaml, toPath: ../renamed.yaml}
              - {repository: {name: lib}}
      - apply: &lib {GitRepository: lib, spec: {ref: {branch: lib}}}

  - name: an include has no artifact
    steps:
      - commit: {a.yaml: a}
        apply: [*lib, &including {GitRepository: shop, spec: {include: [{repository: {name: lib}}]}}]

  - name: an included repository changes
    steps:
      - commit: [{a.yaml: a}, {repository: lib, files: {b.yaml: one}}]
        apply: [{GitRepository: lib, spec: {url: <git:lib>}}, *including]
      - commit: {repository: lib, files: {b.yaml: two}}
        differs:
          include-is-followed:
            GitRepository/shop status.includedArtifacts.0.revision: main@sha1:<commit-3>
            files GitRepository/shop lib/b.yaml: b85d38dc
      - reconcile: GitRepository/shop
        differs: {include-is-followed: {}}

  - name: an include of a missing path fails
    steps:
      - commit: [{a.yaml: a}, {files: {b.yaml: b}, branch: lib}]
        apply:
          - *lib
          - {GitRepository: shop}
      - apply: {GitRepository: shop, spec: {include: [{repository: {name: lib}, fromPath: gone}]}}
      - commit: {a.yaml: new}

  - name: an include goes over files that exist
    steps:
      - commit: [{base/a.yaml: own, base/b.yaml: own}, {repository: lib, files: {base/b.yaml: theirs}}]
        apply:
          - {GitRepository: lib, spec: {url: <git:lib>}}
          - {GitRepository: folder, spec: {include: [{repository: {name: lib}, fromPath: base, toPath: base}]}}
          - {GitRepository: file, spec: {include: [{repository: {name: lib}, fromPath: base/b.yaml, toPath: base/b.yaml}]}}
        differs:
          include-over-folder:
            GitRepository/folder status:
              conditions:
                Ready: &stored {status: "True", reason: Succeeded, observedGeneration: 1, message: "stored artifact for revision 'main@sha1:<commit-1>'"}
                ArtifactInStorage: *stored
              artifact: {revision: "main@sha1:<commit-1>", lastUpdateTime: <time>}
              observedGeneration: 1
              includedArtifacts: [{revision: "main@sha1:<commit-2>", lastUpdateTime: <time>}]
              observedInclude: [{repository: {name: lib}, fromPath: base, toPath: base}]
            events GitRepository/folder: {"info NewArtifact revision=main@sha1:<commit-1>": sent stored artifact for commit}
            files GitRepository/folder: {base/a.yaml: c0a7f2fb, base/b.yaml: "89f84608"}

  - name: includes form a cycle
    steps:
      - commit: {a.yaml: a}
        apply: {GitRepository: shop}
      - apply: {GitRepository: shop, spec: {include: [{repository: {name: shop}}]}}
        differs:
          include-cycle:
            GitRepository/shop status.conditions.Ready: {status: "False", reason: IncludeCycle, observedGeneration: 2, message: ""}
            GitRepository/shop status.conditions.FetchFailed: &cycle {status: "True", reason: IncludeCycle, observedGeneration: 2, message: ""}
            GitRepository/shop status.conditions.Stalled: *cycle
            GitRepository/shop status.conditions.ArtifactInStorage.observedGeneration: 1
            GitRepository/shop status.includedArtifacts: null
            GitRepository/shop status.observedInclude: null
            events GitRepository/shop error IncludeCycle: sent
            files GitRepository/shop shop/a.yaml: null
