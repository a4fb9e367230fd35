import { z } from 'zod';
import { describe } from '../base/failure.ts';
import type { KubeObject } from '../base/objects.ts';
import { redact } from '../base/redact.ts';
import type { KubeClient } from '../clients/kube/client.ts';
import { hasStatus } from '../clients/kube/errors.ts';
import { Informer, isNewer } from '../clients/kube/informer.ts';
import { withoutGrant } from './items.ts';
import type { Detail, Happening } from './protocol.ts';
import { announceChange } from './turns.ts';

const MOST_EVENTS = 50;

const optionalText = z.string().optional().catch(undefined);
const storedEvent = z.object({
  type: optionalText,
  reason: z.string().catch(''),
  message: z.string().catch(''),
  lastTimestamp: optionalText,
  count: z.number().catch(1),
});

/** One object's events, kept up by a watch until the client's signal aborts. It sends `change`. */
export class LiveEvents extends EventTarget {
  readonly #kube: KubeClient;
  #informer: Informer | undefined;
  #isLoaded = false;
  #trouble: string | undefined;

  constructor(kube: KubeClient) {
    super();
    this.#kube = kube;
  }

  /** Only the first call counts. */
  follow({ kind, metadata }: KubeObject): void {
    if (this.#informer) return;
    const namespace = metadata.namespace ?? 'default';
    const fieldSelector = `involvedObject.kind=${kind},involvedObject.name=${metadata.name}`;
    const onOutage = (error: unknown) =>
      this.#report(hasStatus(error, 403) ? `you may not watch events in ${namespace}` : describe(error));
    const loaded = () => {
      this.#isLoaded = true;
      this.#report(undefined);
    };
    this.#informer = new Informer(
      this.#kube,
      { apiVersion: 'v1', kind: 'Event' },
      { namespace, fieldSelector, onOutage },
    );
    this.#informer.subscribe(loaded);
    this.#informer.synced().then(loaded, onOutage);
  }

  get current(): Pick<Detail, 'events' | 'eventsTrouble'> {
    const newest = [...(this.#informer?.values() ?? [])]
      .sort((a, b) => (isNewer(a, b) ? -1 : 1))
      .slice(0, MOST_EVENTS);
    return { events: this.#isLoaded ? newest.map(happeningOf) : undefined, eventsTrouble: this.#trouble };
  }

  #report(trouble: string | undefined): void {
    this.#trouble = trouble;
    announceChange(this);
  }
}

function happeningOf(event: KubeObject): Happening {
  const { type, reason, message, lastTimestamp, count } = storedEvent.parse(event);
  return {
    id: event.metadata.name,
    warning: type === 'Warning',
    reason,
    message: withoutGrant(redact(message)),
    time: lastTimestamp ?? event.metadata.creationTimestamp,
    count,
  };
}
