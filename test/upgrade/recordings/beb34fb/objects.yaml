apiVersion: v1
kind: Namespace
metadata:
  name: argocd
  uid: 0129c809-4794-491d-9493-403e6102f135
  creationTimestamp: 2027-01-02T14:29:45Z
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
  uid: 54d4dbad-2bf6-4160-bd4a-522246851b02
  creationTimestamp: 2027-01-02T14:29:45Z
  labels:
    app.kubernetes.io/part-of: flux
    kubernetes.io/metadata.name: flux-system
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: lab, operation: Apply, apiVersion: v1, time: 2027-01-02T14:29:45Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:app.kubernetes.io/part-of: {}}}}}
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T14:29:49Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:app.kubernetes.io/part-of: {}, f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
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
  uid: 89339668-f910-4bb7-9ba3-7efc1b46f74a
  creationTimestamp: 2027-01-02T14:29:51Z
  labels:
    kubernetes.io/metadata.name: shop
    kustomize.toolkit.fluxcd.io/name: infra
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T14:29:51Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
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
  uid: d3e0a706-ec8d-42bb-8400-125fde91ccc0
  creationTimestamp: 2027-01-02T14:29:51Z
  labels:
    kubernetes.io/metadata.name: team-a
    kustomize.toolkit.fluxcd.io/name: infra
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T14:29:51Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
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
  uid: f6fab60e-0958-47f4-b80c-3fd0a27c1ac7
  creationTimestamp: 2027-01-02T14:29:52Z
  labels:
    kubernetes.io/metadata.name: team-a--preview
  annotations:
    fairlead.dev/created-for: Kustomization/team-a/preview
    fairlead.dev/granted-by: teams
  managedFields:
    - {manager: fairlead, operation: Update, apiVersion: v1, time: 2027-01-02T14:29:52Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:fairlead.dev/created-for: {}, f:fairlead.dev/granted-by: {}}, f:labels: {.: {}, f:kubernetes.io/metadata.name: {}}}}}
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
  uid: f6cbbbd0-0cda-41c7-9989-c51cab4fd07e
  creationTimestamp: 2027-01-02T14:29:51Z
  labels:
    kustomize.toolkit.fluxcd.io/name: infra
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: rbac.authorization.k8s.io/v1, time: 2027-01-02T14:29:51Z, fieldsType: FieldsV1, fieldsV1: {f:aggregationRule: {f:clusterRoleSelectors: {}}, f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:rules: {}}}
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
  uid: eb745548-0efc-4c83-a2a5-3fb52c7d4a41
  creationTimestamp: 2027-01-02T14:29:52Z
  managedFields:
    - {manager: fairlead, operation: Apply, apiVersion: rbac.authorization.k8s.io/v1, time: 2027-01-02T14:29:52Z, fieldsType: FieldsV1, fieldsV1: {f:roleRef: {}, f:subjects: {}}}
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
  uid: e09b08d7-70a4-4535-9234-09e4f32d803e
  creationTimestamp: 2027-01-02T14:29:51Z
  labels:
    kustomize.toolkit.fluxcd.io/name: infra
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: rbac.authorization.k8s.io/v1, time: 2027-01-02T14:29:51Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:roleRef: {}, f:subjects: {}}}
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
  uid: 7d2d44b7-d698-44a0-9212-9d49c2fa5732
  creationTimestamp: 2027-01-02T14:29:51Z
  labels:
    kustomize.toolkit.fluxcd.io/name: infra
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T14:29:51Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: sales
  namespace: flux-system
  uid: a163af9d-d0c0-495f-bb7d-2390759cfab1
  creationTimestamp: 2027-01-02T14:29:51Z
  labels:
    kustomize.toolkit.fluxcd.io/name: dashboards
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T14:29:51Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:sales.json: {}}, f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
data:
  sales.json: |
    {}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: vars
  namespace: flux-system
  uid: 8f1dc6fa-7723-4766-8b6a-f45451949ac9
  creationTimestamp: 2027-01-02T14:29:50Z
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T14:29:50Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:environment: {}}, f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
data:
  environment: production
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: cache
  namespace: shop
  uid: 06089680-e8bb-4f7f-9064-f8119cf47c7c
  creationTimestamp: 2027-01-02T14:29:55Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: cache
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: cache
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T14:30:02Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:cache.conf: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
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
  uid: 5c1cfbc0-4546-41b6-8e93-1633f4e59083
  creationTimestamp: 2027-01-02T14:29:52Z
  labels:
    kustomize.toolkit.fluxcd.io/name: apps
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T14:29:52Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:ENVIRONMENT: {}}, f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
data:
  ENVIRONMENT: production
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: worker
  namespace: shop
  uid: 093be2ab-c40b-42d6-b8af-bbc4f7e88844
  creationTimestamp: 2027-01-02T14:29:58Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: worker
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    meta.helm.sh/release-name: worker
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T14:29:58Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:worker.conf: {}}, f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}}}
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
  uid: 52d7b908-8057-4946-9ad9-56d211026e0d
  creationTimestamp: 2027-01-02T14:29:52Z
  labels:
    kustomize.toolkit.fluxcd.io/name: preview
    kustomize.toolkit.fluxcd.io/namespace: team-a
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T14:29:52Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:name: {}}, f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
data:
  name: notes
---
apiVersion: v1
kind: Secret
metadata:
  name: webhook
  namespace: flux-system
  uid: 51cf20a6-b4bb-49ac-8815-fac79d4f6b04
  creationTimestamp: 2027-01-02T14:29:50Z
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T14:29:50Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:token: {}}, f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
data:
  token: bm90LWEtc2VjcmV0
