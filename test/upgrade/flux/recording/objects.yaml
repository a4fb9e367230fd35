# Built by source-controller 1.9.1, kustomize-controller 1.9.4, helm-controller 1.6.2, notification-controller 1.9.3, image-reflector-controller 1.2.3, image-automation-controller 1.2.3, source-watcher 2.2.3
apiVersion: v1
kind: Namespace
metadata:
  name: flux-system
  uid: e09ab96e-4c48-4028-9707-2ce7815a0c91
  creationTimestamp: 2027-01-02T03:17:18Z
  labels:
    kubernetes.io/metadata.name: flux-system
spec:
  finalizers:
    - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  uid: bb85e03c-7eb3-490e-bbe9-d2aecc9b195d
  creationTimestamp: 2027-01-02T03:17:30Z
  labels:
    kubernetes.io/metadata.name: shop
    kustomize.toolkit.fluxcd.io/name: infra
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:17:30Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {}}}
spec:
  finalizers:
    - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: addresses
  namespace: flux-system
  uid: 5b536efa-58dc-4faa-afe0-fedec8e4e9ff
  creationTimestamp: 2027-01-02T03:17:18Z
  managedFields:
    - {manager: lab, operation: Apply, apiVersion: v1, time: 2027-01-02T03:17:18Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:charts: {}, f:git: {}, f:hook: {}, f:registry: {}}}}
data:
  charts: <charts>
  git: <git>
  hook: <hook>
  registry: <registry>
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: combined-settings
  namespace: shop
  uid: b36dd9f5-5987-42ae-ba9c-b67d7c2d08b7
  creationTimestamp: 2027-01-02T03:17:53Z
  labels:
    kustomize.toolkit.fluxcd.io/name: combined
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:17:53Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:name: {}}, f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
data:
  name: settings
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: failed-config
  namespace: shop
  uid: 033087a1-7067-443e-83fe-954efa16cb39
  creationTimestamp: 2027-01-02T03:17:55Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: failed
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: failed
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:17:55Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:greeting: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  greeting: hello
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: filtered-config
  namespace: shop
  uid: a133adb0-c603-44d5-885e-16404cc15c0e
  creationTimestamp: 2027-01-02T03:17:56Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: filtered
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: filtered
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:17:56Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:greeting: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  greeting: hello
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: from-git-config
  namespace: shop
  uid: f51069d0-2a17-4082-bd40-5f2d0c1640b2
  creationTimestamp: 2027-01-02T03:18:20Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: from-git
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: from-git
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:18:20Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:greeting: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  greeting: hello
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: from-oci-config
  namespace: shop
  uid: e2596d8e-8752-4c36-a26e-5ae852709053
  creationTimestamp: 2027-01-02T03:17:52Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: from-oci
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: from-oci
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:17:52Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:greeting: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  greeting: hello
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: frozen-packaged-config
  namespace: shop
  uid: c7e2977b-3a38-4185-9e10-5be5776c4fac
  creationTimestamp: 2027-01-02T03:17:51Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: frozen-packaged
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: frozen-packaged
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:17:51Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:greeting: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  greeting: hello
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: frozen-pulled-config
  namespace: shop
  uid: fcb04f49-5865-4389-8a63-acd4d2086ff6
  creationTimestamp: 2027-01-02T03:17:53Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: frozen-pulled
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: frozen-pulled
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:17:53Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:greeting: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  greeting: hello
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: frozen-settings
  namespace: shop
  uid: 71c81b47-ca92-4632-993d-889673c6784b
  creationTimestamp: 2027-01-02T03:17:38Z
  labels:
    kustomize.toolkit.fluxcd.io/name: frozen
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:17:38Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:name: {}}, f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
data:
  name: settings
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: plain-config
  namespace: shop
  uid: 80cbdb33-e151-4571-8ca7-7d63bfa728d2
  creationTimestamp: 2027-01-02T03:18:02Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: plain
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: plain
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:19:11Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:greeting: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  greeting: hello 2
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: post-render-failed-config
  namespace: shop
  uid: 7f615b0d-51f4-4b5b-a08e-87a76f805ac5
  creationTimestamp: 2027-01-02T03:18:02Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: post-render-failed
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: post-render-failed
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:18:02Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:greeting: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  greeting: hello
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: post-rendered-config
  namespace: shop
  uid: 31e24cd1-e59a-456a-8fe3-e3e70e838d03
  creationTimestamp: 2027-01-02T03:18:02Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: post-rendered
    helm.toolkit.fluxcd.io/namespace: shop
    team: shop
  annotations:
    meta.helm.sh/release-name: post-rendered
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:18:02Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:greeting: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}, f:team: {}}}}}
data:
  greeting: hello
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: promo
  namespace: shop
  uid: 2ab09ea2-e5a5-42fd-9fa4-5eddcce59837
  creationTimestamp: 2027-01-02T03:17:36Z
  labels:
    kustomize.toolkit.fluxcd.io/name: apps
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:17:36Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:name: {}}, f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
data:
  name: promo
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: rolled-back-config
  namespace: shop
  uid: 52cdf02f-fac5-4595-9a9c-58ccd52d0e75
  creationTimestamp: 2027-01-02T03:18:00Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: rolled-back
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: rolled-back
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:18:00Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:greeting: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  greeting: hello
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: shop
  uid: 07f20fc8-1f17-4057-b2f9-8c4923971aae
  creationTimestamp: 2027-01-02T03:17:34Z
  labels:
    kustomize.toolkit.fluxcd.io/name: generated
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:17:34Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:name: {}}, f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
data:
  name: settings
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: suspended-config
  namespace: shop
  uid: 2f1df4ad-fb9a-402e-9981-5ae7365961dc
  creationTimestamp: 2027-01-02T03:18:01Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: suspended
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: suspended
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:18:01Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:greeting: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  greeting: hello 1
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: tested-config
  namespace: shop
  uid: 16d0e569-279a-4da2-9c46-d57c88fdb884
  creationTimestamp: 2027-01-02T03:18:02Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: tested
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: tested
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:18:02Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:greeting: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  greeting: hello
---
apiVersion: v1
kind: Secret
metadata:
  name: cart
  namespace: shop
  uid: ee5ce72d-24a7-4ace-a3ed-04142fe57c71
  creationTimestamp: 2027-01-02T03:17:36Z
  labels:
    kustomize.toolkit.fluxcd.io/name: apps
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:17:36Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:password: {}}, f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
data:
  password: Y29ycmVjdC1ob3JzZS1iYXR0ZXJ5
type: Opaque
---
apiVersion: v1
kind: Secret
metadata:
  name: failed-login
  namespace: shop
  uid: af2082ec-13e5-4841-a16d-3e13bf461fc9
  creationTimestamp: 2027-01-02T03:17:55Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: failed
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: failed
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:17:55Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:password: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  password: bm9uZQ==
type: Opaque
---
apiVersion: v1
kind: Secret
metadata:
  name: filtered-login
  namespace: shop
  uid: 523629d2-40c8-4d02-b39f-53d442ab61a7
  creationTimestamp: 2027-01-02T03:17:56Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: filtered
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: filtered
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:17:56Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:password: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  password: bm9uZQ==
type: Opaque
---
apiVersion: v1
kind: Secret
metadata:
  name: from-git-login
  namespace: shop
  uid: 74d1e7d6-812c-4cfb-adee-7fd4de35f9ab
  creationTimestamp: 2027-01-02T03:18:20Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: from-git
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: from-git
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:18:20Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:password: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  password: bm9uZQ==
type: Opaque
---
apiVersion: v1
kind: Secret
metadata:
  name: from-oci-login
  namespace: shop
  uid: e7dcfaec-e64b-48e3-b3d1-1a76fa8960b3
  creationTimestamp: 2027-01-02T03:17:52Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: from-oci
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: from-oci
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:17:52Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:password: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  password: bm9uZQ==
type: Opaque
---
apiVersion: v1
kind: Secret
metadata:
  name: frozen-packaged-login
  namespace: shop
  uid: 2328fb4b-5035-4d2a-9a5d-922b6fcc5d6a
  creationTimestamp: 2027-01-02T03:17:51Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: frozen-packaged
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: frozen-packaged
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:17:51Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:password: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  password: bm9uZQ==
type: Opaque
---
apiVersion: v1
kind: Secret
metadata:
  name: frozen-pulled-login
  namespace: shop
  uid: 81d88bba-a456-4995-9364-fcdec281b3ee
  creationTimestamp: 2027-01-02T03:17:52Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: frozen-pulled
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: frozen-pulled
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:17:52Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:password: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  password: bm9uZQ==
type: Opaque
---
apiVersion: v1
kind: Secret
metadata:
  name: plain-login
  namespace: shop
  uid: ab6e9c7c-3089-49e4-962d-d92ba4011d65
  creationTimestamp: 2027-01-02T03:18:02Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: plain
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: plain
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:18:02Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:password: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  password: Y29ycmVjdC1ob3JzZS1iYXR0ZXJ5
type: Opaque
---
apiVersion: v1
kind: Secret
metadata:
  name: post-render-failed-login
  namespace: shop
  uid: bdc7a923-ca8d-409a-b891-2d5a00cb45b7
  creationTimestamp: 2027-01-02T03:18:01Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: post-render-failed
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: post-render-failed
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:18:01Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:password: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  password: bm9uZQ==
type: Opaque
---
apiVersion: v1
kind: Secret
metadata:
  name: post-rendered-login
  namespace: shop
  uid: ee650b60-9aee-41f8-8f53-83dd7df070e2
  creationTimestamp: 2027-01-02T03:18:02Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: post-rendered
    helm.toolkit.fluxcd.io/namespace: shop
    team: shop
  annotations:
    meta.helm.sh/release-name: post-rendered
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:18:02Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:password: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}, f:team: {}}}}}
data:
  password: bm9uZQ==
