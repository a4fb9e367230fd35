title: Command line
differences:
  context-namespace:
    when: A command has no `-n`, and the kubeconfig context has a namespace
    flux: Uses `flux-system`
    fairlead: Uses the context's namespace
    gain: A tenant needs no `-n`, and gets the same namespace as with kubectl
    test: test/cli/beside-flux.heavy.test.ts
  reconcile-root-cause:
    when: "`reconcile` names an object whose dependency has failed"
    flux: Waits until the timeout
    fairlead: Prints the root cause, and exits with 1
    gain: The answer comes at once, and names the object to fix
    test: test/cli/beside-flux.heavy.test.ts
  build-masks-secrets:
    when: "`build` prints a Secret that isn't encrypted"
    flux: Prints its values
    fairlead: Masks them, unless you pass `--show-secrets`
    gain: No password ends up in a CI log
    test: test/cli/beside-flux.heavy.test.ts
  build-releases:
    when: "`build` or `diff` names a HelmRelease"
    flux: Has no such command
    fairlead: Renders the chart
    gain: A change of values can be reviewed before it is merged
    test: test/cli/beside-flux.heavy.test.ts
