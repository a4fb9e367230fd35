/** The `spec.verify` of an OCIRepository or a HelmChart. */

import { type CommonStatus, conditionOf } from '../../api/conditions.ts';
import type { Resource } from '../../api/define-kind.ts';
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
  NoTrustedSignature,
  type SignaturePolicy,
  VERIFICATION_ERROR,
} from '../../engine/verify/signature-policy.ts';
import type { RunContext } from '../../runtime/context.ts';
import { defineMemory } from '../../runtime/memory.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';
import { CHART_UNVERIFIED, Unverified } from './unverified.ts';

type VerifiedSpec = Pick<OCIRepository['spec'], 'verify' | 'certSecretRef' | 'proxySecretRef'>;
type Verify = NonNullable<VerifiedSpec['verify']>;
type VerifiedSource = Resource<VerifiedSpec, CommonStatus>;

/** What the status doesn't say about its verdict. */
interface LastVerdict {
  /** The policy's fingerprint. After a restart, that of the first policy that is read. */
  policy?: string;
  /** The archive that passed, and the manifest that it was made from. */
  passed?: { archive: string; manifest: string };
}

const lastVerdict = defineMemory<LastVerdict>(() => ({}));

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
  /** Whether the status says that the source passed this policy. If so, a check that can't finish changes nothing. */
  readonly hasPassed: boolean;
  readonly #spec: VerifiedSpec;
  readonly #policy: SignaturePolicy;
  readonly #ctx: RunContext;
  readonly #mirrors: Mirrors;

  /** Undefined if the spec asks for none. */
  static async of(source: VerifiedSource, ctx: RunContext, mirrors: Mirrors) {
    const { spec } = source;
    if (!spec.verify) return undefined;
    checkProvider(spec);
    const policy = await policyOf(spec.verify, ctx).catch((error: unknown) => {
      throw asUnverified(error, openingFor(spec));
    });
    return new Verification(source, policy, ctx, mirrors);
  }

  /** As `of`. If the run then fails, as when the registry is down, a verdict under other keys doesn't outlast it. */
  static async begin(source: VerifiedSource, ctx: ReconcileContext<object>, mirrors: Mirrors) {
    const verification = await Verification.of(source, ctx, mirrors);
    if (!verification?.hasPassed) ctx.clearCondition('SourceVerified');
    return verification;
  }

  private constructor(source: VerifiedSource, policy: SignaturePolicy, ctx: RunContext, mirrors: Mirrors) {
    this.#spec = source.spec;
    this.#policy = policy;
    this.#ctx = ctx;
    this.#mirrors = mirrors;
    const last = ctx.memory(lastVerdict);
    last.policy ??= fingerprint(policy);
    const { status, observedGeneration } = conditionOf(source.status, 'SourceVerified') ?? {};
    const isForThisSpec = observedGeneration === source.metadata.generation;
    this.hasPassed = status === 'True' && isForThisSpec && last.policy === fingerprint(policy);
  }

  /** Whether `artifact` passed this policy since the start, and was made from `manifest` if that is given. */
  covers(artifact: Artifact, manifest?: string): boolean {
    const { policy, passed } = this.#ctx.memory(lastVerdict);
    if (policy !== fingerprint(this.#policy) || passed?.archive !== artifact.digest) return false;
    return manifest === undefined || manifest === passed.manifest;
  }

  /** Call with the artifact that was made from a verified manifest. */
  record(artifact: Artifact, manifest: string): void {
    const last = this.#ctx.memory(lastVerdict);
    last.policy = fingerprint(this.#policy);
    last.passed = { archive: artifact.digest, manifest };
  }

  verifyArtifact(repository: RegistryRepository, digest: string): Promise<void> {
    return this.#verify(repository, digest).catch((error: unknown) =>
      this.#fail(error, openingFor(this.#spec)),
    );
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
    return verify().catch((error: unknown) =>
      this.#fail(error, 'chart verification error', CHART_UNVERIFIED),
    );
  }

  async #verify(repository: RegistryRepository, digest: string): Promise<void> {
    const ctx = this.#ctx;
    const read = (ref: { name: string } | undefined) => ref && ctx.secret(ref.name);
    const { certSecretRef, proxySecretRef } = this.#spec;
    const connection = connectionFrom({ cert: await read(certSecretRef), proxy: await read(proxySecretRef) });
    const context = { signal: ctx.signal, mirrors: this.#mirrors, guard: ctx.addressGuard(), connection };
    const signer = await verifyImage(repository, digest, this.#policy, context);
    ctx.log.debug({}, `${repository.image.name}@${digest} is signed by ${signer}`);
  }

  #fail(error: unknown, opening: string, eventReason?: string): never {
    const failure = asUnverified(error, opening, eventReason);
    // A signature may have been deleted, and then suspending the source must not bring the old verdict back.
    if (error instanceof NoTrustedSignature) this.#ctx.memory(lastVerdict).passed = undefined;
    else if (this.hasPassed && failure instanceof Unverified)
      throw new Failure(failure.reason, failure.message, failure);
    throw failure;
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
function asUnverified(error: unknown, opening: string, eventReason?: string): unknown {
  if (!(error instanceof Failure) || error.reason === UNREACHABLE) return error;
  const options = { ...error, eventReason, cause: error };
  return new Unverified(VERIFICATION_ERROR, `${opening}: ${error.message}`, options);
}
