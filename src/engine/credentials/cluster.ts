import { LRUCache } from 'lru-cache';
import type { KubeConfigRef } from '../../api/owner-fields.ts';
import { fingerprint } from '../../base/digest.ts';
import { Failure, orFailure } from '../../base/failure.ts';
import { listAt, textAt, valueAt } from '../../base/json.ts';
import type { KubeObject } from '../../base/objects.ts';
import { KubeClient } from '../../clients/kube/client.ts';
import { type Impersonation, inlineClusterConfig } from '../../clients/kube/config.ts';
import { isTenant, type TenancySettings } from '../../runtime/access/settings.ts';
import type { RunContext } from '../../runtime/context.ts';

/** An evicted client needs no closing: its idle sockets time out. */
const MAX_CONNECTIONS = 256;
const MAX_NAME_LENGTH = 253;
const DEFAULT_KEYS = ['value', 'value.yaml'];

/** The spec fields that choose the service account and the cluster to apply with. */
export interface IdentitySpec {
  serviceAccountName?: string | undefined;
  kubeConfig?: KubeConfigRef | undefined;
}

/** The cluster and service account that an object applies with. Derived from the spec; no Secret is read. */
export interface TenantIdentity {
  /** '' for our own cluster; otherwise it names the kubeconfig. */
  cluster: string;
  /** Undefined if there is no impersonation, so the connection's own permissions apply. */
  serviceAccount: { namespace: string; name: string } | undefined;
}

export interface TargetCluster extends TenantIdentity {
  /** Impersonates the service account, if there is one. */
  kube: KubeClient;
  /** Equal for clients that share a server, credentials and an address guard, before impersonation. '' for our own. */
  connection: string;
}

/** `spec` may be any manifest's, not yet validated: one tenant's runs ask about the owners of all others. */
export function tenantIdentityOf(spec: unknown, namespace: string, tenancy: TenancySettings): TenantIdentity {
  const name = textAt(spec, 'serviceAccountName') || tenancy.defaultServiceAccount;
  const config = valueAt(spec, 'kubeConfig');
  const key = textAt(config, 'secretRef', 'key') || DEFAULT_KEYS[0];
  // A ConfigMap has no key, so it differs from a Secret of the same name.
  const holder = valueAt(config, 'secretRef')
    ? [textAt(config, 'secretRef', 'name'), key]
    : [textAt(config, 'configMapRef', 'name')];
  return {
    cluster: config ? [namespace, ...holder].join('/') : '',
    serviceAccount: name ? { namespace, name } : undefined,
  };
}

/**
 * A name that no header can carry becomes one that no account has. The request is then refused, where it would
 * otherwise fail the run of any other tenant that asks what this account may do.
 */
export function impersonationOf({ serviceAccount }: TenantIdentity): Impersonation | undefined {
  if (!serviceAccount) return undefined;
  const name = serviceAccount.name.slice(0, MAX_NAME_LENGTH + 1).replace(/[^!-~]/g, '?');
  return { user: `system:serviceaccount:${serviceAccount.namespace}:${name}` };
}

export function isSameTenant(a: TenantIdentity, b: TenantIdentity): boolean {
  return a.cluster === b.cluster && impersonationOf(a)?.user === impersonationOf(b)?.user;
}

/** Provides the client that each object applies with. Share one instance, since it caches the connections. */
export class ClusterClients {
  readonly #connections = new LRUCache<string, KubeClient>({ max: MAX_CONNECTIONS });

  async targetOf(spec: IdentitySpec, ctx: RunContext): Promise<TargetCluster> {
    const identity = tenantIdentityOf(spec, ctx.self.namespace, ctx.tenancy);
    const { kube, connection } = spec.kubeConfig
      ? await this.#connect(spec.kubeConfig, ctx)
      : { kube: ctx.kube, connection: '' };
    return { ...identity, connection, kube: kube.as(impersonationOf(identity)) };
  }

  /** For finalization, which must finish even if the Secret, ConfigMap or ServiceAccount was deleted first. */
  async targetIfPresent(spec: IdentitySpec, ctx: RunContext): Promise<TargetCluster | { missing: string }> {
    const { namespace } = ctx.self;
    const { serviceAccount } = tenantIdentityOf(spec, namespace, ctx.tenancy);
    const [kind, name] = spec.kubeConfig
      ? ['Secret', spec.kubeConfig.secretRef?.name]
      : ['ServiceAccount', serviceAccount?.name];
    if (name && !(await ctx.kube.get({ apiVersion: 'v1', kind, namespace, name }, { metadataOnly: true }))) {
      return { missing: `the ${kind} ${namespace}/${name} is gone` };
    }
    const target = await orFailure(() => this.targetOf(spec, ctx));
    if (!(target instanceof Failure)) return target;
    // Settings that never worked must not keep an object that has nothing to delete.
    if (target.code === 'IdentityUnavailable' || !hasApplied(ctx.object)) return { missing: target.message };
    throw target;
  }

  async #connect(
    { secretRef, configMapRef }: KubeConfigRef,
    ctx: RunContext,
  ): Promise<Pick<TargetCluster, 'kube' | 'connection'>> {
    const { connection, load } = configMapRef
      ? await (await import('./cloud/clusters.ts')).clusterInConfigMap(configMapRef.name, ctx)
      : await clusterInSecret(secretRef, ctx);
    const kube = this.#connections.get(connection) ?? KubeClient.connect(await load(), ctx.signal);
    this.#connections.set(connection, kube);
    // The connection outlives the run that made it.
    return { kube: kube.withSignal(ctx.signal), connection };
  }
}

function hasApplied({ status }: KubeObject): boolean {
  return listAt(status, 'inventory', 'entries').length > 0 || textAt(status, 'storageNamespace') !== '';
}

async function clusterInSecret(secretRef: KubeConfigRef['secretRef'], ctx: RunContext) {
  const { name = '', key } = secretRef ?? {};
  const data = await ctx.secret(name);
  const keys = key ? [key] : DEFAULT_KEYS;
  const source = keys.map((candidate) => data[candidate]).find(Buffer.isBuffer);
  const label = `the Secret ${ctx.self.namespace}/${name}`;
  if (!source) {
    throw new Failure('InvalidKubeconfig', `${label} has no key ${keys.join(' or ')}`, {
      fix: 'Put the kubeconfig under that key, or set spec.kubeConfig.secretRef.key',
    });
  }
  const guard = ctx.addressGuard();
  const { kubeconfigs } = ctx.settings;
  // A program would run with Fairlead's own token, files and environment.
  const allowed = { ...kubeconfigs, exec: kubeconfigs.exec && !isTenant(ctx.tenancy, ctx.self.namespace) };
  return {
    connection: fingerprint([source.toString(), guard, allowed]),
    load: () => inlineClusterConfig(source.toString(), label, guard, allowed),
  };
}
