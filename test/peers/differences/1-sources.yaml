title: Sources
differences:
  unchanged-source-is-quiet:
    when: A source is checked, and nothing has changed
    flux: Stores an event, which goes to no Alert
    fairlead: Writes nothing
    gain: An idle cluster costs no writes, and `kubectl events` shows only what happened
    everywhere:
      - path: 'events (Git|OCI|Helm)(Repository|Chart)/\S+ info (ArtifactUpToDate|GitOperationSucceeded)'
        flux: stored
        fairlead: absent
