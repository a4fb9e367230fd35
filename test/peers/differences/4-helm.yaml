title: Helm
differences:
  record-labels:
    when: Helm stores a revision
    flux: Gives its Secret only Helm's labels
    fairlead: Adds the two labels that name the HelmRelease
    gain: A release whose first install was interrupted is still found, and is uninstalled with its HelmRelease
    everywhere:
      - { path: 'release/\S+ labels\.helm\.toolkit\.fluxcd\.io/name(space)?', flux: absent, fairlead: ".*" }
  history-provenance:
    when: An upgrade or rollback supersedes a revision
    flux: Clears or overwrites its `action` in `status.history`, and gives a rollback no `ociDigest`
    fairlead: Keeps both
    gain: The history says which action and which artifact made each revision
    everywhere:
      - { path: 'HelmRelease/\S+ status\.history\.[1-9]\.action', flux: absent|rollback, fairlead: ".*" }
