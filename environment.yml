# The programs that the lab runs. `npm start` and `npm test` install them into .lab/tools.
name: fairlead-lab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - age=1.3.1
  - crane=0.21.6
  - etcd=3.4.16
  - flux=2.8.8
  - gitea=1.25.5
  - go-sops=3.13.1
  - kubernetes-client=1.34.3
  - kubernetes-helm=4.2.0
  - kubernetes-server=1.34.3
  - kustomize=5.8.1
