title: Kustomizations
differences:
  reconciling-cause:
    when: A Kustomization has failed
    flux: Names the step in the message of `Reconciling`
    fairlead: Repeats the cause there
    gain: The health check of a parent shows why its child fails
    everywhere:
      - { path: 'Kustomization/\S+ status\.conditions\.Reconciling\.message', flux: "", fairlead: ".+" }
  first-sync:
    when: The first sync contains an invalid object
    flux: Writes nothing in that object's apply stage
    fairlead: Creates the missing objects that come before the invalid one, and changes none that exists
    gain: A first sync takes one request for each object, instead of three
  partial-apply:
    when: An apply fails partway through
    flux: Leaves the inventory unchanged
    fairlead: Adds the objects that it created to the inventory, and reports them in an event
    gain: They are pruned if the commit is reverted
  force-invalid:
    when: "`force` is set, and the new manifest is invalid"
    flux: Deletes the object, and fails to create it again
    fairlead: Keeps the object, since the new one must first pass a dry run
    gain: A typo takes nothing down
  force-protected:
    when: "`force` would recreate an object that has `prune: disabled`"
    flux: Recreates it
    fairlead: Fails, and keeps it
    gain: The mark prevents every deletion
  force-data:
    when: "`spec.force` would recreate a PersistentVolumeClaim, PersistentVolume, Namespace or CRD"
    flux: Recreates it
    fairlead: "Does so only if the object itself has `force: enabled`"
    gain: No data is lost by accident
  strategy-in-place:
    when: A Deployment's strategy changes to `Recreate`
    flux: Fails, or recreates the Deployment under `force`
    fairlead: Changes the Deployment in place
    gain: The change needs no manual step
  partial-manifest:
    when: A manifest omits a required field
    flux: Sends an empty value for the field, and fails
    fairlead: Adds the manifest's fields to the existing object
    gain: Git can set one field of an object that something else creates
  claim-keeps-class:
    when: "`storageClassName` is removed from a PersistentVolumeClaim's manifest"
    flux: Fails, or recreates the claim under `force`
    fairlead: Lets the claim keep its class
    gain: No data is lost
  aggregated-role:
    when: An aggregated ClusterRole has `rules`
    flux: Applies them in every run, and Kubernetes overwrites them
    fairlead: Leaves them out
    gain: The role never loses its rights for a moment
  other-tenant:
    when: Another tenant has already applied the object
    flux: Takes the object over
    fairlead: Fails with `OwnershipConflict`, unless the Kustomization has the annotation `fairlead.dev/adopt`
    gain: One team can't take or prune another's object by mistake
  flux-in-repository:
    when: The repository contains Flux's own controllers, CRDs or chart
    flux: Applies them
    fairlead: Neither applies nor prunes them, and reports `FluxSkipped`
    gain: The repository needs no change, and doesn't start Flux again
  shared-object:
    when: Two Kustomizations or HelmReleases have the same object, and one drops it
    flux: Labels it for each in turn, and prunes it if the labels name that one
    fairlead: Reports `SoleOwner=False`, and prunes it only when neither has it
    gain: An object that Git still has isn't deleted
  moved-object:
    when: An object moves to another Kustomization, or to or from a HelmRelease
    flux: May delete it and create it again
    fairlead: Hands it over
    gain: It keeps its UID and its data
  namespace-in-use:
    when: A Namespace or CRD leaves Git, but objects in it are still declared
    flux: Prunes it, which deletes those objects too
    fairlead: Keeps it
    gain: No data is lost
  sibling-fails:
    when: Another Kustomization fails to build the same commit
    flux: Prunes anyway
    fairlead: Waits for up to 10 minutes, and then prunes all but the kinds that hold data
    gain: An object that was meant to move there isn't deleted
  missing-path-attempted:
    when: A commit lacks `spec.path`
    flux: Leaves `lastAttemptedRevision` as it was
    fairlead: Sets it to that commit
    gain: The status names the commit, so other shards don't hold back each prune for this build
  finalizer-removed:
    when: A Kustomization's finalizer is removed, or its CRD is deleted
    flux: Restores the finalizer, and prunes when the Kustomization is deleted
    fairlead: Restores it only after 10 minutes, and prunes nothing before then or with the CRD
    gain: Uninstalling deletes no workload
  deletion-failure-reason:
    when: A deleted Kustomization can't delete its objects, or gives up waiting for them
    flux: Leaves `Ready` as it was, and gives the error event that reason, such as `ReconciliationSucceeded`
    fairlead: Reports `PruneFailed`
    gain: The reason says what went wrong
  drift-at-once:
    when: An applied object drifts
    flux: Corrects it at the next interval
    fairlead: Corrects it immediately, and reports `Reverted` if the drift keeps coming back
    gain: Drift lasts for a moment, and a second writer is named
  inputs-watched:
    when: A ConfigMap or Secret that the spec refers to changes, or the source is deleted
    flux: Notices at the next interval, unless the ConfigMap or Secret has the label `reconcile.fluxcd.io/watch`
    fairlead: Notices immediately
    gain: No label or short interval is needed
  one-commit:
    when: One commit changes a Kustomization's files, and also its spec or variables, which a parent applies
    flux: May apply the new files with the old variables
    fairlead: Waits for the parent
    gain: Nothing is applied that no commit describes
  dependency-cycle:
    when: "`dependsOn` forms a cycle"
    flux: Waits forever
    fairlead: Stalls, and names the cycle
    gain: The mistake raises an alert
  dependents-advance:
    when: Commits arrive faster than a `dependsOn` chain can deploy them
    flux: Dependents wait for the latest commit
    fairlead: Dependents deploy the revision that their dependencies have reached
    gain: A busy repository doesn't starve the end of the chain
    unverified: It needs a commit in the middle of a run, and a scenario's steps wait for runs to end
  health-check-cancelled:
    when: A new revision arrives during a health check
    flux: Waits for the check to end, unless `CancelHealthCheckOnNewRevision` is on
    fairlead: Cancels the check
    gain: A fix doesn't wait for the timeout
    unverified: It needs a commit in the middle of a run, and a scenario's steps wait for runs to end
  check-without-namespace:
    when: A `healthChecks` entry of a namespaced kind has no namespace
    flux: Fails the check
    fairlead: Uses the Kustomization's namespace
    gain: The check works
  job-expressions:
    when: "`healthCheckExprs` covers Jobs"
    flux: Ignores the expressions, unless the Kustomization impersonates
    fairlead: Uses them
    gain: A Job that may fail needn't fail the Kustomization
  kustomization-stalls:
    when: A Kustomization has an invalid `ignore` rule, is denied its source, or uses an unsupported feature
    flux: Retries, or stalls without observing the generation
    fairlead: Stalls with `InvalidSpec`, `AccessDenied` or `Unsupported`, and observes the generation
    gain: A parent that waits fails at once, instead of at its timeout
  invalid-expression-revision:
    when: An expression of `healthCheckExprs` is invalid
    flux: Sends the error without a revision
    fairlead: Adds the source's revision
    gain: The commit gets a failed status
  idle-run:
    when: A reconciliation changes nothing
    flux: Counts it in `status.history`, and emits `Reconciliation finished`
    fairlead: Writes nothing
    gain: An idle cluster has no writes
    unverified: Scenarios don't compare counts, which depend on retries
  already-gone:
    when: An object that leaves Git no longer exists
    flux: Reports it as `deleted`
    fairlead: Reports nothing
    gain: Events list only what was done
