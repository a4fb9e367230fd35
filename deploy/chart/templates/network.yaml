{{- $labels := include "fairlead.labels" . }}
{{- $readers := .Values.metricsNamespaces | default .Values.adminNamespaces }}
{{- $toAll := ternary (not .Values.multiTenant) (has "*" $readers) (empty $readers) }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ toJson .Values.name }}
  namespace: {{ toJson .Release.Namespace }}
  labels: {{ $labels }}
spec:
  podSelector:
    matchLabels: {{ $labels }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: 9440
        {{- if $toAll }}
        - port: 8080
        {{- end }}
        - port: 9292
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: fairlead
      ports:
        - port: 9090
    {{- if and $readers (not $toAll) }}
    - from:
        - namespaceSelector:
            matchExpressions:
              - key: kubernetes.io/metadata.name
                operator: In
                values: {{ toJson $readers }}
      ports:
        - port: 8080
    {{- end }}
{{- range list (dict "controller" "source" "suffix" "" "port" "storage") (dict "controller" "notification" "suffix" "-webhooks" "port" "receiver") }}
{{- if or (empty $.Values.controllers) (has .controller $.Values.controllers) }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ print $.Values.name .suffix | toJson }}
  namespace: {{ toJson $.Release.Namespace }}
  labels: {{ $labels }}
spec:
  selector: {{ $labels }}
  ports:
    - name: http
      port: 80
      targetPort: {{ .port }}
{{- end }}
{{- end }}
