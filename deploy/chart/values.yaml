# Each value is the flag of `fairlead install` with that name. The instance runs in the release's namespace.

# Required, as in registry.example.com/fairlead:0.1.0.
image: ""
imagePullSecrets: []
name: fairlead
replicas: 1
# Each maps names to strings.
env: {}
serviceAccountAnnotations: {}
# Maps names to SECRET#KEY.
envFromSecret: {}

# For Argo CD Applications. Each is the file's text, or configmap:NAME[#KEY].
registriesConf: ""
commitTemplate: ""
# NAME[#KEY]
gitSigningSecret: ""

# Plain names. The default is the release's namespace.
watchNamespaces: []

multiTenant: false
noCrossNamespaceRefs: false
noRemoteBases: false
defaultServiceAccount: ""
# Plain names.
adminNamespaces: []
# Plain names, or ["*"]. The default is adminNamespaces or, with neither those nor multiTenant, all.
metricsNamespaces: []

# With a url, a root source and Kustomization sync the first watched namespace from that repository.
url: ""
branch: ""
path: ""
secretRef: ""
provider: ""
# These need an oci:// url.
tag: ""
tagSemver: ""
verifySecretRef: ""
verifyIssuer: ""
verifySubject: ""

# The default is all of them.
controllers: []
# The default is 25.
gracefulShutdownSeconds: null
# Other flags of `fairlead run`, as in ["--concurrent=4"].
args: []
