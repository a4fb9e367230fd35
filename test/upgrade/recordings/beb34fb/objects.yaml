apiVersion: v1
kind: Namespace
metadata:
  name: argocd
  uid: be74719f-fe2e-4d10-85ed-a82d862ccf23
  creationTimestamp: 2027-01-01T09:48:33Z
  labels:
    kubernetes.io/metadata.name: argocd
spec:
  finalizers:
    - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  name: flux-system
  uid: 457e02eb-4489-4279-b925-b03457d4ee53
  creationTimestamp: 2027-01-01T09:48:33Z
  labels:
    app.kubernetes.io/part-of: flux
    kubernetes.io/metadata.name: flux-system
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: lab, operation: Apply, apiVersion: v1, time: 2027-01-01T09:48:33Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:app.kubernetes.io/part-of: {}}}}}
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-01T09:48:34Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:app.kubernetes.io/part-of: {}, f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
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
  uid: f26aec07-dd9e-4891-8951-fe2ac3837992
  creationTimestamp: 2027-01-01T09:48:35Z
  labels:
    kubernetes.io/metadata.name: shop
    kustomize.toolkit.fluxcd.io/name: infra
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-01T09:48:35Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
spec:
  finalizers:
    - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  name: team-a
  uid: 06c38338-ed75-4d66-8887-981e7948bb87
  creationTimestamp: 2027-01-01T09:48:35Z
  labels:
    kubernetes.io/metadata.name: team-a
    kustomize.toolkit.fluxcd.io/name: infra
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-01T09:48:35Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
spec:
  finalizers:
    - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  name: team-a--preview
  uid: 5fa6d005-0133-4e1e-b2fd-bfdc3477dc2e
  creationTimestamp: 2027-01-01T09:48:35Z
  labels:
    kubernetes.io/metadata.name: team-a--preview
  annotations:
    fairlead.dev/created-for: Kustomization/team-a/preview
    fairlead.dev/granted-by: teams
  managedFields:
    - {manager: fairlead, operation: Update, apiVersion: v1, time: 2027-01-01T09:48:35Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:fairlead.dev/created-for: {}, f:fairlead.dev/granted-by: {}}, f:labels: {.: {}, f:kubernetes.io/metadata.name: {}}}}}
spec:
  finalizers:
    - kubernetes
status:
  phase: Active
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: shop-support
  uid: aa2e0611-1578-4a92-8da3-fe224acceba9
  creationTimestamp: 2027-01-01T09:48:35Z
  labels:
    kustomize.toolkit.fluxcd.io/name: infra
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: rbac.authorization.k8s.io/v1, time: 2027-01-01T09:48:35Z, fieldsType: FieldsV1, fieldsV1: {f:aggregationRule: {f:clusterRoleSelectors: {}}, f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:rules: {}}}
rules: null
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        of: shop
        rbac.authorization.k8s.io/aggregate-to-edit: "true"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: fairlead-namespace-grant
  namespace: team-a--preview
  uid: becd3a7d-48bc-4944-9e0d-42fe6433bae8
  creationTimestamp: 2027-01-01T09:48:35Z
  managedFields:
    - {manager: fairlead, operation: Apply, apiVersion: rbac.authorization.k8s.io/v1, time: 2027-01-01T09:48:35Z, fieldsType: FieldsV1, fieldsV1: {f:roleRef: {}, f:subjects: {}}}
subjects:
  - kind: ServiceAccount
    name: deployer
    namespace: team-a
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: admin
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: deployer-admin
  namespace: team-a
  uid: a4aaaf77-289d-4842-a6e2-c161c769e138
  creationTimestamp: 2027-01-01T09:48:35Z
  labels:
    kustomize.toolkit.fluxcd.io/name: infra
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: rbac.authorization.k8s.io/v1, time: 2027-01-01T09:48:35Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:roleRef: {}, f:subjects: {}}}
subjects:
  - kind: ServiceAccount
    name: deployer
    namespace: team-a
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: admin
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: deployer
  namespace: team-a
  uid: 57b56695-add9-489a-b531-054c29cac480
  creationTimestamp: 2027-01-01T09:48:35Z
  labels:
    kustomize.toolkit.fluxcd.io/name: infra
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-01T09:48:35Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: sales
  namespace: flux-system
  uid: 9cf81533-33cf-4a5d-b4c5-f79977a53190
  creationTimestamp: 2027-01-01T09:48:35Z
  labels:
    kustomize.toolkit.fluxcd.io/name: dashboards
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-01T09:48:35Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:sales.json: {}}, f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
data:
  sales.json: |
    {}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: vars
  namespace: flux-system
  uid: d7f4122a-6284-4522-8d13-b3b7e9be94ed
  creationTimestamp: 2027-01-01T09:48:34Z
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-01T09:48:34Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:environment: {}}, f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
data:
  environment: production
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: cache
  namespace: shop
  uid: 31c98fb9-a4c9-48d0-9d02-7eb0c90f3327
  creationTimestamp: 2027-01-01T09:48:37Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: cache
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: cache
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-01T09:48:41Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:cache.conf: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  cache.conf: |
    maxmemory 256mb
    appendonly yes
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings-296tdkdc7k
  namespace: shop
  uid: 70c5373d-e13d-47c4-a39d-1376dcb067be
  creationTimestamp: 2027-01-01T09:48:35Z
  labels:
    kustomize.toolkit.fluxcd.io/name: apps
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-01T09:48:35Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:ENVIRONMENT: {}}, f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
data:
  ENVIRONMENT: production
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: worker
  namespace: shop
  uid: 67ceaf0c-193c-475d-9172-2f81d90c425e
  creationTimestamp: 2027-01-01T09:48:39Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: worker
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: worker
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-01T09:48:39Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:worker.conf: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
data:
  worker.conf: |
    maxmemory 1gb
    appendonly yes
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: notes
  namespace: team-a--preview
  uid: 27615332-552c-4912-bd19-794de27aae20
  creationTimestamp: 2027-01-01T09:48:35Z
  labels:
    kustomize.toolkit.fluxcd.io/name: preview
    kustomize.toolkit.fluxcd.io/namespace: team-a
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-01T09:48:35Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:name: {}}, f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
data:
  name: notes
---
apiVersion: v1
kind: Secret
metadata:
  name: webhook
  namespace: flux-system
  uid: 47ca8be3-0ec1-4a5d-9e11-db63c2648050
  creationTimestamp: 2027-01-01T09:48:34Z
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-01T09:48:34Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:token: {}}, f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
data:
  token: bm90LWEtc2VjcmV0
