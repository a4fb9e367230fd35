import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, usageError } from '../../base/failure.ts';
import type { Decider } from '../../engine/artifacts/provenance.ts';
import { artifactServer } from '../../engine/artifacts/serve.ts';
import { ArtifactStore } from '../../engine/artifacts/store.ts';
import { CachedAccess } from '../../runtime/access/cached-access.ts';
import type { AccessRequest } from '../../runtime/access/decide.ts';
import type { Environment } from '../../runtime/environment.ts';
import { Observations } from '../../runtime/observations.ts';
import type { RunFlags } from './options.ts';
import type { Listener } from './servers.ts';

const MIN_KEY_LENGTH = 16;

/** Creates the artifact store, and serves it if this instance runs the source controller. */
export function openArtifactStore(
  folder: string,
  listener: Listener | undefined,
  flags: RunFlags,
  env: Environment,
): ArtifactStore {
  const { tenancy } = env;
  const store = new ArtifactStore({
    folder: join(folder, 'artifacts'),
    url: listener && `http://${flags.storageAdvAddr ?? listener.address}`,
    key: flags.storageKeyFile && readKey(flags.storageKeyFile),
    tenancy,
  });
  const toAnyone = flags.storageOpen === true || !tenancy.crossNamespaceRefsDisabled;
  const decide: Decider['decide'] = (to, { from }) => decideOnce({ from, to, use: 'read' }, env);
  if (listener) listener.handler = artifactServer(store, { toAnyone, decide });
  return store;
}

/** A request is no run, so there is nothing to wake when the answer changes. */
function decideOnce(request: AccessRequest, { caches, kube, tenancy }: Environment) {
  const observations = new Observations(caches, kube, () => {});
  return new CachedAccess(observations, tenancy).decide(request).finally(() => observations.close());
}

function readKey(file: string): string {
  try {
    const key = readFileSync(file, 'utf8').trim();
    if (key.length < MIN_KEY_LENGTH) throw new Error(`it holds fewer than ${MIN_KEY_LENGTH} characters`);
    return key;
  } catch (error) {
    throw usageError(
      `--storage-key-file is not usable: ${messageOf(error)}`,
      'Name a file with a random key, such as the output of openssl rand -hex 32',
    );
  }
}
