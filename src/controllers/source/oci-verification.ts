/** The `spec.verify` of an OCIRepository or a HelmChart. */

import type { OCIRepository } from '../../api/oci-repository.ts';
import type { Artifact } from '../../api/status.ts';
import { fingerprint } from '../../base/digest.ts';
import { Failure, inField } from '../../base/failure.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { UNREACHABLE } from '../../clients/kube/errors.ts';
import type { RegistryRepository } from '../../clients/oci/repository.ts';
import { compileRegex } from '../../dialects/regex.ts';
import { connectionFrom } from '../../engine/credentials/connection.ts';
import { verifyImage } from '../../engine/verify/image-signatures.ts';
import {
  checkSignatureProvider,
  keyPolicyOf,
  type SignaturePolicy,
  VERIFICATION_ERROR,
} from '../../engine/verify/signature-policy.ts';
import type { RunContext } from '../../runtime/context.ts';
import { defineMemory } from '../../runtime/memory.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';
import { CHART_UNVERIFIED, Unverified } from './unverified.ts';

type VerifiedSpec = Pick<OCIRepository['spec'], 'verify' | 'certSecretRef' | 'proxySecretRef'>;
type Verify = NonNullable<VerifiedSpec['verify']>;

/** An archive that was made from a manifest, which passed a policy. */
interface Passed {
  policy: string;
  manifest: string;
  archive: string;
}

/** Not in the status, which doesn't say which keys were trusted, nor which manifest a chart came from. */
const lastPassed = defineMemory<{ passed?: Passed }>(() => ({}));

export function checkProvider({ verify }: VerifiedSpec): void {
  try {
    if (verify) checkSignatureProvider(verify);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw new Unverified(error.reason, error.message, { ...error, field: ['spec', 'verify', 'provider'] });
  }
}

/** With keys, the identities are ignored, as in Flux. */
export function checkIdentities({ verify }: VerifiedSpec): void {
  for (const [index, identity] of (verify?.secretRef ? [] : (verify?.matchOIDCIdentity ?? [])).entries())
    for (const part of ['issuer', 'subject'] as const)
      inField(['spec', 'verify', 'matchOIDCIdentity', index, part], () => compileRegex(identity[part]));
}

export class Verification {
  readonly #spec: VerifiedSpec;
  readonly #policy: SignaturePolicy;
  readonly #ctx: RunContext;
  readonly #mirrors: Mirrors;

  /** Undefined if the spec asks for none. */
  static async of(spec: VerifiedSpec, ctx: RunContext, mirrors: Mirrors): Promise<Verification | undefined> {
    if (!spec.verify) return undefined;
    checkProvider(spec);
    const policy = await policyOf(spec.verify, ctx).catch(unverified(openingFor(spec)));
    return new Verification(spec, policy, ctx, mirrors);
  }

  /** As `of`. If the run then fails, as when the registry is down, a verdict under other keys doesn't outlast it. */
  static async begin(
    spec: VerifiedSpec,
    stored: Artifact | undefined,
    ctx: ReconcileContext<object>,
    mirrors: Mirrors,
  ) {
    const verification = await Verification.of(spec, ctx, mirrors);
    if (!stored || !verification?.covers(stored)) ctx.clearCondition('SourceVerified');
    return verification;
  }

  private constructor(spec: VerifiedSpec, policy: SignaturePolicy, ctx: RunContext, mirrors: Mirrors) {
    this.#spec = spec;
    this.#policy = policy;
    this.#ctx = ctx;
    this.#mirrors = mirrors;
  }

  /** Whether `artifact` passed this policy, and was made from `manifest` if that is given. */
  covers(artifact: Artifact, manifest?: string): boolean {
    const { passed } = this.#ctx.memory(lastPassed);
    if (passed?.policy !== fingerprint(this.#policy) || passed.archive !== artifact.digest) return false;
    return manifest === undefined || manifest === passed.manifest;
  }

  /** Call with the artifact that was made from a verified manifest. */
  record(artifact: Artifact, manifest: string): void {
    const policy = fingerprint(this.#policy);
    this.#ctx.memory(lastPassed).passed = { policy, manifest, archive: artifact.digest };
  }

  verifyArtifact(repository: RegistryRepository, digest: string): Promise<void> {
    return this.#verify(repository, digest).catch(unverified(openingFor(this.#spec)));
  }

  /** Returns the digest to download, since the tag may move meanwhile. */
  verifyChart(image: { repository: RegistryRepository; tag: string } | undefined): Promise<string> {
    const verify = async () => {
      if (!image) {
        throw new Failure(VERIFICATION_ERROR, 'only a chart in an OCI registry can have a cosign signature', {
          fix: 'Use a HelmRepository of the type oci, or remove verify',
        });
      }
      const digest = await image.repository.resolve(image.tag, this.#ctx.signal);
      await this.#verify(image.repository, digest);
      return digest;
    };
    return verify().catch(unverified('chart verification error', CHART_UNVERIFIED));
  }

  async #verify(repository: RegistryRepository, digest: string): Promise<void> {
    const ctx = this.#ctx;
    const memory = ctx.memory(lastPassed);
    const { passed } = memory;
    const read = (ref: { name: string } | undefined) => ref && ctx.secret(ref.name);
    const { certSecretRef, proxySecretRef } = this.#spec;
    const connection = connectionFrom({ cert: await read(certSecretRef), proxy: await read(proxySecretRef) });
    const context = { signal: ctx.signal, mirrors: this.#mirrors, guard: ctx.addressGuard(), connection };
    // A signature may have been deleted, and then suspending the source must not bring the old verdict back.
    memory.passed = undefined;
    const signer = await verifyImage(repository, digest, this.#policy, context);
    memory.passed = passed;
    ctx.log.debug({}, `${repository.image.name}@${digest} is signed by ${signer}`);
  }
}

async function policyOf(verify: Verify, ctx: RunContext): Promise<SignaturePolicy> {
  const { secretRef, trustedRootSecretRef, matchOIDCIdentity: identities = [] } = verify;
  if (secretRef) return keyPolicyOf(secretRef.name, await ctx.secret(secretRef.name));
  checkIdentities({ verify });
  if (!trustedRootSecretRef) return { identities };
  const trustedRoot = (await ctx.secret(trustedRootSecretRef.name))['trusted_root.json'];
  if (trustedRoot) return { identities, trustedRoot: trustedRoot.toString() };
  throw new Failure(VERIFICATION_ERROR, `the Secret ${trustedRootSecretRef.name} has no trusted_root.json`, {
    fix: 'Store the trusted root under that name',
  });
}

/** Flux's first words, which Alerts filter on. */
function openingFor({ verify }: VerifiedSpec): string {
  return `failed to verify the signature using provider 'cosign${verify?.secretRef ? '' : ' keyless'}'`;
}

/** An outage of the API server says nothing about the keys. */
function unverified(opening: string, eventReason?: string) {
  return (error: unknown): never => {
    if (!(error instanceof Failure) || error.reason === UNREACHABLE) throw error;
    throw new Unverified(VERIFICATION_ERROR, `${opening}: ${error.message}`, {
      ...error,
      eventReason,
      cause: error,
    });
  };
}
