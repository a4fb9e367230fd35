import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type TemporaryFolder, temporaryFolder } from '../daemon.ts';
import { type Certificate, createAuthority } from '../keys.ts';
import type { KubeClient } from '../kube-client.ts';
import { AwsStandIn } from './aws.ts';
import { AzureStandIn } from './azure.ts';
import { GoogleStandIn } from './google.ts';
import { type AccountVerifier, accountVerifier } from './jwt.ts';
import { CloudServer } from './server.ts';

/**
 * Stand-ins for the token services of AWS, Azure and Google Cloud, under their real names, behind a proxy on
 * loopback. Add a service with `server.serve`, and let it check its callers with a cloud's `principalOf`.
 */
export class LabCloud {
  readonly server: CloudServer;
  readonly aws: AwsStandIn;
  readonly azure: AzureStandIn;
  readonly google: GoogleStandIn;
  readonly accountOf: AccountVerifier;
  /** Signs the certificate of every host, in PEM. */
  readonly ca: string;
  readonly #folder: TemporaryFolder = temporaryFolder('cloud');

  /** The clouds trust the service accounts of `kube`'s cluster. */
  static async start(kube?: KubeClient): Promise<LabCloud> {
    const cloud = new LabCloud(await createAuthority(), kube);
    await cloud.server.listen();
    await cloud.writeFile('ca.crt', cloud.ca);
    return cloud;
  }

  private constructor(authority: Certificate, kube: KubeClient | undefined) {
    this.ca = authority.cert;
    this.server = new CloudServer(authority);
    this.accountOf = accountVerifier(kube);
    this.aws = new AwsStandIn(this.server, this.accountOf);
    this.azure = new AzureStandIn(this.server, this.accountOf);
    this.google = new GoogleStandIn(this.server, this.accountOf);
  }

  /** Puts a process on a node of all three clouds: `aws.nodeRole`, `azure.nodeIdentity` and `google.nodeAccount`. */
  get env() {
    const { url } = this.server;
    return {
      HTTPS_PROXY: url,
      HTTP_PROXY: url,
      NO_PROXY: '127.0.0.1,localhost',
      NODE_EXTRA_CA_CERTS: join(this.#folder.path, 'ca.crt'),
      AWS_EC2_METADATA_DISABLED: 'false',
      AWS_EC2_METADATA_SERVICE_ENDPOINT: url,
      AZURE_POD_IDENTITY_AUTHORITY_HOST: url,
      GCE_METADATA_HOST: new URL(url).host,
    };
  }

  /** For a file that a variable names, such as a projected token. Returns its path. */
  async writeFile(name: string, content: string): Promise<string> {
    const path = join(this.#folder.path, name);
    await writeFile(path, content);
    return path;
  }

  async stop(): Promise<void> {
    this.server.close();
    await this.#folder.remove();
  }
}
