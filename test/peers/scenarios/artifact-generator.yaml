scenarios:
  - name: only a change of the copied files makes a new revision
    steps:
      - commit: &tree
          apps/cart/a.yaml: {ConfigMap: cart}
          apps/cart/README.md: readme
          apps/Web/prod/b.yaml: b
          apps/top.yaml: top
        apply:
          - &fleet {GitRepository: fleet}
          - &generator
            ArtifactGenerator: apps
            spec:
              sources: &repo [{alias: repo, kind: GitRepository, name: fleet}]
              artifacts: [&cart {name: cart, copy: &copy [{from: "@repo/apps/cart/**", to: "@artifact/"}]}]
      - commit: {apps/top.yaml: new}
      - commit: {apps/cart/README.md: new}

  - name: a revision and an origin come from sources
    steps:
      - commit: *tree
        artifact:
          {name: app, tags: [latest], layers: [{files: {c.yaml: c}}], annotations: {org.opencontainers.image.revision: main@sha1:1234}}
        apply:
          - *fleet
          - {OCIRepository: app}
          - ArtifactGenerator: apps
            spec:
              sources:
                - {alias: repo, kind: GitRepository, name: fleet, namespace: <ns>}
                - {alias: image, kind: OCIRepository, name: app}
              artifacts:
                - {name: git, revision: "@repo", originRevision: "@repo", copy: *copy}
                - {name: oci, revision: "@image", originRevision: "@image", copy: [{from: "@image/c.yaml", to: "@artifact/"}]}
                - {name: unknown, originRevision: "@typo", copy: *copy}

  - name: files, folders and patterns are copied as cp would
    steps:
      - commit: *tree
        apply:
          - *fleet
          - ArtifactGenerator: apps
            spec:
              sources: *repo
              artifacts:
                - name: all
                  copy:
                    - {from: "@repo/apps/top.yaml", to: "@artifact/renamed.yaml"}
                    - {from: "@repo/apps/top.yaml", to: "@artifact/into/"}
                    - {from: "@repo/apps/cart/a.yaml", to: "@artifact/into"}
                    - {from: "@repo/apps/cart/", to: "@artifact/folder"}
                    - {from: "@repo/apps/*.yaml", to: "@artifact/star/"}
                    - {from: "@repo/apps/**/*.yaml", to: "@artifact/stars/"}
                    - {from: "@repo/apps/*/**", to: "@artifact/both/"}
                    - {from: "@repo/apps/[!c]art", to: "@artifact/class/"}
                    - {from: "@repo/", to: "@artifact/root/"}

  - name: excluded files are left out
    steps:
      - commit: {<<: *tree, apps/logo.png: x, .sourceignore: "*.txt"}
        apply:
          - *fleet
          - ArtifactGenerator: apps
            spec:
              sources: *repo
              artifacts:
                - name: all
                  copy:
                    - {from: "@repo/apps/**", to: "@artifact/names/", exclude: ["*.{md,txt}", prod]}
                    - {from: "@repo/apps/**", to: "@artifact/relative/", exclude: ["Web/**", "cart/[!a]*"]}
                    - {from: "@repo/apps", to: "@artifact/full/", exclude: ["apps/cart/**", "**/b.yaml"]}
                    - {from: "@repo/apps/top.yaml", to: "@artifact/file/", exclude: ["top.*"]}

  - name: a later copy overwrites or merges
    steps:
      - commit:
          base.yaml: "# defaults\nimage: {name: web, tag: '1'}\nports: [1, 2]\nbig: 12345678\nratio: 1.0\nkeys: {a10: 1, a2: 1, aB: 1, a_b: 1, a-b: 1, a1: 1, a02: 1}\n"
          prod.yaml: "image: {tag: '2'}\n---\nports: [3]\ngone: null\nflag: yes\ntext: \"a\\nb\"\n"
        apply:
          - *fleet
          - ArtifactGenerator: apps
            spec:
              sources: *repo
              artifacts:
                - name: all
                  copy:
                    - {from: "@repo/base.yaml", to: "@artifact/merged.yaml", strategy: Merge}
                    - {from: "@repo/prod.yaml", to: "@artifact/merged.yaml", strategy: Merge}
                    - {from: "@repo/base.yaml", to: "@artifact/replaced.yaml"}
                    - {from: "@repo/prod.yaml", to: "@artifact/replaced.yaml", strategy: Overwrite}

  - name: archives are extracted
    steps:
      - commit: {dist/a.tgz: {tarball: {in/a.yaml: a}}, dist/deep/b.tgz: {tarball: {b.yaml: b}}, dist/notes.txt: x}
        apply:
          - *fleet
          - ArtifactGenerator: apps
            spec:
              sources: *repo
              artifacts:
                - name: all
                  copy:
                    - {from: "@repo/dist/a.tgz", to: "@artifact/one", strategy: Extract}
                    - {from: "@repo/dist/**", to: "@artifact/all/", strategy: Extract}
                    - {from: "@repo/dist/*.txt", to: "@artifact/none/", strategy: Extract}

  - name: a path pattern makes and removes an artifact for each folder
    steps:
      - commit: *tree
        apply:
          - *fleet
          - &pattern
            ArtifactGenerator: apps
            spec:
              sources: *repo
              pathPattern: "@repo/apps/{app}"
              commonMetadata: {labels: {team: shop}, annotations: {note: generated}}
              artifacts: [{name: "app-{app}", copy: [{from: "@repo/apps/{app}/**", to: "@artifact/{app}/"}]}]
      - commit: {apps/Web: null, apps/pay/c.yaml: c}

  - name: a folder that cannot name an artifact stalls the generator
    steps:
      - commit: {apps/my_app/a.yaml: a}
        apply: [*fleet, *pattern]
      - commit: {apps/my_app: null, apps/app/a.yaml: a}

  - name: a failed build keeps the artifact, and recovers
    steps:
      - commit: *tree
        apply: [*fleet, *generator]
      - commit: {apps/cart: null}
      - commit: {apps/cart/a.yaml: back}

  - name: faults in the spec
    steps:
      - commit: *tree
        apply:
          - *fleet
          - {ArtifactGenerator: names, spec: {sources: *repo, artifacts: [*cart, *cart]}}
          - {ArtifactGenerator: revision, spec: {sources: *repo, artifacts: [{<<: *cart, revision: "@typo"}]}}
          - {ArtifactGenerator: from, spec: {sources: *repo, artifacts: [{name: a, copy: [{from: "@typo/a", to: "@artifact/"}]}]}}
          - ArtifactGenerator: aliases
            spec:
              sources: [{alias: repo, kind: GitRepository, name: a}, {alias: repo, kind: GitRepository, name: b}]
              artifacts: [*cart]

  - name: a generator waits for its source
    steps:
      - commit: *tree
        apply: *generator
      - apply: *fleet

  - name: artifacts go with their entry, and with the generator
    steps:
      - commit: *tree
        apply: [*fleet, {ArtifactGenerator: apps, spec: {sources: *repo, artifacts: [*cart, {name: more, copy: *copy}]}}]
      - apply: *generator
      - delete: ArtifactGenerator/apps

  - name: a disabled generator builds nothing
    steps:
      - commit: *tree
        apply:
          - *fleet
          - {<<: *generator, metadata: {annotations: {source.extensions.fluxcd.io/reconcile: disabled}}}
      - apply: *generator
        reconcile: ArtifactGenerator/apps

  - name: a generator is disabled later
    steps:
      - commit: *tree
        apply: [*fleet, *generator]
      - apply: {<<: *generator, metadata: {annotations: {source.extensions.fluxcd.io/reconcile: disabled}}}
        commit: {apps/cart/README.md: new}
        differs:
          disabled-generator:
            ArtifactGenerator/apps status.conditions.Ready.reason: ReconciliationDisabled
            ArtifactGenerator/apps status.conditions.Ready.message: ""

  - name: a generator loses its source
    steps:
      - commit: *tree
        apply: [*fleet, *generator]
      - delete: GitRepository/fleet
      - reconcile: ArtifactGenerator/apps

  - name: a chart and another controller's artifact are sources
    steps:
      - chart: {name: web, version: 1.0.0, files: {values.yaml: {size: 1}}}
        externalArtifact: {name: theirs, revision: v1, files: {prod.yaml: {tier: prod}}}
        apply:
          - {HelmRepository: charts}
          - {HelmChart: web, spec: {chart: web, sourceRef: {kind: HelmRepository, name: charts}}}
          - ArtifactGenerator: apps
            spec:
              sources: [{alias: chart, kind: HelmChart, name: web}, {alias: theirs, kind: ExternalArtifact, name: theirs}]
              artifacts:
                - name: web
                  copy:
                    - {from: "@chart/web/**", to: "@artifact/"}
                    - {from: "@theirs/prod.yaml", to: "@artifact/values.yaml", strategy: Merge}
      - externalArtifact: {name: theirs, revision: v2, files: {prod.yaml: {tier: test}}}

  - name: a generator names an artifact that it did not make
    steps:
      - commit: *tree
        apply:
          - *fleet
          - {ExternalArtifact: cart, spec: {sourceRef: {apiVersion: example.test/v1, kind: Builder, name: cart, namespace: <ns>}}}
          - *generator
        differs:
          foreign-external-artifact:
            ArtifactGenerator/apps status:
              conditions:
                Ready: {status: "False", reason: ReconciliationFailed, observedGeneration: 1, message: ""}
                Reconciling: {status: "True", reason: ProgressingWithRetry, observedGeneration: 1, message: ""}
            events ArtifactGenerator/apps: {error ReconciliationFailed: stored}
            ExternalArtifact/cart: {generation: 1}
            files ExternalArtifact/cart: null

  - name: a Kustomization deploys a generated artifact
    steps:
      - commit: *tree
        apply: [*fleet, *generator, {Kustomization: cart, spec: {sourceRef: {kind: ExternalArtifact, name: cart}}}]