type: Opaque
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.cache.v1
  namespace: shop
  uid: 683a8317-fa15-45cf-81e5-97f31aa3d5af
  creationTimestamp: 2027-01-01T09:48:37Z
  labels:
    helm.toolkit.fluxcd.io/name: cache
    helm.toolkit.fluxcd.io/namespace: shop
    modifiedAt: "1798796919"
    name: cache
    owner: helm
    status: superseded
    version: "1"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-01T09:48:43Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLzhSVzYyNmpTQk45RmRUZlgrdzBPRTRDMHZ3d25wZzQxeStYTVliMUtHcWFObUQzQmRFTmlUT2JkMTgxeExkTVJwblZTcnNva1V4VGRhcnFuS0tvSDRBalJvQUxNTUlaQVNiSStWd0E5d2VZNTZWVWp3a3BxRmlSQkxqQWh2WnhCMW9kYUQxQXh6MDhjWHZIM1Y0UDJvZEhoL0E0QWlhZzZHODZKRVRpTWk5VUxqaHd3WmhMaFNnMXNHQUZKVXJuSWhWU2xRUXVrRlZCU2trU2tvQlhFK0FNbFVybnlJaENDVkpJLzM1WFJrMUsyZUphWGRpRndBU295Q2VidzlyV1FGVGdKWEI1UmFrSkZHRUZSWXBJNFA2eFFkc2NIbURCNTNuYVhTRkdkZVpOVUJCT3ZXTENKaXRzMHpwZWlEUlpuRjRnbTFiUlY1SGUyazRWTWNvZmd0SFRrRmswOFVmTGNIcVgzZVRlOGRqdlozSHc3V2pzWDJlaG5kSHhHYnlJL0JFTUg4VEZlT2d0d3VCYVJQZjlSV3ozMlUzdW5RenpRVG9lZWlxY1ppb0tyQnJ6WlVwNk1yMmtVUmFmVFNoZTlUZm44eW04R0E4SDZkZ2ZQV0YvVWtXK1U4Vm55NVFFazVkaCt1VUxNQUVUaWNxYitpem5HSzRsZ203ekY0Rlg4NFA2VzEwWjRlb1REc0twOTRSWGpuMTFXNVFvNkM5dmN1ODBtbm95N2xFVkJYMjR4MFVxMHZkY0RQbjFVeFJjSGVtYXNUMlJVWEFONDk3NGFNdkIzUUtkUG1jaG0wajhJdHBhaDRNbTdrMyt4dDJ0U01kbmR6U2VlaktjM3RFbXpuQ1F4c0VFaHNGZGx2aW5iM2lhcDUreHhrTXZ3MmVEYlU1dDdCZnNUeFpyTEsxVGJQZGhHTkFxbXA2L2JNLzFQMHhqTmxMUmcwaERlN1JBL3JjZGJCMlRxakJJNkUzdXJhSWdLWER2YmtYdSt6Q2FYc05MdTQxNXc5WHhlTmdQd3VEWmlxWlhWZUtQK1BqTWN2NkJocGtReTgvVVl5TVkybW05MjhuM3pNay9VKzB5eU9yWWxycDdzNWoxNjhRZlFSUTQxWVpWUDZPeER5dHNwelh5blJxOWlCVDd6a3N5dElxWVg4TXdlSmFYWjE2TmU3Y3FtWG9jczlFeXVpMjJqUHZuV1dpck9tTFJGUXFzSXZrcTBxdkJ4eXJqbmtmREhUVXhtN3drL21pVmpMdzY5dW1DUElqMGdVM3NhRHJlZG8vdGFJYUxXSE94MXdrRDlldGFmMWZSeHY3bzZ2N3c2WEl4dVBnTjliNmJvRWEwMHNOSVR6a215aFZ3d2RFaGk0RUpGRW8zWSszVkJCSm5oS0gxR0d2dnR2Z1FOdUQ3K0NhWTUxU0R0ejZmOWhKb3A5OWVNcFo5d21MOWpDR2V6NGxVd0FXZFRtZkcvMmZjaTZyRXhEV2FXWHp3NFF5ZDhlMDRkbzNhbXZGbHpoUFhHRFltVjZpWWNkMmg3b3diTFV4WE83dkduL3JBTUJoNmJoTXhtalRhUTFRVWhDZUMwNVd4SW5MRzExK0hCb1NpbUZEcHRwWVpvYXlyaEtETFhIWG50SHJHU1RjWEIvcUZlY3Y2VXp0WklGMml6RVNoYmZkY1ovd1RJdDROMDMweVVGSElneTBqWHplMk15NExncHNTSktFRUsxRzZhem9Vemk1M0syelkyS2xsSFh2dHNFdU52dWkrODN0M3c5aUUxaGNXWEtHY2szTHIwVEYrWWs5Zk9VTXBjWTJTcExsVTVhcXJpRlFIalkzYk5QQi9xaEl3Z1I2SmUxLzg1bUZISHdNVGFBV0FDODZGZnUwS3BMSzF3Y0hIUTNYblZkaFZOTmJ5N0VoNkx1SWRMV09FbDJJK3Y4eFpybHdEZnFEV0h2Y2xrUXFWNnYrQzVuamxHdGVrSnVYdjZ0TFU5WWs0MnVSRGJSRG5RaUc5ck8wSkpMUFd4U2lFVkoyOFhlTE01cVlxMGhJbDVOOFY5cTFHWUFKU0U2NjB1R0EzTmEza1RuTGcrOXZpV2xaY3o3ZUdYSkk4SXZYaEJudlNoVGFFUnc1MG1nMTJ2YXYrMHQ3cHdwTmp5M0tzazhhK3lKRFVYWFpmWVV6VzYyeENOTVJqb1JYTm0vMFR4R1F1eXJhVURpNUp3enI0M253VzFpdXNaWUlORVhwRHprVFJMTGtGWFQweW9qS2hPMWRLQkY3L0NnQUEvLytQbjBrKzR3c0FBQT09
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.cache.v2
  namespace: shop
  uid: c8de8656-8dd6-480e-acf5-969a2297327f
  creationTimestamp: 2027-01-01T09:48:41Z
  labels:
    helm.toolkit.fluxcd.io/name: cache
    helm.toolkit.fluxcd.io/namespace: shop
    modifiedAt: "1798796919"
    name: cache
    owner: helm
    status: deployed
    version: "2"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-01T09:48:43Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLzhSV2FXK2pTQkQ5SzZqM0szWUFCeWRHbWcvR0V4UG4zQnhqRE90UjFEUnR3TzREMFEwSm1jMS9YelhFVnlZamo3VFNMa29rMDFTOXFucXZLT29IWUpCaTRBQUVVWXFCRGpLMjRNRDVBUlpaSWVSVGpIUENheHdEQjFpR2RkSXh6STVoUGhvRDUvalU2WjEwZXozRE91NGZHeWNoMEFHQkJ4eU96ZTZnWjltbWZkb2JLSWNZQzFSa3VjdzRBdzc0bGljRmpMR0dPTTBKbGlvWElhRXNCWERBQnZWTkJ5aUZoVlFaVWl4aERDVlV2ejhVVWVGQ3RLaG0xK2dhUUFjd3o2YWJ3OHBTUUlTakZYQllTWWdPSktZNWdSSUw0UHkxUWRzY0hpSE9GbG5TclNFbEt1OG1LQWhtYmo2bDB4cFpwSXFXUEltWFo1ZlFJbVg0bFNkMzFxQU1LV0dQL3ZoNVJFMFNlK05WTUx0UGJ6UDNaT0xaYWVSLzYwKzhtelN3VWpJNU55NURiMndFai94eU1uS1hnWC9Ed3dkN0dWazJ2YzNjMDFFMlRDWWpWd2F6VklhK1dTRzJTbkJQSkZja1RLUHpLVUcxdlRsZnpJekx5V2lZVEx6eE0vS21aZWdOeXVoOGxXQi8ranBLdm53Qk9xQThsbGxUbnprNE1kWUNHVTd6RjRJMy9aUDZXLzRwWnZJQUI4SE1mVWIxd0xxK3l3dm8yNnZiekQwTFo2Nklla1NHdm0zc2NaSHc1Q01YSTNiekhQclhmVlV6c3FZaTlHK01xRGZwYnptNFg4S3pselNnVTRGZWVWdnJhTmpFdmMzZXVidmp5ZVQ4bmtRelZ3U3plOUxFR1EyVHlKOGFnWCtmeHQ3Wk81N2k2V2VzeWNoTjBmbHdtMU1iK3hWNTArVWFTK2tVV2JZUitLUU1aeGV2MjNQMWJ5UVJIY3Z3a1NlQk5WNUM3OXNPdG9wSlpPREg1RFp6NjlDUGM5UzdyL0dEYllTekcrUEthbVBlTW5reUdkbCs0TCtZNGV5NmpMMHhtNXliZzMraFljcjU2cEI2ZEd3RVZsTHRkdklESFdTSFZMdnkweXF5aE9yZU5LSjJGWHRqQS9xRGNzT3FsNUxJTTBwa0pSWDBCaFY4NVFueUJxL3h5TXdqZG1NRS9vdTRPbmNyMUx1VDhjeGxpSTVYNFYyK1pkeTdTQU5MVmlFTnI2RnY1dkZYbmx3UFAxY1o5VndTN0tpSjZQUTE5c1oxUEhhcnlDTkwvTWlUUnpxMXd0bGsyejNXUURHY1I0cUx2VTRZeWwvWCtydUtOdmI5NjRmajU2dmw4UEkzMVB1dWd3cVNVZzBqTmVVb0wycmdnUDR4allBT0pFdzJZKzFOQndLbG1NTDFHR3Z2dHZpRzBZRHY0K3Rna1JFRjN2b2M3Q1hRVHIrOVpDeTdUeVAxakVLV0xiQ1F3QUdkVG1mTy90QWVlRmtnN0dqTkxENzZkSWJPMlhZY08xcGx6dGtxWTdHampScVRhNWpQbWVwUVo4NjBGcWFybkIzdGIzV2dhUlMrdElsb1RScnRJY3h6ekdMT1NLM1ZXTXpaK3V2UWdCQVlZU0tjMWpMRmhIWWw1MlNWeWU2Q2xDOG83bWI4U0wwdzcxa2Z0Qk01VkNXS2xPZktkczkxemc0UThXR1k3cE1CODF3Y2JSbjV1ckdkTTVGajFKUWdNTUZJOHNKWjB5RlJlclZiWWNQR1RpM3IyR3VIWFdyVVJmYWRQN3ByMmlhMHVoQm5FbVlNRjF1UGp2WVRlK3JLS0V5d294VTR5WVFzNnE3RVFoNDFOazdUd1ArclNrQUhhaVR1ZmZHYmh4MTFESFNnRkFBT3VPRHF0Y3VoVE5jR1I1OFAxWjFYWVZmUlNNbXpJK2tGajNhMGpDQmE4Y1hpS3FPWmREVGpFN1gydUMrd2tMQ1FmM0tTb2RyUmJuQ0ZpOS9WcGFucmdEaks1Rk50SUdOY1FyV3E3UWtrMHRaRnk3bVFuWXdKQ1FuUm01dXkzZWYrVzJIZmF3UTZ3QlZtVW9rTGRsTlRTdTRrQjc2L3I2MUZ5ZFI4YThqRjhST1VuKzZ2VnRjOE9lNmQ5bTNMVW1OMHZhbiswcjdYdFV6enROL3JtOG84VDZGUVRmWlFJb1J4M0c2ek1WWUlUN2tTTkd2V1R4RGhCUy9hU2pxb3dBM3A0SHZ6VlZodnNKWU9OandBQnlnaW1oMDNKL1VUeFRMbHFuR0ZnT0R0bndBQUFQLy95dUkrRStBTEFBQT0=
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.worker.v1
  namespace: shop
  uid: b77cd72f-336c-4d9c-8388-76191029f164
  creationTimestamp: 2027-01-01T09:48:39Z
  labels:
    helm.toolkit.fluxcd.io/name: worker
    helm.toolkit.fluxcd.io/namespace: shop
    modifiedAt: "1798796920"
    name: worker
    owner: helm
    status: deployed
    version: "1"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-01T09:48:40Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLzhSV2IzT2lUaEwrS3RUY1d6U0FRVmVxN29XNEVUWEd2ZnhaVWM2dDFNd3dBbkgrVURDZytMdDg5NnVCYUhRM1c3bmJGM2RXVWlVejNVOTNQMC9UOWwrQVEwYUFBM1lpMjVJTTZDRGhHd0djdjhBbXlYTDVISktVaW9xRXdBR1dZZlZhaHRreXpDZWo3MXgvY1RyOWRzYzJ6YTdkTlhvQjBBR0YvNlZEU0hLY0phbE1CQWNPbVBCY1FrbzFMRmhLaVNSQUI3bUVzc2lCQTA2b3J6ckFNY3lreXBBUkNVTW9vZnIrY3hVbHlmSUcxbXdiYlFQb0FLYko0blJZV2dxSkNyd0ZEaThvMVlFa0xLVlFraHc0L3p6Qm5RNnZzT0NiSkdwWGtGR1ZlQjBWckpadXVtQ0xDbHUwUkM4aUNsOXVicUZGaStDcmlPNnRmaEV3eXAvODBXN0lUQnA2bysxcStSQi9TOXpleExOajVIL3ZUc1poaVpta09ISDdRL1lRaDk1TmQ1Z01vdERxVjlCYVZETTJMeEZiZFNmajNlMWtPSWdtbmhrVHo2VEk3MWZrMGUyUmFsQXMyQ2dQL2NWaHhrN24vYzI5aUpUOWF1bnVBdC9lSXN2T3lhTnJCOHU3VzZBREprS1oxUFdaL1o1eFZNaHc2cjhBdk9vZjFOOEl3QWlYbjNDZ1l1S3FiOTNkcHhuMDdlMjN4TDBKbG02T09sUUd2bTFjY0JHSjZCY3VvdlNBdmNWTGZUZWVVK1F0WGtLdlg5WFB3MEdFL0pHeHN1SzdsVCtsYUh4WDg5VndNOXJocitMRVhjMmp0NURZMjhlaDkvM056cFhCOGlFT3ZKR3hlaElOcHdyVEd5V0J2ejhjWS93T2J6SjAzM09yN2R3WFpObkd5cWRGc0p4ZStnK05DTEdSREo1K3hqait1eW55UjF6ZFk3YmdjRGszTU44V29iYzRoTU4rQjNXbVdiQ2NkRWtuajJZMGlORjRRWEdsWXVGb3N6VCtWTWRZaU8xbkNqTEZjRlNlZC9NajZ5ZWZLcGVZQWxuOVRGVzU4dTBDZFZSSDB4THhvMHF1Q1B5OW5QRzVtRmx4aWF5OE94bTdKZTdjUytqYmg5QWI1V2k0MzZITzNKZ3RGN3VnTTQwRDcvc3Q3cmgwZFZCcXVjbktuMmZJQ3RpVFJ5VmMzbmNuWHdmcTNBaDhjNGU4a1JFY1ZSM1BkNEYvMWgzaktjV2RoeGp6aDN0azdkTlZaOXVkM05nMFpHZXFlUE1TOFljWStqYkYvTXgzT0lobWoyNng4azM2TFhHUHlram85VXU0TzFkOEVFSGZqQU5MY1RLbGdVVVA0WGhxei9nRHhaMzdzclkvaVAzc1pWRGNEY1RmL3dNRmYraWdoTFJRUTBtTk95YXlDamlnZTgwUTBJR0UwV204dmVvZ3h6Rmg4RGpPbXFkM2ZNT293Uy94ZGJCSnFBSnZmRDd0SjlCTXdZdGt6QWlwR3daNXNpRzVCQTVvdFZwci9qZnRVUlFaSm83V2pPU3JEMGZwbXI5UFpVY3J6VFZYUGVtc3VmYm0xbGJHanZZdmRhSnBETzZidUpvWm9lWUlwaW5ob2VDMDBpcVNyL2syNGFHakRlc1FkekJkOCtPUFJBMUtJU0kwZHhyWG1GRFdsa0xRYlNMYkcxcnNjZGhPeEpWNlpZNVpmMnFZcDFEVm1NY2lWYmFYdm12K0dSVS9UZFZMT21DYTVsZUtrNmFtcnlmYk5jOVRndXNxY2tJSmxpSnpqZ1JKSE0vT2k2d1pPaS9uR1B6b2NVNlArdEJMNzEvOE5lMFVYSDJ3NEJJbW5HVHZMaTB0WVRBaWpwYVJLTWxsVnJVbHllVlZBK0dvZmpYZjBTOForNytLQlhTZ3B1UEZBdERjdHRRNTBJRVNBamhnS3RUcmwwSVpueXl1UHA2d1oyL0Z1YkpJeVhRbTdWU2dNMDBSeEZ1eDJjd1Nsa2hITXo0UTdROFZVSm5WL0JzZjgxK1hlYnpLU0M1aEp2OGhhSUlyUjV1VDhoZUJJT2RDUXJXOVhhaVV4MDBrTFJXNWJDWE5WcWZYRDBVYVpUQWsvMnQxM3dvRE9pQWw0VklwRE02VFUycWVwUWQrdk8yeVdjSFZyS3VKSU9FemxMOVphbnZkTDhhWDNuWGZVaVAxdUw3K3p2N2FhSDh4VFB1NjI3TTd5ajZOWWE1YTdiSEFtSkN3MlhGRG9pQ2VVOFYrVXUra0FKR055RWhkU2d0bnBPWWQvS2gvSW81cnJhbURFeFBBQVlxS2V2Rk5hZlhNaUl5RjZ0NDhoK0QxM3dFQUFQLy9GclBoZGZjTEFBQT0=
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: worker-values
  namespace: shop
  uid: 9432371b-bfcd-4fb9-b360-8e3485b56b9f
  creationTimestamp: 2027-01-01T09:48:35Z
  labels:
    kustomize.toolkit.fluxcd.io/name: apps
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-01T09:48:35Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:values.yaml: {}}, f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
data:
  values.yaml: bWVtb3J5OiAxZ2IK
