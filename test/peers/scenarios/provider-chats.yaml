# Each Provider gets a new artifact and a failure.
scenarios:
  - name: slack posts to a webhook
    steps:
      - commit: {README.md: one}
        apply:
          - {Provider: out, spec: {type: slack, address: <hook>/slack}}
          - &alert
            Alert: out
            spec: &spec {providerRef: {name: out}, eventSources: [{kind: GitRepository, name: "*"}]}
          - &shop {GitRepository: shop}
          - &broken {GitRepository: broken, spec: {secretRef: {name: absent}}}

  - name: slack posts as a bot
    steps:
      - commit: {README.md: one}
        apply:
          - {Secret: access, stringData: {token: a-token}}
          - {Provider: out, spec: {type: slack, address: <hook>/api/chat.postMessage, channel: ops, username: deploys, secretRef: {name: access}}}
          - {Alert: out, spec: {<<: *spec, eventMetadata: {env: Test, summary: staging}}}
          - *shop
          - *broken

  - name: discord
    steps:
      - commit: {README.md: one}
        apply:
          - {Provider: out, spec: {type: discord, address: <hook>/webhooks/1, channel: ops, username: deploys}}
          - {Alert: out, spec: {<<: *spec, eventMetadata: {env: Test, summary: staging}}}
          - *shop
          - *broken

  - name: rocket
    steps:
      - commit: {README.md: one}
        apply:
          - {Provider: out, spec: {type: rocket, address: <hook>/rocket, channel: ops, username: deploys}}
          - {Alert: out, spec: {<<: *spec, eventMetadata: {env: Test, summary: staging}}}
          - *shop
          - *broken

  - name: msteams
    steps:
      - commit: {README.md: one}
        apply:
          - {Provider: out, spec: {type: msteams, address: <hook>/teams}}
          - {Alert: out, spec: {<<: *spec, eventMetadata: {env: Test, summary: staging}}}
          - *shop
          - *broken

  - name: googlechat
    steps:
      - commit: {README.md: one}
        apply:
          - {Provider: out, spec: {type: googlechat, address: "<hook>/spaces?key=one"}}
          - *alert
          - *shop
          - *broken

  - name: lark
    steps:
      - commit: {README.md: one}
        apply:
          - {Provider: out, spec: {type: lark, address: <hook>/lark}}
          - *alert
          - *shop
          - *broken

  - name: webex
    steps:
      - commit: {README.md: one}
        apply:
          - {Secret: access, stringData: {token: a-token}}
          - {Provider: out, spec: {type: webex, address: <hook>/messages, channel: room-1, secretRef: {name: access}}}
          - *alert
          - *shop
          - *broken

  - name: matrix
    steps:
      - commit: {README.md: one}
        apply:
          - {Secret: access, stringData: {token: a-token}}
          - {Provider: out, spec: {type: matrix, address: <hook>, channel: "!ops:chat", secretRef: {name: access}}}
          - *alert
          - *shop
          - *broken

  - name: zulip
    steps:
      - commit: {README.md: one}
        apply:
          - {Secret: access, stringData: {username: robot, password: a-password}}
          - {Provider: out, spec: {type: zulip, address: "http://<service>/ignored", channel: ops/deploys/prod, secretRef: {name: access}}}
          - {Alert: out, spec: {<<: *spec, eventMetadata: {env: Test, summary: staging}}}
          - *shop
          - *broken

  - name: a commit's markup stays text, and the Alert's own does not
    steps:
      - commit: {files: {README.md: one}, message: "<!channel> [a](b) @everyone"}
        apply:
          - {Provider: out, spec: {type: slack, address: <hook>/slack}}
          - {Alert: out, spec: {<<: *spec, eventMetadata: {owner: <!here>}}}
          - {Provider: discord, spec: {type: discord, address: <hook>/discord/slack}}
          - {Alert: discord, spec: {<<: *spec, providerRef: {name: discord}, summary: "@here **prod**"}}
          - *shop
        differs:
          chat-markup:
            POST /discord/slack 0.body.attachments.0.text: "stored artifact for commit '\\<!channel\\> \\[a\\](b) @\u200beveryone'"
            POST /slack 0.body.attachments.0.text: "stored artifact for commit '&lt;!channel&gt; [a](b) @everyone'"
            POST /slack 0.body.attachments.0.fallback: >-
              gitrepository/shop.<ns>: stored artifact for commit '&lt;!channel&gt; [a](b) @everyone'
