/** What the soak has asked for so far, and the files and objects that follow from it. */
import type { LabChart } from '../lab/charts.ts';
import { toYaml } from '../lab/manifests.ts';
import type { KubeObject } from '../src/base/objects.ts';
import { configMap, deployment, helmRelease, kustomization, manifest } from '../test/support/builders.ts';

/** Holds the sources, Kustomizations and policies, and the HelmRelease. */
export const CONTROL = 'flux-system';
/** Holds all that they deploy. */
export const WORKLOADS = 'shop';
export const WORKLOAD_KINDS = ['ConfigMap', 'Deployment'];
export const REGISTRY = 'registry.example.com';
/** Each has a Kustomization, and a Deployment whose image has the folder's name. */
export const FOLDERS = ['cart', 'search', 'web'];
/** Whose Kustomization waits for whose. */
export const DEPENDENCIES: Readonly<Record<string, string>> = { web: 'cart' };
/** Names the folder and Kustomization that hold the Kustomizations which come and go. */
export const TEAMS = 'teams';
/** Names the image that two Argo CD Applications follow, and the folder that one of them writes to. */
export const BLOG = 'blog';
/** Names the HelmRelease, its chart and image, and the folder and Kustomization that hold it. */
export const RELEASE = 'billing';
export const MARKED_IMAGES = [...FOLDERS, RELEASE];
export const IMAGES = [...MARKED_IMAGES, BLOG];
export const FIRST_VERSION = '1.0.0';

/** The serial number in the first allowed tag that `text` holds, or -1. */
export function releaseIn(text: string): number {
  return Number(/:1\.(\d+)\.0/.exec(text)?.[1] ?? -1);
}

export function kustomizationOf(folder: string): KubeObject {
  const dependency = DEPENDENCIES[folder];
  const spec = {
    sourceRef: { kind: 'GitRepository', name: 'fleet' },
    path: `./${folder}`,
    wait: true,
    ...(dependency && { dependsOn: [{ name: dependency }] }),
  };
  return kustomization(folder, spec, { namespace: CONTROL });
}

/** A ConfigMap. No name is used twice, so each must only ever have one UID. */
export interface Item {
  name: string;
  /** The folder or the release that declares it. */
  location: string;
  value: string;
  broken?: boolean;
}

export class DesiredState {
  readonly items = new Set<Item>();
  /** The newest tag that each image's policy allows. */
  readonly tags = new Map(IMAGES.map((image) => [image, FIRST_VERSION]));
  /** Folders whose Kustomizations are themselves in Git. */
  readonly teams = new Set<string>();
  chartVersion = FIRST_VERSION;
  #serial = 0;

  constructor() {
    for (const location of [...MARKED_IMAGES, ...MARKED_IMAGES, this.addTeam()]) this.add(location);
  }

  /** The folders that items may be in. */
  get folders(): string[] {
    return [...FOLDERS, ...this.teams];
  }

  addTeam(): string {
    const team = `team-${this.serial()}`;
    this.teams.add(team);
    return team;
  }

  serial(): number {
    return ++this.#serial;
  }

  add(location: string): Item {
    const item = { name: `item-${this.serial()}`, location, value: 'first' };
    this.items.add(item);
    return item;
  }

  itemsIn(...locations: readonly string[]): Item[] {
    return [...this.items].filter(({ location }) => locations.includes(location));
  }

  /** The files that people edit. */
  handwrittenFiles(): Record<string, string> {
    const items = Object.fromEntries(this.itemsIn(RELEASE).map(({ name, value }) => [name, value]));
    const patch = JSON.stringify([{ op: 'add', path: '/spec/values/items', value: items }]);
    const files = [...this.itemsIn(...this.folders), ...this.#placeholders()].map(
      ({ name, location, value, broken }) => [
        `${location}/${name}.yaml`,
        broken ? 'kind: [oops\n' : toYaml(configMap(name, { value }, { namespace: WORKLOADS })),
      ],
    );
    return {
      ...Object.fromEntries(files),
      ...Object.fromEntries(
        [...this.teams].map((team) => [`${TEAMS}/${team}.yaml`, toYaml(kustomizationOf(team))]),
      ),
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
      marked(name, deployment(name, this.#image(name), { replicas: 1 }, { namespace: WORKLOADS })),
    ]);
    return {
      ...this.handwrittenFiles(),
      ...Object.fromEntries(deployments),
      [`${RELEASE}/release.yaml`]: marked(RELEASE, release(this.#image(RELEASE))),
      [`${BLOG}/values.yaml`]: `image: ${this.#image(BLOG)} # Argo CD reads this\n`,
    };
  }

  /** By `Kind/name`: the owner of each wanted object, and its content. */
  objects(): Map<string, string> {
    return new Map([
      ...[...this.items, ...this.#placeholders()].map(
        ({ name, location, value }) => [`ConfigMap/${name}`, `${location} ${value}`] as const,
      ),
      ...FOLDERS.map((name) => [`Deployment/${name}`, `${name} ${this.#image(name)}`] as const),
      [`ConfigMap/${RELEASE}`, `${RELEASE} ${this.#image(RELEASE)} from chart ${this.chartVersion}`],
      ...[...this.teams].map((team) => [`Kustomization/${team}`, `${TEAMS} ./${team}`] as const),
      ['Application/in-place', this.#image(BLOG)],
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

  /** Git has no empty folders. */
  #placeholders(): Item[] {
    return [TEAMS, ...this.teams].map((location) => ({
      name: `about-${location}`,
      location,
      value: 'placeholder',
    }));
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
    driftDetection: { mode: 'enabled' },
    install: action,
    upgrade: action,
    values: { image },
  };
  return helmRelease(RELEASE, spec, { namespace: CONTROL });
}