type: Opaque
---
apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
  uid: 08141d9c-0dd0-4672-9a8d-a3a734c381f8
  creationTimestamp: 2027-01-01T09:48:36Z
  labels:
    kustomize.toolkit.fluxcd.io/name: apps
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-01T09:48:36Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:ports: {'k:{"port":8080,"protocol":"TCP"}': {.: {}, f:port: {}}}, f:selector: {}}}}
spec:
  ports:
    - protocol: TCP
      port: 8080
      targetPort: 8080
  selector:
    app: web
  clusterIP: 127.1.11.34
  clusterIPs:
    - 127.1.11.34
  type: ClusterIP
  sessionAffinity: None
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
status:
  loadBalancer: {}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
  namespace: team-a--preview
  uid: d511579a-3f32-4ea3-83de-05be2a72a0d9
  creationTimestamp: 2027-01-01T09:48:35Z
  labels:
    kustomize.toolkit.fluxcd.io/name: preview
    kustomize.toolkit.fluxcd.io/namespace: team-a
  finalizers:
    - kubernetes.io/pvc-protection
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-01T09:48:35Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:accessModes: {}, f:resources: {f:requests: {f:storage: {}}}}}}
spec:
  accessModes:
    - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
  volumeMode: Filesystem
status:
  phase: Pending
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deny
  namespace: shop
  uid: 968fd4bf-3e9f-4589-928e-bfd523cf4433
  generation: 1
  creationTimestamp: 2027-01-01T09:48:35Z
  labels:
    kustomize.toolkit.fluxcd.io/name: policies
    kustomize.toolkit.fluxcd.io/namespace: flux-system
    team: security
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: networking.k8s.io/v1, time: 2027-01-01T09:48:35Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}, f:team: {}}}, f:spec: {f:ingress: {}, f:podSelector: {}, f:policyTypes: {}}}}
spec:
  podSelector: {}
  policyTypes:
    - Ingress
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cache
  namespace: shop
  uid: a5597743-e21c-4b98-b9b5-b09820b923c5
  generation: 1
  creationTimestamp: 2027-01-01T09:48:37Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: cache
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    deployment.kubernetes.io/revision: "1"
    meta.helm.sh/release-name: cache
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: apps/v1, time: 2027-01-01T09:48:37Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:selector: {}, f:template: {f:metadata: {f:labels: {f:app: {}}}, f:spec: {f:containers: {'k:{"name":"cache"}': {.: {}, f:image: {}, f:name: {}}}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: 2027-01-01T09:48:37Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:deployment.kubernetes.io/revision: {}}}, f:status: {f:availableReplicas: {}, f:conditions: {.: {}, 'k:{"type":"Available"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Progressing"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:readyReplicas: {}, f:replicas: {}, f:updatedReplicas: {}}}, subresource: status}
spec:
  replicas: 1
  selector:
    matchLabels:
      app: cache
  template:
    metadata:
      labels:
        app: cache
    spec:
      containers:
        - name: cache
          image: registry.test/cache:1.0.0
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
  name: web
  namespace: shop
  uid: 6c34abe2-26b4-467c-894b-734bde9a6ee7
  generation: 2
  creationTimestamp: 2027-01-01T09:48:36Z
  labels:
    kustomize.toolkit.fluxcd.io/name: apps
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  annotations:
    deployment.kubernetes.io/revision: "2"
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: apps/v1, time: 2027-01-01T09:48:37Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:replicas: {}, f:selector: {}, f:strategy: {}, f:template: {f:metadata: {f:annotations: {}, f:creationTimestamp: {}, f:labels: {f:app: {}}}, f:spec: {f:containers: {'k:{"name":"web"}': {.: {}, f:env: {'k:{"name":"DEBUG"}': {.: {}, f:name: {}, f:value: {}}, 'k:{"name":"REGION"}': {.: {}, f:name: {}, f:value: {}}}, f:envFrom: {}, f:image: {}, f:name: {}, f:ports: {'k:{"containerPort":8080,"protocol":"TCP"}': {.: {}, f:containerPort: {}}}, f:resources: {f:requests: {f:cpu: {}, f:memory: {}}}}}, f:nodeSelector: {}, f:tolerations: {}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: 2027-01-01T09:48:37Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:deployment.kubernetes.io/revision: {}}}, f:status: {f:availableReplicas: {}, f:conditions: {.: {}, 'k:{"type":"Available"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Progressing"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:readyReplicas: {}, f:replicas: {}, f:updatedReplicas: {}}}, subresource: status}
spec:
  replicas: 1
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          image: registry.test/web:1.1.0@sha256:ca44fa0b2b711efe9113e0260757c6747abe216e871e74a8ade4056dcbb090bb
          ports:
            - containerPort: 8080
              protocol: TCP
          envFrom:
            - configMapRef:
                name: settings-296tdkdc7k
          env:
            - name: REGION
              value: north
            - name: DEBUG
          resources:
            requests:
              cpu: 500m
              memory: 1Gi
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
  name: worker
  namespace: shop
  uid: 7a22471c-51d2-4330-9b14-810ca0d10882
  generation: 1
  creationTimestamp: 2027-01-01T09:48:39Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: worker
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    deployment.kubernetes.io/revision: "1"
    meta.helm.sh/release-name: worker
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: apps/v1, time: 2027-01-01T09:48:39Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:selector: {}, f:template: {f:metadata: {f:labels: {f:app: {}}}, f:spec: {f:containers: {'k:{"name":"worker"}': {.: {}, f:image: {}, f:name: {}}}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: 2027-01-01T09:48:39Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:deployment.kubernetes.io/revision: {}}}, f:status: {f:availableReplicas: {}, f:conditions: {.: {}, 'k:{"type":"Available"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Progressing"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:readyReplicas: {}, f:replicas: {}, f:updatedReplicas: {}}}, subresource: status}
spec:
  replicas: 1
  selector:
    matchLabels:
      app: worker
  template:
    metadata:
      labels:
        app: worker
    spec:
      containers:
        - name: worker
          image: registry.test/worker:1.0.1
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
  name: cache-hook
  namespace: shop
  uid: 678f3c66-257d-45d7-a423-45135909ddeb
  generation: 1
  creationTimestamp: 2027-01-01T09:48:42Z
  labels:
    helm.toolkit.fluxcd.io/name: cache
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    helm.sh/hook: post-install,post-upgrade
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: batch/v1, time: 2027-01-01T09:48:42Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:helm.sh/hook: {}}, f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:backoffLimit: {}, f:template: {f:spec: {f:containers: {'k:{"name":"cache-hook"}': {.: {}, f:image: {}, f:name: {}}}, f:restartPolicy: {}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: batch/v1, time: 2027-01-01T09:48:43Z, fieldsType: FieldsV1, fieldsV1: {f:status: {f:completionTime: {}, f:conditions: {}, f:ready: {}, f:startTime: {}, f:succeeded: {}, f:terminating: {}, f:uncountedTerminatedPods: {}}}, subresource: status}
spec:
  parallelism: 1
  completions: 1
  backoffLimit: 0
  selector:
    matchLabels:
      batch.kubernetes.io/controller-uid: 678f3c66-257d-45d7-a423-45135909ddeb
  manualSelector: false
  template:
    metadata:
      labels:
        batch.kubernetes.io/controller-uid: 678f3c66-257d-45d7-a423-45135909ddeb
        batch.kubernetes.io/job-name: cache-hook
        controller-uid: 678f3c66-257d-45d7-a423-45135909ddeb
        job-name: cache-hook
    spec:
      containers:
        - name: cache-hook
          image: registry.test/hook:1.0.0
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
    - {type: SuccessCriteriaMet, status: "True", lastProbeTime: 2027-01-01T09:48:43Z, lastTransitionTime: 2027-01-01T09:48:43Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
    - {type: Complete, status: "True", lastProbeTime: 2027-01-01T09:48:43Z, lastTransitionTime: 2027-01-01T09:48:43Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
  startTime: 2027-01-01T09:48:42Z
  completionTime: 2027-01-01T09:48:43Z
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
  uid: 198b98cf-0cd7-49be-8f1d-258d19306c72
  generation: 1
  creationTimestamp: 2027-01-01T09:48:36Z
  labels:
    kustomize.toolkit.fluxcd.io/name: apps
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: batch/v1, time: 2027-01-01T09:48:36Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:backoffLimit: {}, f:template: {f:spec: {f:containers: {'k:{"name":"migrate"}': {.: {}, f:image: {}, f:name: {}}}, f:restartPolicy: {}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: batch/v1, time: 2027-01-01T09:48:37Z, fieldsType: FieldsV1, fieldsV1: {f:status: {f:completionTime: {}, f:conditions: {}, f:ready: {}, f:startTime: {}, f:succeeded: {}, f:terminating: {}, f:uncountedTerminatedPods: {}}}, subresource: status}
spec:
  parallelism: 1
  completions: 1
  backoffLimit: 0
  selector:
    matchLabels:
      batch.kubernetes.io/controller-uid: 198b98cf-0cd7-49be-8f1d-258d19306c72
  manualSelector: false
  template:
    metadata:
      labels:
        batch.kubernetes.io/controller-uid: 198b98cf-0cd7-49be-8f1d-258d19306c72
        batch.kubernetes.io/job-name: migrate
        controller-uid: 198b98cf-0cd7-49be-8f1d-258d19306c72
        job-name: migrate
    spec:
      containers:
        - name: migrate
          image: registry.test/migrate:1.0.0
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
    - {type: SuccessCriteriaMet, status: "True", lastProbeTime: 2027-01-01T09:48:37Z, lastTransitionTime: 2027-01-01T09:48:37Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
    - {type: Complete, status: "True", lastProbeTime: 2027-01-01T09:48:37Z, lastTransitionTime: 2027-01-01T09:48:37Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
  startTime: 2027-01-01T09:48:36Z
  completionTime: 2027-01-01T09:48:37Z
  succeeded: 1
  terminating: 0
  uncountedTerminatedPods: {}
  ready: 0
---
apiVersion: batch/v1
kind: Job
metadata:
  name: worker-hook
  namespace: shop
  uid: c1c9f1b2-04d2-45b4-bc39-b2cdeef49209
  generation: 1
  creationTimestamp: 2027-01-01T09:48:39Z
  labels:
    helm.toolkit.fluxcd.io/name: worker
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    helm.sh/hook: post-install,post-upgrade
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: batch/v1, time: 2027-01-01T09:48:39Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:helm.sh/hook: {}}, f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:backoffLimit: {}, f:template: {f:spec: {f:containers: {'k:{"name":"worker-hook"}': {.: {}, f:image: {}, f:name: {}}}, f:restartPolicy: {}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: batch/v1, time: 2027-01-01T09:48:40Z, fieldsType: FieldsV1, fieldsV1: {f:status: {f:completionTime: {}, f:conditions: {}, f:ready: {}, f:startTime: {}, f:succeeded: {}, f:terminating: {}, f:uncountedTerminatedPods: {}}}, subresource: status}
spec:
  parallelism: 1
  completions: 1
  backoffLimit: 0
  selector:
    matchLabels:
      batch.kubernetes.io/controller-uid: c1c9f1b2-04d2-45b4-bc39-b2cdeef49209
  manualSelector: false
  template:
    metadata:
      labels:
        batch.kubernetes.io/controller-uid: c1c9f1b2-04d2-45b4-bc39-b2cdeef49209
        batch.kubernetes.io/job-name: worker-hook
        controller-uid: c1c9f1b2-04d2-45b4-bc39-b2cdeef49209
        job-name: worker-hook
    spec:
      containers:
        - name: worker-hook
          image: registry.test/hook:1.0.0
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
    - {type: SuccessCriteriaMet, status: "True", lastProbeTime: 2027-01-01T09:48:40Z, lastTransitionTime: 2027-01-01T09:48:40Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
    - {type: Complete, status: "True", lastProbeTime: 2027-01-01T09:48:40Z, lastTransitionTime: 2027-01-01T09:48:40Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
  startTime: 2027-01-01T09:48:39Z
  completionTime: 2027-01-01T09:48:40Z
  succeeded: 1
  terminating: 0
  uncountedTerminatedPods: {}
  ready: 0
---
apiVersion: notification.toolkit.fluxcd.io/v1beta3
kind: Alert
metadata:
  creationTimestamp: 2027-01-01T09:48:35Z
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: notification.toolkit.fluxcd.io/v1beta3, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:eventSources: {}, f:providerRef: {f:name: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-01T09:48:35Z}
  name: apps
  namespace: flux-system
  uid: d47d52a4-f43c-49a5-b68e-79aef3aa3acc
spec:
  eventSeverity: info
  eventSources:
    - kind: Kustomization
      name: apps
  providerRef:
    name: chat
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  annotations:
    argocd-image-updater.argoproj.io/image-list: web=registry.test/web:1.x
  creationTimestamp: 2027-01-01T09:48:33Z
  generation: 2
  managedFields:
    - {apiVersion: argoproj.io/v1alpha1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:argocd-image-updater.argoproj.io/image-list: {}}}, f:spec: {.: {}, f:destination: {.: {}, f:name: {}}, f:project: {}, f:source: {.: {}, f:path: {}, f:repoURL: {}}}, f:status: {.: {}, f:sourceType: {}, f:summary: {.: {}, f:images: {}}}}, manager: lab, operation: Apply, time: 2027-01-01T09:48:33Z}
    - {apiVersion: argoproj.io/v1alpha1, fieldsType: FieldsV1, fieldsV1: {f:spec: {f:source: {f:helm: {.: {}, f:parameters: {}}}}}, manager: argocd-image-updater, operation: Update, time: 2027-01-01T09:48:34Z}
  name: annotated
  namespace: argocd
  uid: 5e026265-2a3f-49dd-bfc4-f7c84d1a9439
spec:
  destination:
    name: in-cluster
  project: default
  source:
    helm:
      parameters:
        - forceString: true
          name: image.name
          value: registry.test/web
        - forceString: true
          name: image.tag
          value: 1.1.0
    path: argocd
    repoURL: https://git.test/fleet.git
status:
  sourceType: Helm
  summary:
    images:
      - registry.test/web:1.0.0
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  creationTimestamp: 2027-01-01T09:48:33Z
  generation: 1
  managedFields:
    - {apiVersion: argoproj.io/v1alpha1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {}}, f:spec: {.: {}, f:destination: {.: {}, f:name: {}}, f:project: {}, f:source: {.: {}, f:path: {}, f:repoURL: {}, f:targetRevision: {}}}, f:status: {.: {}, f:sourceType: {}, f:summary: {.: {}, f:images: {}}}}, manager: lab, operation: Apply, time: 2027-01-01T09:48:33Z}
  name: selected
  namespace: argocd
  uid: 0129a701-7d68-4659-a106-c8925d064ea0
spec:
  destination:
    name: in-cluster
  project: default
  source:
    path: argocd
    repoURL: https://git.test/fleet.git
    targetRevision: main
status:
  sourceType: Helm
  summary:
    images:
      - registry.test/web:1.0.0
---
apiVersion: source.extensions.fluxcd.io/v1beta1
kind: ArtifactGenerator
metadata:
  creationTimestamp: 2027-01-01T09:48:35Z
  finalizers:
    - source.extensions.fluxcd.io/finalizer
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: source.extensions.fluxcd.io/v1beta1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:artifacts: {}, f:sources: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-01T09:48:35Z}
    - {apiVersion: source.extensions.fluxcd.io/v1beta1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"source.extensions.fluxcd.io/finalizer": {}}}}, manager: source-watcher, operation: Update, time: 2027-01-01T09:48:35Z}
    - {apiVersion: source.extensions.fluxcd.io/v1beta1, fieldsType: FieldsV1, fieldsV1: {f:status: {.: {}, f:conditions: {}, f:inventory: {}, f:observedSourcesDigest: {}}}, manager: source-watcher, operation: Update, subresource: status, time: 2027-01-01T09:48:41Z}
  name: dashboards
  namespace: flux-system
  uid: 9e33117d-f675-4643-820c-9050d5963c66
spec:
  artifacts:
    - copy:
        - from: "@repo/dashboards/**"
          to: "@artifact/"
      name: dashboards
  sources:
    - alias: repo
      kind: GitRepository
      name: fleet
status:
  conditions:
    - {lastTransitionTime: 2027-01-01T09:48:35Z, message: "reconciliation succeeded, generated 1 artifact(s)", observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
  inventory:
    - digest: sha256:f21cfb2cb042642a7c1df8fff28b07d2141a036160bc3bd2e7dc66d692bb31ff
      filename: f21cfb2cb042642a7c1df8fff28b07d2141a036160bc3bd2e7dc66d692bb31ff.tar.gz
      name: dashboards
      namespace: flux-system
  observedSourcesDigest: sha256:9de7ce313614573d4908643839264e83b07d3abea1fc73f9db94dc49e1f034e7
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: ExternalArtifact
metadata:
  creationTimestamp: 2027-01-01T09:48:35Z
  generation: 1
  labels:
    app.kubernetes.io/managed-by: source-watcher
    source.extensions.fluxcd.io/generator: 9e33117d-f675-4643-820c-9050d5963c66
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:app.kubernetes.io/managed-by: {}, f:source.extensions.fluxcd.io/generator: {}}}, f:spec: {f:sourceRef: {f:apiVersion: {}, f:kind: {}, f:name: {}, f:namespace: {}}}}, manager: source-watcher, operation: Apply, time: 2027-01-01T09:48:35Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {.: {}, f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}}}, manager: source-watcher, operation: Update, subresource: status, time: 2027-01-01T09:48:35Z}
  name: dashboards
  namespace: flux-system
  uid: 9722bad1-60d9-4388-a4d1-99f14375129d
