apiVersion: image.toolkit.fluxcd.io/v1
kind: ImageUpdateAutomation
metadata:
  name: fleet
  namespace: flux-system
  annotations:
    # Without this, an automation follows only the policies of its own namespace.
    fairlead.dev/policy-namespaces: monitoring
spec:
  interval: 1h
  sourceRef:
    kind: GitRepository
    name: fleet
  update:
    path: ./monitoring
  git:
    commit:
      author:
        name: Fairlead
        email: fairlead@example.com
      messageTemplate: |
        {{ range .Changed.Changes -}}
        Update {{ .Setter }} to {{ .NewValue }}
        {{ end -}}
