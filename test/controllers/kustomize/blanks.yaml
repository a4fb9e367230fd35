# Built-in kinds as charts and generators write them. NS stands for the test's namespace.
apiVersion: v1
kind: Namespace
metadata: { name: NS-more, labels: {}, annotations: null, creationTimestamp: null }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: blanks, namespace: NS, finalizers: [], generateName: "" }
data: { empty: "", unset: null }
binaryData: {}
immutable: false
---
apiVersion: v1
kind: Secret
metadata: { name: blanks, namespace: NS }
type: ""
data: { empty: "" }
stringData: { word: open }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: blanks, namespace: NS }
automountServiceAccountToken: false
secrets: []
imagePullSecrets: null
---
apiVersion: v1
kind: Service
metadata: { name: blanks, namespace: NS }
spec:
  type: ClusterIP
  clusterIP: ""
  externalIPs: []
  sessionAffinity: ""
  publishNotReadyAddresses: false
  selector: {}
  ports: [{ name: a, port: 80, nodePort: null }, { name: b, port: 53, protocol: UDP, targetPort: dns }]
status: { loadBalancer: {} }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: blanks, namespace: NS }
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: ""
  volumeName: ""
  selector: null
  resources: { requests: { storage: 1024Mi }, limits: {} }
---
apiVersion: v1
kind: PersistentVolume
metadata: { name: NS-blanks }
spec:
  accessModes: [ReadWriteOnce]
  capacity: { storage: 1Gi }
  storageClassName: ""
  claimRef: null
  mountOptions: []
  hostPath: { path: /data, type: "" }
---
apiVersion: v1
kind: Pod
metadata: { name: blanks, namespace: NS }
spec:
  automountServiceAccountToken: false
  hostNetwork: false
  terminationGracePeriodSeconds: 0
  containers:
    [{ name: app, image: "app:1", args: [], workingDir: "", ports: [{ containerPort: 80, hostPort: 0 }] }]
---
apiVersion: v1
kind: LimitRange
metadata: { name: blanks, namespace: NS }
spec: { limits: [{ type: PersistentVolumeClaim, max: { storage: 1Ti }, min: {} }] }
---
apiVersion: v1
kind: ResourceQuota
metadata: { name: blanks, namespace: NS-more }
spec: { hard: { pods: 0, cpu: 0.5 }, scopes: [] }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: blanks, namespace: NS }
spec:
  replicas: 0
  paused: false
  minReadySeconds: 0
  revisionHistoryLimit: 0
  selector: { matchLabels: { app: a }, matchExpressions: [] }
  template:
    metadata: { labels: { app: a }, annotations: {}, creationTimestamp: null }
    spec:
      serviceAccountName: ""
      nodeSelector: {}
      affinity: {}
      tolerations: []
      securityContext: { runAsUser: 0, fsGroup: null }
      initContainers: [{ name: first, image: "app:1", ports: [{ containerPort: 81 }] }]
      containers:
        - name: app
          image: "app:1"
          imagePullPolicy: ""
          env:
            - { name: EMPTY, value: "" }
            - { name: UNSET, value: null }
            - { name: CPU, valueFrom: { resourceFieldRef: { resource: limits.cpu } } }
          ports: [{ containerPort: 80, protocol: "" }]
          resources: { limits: { cpu: 1, memory: 0.5Gi }, requests: null }
          securityContext: { privileged: false, capabilities: { add: [] } }
          livenessProbe: { grpc: { port: 80 }, initialDelaySeconds: 0 }
          readinessProbe: { httpGet: { port: 80, path: "" } }
          volumeMounts: [{ name: scratch, mountPath: /tmp, readOnly: false, subPath: "" }]
      volumes: [{ name: scratch, emptyDir: {} }, { name: none, projected: {} }]
status: {}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: blanks, namespace: NS }
spec:
  replicas: 0
  podManagementPolicy: ""
  selector: { matchLabels: { app: b } }
  template: { metadata: { labels: { app: b } }, spec: { containers: [{ name: app, image: "app:1" }] } }
  volumeClaimTemplates:
    - metadata: { name: data, annotations: {} }
      spec:
        { accessModes: [ReadWriteOnce], storageClassName: null, resources: { requests: { storage: 1Gi } } }
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: blanks, namespace: NS }
spec:
  updateStrategy: { type: "", rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } }
  selector: { matchLabels: { app: c } }
  template:
    {
      metadata: { labels: { app: c } },
      spec: { hostPID: false, containers: [{ name: app, image: "app:1" }] },
    }
---
apiVersion: batch/v1
kind: Job
metadata: { name: blanks, namespace: NS }
spec:
  backoffLimit: 0
  suspend: true
  selector: null
  template: { spec: { restartPolicy: Never, containers: [{ name: app, image: "app:1", command: null }] } }
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: blanks, namespace: NS }
spec:
  schedule: "@daily"
  suspend: false
  concurrencyPolicy: ""
  failedJobsHistoryLimit: 0
  jobTemplate:
    spec:
      {
        template:
          {
            spec:
              {
                restartPolicy: Never,
                containers: [{ name: app, image: "app:1", ports: [{ containerPort: 1 }] }],
              },
          },
      }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: blanks, namespace: NS }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: blanks }
  minReplicas: null
  maxReplicas: 3
  metrics: []
  behavior: { scaleDown: { stabilizationWindowSeconds: 0 } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: blanks, namespace: NS }
spec: { maxUnavailable: 0, minAvailable: null, selector: {} }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: blanks, namespace: NS }
spec: { podSelector: null, ingress: [{}], egress: [], policyTypes: [] }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: blanks, namespace: NS }
spec:
  ingressClassName: null
  tls: []
  rules:
    [
      {
        host: "",
        http:
          {
            paths:
              [
                {
                  path: /,
                  pathType: Prefix,
                  backend: { service: { name: a, port: { name: "", number: 80 } } },
                },
              ],
          },
      },
    ]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: { name: blanks, namespace: NS }
addressType: IPv4
endpoints: []
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: { name: blanks, namespace: NS }
spec: { holderIdentity: "", renewTime: null }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: blanks, namespace: NS }
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: blanks, namespace: NS }
roleRef: { kind: Role, name: blanks }
subjects: [{ kind: ServiceAccount, name: blanks, namespace: NS, apiGroup: "" }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: NS-blanks }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view }
subjects: []
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: { name: NS-blanks }
value: 0
globalDefault: false
description: ""
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: { name: NS-blanks }
provisioner: example.com/none
allowVolumeExpansion: false
parameters: {}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: { name: NS-blanks }
webhooks:
  - name: never.example.com
    clientConfig: { url: "https://127.0.0.1:1", caBundle: "" }
    rules: []
    sideEffects: None
    admissionReviewVersions: [v1]
---
apiVersion: notification.toolkit.fluxcd.io/v1beta3
kind: Provider
metadata: { name: blanks, namespace: NS }
spec: { type: generic, address: "http://127.0.0.1:1", channel: "", suspend: true }
status: { conditions: [] }
---
apiVersion: v1
kind: List
items:
  - { apiVersion: v1, kind: ConfigMap, metadata: { name: listed, namespace: NS }, data: {} }
