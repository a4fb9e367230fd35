import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { withTempDir } from '../../base/temp-dir.ts';
import type { Clone } from './clone.ts';
import { DamagedClone } from './failures.ts';

export interface Author {
  name?: string;
  email: string;
}

export interface FileChange {
  path: string;
  mode: string;
  content: Buffer;
}

export interface CommitFields {
  tree: string;
  parent: string;
  author: Author;
  message: string;
}

/** Makes a detached, armored signature. */
export type Signer = (payload: Buffer, signal: AbortSignal) => Promise<string>;

export function objectId(type: 'blob' | 'commit', content: Buffer): string {
  return createHash('sha1').update(`${type} ${content.length}\0`).update(content).digest('hex');
}

/** The tree after each set of changes in turn. It takes one process, no index and no work tree. */
export async function writeTrees(
  clone: Clone,
  parent: string,
  steps: ReadonlyArray<readonly FileChange[]>,
): Promise<string[]> {
  const ref = 'refs/staging';
  const script: Array<string | Buffer> = [`reset ${ref}\nfrom ${parent}\n`];
  for (const [index, changes] of steps.entries()) {
    script.push(`commit ${ref}\nmark :${index + 1}\ncommitter <> 0 +0000\ndata 0\n`);
    for (const { path, mode, content } of changes) {
      script.push(`M ${mode} inline ${quoted(path)}\ndata ${content.length}\n`, content, '\n');
    }
    script.push(`\nls :${index + 1} ""\n`);
  }
  // Only the trees are needed, so the ref is dropped. `done` makes git reject truncated input.
  script.push(`reset ${ref}\ndone\n`);
  const stdin = Buffer.concat(script.map((part) => Buffer.from(part)));
  const { stdout } = await clone.git(['fast-import', '--quiet', '--done'], { stdin });
  const trees = stdout.toString().match(/\b[\da-f]{40}\b/g) ?? [];
  if (trees.length !== steps.length) throw new DamagedClone('a new tree is missing');
  return trees;
}

function quoted(path: string): string {
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}

/** A commit object, signed if there is a signer. */
export async function commitObject(
  { tree, parent, author, message }: CommitFields,
  signer: Signer | undefined,
  signal: AbortSignal,
): Promise<Buffer> {
  const { name, email } = sanitizeAuthor(author);
  const identity = `${name} <${email}> ${Math.floor(Date.now() / 1000)} +0000`;
  const header = `tree ${tree}\nparent ${parent}\nauthor ${identity}\ncommitter ${identity}\n`;
  const body = `\n${message.replaceAll('\0', '')}`;
  const signature = await signer?.(Buffer.from(header + body), signal);
  const signatureHeader = signature ? `gpgsig ${signature.trim().replaceAll('\n', '\n ')}\n` : '';
  return Buffer.from(header + signatureHeader + body);
}

/** The author as written in a commit: always with a name, and without characters that break the header. */
export function sanitizeAuthor(author: Author): Required<Author> {
  const clean = (text = '') => text.replace(/[<>\p{Cc}]/gu, '').trim();
  return { name: clean(author.name) || clean(author.email) || 'Fairlead', email: clean(author.email) };
}

export function storeCommits(clone: Clone, commits: readonly Buffer[]): Promise<void> {
  return withTempDir('commits', async (folder) => {
    const files = commits.map((commit, index) => [join(folder, String(index)), commit] as const);
    await Promise.all(files.map(([path, commit]) => writeFile(path, commit)));
    const stdin = files.map(([path]) => `${path}\n`).join('');
    await clone.git(['hash-object', '-w', '-t', 'commit', '--stdin-paths'], { stdin });
  });
}
