# The programs that only `npm run test:services` runs. It installs them into .lab/services.
name: fairlead-services
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cosign=3.0.4
  - seaweedfs=4.18
  - vault=2.0.1
