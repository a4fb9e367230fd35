import type { Mirrors } from '../../../../base/mirrors.ts';
import type { RunContext } from '../../../../runtime/context.ts';
import type { StringMap } from '../spec.ts';

/** What one Kustomization's run has to log in to key services with. */
export interface KeyServiceContext {
  ctx: RunContext;
  mirrors: Mirrors;
  /** The data of the decryption Secret. */
  keys: StringMap;
  /** That of `spec.decryption`. */
  serviceAccountName: string | undefined;
  /** The name of the ConfigMap of `--sops-vault-configmap`. */
  vaultConfigMap: string | undefined;
}

export interface KeyService {
  /** Names a key in messages. */
  describe(fields: unknown): string;
  /** `fields` is a key's entry in a file's metadata, which anyone who may commit can write. */
  decrypt(fields: unknown, signal: AbortSignal): Promise<Buffer>;
}
