import type { KeyObject } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ExitError } from '../../src/clients/exec/run.ts';
import { runCommand } from '../command.ts';
import { randomName } from '../keys.ts';
import { serviceProgram } from '../tools.ts';
import { type Identity, newKeyPair } from './authority.ts';
import type { StandInSigstore } from './server.ts';

export type Format = 'bundle' | 'simple signing';

export interface CosignKey {
  /** The paths of its two files, but for `.key` and `.pub`. */
  path: string;
  publicKey: string;
}

/** The real cosign. Every service that it would ask by default is replaced by a stand-in, which is also its proxy. */
export class Cosign {
  readonly #sigstore: StandInSigstore;
  readonly #folder: string;
  readonly #dockerConfig: string;

  constructor(sigstore: StandInSigstore, folder: string, dockerConfig: string) {
    this.#sigstore = sigstore;
    this.#folder = folder;
    this.#dockerConfig = dockerConfig;
  }

  async newKey(privateKey: KeyObject = newKeyPair().privateKey): Promise<CosignKey> {
    const path = await this.file(privateKey.export({ type: 'pkcs8', format: 'pem' }));
    await this.run('import-key-pair', '--key', path, '--output-key-prefix', path);
    return { path, publicKey: await readFile(`${path}.pub`, 'utf8') };
  }

  /** `image` is `name@digest`. */
  async sign(image: string, signer: CosignKey | Identity, format: Format = 'bundle'): Promise<void> {
    await this.run('sign', ...(await this.#signingFlags(signer, format)), image);
  }

  /** Attaches a signed statement of another type than that of `cosign sign`. */
  async attest(image: string, signer: CosignKey | Identity, format: Format = 'bundle'): Promise<void> {
    const predicate = [
      '--type',
      'https://example.com/provenance',
      '--predicate',
      await this.file('{"builder":"ci"}'),
    ];
    await this.run('attest', ...(await this.#signingFlags(signer, format)), ...predicate, image);
  }

  /** The verdict of `cosign verify`. An identity's fields are regular expressions. */
  async verifies(image: string, signer: CosignKey | Identity): Promise<boolean> {
    const flags =
      'path' in signer
        ? ['--key', `${signer.path}.pub`, '--insecure-ignore-tlog']
        : [
            '--certificate-oidc-issuer-regexp',
            signer.issuer,
            '--certificate-identity-regexp',
            signer.subject,
          ];
    const trust = [
      '--trusted-root',
      await this.file(this.#sigstore.trustedRoot),
      '--rekor-url',
      this.#sigstore.url,
    ];
    return this.run('verify', ...flags, ...trust, image).then(
      () => true,
      (error: unknown) => (error instanceof ExitError ? false : Promise.reject(error)),
    );
  }

  async run(...args: string[]): Promise<string> {
    const { url, tufRoot } = this.#sigstore;
    await writeFile(join(this.#folder, 'config.json'), this.#dockerConfig);
    const env = {
      HOME: this.#folder,
      DOCKER_CONFIG: this.#folder,
      COSIGN_PASSWORD: '',
      COSIGN_YES: 'true',
      TUF_MIRROR: url,
      TUF_ROOT: join(this.#folder, randomName()),
      TUF_ROOT_JSON: await this.file(tufRoot),
      HTTP_PROXY: url,
      HTTPS_PROXY: url,
      GCE_METADATA_HOST: new URL(url).host,
    };
    return runCommand(serviceProgram('cosign'), args, { env, cwd: this.#folder });
  }

  /** Writes a new file, and returns its path. */
  async file(content: string | Buffer): Promise<string> {
    const path = join(this.#folder, randomName());
    await writeFile(path, content);
    return path;
  }

  async #signingFlags(signer: CosignKey | Identity, format: Format): Promise<string[]> {
    const { url, trustedRoot } = this.#sigstore;
    const isKey = 'path' in signer;
    const flags = [
      // Without a token, cosign would look for one at the clouds' metadata servers.
      ...(isKey
        ? ['--key', `${signer.path}.key`]
        : ['--identity-token', await this.file(this.#sigstore.tokenFor(signer))]),
      ...['--trusted-root', await this.file(trustedRoot)],
    ];
    if (format === 'simple signing') {
      const services = isKey ? ['--tlog-upload=false'] : ['--fulcio-url', url, '--rekor-url', url];
      return [...flags, '--new-bundle-format=false', '--use-signing-config=false', ...services];
    }
    const validFor = { start: '2020-01-01T00:00:00Z' };
    const services = isKey ? [] : [{ url, majorApiVersion: 1, validFor, operator: 'example.com' }];
    const config = {
      mediaType: 'application/vnd.dev.sigstore.signingconfig.v0.2+json',
      caUrls: services,
      rekorTlogUrls: services,
      rekorTlogConfig: { selector: 'ANY' },
      tsaConfig: { selector: 'ANY' },
    };
    return [...flags, '--signing-config', await this.file(JSON.stringify(config))];
  }
}
