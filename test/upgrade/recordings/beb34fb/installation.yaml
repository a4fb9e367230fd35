# What this release printed for the following command, without the CRDs:
# fairlead install --export --image registry.test/fairlead:0.1.0 --no-cross-namespace-refs --admin-namespaces flux-system --replicas 2 -- --concurrent 4
---
apiVersion: v1
kind: Namespace
metadata:
  name: fairlead-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: fairlead
  namespace: fairlead-system
  labels:
    app.kubernetes.io/name: fairlead
    app.kubernetes.io/instance: fairlead
    fairlead.dev/namespace: fairlead-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fairlead:fairlead-system:apply
  labels:
    app.kubernetes.io/name: fairlead
    app.kubernetes.io/instance: fairlead
    fairlead.dev/namespace: fairlead-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cluster-admin
subjects:
  - kind: ServiceAccount
    name: fairlead
    namespace: fairlead-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fairlead:fairlead-system:view
  labels:
    app.kubernetes.io/name: fairlead
    app.kubernetes.io/instance: fairlead
    fairlead.dev/namespace: fairlead-system
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups:
      - source.toolkit.fluxcd.io
    resources:
      - gitrepositories
      - ocirepositories
      - helmrepositories
      - helmcharts
      - buckets
      - externalartifacts
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - source.extensions.fluxcd.io
    resources:
      - artifactgenerators
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - kustomize.toolkit.fluxcd.io
    resources:
      - kustomizations
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - helm.toolkit.fluxcd.io
    resources:
      - helmreleases
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - image.toolkit.fluxcd.io
    resources:
      - imagerepositories
      - imagepolicies
      - imageupdateautomations
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - notification.toolkit.fluxcd.io
    resources:
      - receivers
      - alerts
      - providers
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - argocd-image-updater.argoproj.io
    resources:
      - imageupdaters
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - fairlead.dev
    resources:
      - grants
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fairlead:fairlead-system:edit
  labels:
    app.kubernetes.io/name: fairlead
    app.kubernetes.io/instance: fairlead
    fairlead.dev/namespace: fairlead-system
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups:
      - source.toolkit.fluxcd.io
    resources:
      - gitrepositories
      - ocirepositories
      - helmrepositories
      - helmcharts
      - buckets
      - externalartifacts
    verbs:
      - create
      - update
      - patch
      - delete
      - deletecollection
  - apiGroups:
      - source.extensions.fluxcd.io
    resources:
      - artifactgenerators
    verbs:
      - create
      - update
      - patch
      - delete
      - deletecollection
  - apiGroups:
      - kustomize.toolkit.fluxcd.io
    resources:
      - kustomizations
    verbs:
      - create
      - update
      - patch
      - delete
      - deletecollection
  - apiGroups:
      - helm.toolkit.fluxcd.io
    resources:
      - helmreleases
    verbs:
      - create
      - update
      - patch
      - delete
      - deletecollection
  - apiGroups:
      - image.toolkit.fluxcd.io
    resources:
      - imagerepositories
      - imagepolicies
      - imageupdateautomations
    verbs:
      - create
      - update
      - patch
      - delete
      - deletecollection
  - apiGroups:
      - notification.toolkit.fluxcd.io
    resources:
      - receivers
      - alerts
      - providers
    verbs:
      - create
      - update
      - patch
      - delete
      - deletecollection
  - apiGroups:
      - argocd-image-updater.argoproj.io
    resources:
      - imageupdaters
    verbs:
      - create
      - update
      - patch
      - delete
      - deletecollection
  - apiGroups:
      - fairlead.dev
    resources:
      - grants
    verbs:
      - create
      - update
      - patch
      - delete
      - deletecollection
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: fairlead
  namespace: fairlead-system
  labels:
    app.kubernetes.io/name: fairlead
    app.kubernetes.io/instance: fairlead
    fairlead.dev/namespace: fairlead-system
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: fairlead
      app.kubernetes.io/instance: fairlead
      fairlead.dev/namespace: fairlead-system
  policyTypes:
    - Ingress
  ingress:
    - ports:
        - port: 9440
        - port: 8080
        - port: 9292
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: fairlead
      ports:
        - port: 9090
---
apiVersion: v1
kind: Service
metadata:
  name: fairlead
  namespace: fairlead-system
  labels:
    app.kubernetes.io/name: fairlead
    app.kubernetes.io/instance: fairlead
    fairlead.dev/namespace: fairlead-system
spec:
  selector:
    app.kubernetes.io/name: fairlead
    app.kubernetes.io/instance: fairlead
    fairlead.dev/namespace: fairlead-system
  ports:
    - name: http
      port: 80
      targetPort: storage
---
apiVersion: v1
kind: Service
metadata:
  name: fairlead-webhooks
  namespace: fairlead-system
  labels:
    app.kubernetes.io/name: fairlead
    app.kubernetes.io/instance: fairlead
    fairlead.dev/namespace: fairlead-system
spec:
  selector:
    app.kubernetes.io/name: fairlead
    app.kubernetes.io/instance: fairlead
    fairlead.dev/namespace: fairlead-system
  ports:
    - name: http
      port: 80
      targetPort: receiver
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: fairlead
  namespace: fairlead-system
  labels:
    app.kubernetes.io/name: fairlead
    app.kubernetes.io/instance: fairlead
    fairlead.dev/namespace: fairlead-system
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: fairlead
      app.kubernetes.io/instance: fairlead
      fairlead.dev/namespace: fairlead-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fairlead
  namespace: fairlead-system
  labels:
    app.kubernetes.io/name: fairlead
    app.kubernetes.io/instance: fairlead
    fairlead.dev/namespace: fairlead-system
spec:
  replicas: 2
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: fairlead
      app.kubernetes.io/instance: fairlead
      fairlead.dev/namespace: fairlead-system
  template:
    metadata:
      labels:
        app.kubernetes.io/name: fairlead
        app.kubernetes.io/instance: fairlead
        fairlead.dev/namespace: fairlead-system
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      serviceAccountName: fairlead
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - labelSelector:
            matchLabels:
              app.kubernetes.io/name: fairlead
              app.kubernetes.io/instance: fairlead
              fairlead.dev/namespace: fairlead-system
          topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: fairlead
          image: registry.test/fairlead:0.1.0
          args:
            - run
            - --enable-leader-election
            - --advertise-host=$(POD_IP)
            - --storage-path=/data
            - --storage-adv-addr=fairlead.fairlead-system.svc
            - --no-cross-namespace-refs
            - --admin-namespaces=flux-system
            - --concurrent
            - "4"
          env:
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
          ports:
            - name: health
              containerPort: 9440
            - name: metrics
              containerPort: 8080
            - name: storage
              containerPort: 9090
            - name: receiver
              containerPort: 9292
          livenessProbe:
            httpGet:
              path: /healthz
              port: health
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: health
            timeoutSeconds: 5
            periodSeconds: 5
          resources:
            requests:
              cpu: 100m
              memory: 256Mi
            limits:
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop:
                - ALL
          volumeMounts:
            - name: data
              mountPath: /data
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
