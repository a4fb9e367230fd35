/** A slot for state that lasts between one object's runs. It is a cache: a restart loses it. */
export interface MemorySlot<T> {
  create(): T;
  /** Called when the object is deleted, replaced or leaves this instance. */
  dispose?(value: T): void;
}

export function defineMemory<T>(create: () => T, dispose?: (value: T) => void): MemorySlot<T> {
  return { create, dispose };
}

/** An object's entry in a table that its controller shares. The entry goes when the object does. */
export const registration = defineMemory<{ unregister?(): void }>(
  () => ({}),
  ({ unregister }) => unregister?.(),
);

export class Memory {
  readonly #values = new Map<MemorySlot<unknown>, unknown>();

  of<T>(slot: MemorySlot<T>): T {
    if (!this.#values.has(slot)) this.#values.set(slot, slot.create());
    return this.#values.get(slot) as T;
  }

  dispose(): void {
    for (const [slot, value] of this.#values) slot.dispose?.(value);
    this.#values.clear();
  }
}