type: Opaque
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.cache.v1
  namespace: shop
  uid: 9c60d217-1e31-42dc-994d-8ad0158db200
  creationTimestamp: 2027-01-02T14:29:55Z
  labels:
    helm.toolkit.fluxcd.io/name: cache
    helm.toolkit.fluxcd.io/namespace: shop
    modifiedAt: "1798900197"
    name: cache
    owner: helm
    status: superseded
    version: "1"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-02T14:30:04Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLzhSV2FXK2pTQlArSzZqZnI5Z0JmQ1JHbWcvR0V4UG5mSE9NTWF4SFVkTzBBYnN2MFEySk01di92bXFJcjB4R21kVkt1eWlSVEZQMVZOWHpGRVg5QUF4U0RGeUFJTW93TUVIT0ZoeTRQOEFpTDZSNlRMQWdmSTBUNEFMSGNvNWJsdDJ5bkFlNzZ6b0R0OWR0RCt5K2ZkTHQ5Z1lSTUFHQmY5TWh3UklWdVZBNVo4QUZFeVlWSk1SQW5BcUNsYzVGS3FoS0NWd2dTNEVMaVJPY2dGY1RvQXdXU3VkSXNZSUpWRkQvZmxkR2hRdlo0TnB0cTIwQkUwQ1JUN2VIbGFPQkNFY3I0TEtTRUJNb1RBV0JDa3ZnL3JGRjJ4NGVJYzRXZWRwZVEwcDA1blZRRU00OE1hWFROWEpJRlM5NW1peFBMNkJEeXVnclQyK2RRUmxSd2g2QzhkT0kyaVR4eDZ0d2RwZmQ1Tjd4eE85bGNmQ3RQL0d2czlESnlPVE11b2o4c1JVKzhJdkp5RnVHd1RXUDdudkwyT25SbTl3N0dlWERkREx5VkRqTFZCVFlGV0tyRkhka2VrbWlMRDZiRXJUdWJjOFhNK3RpTWhxbUUzLzhoUHhwR2ZtRE1qNWJwVGlZdm96U0wxK0FDU2hQVkY3WFp3K09yVm9pKzhHeTNQb3ZBcS9tQi9VM3VsTE0xQ2NjaERQdkNhMEh6dFd0S0dEUVc5M2szbWswODJUY0lTb0tldFlCRnlsUDMzTXhZdGRQVVhEVjF6VWpaeXFqNE5xS081UCtqb083SlR4OXprSTZsZWlGTjdXT2huWGNtL3lOdTF1ZVRzN3VTRHp6WkRpN0kzV2MwVENOZzZrVkJuZFo0cCsrNFdtZWZzYWFqTHdNblExM09UV3hYNUEvWFc2d3RFNngwN1BDZ0pUUjdQeGxkNjcvclRTbVl4VTk4RFIweGt2b2Y5dkQxakdKQ29PRTNPVGVPZ29TZ1RwM2EzemZzNkxadFhYcE5ERnZtRHFlakhwQkdEemIwZXlxVFB3eG01elpnMytnWWNiNTZqUDE2TmdLbmJUYTcrUjdPc2cvVSsweXlLcllrYnA3czVqMnFzUWZXekFZbEZ0Vy9ZekV2bFVpSjYyZ1A2amdDMCtSUDNoSlJyYUkyYlVWQnMveThzeXJVT2RXSlRPUElUcGVSYmRpeDdoL25vV09xaUlhWGNIQUZzbFhubDROUDFZWmRUd1M3cW1KNlBRbDhjZnJaT3hWc1UrVytJR25EM1RxUkxQSnJudWNnV1pZeEpxTGcwNFlxbC9YK3J1SzF2YjlxL3Z1MCtWeWVQRWI2bjAzUVFWSnFZZVJubktVRjJ2Z2duNlh4c0FFQ3FiYnNmWnFBb2t5VE9GbWpEVjNPM3pMcXNFUDhVMnd5SWtHYjN3KzdTWFFUTCtEWkd6bmhNYjZHWVVzWDJDcGdBdGFyZGFjL2MrNDUyV0JzR3ZVcy9qb3d4azZaN3R4N0JxVlBXZXJuQ1d1TWFwTnJxQ1lNOTJoN3B3WkRVeGJPN3ZHbi9yQU1DaDhiaEl4NmpTYVF5Z0VaZ2xuWkcyc3NaeXp6ZGVoQmlFd3hrUzZqV1dHQ1cwcnpza3FWKzBGS1o5UjBzNzVrWDVoM3JMKzFFNEtxRXVVR1JmYTlzQjF6ajRoNHQwd1BTUURDaUdQZG94ODNkck9tUlFZMVNWSVREQlN2SEEzZENpVVhlNVhXTE94VjhzbTlzWmhueHA5a1VQbjkrNkdzUTJ0TDhTWmdqbkR4YzZqWmZ6RW5yNXlDbFBzR2dWT2M2bUtkVnRocVk1cUc3ZHU0UDlVSldBQ1BSSVB2dmoxdzVZK0JpYlFDZ0FYbkhQOTJnbW9zbzNCMGNkRGRlOVYyRmMwMXZMc1NYck80ejB0WTRoV2ZMRzR6R211WE1QNlFLMEQ3Z3NzRlN6VS96bkowZG8xcm5HRmk5L1ZwYTdyRTNHMHlZZmFRTWE0Z25wWk94QklabzJMSWJoVXJieFo0c3o2cGhScEFSUDg3d3I3VmlNd0FhNHdVMXBjc0orYVZuSXZPZkQ5YlhFdFNxYm5XMDB1VGg2aCtuQ0Q3YmR0NjZUbmREdk9pUjZqbTEzMWwvYkhiYWZmRzNTN3g1M2FYbVJRNmk2N0x4SENtM1Uyd1JyaVVXaEY4M3IvQkRGZThLSXBwWVVLWExNT3Z0ZWZoYzBLYTV0Z1M0VGVrRE11NmlWWGtQVWp4U3JqdW5PbGhPRDFyd0FBQVAvL2RCTGFndU1MQUFBPQ==
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.cache.v2
  namespace: shop
  uid: ce1746de-f90e-4206-aaf8-7296dc7d59e1
  creationTimestamp: 2027-01-02T14:30:02Z
  labels:
    helm.toolkit.fluxcd.io/name: cache
    helm.toolkit.fluxcd.io/namespace: shop
    modifiedAt: "1798900197"
    name: cache
    owner: helm
    status: deployed
    version: "2"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-02T14:30:04Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLzhSVzYyNmpUQko5RmRUN0Z6dUFqUjJRdmgvR0V4UG51cm1NTWF4SFVkTzBBYnN2aUc1SW5ObTgrNm9odm1VeW01RlcyZzhsa21tcVRsV2RVeFQxRXpCSU1YQUJnaWpEUUFjNVczTGcvZ1RMdkJUeUtjRUY0UnVjQUJkWWhqWHNHR2JIc0I3TnZtczVydDN2T3ViQVBPMzNiU2NDT2lEd3Z6bjBETmV3dW9PZVpRNTZ6bERaSjFpZ01pOWt6aGx3d2ZjaUxXR0NOY1JwUWJCVXFRZ0paU1dBQzNhZ2J6cEFHU3lsU3BCaUNSTW9vZnI5b1lZYWw2SkZOYnRHMXdBNmdFVSsyeDNXbGdJaUhLMkJ5eXBDZENBeExRaVVXQUQzWHp1MDNlRUo0bXlacDkwTnBFVGwzUVFGNGR3clpuUzJRUmFwNHhWUGs5WFpKYlJJRlgzajZaM2xWQkVsN0RHWVBJK3BTUkovc2c3bjk5bHQ3ZzJudnAzRndmZkIxTC9KUWlzajAzUGpNdkluUnZqSUw2ZGpieFVHTnp4NnNGZXhaZFBiM0RzZDU2TjBPdlprT005a0ZKZzFZdXNVOTBSNlJhSXNQcDhSdExGMzU4dTVjVGtkajlLcFAzbEcvcXlLZktlS3o5Y3BEbWF2NC9TdnY0QU9LRTlrM3RSbk9rT2owY2Q4TkF5MytZdkFtLzVKL1MzL0ZEUDVCUWZoM0h0R0c4ZTZ2aXRLR05qcjI5dzdpK2FlaUh0RVJvRnRISEdSOHZRakYyTjI4eHdGMXdOVk03Sm1JZ3B1akxnM0hldzV1Ri9CczVjc3BET0JYbmxiNjNqVXhMM04zN203NCtuMC9KN0VjMCtFODN2U3hCbVAwamlZR1dGd255WCsyVHVlNHVsWHJPbll5OUQ1YUo5VEcvc1YrYlBWRmt2cEZGdTJFUWFraXVZWHIvdHo5VytrTVozSTZKR25vVFZaUWYvN0FiYUtTV1FZSk9RMjl6WlJrQlNvZDcvQkQ3WVJ6VytNSzZ1TmVjdmtjRHEyZ3pCNE1hUDVkWlg0RXpZOU41My9RY09NOC9WWDZ0R0pFVnBwZmRqSkQ5VEp2MUx0S3NqcTJCS3FlN09ZMm5YaVR3d1lPTldPVlQ4anNXOVV5RXByNkRzMWZPVXA4cDNYWkd3V01ic3h3dUJGWEoxN05lcmR5V1R1TVVRbjYraXUyRFB1WDJTaEpldUlSdGN3TUl2a0cwK3ZSNStyakhvZUNRL1VSSFQybXZpVFRUTHg2dGduSy96STAwYzZzNkw1ZE44OWxxTVlMbUxGeFZFbmpPVHZhLzFUUlJ2N3dmVkQvL2xxTmJyOEEvVis2S0NHcEZMRFNFMDV5c3NOY01HZ1QyT2dBd25UM1ZoNzA0RkFHYVp3TzhiYXV6MitZVFRneC9nNldPWkVnYmMrWC9ZU2FLZmZVVEtXUGFDeGVrWWh5NWRZU09DQ1RxZXpZUC9RSG5oVkl1eHF6U3crK1hTR0x0aCtITHRhYlM3WU9tZUpxNDBiazJ0WUxKanFVSGZCdEJhbXE1eGQ3ZC9xUU5Nb2ZHa1QwWm8wMmtOWUZKZ2xuSkdOdHNGaXdiWmZod2FFd0JnVDRiYVdHU2EwS3prbjYxeDJsNlI2UVVrMzV5ZnFoWG5QK2tzN1VVQlZvc2g0b1d5UFhCZnNDeUkrRE5Oak1tQlJpSk05STk5MnRnc21Db3lhRWdRbUdFbGV1bHM2Sk1xdURpdHMyRGlvWlJ0NzYzQklqYnJJc2ZOSGQwM2JoVllYNGt6Q25PRnk3OUhSZm1GUFhUbUZLWGExRXFlNWtPV21LN0dRSjQyTjJ6VHczNm9TMElFYWlVZGYvT1poUngwREhTZ0ZnQXN1dUhydENpaXpyY0hKNTBQMTRGVTRWRFJXOGh4SWVzSGpBeTFqaU5aOHViekthUzVkemZoRXJTUHVTeXdrTE9VL09jblJ4dFZ1Y0kzTFA5V2xxZXNMY1pUSnA5cEF4cmlFYWxVN0VraGtyWXRXY0NFN09STVNFcUkzTjFXN3ovMS9oWDJ2RWVnQTE1aEpKUzQ0VEUwcGVaQWMrUEcrdFpZVlUvT3RJUmNuVDFCK3VyNzJ1bjE3T0R3ZDJuMVRqZEh0cHZwYiszN1hQalhOMDc3VDd5bjdJb05DZGRsRGhSREdTYnZPSmxoQlBCVkswYnpaUDBHTWw3eHNTK21nRWplc2d4L05aMkc3d2xvNjJCRUJYS0NZYUpiY2dteWVLSllaVjUwckJBUnYvd2tBQVAvL0ZYeVk5K0FMQUFBPQ==
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: sh.helm.release.v1.worker.v1
  namespace: shop
  uid: 07f7c464-9fc1-4a03-932d-5d0694b1e23b
  creationTimestamp: 2027-01-02T14:29:58Z
  labels:
    helm.toolkit.fluxcd.io/name: worker
    helm.toolkit.fluxcd.io/namespace: shop
    modifiedAt: "1798900199"
    name: worker
    owner: helm
    status: deployed
    version: "1"
  managedFields:
    - {manager: helm-controller, operation: Update, apiVersion: v1, time: 2027-01-02T14:29:59Z, fieldsType: FieldsV1, fieldsV1: {f:data: {.: {}, f:release: {}}, f:metadata: {f:labels: {.: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}, f:modifiedAt: {}, f:name: {}, f:owner: {}, f:status: {}, f:version: {}}}, f:type: {}}}
