import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, usageError } from '../../base/failure.ts';
import { artifactServer } from '../../engine/artifacts/serve.ts';
import { ArtifactStore } from '../../engine/artifacts/store.ts';
import type { TenancySettings } from '../../runtime/access/settings.ts';
import type { RunFlags } from './options.ts';
import type { Listener } from './servers.ts';

const MIN_KEY_LENGTH = 16;

/** Creates the artifact store, and serves it if this instance runs the source controller. */
export function openArtifactStore(
  folder: string,
  listener: Listener | undefined,
  flags: RunFlags,
  tenancy: TenancySettings,
): ArtifactStore {
  const store = new ArtifactStore({
    folder: join(folder, 'artifacts'),
    url: listener && `http://${flags.storageAdvAddr ?? listener.address}`,
    key: flags.storageKeyFile && readKey(flags.storageKeyFile),
    tenancy,
  });
  const toAnyone = flags.storageOpen === true || !tenancy.crossNamespaceRefsDisabled;
  if (listener) listener.handler = artifactServer(store, { toAnyone });
  return store;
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
