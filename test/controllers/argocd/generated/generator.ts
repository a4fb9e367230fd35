/** Applications whose image is set in random layers, each with the writes that its settings allow. */
import fc from 'fast-check';
import { parse, stringify } from 'yaml';
import { deployment } from '../../../support/index.ts';
import {
  type DesiredState,
  type Options,
  ownOverrideFile,
  type Parameter,
  type Source,
  withOverrideFiles,
} from './oracle.ts';

export const NEW_TAG = '1.5.0';

export interface Lab {
  /** The followed image, and two others. */
  images: Record<'cart' | 'proxy' | 'mail', string>;
  repositories: Record<'apps' | 'values' | 'charts', string>;
  argoNamespace: string;
  otherNamespace: string;
}

export interface GeneratedApplication {
  namespace: string;
  state: DesiredState;
  /** The keys omit the prefix. */
  annotations: Record<string, string>;
  /** Of each source, as Argo CD reports them. */
  types: string[];
  /** The state after each write that a careful person might make, in the place that the settings name. */
  allowedWrites: DesiredState[];
}

/** What the parts of one Application are made with. */
interface Draft extends Lab {
  random: Random;
  state: DesiredState;
  annotations: Record<string, string>;
  /** Where its versions are written: the spec, its override file, or a file that the target names. */
  place: 'spec' | 'overrides' | 'target';
  /** A tag that no other layer has, so that the render shows which one won. */
  nextTag(): string;
  put(repository: string, path: string, content: string | object): void;
}

/** A source that deploys the followed image. A write changes the state that it is given. */
interface MainSource {
  type: string;
  source: Source;
  ref?: Source;
  writes: Array<(state: DesiredState, source: Source) => void>;
}

class Random {
  readonly #numbers: Iterator<number>;

  constructor(seed: number) {
    this.#numbers = fc.sample(fc.noBias(fc.nat(9999)), { seed, numRuns: 200 }).values();
  }

  chance(percent: number): boolean {
    return this.#numbers.next().value % 100 < percent;
  }