type: Opaque
---
apiVersion: v1
kind: Secret
metadata:
  name: rolled-back-login
  namespace: shop
  uid: 4ebc20c1-1113-4196-8f99-63c326e992fc
  creationTimestamp: 2027-01-02T03:18:00Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: rolled-back
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: rolled-back
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:18:00Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:password: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  password: bm9uZQ==
type: Opaque
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.failed.v1
  namespace: shop
  uid: 8aea8a6b-ddb9-4b24-9592-b523e027b0b8
  creationTimestamp: 2027-01-02T03:17:54Z
  labels:
    modifiedAt: "1798859883"
    name: failed
    owner: helm
    status: failed
    version: "1"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-02T03:18:03Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLytSWVhYT2l5dGIrSzFTL0YvdEdFOFNRakZUTmhUZ2pZb3laUkNQQ2RtcXFHMXBBbTI0S0dyK201cisvMVkwU2twM3NUSExxN0gxeHJKbUtOTDArbnZXc3RWemRQd0dGQ1FZR1dNS1k0QUEwUUV5WERCZy93VExPY3Y0andDbGhleHdBQTJpcWR0VlVXMDFWbTZwdG8zVmw2T3JaeGFjTFhkZGIyb1VIR29EQWR3b0VPUGV6T09VeG84QUE5NWhnbUdObGNmUmxBWlR5aTNIOHE2UXM1ODJZNWh3U1VpMWltSkc5RWhSWTRVeVJyM0NnWkRoblJlYmozRkQrSERKMG5rY3NQUzhGbWhGamE3R1JGN21oL05HWGkzOThCdzFRcmozRzRsY0QrQkhNdUloR2dqa01JSWZpK3pGaVc0eEFBMnh3bHBmK3Q4N1VNeFUwQUV6aldiVzQwWVFhd3Z3MU1HaEJTQU53bktRRWNwd0Q0ODlLVjdWNDdqTzZqTU96UFV5SWlKQTBDZHk1bWM2UzJkN1h5QWF0V0Jpc3ZsNURqUlRlRnhiZWFaM0NTd2lkT3YxdEwybVJ3T3F2M2ZsOWRCdXkwTGIwQ0RrUGwzWnZlSVgzM2VJaG1lV2Uwejk0RS8zV2RWckVIclE2STJlOFFZbVhlbnY3MnJQNnFqdGwxM2JQcEg0eUk0RkZDdS9BUXB2eUs3dW5PNjZ6YTNuem04SnJENGszdjA5UjRvZkx1UnIzd3MrZlFRTWtMT0N4eE5QcVhLbVMrdFpVVlEzNXp3Ty9HaS9nTGZNbHdaUy9nZG1kbTF0LzM5RnU3dElNT3ZyNk5qYS9lbk16UjIzQ1BVZFhQNGE5di9WNzlyWGZOb2w3a0xnUG5yTWpidnQrNDYvRWN6ZTByVllVV0dNMnRmcXg1K3dPVXJkWTc1bVJQK2orbG42N1o2cWUwOW9pcTY5NjAwcnZVMzlMbmJuckRBa2EzRnoyNHU1eHJTdXgzOGJkR0xmemNFU0dCRm16eU5jZWltblM1OTdFN0N3bkxlRkxYTXFZQjkrYXJXbzZWMGpUVmRjaGhUY2YxdndYLzlVUUNSM1RpdU9KeEQ4Zms5RmF4ay93eTRWOSs0bGNONFJPSy9LMGgwdDdFQkIzeFhhalZiZTQ2YktQNW9Hb3lyY3lJT21ycmhadTZ0ay9TVHJ4eDVpUE5rakxaY1JjUnk5USt6NEtMTEpCOUJSNWszbk9qby9vbUkwMHVmZlNIcGdidjMzSG9hTWZBcXVmbzk1dWk5cGpkVFNmYmIzMk1QS3NoM29teGE0enpwRG1KVk9MY0RpL3U3Uy9kRi9PaE1GNDZ6azF4Z2RENHJmdkk1L2UzeUZ0bDdydDlhWDlWU2RCTXR0WGU2enhCdEg3Q0RvNjhlblRiQmxOekVMZ2ZDTmpHTkk2MmF1c1dpWG1VdDZMMEdCRy9MMWV5Z3hhbmYrZzRuUHNaNWkvbzhNOWFMT1ZuOHcrV09HN2phZVJ3ZzdUUjdtQkdmbnRjUnUxaCt2SEdGVVl0KzU4ZkFpMHp0N3JtWjlzeTliRzFxeHc5eUptOXZVSE1YT2M4L3c5a0szTytrTnc1Mk9PTkU0a3JWYS9RRWxIZFVXajF2U3E4S0UxeTlGRVA4QmVSOUo1RzV1cU54K3JQZnFZaG40eUV5bStEL3JtQmxsa2hhY3NuQ1l6elp2TFp2WmlRM2xNTy9PQW5FN20zVlVOS0VWT240b21FMWl6US9DbGFoWjhORkd2L3l0eGNIWWIxN2w3WjNuZkU3OTlWeS9odllpTE94K3FEMVluaDg1WXY0M05XMi91RVYvNjhXSUo4c28vUy9wdy9kZUdLZTFjM2t3dXRxTlY5M2RTNm5zRGJDQXB4TXp3RTRRWnhqeW1JVEJBaEFsaG9BRkU4NnhOSUNuTTh5M0x4QXhHR2NWaUFzbjlDQ2Z3TklPVVQ0OVdWVldhZkdxMUFaWXhFU1pMbVRmVEhwU2ppM0R4NkEvSzJCcFQ4U3FCTkY3aW5BTUROSnZOQmYwL1pTTG5NMFBaWW5UK1ltOVkwTWRCeWxBMnJRVVZkV01zcUtLYzhCa0tTanFGZC9mNTg0S3VZeG9ZeWtUS0wraHBYSlBiQ1VTWTVQS3Jva1NZSkdlY01iS08rZG1TRkRzL09Jdlp1YWpZMDBqNTVzWThoY0oxTVZTS3ZYWFpKbUZoVEJkMFFmOFdaMjNLK3h1Y0o2WU5SUko5QXRtVHdqY3cvVGR4bGdqZUJQcHN2SHNLRnFacGZpNFFsN2krVkh2L1RXQXdUUmMwVDdFdjdlV1lZSit6N0dnOGdkeVBSblYzRklIaXFiQ2luUENmcE9wZ3hJYzgxZkNpRGtXcG5CQWZuMUVPWTRxelI3R21FaWN3TEVOdXlOcC9WUGhYU0F0NmJCUlBEaDdISFhuQzFoZzBnQ0FDR09BYkMyUWI0VkY1empsLzVaZXNWdGJQazdpazlCc0xubkVKS1dVY2lpUGZFMEx6U0U2QWhpTDAvK09jUy9nMTFwOEZ1d3EwY0s0ZTZWTEpVVm9ScDA0T00vNk5rZGpmRzhvWWIzQUdHZ0J2TU9VaTZrRElnKy9IazNKV1VORXIwd2ptZ2dud3F6WTVWTTBFQnYrN3JBajBIeWFsRkg2WkUxa0tIMmRGL3JwVnJBd1plbzJWK3BubUZWS1FhQ2kxSGpoazZKM1UxQzlGR3ZLaFNNTU1CdmdmNTB2NFUrTUxRWC9ObHN0Um5NVGNVTlFYK3VKdk56aUp0SndtWG1seHBlM3l4VzlRWGcrYVlLOFd0dWVaSUhYaDRBZmtMMTVwWFoxcG45cGF1M1BaMHNYSTVMTWtKZmkxL1o4TXRYM1c2bHhjWHVoWHF0eC95ck4rZGVVVVlDSC9JeFhleC9LV0NDQzhaQm1XR0p0K2htVXlnTzl5S2p4ZE5MVWFvS0lIR0VEd0k2K2lVckwva1dBZU1aR3FlUTdCci84UEFBRC8veFNoeTlmeUV3QUE=
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.filtered.v1
  namespace: shop
  uid: fa3fbc19-fab3-4718-926d-4e262c3c0ab1
  creationTimestamp: 2027-01-02T03:17:56Z
  labels:
    modifiedAt: "1798859886"
    name: filtered
    owner: helm
    status: deployed
    version: "1"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-02T03:18:07Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLytSWTczT2F6dmIrVjVqOXZsV0xVQ1V3MHhkaUsyS01hYUlSNFd1bnN5d3JvTXN1QTR1L092M2Y3eXhFUS9KSm1oLzMzdW1MNjdRelF2YWNQYzk1bm5NOHU3OEFoUWtHQmxqRmhPTU1CNkFCWXJwaXdQZ0ZWbkdXODU4QlRnazc0QUFZUUpFVnJTbTNtN0l5azFXanJSa2RwYVZwaW5haGE3cnVnUVlnOEowR0FjNVJGcWM4WmhRWXdLWTVoNFJJaUNVcHdSeURCc2c1NUVVT0RIRDIrcnNCVUFRekxpSk1NSWNCNUZCOHY4ZXh3ejVvZ0MzTzhzcG51eVczWk5BQU1JM241NWRiUmJnaERHMkFRUXRDR29EakpDV1E0eHdZLzMvMmRYNzVDVEc2aXNQV0FTWkVSRjF1Q2R5Rm1jNlQrUUVwWk91dldSaXN2MTFDaFJUZVZ4YmVLSHJoSllUT25NR3VuN1JKWUEwMjd1STJ1ZzVaYUZ1ZHlIZnV1blovcE9GRHI3aEw1cm5uREk3ZXRIUHRPbTFpRDl2NjJKbHMvY1JMdllOOTZWa0QyWjJ4Uzd0dlVwVE1TV0NSd2p1eTBLWmNzL3NkeDNYMmJXOXhWWGpxaUhpTDI5UlBVTGhheUhFLy9QSUZORURDQWg2WGVOcTZKcGQwdEdleWJKVC9QUEM3OFF6ZUt0c0pwdndWek83QzNLR0RybHpkcEJsME9wdnIyUHptTGN6Y1Z3bjNuSTc4TWV5REhlcmJsMGcxaVhzc2NSODlaMDljOVhhTDF1SzVGOXBXT3dxc0NadFpnOWh6OXNmU3QzamZOeU0wN0wzSnY5MDNaYzlwNzN4cklIdXpzOS9IOFZZK2M5Y1pFWDk0MWUzSHZmdDN2Ukw3ZGR5THNacUhZeklpdmpXUGtISlh6SklCOTZhbXZwcTJSU3h4WldNZWtUVmYxM3l1ZmFVanV3NHB2TVdvRnIvNEw0ZSs4REU3Y3p3dDhTOG1aTHdwOHlmNDVXSi8rNUZkTDRST08vS1V1NjQ5RElpN1p2dnh1bGRjOWRoSGRSQXh0bmxOQWNsQWRwVndXMWYvTk5Iamp6RWZiWDBsTHpQbU9wM0NWMitqd0NKYm41NHliekxQMmZNeG5iQ3hVcTd0MmtOemk5UWJEcDNPTWJBR3VkL2Y3M3gxSW84WDg1Mm5qaUxQdXFzcktYYWRTZVlyWGpLekNJZUxtNjc5dGZlOEVvYVRuZWZVR0IrT0NGSnZJMFJ2YjN4bG43cnFwbXQvNjVBZ21SL09hNnpKMXFlM0VYUTZCTkhIYWhsUHpVTGdmRVV4ekZmMDdFVldyUXB6WmU5Ri9uQk8wS0ZUMlF6YityOVI4VGxHR2VidjZIQjN5bnlOa3ZrSEszeS85UlJTMkdINllEYzBJNlJPVkY4ZGJSNXlkTWE0Y3hlVFk2RG9CNjl2WHRpV3JVeXNlZUVlUk03c3l3OWk1ampuK1hzZ1cvcm1RM0FYRSs0cm5KUzBXb1BDVDNUWkZZMWE2WndMSDFyejNKOTJqckN2bDNSZXg2YnNMU1p5bno3SUVDVnpJZkZETURDM3ZrWFdlTWJDV1RKWHZFWFp6SjV0S0EreU00KytvMmZlemJrQnBiNHpvS0xKQk5iOEdIdzlOd3MrbnNxWC81VThPUHV0Njl5OHM3eHZDVkp2NmlWOEVIbHhGeVA1enRKejZFdzYxN0Y1N1MwOGdzbzRuaTFCZm83UEttTzQvR2ZETFBmcFhrMC83OGJyM2xzazlhTUJ0cEFVWW1iNEJjSU1ZeDdURUJnZ3dvUXcwQUNpZWRZbWtCVG0rWTVsWWk2aWpHSXhnZVFvd2drOHpTRFYwOE91c2x4dStYalhocGpVeEphVnphdXlCd21rOFFybkhCaWcyV3d1NmY5SlUxWmtDQnZTRHZ1Zm5tMEFTL293TFJuU3RyMmtvamlNSlpXa0V3aEQ4aE85OEc2K2ZGblNUVXdEUTVxVzlrdDZtc25LNVFUNm1PVGxWMG1LTUVsYW5ER3lpWGxyUllvOUNsb3greVRLMHBCTzgrZXJTL01VaXVEemlLVmk3V1BySm1GaFRKZDBTZitJdFRiTy9RSHJpVkpES2hrOUFlMlh4bGN3L2R0WUt4U3ZnbjB5eXowR0ROTTAveVJRVjlpK250ZitiWEF3VFpjMFR6RXE5OHd4d1lpejdENkFCSElVamVzaFNRTEpVM05KT21YaFpGZUhKRDdrc1k4WHZFalNPUkR4UVl4eUdGT2NQUmcycFRpQllaVjZveXo0QjVmUEFWdlMrLzd3Nkx4UlV6RVVCekhCQ1REQWR4YVU3WU5IMWZubTB3dS9ZTFZLZjZycGl0M3ZMSGhDSzZTVWNTaU9YNCs0emFOeThqTWs0Zjh2MVRFTWF2dy9TZms1M1NLK2VyNHJMNVd4SkdVNDV6RGozeG1KMGNHUUpuaUxzekx6ZUlzcEY2a0h3Z0g0Y1g5eXpRb3FXbmthd1Z6UUFYN1hwb1p6WkhuQ052aC9tNXd5QlI5bTU5NzZlWHBlSmFjMHdjRlB5UDk1djNCaHlGcEwxblM1MjlVdTJ1SzM4blNUOElmMXFpSjNOZlZDTGU4alR0UlBDNFF3RHFycmhnQUxGejlURVdkYzNoQUFINjlZaHB1Q2h5YktjRWtTK1BHY1hNb2g0S3lXRWZOZlVrdjlxUFdDV0h6UjltcmRlc1Q4ZDBvbVpUbHZ4dFUxUzZOOEtOSXdnd0grS3pvU01kVms1RU8wWWF2Vk9FNWlia2p5TS8zN3pXMjRSUHZuUGx4dFh2M3BEWTJpbmpsQllTMTM3NUdvWm5UMGxxNXJzaWJyeXVjM1NiVGJralZOVTFSVi9md2ZrT2lQMnVWWXV3SE9KQUVEQ0piS203S1VISDRtbUVkTVNEYlBJZmo5cndBQUFQLy9wakNKYnljVUFBQT0=
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.from-git.v1
  namespace: shop
  uid: 40ebc473-30d7-4628-9b1e-89ae4db543f3
  creationTimestamp: 2027-01-02T03:18:20Z
  labels:
    modifiedAt: "1798859911"
    name: from-git
    owner: helm
    status: deployed
    version: "1"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-02T03:18:31Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLytSWWIyL2lQaEwrS3BIdkxiVDVzMmxMcEgxQjJDV0VVcm90bEpBY3E1WGptQ1RnMkZIaThHKzEzLzNrcEtScGoyNjMvZW0wTHc1UkNWTFBlSjU1Wmg3Ry9na29UREF3d0RKalNUdU1PV2lCbUM0Wk1INkNaWnpsL0VlQVU4TDJPQUFHVUdYMXNpMHJiVm1keXBxaFhCbEs1MHhXT2xlNnJzc2REN1FBZ2U4MENIQ09zampsTWFQQUFEYk5PU1JFUWl4SkNlWVl0RURPSVM5eVlJRGE2NjhXUUJITXVJZ3d3UndHa0VQeCtSSEhGdnVnQlRZNHl5dWZ5cGw4Sm9NV2dHazhxeDl1Vk9HR01MUUdCaTBJYVFHT2s1UkFqbk5nL0x2MlZUODhSNHd1NC9Cc0R4TWlvaTYzQk83Y1RHZkpiSTlVc3ZGWExBeFdYNitoU2dydkN3dnYxRTdoSllST25mNjJseWdrc1BwcmQzNGYzWVlzdEMwOThwMkhDN3Mzdk1UN2J2R1F6SExQNlIrOGlYN3JPZ3F4QjBwbjVJdzNmdUtsM3Q2KzlxeSs3RTdadGQwektVcG1KTEJJNFIxWWFGTithZmQweDNWMmlqZS9LVHh0U0x6NWZlb25LRnpPNWJnWGZ2NE1XaUJoQVk5TFBDL291RFErWFhyZ1Yrc0UzaXJiQ2FiOERjenUzTnlpZlVlOXVVc3o2T2pyMjlqODZzM04zTmNJOXh4ZC9oajIvaGIxN0d1a21jUTlsTGdQbnJNanJuYS9RU3Z4dlJ2YWxoSUYxcGhOclg3c09idEQ2VnM4NzVrUkduVC95TC9kTTJYUFViYSsxWmU5YWUzM2VieVZ6OXgxaHNRZjNGejA0dTdqczI2Si9UYnV4bGpMd3hFWkV0K2FSVWg5S0taSm4zc1RzN09jS0NLV3VMSXhEOGlhclJvK1Y3NnF5NjVEQ204K2JNUXYvdVRRRno2bU5jZVRFdjk4VEVick1uK0NYeTcydDUvWmRVUG9LSkduUGx6WWc0QzRLN1licmJyRlRaZDl0QTRpeHRadlZVRFNsMTAxM0RTcmY1SjA0bzh4SDIxOE5TOHo1anA2NFd2M1VXQ1JqVStQbVRlWjUrejRpSTdaU0MzWFh0Z0RjNE8wT3c0ZC9SQlkvZHp2N2JhK05wWkg4OW5XMDRhUlp6MDBLeWwyblhIbXExNHl0UWlIODdzTCswdjNkQ1VNeGx2UGFUQStHQktrM1VlSTN0LzU2aTUxdGZXRi9WVW5RVExiMTJ1czhjYW45eEYwZElMbzgyb1pUY3hDNEh5allwaXZkckpYV2JVcXpKVzlGL21ER1VGN3ZiSVpLSjEvMFBFNVJobm03MUM0QjNXMlFzbnNneDIrMjNncUtld3dmYklibUJIU3hwcXZEZGRQT2FveGJ0MzUrQkNvbmIzWE02OXN5MWJIMXF4dzl5Sm45dlVITVhPYzgvdzlrSzNPK2tOdzUyUHVxNXlVdEZyOXdrODZzaXVFV3RYcnhvZldMUGNuK2dIMk9pV2R0N0VwZS9PeDNLTlBaWWlTbVNqeGZkQTNONzVGVm5qS3dta3lVNzE1S1dZbkJlV3A3TXlENzNReTc2NFdvTlIzK2xTSVRHRE5Ec0dYV2l6NGFDSmYvMC95NE93MnJuUDN6dmErSjBpN2E3YndYdVRGblEvbEI2dVRRMmVzMzhibXJUZjNDQ3JqT05tQ3ZJN1BLbU80L20vQkxQZTV1Smw4Mm81VzNUOHBxZTh0c0lHa0VEUERUeEJtR1BPWWhzQUFFU2FFZ1JZUTR0bVlRRktZNTF1V2libUlNb3JGQkpLakNDZndPSU5VMzU1MmxXV3hwWGhQWmRrbzMySm1Xc1pFYkZuWnZGbjJJSUUwWHVLY0F3TzAyKzBGL1pjMFlVV0dzQ0Z0c1g5K1VnQVc5R2xhTXFTTnNxQ2lPWXdGbGFRakNFUHlrMDdoM1gzK3ZLRHJtQWFHTkNudEYvUTRrNVhMQ2ZReHljdVBraFJoa3B4eHhzZzY1bWRMVXV4UWNCYXpjOUdXaG5TY1A5OWNtcWRRQko5SExCVnJuMXUzQ1F0anVxQUwrbHVzalhIdU4xaVBsQnBTeWVnUmFLODB2b0hwMzhaYW9YZ1Q3SXRaN2psZ21LYjV1VUJkWWZ0U3IvM2I0R0NhTG1pZVlsVHVtV09DRVdmWll3QUo1Q2dhTlVPU0JKS1g1cEowek1MUnJnbEp2TWh6SDY5NGthUTZFUEZDakhJWVU1dzlHYmFsT0lGaGxYcWpiUGdubDZlQUxlaWpQanc3YjlScjhvU3R4ZWxIa0FJTThJMEZwWDd3cURyZ25ML3lFOVpvOVpkRlhkSDdqUVV2ZUlXVU1nN0YrZXNadVhsVWpuNkdKUHovRmY3TEZEUXE0RVhTNjRTTEFKc1pyOXc4V2t0U2huTU9NLzZOa1JqdERXbU1OemdETFlBM21IS1JleURzd2ZmSG8ydFdVS0hsYVFSendRZjQxUmdiR2hJRGcvOXZia1FHUGt4TlpYeWFtYkl0L2drMzVVOXV6YzJRK2E5eDB6ell2RUtOTDBTbW9ZMUQ1citUb0pUbHZCMVhseHF0OGt1Umhoa004RjloVGNUVVlNMkhhTTJXeTFHY3hOeVE1Qk5xK2NlaVY2TDl2ZXBWbTFmLytnUG1tNWtURkRaeTk3SWdTbDg0K0FINXFRc245ZUpNMWE5a1dkVS9hV0o0T2w0dHZiWmVVODUwVGRIVnF3dmxTcXcvbHR1a1FBampvTHAvQ3JCdzhTTVZBT0x5eWdqNGVNa3lYTUpzb3d5WFJRRytseVBpOGRaSmFZR2FKR0FBd1ZKNUw1V1MvWThFODRpSmtzMXpDSDc5SndBQS8vK2pUemtIbFJNQUFBPT0=
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.from-oci.v1
  namespace: shop
  uid: 9ebbd62c-c746-4844-abd2-a4bc68e101b5
  creationTimestamp: 2027-01-02T03:17:51Z
  labels:
    modifiedAt: "1798859883"
    name: from-oci
    owner: helm
    status: deployed
    version: "1"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-02T03:18:03Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLytSWWIzT2F6QmIvS3N6ZWwxZFRoR0FlbU9rTHRSVXh4alRSaUhEdGRKWmxCWFRaWldEeFg2ZmYvYzR1MFpCYzJ6UjU1azVmUEU0N0krVDgrNTNmT2Nleit4MVFtR0pnZ1dYTzBpWkRDV2lBaEM0WnNMNkRaWklYL0Z1SU04TDJPQVFXMEZUdHFxbTJtcW8yVlhXcmRXVmRHaGRteXpRMHMzWHBnd1lnOEczeUlTNVFubVE4WVJSWXdLRUZoNFFvaUtVWndSeURCaWc0NUdVQkxIQXkrcU1CVUF4ekx1SkxNWWNoNUZCOGYwU3h4UUZvZ0EzT2k4cG02MEs5VVArOWhJYXV0WFVZNkZjbWFBQ1lKYk9UeEVZVE5nbERhMkRSa3BBRzREak5DT1M0QU5aL1RvWlBMejhnUnBkSmRMR0hLUkVRcEgvZ3pidlpMSjN0a1VZMndZcEY0ZXJ6TmRSSTZYOWkwWjFtbG41SzZOVHRiM3RwaTRSMmYrM043K1BiaUVXT2JjU0IrOUIyZXNNcnZPK1VEK21zOE4zK3daOFl0NTdiSXM2Z1pZN2M4U1pJL2N6Zk85ZSszVmU5S2J0MmVsMkswaGtKYlZMNkJ4WTVsRjg1UGNQMTNGM0xuOStVdmo0ay92dytDMUlVTGVkcTBvcytmZ1FOa0xLUUp4SlB5N3hTSlRXdHFhcGE4cDhQZmpUTzRLMVNuMkxLWDhIc3pidGJ0RGUxbTdzc2g2Nnh2azI2bi8xNXR3aDB3bjNYVU4rSHZiOUZQZWNhNlYzaUhTVHVnKy91aUtmZmI5QktQSGNpeDI3Rm9UMW1VN3VmK083dUlHMkw5NzF1akFhZDM3THY5THFxNzdhMmdkMVgvZW5KN3ZONEs1dUY1dzVKTUxocDk1TE80N3VPeEg2YmRCS3NGOUdJREVsZ3oyS2tQWlRUdE0vOVNkZGNUbG9pbHFUUzZSNlFQVnZWYks0Q3pWQTlsNVQrZkZpTFgveFhvMERZbUo0NG5rajg4ekVacldYK0JMOWMrSGVlNlhVaTZMWmlYM3RvTzRPUWVDdTJHNjA2NVUySHZiY09Zc2JXcjFWQTJsYzlMZHJVcTMrU21zbjdtSTgzZ1ZiSWpIbXVVUWI2ZlJ6YVpCUFFZK2E3ekhkM2ZFVEhiS1JKMmJZejZHNlFmc2VoYXh4Q3UxOEV2ZDAyME1mcWFEN2Irdm93OXUySGVpVWxuanZPQTgxUHB6YmhjSDdYZGo1MXpsZkNZTHoxM1Jyamd5RkIrbjJNNlAxZG9PMHlUMSszbmM4R0NkUFovaVJqanpjQnZZK2hheEJFbjFmTGFOSXRCYzVYS29ZRm1wbi9sRlc3d2x6cCszRXdtQkcwTnlxZFFjdjhHeDFmWUpSai9vWUo5NkROVmlpZHZiUERkeHRmSTZVVFpVOTZnMjZNOUxFZTZNUDFVNDVPR0xmZWZId0lOWFB2OTdwL09iYWpqZTFaNmUxRnpwenJkMkxtdU9ERld5RGI1dnBkY09kakhtaWNTRnJ0Zmhta3B1cUpRYTBacDhhSDlxd0lKc1lCOWt4SjUyM1NWZjM1V08zUnB6SkU2VXlVK0Q3c2R6ZUJUVlo0eXFKcE90UDh1UnhtWndmS1U5bDFENEZyNXY3ZGFRQmxnZHVuWXNpRTl1d1Fmam9OQ3o2YXFOZi9senk0dTQzbjNyMnh2ZThKMHUvcUxid1hlZkhtUS9YQk5ndm9qbzNicEh2cnozMkNaQnhuVzVDZjRyTmxETmYvT3pDbG4vYk41SEk3V25WK3A2UytOc0FHa2xMc0ROOUJsR1BNRXhvQkM4U1lFQVlhUUF6UDR6b0NHaUNEUmJGbHVkaVJLS05ZYkNBRmluRUtqenRJOWZUa1ZWV2x5K2RlRzJDWkVPR3kwbm0xN0VFS2FiTEVCUWNXYURhYkMvb3ZaY0xLSEdGTDJlTGd3OWtCc0tCUDI1S2xiRm9MS3ByRFdsQkZPWUt3bENBMVMvL3U0OGNGWFNjMHRKU0oxRi9RNDRJbXhRa01NQ25rVjBXSk1Va3ZPR05rbmZDTEpTbDNLTHhJMkFmUmxwWnlYRVZmRlMweUtJSXZZcFlKMmVmYVRjS2loQzdvZ3Y0U2EyMmQrd1hXSTZXV0loazlBdTFKNVJ1WS9XbXNGWXBYd2I3WTVaNERobGxXZkJDb0syeWZUckovR2h6TXNnVXRNb3lrendJVGpEakxId05JSVVmeHFCNlNJcEM4VkZlVVl4YU9lblZJNGtPZTIvaUpGVVU1QlNJK2lGRU9FNHJ6SjhXbWtxUXdxbEp2eVlaL01ua08ySUkrem9kbjU0MlRUSkd5dFRnS0NWS0FCYjZ3VU00UEhsZW5uUTgvK1FtcnRmckxvcTdvL2NMQ0Y3eENTaG1INGpEMmpOd2lscXVmcFFqN2Y0Ui9tWUphQmJ4SStpbmhJc0I2eGlzemo5cUtrdU9DdzV4L1lTUkJlMHNaNHczT1FRUGdEYVpjNUI0SWZmRDE4UmlibDFUTThpeUdoZUFEL0tpdERiVVJBOE4vTmpjaUErK21wbEkrejR4c2k3L0RqZnpKUFhFelpNSFB1S2tmYkg1Q1RTQ0dURzAyRGxud1JvSXlWdkJtVXQxd05PUkRtVVU1RFBFZllVM0VWR010Z0dqTmxzdFJraWJjVXRRejAvSzNoNTVFKyt1cFZ6bXYvdlFiek5jekp5aXM1ZTVsUVVoYk9Qd0crYm5MSitQcW9uMTUyYjdVTmFNbGxxZmpQZE41K2I4c1ZiOHd6TGFoYWxkUy9GaHRreEloak1QcUxpckV3c0szVE1TZnlCc2pFT0FseTdGRTJVUTVsalVCdnNvTjhYanAxR3FBRTBmQUFvSWtlUzJWa2YyM0ZQT1lpWW90Q2doKy9EY0FBUC8vQ3dId1A1OFRBQUE9
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.frozen-packaged.v1
  namespace: shop
  uid: 926bff62-ce10-44b6-98d5-37ab3b7368ea
  creationTimestamp: 2027-01-02T03:17:50Z
  labels:
    modifiedAt: "1798859885"
    name: frozen-packaged
    owner: helm
    status: deployed
    version: "1"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-02T03:18:05Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLyt4WWIyK2l6aGIrS21UdVczVVJpcTBrKzBMY0ZiSFdydFdLY04xc2htRUVkSmdoTVBodnM5LzlacUJhMnJYYlAvZmVaRi84R3Bzb21YUG1QT2Q1enVITS9BUVV4aGpvWUpteUE2YjFCS0kxRExBUGFpQ2lTd2IwbjJBWnBSbi80ZU9Fc0QzMmdRNFVXYm1zeTgyNnJFeGxWVzllNmhjWGpjdVdkdFZVVzZyaWdob2c4SjBHUHM1UUdpVThZaFRvd0tJWmg0UklpTVVKd1J5REdzZzQ1SGtHZEhEeStxc0dVQWhUTGlLTU1ZYys1RkI4ZjRDenhSNm9nUTFPczlKbnN5RTNaRkFETUlsbXA0Y2JSYmdoREsyQlRuTkNhb0RqT0NHUTR3em8vejc1T2ozOGhCaGRSa0ZqRDJNaW9pNjJCTTdjU0dieGJJOFVzdkZXTFBCWFg2K2hRbkwzQ3d2R1NqdDNZMEtuZG0vYmpadkVOM3RyWjM0WDNnWXNzRXd0OU96N2x0VWRYT0o5SjcrUFo1bHI5dzd1Ukx0MTdDYXgrczMyMEI1dHZOaE4zTDExN1pvOTJabXlhNnRyVUJUUGlHK1MzRDJ3d0tMODB1cHF0bVB2bXU3OEpuZlZBWEhuZDRrWG8yQTVsNk51OFBrenFJR1krVHdxOFB4R2g5SjJ3YS9hR2J4bHRtTk0rU3VZbmJteFJmdTJjak5PVW1ocjY5dkkrT3JPamN4VENYZHRUZjRZOXQ0V2RhMXJwQnJFT1JTNEQ2NjlJNDU2dDBFcjhic1RXR1l6OU0wUm01cTl5TFYzaDhLM2VONDFRdFR2dk1tLzFUVmsxMjV1UGJNbnU5T1QzNmZ4bGo0enh4NFFyMy9UNmthZGgyZWRBdnR0MUltd21nVkRNaUNlT1F1UmNwOVA0eDUzSjBaN09XbUtXS0xTeGpnZ2M3YXErRng1aWlZN05zbmQrYUFTdi9pWEEwLzRtSjQ0bmhUNDV5TXlYQmY1RS94eXNiLzF4SzRUUUxzWnVzcDl5K3I3eEZteDNYRFZ5Vzg2N0tNNkNCbGJ2NmFBdUNjN1NyQ3BxbjhTdDZPUE1SOXVQQ1VyTXViWVd1NnBkNkZ2a28xSGo1azNtR3Z2K0pDTzJGQXAxcmFzdnJGQjZwaERXenY0WmkvenVydXRwNDdrNFh5MmRkVkI2SnIzVlNWRmpqMUtQY1dOcHliaGNENXVXVjg2NTVYUUgyMWR1OEo0ZjBDUWVoY2llamYybEYzaXFPdVc5VlVqZmp6Ym45YVlvNDFINzBKb2F3VFJwMm9aVG94YzRIeEZNY3hUMnVtTHJKb2w1dExlRGIzK2pLQzlWdHIwbSszL291SXpqRkxNMzlIaDdwWFpDc1d6RDFiNGJ1TXFKTGVDNU5HdWI0UklIYW1lT2xnLzV1aUVjZXZNUndkZmFlL2RybkZsbVpZeU1tZTVzeGM1czY0L2lKbmpqR2Z2Z1d5MjF4K0NPeDl4VCtHa29OWHM1VjdjbGgzUnFCWHRWUGpRbkdYZVJEdkFicnVnOHpZeVpIYytrcnYwVVlZb25nbUo3LzJlc2ZGTXNzSlRGa3pqbWVMT2kyWjJ0cUU4eXM0NGVIWTdkY2VuQnBSNGRvK0tKdU9iczRQLzVkUXMrSEFpWC85ZjhtRHZObzQ5Zm1kNTN4R2tqcXNsdkJkNWNlWUQrZDVzWjlBZWFiZVJjZXZPWFlLS09NNldJRC9GWnhZeFhQL2VNSXQ5V2plVGkrMXcxWG1McEw3WHdBYVNYTXdNUDBHUVlzd2pHZ0FkaEpnUUJtcEFOTS9LQkpMQUxOdXlWTXhGbEZFc0pwQU1oVGlHeHhtay9QVzRxeXlMTGNWbktzdDY4UkV6MHpJaVlzdlM1bFhaZ3hqU2FJa3pEblJRcjljWDlGL1NoT1Vwd3JxMHhkNm5zdzFnUVIrbkpWM2FOQmRVRkllK29KSjBCS0ZMWHR6TzNmSG56d3U2anFpdlM1UENma0dQTTFteG5FQVBrNno0S2traEpuR0RNMGJXRVc4c1NiNURmaU5pbjBSWjZ0S3pNZlJWaXl5QkFrTVdza1NzUGV1a1RsZ1EwUVZkMEQ4aXJ3eDNmMEIrSkZpWENuNlBzTHVGOFExTS9pN2tKYVpYb1QrYjg1N0NoMG1TZlJJNUtKRitPYTM5dTZEQ0pGblFMTUdvaUNEREJDUE8wb2R3WXNoUk9Ld0dLQWxjTDNpUnBHTnFqdVpWbk9LUFBIWDFaMmVTZEFwTC9DRkdPWXdvVGgvdDYxSVV3NkNrUlM4YXhhUG5QNkJkMElmMjh1UzQ4bnhwRnJPMU9FTUorb0FPdmpHLzZFSThMSTlKbjE1NEVWWWF4dk5pS0lYd2pmblBGQUFwWlJ5S1U5d1RHV1JoTVVEcWt2RC9GeWlsU0VoRks4OElPWkVod3EyeVVYcDdzSmFrRkdjY3B2d2JJeEhhNjlJSWIzQUthZ0J2TU9XQ0VDRHN3ZmVINDNDYVUvRitTRUtZQ1pMQXI4b284bnUvZ3Y0L2hEM054NGY1S28zUDAxVVUwUCtBc09JVmZ5SnN3THlYQ0tzZXBGN2d5eE90cXRKdkI4eDdKMnNKeTNnOUtpOVJhc1dQUEFsUzZPTy9nRW9SWVlWS0Q2STFXeTZIVVJ4eFhaTFB0TjQzdDg0Qys1dDZaeGxEdWVJTnFxaW1VL0JhU2VoenNSUytzUDhEOG5PVG1OWnVYRjRvelN1bEtWK0pDZTU0djNWKy9aVXVhNDBMdVhXbGF2S2xKdFlmcFRqSkVjTFlMeS9CZkN4Yy9FZ0VnS2k0dHdJZVhySVVGekRyS01XRlVzRDNZazQ5WG4wMWErQkVHZENCNEt5NEhFdkkva2VNZWNpRWpyTU1nbC8vQ1FBQS8vOVF6czUwSVJRQUFBPT0=
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.frozen-pulled.v1
  namespace: shop
  uid: c2868445-2a25-43dc-8478-91d38aaf0549
  creationTimestamp: 2027-01-02T03:17:51Z
  labels:
    modifiedAt: "1798859886"
    name: frozen-pulled
    owner: helm
    status: deployed
    version: "1"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-02T03:18:06Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLyt4WWJYUGF1aEwrS3g3ZHI1QVl1NFRnbVg3QXRCZ1RRcHBBTVBhbDA1RmxZUnRreVdQTHZIWDYzKzlJRHNUa0pNM0xtVHVuSHc3VHpvQ3p1OXBubjlYamxYNENDaE1NRExESTJCN1RlbG9RZ2dOUUF6RmRNR0Q4QklzNHkvbVBBS2VFN1hBQURLQ3BXcXV1TnVxcU5sRjFvOUV5UHJYTzFIYXJkYWwvYW5pZ0JnaDhuMzJBYzVURktZOFpCUWF3YWM0aElRcGlTVW93eDZBR2NnNTVrUU1ESElQK3FnRVV3WXlML0JMTVlRQTVGTjhmb0d5d0QycGdqYk84ak5rNFU4OVVVQU13amFmSGgydE5oQ0VNcllCQkMwSnFnT01rSlpEakhCai9QY1k2UGp4SGpDN2k4R3dIRXlLeWxrc0NkMmFtMDJTNlF4cForMHNXQnN1dlYxQWpoZmVGaGJkYXUvQVNRaWRPYjlOTkdpU3dlaXQzZGhmZGhDeTByV2JrTy9jWGRuZlF3cnRPY1o5TWM4L3A3YjF4ODhaMUdzVHVOOXBEWjdUMkV5LzFkdmFWWi9WVWQ4S3U3SzVKVVRJbGdVVUtiODlDbS9LVzNXMDZyck50ZUxQcnd0TUh4SnZkcFg2Q3dzVk1qYnZoNTgrZ0JoSVc4RmppYWJSYnFtU2pNVkZWUS83endLL2FNM2pMYWllWThsY3d1ek56ZzNadDdmbzJ6YURUWE4zRTVsZHZadWErVHJqbk5OV1BZZTl0VU5lK1FycEozTDNFdmZlY0xYSDF1elZhaXQrZDBMWWFVV0NOMk1UcXhaNnozY3ZZNG5uWGpGQy84NmI0ZHRkVVBhZXg4YTJlNmsyT2NVL3pMV1BtcmpNZ2Z2LzZvaHQzSHA1MUpQYWJ1Qk5qUFErSFpFQjhheG9oN2I2WUpEM3VqYzMyWXR3UXVjU2xqN2xIMW5SWmlibjB0YWJxT3FUd1pvTksvdUsvR3ZvaXh1VEk4VmppbjQzSWNDWHJKL2psWW4zN3hLOFRRcWNSZWRyOWhkMFBpTHRrMitHeVUxeDMyRWY3SUdKczlWb0hKRDNWMWNKMXRmdkhTVHYrR1BQUjJ0ZHlXVEhYYVJhK2ZoY0ZGbG43OUZCNWszbk9sZy9waUEwMWFYdGg5ODAxMG04NWRKcjd3T3JsZm5lNzhmV1JPcHhOTjU0K2lEenJ2dHBKc2V1TU1sL3prb2xGT0p6ZFh0aGZPczkzUW4rMDhad0s0LzBCUWZwZGhPamRyYTl0VTFkZlhkaGZteVJJcHJ1ampUVmErL1F1Z2s2VElIcmFMY094V1FpY3IzUU04N1YyOWlLclZvbTU5UGNpdno4bGFOY3NmZnFOOXQvWThUbEdHZWJ2VUxoN2JicEV5ZlNETzN5NzlqUlMyR0g2Nk5jM0k2U1BkRjhmckI1cmRNUzRjV2VqZmFDMWQxN1h2TFF0V3h0WjA4TGRpWnJaVngvRXpISE84L2RBdHRxckQ4R2RqYml2Y1NKcHRYcUZuN1JWVndpMTFqeHVmR2hOYzMvYzNNTnVXOUo1RTV1cU54dXBYZnJZaGlpWmloYmZCVDF6N1Z0a2lTY3NuQ1JUelp0Sk1YdFdVQjdienR6N1RqdnpibzhDbFBwT2p3cVJDYXpwUHZoeUZBcytIS3RYLzVjNk9OdTE2OXkrYzN2ZkVhVGZWcmZ3VHRURm5RM1VlNnVkUTJmVXZJbk5HMi9tRVNUemVIWUw4bU4rbHN6aDZxK0NLZGU1dUI1LzJneVhuYmUwMVBjYVdFTlNpSm5oSndnempIbE1RMkNBQ0JQQ1FBMEk4YXhNSUNuTTh3M0x4RmhFR2NWaUFzbFJoQk40bUVIS1g0K3JxcXBjOG5UVkdsakVSQ3haK3J6YTlpQ0JORjdnbkFNRDFPdjFPZjJQTW1aRmhyQ2hiTEIvL3F3QXpPbmp0R1FvNjhhY2lzMWh6S21pSEVBWWlwKzBDKy8yOCtjNVhjVTBNSlN4OUovVHcwd216UW4wTWNubFYwV0pNRW5PT0dOa0ZmT3pCU20yS0RpTDJibllsb1p5TW9LK2FwK25VQ0RJSTVZSzIyZEMxQWtMWXpxbmMvcGIxSlhCN2plb0QrUWFpdVQyQUxrcm5hOWgrdWVnTHZHOEN2dkpmSGNLSGFacGZpN3dseWkvSEczL0hKZ3dUZWMwVHpHU3ErZVlZTVJaOXBCS0FqbUtodFhrRklIcDJSaUtjaWpLd2JtS1VIeklhYURmaFZLVVkwcmlneGpsTUtZNGUvU3VLM0VDdzVJT1F3ckRZOXdYY2M3cGc1aWNIRTVPRGZPRXJjUjVTVkFHRFBDTkJWSnhlRlFlaWM1ZmVPbFZ4T0ZwODVma2YyUEJFOVlocFl4RGNXSTdvVDZQNUxCb0tDTCtQOXdkc2hpVi9uaEN4SkVFa1dxVmhUTFdnN2VpWkRqbk1PUGZHSW5SemxCR2VJMHpVQU40alNrWFZBRGhENzQvbkhxemdvcjNRQnJCWE5BRGZsVkdqcWZLQklOL3FYcXN4WWVaS3AyZkowcHVtcjlObFh5Rkg2a2FNUDhscXFvSHBSZVk4b1VzVlhSMXdQeDM4cFd5bk5majhwS2tKbjhVYVpqQkFQL0RKSXJzS2lUNkVLM1lZakdNazVnYml2cU15TDVaSmlYdU4raGttVUg1OXpkMFE3V1FndEZLS1o4MmlZeUZneCtRLy9VNjY5SlExYlBXcGE1cFdrdHJpOW5zY0hQMW92M0ZXYXVscTVlNitra1Q5b2NXSEJjSVlSeVUxMXNCRmlGK3BBSkFMRytrZ0k4WExNTVNaaDFsV1BZSStDNG4wTU9sVnFNR2puUUJBd2krNUxWWFNuWS9Fc3dqSmpvNHp5SDQ5YjhBQUFELy95S2J4V0wzRXdBQQ==
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.plain.v1
  namespace: shop
  uid: 5f34f6b5-018e-4929-b90c-db169f13c8c0
  creationTimestamp: 2027-01-02T03:18:01Z
  labels:
    modifiedAt: "1798859894"
    name: plain
    owner: helm
    status: superseded
    version: "1"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-02T03:19:19Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLytSWVcyL2JPaEwrS3dMMzFVNTFxWk5Ld0htdzNWcVc0emhON0ZpWFRWRlFGQzNKcGtSQnBId3IrdDhYcEdKSFRwT215V0xQZVZnakFTeUI4M0crK1diR1EvNEFPY3d3c0VCQllKcURGa2p6QlFYV0Q3QklTOGEvUjdnZ2RJY2pZQUZkMVMvYXF0Wlc5WmxxV05xRjFUSE9ETk0wZFZNM1B3YWdCUWg4bzBHRUdTclRncWMwQnhad2NzWWhJUXFpV1VFd3g2QUZHSWU4WXNBQ3JDcHd5WENFSS9DekJWQUNTeTU4ekRDSEVlUlFmSCtnc2NFaGFJRTFMbG1OcXAycFp5cG9BVmlrOCtQTHRTNWdDRVVyWU9VVklTM0FjVllReURFRDFyK1BXTWVYSHhETkYybDh0b01aRVg3TExZSHY5WXA1TnQ4aG5hekRKWTJqNVpkTHFKTXErRXpqRzkyc2dvemtNM2V3NldjYWllekJ5dmR1ayt1WXhvN2RTVUwzN3R6cGp5N3dybHZkWlhNV3VJTjlNTzFjKzY1R25LRm1qdDNKT3N5Q0l0ZzVsNEU5VVAwWnZYVDZ2UnhsY3hMWnBBcjJOSFp5ZnVIME82N3ZiclhBdTZvQ1kwUUM3N1lJTXhRdlBEWHR4My85QlZvZ294RlBKUi9OdkZDbElOcE1WUzM1RjRDZnJXZjQxaXBtT09ldmNQYTkzZ2J0VFAzcXBpaWgyMWxkcDcwdmdkZGpvVUY0NEhiVTkzRWZiRkRmdVVSR2ovaDd5WHNmdUZ2aUc3ZHJ0QlRQM2RpeHRTU3lKM1JtRDlMQTNlNGx0bmpmN3lWbzJQMGpmS2ZmVXdOWDI0VDJRQTFtUjl4VGYydE01cnNqRWc2dnp2dHA5K0ZkVjNLL1Ryc3BObGc4SmlNUzJ2TUU2WGZWTEJ2d1lOb3pGMU5OK0pMV05yMDlzdWZMQnVZeTFEdXE3NUlxOEVZTi84Vy9Hb2NDWTNiVWVDcjVleE15WHNuNENYMjUyTjg1c2V2RzBOV1NRTDg3ZDRZUjhaZDBPMTUycTZzdWZXOGVKSlN1WHN1QWJLRDZlcnh1WnY4ME05UDNLWitzUTUzSmlQbHVwd3FOMnlTeXlUck1ENUh2MGNEZDhuRStvV05kcmoxM2hyMDFNbTQ0ZER2N3lCNndzTC9kaE1aRUhYdnpUV0NNa3NDK2EyWlM2cnVUTXRTRGJHWVREcjJiYytkejkvbE1HRTQyZ2R0UWZEZ2l5TGhOVUg1N0UrcmJ3amRXNTg2WERvbXkrZTY0eHA2c3cvdzJnVzZIb1B3MFc4YlRYaVY0dnBJeE5OVE44a1ZWN1pwemJSOGs0WEJPMEs1VDJ3dzE4NytvZUlaUmlma2JPdHlkUGwraWJQN09DdCt1QTUxVVRsdzgyZzE3Q1RJbVJtaU1Wbzh4T25MYytONWtIK25tTHVqM1BqbTJvMC9zZWVYdlJNeWN5M2R5NXBoeDloYkt0cmw2RjExdndrT2RFeW1yUGFqQ3pGUjkwYWoxenJId29UMW40YlN6aDMxVHlubWQ5dFRBbTZqOS9ERU5VVFlYS2I2TEJyMTFhSk1sbnRGNGxzMzF3SlBON05tRzhwaDJ2WDNvbW1Wd2MyeEFSZWdPY3RGa0ludStqejRmbXdVZlQ5WEwvMGtjM08zYWQyL2VXTjYzQkJrM3pSTGVpYmo0M2tpOXMwMEczVW5uT3UxZEIxNUFrUFRqMlJMa1IvOXM2Y1BscncxVDduTitOZjI0R1MrN2Y1SlMzMXBnRFVrbFpvWWZJQzR4NW1rZUF3c2ttQkFLV2tBMHo4WUVVa0RHTnJRVWsxRk9jeXdtRUlZU25NSERERkkvUGU2cXFuTEwwMTFiWUpFU3NXVnQ4MnJhZzNwMGVjNUZSVHYxQ3RHeXhJaTNFMW95M0E0aDU3amNDWWdNNXVrQ013NHMwRzYzNy9OL0tWTmFsUWhieWdhSEg1N3RJZmY1NDhCbEtXdnRQaGYxWmQzbmluTFkwVko4M2R5aGJMNk0raG9OamRFK21HcXA3OTJxZ1RmcTNPZXJOSThzWlNveDcvUERxQ2NoQ0F3eFlmS3JvaVNZWkdlY1VySksrZG1DVkZzVW5hWDBnNmgyUzVGVDdhdnJXQUVGRzViUVFxeHRtTFlKalFYQWZmNWI1bzM1OERmTUR3Sll5a1A4RHlUNzB2d0tGdjhjejVyQnEwU2ZESWFuWkdGUnNBL3JJNnZQeDdYL0hDMVlGUGM1S3pDU3V6Rk1NT0swZk5nNmd4d2w0Nll6aXVCd1lxc29CL0lIb3lZVDhTR25BTTlCS01yUkJmRkJOT2N3elhINWFOVlcwZ3pHZGJndDJURWU4WDdoYzU4L2RKZVQwMHE5Z0dWMEpZNU9RZ0pnZ2E4MGtrWE9rL3BzOU9HRlg3OUdpVDlOMzFyTXJ6UjZvaUxNYzhxaE9MeWRTTWtTT1RWYWlzRC9tOVdXNUJ0NlB3bjBNY2pDdFdhVWE0d0hhMFVwTWVPdzVGOHBTZEhPVWlaNGpVdlFBbmlOY3k1Q0RvUTkrUFp3NGkyclhIVFhJb0ZNeUFCK05tYU5RdytCMGYrckpJTDd1eFdwalo4WFJCYkJ1eVdSdjgxSFNVWTBmRW1TNWdub0JVVkMwVVlhZlc5RXd6ZnFVbERHMjJsOS85R1NEMVVSbHpEQ2Y3Tll3cHVHV0NGRUs3cFlqTk1zNVphaVB0TU0vN2l0U1o2LzZXdjF6dlg3UDFDN0dUQ2hYQ05rVDVOQVl1SG9PK1MvWGtsOXN0UlBaeGVtMmZsa21LcThranBjUHIyMFh2dDRkbUZjR0xwNVhxOC9wTmkwUWdnZjdxY2lMQ0MrRjRKQUtxK1VRSWdYdE1TU1podVZXT1lDK0NaSHlNT3RsTllDUjNtQUJZUSs4dDZxSUx2dkdlWUpGWm5LR0FRLy94TUFBUC8va3lzSU1MUVRBQUE9
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.plain.v2
  namespace: shop
  uid: a8ace147-522b-4c49-8038-c6175d895824
  creationTimestamp: 2027-01-02T03:19:11Z
  labels:
    modifiedAt: "1798859894"
    name: plain
    owner: helm
    status: deployed
    version: "2"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-02T03:19:19Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLytSWWJXL2l1aEwrSzVIdlY2QjVhZHFUU09jRHNFdUFVcm90bEpEY3JsYU9ZNUtBWTBlSnc5dHEvL3VWblVKREQ5M3U5dXFlOCtHaVZpS1I1L0U4ODh3TVkzOEhGS1lZMkNBak1LR2dBUks2WU1EK0RoWkpYdkJ2SWM0STIrRVEyRUJYOWV1bXFqVlZmYW9hdG5adG0wYkxzQ3hMdDNUcjBnY05RT0JQRFN4YnZXeXA2dFcxcnY5aFNvTVFGeWhQTXA0d0NtendtRVU1RExHQ1dKb1J6REZvZ0lKRFhoYkFCa2ZVSHcyQVlwaHo0V0dLT1F3aGgrTDdNNGtORGtBRHJIRmVWSmhhUzIycG9BRmdsc3lPTDllNmdDRU1yWUJOUzBJYWdPTTBJNURqQXRqL1BtSWRYMTRnUmhkSjFOckJsQWl2NVpiQW0zZXlXVHJiSVoyc2d5V0x3dVhuRzZpVDB2L0VvbnZkS3YyVTBLbmIyM1JUallST2IrWE5IK0s3aUVVRHg0d0Q5L0ZxMEIxZTQxMjdmRXhuaGUvMjl2N0V2UE5jalF6Nm1qVnl4K3NnOVROL043anhuWjdxVGRuTm9OdWhLSjJSMENHbHYyZlJnUExyUWRkMFBYZXIrZlBiMGplR3hKOC9aRUdLb3NWY1RiclJuMytDQmtoWnlCUEpSN091VlNtSE5sVlZXLzc1NEVmakROOHEyaW1tL0IzTzNyeXpRVHRMdjczUGN1aWFxN3VrODltZmQ0ckFJTngzVGZWajNIc2IxQjNjSUtORHZMM2t2ZmZkTGZHTWh6VmFpdWQyTkhDME9IVEdiT3IwRXQvZDdpVzJlTi90eEtqZi9pWDhRYmVqK3E2MkNaeWU2aytQdUtmK1ZwaUY1dzVKMEwrOTZpYnQ1M2R0eWYwdWFTZllLS0lSR1pMQW1jVklmeXluYVkvN2s0NjFtR2pDbDZTeTZleVJNMXZXTUplQmJxcWVTMHAvUHF6NUwvN1ZLQkFZMDZQR0U4bC9QaWFqbFl5ZjBKZUwvUWNuZHUwSXVscnM2NDlYZzM1SXZDWGJqcGJ0OHJiTlBwb0hNV09yOXpJZzdhbWVIcTNyMlQ5SnJlUmp5c2ZyUUM5a3hEelhMQVBqSVE0ZHNnN29JZklkNXJ0YlBxSmpOdExsMnF0QnY3Tkd4ajJIcnJrUG5WNFJkTGVid0Jpcm8vbHM0eHZEMkhjZTY1bVVlTzQ0RDNRL25UcUV3L245MWVCVCszd205TWNiMzYwcDNoOFNaRHpFaUQ3Y0IvbzI4NHpWMWVDelNjSjB0anV1Y2NicmdEN0UwRFVKb3FmWk1wcDBTc0h6bll4aGdXN2xiNnJxVkp3cmV6OE8rak9DZG1abDA5ZXMvNkxpQzR4eXpIK2p3ejNxc3lWS1p4K3M4TzNhMTBrNWlMSVh1MzRuUnNiWUNJemg2aVZHUjQ0YmJ6N2VoN3ExODd1ZFB3Yk9RQjg3czlMYmlaZ05iajdJbWVPQ0Y3OUQyYkZXSDZJN0gvTkE1MFRLNnZUS0lMVlVUelJxM1R3V1BuUm1SVEF4OTdCclNUbnZrbzdxejhkcWw3NmtJVXBuSXNWM1lhK3pEaHl5eEZNV1RkT1o3czlsTXp2YlVGN1Nyck1QWEN2Mzc0OE5LQXZjSGhWTkpuUm0rL0RUc1ZudzBVUzkrWi9Fd2QydVBmZitOOHY3Z1NEanZsN0NPeEVYYno1VUh4MnJnTzdZdkVzNmQvN2NKMGo2Y2JZRStkRS9SL3B3ODllR0tmZTV1cDFjYmtiTDlxK2sxTmNHV0VOU2lwbmhPNGh5akhsQ0kyQ0RHQlBDUUFPSTVsbWJRREpZRkJ1V2k3bUlNb3JGQkZLZ0dLZndNSU5VVHkrN3FxcmM4blRYQmxna1JHeFoyYnliOXFBYVhjNjVxT2luWGlHVzV4anhac3p5QWpjRHlEbk9kd0lpaFRSWjRJSURHelNielNmNkwyWEN5aHhoVzluZzRPSnNEM21pTHdPWHJheTFKeXJxeTM2aWluTFkwVlk4M2RxaGRMWU11eG9Mak9IZW4yaUpOMzlRL2ZuUWZLS3JoSWEyTXBHWVQvUXc2a2tJQWdOTUN2bFZVV0pNMGhabmpLd1MzbHFRY292Q1ZzSXVSTFhiaXB4cDMxMVhaRkN3S1dLV2liVTEweVpoa1FCNG9qOWxYcHNQZjhMOElJQ3RQTWYvUUxJcnpXOWg5cy94ckJpOFMvVFZZSGhLRm1aWmNTRVlWNncrSGRmK2M3UmdsajNSSXNOSTdsWmdnaEZuK2ZQV0tlUW9IdFdkVVFTSEUxdEZPWkEvR05XWmlBODVCVGdIb1NoSEY4UUhNY3BoUW5IK1l0VlVraFJHVmJodDJURmU4UDdDNTRrK2Q1ZVQwMHExb0VqWlNoeWNoQVRBQmw5WUtJdWN4OVhaNk9LTlg3OWFpYjlPMzByTUx5eDhwU0trbEhFb2ptNG5VaGF4bkJwdFJlRC96V3BMOGpXOVh3WDZHR1RoV2ozS0ZjYXp0YUxrdU9BdzUxOFlTZERPVnNaNGpYUFFBSGlOS1JjaEI4SWVmSDArNytZbEZkMDFpMkVoWkFBL2FyUEdvWWZBOFA5VkVzSDl3NHBVeHVjRmtVWHdZVW5rYi9OUmtpRUwzcEtrZmdKNlE1RkF0SkZhM3h1eTREZDF5VmpCbXdrdE9DU2tJUi9LNmlya2J4WkxlRk1USzRCb3hSYUxVWkltM0ZiVU04M3dsOXVhNVBtVHZsYnRYTDMvQmJYckFSUEsxVUwyT2dra0ZnNi9RWDd1UWtveldsZUdvYXI2cFdtSzRlcHc5ZlRtZXF1bFdwZmFINlptWEl2MWh4U2JsQWhoSEZiM1V5RVdFTjh5UVNDUlYwb2d3QXVXWTBtemlYSXNjd0Y4bFNQazRWWktiNENqUE1BR1FoOTViNVdSM2JjVTg1aUpUQzBLQ0g3OEp3QUEvLzh2dXd6M3NoTUFBQT09
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.post-render-failed.v1
  namespace: shop
  uid: ea9f39a6-b2af-418e-b778-95f933ab5ca3
  creationTimestamp: 2027-01-02T03:18:01Z
  labels:
    modifiedAt: "1798859894"
    name: post-render-failed
    owner: helm
    status: superseded
    version: "1"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-02T03:19:15Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLyt4WWIyL2lQaEwrS3BIdkxYUkRLTFJFMmhmQUxpR1UwbTJoaE9SWXJSekhKQUhIam1LSGY2djk3aWM3aGFaZHV2MXpkOUsrK0tGV0lwRm5QTTg4end4ai93UVVKaGlZSUdWY1ZETk1BNXhWRnpBbU9BQVZFTk1GQStaUHNJZ3pMbjRFT0NWc2h3TmdBa00zTHFwNnJhb2JFNzF1MWk3TXh2bVowVENhNStlWEYzVVBWQUNCN3pRSU1FZFpuSXFZVVdBQ20zSUJDZEVRUzFLQ0JRWVZ3QVVVT1FjbTRIbUtNNDRESElCZkZZQWltQWtaWTRJRkRLQ0E4dnNEcGczMlFRV3NjY1lMcjdVei9Vd0hGUURUZUhwOHVUYWtHOExRQ3BnMEo2UUNCRTVTQWdYbXdQejMwZGZ4NVNmRTZDSU96M1l3SVRKdXRTVndaNTEwbWt4M3lDQnJmOG5DWVBuMUNob2s5NzZ3OE5abzVWNUM2TVRwYmJwSmpRUldiK1hPN3FLYmtJVzIxWWg4NTc1cGR3Y1hlTmZPNzVNcDk1emUzaHMzYmx5blJ1eCtyVFYwUm1zLzhWSnZaMTk1Vms5M0oreks3bllvU3FZa3NFanU3VmxvVTNGaGR4dU82MnhyM3V3Njkrb0Q0czN1VWo5QjRXS214OTN3ODJkUUFRa0xSS3p3MUZvWHVpS2tOdEYxVS8xNTRGZmxCTjZDeFFSVDhRcG1kOWJab0YzTHVMNU5NK2cwVmpkeDU2czM2M0MvVG9Ubk5QU1BZZTl0VU5lK1F2VU9jZmNLOTk1enRzU3QzNjNSVWo2M1E5dXFSWUUxWWhPckYzdk9kcTk4eS9mZFRvVDY3VGY1dDdzZDNYTnFHOS9xNmQ3azZQZHB2SVZQN2pvRDR2ZXZtOTI0L2ZDdXJiRGZ4TzBZMTNrNEpBUGlXOU1JR2ZmNUpPa0piOXhwTGNZMUdVdGMySFQyeUpvdVN6Nlh2dEhRWFlmazNteFFpbC8rNjZFdmZVeU9ISThWL3RtSURGY3FmNUpmSWZlM245aTFRK2pVSXMrNGI5cjlnTGhMdGgwdTIvbDFtMzFVQnhGanE5Y1VrUFIwMXdqWFpmV1BrMWI4TWVhanRXOXdsVEhYYWVSKy9TNEtMTEwyNlNIekhlWTVXekdrSXpZMDFOcW0zZStzVWYxV1FLZXhENndlOTd2YmpWOGY2Y1BaZE9QVkI1Rm4zWmVWRkx2T0tQTU5MNWxZUk1EWmJkUCswajZ0aFA1bzR6a2x4dnNEZ3VwM0VhSjN0NzZ4VGQzNnFtbC9iWkFnbWU2T2E2elIycWQzRVhRYUJOR25haG1PTzduRStZcGltRyswc2hkWnRRck1oYjBYK2YwcFFidEdZZE92dGY2TGl1Y1laVmk4bzhQZEc5TWxTcVlmclBEdDJqTklib2ZwbzEyL0U2SDZxTzdYQjZ2SEhCMHhidHpaYUI4WXJaM1g3VnphbG0yTXJHbnU3bVRPN0tzUFloYVlDLzRleUZacjlTRzRzNUh3RFVFVXJWWXY5NU9XN3NwR2JUU09oUSt0S2ZmSGpUM3N0aFNkTjNGSDkyWWp2VXNmWllpU3FaVDRMdWgxMXI1RmxuakN3a2t5TmJ5WmFtWW5HOHFqN0RwNzMybGwzdTJ4QWFXKzA2T3l5UVRXZEI5OE9UWUxNUnpyVi8rWFBEamJ0ZXZjdnJPODd3aXEzNVpMZUNmejRzNEcrcjNWNHRBWk5XN2l6bzAzOHdoU2Nad3NRWEdNejFJeFhQM2VNTlUremV2eCtXYTRiTDlGVXQ4cllBMUpMbWVHbnlETU1CWXhEWUVKSWt3SUF4VWdtMmRwQWtraDV4dVd5Y21JTW9ybEJNSlJoQk40bUVHS3A4ZGRkVjF0K1hUWENsakVSRzVaMkx3cWU1QkFHaTh3RjhBRTFXcDFUditsalZtZUlXeHFHK3gvT3RrQTV2UnhXaksxZFcxT1pYR1ljNnBwQnhDbTVpZXQzTHY5L0hsT1Z6RU5URzJzN09mME1KT3A1UVQ2bUhEMVZkTWlUSkl6d1JoWnhlSnNRZkl0Q3M1aTlrbVdwYW45UG91K2FzUlRLR0h3aUtWeTdVdCtxb1NGTVozVE9mMGovdEtJOXdmOEI1cE5UYkY4QU45Vnh0Y3cvUnZ4RjhoZVRjQ3ptZTlwRW1DYThrOHlFd1hlTDhlMWZ5TmdtS1p6eWxPTVZCd1pUa21NSURlMW1uemttR0FrV1BZUVl3SUZpb2JscURVSjltVy9tblpJMmNGREdiLzhrS2ZlWHZXbmFjZFk1UWN4S21CTWNmYm9vcXJGQ1F3THhrelZUeDZkL3prTGMvclFpSjRjYkU2czVnbGJ5U09YNUJlWTRCc0xWTXNTVVhHbSt2VENyMmFwdXp5dm1VSXAzMWp3VENLUVVpYWdQUFE5MFFtUDFMUnBhdEwvWHlNbGxaYVNtSjZSY3lSR0JsMW1wbkQ0WUMwMXlBWE14RGRHWXJRenRSRmU0d3hVQUY1aktpUXpRTnFEN3c5bjZDeW44aWNsalNDWGJJRmZwZW5sWkgrRHdUL01uY3JLaDRrcmpFL3pwa3JxZjhPY21oQ096QTJZL3hKejVYUFlDOFQ1c3BHVld2U0ErZStrVHdVWUY3Y3dGZldRcDJFR0EvelhjQ3JqTEhIcVE3UmlpOFV3VG1KaGF2cUozdnpteHFveThOYk9Xb1JSTEhxRFFzcDVsUVNYTXZ0Y09Nb1hEbjVBOGZ2OTJhV3BYNTVkWEJwMXd6Q2FGM0lTUE55VXZiUytkbjUyY1Y0L3Z6UXU5YVpjZjVEbE9FY0lIeTdUQWl4ZC9FZ2xnRmpkZndFZkwxaUdGY3dxeXJDU0RQaXU1dDNERlZxdEFvN0VBUk5JNXRRbFcwcDJQeElzSWlZRnpUa0V2LzRUQUFELy81OGpMRmR1RkFBQQ==
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.post-render-failed.v2
  namespace: shop
  uid: b6b67d1d-04fd-4741-b4c7-5a40f7c4bbfe
  creationTimestamp: 2027-01-02T03:19:11Z
  labels:
    modifiedAt: "1798859894"
    name: post-render-failed
    owner: helm
    status: failed
    version: "2"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-02T03:19:11Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLyt4WVhYUGlPaEw5S3lydEt4QmpobVJ3MVR3QWN6RW1oRXdDd2RqTDFDM1pGclpBbHJ5V2JENXV6WC9ma3AyQU01ZDhUSGEzYWg2V1NxcHNvMjcxNlhPNmFma3Z5RkNNb1FFVExtUTl4U3pBYVgyRkNNVUJyRUhDVmh3YWY4RVZTWVg4TThBSjVYc2NRQVBxbW41VjE1cDFUWjlwTGFONVpiUS9OZlMyZnZucDArZXJsZ3Rya0tKWERUcUc5cWx4cFgxdWZyN1VXbTFsRUdEaHB5U1JoRE5vd0lja1RGR0F3ZkpNWEVzSXlnc0RDSnptT0swTEVtQ0Frb1R1SDc4Qks1NEM3cTJ4TDRHSWVITHhkeTkxbENUS1Jsemt6UnE0Sml6NDhyVUlOOFpNR3VCMDNWQ0x6Z2FpWEN3aElBSVFsaU5LVkVBSjloc3BUaWp4a1RDQVZUNEhPYUlaTmtDOWFZQTRFeEo0R0lRcFJoS25RRWFJQVo0Qy9LOE1VU0E1MEdBTkNvbGtKcUFCSDVuNFVZTitoRktwdUlpeFJBR1NTRjAvY3JmRkhxekJIS2VpekY2em9UV1VHNVNRK2ZGaHJpczNsUHNiYUxDTTBocVVPRTRva2xoQTQ1OUhYOGVIRno1bkt4STI5aWltaXA5aVMrZ3Nlc2s4bnU5OW5lYmVtb2ZCK285cnBOUE0vY3JETzcyVHVURmxNM3V3N2NkTkdwaURqYk80ajI1REhscG1PL0xzaDB1clA3ckMrMjcyRU0rRmF3OE83clI5NjloTmFnMmJuYkU5eWIzWVRkeTlkZTJhQTgyWjhXdXIzMk4rUEtlQlNUUDN3RU9MeVN1cjM3WWRlOWQwRnplWjJ4cFJkM0dmZUxFZnJoWWE2WWRmdnNBYWpIa2dTWUduMmJuU0N1RTFaNXBtRkg4dS9GRTdnemM0VWY0NlptZlIyL3I3am41emw2VElibTl1U2U4UGQ5RVRYb3RLMTI1ckg4TSsyUHA5NjlwdjlhaHpLSEFmWEh0SG5kWjk3cS9WZlRlMHpHWVVtQk0rTXdmRXRYZUh3cmQ2M3U5Ri9yRDdMdjlXdjZlNWRuUHJtUVBOblIzOVBvKzM5Q2tjZTBTOTRjMWxuM1FmbjNVTDdMZWtTM0JMaEdNNm9wNDVqM3o5SVp2RkErbE9lNTNWdEtsaUlhVk43K0NiODNYRjU5clQyNXBqMDh4ZGpDcnhxMzh0OUpTUDJaSGphWUYvTWFIalRaRS94YTlVKzF2UDdMb2hzcHVScXo5Y1dzT0FPbXUrRzYrNzJVMlhmMVFIRWVlYnR4UVFEelJIRC9PcStxZHhoM3lNK1NqM2RGRmt6TEhibWRlNmp3S1Q1aDU3eW55UHUvWk9qdG1Fai9WaTdhVTE3T1YrNjA0aXUzMEl6SUh3K3J1dDE1cG80OFY4NjdaR2tXcytWSlZFSEh1U2Vyb2J6MHdxMGVMdTB2cmFQYStFNFdUcjJoWEdoeVBxdCs0am45M2ZlZm91Y1ZxYlMrdVBOZzNpK2Y2NHhwemtIcnVQa04ybVBudXVsdkcwbHltY2J5aUdlM29uZlpGVnM4UmMycnVSTjV4VGY5OHViWWJOem45UThRTDdLWmEvME9FZTlQbmFqK2NmclBCZDd1bzBzOExrWkRmc1JYNXIwdkphbzgwcFIwZU1XMmN4T1FSNlorLzJlNTh0MDlJbjVqeHo5aXBuMXZVSE1Vc3NwUGdWeUdabjh5RzRpNG4wZEVrTFdzMUI1c1VkelZHTldtOGZDeCtaYytGTjJ3ZlU3eFIwM3BLZTVpNG1XcCtkWk9qSGN5WHhmVERvNVo1SjEzakd3MWs4MTkxRjBjek9OcFNUN0hvSHorNms3dDJ4QVNXZVBXQ3F5UVRtL0JCOFBUWUxPWjVxMS8rVFBOaTczTEh2ZnJHODc2bmZ1cXVXOEY3bHhWbU10QWV6STVBOWFkK1MzcTI3Y0tsZnhIRzJCT1V4UHJPSTRmcnZEYlBZNS9KbSttazdYbmZmSTZudk5WZ01NMEtOSDJHS3NTUXNoQWFNTUtVYzFxQnFucFVKSkVGQ2JIbXFKa0RHR1ZZVGlQQWpIS09uR2FTOE8rMnFhY1dXejNldHdSV2hhc3ZTNWszWnd4Z3hzc0pDUWdQVzYvVWwrd2VZOGl6MXNRRzIyTHM0MndDVzdEUXRHU0J2THBrcURtUEpBSGdDWVFBdjdtVHUzWmN2UzdZaExEREF0TEJmc3FlWnJGaE9rWWVwS0M0QmlEQ05HNUp6dWlHeXNhTFp6ZzhhaEYrb3NqVEFtZG4yTFNPUklBVkREYlZxN1V0KzZwU0hoQzNaa3IyS3Z6TGl2WUwvaVdZREZDdy9nZThYeGpjbytSM3hsOGplVE1CUE05L3pKRHllRHA3d25vNEV2eU5nZFJaaDZ2aFJ4SEU2Z3RTYjZsNWdpbjNKMDhjZ1l5VDlhRndOR3lpMEx6c0c0Q2xuVHg2cUNWQWYrdHpibS80QU9BYXJQajVuRWhHRzA1T0xPaUF4Q2t2S2pLS2huSnkvbm9ZbGUreEV6MDQyWjFhTG1HOHdyRUZGTURUZ054NFVQVXRHNWFIcTRvV2Z6VXA3K2Jsb1NxbDg0OEZQR2tHTWNZblU2ZmFaVUVSVWpKc0dVUDUvR3kwVmFhbW82U2R5anNTb29Ldk1sQTRmclpVSWhVU3AvTVlwOGZjR21PQWNwN0FHY1k2WlZNeEFaUSsvUDc0c1NET21mbE9TQ0FuRkZ2eFJHVi9PTmpnVS9KKzVjMW41TUhHbDhYbmVpcEw2N3pCWGpBaEg1a2JjZTRtNTZrSHNCZUk4MWNncVBYckV2VitrcndpUU1DRVJwYlhpSml2ZlBmMDJuS280SzV4NnlOL3cxV3BNWWlJTm9KM3B6ZTl1ckVVRzN0dFp5ekRLUmU5UVNEV3ZpdUJLWmw4Unp2ZktheXk5Qm85cGdnWlVlU3JlYVNWMC8yZU1aY1NWZklSQThNZS9Bd0FBLy84VGRKWTF4UlFBQUE9PQ==
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.post-render-failed.v3
  namespace: shop
  uid: 257d5afd-88f2-4cb5-bc62-1823037d8a01
  creationTimestamp: 2027-01-02T03:19:14Z
  labels:
    modifiedAt: "1798859956"
    name: post-render-failed
    owner: helm
    status: deployed
    version: "3"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-02T03:19:16Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLyt4WVgyL2lQaGI5S3BIM0ZXaitGQ2lSNWdHWUlVQXBuUlpLU0piUnlIRk1FbkRzS0hINE41cnZ2ckpUYU5xaDAwNTNWNXFISDJvbEV2a2UzM1BQOGVVbVB3Q0ZNUVltU0ZqR3F5bW1QazZyU3hnUjdJTUtpT2lTQWZNSFdFWnB4ci83T0NGc2ozMWdBbDNWbTFWVnE2cjZWRFZNclduV0wydDZYVzljWGw0MURSZFVBSUcvRFdpWjJtV3QyV3cyTGxXdFVSY0JQczVRR2lVOFloU1k0SjRSNGtHMFZqaFRORkFCR1ljOHo0QUpUcEEvS3dDRk1PVWl2Umh6NkVNT3hmZEhPbHZzZ1FyWTREUXJBTFdhV2xOQkJjQWttcDF1Ym5RQlF4aGFBNVBtaEZRQXgzRkNJTWNaTVA5OXdqcmR2RUNNTHFPZ3RvY3hFU25MTFlFejd5U3plTFpIT3RsNEt4YjRxeS9YVUNlNSs1a0ZkM29yZDJOQ3AzWnYyNDAxNGx1OXRUTy9EMjhERmd5c2V1alpENDFCZDlqRSszYitFTTh5MSs0ZDNFbjkxckUxTXVocnJaRTkzbml4bTdqN3diVnI5VlJueXE0SDNRNUY4WXo0RnNuZEF3c0dsRGNIM2JydDJEdk5uZC9rcmpFazd2dys4V0lVTE9kcTFBMCtmUUlWRURPZlI1S1AxbXFxVWd0dHFxcW0vSFBCejhvWnZrVzFZMHo1RzV5ZGVXZUw5aTM5NWk1Sm9WMWYzMGFkTCs2OGsza0c0YTVkVnovR3ZiZEYzY0UxTWpyRU9VamVCOWZlRWNlNDM2Q1Z1RzRIQTBzTGZXdk1wbFl2Y3UzZFFXS0wrOTFPaVBydGQrRVB1aDNWdGJXdFovVlVkM3JDZlo1dmdaazU5cEI0L1p0R04yby8zbXRMN3JkUk84SkdGb3pJa0hqV0xFVDZRejZOZTl5ZGRGckxpU1p5aVlxWXpnRlpzMVVKYytYcGRkV3hTZTdPaDZYOHhiOGFlQUpqZXRKNEl2blB4MlMwbHZVVCtuS3gvK0JaWER1QXRoYTYra05qMFBlSnMySzcwYXFkMzdUWlIzMFFNcloreXdGeFQzWDBZRk4yL3lSdVJSOVRQdHg0ZWlZcjV0ajEzRFB1UTk4aUc0OGVLOTlocnIzakl6cG1JMTJ1YlF6Nm5RMHk3amkwNndmZjZtVmVkN2YxakxFNm1zKzJyakVNWGV1aDdLVElzY2VwcDd2eDFDSWN6dThhZzgvdDgwN29qN2V1WFZLOFB5VEl1QThSdmIvejlGM2lHT3ZHNEV1ZCtQRnNmMXBqalRjZXZRK2hYU2VJUG5mTGFOTEpCYzgzSE1NOHZaVytxcXBWY0M3aTNkRHJ6d2phMTR1WXZ0YjZMMDU4aGxHSytSOTB1QWQ5dGtMeDdJTW5mTGR4ZFpJUGd1UXBydDhKa1RFMlBHTzRmcXJSaWVQV21ZOFB2dDdhdTkzTzFjQWE2R05ybGp0N1ViUEI5UWM1YzV6eDdFOG9XNjMxaCtqT3g5elRPWkd5V3IzY2kxdXFJeHExWGo4ZGZHak5NbTlTUDhCdVM4cDVHM1ZVZHo1V3UvVEpoaWllQ1l2di9WNW40MWxraGFjc21NWXozWjNMWm5hMm9UelpyblB3N0ZicTNwMGFVT0xaUFNxYWpHL05EdjduVTdQZ280bDYvWCtwZzczYk9QYmRIeDd2ZTRLTXUvSVIzb3U2T1BPaCttQzFNbWlQNjdkUjU5YWR1d1RKUE00ZVFYN0t6NUk1WFAvYU1PVStqWnZKNVhhMGFyL0hVdDhxWUFOSkxtYUdIeUJJTWVZUkRZQUpRa3dJQXhVZ21tZHBBa2xnbG0xWktvWWl5aWdXRTBpR1FoekQ0d3hTWEQzdHFxcHl5K2U3VnNBeUltTExJdVpOMjRNWTBtaUpNdzVNVUsxV0YvUmZ5b1RsS2NLbXNzWGV4ZGtHc0tCUDA1S3BiTFFGRllmRFhGQkZPWkl3RlM5dTVlN2RwMDhMdW82b2J5b1RHYitneDVsTUxpZlF3eVNUWHhVbHhDU3VjY2JJT3VLMUpjbDN5SzlGN0VJY1MxUDVkUXg5TXloTG9LQ1JoU3dSYTEvRHFSSVdSSFJCRi9TMy9Fc2ozbS80SDJVMkZhbnlrWHhYQnQvQTVHL2tYekI3c3dBdlpyN25SWUJKa2wySVNoUjhQNS9XL28yRVlaSXNhSlpnSlBOSWNVSWlCRE5UMGNSbGhnbEduS1dQT2NhUW8zQlV6bG9SWkYvSFZaUmp5WTRJWmY3aVE1Nmp2WW1uS0tkY3hRY3h5bUZFY2ZvRVVWV2lHQWFGWXFic0owL2d2Ni9DZ2o0Mm9tY1BObWRXWnpGYlkxQUJRbDlnZ3EvTWx5MkxoOFV6MWNVcnY1cWw3dkx5ekJSTytjcjhGeGFCbERJT3hmUGVNNTlrb1p3MlRVWGcvelZXa21VcG1lbUZPQ2RoUk5KbFpRckF4Mmpod1l6RGxIOWxKRUo3VXhuakRVNUJCZUFOcGx3b0EwUTgrUGI0K0p6bVZQeWtKQ0hNaEZyZ1oybDZPZHZmb1ArUGN1ZXE4bUhoaXVEenVza2o5YjlSVGs0SUorV0d6SHROdWZKejJDdkNlYUtSbFZyMGtIbC9LSjlNTUtJWmg0UlU1RVdlQkNuMDhWK2pxY2l6cEtrSDBab3RsNk1vanJpcHFHZDY4N3NicTZ6QWV6dHJrVWF4NkIwT0tkZFZDRnlxN0V2alNDenNmNGY4MTFkblY2WjZWV3RlNllhdTY0Mm1tQVFSaXhPQ1gxK3ZYZGFhbDhibGxYNmxOc1Q2b3kwbk9VSVkrOFhMTkI4TGlPK0pJQkRKOTEvQXcwdVdZa216aWxJc0xRTyt5WG4zK0FyTnFJQ1RjTUFFUWpuNWtpMGgrKzh4NWlFVGhzNHlDSDcrSndBQS8vL2ZsN2lpYVJRQUFBPT0=
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.post-rendered.v1
  namespace: shop
  uid: c0fb18bb-5037-4fe1-a5c2-c7cd116e8f49
  creationTimestamp: 2027-01-02T03:18:01Z
  labels:
    modifiedAt: "1798859896"
    name: post-rendered
    owner: helm
    status: deployed
    version: "1"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-02T03:18:16Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLyt4WWJXL2FQdmYrS3BIL2IybWJoOUdPU0h0QjJBaWhsSzZGRXBJLzArUTRKZ2s0ZHBRNFBFMzc3cmZzRkJyNm8rdkRUN2UwRnpmYUpKTDZISi9yWE5jNUhQc1hvRERGd0FRWksvaFpqbW1JY3h5Q0Jram9uQUh6RjVnbmVjRi9oamdqYkl0RFlBSmQxYS9PVk8xTTFjZXFZV3BYWnZQVHVkRlNQeHVhcWhvK2FBQUMzMmtRNGdMbFNjWVRSb0VKSEZwd1NJaUNXSm9SekRGb2dJSkRYaGJBQkFldnZ4c0F4VERuSXNJVWN4aENEc1gzUnpCckhJQUdXT0c4cUh4cTUrcTVDaG9BWnNuazhIS2xDemVFb1NVd2FVbElBM0NjWmdSeVhBRHovdysrRGk4dkVLUHpKRHJmd3BTSXFPV1d3SnRhMlNTZGJKRk9Wc0dDUmVIaTJ6WFVTZWwvWmRHZDNpcjlsTkN4MjExM1VvMkVkbmZwVGUvajI0aEZqdDJNQS9maDB1bjByL0MyWFQ2a2s4SjN1enQvMUx6MVhJMDRQYTAxY0llcklQVXpmK3RjKzNaWDljYnMydWxZRktVVEV0cWs5SGNzY2lpL2NqcE4xM00zbWorOUtYMmpUL3pwZlJha0tKcFAxYVFUZmZrQ0dpQmxJVThrSHExMXBVbzZ0TEdxbXZLZkQzNDNUdUN0c3AxaXlsL0I3RTJ0TmRxMjlKdTdMSWR1YzNtYldOLzhxVlVFQnVHKzIxUS9ocjI3Umgzbkdoa1c4WFlTOTg1M044UXo3bGRvSVo3YmtXTnJjV2dQMmRqdUpyNjcyVW5mNG4zSGlsR3YvU2IvVHNkU2ZWZGJCM1pYOWNjSHY4ZnhWajRMeisyVG9IZHoyVW5haisvYUV2dHQwazZ3VVVRRDBpZUJQWW1SL2xDTzB5NzNSMVpyUHRKRUxFbGxZKzJRUFZuVWZDNEN2YWw2TGluOWFiOFd2L2l2Um9Id01UNXdQSkw0cDBNeVdNcjhDWDY1Mk44NXNtdEgwTlZpWDMrNGRIb2g4UlpzTTFpMHk1czIrNmdPWXNhV3J5a2c3YXFlSHEzcTZoK2xyZVJqek1lclFDOWt4ankzV1FiR2ZSemFaQlhRZmVZdDVyc2JQcUJETnREbDJrdW5aNjJRY2NlaDI5eUZkcmNJT3B0MVlBelZ3WFN5OW8xKzdOc1BkU1Vsbmp2TUE5MVB4emJoY0hwMzZYeHRuMVpDYjdqMjNScmp2VDVCeG4yTTZQMWRvRzh5ejFoZU90K2FKRXduMjhNYWU3Z0s2SDBNM1NaQjlGZ3RnNUZWQ3B5dktJWUZlaXQva1ZXN3dselorM0hRbXhDMGJWWTJQYTMxTHlxK3dDakgvQjBkN2tHZkxGQTYrV0NGYjFhK1Rrb255cDdzZWxhTWpLRVJHUDNsVTQ0T0dOZmVkTGdMOWRiVzcxaWZIZHZSaC9hazlMWWlaODcxQnpGelhQRGlQWkR0MXZKRGNLZERIdWljU0ZydGJobWtMZFVUalZwdkhnb2YycE1pR0RWM3NOT1NkTjRtbHVwUGgycUhQc2tRcFJNaDhXM1l0VmFCVFJaNHpLSnhPdEg5cVd4bUp4dktrK3lzWGVDMmN2L3UwSUN5d08xUzBXUkNlN0lMdng2YUJSK00xT3YvU2g3Y3pjcHo3OTVaM3ZjRUdYZjFFdDZLdkhqVHZ2cGd0d3JvRHB1M2lYWHJUMzJDWkJ3blM1QWY0ck5sRE5mL2JKaHluOHViMGFmMVlORitpNlIrTk1BS2tsTE1ETDlBbEdQTUV4b0JFOFNZRUFZYVFEVFAyZ1NTd2FKWXMxek1SWlJSTENhUUFzVTRoZnNacEhwNjJsVlY1WmJIdXpiQVBDRml5OHJtVmRtREZOSmtqZ3NPVEhCMmRqYWovNmVNV0pramJDcHJIRnljYkFBeitqUXRtY3BLbTFGUkhPYU1Lc29laEtrRWFhdjA3NzU4bWRGbFFrTlRHVW43R2QzUFpISTVnUUVtaGZ5cUtERW02VGxuakN3VGZqNG41UWFGNXdtN0VHVnBLa2RENkt2cml3d0tCRVhNc21vdHh6QjllajdoOG95d0tLRXpPcU4vekVKdDBQdERGdlprbTRya2VwK0NqalMrZ2RuZm00VUszNnRwZURiL0hhY0NabGx4SWZKUm9mNTZXUHYzd29aWk5xTkZocEdNSnNjWlNSQXNURVVYandVbUdIR1dQMGFhUW83aVFUMTJSVUErNlZMc1hlVnNiMXhQZ1BpUVkwZC9jcVVvaHdqRkJ6SEtZVUp4L21SOXBpUXBqQ3EyVE5sWG52eStDSHRHSDN2UjBkbm1lR0dSc3FVNGJnbEdnUW0rczFBMkxCNVhKNnFMRjM0emE3M2xlYTFVMnZqT3dtZWlnSlF5RHNXQjcwZ1pSU3huVFZNUi92OHk4Y2prMU9UempKZ0RLU0wwT2l1VnIwZHJvYnFDdzV4L1p5UkJXMU1aNGhYT1FRUGdGYVpjVUFPRVBmanhlSXJPU3lwK1ZySVlGb0l1OExzMndUeHZiREQ4SDNVdk5YMFlmcGk1eXZnMGNiS28valYxY2tJNFVOZG53VXZVMWM5aEx6QVhpTFpWYTh0OUZyeVRQeGxiVXQzQk5PUkRtVVU1RFBGZlJxcUl0a1pxQU5HU3plZURKRTI0cWFnbm12S2IyNnJNd3h2NmFoVkI5ZmMzcUtPZVdNRndMYlhQUlNOOTRmQW41UCs4UHZ0c3FxMXpReld1dEN2dHM3dysyMStVdmJSZXV6elg5S3RQZXV1VG9ZbjFlMG1PU29Rd0RxdmJ0QkFMRno4ekFTQ1JGMkFnd0hPV1l3bnpET1ZZYWdiOGtBUHYvZzVOYTRBRGZjQUVnaTk1eTVhUjdjOFU4NWdKUlJjRkJMLy9Fd0FBLy84dmx2QkNhQlFBQUE9PQ==
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.rolled-back.v1
  namespace: shop
  uid: 61b28eb4-a0a2-4850-ac34-63f574a77934
  creationTimestamp: 2027-01-02T03:18:00Z
  labels:
    modifiedAt: "1798859889"
    name: rolled-back
    owner: helm
    status: superseded
    version: "1"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-02T03:19:20Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLyt4WTMzUGF1aEwrVnp5NnI1QWErNWdVei9RQjAySk1DR2tDd2RpWFRrZVdoVzJRSlk4dDg2dlQvLzJPNUVCTW1wdzBPWFBubklmRHREUFkwYTcyMjIvM1k2VWZnTUlVQXhQa2pCQWNOZ09JMXFBQkVycGt3UHdCbGtsZThPOGh6Z2piNHhDWVFGTzF5NmJhYXFyYVZOWE4xcVZwL0hGaHFHM2RhQnRHeXdjTlFPQWJEVUpjb0R6SmVNSW9NSUZEQ3c0SlVSQkxNNEk1QmcxUWNNakxBcGlnS0RPY0Z6akVJZmpaQUNpR09SY3hwcGpERUhJb3ZqK0EyZUlBTk1BRzUwWGx0WFdoWHFpZ0FXQ1d6RTR2TjVwd1F4aGFBNU9XaERRQXgybEdJTWNGTVA5NzhuVjYrUUV4dWt5aWl6MU1pWWhiYmdtOHVaWE4wdGtlYVdRVHJGZ1VycjVjUVkyVS9tY1czV3FkMGs4Sm5icjliUzl0a2REdXI3MzVYWHdUc2NpeGpUaHc3OXRPYjNpSjk5M3lQcDBWdnRzLytCUGp4bk5ieEJtME9pTjN2QWxTUC9QM3pwVnY5MVZ2eXE2Y25rVlJPaU9oVFVyL3dDS0g4a3VuWjdpZXUydjU4K3ZTMTRmRW45OWxRWXFpNVZ4TmV0R25UNkFCVWhieVJPSnBkUzVWU1VocnFxcW0vT2VEbjQxbjhGWXNwcGp5VnpCN2MydUw5aDN0K2piTG9XdXNieExyaXorM2lrQW4zSGNOOVgzWSsxdlVjNjZRYmhIdklIRWZmSGRIUFAxdWcxYml1UnM1ZGlzTzdUR2IydjNFZDNjSDZWdTg3MWt4R25SL3k3L1RzMVRmYlcwRHU2LzYwNVBmODNncm40WG5Ea2t3dUc3M2t1N0R1NjdFZnBOMEU2d1gwWWdNU1dEUFlxVGRsOU8wei8ySjFWbE9XaUtXcExLeERzaWVyV28rVjRGbXFKNUxTbjgrck1Vdi9xdFJJSHhNVHh4UEpQNzVtSXpXTW4rQ1h5NzJkODdzdWhGMFc3R3YzYmVkUVVpOEZkdU5WdDN5dXN2ZVd3Y3hZK3ZYS2lEdHE1NFdiZXJWUDBrN3lmdVlqemVCVnNpTWVhNVJCdnBkSE5wa0U5Qmo1aTNtdXpzK29tTTIwdVRhdGpPd05raS81ZEExRHFIZEw0TGViaHZvWTNVMG4yMTlmUmo3OW4yOWtoTFBIZWVCNXFkVG0zQTR2MjA3bjd2UFY4Smd2UFhkR3VPRElVSDZYWXpvM1cyZzdUSlBYN2VkTHdZSjA5bit0TVllYndKNkYwUFhJSWllVjh0b1lwVUM1eXNWd3dLdGs3L0lxbDFocnV6OU9Cak1DTm9ibGMyZzFma0xIVjlnbEdQK0JvVzcxMllybE03ZTJlRzdqYStSMG9teVI3dUJGU045ckFmNmNQMllveFBHclRjZkgwS3RzL2Q3MWtmSGRyU3hQU3U5dmNpWmMvVk96QndYdkhnTFpMdXpmaGZjK1pnSEdpZVNWcnRmQm1sSDlZUlFhOGFwOGFFOUs0S0pjWUM5anFUekpyRlVmejVXZS9TeERGRTZFeVcrRC92V0pyREpDazlaTkUxbm1qK1hZdmFzb0R5V25YVUkzRTd1MzU0RUtBdmNQaFVpRTlxelEvajVKQlo4TkZHdi9pOTVjSGNiejcxOVkzdmZFYVRmMWx0NEwvTGl6WWZxdmQwcG9EczJiaExyeHAvN0JNazRubTFCZm9yUGxqRmMvU3FZY3AvMjllU1A3V2pWL1oyUyt0WUFHMGhLTVRQOEFGR09NVTlvQkV3UVkwSVlhQUFobnJVSkpJTkZzV1c1bUl3b28xaE1JQVdLY1FxUE0wajE5TGlycXNvdHozZHRnR1ZDeEphVnphdGxENnJSUllSNEZzL1BCa2doVFphNDRNQUV6V1p6UWYralRGaVpJMndxV3h4OGVGWWFGdlJ4ampLVlRXdEJSZHVZQzZvb1IzaW1FcVNkMHIvOTlHbEIxd2tOVFdVaTdSZjBPSzNKNVFRR21CVHlxNkxFbUtRWG5ER3lUdmpGa3BRN0ZGNGs3SU5vV0ZPcGphZXZyaTR5S09JdllwYUp0Yjg0YUJJV0pYUkJGL1JQRWRmR3ZUOUJmS1RjVkNUalI3ZzlhWHdOczM4RzRnckxxNUNmVEh6bnNHR1dGUjhFOWdyaDU5UGFmd1pFbUdVTFdtUVl5WjBMVEREaUxIOElJNFVjeGFONllJckE4NHdIUlRtbTQyaGF4eVkrNU56Tnk0NFU1UlNPK0NCR09Vd296aDl0bTBxU3dxaWl3WlF0K2VqMUJZUUwraUFxWjRlVStySWlaV3R4YmhJMEFSTjhaYUhVSFI1WEI2TVBML3owMVlUZ2FiRlhoSDlsNFJPbUlhV01RM0Z5TzZPN2lPWElhQ3JDLzk5WUVUSVJ0WnA0UXNBcCtTTE1ldllyVHcvV2lwTGpnc09jZjJVa1FYdFRHZU1OemtFRDRBMm1YSkFBaEQzNDluRDB6VXNxWkRhTFlTR0lBVDlyUThlNUJzSHdYNUtxUEx5Ym84cjRlWXBrby94Rmt1U1A1WW1rSVF0ZUlxbCtSSHFCbzBCSVVFMC9oeXg0STFNWkszZ3pxUzVJR3ZLaHpLSWNodmh2cEU5RVZxTlB2R1BMNVNoSkUyNHE2ak55K3R1U0tERy9xb25WL3RWZmY2TUs2aWtVWE5hUytMUTRwQzhjZm9mODExdXNqNmFxWDZpNm9WMnFuY3VPbU1lTzkxVXZydTljdEM2MTlzZTJxc3IxeDlLYmxBamg0NVZXaUlXTDc1a0FrTWhiS0JEZ0pjdXhoTmxFT1piVkFiN0pxZk40a2RWcWdCTlZ3QVNDSzNuVmxaSDk5eFR6bUluYUxRb0lmdjR2QUFELy8rR2krZkR0RXdBQQ==
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.rolled-back.v2
  namespace: shop
  uid: c3bd9121-c97d-4c8b-a1aa-a1fd831d967c
  creationTimestamp: 2027-01-02T03:19:11Z
  labels:
    modifiedAt: "1798859889"
    name: rolled-back
    owner: helm
    status: failed
    version: "2"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-02T03:19:19Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLyt4WVhXL2l1aGI5SzVIdncza0JHa0pEbTBqekFNd1FRaW1kRmtwSURxT1JuWmdrNE5oUjR2QTFtdjkrWmFmUXRLY2ZNejI2T3VmaG9sYUE0NzI5MTE3TG0yMy9BQlFtR0pnZ1k0VGdvSTZndndZMUVOTWxBK1lQc0l5em5IOFBjRXJZSGdmQUJKcXFYZFRWWmwzVnBtckxiRjZZK25sRFY5c3R2YTNyVFEvVUFJRnZHaGltZXQ1b3E0WiswZFpLZ3dEbmZoYW5QR1lVbU9BK0RUTVlZR1ZSRFdnQmxDV01DUTVNSldVNXJ4Y1BreUxHMXZucFVmbXVZSmlSdlJJVVdPRk15VGtVWHBRTTU2eklmSnlieXA5RGhzN3lpS1ZubFJYcXdwV1l6WXZjVlA3b1MxZC9mQU0xVUk0QkU1VHV3YzhhOENPWWNaR2RCSE1ZUUE3RjU0YzBiakVDTmJEQldWN2lhVGJVaGdwcUFLYng3RFM0MFlRYnd2dzFNR2xCU0Exd25LUUVjcHdEODgrVHI5UGdtYy9vTWc0YmU1Z1FrVEc1SkhEbjNYU1d6UGErUmpab3hjSmc5ZVVLYXFUd1ByUHdWak1LTHlGMDZ2UzN2YVJKQXF1L2R1ZDMwVTNJUXR2U0krVGN0KzNlOEFMdk84VjlNc3M5cDMvd0p2cU42elNKUFdnYUkyZThRWW1YZW52N3lyUDZxanRsVjNhdlMvMWtSZ0tMRk42QmhUYmxGM1pQZDF4bjEvVG0xNFhYR2hKdmZwZWl4QStYY3pYdWhaOCtnUnBJV01CamlhZHBYS2hTQ3MycHFwcnl6d00vYXkvZ0xmV1RZTXJmd2V6T3UxdC9iMmpYdDJrR0hYMTlFM2UvZVBOdWpscUVlNDZ1Zmd4N2YrdjM3Q3UvMVNYdVFlSStlTTZPdUsyN2piOFMzenVoYlRXandCcXpxZFdQUFdkM2tMN0ZlSzhiK1lQT0wvbTNlMTNWYzVwYlpQVlZiM3J5K3pUZTBtZnVPa09DQnRmdFh0eDVHT3RJN0RkeEo4YXRQQnlSSVVIV0xQSzErMkthOUxrMzZSckxTVlBFRXBjMjNZTnZ6VllWbnl1azZhcnJrTUtiRHl2eGkzODFSTUxIOU1UeFJPS2ZqOGxvTGZNbitPVmlmZnVKWFNlRVRqUHl0UHUyUFFpSXUySzcwYXBUWEhmWVIzVWdkdVY3Q2tqNnFxdUZtNnI2SjRrUmY0ejVhSU8wWEdiTWRmUUN0ZTZpd0NJYlJJK1o3ekxQMmZFUkhiT1JKdWUyN1VGMzQ3ZHVPWFQwUTJEMWM5VGJiVkZyckk3bXM2M1hHa2FlZFY5VlV1dzY0d3hwWGpLMUNJZnoyN2I5dWZPeUVnYmpyZWRVR0I4TWlkKzZpM3g2ZDR1MFhlcTIxbTM3aTA2Q1pMWS96YkhHRzBUdkl1am94S2RQMVRLYWRBdUI4eDNGTUtRWjJhdXNXaVhtMHQ2TDBHQkcvTDFlMmd5YXh0L1k4VG4yTTh4L284TGRhN09Wbjh3K3VNTjNHMDhqaFIybWozYURidVMzeGkzVUdxNGZjM1RDdUhYbjQwT2dHWHV2MTcyMExWc2JXN1BDM1l1YzJWY2Z4TXh4enZQZmdXd1o2dy9Cblk4NTBqaVJ0RnI5QWlXRzZvcENyZW1ualErdFdZNG0rZ0gyREVublRkeFZ2ZmxZN2RGSEdmckpURWg4SC9TN0cyU1JGWjZ5Y0pyTU5HOHVpOW1MQmVWUmR0MERjb3pNdXowVm9CUTVmU3FLVEdETkRzSG5VN0hnbzRsNjlUL0pnN1BidU03dGIyN3ZPK0szYnF0YmVDL3k0czZINnIxbDVOQVo2emR4OThhYmU4U1hjYnk0QmZrcFBrdkdjUFhYZ2luWGFWOVB6cmVqVmVkWEpQV3RCamFRRktKbitBSENER01lMHhDWUlNS0VNRkFEb25oV09wQVU1dm1XWmFJbm80eGkwWUhrZm9RVGVPeEJ5bStQcTZxcVhQTHBxald3aklsWXNyUjVWL2FnYkYxRWlBL3hvSXl0TVJXUEVrampKYzQ1TUVHOVhsL1EveWdUMmFTWnloYWpzeGRydzRJK05sS21zbWt1cU5nMzVvSXF5aEdmcWFERUtMemJUNThXZEIzVHdGUW0wbjVCaisyYW5FNGd3aVNYSHhVbHdpUnBjTWJJT3VhTkpTbDJmdENJMlpuWXNhWlNiVVRmbTUyblVNUXYya3N4OXk4TzZvU0ZNVjNRQlgwVGNhWGZld1B4a1hOVGtaUWY0ZmFrOFRWTS94MklTeXp2UW43VzhqMkZEZE0wUHhQWVM0U2ZUM1AvSFJCaG1pNW9ubUpmcnB4amduM09zb2N3RXNqOWFGUU5UQkY0WHZDZ0tNZDBIRTJyMk1TTFBIWHp1aU5GT1lValhqNmpITVlVWjQrMmRTVk9ZRmpTWU1vYThlajFGWVFMK2xCVm5weFNxdFB5aEsweHFBRkJFekRCVnhiSXdzT2o4bVIwOXNwdlg2VVFQQmQ3U2ZoWEZqeGpHbExLT0JTSHhpZDA1NUhzR1UxRitQOEhGU0VUVWRIRU13Sk95UmRoVnJOZmVucXdWc1N4bGNPTWYyVWs5dmVtTXNZYm5JRWF3QnRNdVNBQkNIdnc3ZUhVblJWVTFOazBncmtnQnZ5c2RCMVBheEFNL2s5U21ZY1BjMVFhdjB5UjNDaC9reVQ1YTNraWFjalFheVJWejBpdmNJUkVDYXJVenlGRHY4bVV2SGFKcWJ4T3FWWHZZUDVCK2tSa0ZmckVHRnN1UjNFU2MxTlJYeWludjF3U0plYXlUM21yS0pZQmxFOS9RUWJWSEFveUsxbDhyZzdwQ3dmZklYL3BCcTNaYXVpWCt1V0ZabHllaTQ3TVowbEs4QnZ6alVaVDFkcm5obkdwaWZsSDdmVlBOMW9CRnZiZlV4RjlMQytoQU1KTGxtR0pzZTVuV0dvRGZKTk41L0VlUzZ1QkUxSEFCSUlwZWRPVmt2MzNCUE9JQ2VYbU9RUS8veHNBQVAvLzVsc1YrbVlVQUFBPQ==
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.rolled-back.v3
  namespace: shop
  uid: 9734a29c-ba40-499d-8ef0-dc33a5192170
  creationTimestamp: 2027-01-02T03:19:20Z
  labels:
    modifiedAt: "1798859960"
    name: rolled-back
    owner: helm
    status: superseded
    version: "3"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-02T03:19:44Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLyt4WTczT2F6QmIrVjVpOVg5VWlGQk9aNlFlMUZUSEdOTkdJY08xMGxtVUZkTmxsWVBGWEovLzduVjJpd1RScDJyeHo1MzAvdkU0N0kyVFAyZk9jNTluSEF6OEFoUWtHSnNnWUlUaW8reEN0UVEzRWRNbUErUU1zNHl6bjN3T2NFcmJIQVRDQnBtb1hkYlZaVjdXcHFwdk5DOVA0MkREVWxtNjBES1BwZ1JvZzhKY0JiVk5URzlySFMxMjdiTFowRVJEZ0hHVnh5bU5HZ1FudUdDR2lCb1V6cFFscUlPZVFGemt3UVY2a09NdHhnQVB3VUFNb2doa1hCU2FZd3dCeUtMNC9JdGxpSDlUQUJtZDVtYkxaVUJzcXFBR1l4clBUelkwbTBoQ0cxc0NrQlNFMXdIR1NFc2h4RHN6L25uS2RibjVBakM3anNMR0hDUkZGeXkyQk8rK21zMlMyUnhyWitDc1dCcXN2VjFBamhmZVpoYmRhdS9BU1FxZE9mOXRMbWlTdyttdDNmaGZkaEN5MExTUHluZnVXM1J0ZTRIMm51RTltdWVmMEQ5N0V1SEdkSnJFSHpmYklHVy84eEV1OXZYM2xXWDNWbmJJcnU5ZWxLSm1Sd0NLRmQyQ2hUZm1GM1RNYzE5azF2ZmwxNGVsRDRzM3ZVajlCNFhLdXhyM3cweWRRQXdrTGVDenhOTnNYcW1Tak9WVlZVLzd6d0VQdEJid2xoUW1tL0EzTTdyeTdSZnUyZG4yYlp0QXgxamR4OTRzMzcrYStUcmpuR09yN3NQZTNxR2RmSWIxTDNJUEVmZkNjSFhIMXV3MWFpZXRPYUZ2TktMREdiR3IxWTgvWkhXUnVjYi9YamRDZzgxdjU3VjVYOVp6bTFyZjZxamM5NVQydnQ4eVp1ODZRK0lQclZpL3VQTjdyU093M2NTZkdlaDZPeUpENDFpeEMybjB4VGZyY20zVGJ5MGxUMUJLWE1kMERzbWFyU3M2VnJ4bXE2NURDbXc4cjlZdi9hdWlMSE5NVHh4T0pmejRtbzdYc24rQ1hpLzN0czdoT0NKMW01R24zTFhzUUVIZkZkcU5WcDdqdXNQZnFJR0pzL1pZQ2tyN3FhdUdtcXY1SjBvN2Z4M3kwOGJWY2RzeDFqTUxYNzZMQUlodWZIanZmWlo2ejR5TTZaaU5Ocm0zWmcrNEc2YmNjT3NZaHNQcTUzOXR0Zlgyc2p1YXpyYWNQSTgrNnJ5b3BkcDF4NW10ZU1yVUloL1BibHYyNTg3SVNCdU90NTFRWUh3d0owdThpUk85dWZXMlh1dnE2Wlg4eFNKRE05cWMxMW5qajA3c0lPZ1pCOUZ3dG8wbTNFRGpmVUF6enRYYjJLcXRXaWJtTTl5Si9NQ05vYjVReGcyYjdMNXo0SEtNTTh6OXd1SHR0dGtMSjdKMG5mTGZ4TkZMWVlmb1VOK2hHU0IvcnZqNWNQL1hvaEhIcnpzZUhRR3Z2dlY3MzByWnNiV3pOQ25jdmVtWmZ2Uk16eHpuUC93U3kxVjYvQys1OHpIMk5FMG1yMVMvOHBLMjZ3cWcxNDNUd29UWEwvWWx4Z0wyMnBQTW03cXJlZkt6MjZKTU1VVElURXQ4SC9lN0d0OGdLVDFrNFRXYWFONWRtOXFLaFBNbXVlL0NkZHViZG5nd285WjArRlNZVFdMTkQ4UGxrRm53MFVhLytMMzF3ZGh2WHVmM0Q0MzFIa0g1YlBjSjcwUmQzUGxUdnJYWU9uYkZ4RTNkdnZMbEhrS3pqeFNQSVQvVlpzb2FybncxVDd0TzZubnpjamxhZDM1SFV0eHJZUUZLSW1lRUhDRE9NZVV4RFlJSUlFOEpBRFFqenJFd2dLY3p6TGN2RVdFUVp4V0lDeVZHRUUzaWNRY3FycDExVlZXNTV2bXNOTEdNaXRpeGozcFE5S0VjWFVlSlpQUTgxa0VBYUwzSE9nUW5xOWZxQy9rZVpzQ0pEMkZTMjJQL3dvalVzNk5NY1pTcWI1b0tLWTJNdXFLSWM0Wm1LbjdRTDcvYlRwd1ZkeHpRd2xZbU1YOURqdENhWEUraGprc3V2aWhKaGtqUTRZMlFkODhhU0ZEc1VOR0wyUVJ4WVU2bk1wbSt1emxNbzZzOGpsb3ExUHlXb0V4YkdkRUVYOUplSUsrUGVMeEFmS1RjVnlmZ1JiazhHWDhQMG40RzR4UEltNUdjVDN6bHNtS2I1QjRHOVJQajV0UGFmQVJHbTZZTG1LVVp5NXh3VGpEakxIc3RJSUVmUnFGcVlJdkM4a0VGUmp1MDRobGF4aVE4NVQvTjZJa1U1bFNNK2lGRU9ZNHF6cDlpNkVpY3dMR2t3NVpGOHl2b0t3Z1Y5TkpXemg1VHFzanhoYXd4cVFOQUVUUENWQmRKM2VGUStHSDE0NWFldllnVFB4VjRTL3BVRno1aUdsRElPeFdQYkdkMTVKRWRHVXhINS8wWkZ5RVpVTlBHTWdGUHpSWm5WN3BlWkhxTVZKY001aHhuL3lraU05cVl5eGh1Y2dSckFHMHk1SUFHSWVQRHQ4YmszSzZpdzJUU0N1U0FHUEZTR2puTVBnc0cvSkpWOWVEZEhaZkRMRk1tRDhoZEpraitXSjVLR3pIK05wT29qMGlzYytjS0NLdjQ1WlA0Zk1wV3luTmRqbW5OSVNFMWVGR21Zd1FEL2pmU0p5aXIwaVh0c3VSekZTY3hOUlgzQlRuL2JFaVhtTnoyeDNMLzg2Mitvb05wQ3dXV2xpYy9GSVhQaDREdmtQNy9DdWpSVnZhSHFobmFodGkvYVloNURMRWtKL3NYNmRxTjVvYlV1VzZvcTF4K2xOeWtRd3NkWFdnRVdLYjZuQWtBczMwSUJIeTlaaGlYTU9zcXdWQWY0SnFmTzQ0c3N2UVpPVkFFVENLN2txNjZVN0w4bm1FZE1hRGZQSVhqNFh3QUFBUC8vbHlEckh1b1RBQUE9
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.rolled-back.v4
  namespace: shop
  uid: 1c308150-b20e-45ad-bd3f-c36b566bebce
  creationTimestamp: 2027-01-02T03:19:36Z
  labels:
    modifiedAt: "1798859960"
    name: rolled-back
    owner: helm
    status: failed
    version: "4"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-02T03:19:43Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLyt4WTMzUGF1QmIrVnp5NkQvc0N4Tmd4TFo3cEE2YkZtQkRTQklLeGwwNUhzb1Z0a0NXUExmT3IwLy85anVSQW5HN1N0Tm01cy90d21XUUFXZWZvZk9mN2REalNOMEJoaW9FSmNrWUlEcHNJQmh2UUFBbGRNV0IrQTZza0wvalhFR2VFSFhBSVRLQ3AycnVtMm02cTJrelZ6Zlk3MDdoc0dXcEhOenFHMGZaQkF4RDRVNE91cVYrMjJ1ODdSa2ZWdTRZd0NIRVI1RW5HRTBhQkNlNnpLSWNoVnBiMWdKWkFXY0dFNE5CVU1sYndadmt3S1dac1U1d2ZWZThLaGprNUtHR0pGYzZVZ2tQaFJjbHh3Y284d0lXcC9EbGk2S0tJV1haUlc2RXBYSW5adkN4TTVZK0JkUFhIRjlBQTFSZ3dRZVVlZkcrQUlJWTVGOWxKTVljaDVGQjhma2pqRGlQUUFGdWNGeFdlZGt0dHFhQUJZSmJNejROYlRiZ2hMTmdBazVhRU5BREhhVVlneHdVdy96ejdPZzllQkl5dWtxaDFnQ2tSR1pOTEFtOWhaZk4wZmdnMHNrVnJGb1hyVDFkUUk2WC9rVVczV3JmMFUwSm43bURYVDlza3RBY2JiM0VYMzBRc2Ntd2pSdTU5eCttUDN1RkRyN3hQNTRYdkRvNysxTGp4M0RaeGh1M3UySjFzVWVwbi9zRzU4dTJCNnMzWWxkTzNhSkRPU1dpVDBqK3l5S0g4bmRNM1hNL2R0LzNGZGVuckkrSXY3aktVQnRGcW9TYjk2TU1IMEFBcEMza2k4YlM3NzFRcGhmWk1WVTM1NTRQdmpXZndWdnBKTWVXdllQWVcxaTQ0ZExYcjJ5eUhyckc1U2F4UC9zSXFrRTY0N3hycTI3QVBka0hmdVFwMGkzaEhpZnZvdTN2aTZYZmJZQzIrOXlMSGJzZWhQV0V6ZTVENDd2NG9mWXZ4dmhVSHc5NHYrWGY2bHVxNzdSMnlCNm8vTy90OUdtL2xzL0RjRVVIRDYwNC82VDJNOVNUMm02U1hZTDJJeG1SRWtEMlBBKzIrbktVRDdrK3Q3bXJhRnJFa2xZMTFET3o1dXVaempUUkQ5VnhTK290UkxYN3hyMFpJK0ppZE9aNUsvSXNKR1c5ay9nUy9YS3p2UExIclJkQnR4NzUyMzNHR0lmSFdiRDllOThyckhudXJEc1N1ZkUwQjZVRDF0R2hiVi84MDdTWnZZejdlSXEyUUdmTmNvMFQ2WFJ6YVpJdm9LZk1XODkwOUg5TUpHMnR5YnNjWld0dEF2K1hRTlk2aFBTaFFmNzlEK2tRZEwrWTdYeC9Gdm4xZlYxTGl1Wk1jYVg0NnN3bUhpOXVPODdIM3ZCS0drNTN2MWhnZmpraWczOFVCdmJ0RjJqN3o5RTNIK1dTUU1KMGZ6blBzeVJiUnV4aTZCZ25vVTdXTXAxWXBjTDZpR0lhMGJ2NGlxM2FGdWJMM1l6U2NrK0JnVkRiRGR2ZHY3UGdDQnpubXYxSGg3clg1T2tqbmI5emgrNjJ2a2RLSnNrZTdvUlVIK2tSSCttanptS016eHAyM21CeERyWHZ3KzlaN3gzYTBpVDB2dllQSW1YUDFSc3djRjd6NEhjaDJkL01tdUlzSlJ4b25rbFo3VUtLMHEzcWlVR3ZHZWVORGUxNmdxWEdFL2E2azh5YXhWSDh4VWZ2MFVZWkJPaGNTUDRRRGE0dHNzc1l6RnMzU3VlWXZaREY3dHFBOHlzNDZJcmViKzdmbkFwUWhkMEJGa1FudCtUSDhlQzRXZkR4VnIvNG5lWEQzVzgrOS9jM3RmVWNDL2JhK2hROGlMOTVpcE43YjNRSzZFK01tc1c3OGhVOENHY2V6VzVDZjQ3TmxERmQvTFpoeW5jNzE5SEkzWHZkK1JWSmZHbUFMU1NsNmhtOGd5akhtQ1kyQUNXSk1DQU1OSUlwbnJRUEpZRkhzV0M1Nk1zb29GaDFJRWNRNGhhY2VwUHIydUtxcXlpV2ZydG9BcTRTSUpTdWJWMlVQcXRaRmhQZ1FEOHJaQmxQeEtJVTBXZUdDQXhNMG04MGwvWTh5bFUyYXFld3d1bmkyTml6cFl5TmxLdHYya29wOVl5NnBvcHp3bVFwS3U2Vi8rK0hEa200U0dwcktWTm92NmFsZGs5TUpSSmdVOHFPaXhKaWtMYzRZMlNTOHRTTGxQZ2hiQ2JzUU85WlU2bzNvYTdPTERJcjRSWHNwNXY3RlFaT3dLS0ZMdXFRL1JWenI5MzZDK01TNXFVaktUM0Q3MHZnYVp2OE94QldXVnlILzBQSTloUTJ6ckxnUTJDdUVIODl6L3gwUVlaWXRhWkhoUUs1Y1lJSUR6dktITUZMSWczaGNEMHdSZUo3eG9DaW5kSnhNNjlqRWl6eDE4N0lqUlRtSEkxNEJveHdtRk9lUHRrMGxTV0ZVMFdES0d2SG85UVdFUy9wUVZaNmNVdXJUaXBSdE1HZ0FRUk13d1djV3lzTEQ0K3BrZFBIQ2IxK3RFUHdvOW9yd3p5ejhnV2xJS2VOUUhCcWYwRjNFc21jMEZlSC9IMVNFVEVSTkV6OFFjRTYrQ0xPZS9jclRnN1VpanEwYzV2d3pJMGx3TUpVSjN1SWNOQURlWXNvRkNVRFlneThQcCs2OHBLTE9aakVzQkRIZ2U2M3JlRnFEWVBoL2txbzh2Sm1qeXZoNWl1UkcrWnNreVYvTE0wa2pobDRpcVg1R2VvRWpKRXBRclg2T0dQcE5wdVMxUzBMbGRVcWpmZ2Z6RDlJbklxdlJKOGJZYWpWTzBvU2JpdnBNT2YzbGtpZ3hWMzNLejRwaUZVRDE5QmRrVU0raElMT1d4Ui9WSVgzaDhDdmt6OTZndlcrcHVxRnE3VXZSandVc3pRaCtlZmFsM21xLzF3eGQxK1YxMjBsNGcvTjFWb2lGK2RkTWhKN0lHeWlBOElybFdBSnNCam1Xd2dCZlpNZDV1c1M2YklBelM4QUVnaVo1elpXUnc5Y1U4NWdKMlJZRkJOLy9Hd0FBLy8vUnVCSFRZeFFBQUE9PQ==
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.rolled-back.v5
  namespace: shop
  uid: 434d1a29-f58a-4981-95ca-2d3a4def52be
  creationTimestamp: 2027-01-02T03:19:43Z
  labels:
    modifiedAt: "1798859984"
    name: rolled-back
    owner: helm
    status: deployed
    version: "5"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-02T03:19:44Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLyt4WTczT2F6QmIrVjVpOVg5VWdGRk9ZNlFlMUZUWEdOTkdJY08xMGxtVUZkTmxsWVBGWEovLzduVjJpd1RScDJyeHo1MzAvdkU0N0kyVFAyZk9jNTluSEF6OEFoUWtHRnNnWUlUaW8reEN0UVEzRWRNbUE5UU1zNHl6bjN3T2NFcmJIQWJDQXBtcVhkYlZaVjdXcHFsdk5TOHY0MEREVWxtNjBES1BwZ1JvZzhKY0JwdlZCYjVnZldwY3R6V2hxSWlEQU9jcmlsTWVNQWd2Y01VSkVEUXBuaWc1cUlPZVFGem13d0NubFF3MmdDR1pjbEpkZ0RnUElvZmoraUdPTGZWQURHNXpsWmNKbVEyMm9vQVpnR3M5T056ZWFTRU1ZV2dPTEZvVFVBTWRKU2lESE9iRCtlOHAxdW5tQkdGM0dZV01QRXlKS2xsc0NkOTVKWjhsc2p6U3k4VmNzREZaZnJxQkdDdTh6QzI4MXMvQVNRcWRPYjl0Tm1pU3dlMnQzZmhmZGhDd2MyRWJrTy9ldFFYZDRpZmZ0NGo2WjVaN1RPM2dUNDhaMW1tVFFiNW9qWjd6eEV5LzE5b01yeis2cDdwUmREYm9kaXBJWkNXeFNlQWNXRGlpL0hIUU54M1YyVFc5K1hYajZrSGp6dTlSUFVMaWNxM0UzL1BRSjFFRENBaDVMUEUzelVwVmNOS2VxYXNsL0huaW92WUMzN0hhQ0tYOERzenZ2Yk5IZTFLNXYwd3c2eHZvbTdueng1cDNjMXduM0hFTjlIL2JlRm5VSFYwanZFUGNnY1I4OFowZGMvVzZEVnVLNkhRN3NaaFRZWXphMWU3SG43QTR5dDdqZjdVU28zLzZ0L0lOdVIvV2M1dGEzZTZvM1BlVTlyN2ZNbWJ2T2tQajk2MVkzYmovZWEwdnNOM0U3eG5vZWpzaVErUFlzUXRwOU1VMTYzSnQwek9Xa0tXcUp5NWpPQWRtelZTWG55dGNNMVhWSTRjMkhsZnJGZnpYMFJZN3BpZU9KeEQ4Zms5RmE5ay93eThYK2c3TzRkZ2lkWnVScDk2MUJQeUR1aXUxR3EzWngzV2J2MVVIRTJQb3RCU1E5MWRYQ1RWWDlrOFNNMzhkOHRQRzFYSGJNZFl6QzErK2l3Q1libng0NzMyR2VzK01qT21ZalRhNXREZnFkRGRKdk9YU01RMkQzY3IrNzIvcjZXQjNOWjF0UEgwYWVmVjlWVXV3NjQ4elh2R1JxRXc3bnQ2M0I1L2JMU3VpUHQ1NVRZYncvSkVpL2l4Qzl1L1cxWGVycTY5YmdpMEdDWkxZL3JiSEhHNS9lUmRBeENLTG5haGxOT29YQStZWmltSytaMmF1czJpWG1NdDZML1A2TW9MMVJ4dlNiNWw4NDhUbEdHZVovNEhEMzJteUZrdGs3VC9odTQybWtHSVRwVTF5L0V5RjlyUHY2Y1AzVW94UEdyVHNmSHdMTjNIdmR6c2VCUGRERzlxeHc5NkpuZzZ0M1l1WTQ1L21mUUxiTjlidmd6c2ZjMXppUnROcTl3azlNMVJWR3JSbW5ndy90V2U1UGpBUHNtcExPbTdpamV2T3gycVZQTWtUSlRFaDhIL1E2Rzk4bUt6eGw0VFNaYWQ1Y210bUxodklrdTg3QmQ4ek11ejBaVU9vN1BTcE1KckJuaCtEenlTejRhS0plL1YvNjRPdzJyblA3aDhmN2ppRDl0bnFFOTZJdjdueW8zdHRtRHAyeGNSTjNicnk1UjVDczQ4VWp5RS8xMmJLR3E1OE5VKzdUdXA1ODJJNVc3ZCtSMUxjYTJFQlNpSm5oQndnempIbE1RMkNCQ0JQQ1FBMEk4NnhNSUNuTTh5M0x4RkJFR2NWaUFzbFJoQk40bkVIS3E2ZGRWVlZ1ZWI1ckRTeGpJcllzWTk2VVBTaEhGMUhpV1QwUE5aQkFHaTl4em9FRjZ2WDZndjVIbWJBaVE5aFN0dGkvZU5FYUZ2UnBqcktVVFhOQnhiR3hGbFJSanZBc3hVL013cnY5OUdsQjF6RU5MR1VpNHhmME9LM0o1UVQ2bU9UeXE2SkVtQ1FOemhoWng3eXhKTVVPQlkyWVhZZ0RheW1WeWZUTjFYa0tSZjE1eEZLeDlxY0VkY0xDbUM3b2d2NFNjV1hjK3dYaUkrV1dJaGsvd3UzSzRHdVkvak1RbDFqZWhQeHM0anVIRGRNMHZ4RFlTNFNmVDJ2L0dSQmhtaTVvbm1Ja2Q4NHh3WWl6N0xHTUJISVVqYXFGS1FMUEN4a1U1ZGlPWTJnVm0vaVE4elN2SjFLVVV6bmlneGpsTUtZNGU0cXRLM0VDdzVJR1N4N0pwNnl2SUZ6UVIxTTVlMGlwTHNzVHRzYWdCZ1JOd0FKZldTQjloMGZsZzlIRkt6OTlGU040THZhUzhLOHNlTVkwcEpSeEtCN2F6dWpPSXpreVdvckkvemNxUWphaW9vbG5CSnlhTDhxc2RyL005Qml0S0JuT09jejRWMFppdExlVU1kN2dETlFBM21ES0JRbEF4SU52ajArOVdVR0Z6YVlSekFVeDRLRXlkSng3RUF6K0phbnN3N3M1S29OZnBrZ2VsTDlJa3Z5eFBKRTBaUDVySkZVZmtWN2h5QmNXVlBIUElmUC9rS21VNWJ3ZTA1eERRbXJ5b2tqRERBYjRiNlJQVkZhaFQ5eGp5K1VvVG1KdUtlb0xkdnJibGlneHYrbUo1ZjdsWDM5REJkVVdDaTRyVFh3dURwa0xCOThoLy9rRjFrZEwxUnVxYm1pWHFubHBpbmtNc1NRbCtCZnJ6VWJ6VW10OWJLbXFYSCtVM3FSQUNPT2dmS1VWWUpIaWV5b0F4UEl0RlBEeGttVll3cXlqREV0MWdHOXk2ankreURKcTRFUVZzSURnU3I3cVNzbitlNEo1eElSMjh4eUNoLzhGQUFELy8wWVlhM3pvRXdBQQ==
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.suspended.v1
  namespace: shop
  uid: e813909f-f19a-4d50-b4a4-5af7c1fc76c3
  creationTimestamp: 2027-01-02T03:18:00Z
  labels:
    modifiedAt: "1798859893"
    name: suspended
    owner: helm
    status: deployed
    version: "1"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-02T03:18:13Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLytSWWIyL2FQdGYrS3BHZnQ3Ukx3cUJOcEwwZ2JJUlFTdGRDQ2NuRE5EbU9TUUtPSFNVTy82Wjk5MXQyU3BwMjdhOWJmN3ExRnpkcUpRZyt4K2M2MXprWHgvNEJLRXd4TUVGUkZobW1JUTVCQ3lSMHhZRDVBNnlTdk9EZlE1d1Jkc0FoTUlHdTZoZG5xbmFtNmpPMWJXb1hacWQ5ZnZsUnZ6QXV1eDgxSDdRQWdYOW9FT0lDNVVuR0UwYUJDUnhhY0VpSWdsaWFFY3d4YUlHQ1ExNFd3QVMxMTU4dGdHS1ljeEZoaWprTUlZZmkvUU9RSFE1QUMyeHhYbFErdFhQMVhBVXRBTE5rWGovYzZzSU5ZV2dEVEZvUzBnSWNweG1CSEJmQS9QL2FWLzN3QTJKMGxVVG5CNWdTRWJYY0VuZ0xLNXVuOHdQU3lUWllzeWhjZjdtQ09pbjl6eXk2MVkzU1R3bWR1WU5kUDlWSWFBODIzdUl1dm9sWTVOaWRPSER2dTA1L2RJRVB2ZkkrblJlK096ajYwODZONTJyRUdXckcySjFzZzlUUC9JTno1ZHNEMVp1eEs2ZHZVWlRPU1dpVDBqK3l5S0g4d3VsM1hNL2RhLzdpdXZUYkkrSXY3cklnUmRGcW9TYjk2Tk1uMEFJcEMza2k4V2pHaFNycDBHYXFhc28vSC94c3ZZQzN5bmFLS1g4RHM3ZXdkdWhnNk5lM1dRN2R6dVltc2I3NEM2c0kyb1Q3YmtkOUgvYkJEdldkSzlTMmlIZVV1SSsrdXlkZSsyNkwxdUp6TDNKc0xRN3RDWnZaZzhSMzkwZnBXenp2V3pFYTluN0x2OU8zVk4vVmRvRTlVUDFaN2ZkcHZKWFB3bk5ISkJoZWQvdEo3K0ZaVDJLL1NYb0piaGZSbUl4SVlNOWpwTitYczNUQS9hbGxyS2FhaUNXcGJLd2pzdWZyaHM5MW9IZFV6eVdsdnhnMTRoZi9haFFJSDdPYTQ2bkV2NWlROFVibVQvREx4ZjdPRTd0ZUJGMHQ5dlg3cmpNTWliZG0rL0c2VjE3MzJIdnJJR1pzODFZRnBBUFYwNk50cy9xbnFaRzhqL2w0RytpRnpKam5kc3FnZlJlSE50a0c5SlI1aS9udW5vL3BoSTExdWJickRLMHRhdDl5NkhhT29UMG9ndjUrRjdRbjZuZ3gzL250VWV6Yjk4MUtTangza2dlNm44NXN3dUhpdHV0ODdyMWNDY1BKem5jYmpBOUhCTFh2WWtUdmJnTjluM250VGRmNTBpRmhPai9VYSt6Sk5xQjNNWFE3Qk5HbjFUS2VXcVhBK1ViRnNFQTM4bGRadFN2TWxiMGZCOE01UVlkT1pUUFVqSC9SOFFWR09lWi9vSEQzK255TjB2azdPM3kvOVhWU09sSDJhRGUwWXRTZXRJUDJhUE9Zb3hyanpsdE1qcUZ1SFB5K2RlbllqajZ4NTZWM0VEbHpydDZKbWVPQ0YzOEMyVFkyNzRLN21QQkE1MFRTYWcvS0lEVlVUd2kxM3FrYkg5cnpJcGgyanJCdlNEcHZFa3YxRnhPMVR4L0xFS1Z6VWVLSGNHQnRBNXVzOFl4RnMzU3Urd3NwWmk4S3ltUFpXY2ZBTlhML3RoYWdMSEFIVkloTWFNK1A0ZWRhTFBoNHFsNzlWL0xnN3JlZWUvdUg3WDFIVVB1MjJjSUhrUmR2TVZMdmJhT0E3cVJ6azFnMy9zSW5TTWJ4WWd2eU9qNWJ4bkQxcTJES2ZiclgwNCs3OGJyM095WDFyUVcya0pSaVp2Z0JvaHhqbnRBSW1DREdoRERRQWtJOEd4TklCb3RpeDNJeEYxRkdzWmhBQ2hUakZKNW1rT3JUNDY2cUtyZDh1bXNMckJJaXRxeHMzaXg3VUkwdUw0V29hT0w3Rk5Ka2hRc09USEIyZHJhay82ZE1XWmtqYkNvN0hIeDRVU0NXOUhHYU1wV3R0cVNpZWN3bFZaUVRTRk1KVXFQMGJ6OTlXdEpOUWtOVG1VcjdKVDNOYkhJNWdRRW1oWHlyS0RFbTZUbG5qR3dTZnI0aTVSNkY1d243SU5yV1ZPb0I5YzIxUlFaRjlFWE1NckgybWZrWllWRkNsM1JKL3hGdFkrRDdCN1NuakpyS1EwSlBZUHZTL0JwbWZ4OXZoZVJOd004bXZxZWdZWllWSDdZMXVzLzEycjhQRDJiWmtoWVpSbkxYQWhPTU9Nc2ZRa2doUi9HNEdaUWlzUHhpcnlpblJKd01tNmpFaXp4MThwb2JSYWxERVMvRUtJY0p4Zm1qNVptU3BEQ3EwbTlLYVhqMCtTSzJKWDJRa2lkSGs4ZEZSY28yNHFRa3FBRW0rTXBDcVRVOHJnNURIMTc1dVd1MC9mUHlya2oreXNKbjdFSktHWWZpclBhRTRpS1dZNktwQ1A5L3FRcGtFaHAxOEN6eGRkSkZpTTJzUC9pcHJCVWx4d1dIT2YvS1NJSU9wakxCVzV5REZzQmJUTGxJUHhEMjROdkRRVGN2cVpEVkxJYUZvQVQ4YkF3WlRiMkI0Zjg2UFNJSDcyYW5NbjZaSE5rYy80b2UrU05kMHpOaXdXdjBOSTlDcjdBVENMbHA2T1NJQlgvSVVjWUtmcFpVMXlBdCthSE1vaHlHK0M4Uko2SnFFQmRBdEdHcjFUaEpFMjRxNmd2QytkdnlKL0crb1gvVjd0VjN2OEYrTTNtQ3hVYjZuaGVGOUlYRDc1RC9la3QxYWFvWDU5M09SZmRTYSt1R21MaE85MUd2cmRmYTU3cHFHQjh2MUV1NS9sUnkweEloak1QcTBpckV3c1gzVEFCSTVEMFRDUENLNVZqQ1BFTTVsblVCdnNtNThuUlZwYlZBVFpPbzI1aGw4aklySTRmdktlWXhFMVZiRkJEOC9FOEFBQUQvLzhsU0ZNdkxFd0FB
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.tested.v1
  namespace: shop
  uid: cf9dfce4-e815-4ace-b5bd-6b8a61e7e0ee
  creationTimestamp: 2027-01-02T03:18:01Z
  labels:
    modifiedAt: "1798859894"
    name: tested
    owner: helm
    status: deployed
    version: "1"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-02T03:18:27Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLytSWWJYUGFPdFArS3g0OVg0SDZKWWJZTS8wQXRCZ1RRcHBBTVBaRHB5UGJ3amJJa3NlV2VldjB2OThqT1NGT21qUXY1ejduZkxpWmRnWWM3V3F2dlM2dGR2MFRFSmdpWUFLR0NvWkMwQUFKV1ZGZy9nU3JKQy9ZanhCbG1CNVFDRXlneW1xbktTdE5XWjNKbXFsMFRQMnNKWjhaMnBtbUsyY2VhQUFNMzJrUW9pTElrNHdsbEFBVDJLUmdFR01wb0dtR0VVT2dBUW9HV1ZrQUU1eTgvbXFBSUlZNTR4R21pTUVRTXNpLzM2SFlJUjgwd0JibFJlVlRhY2t0R1RRQXpKTDU2ZUZXNVc0d0RUYkFKQ1hHRGNCUW1tSElVQUhNLzY5bDVPN2hwNENTVlJLMURqREZQR3F4SlhBWHZXeWV6ZytCaXJmK21rYmgrdXNGVkhIcGZhSFJ0V3FVWG9ySnpCbnMrcW1DUTJ1d2NSYzM4VlZFSTl2U1k5KzViZHY5VVFjZHV1VnRPaTg4WjNEMHB2cVY2eWpZSGlyRzJKbHMvZFRMdklOOTRWa0QyWjNSQzd2ZkkwRTZ4NkdGUys5SUk1dXdqdDNYSGRmWks5N2lzdlMwRWZZV041bWZCdEZxSVNmOTZQTm4wQUFwRFZraThDaEdSeFowS0ROWk5zVS9EL3hxUElPM3luYUtDSHNGczd2bzdZS0RvVjVlWnpsMDlNMVYwdnZxTFhxRnIySG1PYnI4TWV5RFhkQzNMd0t0aDkyandIMzBuRDEydFp0dHNPYS91NUZ0S1hGb1Rlak1HaVNlc3o4SzMveDV2eGNIdys2Yi9OdjludXc1eXM2M0JySTNPL2w5SEcvbHMzQ2RFZmFIbCsxKzByMTcxaFhZcjVKdWdyUWlHdU1SOXExNUhLaTM1U3dkTUcvYU0xWlRoY2VTVkRhOVkyRE4xeldmYTEvVlpkZkJwYmNZMWVMbi8rWEk1ejVtSjQ2bkF2OWlnc2Nia1QvT0wrUDcyNC9zdWhGMGxOaFRiOXYyTU1UdW11N0g2MjU1MmFVZjFVRk02ZVkxQmFRRDJWV2piVjM5MDlSSVBzWjh2UFhWUW1UTWRmVFMxMjdpME1KYm45eG52a2M5WjgvR1pFTEhxbGpidG9lOWJhQmRNK2pveDlBYUZINS92L08xaVR4ZXpIZWVOb285NjdhdXBNUjFKcm12ZXVuTXdnd3VydHYybCs3elNoaE9kcDVUWTN3NHdvRjJFd2ZrNXRwWDk1bXJiZHIyVngySDZmeHdXbU5OdGo2NWlhR2o0NEE4VnN0NDJpczV6bGNVUTMzVnlGOWsxYW93Vi9aZTdBL25PRGpvbGMxUU1mN0NpUzlRa0NQMmpncDNxODdYUVRyLzRBbmZiejBWbDNhVVBkZ05lM0dnVFRSZkcyMGVjblRDdUhNWGsyT29HZ2V2M3p1M0xWdWRXUFBTUGZDYzJSY2Z4TXh2dk9JOWtDMWo4eUc0aXduelZZWUZyZGFnOUZORGRubWhWdlhUd1lmV3ZQQ24raEgyRFVIblZkS1R2Y1ZFN3BNSEdRYnBuRXY4RUE1Nlc5L0NhelNqMFN5ZHE5NUNGTE5uQzhxRDdIcEgzekZ5Ny9wVWdETGZHUkJlWkVKcmZneS9uSW9GRzAvbGk3OGxEODUrNnpyWDd6emVOempRcnV0SCtNRHo0aTVHOHExbEZOQ1o2RmRKNzhwYmVEZ1FjVHg3Qk5rcFBrdkVjUEY3d1JUN3RDK25aN3Z4dXZzV1NYMXZnQzNFSmU4WmZvSW9SNGdsSkFJbWlCSEdGRFFBTDU2MURpU0RSYkdqT2UrTENDV0lkeUJGRUtNVTN2Y2cxYStIWFdWWmJQbDQxd1pZSlpodldkbThLbnVRUXBLc1VNR0FDWnJONXBMOG56U2xaUjRnVTlvaC85T3pCV0JKSHJvbFU5b3FTOElQaDdra2tuUVB3cFQ4MUNpOTY4K2ZsMlNUa05DVXBzSitTZTU3TXJFY1F4L2hRbnlWcEJqaHRNVW94WnVFdFZhNDNBZGhLNkdmK0xFMHBhcjdmSFZoa1VFZWVoSFRqSyt0MnpZeGpSS3lKRXZ5UjV5MVZ1NFBPTy9wTkNYQjVqM0l2akMraE5tL2liTkM4Q3JRSnozY1k3QXd5NHBQSEhHRjY4dHA3YjhKREdiWmtoUVpDc1IrQmNJb1lEUy8yenlGTElqSDlYQWtqdUt4c1NUZDQ3KzNxb1BoSC96WXc3TStKT2tVQlA4RWxEQ1lFSlEvbURXbEpJVlJsWEpUSFBBSGg3OURXcEs3YXZCa3VoQXJpcFJ1K0tURGlRQW0rRVpEVVN0WVhBMHpuMTY0cm1ySCtxbUlLMHEvMGZBSmw1QVF5aUNmdFI0UldzU2l6YXRDL3NjNUYvQnJyRDlKOWluUmZIazkwNVdUTzJ0SnlsSEJZTTYrVVp3RUIxT2FvQzNLUVFPZ0xTS01aMTFrRzN5L0cxSHprdkNhTFV4UStBT3kzMmZWYzFOVldwMzJ1YXlwaGl4bTFmdXA5TVgxN1paeExyZmJjdWRjNSt1ekdCYWM1MmtaQkFpRjFlZ2FJdTdpUjhialRNUzBDWHkwb2pscWNnNmFRWTRFUWVEN280YmxycnpCOEg5WEp4ejloMlZTR1QrdkVuRTQvNHBPbEhaTFVlU09yTGZWOXB0MG9yVE96blhka050eSsrL1FpV2c3VGpvWlVmOGxuZFNIdXhkazR2T2lXN3NuUnRSL3AxZ3lXckJtVXIzWWFZZ2ZaUmJsTUVUL3VJSjRQRFVGK1REWTBOVnFuS1FKTXlYNW1idmp6WmVBUVBxblc2RGF1dnJER3pSWXp4a25yNWExOTBsVFBtKzFGVVZ0cTJkeTV5M1NWTTVhcXRIcG5LdWErbDlRNXZmYWV6aWxBVTc4QUJOd2dzUkx1UXdmZnFTSXhaUnJ0U2dnK1BXZkFBQUEvLzlTMHlicWtCUUFBQT09
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: suspended-login
  namespace: shop
  uid: 35d3aad3-cfdd-42dc-8b02-286e5ac9dcc9
  creationTimestamp: 2027-01-02T03:18:01Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: suspended
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: suspended
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:18:01Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:password: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  password: bm9uZQ==
type: Opaque
---
apiVersion: v1
kind: Secret
metadata:
  name: tested-login
  namespace: shop
  uid: 358d9caf-cbaa-4c14-9b87-5beaab00053f
  creationTimestamp: 2027-01-02T03:18:02Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: tested
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: tested
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:18:02Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:password: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  password: bm9uZQ==
type: Opaque
---
apiVersion: v1
kind: Secret
metadata:
  name: values
  namespace: shop
  uid: 87fde5ac-30ad-4b00-b77f-4bcc2126963a
  creationTimestamp: 2027-01-02T03:17:37Z
  labels:
    kustomize.toolkit.fluxcd.io/name: releases
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:17:37Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:values.yaml: {}}, f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
data:
  values.yaml: cGFzc3dvcmQ6IGNvcnJlY3QtaG9yc2UtYmF0dGVyeQo=
