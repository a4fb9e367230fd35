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
  canceled-wait:
    when: With `CancelHealthCheckOnNewRevision`, a reconciliation is requested while Helm waits
    flux: Cancels the wait, and counts a failure
    fairlead: Cancels it only for a change or a forced upgrade, and counts no failure
    gain: A webhook doesn't fail a healthy rollout, and a fix follows with no rollback first
    unverified: It needs a change in the middle of a run, and a scenario's steps wait for runs to end
  release-conflict:
    when: Two HelmReleases name the same release
    flux: Lets each upgrade it in turn
    fairlead: Fails the second with `ReleaseConflict`
    gain: The release doesn't flip between two specs
  rename-keeps-release:
    when: A HelmRelease is renamed, and its `releaseName` stays
    flux: Uninstalls the release, even if the new HelmRelease has already upgraded it
    fairlead: Hands the release over to the new HelmRelease
    gain: A rename deletes no workload or data
  adopted-unchanged:
    when: A release exists that the HelmRelease's status doesn't record
    flux: Upgrades it
    fairlead: Takes it over as it is, if its chart and values are the wanted ones
    gain: A restore or an adoption runs no hook and restarts nothing
  interrupted-install:
    when: A crash interrupts an install
    flux: Finishes it with an upgrade
    fairlead: Installs again over the existing objects
    gain: The install hooks run
    unverified: A scenario can't stop a controller in the middle of an action
  installs-over-own-history:
    when: A HelmRelease installs again after its own uninstall with `keepHistory`
    flux: Fails, unless `install.replace` is set
    fairlead: Installs
    gain: "`keepHistory` doesn't break the retries of a failed install"
  preserved-values-settle:
    when: A value is removed from a HelmRelease with `upgrade.preserveValues`
    flux: Upgrades again and again, because the release keeps the value
    fairlead: Counts the release as in sync
    gain: No endless revisions
    unverified: Flux never comes to rest, so there is no outcome to record
  failed-post-render:
    when: An upgrade fails that changed only the post-renderers or `commonMetadata`, or that was forced
    flux: Reports Ready once the old revision is in place, and tries no more
    fairlead: Reports the failure, and retries as for any upgrade. What Flux has already reported as Ready stays so
    gain: Ready means that the spec is deployed
  failed-rollback-is-unlocked:
    when: A rollback's hook fails
    flux: Leaves the revision in `pending-rollback` until the next reconciliation
    fairlead: Marks it as failed at once
    gain: "`helm rollback` and `helm upgrade` by hand aren't locked out"
  failed-rollback-moves-on:
    when: A rollback fails, and retries are left
    flux: Repeats the rollback until it succeeds
    fairlead: Tries the upgrade again
    gain: The retries end, and an upgrade that can succeed does
    unverified: Flux never comes to rest, so there is no outcome to record
  uninstalled-status:
    when: A failed release is uninstalled as remediation
    flux: Shows it as `uninstalling`, and keeps the inventory
    fairlead: Shows it as `uninstalled`, and lists only the objects that remain
    gain: The status describes the cluster
  blocked-uninstall:
    when: A `pre-delete` hook fails
    flux: Marks the revision as `uninstalling` in the status
    fairlead: Keeps it as `deployed` there, and sets `Reconciling` while it retries
    gain: A reinstall that the hook blocked can be reverted, and the revision is still one to roll back to
  reinstall-keeps-data:
    when: A release is reinstalled under another name or chart
    flux: First deletes all of its objects
    fairlead: Keeps the PersistentVolumeClaims, PersistentVolumes, Namespaces and CRDs that the new release also renders
    gain: No data is lost
  remediation-keeps-adopted:
    when: A failed action is rolled back or uninstalled
    flux: Also deletes the objects that existed before the action took them over
    fairlead: Keeps those objects
    gain: A failed install deletes nothing that it didn't create
  shared-object-is-kept:
    when: Another Kustomization or HelmRelease also declares an object of the release
    flux: Deletes the object with the release
    fairlead: Keeps it
    gain: The other owner's object doesn't vanish
  leftovers-are-deleted:
    when: Objects remain from a failed revision, from an uninstall, or from a release whose Helm records are gone
    flux: Forgets them
    fairlead: Keeps them in the inventory, and deletes them, with an event, once a revision is deployed or the release is uninstalled
    gain: Nothing is left running unnoticed
  left-behind-is-reported:
    when: A HelmRelease is deleted after its service account or kubeconfig
    flux: Leaves the release, and only logs that
    fairlead: Leaves it too, with a Warning event that lists the objects
    gain: People learn what to clean up
  crd-of-another:
    when: Under the policy `Create`, a CRD exists that a Kustomization or another HelmRelease manages, or that the service account may not write
    flux: Overwrites it, or fails the action
    fairlead: Leaves it as it is, with the event `CRDsNotUpgraded`
    gain: A team can install a chart whose CRDs the platform manages, and an older chart doesn't downgrade them
  crd-is-applied:
    when: The policy is `CreateReplace`, and the release is applied on the client
    flux: Replaces the whole CRD
    fairlead: Applies the CRD on the server
    gain: Fields that others set, such as an injected CA bundle, stay
  skip-crds:
    when: The deprecated `install.skipCRDs` is set
    flux: Ignores it, and installs the CRDs
    fairlead: "Reads it as `install.crds: Skip`"
    gain: The field does what its description says
  target-namespace:
    when: "`install.createNamespace` creates a namespace"
    flux: Has Helm create it
    fairlead: Creates it itself, with the field manager `fairlead` and an event
    gain: A tenant can get the namespace through a NamespaceGrant
  helm-reacts-at-once:
    when: An object drifts under `driftDetection`, or a ConfigMap or Secret in `valuesFrom` changes
    flux: Notices at the next interval, unless the ConfigMap or Secret is labelled to be watched
    fairlead: Notices at once
    gain: No wait for the interval
  drift-is-applied:
    when: Drift is corrected
    flux: Patches or creates the object, which takes the fields from the release's server-side apply
    fairlead: Applies the object on the server
    gain: A later upgrade can still remove those fields
  drifted-is-removed:
    when: Drift detection is turned off
    flux: Keeps the last `Drifted` condition
    fairlead: Removes it
    gain: The status makes no claim that nothing checks
  every-failure-alerts:
    when: A HelmRelease fails before any action, as for a missing kubeconfig, unreadable records or a wrong OCI tag
    flux: Emits no event
    fairlead: Emits one Warning event
    gain: Alerts tell of the failure
  invalid-release-fetches-nothing:
    when: A HelmRelease has an invalid `readyExpr`
    flux: Creates the HelmChart, and stalls when it reaches that dependency
    fairlead: Stalls first
    gain: The error shows at once, and `fairlead check` finds it before the commit
