import { crdOf } from '../api/crd.ts';
import { servedKinds } from '../api/kinds.ts';
import { stringifyYaml } from '../dialects/yaml.ts';
import { printJson } from './terminal.ts';

export function printCrds(options: { json?: boolean }): void {
  printManifests(servedKinds.map(crdOf), options);
}

export function printManifests(items: readonly unknown[], { json }: { json?: boolean }): void {
  if (json) printJson({ apiVersion: 'v1', kind: 'List', items });
  // YAML escapes control characters by itself.
  else process.stdout.write(items.map((item) => `---\n${stringifyYaml(item)}`).join(''));
}
