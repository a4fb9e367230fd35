/**
 * sops runs with no network. So Fairlead has the key services decrypt a file's data key, or its shares, and
 * encrypts the result again for an age identity that lasts for one run.
 */
import { armor, Encrypter, generateX25519Identity, identityToRecipient } from 'age-encryption';
import { getOrInsert } from '../../../../base/collections.ts';
import { withDeadline } from '../../../../base/concurrency.ts';
import { fingerprint } from '../../../../base/digest.ts';
import { Failure, orFailure } from '../../../../base/failure.ts';
import { shortList, truncateMiddle } from '../../../../base/text.ts';
import { limits } from '../limits.ts';
import type { RewrappedKeys } from '../sops.ts';
import { hasLocalKey, type KeyGroup, type RemoteKey, type SopsKeys } from '../sops-metadata.ts';
import { awsKms, azureKeyVault, googleKms } from './cloud-kms.ts';
import type { KeyService, KeyServiceContext } from './context.ts';
import { vault } from './vault.ts';

const keyServices: Partial<Record<RemoteKey['service'], (context: KeyServiceContext) => KeyService>> = {
  kms: awsKms,
  gcp_kms: googleKms,
  azure_kv: azureKeyVault,
  hc_vault: vault,
};

const unknownService: KeyService = {
  describe: () => 'a key of HuaweiCloud KMS',
  decrypt: async () => {
    throw new Failure('BuildFailed', 'Fairlead has no client for that service', {
      fix: 'Add another kind of key with "sops updatekeys"',
    });
  },
};

export class Rewrapper {
  readonly #context: KeyServiceContext;
  readonly #identity = generateX25519Identity();
  readonly #services = new Map<RemoteKey['service'], KeyService>();
  /** The documents of one file become objects with the same encrypted data key. */
  readonly #answers = new Map<string, Promise<Buffer | Failure>>();
  /** Keys that failed for one file are tried last for the next, so a dead server delays a build only once. */
  readonly #failed = new Set<string>();
  #spentMs = 0;

  constructor(context: KeyServiceContext) {
    this.#context = context;
  }

  async rewrap({ groups, threshold }: SopsKeys): Promise<RewrappedKeys> {
    if (groups.flatMap(({ remote }) => remote).length > limits.remoteKeys) {
      throw new Failure('BuildFailed', `it has more than ${limits.remoteKeys} keys of Vault or a KMS`, {
        fix: 'Remove some with "sops updatekeys"',
      });
    }
    const identity = await this.#identity;
    const failures: Failure[] = [];
    const rewrapped = new Map<KeyGroup, KeyGroup>();
    for (const group of groups) {
      if (rewrapped.size >= threshold) break;
      const share = await this.#shareOf(group, failures);
      if (share) rewrapped.set(group, { ...group, age: [await ageKeyFor(share, identity)], pgp: [] });
    }
    const lacksLocalKeys = groups.some((group) => !rewrapped.has(group) && hasLocalKey(group));
    return {
      identity,
      groups: groups.map((group) => rewrapped.get(group) ?? group),
      failure: rewrapped.size < threshold ? this.#explain(failures, threshold, lacksLocalKeys) : undefined,
    };
  }

  async #shareOf({ remote }: KeyGroup, failures: Failure[]): Promise<Buffer | undefined> {
    const keys = remote.map(({ service: name, fields }) => {
      const open = () => keyServices[name]?.(this.#context) ?? unknownService;
      const service = getOrInsert(this.#services, name, open);
      return { name, service, fields, label: truncateMiddle(service.describe(fields), 200) };
    });
    keys.sort((a, b) => Number(this.#failed.has(a.label)) - Number(this.#failed.has(b.label)));
    for (const { name, service, fields, label } of keys) {
      const ask = () => orFailure(() => this.#timed((signal) => service.decrypt(fields, signal)));
      const answer = await getOrInsert(this.#answers, fingerprint([name, fields]), ask);
      if (!(answer instanceof Failure)) return answer;
      this.#failed.add(label);
      failures.push(answer.wrap(label));
    }
    return undefined;
  }

  /** What was decrypted in time is cached, so the retry of a build that runs out of it gets further. */
  async #timed(task: (signal: AbortSignal) => Promise<Buffer>): Promise<Buffer> {
    const { keyServiceTimeoutMs, timeoutMs } = limits;
    const timedOut = (message: string) =>
      new Failure('Timeout', message, { fix: 'Check that the service is reachable from here' });
    if (this.#spentMs > timeoutMs)
      throw timedOut(`the build has waited more than ${timeoutMs / 1000}s for key services`);
    const noAnswer = () => timedOut(`no answer within ${keyServiceTimeoutMs / 1000}s`);
    const startedAt = performance.now();
    try {
      return await withDeadline(this.#context.ctx.signal, keyServiceTimeoutMs, noAnswer, task);
    } finally {
      this.#spentMs += performance.now() - startedAt;
    }
  }

  #explain(failures: readonly Failure[], threshold: number, lacksLocalKeys: boolean): Failure {
    const problem =
      threshold > 1 ? `fewer than ${threshold} of its key groups decrypt` : 'none of the keys decrypts it';
    const causes = failures.map(({ message }) => message);
    if (lacksLocalKeys) causes.push('no private key for its age or PGP recipients');
    const message = `${problem}: ${shortList(causes, 4, '; ')}`;
    // The Pod may reach servers that the user's machine doesn't.
    const unknowable = ({ reason }: Failure) =>
      ['NotSimulated', 'ConnectionFailed', 'Timeout'].includes(reason);
    if (this.#context.ctx.dryRun && failures.some(unknowable))
      return new Failure('NotSimulated', `a dry run can't decrypt it: ${shortList(causes, 4, '; ')}`, {
        terminal: true,
      });
    const isDenied = failures.length > 0 && failures.every(({ reason }) => reason === 'AccessDenied');
    // Never terminal: a right or a server can come back without any change that Fairlead sees.
    return new Failure(isDenied ? 'AccessDenied' : 'BuildFailed', message, {
      fix:
        failures[0]?.fix ?? 'Put the private keys of more groups in the Secret of spec.decryption.secretRef',
      retryAfterMs: failures[0]?.retryAfterMs,
    });
  }
}

async function ageKeyFor(share: Buffer, identity: string): Promise<object> {
  const recipient = await identityToRecipient(identity);
  const encrypter = new Encrypter();
  encrypter.addRecipient(recipient);
  return { recipient, enc: armor.encode(await encrypter.encrypt(share)) };
}
