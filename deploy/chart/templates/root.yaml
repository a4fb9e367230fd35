{{- if .Values.url }}
{{- if regexMatch "^[a-z]+://[^/]*:[^/]+@" .Values.url }}
{{- fail "url holds a password. Put it in a Secret, and name that in secretRef" }}
{{- end }}
{{- if and .Values.controllers (not (and (has "source" .Values.controllers) (has "kustomize" .Values.controllers))) }}
{{- fail "this instance would not handle the objects that url creates. Add source and kustomize to controllers" }}
{{- end }}
{{- range .Values.args }}
{{- if hasPrefix "--watch-label-selector=" . }}
{{- fail "the objects that url creates have no labels. Remove --watch-label-selector from args, or create them yourself" }}
{{- end }}
{{- end }}
{{- $watched := include "fairlead.watched" . | splitList "," }}
{{- $account := dict "name" "fairlead-root" "namespace" (first $watched) }}
{{- include "fairlead.applyingAccount" (dict "account" $account "namespaces" $watched) }}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: flux-system
  namespace: {{ toJson $account.namespace }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  interval: 1m
  url: {{ toJson .Values.url }}
  ref:
    branch: {{ .Values.branch | default "main" | toJson }}
  {{- with .Values.secretRef }}
  secretRef:
    name: {{ toJson . }}
  {{- end }}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: flux-system
  namespace: {{ toJson $account.namespace }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  interval: 10m
  sourceRef: { kind: GitRepository, name: flux-system }
  path: {{ .Values.path | default "./" | toJson }}
  prune: true
  serviceAccountName: fairlead-root
{{- else if or .Values.branch .Values.path .Values.secretRef }}
{{- fail "branch, path and secretRef need url. Name the repository" }}
{{- end }}
