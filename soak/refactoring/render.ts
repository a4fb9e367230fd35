/** From a model to the files and artifacts of its commit, and to what the cluster must then hold. */
import { createHash } from 'node:crypto';
import { chartFiles, type LabChart } from '../../lab/charts.ts';
import { toYaml } from '../../lab/manifests.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import * as make from '../../test/support/builders.ts';
import {
  type App,
  followsCommits,
  isApp,
  itemsOf,
  type Model,
  type Owner,
  ownersOf,
  PLACES,
  SIBLING,
} from './model.ts';
import { manifestsOf, objectsOf, templatesOf, valuesIn } from './templates.ts';

/** The one GitRepository that is told of a push. */
export const FLEET = 'fleet';
const CHART_LAYER = 'application/vnd.cncf.helm.chart.content.v1.tar+gzip';

type Files = Record<string, string>;

/** Where a world lives, as the controller reaches it. */
export interface Site {
  namespace: string;
  gitUrl: string;
  /** A repository that never changes, for the GitRepositories that include the first. */
  otherGitUrl: string;
  /** A registry's host and folder. */
  registry: string;
  /** Whether a failed Helm action is tried again. By default it waits for a person. */
  retriesHelm: boolean;
}

export interface Wanted {
  object: KubeObject;
  /** None for what is applied by hand. */
  owner?: Owner;
  /** Its status must name the commit. */
  followsCommits?: boolean;
}

export interface Release {
  version: string;
  followsCommits: boolean;
  values: object;
  objects: KubeObject[];
}

export type Artifact = { chart: LabChart } | { name: string; tag: string; files: Files };

export interface Rendering {
  files: Files;
  /** To be pushed before the commit. */
  artifacts: Artifact[];
  /** By `Kind/name`. */
  objects: Map<string, Wanted>;
  /** The `Kind/name` of each HelmChart and ExternalArtifact that the controller must make. */
  derived: string[];
  releases: Map<string, Release>;
}

export function emptyRendering(): Rendering {
  return { files: {}, artifacts: [], objects: new Map(), derived: [], releases: new Map() };
}

export function render(model: Model, site: Site): Rendering {
  const rendering = emptyRendering();
  /** What other owners have left for each Kustomization to apply, by its id. */
  const held: { by?: string; object: KubeObject }[] = [{ object: make.gitRepository(FLEET, site.gitUrl) }];
  const placed = (object: KubeObject) => make.inNamespace(object, site.namespace);
  const following = new Set<KubeObject>();
  const want = (objects: readonly KubeObject[], owner?: Owner) => {
    for (const object of objects) {
      const wanted = { object: placed(object), owner, followsCommits: following.has(object) };
      rendering.objects.set(`${object.kind}/${object.metadata.name}`, wanted);
    }
  };
  const heldBy = (id?: string) => held.filter(({ by }) => by === id).map(({ object }) => object);

  for (const owner of ownersOf(model)) {
    const hold = (applier: Owner['sourceApplier'], ...objects: KubeObject[]) =>
      held.push(...objects.map((object) => ({ by: applier === 'parent' ? owner.parent : SIBLING, object })));
    const objects = objectsOf(model, owner);
    let artifact: Artifact;
    if (isApp(owner) && owner.kind === 'HelmRelease') {
      const { version } = owner.chart;
      const files = { 'templates/objects.yaml': templatesOf(model, owner) };
      artifact = { chart: { name: owner.id, version, files } };
      const values = Object.assign({}, ...PLACES.map((place) => valuesIn(place, model, owner)));
      rendering.releases.set(owner.id, { version, followsCommits: followsCommits(owner), values, objects });
      if (isInGit(owner)) rendering.derived.push(`HelmChart/${site.namespace}-${owner.name}`);
      hold('parent', helmReleaseOf(model, owner, site));
    } else {
      const manifests = [...manifestsOf(model, owner), ...heldBy(owner.id)];
      const tag = createHash('sha256').update(JSON.stringify(manifests)).digest('hex').slice(0, 12);
      // Shows which files were applied where no revision does, and keeps the folder from being empty.
      const marker = make.configMap(`about-${owner.id}`, { files: `files-${tag}` });
      const files = [...manifests, marker].map((one) => [fileNameOf(one), toYaml(placed(one))]);
      artifact = { name: `${owner.id}-manifests`, tag: `files-${tag}`, files: Object.fromEntries(files) };
      objects.push(...heldBy(owner.id), marker);
      const kustomization = kustomizationOf(model, owner);
      if (owner.source === 'direct') following.add(kustomization);
      hold('parent', kustomization);
    }
    want(objects, owner);
    if (isApp(owner)) hold(owner.inputsApplier, ...inputsOf(model, owner));
    hold(owner.sourceApplier, ...sourcesOf(owner, artifact, site));
    if (owner.source === 'generated') rendering.derived.push(`ExternalArtifact/${owner.folder}`);
    if (owner.source === 'OCI') rendering.artifacts.push(artifact);
    else Object.assign(rendering.files, filesIn(pathOf(owner), artifact));
  }
  want(heldBy(undefined));
  return rendering;
}