  pick<const T>(...choices: T[]): T {
    return choices[this.#numbers.next().value % choices.length] as T;
  }
}

export function generateApplication(seed: number, lab: Lab): GeneratedApplication {
  const random = new Random(seed);
  const name = `app-${seed}`;
  const namespace = random.pick(lab.argoNamespace, lab.otherNamespace);
  const instance = namespace === lab.argoNamespace ? name : `${namespace}_${name}`;
  const state: DesiredState = { name, instance, sources: [], files: {} };
  // Not left to chance, so that any 15 seeds in a row give each place with each tool.
  const place = (['spec', 'overrides', 'target'] as const)[seed % 3] ?? 'spec';
  let tags = 0;
  const draft: Draft = {
    ...lab,
    random,
    state,
    place,
    annotations: {
      'image-list': `cart=${lab.images.cart}:1.x`,
      'write-back-method': place === 'spec' ? 'argocd' : 'git',
    },
    nextTag: () => `1.0.${tags++}`,
    put(repository, path, content) {
      const text = typeof content === 'string' ? content : stringify(content);
      state.files[repository] = { ...state.files[repository], [path]: text };
    },
  };
  const main = seed % 5 < 3 ? helmSource(draft) : kustomizeSource(draft);
  const parts = [
    main,
    ...(main.ref ? [{ type: 'Directory', source: main.ref }] : []),
    ...(random.chance(35) ? [random.pick(otherChart, otherKustomization, plainManifests)(draft)] : []),
  ];
  if (random.chance(50)) parts.reverse();
  state.sources = parts.map(({ source }) => source);
  const allowedWrites = main.writes.map((write) => {
    const copy = structuredClone(state);
    write(copy, copy.sources[parts.indexOf(main)] as Source);
    return copy;
  });
  return {
    namespace,
    state,
    annotations: draft.annotations,
    types: parts.map(({ type }) => type),
    allowedWrites,
  };
}

function inGit({ repositories, state }: Draft, folder: string): Source {
  return { repoURL: repositories.apps, targetRevision: 'main', path: `${state.name}/${folder}` };
}

/** `{ 'a.b': 1 }` as `{ a: { b: 1 } }`, on top of `values`. */
function nested(flat: Record<string, string>, values: Record<string, unknown> = {}): object {
  for (const [key, value] of Object.entries(flat)) {
    const steps = key.split('.');
    const last = steps.pop() as string;
    let parent = values;
    for (const step of steps) {
      parent[step] ??= {};
      parent = parent[step] as typeof values;
    }
    parent[last] = value;
  }
  return values;
}

function editFile(
  state: DesiredState,
  repository: string,
  path: string,
  edit: (content: never) => object,
): void {
  const files = state.files[repository] ?? {};
  files[path] = stringify(edit((parse(files[path] ?? '') ?? {}) as never));
}

/** Puts a block in the spec and in each override file, or not. */
function addOverrides(draft: Draft, source: Source, block: () => Options): void {
  const { random, state } = draft;
  if (random.chance(40)) {
    const { helm, kustomize } = block();
    if (helm) source.helm = { ...source.helm, ...helm };
    if (kustomize) source.kustomize = { ...source.kustomize, ...kustomize };
  }
  if (source.chart) return;
  for (const path of [`${source.path}/.argocd-source.yaml`, ownOverrideFile(state, source)])
    if (random.chance(20)) draft.put(source.repoURL, path, block());
}

/** The write of an override. In a file, the list starts as the one that it replaces. */
function overrideWrite({ place }: Draft, edit: (options: Options) => Options): MainSource['writes'][number] {
  return (state, source) => {
    if (place === 'spec') Object.assign(source, edit(source));
    else
      editFile(state, source.repoURL, ownOverrideFile(state, source), () =>
        edit(withOverrideFiles(source, state)),
      );
  };
}

function chartOf(name: string, containers: Record<string, string>, values: object, appVersion = '0.1.0') {
  const list = Object.entries(containers).map(([container, image]) => ({
    name: container,
    image,
    env: [{ name: 'LEVEL', value: '{{ .Values.level }}' }],
  }));
  const workload = deployment(name, '', {
    template: { metadata: { labels: { app: name } }, spec: { containers: list } },
  });
  return {
    'Chart.yaml': stringify({ apiVersion: 'v2', name, version: '1.0.0', appVersion }),
    'values.yaml': stringify({ level: 'info', ...values }),
    'templates/workload.yaml': stringify(workload, { lineWidth: 0 }),
  };
}

function helmSource(draft: Draft): MainSource {
  const { random, images, repositories, annotations, state, place } = draft;
  const at = random.pick('image', 'image', 'cart.image');
  const [registry = '', repository = ''] = images.cart.split(/\/(.*)/);
  const value = (key: string) => `{{ .Values.${at}.${key} }}`;
  const shape = random.pick<{ image: string; names: Record<string, string>; nameKey?: string }>(
    { image: `${value('name')}:${value('tag')}`, names: { name: images.cart }, nameKey: 'name' },
    {
      image: `${value('repository')}:${value('tag')}`,
      names: { repository: images.cart },
      nameKey: 'repository',
    },
    {
      image: `${value('registry')}/${value('repository')}:${value('tag')}`,
      names: { registry, repository },
      nameKey: 'repository',
    },
    {
      image: `${value('repository')}:{{ .Values.${at}.tag | default .Chart.AppVersion }}`,
      names: { repository: images.cart },
      nameKey: 'repository',
    },
    { image: value('full'), names: {} },
  );
  const key = `${at}.${shape.nameKey ? 'tag' : 'full'}`;
  const versioned = (tag: string) => (shape.nameKey ? tag : `${images.cart}:${tag}`);
  // Now and then the settings name a key that the chart doesn't read.
  const followedKey = random.chance(8) ? `${key}Typo` : key;
  if (followedKey !== 'image.tag')
    annotations[`cart.helm.image-${shape.nameKey ? 'tag' : 'spec'}`] = followedKey;
  if (shape.nameKey && random.chance(50)) annotations['cart.helm.image-name'] = `${at}.${shape.nameKey}`;

  const sharesTag = shape.image.endsWith(value('tag')) && random.chance(15);
  const containers = {
    cart: shape.image,
    ...(random.chance(20) && { migrate: shape.image }),
    proxy: `${images.proxy}:${sharesTag ? value('tag') : '{{ .Values.proxy.tag }}'}`,
  };
  const defaults = {
    ...Object.fromEntries(Object.entries(shape.names).map(([name, text]) => [`${at}.${name}`, text])),
    [key]: shape.image.includes('AppVersion') ? '' : versioned(draft.nextTag()),
    'proxy.tag': draft.nextTag(),
  };
  const source: Source = random.chance(30)
    ? {
        repoURL: repositories.charts,
        chart: `cart-${state.name}`,
        targetRevision: random.pick('1.0.0', '1.x'),
      }
    : inGit(draft, 'chart');
  for (const [path, text] of Object.entries(
    chartOf(source.chart ?? 'cart', containers, nested(defaults), draft.nextTag()),
  ))
    draft.put(source.repoURL, `${source.chart ?? source.path}/${path}`, text);

  /** What one layer sets. Losing it would show in the render, even if that isn't the followed image. */
  const settings = (percent: number): Record<string, string> => ({
    ...(random.chance(percent) && { [key]: versioned(draft.nextTag()) }),
    [random.pick('proxy.tag', 'level')]: draft.nextTag(),
  });
  const hasRef = source.chart ? place !== 'spec' || random.chance(50) : random.chance(30);
  const ref = hasRef
    ? { repoURL: random.pick(repositories.apps, repositories.values), targetRevision: 'main', ref: 'values' }
    : undefined;
  const count = ref ? random.pick(1, 2) : source.chart ? 0 : random.pick(0, 1, 2);
  const valueFiles = ['common', 'prod'].slice(0, count).map((name) =>
    ref
      ? {
          repository: ref.repoURL,
          path: `${state.name}/env/${name}.yaml`,
          entry: `$values/${state.name}/env/${name}.yaml`,
        }
      : { repository: source.repoURL, path: `${source.path}/${name}.yaml`, entry: `${name}.yaml` },
  );
  for (const { repository, path } of valueFiles) draft.put(repository, path, nested(settings(50)));
  const helm: Options['helm'] = {
    ...(count > 0 && { valueFiles: valueFiles.map(({ entry }) => entry) }),
    ...(random.chance(25) && { values: stringify(nested(settings(50))) }),
    ...(random.chance(25) && { valuesObject: nested(settings(50)) }),
  };
  if (!source.chart && random.chance(6)) {
    helm.fileParameters = [{ name: key, path: 'version.txt' }];
    draft.put(source.repoURL, `${source.path}/version.txt`, versioned(draft.nextTag()));
  }
  if (Object.keys(helm).length > 0) source.helm = helm;
  addOverrides(draft, source, () => ({
    helm: {
      parameters: Object.entries(settings(50)).map(([name, text]) => ({
        name,
        value: text,
        forceString: random.chance(50),
      })),
    },
  }));

  const written: Parameter = { name: followedKey, value: versioned(NEW_TAG), forceString: true };
  if (place !== 'target') {
    const write = overrideWrite(draft, (options) => ({
      helm: {
        ...options.helm,
        parameters: [...(options.helm?.parameters ?? []).filter(({ name }) => name !== followedKey), written],
      },
    }));
    return { type: 'Helm', source, ref, writes: source.chart && place === 'overrides' ? [] : [write] };
  }
  const unread = { repository: (ref ?? source).repoURL, path: `${state.name}/unread.yaml` };
  const own = source.chart ? [] : [{ repository: source.repoURL, path: `${source.path}/values.yaml` }];
  const target = random.chance(10) ? unread : random.pick(...own, ...valueFiles);
  if (target === unread) draft.put(unread.repository, unread.path, nested(settings(100)));
  const isRelative = !source.chart && target.path.startsWith(`${source.path}/`) && random.chance(50);
  annotations['write-back-target'] =
    `helmvalues:${isRelative ? target.path.slice(`${source.path}/`.length) : `/${target.path}`}`;
  if (random.chance(25)) annotations['git-repository'] = target.repository;
  const write = (copy: DesiredState) =>
    editFile(copy, target.repository, target.path, (values) =>
      nested({ [written.name]: written.value }, values),
    );
  return { type: 'Helm', source, ref, writes: [write] };
}

interface ImageEntry {
  name: string;
  newName?: string;
  newTag: string;
}

function kustomizeSource(draft: Draft): MainSource {
  const { random, images, annotations, state, place } = draft;
  const source = inGit(draft, 'prod');
  const put = (path: string, content: object) => draft.put(source.repoURL, `${state.name}/${path}`, content);
  // The manifests may use a short name, which a kustomization replaces.
  const renamedIn = random.pick('none', 'none', 'base', 'prod');
  const inManifests = renamedIn === 'none' ? images.cart : 'cart';
  const inOverlay = renamedIn === 'prod' ? 'cart' : images.cart;
  if (renamedIn === 'prod' && random.chance(50)) annotations['cart.kustomize.image-name'] = 'cart';
  const entry = (name: string, newTag = draft.nextTag()): ImageEntry => ({
    name,
    ...(name === 'cart' && { newName: images.cart }),
    newTag,
  });
  const argumentOf = ({ name, newName, newTag }: ImageEntry) =>
    `${name}${newName ? `=${newName}` : ''}:${newTag}`;
  const entries = (name: string, percent: number) => [
    ...(random.chance(percent) ? [entry(name)] : []),
    ...(random.chance(50) ? [entry(images.proxy)] : []),
  ];
  const setImage = (image: string) => ({
    target: { kind: 'Deployment', name: 'cart' },
    patch: stringify([{ op: 'replace', path: '/spec/template/spec/containers/0/image', value: image }]),
  });

  put('base/cart.yaml', deployment('cart', `${inManifests}:${draft.nextTag()}`));
  put('base/proxy.yaml', deployment('proxy', `${images.proxy}:${draft.nextTag()}`));
  put('base/kustomization.yaml', {
    resources: ['cart.yaml', 'proxy.yaml'],
    images: entries(inManifests, { none: 30, base: 100, prod: 0 }[renamedIn]),
  });
  // A replacement comes after `images`, so no entry there can win.
  const replacement = {
    sourceValue: `${images.cart}:${draft.nextTag()}`,
    targets: [{ select: { name: 'cart' }, fieldPaths: ['spec.template.spec.containers.0.image'] }],
  };
  put('prod/kustomization.yaml', {
    resources: ['../base'],
    images: entries(inOverlay, renamedIn === 'prod' ? 100 : 50),
    ...(random.chance(20) && { patches: [setImage(`${inOverlay}:${draft.nextTag()}`)] }),
    ...(random.chance(10) && { replacements: [replacement] }),
  });
  if (random.chance(15)) source.kustomize = { patches: [setImage(`${inOverlay}:${draft.nextTag()}`)] };
  if (random.chance(15)) {
    const component = { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component' };
    put('extra/kustomization.yaml', { ...component, images: [{ name: inOverlay, newTag: draft.nextTag() }] });
    source.kustomize = { ...source.kustomize, components: ['../extra'] };
  }
  addOverrides(draft, source, () => ({ kustomize: { images: entries(inOverlay, 60).map(argumentOf) } }));

  const written = entry(inOverlay, NEW_TAG);
  if (place !== 'target') {
    const write = overrideWrite(draft, (options) => ({
      kustomize: {
        ...options.kustomize,
        images: [...(options.kustomize?.images ?? []), argumentOf(written)],
      },
    }));
    return { type: 'Kustomize', source, writes: [write] };
  }
  const folder = random.pick('prod', 'prod', 'base');
  annotations['write-back-target'] =
    folder === 'prod'
      ? 'kustomization'
      : random.pick('kustomization:../base', `kustomization:/${state.name}/base`);
  const inFile =
    folder === 'prod'
      ? written
      : { name: inManifests, ...(renamedIn === 'base' && { newName: images.cart }), newTag: NEW_TAG };
  const write = (copy: DesiredState) =>
    editFile(
      copy,
      source.repoURL,
      `${state.name}/${folder}/kustomization.yaml`,
      (file: { images: ImageEntry[] }) => ({
        ...file,
        images: [...file.images.filter(({ name }) => name !== inFile.name), inFile],
      }),
    );
  return { type: 'Kustomize', source, writes: [write] };
}

/** It takes another image from the keys that most charts use. */
function otherChart(draft: Draft) {
  const source = inGit(draft, 'mail');
  const values = { image: { name: draft.images.mail, tag: draft.nextTag() } };
  const files = chartOf('mail', { mail: '{{ .Values.image.name }}:{{ .Values.image.tag }}' }, values);
  for (const [path, text] of Object.entries(files)) draft.put(source.repoURL, `${source.path}/${path}`, text);
  if (draft.random.chance(40)) source.helm = { parameters: [{ name: 'image.tag', value: draft.nextTag() }] };
  return { type: 'Helm', source };
}

function otherKustomization(draft: Draft) {
  const { source } = plainManifests(draft);
  draft.put(source.repoURL, `${source.path}/kustomization.yaml`, { resources: ['manifests.yaml'] });
  return { type: 'Kustomize', source };
}

function plainManifests(draft: Draft) {
  const source = inGit(draft, 'mail');
  draft.put(
    source.repoURL,
    `${source.path}/manifests.yaml`,
    deployment('mail', `${draft.images.mail}:${draft.nextTag()}`),
  );
  return { type: 'Directory', source };
}
