import { crdOf } from '../api/crd.ts';
import { kinds } from '../api/kinds.ts';
import type { KubeObject } from '../base/objects.ts';
import { stringifyYaml } from '../dialects/yaml.ts';
import { printableJson } from './terminal.ts';

export function printCrds(options: { json?: boolean }): void {
  printManifests(kinds.map(crdOf), options);
}

export function printManifests(items: readonly KubeObject[], { json }: { json?: boolean }): void {
  process.stdout.write(
    json
      ? `${printableJson({ apiVersion: 'v1', kind: 'List', items })}\n`
      : items.map((item) => `---\n${stringifyYaml(item)}`).join(''),
  );
}
