import { once } from 'node:events';
import { Parser } from 'tar';
import { parse } from 'yaml';
import type { LiveObject } from '../../../../lab/kube-client.ts';
import { fingerprint } from '../../../../src/base/digest.ts';
import { textAt } from '../../../../src/base/json.ts';
import { scrub } from '../placeholders.ts';
import type { World } from '../world.ts';
import { entryName } from './entry-name.ts';

/** Helm writes these anew when it packs a chart, so only their data counts. */
const REWRITTEN = /(?:^|\/)(?:Chart|values)\.yaml$/;

/** For each source, a digest of each file that its artifact has. */
export async function artifactEntries(world: World, objects: readonly LiveObject[]) {
  const entries: Record<string, unknown> = {};
  for (const { kind, metadata, status } of objects) {
    const url = textAt(status, 'artifact', 'url');
    if (!url || kind === 'HelmRepository') continue;
    const key = `files ${url} ${textAt(status, 'artifact', 'digest')}`;
    const files = await world.once(key, () => filesAt(world, url));
    entries[`files ${entryName(world, kind, metadata)}`] = files;
    // A generated revision is the archive's digest, so it is named after the files.
    const [, digest] = /^latest@sha256:(.+)/.exec(textAt(status, 'artifact', 'revision')) ?? [];
    if (digest && kind === 'ExternalArtifact')
      world.values.set(`<files-${fingerprint(files).slice(0, 6)}>`, digest);
  }
  return entries;
}

async function filesAt(world: World, url: string): Promise<Record<string, string> | string> {
  const response = await fetch(url);
  const archive = Buffer.from(await response.arrayBuffer());
  if (!response.ok) return `HTTP ${response.status}`;
  const files: Record<string, string> = {};
  const parser = new Parser({
    onReadEntry: (entry) => {
      const chunks: Buffer[] = [];
      entry.on('data', (chunk: Buffer) => chunks.push(chunk));
      entry.on('end', () => {
        if (entry.type === 'Directory') return;
        const text = Buffer.concat(chunks).toString();
        const content = REWRITTEN.test(entry.path) ? parse(text, { logLevel: 'silent' }) : text;
        files[entry.path] = fingerprint(scrub(world, content)).slice(0, 8);
      });
    },
  });
  await Promise.all([once(parser, 'end'), parser.end(archive)]);
  return files;
}
