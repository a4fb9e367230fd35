/** How an instance with only Roles reads the objects that `--sops-age-secret` and `--sops-vault-configmap` name. */
import { parseQualifiedName } from '../../api/spec-references.ts';
import { Failure } from '../../base/failure.ts';
import { accountMay } from '../../engine/apply/access-review.ts';
import type { ClusterReader } from './cluster.ts';
import type { Instance } from './instance.ts';

/** Those outside the watched namespaces, where the instance is no admin. */
function unwatchedObjects({ flags, namespace: own, confinedTo }: Instance) {
  return [
    { flag: 'sops-age-secret', resource: 'secrets', value: flags.sopsAgeSecret },
    { flag: 'sops-vault-configmap', resource: 'configmaps', value: flags.sopsVaultConfigmap },
  ]
    .flatMap(({ value, ...object }) => (value ? { ...object, ...parseQualifiedName(value, own) } : []))
    .filter(({ namespace }) => confinedTo && !confinedTo.includes(namespace));
}

/** Only for its own namespace. A team may be able to edit the flags, and must not get any other Secret that way. */
export function sopsRules(instance: Instance): object[] {
  return unwatchedObjects(instance)
    .filter(({ namespace }) => namespace === instance.namespace)
    .map(({ resource, name }) => ({
      apiGroups: [''],
      resources: [resource],
      resourceNames: [name],
      verbs: ['get'],
    }));
}

export async function sopsFindings(kube: ClusterReader, instance: Instance): Promise<Failure[]> {
  const findings: Failure[] = [];
  for (const { flag, ...object } of unwatchedObjects(instance)) {
    const { namespace, name } = object;
    if (namespace === instance.namespace || (await accountMay(kube, instance, { verb: 'get', ...object })))
      continue;
    const message = `an instance with only Roles gets no right to read ${namespace}/${name}, which --${flag} names`;
    const fix = `Put such an object in ${instance.namespace} and add "-- --${flag}=NAME", or add --unset=${flag}`;
    findings.push(new Failure('SopsFlagUnusable', message, { fix }));
  }
  return findings;
}
