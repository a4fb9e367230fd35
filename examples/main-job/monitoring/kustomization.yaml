apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: monitoring
resources:
  - namespace.yaml
  - deployment.yaml
  - image.yaml
images:
  - name: registry.example.com/prometheus
    newTag: v3.4.0 # {"$imagepolicy": "monitoring:prometheus:tag"}
