import { Failure } from '../../base/failure.ts';
import { redact } from '../../base/redact.ts';
import { truncateMiddle } from '../../base/text.ts';
import type { Clone } from './clone.ts';
import { checkedObjectId, checkedRef } from './names.ts';

export interface RefUpdate {
  /** A full ref name. */
  ref: string;
  commit: string;
  /**
   * The required state of the remote ref. A commit or `absent` uses --force-with-lease, so the caller must
   * check that no commits are lost. `ancestor` is a plain push, and `anything` is a force push.
   */
  expect: { commit: string } | 'absent' | 'ancestor' | 'anything';
}

/** The server was reached and rejected the push. */
export class PushRejected extends Failure {}

export async function pushRef(
  clone: Clone,
  { ref, commit, expect }: RefUpdate,
  options: Readonly<Record<string, string>> = {},
): Promise<void> {
  const flags = [
    '--porcelain',
    '--no-verify',
    ...forceFlags(checkedRef(ref), expect),
    ...optionFlags(options),
  ];
  const args = ['push', ...flags, '--', 'origin', `${checkedObjectId(commit)}:${ref}`];
  const { code, stdout, stderr } = await clone.gitOnline(args, { okCodes: [0, 1] });
  if (code === 0) return;

  const [, rejection] = /^!\t\S+\t(.*)$/m.exec(stdout.toString()) ?? [];
  // Gerrit's way to say that it has the commit already.
  if (rejection?.includes('(no new changes)')) return;
  const lines = stderr.match(rejection ? /(?<=^remote: ).*\S/gm : /^(?!hint:).*\S/gm) ?? [];
  const remarks = lines.map((line) => line.replace(/^error: */, '')).filter(Boolean);
  const detail = truncateMiddle(redact([rejection ?? [], remarks].flat().join('; ')), 1000);
  const Kind = rejection ? PushRejected : Failure;
  throw new Kind('GitOperationFailed', `${clone.url} did not accept the push to ${ref}: ${detail}`, {
    fix: 'Check that the credentials may push and the rules that protect the branch, or push to another branch',
  });
}

function forceFlags(ref: string, expect: RefUpdate['expect']): string[] {
  if (expect === 'ancestor') return [];
  if (expect === 'anything') return ['--force'];
  return [`--force-with-lease=${ref}:${expect === 'absent' ? '' : checkedObjectId(expect.commit)}`];
}

/** The options as the server gets them. */
export function optionTexts(options: Readonly<Record<string, string>>): string[] {
  return Object.entries(options).map(([key, value]) => (value === '' ? key : `${key}=${value}`));
}

function optionFlags(options: Readonly<Record<string, string>>): string[] {
  return optionTexts(options).map((option) => {
    if (option !== '' && !/\p{Cc}/u.test(option)) return `--push-option=${option}`;
    const message = `the push option ${JSON.stringify(option.split('=')[0])} is not one line of text`;
    throw new Failure('GitOperationFailed', message, {
      fix: 'Remove the line break or control character',
      terminal: true,
    });
  });
}
