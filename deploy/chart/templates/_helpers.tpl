{{/* Every value is written with toJson, so that no text can be read as a number or as more YAML. */}}

{{- define "fairlead.labels" -}}
{{ dict "app.kubernetes.io/name" "fairlead" "app.kubernetes.io/instance" .Values.name "fairlead.dev/namespace" .Release.Namespace | toJson }}
{{- end }}

{{/* The watched namespaces, with commas between them. */}}
{{- define "fairlead.watched" -}}
{{ .Values.watchNamespaces | default (list .Release.Namespace) | join "," }}
{{- end }}

{{/* Rules for every namespaced kind. Takes `verbs`, and a `suffix` that names a subresource. */}}
{{- define "fairlead.rules" }}
{{- range list
  (list "source.toolkit.fluxcd.io" "gitrepositories" "ocirepositories" "helmrepositories" "helmcharts" "buckets" "externalartifacts")
  (list "source.extensions.fluxcd.io" "artifactgenerators")
  (list "kustomize.toolkit.fluxcd.io" "kustomizations")
  (list "helm.toolkit.fluxcd.io" "helmreleases")
  (list "image.toolkit.fluxcd.io" "imagerepositories" "imagepolicies" "imageupdateautomations")
  (list "notification.toolkit.fluxcd.io" "receivers" "alerts" "providers")
  (list "argocd-image-updater.argoproj.io" "imageupdaters")
  (list "fairlead.dev" "grants")
}}
  - apiGroups: [{{ first . }}]
    resources:
      {{- range rest . }}
      - {{ . }}{{ $.suffix }}
      {{- end }}
    verbs: {{ toJson $.verbs }}
{{- end }}
{{- end }}

{{/* The rule to get the `resource` that a `flag` in args names, if that is in the release's namespace. */}}
{{- define "fairlead.sopsRule" }}
{{- $name := "" }}
{{- range .top.Values.args }}
{{- if hasPrefix $.flag . }}
{{- $name = trimPrefix $.flag . | trimPrefix (print $.top.Release.Namespace "/") }}
{{- end }}
{{- end }}
{{- if and $name (not (contains "/" $name)) }}
  - apiGroups: [""]
    resources: [{{ .resource }}]
    resourceNames: [{{ toJson $name }}]
    verbs: [get]
{{- end }}
{{- end }}

{{/* Takes `account` (name, namespace and labels), the `namespace` to put the object in, and its `purpose`. */}}
{{- define "fairlead.rbacMetadata" }}
metadata:
  name: {{ printf "%s:%s:%s" .account.name .account.namespace .purpose | toJson }}
  namespace: {{ toJson .namespace }}
  {{- with .account.labels }}
  labels: {{ . }}
  {{- end }}
{{- end }}

{{/* Takes the same. It binds `clusterRole` if that is given, and otherwise the Role of the same name. */}}
{{- define "fairlead.binding" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{- include "fairlead.rbacMetadata" . }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ if .clusterRole }}ClusterRole{{ else }}Role{{ end }}
  name: {{ .clusterRole | default (printf "%s:%s:%s" .account.name .account.namespace .purpose) | toJson }}
subjects:
  - kind: ServiceAccount
    name: {{ toJson .account.name }}
    namespace: {{ toJson .account.namespace }}
{{- end }}

{{/* A service account that may apply whatever Git holds. Takes `account` and `namespaces`. */}}
{{- define "fairlead.applyingAccount" }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ toJson .account.name }}
  namespace: {{ toJson .account.namespace }}
  {{- with .account.labels }}
  labels: {{ . }}
  {{- end }}
  {{- with .account.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
{{- range .namespaces }}
{{- include "fairlead.binding" (dict "account" $.account "namespace" . "purpose" "apply" "clusterRole" "admin") }}
{{- $kinds := dict "account" $.account "namespace" . "purpose" "kinds" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{- include "fairlead.rbacMetadata" $kinds }}
rules:
{{- include "fairlead.rules" (dict "suffix" "" "verbs" (list "get" "list" "watch" "create" "update" "patch" "delete" "deletecollection")) }}
{{- include "fairlead.binding" $kinds }}
{{- end }}
{{- end }}