data:
  release: SDRzSUFBQUFBQUFDLzhSVzczT2lUQkwrVjZpNXIyZ0FYOHhDMVgwUU42TEd1SmNmSzhxNWxab1pSaURPRHdvR0ZOL0wvMzQxRUkzdTVxM2M3WWM3SzZtU21lNm51NStuYWZ0UHdDRWp3QVU3a1c5SkRuU1E4bzBBN3A5Z2srYUZmSTVJUmtWTkl1QUN5N0N1TzRiWk1hd244dy9YY2x6N3V2dmwyakI3OWhjckJEcWc4TCt6ajBpQjh6U1RxZURBQlJOZVNFaXBoZ1hMS0pFRTZLQ1FVSllGY01FSjlGVUhPSUc1VlBreEltRUVKVlRmZjY2aElublJ3cHBkbzJzQUhjQXNYWndPSzBzaFVZRzN3T1VscFRxUWhHVVVTbElBOTU4bnVOUGhGUlo4azhiZEdqS3FFbStpZ3RYU3l4WnNVV09MVnVoRnhOSEx6UzIwYUJsK0ZmRzk1WlFoby93cEdPMkd6S1NSUDlxdWxnL0p0OVM3bnZoMmdvTHYvY2s0cWpDVEZLZWVNMlFQU2VUZjlJZnBJSTRzcDRiV29wNnhlWVhZcWo4WjcyNG53MEU4OGMyRStDWkZnVk9UUisrYTFJTnl3VVpGRkN3T00zWTZkemIzSWxiMnE2VzNDd043aXl5N0lJK2VIUzd2Ym9FT21JaGsydFJuT3RkR0k1RDVaQmh1OHhlQ1YvMkQrbHNCR09IeUV3NVVURnc3MXQxOWxzUEEzbjVMdlp0dzZSV29SMlVZMk1ZRkY3R0lmK0Vpemc3WVg3dzBkK001UmY3aUpmS2R1bmtlRG1JVWpJeVZsZHl0Z2lsRjQ3dUdyNWFiMFE1L0ZTZnVHaDc5aGNUK1Bvbjg3Mjkybmd5WEQwbm9qNHpWazJnNVZaaitLQTJEL2VFWTQ2L3dKa1B2UGJmR3pudEJsbTJzQWxxR3krbWwvOUNJRVJ2SjhPbG5qT08vbDZGZ3hOVTlaZ3NPbDNNRDgyMForWXRETkhSNnFEZk53K1drVDNwRlBLTmhnc1lMaW1zVkM4ZWJwZkc3T2laQ2JEOVRrQ21HNCtxOG14K1prMzZxWEdvS1pEbTVxbklWMkNYcXFZNm1GZUpIbFR3UkJuczU0M014czVJS1dVVi9NdllxM0x1WE1MQVBrVDhxMEhDL1E3MjVNVnN1ZG1Gdm1vVCs5MXZjOCtqcW9OVHkwbFV3ejVFVnNpZWZTcmk4NzArK0R0UzVFUWJtRHZrakl6eXFPcDd2d3VDc084WlRpbnNQQ2VZUDk4amFaNnZldGorNXNXbkV6bFR4NXhYaUR3a01iSXI1bWU5d0VNOGV2WElWbVBSYjZoMlZrZEIzS3JnN1Yzd1F3OEJNUWt0eE1xV2hSUS9SZUdyUCtBUEZ2ZnVxc1QrSS9leGxVTjROeE4vL0F3Vi82S0NDdEZSRFNZMDdKdklhdUtEL0IwTkFCeExHcC9IMnFvTUNKNFRCNHpocm45N3hEYU1CdjhUWHdTYWxDcnoxK2JTZlFEc0ZMNUl4WTZSdUdPVHBoaFFTdUtEVDZhejUzN1JIVWVhWXVGbzdrcTgrSEtWci9qNlZYYTB5MTF6MXBMdm0ycHRiVnhtNzJyL1VpYVl4dUcvamFtYU0yaU9ZWllSSGd0TmFxMG14NXR1VVI2NDJiRUxjd1d6Tmp6OFNEU2lGaU5EQ2JWMFRRbGxYQ2tHM3FleHVhTG5IVVRjVlYrcVZPV2I5cVdHUlFWVmprWWhNMlY3NnJ2bG5WUHcwVlMvcGdGbFdYQ2xPMnBxK25telh2TWdJYnFvb0NDVllpdHc5RWlSeE1qc3ZzbUhvdkp4ajhLUEhPVDNxUXkrOWYvSFh0Rk53OWNHQ1M1aHlrcis3ZExTVXdaaTRXazdpdEpCNTNaV2trRmN0aEt2NjFYeEh2MlRzL3lvVzBJR2FqaGNMUUh2YlVlZEFCMG9JNElLcFVLOWZCbVZ5c3JqNmVNS2V2UlhueWlJbDA1bTBVNEhPTkVVUWI4Vm1NMHRaS2wzTitFQzAzMVJBWmRid2Izek1mMVBtOFNvbmhZUzUvSWVnS2E1ZGJVNnFYd1NDbkFzSjFmWjJvVktSdEpHMFRCU3lrN1pibmQ0OGxGbWN3NGo4cjlWOUt3em9nRlNFUzZVd09FOU9xWG1XSHZqeHRzcm1KVmV6cmlHQ1JNOVFmcmpUZnVuMlRkTnlITWZxcTVGNlhGLy8wdDdwWHZkc28yLzMrbCtVZlpiQVFyWGFZNGt4SVZHNzQwWkVRVHhuaXYyMDJVa0JJaHVSazZhVURzNUp3enY0MGZ4RUhOZGFVd2NuSm9BTEZCWE40cHZSK3BrUm1RalZ2VVVCd2V1L0F3QUEvLzllVjgySDlRc0FBQT09
type: helm.sh/release.v1
---
apiVersion: v1
kind: Secret
metadata:
  name: worker-values
  namespace: shop
  uid: 15e86846-8851-46eb-9868-130a0c0edded
  creationTimestamp: 2027-01-02T14:29:52Z
  labels:
    kustomize.toolkit.fluxcd.io/name: apps
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T14:29:52Z, fieldsType: FieldsV1, fieldsV1: {f:data: {f:values.yaml: {}}, f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}}}
data:
  values.yaml: bWVtb3J5OiAxZ2IK
