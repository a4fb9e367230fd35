{{- $watched := include "fairlead.watched" . | splitList "," }}
{{- $account := dict "name" .Values.name "namespace" .Release.Namespace "labels" (include "fairlead.labels" .) "annotations" .Values.serviceAccountAnnotations }}
{{- $onlyArgo := and (has "argocd" .Values.controllers) (empty (without .Values.controllers "argocd" "notification")) }}
{{- $adminOf := ternary list $watched $onlyArgo }}
{{- include "fairlead.applyingAccount" (dict "account" $account "namespaces" $adminOf) }}
{{- range append $adminOf .Release.Namespace | uniq }}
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
  {{- if has . $adminOf }}
  {{- include "fairlead.rules" (dict "suffix" "/status" "verbs" (list "get" "patch")) }}
  {{- include "fairlead.applicationRules" $ }}
  {{- else }}
  - apiGroups: [""]
    resources: [serviceaccounts/token]
    resourceNames: [{{ toJson $.Values.name }}]
    verbs: [create]
  {{- if not (has . $watched) }}
  {{- include "fairlead.sopsRule" (dict "top" $ "flag" "--sops-age-secret=" "resource" "secrets") }}
  {{- include "fairlead.sopsRule" (dict "top" $ "flag" "--sops-vault-configmap=" "resource" "configmaps") }}
  {{- end }}
  {{- end }}
{{- include "fairlead.binding" $controller }}
{{- end }}
{{- include "fairlead.argoRbac" (dict "top" . "account" $account "watched" $watched "onlyArgo" $onlyArgo) }}
