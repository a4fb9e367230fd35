title: Helm values and versions
differences:
  unreadable-inline-values:
    when: A text in `spec.values` has a control character from U+007F to U+009F, U+FFFE or U+FFFF, or a key has U+0085
    flux: Drops all of `spec.values` without an error, and deploys the chart's defaults
    fairlead: Keeps the values
    gain: One stray character doesn't reset a release
  values-in-binary-data:
    when: The key that `valuesFrom` names is in a ConfigMap's `binaryData`, where kustomize puts a file in UTF-16
    flux: Doesn't find the key
    fairlead: Reads it
    gain: A values file works however it was saved
  long-integer:
    when: An integer at a `targetPath` has more digits than a float can hold, about 16
    flux: Upgrades the release at every run
    fairlead: Upgrades it when the integer changes
    gain: No endless upgrades
    test: test/peers/live/generated.test.ts
  schema-file:
    when: A chart's `values.schema.json` refers to a file
    flux: Reads the file from the controller's disk
    fairlead: Fails the install or upgrade
    gain: A chart can't read the controller's files
  named-chart-version:
    when: A chart's `version` is a name that the repository lists, such as `main`, and no range
    flux: Fails
    fairlead: Takes that version
    gain: A release can follow a tag that isn't a version
    test: test/peers/live/generated.test.ts
  unlisted-chart-tag:
    when: All the tags of an OCI chart that are in the range have a `v` or a leading zero
    flux: Finds no version
    fairlead: Takes the highest of them
    gain: A range works for a chart whose versions all start with `v`
    test: test/peers/live/generated.test.ts
  equal-versions:
    when: More than 12 versions of a chart or artifact are listed, and the best differ only in build metadata or a `v`
    flux: Takes whichever its sort puts first, unless an index gives them different times
    fairlead: Takes the one that Flux takes from a short list
    gain: The choice doesn't change when unrelated versions are published
    unverified: Flux's choice depends on the whole list, and is often the same
