/** Recognises the kinds that decide how Applications are updated, even if they are misspelt. */
import { Application, ApplicationSet, AppProject } from '../../../api/application.ts';
import { ImageUpdater } from '../../../api/image-updater.ts';
import { groupOf, type ObjectType } from '../../../base/objects.ts';
import { editDistance } from '../../../base/text.ts';

/** No other kind of an Argo project is this close to one of them. */
const MAX_TYPOS = 2;

const types: readonly ObjectType[] = [Application, ApplicationSet, AppProject, ImageUpdater];

function typeLike(kind: string): ObjectType | undefined {
  const typos = (type: ObjectType) => editDistance(kind.toLowerCase(), type.kind.toLowerCase());
  return types.filter((type) => typos(type) <= MAX_TYPOS).sort((a, b) => typos(a) - typos(b))[0];
}

/** The type that an object has, or was meant to have. */
export function intendedTypeOf({ apiVersion, kind }: ObjectType): ObjectType | undefined {
  return groupOf(apiVersion).endsWith('argoproj.io') ? typeLike(kind) : undefined;
}

/** By its text, since a chart's template is no YAML. */
export function argoTypesIn(text: string): ObjectType[] {
  if (!text.includes('argoproj.io/v')) return [];
  return [...text.matchAll(/\bkind["']?: *["']?(\w{8,16})\b/g)].flatMap(
    ([, kind = '']) => typeLike(kind) ?? [],
  );
}
