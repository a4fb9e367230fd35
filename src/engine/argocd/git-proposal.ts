/**
 * Applications that write to one file share its pull request. The commit's message records what each proposes, so
 * that any of them can make the commit again on a newer base, also after a restart or while the others fail.
 */
import { posix } from 'node:path';
import { z } from 'zod';
import { createYielder } from '../../base/concurrency.ts';
import { canonicalJson, fingerprint } from '../../base/digest.ts';
import { Failure, unlessThrows } from '../../base/failure.ts';
import { splitImage } from '../../clients/oci/name.ts';
import { applyEdit, editsBetween, hasEdit, type ValueEdit } from '../yaml-edit/value-edits.ts';
import { bytesOf, readYamlFile, type YamlFile } from '../yaml-edit/yaml-file.ts';
import type { ArgoApp } from './application.ts';

const TRAILER = 'Fairlead-Proposal: ';
/** Each edit parses the file again, and anyone who can push to the branch can write a message. */
const MAX_EDITS = 1000;

const step = z.union([z.string(), z.int().min(0), z.object({ key: z.string(), value: z.string() })]);
const edit = z.object({
  path: z.array(step).min(1).max(100),
  value: z.union([z.string(), z.boolean()]),
  was: z.string().optional(),
});
const trailer = z.object({ application: z.string(), edits: z.array(edit) });

/** One Application's part of a commit. */
export interface Proposal {
  /** `namespace/name`. */
  application: string;
  edits: readonly ValueEdit[];
  message: string;
}

/** The branch of one Application alone. */
export function ownProposalBranch({ namespace, name }: ArgoApp, base: string, path: string): string {
  return branchFor([namespace, name, base, path]);
}

/** The branch of the pull request for a file, or for a kustomization's folder. */
export function proposalBranchOf(app: ArgoApp, base: string, { path }: { path: string }): string {
  const isOwnFile = posix.basename(path).startsWith('.argocd-source-');
  return isOwnFile ? ownProposalBranch(app, base, path) : branchFor([base, path]);
}

function branchFor(key: readonly string[]): string {
  return `image-updater-${fingerprint(key).slice(0, 16)}`;
}

/** Each proposal's trailer follows its own text. */
export function formatProposals(proposals: readonly Proposal[]): string {
  return proposals
    .map(
      ({ message, application, edits }) =>
        `${message}\n\n${TRAILER}${canonicalJson({ application, edits })}\n`,
    )
    .join('\n');
}

/**
 * What a commit proposes, given its version of the file. Some writers may choose a message but not change this file,
 * so a trailer counts only for the edits that the file has.
 */
export async function proposalsMadeBy(commitMessage: string, content: Buffer): Promise<Proposal[]> {
  try {
    const file = await readYamlFile(content);
    const pace = createYielder();
    const made: Proposal[] = [];
    for (const proposal of parseProposals(commitMessage)) {
      const edits: ValueEdit[] = [];
      for (const one of proposal.edits) {
        if (hasEdit(file, one)) edits.push(one);
        await pace();
      }
      if (edits.length > 0) made.push({ ...proposal, edits });
    }
    return made;
  } catch (error) {
    if (error instanceof Failure) return [];
    throw error;
  }
}

function parseProposals(commitMessage: string): Proposal[] {
  const proposals: Proposal[] = [];
  const text: string[] = [];
  let edits = 0;
  for (const line of commitMessage.split('\n')) {
    if (!line.startsWith(TRAILER)) {
      text.push(line);
      continue;
    }
    const message = text.splice(0).join('\n').trim();
    const record = unlessThrows(() => trailer.parse(JSON.parse(line.slice(TRAILER.length))));
    edits += record?.edits.length ?? 0;
    if (record && edits <= MAX_EDITS) proposals.push({ ...record, message });
  }
  return proposals;
}

/** A message as people read it. An image's labels can put any line there, so this also removes forged trailers. */
export function withoutProposals(message: string): string {
  const lines = message.replaceAll('\0', '').trim().split('\n');
  return lines
    .filter((line) => !line.trimStart().startsWith(TRAILER))
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

export interface OwnProposal {
  application: string;
  /** The base's file with this Application's changes. Undefined if it has none. */
  content: Buffer | undefined;
  message: string;
  /** It has no change only because something failed, so what it proposed before stays. */
  hasFailed: boolean;
}

export interface MergedProposals {
  content: Buffer;
  proposals: Proposal[];
  /** The Application's own record has changed, so the commit must be made again even if the file is the same. */
  isAmended: boolean;
}

/** The file with all that is proposed for it. The result is the same whichever Application asks. */
export async function mergeProposals(
  baseContent: Buffer,
  recorded: readonly Proposal[],
  { application, content, message, hasFailed }: OwnProposal,
): Promise<MergedProposals> {
  const base = await readYamlFile(baseContent);
  const earlier = recorded.find((one) => one.application === application);
  const edits = content ? editsBetween(base, await readYamlFile(content)) : [];
  const isKept = canonicalJson(edits) === canonicalJson(earlier?.edits ?? []) || (hasFailed && !content);
  const own = isKept ? earlier : { application, edits, message: withoutProposals(message) };
  const values = new Map(edits.map((one) => [placeOf(one), one.value]));
  const isCurrent = (one: ValueEdit) => (values.get(placeOf(one)) ?? one.value) === one.value;

  const proposals: Proposal[] = [];
  let file = base;
  for (const proposal of earlier ? recorded : [...recorded, undefined]) {
    const wanted = proposal === earlier ? own : proposal;
    const before = file;
    const unmerged: ValueEdit[] = [];
    for (const one of wanted?.edits.filter(isCurrent) ?? []) {
      const isOwn = wanted === own && content !== undefined;
      if ((await (isOwn ? applyEdit(base, one) : applyOthers(base, one))) === base) continue;
      file = await (isOwn ? applyEdit(file, one) : applyOthers(file, one));
      unmerged.push(one);
    }
    // One change is described once, by the Application that came first.
    const addsNothing = proposal === undefined && file === before;
    if (wanted && unmerged.length > 0 && !addsNothing) proposals.push({ ...wanted, edits: unmerged });
  }
  return { content: bytesOf(file), proposals, isAmended: earlier !== undefined && !isKept };
}

/** An edit that no longer fits the file is left out. Its own Application reports why. */
function applyOthers(file: YamlFile, one: ValueEdit): Promise<YamlFile> {
  return applyEdit(file, one).catch((error: unknown) => {
    if (error instanceof Failure) return file;
    throw error;
  });
}

/** A string in a list is an image, which its name tells apart better than its position. */
function placeOf({ path, value, was }: ValueEdit): string {
  const isItem = typeof path.at(-1) === 'number';
  return canonicalJson(isItem ? [path.slice(0, -1), was ?? splitImage(String(value)).name] : path);
}
