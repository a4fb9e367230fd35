scenarios:
  - name: objects are decrypted, and then substituted
    steps:
      - encrypt:
          db.yaml: {Secret: db, stringData: {password: hunter2-hunter2, host: "${host}"}}
          note.yaml: {ConfigMap: note, data: {text: private-words}}
        commit: {db.yaml: <sops:db>, note.yaml: <sops:note>}
        apply:
          - &keys {Secret: keys, stringData: {team.agekey: <age-key>}}
          - {GitRepository: shop}
          - Kustomization: shop
            spec: {decryption: &sops {provider: sops, secretRef: {name: keys}}, postBuild: {substitute: {host: db.test}}}

  - name: a generator's files and a patch are decrypted before the build
    steps:
      - encrypt:
          login.env: "PASSWORD=hunter2-hunter2\n"
          token.txt: "a-long-token\n"
          patch.yaml: {ConfigMap: a, data: {text: private-words}}
        commit:
          kustomization.yaml:
            namespace: <ns>
            resources: [a.yaml]
            secretGenerator: [{name: db, envs: [login.env], files: [token.txt]}]
            patches: [{path: patch.yaml}]
          a.yaml: {ConfigMap: a}
          login.env: <sops:login>
          token.txt: <sops:token>
          patch.yaml: <sops:patch>
        apply: [*keys, {GitRepository: shop}, &shop {Kustomization: shop, spec: {decryption: *sops}}]

  - name: an encrypted file in a Secret's data is decrypted
    steps:
      - encrypt: {config.yaml: "password: hunter2-hunter2\n"}
        commit: {db.yaml: {Secret: db, data: {config.yaml: <sops-base64:config>, config.json: <sops-base64:config>}}}
        apply: [*keys, {GitRepository: shop}, *shop]

  - name: a missing Secret and a wrong key fail the build, until the key is right
    steps:
      - encrypt: {db.yaml: {Secret: db, stringData: {password: hunter2-hunter2}}}
        commit: {db.yaml: <sops:db>}
        apply: [{GitRepository: shop}, *shop]
      - apply: {Secret: keys, stringData: {team.agekey: <age-key:other>}}
        reconcile: Kustomization/shop
      - apply: *keys
        reconcile: Kustomization/shop

  - name: an encrypted Secret is refused without decryption
    steps:
      - commit:
          a.yaml: {ConfigMap: a}
          db.yaml:
            Secret: db
            data: &ciphertext {password: "ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]"}
            sops: &metadata {mac: "ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]", version: 3.9.0}
        apply: &plain [{GitRepository: shop}, {Kustomization: shop}]

  - name: encrypted stringData has no decryption
    steps:
      - commit: {db.yaml: {Secret: db, stringData: *ciphertext, sops: *metadata}}
        apply: *plain
        differs:
          ciphertext-refused:
            Kustomization/shop status.conditions.Ready: {message: " is SOPS encrypted", observedGeneration: 1, reason: ReconciliationFailed, status: "False"}
            Kustomization/shop status.conditions.Reconciling: {message: " is SOPS encrypted", observedGeneration: 1, reason: ProgressingWithRetry, status: "True"}
            Kustomization/shop status.history.0.lastReconciledStatus: ReconciliationFailed
            Kustomization/shop status.inventory: null
            Kustomization/shop status.lastAppliedRevision: null
            Kustomization/shop status.observedGeneration: -1
            Secret/db: null
            events Kustomization/shop error ReconciliationFailed revision=main@sha1:<commit-1>: sent  is SOPS encrypted
            events Kustomization/shop info Progressing revision=main@sha1:<commit-1>: null
            events Kustomization/shop info ReconciliationSucceeded commit_status=update revision=main@sha1:<commit-1>: null

  - name: an encrypted Secret that is marked to be ignored needs no decryption
    steps:
      - commit:
          a.yaml: {ConfigMap: a}
          db.yaml: {Secret: db, metadata: {annotations: {kustomize.toolkit.fluxcd.io/ssa: Ignore}}, stringData: *ciphertext, sops: *metadata}
        apply: *plain

  - name: an annotation turns decryption off
    steps:
      - commit:
          db.yaml: {Secret: db, metadata: {annotations: {kustomize.toolkit.fluxcd.io/decrypt: Disabled}}, stringData: *ciphertext, sops: *metadata}
        apply: [*keys, {GitRepository: shop}, *shop]

  - name: a file of patchesStrategicMerge is encrypted
    steps:
      - encrypt: {patch.yaml: {Secret: db, stringData: {password: hunter2-hunter2}}}
        commit:
          kustomization.yaml: {resources: [db.yaml], patchesStrategicMerge: [patch.yaml]}
          db.yaml: {Secret: db, stringData: {user: shop}}
          patch.yaml: <sops:patch>
        apply: [*keys, {GitRepository: shop}, *shop]
        differs:
          more-files-decrypted:
            Kustomization/shop status.conditions.Ready: {message: Applied revision, observedGeneration: 1, reason: ReconciliationSucceeded, status: "True"}
            Kustomization/shop status.conditions.Reconciling: null
            Kustomization/shop status.observedGeneration: 1
            Kustomization/shop status.history: [{firstReconciled: <time>, lastReconciled: <time>, lastReconciledStatus: ReconciliationSucceeded, metadata: {revision: main@sha1:<commit-1>}}]
            Kustomization/shop status.inventory: {entries: [{id: <ns>_db__Secret, "v": v1}]}
            Kustomization/shop status.lastAppliedRevision: main@sha1:<commit-1>
            Secret/db: {labels: {kustomize.toolkit.fluxcd.io/name: shop, kustomize.toolkit.fluxcd.io/namespace: <ns>}, data: {password: aHVudGVyMi1odW50ZXIy, user: "c2hvcA=="}, type: Opaque, managers: {kustomize-controller Apply: data.password data.user metadata.labels.kustomize.toolkit.fluxcd.io/name metadata.labels.kustomize.toolkit.fluxcd.io/namespace}}
            events Kustomization/shop error BuildFailed revision=main@sha1:<commit-1>: null
            events Kustomization/shop info Progressing revision=main@sha1:<commit-1>: sent Secret/<ns>/db created
            events Kustomization/shop info ReconciliationSucceeded commit_status=update revision=main@sha1:<commit-1>: sent Reconciliation finished

  - name: a service account for decryption stalls
    steps:
      - commit: {a.yaml: {ConfigMap: a}}
        apply: [{GitRepository: shop}, {Kustomization: shop, spec: {decryption: {provider: sops, serviceAccountName: keys}}}]
        differs:
          kustomization-stalls:
            Kustomization/shop status.observedGeneration: 1
