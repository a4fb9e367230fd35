title: Sources
differences:
  unchanged-source-is-quiet:
    when: A source is checked, and there is nothing new to report
    flux: Stores an event, which goes to no Alert
    fairlead: Writes nothing
    gain: An idle cluster costs no writes, and `kubectl events` shows only what happened
    everywhere:
      - path: 'events (Git|OCI|Helm)(Repository|Chart)/\S+ info (ArtifactUpToDate|GitOperationSucceeded)'
        flux: stored
        fairlead: absent
      # It repeats the Warning with the same reason.
      - { path: 'events OCIRepository/\S+ info AuthenticationFailed', flux: stored, fairlead: absent }
  invalid-ref-stalls:
    when: "`spec.ref` is malformed, such as a range that doesn't parse"
    flux: Retries without end
    fairlead: Sets `Stalled`
    gain: A parent's health check fails at once, and not at its timeout
  unverified-source-is-withheld:
    when: A signature check fails
    flux: Keeps deploying the last artifact
    fairlead: Applies and prunes nothing from the source until a check passes
    gain: Adding `verify`, or removing a key, also stops what was fetched before
  signature-names-digest:
    when: A cosign signature of another manifest is copied to an artifact's `.sig` tag
    flux: Accepts it
    fairlead: Rejects it, as `cosign verify` does
    gain: Whoever can push to the registry can't borrow a signature
    test: test/services/cosign/verdicts.test.ts
  both-signature-formats:
    when: An artifact has a Sigstore bundle, and a signature under the `.sig` tag
    flux: Ignores the `.sig` tag
    fairlead: Reads both
    gain: Another signer's SBOM hides no signature
    test: test/services/cosign/verdicts.test.ts
  verdict-outlasts-outage:
    when: The cosign signatures of a verified source can't be read
    flux: Sets `SourceVerified=False`
    fairlead: Sets `FetchFailed`, and keeps `SourceVerified=True`
    gain: An outage doesn't look like a bad signature
    test: test/services/cosign/sources.test.ts
  bundle-identities:
    when: "`matchOIDCIdentity` has several entries or none, and the signature is a bundle"
    flux: Fails
    fairlead: Matches them as for cosign 2's signatures
    gain: A source keeps working when its publisher moves to cosign 3
    test: test/services/cosign/verdicts.test.ts
  unreadable-chart-keys:
    when: The keys of a HelmChart's `verify` can't be read
    flux: Also sets `FetchFailed`, with the reason `Unknown`
    fairlead: Sets only `SourceVerified=False`, as for an OCIRepository
    gain: No condition blames the registry
  stale-chart-digest:
    when: A chart doesn't have the digest that its index lists
    flux: Uses it in silence
    fairlead: Uses it, with a Warning event
    gain: A version that was replaced is noticed
  verified-chart-by-digest:
    when: The tag of a chart with `verify` is pushed again
    flux: Verifies the new manifest, and keeps the chart that it has
    fairlead: Downloads the manifest that it verified
    gain: What is deployed is what was signed
    test: test/services/cosign/sources.test.ts
  renamed-signed-tag:
    when: A signed Git tag is pushed under another name
    flux: Accepts the tag
    fairlead: Rejects it
    gain: An old release can't be passed off as the newest
  fork-ref:
    when: "`ref.name` points to a commit that is on no branch, as for a pull request from a fork"
    flux: Fails
    fairlead: Fetches the commit
    gain: Any pull request can be previewed
  sourceignore-byte-order-mark:
    when: A `.sourceignore` file starts with a byte order mark
    flux: Takes the mark for a part of the first rule, which then matches nothing
    fairlead: Skips the mark
    gain: The rules work whichever editor saved them
  sparse-checkout-paths:
    when: A `sparseCheckout` entry is `.`, or starts with `/`
    flux: Selects only the names that start with a dot, or fails
    fairlead: Reads it as a path from the repository's root
    gain: "`.` doesn't empty the artifact, and prune what it held"
  submodule-credentials:
    when: A submodule's URL has another scheme, host or port
    flux: Sends the repository's credentials there
    fairlead: Sends none
    gain: A commit can't send the credentials to another server
  redirect-to-plain-http:
    when: A chart repository redirects from HTTPS to plain HTTP
    flux: Follows the redirect
    fairlead: Fails, and names the `http://` address, which you can write as the URL
    gain: No one on the network can replace a chart that you asked for over HTTPS
  submodule-git-file:
    when: A submodule is fetched
    flux: Adds a `.git` file that points to a folder outside the artifact
    fairlead: Leaves that file out
    gain: The artifact holds only committed files
  unfetched-submodule:
    when: A submodule isn't fetched
    flux: Leaves an empty folder, so a build of it is empty
    fairlead: Leaves no folder, so that build fails
    gain: Forgetting `recurseSubmodules` prunes nothing
  include-is-followed:
    when: An included GitRepository gets a new artifact
    flux: Notices at the next interval
    fairlead: Notices at once
    gain: The commit is deployed without that delay
  include-over-folder:
    when: An include's `toPath` is a folder that the repository has
    flux: Fails
    fairlead: Copies the files over that folder's
    gain: An include can add to a folder
  include-cycle:
    when: "`spec.include` forms a cycle"
    flux: Copies the last artifact into the next
    fairlead: Stalls with `IncludeCycle`
    gain: The artifact doesn't grow with each run
  condensed-index:
    when: A HelmRepository stores its index
    flux: Stores all of it
    fairlead: Stores the name, URLs, digest and time of each version
    gain: A large index takes little disk and memory
  chart-login-reason:
    when: A HelmChart's download is refused for its credentials
    flux: Gives the event the reason `AuthenticationFailed`, and the conditions `Unknown`
    fairlead: Gives both `AuthenticationFailed`
    gain: The status names the cause
  unusual-charts:
    when: A chart's name has capitals or `_`, or `valuesFiles` is set for a chart without values.yaml
    flux: Stalls
    fairlead: Builds the chart
    gain: Charts that Helm accepts can be used
  all-values-files-missing:
    when: "`ignoreMissingValuesFiles` is set, and none of the `valuesFiles` exists"
    flux: Empties the chart's values.yaml
    fairlead: Keeps the chart's values.yaml
    gain: An upgrade doesn't remove what the chart has by default, such as a volume
  aliased-dependency:
    when: A dependency that is added to a chart has an alias
    flux: Renames the subchart in the artifact
    fairlead: Keeps its name, and Helm applies the alias
    gain: "`helm` can install the artifact, and finds no dependency missing"
  nested-dependencies:
    when: A `file://` dependency has dependencies of its own
    flux: Leaves those out
    fairlead: Adds them
    gain: A shared chart can use a library chart
  incomplete-dependencies:
    when: A `file://` dependency has no version, or Chart.lock lacks a dependency
    flux: Fails, or leaves the dependency out
    fairlead: Adds the dependency
    gain: The chart has all that its Chart.yaml declares
  foreign-external-artifact:
    when: An ArtifactGenerator names an ExternalArtifact that it didn't create
    flux: Takes it over
    fairlead: Fails
    gain: Two producers can't overwrite each other's files
  disabled-generator:
    when: An ArtifactGenerator is disabled after it has run
    flux: Keeps its last status
    fairlead: Gives `Ready` the reason `ReconciliationDisabled`
    gain: The status says why commits have no effect
  suspended-source-is-restored:
    when: The archive of a suspended source is lost
    flux: Fetches nothing
    fairlead: "[Fetches the same revision again](sources.md#suspended-sources)"
    gain: Drift is still corrected after a restart
    unverified: A scenario can't empty the storage of a controller that others share
  closed-storage:
    when: "`--no-cross-namespace-refs` is set"
    flux: Still lets anyone download artifacts
    fairlead: Does so only with [`--storage-open`](sources.md#downloading-artifacts)
    gain: A tenant's Pod can't read another tenant's repository
    unverified: Scenarios download every artifact, so Fairlead runs them with `--storage-open`
  archive-names:
    when: An archive is stored
    flux: Names it after the revision
    fairlead: Names it after its digest, which differs from Flux's for the same files
    gain: A URL never serves other bytes, and a commit repacks only what it changed
    unverified: Outcomes leave out the addresses and digests of archives
  timeout-per-request:
    when: A fetch takes several requests or `git` commands
    flux: Applies `spec.timeout` to all of them together
    fairlead: Applies it to each
    gain: A repository with many submodules needs no longer timeout
    unverified: The outcome would depend on the machine's speed
  bucket-state:
    when: Objects of a bucket are renamed, changed or deleted while it is fetched
    flux: Stores what it got, and leaves out an object that has gone
    fairlead: Lists the bucket again, and stores only a state that it had. After five attempts it fails
    gain: An object that is being renamed isn't pruned
    test: test/engine/artifacts/bucket.unit.test.ts
  bucket-keys:
    when: A key in a bucket has a part `.` or `..`, or two keys give the same path
    flux: Writes the object inside the artifact, where the last download wins
    fairlead: Fails, and names the key. `spec.ignore` leaves it out
    gain: One revision always has the same files
    test: test/engine/artifacts/bucket.unit.test.ts
  bucket-endpoint:
    when: A Bucket's `endpoint` is malformed, as with a scheme for S3
    flux: Retries, with the reason `AuthenticationFailed`
    fairlead: Stalls with `URLInvalid`, and `fairlead check` reports it
    gain: The reason names the cause
    test: test/clients/buckets/addresses.unit.test.ts
  closed-gate-fails-the-fetch:
    when: An OCIRepository names a service account's cloud identity without the feature gate
    flux: Stalls without `FetchFailed`, which it does set on a GitRepository
    fairlead: Also sets `FetchFailed`
    gain: One condition finds every source that can't be fetched
  default-account-for-charts:
    when: A team's HelmRepository names a cloud, and a default service account is set
    flux: Signs in with the controller's identity
    fairlead: Signs in with the default account of that namespace
    gain: The lockdown also holds for charts
    unverified: The scenarios sign in to no cloud
