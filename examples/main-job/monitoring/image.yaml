# The monitoring team decides, beside its workload, which tags may be deployed.
apiVersion: image.toolkit.fluxcd.io/v1
kind: ImageRepository
metadata:
  name: prometheus
spec:
  # Short, for the lab. In production, scan every few minutes and add a Receiver.
  interval: 3s
  image: registry.example.com/prometheus
---
apiVersion: image.toolkit.fluxcd.io/v1
kind: ImagePolicy
metadata:
  name: prometheus
spec:
  imageRepositoryRef:
    name: prometheus
  policy:
    semver:
      range: 3.x
