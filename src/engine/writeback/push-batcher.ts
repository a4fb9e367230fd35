/** Gives Applications that are queued but not yet started time to join the batch. */
const LINGER_MS = 50;
/** One slow registry must not delay the repository's other Applications for long. */
const MAX_WAIT_MS = 5000;

export interface BatchTicket {
  /** Resolves once every Application in the batch is ready, or after `MAX_WAIT_MS`. */
  ready(): Promise<void>;
  leave(): void;
}

interface PendingBatch {
  busy: Set<BatchTicket>;
  waiting: Array<() => void>;
  deadline?: NodeJS.Timeout;
}

/** Holds the writes to a repository until its Applications have all chosen versions, so they share a push. */
export class PushBatcher {
  readonly #groups = new Map<string, PendingBatch>();

  join(key: string): BatchTicket {
    const group = this.#groups.get(key) ?? { busy: new Set(), waiting: [] };
    this.#groups.set(key, group);
    const release = () => {
      clearTimeout(group.deadline);
      group.deadline = undefined;
      for (const resume of group.waiting.splice(0)) resume();
      if (group.busy.size === 0 && this.#groups.get(key) === group) this.#groups.delete(key);
    };
    const ticket: BatchTicket = {
      leave() {
        if (group.busy.delete(ticket) && group.busy.size === 0)
          setTimeout(() => group.busy.size === 0 && release(), LINGER_MS);
      },
      ready: () =>
        new Promise((resume) => {
          group.waiting.push(resume);
          group.deadline ??= setTimeout(release, MAX_WAIT_MS);
          ticket.leave();
        }),
    };
    group.busy.add(ticket);
    return ticket;
  }
}
