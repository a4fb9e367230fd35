scenarios:
  - name: a branch is followed
    steps:
      - commit: {README.md: one}
        apply: {GitRepository: shop}
      - commit: {README.md: two}
