import { kindsNeededBy } from '../api/argo-kinds.ts';
import { crdOf } from '../api/crd.ts';
import { stringifyYaml } from '../dialects/yaml.ts';
import { printJson } from './terminal.ts';

export function printCrds(options: { json?: boolean; controllers?: readonly string[] }): void {
  printManifests(kindsNeededBy(options.controllers ?? []).map(crdOf), options);
}

export function printManifests(items: readonly unknown[], { json }: { json?: boolean }): void {
  if (json) printJson({ apiVersion: 'v1', kind: 'List', items });
  // YAML escapes control characters by itself.
  else process.stdout.write(items.map((item) => `---\n${stringifyYaml(item)}`).join(''));
}