type: Opaque
---
apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
  uid: 18e9915b-9646-4ff5-99c7-1d1637dd696d
  creationTimestamp: 2027-01-02T14:29:52Z
  labels:
    kustomize.toolkit.fluxcd.io/name: apps
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T14:29:52Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:ports: {'k:{"port":8080,"protocol":"TCP"}': {.: {}, f:port: {}}}, f:selector: {}}}}
spec:
  ports:
    - protocol: TCP
      port: 8080
      targetPort: 8080
  selector:
    app: web
  clusterIP: 127.1.188.39
  clusterIPs:
    - 127.1.188.39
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
  uid: 9dd6d607-f52f-4372-8f33-70a7cb9540c2
  creationTimestamp: 2027-01-02T14:29:52Z
  labels:
    kustomize.toolkit.fluxcd.io/name: preview
    kustomize.toolkit.fluxcd.io/namespace: team-a
  finalizers:
    - kubernetes.io/pvc-protection
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: v1, time: 2027-01-02T14:29:52Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:accessModes: {}, f:resources: {f:requests: {f:storage: {}}}}}}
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
  uid: f5ff647c-815d-4a26-a126-6c60bef4008b
  generation: 1
  creationTimestamp: 2027-01-02T14:29:52Z
  labels:
    kustomize.toolkit.fluxcd.io/name: policies
    kustomize.toolkit.fluxcd.io/namespace: flux-system
    team: security
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: networking.k8s.io/v1, time: 2027-01-02T14:29:52Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}, f:team: {}}}, f:spec: {f:ingress: {}, f:podSelector: {}, f:policyTypes: {}}}}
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
  uid: e1c47e35-3c87-40d0-8aef-3f3fa0a591c6
  generation: 1
  creationTimestamp: 2027-01-02T14:29:55Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: cache
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    deployment.kubernetes.io/revision: "1"
    meta.helm.sh/release-name: cache
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: apps/v1, time: 2027-01-02T14:29:55Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:selector: {}, f:template: {f:metadata: {f:labels: {f:app: {}}}, f:spec: {f:containers: {'k:{"name":"cache"}': {.: {}, f:image: {}, f:name: {}}}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: 2027-01-02T14:29:55Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:deployment.kubernetes.io/revision: {}}}, f:status: {f:availableReplicas: {}, f:conditions: {.: {}, 'k:{"type":"Available"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Progressing"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:readyReplicas: {}, f:replicas: {}, f:updatedReplicas: {}}}, subresource: status}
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
  uid: d539fba8-964b-4a34-9589-84974db3343a
  generation: 2
  creationTimestamp: 2027-01-02T14:29:52Z
  labels:
    kustomize.toolkit.fluxcd.io/name: apps
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  annotations:
    deployment.kubernetes.io/revision: "2"
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: apps/v1, time: 2027-01-02T14:29:54Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:replicas: {}, f:selector: {}, f:strategy: {}, f:template: {f:metadata: {f:annotations: {}, f:creationTimestamp: {}, f:labels: {f:app: {}}}, f:spec: {f:containers: {'k:{"name":"web"}': {.: {}, f:env: {'k:{"name":"DEBUG"}': {.: {}, f:name: {}, f:value: {}}, 'k:{"name":"REGION"}': {.: {}, f:name: {}, f:value: {}}}, f:envFrom: {}, f:image: {}, f:name: {}, f:ports: {'k:{"containerPort":8080,"protocol":"TCP"}': {.: {}, f:containerPort: {}}}, f:resources: {f:requests: {f:cpu: {}, f:memory: {}}}}}, f:nodeSelector: {}, f:tolerations: {}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: 2027-01-02T14:29:55Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {.: {}, f:deployment.kubernetes.io/revision: {}}}, f:status: {f:availableReplicas: {}, f:conditions: {.: {}, 'k:{"type":"Available"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Progressing"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:readyReplicas: {}, f:replicas: {}, f:updatedReplicas: {}}}, subresource: status}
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
  uid: 71530f11-1b77-4074-b15f-e4da7c7c0ff8
  generation: 1
  creationTimestamp: 2027-01-02T14:29:58Z
  labels:
    app.kubernetes.io/managed-by: Helm
    helm.toolkit.fluxcd.io/name: worker
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    deployment.kubernetes.io/revision: "1"
    meta.helm.sh/release-name: worker
    meta.helm.sh/release-namespace: shop
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: apps/v1, time: 2027-01-02T14:29:58Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:meta.helm.sh/release-name: {}, f:meta.helm.sh/release-namespace: {}}, f:labels: {f:app.kubernetes.io/managed-by: {}, f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:selector: {}, f:template: {f:metadata: {f:labels: {f:app: {}}}, f:spec: {f:containers: {'k:{"name":"worker"}': {.: {}, f:image: {}, f:name: {}}}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: 2027-01-02T14:29:58Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:deployment.kubernetes.io/revision: {}}}, f:status: {f:availableReplicas: {}, f:conditions: {.: {}, 'k:{"type":"Available"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Progressing"}': {.: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:readyReplicas: {}, f:replicas: {}, f:updatedReplicas: {}}}, subresource: status}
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
  uid: f972a87c-2339-4a7c-a6b5-fd1685b24169
  generation: 1
  creationTimestamp: 2027-01-02T14:30:03Z
  labels:
    helm.toolkit.fluxcd.io/name: cache
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    helm.sh/hook: post-install,post-upgrade
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: batch/v1, time: 2027-01-02T14:30:03Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:helm.sh/hook: {}}, f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:backoffLimit: {}, f:template: {f:spec: {f:containers: {'k:{"name":"cache-hook"}': {.: {}, f:image: {}, f:name: {}}}, f:restartPolicy: {}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: batch/v1, time: 2027-01-02T14:30:04Z, fieldsType: FieldsV1, fieldsV1: {f:status: {f:completionTime: {}, f:conditions: {}, f:ready: {}, f:startTime: {}, f:succeeded: {}, f:terminating: {}, f:uncountedTerminatedPods: {}}}, subresource: status}
spec:
  parallelism: 1
  completions: 1
  backoffLimit: 0
  selector:
    matchLabels:
      batch.kubernetes.io/controller-uid: f972a87c-2339-4a7c-a6b5-fd1685b24169
  manualSelector: false
  template:
    metadata:
      labels:
        batch.kubernetes.io/controller-uid: f972a87c-2339-4a7c-a6b5-fd1685b24169
        batch.kubernetes.io/job-name: cache-hook
        controller-uid: f972a87c-2339-4a7c-a6b5-fd1685b24169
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
    - {type: SuccessCriteriaMet, status: "True", lastProbeTime: 2027-01-02T14:30:04Z, lastTransitionTime: 2027-01-02T14:30:04Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
    - {type: Complete, status: "True", lastProbeTime: 2027-01-02T14:30:04Z, lastTransitionTime: 2027-01-02T14:30:04Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
  startTime: 2027-01-02T14:30:03Z
  completionTime: 2027-01-02T14:30:04Z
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
  uid: e230bb46-bcca-44b4-8b25-6ad9866ad1cf
  generation: 1
  creationTimestamp: 2027-01-02T14:29:52Z
  labels:
    kustomize.toolkit.fluxcd.io/name: apps
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {manager: kustomize-controller, operation: Apply, apiVersion: batch/v1, time: 2027-01-02T14:29:52Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:backoffLimit: {}, f:template: {f:spec: {f:containers: {'k:{"name":"migrate"}': {.: {}, f:image: {}, f:name: {}}}, f:restartPolicy: {}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: batch/v1, time: 2027-01-02T14:29:54Z, fieldsType: FieldsV1, fieldsV1: {f:status: {f:completionTime: {}, f:conditions: {}, f:ready: {}, f:startTime: {}, f:succeeded: {}, f:terminating: {}, f:uncountedTerminatedPods: {}}}, subresource: status}
spec:
  parallelism: 1
  completions: 1
  backoffLimit: 0
  selector:
    matchLabels:
      batch.kubernetes.io/controller-uid: e230bb46-bcca-44b4-8b25-6ad9866ad1cf
  manualSelector: false
  template:
    metadata:
      labels:
        batch.kubernetes.io/controller-uid: e230bb46-bcca-44b4-8b25-6ad9866ad1cf
        batch.kubernetes.io/job-name: migrate
        controller-uid: e230bb46-bcca-44b4-8b25-6ad9866ad1cf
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
    - {type: SuccessCriteriaMet, status: "True", lastProbeTime: 2027-01-02T14:29:53Z, lastTransitionTime: 2027-01-02T14:29:53Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
    - {type: Complete, status: "True", lastProbeTime: 2027-01-02T14:29:54Z, lastTransitionTime: 2027-01-02T14:29:54Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
  startTime: 2027-01-02T14:29:52Z
  completionTime: 2027-01-02T14:29:53Z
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
  uid: bdcce05b-c03b-4cea-8f79-fc3bed232c46
  generation: 1
  creationTimestamp: 2027-01-02T14:29:58Z
  labels:
    helm.toolkit.fluxcd.io/name: worker
    helm.toolkit.fluxcd.io/namespace: shop
  annotations:
    helm.sh/hook: post-install,post-upgrade
  managedFields:
    - {manager: helm-controller, operation: Apply, apiVersion: batch/v1, time: 2027-01-02T14:29:58Z, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:helm.sh/hook: {}}, f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:backoffLimit: {}, f:template: {f:spec: {f:containers: {'k:{"name":"worker-hook"}': {.: {}, f:image: {}, f:name: {}}}, f:restartPolicy: {}}}}}}
    - {manager: kube-controller-manager, operation: Update, apiVersion: batch/v1, time: 2027-01-02T14:29:59Z, fieldsType: FieldsV1, fieldsV1: {f:status: {f:completionTime: {}, f:conditions: {}, f:ready: {}, f:startTime: {}, f:succeeded: {}, f:terminating: {}, f:uncountedTerminatedPods: {}}}, subresource: status}
spec:
  parallelism: 1
  completions: 1
  backoffLimit: 0
  selector:
    matchLabels:
      batch.kubernetes.io/controller-uid: bdcce05b-c03b-4cea-8f79-fc3bed232c46
  manualSelector: false
  template:
    metadata:
      labels:
        batch.kubernetes.io/controller-uid: bdcce05b-c03b-4cea-8f79-fc3bed232c46
        batch.kubernetes.io/job-name: worker-hook
        controller-uid: bdcce05b-c03b-4cea-8f79-fc3bed232c46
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
    - {type: SuccessCriteriaMet, status: "True", lastProbeTime: 2027-01-02T14:29:59Z, lastTransitionTime: 2027-01-02T14:29:59Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
    - {type: Complete, status: "True", lastProbeTime: 2027-01-02T14:29:59Z, lastTransitionTime: 2027-01-02T14:29:59Z, reason: CompletionsReached, message: Reached expected number of succeeded pods}
  startTime: 2027-01-02T14:29:58Z
  completionTime: 2027-01-02T14:29:59Z
  succeeded: 1
  terminating: 0
  uncountedTerminatedPods: {}
  ready: 0
---
apiVersion: notification.toolkit.fluxcd.io/v1beta3
kind: Alert
metadata:
  creationTimestamp: 2027-01-02T14:29:50Z
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: notification.toolkit.fluxcd.io/v1beta3, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:eventSources: {}, f:providerRef: {f:name: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T14:29:50Z}
  name: apps
  namespace: flux-system
  uid: 321a5bb6-abfc-4462-9e49-12ff3759abf2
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
  creationTimestamp: 2027-01-02T14:29:45Z
  generation: 2
  managedFields:
    - {apiVersion: argoproj.io/v1alpha1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:argocd-image-updater.argoproj.io/image-list: {}}}, f:spec: {.: {}, f:destination: {.: {}, f:name: {}}, f:project: {}, f:source: {.: {}, f:path: {}, f:repoURL: {}}}, f:status: {.: {}, f:sourceType: {}, f:summary: {.: {}, f:images: {}}}}, manager: lab, operation: Apply, time: 2027-01-02T14:29:45Z}
    - {apiVersion: argoproj.io/v1alpha1, fieldsType: FieldsV1, fieldsV1: {f:spec: {f:source: {f:helm: {.: {}, f:parameters: {}}}}}, manager: argocd-image-updater, operation: Update, time: 2027-01-02T14:29:49Z}
  name: annotated
  namespace: argocd
  uid: 5215227a-c157-4a89-b5a3-ae4f6978b0ae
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
  creationTimestamp: 2027-01-02T14:29:45Z
  generation: 1
  managedFields:
    - {apiVersion: argoproj.io/v1alpha1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {}}, f:spec: {.: {}, f:destination: {.: {}, f:name: {}}, f:project: {}, f:source: {.: {}, f:path: {}, f:repoURL: {}, f:targetRevision: {}}}, f:status: {.: {}, f:sourceType: {}, f:summary: {.: {}, f:images: {}}}}, manager: lab, operation: Apply, time: 2027-01-02T14:29:45Z}
  name: selected
  namespace: argocd
  uid: 1250222b-a68c-4210-a1e7-4b86f3e480b3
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
  creationTimestamp: 2027-01-02T14:29:51Z
  finalizers:
    - source.extensions.fluxcd.io/finalizer
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: source.extensions.fluxcd.io/v1beta1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:artifacts: {}, f:sources: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T14:29:51Z}
    - {apiVersion: source.extensions.fluxcd.io/v1beta1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"source.extensions.fluxcd.io/finalizer": {}}}}, manager: source-watcher, operation: Update, time: 2027-01-02T14:29:51Z}
    - {apiVersion: source.extensions.fluxcd.io/v1beta1, fieldsType: FieldsV1, fieldsV1: {f:status: {.: {}, f:conditions: {}, f:inventory: {}, f:observedSourcesDigest: {}}}, manager: source-watcher, operation: Update, subresource: status, time: 2027-01-02T14:30:01Z}
  name: dashboards
  namespace: flux-system
  uid: 3c6a89ef-1099-43cd-a29e-5ca907fda4a5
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
    - {lastTransitionTime: 2027-01-02T14:29:51Z, message: "reconciliation succeeded, generated 1 artifact(s)", observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
  inventory:
    - digest: sha256:f21cfb2cb042642a7c1df8fff28b07d2141a036160bc3bd2e7dc66d692bb31ff
      filename: f21cfb2cb042642a7c1df8fff28b07d2141a036160bc3bd2e7dc66d692bb31ff.tar.gz
      name: dashboards
      namespace: flux-system
  observedSourcesDigest: sha256:1ee668efc322a612fe6ae6b5f84c74c207aed42aba35ff8e11b4d4f53a42d273
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: ExternalArtifact
metadata:
  creationTimestamp: 2027-01-02T14:29:51Z
  generation: 1
  labels:
    app.kubernetes.io/managed-by: source-watcher
    source.extensions.fluxcd.io/generator: 3c6a89ef-1099-43cd-a29e-5ca907fda4a5
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:app.kubernetes.io/managed-by: {}, f:source.extensions.fluxcd.io/generator: {}}}, f:spec: {f:sourceRef: {f:apiVersion: {}, f:kind: {}, f:name: {}, f:namespace: {}}}}, manager: source-watcher, operation: Apply, time: 2027-01-02T14:29:51Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {.: {}, f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}}}, manager: source-watcher, operation: Update, subresource: status, time: 2027-01-02T14:29:51Z}
  name: dashboards
  namespace: flux-system
  uid: cd7c1bc2-ec76-4bdf-a5a6-955d5137cdee
