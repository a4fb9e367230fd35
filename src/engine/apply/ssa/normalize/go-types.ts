/**
 * The JSON fields of Kubernetes' built-in kinds, from the Go types of k8s.io/api v0.36.2 (Kubernetes 1.36).
 * OpenAPI doesn't tell a pointer from a value, so it can't replace this. See docs/architecture.md to update it.
 */

/**
 * The kinds of each API version, as `Kind:struct`, or only `Kind` if its struct has that name.
 * Flux sends a Role or ClusterRole as it is written, so they are not here.
 */
export const GO_KINDS: Readonly<Record<string, string>> = {
  'admissionregistration.k8s.io/v1':
    'MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration',
  'admissionregistration.k8s.io/v1alpha1':
    'MutatingAdmissionPolicy MutatingAdmissionPolicyBinding ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding',
  'admissionregistration.k8s.io/v1beta1':
    'MutatingAdmissionPolicy MutatingAdmissionPolicyBinding ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding',
  'apps/v1': 'ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet',
  'autoscaling/v1': 'HorizontalPodAutoscaler',
  'autoscaling/v2': 'HorizontalPodAutoscaler:V2HorizontalPodAutoscaler',
  'batch/v1': 'CronJob Job',
  'certificates.k8s.io/v1': 'CertificateSigningRequest',
  'certificates.k8s.io/v1alpha1': 'ClusterTrustBundle',
  'certificates.k8s.io/v1beta1': 'ClusterTrustBundle PodCertificateRequest',
  'coordination.k8s.io/v1': 'Lease',
  'coordination.k8s.io/v1alpha2': 'LeaseCandidate',
  'coordination.k8s.io/v1beta1': 'LeaseCandidate',
  'discovery.k8s.io/v1': 'EndpointSlice',
  'events.k8s.io/v1': 'Event:EventsEvent',
  'flowcontrol.apiserver.k8s.io/v1': 'FlowSchema PriorityLevelConfiguration',
  'flowcontrol.apiserver.k8s.io/v1beta3':
    'FlowSchema PriorityLevelConfiguration:V1beta3PriorityLevelConfiguration',
  'networking.k8s.io/v1': 'IPAddress Ingress IngressClass NetworkPolicy ServiceCIDR',
  'networking.k8s.io/v1beta1': 'IPAddress ServiceCIDR',
  'node.k8s.io/v1': 'RuntimeClass',
  'policy/v1': 'PodDisruptionBudget',
  'rbac.authorization.k8s.io/v1': 'ClusterRoleBinding RoleBinding',
  'resource.k8s.io/v1': 'DeviceClass ResourceClaim:ResourceResourceClaim ResourceClaimTemplate ResourceSlice',
  'resource.k8s.io/v1alpha3': 'DeviceTaintRule ResourcePoolStatusRequest',
  'resource.k8s.io/v1beta1':
    'DeviceClass ResourceClaim:V1beta1ResourceClaim ResourceClaimTemplate:V1beta1ResourceClaimTemplate ResourceSlice:V1beta1ResourceSlice',
  'resource.k8s.io/v1beta2':
    'DeviceClass DeviceTaintRule ResourceClaim:ResourceResourceClaim ResourceClaimTemplate ResourceSlice',
  'scheduling.k8s.io/v1': 'PriorityClass',
  'scheduling.k8s.io/v1alpha2': 'PodGroup Workload',
  'storage.k8s.io/v1':
    'CSIDriver CSINode CSIStorageCapacity StorageClass VolumeAttachment VolumeAttributesClass',
  'storage.k8s.io/v1alpha1': 'VolumeAttributesClass',
  'storage.k8s.io/v1beta1': 'VolumeAttributesClass',
  'storagemigration.k8s.io/v1beta1': 'StorageVersionMigration',
  v1: 'ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume PersistentVolumeClaim Pod PodStatusResult PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount',
};

/**
 * Each field is `name:type`, or only `name` for a string. `*T` is a pointer, `[]T` a list and `{}T` a map.
 * It is left out when empty, unless its name has a mark: `!` for a required field, `?` for another that Go always writes.
 */
