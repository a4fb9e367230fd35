/** The ConfigMap of `kubeConfig.configMapRef`. */
import { Failure } from '../../../base/failure.ts';
import type { SecretData } from '../../../runtime/context.ts';
import { isCertificate } from '../connection.ts';

/** A name becomes the path of a request, so it may hold nothing that ends or leaves one. */
const clusterNames = {
  aws: [
    /^arn:aws[\w-]*:eks:([a-z0-9-]{1,100}):\d{1,30}:cluster\/(\w[\w-]{0,199})$/,
    'arn:aws:eks:REGION:ACCOUNT:cluster/NAME',
  ],
  azure: [
    /^\/subscriptions\/[\w-]{36}\/resourceGroups\/[\p{L}\d_().-]{0,199}[\p{L}\d_()-]\/providers\/Microsoft\.ContainerService\/managedClusters\/[\w-]{1,200}$/iu,
    '/subscriptions/ID/resourceGroups/GROUP/providers/Microsoft.ContainerService/managedClusters/NAME',
  ],
  gcp: [
    /^projects\/\w[\w.:-]{0,199}\/locations\/[\w-]{1,200}\/clusters\/[\w-]{1,200}$/,
    'projects/PROJECT/locations/LOCATION/clusters/NAME',
  ],
} as const;

export interface ClusterSettings {
  provider: keyof typeof clusterNames | 'generic';
  /** The cluster's name in its cloud. Empty where `address` and `ca` make it needless. */
  cluster: string;
  /** As it was written, since it is also the default audience. */
  address: string | undefined;
  ca: string | undefined;
  serviceAccountName: string | undefined;
  audiences: string[] | undefined;
}

/** `label` names the ConfigMap in messages. */
export function parseClusterSettings(data: SecretData, label: string): ClusterSettings {
  const read = (key: string) => data[key]?.toString().trim() || undefined;
  const invalid = (problem: string, fix: string) =>
    new Failure('InvalidKubeconfig', `${label} ${problem}`, { fix });
  const [provider, cluster = '', address, ca] = ['provider', 'cluster', 'address', 'ca.crt'].map(read);
  if (provider !== 'generic' && provider !== 'aws' && provider !== 'azure' && provider !== 'gcp') {
    const problem = provider ? `has the unknown provider ${JSON.stringify(provider)}` : 'has no provider';
    throw invalid(problem, 'Set its key "provider" to aws, azure, gcp or generic');
  }
  if (address ? !serverAt(address) : provider === 'generic')
    throw invalid(
      'has no https address',
      'Set its key "address" to a URL such as https://api.example.com:6443',
    );
  if (ca && !isCertificate(ca))
    throw invalid('has a ca.crt that is no certificate', 'Give it in PEM, not in base64');
  // EKS has the cluster's name and region in every token.
  if (provider !== 'generic' && (provider === 'aws' || !address || !ca)) {
    const [pattern, example] = clusterNames[provider];
    if (!pattern.test(cluster))
      throw invalid(`names no cluster of ${provider}`, `Set its key "cluster" to ${example}`);
  }
  const audiences = read('audiences')?.split(/\s*\n\s*/);
  return { provider, cluster, address, ca, audiences, serviceAccountName: read('serviceAccountName') };
}

/** Undefined unless the address is for HTTPS, which is the default. */
export function serverAt(address: string): URL | undefined {
  const url = address.includes('://') ? address : `https://${address}`;
  return /^https:/i.test(url) && URL.canParse(url) ? new URL(url) : undefined;
}

export function eksClusterOf(arn: string): { region: string; name: string } {
  const [, region = '', name = ''] = clusterNames.aws[0].exec(arn) ?? [];
  return { region, name };
}
