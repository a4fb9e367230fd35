# The platform team keeps the one GitRepository, and the only credentials that can push.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: fleet
  namespace: flux-system
spec:
  interval: 30s
  url: https://git.example.com/platform/fleet.git
  ref:
    branch: main
  secretRef:
    name: fleet-credentials
