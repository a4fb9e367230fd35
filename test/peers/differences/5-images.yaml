title: Images
differences:
  unlisted-tag:
    when: The chosen tag disappears from the registry's tag list
    flux: Chooses a lower tag
    fairlead: Does so only once the registry answers 404 for the tag's manifest
    gain: An incomplete list can't roll a workload back
  tags-of-another-repository:
    when: Two ImageRepositories of one image have different exclusions, or an ImageRepository's new image can't be scanned
    flux: May choose from the tags of the other ImageRepository, or of the old image
    fairlead: Chooses only from the ImageRepository's own scan of its current image
    gain: No excluded or nonexistent tag is deployed
  same-checksum:
    when: The tags of an image change
    flux: "`lastScanResult.revision` is an Adler-32 checksum. If it stays the same, as from `1.0.121` to `1.0.202`, policies keep their old choice"
    fairlead: It is a SHA-256 prefix, so the value changes once when Fairlead takes over
    gain: No new tag is missed
    everywhere:
      - path: 'ImageRepository/\S+ status\.lastScanResult\.revision'
        flux: '\d+'
        fairlead: "[0-9a-f]{16}"
  exact-numbers:
    when: Numerical tags have 17 digits or more, or one is `nan`
    flux: Rounds them, so different tags may tie. With `nan`, the choice depends on the tags' order
    fairlead: Compares them exactly, and reports `nan` as not a number
    gain: The greatest number wins
  invalid-tag:
    when: The registry lists a name that isn't a valid tag
    flux: Keeps the name
    fairlead: Leaves it out
    gain: A registry can't have arbitrary text chosen
  private-address:
    when: A registry has a private IP address and no TLS, and `insecure` isn't set
    flux: Falls back to plain HTTP
    fairlead: Fails, until `insecure` is set. Only loopback needs no `insecure`
    gain: Credentials never cross a network in the clear unless the spec says so
    unverified: The tests use only loopback addresses
  image-spec-stalls:
    when: "`exclusionList` has an invalid pattern, or an automation checks out a tag and has no push branch"
    flux: Keeps retrying
    fairlead: Sets `Stalled`, with the same reason
    gain: What waits for the object fails at once, since only an edit can help
  image-retry-message:
    when: An ImageRepository, ImagePolicy or ImageUpdateAutomation has failed and will be retried
    flux: The message of `Reconciling` says that work is in progress
    fairlead: It repeats the cause
    gain: Tools that show only that condition show what is wrong
    everywhere:
      - { path: 'Image\w+/\S+ status\.conditions\.Reconciling\.message', flux: "", fairlead: ".+" }
  only-the-value:
    when: An automation changes a value in a file
    flux: Writes the whole file out again, in its own layout
    fairlead: Changes only the value
    gain: The diff shows the new tag and nothing else
  markers-resolved:
    when: A marker is malformed, is in a file that isn't valid YAML, or names a missing policy
    flux: Ignores the marker
    fairlead: Sets `MarkersResolved=False` and emits a Warning, with the file and line. The other values are still updated
    gain: A typo can't stop an image's updates unnoticed
    everywhere:
      - {
          path: 'ImageUpdateAutomation/\S+ status\.conditions\.MarkersResolved\.\w+',
          flux: absent,
          fairlead: 'True|Succeeded|\d*',
        }
  policy-namespaces:
    when: A marker names a policy in another namespace
    flux: Ignores the marker
    fairlead: Updates the value if `fairlead.dev/policy-namespaces` lists that namespace, and otherwise counts the marker in the Ready message
    gain: One automation can serve several teams
  update-path-not-yaml:
    when: "`spec.update.path` is a file without a YAML file name"
    flux: Searches nothing, and reports the repository as up to date
    fairlead: Fails with `UpdateFailed`
    gain: An automation that can never update anything isn't Ready
  run-on-commit:
    when: A commit adds a marker
    flux: Updates its value at the next interval, or when a policy changes
    fairlead: Updates it as soon as the GitRepository has the commit
    gain: A new workload doesn't stay on a placeholder tag
  fetch-after-push:
    when: An automation pushes to a branch that a GitRepository follows
    flux: The GitRepository fetches at its next interval, or after a webhook
    fairlead: Asks it to fetch now
    gain: The new tag is deployed within seconds, with no webhook
  default-push-branch:
    when: An automation has no push branch, and checks out the default branch or a branch by `ref.name`
    flux: Fails
    fairlead: Pushes to the branch that it checked out
    gain: The branch needn't be named twice
  no-force-push:
    when: The push branch differs from the checkout, and it or the refspec's destination has someone else's new commits
    flux: Force-pushes both, which discards those commits
    fairlead: Makes its edit again on top of the push branch. It forces the refspec only if that starts with `+`, and otherwise fails
    gain: No commit is lost
  refspec-source:
    when: The source of `spec.git.push.refspec` isn't the push branch
    flux: Pushes that other branch, and reports that the update went there
    fairlead: Stalls with `InvalidSourceConfiguration`
    gain: A refspec that can never deliver an update is reported
  rejected-commit:
    when: An automation's commit would be rejected by a GitRepository that follows the branch and has `spec.verify`
    flux: Pushes it, and the GitRepository stops until someone adds a signed commit
    fairlead: Pushes nothing, and stalls with `InvalidCommitSignature`
    gain: One automation can't stop everything that is deployed from the branch
  image-reverted:
    when: Someone keeps changing an automated value back
    flux: Writes the value again at every run
    fairlead: Backs off from the second time, and reports `Reverted` with the author
    gain: Two writers don't fill the history unnoticed
  idle-automation:
    when: An automation runs at its interval and finds nothing new
    flux: Updates `status.lastAutomationRunTime`
    fairlead: Writes nothing. `gotk_reconcile_duration_seconds_count` counts the run
    gain: An idle automation causes no writes
    unverified: Times aren't compared
  invalid-template:
    when: "`messageTemplate` is malformed, or fails on its data"
    flux: Fails with `GitOperationFailed`, and only when there is something to commit
    fairlead: Stalls with `InvalidTemplate`. A malformed template does so at once
    gain: The mistake shows when it is made, and not at the next release
  empty-commit-fields:
    when: The commit's author has no name, or the template gives no text
    flux: Commits with an empty name or message
    fairlead: Uses the email address as the name, and the default message
    gain: Every commit has a name and a subject in the log
  split-character:
    when: A template cuts a string in the middle of a character, as with `trunc`
    flux: Keeps the stray bytes
    fairlead: Writes U+FFFD
    gain: The commit message is valid UTF-8
    unverified: The recordings hold text, in which both read the same
