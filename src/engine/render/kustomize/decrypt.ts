import type { LRUCache } from 'lru-cache';
import { Kustomization } from '../../../api/kustomization.ts';
import { fingerprint } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import { isRecord, parseJson, stringifyJson, valueAt } from '../../../base/json.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { secretValuesIn } from '../../../base/secret-redactor.ts';
import type { Caller } from '../../../clients/exec/run.ts';
import { hasBehaviour, staysEncrypted } from '../../apply/conventions.ts';
import { BuildFailure } from './failures.ts';
import { limits, MIB } from './limits.ts';
import { asKubeObject, nameOfObject } from './objects.ts';
import { decryptFile, type KeyServices, type SopsJob } from './sops.ts';
import { encryptedFormatOf, type SopsFormat, sopsFormatOf, sopsFormats } from './sops-formats.ts';
import type { StringMap } from './spec.ts';
import { contentOf, type StagedContent } from './stage.ts';

interface DecryptorOptions {
  /** Whether the spec has `decryption`. */
  enabled: boolean;
  keys: StringMap;
  keyServices: KeyServices | undefined;
  conceal?: (secret: string) => void;
  /** If set, nothing is decrypted, and this is called with each file that would have been. */
  onEncrypted?: (file: string) => void;
  cache: LRUCache<string, Buffer>;
  caller: Caller;
}

/** Decrypts the files and objects of one build. Input that needs no decryption is returned by identity. */
export class Decryptor {
  readonly #options: DecryptorOptions;

  constructor(options: DecryptorOptions) {
    this.#options = options;
  }

  /** A generator's file or a patch, before the build. */
  async file(content: StagedContent, format: SopsFormat, name: string): Promise<StagedContent> {
    const { enabled, onEncrypted } = this.#options;
    if (!enabled || content.size > limits.inputBytes) return content;
    const text = (await content.read()).toString();
    if (!sopsFormats[format].marker.test(text)) return content;
    if (!onEncrypted) return { ...contentOf(await this.#decrypt(name, text, format, format)), secret: true };
    onEncrypted(name);
    return content;
  }

  /** An object after the build: encrypted as a whole, or a Secret whose values are encrypted files. */
  async object(object: KubeObject): Promise<KubeObject> {
    const { enabled, onEncrypted } = this.#options;
    const isSecret = object.apiVersion === 'v1' && object.kind === 'Secret';
    if (staysEncrypted(object)) return object;
    if (isSecret && 'sops' in object && !enabled && !hasBehaviour('skip', Kustomization, object)) {
      throw new BuildFailure(`${nameOfObject(object)} is SOPS encrypted, but decryption is not set up`, {
        reason: 'ReconciliationFailed',
        fix: 'Set spec.decryption, with provider: sops and a secretRef',
      });
    }
    if (!enabled || onEncrypted) return object;
    if (!valueAt(object, 'sops', 'mac')) return isSecret ? this.#secretValues(object) : object;
    const plain = await this.#decrypt(nameOfObject(object), stringifyJson(object), 'json', 'json');
    return asKubeObject(parseJson(plain.toString()));
  }

  async #secretValues(secret: KubeObject): Promise<KubeObject> {
    let result = secret;
    for (const [key, value] of Object.entries(isRecord(secret.data) ? secret.data : {})) {
      const text = Buffer.from(String(value), 'base64').toString();
      const format = encryptedFormatOf(text);
      if (!format) continue;
      const plain = await this.#decrypt(`${key} in ${nameOfObject(secret)}`, text, format, sopsFormatOf(key));
      result = { ...result, data: { ...Object(result.data), [key]: plain.toString('base64') } };
    }
    return result;
  }

  async #decrypt(subject: string, text: string, from: SopsFormat, to: SopsFormat): Promise<Buffer> {
    if (text.length > limits.encryptedBytes) {
      throw new BuildFailure(`${subject} is encrypted and larger than ${limits.encryptedBytes / MIB} MiB`, {
        fix: 'Split it; a Secret holds at most 1 MiB',
      });
    }
    const { keys, conceal } = this.#options;
    try {
      const plain = await this.#cached({ text, from, to, keys });
      if (conceal) for (const value of decryptedValues(plain.toString(), text)) conceal(value);
      return plain;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      throw error.wrap(subject).with({ code: error.code === 'KeysElsewhere' ? error.code : 'Decryption' });
    }
  }

  async #cached(job: SopsJob): Promise<Buffer> {
    const { keyServices, cache, caller } = this.#options;
    // The cache key includes the decryption keys, so no tenant gets what another's keys decrypted.
    const shared = fingerprint(job);
    // A key service decides anew for each Kustomization, even if the credentials are the same.
    const own = `${shared} ${keyServices?.cacheScope}`;
    const known = cache.get(shared) ?? cache.get(own);
    if (known) return known;
    const { plain, usedService } = await decryptFile(job, keyServices, caller);
    cache.set(usedService ? own : shared, plain);
    return plain;
  }
}

/** Values that SOPS left unencrypted, such as an object's name, are not secret. */
function decryptedValues(plain: string, encrypted: string): string[] {
  const clear = new Set(secretValuesIn(encrypted));
  return secretValuesIn(plain).filter((value) => !clear.has(value));
}
