import { once, setMaxListeners } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Failure, messageOf, usageError } from '../base/failure.ts';
import { isDnsLabel } from '../base/objects.ts';
import { KubeClient } from '../clients/kube/client.ts';
import { type ConfigOptions, loadClusterConfig } from '../clients/kube/config.ts';
import { LiveCluster } from './live-cluster.ts';
import { createRequestHandler, readPageFiles } from './routes.ts';
import { Sessions } from './security.ts';

const HOST = '127.0.0.1';

export interface UiFlags extends Pick<ConfigOptions, 'kubeconfig' | 'context'> {
  namespace?: string[];
  allNamespaces?: boolean;
  port?: number;
}

/** `fairlead ui`. It has no state to save, so it serves until a signal ends the process. */
export async function serveUi(flags: UiFlags): Promise<void> {
  // Every watch listens on the same signal, by design.
  setMaxListeners(0);
  const { namespace: namespaces = [], allNamespaces = namespaces.length === 0, port = 0 } = flags;
  const invalid = namespaces.find((name) => !isDnsLabel(name));
  if (invalid !== undefined)
    throw usageError(`${JSON.stringify(invalid)} is not the name of a namespace`, 'Give one name to each -n');
  const config = await loadClusterConfig(flags);
  const page = await readPageFiles();

  const server = createServer();
  await once(server.listen(port, HOST), 'listening').catch((error: unknown) => {
    const fix = 'Choose another port with --port, or leave it out';
    throw new Failure('ListenFailed', `can't listen on ${HOST}:${port}: ${messageOf(error)}`, { fix });
  });
  const origin = `http://${HOST}:${(server.address() as AddressInfo).port}`;

  let lead = 'Open this link, which works once. Ctrl-C stops the page.';
  const sessions = new Sessions((token) => {
    process.stdout.write(`${lead}\n\n  ${origin}/#token=${token}\n\n`);
    lead = 'A browser has signed in. For another one:';
  });
  const kube = KubeClient.connect(config, new AbortController().signal);
  const cluster = new LiveCluster(kube, flags.context ?? config.server.host, {
    namespaces: namespaces.length > 0 ? namespaces : [config.namespace],
    everywhere: allNamespaces,
    follow: true,
  });
  server.on('request', createRequestHandler({ page, sessions, kube, cluster }));
  sessions.issueToken();
}
