scenarios:
  # The GitRepository is suspended, so that it shows nothing of its own. An automation only reads its spec.
  - name: each new tag becomes a commit
    steps:
      - <<: &start
          standIn: {push: [1.1.0]}
          commit:
            web.yaml: &marked |
              tag: 1.0.0 # {"$imagepolicy": "<ns>:web:tag"}
        apply:
          - &login {Secret: login, stringData: {username: lab, password: <password>}}
          - &source {GitRepository: web, spec: {suspend: true, secretRef: {name: login}}}
          - &repository {ImageRepository: web, spec: {image: <stand-in>/web}}
          - &policy {ImagePolicy: web}
          - {ImageUpdateAutomation: web}
      - standIn: {push: [1.2.0]}
      - reconcile: ImageUpdateAutomation/web

  - name: the GitRepository gets the pushed commit
    steps:
      - <<: *start
        apply: [*login, {GitRepository: web, spec: {secretRef: {name: login}}}, *repository, *policy, {ImageUpdateAutomation: web}]
        differs:
          fetch-after-push: &fetched
            GitRepository/web status.artifact.revision: main@sha1:<pushed-1>
            GitRepository/web status.conditions.ArtifactInStorage.message: &stored stored artifact for revision 'main@sha1:<pushed-1>'
            GitRepository/web status.conditions.Ready.message: *stored
            GitRepository/web status.lastHandledReconcileAt: <pushed-1>
            events GitRepository/web info NewArtifact revision=main@sha1:<pushed-1>: sent stored artifact for commit
            files GitRepository/web web.yaml: 0deb5e3f

  - name: a new marker is pushed
    steps:
      - standIn: {push: [1.1.0]}
        commit: {README.md: text}
        apply: [*login, {GitRepository: web, spec: {secretRef: {name: login}}}, *repository, *policy, {ImageUpdateAutomation: web}]
      - commit: {web.yaml: *marked}
        differs:
          run-on-commit:
            git main refs.refs/heads/main: <pushed-1>
            git main commits.<pushed-1>:
              parent: <commit-2>
              author: Fairlead <fairlead@example.com>
              committer: Fairlead <fairlead@example.com>
              text: Update from image update automation
              changes:
                web.yaml: ['-tag: 1.0.0 # {"$imagepolicy": "<ns>:web:tag"}', '+tag: 1.1.0 # {"$imagepolicy": "<ns>:web:tag"}']
            ImageUpdateAutomation/web status.lastPushCommit: <pushed-1>
            ImageUpdateAutomation/web status.lastPushTime: <time>
            ImageUpdateAutomation/web status.observedSourceRevision: main@sha1:<pushed-1>
            events ImageUpdateAutomation/web info Succeeded: "sent pushed commit '<pushed-1/7>' to branch 'main'\nUpdate from image update automation"
          fetch-after-push: *fetched

  - name: the interval finds a new marker
    steps:
      - <<: *start
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web, spec: {interval: 3s}}]
      - notify: false
        commit: {other.yaml: *marked}

  - name: the policy comes late
    steps:
      - <<: *start
        apply: [*login, *source, *repository, {ImageUpdateAutomation: web}]
        differs:
          markers-resolved:
            ImageUpdateAutomation/web status.conditions.MarkersResolved: {status: 'False', reason: PolicyNotFound, message: '', observedGeneration: 1}
            events ImageUpdateAutomation/web error PolicyNotFound: sent
      - apply: *policy
        differs:
          markers-resolved: {events ImageUpdateAutomation/web error PolicyNotFound: sent}

  - name: a policy that has not chosen is passed over
    steps:
      - <<: *start
        apply: [*login, *source, *repository, {ImagePolicy: web, spec: {policy: {semver: {range: 2.x}}}}, {ImageUpdateAutomation: web}]
      - standIn: {push: [2.0.0]}

  - name: a policy that goes back takes the file back
    steps:
      - <<: *start
        standIn: {push: [0.9.0, 1.1.0]}
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web}]
      - patch: {object: ImagePolicy/web, with: {spec: {policy: {semver: {range: 0.x}}}}}

  - name: policySelector chooses by labels and expressions
    steps:
      - <<: *start
        commit:
          web.yaml: |
            web: 1.0.0 # {"$imagepolicy": "<ns>:web:tag"}
            api: 1.0.0 # {"$imagepolicy": "<ns>:api:tag"}
        apply:
          [*login, *source, *repository, *policy,
           {ImagePolicy: api, metadata: {labels: {team: api}}, spec: {imageRepositoryRef: {name: web}}},
           {ImageUpdateAutomation: web, spec: {policySelector: {matchLabels: {team: api}}}}]
      - apply: {ImageUpdateAutomation: web, spec: {policySelector: {matchExpressions: [{key: team, operator: NotIn, values: [api]}]}}}

  - name: an invalid policySelector stalls it
    steps:
      - <<: *start
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web, spec: {policySelector: {matchExpressions: [{key: team, operator: Is}]}}}]
      - apply: {ImageUpdateAutomation: web}

  - name: a suspended one pushes nothing until it is resumed, and a deleted one is gone
    steps:
      - <<: *start
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web, spec: {suspend: true}}]
      - patch: {object: ImageUpdateAutomation/web, with: {spec: {suspend: false}}}
      - delete: ImageUpdateAutomation/web

  - name: the GitRepository comes late
    steps:
      - <<: *start
        apply: [*login, *repository, *policy, {ImageUpdateAutomation: web}]
      - apply: *source
        reconcile: ImageUpdateAutomation/web

  - name: the GitRepository is in another namespace
    steps:
      - <<: *start
        apply:
          - {Namespace: <ns>-git}
          - {<<: *login, metadata: {namespace: <ns>-git}}
          - {<<: *source, metadata: {namespace: <ns>-git}}
          - *repository
          - *policy
          - {ImageUpdateAutomation: web, spec: {sourceRef: {apiVersion: source.toolkit.fluxcd.io/v1, namespace: <ns>-git}}}

  - name: spec.git is missing
    steps:
      - apply: [*source, {ImageUpdateAutomation: web, spec: {git: null}}]

  - name: the Secret of the GitRepository comes late
    steps:
      - <<: *start
        apply: [*source, *repository, *policy, {ImageUpdateAutomation: web}]
      - apply: *login
        reconcile: ImageUpdateAutomation/web

  - name: someone keeps changing the value back
    steps:
      - <<: *start
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web}]
      - commit: {web.yaml: *marked}
        reconcile: ImageUpdateAutomation/web
      # The second run finds the value in place, which ends Reverted.
      - commit: {web.yaml: *marked}
        reconcile: [ImageUpdateAutomation/web, ImageUpdateAutomation/web]
        differs:
          image-reverted: {events ImageUpdateAutomation/web error Reverted: sent}
