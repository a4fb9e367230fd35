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
        {{- if has "--enable-webhook" .Values.args }}
        - port: 8082
        {{- end }}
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
{{- $runs := .Values.controllers | default (list "source" "notification") }}
{{- range list
  (dict "wanted" (has "source" $runs) "suffix" "" "port" 80 "target" "storage")
  (dict "wanted" (has "notification" $runs) "suffix" "-webhooks" "port" 80 "target" "receiver")
  (dict "wanted" (has "--enable-webhook" .Values.args) "suffix" "-registry" "port" 8080 "target" "webhook")
}}
{{- if .wanted }}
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
      port: {{ .port }}
      targetPort: {{ .target }}
{{- end }}
{{- end }}
