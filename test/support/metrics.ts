export interface Sample {
  name: string;
  labels: Record<string, string>;
  value: number;
}

export interface MetricsPage {
  /** Such as `counter`, by the metric's name. */
  types: Map<string, string>;
  samples: Sample[];
  /** The sum of the samples that have these labels, or undefined if there is none. */
  sum(name: string, labels?: Record<string, string>): number | undefined;
}

/** Reads `/metrics` of these servers as one page. */
export async function scrape(...urls: readonly string[]): Promise<MetricsPage> {
  const pages = await Promise.all(urls.map(async (url) => (await fetch(`${url}/metrics`)).text()));
  const text = pages.join('\n');
  const pairsIn = (source: string, pattern: RegExp) =>
    [...source.matchAll(pattern)].map(([, key = '', value = '']) => [key, value] as const);
  const samples = [...text.matchAll(/^(\w+)(\{.*\})? (\S+)$/gm)].map(([, name = '', labels = '', value]) => ({
    name,
    labels: Object.fromEntries(pairsIn(labels, /(\w+)="([^"]*)"/g)),
    value: Number(value),
  }));
  const sum = (name: string, labels = {}) => {
    const wanted = Object.entries(labels);
    const found = samples.filter(
      (sample) => sample.name === name && wanted.every(([key, value]) => sample.labels[key] === value),
    );
    return found.length > 0 ? found.reduce((total, { value }) => total + value, 0) : undefined;
  };
  return { types: new Map(pairsIn(text, /^# TYPE (\w+) (\w+)$/gm)), samples, sum };
}
