/** `--ssh-hostkey-algos` and `--ssh-kex-algos`. Like an ssh_config, they hold for every connection of the process. */
import { Failure } from '../../base/failure.ts';
import { runProgram } from '../exec/run.ts';

export interface SshAlgorithmFlags {
  sshHostkeyAlgos?: readonly string[] | undefined;
  sshKexAlgos?: readonly string[] | undefined;
}

const lists = [
  { key: 'sshHostkeyAlgos', flag: '--ssh-hostkey-algos', setting: 'HostKeyAlgorithms' },
  { key: 'sshKexAlgos', flag: '--ssh-kex-algos', setting: 'KexAlgorithms' },
] as const;

let wanted: SshAlgorithmFlags = {};
let settings: string[] | undefined;

export function useSshAlgorithms(flags: SshAlgorithmFlags): void {
  wanted = flags;
  settings = undefined;
}

/** The lines for an ssh_config. */
export async function sshAlgorithmSettings(signal: AbortSignal): Promise<string[]> {
  settings ??= (await Promise.all(lists.map((list) => settingsFor(list, signal)))).flat();
  return settings;
}

/** Go skips a name that it doesn't know, whereas OpenSSH would refuse the whole list. */
async function settingsFor({ key, flag, setting }: (typeof lists)[number], signal: AbortSignal) {
  const names = wanted[key] ?? [];
  if (names.length === 0) return [];
  const known = (await runProgram('ssh', ['-Q', setting], { signal })).stdout.toString().split('\n');
  const usable = names.filter((name) => known.includes(name));
  if (usable.length === 0)
    throw new Failure('GitOperationFailed', `OpenSSH has none of the algorithms in ${flag}`, {
      fix: `Choose among those that "ssh -Q ${setting}" lists`,
    });
  // A server that signs only with SHA-1 also accepts no other signature from an RSA key.
  const forOldServers = usable.includes('ssh-rsa') ? ['PubkeyAcceptedAlgorithms +ssh-rsa'] : [];
  return [`${setting} ${usable.join(',')}`, ...forOldServers];
}
