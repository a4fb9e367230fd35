{{- $watched := include "fairlead.watched" . | splitList "," }}
{{- $account := dict "name" .Values.name "namespace" .Release.Namespace "labels" (include "fairlead.labels" .) "annotations" .Values.serviceAccountAnnotations }}
{{- include "fairlead.applyingAccount" (dict "account" $account "namespaces" $watched) }}
{{- range append $watched .Release.Namespace | uniq }}
{{- $controller := dict "account" $account "namespace" . "purpose" "controller" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{- include "fairlead.rbacMetadata" $controller }}
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, patch]
  {{- if has . $watched }}
  {{- include "fairlead.rules" (dict "suffix" "/status" "verbs" (list "get" "patch")) }}
  - apiGroups: [argoproj.io]
    resources: [applications]
    verbs: [get, list, watch, patch]
  - apiGroups: [fairlead.dev]
    resources: [applicationreports]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [fairlead.dev]
    resources: [applicationreports/status]
    verbs: [patch]
  {{- else }}
  - apiGroups: [""]
    resources: [serviceaccounts/token]
    resourceNames: [{{ toJson $.Values.name }}]
    verbs: [create]
  {{- include "fairlead.sopsRule" (dict "top" $ "flag" "--sops-age-secret=" "resource" "secrets") }}
  {{- include "fairlead.sopsRule" (dict "top" $ "flag" "--sops-vault-configmap=" "resource" "configmaps") }}
  {{- end }}
{{- include "fairlead.binding" $controller }}
{{- end }}
