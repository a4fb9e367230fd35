{{- define "fairlead.applicationRules" }}
  - { apiGroups: [argoproj.io], resources: [applications], verbs: [get, list, watch, patch] }
  - { apiGroups: [argoproj.io], resources: [applicationsets, appprojects], verbs: [get, list, watch] }
  - { apiGroups: [fairlead.dev], resources: [applicationreports], verbs: [get, list, watch, create, delete] }
  - { apiGroups: [fairlead.dev], resources: [applicationreports/status], verbs: [patch] }
{{- end }}

{{- define "fairlead.imageUpdaterRules" }}
  - { apiGroups: [apps], resources: [deployments], verbs: [list, watch] }
  - { apiGroups: [""], resources: [configmaps], resourceNames: [argocd-image-updater-config], verbs: [get] }
{{- end }}

{{/* The Roles of an instance that serves only Argo CD, and the one in Argo CD's namespace. */}}
{{- define "fairlead.argoRbac" }}
{{- $values := .top.Values }}
{{- $home := .top.Release.Namespace }}
{{- $notifies := has "notification" $values.controllers }}
{{- range ternary .watched list .onlyArgo }}
{{- $role := dict "account" $.account "namespace" . "purpose" "argocd" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{- include "fairlead.rbacMetadata" $role }}
rules:
  {{- include "fairlead.applicationRules" $ }}
  {{- if $notifies }}
  - { apiGroups: [notification.toolkit.fluxcd.io], resources: [receivers, alerts, providers], verbs: [get, list, watch] }
  {{- end }}
  - { apiGroups: [argocd-image-updater.argoproj.io], resources: [imageupdaters], verbs: [get, list, watch] }
  - { apiGroups: [fairlead.dev], resources: [grants], verbs: [get, list, watch] }
  {{- if $notifies }}
  - { apiGroups: [notification.toolkit.fluxcd.io], resources: [receivers, alerts, providers], verbs: [patch] }
  {{- end }}
  - { apiGroups: [argocd-image-updater.argoproj.io], resources: [imageupdaters], verbs: [patch] }
  {{- if $notifies }}
  - { apiGroups: [notification.toolkit.fluxcd.io], resources: [receivers/status], verbs: [patch] }
  {{- end }}
  - { apiGroups: [argocd-image-updater.argoproj.io], resources: [imageupdaters/status], verbs: [patch] }
  - { apiGroups: [fairlead.dev], resources: [grants/status], verbs: [patch] }
  - { apiGroups: [source.toolkit.fluxcd.io], resources: [gitrepositories, helmcharts], verbs: [get, list, watch] }
  - { apiGroups: [source.extensions.fluxcd.io], resources: [artifactgenerators], verbs: [get, list, watch] }
  - { apiGroups: [kustomize.toolkit.fluxcd.io], resources: [kustomizations], verbs: [get, list, watch] }
  - { apiGroups: [helm.toolkit.fluxcd.io], resources: [helmreleases], verbs: [get, list, watch] }
  - { apiGroups: [""], resources: [events], verbs: [create] }
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [list, watch] }
  {{- include "fairlead.imageUpdaterRules" $ }}
  - { apiGroups: [""], resources: [secrets], verbs: [get, list, watch] }
{{- include "fairlead.binding" $role }}
{{- end }}
{{- $named := "" }}
{{- range $values.args }}
{{- if hasPrefix "--argocd-namespace=" . }}
{{- $named = trimPrefix "--argocd-namespace=" . }}
{{- end }}
{{- end }}
{{- $argo := $named | default "argocd" }}
{{- $runsArgo := or (empty $values.controllers) (has "argocd" $values.controllers) }}
{{- if and $runsArgo (or $named (has $argo (append .watched $home)) (and .onlyArgo (not (has $home .watched)))) }}
{{- $role := dict "account" .account "namespace" $argo "purpose" "argocd-config" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{- include "fairlead.rbacMetadata" $role }}
rules:
  - { apiGroups: [""], resources: [secrets], verbs: [get, list] }
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [argocd-cm, argocd-ssh-known-hosts-cm, argocd-tls-certs-cm, argocd-gpg-keys-cm]
    verbs: [get]
  - { apiGroups: [argoproj.io], resources: [applications, applicationsets, appprojects], verbs: [get, list] }
  - { apiGroups: [fairlead.dev], resources: [grants], verbs: [get, list] }
  {{- include "fairlead.imageUpdaterRules" $ }}
{{- include "fairlead.binding" $role }}
{{- end }}
{{- end }}

{{/* What the mounted files add to the Pod, as JSON: `args`, `annotations` and the volume's `sources`. */}}
{{- define "fairlead.files" }}
{{- $args := list }}
{{- $annotations := dict }}
{{- $sources := list }}
{{- range list
  (list "registries-conf" "registries-conf-path" "registries.conf" .Values.registriesConf)
  (list "commit-template" "git-commit-message-path" "git.commit-message-template" .Values.commitTemplate)
  (list "git-signing-secret" "git-commit-signing-key" "sshPrivateKey" .Values.gitSigningSecret)
}}
{{- $path := index . 0 }}
{{- $flag := print "--" (index . 1) "=" }}
{{- $value := index . 3 }}
{{- if $value }}
{{- range $.Values.args }}
{{- if hasPrefix $flag . }}
{{- fail (printf "%s is set by the value that mounts %s. Remove it from args" . $path) }}
{{- end }}
{{- end }}
{{- $args = append $args (print $flag "/etc/fairlead-files/" $path) }}
{{- $annotation := print "fairlead.dev/" $path }}
{{- $isSecret := eq $path "git-signing-secret" }}
{{- if or $isSecret (hasPrefix "configmap:" $value) }}
{{- $ref := append (trimPrefix "configmap:" $value | trim | splitList "#") (index . 2) }}
{{- $source := dict "name" (first $ref) "items" (list (dict "key" (index $ref 1) "path" $path)) }}
{{- $sources = append $sources (dict (ternary "secret" "configMap" $isSecret) $source) }}
{{- if not $isSecret }}
{{- with dig "data" (index $ref 1) "" (lookup "v1" "ConfigMap" $.Release.Namespace (first $ref)) }}
{{- $_ := set $annotations (print $annotation "-sha256") (sha256sum .) }}
{{- end }}
{{- end }}
{{- else }}
{{- $_ := set $annotations $annotation $value }}
{{- $item := dict "path" $path "fieldRef" (dict "fieldPath" (printf "metadata.annotations['%s']" $annotation)) }}
{{- $sources = append $sources (dict "downwardAPI" (dict "items" (list $item))) }}
{{- end }}
{{- end }}
{{- end }}
{{- dict "args" $args "annotations" $annotations "sources" $sources | toJson }}
{{- end }}
