/** Who may reach the metrics port. A NetworkPolicy selects namespaces by label, so it can't express patterns. */
import { Failure, usageError } from '../../base/failure.ts';
import { listAt, valueAt } from '../../base/json.ts';
import { isDnsLabel, type KubeObject } from '../../base/objects.ts';
import { Patterns } from '../../dialects/patterns.ts';
import type { TenancySettings } from '../../runtime/access/settings.ts';
import { defaultPorts } from '../run/servers.ts';
import { parseFlag } from '../run/settings.ts';

const FIX = "List the namespaces by name in --metrics-namespaces, or write '*' and !name exclusions there";

export function metricsReaders(
  given: string | undefined,
  { multiTenant, adminNamespaces }: TenancySettings,
): Patterns {
  if (given !== undefined) {
    const readers = parseFlag('--metrics-namespaces', () => Patterns.parse(given));
    const pattern = readers.entries.find((entry) => !isSelectable(entry));
    if (pattern === undefined) return readers;
    throw usageError(`--metrics-namespaces: a NetworkPolicy can't select ${JSON.stringify(pattern)}`, FIX);
  }
  if (!multiTenant && adminNamespaces.entries.length === 0) return new Patterns(['*']);
  if (adminNamespaces.entries.every(isSelectable)) return adminNamespaces;
  return new Patterns(
    adminNamespaces.entries.filter((name) => isDnsLabel(name) && adminNamespaces.matches(name)),
  );
}

function isSelectable(entry: string): boolean {
  return entry === '*' || isDnsLabel(entry.replace(/^!/, ''));
}

/** Undefined if no namespace is to be selected. */
export function namespaceSelectorOf({ exactNames, entries }: Patterns): object | undefined {
  if (exactNames?.length === 0) return undefined;
  const key = 'kubernetes.io/metadata.name';
  if (exactNames) return { matchExpressions: [{ key, operator: 'In', values: exactNames }] };
  const values = entries.filter((entry) => entry.startsWith('!')).map((entry) => entry.slice(1));
  return values.length > 0 ? { matchExpressions: [{ key, operator: 'NotIn', values }] } : {};
}

/** Warns if the default shuts out some admin namespaces, or those whom the installed `policy` admits. */
export function defaultReadersWarning(
  readers: Patterns,
  { adminNamespaces }: TenancySettings,
  policy: KubeObject | undefined,
): Failure[] {
  const admits = `admits ${`${readers}` || 'no namespace'}`;
  const pattern = adminNamespaces.entries.find((entry) => !isSelectable(entry));
  if (pattern !== undefined) {
    const message = `a NetworkPolicy can't select ${JSON.stringify(pattern)} of --admin-namespaces, so the metrics port ${admits}`;
    return [new Failure('MetricsClosed', message, { fix: FIX })];
  }
  const wasOpen = listAt(policy, 'spec', 'ingress')
    .flatMap((rule) => (valueAt(rule, 'from') ? [] : listAt(rule, 'ports')))
    .some((port) => valueAt(port, 'port') === defaultPorts.metrics);
  if (!wasOpen || `${readers}` === '*') return [];
  const fix = 'Name the namespace that scrapes the metrics in --metrics-namespaces';
  return [new Failure('MetricsClosed', `the metrics port was open to all, and now ${admits}`, { fix })];
}