spec:
  sourceRef:
    apiVersion: source.extensions.fluxcd.io/v1beta1
    kind: ArtifactGenerator
    name: dashboards
    namespace: flux-system
status:
  artifact:
    digest: sha256:f21cfb2cb042642a7c1df8fff28b07d2141a036160bc3bd2e7dc66d692bb31ff
    lastUpdateTime: 2027-01-01T09:48:35Z
    path: externalartifact/flux-system/dashboards/f21cfb2cb042642a7c1df8fff28b07d2141a036160bc3bd2e7dc66d692bb31ff.tar.gz
    revision: latest@sha256:f21cfb2cb042642a7c1df8fff28b07d2141a036160bc3bd2e7dc66d692bb31ff
    size: 187
    url: http://fairlead.test/externalartifact/flux-system/dashboards/f21cfb2cb042642a7c1df8fff28b07d2141a036160bc3bd2e7dc66d692bb31ff.tar.gz
  conditions:
    - {lastTransitionTime: 2027-01-01T09:48:35Z, message: Artifact is ready, observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-01T09:48:41.156Z-78198805
  creationTimestamp: 2027-01-01T09:48:33Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:spec: {f:interval: {}, f:ref: {f:branch: {}}, f:secretRef: {f:name: {}}, f:url: {}}}, manager: lab, operation: Apply, time: 2027-01-01T09:48:33Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:interval: {}, f:ref: {f:branch: {}}, f:secretRef: {f:name: {}}, f:url: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-01T09:48:35Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-01T09:48:34Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {}}}, manager: image-automation-controller, operation: Update, time: 2027-01-01T09:48:36Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-01T09:48:41Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-01T09:48:41Z}
  name: fleet
  namespace: flux-system
  uid: 78940485-d3fb-4a89-b359-8c928187be6a
