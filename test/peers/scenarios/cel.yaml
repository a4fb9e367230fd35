# Each filter is a list of expressions. The object is requested only if all of them are true.
scenarios:
  - name: the numbers of a webhook are doubles
    steps:
      - apply:
          - &token {Secret: token, stringData: {token: a-token}}
          - &shop {ExternalArtifact: shop, spec: {}}
          - Receiver: hook
            spec:
              <<: &spec
                type: generic
                secretRef: {name: token}
                resources: [{apiVersion: source.toolkit.fluxcd.io/v1, kind: ExternalArtifact, name: shop}]
              resourceFilter: >-
                [req.n + 1.0 == 4.0, req.n / req.two == 1.5, type(req.n) == double, req.n == 3, req.n > 2,
                int(req.n) % 2 == 1, req.n in [3], req.tags[req.two] == 'c', string(req.n) == '3',
                string(req.n * 1e6) == '3e+06', type(res.metadata.generation) == double].all(x, x)
          - {Receiver: mixed, spec: {<<: *spec, resourceFilter: req.n + 1 == 4}}
        webhook:
          - &push
            as: push
            body:
              n: 3
              two: 2
              none: null
              text: héllo 😀 x
              tags: [a, b, c]
              commits: [{id: one, author: {name: Ada}}, {id: two}]
              at: "2031-03-09T23:30:00.123456789+02:00"
          - {<<: *push, as: mixed, receiver: mixed}

  - name: optionals
    steps:
      - apply:
          - *token
          - *shop
          - Receiver: hook
            spec:
              <<: *spec
              resourceFilter: >-
                [req.commits.first().value().author.name == 'Ada',
                req.commits.filter(c, !has(c.author)).last().value().id == 'two',
                !req.commits.last().author.hasValue(), req.?a.b.orValue('x') == 'x', !req.tags[?5].hasValue(),
                req.commits.first().optMap(c, c.id + '!').value() == 'one!', !req.?a.optMap(a, a.b).hasValue(),
                req.commits.first().optFlatMap(c, c.?author.name) == optional.of('Ada'),
                req.?a.or(req.?n).value() == 3, req.?none.hasValue(), !has(req.none.a),
                !optional.ofNonZeroValue('').hasValue(), optional.ofNonZeroValue(req.tags).hasValue(),
                optional.unwrap([req.?a, req.?n]) == [3.0], [req.?n, req.?a].unwrapOpt().size() == 1,
                [?req.?a, ?req.?n] == [3.0], {?'a': req.?a, ?'n': req.?n}.map(k, k) == ['n']].all(x, x)
        webhook: *push

  - name: strings count code points
    steps:
      - apply:
          - *token
          - *shop
          - Receiver: hook
            spec:
              <<: *spec
              resourceFilter: >-
                [size(req.text) == 9, req.text.indexOf('x') == 8, req.text.indexOf('l', 3) == 3,
                req.text.lastIndexOf('l', 2) == 2, req.text.charAt(6) == '😀', req.text.substring(6, 7) == '😀',
                req.text.split('').size() == 9, req.text.upperAscii() == 'HéLLO 😀 X', 'ÉA'.lowerAscii() == 'Éa',
                req.text.reverse() == 'x 😀 olléh', 'a,b,c'.split(',', 2) == ['a', 'b,c'], '\u0085a\n'.trim() == 'a',
                'ab'.replace('', '-', 2) == '-a-b', req.tags.join('/') == 'a/b/c', '\uffff' < '😀',
                req.text.matches(r'^h\pL+ '), strings.quote('a"\n') == r'"a\"\n"', '\x41\101' == '''AA''',
                size(b'é') == 2, string(base64.decode('aGk')) == 'hi', base64.encode(b'\xff') == '/w=='].all(x, x)
        webhook: *push

  - name: format
    steps:
      - apply:
          - *token
          - *shop
          - Receiver: hook
            spec:
              <<: *spec
              resourceFilter: >-
                ['%d %s %f %.2f'.format([req.n, 1.5, 2, 2.675]) == '3 1.5 2.000000 2.67',
                '%e %.0f %.0f'.format([1234.5, 0.5, 2.5]) == '1.234500e+03 0 2',
                '%x %X %o %b %b %%'.format([-255, 'hi', 8, 5, true]) == '-ff 6869 10 101 1 %',
                '%s'.format([req.commits]) == '[{author: {name: Ada}, id: one}, {id: two}]',
                '%s %s %s %s'.format([req.none, 1e21, duration('90m'), type(1u)]) == 'null 1000000000000000000000 5400s uint'
                ].all(x, x)
        webhook: *push

  - name: times have nanoseconds and zones
    steps:
      - apply:
          - *token
          - *shop
          - Receiver: hook
            spec:
              <<: *spec
              resourceFilter: >-
                [string(timestamp(req.at)) == req.at, '%s'.format([timestamp(req.at)]) == '2031-03-09T21:30:00.123456789Z',
                timestamp(req.at) - timestamp('2031-03-09T21:30:00.123456788Z') == duration('1ns'),
                timestamp(req.at).getDate('+03:00') == 10, timestamp(req.at).getMinutes('-02:45') == 45,
                timestamp(req.at).getHours('UTC') == 21, timestamp(req.at).getDayOfYear() == 67,
                timestamp(req.at).getDayOfWeek() == 0, timestamp(req.at).getMilliseconds() == 123,
                int(timestamp('1969-12-31T23:59:59.5Z')) == -1, string(duration('-1.5s')) == '-1.5s',
                duration('1h30m').getMinutes() == 90, duration('0') < duration('1ms'),
                type(timestamp(0)) == google.protobuf.Timestamp].all(x, x)
        webhook: *push

  - name: an error counts only if it decides the result
    steps:
      - apply:
          - *token
          - *shop
          - Receiver: hook
            spec:
              <<: *spec
              resourceFilter: >-
                [req.a == 1 || true, !(req.a == 1 && false), req.commits.exists(c, c.author.name == 'Ada'),
                !req.commits.all(c, c.author.name == 'Bob'), req.n > 0 ? true : req.a == 1,
                req.tags.map(t, t != 'b', t + t) == ['aa', 'cc'], req.tags.exists_one(t, t == 'a'),
                sets.contains(req.tags, ['a']), sets.intersects([req.n], [3]), -5 / 3 == -1, 0x10u > .5].all(x, x)
          - {Receiver: overflow, spec: {<<: *spec, resourceFilter: 9223372036854775807 + int(req.n) > 0}}
          - {Receiver: loop, spec: {<<: *spec, resourceFilter: "req.commits.all(c, c.author.name == 'Ada')"}}
        webhook: [*push, {<<: *push, as: overflow, receiver: overflow}, {<<: *push, as: loop, receiver: loop}]

  - name: a health check names an unknown function in a branch that doesn't run
    steps:
      - commit: {cart.yaml: {ConfigMap: cart}}
        apply:
          - {GitRepository: shop}
          - Kustomization: shop
            spec: {wait: true, healthCheckExprs: [{apiVersion: v1, kind: ConfigMap, current: true || kind.shout()}]}
