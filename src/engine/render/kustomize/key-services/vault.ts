/** Vault's and OpenBao's transit engine. A file names the server, so each token has its own rule for where it may go. */
import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { parseQualifiedName } from '../../../../api/spec-references.ts';
import { trusting } from '../../../../base/address-guard.ts';
import { getOrInsert } from '../../../../base/collections.ts';
import { asFailure, Failure, unlessThrows } from '../../../../base/failure.ts';
import { textAt } from '../../../../base/json.ts';
import { keyOf } from '../../../../base/objects.ts';
import type { HttpConnectionOptions } from '../../../../clients/http/connection.ts';
import { transitDecrypt, type VaultServer, vaultLogin } from '../../../../clients/vault/vault.ts';
import { parseYaml } from '../../../../dialects/yaml.ts';
import { coreKinds, dataOf } from '../../../../runtime/core-kinds.ts';
import { kubernetesIdentity, mayUseOwnIdentity } from '../../../credentials/cloud/identity.ts';
import type { KeyService, KeyServiceContext } from './context.ts';
import { chooseVaultLogin, type VaultInstance } from './vault-login.ts';

const vaultConfig = z.object({
  instances: z.array(z.object({ address: z.string(), loginPath: z.string() })).nullish(),
});

interface VaultSession {
  server: VaultServer;
  token: string;
}

export function vault(context: KeyServiceContext): KeyService {
  const sessions = new Map<string, Promise<VaultSession>>();
  const keyIn = (fields: unknown) => ({
    address: textAt(fields, 'vault_address'),
    engine: textAt(fields, 'engine_path'),
    key: textAt(fields, 'key_name'),
    ciphertext: textAt(fields, 'enc'),
  });
  return {
    describe(fields) {
      const { engine, key } = keyIn(fields);
      return `the Vault key ${engine}/${key}`;
    },
    async decrypt(fields, signal) {
      const { address, ...key } = keyIn(fields);
      const { server, token } = await getOrInsert(sessions, address, () => signIn(address, context, signal));
      return transitDecrypt(server, { ...key, token }, signal);
    },
  };
}

async function signIn(
  address: string,
  context: KeyServiceContext,
  signal: AbortSignal,
): Promise<VaultSession> {
  const { ctx, mirrors, keys, serviceAccountName } = context;
  const secretToken = keys['sops.vault-token']?.trim();
  const login = chooseVaultLogin(address, {
    secretToken,
    instances: secretToken ? undefined : await listedInstances(context),
    env: process.env,
    mayUseOwnIdentity: mayUseOwnIdentity(ctx, 'decryption'),
    isDryRun: ctx.dryRun !== undefined,
  });
  // A server of the ConfigMap is an administrator's choice, as a mirror is.
  const guard = 'token' in login ? ctx.addressGuard() : trusting(ctx.addressGuard(), new URL(address).host);
  const server = {
    ...mirrors.route(address, guard),
    connection: await connectionFrom(process.env),
    namespace: process.env.VAULT_NAMESPACE,
  };
  const logIn = async ({ loginPath: path, address: audience }: VaultInstance) => {
    const identity = await kubernetesIdentity(ctx, { use: 'decryption', serviceAccountName, exposed: false });
    const { namespace, name } = identity.account;
    const jwt = await identity.token([audience], signal);
    return vaultLogin(server, { path, jwt, role: `${namespace}_${name}` }, signal);
  };
  const token = 'token' in login ? login.token : await logIn(login);
  ctx.conceal(token);
  return { server, token };
}

async function listedInstances({
  ctx,
  vaultConfigMap,
}: KeyServiceContext): Promise<VaultInstance[] | undefined> {
  if (!vaultConfigMap) return undefined;
  const name = parseQualifiedName(vaultConfigMap, ctx.settings.ownNamespace);
  const configMap = await ctx.observations.live(coreKinds.ConfigMap, name);
  const text = configMap && dataOf(configMap)['config.yaml'];
  const config = text && unlessThrows(() => vaultConfig.parse(parseYaml(text)));
  if (config) return config.instances ?? [];
  const problem = configMap ? 'has no valid config.yaml' : "doesn't exist";
  throw new Failure('BuildFailed', `the ConfigMap ${keyOf(name)} of --sops-vault-configmap ${problem}`, {
    fix: 'Give it a key config.yaml with a list "instances", whose entries have an address and a loginPath',
  });
}

/** The variables of Vault's own client. Its client certificate is left out, since that is an identity. */
async function connectionFrom(env: NodeJS.ProcessEnv): Promise<HttpConnectionOptions> {
  const read = (path: string) =>
    readFile(path, 'utf8').catch((error: unknown) => {
      throw asFailure(error, 'BuildFailed')
        .wrap('VAULT_CACERT')
        .with({ fix: "Mount that file in Fairlead's Pod" });
    });
  return {
    ca: env.VAULT_CACERT ? await read(env.VAULT_CACERT) : env.VAULT_CACERT_BYTES,
    skipVerify: /^(?:1|t|true)$/i.test(env.VAULT_SKIP_VERIFY ?? ''),
  };
}
