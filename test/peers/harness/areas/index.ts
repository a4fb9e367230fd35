import type { Action } from '../actions/action.ts';
import type { Placeholders } from '../world.ts';
import { helm } from './helm.ts';
import { image } from './image.ts';
import { kustomize } from './kustomize.ts';
import { notification } from './notification.ts';
import { source } from './source.ts';
import { values } from './values.ts';

const areas = [source, kustomize, helm, image, notification, values];

export const actions: Record<string, Action> = Object.assign({}, ...areas.map((area) => area.actions));
export const placeholders: Placeholders = Object.assign({}, ...areas.map((area) => area.placeholders));
export const phrases = areas.flatMap((area) => area.phrases ?? []);
export const idleMessages = areas.flatMap((area) => area.idleMessages ?? []);
export const leftOut = areas.flatMap((area) => area.leftOut ?? []);
