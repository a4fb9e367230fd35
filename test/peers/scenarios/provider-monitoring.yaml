# Each Provider gets a new artifact and a failure.
scenarios:
  - name: alertmanager takes a token
    steps:
      - commit: {README.md: one}
        apply:
          - {Secret: access, stringData: {token: a-token}}
          - {Provider: out, spec: {type: alertmanager, address: <hook>/api/v2/alerts/, secretRef: {name: access}}}
          - &alert
            Alert: out
            spec: &spec {providerRef: {name: out}, eventSources: [{kind: GitRepository, name: "*"}]}
          - &shop {GitRepository: shop}
          - &broken {GitRepository: broken, spec: {secretRef: {name: absent}}}

  - name: alertmanager prefers a login, and has labels
    steps:
      - commit: {README.md: one}
        apply:
          - {Secret: access, stringData: {token: a-token, username: robot, password: a-password}}
          - {Provider: out, spec: {type: alertmanager, address: <hook>/alerts, secretRef: {name: access}}}
          - {Alert: out, spec: {<<: *spec, eventMetadata: {env: Test, summary: staging}}}
          - *shop
          - *broken

  - name: grafana prefers a token
    steps:
      - commit: {README.md: one}
        apply:
          - {Secret: access, stringData: {token: a-token, username: robot, password: a-password}}
          - {Provider: out, spec: {type: grafana, address: <hook>/api/annotations, secretRef: {name: access}}}
          - {Alert: out, spec: {<<: *spec, eventMetadata: {env: Test, summary: staging}}}
          - *shop
          - *broken

  - name: grafana takes a login
    steps:
      - commit: {README.md: one}
        apply:
          - {Secret: access, stringData: {username: robot, password: a-password}}
          - {Provider: out, spec: {type: grafana, address: <hook>/api/annotations, secretRef: {name: access}}}
          - *alert
          - *shop
          - *broken

  - name: datadog
    steps:
      - commit: {README.md: one}
        apply:
          - {Secret: access, stringData: {token: a-token}}
          - {Provider: out, spec: {type: datadog, address: "http://<service>", secretRef: {name: access}}}
          - {Alert: out, spec: {<<: *spec, eventMetadata: {env: Test, summary: staging}}}
          - *shop
          - *broken

  - name: opsgenie
    steps:
      - commit: {README.md: one}
        apply:
          - {Secret: access, stringData: {token: a-token}}
          - {Provider: out, spec: {type: opsgenie, address: <hook>/v2/alerts, secretRef: {name: access}}}
          - {Alert: out, spec: {<<: *spec, eventMetadata: {env: Test, summary: staging}}}
          - *shop
          - *broken

  - name: pagerduty
    steps:
      - commit: {README.md: one}
        apply:
          - {Provider: out, spec: {type: pagerduty, address: "http://<service>/ignored", channel: a-routing-key}}
          - {Alert: out, spec: {<<: *spec, eventMetadata: {env: Test, summary: staging}}}
          - *shop
          - *broken

  - name: pagerduty hears that a Kustomization has recovered
    steps:
      - commit: {cart.yaml: "kind: [oops"}
        apply:
          - {Provider: out, spec: {type: pagerduty, address: "http://<service>", channel: a-routing-key}}
          - {Alert: out, spec: {<<: *spec, eventSources: [{kind: Kustomization, name: shop}]}}
          - *shop
          - {Kustomization: shop}
      - commit: {cart.yaml: {ConfigMap: cart}}
        differs:
          incident-resolved:
            POST /v2/enqueue:
              - body: {dedup_key: <uid>, event_action: resolve, routing_key: a-routing-key}
                headers: {content-type: application/json}
              - body:
                  dedup_key: <uid>
                  event_action: trigger
                  routing_key: a-routing-key
                  payload:
                    component: shop
                    custom_details: {message: <message>, metadata: {revision: "main@sha1:<commit-1>"}}
                    group: Kustomization
                    severity: error
                    source: Flux kustomize-controller
                    summary: "build failed: kustomization/shop"
                    timestamp: <time>
                headers: {content-type: application/json}

  - name: sentry
    steps:
      - commit: {README.md: one}
        apply:
          - {Provider: out, spec: {type: sentry, address: "http://akey@<service>/sentry/7", channel: staging}}
          - {Alert: out, spec: {<<: *spec, eventMetadata: {env: Test, summary: staging}}}
          - *shop
          - *broken

  - name: otel
    steps:
      - commit: {README.md: one}
        apply:
          - {Secret: access, stringData: {token: a-token, headers: "X-Team: shop"}}
          - {Provider: out, spec: {type: otel, address: "http://<service>/v1/traces", secretRef: {name: access}}}
          - {Alert: out, spec: {<<: *spec, eventMetadata: {env: Test, summary: staging}}}
          - *shop
          - *broken