spec:
  sourceRef:
    apiVersion: source.extensions.fluxcd.io/v1beta1
    kind: ArtifactGenerator
    name: dashboards
    namespace: flux-system
status:
  artifact:
    digest: sha256:f21cfb2cb042642a7c1df8fff28b07d2141a036160bc3bd2e7dc66d692bb31ff
    lastUpdateTime: 2027-01-02T14:29:51Z
    path: externalartifact/flux-system/dashboards/f21cfb2cb042642a7c1df8fff28b07d2141a036160bc3bd2e7dc66d692bb31ff.tar.gz
    revision: latest@sha256:f21cfb2cb042642a7c1df8fff28b07d2141a036160bc3bd2e7dc66d692bb31ff
    size: 187
    url: http://fairlead.test/externalartifact/flux-system/dashboards/f21cfb2cb042642a7c1df8fff28b07d2141a036160bc3bd2e7dc66d692bb31ff.tar.gz
  conditions:
    - {lastTransitionTime: 2027-01-02T14:29:51Z, message: Artifact is ready, observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  annotations:
    reconcile.fluxcd.io/requestedAt: 2027-01-02T14:30:00.826Z-31e74fcb
  creationTimestamp: 2027-01-02T14:29:45Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:spec: {f:interval: {}, f:ref: {f:branch: {}}, f:secretRef: {f:name: {}}, f:url: {}}}, manager: lab, operation: Apply, time: 2027-01-02T14:29:45Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:interval: {}, f:ref: {f:branch: {}}, f:secretRef: {f:name: {}}, f:url: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T14:29:51Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-02T14:29:49Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {}}}, manager: image-automation-controller, operation: Update, time: 2027-01-02T14:29:52Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:reconcile.fluxcd.io/requestedAt: {}}}}, manager: lab, operation: Update, time: 2027-01-02T14:30:00Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:lastHandledReconcileAt: {}, f:observedGeneration: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-02T14:30:01Z}
  name: fleet
  namespace: flux-system
  uid: 96d08b0e-0654-4faf-888e-e086137a1aca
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
    digest: sha256:5c481f07f35b9ce01c0cb966d86f81e07295c406226821612390983a02dca760
    lastUpdateTime: 2027-01-02T14:30:01Z
    path: gitrepository/flux-system/fleet/5c481f07f35b9ce01c0cb966d86f81e07295c406226821612390983a02dca760.tar.gz
    revision: main@sha1:fd259ab998910b35d1f083e458c0a13a0d4f6171
    size: 3585
    url: http://fairlead.test/gitrepository/flux-system/fleet/5c481f07f35b9ce01c0cb966d86f81e07295c406226821612390983a02dca760.tar.gz
  conditions:
    - {lastTransitionTime: 2027-01-02T14:29:49Z, message: stored artifact for revision 'main@sha1:fd259ab998910b35d1f083e458c0a13a0d4f6171', observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T14:29:49Z, message: stored artifact for revision 'main@sha1:fd259ab998910b35d1f083e458c0a13a0d4f6171', observedGeneration: 1, reason: Succeeded, status: "True", type: ArtifactInStorage}
  lastHandledReconcileAt: 2027-01-02T14:30:00.826Z-31e74fcb
  observedGeneration: 1
