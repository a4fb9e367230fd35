import { crdOf } from '../api/crd.ts';
import { kinds } from '../api/kinds.ts';
import { stringifyYaml } from '../dialects/yaml.ts';

export function printCrds({ json }: { json?: boolean }): void {
  const items = kinds.map(crdOf);
  process.stdout.write(
    json
      ? `${JSON.stringify({ apiVersion: 'v1', kind: 'List', items }, null, 2)}\n`
      : items.map((crd) => `---\n${stringifyYaml(crd)}`).join(''),
  );
}
