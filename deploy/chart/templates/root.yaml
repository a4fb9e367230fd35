{{- $ociValue := or .Values.tag .Values.tagSemver .Values.verifySecretRef .Values.verifyIssuer .Values.verifySubject }}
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
{{- $isOci := hasPrefix "oci://" .Values.url }}
{{- $kind := ternary "OCIRepository" "GitRepository" $isOci }}
{{- if and $isOci .Values.branch }}
{{- fail "branch doesn't go with an oci:// URL. Use tag or tagSemver" }}
{{- else if and $ociValue (not $isOci) }}
{{- fail "tag, tagSemver and the values that start with verify need an oci:// URL" }}
{{- else if and .Values.tag .Values.tagSemver }}
{{- fail "tag and tagSemver exclude each other. Give only one" }}
{{- else if and .Values.verifySecretRef .Values.verifyIssuer }}
{{- fail "verifySecretRef and verifyIssuer exclude each other. Give only one" }}
{{- else if ne (empty .Values.verifyIssuer) (empty .Values.verifySubject) }}
{{- fail "verifyIssuer and verifySubject go together. Give both, or neither" }}
{{- end }}
{{- $watched := include "fairlead.watched" . | splitList "," }}
{{- $account := dict "name" "fairlead-root" "namespace" (first $watched) }}
{{- include "fairlead.applyingAccount" (dict "account" $account "namespaces" $watched) }}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: {{ $kind }}
metadata:
  name: flux-system
  namespace: {{ toJson $account.namespace }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  interval: 1m
  url: {{ toJson .Values.url }}
  ref:
    {{- if not $isOci }}
    branch: {{ .Values.branch | default "main" | toJson }}
    {{- else if .Values.tagSemver }}
    semver: {{ toJson .Values.tagSemver }}
    {{- else }}
    tag: {{ .Values.tag | default "latest" | toJson }}
    {{- end }}
  {{- with .Values.provider }}
  provider: {{ toJson . }}
  {{- end }}
  {{- with .Values.verifySecretRef }}
  verify:
    provider: cosign
    secretRef:
      name: {{ toJson . }}
  {{- end }}
  {{- with .Values.verifyIssuer }}
  verify:
    provider: cosign
    matchOIDCIdentity:
      - issuer: {{ toJson . }}
        subject: {{ toJson $.Values.verifySubject }}
  {{- end }}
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
  sourceRef: { kind: {{ $kind }}, name: flux-system }
  path: {{ .Values.path | default "./" | toJson }}
  prune: true
  serviceAccountName: fairlead-root
{{- else if or .Values.branch .Values.path .Values.secretRef .Values.provider $ociValue }}
{{- fail "branch, path and the root's other values need url. Name the repository" }}
{{- end }}