---
apiVersion: fairlead.dev/v1
kind: Grant
metadata:
  creationTimestamp: 2027-01-02T14:29:50Z
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: fairlead.dev/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:resources: {}, f:to: {f:namespaces: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T14:29:50Z}
    - {apiVersion: fairlead.dev/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:observedGeneration: {}}}, manager: fairlead, operation: Update, subresource: status, time: 2027-01-02T14:29:50Z}
  name: teams
  namespace: flux-system
  uid: 32fd2945-215c-4584-9377-b9b2f877d54d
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
    - {lastTransitionTime: 2027-01-02T14:29:50Z, message: Shares 1 resource, observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
  observedGeneration: 1
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmChart
metadata:
  creationTimestamp: 2027-01-02T14:29:53Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    helm.toolkit.fluxcd.io/name: worker
    helm.toolkit.fluxcd.io/namespace: shop
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {}, f:interval: {}, f:reconcileStrategy: {}, f:sourceRef: {f:kind: {}, f:name: {}}, f:version: {}}}, manager: helm-controller, operation: Apply, time: 2027-01-02T14:29:53Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-02T14:29:53Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:observedChartName: {}, f:observedGeneration: {}, f:observedSourceArtifactRevision: {}, f:url: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-02T14:30:01Z}
  name: shop-worker
  namespace: flux-system
  uid: 67f3ff2f-e6d3-4bef-92a8-57ae0c8c4e6c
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
    lastUpdateTime: 2027-01-02T14:29:53Z
    path: helmchart/flux-system/shop-worker/987968763dcccb558aee388e1eb49b47d44f45496b9cde7101d2a64913af9a89.tar.gz
    revision: 1.0.0
    size: 638
    url: http://fairlead.test/helmchart/flux-system/shop-worker/987968763dcccb558aee388e1eb49b47d44f45496b9cde7101d2a64913af9a89.tar.gz
  conditions:
    - {lastTransitionTime: 2027-01-02T14:29:53Z, message: packaged 'worker' chart with version '1.0.0', observedGeneration: 1, reason: ChartPackageSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T14:29:53Z, message: packaged 'worker' chart with version '1.0.0', observedGeneration: 1, reason: ChartPackageSucceeded, status: "True", type: ArtifactInStorage}
  observedChartName: worker
  observedGeneration: 1
  observedSourceArtifactRevision: main@sha1:fd259ab998910b35d1f083e458c0a13a0d4f6171
  url: http://fairlead.test/helmchart/flux-system/shop-worker/latest.tar.gz
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmChart
metadata:
  creationTimestamp: 2027-01-02T14:29:53Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    helm.toolkit.fluxcd.io/name: cache
    helm.toolkit.fluxcd.io/namespace: shop
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:helm.toolkit.fluxcd.io/name: {}, f:helm.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {}, f:interval: {}, f:reconcileStrategy: {}, f:sourceRef: {f:kind: {}, f:name: {}}, f:version: {}}}, manager: helm-controller, operation: Apply, time: 2027-01-02T14:29:53Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-02T14:29:53Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:observedChartName: {}, f:observedGeneration: {}, f:observedSourceArtifactRevision: {}, f:url: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-02T14:29:54Z}
  name: shop-cache
  namespace: shop
  uid: 27f97e24-29a6-43a3-9510-ec208a5ced59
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
    lastUpdateTime: 2027-01-02T14:29:54Z
    path: helmchart/shop/shop-cache/4b17ecb7cf5bb7dda1aace95e94995e7987cae02f990448d421fa5661cd8d5f5.tar.gz
    revision: 1.0.0
    size: 630
    url: http://fairlead.test/helmchart/shop/shop-cache/4b17ecb7cf5bb7dda1aace95e94995e7987cae02f990448d421fa5661cd8d5f5.tar.gz
  conditions:
    - {lastTransitionTime: 2027-01-02T14:29:54Z, message: pulled 'cache' chart with version '1.0.0', observedGeneration: 1, reason: ChartPullSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T14:29:54Z, message: pulled 'cache' chart with version '1.0.0', observedGeneration: 1, reason: ChartPullSucceeded, status: "True", type: ArtifactInStorage}
  observedChartName: cache
  observedGeneration: 1
  observedSourceArtifactRevision: sha256:87026a98c13da24b6c0e4b90f3ec2244c876aa7b20914a9ad68477511029bfb2
  url: http://fairlead.test/helmchart/shop/shop-cache/latest.tar.gz
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  creationTimestamp: 2027-01-02T14:29:52Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 2
  labels:
    kustomize.toolkit.fluxcd.io/name: apps
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {f:spec: {f:chart: {}, f:sourceRef: {f:kind: {}, f:name: {}}, f:version: {}}}, f:driftDetection: {f:mode: {}}, f:interval: {}, f:values: {f:memory: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T14:30:01Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: helm-controller, operation: Update, time: 2027-01-02T14:29:53Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:helmChart: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAttemptedConfigDigest: {}, f:lastAttemptedGeneration: {}, f:lastAttemptedReleaseAction: {}, f:lastAttemptedReleaseActionDuration: {}, f:lastAttemptedRevision: {}, f:observedGeneration: {}, f:storageNamespace: {}}}, manager: helm-controller, operation: Update, subresource: status, time: 2027-01-02T14:30:04Z}
  name: cache
  namespace: shop
  uid: a9c00c3b-d6e0-461c-b402-cc124b7bb498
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
    - {lastTransitionTime: 2027-01-02T14:30:04Z, message: Helm upgrade succeeded for release shop/cache.v2 with chart cache@1.0.0, observedGeneration: 2, reason: UpgradeSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T14:29:57Z, message: Helm upgrade succeeded for release shop/cache.v2 with chart cache@1.0.0, observedGeneration: 2, reason: UpgradeSucceeded, status: "True", type: Released}
    - {lastTransitionTime: 2027-01-02T14:29:57Z, message: No drift detected against the cluster state, observedGeneration: 2, reason: NoDriftDetected, status: "False", type: Drifted}
  helmChart: shop/shop-cache
  history:
    - action: upgrade
      apiVersion: v2
      chartName: cache
      chartVersion: 1.0.0
      configDigest: sha256:c46816b08a5e23c5e3380441b80c56dbf7e5fb208f78a09607ee8b771eea5b0e
      digest: sha256:80b38f761ac5bc9b3e50d0c89c0925a750e57265299d566e237934834384662c
      firstDeployed: 2027-01-02T14:29:54Z
      lastDeployed: 2027-01-02T14:30:02Z
      name: cache
      namespace: shop
      status: deployed
      version: 2
    - action: install
      apiVersion: v2
      chartName: cache
      chartVersion: 1.0.0
      configDigest: sha256:2ed57246cc07335cf7728962afbc2bb1f3f26e9866058cec6af3136fa3bf9a14
      digest: sha256:e7dfa193714032cfdf40d6789917e605e82495d1b09db30fd43bef373bec8c44
      firstDeployed: 2027-01-02T14:29:54Z
      lastDeployed: 2027-01-02T14:29:54Z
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
  lastAttemptedReleaseActionDuration: 2.699s
  lastAttemptedRevision: 1.0.0
  observedGeneration: 2
  storageNamespace: shop
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  creationTimestamp: 2027-01-02T14:29:52Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: apps
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:chart: {f:spec: {f:chart: {}, f:sourceRef: {f:kind: {}, f:name: {}, f:namespace: {}}}}, f:dependsOn: {}, f:interval: {}, f:postRenderers: {}, f:valuesFrom: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T14:29:52Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: helm-controller, operation: Update, time: 2027-01-02T14:29:53Z}
    - {apiVersion: helm.toolkit.fluxcd.io/v2, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:helmChart: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAttemptedConfigDigest: {}, f:lastAttemptedGeneration: {}, f:lastAttemptedReleaseAction: {}, f:lastAttemptedReleaseActionDuration: {}, f:lastAttemptedRevision: {}, f:observedGeneration: {}, f:observedPostRenderersDigest: {}, f:storageNamespace: {}}}, manager: helm-controller, operation: Update, subresource: status, time: 2027-01-02T14:30:05Z}
  name: worker
  namespace: shop
  uid: a58e4c5d-b9fb-4dd2-823e-bac6053e9114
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
    - {lastTransitionTime: 2027-01-02T14:30:05Z, message: Helm install succeeded for release shop/worker.v1 with chart worker@1.0.0, observedGeneration: 1, reason: InstallSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T14:29:59Z, message: Helm install succeeded for release shop/worker.v1 with chart worker@1.0.0, observedGeneration: 1, reason: InstallSucceeded, status: "True", type: Released}
  helmChart: flux-system/shop-worker
  history:
    - action: install
      apiVersion: v2
      chartName: worker
      chartVersion: 1.0.0
      configDigest: sha256:580fa84cc26f8f32e2c5c40514b4249b05e686f548c423b81e838109976d4d27
      digest: sha256:cd8d61c02cc8f6432484338ad051ac97f0e32bf2f6f4c2cb8ccf6e0c0eeebcb0
      firstDeployed: 2027-01-02T14:29:57Z
      lastDeployed: 2027-01-02T14:29:57Z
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
  lastAttemptedReleaseActionDuration: 2.167s
  lastAttemptedRevision: 1.0.0
  observedGeneration: 1
  observedPostRenderersDigest: sha256:b04b0b803fb07d51b13cc6b09c661c6c880d4f6a2698e1726e92988c0fe39984
  storageNamespace: shop
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  creationTimestamp: 2027-01-02T14:29:53Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: apps
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:interval: {}, f:url: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T14:29:53Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-02T14:29:53Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:observedGeneration: {}, f:url: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-02T14:29:53Z}
  name: charts
  namespace: shop
  uid: b4b28084-e145-436b-91e0-783ed6bca5f6
spec:
  interval: 1h
  provider: generic
  url: https://charts.test
status:
  artifact:
    digest: sha256:e425f101987d11c15f95092dbbeb4325b01ee3bf41348dcf5c3ce37b994c5c15
    lastUpdateTime: 2027-01-02T14:29:53Z
    path: helmrepository/shop/charts/e425f101987d11c15f95092dbbeb4325b01ee3bf41348dcf5c3ce37b994c5c15.tar.gz
    revision: sha256:87026a98c13da24b6c0e4b90f3ec2244c876aa7b20914a9ad68477511029bfb2
    size: 176
    url: http://fairlead.test/helmrepository/shop/charts/e425f101987d11c15f95092dbbeb4325b01ee3bf41348dcf5c3ce37b994c5c15.tar.gz
  conditions:
    - {lastTransitionTime: 2027-01-02T14:29:53Z, message: stored artifact for revision 'sha256:87026a98c13da24b6c0e4b90f3ec2244c876aa7b20914a9ad68477511029bfb2', observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T14:29:53Z, message: stored artifact for revision 'sha256:87026a98c13da24b6c0e4b90f3ec2244c876aa7b20914a9ad68477511029bfb2', observedGeneration: 1, reason: Succeeded, status: "True", type: ArtifactInStorage}
  observedGeneration: 1
  url: http://fairlead.test/helmrepository/shop/charts/latest.tar.gz
---
apiVersion: image.toolkit.fluxcd.io/v1
kind: ImagePolicy
metadata:
  creationTimestamp: 2027-01-02T14:29:50Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: image.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:digestReflectionPolicy: {}, f:imageRepositoryRef: {f:name: {}}, f:policy: {f:semver: {f:range: {}}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T14:29:50Z}
    - {apiVersion: image.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: image-reflector-controller, operation: Update, time: 2027-01-02T14:29:50Z}
    - {apiVersion: image.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:latestRef: {.: {}, f:digest: {}, f:name: {}, f:tag: {}}, f:observedGeneration: {}}}, manager: image-reflector-controller, operation: Update, subresource: status, time: 2027-01-02T14:29:50Z}
  name: web
  namespace: flux-system
  uid: b2e1cb10-0042-43b7-86da-c56d9bc4feaf
spec:
  digestReflectionPolicy: IfNotPresent
  imageRepositoryRef:
    name: web
  policy:
    semver:
      range: 1.x
status:
  conditions:
    - {lastTransitionTime: 2027-01-02T14:29:50Z, message: Latest image tag for registry.test/web resolved to 1.1.0 with digest sha256:ca44fa0b2b711efe9113e0260757c6747abe216e871e74a8ade4056dcbb090bb, observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
  latestRef:
    digest: sha256:ca44fa0b2b711efe9113e0260757c6747abe216e871e74a8ade4056dcbb090bb
    name: registry.test/web
    tag: 1.1.0
  observedGeneration: 1
---
apiVersion: image.toolkit.fluxcd.io/v1
kind: ImageRepository
metadata:
  creationTimestamp: 2027-01-02T14:29:50Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: image.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:image: {}, f:interval: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T14:29:50Z}
    - {apiVersion: image.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: image-reflector-controller, operation: Update, time: 2027-01-02T14:29:50Z}
    - {apiVersion: image.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:canonicalImageName: {}, f:conditions: {}, f:lastScanResult: {.: {}, f:latestTags: {}, f:revision: {}, f:scanTime: {}, f:tagCount: {}}, f:observedExclusionList: {}, f:observedGeneration: {}}}, manager: image-reflector-controller, operation: Update, subresource: status, time: 2027-01-02T14:29:59Z}
  name: web
  namespace: flux-system
  uid: 5e8c962a-c9e9-4775-964b-544079c8b023
spec:
  exclusionList:
    - ^.*\.sig$
  image: registry.test/web
  interval: 1h
  provider: generic