spec:
  interval: 1h
  ref:
    branch: main
  secretRef:
    name: git
  timeout: 60s
  url: https://git.test/fleet.git
status:
  artifact:
    digest: sha256:a496600b47a7a007fb739b74a4faf2d3eb5d750970cf928b80106d74a535440c
    lastUpdateTime: 2027-01-01T09:48:41Z
    path: gitrepository/flux-system/fleet/a496600b47a7a007fb739b74a4faf2d3eb5d750970cf928b80106d74a535440c.tar.gz
    revision: main@sha1:cbfe5a5baadc3725b9b1916fcd60565929c1a319
    size: 3444
    url: http://fairlead.test/gitrepository/flux-system/fleet/a496600b47a7a007fb739b74a4faf2d3eb5d750970cf928b80106d74a535440c.tar.gz
  conditions:
    - {lastTransitionTime: 2027-01-01T09:48:34Z, message: stored artifact for revision 'main@sha1:cbfe5a5baadc3725b9b1916fcd60565929c1a319', observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-01T09:48:34Z, message: stored artifact for revision 'main@sha1:cbfe5a5baadc3725b9b1916fcd60565929c1a319', observedGeneration: 1, reason: Succeeded, status: "True", type: ArtifactInStorage}
  lastHandledReconcileAt: 2027-01-01T09:48:41.156Z-78198805
  observedGeneration: 1
---
apiVersion: fairlead.dev/v1
kind: Grant
metadata:
  creationTimestamp: 2027-01-01T09:48:34Z
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: fairlead.dev/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:resources: {}, f:to: {f:namespaces: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-01T09:48:34Z}
    - {apiVersion: fairlead.dev/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:observedGeneration: {}}}, manager: fairlead, operation: Update, subresource: status, time: 2027-01-01T09:48:34Z}
  name: teams
  namespace: flux-system
  uid: 0d0d1407-dbe7-47fc-942d-a1bcbafddcb4
spec:
  resources:
    - access: read
      kind: GitRepository
      name: fleet
      paths:
        - teams/{namespace}
        - charts
  to:
    namespaces:
      - team-*
      - shop
status:
  conditions:
    - {lastTransitionTime: 2027-01-01T09:48:34Z, message: Shares 1 resource, observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
  observedGeneration: 1
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmChart
metadata:
  creationTimestamp: 2027-01-01T09:48:36Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    helm.toolkit.fluxcd.io/name: worker
    helm.toolkit.fluxcd.io/namespace: shop
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {}, f:interval: {}, f:reconcileStrategy: {}, f:sourceRef: {f:kind: {}, f:name: {}}, f:version: {}}}, manager: helm-controller, operation: Apply, time: 2027-01-01T09:48:36Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-01T09:48:36Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:observedChartName: {}, f:observedGeneration: {}, f:observedSourceArtifactRevision: {}, f:url: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-01T09:48:41Z}
  name: shop-worker
  namespace: flux-system
  uid: 44d3f203-dfbb-44ac-b3ac-d2151dfcb9f6
spec:
  chart: ./charts/worker
  interval: 1h0m0s
  reconcileStrategy: ChartVersion
  sourceRef:
    kind: GitRepository
    name: fleet
  version: "*"
status:
  artifact:
    digest: sha256:987968763dcccb558aee388e1eb49b47d44f45496b9cde7101d2a64913af9a89
    lastUpdateTime: 2027-01-01T09:48:36Z
    path: helmchart/flux-system/shop-worker/987968763dcccb558aee388e1eb49b47d44f45496b9cde7101d2a64913af9a89.tar.gz
    revision: 1.0.0
    size: 638
    url: http://fairlead.test/helmchart/flux-system/shop-worker/987968763dcccb558aee388e1eb49b47d44f45496b9cde7101d2a64913af9a89.tar.gz
  conditions:
    - {lastTransitionTime: 2027-01-01T09:48:36Z, message: packaged 'worker' chart with version '1.0.0', observedGeneration: 1, reason: ChartPackageSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-01T09:48:36Z, message: packaged 'worker' chart with version '1.0.0', observedGeneration: 1, reason: ChartPackageSucceeded, status: "True", type: ArtifactInStorage}
  observedChartName: worker
  observedGeneration: 1
  observedSourceArtifactRevision: main@sha1:cbfe5a5baadc3725b9b1916fcd60565929c1a319
  url: http://fairlead.test/helmchart/flux-system/shop-worker/latest.tar.gz
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmChart
metadata:
  creationTimestamp: 2027-01-01T09:48:36Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    helm.toolkit.fluxcd.io/name: cache
    helm.toolkit.fluxcd.io/namespace: shop
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {}, f:interval: {}, f:reconcileStrategy: {}, f:sourceRef: {f:kind: {}, f:name: {}}, f:version: {}}}, manager: helm-controller, operation: Apply, time: 2027-01-01T09:48:36Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-01T09:48:36Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:observedChartName: {}, f:observedGeneration: {}, f:observedSourceArtifactRevision: {}, f:url: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-01T09:48:36Z}
  name: shop-cache
  namespace: shop
  uid: 0ae66e50-671c-42f5-9ab4-197c55bfebb1
spec:
  chart: cache
  interval: 1h0m0s
  reconcileStrategy: ChartVersion
  sourceRef:
    kind: HelmRepository
    name: charts
  version: 1.x
status:
  artifact:
    digest: sha256:4b17ecb7cf5bb7dda1aace95e94995e7987cae02f990448d421fa5661cd8d5f5
    lastUpdateTime: 2027-01-01T09:48:36Z
    path: helmchart/shop/shop-cache/4b17ecb7cf5bb7dda1aace95e94995e7987cae02f990448d421fa5661cd8d5f5.tar.gz
    revision: 1.0.0
    size: 630
    url: http://fairlead.test/helmchart/shop/shop-cache/4b17ecb7cf5bb7dda1aace95e94995e7987cae02f990448d421fa5661cd8d5f5.tar.gz
  conditions:
    - {lastTransitionTime: 2027-01-01T09:48:36Z, message: pulled 'cache' chart with version '1.0.0', observedGeneration: 1, reason: ChartPullSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-01T09:48:36Z, message: pulled 'cache' chart with version '1.0.0', observedGeneration: 1, reason: ChartPullSucceeded, status: "True", type: ArtifactInStorage}
  observedChartName: cache
  observedGeneration: 1
  observedSourceArtifactRevision: sha256:87026a98c13da24b6c0e4b90f3ec2244c876aa7b20914a9ad68477511029bfb2
  url: http://fairlead.test/helmchart/shop/shop-cache/latest.tar.gz
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  creationTimestamp: 2027-01-01T09:48:36Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 2
  labels:
    kustomize.toolkit.fluxcd.io/name: apps
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {f:spec: {f:chart: {}, f:sourceRef: {f:kind: {}, f:name: {}}, f:version: {}}}, f:driftDetection: {f:mode: {}}, f:interval: {}, f:values: {f:memory: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-01T09:48:41Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: helm-controller, operation: Update, time: 2027-01-01T09:48:36Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:helmChart: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAttemptedConfigDigest: {}, f:lastAttemptedGeneration: {}, f:lastAttemptedReleaseAction: {}, f:lastAttemptedReleaseActionDuration: {}, f:lastAttemptedRevision: {}, f:observedGeneration: {}, f:storageNamespace: {}}}, manager: helm-controller, operation: Update, subresource: status, time: 2027-01-01T09:48:43Z}
  name: cache
  namespace: shop
  uid: dcaf94fc-d3a0-4c10-83dd-6dce3513b821
spec:
  chart:
    spec:
      chart: cache
      reconcileStrategy: ChartVersion
      sourceRef:
        kind: HelmRepository
        name: charts
      version: 1.x
  driftDetection:
    mode: enabled
  interval: 1h
  values:
    memory: 256mb
status:
  conditions:
    - {lastTransitionTime: 2027-01-01T09:48:43Z, message: Helm upgrade succeeded for release shop/cache.v2 with chart cache@1.0.0, observedGeneration: 2, reason: UpgradeSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-01T09:48:39Z, message: Helm upgrade succeeded for release shop/cache.v2 with chart cache@1.0.0, observedGeneration: 2, reason: UpgradeSucceeded, status: "True", type: Released}
    - {lastTransitionTime: 2027-01-01T09:48:39Z, message: No drift detected against the cluster state, observedGeneration: 2, reason: NoDriftDetected, status: "False", type: Drifted}
  helmChart: shop/shop-cache
  history:
    - action: upgrade
      apiVersion: v2
      chartName: cache
      chartVersion: 1.0.0
      configDigest: sha256:c46816b08a5e23c5e3380441b80c56dbf7e5fb208f78a09607ee8b771eea5b0e
      digest: sha256:411c17f82ce62c739953be06e6d4944f220e242a245b1f6bb4f327d9342e819a
      firstDeployed: 2027-01-01T09:48:37Z
      lastDeployed: 2027-01-01T09:48:41Z
      name: cache
      namespace: shop
      status: deployed
      version: 2
    - action: install
      apiVersion: v2
      chartName: cache
      chartVersion: 1.0.0
      configDigest: sha256:2ed57246cc07335cf7728962afbc2bb1f3f26e9866058cec6af3136fa3bf9a14
      digest: sha256:e89f2bf5ea6a5643064bdd23217cf0cc16a3afe9860617966464e5715675ca8e
      firstDeployed: 2027-01-01T09:48:37Z
      lastDeployed: 2027-01-01T09:48:37Z
      name: cache
      namespace: shop
      status: superseded
      version: 1
  inventory:
    entries:
      - {id: shop_cache__ConfigMap, v: v1}
      - {id: shop_cache_apps_Deployment, v: v1}
  lastAttemptedConfigDigest: sha256:c46816b08a5e23c5e3380441b80c56dbf7e5fb208f78a09607ee8b771eea5b0e
  lastAttemptedGeneration: 2
  lastAttemptedReleaseAction: upgrade
  lastAttemptedReleaseActionDuration: 1.502s
  lastAttemptedRevision: 1.0.0
  observedGeneration: 2
  storageNamespace: shop
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  creationTimestamp: 2027-01-01T09:48:36Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: apps
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {f:spec: {f:chart: {}, f:sourceRef: {f:kind: {}, f:name: {}, f:namespace: {}}}}, f:dependsOn: {}, f:interval: {}, f:postRenderers: {}, f:valuesFrom: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-01T09:48:36Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: helm-controller, operation: Update, time: 2027-01-01T09:48:36Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:helmChart: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAttemptedConfigDigest: {}, f:lastAttemptedGeneration: {}, f:lastAttemptedReleaseAction: {}, f:lastAttemptedReleaseActionDuration: {}, f:lastAttemptedRevision: {}, f:observedGeneration: {}, f:observedPostRenderersDigest: {}, f:storageNamespace: {}}}, manager: helm-controller, operation: Update, subresource: status, time: 2027-01-01T09:48:43Z}
  name: worker
  namespace: shop
  uid: 12145348-4ff2-4670-8289-6cdcd3f37267
