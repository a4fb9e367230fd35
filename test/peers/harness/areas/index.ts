import type { Action } from '../actions/action.ts';
import type { Placeholders } from '../world.ts';
import { helm } from './helm.ts';
import { image } from './image.ts';
import { kustomize } from './kustomize.ts';
import { notification } from './notification.ts';
import { source } from './source.ts';
import { values } from './values.ts';

const areas = [source, kustomize, helm, image, notification, values];

function combined<T>(tables: ReadonlyArray<Record<string, T> | undefined>): Record<string, T> {
  const entries = tables.flatMap((table) => Object.entries(table ?? {}));
  const repeated = entries.find(([name], index) => entries.findIndex(([other]) => other === name) < index);
  if (repeated) throw new Error(`two areas define ${repeated[0]}`);
  return Object.fromEntries(entries);
}

export const actions: Record<string, Action> = combined(areas.map((area) => area.actions));
export const placeholders: Placeholders = combined(areas.map((area) => area.placeholders));
export const phrases = areas.flatMap((area) => area.phrases ?? []);
export const idleMessages = areas.flatMap((area) => area.idleMessages ?? []);
export const leftOut = areas.flatMap((area) => area.leftOut ?? []);