status:
  canonicalImageName: registry.test/web
  conditions:
    - {lastTransitionTime: 2027-01-02T14:29:50Z, message: "successful scan: found 2 tags with checksum 86a953137b96e9be", observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
  lastScanResult:
    latestTags:
      - 1.1.0
      - 1.0.0
    revision: 86a953137b96e9be
    scanTime: 2027-01-02T14:29:59Z
    tagCount: 2
  observedExclusionList:
    - ^.*\.sig$
  observedGeneration: 1
---
apiVersion: image.toolkit.fluxcd.io/v1
kind: ImageUpdateAutomation
metadata:
  creationTimestamp: 2027-01-02T14:29:50Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: image.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:git: {f:commit: {f:author: {f:email: {}, f:name: {}}}}, f:interval: {}, f:sourceRef: {f:kind: {}, f:name: {}}, f:update: {f:path: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T14:29:50Z}
    - {apiVersion: image.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: image-automation-controller, operation: Update, time: 2027-01-02T14:29:50Z}
    - {apiVersion: image.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:lastAutomationRunTime: {}, f:lastPushCommit: {}, f:lastPushTime: {}, f:observedGeneration: {}, f:observedPolicies: {.: {}, f:web: {.: {}, f:digest: {}, f:name: {}, f:tag: {}}}, f:observedSourceRevision: {}}}, manager: image-automation-controller, operation: Update, subresource: status, time: 2027-01-02T14:30:02Z}
  name: fleet
  namespace: flux-system
  uid: 895b66dd-ebde-4dca-9fe2-71812e823b47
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
    - {lastTransitionTime: 2027-01-02T14:29:51Z, message: repository up-to-date, observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T14:29:51Z, message: no marker or annotation has a fault, observedGeneration: 1, reason: Succeeded, status: "True", type: MarkersResolved}
  lastAutomationRunTime: 2027-01-02T14:30:02Z
  lastPushCommit: f900d6bbce625c537e6a00bf7cad2f4c598b78b8
  lastPushTime: 2027-01-02T14:29:52Z
  observedGeneration: 1
  observedPolicies:
    web:
      digest: sha256:ca44fa0b2b711efe9113e0260757c6747abe216e871e74a8ade4056dcbb090bb
      name: registry.test/web
      tag: 1.1.0
  observedSourceRevision: main@sha1:fd259ab998910b35d1f083e458c0a13a0d4f6171
---
apiVersion: argocd-image-updater.argoproj.io/v1alpha1
kind: ImageUpdater
metadata:
  creationTimestamp: 2027-01-02T14:29:51Z
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: infra
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: argocd-image-updater.argoproj.io/v1alpha1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:applicationRefs: {'k:{"namePattern":"selected"}': {.: {}, f:images: {'k:{"alias":"web"}': {.: {}, f:alias: {}, f:imageName: {}}}, f:namePattern: {}}}, f:writeBackConfig: {f:method: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T14:29:51Z}
    - {apiVersion: argocd-image-updater.argoproj.io/v1alpha1, fieldsType: FieldsV1, fieldsV1: {f:status: {.: {}, f:applicationsMatched: {}, f:conditions: {.: {}, 'k:{"type":"Ready"}': {.: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:imagesManaged: {}, f:lastCheckedAt: {}, f:lastUpdatedAt: {}, f:observedGeneration: {}, f:recentUpdates: {}}}, manager: argocd-image-updater, operation: Update, subresource: status, time: 2027-01-02T14:29:52Z}
  name: web
  namespace: argocd
  uid: 63b66b1b-0cb3-416e-9d36-f3062ecd890c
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
    - {lastTransitionTime: 2027-01-02T14:29:52Z, message: Following 1 image in 1 Application, observedGeneration: 1, reason: ReconcileSucceeded, status: "True", type: Ready}
  imagesManaged: 1
  lastCheckedAt: 2027-01-02T14:29:52Z
  lastUpdatedAt: 2027-01-02T14:29:52Z
  observedGeneration: 1
  recentUpdates:
    - alias: web
      applicationsUpdated: 1
      image: registry.test/web
      newVersion: 1.1.0
      updatedAt: 2027-01-02T14:29:52Z
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  creationTimestamp: 2027-01-02T14:29:50Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:dependsOn: {}, f:force: {}, f:interval: {}, f:path: {}, f:postBuild: {f:substitute: {f:region: {}}, f:substituteFrom: {}}, f:prune: {}, f:sourceRef: {f:kind: {}, f:name: {}, f:namespace: {}}, f:wait: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T14:29:50Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: gotk-kustomize-controller, operation: Update, time: 2027-01-02T14:29:50Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAppliedRevision: {}, f:lastAttemptedRevision: {}, f:observedGeneration: {}}}, manager: gotk-kustomize-controller, operation: Update, subresource: status, time: 2027-01-02T14:30:05Z}
  name: apps
  namespace: flux-system
  uid: bc6a0b18-4487-4af3-ab39-cdb051a0ed6c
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
    - {lastTransitionTime: 2027-01-02T14:30:05Z, message: "Applied revision: main@sha1:fd259ab998910b35d1f083e458c0a13a0d4f6171", observedGeneration: 1, reason: ReconciliationSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T14:30:05Z, message: Health check passed in 3.257s, observedGeneration: 1, reason: Succeeded, status: "True", type: Healthy}
  history:
    - digest: sha256:e86920861686c6eda0fe204a47d099ae26eaaae13640facc83954d779da8d7fd
      firstReconciled: 2027-01-02T14:30:05Z
      lastReconciled: 2027-01-02T14:30:05Z
      lastReconciledDuration: 3.38s
      lastReconciledStatus: ReconciliationSucceeded
      metadata:
        revision: main@sha1:fd259ab998910b35d1f083e458c0a13a0d4f6171
      totalReconciliations: 1
    - digest: sha256:7b9f6c460ba2d7559c211c5975df6ed86c34417e74d48e3db46b349b31dc7e94
      firstReconciled: 2027-01-02T14:29:59Z
      lastReconciled: 2027-01-02T14:29:59Z
      lastReconciledDuration: 5.262s
      lastReconciledStatus: ReconciliationSucceeded
      metadata:
        revision: main@sha1:f900d6bbce625c537e6a00bf7cad2f4c598b78b8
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
  lastAppliedRevision: main@sha1:fd259ab998910b35d1f083e458c0a13a0d4f6171
  lastAttemptedRevision: main@sha1:fd259ab998910b35d1f083e458c0a13a0d4f6171
  observedGeneration: 1
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  creationTimestamp: 2027-01-02T14:29:50Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:interval: {}, f:prune: {}, f:sourceRef: {f:kind: {}, f:name: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T14:29:50Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: gotk-kustomize-controller, operation: Update, time: 2027-01-02T14:29:50Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAppliedRevision: {}, f:lastAttemptedRevision: {}, f:observedGeneration: {}}}, manager: gotk-kustomize-controller, operation: Update, subresource: status, time: 2027-01-02T14:29:51Z}
  name: dashboards
  namespace: flux-system
  uid: f9a297b7-7a72-47ec-a52a-70eff8db8db8
spec:
  force: false
  interval: 1h
  prune: true
  sourceRef:
    kind: ExternalArtifact
    name: dashboards