export function filesIn(folder: string, artifact: Artifact): Files {
  const files =
    'chart' in artifact
      ? Object.entries(chartFiles(artifact.chart, folder))
      : Object.entries(artifact.files).map(([name, text]) => [`${folder}/${name}`, text]);
  return Object.fromEntries(files.map(([path, content]) => [path, String(content)]));
}

function fileNameOf({ kind, metadata }: KubeObject): string {
  return `${metadata.name.replace(/.*\}[a-z]*/, 'item')}.${kind.toLowerCase()}.yaml`;
}

function pathOf({ kind, folder }: Owner): string {
  return `${kind === 'HelmRelease' ? 'charts' : 'manifests'}/${folder}`;
}

function isInGit({ source }: Owner): boolean {
  return source === 'direct' || source === 'included';
}

function sourceRefOf({ source, folder }: Owner): object {
  const kinds = { included: 'GitRepository', generated: 'ExternalArtifact', OCI: 'OCIRepository' };
  return source === 'direct' ? { kind: 'GitRepository', name: FLEET } : { kind: kinds[source], name: folder };
}

function sourcesOf(owner: Owner, artifact: Artifact, site: Site): KubeObject[] {
  const [name, path] = [owner.folder, pathOf(owner)];
  switch (owner.source) {
    case 'direct':
      return [];
    case 'included': {
      const include = [{ repository: { name: FLEET }, fromPath: path, toPath: path }];
      return [make.gitRepository(name, site.otherGitUrl, { include })];
    }
    case 'generated': {
      const spec = {
        sources: [{ alias: 'repo', kind: 'GitRepository', name: FLEET }],
        artifacts: [{ name, copy: [{ from: `@repo/${path}/**`, to: `@artifact/${owner.id}/` }] }],
      };
      return [make.manifest('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', name, { spec })];
    }
    case 'OCI': {
      const [image, tag, more] =
        'chart' in artifact
          ? [
              owner.id,
              artifact.chart.version,
              { layerSelector: { mediaType: CHART_LAYER, operation: 'copy' } },
            ]
          : [artifact.name, artifact.tag];
      return [
        make.ociRepository(name, `${site.registry}/${image}`, { ref: { tag }, insecure: true, ...more }),
      ];
    }
  }
}

function inputsOf(model: Model, app: App): KubeObject[] {
  return (['ConfigMap', 'Secret'] as const).flatMap((kind) => {
    if (!app.readsBoth && !Object.values(app.places).includes(kind)) return [];
    const values = valuesIn(kind, model, app);
    const data =
      app.kind === 'HelmRelease'
        ? { 'values.yaml': toYaml(values) }
        : Object.fromEntries(Object.entries(values).map(([name, value]) => [name, String(value)]));
    return (kind === 'Secret' ? make.secret : make.configMap)(`${app.folder}-inputs`, data);
  });
}

/** The fields that give an app its values or variables, under the names that its kind has for them. */
function inputFields(model: Model, app: App, inlineField: string, fromField: string): object {
  const from = inputsOf(model, app).map(({ kind, metadata: { name } }) => ({ kind, name }));
  return {
    ...(Object.values(app.places).includes('inline') && { [inlineField]: valuesIn('inline', model, app) }),
    ...(from.length > 0 && { [fromField]: from }),
  };
}

function metadataOf(owner: Owner) {
  return isApp(owner) && owner.adopts ? { annotations: { 'fairlead.dev/adopt': 'true' } } : {};
}

function kustomizationOf(model: Model, owner: Owner): KubeObject {
  const paths = { direct: pathOf(owner), included: pathOf(owner), generated: owner.id, OCI: '' };
  const spec = {
    sourceRef: sourceRefOf(owner),
    path: `./${paths[owner.source]}`,
    ...(owner.waits && itemsOf(model, owner).every(({ kind }) => kind === 'ConfigMap') && { wait: true }),
    ...(isApp(owner) && { postBuild: inputFields(model, owner, 'substitute', 'substituteFrom') }),
    ...(isApp(owner) && owner.dependsOnSibling && { dependsOn: [{ name: model.infra[0].name }] }),
  };
  return make.kustomization(owner.name, spec, metadataOf(owner));
}

function helmReleaseOf(model: Model, app: App, { retriesHelm }: Site): KubeObject {
  // The lab binds no claim, so a wait would never end.
  const action = {
    disableWait: true,
    ...(retriesHelm && { strategy: { name: 'RetryOnFailure', retryInterval: '1s' } }),
  };
  const chart = { chart: `./${pathOf(app)}`, sourceRef: sourceRefOf(app), reconcileStrategy: app.strategy };
  const spec = {
    releaseName: app.id,
    ...(isInGit(app) ? { chart: { spec: chart } } : { chartRef: sourceRefOf(app) }),
    install: action,
    upgrade: action,
    ...inputFields(model, app, 'values', 'valuesFrom'),
  };
  return make.helmRelease(app.name, spec, metadataOf(app));
}