export const GO_STRUCTS: Readonly<Record<string, string>> = {
  AWSElasticBlockStoreVolumeSource: 'volumeID! fsType partition:int readOnly:bool',
  Affinity: 'nodeAffinity:*NodeAffinity podAffinity:*PodAffinity podAntiAffinity:*PodAntiAffinity',
  AppArmorProfile: 'type! localhostProfile:*string',
  ApplyConfiguration: 'expression',
  AuditAnnotation: 'key! valueExpression!',
  AzureDiskVolumeSource: 'diskName! diskURI! cachingMode:*string fsType:*string readOnly:*bool kind:*string',
  AzureFilePersistentVolumeSource: 'secretName! shareName! readOnly:bool secretNamespace?:*string',
  AzureFileVolumeSource: 'secretName! shareName! readOnly:bool',
  BasicDevice:
    'attributes:{}DeviceAttribute capacity:{}DeviceCapacity consumesCounters:[]DeviceCounterConsumption nodeName:*string nodeSelector:*NodeSelector allNodes:*bool taints:[]DeviceTaint bindsToNode:*bool bindingConditions:[]string bindingFailureConditions:[]string allowMultipleAllocations:*bool nodeAllocatableResourceMappings:{}NodeAllocatableResourceMapping',
  BasicSchedulingPolicy: '',
  CELDeviceSelector: 'expression!',
  CSIDriver: 'kind apiVersion metadata?:ObjectMeta spec!:CSIDriverSpec',
  CSIDriverSpec:
    'attachRequired:*bool podInfoOnMount:*bool volumeLifecycleModes:[]string storageCapacity:*bool fsGroupPolicy:*string tokenRequests:[]TokenRequest requiresRepublish:*bool seLinuxMount:*bool nodeAllocatableUpdatePeriodSeconds:*int serviceAccountTokenInSecrets:*bool preventPodSchedulingIfMissing:*bool',
  CSINode: 'kind apiVersion metadata?:ObjectMeta spec!:CSINodeSpec',
  CSINodeDriver: 'name! nodeID! topologyKeys?:[]string allocatable:*VolumeNodeResources',
  CSINodeSpec: 'drivers!:[]CSINodeDriver',
  CSIPersistentVolumeSource:
    'driver! volumeHandle! readOnly:bool fsType volumeAttributes:{}string controllerPublishSecretRef:*SecretReference nodeStageSecretRef:*SecretReference nodePublishSecretRef:*SecretReference controllerExpandSecretRef:*SecretReference nodeExpandSecretRef:*SecretReference',
  CSIStorageCapacity:
    'kind apiVersion metadata?:ObjectMeta nodeTopology:*LabelSelector storageClassName! capacity:*Quantity maximumVolumeSize:*Quantity',
  CSIVolumeSource:
    'driver! readOnly:*bool fsType:*string volumeAttributes:{}string nodePublishSecretRef:*LocalObjectReference',
  Capabilities: 'add:[]string drop:[]string',
  CapacityRequestPolicy: 'default?:*Quantity validValues:[]Quantity validRange:*CapacityRequestPolicyRange',
  CapacityRequestPolicyRange: 'min:*Quantity max:*Quantity step:*Quantity',
  CapacityRequirements: 'requests:{}Quantity',
  CephFSPersistentVolumeSource:
    'monitors!:[]string path user secretFile secretRef:*SecretReference readOnly:bool',
  CephFSVolumeSource: 'monitors!:[]string path user secretFile secretRef:*LocalObjectReference readOnly:bool',
  CertificateSigningRequest: 'kind apiVersion metadata?:ObjectMeta spec!:CertificateSigningRequestSpec',
  CertificateSigningRequestSpec:
    'request!:bytes signerName! expirationSeconds:*int usages:[]string username uid groups:[]string extra:{}[]string',
  CinderPersistentVolumeSource: 'volumeID! fsType readOnly:bool secretRef:*SecretReference',
  CinderVolumeSource: 'volumeID! fsType readOnly:bool secretRef:*LocalObjectReference',
  ClientIPConfig: 'timeoutSeconds:*int',
  ClusterRoleBinding: 'kind apiVersion metadata?:ObjectMeta subjects:[]RbacSubject roleRef!:RoleRef',
  ClusterTrustBundle: 'kind apiVersion metadata?:ObjectMeta spec!:ClusterTrustBundleSpec',
  ClusterTrustBundleProjection:
    'name:*string signerName:*string labelSelector:*LabelSelector optional:*bool path!',
  ClusterTrustBundleSpec: 'signerName trustBundle!',
  ConfigMap: 'kind apiVersion metadata?:ObjectMeta immutable:*bool data:{}string binaryData:{}bytes',
  ConfigMapEnvSource: 'name optional:*bool',
  ConfigMapKeySelector: 'name key! optional:*bool',
  ConfigMapNodeConfigSource: 'namespace! name! uid resourceVersion kubeletConfigKey!',
  ConfigMapProjection: 'name items:[]KeyToPath optional:*bool',
  ConfigMapVolumeSource: 'name items:[]KeyToPath defaultMode:*int optional:*bool',
  Container:
    'name! image command:[]string args:[]string workingDir ports:[]ContainerPort envFrom:[]EnvFromSource env:[]EnvVar resources?:ResourceRequirements resizePolicy:[]ContainerResizePolicy restartPolicy:*string restartPolicyRules:[]ContainerRestartRule volumeMounts:[]VolumeMount volumeDevices:[]VolumeDevice livenessProbe:*Probe readinessProbe:*Probe startupProbe:*Probe lifecycle:*Lifecycle terminationMessagePath terminationMessagePolicy imagePullPolicy securityContext:*SecurityContext stdin:bool stdinOnce:bool tty:bool',
  ContainerPort: 'name hostPort:int containerPort!:int protocol hostIP',
  ContainerResizePolicy: 'resourceName! restartPolicy!',
  ContainerResourceMetricSource: 'name! target!:MetricTarget container!',
  ContainerRestartRule: 'action exitCodes:*ContainerRestartRuleOnExitCodes',
  ContainerRestartRuleOnExitCodes: 'operator values:[]int',
  ControllerRevision: 'kind apiVersion metadata?:ObjectMeta data?:any revision!:int',
  Counter: 'value!:Quantity',
  CounterSet: 'name! counters:{}Counter',
  CronJob: 'kind apiVersion metadata?:ObjectMeta spec?:CronJobSpec',
  CronJobSpec:
    'schedule! timeZone:*string startingDeadlineSeconds:*int concurrencyPolicy suspend:*bool jobTemplate!:JobTemplateSpec successfulJobsHistoryLimit:*int failedJobsHistoryLimit:*int',
  CrossVersionObjectReference: 'kind! name! apiVersion',
  DaemonSet: 'kind apiVersion metadata?:ObjectMeta spec?:DaemonSetSpec',
  DaemonSetSpec:
    'selector!:*LabelSelector template!:PodTemplateSpec updateStrategy?:DaemonSetUpdateStrategy minReadySeconds:int revisionHistoryLimit:*int',
  DaemonSetUpdateStrategy: 'type rollingUpdate:*RollingUpdateDaemonSet',
  Deployment: 'kind apiVersion metadata?:ObjectMeta spec?:DeploymentSpec',
  DeploymentSpec:
    'replicas:*int selector!:*LabelSelector template!:PodTemplateSpec strategy?:DeploymentStrategy minReadySeconds:int revisionHistoryLimit:*int paused:bool progressDeadlineSeconds:*int',
  DeploymentStrategy: 'type rollingUpdate:*RollingUpdateDeployment',
  Device:
    'name! attributes:{}DeviceAttribute capacity:{}DeviceCapacity consumesCounters:[]DeviceCounterConsumption nodeName:*string nodeSelector:*NodeSelector allNodes:*bool taints:[]DeviceTaint bindsToNode:*bool bindingConditions:[]string bindingFailureConditions:[]string allowMultipleAllocations:*bool nodeAllocatableResourceMappings:{}NodeAllocatableResourceMapping',
  DeviceAttribute:
    'int:*int bool:*bool string:*string version:*string ints:[]int bools:[]bool strings:[]string versions:[]string',
  DeviceCapacity: 'value!:Quantity requestPolicy:*CapacityRequestPolicy',
  DeviceClaim: 'requests?:[]DeviceRequest constraints:[]DeviceConstraint config:[]DeviceClaimConfiguration',
  DeviceClaimConfiguration: 'requests:[]string opaque:*OpaqueDeviceConfiguration',
  DeviceClass: 'kind apiVersion metadata?:ObjectMeta spec!:DeviceClassSpec',
  DeviceClassConfiguration: 'opaque:*OpaqueDeviceConfiguration',
  DeviceClassSpec:
    'selectors:[]DeviceSelector config:[]DeviceClassConfiguration extendedResourceName:*string',
  DeviceConstraint: 'requests:[]string matchAttribute:*string distinctAttribute:*string',
  DeviceCounterConsumption: 'counterSet! counters:{}Counter',
  DeviceRequest: 'name! exactly:*ExactDeviceRequest firstAvailable:[]DeviceSubRequest',
  DeviceSelector: 'cel:*CELDeviceSelector',
  DeviceSubRequest:
    'name! deviceClassName! selectors:[]DeviceSelector allocationMode count:int tolerations:[]DeviceToleration capacity:*CapacityRequirements',
  DeviceTaint: 'key! value effect! timeAdded:*any',
  DeviceTaintRule: 'kind apiVersion metadata?:ObjectMeta spec!:DeviceTaintRuleSpec',
  DeviceTaintRuleSpec: 'deviceSelector:*DeviceTaintSelector taint?:DeviceTaint',
  DeviceTaintSelector: 'driver:*string pool:*string device:*string',
  DeviceToleration: 'key operator value effect tolerationSeconds:*int',
  DiscoveryEndpointPort: 'name:*string protocol:*string port:*int appProtocol:*string',
  DownwardAPIProjection: 'items:[]DownwardAPIVolumeFile',
  DownwardAPIVolumeFile:
    'path! fieldRef:*ObjectFieldSelector resourceFieldRef:*ResourceFieldSelector mode:*int',
  DownwardAPIVolumeSource: 'items:[]DownwardAPIVolumeFile defaultMode:*int',
  EmptyDirVolumeSource: 'medium sizeLimit:*Quantity',
  Endpoint:
    'addresses!:[]string conditions?:EndpointConditions hostname:*string targetRef:*ObjectReference deprecatedTopology:{}string nodeName:*string zone:*string hints:*EndpointHints',
  EndpointAddress: 'ip! hostname nodeName:*string targetRef:*ObjectReference',
  EndpointConditions: 'ready:*bool serving:*bool terminating:*bool',
  EndpointHints: 'forZones:[]ForZone forNodes:[]ForNode',
  EndpointPort: 'name port!:int protocol appProtocol:*string',
  EndpointSlice:
    'kind apiVersion metadata?:ObjectMeta addressType! endpoints?:[]Endpoint ports?:[]DiscoveryEndpointPort',
  EndpointSubset: 'addresses:[]EndpointAddress notReadyAddresses:[]EndpointAddress ports:[]EndpointPort',
  Endpoints: 'kind apiVersion metadata?:ObjectMeta subsets:[]EndpointSubset',
  EnvFromSource: 'prefix configMapRef:*ConfigMapEnvSource secretRef:*SecretEnvSource',
  EnvVar: 'name! value valueFrom:*EnvVarSource',
  EnvVarSource:
    'fieldRef:*ObjectFieldSelector resourceFieldRef:*ResourceFieldSelector configMapKeyRef:*ConfigMapKeySelector secretKeyRef:*SecretKeySelector fileKeyRef:*FileKeySelector',
  EphemeralContainer:
    'name! image command:[]string args:[]string workingDir ports:[]ContainerPort envFrom:[]EnvFromSource env:[]EnvVar resources?:ResourceRequirements resizePolicy:[]ContainerResizePolicy restartPolicy:*string restartPolicyRules:[]ContainerRestartRule volumeMounts:[]VolumeMount volumeDevices:[]VolumeDevice livenessProbe:*Probe readinessProbe:*Probe startupProbe:*Probe lifecycle:*Lifecycle terminationMessagePath terminationMessagePolicy imagePullPolicy securityContext:*SecurityContext stdin:bool stdinOnce:bool tty:bool targetContainerName',
  EphemeralVolumeSource: 'volumeClaimTemplate:*PersistentVolumeClaimTemplate',
  Event:
    'kind apiVersion metadata!:ObjectMeta involvedObject!:ObjectReference reason message source?:EventSource firstTimestamp?:any lastTimestamp?:any count:int type eventTime?:any series:*EventSeries action related:*ObjectReference reportingComponent? reportingInstance?',
  EventSeries: 'count:int lastObservedTime?:any',
  EventSource: 'component host',
  EventsEvent:
    'kind apiVersion metadata?:ObjectMeta eventTime!:any series:*EventsEventSeries reportingController reportingInstance action reason regarding?:ObjectReference related:*ObjectReference note type deprecatedSource?:EventSource deprecatedFirstTimestamp?:any deprecatedLastTimestamp?:any deprecatedCount:int',
  EventsEventSeries: 'count!:int lastObservedTime!:any',
  ExactDeviceRequest:
    'deviceClassName! selectors:[]DeviceSelector allocationMode count:int adminAccess:*bool tolerations:[]DeviceToleration capacity:*CapacityRequirements',
  ExecAction: 'command:[]string',
  ExemptPriorityLevelConfiguration: 'nominalConcurrencyShares:*int lendablePercent:*int',
  ExternalMetricSource: 'metric!:MetricIdentifier target!:MetricTarget',
  FCVolumeSource: 'targetWWNs:[]string lun:*int fsType readOnly:bool wwids:[]string',
  FileKeySelector: 'volumeName! path! key! optional:*bool',
  FlexPersistentVolumeSource: 'driver! fsType secretRef:*SecretReference readOnly:bool options:{}string',
  FlexVolumeSource: 'driver! fsType secretRef:*LocalObjectReference readOnly:bool options:{}string',
  FlockerVolumeSource: 'datasetName datasetUUID',
  FlowDistinguisherMethod: 'type!',
  FlowSchema: 'kind apiVersion metadata?:ObjectMeta spec?:FlowSchemaSpec',
  FlowSchemaSpec:
    'priorityLevelConfiguration!:PriorityLevelConfigurationReference matchingPrecedence?:int distinguisherMethod:*FlowDistinguisherMethod rules:[]PolicyRulesWithSubjects',
  ForNode: 'name!',
  ForZone: 'name!',
  GCEPersistentDiskVolumeSource: 'pdName! fsType partition:int readOnly:bool',
  GRPCAction: 'port!:int service?:*string',
  GangSchedulingPolicy: 'minCount!:int',
  GitRepoVolumeSource: 'repository! revision directory',
  GlusterfsPersistentVolumeSource: 'endpoints! path! readOnly:bool endpointsNamespace:*string',
  GlusterfsVolumeSource: 'endpoints! path! readOnly:bool',
  GroupResource: 'group! resource!',
  GroupSubject: 'name!',
  HPAScalingPolicy: 'type! value!:int periodSeconds!:int',
  HPAScalingRules:
    'stabilizationWindowSeconds:*int selectPolicy:*string policies:[]HPAScalingPolicy tolerance:*Quantity',
  HTTPGetAction: 'path port!:IntOrString host scheme httpHeaders:[]HTTPHeader',
  HTTPHeader: 'name! value!',
  HTTPIngressPath: 'path pathType!:*string backend!:IngressBackend',
  HTTPIngressRuleValue: 'paths!:[]HTTPIngressPath',
  HorizontalPodAutoscaler: 'kind apiVersion metadata?:ObjectMeta spec?:HorizontalPodAutoscalerSpec',
  HorizontalPodAutoscalerBehavior: 'scaleUp:*HPAScalingRules scaleDown:*HPAScalingRules',
  HorizontalPodAutoscalerSpec:
    'scaleTargetRef!:CrossVersionObjectReference minReplicas:*int maxReplicas!:int targetCPUUtilizationPercentage:*int',
  HostAlias: 'ip! hostnames:[]string',
  HostPathVolumeSource: 'path! type:*string',
  IPAddress: 'kind apiVersion metadata?:ObjectMeta spec?:IPAddressSpec',
  IPAddressSpec: 'parentRef:*ParentReference',
  IPBlock: 'cidr! except:[]string',
  ISCSIPersistentVolumeSource:
    'targetPortal! iqn! lun!:int iscsiInterface fsType readOnly:bool portals:[]string chapAuthDiscovery:bool chapAuthSession:bool secretRef:*SecretReference initiatorName:*string',
  ISCSIVolumeSource:
    'targetPortal! iqn! lun!:int iscsiInterface fsType readOnly:bool portals:[]string chapAuthDiscovery:bool chapAuthSession:bool secretRef:*LocalObjectReference initiatorName:*string',
  ImageVolumeSource: 'reference pullPolicy',
  Ingress: 'kind apiVersion metadata?:ObjectMeta spec?:IngressSpec',
  IngressBackend: 'service:*IngressServiceBackend resource:*TypedLocalObjectReference',
  IngressClass: 'kind apiVersion metadata?:ObjectMeta spec?:IngressClassSpec',
  IngressClassParametersReference: 'apiGroup:*string kind! name! scope?:*string namespace:*string',
  IngressClassSpec: 'controller parameters:*IngressClassParametersReference',
  IngressRule: 'host http:*HTTPIngressRuleValue',
  IngressServiceBackend: 'name! port?:ServiceBackendPort',
  IngressSpec: 'ingressClassName:*string defaultBackend:*IngressBackend tls:[]IngressTLS rules:[]IngressRule',
  IngressTLS: 'hosts:[]string secretName',
  JSONPatch: 'expression',
  Job: 'kind apiVersion metadata?:ObjectMeta spec?:JobSpec',
  JobSpec:
    'parallelism:*int completions:*int activeDeadlineSeconds:*int podFailurePolicy:*PodFailurePolicy successPolicy:*SuccessPolicy backoffLimit:*int backoffLimitPerIndex:*int maxFailedIndexes:*int selector:*LabelSelector manualSelector:*bool template!:PodTemplateSpec ttlSecondsAfterFinished:*int completionMode:*string suspend:*bool podReplacementPolicy:*string managedBy:*string',
  JobTemplateSpec: 'metadata?:ObjectMeta spec?:JobSpec',
  KeyToPath: 'key! path! mode:*int',
  LabelSelector: 'matchLabels:{}string matchExpressions:[]LabelSelectorRequirement',
  LabelSelectorRequirement: 'key! operator! values:[]string',
  Lease: 'kind apiVersion metadata?:ObjectMeta spec?:LeaseSpec',
  LeaseCandidate: 'kind apiVersion metadata?:ObjectMeta spec?:LeaseCandidateSpec',
  LeaseCandidateSpec: 'leaseName! pingTime:*any renewTime:*any binaryVersion! emulationVersion strategy',
  LeaseSpec:
    'holderIdentity:*string leaseDurationSeconds:*int acquireTime:*any renewTime:*any leaseTransitions:*int strategy:*string preferredHolder:*string',
  Lifecycle: 'postStart:*LifecycleHandler preStop:*LifecycleHandler stopSignal:*string',
  LifecycleHandler: 'exec:*ExecAction httpGet:*HTTPGetAction tcpSocket:*TCPSocketAction sleep:*SleepAction',
  LimitRange: 'kind apiVersion metadata?:ObjectMeta spec?:LimitRangeSpec',
  LimitRangeItem:
    'type! max:{}Quantity min:{}Quantity default:{}Quantity defaultRequest:{}Quantity maxLimitRequestRatio:{}Quantity',
  LimitRangeSpec: 'limits!:[]LimitRangeItem',
  LimitResponse: 'type! queuing:*QueuingConfiguration',
  LimitedPriorityLevelConfiguration:
    'nominalConcurrencyShares?:*int limitResponse?:LimitResponse lendablePercent:*int borrowingLimitPercent:*int',
  LocalObjectReference: 'name',
  LocalVolumeSource: 'path! fsType:*string',
  ManagedFieldsEntry: 'manager operation apiVersion time:*any fieldsType fieldsV1:*any subresource',
  MatchCondition: 'name! expression!',
  MatchResources:
    'namespaceSelector:*LabelSelector objectSelector:*LabelSelector resourceRules:[]NamedRuleWithOperations excludeResourceRules:[]NamedRuleWithOperations matchPolicy:*string',
  MetricIdentifier: 'name! selector:*LabelSelector',
  MetricSpec:
    'type! object:*ObjectMetricSource pods:*PodsMetricSource resource:*ResourceMetricSource containerResource:*ContainerResourceMetricSource external:*ExternalMetricSource',
  MetricTarget: 'type! value:*Quantity averageValue:*Quantity averageUtilization:*int',
  ModifyVolumeStatus: 'targetVolumeAttributesClassName status!',
  MutatingAdmissionPolicy: 'kind apiVersion metadata?:ObjectMeta spec?:MutatingAdmissionPolicySpec',
  MutatingAdmissionPolicyBinding:
    'kind apiVersion metadata?:ObjectMeta spec?:MutatingAdmissionPolicyBindingSpec',
  MutatingAdmissionPolicyBindingSpec: 'policyName paramRef:*ParamRef matchResources:*MatchResources',
  MutatingAdmissionPolicySpec:
    'paramKind:*ParamKind matchConstraints:*MatchResources variables:[]Variable mutations:[]Mutation failurePolicy:*string matchConditions:[]MatchCondition reinvocationPolicy',
  MutatingWebhook:
    'name! clientConfig!:WebhookClientConfig rules:[]RuleWithOperations failurePolicy:*string matchPolicy:*string namespaceSelector:*LabelSelector objectSelector:*LabelSelector sideEffects!:*string timeoutSeconds:*int admissionReviewVersions!:[]string reinvocationPolicy:*string matchConditions:[]MatchCondition',
  MutatingWebhookConfiguration: 'kind apiVersion metadata?:ObjectMeta webhooks:[]MutatingWebhook',
  Mutation: 'patchType! applyConfiguration:*ApplyConfiguration jsonPatch:*JSONPatch',
  NFSVolumeSource: 'server! path! readOnly:bool',
  NamedRuleWithOperations:
    'resourceNames:[]string operations:[]string apiGroups:[]string apiVersions:[]string resources:[]string scope:*string',
  Namespace: 'kind apiVersion metadata?:ObjectMeta spec?:NamespaceSpec',
  NamespaceSpec: 'finalizers:[]string',
  NetworkPolicy: 'kind apiVersion metadata?:ObjectMeta spec?:NetworkPolicySpec',
  NetworkPolicyEgressRule: 'ports:[]NetworkPolicyPort to:[]NetworkPolicyPeer',
  NetworkPolicyIngressRule: 'ports:[]NetworkPolicyPort from:[]NetworkPolicyPeer',
  NetworkPolicyPeer: 'podSelector:*LabelSelector namespaceSelector:*LabelSelector ipBlock:*IPBlock',
  NetworkPolicyPort: 'protocol:*string port:*IntOrString endPort:*int',
  NetworkPolicySpec:
    'podSelector?:LabelSelector ingress:[]NetworkPolicyIngressRule egress:[]NetworkPolicyEgressRule policyTypes:[]string',
  Node: 'kind apiVersion metadata?:ObjectMeta spec?:NodeSpec',
  NodeAffinity:
    'requiredDuringSchedulingIgnoredDuringExecution:*NodeSelector preferredDuringSchedulingIgnoredDuringExecution:[]PreferredSchedulingTerm',
  NodeAllocatableResourceMapping: 'capacityKey:*string allocationMultiplier:*Quantity',
  NodeConfigSource: 'configMap:*ConfigMapNodeConfigSource',
  NodeSelector: 'nodeSelectorTerms!:[]NodeSelectorTerm',
  NodeSelectorRequirement: 'key! operator! values:[]string',
  NodeSelectorTerm: 'matchExpressions:[]NodeSelectorRequirement matchFields:[]NodeSelectorRequirement',
  NodeSpec:
    'podCIDR podCIDRs:[]string providerID unschedulable:bool taints:[]Taint configSource:*NodeConfigSource externalID',
  NonResourcePolicyRule: 'verbs!:[]string nonResourceURLs!:[]string',
  ObjectFieldSelector: 'apiVersion fieldPath!',
  ObjectMeta:
    'name generateName namespace selfLink uid resourceVersion generation:int creationTimestamp:any deletionTimestamp:*any deletionGracePeriodSeconds:*int labels:{}string annotations:{}string ownerReferences:[]OwnerReference finalizers:[]string managedFields:[]ManagedFieldsEntry',
  ObjectMetricSource:
    'describedObject!:CrossVersionObjectReference target!:MetricTarget metric!:MetricIdentifier',
  ObjectReference: 'kind namespace name uid apiVersion resourceVersion fieldPath',
  OpaqueDeviceConfiguration: 'driver! parameters!:any',
  Overhead: 'podFixed:{}Quantity',
  OwnerReference: 'apiVersion! kind! name! uid! controller:*bool blockOwnerDeletion:*bool',
  ParamKind: 'apiVersion kind',
  ParamRef: 'name namespace selector:*LabelSelector parameterNotFoundAction:*string',
  ParentReference: 'group resource namespace name',
  PersistentVolume: 'kind apiVersion metadata?:ObjectMeta spec?:PersistentVolumeSpec',
  PersistentVolumeClaim:
    'kind apiVersion metadata?:ObjectMeta spec?:PersistentVolumeClaimSpec status?:PersistentVolumeClaimStatus',
  PersistentVolumeClaimCondition: 'type! status! lastProbeTime?:any lastTransitionTime?:any reason message',
  PersistentVolumeClaimSpec:
    'accessModes:[]string selector:*LabelSelector resources?:VolumeResourceRequirements volumeName storageClassName:*string volumeMode:*string dataSource:*TypedLocalObjectReference dataSourceRef:*TypedObjectReference volumeAttributesClassName:*string',
  PersistentVolumeClaimStatus:
    'phase accessModes:[]string capacity:{}Quantity conditions:[]PersistentVolumeClaimCondition allocatedResources:{}Quantity allocatedResourceStatuses:{}string currentVolumeAttributesClassName:*string modifyVolumeStatus:*ModifyVolumeStatus',
  PersistentVolumeClaimTemplate: 'metadata?:ObjectMeta spec!:PersistentVolumeClaimSpec',
  PersistentVolumeClaimVolumeSource: 'claimName! readOnly:bool',
  PersistentVolumeSpec:
    'capacity:{}Quantity gcePersistentDisk:*GCEPersistentDiskVolumeSource awsElasticBlockStore:*AWSElasticBlockStoreVolumeSource hostPath:*HostPathVolumeSource glusterfs:*GlusterfsPersistentVolumeSource nfs:*NFSVolumeSource rbd:*RBDPersistentVolumeSource iscsi:*ISCSIPersistentVolumeSource cinder:*CinderPersistentVolumeSource cephfs:*CephFSPersistentVolumeSource fc:*FCVolumeSource flocker:*FlockerVolumeSource flexVolume:*FlexPersistentVolumeSource azureFile:*AzureFilePersistentVolumeSource vsphereVolume:*VsphereVirtualDiskVolumeSource quobyte:*QuobyteVolumeSource azureDisk:*AzureDiskVolumeSource photonPersistentDisk:*PhotonPersistentDiskVolumeSource portworxVolume:*PortworxVolumeSource scaleIO:*ScaleIOPersistentVolumeSource local:*LocalVolumeSource storageos:*StorageOSPersistentVolumeSource csi:*CSIPersistentVolumeSource accessModes:[]string claimRef:*ObjectReference persistentVolumeReclaimPolicy storageClassName mountOptions:[]string volumeMode:*string nodeAffinity:*VolumeNodeAffinity volumeAttributesClassName:*string',
  PhotonPersistentDiskVolumeSource: 'pdID! fsType',
  Pod: 'kind apiVersion metadata?:ObjectMeta spec?:PodSpec',
  PodAffinity:
    'requiredDuringSchedulingIgnoredDuringExecution:[]PodAffinityTerm preferredDuringSchedulingIgnoredDuringExecution:[]WeightedPodAffinityTerm',
  PodAffinityTerm:
    'labelSelector:*LabelSelector namespaces:[]string topologyKey! namespaceSelector:*LabelSelector matchLabelKeys:[]string mismatchLabelKeys:[]string',
  PodAntiAffinity:
    'requiredDuringSchedulingIgnoredDuringExecution:[]PodAffinityTerm preferredDuringSchedulingIgnoredDuringExecution:[]WeightedPodAffinityTerm',
  PodCertificateProjection:
    'signerName keyType maxExpirationSeconds:*int credentialBundlePath keyPath certificateChainPath userAnnotations:{}string',
  PodCertificateRequest: 'kind apiVersion metadata?:ObjectMeta spec!:PodCertificateRequestSpec',
  PodCertificateRequestSpec:
    'signerName! podName! podUID! serviceAccountName! serviceAccountUID! nodeName! nodeUID! maxExpirationSeconds:*int pkixPublicKey?:bytes proofOfPossession?:bytes stubPKCS10Request!:bytes unverifiedUserAnnotations:{}string',
  PodDNSConfig: 'nameservers:[]string searches:[]string options:[]PodDNSConfigOption',
  PodDNSConfigOption: 'name value:*string',
  PodDisruptionBudget: 'kind apiVersion metadata?:ObjectMeta spec?:PodDisruptionBudgetSpec',
  PodDisruptionBudgetSpec:
    'minAvailable:*IntOrString selector:*LabelSelector maxUnavailable:*IntOrString unhealthyPodEvictionPolicy:*string',
  PodFailurePolicy: 'rules!:[]PodFailurePolicyRule',
  PodFailurePolicyOnExitCodesRequirement: 'containerName:*string operator! values!:[]int',
  PodFailurePolicyOnPodConditionsPattern: 'type! status?',
  PodFailurePolicyRule:
    'action! onExitCodes:*PodFailurePolicyOnExitCodesRequirement onPodConditions:[]PodFailurePolicyOnPodConditionsPattern',
  PodGroup: 'kind apiVersion metadata?:ObjectMeta spec!:PodGroupSpec',
  PodGroupResourceClaim: 'name! resourceClaimName:*string resourceClaimTemplateName:*string',
  PodGroupSchedulingConstraints: 'topology:[]TopologyConstraint',
  PodGroupSchedulingPolicy: 'basic:*BasicSchedulingPolicy gang:*GangSchedulingPolicy',
  PodGroupSpec:
    'podGroupTemplateRef?:*PodGroupTemplateReference schedulingPolicy!:PodGroupSchedulingPolicy schedulingConstraints:*PodGroupSchedulingConstraints resourceClaims:[]PodGroupResourceClaim disruptionMode:*string priorityClassName priority:*int',
  PodGroupTemplate:
    'name! schedulingPolicy!:PodGroupSchedulingPolicy schedulingConstraints?:*PodGroupSchedulingConstraints resourceClaims:[]PodGroupResourceClaim disruptionMode:*string priorityClassName priority:*int',
  PodGroupTemplateReference: 'workload?:*WorkloadPodGroupTemplateReference',
  PodOS: 'name!',
  PodReadinessGate: 'conditionType!',
  PodResourceClaim: 'name! resourceClaimName:*string resourceClaimTemplateName:*string',
  PodSchedulingGate: 'name!',
  PodSchedulingGroup: 'podGroupName:*string',
  PodSecurityContext:
    'seLinuxOptions:*SELinuxOptions windowsOptions:*WindowsSecurityContextOptions runAsUser:*int runAsGroup:*int runAsNonRoot:*bool supplementalGroups:[]int supplementalGroupsPolicy:*string fsGroup:*int sysctls:[]Sysctl fsGroupChangePolicy:*string seccompProfile:*SeccompProfile appArmorProfile:*AppArmorProfile seLinuxChangePolicy:*string',
  PodSpec:
    'volumes:[]Volume initContainers:[]Container containers!:[]Container ephemeralContainers:[]EphemeralContainer restartPolicy terminationGracePeriodSeconds:*int activeDeadlineSeconds:*int dnsPolicy nodeSelector:{}string serviceAccountName serviceAccount automountServiceAccountToken:*bool nodeName hostNetwork:bool hostPID:bool hostIPC:bool shareProcessNamespace:*bool securityContext:*PodSecurityContext imagePullSecrets:[]LocalObjectReference hostname subdomain affinity:*Affinity schedulerName tolerations:[]Toleration hostAliases:[]HostAlias priorityClassName priority:*int dnsConfig:*PodDNSConfig readinessGates:[]PodReadinessGate runtimeClassName:*string enableServiceLinks:*bool preemptionPolicy:*string overhead:{}Quantity topologySpreadConstraints:[]TopologySpreadConstraint setHostnameAsFQDN:*bool os:*PodOS hostUsers:*bool schedulingGates:[]PodSchedulingGate resourceClaims:[]PodResourceClaim resources:*ResourceRequirements hostnameOverride:*string schedulingGroup:*PodSchedulingGroup',
  PodStatusResult: 'kind apiVersion metadata?:ObjectMeta',
  PodTemplate: 'kind apiVersion metadata?:ObjectMeta template?:PodTemplateSpec',
  PodTemplateSpec: 'metadata?:ObjectMeta spec?:PodSpec',
  PodsMetricSource: 'metric!:MetricIdentifier target!:MetricTarget',
  PolicyRulesWithSubjects:
    'subjects!:[]Subject resourceRules:[]ResourcePolicyRule nonResourceRules:[]NonResourcePolicyRule',
  PortworxVolumeSource: 'volumeID! fsType readOnly:bool',
  PreferredSchedulingTerm: 'weight!:int preference!:NodeSelectorTerm',
  PriorityClass:
    'kind apiVersion metadata?:ObjectMeta value?:int globalDefault:bool description preemptionPolicy:*string',
  PriorityLevelConfiguration: 'kind apiVersion metadata?:ObjectMeta spec?:PriorityLevelConfigurationSpec',
  PriorityLevelConfigurationReference: 'name!',
  PriorityLevelConfigurationSpec:
    'type! limited:*LimitedPriorityLevelConfiguration exempt:*ExemptPriorityLevelConfiguration',
  Probe:
    'exec:*ExecAction httpGet:*HTTPGetAction tcpSocket:*TCPSocketAction grpc:*GRPCAction initialDelaySeconds:int timeoutSeconds:int periodSeconds:int successThreshold:int failureThreshold:int terminationGracePeriodSeconds:*int',
  ProjectedVolumeSource: 'sources?:[]VolumeProjection defaultMode:*int',
  QueuingConfiguration: 'queues?:int handSize?:int queueLengthLimit?:int',
  QuobyteVolumeSource: 'registry! volume! readOnly:bool user group tenant',
  RBDPersistentVolumeSource:
    'monitors!:[]string image! fsType pool user keyring secretRef:*SecretReference readOnly:bool',
  RBDVolumeSource:
    'monitors!:[]string image! fsType pool user keyring secretRef:*LocalObjectReference readOnly:bool',
  RbacSubject: 'kind! apiGroup name! namespace',
  ReplicaSet: 'kind apiVersion metadata?:ObjectMeta spec?:ReplicaSetSpec',
  ReplicaSetSpec: 'replicas:*int minReadySeconds:int selector!:*LabelSelector template?:PodTemplateSpec',
  ReplicationController: 'kind apiVersion metadata?:ObjectMeta spec?:ReplicationControllerSpec',
  ReplicationControllerSpec: 'replicas:*int minReadySeconds:int selector:{}string template:*PodTemplateSpec',
  ResourceClaim: 'name! request',
  ResourceClaimSpec: 'devices?:DeviceClaim',
  ResourceClaimTemplate: 'kind apiVersion metadata?:ObjectMeta spec!:ResourceClaimTemplateSpec',
  ResourceClaimTemplateSpec: 'metadata?:ObjectMeta spec!:ResourceClaimSpec',
  ResourceFieldSelector: 'containerName resource! divisor?:Quantity',
  ResourceMetricSource: 'name! target!:MetricTarget',
  ResourcePolicyRule:
    'verbs!:[]string apiGroups!:[]string resources!:[]string clusterScope:bool namespaces?:[]string',
  ResourcePool: 'name! generation!:int resourceSliceCount!:int',
  ResourcePoolStatusRequest: 'kind apiVersion metadata?:ObjectMeta spec!:ResourcePoolStatusRequestSpec',
  ResourcePoolStatusRequestSpec: 'driver! poolName:*string limit:*int',
  ResourceQuota: 'kind apiVersion metadata?:ObjectMeta spec?:ResourceQuotaSpec',
  ResourceQuotaSpec: 'hard:{}Quantity scopes:[]string scopeSelector:*ScopeSelector',
  ResourceRequirements: 'limits:{}Quantity requests:{}Quantity claims:[]ResourceClaim',
  ResourceResourceClaim: 'kind apiVersion metadata?:ObjectMeta spec!:ResourceClaimSpec',
  ResourceSlice: 'kind apiVersion metadata?:ObjectMeta spec!:ResourceSliceSpec',
  ResourceSliceSpec:
    'driver! pool!:ResourcePool nodeName:*string nodeSelector:*NodeSelector allNodes:*bool devices:[]Device perDeviceNodeSelection:*bool sharedCounters:[]CounterSet',
  RoleBinding: 'kind apiVersion metadata?:ObjectMeta subjects:[]RbacSubject roleRef!:RoleRef',
  RoleRef: 'apiGroup? kind! name!',
  RollingUpdateDaemonSet: 'maxUnavailable:*IntOrString maxSurge:*IntOrString',
  RollingUpdateDeployment: 'maxUnavailable:*IntOrString maxSurge:*IntOrString',
  RollingUpdateStatefulSetStrategy: 'partition:*int maxUnavailable:*IntOrString',
  RuleWithOperations:
    'operations:[]string apiGroups:[]string apiVersions:[]string resources:[]string scope:*string',
  RuntimeClass: 'kind apiVersion metadata?:ObjectMeta handler! overhead:*Overhead scheduling:*Scheduling',
  SELinuxOptions: 'user role type level',
  ScaleIOPersistentVolumeSource:
    'gateway! system! secretRef!:*SecretReference sslEnabled:bool protectionDomain storagePool storageMode volumeName fsType readOnly:bool',
  ScaleIOVolumeSource:
    'gateway! system! secretRef!:*LocalObjectReference sslEnabled:bool protectionDomain storagePool storageMode volumeName fsType readOnly:bool',
  Scheduling: 'nodeSelector:{}string tolerations:[]Toleration',
  ScopeSelector: 'matchExpressions:[]ScopedResourceSelectorRequirement',
  ScopedResourceSelectorRequirement: 'scopeName! operator! values:[]string',
  SeccompProfile: 'type! localhostProfile:*string',
  Secret: 'kind apiVersion metadata?:ObjectMeta immutable:*bool data:{}bytes stringData:{}string type',
  SecretEnvSource: 'name optional:*bool',
  SecretKeySelector: 'name key! optional:*bool',
  SecretProjection: 'name items:[]KeyToPath optional:*bool',
  SecretReference: 'name namespace',
  SecretVolumeSource: 'secretName items:[]KeyToPath defaultMode:*int optional:*bool',
  SecurityContext:
    'capabilities:*Capabilities privileged:*bool seLinuxOptions:*SELinuxOptions windowsOptions:*WindowsSecurityContextOptions runAsUser:*int runAsGroup:*int runAsNonRoot:*bool readOnlyRootFilesystem:*bool allowPrivilegeEscalation:*bool procMount:*string seccompProfile:*SeccompProfile appArmorProfile:*AppArmorProfile',
  Service: 'kind apiVersion metadata?:ObjectMeta spec?:ServiceSpec',
  ServiceAccount:
    'kind apiVersion metadata?:ObjectMeta secrets:[]ObjectReference imagePullSecrets:[]LocalObjectReference automountServiceAccountToken:*bool',
  ServiceAccountSubject: 'namespace! name!',
  ServiceAccountTokenProjection: 'audience expirationSeconds:*int path!',
  ServiceBackendPort: 'name number:int',
  ServiceCIDR: 'kind apiVersion metadata?:ObjectMeta spec?:ServiceCIDRSpec',
  ServiceCIDRSpec: 'cidrs:[]string',
  ServicePort: 'name protocol appProtocol:*string port!:int targetPort?:IntOrString nodePort:int',
  ServiceReference: 'namespace! name! path:*string port:*int',
  ServiceSpec:
    'ports:[]ServicePort selector:{}string clusterIP clusterIPs:[]string type externalIPs:[]string sessionAffinity loadBalancerIP loadBalancerSourceRanges:[]string externalName externalTrafficPolicy healthCheckNodePort:int publishNotReadyAddresses:bool sessionAffinityConfig:*SessionAffinityConfig ipFamilies:[]string ipFamilyPolicy:*string allocateLoadBalancerNodePorts:*bool loadBalancerClass:*string internalTrafficPolicy:*string trafficDistribution:*string',
  SessionAffinityConfig: 'clientIP:*ClientIPConfig',
  SleepAction: 'seconds!:int',
  StatefulSet: 'kind apiVersion metadata?:ObjectMeta spec?:StatefulSetSpec',
  StatefulSetOrdinals: 'start?:int',
  StatefulSetPersistentVolumeClaimRetentionPolicy: 'whenDeleted whenScaled',
  StatefulSetSpec:
    'replicas:*int selector!:*LabelSelector template!:PodTemplateSpec volumeClaimTemplates:[]PersistentVolumeClaim serviceName? podManagementPolicy updateStrategy?:StatefulSetUpdateStrategy revisionHistoryLimit:*int minReadySeconds:int persistentVolumeClaimRetentionPolicy:*StatefulSetPersistentVolumeClaimRetentionPolicy ordinals:*StatefulSetOrdinals',
  StatefulSetUpdateStrategy: 'type rollingUpdate:*RollingUpdateStatefulSetStrategy',
  StorageClass:
    'kind apiVersion metadata?:ObjectMeta provisioner! parameters:{}string reclaimPolicy:*string mountOptions:[]string allowVolumeExpansion:*bool volumeBindingMode:*string allowedTopologies:[]TopologySelectorTerm',
  StorageOSPersistentVolumeSource:
    'volumeName volumeNamespace fsType readOnly:bool secretRef:*ObjectReference',
  StorageOSVolumeSource: 'volumeName volumeNamespace fsType readOnly:bool secretRef:*LocalObjectReference',
  StorageVersionMigration: 'kind apiVersion metadata?:ObjectMeta spec?:StorageVersionMigrationSpec',
  StorageVersionMigrationSpec: 'resource!:GroupResource',
  Subject: 'kind! user:*UserSubject group:*GroupSubject serviceAccount:*ServiceAccountSubject',
  SuccessPolicy: 'rules!:[]SuccessPolicyRule',
  SuccessPolicyRule: 'succeededIndexes:*string succeededCount:*int',
  Sysctl: 'name! value!',
  TCPSocketAction: 'port!:IntOrString host',
  Taint: 'key! value effect! timeAdded:*any',
  TokenRequest: 'audience! expirationSeconds:*int',
  Toleration: 'key operator value effect tolerationSeconds:*int',
  TopologyConstraint: 'key!',
  TopologySelectorLabelRequirement: 'key! values!:[]string',
  TopologySelectorTerm: 'matchLabelExpressions:[]TopologySelectorLabelRequirement',
  TopologySpreadConstraint:
    'maxSkew!:int topologyKey! whenUnsatisfiable! labelSelector:*LabelSelector minDomains:*int nodeAffinityPolicy:*string nodeTaintsPolicy:*string matchLabelKeys:[]string',
  TypedLocalObjectReference: 'apiGroup?:*string kind! name!',
  TypedObjectReference: 'apiGroup?:*string kind! name! namespace:*string',
  UserSubject: 'name!',
  V1alpha2TypedLocalObjectReference: 'apiGroup kind! name!',
  V1beta1Device: 'name! basic:*BasicDevice',
  V1beta1DeviceClaim:
    'requests?:[]V1beta1DeviceRequest constraints:[]DeviceConstraint config:[]DeviceClaimConfiguration',
  V1beta1DeviceRequest:
    'name! deviceClassName? selectors:[]DeviceSelector allocationMode count:int adminAccess:*bool firstAvailable:[]DeviceSubRequest tolerations:[]DeviceToleration capacity:*CapacityRequirements',
  V1beta1ResourceClaim: 'kind apiVersion metadata?:ObjectMeta spec!:V1beta1ResourceClaimSpec',
  V1beta1ResourceClaimSpec: 'devices?:V1beta1DeviceClaim',
  V1beta1ResourceClaimTemplate: 'kind apiVersion metadata?:ObjectMeta spec!:V1beta1ResourceClaimTemplateSpec',
  V1beta1ResourceClaimTemplateSpec: 'metadata?:ObjectMeta spec!:V1beta1ResourceClaimSpec',
  V1beta1ResourceSlice: 'kind apiVersion metadata?:ObjectMeta spec!:V1beta1ResourceSliceSpec',
  V1beta1ResourceSliceSpec:
    'driver! pool!:ResourcePool nodeName nodeSelector:*NodeSelector allNodes:bool devices:[]V1beta1Device perDeviceNodeSelection:*bool sharedCounters:[]CounterSet',
  V1beta3LimitedPriorityLevelConfiguration:
    'nominalConcurrencyShares?:int limitResponse?:LimitResponse lendablePercent:*int borrowingLimitPercent:*int',
  V1beta3PriorityLevelConfiguration:
    'kind apiVersion metadata?:ObjectMeta spec?:V1beta3PriorityLevelConfigurationSpec',
  V1beta3PriorityLevelConfigurationSpec:
    'type! limited:*V1beta3LimitedPriorityLevelConfiguration exempt:*ExemptPriorityLevelConfiguration',
  V2HorizontalPodAutoscaler: 'kind apiVersion metadata?:ObjectMeta spec?:V2HorizontalPodAutoscalerSpec',
  V2HorizontalPodAutoscalerSpec:
    'scaleTargetRef!:CrossVersionObjectReference minReplicas:*int maxReplicas!:int metrics:[]MetricSpec behavior:*HorizontalPodAutoscalerBehavior',
  ValidatingAdmissionPolicy: 'kind apiVersion metadata?:ObjectMeta spec?:ValidatingAdmissionPolicySpec',
  ValidatingAdmissionPolicyBinding:
    'kind apiVersion metadata?:ObjectMeta spec?:ValidatingAdmissionPolicyBindingSpec',
  ValidatingAdmissionPolicyBindingSpec:
    'policyName paramRef:*ParamRef matchResources:*MatchResources validationActions:[]string',
  ValidatingAdmissionPolicySpec:
    'paramKind:*ParamKind matchConstraints:*MatchResources validations:[]Validation failurePolicy:*string auditAnnotations:[]AuditAnnotation matchConditions:[]MatchCondition variables:[]Variable',
  ValidatingWebhook:
    'name! clientConfig!:WebhookClientConfig rules:[]RuleWithOperations failurePolicy:*string matchPolicy:*string namespaceSelector:*LabelSelector objectSelector:*LabelSelector sideEffects!:*string timeoutSeconds:*int admissionReviewVersions!:[]string matchConditions:[]MatchCondition',
  ValidatingWebhookConfiguration: 'kind apiVersion metadata?:ObjectMeta webhooks:[]ValidatingWebhook',
  Validation: 'expression! message reason:*string messageExpression',
  Variable: 'name! expression!',
  Volume:
    'name! hostPath:*HostPathVolumeSource emptyDir:*EmptyDirVolumeSource gcePersistentDisk:*GCEPersistentDiskVolumeSource awsElasticBlockStore:*AWSElasticBlockStoreVolumeSource gitRepo:*GitRepoVolumeSource secret:*SecretVolumeSource nfs:*NFSVolumeSource iscsi:*ISCSIVolumeSource glusterfs:*GlusterfsVolumeSource persistentVolumeClaim:*PersistentVolumeClaimVolumeSource rbd:*RBDVolumeSource flexVolume:*FlexVolumeSource cinder:*CinderVolumeSource cephfs:*CephFSVolumeSource flocker:*FlockerVolumeSource downwardAPI:*DownwardAPIVolumeSource fc:*FCVolumeSource azureFile:*AzureFileVolumeSource configMap:*ConfigMapVolumeSource vsphereVolume:*VsphereVirtualDiskVolumeSource quobyte:*QuobyteVolumeSource azureDisk:*AzureDiskVolumeSource photonPersistentDisk:*PhotonPersistentDiskVolumeSource projected:*ProjectedVolumeSource portworxVolume:*PortworxVolumeSource scaleIO:*ScaleIOVolumeSource storageos:*StorageOSVolumeSource csi:*CSIVolumeSource ephemeral:*EphemeralVolumeSource image:*ImageVolumeSource',
  VolumeAttachment: 'kind apiVersion metadata?:ObjectMeta spec!:VolumeAttachmentSpec',
  VolumeAttachmentSource: 'persistentVolumeName:*string inlineVolumeSpec:*PersistentVolumeSpec',
  VolumeAttachmentSpec: 'attacher! source!:VolumeAttachmentSource nodeName!',
  VolumeAttributesClass: 'kind apiVersion metadata?:ObjectMeta driverName! parameters:{}string',
  VolumeDevice: 'name! devicePath!',
  VolumeMount:
    'name! readOnly:bool recursiveReadOnly:*string mountPath! subPath mountPropagation:*string subPathExpr',
  VolumeNodeAffinity: 'required:*NodeSelector',
  VolumeNodeResources: 'count:*int',
  VolumeProjection:
    'secret:*SecretProjection downwardAPI:*DownwardAPIProjection configMap:*ConfigMapProjection serviceAccountToken:*ServiceAccountTokenProjection clusterTrustBundle:*ClusterTrustBundleProjection podCertificate:*PodCertificateProjection',
  VolumeResourceRequirements: 'limits:{}Quantity requests:{}Quantity',
  VsphereVirtualDiskVolumeSource: 'volumePath! fsType storagePolicyName storagePolicyID',
  WebhookClientConfig: 'url:*string service:*ServiceReference caBundle:bytes',
  WeightedPodAffinityTerm: 'weight!:int podAffinityTerm!:PodAffinityTerm',
  WindowsSecurityContextOptions:
    'gmsaCredentialSpecName:*string gmsaCredentialSpec:*string runAsUserName:*string hostProcess:*bool',
  Workload: 'kind apiVersion metadata?:ObjectMeta spec!:WorkloadSpec',
  WorkloadPodGroupTemplateReference: 'workloadName! podGroupTemplateName!',
  WorkloadSpec: 'controllerRef:*V1alpha2TypedLocalObjectReference podGroupTemplates!:[]PodGroupTemplate',
};
