scenarios:
  # The GitRepository is suspended, so that it shows nothing of its own. An automation only reads its spec.
  - name: the author and the values of a template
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
          - ImageUpdateAutomation: web
            spec:
              git:
                commit:
                  author: {name: Zoë Bot, email: bot@example.com}
                  messageTemplate: "  {{ .Values.verb }} {{ .AutomationObject }} {{ .Values.missing }}\n\n# kept\n\n"
                  messageTemplateValues: {verb: Bump}

  - name: a template lists files, objects and changes
    steps:
      - <<: *start
        commit:
          apps/b.yaml: *marked
          apps/a/web.yaml: |
            apiVersion: apps/v1
            kind: Deployment
            metadata:
              name: web
              namespace: shop
            image: old:1.0.0 # {"$imagepolicy": "<ns>:web"}
            tag: 1.0.0 # {"$imagepolicy": "<ns>:web:tag"}
        apply:
          - *login
          - *source
          - *repository
          - *policy
          - ImageUpdateAutomation: web
            spec:
              update: {path: ./apps}
              git:
                commit:
                  messageTemplate: |
                    {{ len .Changed.Changes }} changes by {{ .AutomationObject.Name }}
                    {{ range $file, $objects := .Changed.FileChanges }}{{ $file }} {{ $objects }}
                    {{ end }}
                    {{- range $object, $changes := .Changed.Objects }}{{ $object.APIVersion }} {{ $object.Kind }} {{ $object.Namespace }}/{{ $object.Name }}
                    {{- range $changes }} {{ .Setter }}: {{ .OldValue }} -> {{ .NewValue }}{{ end }}
                    {{ end }}

  - name: a template uses the rarer formats, methods and errors of Go
    steps:
      - <<: *start
        apply:
          - *login
          - *source
          - *repository
          - *policy
          - ImageUpdateAutomation: web
            spec:
              git:
                commit:
                  messageTemplate: |
                    {{ $change := first .Changed.Changes }}{{ $old := semver $change.OldValue }}{{ $new := semver $change.NewValue }}
                    {{- $new.Compare $old }} {{ $old | $new.LessThan }} {{ $new.GreaterThan $old }} {{ $new.Equal $new }}
                    {{ $new.IncMajor }} {{ $new.IncMinor }} {{ $new.IncPatch.IncPatch }} {{ (semver "v1.2.3-rc.1+b").IncPatch }} {{ $new.SetPrerelease "rc.1" }}
                    {{ printf "%#v" .Changed }} {{ printf "%T %#v" .Changed.Changes .AutomationObject }}
                    {{ printf "%#v %#v %#v" (list 1 1.5 "a" nil true) (dict "a" (splitList "," "b,c")) (until 2) }}
                    {{ printf "%#U %#U %#g %#.3g %#.0f %#.0e %#g" 233 10 1.5 1e7 2.0 2.0 0.0 }} {{ 0x1.8p1 }}
                    {{ range list "YQ==" "YQ" "YQ=" "YQ=x" "Y===" "YWI=\nx" "Y\nQ=\n=" "a?" }}{{ b64dec . }}, {{ end }}
                    {{ range list "ME======" "ME" "ME==" "ME==x===" "MFR=====" "M=======" "me======" }}{{ b32dec . }}, {{ end }}

  - name: a template that gives no text
    steps:
      - <<: *start
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web, spec: {git: {commit: {messageTemplate: '{{ if false }}Bump{{ end }}'}}}}]
        differs:
          empty-commit-fields:
            git main commits.<pushed-1>.text: Update from image update automation
            events ImageUpdateAutomation/web info Succeeded: "sent pushed commit '<pushed-1/7>' to branch 'main'\nUpdate from image update automation"

  - name: a removed field stalls it
    steps:
      - <<: *start
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web, spec: {git: {commit: {messageTemplate: '{{ .Updated.Images }}'}}}}]
      - apply: {ImageUpdateAutomation: web}

  - name: a template that fails on its data
    steps:
      - <<: *start
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web, spec: {git: {commit: {messageTemplate: '{{ .Change }}'}}}}]
        differs:
          invalid-template: &invalid
            ImageUpdateAutomation/web status:
              observedGeneration: 1
              lastAutomationRunTime: <time>
              conditions:
                Ready: {status: 'False', reason: InvalidTemplate, message: '', observedGeneration: 1}
                Stalled: {status: 'True', reason: InvalidTemplate, message: '', observedGeneration: 1}
            events ImageUpdateAutomation/web: {error InvalidTemplate: sent}

  - name: a malformed template with nothing to commit
    steps:
      - commit: {README.md: text}
        apply: [*login, *source, {ImageUpdateAutomation: web, spec: {git: {commit: {messageTemplate: '{{ if }'}}}}]
        differs:
          invalid-template: *invalid

  - name: an author without a name
    steps:
      - <<: *start
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web, spec: {git: {commit: {author: {name: null}}}}}]
        differs:
          empty-commit-fields:
            git main commits.<pushed-1>.author: fairlead@example.com <fairlead@example.com>
            git main commits.<pushed-1>.committer: fairlead@example.com <fairlead@example.com>

  - name: an SSH signing key that comes late
    steps:
      - <<: *start
        apply: [*login, *source, *repository, *policy, {ImageUpdateAutomation: web, spec: {git: {commit: {signingKey: {type: ssh, secretRef: {name: key}}}}}}]
      - apply: {Secret: key, stringData: {identity: <ssh-key>}}
        reconcile: ImageUpdateAutomation/web

  - name: a PGP signing key
    steps:
      - <<: *start
        apply:
          - *login
          - *source
          - *repository
          - *policy
          - {Secret: key, stringData: {git.asc: <pgp-key>}}
          - {ImageUpdateAutomation: web, spec: {git: {commit: {signingKey: {type: gpg, secretRef: {name: key}}}}}}

  - name: a signing Secret without a usable key
    steps:
      - commit: {README.md: text}
        apply:
          - *login
          - *source
          - {Secret: key, stringData: {identity: text}}
          - {ImageUpdateAutomation: web, spec: {git: {commit: {signingKey: {secretRef: {name: key}}}}}}
          - {ImageUpdateAutomation: ssh, spec: {sourceRef: {name: web}, git: {commit: {signingKey: {type: ssh, secretRef: {name: key}}}}}}
