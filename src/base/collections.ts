/** `Map.groupBy`, which Node 20 lacks. Groups and their items keep their order. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** `Map.prototype.getOrInsertComputed`, which Node 20 lacks. */
export function getOrInsert<K, V>(
  map: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  compute: () => NoInfer<V>,
): V {
  const value = map.get(key) ?? compute();
  map.set(key, value);
  return value;
}
