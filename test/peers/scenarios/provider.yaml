scenarios:
  - name: generic gets the event as it is
    steps:
      - commit: {README.md: one}
        apply:
          - {Provider: out, spec: {type: generic, address: "<hook>/out?key=one", interval: 1h}}
          - &alert
            Alert: out
            spec: &spec {providerRef: {name: out}, eventSources: [{kind: GitRepository, name: "*"}]}
          - &shop {GitRepository: shop}
          - &broken {GitRepository: broken, spec: {secretRef: {name: absent}}}

  - name: the Secret has the address and headers
    steps:
      - commit: {README.md: one}
        apply:
          - Secret: access
            stringData:
              address: "<hook>/from-secret\n"
              token: not-sent
              headers: "Authorization: Token abc\nX-Number: 7\nGotk-Component: mine\n"
          - {Provider: out, spec: {type: generic, address: <hook>/from-spec, secretRef: {name: access}}}
          - *alert
          - *shop

  - name: generic-hmac signs with its token
    steps:
      - commit: {README.md: one}
        apply:
          - {Secret: access, stringData: {token: a-token}}
          - &hmac {Provider: out, spec: {type: generic-hmac, address: <hook>/out, secretRef: {name: access}}}
          - *alert
          - *shop

  - name: generic-hmac keeps the newline at the end of its token
    steps:
      - commit: {README.md: one}
        apply:
          - {Secret: access, stringData: {token: "a-token\n"}}
          - {Secret: trimmed, stringData: {token: a-token}}
          - *hmac
          - *alert
          - *shop

  - name: a bearer token ends in a newline, and a username has no password
    steps:
      - commit: {README.md: one}
        apply:
          - {Secret: newline, stringData: {token: "a-token\n"}}
          - {Secret: named, stringData: {token: a-token, username: robot}}
          - {Provider: out, spec: {type: opsgenie, address: <hook>/newline, secretRef: {name: newline}}}
          - {Provider: named, spec: {type: slack, address: <hook>/named, secretRef: {name: named}}}
          - *alert
          - {Alert: named, spec: {<<: *spec, providerRef: {name: named}}}
          - *shop
        differs:
          provider-credentials:
            POST /named 0.body.username: robot
            POST /named 0.headers.authorization: Bearer a-token
            POST /newline 0:
              body: {message: GitRepository/shop, description: <message>, details: {revision: main@sha1:<commit-1>, severity: info}}
              headers: {authorization: GenieKey a-token, content-type: application/json}
            events Alert/out: null

  - name: certSecretRef has the authority and the client's certificate
    steps:
      - commit: {README.md: one}
        apply:
          - {Secret: tls, stringData: {ca.crt: <tls-ca>, tls.crt: <tls-cert>, tls.key: <tls-key>, unused: <password>}}
          - {Provider: out, spec: {type: generic, address: <tls-hook>/out, certSecretRef: {name: tls}}}
          - *alert
          - *shop

  - name: proxySecretRef has the proxy and its login
    steps:
      - commit: {README.md: one}
        apply:
          - {Secret: proxy, stringData: {address: <proxy>, username: lab, password: <password>}}
          - Provider: out
            spec: {type: generic, address: <hook>/out, proxy: "http://<service>", proxySecretRef: {name: proxy}}
          - *alert
          - *shop

  - name: the deprecated fields name a proxy
    steps:
      - commit: {README.md: one}
        apply:
          - {Provider: out, spec: {type: generic, address: <hook>/by-spec, proxy: "http://<service>"}}
          - {Secret: access, stringData: {proxy: "http://<service>"}}
          - {Provider: other, spec: {type: generic, address: <hook>/by-secret, secretRef: {name: access}}}
          - *alert
          - {Alert: other, spec: {<<: *spec, providerRef: {name: other}}}
          - *shop

  - name: a server that doesn't answer in time
    steps:
      - commit: {README.md: one}
        apply: [{Provider: out, spec: {type: generic, address: "http://<silent>/out", timeout: 1s}}, *alert, *shop]

  - name: a server refuses the event
    steps:
      - commit: {README.md: one}
        apply: [{Provider: out, spec: {type: generic, address: "http://<service>/refused/counted"}}, *alert, *shop]

  - name: a suspended Provider drops events
    steps:
      - commit: {README.md: one}
        apply: [{Provider: out, spec: {type: generic, address: <hook>/out, suspend: true}}, *alert, *shop]
      - patch: {object: Provider/out, with: {spec: {suspend: false}}}
        commit: {README.md: two}

  - name: a Provider that can't work
    steps:
      - commit: {README.md: one}
        apply:
          - {Provider: no-secret, spec: {type: slack, secretRef: {name: absent}}}
          - {Provider: no-key, spec: {type: generic-hmac, address: <hook>/out}}
          - {Alert: no-secret, spec: {<<: *spec, providerRef: {name: no-secret}}}
          - {Alert: no-key, spec: {<<: *spec, providerRef: {name: no-key}}}
          - {Alert: no-provider, spec: {<<: *spec, providerRef: {name: absent}}}
          - *shop
        differs:
          early-warnings:
            events Alert/no-key: {error InvalidConfig: stored}
            events Alert/no-provider: {error ProviderNotFound: stored}
            events Alert/no-secret: {error SecretNotFound: stored}
            events Provider/no-key: {error InvalidConfig: stored}
            events Provider/no-secret: {error SecretNotFound: stored}
