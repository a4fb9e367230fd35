import { Failure } from '../../../../base/failure.ts';
import { limits } from '../limits.ts';

/** An entry of the ConfigMap of `--sops-vault-configmap`. */
export interface VaultInstance {
  address: string;
  loginPath: string;
}

export interface VaultLoginFacts {
  /** From the decryption Secret. */
  secretToken: string | undefined;
  /** Undefined without `--sops-vault-configmap`. */
  instances: readonly VaultInstance[] | undefined;
  env: NodeJS.ProcessEnv;
  /** VAULT_TOKEN is an identity of Fairlead's, so the rule for its cloud identity holds. */
  mayUseOwnIdentity: boolean;
  isDryRun: boolean;
}

/** The token to send to the address that a file names, or the instance to log in at. The order is Flux's. */
export function chooseVaultLogin(address: string, facts: VaultLoginFacts): { token: string } | VaultInstance {
  const { secretToken, instances, env } = facts;
  const server = serverOf(address);
  if (!server) {
    throw new Failure('InvalidURL', 'its vault_address is not a plain HTTP(S) URL', {
      fix: 'Encrypt the file again, with --hc-vault-transit https://host:8200/v1/ENGINE/keys/NAME',
    });
  }
  const isBelow = (prefix: string) => server.startsWith(serverOf(prefix.trim()) ?? ' ');
  const allowlist = env.SOPS_HC_VAULT_ALLOWLIST || 'all';
  const isAllowlisted = allowlist.split(',').some(isBelow);
  if (allowlist !== 'all' && !isAllowlisted) {
    throw new Failure('AccessDenied', `SOPS_HC_VAULT_ALLOWLIST does not list ${server}`, {
      fix: "Use a server that it lists, or add this one to that variable in Fairlead's Deployment",
    });
  }
  if (secretToken) return { token: secretToken };
  const instance = instances?.find((listed) => serverOf(listed.address) === server);
  if (instance) return instance;

  const fixes = [
    'Put a token in the Secret of spec.decryption.secretRef as sops.vault-token',
    'list the server in the ConfigMap of --sops-vault-configmap',
  ];
  if (facts.mayUseOwnIdentity) {
    if (facts.isDryRun) throw new Failure('NotSimulated', "only Fairlead's Pod can have a token for it");
    const token = env.VAULT_TOKEN?.trim();
    // Flux sends it anywhere, so whoever may commit a file can collect it.
    if (token && (isAllowlisted || serverOf(env.VAULT_ADDR ?? '') === server)) return { token };
    if (token) fixes.push('name the server in VAULT_ADDR if VAULT_TOKEN is meant for it');
  }
  throw new Failure('AuthenticationFailed', `there is no token or login for ${server}`, {
    fix: fixes.join(', or '),
  });
}

/** As it is dialled, and with a final slash, so that a prefix ends where a host or a folder does. */
function serverOf(address: string): string | undefined {
  if (address.length > limits.vaultAddressLength) return undefined;
  const url =
    /^https?:\/\/[^\s@?#\\]+$/i.test(address) && URL.canParse(address) ? new URL(address) : undefined;
  return url?.href.replace(/\/*$/, '/');
}
