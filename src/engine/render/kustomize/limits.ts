import { BuildFailure } from './failures.ts';

export const MIB = 2 ** 20;

/** docs/limits.md states each of these. */
export const limits = {
  depth: 64,
  /** A base counts each time it is included, since kustomize builds it each time. */
  references: 20_000,
  inputBytes: 128 * MIB,
  kustomizationBytes: 4 * MIB,
  /** In the root kustomization file, which is the only one that may have any. */
  unknownFields: 1000,
  encryptedBytes: 5 * MIB,
  /** The keys of Vault or a KMS that are tried for one file. */
  remoteKeys: 32,
  /** For one of those keys. All of a build's together have `timeoutMs`. */
  keyServiceTimeoutMs: 30_000,
  vaultAddressLength: 512,
  outputBytes: 128 * MIB,
  remotes: 50,
  remoteFileBytes: 32 * MIB,
  /** The targets of all symlinks in one remote repository. */
  remoteLinkBytes: 4 * MIB,
  timeoutMs: 120_000,
};

export function overLimit(problem: string): BuildFailure {
  return new BuildFailure(problem, { fix: 'Split the build into smaller Kustomizations' });
}
