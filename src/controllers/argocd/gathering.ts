/** For Applications that are queued together but not yet started. */
const LINGER_MS = 50;
/** One slow registry must not hold up the rest of a repository for long. */
const LONGEST_WAIT_MS = 5000;

export interface Ticket {
  /** Resolves once the others are ready too. */
  ready(): Promise<void>;
  leave(): void;
}

interface Group {
  busy: Set<Ticket>;
  waiting: Array<() => void>;
  deadline?: NodeJS.Timeout;
}

/** Lets the Applications of one repository finish choosing before any writes, so that they share a push. */
export class Gathering {
  readonly #groups = new Map<string, Group>();

  join(key: string): Ticket {
    const group = this.#groups.get(key) ?? { busy: new Set(), waiting: [] };
    this.#groups.set(key, group);
    const release = () => {
      clearTimeout(group.deadline);
      group.deadline = undefined;
      for (const resume of group.waiting.splice(0)) resume();
      if (group.busy.size === 0 && this.#groups.get(key) === group) this.#groups.delete(key);
    };
    const ticket: Ticket = {
      leave() {
        if (group.busy.delete(ticket) && group.busy.size === 0)
          setTimeout(() => group.busy.size === 0 && release(), LINGER_MS);
      },
      ready: () =>
        new Promise((resume) => {
          group.waiting.push(resume);
          group.deadline ??= setTimeout(release, LONGEST_WAIT_MS);
          ticket.leave();
        }),
    };
    group.busy.add(ticket);
    return ticket;
  }
}
