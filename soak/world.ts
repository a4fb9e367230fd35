/** What the soak has asked for so far, and the files and objects that follow from it. */
import type { LabChart } from '../lab/charts.ts';
import { toYaml } from '../lab/manifests.ts';
import type { KubeObject } from '../src/base/objects.ts';
import { configMap, deployment, helmRelease, manifest } from '../test/support/builders.ts';

/** Holds the sources, Kustomizations and policies, and the HelmRelease. */
export const CONTROL = 'flux-system';
/** Holds all that they deploy. */
export const WORKLOADS = 'shop';
export const REGISTRY = 'registry.example.com';
/** Each has a Kustomization, and a Deployment whose image has the folder's name. */
export const FOLDERS = ['cart', 'search', 'web'];
/** Names the HelmRelease, its chart and image, and the folder and Kustomization that hold it. */
export const RELEASE = 'billing';
export const IMAGES = [...FOLDERS, RELEASE];
export const FIRST_VERSION = '1.0.0';

/** A ConfigMap. No name is used twice, so each must only ever have one UID. */
export interface Item {
  name: string;
  /** A folder, or the release. */
  home: string;
  value: string;
  broken?: boolean;
}

export class World {
  readonly items = new Set<Item>();
  /** The newest tag that each image's policy allows. */
  readonly tags = new Map(IMAGES.map((image) => [image, FIRST_VERSION]));
  chartVersion = FIRST_VERSION;
  #serial = 0;

  constructor() {
    for (const home of [...IMAGES, ...IMAGES]) this.add(home);
  }

  serial(): number {
    return ++this.#serial;
  }

  add(home: string): Item {
    const item = { name: `item-${this.serial()}`, home, value: 'first' };
    this.items.add(item);
    return item;
  }

  itemsIn(...homes: readonly string[]): Item[] {
    return [...this.items].filter(({ home }) => homes.includes(home));
  }

  /** The files that people edit. */
  handwrittenFiles(): Record<string, string> {
    const items = Object.fromEntries(this.itemsIn(RELEASE).map(({ name, value }) => [name, value]));
    const patch = JSON.stringify([{ op: 'add', path: '/spec/values/items', value: items }]);
    const files = this.itemsIn(...FOLDERS).map(({ name, home, value, broken }) => [
      `${home}/${name}.yaml`,
      broken ? 'kind: [oops\n' : toYaml(configMap(name, { value }, { namespace: WORKLOADS })),
    ]);
    return {
      ...Object.fromEntries(files),
      [`${RELEASE}/kustomization.yaml`]: toYaml({
        resources: ['release.yaml'],
        patches: [{ target: { kind: 'HelmRelease' }, patch }],
      }),
    };
  }

  /** All that the branch should hold, once the automation has done its part. */
  files(): Record<string, string> {
    const marked = (name: string, object: KubeObject) =>
      toYaml(object).replace(this.#image(name), `$& # {"$imagepolicy": "${CONTROL}:${name}"}`);
    const deployments = FOLDERS.map((name) => [
      `${name}/deployment.yaml`,
      marked(name, deployment(name, this.#image(name), { replicas: 0 }, { namespace: WORKLOADS })),
    ]);
    return {
      ...this.handwrittenFiles(),
      ...Object.fromEntries(deployments),
      [`${RELEASE}/release.yaml`]: marked(RELEASE, release(this.#image(RELEASE))),
    };
  }

  /** By `Kind/name`: the owner of each wanted object, and its content. */
  objects(): Map<string, string> {
    return new Map([
      ...[...this.items].map(({ name, home, value }) => [`ConfigMap/${name}`, `${home} ${value}`] as const),
      ...FOLDERS.map((name) => [`Deployment/${name}`, `${name} ${this.#image(name)}`] as const),
      [`ConfigMap/${RELEASE}`, `${RELEASE} ${this.#image(RELEASE)} from chart ${this.chartVersion}`],
    ]);
  }

  chart(): LabChart {
    const template = (name: string, value: string) =>
      `---\n${toYaml(manifest('v1', 'ConfigMap', 'NAME', { data: { value: 'VALUE' } }))}`
        .replace('NAME', name)
        .replace('VALUE', value);
    return {
      name: RELEASE,
      version: this.chartVersion,
      files: {
        'templates/release.yaml': template(RELEASE, `{{ .Values.image }} from chart ${this.chartVersion}`),
        'templates/items.yaml': `{{ range $name, $value := .Values.items }}\n${template('{{ $name }}', '{{ $value }}')}{{ end }}`,
      },
    };
  }

  #image(name: string): string {
    return `${REGISTRY}/${name}:${this.tags.get(name)}`;
  }
}

function release(image: string): KubeObject {
  // By default a failed action waits for a person, and a rollback would rightly delete what the upgrade had added.
  const action = { strategy: { name: 'RetryOnFailure', retryInterval: '2s' } };
  const spec = {
    chartRef: { kind: 'OCIRepository', name: RELEASE },
    targetNamespace: WORKLOADS,
    install: action,
    upgrade: action,
    values: { image },
  };
  return helmRelease(RELEASE, spec, { namespace: CONTROL });
}
