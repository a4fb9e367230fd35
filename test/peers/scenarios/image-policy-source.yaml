scenarios:
  - name: the ImageRepository comes late
    steps:
      - apply: {ImagePolicy: web}
      - standIn: {push: [1.0.0]}
        apply: &repository {ImageRepository: web, spec: {image: <stand-in>/web}}

  - name: the ImageRepository is deleted, and then the policy
    steps:
      - &chosen
        standIn: {push: [1.0.0]}
        apply: [*repository, {ImagePolicy: web}]
      - delete: ImageRepository/web
      - delete: ImagePolicy/web

  # These two start from a choice. Until a generation has succeeded, Flux rewrites the status at each retry.
  - name: the first scan of a new ImageRepository fails
    steps:
      - *chosen
      - delete: ImageRepository/web
      - apply: {ImageRepository: web, spec: {image: '<stand-in:other>/web'}}
      - standIn: {name: other, push: [2.0.0]}

  - name: all tags are excluded
    steps:
      - *chosen
      - patch: {object: ImageRepository/web, with: {spec: {exclusionList: ['.']}}}

  - name: the name of the image is invalid
    steps:
      - standIn: {push: [1.0.0]}
        apply: [{ImageRepository: web, spec: {image: '<stand-in>/web:1.0.0'}}, {ImagePolicy: web}]
      - apply: *repository

  - name: a later scan fails, and the choice stands
    steps:
      - *chosen
      - patch: {object: ImageRepository/web, with: {spec: {secretRef: {name: missing}}}}
        reconcile: ImagePolicy/web

  - name: a new policy chooses from the tags of a suspended ImageRepository
    steps:
      - standIn: {push: [1.0.0]}
        apply: *repository
        patch: {object: ImageRepository/web, with: {spec: {suspend: true}}}
      - apply: {ImagePolicy: web}

  - name: the ImageRepository moves to another image
    steps:
      - *chosen
      - standIn: {name: other, push: [0.9.0]}
        patch: {object: ImageRepository/web, with: {spec: {image: '<stand-in:other>/web'}}}

  - name: the ImageRepository moves to an image that does not exist
    steps:
      - *chosen
      - patch: {object: ImageRepository/web, with: {spec: {image: <stand-in>/typo}}}
        reconcile: [ImageRepository/web, ImagePolicy/web]
        differs:
          tags-of-another-repository:
            ImagePolicy/web status.conditions:
              Ready: {status: 'False', reason: DependencyNotReady, message: no tags in database, observedGeneration: 1}
              Reconciling: {status: 'True', reason: ProgressingWithRetry, message: no tags in database, observedGeneration: 1}
            ImagePolicy/web status.latestRef.name: <stand-in>/web
            ImagePolicy/web status.observedPreviousRef: null
            events ImagePolicy/web:
              error DependencyNotReady: sent no tags in database
              info Succeeded: sent Latest image tag for <stand-in>/web resolved to 1.0.0

  - name: two ImageRepositories of one image exclude different tags
    steps:
      - standIn: {push: [1.0.0, 2.0.0]}
        apply:
          - {ImageRepository: web, spec: {image: <stand-in>/web, exclusionList: [^2]}}
          - {ImageRepository: all, spec: {image: <stand-in>/web}}
          - {ImagePolicy: web}
        differs:
          tags-of-another-repository:
            ImagePolicy/web status.conditions.Ready.message: Latest image tag for <stand-in>/web resolved to 1.0.0
            ImagePolicy/web status.latestRef.tag: '1.0.0'
            events ImagePolicy/web info Succeeded: sent Latest image tag for <stand-in>/web resolved to 1.0.0

  - name: another namespace needs accessFrom
    steps:
      - standIn: {push: [1.0.0]}
        apply:
          - *repository
          - {Namespace: <ns>-shop, metadata: {labels: {team: shop}}}
          - &foreign {ImagePolicy: web, metadata: {namespace: <ns>-shop}, spec: {imageRepositoryRef: {namespace: <ns>}}}
      - patch: {object: ImageRepository/web, with: {spec: {accessFrom: {namespaceSelectors: [{matchLabels: {team: shop}}]}}}}
        reconcile: ImagePolicy/<ns>-shop/web
      - patch: {object: ImageRepository/web, with: {spec: {accessFrom: {namespaceSelectors: [{matchLabels: {team: bank}}]}}}}
        reconcile: ImagePolicy/<ns>-shop/web

  - name: an empty selector admits every namespace
    steps:
      - standIn: {push: [1.0.0]}
        apply:
          - {ImageRepository: web, spec: {image: <stand-in>/web, accessFrom: {namespaceSelectors: [{matchLabels: {}}]}}}
          - {Namespace: <ns>-shop}
          - *foreign
