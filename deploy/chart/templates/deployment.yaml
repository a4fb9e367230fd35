{{- $labels := include "fairlead.labels" . }}
{{- $files := include "fairlead.files" . | fromJson }}
{{- $webhooks := has "--enable-webhook" .Values.args }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ toJson .Values.name }}
  namespace: {{ toJson .Release.Namespace }}
  labels: {{ $labels }}
  {{- if or .Values.metricsNamespaces .Values.env .Values.envFromSecret .Values.serviceAccountAnnotations }}
  annotations:
    {{- with .Values.metricsNamespaces }}
    fairlead.dev/metrics-namespaces: {{ join "," . | toJson }}
    {{- end }}
    {{- with .Values.env }}
    fairlead.dev/env: {{ keys . | sortAlpha | join "," | toJson }}
    {{- end }}
    {{- with .Values.envFromSecret }}
    fairlead.dev/env-from-secret: {{ keys . | sortAlpha | join "," | toJson }}
    {{- end }}
    {{- with .Values.serviceAccountAnnotations }}
    fairlead.dev/service-account-annotations: {{ toRawJson . | toJson }}
    {{- end }}
  {{- end }}
spec:
  replicas: {{ int .Values.replicas }}
  strategy:
    type: RollingUpdate
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels: {{ $labels }}
  template:
    metadata:
      {{- if get .Values.serviceAccountAnnotations "azure.workload.identity/client-id" }}
      labels: {{ set (fromJson $labels) "azure.workload.identity/use" "true" | toJson }}
      {{- else }}
      labels: {{ $labels }}
      {{- end }}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
        {{- range $key, $value := $files.annotations }}
        {{ $key }}: {{ toJson $value }}
        {{- end }}
    spec:
      serviceAccountName: {{ toJson .Values.name }}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ toJson . }}
        {{- end }}
      {{- end }}
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - labelSelector:
            matchLabels: {{ $labels }}
          topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
      terminationGracePeriodSeconds: {{ .Values.gracefulShutdownSeconds | default 25 | add 15 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: fairlead
          image: {{ toJson .Values.image }}
          args:
            - run
            - --enable-leader-election
            - --advertise-host=$(POD_IP)
            - --storage-path=/data
            - {{ printf "--storage-adv-addr=%s.%s.svc" .Values.name .Release.Namespace | toJson }}
            {{- range $files.args }}
            - {{ toJson . }}
            {{- end }}
            {{- if .Values.multiTenant }}
            - --multi-tenant
            {{- end }}
            {{- if .Values.noCrossNamespaceRefs }}
            - --no-cross-namespace-refs
            {{- end }}
            {{- if .Values.noRemoteBases }}
            - --no-remote-bases
            {{- end }}
            {{- with .Values.defaultServiceAccount }}
            - {{ print "--default-service-account=" . | toJson }}
            {{- end }}
            {{- with .Values.adminNamespaces }}
            - {{ join "," . | print "--admin-namespaces=" | toJson }}
            {{- end }}
            - {{ include "fairlead.watched" . | print "--watch-namespaces=" | toJson }}
            {{- with .Values.controllers }}
            - {{ join "," . | print "--controllers=" | toJson }}
            {{- end }}
            {{- with .Values.gracefulShutdownSeconds }}
            - --graceful-shutdown-timeout={{ int . }}s
            {{- end }}
            {{- range .Values.args }}
            - {{ toJson . }}
            {{- end }}
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: { fieldPath: status.podIP }
            {{- range $name, $value := .Values.env }}
            - { name: {{ toJson $name }}, value: {{ toJson $value }} }
            {{- end }}
            {{- range $name, $ref := .Values.envFromSecret }}
            - name: {{ toJson $name }}
              valueFrom:
                secretKeyRef: {{ dict "name" (splitList "#" $ref | first) "key" (splitList "#" $ref | last) | toJson }}
            {{- end }}
            {{- range ternary (list "docker" "ghcr" "quay" "harbor" "acr" "aliyun-acr" "cloudevents") list $webhooks }}
            {{- $name := print (upper . | replace "-" "_") "_WEBHOOK_SECRET" }}
            {{- if not (or (hasKey $.Values.env $name) (hasKey $.Values.envFromSecret $name)) }}
            - name: {{ $name }}
              valueFrom:
                secretKeyRef: { name: argocd-image-updater-secret, key: webhook.{{ . }}-secret, optional: true }
            {{- end }}
            {{- end }}
          ports:
            - { name: health, containerPort: 9440 }
            - { name: metrics, containerPort: 8080 }
            - { name: storage, containerPort: 9090 }
            - { name: receiver, containerPort: 9292 }
            - { name: events, containerPort: 9293 }
            {{- if $webhooks }}
            - { name: webhook, containerPort: 8082 }
            {{- end }}
          livenessProbe:
            httpGet: { path: /healthz, port: health }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: health }
            timeoutSeconds: 5
            periodSeconds: 5
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
            {{- if $files.sources }}
            - { name: fairlead-files, mountPath: /etc/fairlead-files, readOnly: true }
            {{- end }}
            {{- if $webhooks }}
            - { name: webhook-tls, mountPath: /app/config/tls, readOnly: true }
            {{- end }}
      volumes:
        - { name: data, emptyDir: {} }
        - { name: tmp, emptyDir: { medium: Memory } }
        {{- with $files.sources }}
        - { name: fairlead-files, projected: { sources: {{ toJson . }} } }
        {{- end }}
        {{- if $webhooks }}
        - { name: webhook-tls, secret: { secretName: argocd-image-updater-tls, optional: true } }
        {{- end }}
{{- if gt (int .Values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ toJson .Values.name }}
  namespace: {{ toJson .Release.Namespace }}
  labels: {{ $labels }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{ $labels }}
{{- end }}
