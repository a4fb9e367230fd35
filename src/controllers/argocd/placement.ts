import { valueAt } from '../../base/json.ts';
import { parseYaml } from '../../dialects/yaml.ts';
import type { Assignment } from '../../engine/yaml-edit/set-value.ts';
import { type App, runningAs, type Source, type SourceType } from './application.ts';
import { type FollowedImage, invalidSetting } from './followed-image.ts';
import { readerOf } from './json-path.ts';
import { type Reader, type Slot, slotFor, textOf } from './slots.ts';
import type { Version } from './strategies.ts';

const sourceTypes: readonly SourceType[] = ['Plugin', 'Helm', 'Kustomize'];

/** An image, and where it is written. */
export interface Placed {
  followed: FollowedImage;
  slot: Slot;
  /** Names the source or the file that holds the slot. */
  document: string;
}

/** An image, and the version that it should be at. */
export interface Choice {
  followed: FollowedImage;
  version: Version;
  /** Costs requests, so it is called only for a template that shows them. */
  labels(): Promise<Readonly<Record<string, string>>>;
}

export function placeOf({ slot, document }: Placed): string {
  return `${slot.id} in ${document}`;
}

interface Candidate {
  source: Source;
  type: SourceType;
}

/** The source that deploys an image: one of the type that its settings name, and of those the one that names it. */
export function sourceFor(followed: FollowedImage, { sources }: App): Candidate {
  const named = sourceTypes.filter((type) => valueAt(followed.targets, type.toLowerCase()));
  const candidates = sources.flatMap((source) => {
    const type =
      source.type === undefined && !source.ref
        ? named[0]
        : sourceTypes.find((known) => known === source.type);
    return type && (named.length === 0 || named.includes(type)) ? [{ source, type }] : [];
  });
  const first = candidates.filter(({ type }) => type === candidates[0]?.type);
  const showing = (among: Candidate[], test: (slot: Slot, get: Reader) => boolean) =>
    among.find((one) => placesIn(one, followed).some(([slot, get]) => test(slot, get)));
  const found =
    candidates.length < 2
      ? candidates[0]
      : (showing(candidates, (slot, get) => slot.isNamed(get)) ??
        showing(first, (slot, get) => textOf(slot.read(get)) !== '') ??
        first.find(({ source, type }) => valueAt(source, type.toLowerCase())) ??
        first[0]);
  if (found) return found;
  throw invalidSetting(
    `the Application has no source of type ${(named.length > 0 ? named : sourceTypes).join(' or ')}`,
    'Name a target of the type that Argo CD reports for its source; plain manifests have no place for an image',
  );
}

/** Where a source's own spec may name an image: in its overrides and, for Helm, in its inline values. */
function placesIn({ source, type }: Candidate, followed: FollowedImage): Array<[Slot, Reader]> {
  if (type === 'Plugin' && !followed.targets.plugin) return [];
  const overrides: [Slot, Reader] = [slotFor(type, followed, []), readerOf(source)];
  return type === 'Helm'
    ? [overrides, [slotFor('values', followed, []), readerOf(inlineValues(source))]]
    : [overrides];
}

function inlineValues({ helm }: Source): unknown {
  try {
    return helm?.valuesObject ?? (typeof helm?.values === 'string' ? parseYaml(helm.values) : undefined);
  } catch {
    // Argo CD reports that itself, and it must not stop the images of other sources.
    return undefined;
  }
}

/** The others that would be written to the same place. */
export function rivalsOf(one: Placed, all: readonly Placed[]): Placed[] {
  return all.filter((other) => other !== one && placeOf(other) === placeOf(one));
}

export interface Change extends Placed, Choice {
  before: Partial<Version>;
  assignments: Assignment[];
}

/** What must be set for a document to name the chosen version; undefined if nothing. */
export function changeFor(target: Placed & Choice, get: Reader, app: App): Change | undefined {
  const { slot, version, followed } = target;
  const assignments = slot.assign(get, version).filter(({ path, value }) => get(path) !== String(value));
  // Where the chart or the base already gives this version, an override would add nothing.
  const onlyAdds = assignments.every(({ path }) => get(path) === undefined);
  if (assignments.length === 0 || (onlyAdds && isRunning(target, app))) return undefined;
  const held = slot.read(get);
  const [running = {}] = runningAs(app, followed.image.name);
  return { ...target, assignments, before: textOf(held) ? held : running };
}

/** Whether every running copy of the image is at the chosen version. */
export function isRunning({ followed, version }: Choice, app: App): boolean {
  const running = runningAs(app, followed.image.name);
  return (
    running.length > 0 &&
    running.every(({ tag, digest }) => (version.digest ? digest === version.digest : tag === version.tag))
  );
}
