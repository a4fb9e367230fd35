scenarios:
  # The GitRepository is suspended, so that it shows nothing of its own. An automation only reads its spec.
  - name: a push branch is created, and then added to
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
          - &to-branch {ImageUpdateAutomation: web, spec: {git: {push: {branch: updates}}}}
      - commit: {branch: updates, files: {notes.md: text}}
        standIn: {push: [1.2.0]}

  - name: a push branch that was deleted starts again from the checkout
    steps:
      - <<: *start
        apply: [*login, *source, *repository, *policy, *to-branch]
      - git: {args: [update-ref, -d, refs/heads/updates]}
        commit: {notes.md: text}
        reconcile: ImageUpdateAutomation/web

  - name: checkout overrides the branch of the GitRepository
    steps:
      - <<: *start
        commit: [{README.md: text}, {branch: staging, files: {web.yaml: *marked}}]
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web, spec: {git: {checkout: {ref: {branch: staging}}}}}]

  - name: checkout of a tag
    steps:
      - <<: &tagged
          standIn: {push: [1.1.0]}
          commit: [{web.yaml: *marked}, {web.yaml: 'unmarked: true'}]
          tag: [{name: v1.0.0, from: main^}, {name: v2.0.0}]
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web, spec: {git: {checkout: {ref: {tag: v1.0.0}}, push: {branch: updates}}}}]

  - name: checkout of a range
    steps:
      - <<: *tagged
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web, spec: {git: {checkout: {ref: {semver: 1.x}}, push: {branch: updates}}}}]

  - name: checkout of a commit
    steps:
      - <<: *tagged
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web, spec: {git: {checkout: {ref: {commit: <commit-1>}}, push: {branch: updates}}}}]

  - name: checkout of a reference by its name
    steps:
      - <<: *tagged
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web, spec: {git: {checkout: {ref: {name: refs/tags/v1.0.0}}, push: {branch: updates}}}}]

  - name: checkout of a tag needs a push branch
    steps:
      - <<: *tagged
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web, spec: {git: {checkout: {ref: {tag: v1.0.0}}}}}]
        differs:
          image-spec-stalls:
            ImageUpdateAutomation/web status:
              observedGeneration: 1
              lastAutomationRunTime: <time>
              conditions:
                Ready: {status: 'False', reason: SourceManagerFailed, message: failed configuring source manager, observedGeneration: 1}
                Stalled: {status: 'True', reason: SourceManagerFailed, message: failed configuring source manager, observedGeneration: 1}
            events ImageUpdateAutomation/web: {error SourceManagerFailed: sent failed configuring source manager}

  - name: neither a ref nor a push branch is set
    steps:
      - <<: *start
        git: {args: [branch, master, main]}
        apply: [*login, {GitRepository: web, spec: {suspend: true, secretRef: {name: login}, ref: null}}, *repository, *policy, {ImageUpdateAutomation: web}]
        differs:
          default-push-branch:
            git main refs.refs/heads/master: <pushed-1>
            git main commits.<pushed-1>:
              parent: <commit-1>
              author: Fairlead <fairlead@example.com>
              committer: Fairlead <fairlead@example.com>
              text: Update from image update automation
              changes:
                web.yaml: ['-tag: 1.0.0 # {"$imagepolicy": "<ns>:web:tag"}', '+tag: 1.1.0 # {"$imagepolicy": "<ns>:web:tag"}']
            ImageUpdateAutomation/web status:
              conditions: {Ready: {status: 'True', reason: Succeeded, message: repository up-to-date, observedGeneration: 1}}
              observedGeneration: 1
              observedPolicies: {web: {name: <stand-in>/web, tag: 1.1.0}}
              observedSourceRevision: master@sha1:<pushed-1>
              lastAutomationRunTime: <time>
              lastPushCommit: <pushed-1>
              lastPushTime: <time>
            events ImageUpdateAutomation/web: {info Succeeded: "sent pushed commit '<pushed-1/7>' to branch 'master'\nUpdate from image update automation"}

  - name: the branch to check out comes late
    steps:
      - <<: *start
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web, spec: {git: {checkout: {ref: {branch: staging}}}}}]
      - git: {args: [branch, staging, main]}
        reconcile: ImageUpdateAutomation/web

  - name: a refspec is pushed as well
    steps:
      - <<: *start
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web, spec: {git: {push: {refspec: 'refs/heads/main:refs/heads/copy'}}}}]
      - standIn: {push: [1.2.0]}

  - name: a refspec with a wildcard
    steps:
      - <<: *start
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web, spec: {git: {push: {refspec: 'refs/heads/*:refs/heads/copy/*'}}}}]

  - name: a refspec sends the push branch to a branch with other commits
    steps:
      - <<: *start
        commit: [{web.yaml: *marked}, {branch: review, files: {notes.md: text}}]
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web, spec: {git: {push: {branch: updates, refspec: 'refs/heads/updates:refs/heads/review'}}}}]
        differs:
          no-force-push:
            ImageUpdateAutomation/web status:
              observedGeneration: -1
              lastAutomationRunTime: <time>
              conditions:
                Ready: {status: 'False', reason: GitOperationFailed, message: failed to update source, observedGeneration: 1}
                Reconciling: {status: 'True', reason: ProgressingWithRetry, message: failed to update source, observedGeneration: 1}
            events ImageUpdateAutomation/web: {error GitOperationFailed: sent failed to update source}
            git main refs.refs/heads/review: <commit-2>

  - name: a refspec with a plus overwrites other commits
    steps:
      - <<: *start
        commit: [{web.yaml: *marked}, {branch: review, files: {notes.md: text}}]
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web, spec: {git: {push: {branch: updates, refspec: '+refs/heads/updates:refs/heads/review'}}}}]

  - name: a refspec does not send the push branch
    steps:
      - <<: *start
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web, spec: {git: {push: {branch: updates, refspec: 'refs/heads/main:refs/heads/review'}}}}]
        differs:
          refspec-source:
            ImageUpdateAutomation/web status:
              observedGeneration: 1
              lastAutomationRunTime: <time>
              conditions:
                Ready: {status: 'False', reason: InvalidSourceConfiguration, message: '', observedGeneration: 1}
                Stalled: {status: 'True', reason: InvalidSourceConfiguration, message: '', observedGeneration: 1}
            events ImageUpdateAutomation/web: {error InvalidSourceConfiguration: sent}
            git main: {refs: {refs/heads/main: <commit-1>}}

  - name: the server refuses a push without its option
    steps:
      - <<: *start
        preReceive: '[ "$GIT_PUSH_OPTION_0" = topic=images ]'
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web}]
      - patch: {object: ImageUpdateAutomation/web, with: {spec: {git: {push: {options: {topic: images}}}}}}

  - name: an unsigned commit is for a branch whose source verifies signatures
    steps:
      - <<: *start
        apply:
          - *login
          - {Secret: keys, stringData: {ann.sshpub: <signer:ann>}}
          - {GitRepository: web, spec: {suspend: true, secretRef: {name: login}, verify: {secretRef: {name: keys}}}}
          - *repository
          - *policy
          - {ImageUpdateAutomation: web}
        differs:
          rejected-commit:
            ImageUpdateAutomation/web status:
              observedGeneration: 1
              lastAutomationRunTime: <time>
              conditions:
                Ready: {status: 'False', reason: InvalidCommitSignature, message: '', observedGeneration: 1}
                Stalled: {status: 'True', reason: InvalidCommitSignature, message: '', observedGeneration: 1}
            events ImageUpdateAutomation/web: {error InvalidCommitSignature: sent}
            git main: {refs: {refs/heads/main: <commit-1>}}

  - name: a push without credentials is refused
    steps:
      - <<: *start
        apply: [*login, {GitRepository: web, spec: {suspend: true}}, *repository, *policy, {ImageUpdateAutomation: web}]
      - apply: *source

  - name: a private repository refuses the checkout
    steps:
      - commit: {repository: private, files: {README.md: text}}
        apply: [{GitRepository: web, spec: {suspend: true, url: '<git:private>'}}, {ImageUpdateAutomation: web}]

  - name: a push over SSH
    steps:
      - <<: *start
        apply:
          - {Secret: login, stringData: {identity: <ssh-key>, known_hosts: <known-hosts>}}
          - {GitRepository: web, spec: {suspend: true, url: <ssh>, secretRef: {name: login}}}
          - *repository
          - *policy
          - {ImageUpdateAutomation: web}
