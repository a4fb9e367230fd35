scenarios:
  # The GitRepository is suspended, so that it shows nothing of its own. An automation only reads its spec.
  - name: a path may name one file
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
          - {ImageUpdateAutomation: web, spec: {update: {path: ./web.yaml, strategy: Setters}}}

  - name: the image, its name, its tag and its digest
    steps:
      - image: {name: web, tags: [1.1.0]}
        commit:
          web.yaml: |
            image: old:1.0.0 # {"$imagepolicy": "<ns>:web"}
            name: old # {"$imagepolicy": "<ns>:web:name"}
            tag: 1.0.0 # {"$imagepolicy": "<ns>:web:tag"}
            digest: old # {"$imagepolicy": "<ns>:web:digest"}
        apply: [*login, *source, {ImageRepository: web}, {ImagePolicy: web, spec: {digestReflectionPolicy: IfNotPresent}}, {ImageUpdateAutomation: web}]
      - apply: *policy

  - name: quotes stay, and a tag that looks like a number gets them
    steps:
      - standIn: {push: ['1.10']}
        commit:
          web.yaml: |
            plain: old # {"$imagepolicy": "<ns>:web:tag"}
            single: 'old' # {"$imagepolicy": "<ns>:web:tag"}
            double: "old" # {"$imagepolicy": "<ns>:web:tag"}
        apply: [*login, *source, *repository, {ImagePolicy: web, spec: {policy: {semver: null, alphabetical: {}}}}, {ImageUpdateAutomation: web}]
      - standIn: {push: [next]}

  - name: lists, anchors, several documents and a marker above its value
    steps:
      - <<: *start
        commit:
          web.yaml: |
            list:
              - old # {"$imagepolicy": "<ns>:web:tag"}
              # {"$imagepolicy": "<ns>:web:tag"}
              - old
            anchor: &tag old #{"$imagepolicy":"<ns>:web:tag"}
            alias: *tag
            ---
            tag: old # { "$imagepolicy": "<ns>:web:tag" }
            # off: old # {"$imagepolicy": "<ns>:web:tag"}
            text: |
              tag: old # {"$imagepolicy": "<ns>:web:tag"}
        apply: &all [*login, *source, *repository, *policy, {ImageUpdateAutomation: web}]

  - name: the rest of a file is laid out in its own way
    steps:
      - <<: *start
        commit:
          web.yaml: |
            image:
                tag: 1.0.0 # {"$imagepolicy": "<ns>:web:tag"}
                ports: [ 80 ]
        apply: *all
        differs:
          only-the-value:
            git main commits.<pushed-1>.changes.web.yaml:
              - '-    tag: 1.0.0 # {"$imagepolicy": "<ns>:web:tag"}'
              - '+    tag: 1.1.0 # {"$imagepolicy": "<ns>:web:tag"}'

  - name: only YAML files below the path are edited
    steps:
      - <<: *start
        commit: {apps/a.yml: *marked, apps/.hidden/b.yaml: *marked, apps/Kustomization: *marked, apps/c.txt: *marked, apps-2/d.yaml: *marked}
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web, spec: {update: {path: /../apps/}}}]

  - name: the path comes late
    steps:
      - <<: *start
        apply: [*login, *source, *repository, *policy, &in-apps {ImageUpdateAutomation: web, spec: {update: {path: apps}}}]
      - commit: {apps/web.yaml: *marked}
        reconcile: ImageUpdateAutomation/web

  - name: the path is a file of another type
    steps:
      - <<: *start
        commit: {web.txt: *marked}
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web, spec: {update: {path: web.txt}}}]
        differs:
          update-path-not-yaml:
            ImageUpdateAutomation/web status:
              observedGeneration: -1
              lastAutomationRunTime: <time>
              conditions:
                Ready: {status: 'False', reason: UpdateFailed, message: failed to apply policies, observedGeneration: 1}
                Reconciling: {status: 'True', reason: ProgressingWithRetry, message: failed to apply policies, observedGeneration: 1}
            events ImageUpdateAutomation/web: {error UpdateFailed: sent failed to apply policies}

  - name: symlinks lead to files outside the path
    steps:
      - <<: *start
        commit:
          shared/web.yaml: *marked
          shared/values.txt: *marked
          other/web.yaml: *marked
          apps/web.yaml: {symlink: ../shared/web.yaml}
          apps/values.yaml: {symlink: ../shared/values.txt}
          apps/broken.yaml: {symlink: missing.yaml}
          apps/folder: {symlink: ../other}
        apply: [*login, *source, *repository, *policy, *in-apps]

  - name: the path is a symlink to a folder
    steps:
      - <<: *start
        commit: {v2/web.yaml: *marked, apps: {symlink: v2}}
        apply: [*login, *source, *repository, *policy, *in-apps]

  - name: markers that cannot work do not stop the others
    steps:
      - <<: *start
        commit:
          web.yaml: *marked
          malformed.yaml: |
            tag: 1.0.0 # {"$imagepolicy": "<ns>:web:version"}
          template.yaml: |
            {{- if .Values.web }}
            tag: 1.0.0 # {"$imagepolicy": "<ns>:web:tag"}
            {{- end }}
        apply: *all
        differs:
          markers-resolved:
            ImageUpdateAutomation/web status.conditions.MarkersResolved: {status: 'False', reason: InvalidMarker, message: '', observedGeneration: 1}
            events ImageUpdateAutomation/web error InvalidMarker: sent

  - name: a marker names a policy in another namespace
    steps:
      - <<: *start
        commit:
          web.yaml: |
            tag: 1.0.0 # {"$imagepolicy": "<ns>-shop:web:tag"}
        apply:
          - *login
          - *source
          - {Namespace: <ns>-shop}
          - {<<: *repository, metadata: {namespace: <ns>-shop}}
          - {<<: *policy, metadata: {namespace: <ns>-shop}}
          - {ImageUpdateAutomation: web}
      - patch: {object: ImageUpdateAutomation/web, with: {metadata: {annotations: {fairlead.dev/policy-namespaces: <ns>-shop}}}}
        differs:
          policy-namespaces:
            git main refs.refs/heads/main: <pushed-1>
            git main commits.<pushed-1>:
              parent: <commit-1>
              author: Fairlead <fairlead@example.com>
              committer: Fairlead <fairlead@example.com>
              text: Update from image update automation
              changes:
                web.yaml: ['-tag: 1.0.0 # {"$imagepolicy": "<ns>-shop:web:tag"}', '+tag: 1.1.0 # {"$imagepolicy": "<ns>-shop:web:tag"}']
            ImageUpdateAutomation/web status.lastPushCommit: <pushed-1>
            ImageUpdateAutomation/web status.lastPushTime: <time>
            ImageUpdateAutomation/web status.observedSourceRevision: main@sha1:<pushed-1>
            events ImageUpdateAutomation/web info Succeeded: "sent pushed commit '<pushed-1/7>' to branch 'main'\nUpdate from image update automation"
            ImageUpdateAutomation/web status.observedPolicies: {<ns>-shop/web: {name: <stand-in>/web, tag: 1.1.0}}
