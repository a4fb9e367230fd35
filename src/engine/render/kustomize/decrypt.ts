import type { LRUCache } from 'lru-cache';
import { fingerprint } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import { isRecord, parseJson, stringifyJson, valueAt } from '../../../base/json.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { secretValuesIn } from '../../../base/secret-redactor.ts';
import type { Caller } from '../../../clients/exec/run.ts';
import { BuildFailure } from './failures.ts';
import { limits, MIB } from './limits.ts';
import { asKubeObject, nameOfObject } from './objects.ts';
import { runSops } from './sops.ts';
import { encryptedFormatOf, type SopsFormat, sopsFormatOf, sopsFormats } from './sops-formats.ts';
import type { BuildSpec, StringMap } from './spec.ts';
import { contentOf, type StagedContent } from './stage.ts';

const OPT_OUT = 'kustomize.toolkit.fluxcd.io/decrypt';

/** The keys or, in a preview without keys, a callback for each file that stays encrypted. */
type DecryptionMode =
  { keys: StringMap; conceal?: ((secret: string) => void) | undefined } | { onEncrypted(file: string): void };

/** Decrypts the files and objects of one build. Input that needs no decryption is returned by identity. */
export class Decryptor {
  readonly #enabled: boolean;
  readonly #mode: DecryptionMode;
  readonly #cache: LRUCache<string, Buffer>;
  readonly #caller: Caller;

  constructor(spec: BuildSpec, mode: DecryptionMode, cache: LRUCache<string, Buffer>, caller: Caller) {
    this.#enabled = spec.decryption !== undefined;
    this.#mode = mode;
    this.#cache = cache;
    this.#caller = caller;
  }

  /** A generator's file or a patch, before the build. */
  async file(content: StagedContent, format: SopsFormat, name: string): Promise<StagedContent> {
    if (!this.#enabled || content.size > limits.inputBytes) return content;
    const text = (await content.read()).toString();
    if (!sopsFormats[format].marker.test(text)) return content;
    if ('keys' in this.#mode) {
      return { ...contentOf(await this.#decrypt(name, text, format, format)), secret: true };
    }
    this.#mode.onEncrypted(name);
    return content;
  }

  /** An object after the build: encrypted as a whole, or a Secret whose values are encrypted files. */
  async object(object: KubeObject): Promise<KubeObject> {
    const isSecret = object.apiVersion === 'v1' && object.kind === 'Secret';
    if (String(object.metadata.annotations?.[OPT_OUT]).toLowerCase() === 'disabled') return object;
    if (isSecret && 'sops' in object && !this.#enabled) {
      throw new BuildFailure(
        `${nameOfObject(object)} is encrypted with SOPS, but decryption is not set up`,
        undefined,
        {
          fix: 'Set spec.decryption, with provider: sops and a secretRef',
        },
      );
    }
    if (!this.#enabled || !('keys' in this.#mode)) return object;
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
      throw new BuildFailure(
        `${subject} is encrypted and larger than ${limits.encryptedBytes / MIB} MiB`,
        undefined,
        {
          fix: 'Split it; a Secret holds at most 1 MiB',
        },
      );
    }
    const job = { text, from, to, keys: 'keys' in this.#mode ? this.#mode.keys : {} };
    // The cache key includes the decryption keys, so no tenant gets what another's keys decrypted.
    const name = fingerprint(job);
    try {
      const plain = this.#cache.get(name) ?? (await runSops(job, this.#caller));
      this.#cache.set(name, plain);
      const conceal = 'keys' in this.#mode ? this.#mode.conceal : undefined;
      if (conceal) for (const value of decryptedValues(plain.toString(), text)) conceal(value);
      return plain;
    } catch (error) {
      throw error instanceof Failure ? error.wrap(subject) : error;
    }
  }
}

/** Values that SOPS left unencrypted, such as an object's name, are not secret. */
function decryptedValues(plain: string, encrypted: string): string[] {
  const clear = new Set(secretValuesIn(encrypted));
  return secretValuesIn(plain).filter((value) => !clear.has(value));
}
