import { valuesIn } from '../../../base/concealer.ts';
import { fingerprint } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import { isRecord, parseJson, stringifyJson, valueAt } from '../../../base/json.ts';
import type { Lru } from '../../../base/lru.ts';
import type { KubeObject } from '../../../base/objects.ts';
import type { Caller } from '../../../clients/exec/run.ts';
import { BuildFault } from './faults.ts';
import { limits, MIB } from './limits.ts';
import { asKubeObject, nameOfObject } from './objects.ts';
import { runSops } from './sops.ts';
import { encryptedFormatOf, formatOf, type SopsFormat, sopsFormats } from './sops-formats.ts';
import type { BuildSpec, Strings } from './spec.ts';
import { type Content, contentOf } from './stage.ts';

const OPT_OUT = 'kustomize.toolkit.fluxcd.io/decrypt';

/** The keys; or, where they are out of reach, whom to tell of a file that stays encrypted. */
type Means =
  { keys: Strings; conceal?: ((secret: string) => void) | undefined } | { onEncrypted(file: string): void };

/** Decrypts what one build meets. Whatever needs no decryption is returned as it is, the same object. */
export class Decryptor {
  readonly #enabled: boolean;
  readonly #means: Means;
  readonly #cache: Lru<string, Buffer>;
  readonly #caller: Caller;

  constructor(spec: BuildSpec, means: Means, cache: Lru<string, Buffer>, caller: Caller) {
    this.#enabled = spec.decryption !== undefined;
    this.#means = means;
    this.#cache = cache;
    this.#caller = caller;
  }

  /** A generator's file or a patch, before the build. */
  async file(content: Content, format: SopsFormat, name: string): Promise<Content> {
    if (!this.#enabled || content.size > limits.inputBytes) return content;
    const text = (await content.read()).toString();
    if (!sopsFormats[format].marker.test(text)) return content;
    if ('keys' in this.#means) {
      return { ...contentOf(await this.#decrypt(name, text, format, format)), secret: true };
    }
    this.#means.onEncrypted(name);
    return content;
  }

  /** An object after the build: encrypted as a whole, or a Secret whose values are encrypted files. */
  async object(object: KubeObject): Promise<KubeObject> {
    const isSecret = object.apiVersion === 'v1' && object.kind === 'Secret';
    if (String(object.metadata.annotations?.[OPT_OUT]).toLowerCase() === 'disabled') return object;
    if (isSecret && 'sops' in object && !this.#enabled) {
      throw new BuildFault(
        `${nameOfObject(object)} is encrypted with SOPS, but decryption is not set up`,
        undefined,
        {
          fix: 'Set spec.decryption, with provider: sops and a secretRef',
        },
      );
    }
    if (!this.#enabled || !('keys' in this.#means)) return object;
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
      const plain = await this.#decrypt(`${key} in ${nameOfObject(secret)}`, text, format, formatOf(key));
      result = { ...result, data: { ...Object(result.data), [key]: plain.toString('base64') } };
    }
    return result;
  }

  async #decrypt(subject: string, text: string, from: SopsFormat, to: SopsFormat): Promise<Buffer> {
    if (text.length > limits.encryptedBytes) {
      throw new BuildFault(
        `${subject} is encrypted and larger than ${limits.encryptedBytes / MIB} MiB`,
        undefined,
        {
          fix: 'Split it; a Secret holds at most 1 MiB',
        },
      );
    }
    const job = { text, from, to, keys: 'keys' in this.#means ? this.#means.keys : {} };
    // The keys are part of the name, so nobody is given what another's keys decrypted.
    const name = fingerprint(job);
    try {
      const plain = this.#cache.get(name) ?? this.#cache.set(name, await runSops(job, this.#caller));
      const conceal = 'keys' in this.#means ? this.#means.conceal : undefined;
      if (conceal) for (const value of valuesOnlyIn(plain.toString(), text)) conceal(value);
      return plain;
    } catch (error) {
      throw error instanceof Failure ? error.within(subject) : error;
    }
  }
}

/** What SOPS left in the clear, such as an object's name, is no secret. */
function valuesOnlyIn(plain: string, encrypted: string): string[] {
  const clear = new Set(valuesIn(encrypted));
  return valuesIn(plain).filter((value) => !clear.has(value));
}