spec:
  chart:
    spec:
      chart: ./charts/worker
      reconcileStrategy: ChartVersion
      sourceRef:
        kind: GitRepository
        name: fleet
        namespace: flux-system
      version: "*"
  dependsOn:
    - name: cache
  interval: 1h
  postRenderers:
    - kustomize:
        images:
          - name: registry.test/worker
            newTag: 1.0.1
  valuesFrom:
    - kind: Secret
      name: worker-values
status:
  conditions:
    - {lastTransitionTime: 2027-01-01T09:48:43Z, message: Helm install succeeded for release shop/worker.v1 with chart worker@1.0.0, observedGeneration: 1, reason: InstallSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-01T09:48:40Z, message: Helm install succeeded for release shop/worker.v1 with chart worker@1.0.0, observedGeneration: 1, reason: InstallSucceeded, status: "True", type: Released}
  helmChart: flux-system/shop-worker
  history:
    - action: install
      apiVersion: v2
      chartName: worker
      chartVersion: 1.0.0
      configDigest: sha256:580fa84cc26f8f32e2c5c40514b4249b05e686f548c423b81e838109976d4d27
      digest: sha256:8a8e94d88bde830bcfb740051bad9012cbdeb2a952956dc70a179f2acf822d48
      firstDeployed: 2027-01-01T09:48:39Z
      lastDeployed: 2027-01-01T09:48:39Z
      name: worker
      namespace: shop
      status: deployed
      version: 1
  inventory:
    entries:
      - {id: shop_worker__ConfigMap, v: v1}
      - {id: shop_worker_apps_Deployment, v: v1}
  lastAttemptedConfigDigest: sha256:580fa84cc26f8f32e2c5c40514b4249b05e686f548c423b81e838109976d4d27
  lastAttemptedGeneration: 1
  lastAttemptedReleaseAction: install
  lastAttemptedReleaseActionDuration: 1.62s
  lastAttemptedRevision: 1.0.0
  observedGeneration: 1
  observedPostRenderersDigest: sha256:b04b0b803fb07d51b13cc6b09c661c6c880d4f6a2698e1726e92988c0fe39984
  storageNamespace: shop
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  creationTimestamp: 2027-01-01T09:48:36Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: apps
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:interval: {}, f:url: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-01T09:48:36Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-01T09:48:36Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:observedGeneration: {}, f:url: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-01T09:48:36Z}
  name: charts
  namespace: shop
  uid: e07a2c13-59b6-445b-b4aa-c11c5b7dcda3
spec:
  interval: 1h
  provider: generic
  url: https://charts.test
status:
  artifact:
    digest: sha256:e425f101987d11c15f95092dbbeb4325b01ee3bf41348dcf5c3ce37b994c5c15
    lastUpdateTime: 2027-01-01T09:48:36Z
    path: helmrepository/shop/charts/e425f101987d11c15f95092dbbeb4325b01ee3bf41348dcf5c3ce37b994c5c15.tar.gz
    revision: sha256:87026a98c13da24b6c0e4b90f3ec2244c876aa7b20914a9ad68477511029bfb2
    size: 176
    url: http://fairlead.test/helmrepository/shop/charts/e425f101987d11c15f95092dbbeb4325b01ee3bf41348dcf5c3ce37b994c5c15.tar.gz
  conditions:
    - {lastTransitionTime: 2027-01-01T09:48:36Z, message: stored artifact for revision 'sha256:87026a98c13da24b6c0e4b90f3ec2244c876aa7b20914a9ad68477511029bfb2', observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-01T09:48:36Z, message: stored artifact for revision 'sha256:87026a98c13da24b6c0e4b90f3ec2244c876aa7b20914a9ad68477511029bfb2', observedGeneration: 1, reason: Succeeded, status: "True", type: ArtifactInStorage}
  observedGeneration: 1
  url: http://fairlead.test/helmrepository/shop/charts/latest.tar.gz
---
apiVersion: image.toolkit.fluxcd.io/v1
kind: ImagePolicy
metadata:
  creationTimestamp: 2027-01-01T09:48:34Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: image.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:digestReflectionPolicy: {}, f:imageRepositoryRef: {f:name: {}}, f:policy: {f:semver: {f:range: {}}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-01T09:48:34Z}
    - {apiVersion: image.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: image-reflector-controller, operation: Update, time: 2027-01-01T09:48:34Z}
    - {apiVersion: image.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:latestRef: {.: {}, f:digest: {}, f:name: {}, f:tag: {}}, f:observedGeneration: {}}}, manager: image-reflector-controller, operation: Update, subresource: status, time: 2027-01-01T09:48:34Z}
  name: web
  namespace: flux-system
  uid: 6a361aa6-311d-4fde-b5d9-799b56358822
spec:
  digestReflectionPolicy: IfNotPresent
  imageRepositoryRef:
    name: web
  policy:
    semver:
      range: 1.x
status:
  conditions:
    - {lastTransitionTime: 2027-01-01T09:48:34Z, message: Latest image tag for registry.test/web resolved to 1.1.0 with digest sha256:ca44fa0b2b711efe9113e0260757c6747abe216e871e74a8ade4056dcbb090bb, observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
  latestRef:
    digest: sha256:ca44fa0b2b711efe9113e0260757c6747abe216e871e74a8ade4056dcbb090bb
    name: registry.test/web
    tag: 1.1.0
  observedGeneration: 1
---
apiVersion: image.toolkit.fluxcd.io/v1
kind: ImageRepository
metadata:
  creationTimestamp: 2027-01-01T09:48:34Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: image.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:image: {}, f:interval: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-01T09:48:34Z}
    - {apiVersion: image.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: image-reflector-controller, operation: Update, time: 2027-01-01T09:48:34Z}
    - {apiVersion: image.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:canonicalImageName: {}, f:conditions: {}, f:lastScanResult: {.: {}, f:latestTags: {}, f:revision: {}, f:scanTime: {}, f:tagCount: {}}, f:observedExclusionList: {}, f:observedGeneration: {}}}, manager: image-reflector-controller, operation: Update, subresource: status, time: 2027-01-01T09:48:34Z}
  name: web
  namespace: flux-system
  uid: 4c12061d-63ab-40af-8f32-6564057b23f9
spec:
  exclusionList:
    - ^.*\.sig$
  image: registry.test/web
  interval: 1h
  provider: generic
status:
  canonicalImageName: registry.test/web
  conditions:
    - {lastTransitionTime: 2027-01-01T09:48:34Z, message: "successful scan: found 2 tags with checksum 86a953137b96e9be", observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
  lastScanResult:
    latestTags:
      - 1.1.0
      - 1.0.0
    revision: 86a953137b96e9be
    scanTime: 2027-01-01T09:48:34Z
    tagCount: 2
  observedExclusionList:
    - ^.*\.sig$
  observedGeneration: 1
---
apiVersion: image.toolkit.fluxcd.io/v1
kind: ImageUpdateAutomation
metadata:
  creationTimestamp: 2027-01-01T09:48:34Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: image.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:git: {f:commit: {f:author: {f:email: {}, f:name: {}}}}, f:interval: {}, f:sourceRef: {f:kind: {}, f:name: {}}, f:update: {f:path: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-01T09:48:34Z}
    - {apiVersion: image.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: image-automation-controller, operation: Update, time: 2027-01-01T09:48:34Z}
    - {apiVersion: image.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:lastAutomationRunTime: {}, f:lastPushCommit: {}, f:lastPushTime: {}, f:observedGeneration: {}, f:observedPolicies: {.: {}, f:web: {.: {}, f:digest: {}, f:name: {}, f:tag: {}}}, f:observedSourceRevision: {}}}, manager: image-automation-controller, operation: Update, subresource: status, time: 2027-01-01T09:48:41Z}
  name: fleet
  namespace: flux-system
  uid: df317060-ddb1-49b2-afeb-20f31ae2b8b4
spec:
  git:
    commit:
      author:
        email: fairlead@shop.test
        name: Fairlead
  interval: 1h
  sourceRef:
    kind: GitRepository
    name: fleet
  update:
    path: ./apps
    strategy: Setters
status:
  conditions:
    - {lastTransitionTime: 2027-01-01T09:48:35Z, message: repository up-to-date, observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-01T09:48:35Z, message: no marker or annotation has a fault, observedGeneration: 1, reason: Succeeded, status: "True", type: MarkersResolved}
  lastAutomationRunTime: 2027-01-01T09:48:41Z
  lastPushCommit: 1696533bbfafd154f4989bbaa823ec48e7e38341
  lastPushTime: 2027-01-01T09:48:36Z
  observedGeneration: 1
  observedPolicies:
    web:
      digest: sha256:ca44fa0b2b711efe9113e0260757c6747abe216e871e74a8ade4056dcbb090bb
      name: registry.test/web
      tag: 1.1.0
  observedSourceRevision: main@sha1:cbfe5a5baadc3725b9b1916fcd60565929c1a319