status:
  conditions:
    - {lastTransitionTime: 2027-01-02T14:29:51Z, message: "Applied revision: latest@sha256:f21cfb2cb042642a7c1df8fff28b07d2141a036160bc3bd2e7dc66d692bb31ff", observedGeneration: 1, reason: ReconciliationSucceeded, status: "True", type: Ready}
  history:
    - digest: sha256:0a6eadbfd997cf75c5a02289cb1e610f4f69e4bca3afdb5c44229430bee191ae
      firstReconciled: 2027-01-02T14:29:51Z
      lastReconciled: 2027-01-02T14:29:51Z
      lastReconciledDuration: 200ms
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
  creationTimestamp: 2027-01-02T14:29:45Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:spec: {f:interval: {}, f:path: {}, f:prune: {}, f:sourceRef: {f:kind: {}, f:name: {}}}}, manager: lab, operation: Apply, time: 2027-01-02T14:29:45Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:interval: {}, f:path: {}, f:prune: {}, f:sourceRef: {f:kind: {}, f:name: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T14:29:50Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: gotk-kustomize-controller, operation: Update, time: 2027-01-02T14:29:49Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAppliedRevision: {}, f:lastAttemptedRevision: {}, f:observedGeneration: {}}}, manager: gotk-kustomize-controller, operation: Update, subresource: status, time: 2027-01-02T14:30:01Z}
  name: fleet
  namespace: flux-system
  uid: efa25e95-ec3e-4983-9b28-ff8942d14862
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
    - {lastTransitionTime: 2027-01-02T14:29:51Z, message: "Applied revision: main@sha1:fd259ab998910b35d1f083e458c0a13a0d4f6171", observedGeneration: 1, reason: ReconciliationSucceeded, status: "True", type: Ready}
  history:
    - digest: sha256:ce8f978f018833a47109600f1b862775074694971f69d3479457490caac75082
      firstReconciled: 2027-01-02T14:29:51Z
      lastReconciled: 2027-01-02T14:30:01Z
      lastReconciledDuration: 15ms
      lastReconciledStatus: ReconciliationSucceeded
      metadata:
        revision: main@sha1:fd259ab998910b35d1f083e458c0a13a0d4f6171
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
  lastAppliedRevision: main@sha1:fd259ab998910b35d1f083e458c0a13a0d4f6171
  lastAttemptedRevision: main@sha1:fd259ab998910b35d1f083e458c0a13a0d4f6171
  observedGeneration: 1
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  creationTimestamp: 2027-01-02T14:29:50Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:interval: {}, f:path: {}, f:prune: {}, f:sourceRef: {f:kind: {}, f:name: {}, f:namespace: {}}, f:wait: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T14:29:50Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: gotk-kustomize-controller, operation: Update, time: 2027-01-02T14:29:50Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAppliedRevision: {}, f:lastAttemptedRevision: {}, f:observedGeneration: {}}}, manager: gotk-kustomize-controller, operation: Update, subresource: status, time: 2027-01-02T14:30:01Z}
  name: infra
  namespace: flux-system
  uid: 9191d34d-8fb7-44a3-a691-553b8d2814c1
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
    - {lastTransitionTime: 2027-01-02T14:29:52Z, message: "Applied revision: main@sha1:fd259ab998910b35d1f083e458c0a13a0d4f6171", observedGeneration: 1, reason: ReconciliationSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T14:29:52Z, message: Health check passed in 669ms, observedGeneration: 1, reason: Succeeded, status: "True", type: Healthy}
  history:
    - digest: sha256:19bacd60332704102a1784f9f30d24e5ad94384641eaa78dc2120b85abc1ed8a
      firstReconciled: 2027-01-02T14:29:52Z
      lastReconciled: 2027-01-02T14:30:01Z
      lastReconciledDuration: 94ms
      lastReconciledStatus: ReconciliationSucceeded
      metadata:
        revision: main@sha1:fd259ab998910b35d1f083e458c0a13a0d4f6171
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
  lastAppliedRevision: main@sha1:fd259ab998910b35d1f083e458c0a13a0d4f6171
  lastAttemptedRevision: main@sha1:fd259ab998910b35d1f083e458c0a13a0d4f6171
  observedGeneration: 1
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  creationTimestamp: 2027-01-02T14:29:50Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:commonMetadata: {f:labels: {f:team: {}}}, f:dependsOn: {}, f:interval: {}, f:prune: {}, f:sourceRef: {f:kind: {}, f:name: {}}, f:targetNamespace: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T14:29:50Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: gotk-kustomize-controller, operation: Update, time: 2027-01-02T14:29:50Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAppliedRevision: {}, f:lastAttemptedRevision: {}, f:observedGeneration: {}}}, manager: gotk-kustomize-controller, operation: Update, subresource: status, time: 2027-01-02T14:29:52Z}
  name: policies
  namespace: flux-system
  uid: b46b8657-30f8-4da2-875a-d82a2b66c759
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
    - {lastTransitionTime: 2027-01-02T14:29:52Z, message: "Applied revision: 1.0.0@sha256:300a5bb9defef0ac9672b332ba1179c1e5c0c6cb78dbbfc78c911f37169d0c62", observedGeneration: 1, reason: ReconciliationSucceeded, status: "True", type: Ready}
  history:
    - digest: sha256:cc59f27b08b18fb3389f04282ac8ded4a4796d862b8ac660704d9f3eb9e2ee23
      firstReconciled: 2027-01-02T14:29:52Z
      lastReconciled: 2027-01-02T14:29:52Z
      lastReconciledDuration: 207ms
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
  creationTimestamp: 2027-01-02T14:29:51Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: infra
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:fairlead.dev/create-namespace: {}}, f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:interval: {}, f:path: {}, f:prune: {}, f:serviceAccountName: {}, f:sourceRef: {f:kind: {}, f:name: {}, f:namespace: {}}, f:targetNamespace: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T14:29:51Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: gotk-kustomize-controller, operation: Update, time: 2027-01-02T14:29:51Z}
    - {apiVersion: kustomize.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:history: {}, f:inventory: {.: {}, f:entries: {}}, f:lastAppliedRevision: {}, f:lastAttemptedRevision: {}, f:observedGeneration: {}}}, manager: gotk-kustomize-controller, operation: Update, subresource: status, time: 2027-01-02T14:30:01Z}
  name: preview
  namespace: team-a
  uid: a4692519-73dc-4383-8b7b-44688084fa90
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
    - {lastTransitionTime: 2027-01-02T14:29:52Z, message: "Applied revision: main@sha1:fd259ab998910b35d1f083e458c0a13a0d4f6171", observedGeneration: 1, reason: ReconciliationSucceeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T14:29:51Z, message: team-a--preview, observedGeneration: 1, reason: CreateNamespace, status: "True", type: NamespacesRequested}
  history:
    - digest: sha256:92ad096d0a8f6ae28a1d9d191765e1a6f9c86f2ee9194f6855931eb44ebfe357
      firstReconciled: 2027-01-02T14:29:52Z
      lastReconciled: 2027-01-02T14:30:01Z
      lastReconciledDuration: 14ms
      lastReconciledStatus: ReconciliationSucceeded
      metadata:
        revision: main@sha1:fd259ab998910b35d1f083e458c0a13a0d4f6171
      totalReconciliations: 3
  inventory:
    entries:
      - {id: team-a--preview_notes__ConfigMap, v: v1}
      - {id: team-a--preview_data__PersistentVolumeClaim, v: v1}
  lastAppliedRevision: main@sha1:fd259ab998910b35d1f083e458c0a13a0d4f6171
  lastAttemptedRevision: main@sha1:fd259ab998910b35d1f083e458c0a13a0d4f6171
  observedGeneration: 1
---
apiVersion: fairlead.dev/v1
kind: NamespaceGrant
metadata:
  creationTimestamp: 2027-01-02T14:29:50Z
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: fairlead.dev/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:clusterRole: {}, f:limit: {}, f:names: {}, f:to: {f:namespaces: {}}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T14:29:50Z}
    - {apiVersion: fairlead.dev/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:namespaces: {}, f:observedGeneration: {}}}, manager: fairlead, operation: Update, subresource: status, time: 2027-01-02T14:29:52Z}
  name: teams
  uid: e949ba17-0be4-4962-90b4-cd24bd02a18f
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
    - {lastTransitionTime: 2027-01-02T14:29:50Z, message: Holds 1 namespace, observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
  namespaces:
    - name: team-a--preview
      requester: team-a
      serviceAccount: team-a/deployer
      uid: f6fab60e-0958-47f4-b80c-3fd0a27c1ac7
  observedGeneration: 1
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata:
  creationTimestamp: 2027-01-02T14:29:51Z
  finalizers:
    - finalizers.fluxcd.io
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:interval: {}, f:ref: {f:semver: {}}, f:url: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T14:29:51Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {.: {}, v:"finalizers.fluxcd.io": {}}}}, manager: source-controller, operation: Update, time: 2027-01-02T14:29:51Z}
    - {apiVersion: source.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:artifact: {.: {}, f:digest: {}, f:lastUpdateTime: {}, f:path: {}, f:revision: {}, f:size: {}, f:url: {}}, f:conditions: {}, f:observedGeneration: {}, f:url: {}}}, manager: source-controller, operation: Update, subresource: status, time: 2027-01-02T14:29:51Z}
  name: policies
  namespace: flux-system
  uid: 68ba949c-7495-4b11-a78e-5b995c3801ec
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
    lastUpdateTime: 2027-01-02T14:29:51Z
    path: ocirepository/flux-system/policies/0a2bb2b992b7a23f5cc4964502d702bd1f79591c4f77eaa6ea9426090edca800.tar.gz
    revision: 1.0.0@sha256:300a5bb9defef0ac9672b332ba1179c1e5c0c6cb78dbbfc78c911f37169d0c62
    size: 213
    url: http://fairlead.test/ocirepository/flux-system/policies/0a2bb2b992b7a23f5cc4964502d702bd1f79591c4f77eaa6ea9426090edca800.tar.gz
  conditions:
    - {lastTransitionTime: 2027-01-02T14:29:51Z, message: stored artifact for revision '1.0.0@sha256:300a5bb9defef0ac9672b332ba1179c1e5c0c6cb78dbbfc78c911f37169d0c62', observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
    - {lastTransitionTime: 2027-01-02T14:29:51Z, message: stored artifact for revision '1.0.0@sha256:300a5bb9defef0ac9672b332ba1179c1e5c0c6cb78dbbfc78c911f37169d0c62', observedGeneration: 1, reason: Succeeded, status: "True", type: ArtifactInStorage}
  observedGeneration: 1
  url: http://fairlead.test/ocirepository/flux-system/policies/latest.tar.gz
---
apiVersion: notification.toolkit.fluxcd.io/v1beta3
kind: Provider
metadata:
  creationTimestamp: 2027-01-02T14:29:50Z
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: notification.toolkit.fluxcd.io/v1beta3, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:address: {}, f:type: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T14:29:50Z}
  name: chat
  namespace: flux-system
  uid: 6aca742b-89a1-4e90-b65d-8673ddd660f1
spec:
  address: https://chat.test
  type: generic
---
apiVersion: notification.toolkit.fluxcd.io/v1
kind: Receiver
metadata:
  creationTimestamp: 2027-01-02T14:29:50Z
  generation: 1
  labels:
    kustomize.toolkit.fluxcd.io/name: fleet
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  managedFields:
    - {apiVersion: notification.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:kustomize.toolkit.fluxcd.io/name: {}, f:kustomize.toolkit.fluxcd.io/namespace: {}}}, f:spec: {f:resources: {}, f:secretRef: {f:name: {}}, f:type: {}}}, manager: kustomize-controller, operation: Apply, time: 2027-01-02T14:29:50Z}
    - {apiVersion: notification.toolkit.fluxcd.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:conditions: {}, f:observedGeneration: {}, f:webhookPath: {}}}, manager: notification-controller, operation: Update, subresource: status, time: 2027-01-02T14:29:51Z}
  name: git
  namespace: flux-system
  uid: f9f53b44-faf2-4d8e-a3fe-805e5f94ac56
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
    - {lastTransitionTime: 2027-01-02T14:29:51Z, message: "Receiver initialized for path: /hook/3b97eef9783a4636a29bd9dabc227afd9811f0bfa88db102ce6a230fcec9acaa", observedGeneration: 1, reason: Succeeded, status: "True", type: Ready}
  observedGeneration: 1
  webhookPath: /hook/3b97eef9783a4636a29bd9dabc227afd9811f0bfa88db102ce6a230fcec9acaa
