/** Remembers the results for the `size` texts that were asked for last. A throw is not remembered. */
export function memoize<T extends object>(size: number, compute: (text: string) => T): (text: string) => T {
  const results = new Map<string, T>();
  return (text) => {
    const result = results.get(text) ?? compute(text);
    results.delete(text);
    results.set(text, result);
    const [oldest] = results.keys();
    if (results.size > size && oldest !== undefined) results.delete(oldest);
    return result;
  };
}