---
apiVersion: argocd-image-updater.argoproj.io/v1alpha1
kind: ImageUpdater
metadata:
  creationTimestamp: 2027-01-01T09:48:35Z
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: infra
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: argocd-image-updater.argoproj.io/v1alpha1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:applicationRefs: {'k:{"namePattern":"selected"}': {.: {}, f:images: {'k:{"alias":"web"}': {.: {}, f:alias: {}, f:imageName: {}}}, f:namePattern: {}}}, f:writeBackConfig: {f:method: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-01T09:48:35Z}
    - {apiVersion: argocd-image-updater.argoproj.io/v1alpha1, fieldsType: FieldsV1, fieldsV1: {f:status: {.: {}, f:applicationsMatched: {}, f:conditions: {.: {}, 'k:{"type":"Ready"}': {.: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:imagesManaged: {}, f:lastCheckedAt: {}, f:lastUpdatedAt: {}, f:observedGeneration: {}, f:recentUpdates: {}}}, manager: argocd-image-updater, operation: Update, subresource: status, time: 2027-01-01T09:48:36Z}
  name: web
  namespace: argocd
  uid: 4b70c8d0-bcd3-4ca6-b3c0-66238fa05572
spec:
  applicationRefs:
    - images:
        - alias: web
          imageName: registry.test/web:1.x
      namePattern: selected
      useAnnotations: false
  writeBackConfig:
    method: git:secret:git
status:
  applicationsMatched: 1
  conditions:
    - {lastTransitionTime: 2027-01-01T09:48:36Z, message: Following 1 image in 1 Application, observedGeneration: 1, reason: ReconcileSucceeded, status: "True", type: Ready}
  imagesManaged: 1
  lastCheckedAt: 2027-01-01T09:48:36Z
  lastUpdatedAt: 2027-01-01T09:48:36Z
  observedGeneration: 1
  recentUpdates:
    - alias: web
      applicationsUpdated: 1
      image: registry.test/web
      newVersion: 1.1.0
      updatedAt: 2027-01-01T09:48:36Z
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  creationTimestamp: 2027-01-01T09:48:34Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:dependsOn: {}, f:force: {}, f:interval: {}, f:path: {}, f:postBuild: {f:substitute: {f:region: {}}, f:substituteFrom: {}}, f:prune: {}, f:sourceRef: {f:kind: {}, f:name: {}, f:namespace: {}}, f:wait: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-01T09:48:34Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: gotk-kustomize-controller, operation: Update, time: 2027-01-01T09:48:35Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAppliedRevision: {}, f:lastAttemptedRevision: {}, f:observedGeneration: {}}}, manager: gotk-kustomize-controller, operation: Update, subresource: status, time: 2027-01-01T09:48:43Z}
  name: apps
  namespace: flux-system
  uid: d391feed-d33b-44be-8d6e-be7214316c68
spec:
  dependsOn:
    - name: infra
  force: true
  interval: 1h
  path: ./apps
  postBuild:
    substitute:
      region: north
    substituteFrom:
      - kind: ConfigMap
        name: vars
        optional: false
  prune: true
  sourceRef:
    kind: GitRepository
    name: fleet
    namespace: flux-system
  wait: true
status:
  conditions:
    - {lastTransitionTime: 2027-01-01T09:48:40Z, message: "Applied revision: main@sha1:cbfe5a5baadc3725b9b1916fcd60565929c1a319", observedGeneration: 1, reason: ReconciliationSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-01T09:48:40Z, message: Health check passed in 1.677s, observedGeneration: 1, reason: Succeeded, status: "True", type: Healthy}
  history:
    - digest: sha256:e86920861686c6eda0fe204a47d099ae26eaaae13640facc83954d779da8d7fd
      firstReconciled: 2027-01-01T09:48:43Z
      lastReconciled: 2027-01-01T09:48:43Z
      lastReconciledDuration: 1.731s
      lastReconciledStatus: ReconciliationSucceeded
      metadata:
        revision: main@sha1:cbfe5a5baadc3725b9b1916fcd60565929c1a319
      totalReconciliations: 1
    - digest: sha256:7b9f6c460ba2d7559c211c5975df6ed86c34417e74d48e3db46b349b31dc7e94
      firstReconciled: 2027-01-01T09:48:40Z
      lastReconciled: 2027-01-01T09:48:40Z
      lastReconciledDuration: 3.804s
      lastReconciledStatus: ReconciliationSucceeded
      metadata:
        revision: main@sha1:298e2467f36272f8e878d87b386c180777213384
      totalReconciliations: 1
  inventory:
    entries:
      - {id: shop_settings-296tdkdc7k__ConfigMap, v: v1}
      - {id: shop_worker-values__Secret, v: v1}
      - {id: shop_web__Service, v: v1}
      - {id: shop_web_apps_Deployment, v: v1}
      - {id: shop_migrate_batch_Job, v: v1}
      - {id: shop_cache_helm.toolkit.fluxcd.io_HelmRelease, v: v2}
      - {id: shop_worker_helm.toolkit.fluxcd.io_HelmRelease, v: v2}
      - {id: shop_charts_source.toolkit.fluxcd.io_HelmRepository, v: v1}
  lastAppliedRevision: main@sha1:cbfe5a5baadc3725b9b1916fcd60565929c1a319
  lastAttemptedRevision: main@sha1:cbfe5a5baadc3725b9b1916fcd60565929c1a319
  observedGeneration: 1
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  creationTimestamp: 2027-01-01T09:48:34Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:interval: {}, f:prune: {}, f:sourceRef: {f:kind: {}, f:name: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-01T09:48:34Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: gotk-kustomize-controller, operation: Update, time: 2027-01-01T09:48:35Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAppliedRevision: {}, f:lastAttemptedRevision: {}, f:observedGeneration: {}}}, manager: gotk-kustomize-controller, operation: Update, subresource: status, time: 2027-01-01T09:48:35Z}
  name: dashboards
  namespace: flux-system
  uid: 4e013b25-ff13-4e20-b7fd-14f957fe9e7e
spec:
  force: false
  interval: 1h
  prune: true
  sourceRef:
    kind: ExternalArtifact
    name: dashboards
status:
  conditions:
    - {lastTransitionTime: 2027-01-01T09:48:35Z, message: "Applied revision: latest@sha256:f21cfb2cb042642a7c1df8fff28b07d2141a036160bc3bd2e7dc66d692bb31ff", observedGeneration: 1, reason: ReconciliationSucceeded, status: "True", type: Ready}
  history:
    - digest: sha256:0a6eadbfd997cf75c5a02289cb1e610f4f69e4bca3afdb5c44229430bee191ae
      firstReconciled: 2027-01-01T09:48:35Z
      lastReconciled: 2027-01-01T09:48:35Z
      lastReconciledDuration: 125ms
      lastReconciledStatus: ReconciliationSucceeded
      metadata:
        revision: latest@sha256:f21cfb2cb042642a7c1df8fff28b07d2141a036160bc3bd2e7dc66d692bb31ff
      totalReconciliations: 1
  inventory:
    entries:
      - {id: flux-system_sales__ConfigMap, v: v1}
  lastAppliedRevision: latest@sha256:f21cfb2cb042642a7c1df8fff28b07d2141a036160bc3bd2e7dc66d692bb31ff
  lastAttemptedRevision: latest@sha256:f21cfb2cb042642a7c1df8fff28b07d2141a036160bc3bd2e7dc66d692bb31ff
  observedGeneration: 1
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  creationTimestamp: 2027-01-01T09:48:33Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:spec: {f:interval: {}, f:path: {}, f:prune: {}, f:sourceRef: {f:kind: {}, f:name: {}}}}, manager: lab, operation: Apply, time: 2027-01-01T09:48:33Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:interval: {}, f:path: {}, f:prune: {}, f:sourceRef: {f:kind: {}, f:name: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-01T09:48:35Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: gotk-kustomize-controller, operation: Update, time: 2027-01-01T09:48:34Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAppliedRevision: {}, f:lastAttemptedRevision: {}, f:observedGeneration: {}}}, manager: gotk-kustomize-controller, operation: Update, subresource: status, time: 2027-01-01T09:48:41Z}
  name: fleet
  namespace: flux-system
  uid: 233836eb-940b-465e-bc2e-e12656983e73
spec:
  force: false
  interval: 1h
  path: ./cluster
  prune: true
  sourceRef:
    kind: GitRepository
    name: fleet
status:
  conditions:
    - {lastTransitionTime: 2027-01-01T09:48:35Z, message: "Applied revision: main@sha1:cbfe5a5baadc3725b9b1916fcd60565929c1a319", observedGeneration: 1, reason: ReconciliationSucceeded, status: "True", type: Ready}
  history:
    - digest: sha256:ce8f978f018833a47109600f1b862775074694971f69d3479457490caac75082
      firstReconciled: 2027-01-01T09:48:35Z
      lastReconciled: 2027-01-01T09:48:41Z
      lastReconciledDuration: 1ms
      lastReconciledStatus: ReconciliationSucceeded
      metadata:
        revision: main@sha1:cbfe5a5baadc3725b9b1916fcd60565929c1a319
      totalReconciliations: 3
  inventory:
    entries:
      - {id: _flux-system__Namespace, v: v1}
      - {id: flux-system_vars__ConfigMap, v: v1}
      - {id: flux-system_webhook__Secret, v: v1}
      - {id: flux-system_teams_fairlead.dev_Grant, v: v1}
      - {id: _teams_fairlead.dev_NamespaceGrant, v: v1}
      - {id: flux-system_web_image.toolkit.fluxcd.io_ImagePolicy, v: v1}
      - {id: flux-system_web_image.toolkit.fluxcd.io_ImageRepository, v: v1}
      - {id: flux-system_fleet_image.toolkit.fluxcd.io_ImageUpdateAutomation, v: v1}
      - {id: flux-system_apps_kustomize.toolkit.fluxcd.io_Kustomization, v: v1}
      - {id: flux-system_dashboards_kustomize.toolkit.fluxcd.io_Kustomization, v: v1}
      - {id: flux-system_fleet_kustomize.toolkit.fluxcd.io_Kustomization, v: v1}
      - {id: flux-system_infra_kustomize.toolkit.fluxcd.io_Kustomization, v: v1}
      - {id: flux-system_policies_kustomize.toolkit.fluxcd.io_Kustomization, v: v1}
      - {id: flux-system_apps_notification.toolkit.fluxcd.io_Alert, v: v1beta3}
      - {id: flux-system_chat_notification.toolkit.fluxcd.io_Provider, v: v1beta3}
      - {id: flux-system_git_notification.toolkit.fluxcd.io_Receiver, v: v1}
      - {id: flux-system_dashboards_source.extensions.fluxcd.io_ArtifactGenerator, v: v1beta1}
      - {id: flux-system_fleet_source.toolkit.fluxcd.io_GitRepository, v: v1}
      - {id: flux-system_policies_source.toolkit.fluxcd.io_OCIRepository, v: v1}
  lastAppliedRevision: main@sha1:cbfe5a5baadc3725b9b1916fcd60565929c1a319
  lastAttemptedRevision: main@sha1:cbfe5a5baadc3725b9b1916fcd60565929c1a319
  observedGeneration: 1
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  creationTimestamp: 2027-01-01T09:48:34Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:interval: {}, f:path: {}, f:prune: {}, f:sourceRef: {f:kind: {}, f:name: {}, f:namespace: {}}, f:wait: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-01T09:48:34Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: gotk-kustomize-controller, operation: Update, time: 2027-01-01T09:48:34Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAppliedRevision: {}, f:lastAttemptedRevision: {}, f:observedGeneration: {}}}, manager: gotk-kustomize-controller, operation: Update, subresource: status, time: 2027-01-01T09:48:41Z}
  name: infra
  namespace: flux-system
  uid: 15675b9d-490a-4cbc-a38b-a8d19332856a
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
    - {lastTransitionTime: 2027-01-01T09:48:35Z, message: "Applied revision: main@sha1:cbfe5a5baadc3725b9b1916fcd60565929c1a319", observedGeneration: 1, reason: ReconciliationSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-01T09:48:35Z, message: Health check passed in 255ms, observedGeneration: 1, reason: Succeeded, status: "True", type: Healthy}
  history:
    - digest: sha256:19bacd60332704102a1784f9f30d24e5ad94384641eaa78dc2120b85abc1ed8a
      firstReconciled: 2027-01-01T09:48:35Z
      lastReconciled: 2027-01-01T09:48:41Z
      lastReconciledDuration: 41ms
      lastReconciledStatus: ReconciliationSucceeded
      metadata:
        revision: main@sha1:cbfe5a5baadc3725b9b1916fcd60565929c1a319
      totalReconciliations: 3
  inventory:
    entries:
      - {id: _shop__Namespace, v: v1}
      - {id: _team-a__Namespace, v: v1}
      - {id: _shop-support_rbac.authorization.k8s.io_ClusterRole, v: v1}
      - {id: team-a_deployer__ServiceAccount, v: v1}
      - {id: team-a_deployer-admin_rbac.authorization.k8s.io_RoleBinding, v: v1}
      - {id: argocd_web_argocd-image-updater.argoproj.io_ImageUpdater, v: v1alpha1}
      - {id: team-a_preview_kustomize.toolkit.fluxcd.io_Kustomization, v: v1}
  lastAppliedRevision: main@sha1:cbfe5a5baadc3725b9b1916fcd60565929c1a319
  lastAttemptedRevision: main@sha1:cbfe5a5baadc3725b9b1916fcd60565929c1a319
  observedGeneration: 1
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  creationTimestamp: 2027-01-01T09:48:34Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:commonMetadata: {f:labels: {f:team: {}}}, f:dependsOn: {}, f:interval: {}, f:prune: {}, f:sourceRef: {f:kind: {}, f:name: {}}, f:targetNamespace: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-01T09:48:34Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: gotk-kustomize-controller, operation: Update, time: 2027-01-01T09:48:35Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAppliedRevision: {}, f:lastAttemptedRevision: {}, f:observedGeneration: {}}}, manager: gotk-kustomize-controller, operation: Update, subresource: status, time: 2027-01-01T09:48:35Z}
  name: policies
  namespace: flux-system
  uid: 8bcd0726-805a-453e-bc4c-e5f82259000d
