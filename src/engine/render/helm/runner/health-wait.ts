import { parseJson, textAt } from '../../../../base/json.ts';
import { groupOf, type ObjectRef } from '../../../../base/objects.ts';
import type { ProxyRoute } from './routes.ts';

/**
 * Tells from Helm's requests whether it waits for the health of the release's objects, and not for a hook. Helm
 * writes its record before each hook, and watches only once it has applied all objects.
 */
export class HealthWait {
  #objects = new Set<string>();
  #phase: 'other' | 'applying' | 'waiting' = 'other';

  get isUnderWay(): boolean {
    return this.#phase === 'waiting';
  }

  expect(objects: readonly ObjectRef[], hooks: readonly ObjectRef[]): void {
    const nameOf = ({ apiVersion, name }: ObjectRef) => `${groupOf(apiVersion)}/${name}`;
    this.#objects = new Set(objects.map(nameOf));
    for (const hook of hooks) this.#objects.delete(nameOf(hook));
  }

  noteRequest(method: string, { target, watch }: Omit<ProxyRoute, 'path'>, body?: Buffer): void {
    const isWrite = method !== 'GET';
    if (isWrite && (!target || this.isUnderWay)) this.#phase = 'other';
    else if (watch && this.#phase === 'applying') this.#phase = 'waiting';
    else if (target && this.#phase === 'other') {
      // A client-side apply creates with a POST, and only reads an object that needs no change.
      const name = method === 'POST' ? textAt(parseJson(String(body)), 'metadata', 'name') : target.name;
      if (this.#objects.has(`${target.group}/${name}`)) this.#phase = 'applying';
    }
  }
}