type: Opaque
---
apiVersion: v1
kind: Service
metadata:
  name: cart
  namespace: shop
  uid: 4b65d378-4d5d-4547-99fc-0e265af721cd
  creationTimestamp: 2027-01-02T03:17:36Z
  labels:
    kustomize.toolkit.fluxcd.io/name: apps
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T03:17:36Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:ports: {'k:{"port":80,"protocol":"TCP"}': {.: {}, f:port: {}, f:protocol: {}, f:targetPort: {}}}, f:selector: {}}}}
spec:
  ports:
    - protocol: TCP
      port: 80
      targetPort: 80
  selector:
    app: cart
  clusterIP: 127.1.121.95
  clusterIPs:
    - 127.1.121.95
  type: ClusterIP
  sessionAffinity: None
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
status:
  loadBalancer: {}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cart
  namespace: shop
  uid: 032a31b1-514e-4310-9aac-b91ef098c0a9
  generation: 1
  creationTimestamp: 2027-01-02T03:17:36Z
  labels:
    kustomize.toolkit.fluxcd.io/name: apps
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  annotations:
    deployment.kubernetes.io/revision: "1"
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: apps/v1, time: 2027-01-02T03:17:36Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:replicas: {}, f:selector: {}, f:strategy: {}, f:template: {f:metadata: {f:labels: {f:app: {}}}, f:spec: {f:containers: {'k:{"name":"cart"}': {.: {}, f:image: {}, f:name: {}, f:resources: {}}}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: 2027-01-02T03:17:37Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:deployment.kubernetes.io/revision: {}}}, f:status: {f:availableReplicas: {}, f:conditions: {.: {}, 'k:{"type":"Available"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Progressing"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:readyReplicas: {}, f:replicas: {}, f:updatedReplicas: {}}}, subresource: status}
spec:
  replicas: 1
  selector:
    matchLabels:
      app: cart
  template:
    metadata:
      labels:
        app: cart
    spec:
      containers:
        - name: cart
          image: cart:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 25%
      maxSurge: 25%
  revisionHistoryLimit: 10
  progressDeadlineSeconds: 600
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: failed-app
  namespace: shop
  uid: f6d18deb-821b-4f91-8bde-750e610f9c16
  generation: 1
  creationTimestamp: 2027-01-02T03:17:55Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: failed
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    deployment.kubernetes.io/revision: "1"
    meta.helm.sh/release-name: failed
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: apps/v1, time: 2027-01-02T03:17:55Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:selector: {}, f:template: {f:metadata: {f:labels: {f:app: {}}}, f:spec: {f:containers: {'k:{"name":"failed-app"}': {.: {}, f:image: {}, f:name: {}}}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: 2027-01-02T03:17:56Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:deployment.kubernetes.io/revision: {}}}, f:status: {f:availableReplicas: {}, f:conditions: {.: {}, 'k:{"type":"Available"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Progressing"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:readyReplicas: {}, f:replicas: {}, f:updatedReplicas: {}}}, subresource: status}
spec:
  replicas: 1
  selector:
    matchLabels:
      app: failed-app
  template:
    metadata:
      labels:
        app: failed-app
    spec:
      containers:
        - name: failed-app
          image: web:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 25%
      maxSurge: 25%
  revisionHistoryLimit: 10
  progressDeadlineSeconds: 600
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: filtered-app
  namespace: shop
  uid: b3a7551a-dac3-4536-b98c-43296d89a80e
  generation: 1
  creationTimestamp: 2027-01-02T03:17:57Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: filtered
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    deployment.kubernetes.io/revision: "1"
    meta.helm.sh/release-name: filtered
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: apps/v1, time: 2027-01-02T03:17:57Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:selector: {}, f:template: {f:metadata: {f:labels: {f:app: {}}}, f:spec: {f:containers: {'k:{"name":"filtered-app"}': {.: {}, f:image: {}, f:name: {}}}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: 2027-01-02T03:17:57Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:deployment.kubernetes.io/revision: {}}}, f:status: {f:availableReplicas: {}, f:conditions: {.: {}, 'k:{"type":"Available"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Progressing"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:readyReplicas: {}, f:replicas: {}, f:updatedReplicas: {}}}, subresource: status}
spec:
  replicas: 1
  selector:
    matchLabels:
      app: filtered-app
  template:
    metadata:
      labels:
        app: filtered-app
    spec:
      containers:
        - name: filtered-app
          image: web:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 25%
      maxSurge: 25%
  revisionHistoryLimit: 10
  progressDeadlineSeconds: 600
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: from-git-app
  namespace: shop
  uid: f3dd042c-95ca-4fa9-9a46-79fbc242c2e2
  generation: 1
  creationTimestamp: 2027-01-02T03:18:20Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: from-git
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    deployment.kubernetes.io/revision: "1"
    meta.helm.sh/release-name: from-git
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: apps/v1, time: 2027-01-02T03:18:20Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:selector: {}, f:template: {f:metadata: {f:labels: {f:app: {}}}, f:spec: {f:containers: {'k:{"name":"from-git-app"}': {.: {}, f:image: {}, f:name: {}}}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: 2027-01-02T03:18:21Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:deployment.kubernetes.io/revision: {}}}, f:status: {f:availableReplicas: {}, f:conditions: {.: {}, 'k:{"type":"Available"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Progressing"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:readyReplicas: {}, f:replicas: {}, f:updatedReplicas: {}}}, subresource: status}
spec:
  replicas: 1
  selector:
    matchLabels:
      app: from-git-app
  template:
    metadata:
      labels:
        app: from-git-app
    spec:
      containers:
        - name: from-git-app
          image: web:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 25%
      maxSurge: 25%
  revisionHistoryLimit: 10
  progressDeadlineSeconds: 600
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: from-oci-app
  namespace: shop
  uid: a77f3d8e-2d1d-4388-a5af-3a554c5c4739
  generation: 1
  creationTimestamp: 2027-01-02T03:17:53Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: from-oci
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    deployment.kubernetes.io/revision: "1"
    meta.helm.sh/release-name: from-oci
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: apps/v1, time: 2027-01-02T03:17:53Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:selector: {}, f:template: {f:metadata: {f:labels: {f:app: {}}}, f:spec: {f:containers: {'k:{"name":"from-oci-app"}': {.: {}, f:image: {}, f:name: {}}}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: 2027-01-02T03:17:55Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:deployment.kubernetes.io/revision: {}}}, f:status: {f:availableReplicas: {}, f:conditions: {.: {}, 'k:{"type":"Available"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Progressing"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:readyReplicas: {}, f:replicas: {}, f:updatedReplicas: {}}}, subresource: status}
spec:
  replicas: 1
  selector:
    matchLabels:
      app: from-oci-app
  template:
    metadata:
      labels:
        app: from-oci-app
    spec:
      containers:
        - name: from-oci-app
          image: web:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 25%
      maxSurge: 25%
  revisionHistoryLimit: 10
  progressDeadlineSeconds: 600
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: frozen-packaged-app
  namespace: shop
  uid: 0e37b9e1-6fef-423c-8346-d89da7cbd2f3
  generation: 1
  creationTimestamp: 2027-01-02T03:17:52Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: frozen-packaged
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    deployment.kubernetes.io/revision: "1"
    meta.helm.sh/release-name: frozen-packaged
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: apps/v1, time: 2027-01-02T03:17:52Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:selector: {}, f:template: {f:metadata: {f:labels: {f:app: {}}}, f:spec: {f:containers: {'k:{"name":"frozen-packaged-app"}': {.: {}, f:image: {}, f:name: {}}}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: 2027-01-02T03:17:53Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:deployment.kubernetes.io/revision: {}}}, f:status: {f:availableReplicas: {}, f:conditions: {.: {}, 'k:{"type":"Available"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Progressing"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:readyReplicas: {}, f:replicas: {}, f:updatedReplicas: {}}}, subresource: status}
spec:
  replicas: 1
  selector:
    matchLabels:
      app: frozen-packaged-app
  template:
    metadata:
      labels:
        app: frozen-packaged-app
    spec:
      containers:
        - name: frozen-packaged-app
          image: web:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 25%
      maxSurge: 25%
  revisionHistoryLimit: 10
  progressDeadlineSeconds: 600
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: frozen-pulled-app
  namespace: shop
  uid: 8bb274b6-5d5e-4e3b-a77b-f34140877f76
  generation: 1
  creationTimestamp: 2027-01-02T03:17:53Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: frozen-pulled
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    deployment.kubernetes.io/revision: "1"
    meta.helm.sh/release-name: frozen-pulled
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: apps/v1, time: 2027-01-02T03:17:53Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:selector: {}, f:template: {f:metadata: {f:labels: {f:app: {}}}, f:spec: {f:containers: {'k:{"name":"frozen-pulled-app"}': {.: {}, f:image: {}, f:name: {}}}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: 2027-01-02T03:17:55Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:deployment.kubernetes.io/revision: {}}}, f:status: {f:availableReplicas: {}, f:conditions: {.: {}, 'k:{"type":"Available"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Progressing"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:readyReplicas: {}, f:replicas: {}, f:updatedReplicas: {}}}, subresource: status}
spec:
  replicas: 1
  selector:
    matchLabels:
      app: frozen-pulled-app
  template:
    metadata:
      labels:
        app: frozen-pulled-app
    spec:
      containers:
        - name: frozen-pulled-app
          image: web:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 25%
      maxSurge: 25%
  revisionHistoryLimit: 10
  progressDeadlineSeconds: 600
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: plain-app
  namespace: shop
  uid: f0343c9e-0ed5-44e8-a76a-4c5849a1a415
  generation: 1
  creationTimestamp: 2027-01-02T03:18:02Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: plain
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    deployment.kubernetes.io/revision: "1"
    meta.helm.sh/release-name: plain
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: apps/v1, time: 2027-01-02T03:18:02Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:selector: {}, f:template: {f:metadata: {f:labels: {f:app: {}}}, f:spec: {f:containers: {'k:{"name":"plain-app"}': {.: {}, f:image: {}, f:name: {}}}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: 2027-01-02T03:18:05Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:deployment.kubernetes.io/revision: {}}}, f:status: {f:availableReplicas: {}, f:conditions: {.: {}, 'k:{"type":"Available"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Progressing"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:readyReplicas: {}, f:replicas: {}, f:updatedReplicas: {}}}, subresource: status}
spec:
  replicas: 1
  selector:
    matchLabels:
      app: plain-app
  template:
    metadata:
      labels:
        app: plain-app
    spec:
      containers:
        - name: plain-app
          image: web:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 25%
      maxSurge: 25%
  revisionHistoryLimit: 10
  progressDeadlineSeconds: 600
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: post-render-failed-app
  namespace: shop
  uid: 3c8d6232-4aee-43cb-b52d-628c88092eab
  generation: 1
  creationTimestamp: 2027-01-02T03:18:02Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: post-render-failed
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    deployment.kubernetes.io/revision: "1"
    meta.helm.sh/release-name: post-render-failed
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: apps/v1, time: 2027-01-02T03:18:02Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:replicas: {}, f:selector: {}, f:template: {f:metadata: {f:labels: {f:app: {}}}, f:spec: {f:containers: {'k:{"name":"post-render-failed-app"}': {.: {}, f:image: {}, f:name: {}}}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: 2027-01-02T03:18:04Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:deployment.kubernetes.io/revision: {}}}, f:status: {f:availableReplicas: {}, f:conditions: {.: {}, 'k:{"type":"Available"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Progressing"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:readyReplicas: {}, f:replicas: {}, f:updatedReplicas: {}}}, subresource: status}
spec:
  replicas: 1
  selector:
    matchLabels:
      app: post-render-failed-app
  template:
    metadata:
      labels:
        app: post-render-failed-app
    spec:
      containers:
        - name: post-render-failed-app
          image: web:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 25%
      maxSurge: 25%
  revisionHistoryLimit: 10
  progressDeadlineSeconds: 600
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: post-rendered-app
  namespace: shop
  uid: e0543916-ccc6-4ad6-a50e-d8ff55002ab4
  generation: 1
  creationTimestamp: 2027-01-02T03:18:02Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: post-rendered
    helm.toolkit.fluxcd.io/namespace: shop
    team: shop
  annotations:
    deployment.kubernetes.io/revision: "1"
    meta.helm.sh/release-name: post-rendered
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: apps/v1, time: 2027-01-02T03:18:02Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}, f:team: {}}}, f:spec: {f:replicas: {}, f:selector: {}, f:template: {f:metadata: {f:labels: {f:app: {}}}, f:spec: {f:containers: {'k:{"name":"post-rendered-app"}': {.: {}, f:image: {}, f:name: {}}}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: 2027-01-02T03:18:05Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:deployment.kubernetes.io/revision: {}}}, f:status: {f:availableReplicas: {}, f:conditions: {.: {}, 'k:{"type":"Available"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Progressing"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:readyReplicas: {}, f:replicas: {}, f:updatedReplicas: {}}}, subresource: status}
spec:
  replicas: 2
  selector:
    matchLabels:
      app: post-rendered-app
  template:
    metadata:
      labels:
        app: post-rendered-app
    spec:
      containers:
        - name: post-rendered-app
          image: web:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 25%
      maxSurge: 25%
  revisionHistoryLimit: 10
  progressDeadlineSeconds: 600
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: rolled-back-app
  namespace: shop
  uid: 8614f957-6655-4cbf-82c8-f18495dec91b
  generation: 1
  creationTimestamp: 2027-01-02T03:18:01Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: rolled-back
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    deployment.kubernetes.io/revision: "1"
    meta.helm.sh/release-name: rolled-back
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: apps/v1, time: 2027-01-02T03:18:01Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:selector: {}, f:template: {f:metadata: {f:labels: {f:app: {}}}, f:spec: {f:containers: {'k:{"name":"rolled-back-app"}': {.: {}, f:image: {}, f:name: {}}}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: 2027-01-02T03:18:01Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:deployment.kubernetes.io/revision: {}}}, f:status: {f:availableReplicas: {}, f:conditions: {.: {}, 'k:{"type":"Available"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Progressing"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:readyReplicas: {}, f:replicas: {}, f:updatedReplicas: {}}}, subresource: status}
spec:
  replicas: 1
  selector:
    matchLabels:
      app: rolled-back-app
  template:
    metadata:
      labels:
        app: rolled-back-app
    spec:
      containers:
        - name: rolled-back-app
          image: web:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 25%
      maxSurge: 25%
  revisionHistoryLimit: 10
  progressDeadlineSeconds: 600
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: suspended-app
  namespace: shop
  uid: e9157215-8138-42b4-a994-0339828a84de
  generation: 1
  creationTimestamp: 2027-01-02T03:18:01Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: suspended
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    deployment.kubernetes.io/revision: "1"
    meta.helm.sh/release-name: suspended
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: apps/v1, time: 2027-01-02T03:18:01Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:selector: {}, f:template: {f:metadata: {f:labels: {f:app: {}}}, f:spec: {f:containers: {'k:{"name":"suspended-app"}': {.: {}, f:image: {}, f:name: {}}}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: 2027-01-02T03:18:02Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:deployment.kubernetes.io/revision: {}}}, f:status: {f:availableReplicas: {}, f:conditions: {.: {}, 'k:{"type":"Available"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Progressing"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:readyReplicas: {}, f:replicas: {}, f:updatedReplicas: {}}}, subresource: status}
spec:
  replicas: 1
  selector:
    matchLabels:
      app: suspended-app
  template:
    metadata:
      labels:
        app: suspended-app
    spec:
      containers:
        - name: suspended-app
          image: web:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 25%
      maxSurge: 25%
  revisionHistoryLimit: 10
  progressDeadlineSeconds: 600
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tested-app
  namespace: shop
  uid: 25291893-82f3-4c5a-bb56-ca8be5cb5c88
  generation: 1
  creationTimestamp: 2027-01-02T03:18:02Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: tested
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    deployment.kubernetes.io/revision: "1"
    meta.helm.sh/release-name: tested
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: apps/v1, time: 2027-01-02T03:18:02Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:selector: {}, f:template: {f:metadata: {f:labels: {f:app: {}}}, f:spec: {f:containers: {'k:{"name":"tested-app"}': {.: {}, f:image: {}, f:name: {}}}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: 2027-01-02T03:18:04Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:deployment.kubernetes.io/revision: {}}}, f:status: {f:availableReplicas: {}, f:conditions: {.: {}, 'k:{"type":"Available"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Progressing"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:readyReplicas: {}, f:replicas: {}, f:updatedReplicas: {}}}, subresource: status}
spec:
  replicas: 1
  selector:
    matchLabels:
      app: tested-app
  template:
    metadata:
      labels:
        app: tested-app
    spec:
      containers:
        - name: tested-app
          image: web:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 25%
      maxSurge: 25%
  revisionHistoryLimit: 10
  progressDeadlineSeconds: 600
---
apiVersion: batch/v1
kind: Job
metadata:
  name: failed-hook
  namespace: shop
  uid: 59a658d1-9063-45af-a77c-5161a01d2b2c
  generation: 1
  creationTimestamp: 2027-01-02T03:17:57Z
  labels:
    helm.toolkit.fluxcd.io/name: failed
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    helm.sh/hook: post-install,post-upgrade
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: batch/v1, time: 2027-01-02T03:17:57Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:helm.sh/hook: {}}, f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:backoffLimit: {}, f:template: {f:spec: {f:containers: {'k:{"name":"failed-hook"}': {.: {}, f:image: {}, f:name: {}}}, f:restartPolicy: {}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: batch/v1, time: 2027-01-02T03:17:58Z, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:failed: {}, f:ready: {}, f:startTime: {}, f:terminating: {}, f:uncountedTerminatedPods: {}}}, subresource: status}
spec:
  parallelism: 1
  completions: 1
  backoffLimit: 0
  selector:
    matchLabels:
      batch.kubernetes.io/controller-uid: 59a658d1-9063-45af-a77c-5161a01d2b2c
  manualSelector: false
  template:
    metadata:
      labels:
        batch.kubernetes.io/controller-uid: 59a658d1-9063-45af-a77c-5161a01d2b2c
        batch.kubernetes.io/job-name: failed-hook
        controller-uid: 59a658d1-9063-45af-a77c-5161a01d2b2c
        job-name: failed-hook
    spec:
      containers:
        - name: failed-hook
          image: hook:broken
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Never
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  completionMode: NonIndexed
  suspend: false
  podReplacementPolicy: TerminatingOrFailed
status:
  conditions:
    - {type: FailureTarget, status: "True", lastProbeTime: 2027-01-02T03:17:58Z, lastTransitionTime: 2027-01-02T03:17:58Z, reason: BackoffLimitExceeded, message: Job has reached the specified backoff limit}
    - {type: Failed, status: "True", lastProbeTime: 2027-01-02T03:17:58Z, lastTransitionTime: 2027-01-02T03:17:58Z, reason: BackoffLimitExceeded, message: Job has reached the specified backoff limit}
  startTime: 2027-01-02T03:17:57Z
  failed: 1
  terminating: 0
  uncountedTerminatedPods: {}
  ready: 0
---
apiVersion: batch/v1
kind: Job
metadata:
  name: filtered-hook
  namespace: shop
  uid: 54670e68-2c08-4d45-9db9-32320ebfc2b2
  generation: 1
  creationTimestamp: 2027-01-02T03:18:00Z
  labels:
    helm.toolkit.fluxcd.io/name: filtered
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    helm.sh/hook: post-install,post-upgrade
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: batch/v1, time: 2027-01-02T03:18:00Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:helm.sh/hook: {}}, f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:backoffLimit: {}, f:template: {f:spec: {f:containers: {'k:{"name":"filtered-hook"}': {.: {}, f:image: {}, f:name: {}}}, f:restartPolicy: {}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: batch/v1, time: 2027-01-02T03:18:02Z, fieldsType: FieldsV1, fieldsV1: {f:status: {f:completionTime: {}, f:conditions: {}, f:ready: {}, f:startTime: {}, f:succeeded: {}, f:terminating: {}, f:uncountedTerminatedPods: {}}}, subresource: status}
spec:
  parallelism: 1
  completions: 1
  backoffLimit: 0
  selector:
    matchLabels:
      batch.kubernetes.io/controller-uid: 54670e68-2c08-4d45-9db9-32320ebfc2b2
  manualSelector: false
  template:
    metadata:
      labels:
        batch.kubernetes.io/controller-uid: 54670e68-2c08-4d45-9db9-32320ebfc2b2
        batch.kubernetes.io/job-name: filtered-hook
        controller-uid: 54670e68-2c08-4d45-9db9-32320ebfc2b2
        job-name: filtered-hook
    spec:
      containers:
        - name: filtered-hook
          image: hook:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Never
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  completionMode: NonIndexed
  suspend: false
  podReplacementPolicy: TerminatingOrFailed
status:
  conditions:
    - {type: SuccessCriteriaMet, status: "True", lastProbeTime: 2027-01-02T03:18:02Z, lastTransitionTime: 2027-01-02T03:18:02Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
    - {type: Complete, status: "True", lastProbeTime: 2027-01-02T03:18:02Z, lastTransitionTime: 2027-01-02T03:18:02Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
  startTime: 2027-01-02T03:18:00Z
  completionTime: 2027-01-02T03:18:02Z
  succeeded: 1
  terminating: 0
  uncountedTerminatedPods: {}
  ready: 0
---
apiVersion: batch/v1
kind: Job
metadata:
  name: from-git-hook
  namespace: shop
  uid: 356e30f4-4500-416b-abb2-c85383883534
  generation: 1
  creationTimestamp: 2027-01-02T03:18:26Z
  labels:
    helm.toolkit.fluxcd.io/name: from-git
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    helm.sh/hook: post-install,post-upgrade
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: batch/v1, time: 2027-01-02T03:18:26Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:helm.sh/hook: {}}, f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:backoffLimit: {}, f:template: {f:spec: {f:containers: {'k:{"name":"from-git-hook"}': {.: {}, f:image: {}, f:name: {}}}, f:restartPolicy: {}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: batch/v1, time: 2027-01-02T03:18:27Z, fieldsType: FieldsV1, fieldsV1: {f:status: {f:completionTime: {}, f:conditions: {}, f:ready: {}, f:startTime: {}, f:succeeded: {}, f:terminating: {}, f:uncountedTerminatedPods: {}}}, subresource: status}
spec:
  parallelism: 1
  completions: 1
  backoffLimit: 0
  selector:
    matchLabels:
      batch.kubernetes.io/controller-uid: 356e30f4-4500-416b-abb2-c85383883534
  manualSelector: false
  template:
    metadata:
      labels:
        batch.kubernetes.io/controller-uid: 356e30f4-4500-416b-abb2-c85383883534
        batch.kubernetes.io/job-name: from-git-hook
        controller-uid: 356e30f4-4500-416b-abb2-c85383883534
        job-name: from-git-hook
    spec:
      containers:
        - name: from-git-hook
          image: hook:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Never
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  completionMode: NonIndexed
  suspend: false
  podReplacementPolicy: TerminatingOrFailed
status:
  conditions:
    - {type: SuccessCriteriaMet, status: "True", lastProbeTime: 2027-01-02T03:18:27Z, lastTransitionTime: 2027-01-02T03:18:27Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
    - {type: Complete, status: "True", lastProbeTime: 2027-01-02T03:18:27Z, lastTransitionTime: 2027-01-02T03:18:27Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
  startTime: 2027-01-02T03:18:26Z
  completionTime: 2027-01-02T03:18:27Z
  succeeded: 1
  terminating: 0
  uncountedTerminatedPods: {}
  ready: 0
---
apiVersion: batch/v1
kind: Job
metadata:
  name: from-oci-hook
  namespace: shop
  uid: dea80468-fe92-412b-9dfc-bffd48211bc0
  generation: 1
  creationTimestamp: 2027-01-02T03:17:58Z
  labels:
    helm.toolkit.fluxcd.io/name: from-oci
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    helm.sh/hook: post-install,post-upgrade
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: batch/v1, time: 2027-01-02T03:17:58Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:helm.sh/hook: {}}, f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:backoffLimit: {}, f:template: {f:spec: {f:containers: {'k:{"name":"from-oci-hook"}': {.: {}, f:image: {}, f:name: {}}}, f:restartPolicy: {}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: batch/v1, time: 2027-01-02T03:17:59Z, fieldsType: FieldsV1, fieldsV1: {f:status: {f:completionTime: {}, f:conditions: {}, f:ready: {}, f:startTime: {}, f:succeeded: {}, f:terminating: {}, f:uncountedTerminatedPods: {}}}, subresource: status}
spec:
  parallelism: 1
  completions: 1
  backoffLimit: 0
  selector:
    matchLabels:
      batch.kubernetes.io/controller-uid: dea80468-fe92-412b-9dfc-bffd48211bc0
  manualSelector: false
  template:
    metadata:
      labels:
        batch.kubernetes.io/controller-uid: dea80468-fe92-412b-9dfc-bffd48211bc0
        batch.kubernetes.io/job-name: from-oci-hook
        controller-uid: dea80468-fe92-412b-9dfc-bffd48211bc0
        job-name: from-oci-hook
    spec:
      containers:
        - name: from-oci-hook
          image: hook:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Never
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  completionMode: NonIndexed
  suspend: false
  podReplacementPolicy: TerminatingOrFailed
status:
  conditions:
    - {type: SuccessCriteriaMet, status: "True", lastProbeTime: 2027-01-02T03:17:59Z, lastTransitionTime: 2027-01-02T03:17:59Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
    - {type: Complete, status: "True", lastProbeTime: 2027-01-02T03:17:59Z, lastTransitionTime: 2027-01-02T03:17:59Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
  startTime: 2027-01-02T03:17:58Z
  completionTime: 2027-01-02T03:17:59Z
  succeeded: 1
  terminating: 0
  uncountedTerminatedPods: {}
  ready: 0
---
apiVersion: batch/v1
kind: Job
metadata:
  name: frozen-packaged-hook
  namespace: shop
  uid: fa72a4ac-d022-492f-a8c0-a67fa95a5753
  generation: 1
  creationTimestamp: 2027-01-02T03:18:00Z
  labels:
    helm.toolkit.fluxcd.io/name: frozen-packaged
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    helm.sh/hook: post-install,post-upgrade
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: batch/v1, time: 2027-01-02T03:18:00Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:helm.sh/hook: {}}, f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:backoffLimit: {}, f:template: {f:spec: {f:containers: {'k:{"name":"frozen-packaged-hook"}': {.: {}, f:image: {}, f:name: {}}}, f:restartPolicy: {}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: batch/v1, time: 2027-01-02T03:18:01Z, fieldsType: FieldsV1, fieldsV1: {f:status: {f:completionTime: {}, f:conditions: {}, f:ready: {}, f:startTime: {}, f:succeeded: {}, f:terminating: {}, f:uncountedTerminatedPods: {}}}, subresource: status}
spec:
  parallelism: 1
  completions: 1
  backoffLimit: 0
  selector:
    matchLabels:
      batch.kubernetes.io/controller-uid: fa72a4ac-d022-492f-a8c0-a67fa95a5753
  manualSelector: false
  template:
    metadata:
      labels:
        batch.kubernetes.io/controller-uid: fa72a4ac-d022-492f-a8c0-a67fa95a5753
        batch.kubernetes.io/job-name: frozen-packaged-hook
        controller-uid: fa72a4ac-d022-492f-a8c0-a67fa95a5753
        job-name: frozen-packaged-hook
    spec:
      containers:
        - name: frozen-packaged-hook
          image: hook:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Never
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  completionMode: NonIndexed
  suspend: false
  podReplacementPolicy: TerminatingOrFailed
status:
  conditions:
    - {type: SuccessCriteriaMet, status: "True", lastProbeTime: 2027-01-02T03:18:01Z, lastTransitionTime: 2027-01-02T03:18:01Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
    - {type: Complete, status: "True", lastProbeTime: 2027-01-02T03:18:01Z, lastTransitionTime: 2027-01-02T03:18:01Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
  startTime: 2027-01-02T03:18:00Z
  completionTime: 2027-01-02T03:18:01Z
  succeeded: 1
  terminating: 0
  uncountedTerminatedPods: {}
  ready: 0
---
apiVersion: batch/v1
kind: Job
metadata:
  name: frozen-pulled-hook
  namespace: shop
  uid: 1cdf525c-5f6e-4cdb-bebf-2aa384900939
  generation: 1
  creationTimestamp: 2027-01-02T03:18:01Z
  labels:
    helm.toolkit.fluxcd.io/name: frozen-pulled
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    helm.sh/hook: post-install,post-upgrade
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: batch/v1, time: 2027-01-02T03:18:01Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:helm.sh/hook: {}}, f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:backoffLimit: {}, f:template: {f:spec: {f:containers: {'k:{"name":"frozen-pulled-hook"}': {.: {}, f:image: {}, f:name: {}}}, f:restartPolicy: {}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: batch/v1, time: 2027-01-02T03:18:03Z, fieldsType: FieldsV1, fieldsV1: {f:status: {f:completionTime: {}, f:conditions: {}, f:ready: {}, f:startTime: {}, f:succeeded: {}, f:terminating: {}, f:uncountedTerminatedPods: {}}}, subresource: status}
spec:
  parallelism: 1
  completions: 1
  backoffLimit: 0
  selector:
    matchLabels:
      batch.kubernetes.io/controller-uid: 1cdf525c-5f6e-4cdb-bebf-2aa384900939
  manualSelector: false
  template:
    metadata:
      labels:
        batch.kubernetes.io/controller-uid: 1cdf525c-5f6e-4cdb-bebf-2aa384900939
        batch.kubernetes.io/job-name: frozen-pulled-hook
        controller-uid: 1cdf525c-5f6e-4cdb-bebf-2aa384900939
        job-name: frozen-pulled-hook
    spec:
      containers:
        - name: frozen-pulled-hook
          image: hook:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Never
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  completionMode: NonIndexed
  suspend: false
  podReplacementPolicy: TerminatingOrFailed
status:
  conditions:
    - {type: SuccessCriteriaMet, status: "True", lastProbeTime: 2027-01-02T03:18:02Z, lastTransitionTime: 2027-01-02T03:18:02Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
    - {type: Complete, status: "True", lastProbeTime: 2027-01-02T03:18:03Z, lastTransitionTime: 2027-01-02T03:18:03Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
  startTime: 2027-01-02T03:18:01Z
  completionTime: 2027-01-02T03:18:02Z
  succeeded: 1
  terminating: 0
  uncountedTerminatedPods: {}
  ready: 0
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  namespace: shop
  uid: a78736e0-9de5-4424-b607-aa2eda0837a5
  generation: 1
  creationTimestamp: 2027-01-02T03:17:36Z
  labels:
    kustomize.toolkit.fluxcd.io/name: apps
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: batch/v1, time: 2027-01-02T03:17:36Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:backoffLimit: {}, f:template: {f:metadata: {}, f:spec: {f:containers: {'k:{"name":"migrate"}': {.: {}, f:image: {}, f:name: {}, f:resources: {}}}, f:restartPolicy: {}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: batch/v1, time: 2027-01-02T03:17:38Z, fieldsType: FieldsV1, fieldsV1: {f:status: {f:completionTime: {}, f:conditions: {}, f:ready: {}, f:startTime: {}, f:succeeded: {}, f:terminating: {}, f:uncountedTerminatedPods: {}}}, subresource: status}
spec:
  parallelism: 1
  completions: 1
  backoffLimit: 0
  selector:
    matchLabels:
      batch.kubernetes.io/controller-uid: a78736e0-9de5-4424-b607-aa2eda0837a5
  manualSelector: false
  template:
    metadata:
      labels:
        batch.kubernetes.io/controller-uid: a78736e0-9de5-4424-b607-aa2eda0837a5
        batch.kubernetes.io/job-name: migrate
        controller-uid: a78736e0-9de5-4424-b607-aa2eda0837a5
        job-name: migrate
    spec:
      containers:
        - name: migrate
          image: app:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Never
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  completionMode: NonIndexed
  suspend: false
  podReplacementPolicy: TerminatingOrFailed
status:
  conditions:
    - {type: SuccessCriteriaMet, status: "True", lastProbeTime: 2027-01-02T03:17:38Z, lastTransitionTime: 2027-01-02T03:17:38Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
    - {type: Complete, status: "True", lastProbeTime: 2027-01-02T03:17:38Z, lastTransitionTime: 2027-01-02T03:17:38Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
  startTime: 2027-01-02T03:17:36Z
  completionTime: 2027-01-02T03:17:38Z
  succeeded: 1
  terminating: 0
  uncountedTerminatedPods: {}
  ready: 0
---
apiVersion: batch/v1
kind: Job
metadata:
  name: plain-hook
  namespace: shop
  uid: baa6dfff-b591-479a-8a8e-cb13d0780e3a
  generation: 1
  creationTimestamp: 2027-01-02T03:19:14Z
  labels:
    helm.toolkit.fluxcd.io/name: plain
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    helm.sh/hook: post-install,post-upgrade
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: batch/v1, time: 2027-01-02T03:19:14Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:helm.sh/hook: {}}, f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:backoffLimit: {}, f:template: {f:spec: {f:containers: {'k:{"name":"plain-hook"}': {.: {}, f:image: {}, f:name: {}}}, f:restartPolicy: {}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: batch/v1, time: 2027-01-02T03:19:15Z, fieldsType: FieldsV1, fieldsV1: {f:status: {f:completionTime: {}, f:conditions: {}, f:ready: {}, f:startTime: {}, f:succeeded: {}, f:terminating: {}, f:uncountedTerminatedPods: {}}}, subresource: status}
spec:
  parallelism: 1
  completions: 1
  backoffLimit: 0
  selector:
    matchLabels:
      batch.kubernetes.io/controller-uid: baa6dfff-b591-479a-8a8e-cb13d0780e3a
  manualSelector: false
  template:
    metadata:
      labels:
        batch.kubernetes.io/controller-uid: baa6dfff-b591-479a-8a8e-cb13d0780e3a
        batch.kubernetes.io/job-name: plain-hook
        controller-uid: baa6dfff-b591-479a-8a8e-cb13d0780e3a
        job-name: plain-hook
    spec:
      containers:
        - name: plain-hook
          image: hook:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Never
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  completionMode: NonIndexed
  suspend: false
  podReplacementPolicy: TerminatingOrFailed
status:
  conditions:
    - {type: SuccessCriteriaMet, status: "True", lastProbeTime: 2027-01-02T03:19:15Z, lastTransitionTime: 2027-01-02T03:19:15Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
    - {type: Complete, status: "True", lastProbeTime: 2027-01-02T03:19:15Z, lastTransitionTime: 2027-01-02T03:19:15Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
  startTime: 2027-01-02T03:19:14Z
  completionTime: 2027-01-02T03:19:15Z
  succeeded: 1
  terminating: 0
  uncountedTerminatedPods: {}
  ready: 0
---
apiVersion: batch/v1
kind: Job
metadata:
  name: post-render-failed-hook
  namespace: shop
  uid: ec9d967a-f676-45c4-ac90-a54c2f490b7f
  generation: 1
  creationTimestamp: 2027-01-02T03:18:09Z
  labels:
    helm.toolkit.fluxcd.io/name: post-render-failed
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    helm.sh/hook: post-install,post-upgrade
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: batch/v1, time: 2027-01-02T03:18:09Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:helm.sh/hook: {}}, f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:backoffLimit: {}, f:template: {f:spec: {f:containers: {'k:{"name":"post-render-failed-hook"}': {.: {}, f:image: {}, f:name: {}}}, f:restartPolicy: {}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: batch/v1, time: 2027-01-02T03:18:11Z, fieldsType: FieldsV1, fieldsV1: {f:status: {f:completionTime: {}, f:conditions: {}, f:ready: {}, f:startTime: {}, f:succeeded: {}, f:terminating: {}, f:uncountedTerminatedPods: {}}}, subresource: status}
spec:
  parallelism: 1
  completions: 1
  backoffLimit: 0
  selector:
    matchLabels:
      batch.kubernetes.io/controller-uid: ec9d967a-f676-45c4-ac90-a54c2f490b7f
  manualSelector: false
  template:
    metadata:
      labels:
        batch.kubernetes.io/controller-uid: ec9d967a-f676-45c4-ac90-a54c2f490b7f
        batch.kubernetes.io/job-name: post-render-failed-hook
        controller-uid: ec9d967a-f676-45c4-ac90-a54c2f490b7f
        job-name: post-render-failed-hook
    spec:
      containers:
        - name: post-render-failed-hook
          image: hook:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Never
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  completionMode: NonIndexed
  suspend: false
  podReplacementPolicy: TerminatingOrFailed
status:
  conditions:
    - {type: SuccessCriteriaMet, status: "True", lastProbeTime: 2027-01-02T03:18:10Z, lastTransitionTime: 2027-01-02T03:18:10Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
    - {type: Complete, status: "True", lastProbeTime: 2027-01-02T03:18:11Z, lastTransitionTime: 2027-01-02T03:18:11Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
  startTime: 2027-01-02T03:18:09Z
  completionTime: 2027-01-02T03:18:10Z
  succeeded: 1
  terminating: 0
  uncountedTerminatedPods: {}
  ready: 0
---
apiVersion: batch/v1
kind: Job
metadata:
  name: post-rendered-hook
  namespace: shop
  uid: c3c70f34-16d6-4a81-8b35-0255f71a7b67
  generation: 1
  creationTimestamp: 2027-01-02T03:18:10Z
  labels:
    helm.toolkit.fluxcd.io/name: post-rendered
    helm.toolkit.fluxcd.io/namespace: shop
    team: shop
  annotations:
    helm.sh/hook: post-install,post-upgrade
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: batch/v1, time: 2027-01-02T03:18:10Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:helm.sh/hook: {}}, f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}, f:team: {}}}, f:spec: {f:backoffLimit: {}, f:template: {f:spec: {f:containers: {'k:{"name":"post-rendered-hook"}': {.: {}, f:image: {}, f:name: {}}}, f:restartPolicy: {}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: batch/v1, time: 2027-01-02T03:18:12Z, fieldsType: FieldsV1, fieldsV1: {f:status: {f:completionTime: {}, f:conditions: {}, f:ready: {}, f:startTime: {}, f:succeeded: {}, f:terminating: {}, f:uncountedTerminatedPods: {}}}, subresource: status}
spec:
  parallelism: 1
  completions: 1
  backoffLimit: 0
  selector:
    matchLabels:
      batch.kubernetes.io/controller-uid: c3c70f34-16d6-4a81-8b35-0255f71a7b67
  manualSelector: false
  template:
    metadata:
      labels:
        batch.kubernetes.io/controller-uid: c3c70f34-16d6-4a81-8b35-0255f71a7b67
        batch.kubernetes.io/job-name: post-rendered-hook
        controller-uid: c3c70f34-16d6-4a81-8b35-0255f71a7b67
        job-name: post-rendered-hook
    spec:
      containers:
        - name: post-rendered-hook
          image: hook:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Never
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  completionMode: NonIndexed
  suspend: false
  podReplacementPolicy: TerminatingOrFailed
status:
  conditions:
    - {type: SuccessCriteriaMet, status: "True", lastProbeTime: 2027-01-02T03:18:12Z, lastTransitionTime: 2027-01-02T03:18:12Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
    - {type: Complete, status: "True", lastProbeTime: 2027-01-02T03:18:12Z, lastTransitionTime: 2027-01-02T03:18:12Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
  startTime: 2027-01-02T03:18:10Z
  completionTime: 2027-01-02T03:18:12Z
  succeeded: 1
  terminating: 0
  uncountedTerminatedPods: {}
  ready: 0
---
apiVersion: batch/v1
kind: Job
metadata:
  name: rolled-back-hook
  namespace: shop
  uid: cceaf515-275f-4286-b810-4f3ef61b9a2a
  generation: 1
  creationTimestamp: 2027-01-02T03:19:38Z
  labels:
    helm.toolkit.fluxcd.io/name: rolled-back
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    helm.sh/hook: post-install,post-upgrade
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: batch/v1, time: 2027-01-02T03:19:38Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:helm.sh/hook: {}}, f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:backoffLimit: {}, f:template: {f:spec: {f:containers: {'k:{"name":"rolled-back-hook"}': {.: {}, f:image: {}, f:name: {}}}, f:restartPolicy: {}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: batch/v1, time: 2027-01-02T03:19:39Z, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:failed: {}, f:ready: {}, f:startTime: {}, f:terminating: {}, f:uncountedTerminatedPods: {}}}, subresource: status}
spec:
  parallelism: 1
  completions: 1
  backoffLimit: 0
  selector:
    matchLabels:
      batch.kubernetes.io/controller-uid: cceaf515-275f-4286-b810-4f3ef61b9a2a
  manualSelector: false
  template:
    metadata:
      labels:
        batch.kubernetes.io/controller-uid: cceaf515-275f-4286-b810-4f3ef61b9a2a
        batch.kubernetes.io/job-name: rolled-back-hook
        controller-uid: cceaf515-275f-4286-b810-4f3ef61b9a2a
        job-name: rolled-back-hook
    spec:
      containers:
        - name: rolled-back-hook
          image: hook:broken
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Never
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  completionMode: NonIndexed
  suspend: false
  podReplacementPolicy: TerminatingOrFailed
status:
  conditions:
    - {type: FailureTarget, status: "True", lastProbeTime: 2027-01-02T03:19:39Z, lastTransitionTime: 2027-01-02T03:19:39Z, reason: BackoffLimitExceeded, message: Job has reached the specified backoff limit}
    - {type: Failed, status: "True", lastProbeTime: 2027-01-02T03:19:39Z, lastTransitionTime: 2027-01-02T03:19:39Z, reason: BackoffLimitExceeded, message: Job has reached the specified backoff limit}
  startTime: 2027-01-02T03:19:38Z
  failed: 1
  terminating: 0
  uncountedTerminatedPods: {}
  ready: 0
---
apiVersion: batch/v1
kind: Job
metadata:
  name: suspended-hook
  namespace: shop
  uid: 18fe314c-2e5e-4e58-8254-1126ff8b5f34
  generation: 1
  creationTimestamp: 2027-01-02T03:18:08Z
  labels:
    helm.toolkit.fluxcd.io/name: suspended
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    helm.sh/hook: post-install,post-upgrade
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: batch/v1, time: 2027-01-02T03:18:08Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:helm.sh/hook: {}}, f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:backoffLimit: {}, f:template: {f:spec: {f:containers: {'k:{"name":"suspended-hook"}': {.: {}, f:image: {}, f:name: {}}}, f:restartPolicy: {}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: batch/v1, time: 2027-01-02T03:18:09Z, fieldsType: FieldsV1, fieldsV1: {f:status: {f:completionTime: {}, f:conditions: {}, f:ready: {}, f:startTime: {}, f:succeeded: {}, f:terminating: {}, f:uncountedTerminatedPods: {}}}, subresource: status}
spec:
  parallelism: 1
  completions: 1
  backoffLimit: 0
  selector:
    matchLabels:
      batch.kubernetes.io/controller-uid: 18fe314c-2e5e-4e58-8254-1126ff8b5f34
  manualSelector: false
  template:
    metadata:
      labels:
        batch.kubernetes.io/controller-uid: 18fe314c-2e5e-4e58-8254-1126ff8b5f34
        batch.kubernetes.io/job-name: suspended-hook
        controller-uid: 18fe314c-2e5e-4e58-8254-1126ff8b5f34
        job-name: suspended-hook
    spec:
      containers:
        - name: suspended-hook
          image: hook:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Never
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  completionMode: NonIndexed
  suspend: false
  podReplacementPolicy: TerminatingOrFailed
status:
  conditions:
    - {type: SuccessCriteriaMet, status: "True", lastProbeTime: 2027-01-02T03:18:09Z, lastTransitionTime: 2027-01-02T03:18:09Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
    - {type: Complete, status: "True", lastProbeTime: 2027-01-02T03:18:09Z, lastTransitionTime: 2027-01-02T03:18:09Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
  startTime: 2027-01-02T03:18:08Z
  completionTime: 2027-01-02T03:18:09Z
  succeeded: 1
  terminating: 0
  uncountedTerminatedPods: {}
  ready: 0
---
apiVersion: batch/v1
kind: Job
metadata:
  name: tested-hook
  namespace: shop
  uid: 443b9485-a23d-4953-8df5-779144a4584b
  generation: 1
  creationTimestamp: 2027-01-02T03:18:08Z
  labels:
    helm.toolkit.fluxcd.io/name: tested
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    helm.sh/hook: post-install,post-upgrade
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: batch/v1, time: 2027-01-02T03:18:08Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:helm.sh/hook: {}}, f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:backoffLimit: {}, f:template: {f:spec: {f:containers: {'k:{"name":"tested-hook"}': {.: {}, f:image: {}, f:name: {}}}, f:restartPolicy: {}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: batch/v1, time: 2027-01-02T03:18:11Z, fieldsType: FieldsV1, fieldsV1: {f:status: {f:completionTime: {}, f:conditions: {}, f:ready: {}, f:startTime: {}, f:succeeded: {}, f:terminating: {}, f:uncountedTerminatedPods: {}}}, subresource: status}
spec:
  parallelism: 1
  completions: 1
  backoffLimit: 0
  selector:
    matchLabels:
      batch.kubernetes.io/controller-uid: 443b9485-a23d-4953-8df5-779144a4584b
  manualSelector: false
  template:
    metadata:
      labels:
        batch.kubernetes.io/controller-uid: 443b9485-a23d-4953-8df5-779144a4584b
        batch.kubernetes.io/job-name: tested-hook
        controller-uid: 443b9485-a23d-4953-8df5-779144a4584b
        job-name: tested-hook
    spec:
      containers:
        - name: tested-hook
          image: hook:1.0.0
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Never
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  completionMode: NonIndexed
  suspend: false
  podReplacementPolicy: TerminatingOrFailed
status:
  conditions:
    - {type: SuccessCriteriaMet, status: "True", lastProbeTime: 2027-01-02T03:18:10Z, lastTransitionTime: 2027-01-02T03:18:10Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
    - {type: Complete, status: "True", lastProbeTime: 2027-01-02T03:18:11Z, lastTransitionTime: 2027-01-02T03:18:11Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
  startTime: 2027-01-02T03:18:09Z
  completionTime: 2027-01-02T03:18:10Z
  succeeded: 1
  terminating: 0
  uncountedTerminatedPods: {}
  ready: 0
---
apiVersion: notification.toolkit.fluxcd.io/v1beta3
kind: Alert
metadata:
  creationTimestamp: 2027-01-02T03:17:26Z
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: notification.toolkit.fluxcd.io/v1beta3, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:eventSources: {}, f:providerRef: {f:name: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:26Z}
  name: all
  namespace: flux-system
  uid: c840fee5-9cef-4300-9821-09a074d41fd3
spec:
  eventSeverity: info
  eventSources:
    - kind: GitRepository
      name: "*"
    - kind: OCIRepository
      name: "*"
    - kind: HelmRepository
      name: "*"
    - kind: HelmChart
      name: "*"
    - kind: Kustomization
      name: "*"
    - kind: HelmRelease
      name: "*"
      namespace: shop
  providerRef:
    name: chat
---
apiVersion: source.extensions.fluxcd.io/v1beta1
kind: ArtifactGenerator
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.678Z-8ab0f452
  creationTimestamp: 2027-01-02T03:17:26Z
  finalizers:
    - source.extensions.fluxcd.io/finalizer
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: source.extensions.fluxcd.io/v1beta1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:artifacts: {}, f:sources: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:26Z}
    - {apiVersion: source.extensions.fluxcd.io/v1beta1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"source.extensions.fluxcd.io/finalizer": {}}}}, manager: source-watcher, operation: Update, time: 2027-01-02T03:17:26Z}
    - {apiVersion: source.extensions.fluxcd.io/v1beta1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: source.extensions.fluxcd.io/v1beta1, fieldsType: FieldsV1, fieldsV1: {f:status: {.: {}, f:conditions: {}, f:inventory: {}, f:lastHandledReconcileAt: {}, f:observedSourcesDigest: {}}}, manager: source-watcher, operation: Update, subresource: status, time: 2027-01-02T03:19:53Z}
  name: generated
  namespace: flux-system
  uid: 3f66b6f3-1c11-4321-b4a4-5b7b69452702
spec:
  artifacts:
    - copy:
        - from: "@repo/library/**"
          to: "@artifact/"
      name: generated
  sources:
    - alias: repo
      kind: GitRepository
      name: fleet
status:
  conditions:
    - {lastTransitionTime: 2027-01-02T03:18:38Z, message: "reconciliation succeeded, generated 1 artifact(s)", observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
  inventory:
    - digest: sha256:f36caed1ab93f6eb4526178197e6470e078dd8be82be8d142df49d50e331e293
      filename: 3046116174.tar.gz
      name: generated
      namespace: flux-system
  lastHandledReconcileAt: 2027-01-02T03:19:50.678Z-8ab0f452
  observedSourcesDigest: sha256:a28114f03f36f32e47f3a4339efea81e4c36ba54512a0853ecbfb61b4bc39649
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: ExternalArtifact
metadata:
  creationTimestamp: 2027-01-02T03:17:26Z
  generation: 1
  labels:
    app.kubernetes.io/managed-by: source-watcher
    source.extensions.fluxcd.io/generator: 3f66b6f3-1c11-4321-b4a4-5b7b69452702
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:app.kubernetes.io/managed-by: {}, f:source.extensions.fluxcd.io/generator: {}}}, f:spec: {f:sourceRef: {f:apiVersion: {}, f:kind: {}, f:name: {}, f:namespace: {}}}}, manager: source-watcher, operation: Apply, time: 2027-01-02T03:17:26Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:app.kubernetes.io/managed-by: {}, f:source.extensions.fluxcd.io/generator: {}}}, f:status: {f:artifact: {f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}}}, manager: source-watcher, operation: Apply, subresource: status, time: 2027-01-02T03:18:38Z}
  name: generated
  namespace: flux-system
  uid: f7e32864-ea27-453d-b4c1-2b2edfc95a1c
spec:
  sourceRef:
    apiVersion: source.extensions.fluxcd.io/v1beta1
    kind: ArtifactGenerator
    name: generated
    namespace: flux-system
status:
  artifact:
    digest: sha256:f36caed1ab93f6eb4526178197e6470e078dd8be82be8d142df49d50e331e293
    lastUpdateTime: 2027-01-02T03:18:38Z
    path: externalartifact/flux-system/generated/3046116174.tar.gz
    revision: latest@sha256:f36caed1ab93f6eb4526178197e6470e078dd8be82be8d142df49d50e331e293
    size: 178
    url: http://127.0.0.1:1/externalartifact/flux-system/generated/3046116174.tar.gz
  conditions:
    - {lastTransitionTime: 2027-01-02T03:18:38Z, message: Artifact is ready, observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.669Z-1a75676b
  creationTimestamp: 2027-01-02T03:17:26Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:include: {}, f:interval: {}, f:ref: {f:branch: {}}, f:url: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:26Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-02T03:17:26Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:51Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:includedArtifacts: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}, f:observedInclude: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-02T03:19:57Z}
  name: combined
  namespace: flux-system
  uid: 6257895f-3aad-4ced-a82a-b1aac1faac4a
spec:
  include:
    - fromPath: library
      repository:
        name: library
      toPath: combined/library
  interval: 1h
  ref:
    branch: main
  timeout: 60s
  url: <git>
status:
  artifact:
    digest: sha256:93bdbecdb945ce3ce030983440262ec888f2bcb509bbabbb1e6b63786d1ded2b
    lastUpdateTime: 2027-01-02T03:19:46Z
    path: gitrepository/flux-system/combined/3003d904f909ae1d3fde9c0dd8fe71a745944650.tar.gz
    revision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
    size: 2436
    url: http://127.0.0.1:1/gitrepository/flux-system/combined/3003d904f909ae1d3fde9c0dd8fe71a745944650.tar.gz
  conditions:
    - {lastTransitionTime: 2027-01-02T03:19:46Z, message: stored artifact for revision 'main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650', observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:18:35Z, message: stored artifact for revision 'main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650', observedGeneration: 1, reason: Succeeded, status: "True", type: ArtifactInStorage}
  includedArtifacts:
    - digest: sha256:a4ffa334e7953bc12f4604139bedf0514694b1f12025c503da734102c6a1d8f7
      lastUpdateTime: 2027-01-02T03:18:36Z
      path: gitrepository/flux-system/library/3003d904f909ae1d3fde9c0dd8fe71a745944650.tar.gz
      revision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
      size: 198
      url: http://127.0.0.1:1/gitrepository/flux-system/library/3003d904f909ae1d3fde9c0dd8fe71a745944650.tar.gz
  lastHandledReconcileAt: 2027-01-02T03:19:50.669Z-1a75676b
  observedGeneration: 1
  observedInclude:
    - fromPath: library
      repository:
        name: library
      toPath: combined/library
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.676Z-72645189
  creationTimestamp: 2027-01-02T03:17:18Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:spec: {f:interval: {}, f:ref: {f:branch: {}}, f:url: {}}}, manager: lab, operation: Apply, time: 2027-01-02T03:17:18Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-02T03:17:22Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:51Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-02T03:19:55Z}
  name: fleet
  namespace: flux-system
  uid: 4d55c0a3-c3a6-47c6-a217-2fbe387592db
spec:
  interval: 1h
  ref:
    branch: main
  timeout: 60s
  url: <git>
status:
  artifact:
    digest: sha256:cb4595f8a60a4d58782240b448828437bd27c86b9cbd7c3d763b689641cca5ad
    lastUpdateTime: 2027-01-02T03:18:36Z
    path: gitrepository/flux-system/fleet/3003d904f909ae1d3fde9c0dd8fe71a745944650.tar.gz
    revision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
    size: 2397
    url: http://127.0.0.1:1/gitrepository/flux-system/fleet/3003d904f909ae1d3fde9c0dd8fe71a745944650.tar.gz
  conditions:
    - {lastTransitionTime: 2027-01-02T03:18:36Z, message: stored artifact for revision 'main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650', observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:18:36Z, message: stored artifact for revision 'main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650', observedGeneration: 1, reason: Succeeded, status: "True", type: ArtifactInStorage}
  lastHandledReconcileAt: 2027-01-02T03:19:50.676Z-72645189
  observedGeneration: 1
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.676Z-8782c50d
  creationTimestamp: 2027-01-02T03:17:26Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 2
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:include: {}, f:interval: {}, f:ref: {f:branch: {}}, f:url: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:26Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-02T03:17:26Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}, f:spec: {f:suspend: {}}}, manager: lab, operation: Update, time: 2027-01-02T03:20:09Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:includedArtifacts: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}, f:observedInclude: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-02T03:20:09Z}
  name: frozen
  namespace: flux-system
  uid: aa456bcb-8850-46c5-82b4-688cb6e3b28b
spec:
  include:
    - fromPath: library
      repository:
        name: library
      toPath: frozen/library
  interval: 1h
  ref:
    branch: main
  suspend: true
  timeout: 60s
  url: <git>
status:
  artifact:
    digest: sha256:13ec84bf432be00ad0e7d12bbde9293af4a0b0acd304312ff99d58bb052b5635
    lastUpdateTime: 2027-01-02T03:19:49Z
    path: gitrepository/flux-system/frozen/3003d904f909ae1d3fde9c0dd8fe71a745944650.tar.gz
    revision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
    size: 2430
    url: http://127.0.0.1:1/gitrepository/flux-system/frozen/3003d904f909ae1d3fde9c0dd8fe71a745944650.tar.gz
  conditions:
    - {lastTransitionTime: 2027-01-02T03:19:49Z, message: stored artifact for revision 'main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650', observedGeneration: 2, reason: Succeeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:18:36Z, message: stored artifact for revision 'main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650', observedGeneration: 1, reason: Succeeded, status: "True", type: ArtifactInStorage}
  includedArtifacts:
    - digest: sha256:a4ffa334e7953bc12f4604139bedf0514694b1f12025c503da734102c6a1d8f7
      lastUpdateTime: 2027-01-02T03:18:36Z
      path: gitrepository/flux-system/library/3003d904f909ae1d3fde9c0dd8fe71a745944650.tar.gz
      revision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
      size: 198
      url: http://127.0.0.1:1/gitrepository/flux-system/library/3003d904f909ae1d3fde9c0dd8fe71a745944650.tar.gz
  lastHandledReconcileAt: 2027-01-02T03:19:50.676Z-8782c50d
  observedGeneration: 2
  observedInclude:
    - fromPath: library
      repository:
        name: library
      toPath: frozen/library
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.678Z-a3bae89c
  creationTimestamp: 2027-01-02T03:17:26Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:ignore: {}, f:interval: {}, f:ref: {f:branch: {}}, f:url: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:26Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-02T03:17:26Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:51Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}, f:observedIgnore: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-02T03:19:55Z}
  name: library
  namespace: flux-system
  uid: 0218907e-18b6-4bad-b25b-ae562026b1d4
spec:
  ignore: |
    /*
    !/library/
  interval: 1h
  ref:
    branch: main
  timeout: 60s
  url: <git>
status:
  artifact:
    digest: sha256:a4ffa334e7953bc12f4604139bedf0514694b1f12025c503da734102c6a1d8f7
    lastUpdateTime: 2027-01-02T03:18:36Z
    path: gitrepository/flux-system/library/3003d904f909ae1d3fde9c0dd8fe71a745944650.tar.gz
    revision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
    size: 198
    url: http://127.0.0.1:1/gitrepository/flux-system/library/3003d904f909ae1d3fde9c0dd8fe71a745944650.tar.gz
  conditions:
    - {lastTransitionTime: 2027-01-02T03:18:36Z, message: stored artifact for revision 'main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650', observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:18:36Z, message: stored artifact for revision 'main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650', observedGeneration: 1, reason: Succeeded, status: "True", type: ArtifactInStorage}
  lastHandledReconcileAt: 2027-01-02T03:19:50.678Z-a3bae89c
  observedGeneration: 1
  observedIgnore: |
    /*
    !/library/
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmChart
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.678Z-db2424e2
  creationTimestamp: 2027-01-02T03:17:26Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 2
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {}, f:interval: {}, f:sourceRef: {f:kind: {}, f:name: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:26Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-02T03:17:26Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}, f:spec: {f:suspend: {}}}, manager: lab, operation: Update, time: 2027-01-02T03:20:09Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:lastHandledReconcileAt: {}, f:observedChartName: {}, f:observedGeneration: {}, f:observedSourceArtifactRevision: {}, f:url: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-02T03:20:09Z}
  name: packaged
  namespace: flux-system
  uid: 8f83548f-15c2-491c-84ee-820824f80e6e
spec:
  chart: ./charts/web
  interval: 1h
  reconcileStrategy: ChartVersion
  sourceRef:
    kind: GitRepository
    name: fleet
  suspend: true
  version: "*"
status:
  artifact:
    digest: sha256:a6d8752f270ea0c16340f4bdb88ef04a648ae98ac67450b6c5c745dc060697b0
    lastUpdateTime: 2027-01-02T03:17:29Z
    path: helmchart/flux-system/packaged/web-1.0.0.tgz
    revision: 1.0.0
    size: 722
    url: http://127.0.0.1:1/helmchart/flux-system/packaged/web-1.0.0.tgz
  conditions:
    - {lastTransitionTime: 2027-01-02T03:17:29Z, message: packaged 'web' chart with version '1.0.0', observedGeneration: 2, reason: ChartPackageSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:17:29Z, message: packaged 'web' chart with version '1.0.0', observedGeneration: 1, reason: ChartPackageSucceeded, status: "True", type: ArtifactInStorage}
  lastHandledReconcileAt: 2027-01-02T03:19:50.678Z-db2424e2
  observedChartName: web
  observedGeneration: 2
  observedSourceArtifactRevision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
  url: http://127.0.0.1:1/helmchart/flux-system/packaged/latest.tar.gz
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmChart
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.678Z-00626168
  creationTimestamp: 2027-01-02T03:17:26Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 2
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {}, f:interval: {}, f:sourceRef: {f:kind: {}, f:name: {}}, f:version: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:26Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-02T03:17:26Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}, f:spec: {f:suspend: {}}}, manager: lab, operation: Update, time: 2027-01-02T03:20:08Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:lastHandledReconcileAt: {}, f:observedChartName: {}, f:observedGeneration: {}, f:observedSourceArtifactRevision: {}, f:url: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-02T03:20:09Z}
  name: pulled
  namespace: flux-system
  uid: 9b85f244-6c4d-4179-ac26-40765a16e1e4
spec:
  chart: web
  interval: 1h
  reconcileStrategy: ChartVersion
  sourceRef:
    kind: HelmRepository
    name: charts
  suspend: true
  version: 1.x
status:
  artifact:
    digest: sha256:1677d43eee7fedfa42bd41045dfa97f47cec097a0771f5690ac509d773eb7752
    lastUpdateTime: 2027-01-02T03:17:31Z
    path: helmchart/flux-system/pulled/web-1.0.0.tgz
    revision: 1.0.0
    size: 781
    url: http://127.0.0.1:1/helmchart/flux-system/pulled/web-1.0.0.tgz
  conditions:
    - {lastTransitionTime: 2027-01-02T03:17:31Z, message: pulled 'web' chart with version '1.0.0', observedGeneration: 2, reason: ChartPullSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:17:31Z, message: pulled 'web' chart with version '1.0.0', observedGeneration: 1, reason: ChartPullSucceeded, status: "True", type: ArtifactInStorage}
  lastHandledReconcileAt: 2027-01-02T03:19:50.678Z-00626168
  observedChartName: web
  observedGeneration: 2
  observedSourceArtifactRevision: sha256:5a6afad1d0202416e7c0b063ba1694891ac462b34b7ca2c776966fb968963338
  url: http://127.0.0.1:1/helmchart/flux-system/pulled/latest.tar.gz
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmChart
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.678Z-7479ac0e
  creationTimestamp: 2027-01-02T03:17:39Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    helm.toolkit.fluxcd.io/name: failed
    helm.toolkit.fluxcd.io/namespace: shop
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {}, f:interval: {}, f:reconcileStrategy: {}, f:sourceRef: {f:kind: {}, f:name: {}}, f:version: {}}}, manager: helm-controller, operation: Apply, time: 2027-01-02T03:17:39Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-02T03:17:39Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:lastHandledReconcileAt: {}, f:observedChartName: {}, f:observedGeneration: {}, f:observedSourceArtifactRevision: {}, f:url: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-02T03:19:59Z}
  name: shop-failed
  namespace: flux-system
  uid: cd3a3f80-5adc-4e21-b003-ac8dbd2eb022
spec:
  chart: web
  interval: 1h0m0s
  reconcileStrategy: ChartVersion
  sourceRef:
    kind: HelmRepository
    name: charts
  version: 1.x
status:
  artifact:
    digest: sha256:1677d43eee7fedfa42bd41045dfa97f47cec097a0771f5690ac509d773eb7752
    lastUpdateTime: 2027-01-02T03:17:45Z
    path: helmchart/flux-system/shop-failed/web-1.0.0.tgz
    revision: 1.0.0
    size: 781
    url: http://127.0.0.1:1/helmchart/flux-system/shop-failed/web-1.0.0.tgz
  conditions:
    - {lastTransitionTime: 2027-01-02T03:17:45Z, message: pulled 'web' chart with version '1.0.0', observedGeneration: 1, reason: ChartPullSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:17:45Z, message: pulled 'web' chart with version '1.0.0', observedGeneration: 1, reason: ChartPullSucceeded, status: "True", type: ArtifactInStorage}
  lastHandledReconcileAt: 2027-01-02T03:19:50.678Z-7479ac0e
  observedChartName: web
  observedGeneration: 1
  observedSourceArtifactRevision: sha256:5a6afad1d0202416e7c0b063ba1694891ac462b34b7ca2c776966fb968963338
  url: http://127.0.0.1:1/helmchart/flux-system/shop-failed/latest.tar.gz
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmChart
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.678Z-a7f7240d
  creationTimestamp: 2027-01-02T03:17:40Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    helm.toolkit.fluxcd.io/name: filtered
    helm.toolkit.fluxcd.io/namespace: shop
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {}, f:interval: {}, f:reconcileStrategy: {}, f:sourceRef: {f:kind: {}, f:name: {}}, f:version: {}}}, manager: helm-controller, operation: Apply, time: 2027-01-02T03:17:40Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-02T03:17:40Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:lastHandledReconcileAt: {}, f:observedChartName: {}, f:observedGeneration: {}, f:observedSourceArtifactRevision: {}, f:url: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-02T03:19:58Z}
  name: shop-filtered
  namespace: flux-system
  uid: bfcebcb5-2fea-47ae-975a-9e2d3737d7e0
spec:
  chart: web
  interval: 1h0m0s
  reconcileStrategy: ChartVersion
  sourceRef:
    kind: HelmRepository
    name: charts
  version: 1.x
status:
  artifact:
    digest: sha256:1677d43eee7fedfa42bd41045dfa97f47cec097a0771f5690ac509d773eb7752
    lastUpdateTime: 2027-01-02T03:17:48Z
    path: helmchart/flux-system/shop-filtered/web-1.0.0.tgz
    revision: 1.0.0
    size: 781
    url: http://127.0.0.1:1/helmchart/flux-system/shop-filtered/web-1.0.0.tgz
  conditions:
    - {lastTransitionTime: 2027-01-02T03:17:48Z, message: pulled 'web' chart with version '1.0.0', observedGeneration: 1, reason: ChartPullSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:17:48Z, message: pulled 'web' chart with version '1.0.0', observedGeneration: 1, reason: ChartPullSucceeded, status: "True", type: ArtifactInStorage}
  lastHandledReconcileAt: 2027-01-02T03:19:50.678Z-a7f7240d
  observedChartName: web
  observedGeneration: 1
  observedSourceArtifactRevision: sha256:5a6afad1d0202416e7c0b063ba1694891ac462b34b7ca2c776966fb968963338
  url: http://127.0.0.1:1/helmchart/flux-system/shop-filtered/latest.tar.gz
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmChart
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.678Z-3f59a7e0
  creationTimestamp: 2027-01-02T03:17:40Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    helm.toolkit.fluxcd.io/name: from-git
    helm.toolkit.fluxcd.io/namespace: shop
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {}, f:interval: {}, f:reconcileStrategy: {}, f:sourceRef: {f:kind: {}, f:name: {}}, f:version: {}}}, manager: helm-controller, operation: Apply, time: 2027-01-02T03:17:40Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-02T03:17:41Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:lastHandledReconcileAt: {}, f:observedChartName: {}, f:observedGeneration: {}, f:observedSourceArtifactRevision: {}, f:url: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-02T03:19:59Z}
  name: shop-from-git
  namespace: flux-system
  uid: a3ced092-61c3-4ebc-baac-739badd73223
spec:
  chart: ./charts/web
  interval: 1h0m0s
  reconcileStrategy: ChartVersion
  sourceRef:
    kind: GitRepository
    name: fleet
  version: "*"
status:
  artifact:
    digest: sha256:3ab140aacc5fe072d00807fcd6ee22ea27786c2e44667167c237ab145156bd6d
    lastUpdateTime: 2027-01-02T03:17:48Z
    path: helmchart/flux-system/shop-from-git/web-1.0.0.tgz
    revision: 1.0.0
    size: 723
    url: http://127.0.0.1:1/helmchart/flux-system/shop-from-git/web-1.0.0.tgz
  conditions:
    - {lastTransitionTime: 2027-01-02T03:17:48Z, message: packaged 'web' chart with version '1.0.0', observedGeneration: 1, reason: ChartPackageSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:17:48Z, message: packaged 'web' chart with version '1.0.0', observedGeneration: 1, reason: ChartPackageSucceeded, status: "True", type: ArtifactInStorage}
  lastHandledReconcileAt: 2027-01-02T03:19:50.678Z-3f59a7e0
  observedChartName: web
  observedGeneration: 1
  observedSourceArtifactRevision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
  url: http://127.0.0.1:1/helmchart/flux-system/shop-from-git/latest.tar.gz
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmChart
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.678Z-d71aa4a1
  creationTimestamp: 2027-01-02T03:17:41Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    helm.toolkit.fluxcd.io/name: plain
    helm.toolkit.fluxcd.io/namespace: shop
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {}, f:interval: {}, f:reconcileStrategy: {}, f:sourceRef: {f:kind: {}, f:name: {}}, f:version: {}}}, manager: helm-controller, operation: Apply, time: 2027-01-02T03:17:41Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-02T03:17:41Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:lastHandledReconcileAt: {}, f:observedChartName: {}, f:observedGeneration: {}, f:observedSourceArtifactRevision: {}, f:url: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-02T03:19:59Z}
  name: shop-plain
  namespace: flux-system
  uid: e979259c-613a-49bf-b097-c3bcc6d5b206
spec:
  chart: web
  interval: 1h0m0s
  reconcileStrategy: ChartVersion
  sourceRef:
    kind: HelmRepository
    name: charts
  version: 1.x
status:
  artifact:
    digest: sha256:1677d43eee7fedfa42bd41045dfa97f47cec097a0771f5690ac509d773eb7752
    lastUpdateTime: 2027-01-02T03:17:48Z
    path: helmchart/flux-system/shop-plain/web-1.0.0.tgz
    revision: 1.0.0
    size: 781
    url: http://127.0.0.1:1/helmchart/flux-system/shop-plain/web-1.0.0.tgz
  conditions:
    - {lastTransitionTime: 2027-01-02T03:17:48Z, message: pulled 'web' chart with version '1.0.0', observedGeneration: 1, reason: ChartPullSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:17:48Z, message: pulled 'web' chart with version '1.0.0', observedGeneration: 1, reason: ChartPullSucceeded, status: "True", type: ArtifactInStorage}
  lastHandledReconcileAt: 2027-01-02T03:19:50.678Z-d71aa4a1
  observedChartName: web
  observedGeneration: 1
  observedSourceArtifactRevision: sha256:5a6afad1d0202416e7c0b063ba1694891ac462b34b7ca2c776966fb968963338
  url: http://127.0.0.1:1/helmchart/flux-system/shop-plain/latest.tar.gz
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmChart
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.678Z-b00b5ec7
  creationTimestamp: 2027-01-02T03:17:41Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    helm.toolkit.fluxcd.io/name: post-render-failed
    helm.toolkit.fluxcd.io/namespace: shop
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {}, f:interval: {}, f:reconcileStrategy: {}, f:sourceRef: {f:kind: {}, f:name: {}}, f:version: {}}}, manager: helm-controller, operation: Apply, time: 2027-01-02T03:17:41Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-02T03:17:42Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:lastHandledReconcileAt: {}, f:observedChartName: {}, f:observedGeneration: {}, f:observedSourceArtifactRevision: {}, f:url: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-02T03:19:58Z}
  name: shop-post-render-failed
  namespace: flux-system
  uid: cfbb630b-e885-495c-a024-1e9f27b4f140
spec:
  chart: web
  interval: 1h0m0s
  reconcileStrategy: ChartVersion
  sourceRef:
    kind: HelmRepository
    name: charts
  version: 1.x
status:
  artifact:
    digest: sha256:1677d43eee7fedfa42bd41045dfa97f47cec097a0771f5690ac509d773eb7752
    lastUpdateTime: 2027-01-02T03:17:49Z
    path: helmchart/flux-system/shop-post-render-failed/web-1.0.0.tgz
    revision: 1.0.0
    size: 781
    url: http://127.0.0.1:1/helmchart/flux-system/shop-post-render-failed/web-1.0.0.tgz
  conditions:
    - {lastTransitionTime: 2027-01-02T03:17:49Z, message: pulled 'web' chart with version '1.0.0', observedGeneration: 1, reason: ChartPullSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:17:49Z, message: pulled 'web' chart with version '1.0.0', observedGeneration: 1, reason: ChartPullSucceeded, status: "True", type: ArtifactInStorage}
  lastHandledReconcileAt: 2027-01-02T03:19:50.678Z-b00b5ec7
  observedChartName: web
  observedGeneration: 1
  observedSourceArtifactRevision: sha256:5a6afad1d0202416e7c0b063ba1694891ac462b34b7ca2c776966fb968963338
  url: http://127.0.0.1:1/helmchart/flux-system/shop-post-render-failed/latest.tar.gz
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmChart
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.678Z-6a76e994
  creationTimestamp: 2027-01-02T03:17:41Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    helm.toolkit.fluxcd.io/name: post-rendered
    helm.toolkit.fluxcd.io/namespace: shop
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {}, f:interval: {}, f:reconcileStrategy: {}, f:sourceRef: {f:kind: {}, f:name: {}}, f:version: {}}}, manager: helm-controller, operation: Apply, time: 2027-01-02T03:17:41Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-02T03:17:42Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:lastHandledReconcileAt: {}, f:observedChartName: {}, f:observedGeneration: {}, f:observedSourceArtifactRevision: {}, f:url: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-02T03:19:59Z}
  name: shop-post-rendered
  namespace: flux-system
  uid: a161c6a5-1050-4c3b-baf4-6efe6f2b1b2d
spec:
  chart: web
  interval: 1h0m0s
  reconcileStrategy: ChartVersion
  sourceRef:
    kind: HelmRepository
    name: charts
  version: 1.x
status:
  artifact:
    digest: sha256:1677d43eee7fedfa42bd41045dfa97f47cec097a0771f5690ac509d773eb7752
    lastUpdateTime: 2027-01-02T03:17:48Z
    path: helmchart/flux-system/shop-post-rendered/web-1.0.0.tgz
    revision: 1.0.0
    size: 781
    url: http://127.0.0.1:1/helmchart/flux-system/shop-post-rendered/web-1.0.0.tgz
  conditions:
    - {lastTransitionTime: 2027-01-02T03:17:48Z, message: pulled 'web' chart with version '1.0.0', observedGeneration: 1, reason: ChartPullSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:17:48Z, message: pulled 'web' chart with version '1.0.0', observedGeneration: 1, reason: ChartPullSucceeded, status: "True", type: ArtifactInStorage}
  lastHandledReconcileAt: 2027-01-02T03:19:50.678Z-6a76e994
  observedChartName: web
  observedGeneration: 1
  observedSourceArtifactRevision: sha256:5a6afad1d0202416e7c0b063ba1694891ac462b34b7ca2c776966fb968963338
  url: http://127.0.0.1:1/helmchart/flux-system/shop-post-rendered/latest.tar.gz
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmChart
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.678Z-d845a9af
  creationTimestamp: 2027-01-02T03:17:42Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    helm.toolkit.fluxcd.io/name: rolled-back
    helm.toolkit.fluxcd.io/namespace: shop
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {}, f:interval: {}, f:reconcileStrategy: {}, f:sourceRef: {f:kind: {}, f:name: {}}, f:version: {}}}, manager: helm-controller, operation: Apply, time: 2027-01-02T03:17:42Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-02T03:17:43Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:51Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:lastHandledReconcileAt: {}, f:observedChartName: {}, f:observedGeneration: {}, f:observedSourceArtifactRevision: {}, f:url: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-02T03:19:58Z}
  name: shop-rolled-back
  namespace: flux-system
  uid: 70602ec9-02b3-4c60-8428-e87aedf2e32a
spec:
  chart: web
  interval: 1h0m0s
  reconcileStrategy: ChartVersion
  sourceRef:
    kind: HelmRepository
    name: charts
  version: 1.x
status:
  artifact:
    digest: sha256:1677d43eee7fedfa42bd41045dfa97f47cec097a0771f5690ac509d773eb7752
    lastUpdateTime: 2027-01-02T03:17:49Z
    path: helmchart/flux-system/shop-rolled-back/web-1.0.0.tgz
    revision: 1.0.0
    size: 781
    url: http://127.0.0.1:1/helmchart/flux-system/shop-rolled-back/web-1.0.0.tgz
  conditions:
    - {lastTransitionTime: 2027-01-02T03:17:50Z, message: pulled 'web' chart with version '1.0.0', observedGeneration: 1, reason: ChartPullSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:17:49Z, message: pulled 'web' chart with version '1.0.0', observedGeneration: 1, reason: ChartPullSucceeded, status: "True", type: ArtifactInStorage}
  lastHandledReconcileAt: 2027-01-02T03:19:50.678Z-d845a9af
  observedChartName: web
  observedGeneration: 1
  observedSourceArtifactRevision: sha256:5a6afad1d0202416e7c0b063ba1694891ac462b34b7ca2c776966fb968963338
  url: http://127.0.0.1:1/helmchart/flux-system/shop-rolled-back/latest.tar.gz
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmChart
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.678Z-4e666ca8
  creationTimestamp: 2027-01-02T03:17:41Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    helm.toolkit.fluxcd.io/name: suspended
    helm.toolkit.fluxcd.io/namespace: shop
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {}, f:interval: {}, f:reconcileStrategy: {}, f:sourceRef: {f:kind: {}, f:name: {}}, f:version: {}}}, manager: helm-controller, operation: Apply, time: 2027-01-02T03:17:41Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-02T03:17:42Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:lastHandledReconcileAt: {}, f:observedChartName: {}, f:observedGeneration: {}, f:observedSourceArtifactRevision: {}, f:url: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-02T03:19:59Z}
  name: shop-suspended
  namespace: flux-system
  uid: 509334ce-b1bd-4a2b-ae8c-21de97a62edc
spec:
  chart: web
  interval: 1h0m0s
  reconcileStrategy: ChartVersion
  sourceRef:
    kind: HelmRepository
    name: charts
  version: 1.x
status:
  artifact:
    digest: sha256:1677d43eee7fedfa42bd41045dfa97f47cec097a0771f5690ac509d773eb7752
    lastUpdateTime: 2027-01-02T03:17:49Z
    path: helmchart/flux-system/shop-suspended/web-1.0.0.tgz
    revision: 1.0.0
    size: 781
    url: http://127.0.0.1:1/helmchart/flux-system/shop-suspended/web-1.0.0.tgz
  conditions:
    - {lastTransitionTime: 2027-01-02T03:17:50Z, message: pulled 'web' chart with version '1.0.0', observedGeneration: 1, reason: ChartPullSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:17:49Z, message: pulled 'web' chart with version '1.0.0', observedGeneration: 1, reason: ChartPullSucceeded, status: "True", type: ArtifactInStorage}
  lastHandledReconcileAt: 2027-01-02T03:19:50.678Z-4e666ca8
  observedChartName: web
  observedGeneration: 1
  observedSourceArtifactRevision: sha256:5a6afad1d0202416e7c0b063ba1694891ac462b34b7ca2c776966fb968963338
  url: http://127.0.0.1:1/helmchart/flux-system/shop-suspended/latest.tar.gz
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmChart
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.678Z-09613e5c
  creationTimestamp: 2027-01-02T03:17:44Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    helm.toolkit.fluxcd.io/name: tested
    helm.toolkit.fluxcd.io/namespace: shop
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {}, f:interval: {}, f:reconcileStrategy: {}, f:sourceRef: {f:kind: {}, f:name: {}}, f:version: {}}}, manager: helm-controller, operation: Apply, time: 2027-01-02T03:17:43Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-02T03:17:45Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:lastHandledReconcileAt: {}, f:observedChartName: {}, f:observedGeneration: {}, f:observedSourceArtifactRevision: {}, f:url: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-02T03:19:59Z}
  name: shop-tested
  namespace: flux-system
  uid: dc750a92-b329-42ba-9f34-7e8c05274441
spec:
  chart: web
  interval: 1h0m0s
  reconcileStrategy: ChartVersion
  sourceRef:
    kind: HelmRepository
    name: charts
  version: 1.x
status:
  artifact:
    digest: sha256:1677d43eee7fedfa42bd41045dfa97f47cec097a0771f5690ac509d773eb7752
    lastUpdateTime: 2027-01-02T03:17:50Z
    path: helmchart/flux-system/shop-tested/web-1.0.0.tgz
    revision: 1.0.0
    size: 781
    url: http://127.0.0.1:1/helmchart/flux-system/shop-tested/web-1.0.0.tgz
  conditions:
    - {lastTransitionTime: 2027-01-02T03:17:50Z, message: pulled 'web' chart with version '1.0.0', observedGeneration: 1, reason: ChartPullSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:17:50Z, message: pulled 'web' chart with version '1.0.0', observedGeneration: 1, reason: ChartPullSucceeded, status: "True", type: ArtifactInStorage}
  lastHandledReconcileAt: 2027-01-02T03:19:50.678Z-09613e5c
  observedChartName: web
  observedGeneration: 1
  observedSourceArtifactRevision: sha256:5a6afad1d0202416e7c0b063ba1694891ac462b34b7ca2c776966fb968963338
  url: http://127.0.0.1:1/helmchart/flux-system/shop-tested/latest.tar.gz
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.683Z-ffde8da3
  creationTimestamp: 2027-01-02T03:17:37Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: releases
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {f:spec: {f:chart: {}, f:sourceRef: {f:kind: {}, f:name: {}, f:namespace: {}}, f:version: {}}}, f:interval: {}, f:values: {f:hook: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:37Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: helm-controller, operation: Update, time: 2027-01-02T03:17:38Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:failures: {}, f:helmChart: {}, f:history: {}, f:installFailures: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAttemptedConfigDigest: {}, f:lastAttemptedGeneration: {}, f:lastAttemptedReleaseAction: {}, f:lastAttemptedReleaseActionDuration: {}, f:lastAttemptedRevision: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}, f:storageNamespace: {}}}, manager: helm-controller, operation: Update, subresource: status, time: 2027-01-02T03:20:06Z}
  name: failed
  namespace: shop
  uid: 076f6f37-af05-404a-9907-d575032011c3
spec:
  chart:
    spec:
      chart: web
      reconcileStrategy: ChartVersion
      sourceRef:
        kind: HelmRepository
        name: charts
        namespace: flux-system
      version: 1.x
  interval: 1h
  values:
    hook: broken
status:
  conditions:
    - {lastTransitionTime: 2027-01-02T03:20:06Z, message: Failed to install after 1 attempt(s), observedGeneration: 1, reason: RetriesExceeded, status: "True", type: Stalled}
    - {lastTransitionTime: 2027-01-02T03:18:03Z, message: "Helm install failed for release shop/failed with chart web@1.0.0: failed post-install: failed early due to stalled resources: [Job/shop/failed-hook status: 'Failed']", observedGeneration: 1, reason: InstallFailed, status: "False", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:18:03Z, message: "Helm install failed for release shop/failed with chart web@1.0.0: failed post-install: failed early due to stalled resources: [Job/shop/failed-hook status: 'Failed']", observedGeneration: 1, reason: InstallFailed, status: "False", type: Released}
  failures: 1
  helmChart: flux-system/shop-failed
  history:
    - action: install
      apiVersion: v2
      chartName: web
      chartVersion: 1.0.0
      configDigest: sha256:b18e3bb4ffc30517b155be06f85543bc79f0f9eab4978ee61363e8e742df9630
      digest: sha256:baf565f57b113d9064706f2d9903d5ea3fd206ee17717d14e616dc9180f0c536
      firstDeployed: 2027-01-02T03:17:50Z
      lastDeployed: 2027-01-02T03:17:50Z
      name: failed
      namespace: shop
      status: failed
      version: 1
  installFailures: 1
  inventory:
    entries:
      - {id: shop_failed-login__Secret, v: v1}
      - {id: shop_failed-config__ConfigMap, v: v1}
      - {id: shop_failed-app_apps_Deployment, v: v1}
  lastAttemptedConfigDigest: sha256:b18e3bb4ffc30517b155be06f85543bc79f0f9eab4978ee61363e8e742df9630
  lastAttemptedGeneration: 1
  lastAttemptedReleaseAction: install
  lastAttemptedReleaseActionDuration: 14.788100099s
  lastAttemptedRevision: 1.0.0
  lastHandledReconcileAt: 2027-01-02T03:19:50.683Z-ffde8da3
  observedGeneration: 1
  storageNamespace: shop
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.683Z-0143242b
  creationTimestamp: 2027-01-02T03:17:38Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: releases
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {f:spec: {f:chart: {}, f:sourceRef: {f:kind: {}, f:name: {}, f:namespace: {}}, f:version: {}}}, f:interval: {}, f:test: {f:enable: {}, f:filters: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:38Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: helm-controller, operation: Update, time: 2027-01-02T03:17:38Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:helmChart: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAttemptedConfigDigest: {}, f:lastAttemptedGeneration: {}, f:lastAttemptedReleaseAction: {}, f:lastAttemptedReleaseActionDuration: {}, f:lastAttemptedRevision: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}, f:storageNamespace: {}}}, manager: helm-controller, operation: Update, subresource: status, time: 2027-01-02T03:20:03Z}
  name: filtered
  namespace: shop
  uid: e8158ffe-a9c8-4578-8e6a-755a285c7252
spec:
  chart:
    spec:
      chart: web
      reconcileStrategy: ChartVersion
      sourceRef:
        kind: HelmRepository
        name: charts
        namespace: flux-system
      version: 1.x
  interval: 1h
  test:
    enable: true
    filters:
      - exclude: true
        name: filtered-load
status:
  conditions:
    - {lastTransitionTime: 2027-01-02T03:18:07Z, message: "Helm test succeeded for release shop/filtered.v1 with chart web@1.0.0: 2 test hooks completed successfully", observedGeneration: 1, reason: TestSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:18:06Z, message: Helm install succeeded for release shop/filtered.v1 with chart web@1.0.0, observedGeneration: 1, reason: InstallSucceeded, status: "True", type: Released}
    - {lastTransitionTime: 2027-01-02T03:18:07Z, message: "Helm test succeeded for release shop/filtered.v1 with chart web@1.0.0: 2 test hooks completed successfully", observedGeneration: 1, reason: TestSucceeded, status: "True", type: TestSuccess}
  helmChart: flux-system/shop-filtered
  history:
    - action: install
      apiVersion: v2
      chartName: web
      chartVersion: 1.0.0
      configDigest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
      digest: sha256:4c0844171b4e5d4fefc947d940c19132bae187b9dee213266357521e249f6e98
      firstDeployed: 2027-01-02T03:17:52Z
      lastDeployed: 2027-01-02T03:17:52Z
      name: filtered
      namespace: shop
      status: deployed
      testHooks:
        filtered-load: {}
        filtered-smoke:
          lastCompleted: 2027-01-02T03:18:07Z
          lastStarted: 2027-01-02T03:18:07Z
          phase: Succeeded
      version: 1
  inventory:
    entries:
      - {id: shop_filtered-login__Secret, v: v1}
      - {id: shop_filtered-config__ConfigMap, v: v1}
      - {id: shop_filtered-app_apps_Deployment, v: v1}
  lastAttemptedConfigDigest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
  lastAttemptedGeneration: 1
  lastAttemptedReleaseAction: install
  lastAttemptedReleaseActionDuration: 14.328032949s
  lastAttemptedRevision: 1.0.0
  lastHandledReconcileAt: 2027-01-02T03:19:50.683Z-0143242b
  observedGeneration: 1
  storageNamespace: shop
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.683Z-beae25a3
  creationTimestamp: 2027-01-02T03:17:38Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: releases
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {f:spec: {f:chart: {}, f:sourceRef: {f:kind: {}, f:name: {}, f:namespace: {}}}}, f:dependsOn: {}, f:interval: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:38Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: helm-controller, operation: Update, time: 2027-01-02T03:17:38Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:helmChart: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAttemptedConfigDigest: {}, f:lastAttemptedGeneration: {}, f:lastAttemptedReleaseAction: {}, f:lastAttemptedReleaseActionDuration: {}, f:lastAttemptedRevision: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}, f:storageNamespace: {}}}, manager: helm-controller, operation: Update, subresource: status, time: 2027-01-02T03:20:03Z}
  name: from-git
  namespace: shop
  uid: 577826c7-a8ed-4e29-b612-56fcb2d0d72d
spec:
  chart:
    spec:
      chart: ./charts/web
      reconcileStrategy: ChartVersion
      sourceRef:
        kind: GitRepository
        name: fleet
        namespace: flux-system
      version: "*"
  dependsOn:
    - name: plain
  interval: 1h
status:
  conditions:
    - {lastTransitionTime: 2027-01-02T03:18:31Z, message: Helm install succeeded for release shop/from-git.v1 with chart web@1.0.0, observedGeneration: 1, reason: InstallSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:18:31Z, message: Helm install succeeded for release shop/from-git.v1 with chart web@1.0.0, observedGeneration: 1, reason: InstallSucceeded, status: "True", type: Released}
  helmChart: flux-system/shop-from-git
  history:
    - action: install
      apiVersion: v2
      chartName: web
      chartVersion: 1.0.0
      configDigest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
      digest: sha256:14d38f62ef7c62d5a14b7ece72cf7fdbebc210d1ef89f383c9b0d415f2e8f969
      firstDeployed: 2027-01-02T03:18:19Z
      lastDeployed: 2027-01-02T03:18:19Z
      name: from-git
      namespace: shop
      status: deployed
      version: 1
  inventory:
    entries:
      - {id: shop_from-git-login__Secret, v: v1}
      - {id: shop_from-git-config__ConfigMap, v: v1}
      - {id: shop_from-git-app_apps_Deployment, v: v1}
  lastAttemptedConfigDigest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
  lastAttemptedGeneration: 1
  lastAttemptedReleaseAction: install
  lastAttemptedReleaseActionDuration: 12.683458985s
  lastAttemptedRevision: 1.0.0
  lastHandledReconcileAt: 2027-01-02T03:19:50.683Z-beae25a3
  observedGeneration: 1
  storageNamespace: shop
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.683Z-2e212fd0
  creationTimestamp: 2027-01-02T03:17:38Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: releases
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chartRef: {f:kind: {}, f:name: {}, f:namespace: {}}, f:interval: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:38Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: helm-controller, operation: Update, time: 2027-01-02T03:17:38Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAttemptedConfigDigest: {}, f:lastAttemptedGeneration: {}, f:lastAttemptedReleaseAction: {}, f:lastAttemptedReleaseActionDuration: {}, f:lastAttemptedRevision: {}, f:lastAttemptedRevisionDigest: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}, f:storageNamespace: {}}}, manager: helm-controller, operation: Update, subresource: status, time: 2027-01-02T03:19:59Z}
  name: from-oci
  namespace: shop
  uid: 9e171b77-b001-4ba3-96b0-fe3ee1ef53bb
spec:
  chartRef:
    kind: OCIRepository
    name: web
    namespace: flux-system
  interval: 1h
status:
  conditions:
    - {lastTransitionTime: 2027-01-02T03:18:04Z, message: Helm install succeeded for release shop/from-oci.v1 with chart web@1.0.0+fa53263ab379, observedGeneration: 1, reason: InstallSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:18:04Z, message: Helm install succeeded for release shop/from-oci.v1 with chart web@1.0.0+fa53263ab379, observedGeneration: 1, reason: InstallSucceeded, status: "True", type: Released}
  history:
    - action: install
      apiVersion: v2
      chartName: web
      chartVersion: 1.0.0+fa53263ab379
      configDigest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
      digest: sha256:86378c01872f1d4674b9e294123e7974816cfd2622d8b6cd5d8c06a8783158a7
      firstDeployed: 2027-01-02T03:17:45Z
      lastDeployed: 2027-01-02T03:17:45Z
      name: from-oci
      namespace: shop
      ociDigest: sha256:fa53263ab3797cc1f361c29b66b0769c9c0c8702ace7f6a29cb1254d2d0b0fdf
      status: deployed
      version: 1
  inventory:
    entries:
      - {id: shop_from-oci-login__Secret, v: v1}
      - {id: shop_from-oci-config__ConfigMap, v: v1}
      - {id: shop_from-oci-app_apps_Deployment, v: v1}
  lastAttemptedConfigDigest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
  lastAttemptedGeneration: 1
  lastAttemptedReleaseAction: install
  lastAttemptedReleaseActionDuration: 21.22439918s
  lastAttemptedRevision: 1.0.0+fa53263ab379
  lastAttemptedRevisionDigest: sha256:fa53263ab3797cc1f361c29b66b0769c9c0c8702ace7f6a29cb1254d2d0b0fdf
  lastHandledReconcileAt: 2027-01-02T03:19:50.683Z-2e212fd0
  observedGeneration: 1
  storageNamespace: shop
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.683Z-5622046f
  creationTimestamp: 2027-01-02T03:17:38Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: releases
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chartRef: {f:kind: {}, f:name: {}, f:namespace: {}}, f:interval: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:38Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: helm-controller, operation: Update, time: 2027-01-02T03:17:38Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAttemptedConfigDigest: {}, f:lastAttemptedGeneration: {}, f:lastAttemptedReleaseAction: {}, f:lastAttemptedReleaseActionDuration: {}, f:lastAttemptedRevision: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}, f:storageNamespace: {}}}, manager: helm-controller, operation: Update, subresource: status, time: 2027-01-02T03:20:00Z}
  name: frozen-packaged
  namespace: shop
  uid: 622109e5-870c-4e2f-b4a3-a9af53ad6c23
spec:
  chartRef:
    kind: HelmChart
    name: packaged
    namespace: flux-system
  interval: 1h
status:
  conditions:
    - {lastTransitionTime: 2027-01-02T03:18:05Z, message: Helm install succeeded for release shop/frozen-packaged.v1 with chart web@1.0.0, observedGeneration: 1, reason: InstallSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:18:05Z, message: Helm install succeeded for release shop/frozen-packaged.v1 with chart web@1.0.0, observedGeneration: 1, reason: InstallSucceeded, status: "True", type: Released}
  history:
    - action: install
      apiVersion: v2
      chartName: web
      chartVersion: 1.0.0
      configDigest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
      digest: sha256:5f901bbfe7185ef4d7fe273b84ec02b4494a79b6c1bcc5afda396f972e6f9800
      firstDeployed: 2027-01-02T03:17:44Z
      lastDeployed: 2027-01-02T03:17:44Z
      name: frozen-packaged
      namespace: shop
      status: deployed
      version: 1
  inventory:
    entries:
      - {id: shop_frozen-packaged-login__Secret, v: v1}
      - {id: shop_frozen-packaged-config__ConfigMap, v: v1}
      - {id: shop_frozen-packaged-app_apps_Deployment, v: v1}
  lastAttemptedConfigDigest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
  lastAttemptedGeneration: 1
  lastAttemptedReleaseAction: install
  lastAttemptedReleaseActionDuration: 24.137562556s
  lastAttemptedRevision: 1.0.0
  lastHandledReconcileAt: 2027-01-02T03:19:50.683Z-5622046f
  observedGeneration: 1
  storageNamespace: shop
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.683Z-2dede59c
  creationTimestamp: 2027-01-02T03:17:38Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: releases
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chartRef: {f:kind: {}, f:name: {}, f:namespace: {}}, f:interval: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:38Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: helm-controller, operation: Update, time: 2027-01-02T03:17:38Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:53Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAttemptedConfigDigest: {}, f:lastAttemptedGeneration: {}, f:lastAttemptedReleaseAction: {}, f:lastAttemptedReleaseActionDuration: {}, f:lastAttemptedRevision: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}, f:storageNamespace: {}}}, manager: helm-controller, operation: Update, subresource: status, time: 2027-01-02T03:20:00Z}
  name: frozen-pulled
  namespace: shop
  uid: 1f1a11e3-9ac4-4f59-a43e-5339dd02e716
spec:
  chartRef:
    kind: HelmChart
    name: pulled
    namespace: flux-system
  interval: 1h
status:
  conditions:
    - {lastTransitionTime: 2027-01-02T03:18:06Z, message: Helm install succeeded for release shop/frozen-pulled.v1 with chart web@1.0.0, observedGeneration: 1, reason: InstallSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:18:06Z, message: Helm install succeeded for release shop/frozen-pulled.v1 with chart web@1.0.0, observedGeneration: 1, reason: InstallSucceeded, status: "True", type: Released}
  history:
    - action: install
      apiVersion: v2
      chartName: web
      chartVersion: 1.0.0
      configDigest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
      digest: sha256:3edff3d318b153133dba4445a05ef809866edd991f59e247b6e0f23f367d90a1
      firstDeployed: 2027-01-02T03:17:47Z
      lastDeployed: 2027-01-02T03:17:47Z
      name: frozen-pulled
      namespace: shop
      status: deployed
      version: 1
  inventory:
    entries:
      - {id: shop_frozen-pulled-login__Secret, v: v1}
      - {id: shop_frozen-pulled-config__ConfigMap, v: v1}
      - {id: shop_frozen-pulled-app_apps_Deployment, v: v1}
  lastAttemptedConfigDigest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
  lastAttemptedGeneration: 1
  lastAttemptedReleaseAction: install
  lastAttemptedReleaseActionDuration: 21.985301319s
  lastAttemptedRevision: 1.0.0
  lastHandledReconcileAt: 2027-01-02T03:19:50.683Z-2dede59c
  observedGeneration: 1
  storageNamespace: shop
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.683Z-0314663c
  creationTimestamp: 2027-01-02T03:17:38Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 2
  labels:
    kustomize.toolkit.fluxcd.io/name: releases
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {f:spec: {f:chart: {}, f:sourceRef: {f:kind: {}, f:name: {}, f:namespace: {}}, f:version: {}}}, f:driftDetection: {f:mode: {}}, f:interval: {}, f:values: {f:greeting: {}}, f:valuesFrom: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:19:01Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: helm-controller, operation: Update, time: 2027-01-02T03:17:39Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:helmChart: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAttemptedConfigDigest: {}, f:lastAttemptedGeneration: {}, f:lastAttemptedReleaseAction: {}, f:lastAttemptedReleaseActionDuration: {}, f:lastAttemptedRevision: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}, f:storageNamespace: {}}}, manager: helm-controller, operation: Update, subresource: status, time: 2027-01-02T03:20:05Z}
  name: plain
  namespace: shop
  uid: 1fa503da-3227-487a-b928-626bf8da513a
spec:
  chart:
    spec:
      chart: web
      reconcileStrategy: ChartVersion
      sourceRef:
        kind: HelmRepository
        name: charts
        namespace: flux-system
      version: 1.x
  driftDetection:
    mode: enabled
  interval: 1h
  values:
    greeting: hello 2
  valuesFrom:
    - kind: Secret
      name: values
status:
  conditions:
    - {lastTransitionTime: 2027-01-02T03:19:19Z, message: Helm upgrade succeeded for release shop/plain.v2 with chart web@1.0.0, observedGeneration: 2, reason: UpgradeSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:18:16Z, message: No drift detected against the cluster state, observedGeneration: 2, reason: NoDriftDetected, status: "False", type: Drifted}
    - {lastTransitionTime: 2027-01-02T03:19:19Z, message: Helm upgrade succeeded for release shop/plain.v2 with chart web@1.0.0, observedGeneration: 2, reason: UpgradeSucceeded, status: "True", type: Released}
  helmChart: flux-system/shop-plain
  history:
    - action: upgrade
      apiVersion: v2
      chartName: web
      chartVersion: 1.0.0
      configDigest: sha256:98f7e24965852e3a1db549a37365edaf3161b11f99915a0e15c2ba75f8b8597b
      digest: sha256:cbdeb3b3b52690a5a5609cef748d883b86faddb9d89a5cb9380d3e9002b35771
      firstDeployed: 2027-01-02T03:17:53Z
      lastDeployed: 2027-01-02T03:19:04Z
      name: plain
      namespace: shop
      status: deployed
      version: 2
    - apiVersion: v2
      chartName: web
      chartVersion: 1.0.0
      configDigest: sha256:7d9e85965a6e49d93465cb72286b9b27e5547a9437333a6deb46f38ed35cd5a8
      digest: sha256:b62473b437638aaefbbedf5766b88b3670bb0aa6023b066d5931ce3dd3c29fa7
      firstDeployed: 2027-01-02T03:17:53Z
      lastDeployed: 2027-01-02T03:17:53Z
      name: plain
      namespace: shop
      status: superseded
      version: 1
  inventory:
    entries:
      - {id: shop_plain-login__Secret, v: v1}
      - {id: shop_plain-config__ConfigMap, v: v1}
      - {id: shop_plain-app_apps_Deployment, v: v1}
  lastAttemptedConfigDigest: sha256:98f7e24965852e3a1db549a37365edaf3161b11f99915a0e15c2ba75f8b8597b
  lastAttemptedGeneration: 2
  lastAttemptedReleaseAction: upgrade
  lastAttemptedReleaseActionDuration: 16.196332467s
  lastAttemptedRevision: 1.0.0
  lastHandledReconcileAt: 2027-01-02T03:19:50.683Z-0314663c
  observedGeneration: 2
  storageNamespace: shop
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.683Z-4ec51a1d
  creationTimestamp: 2027-01-02T03:17:39Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 2
  labels:
    kustomize.toolkit.fluxcd.io/name: releases
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {f:spec: {f:chart: {}, f:sourceRef: {f:kind: {}, f:name: {}, f:namespace: {}}, f:version: {}}}, f:interval: {}, f:postRenderers: {}, f:upgrade: {f:remediation: {f:retries: {}}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:19:01Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: helm-controller, operation: Update, time: 2027-01-02T03:17:39Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:failures: {}, f:helmChart: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAttemptedConfigDigest: {}, f:lastAttemptedGeneration: {}, f:lastAttemptedReleaseAction: {}, f:lastAttemptedReleaseActionDuration: {}, f:lastAttemptedRevision: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}, f:observedPostRenderersDigest: {}, f:storageNamespace: {}, f:upgradeFailures: {}}}, manager: helm-controller, operation: Update, subresource: status, time: 2027-01-02T03:20:03Z}
  name: post-render-failed
  namespace: shop
  uid: 94290657-56cc-4e58-8b11-dc86bdba5823
spec:
  chart:
    spec:
      chart: web
      reconcileStrategy: ChartVersion
      sourceRef:
        kind: HelmRepository
        name: charts
        namespace: flux-system
      version: 1.x
  interval: 1h
  postRenderers:
    - kustomize:
        patches:
          - patch: '[{"op":"add","path":"/spec/replicas","value":-1}]'
            target:
              kind: Deployment
  upgrade:
    remediation:
      retries: 3
status:
  conditions:
    - {lastTransitionTime: 2027-01-02T03:19:27Z, message: Helm upgrade succeeded for release shop/post-render-failed.v3 with chart web@1.0.0, observedGeneration: 2, reason: UpgradeSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:19:27Z, message: Helm upgrade succeeded for release shop/post-render-failed.v3 with chart web@1.0.0, observedGeneration: 2, reason: UpgradeSucceeded, status: "True", type: Released}
  failures: 1
  helmChart: flux-system/shop-post-render-failed
  history:
    - action: rollback
      apiVersion: v2
      chartName: web
      chartVersion: 1.0.0
      configDigest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
      digest: sha256:e9fe458bbdbc2e6d1cd402a212a3df413e0daa2cd587b009496b1f3aca727811
      firstDeployed: 2027-01-02T03:17:54Z
      lastDeployed: 2027-01-02T03:19:14Z
      name: post-render-failed
      namespace: shop
      status: deployed
      version: 3
    - action: upgrade
      apiVersion: v2
      chartName: web
      chartVersion: 1.0.0
      configDigest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
      digest: sha256:ff87109883df9980ee780a388a48039dc1800557dd5c84ec033991be565375cb
      firstDeployed: 2027-01-02T03:17:54Z
      lastDeployed: 2027-01-02T03:19:04Z
      name: post-render-failed
      namespace: shop
      status: failed
      version: 2
    - action: rollback
      apiVersion: v2
      chartName: web
      chartVersion: 1.0.0
      configDigest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
      digest: sha256:002552e94bab4150eb09b0f150d0c4b776ca6d9e86cf21599d007af9a2df8350
      firstDeployed: 2027-01-02T03:17:54Z
      lastDeployed: 2027-01-02T03:17:54Z
      name: post-render-failed
      namespace: shop
      status: superseded
      version: 1
  inventory:
    entries:
      - {id: shop_post-render-failed-login__Secret, v: v1}
      - {id: shop_post-render-failed-config__ConfigMap, v: v1}
      - {id: shop_post-render-failed-app_apps_Deployment, v: v1}
  lastAttemptedConfigDigest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
  lastAttemptedGeneration: 2
  lastAttemptedReleaseAction: upgrade
  lastAttemptedReleaseActionDuration: 8.427746741s
  lastAttemptedRevision: 1.0.0
  lastHandledReconcileAt: 2027-01-02T03:19:50.683Z-4ec51a1d
  observedGeneration: 2
  observedPostRenderersDigest: sha256:23216921ae90ac102d74025bdb5c7a502ca17327b4fe9f808aca97ca594c4ccc
  storageNamespace: shop
  upgradeFailures: 1
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.686Z-957e78af
  creationTimestamp: 2027-01-02T03:17:39Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: releases
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {f:spec: {f:chart: {}, f:sourceRef: {f:kind: {}, f:name: {}, f:namespace: {}}, f:version: {}}}, f:commonMetadata: {f:labels: {f:team: {}}}, f:interval: {}, f:postRenderers: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:39Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: helm-controller, operation: Update, time: 2027-01-02T03:17:39Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:helmChart: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAttemptedConfigDigest: {}, f:lastAttemptedGeneration: {}, f:lastAttemptedReleaseAction: {}, f:lastAttemptedReleaseActionDuration: {}, f:lastAttemptedRevision: {}, f:lastHandledReconcileAt: {}, f:observedCommonMetadataDigest: {}, f:observedGeneration: {}, f:observedPostRenderersDigest: {}, f:storageNamespace: {}}}, manager: helm-controller, operation: Update, subresource: status, time: 2027-01-02T03:20:01Z}
  name: post-rendered
  namespace: shop
  uid: 8330f29d-861c-4536-a299-3c03341fe7fa
spec:
  chart:
    spec:
      chart: web
      reconcileStrategy: ChartVersion
      sourceRef:
        kind: HelmRepository
        name: charts
        namespace: flux-system
      version: 1.x
  commonMetadata:
    labels:
      team: shop
  interval: 1h
  postRenderers:
    - kustomize:
        patches:
          - patch: '[{"op":"add","path":"/spec/replicas","value":2}]'
            target:
              kind: Deployment
status:
  conditions:
    - {lastTransitionTime: 2027-01-02T03:18:16Z, message: Helm install succeeded for release shop/post-rendered.v1 with chart web@1.0.0, observedGeneration: 1, reason: InstallSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:18:16Z, message: Helm install succeeded for release shop/post-rendered.v1 with chart web@1.0.0, observedGeneration: 1, reason: InstallSucceeded, status: "True", type: Released}
  helmChart: flux-system/shop-post-rendered
  history:
    - action: install
      apiVersion: v2
      chartName: web
      chartVersion: 1.0.0
      configDigest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
      digest: sha256:a3080751e4cae643010bc9d52e8e5450063be425b4a98c633d9a81d33dadf681
      firstDeployed: 2027-01-02T03:17:54Z
      lastDeployed: 2027-01-02T03:17:54Z
      name: post-rendered
      namespace: shop
      status: deployed
      version: 1
  inventory:
    entries:
      - {id: shop_post-rendered-login__Secret, v: v1}
      - {id: shop_post-rendered-config__ConfigMap, v: v1}
      - {id: shop_post-rendered-app_apps_Deployment, v: v1}
  lastAttemptedConfigDigest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
  lastAttemptedGeneration: 1
  lastAttemptedReleaseAction: install
  lastAttemptedReleaseActionDuration: 23.375979738s
  lastAttemptedRevision: 1.0.0
  lastHandledReconcileAt: 2027-01-02T03:19:50.686Z-957e78af
  observedCommonMetadataDigest: sha256:3ad15d481a7463f2d539a849d08b2a9a8169a593a4e9ab44dc581069089ca2d6
  observedGeneration: 1
  observedPostRenderersDigest: sha256:5b85c4aaf55c546b61461e798fc0b2c3e7acc0d6e968134b108b0886d957ec11
  storageNamespace: shop
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.686Z-a0d91111
  creationTimestamp: 2027-01-02T03:17:39Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 2
  labels:
    kustomize.toolkit.fluxcd.io/name: releases
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {f:spec: {f:chart: {}, f:sourceRef: {f:kind: {}, f:name: {}, f:namespace: {}}, f:version: {}}}, f:interval: {}, f:upgrade: {f:remediation: {f:retries: {}}}, f:values: {f:hook: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:19:01Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: helm-controller, operation: Update, time: 2027-01-02T03:17:39Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:failures: {}, f:helmChart: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAttemptedConfigDigest: {}, f:lastAttemptedGeneration: {}, f:lastAttemptedReleaseAction: {}, f:lastAttemptedReleaseActionDuration: {}, f:lastAttemptedRevision: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}, f:storageNamespace: {}, f:upgradeFailures: {}}}, manager: helm-controller, operation: Update, subresource: status, time: 2027-01-02T03:20:07Z}
  name: rolled-back
  namespace: shop
  uid: a8df4839-3212-457d-969e-c38bb5a3f8bd
spec:
  chart:
    spec:
      chart: web
      reconcileStrategy: ChartVersion
      sourceRef:
        kind: HelmRepository
        name: charts
        namespace: flux-system
      version: 1.x
  interval: 1h
  upgrade:
    remediation:
      retries: 1
  values:
    hook: broken
status:
  conditions:
    - {lastTransitionTime: 2027-01-02T03:20:07Z, message: Failed to upgrade after 2 attempt(s), observedGeneration: 2, reason: RetriesExceeded, status: "True", type: Stalled}
    - {lastTransitionTime: 2027-01-02T03:19:44Z, message: Helm rollback to previous release shop/rolled-back.v3 with chart web@1.0.0 succeeded, observedGeneration: 2, reason: RollbackSucceeded, status: "False", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:19:19Z, message: "Helm upgrade failed for release shop/rolled-back with chart web@1.0.0: post-upgrade hooks failed: failed early due to stalled resources: [Job/shop/rolled-back-hook status: 'Failed']", observedGeneration: 2, reason: UpgradeFailed, status: "False", type: Released}
    - {lastTransitionTime: 2027-01-02T03:19:44Z, message: Helm rollback to previous release shop/rolled-back.v3 with chart web@1.0.0 succeeded, observedGeneration: 2, reason: RollbackSucceeded, status: "True", type: Remediated}
  failures: 2
  helmChart: flux-system/shop-rolled-back
  history:
    - action: rollback
      apiVersion: v2
      chartName: web
      chartVersion: 1.0.0
      configDigest: sha256:7f73c28d18a9a4dd9621aa0ee702755bf305206da20ac1907b4a77a4ad404d9a
      digest: sha256:1abe6c6571abb93ce3ff035326b093114dc2af979717b43e2d25b7ef0960c707
      firstDeployed: 2027-01-02T03:17:54Z
      lastDeployed: 2027-01-02T03:19:43Z
      name: rolled-back
      namespace: shop
      status: deployed
      version: 5
    - action: upgrade
      apiVersion: v2
      chartName: web
      chartVersion: 1.0.0
      configDigest: sha256:b18e3bb4ffc30517b155be06f85543bc79f0f9eab4978ee61363e8e742df9630
      digest: sha256:5bc6d091ffb5b9d8b614ed5057973e8ad09384e56ba0f67dab402d07f463d6b5
      firstDeployed: 2027-01-02T03:17:54Z
      lastDeployed: 2027-01-02T03:19:34Z
      name: rolled-back
      namespace: shop
      status: failed
      version: 4
    - action: rollback
      apiVersion: v2
      chartName: web
      chartVersion: 1.0.0
      configDigest: sha256:7f73c28d18a9a4dd9621aa0ee702755bf305206da20ac1907b4a77a4ad404d9a
      digest: sha256:7abb04afa0679c5e48c5dc59dab4a9458ecac41b8596595e7b307c6cdcd9ad3b
      firstDeployed: 2027-01-02T03:17:54Z
      lastDeployed: 2027-01-02T03:19:20Z
      name: rolled-back
      namespace: shop
      status: superseded
      version: 3
  inventory:
    entries:
      - {id: shop_rolled-back-login__Secret, v: v1}
      - {id: shop_rolled-back-config__ConfigMap, v: v1}
      - {id: shop_rolled-back-app_apps_Deployment, v: v1}
  lastAttemptedConfigDigest: sha256:b18e3bb4ffc30517b155be06f85543bc79f0f9eab4978ee61363e8e742df9630
  lastAttemptedGeneration: 2
  lastAttemptedReleaseAction: upgrade
  lastAttemptedReleaseActionDuration: 10.01941135s
  lastAttemptedRevision: 1.0.0
  lastHandledReconcileAt: 2027-01-02T03:19:50.686Z-a0d91111
  observedGeneration: 2
  storageNamespace: shop
  upgradeFailures: 2
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.686Z-dbee1244
  creationTimestamp: 2027-01-02T03:17:39Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 2
  labels:
    kustomize.toolkit.fluxcd.io/name: releases
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {f:spec: {f:chart: {}, f:sourceRef: {f:kind: {}, f:name: {}, f:namespace: {}}, f:version: {}}}, f:interval: {}, f:suspend: {}, f:values: {f:greeting: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:19:01Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: helm-controller, operation: Update, time: 2027-01-02T03:17:39Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:53Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:helmChart: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAttemptedConfigDigest: {}, f:lastAttemptedGeneration: {}, f:lastAttemptedReleaseAction: {}, f:lastAttemptedReleaseActionDuration: {}, f:lastAttemptedRevision: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}, f:storageNamespace: {}}}, manager: helm-controller, operation: Update, subresource: status, time: 2027-01-02T03:19:55Z}
  name: suspended
  namespace: shop
  uid: 5fafdb8f-6965-44cb-8335-9a0f09304a5b
spec:
  chart:
    spec:
      chart: web
      reconcileStrategy: ChartVersion
      sourceRef:
        kind: HelmRepository
        name: charts
        namespace: flux-system
      version: 1.x
  interval: 1h
  suspend: true
  values:
    greeting: hello 2
status:
  conditions:
    - {lastTransitionTime: 2027-01-02T03:18:13Z, message: Helm install succeeded for release shop/suspended.v1 with chart web@1.0.0, observedGeneration: 1, reason: InstallSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:18:13Z, message: Helm install succeeded for release shop/suspended.v1 with chart web@1.0.0, observedGeneration: 1, reason: InstallSucceeded, status: "True", type: Released}
  helmChart: flux-system/shop-suspended
  history:
    - action: install
      apiVersion: v2
      chartName: web
      chartVersion: 1.0.0
      configDigest: sha256:1e4d8b56fabb0e319933e6fc170362f2386f1a0b9cfd448817be707895416638
      digest: sha256:d0f02c34d502467937c8cf0babcf9cfc25a39f1ebe40b9ad153e48a9d5403ae3
      firstDeployed: 2027-01-02T03:17:53Z
      lastDeployed: 2027-01-02T03:17:53Z
      name: suspended
      namespace: shop
      status: deployed
      version: 1
  inventory:
    entries:
      - {id: shop_suspended-login__Secret, v: v1}
      - {id: shop_suspended-config__ConfigMap, v: v1}
      - {id: shop_suspended-app_apps_Deployment, v: v1}
  lastAttemptedConfigDigest: sha256:1e4d8b56fabb0e319933e6fc170362f2386f1a0b9cfd448817be707895416638
  lastAttemptedGeneration: 1
  lastAttemptedReleaseAction: install
  lastAttemptedReleaseActionDuration: 20.405265934s
  lastAttemptedRevision: 1.0.0
  lastHandledReconcileAt: 2027-01-02T03:19:50.686Z-dbee1244
  observedGeneration: 2
  storageNamespace: shop
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.703Z-8124a3c7
  creationTimestamp: 2027-01-02T03:17:39Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: releases
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {f:spec: {f:chart: {}, f:sourceRef: {f:kind: {}, f:name: {}, f:namespace: {}}, f:version: {}}}, f:interval: {}, f:test: {f:enable: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:39Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: helm-controller, operation: Update, time: 2027-01-02T03:17:39Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:helmChart: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAttemptedConfigDigest: {}, f:lastAttemptedGeneration: {}, f:lastAttemptedReleaseAction: {}, f:lastAttemptedReleaseActionDuration: {}, f:lastAttemptedRevision: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}, f:storageNamespace: {}}}, manager: helm-controller, operation: Update, subresource: status, time: 2027-01-02T03:20:02Z}
  name: tested
  namespace: shop
  uid: 2c31eaf8-d442-4bbc-918e-d397006db545
spec:
  chart:
    spec:
      chart: web
      reconcileStrategy: ChartVersion
      sourceRef:
        kind: HelmRepository
        name: charts
        namespace: flux-system
      version: 1.x
  interval: 1h
  test:
    enable: true
status:
  conditions:
    - {lastTransitionTime: 2027-01-02T03:18:27Z, message: "Helm test succeeded for release shop/tested.v1 with chart web@1.0.0: 2 test hooks completed successfully", observedGeneration: 1, reason: TestSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:18:14Z, message: Helm install succeeded for release shop/tested.v1 with chart web@1.0.0, observedGeneration: 1, reason: InstallSucceeded, status: "True", type: Released}
    - {lastTransitionTime: 2027-01-02T03:18:27Z, message: "Helm test succeeded for release shop/tested.v1 with chart web@1.0.0: 2 test hooks completed successfully", observedGeneration: 1, reason: TestSucceeded, status: "True", type: TestSuccess}
  helmChart: flux-system/shop-tested
  history:
    - action: install
      apiVersion: v2
      chartName: web
      chartVersion: 1.0.0
      configDigest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
      digest: sha256:6e8b750d9e965c687cdabceabb867bbe9bbbd9c8f4688e053bd575e250f5e378
      firstDeployed: 2027-01-02T03:17:54Z
      lastDeployed: 2027-01-02T03:17:54Z
      name: tested
      namespace: shop
      status: deployed
      testHooks:
        tested-load:
          lastCompleted: 2027-01-02T03:18:21Z
          lastStarted: 2027-01-02T03:18:16Z
          phase: Succeeded
        tested-smoke:
          lastCompleted: 2027-01-02T03:18:26Z
          lastStarted: 2027-01-02T03:18:21Z
          phase: Succeeded
      version: 1
  inventory:
    entries:
      - {id: shop_tested-login__Secret, v: v1}
      - {id: shop_tested-config__ConfigMap, v: v1}
      - {id: shop_tested-app_apps_Deployment, v: v1}
  lastAttemptedConfigDigest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
  lastAttemptedGeneration: 1
  lastAttemptedReleaseAction: install
  lastAttemptedReleaseActionDuration: 21.010005695s
  lastAttemptedRevision: 1.0.0
  lastHandledReconcileAt: 2027-01-02T03:19:50.703Z-8124a3c7
  observedGeneration: 1
  storageNamespace: shop
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.678Z-4e2d5a37
  creationTimestamp: 2027-01-02T03:17:26Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:interval: {}, f:url: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:26Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-02T03:17:27Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:51Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}, f:url: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-02T03:19:57Z}
  name: charts
  namespace: flux-system
  uid: 40a1d873-6126-4343-bce2-55dc7f37e1ef
spec:
  interval: 1h
  provider: generic
  url: <charts>
status:
  artifact:
    digest: sha256:836f7f0e7a8bf0ff181f7f064e7cf5be208cf7a3d31f674d16396ef7eee1fe69
    lastUpdateTime: 2027-01-02T03:17:30Z
    path: helmrepository/flux-system/charts/index-5a6afad1d0202416e7c0b063ba1694891ac462b34b7ca2c776966fb968963338.yaml
    revision: sha256:5a6afad1d0202416e7c0b063ba1694891ac462b34b7ca2c776966fb968963338
    size: 374
    url: http://127.0.0.1:1/helmrepository/flux-system/charts/index-5a6afad1d0202416e7c0b063ba1694891ac462b34b7ca2c776966fb968963338.yaml
  conditions:
    - {lastTransitionTime: 2027-01-02T03:17:30Z, message: "stored artifact: revision 'sha256:5a6afad1d0202416e7c0b063ba1694891ac462b34b7ca2c776966fb968963338'", observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:17:30Z, message: "stored artifact: revision 'sha256:5a6afad1d0202416e7c0b063ba1694891ac462b34b7ca2c776966fb968963338'", observedGeneration: 1, reason: Succeeded, status: "True", type: ArtifactInStorage}
  lastHandledReconcileAt: 2027-01-02T03:19:50.678Z-4e2d5a37
  observedGeneration: 1
  url: http://127.0.0.1:1/helmrepository/flux-system/charts/index.yaml
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.678Z-a98839fc
  creationTimestamp: 2027-01-02T03:17:26Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:dependsOn: {}, f:interval: {}, f:path: {}, f:prune: {}, f:sourceRef: {f:kind: {}, f:name: {}, f:namespace: {}}, f:targetNamespace: {}, f:wait: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:26Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: gotk-kustomize-controller, operation: Update, time: 2027-01-02T03:17:26Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAppliedRevision: {}, f:lastAttemptedRevision: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}}}, manager: gotk-kustomize-controller, operation: Update, subresource: status, time: 2027-01-02T03:20:08Z}
  name: apps
  namespace: flux-system
  uid: 501719e6-ef9b-4522-bc8a-4285e064ca32
spec:
  dependsOn:
    - name: infra
  force: false
  interval: 1h
  path: ./apps
  prune: true
  sourceRef:
    kind: GitRepository
    name: fleet
    namespace: flux-system
  targetNamespace: shop
  wait: true
status:
  conditions:
    - {lastTransitionTime: 2027-01-02T03:20:07Z, message: "Applied revision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650", observedGeneration: 1, reason: ReconciliationSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:20:07Z, message: Health check passed in 1.17986102s, observedGeneration: 1, reason: Succeeded, status: "True", type: Healthy}
  history:
    - digest: sha256:a18acfcd708d0f73975c509db3163904157fa1ea1aa77508bef434716184d79d
      firstReconciled: 2027-01-02T03:17:48Z
      lastReconciled: 2027-01-02T03:20:07Z
      lastReconciledDuration: 14.179903905s
      lastReconciledStatus: ReconciliationSucceeded
      metadata:
        revision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
      totalReconciliations: 3
  inventory:
    entries:
      - {id: shop_promo__ConfigMap, v: v1}
      - {id: shop_cart__Secret, v: v1}
      - {id: shop_cart__Service, v: v1}
      - {id: shop_cart_apps_Deployment, v: v1}
      - {id: shop_migrate_batch_Job, v: v1}
  lastAppliedRevision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
  lastAttemptedRevision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
  lastHandledReconcileAt: 2027-01-02T03:19:50.678Z-a98839fc
  observedGeneration: 1
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.682Z-e1ebe7a2
  creationTimestamp: 2027-01-02T03:17:26Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:dependsOn: {}, f:interval: {}, f:path: {}, f:prune: {}, f:sourceRef: {f:kind: {}, f:name: {}}, f:targetNamespace: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:26Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: gotk-kustomize-controller, operation: Update, time: 2027-01-02T03:17:26Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAppliedRevision: {}, f:lastAttemptedRevision: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}}}, manager: gotk-kustomize-controller, operation: Update, subresource: status, time: 2027-01-02T03:20:05Z}
  name: combined
  namespace: flux-system
  uid: 19923390-bbb8-415b-97d8-0e1d91359f6e
spec:
  dependsOn:
    - name: infra
  force: false
  interval: 1h
  path: ./combined
  prune: true
  sourceRef:
    kind: GitRepository
    name: combined
  targetNamespace: shop
status:
  conditions:
    - {lastTransitionTime: 2027-01-02T03:20:04Z, message: "Applied revision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650", observedGeneration: 1, reason: ReconciliationSucceeded, status: "True", type: Ready}
  history:
    - digest: sha256:2e869f293593fb4dac5db527a37105b57e87277d5225d89628f56314a4ea6dec
      firstReconciled: 2027-01-02T03:17:53Z
      lastReconciled: 2027-01-02T03:20:04Z
      lastReconciledDuration: 10.858507907s
      lastReconciledStatus: ReconciliationSucceeded
      metadata:
        revision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
      totalReconciliations: 3
  inventory:
    entries:
      - {id: shop_combined-settings__ConfigMap, v: v1}
  lastAppliedRevision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
  lastAttemptedRevision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
  lastHandledReconcileAt: 2027-01-02T03:19:50.682Z-e1ebe7a2
  observedGeneration: 1
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.683Z-2537cd5f
  creationTimestamp: 2027-01-02T03:17:19Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  managedFields:
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:spec: {f:interval: {}, f:path: {}, f:postBuild: {f:substituteFrom: {}}, f:prune: {}, f:sourceRef: {f:kind: {}, f:name: {}}}}, manager: lab, operation: Apply, time: 2027-01-02T03:17:19Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: gotk-kustomize-controller, operation: Update, time: 2027-01-02T03:17:22Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAppliedRevision: {}, f:lastAttemptedRevision: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}}}, manager: gotk-kustomize-controller, operation: Update, subresource: status, time: 2027-01-02T03:20:08Z}
  name: fleet
  namespace: flux-system
  uid: 2793c8a6-7b3c-43ea-b0a0-5950b73f5402
spec:
  force: false
  interval: 1h
  path: ./cluster
  postBuild:
    substituteFrom:
      - kind: ConfigMap
        name: addresses
        optional: false
  prune: true
  sourceRef:
    kind: GitRepository
    name: fleet
status:
  conditions:
    - {lastTransitionTime: 2027-01-02T03:20:08Z, message: "Applied revision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650", observedGeneration: 1, reason: ReconciliationSucceeded, status: "True", type: Ready}
  history:
    - digest: sha256:0d95e8361aa9624640550201c802de9a784df4d68513c8ae05f8218509d2f5cf
      firstReconciled: 2027-01-02T03:17:27Z
      lastReconciled: 2027-01-02T03:20:08Z
      lastReconciledDuration: 15.232379364s
      lastReconciledStatus: ReconciliationSucceeded
      metadata:
        revision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
      totalReconciliations: 3
  inventory:
    entries:
      - {id: flux-system_apps_kustomize.toolkit.fluxcd.io_Kustomization, v: v1}
      - {id: flux-system_combined_kustomize.toolkit.fluxcd.io_Kustomization, v: v1}
      - {id: flux-system_frozen_kustomize.toolkit.fluxcd.io_Kustomization, v: v1}
      - {id: flux-system_generated_kustomize.toolkit.fluxcd.io_Kustomization, v: v1}
      - {id: flux-system_infra_kustomize.toolkit.fluxcd.io_Kustomization, v: v1}
      - {id: flux-system_releases_kustomize.toolkit.fluxcd.io_Kustomization, v: v1}
      - {id: flux-system_all_notification.toolkit.fluxcd.io_Alert, v: v1beta3}
      - {id: flux-system_chat_notification.toolkit.fluxcd.io_Provider, v: v1beta3}
      - {id: flux-system_generated_source.extensions.fluxcd.io_ArtifactGenerator, v: v1beta1}
      - {id: flux-system_combined_source.toolkit.fluxcd.io_GitRepository, v: v1}
      - {id: flux-system_frozen_source.toolkit.fluxcd.io_GitRepository, v: v1}
      - {id: flux-system_library_source.toolkit.fluxcd.io_GitRepository, v: v1}
      - {id: flux-system_packaged_source.toolkit.fluxcd.io_HelmChart, v: v1}
      - {id: flux-system_pulled_source.toolkit.fluxcd.io_HelmChart, v: v1}
      - {id: flux-system_charts_source.toolkit.fluxcd.io_HelmRepository, v: v1}
      - {id: flux-system_web_source.toolkit.fluxcd.io_OCIRepository, v: v1}
  lastAppliedRevision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
  lastAttemptedRevision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
  lastHandledReconcileAt: 2027-01-02T03:19:50.683Z-2537cd5f
  observedGeneration: 1
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.683Z-b02deb6f
  creationTimestamp: 2027-01-02T03:17:26Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:dependsOn: {}, f:interval: {}, f:path: {}, f:prune: {}, f:sourceRef: {f:kind: {}, f:name: {}}, f:targetNamespace: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:26Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: gotk-kustomize-controller, operation: Update, time: 2027-01-02T03:17:26Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAppliedRevision: {}, f:lastAttemptedRevision: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}}}, manager: gotk-kustomize-controller, operation: Update, subresource: status, time: 2027-01-02T03:20:06Z}
  name: frozen
  namespace: flux-system
  uid: deb889c6-af4d-4d42-8f57-3f0d60f3ce6f
spec:
  dependsOn:
    - name: infra
  force: false
  interval: 1h
  path: ./frozen
  prune: true
  sourceRef:
    kind: GitRepository
    name: frozen
  targetNamespace: shop
status:
  conditions:
    - {lastTransitionTime: 2027-01-02T03:20:05Z, message: "Applied revision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650", observedGeneration: 1, reason: ReconciliationSucceeded, status: "True", type: Ready}
  history:
    - digest: sha256:15881958df737e70ec4e839a714d2e1395240935deb24ec5bde550e0c331c9c0
      firstReconciled: 2027-01-02T03:17:38Z
      lastReconciled: 2027-01-02T03:20:05Z
      lastReconciledDuration: 11.278957831s
      lastReconciledStatus: ReconciliationSucceeded
      metadata:
        revision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
      totalReconciliations: 3
  inventory:
    entries:
      - {id: shop_frozen-settings__ConfigMap, v: v1}
  lastAppliedRevision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
  lastAttemptedRevision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
  lastHandledReconcileAt: 2027-01-02T03:19:50.683Z-b02deb6f
  observedGeneration: 1
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.683Z-fa29e91e
  creationTimestamp: 2027-01-02T03:17:26Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:dependsOn: {}, f:interval: {}, f:prune: {}, f:sourceRef: {f:kind: {}, f:name: {}}, f:targetNamespace: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:26Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: gotk-kustomize-controller, operation: Update, time: 2027-01-02T03:17:26Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAppliedRevision: {}, f:lastAttemptedRevision: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}}}, manager: gotk-kustomize-controller, operation: Update, subresource: status, time: 2027-01-02T03:20:07Z}
  name: generated
  namespace: flux-system
  uid: d452e51c-5344-4084-b7f6-aa69bb3a9306
spec:
  dependsOn:
    - name: infra
  force: false
  interval: 1h
  prune: true
  sourceRef:
    kind: ExternalArtifact
    name: generated
  targetNamespace: shop
status:
  conditions:
    - {lastTransitionTime: 2027-01-02T03:20:07Z, message: "Applied revision: latest@sha256:f36caed1ab93f6eb4526178197e6470e078dd8be82be8d142df49d50e331e293", observedGeneration: 1, reason: ReconciliationSucceeded, status: "True", type: Ready}
  history:
    - digest: sha256:1ac2e555e5a9c9a5c0f18c91c0c405007b53db3c5aaf9a1b399a6adadb2120f1
      firstReconciled: 2027-01-02T03:17:34Z
      lastReconciled: 2027-01-02T03:20:07Z
      lastReconciledDuration: 13.490168506s
      lastReconciledStatus: ReconciliationSucceeded
      metadata:
        revision: latest@sha256:f36caed1ab93f6eb4526178197e6470e078dd8be82be8d142df49d50e331e293
      totalReconciliations: 2
  inventory:
    entries:
      - {id: shop_settings__ConfigMap, v: v1}
  lastAppliedRevision: latest@sha256:f36caed1ab93f6eb4526178197e6470e078dd8be82be8d142df49d50e331e293
  lastAttemptedRevision: latest@sha256:f36caed1ab93f6eb4526178197e6470e078dd8be82be8d142df49d50e331e293
  lastHandledReconcileAt: 2027-01-02T03:19:50.683Z-fa29e91e
  observedGeneration: 1
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.683Z-8938afa9
  creationTimestamp: 2027-01-02T03:17:26Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:interval: {}, f:path: {}, f:prune: {}, f:sourceRef: {f:kind: {}, f:name: {}, f:namespace: {}}, f:wait: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:26Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: gotk-kustomize-controller, operation: Update, time: 2027-01-02T03:17:26Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAppliedRevision: {}, f:lastAttemptedRevision: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}}}, manager: gotk-kustomize-controller, operation: Update, subresource: status, time: 2027-01-02T03:20:07Z}
  name: infra
  namespace: flux-system
  uid: b4a45322-dcfa-4b52-91e6-81bd1dffd001
spec:
  force: false
  interval: 1h
  path: ./infra
  prune: true
  sourceRef:
    kind: GitRepository
    name: fleet
    namespace: flux-system
  wait: true
status:
  conditions:
    - {lastTransitionTime: 2027-01-02T03:20:07Z, message: "Applied revision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650", observedGeneration: 1, reason: ReconciliationSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:20:05Z, message: Health check passed in 1.355545854s, observedGeneration: 1, reason: Succeeded, status: "True", type: Healthy}
  history:
    - digest: sha256:7d55baff6609669a327f7dc1e51dc99e818ce116424bfd124eb8fd4e9c590516
      firstReconciled: 2027-01-02T03:17:31Z
      lastReconciled: 2027-01-02T03:20:07Z
      lastReconciledDuration: 13.628399302s
      lastReconciledStatus: ReconciliationSucceeded
      metadata:
        revision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
      totalReconciliations: 6
  inventory:
    entries:
      - {id: _shop__Namespace, v: v1}
  lastAppliedRevision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
  lastAttemptedRevision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
  lastHandledReconcileAt: 2027-01-02T03:19:50.683Z-8938afa9
  observedGeneration: 1
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.683Z-3f869a2b
  creationTimestamp: 2027-01-02T03:17:26Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:dependsOn: {}, f:interval: {}, f:path: {}, f:prune: {}, f:sourceRef: {f:kind: {}, f:name: {}, f:namespace: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:26Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: gotk-kustomize-controller, operation: Update, time: 2027-01-02T03:17:26Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:52Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAppliedRevision: {}, f:lastAttemptedRevision: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}}}, manager: gotk-kustomize-controller, operation: Update, subresource: status, time: 2027-01-02T03:20:08Z}
  name: releases
  namespace: flux-system
  uid: 479d6553-7870-425e-bd51-9774ca6524f3
spec:
  dependsOn:
    - name: infra
  force: false
  interval: 1h
  path: ./releases
  prune: true
  sourceRef:
    kind: GitRepository
    name: fleet
    namespace: flux-system
status:
  conditions:
    - {lastTransitionTime: 2027-01-02T03:20:08Z, message: "Applied revision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650", observedGeneration: 1, reason: ReconciliationSucceeded, status: "True", type: Ready}
  history:
    - digest: sha256:08da5c3acb098ea1dd54050bf474776f2282e7afedc4dad48a15a1554fece3a1
      firstReconciled: 2027-01-02T03:19:02Z
      lastReconciled: 2027-01-02T03:20:07Z
      lastReconciledDuration: 14.247837002s
      lastReconciledStatus: ReconciliationSucceeded
      metadata:
        revision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
      totalReconciliations: 2
    - digest: sha256:b17777e4a44cc87459585b5728dd2ef5c24bbe4a39f3688395ab8fcb774b55c0
      firstReconciled: 2027-01-02T03:17:39Z
      lastReconciled: 2027-01-02T03:17:39Z
      lastReconciledDuration: 7.203343751s
      lastReconciledStatus: ReconciliationSucceeded
      metadata:
        revision: main@sha1:aad50cc58b5b10902bdb022f325cbcdbefeea516
      totalReconciliations: 1
  inventory:
    entries:
      - {id: shop_values__Secret, v: v1}
      - {id: shop_failed_helm.toolkit.fluxcd.io_HelmRelease, v: v2}
      - {id: shop_filtered_helm.toolkit.fluxcd.io_HelmRelease, v: v2}
      - {id: shop_from-git_helm.toolkit.fluxcd.io_HelmRelease, v: v2}
      - {id: shop_from-oci_helm.toolkit.fluxcd.io_HelmRelease, v: v2}
      - {id: shop_frozen-packaged_helm.toolkit.fluxcd.io_HelmRelease, v: v2}
      - {id: shop_frozen-pulled_helm.toolkit.fluxcd.io_HelmRelease, v: v2}
      - {id: shop_plain_helm.toolkit.fluxcd.io_HelmRelease, v: v2}
      - {id: shop_post-render-failed_helm.toolkit.fluxcd.io_HelmRelease, v: v2}
      - {id: shop_post-rendered_helm.toolkit.fluxcd.io_HelmRelease, v: v2}
      - {id: shop_rolled-back_helm.toolkit.fluxcd.io_HelmRelease, v: v2}
      - {id: shop_suspended_helm.toolkit.fluxcd.io_HelmRelease, v: v2}
      - {id: shop_tested_helm.toolkit.fluxcd.io_HelmRelease, v: v2}
  lastAppliedRevision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
  lastAttemptedRevision: main@sha1:3003d904f909ae1d3fde9c0dd8fe71a745944650
  lastHandledReconcileAt: 2027-01-02T03:19:50.683Z-3f869a2b
  observedGeneration: 1
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T03:19:50.678Z-d7a6b600
  creationTimestamp: 2027-01-02T03:17:27Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:insecure: {}, f:interval: {}, f:ref: {f:tag: {}}, f:url: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:27Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-02T03:17:27Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T03:19:51Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}, f:url: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-02T03:19:56Z}
  name: web
  namespace: flux-system
  uid: 36c5506d-554c-4c6d-9172-4135b7a15c78
spec:
  insecure: true
  interval: 1h
  provider: generic
  ref:
    tag: 1.0.0
  timeout: 60s
  url: oci://<registry>/web
status:
  artifact:
    digest: sha256:00740e7035eec8c1d27a765071428037ed8ab4b5f06473533f47d363a611ef90
    lastUpdateTime: 2027-01-02T03:17:30Z
    path: ocirepository/flux-system/web/sha256:fa53263ab3797cc1f361c29b66b0769c9c0c8702ace7f6a29cb1254d2d0b0fdf.tar.gz
    revision: 1.0.0@sha256:fa53263ab3797cc1f361c29b66b0769c9c0c8702ace7f6a29cb1254d2d0b0fdf
    size: 717
    url: http://127.0.0.1:1/ocirepository/flux-system/web/sha256:fa53263ab3797cc1f361c29b66b0769c9c0c8702ace7f6a29cb1254d2d0b0fdf.tar.gz
  conditions:
    - {lastTransitionTime: 2027-01-02T03:17:30Z, message: stored artifact for digest '1.0.0@sha256:fa53263ab3797cc1f361c29b66b0769c9c0c8702ace7f6a29cb1254d2d0b0fdf', observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T03:17:30Z, message: stored artifact for digest '1.0.0@sha256:fa53263ab3797cc1f361c29b66b0769c9c0c8702ace7f6a29cb1254d2d0b0fdf', observedGeneration: 1, reason: Succeeded, status: "True", type: ArtifactInStorage}
  lastHandledReconcileAt: 2027-01-02T03:19:50.678Z-d7a6b600
  observedGeneration: 1
  url: http://127.0.0.1:1/ocirepository/flux-system/web/latest.tar.gz
---
apiVersion: notification.toolkit.fluxcd.io/v1beta3
kind: Provider
metadata:
  creationTimestamp: 2027-01-02T03:17:26Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: notification.toolkit.fluxcd.io/v1beta3, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:address: {}, f:type: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T03:17:26Z}
    - {apiVersion: notification.toolkit.fluxcd.io/v1beta3, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: notification-controller, operation: Update, time: 2027-01-02T03:17:26Z}
  name: chat
  namespace: flux-system
  uid: c37696b8-6b52-4b39-a86e-f265611a37c1
spec:
  address: <hook>
  type: generic