spec:
  commonMetadata:
    labels:
      team: security
  dependsOn:
    - name: infra
  force: false
  interval: 1h
  prune: true
  sourceRef:
    kind: OCIRepository
    name: policies
  targetNamespace: shop
status:
  conditions:
    - {lastTransitionTime: 2027-01-01T09:48:35Z, message: "Applied revision: 1.0.0@sha256:300a5bb9defef0ac9672b332ba1179c1e5c0c6cb78dbbfc78c911f37169d0c62", observedGeneration: 1, reason: ReconciliationSucceeded, status: "True", type: Ready}
  history:
    - digest: sha256:cc59f27b08b18fb3389f04282ac8ded4a4796d862b8ac660704d9f3eb9e2ee23
      firstReconciled: 2027-01-01T09:48:35Z
      lastReconciled: 2027-01-01T09:48:35Z
      lastReconciledDuration: 94ms
      lastReconciledStatus: ReconciliationSucceeded
      metadata:
        revision: 1.0.0@sha256:300a5bb9defef0ac9672b332ba1179c1e5c0c6cb78dbbfc78c911f37169d0c62
      totalReconciliations: 1
  inventory:
    entries:
      - {id: shop_deny_networking.k8s.io_NetworkPolicy, v: v1}
  lastAppliedRevision: 1.0.0@sha256:300a5bb9defef0ac9672b332ba1179c1e5c0c6cb78dbbfc78c911f37169d0c62
  lastAttemptedRevision: 1.0.0@sha256:300a5bb9defef0ac9672b332ba1179c1e5c0c6cb78dbbfc78c911f37169d0c62
  observedGeneration: 1
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  annotations:
    fairlead.dev/create-namespace: "true"
  creationTimestamp: 2027-01-01T09:48:35Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: infra
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:fairlead.dev/create-namespace: {}}, f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:interval: {}, f:path: {}, f:prune: {}, f:serviceAccountName: {}, f:sourceRef: {f:kind: {}, f:name: {}, f:namespace: {}}, f:targetNamespace: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-01T09:48:35Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: gotk-kustomize-controller, operation: Update, time: 2027-01-01T09:48:35Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAppliedRevision: {}, f:lastAttemptedRevision: {}, f:observedGeneration: {}}}, manager: gotk-kustomize-controller, operation: Update, subresource: status, time: 2027-01-01T09:48:41Z}
  name: preview
  namespace: team-a
  uid: 25474f27-8c19-431d-bd72-b7acb6dd8a0d
spec:
  force: false
  interval: 1h
  path: ./teams/team-a
  prune: true
  serviceAccountName: deployer
  sourceRef:
    kind: GitRepository
    name: fleet
    namespace: flux-system
  targetNamespace: team-a--preview
status:
  conditions:
    - {lastTransitionTime: 2027-01-01T09:48:35Z, message: "Applied revision: main@sha1:cbfe5a5baadc3725b9b1916fcd60565929c1a319", observedGeneration: 1, reason: ReconciliationSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-01T09:48:35Z, message: team-a--preview, observedGeneration: 1, reason: CreateNamespace, status: "True", type: NamespacesRequested}
  history:
    - digest: sha256:92ad096d0a8f6ae28a1d9d191765e1a6f9c86f2ee9194f6855931eb44ebfe357
      firstReconciled: 2027-01-01T09:48:35Z
      lastReconciled: 2027-01-01T09:48:41Z
      lastReconciledDuration: 0s
      lastReconciledStatus: ReconciliationSucceeded
      metadata:
        revision: main@sha1:cbfe5a5baadc3725b9b1916fcd60565929c1a319
      totalReconciliations: 3
  inventory:
    entries:
      - {id: team-a--preview_notes__ConfigMap, v: v1}
      - {id: team-a--preview_data__PersistentVolumeClaim, v: v1}
  lastAppliedRevision: main@sha1:cbfe5a5baadc3725b9b1916fcd60565929c1a319
  lastAttemptedRevision: main@sha1:cbfe5a5baadc3725b9b1916fcd60565929c1a319
  observedGeneration: 1
---
apiVersion: fairlead.dev/v1
kind: NamespaceGrant
metadata:
  creationTimestamp: 2027-01-01T09:48:34Z
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: fairlead.dev/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:clusterRole: {}, f:limit: {}, f:names: {}, f:to: {f:namespaces: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-01T09:48:34Z}
    - {apiVersion: fairlead.dev/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:namespaces: {}, f:observedGeneration: {}}}, manager: fairlead, operation: Update, subresource: status, time: 2027-01-01T09:48:35Z}
  name: teams
  uid: 9df44b0d-cac3-4248-a3ba-15e3bafccddc
spec:
  clusterRole: admin
  limit: 5
  names:
    - "{namespace}--*"
  to:
    namespaces:
      - team-*
status:
  conditions:
    - {lastTransitionTime: 2027-01-01T09:48:34Z, message: Holds 1 namespace, observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
  namespaces:
    - name: team-a--preview
      requester: team-a
      serviceAccount: team-a/deployer
      uid: 5fa6d005-0133-4e1e-b2fd-bfdc3477dc2e
  observedGeneration: 1
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata:
  creationTimestamp: 2027-01-01T09:48:35Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:interval: {}, f:ref: {f:semver: {}}, f:url: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-01T09:48:35Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-01T09:48:35Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:observedGeneration: {}, f:url: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-01T09:48:35Z}
  name: policies
  namespace: flux-system
  uid: 06ae3e9a-d79a-4d51-9afa-351ead9be634
spec:
  interval: 1h
  provider: generic
  ref:
    semver: 1.x
  timeout: 60s
  url: oci://registry.test/policies
status:
  artifact:
    digest: sha256:0a2bb2b992b7a23f5cc4964502d702bd1f79591c4f77eaa6ea9426090edca800
    lastUpdateTime: 2027-01-01T09:48:35Z
    path: ocirepository/flux-system/policies/0a2bb2b992b7a23f5cc4964502d702bd1f79591c4f77eaa6ea9426090edca800.tar.gz
    revision: 1.0.0@sha256:300a5bb9defef0ac9672b332ba1179c1e5c0c6cb78dbbfc78c911f37169d0c62
    size: 213
    url: http://fairlead.test/ocirepository/flux-system/policies/0a2bb2b992b7a23f5cc4964502d702bd1f79591c4f77eaa6ea9426090edca800.tar.gz
  conditions:
    - {lastTransitionTime: 2027-01-01T09:48:35Z, message: stored artifact for revision '1.0.0@sha256:300a5bb9defef0ac9672b332ba1179c1e5c0c6cb78dbbfc78c911f37169d0c62', observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-01T09:48:35Z, message: stored artifact for revision '1.0.0@sha256:300a5bb9defef0ac9672b332ba1179c1e5c0c6cb78dbbfc78c911f37169d0c62', observedGeneration: 1, reason: Succeeded, status: "True", type: ArtifactInStorage}
  observedGeneration: 1
  url: http://fairlead.test/ocirepository/flux-system/policies/latest.tar.gz
---
apiVersion: notification.toolkit.fluxcd.io/v1beta3
kind: Provider
metadata:
  creationTimestamp: 2027-01-01T09:48:35Z
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: notification.toolkit.fluxcd.io/v1beta3, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:address: {}, f:type: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-01T09:48:35Z}
  name: chat
  namespace: flux-system
  uid: 97983218-7b04-4ae9-8e34-3a4b117bb183
spec:
  address: https://chat.test
  type: generic
---
apiVersion: notification.toolkit.fluxcd.io/v1
kind: Receiver
metadata:
  creationTimestamp: 2027-01-01T09:48:35Z
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: notification.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:resources: {}, f:secretRef: {f:name: {}}, f:type: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-01T09:48:35Z}
    - {apiVersion: notification.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:observedGeneration: {}, f:webhookPath: {}}}, manager: notification-controller, operation: Update, subresource: status, time: 2027-01-01T09:48:35Z}
  name: git
  namespace: flux-system
  uid: da0c3bc9-2814-4c8d-aec1-ae715be6221d
spec:
  interval: 10m
  resources:
    - kind: GitRepository
      name: fleet
  secretRef:
    name: webhook
  type: generic
status:
  conditions:
    - {lastTransitionTime: 2027-01-01T09:48:35Z, message: "Receiver initialized for path: /hook/3b97eef9783a4636a29bd9dabc227afd9811f0bfa88db102ce6a230fcec9acaa", observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
  observedGeneration: 1
  webhookPath: /hook/3b97eef9783a4636a29bd9dabc227afd9811f0bfa88db102ce6a230fcec9acaa
