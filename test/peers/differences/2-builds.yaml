title: Builds
differences:
  build-failure-words:
    when: A build fails before kustomize runs, as on invalid YAML or a missing decryption Secret
    flux: Gives the cause alone
    fairlead: Begins the message with `kustomize build failed` or `decryption failed`, as for the later failures
    gain: One filter matches all failed builds
    everywhere:
      - path: 'Kustomization/\S+ status\.conditions\.Ready\.message|events Kustomization/\S+ error BuildFailed .*'
        flux: "|sent"
        fairlead: (sent )?(kustomize build|decryption) failed
  content-ignored:
    when: The root kustomization file or a built-in kind has an unknown field, or a build has a stray kustomization file
    flux: Drops it silently
    fairlead: Drops it, with a warning and the condition `ContentIgnored`. It keeps a field that the cluster's schema has
    gain: A misspelt field is noticed
  misspelt-resources:
    when: The root kustomization file has an unknown field that may list objects, such as `resource`
    flux: Drops the field, and prunes its objects
    fairlead: Fails the build
    gain: A typo deletes nothing
  number-loses-digits:
    when: The root kustomization file has a number such as `1.10` where a string belongs
    flux: Uses `1.1`
    fairlead: Fails the build. It converts numbers that stay as they are written
    gain: No other image tag is deployed than the one in Git
  unquoted-label:
    when: A label's value is a number or a boolean
    flux: Drops all of the object's own labels
    fairlead: Turns the value into text
    gain: Selectors find the object
  line-endings:
    when: A file with several documents has CR line endings, or is in UTF-16
    flux: Reads only the first document
    fairlead: Reads all of them
    gain: No object is lost or pruned
  missing-separator:
    when: Documents have no `---` between them
    flux: Reads only the first document
    fairlead: Fails the build
    gain: No object is lost or pruned
  remote-file:
    when: A build names a remote file under `--no-remote-bases`
    flux: Fetches the file
    fairlead: Fails the build, as for a remote base
    gain: A tenant's build makes no request
  remote-parent-file:
    when: A remote base refers to `../file.yaml`
    flux: Fails the build
    fairlead: Reads the file, if it is inside the base's repository
    gain: A base builds the same way from any source
  more-files-decrypted:
    when: An encrypted file is in `patchesStrategicMerge`, `patchesJson6902`, a generator's own configuration or a remote base
    flux: Uses the file without decrypting it
    fairlead: Decrypts it
    gain: Encryption works wherever the file is named
  ciphertext-refused:
    when: A ConfigMap, or the `stringData` of a Secret, is encrypted, and `spec.decryption` isn't set
    flux: Applies the ciphertext as the values
    fairlead: Fails, as Flux does for the `data` of a Secret
    gain: Working credentials aren't overwritten
  negative-length:
    when: A variable's substring has a negative length
    flux: Panics, and stays at `Ready=Unknown`
    fairlead: Fails the build, and names the variable
    gain: The status gives the cause
    unverified: Flux never finishes the run, so a scenario has no outcome to record
