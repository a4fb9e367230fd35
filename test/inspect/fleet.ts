import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { temporaryFolder } from '../clients/git/backend.ts';

export type Files = Record<string, string | Buffer | null>;

export function manifest(apiVersion: string, kind: string, key: string, body: string): string {
  const [name, namespace] = key.split('/').reverse();
  const metadata = namespace ? `{name: ${name}, namespace: ${namespace}}` : `{name: ${name}}`;
  return `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: ${metadata}\n${body.trim()}\n`;
}

/** The lines of `spec` start at line 5 of the document. */
const flux =
  (apiVersion: string, kind: string) =>
  (key: string, ...spec: string[]) =>
    manifest(apiVersion, kind, key, `spec:\n${spec.map((line) => `  ${line}\n`).join('')}`);

export const gitRepository = flux('source.toolkit.fluxcd.io/v1', 'GitRepository');
export const helmRepository = flux('source.toolkit.fluxcd.io/v1', 'HelmRepository');
export const ociRepository = flux('source.toolkit.fluxcd.io/v1', 'OCIRepository');
export const artifactGenerator = flux('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator');
export const kustomization = flux('kustomize.toolkit.fluxcd.io/v1', 'Kustomization');
export const helmRelease = flux('helm.toolkit.fluxcd.io/v2', 'HelmRelease');
export const imageRepository = flux('image.toolkit.fluxcd.io/v1', 'ImageRepository');
export const imagePolicy = flux('image.toolkit.fluxcd.io/v1', 'ImagePolicy');
export const automation = flux('image.toolkit.fluxcd.io/v1', 'ImageUpdateAutomation');
export const grant = flux('fairlead.dev/v1', 'Grant');

export const OWN_SOURCE = 'sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}';
export const ROUTINE = ['interval: 1h', 'prune: true'];
export const CHART = 'chart: {spec: {chart: db, sourceRef: {kind: HelmRepository, name: charts}}}';

export const marker = (setter: string) => `# {"$imagepolicy": "${setter}"}`;

export const podWith = (image: string, name = 'cart') =>
  manifest('v1', 'Pod', name, `spec:\n  containers:\n    - name: app\n      image: ${image}`);

/** A small repository with no fault. Its policy gets its namespace from the build and its range from a patch. */
export const fleet = {
  'clusters/prod/flux-system/gotk-sync.yaml': [
    gitRepository('flux-system/flux-system', 'interval: 1m', 'url: https://git.test/acme/fleet'),
    kustomization('flux-system/flux-system', 'path: ./clusters/prod', OWN_SOURCE, ...ROUTINE),
  ].join('---\n'),
  'clusters/prod/shop.yaml': kustomization(
    'flux-system/shop',
    'path: ./shop/prod',
    OWN_SOURCE,
    'targetNamespace: shop',
    ...ROUTINE,
  ),
  'shop/prod/kustomization.yaml': 'resources: [../base]\npatches:\n  - path: policy.yaml\n',
  'shop/prod/policy.yaml': imagePolicy('cart', 'policy: {semver: {range: ^1}}'),
  'shop/base/kustomization.yaml':
    'resources:\n  - pod.yaml\n  - repository.yaml\n  - policy.yaml\n  - automation.yaml\n  - db.yaml\n  - charts.yaml\n',
  'shop/base/pod.yaml': podWith(`hub.test/shop/cart:1.0.0 ${marker('shop:cart')}`),
  'shop/base/repository.yaml': imageRepository('cart', 'image: hub.test/shop/cart', 'interval: 1h'),
  'shop/base/policy.yaml': imagePolicy('cart', 'imageRepositoryRef: {name: cart}'),
  'shop/base/automation.yaml': automation(
    'shop',
    'update: {path: ./shop}',
    OWN_SOURCE,
    'interval: 1h',
    'git: {commit: {author: {email: bot@example.com}}}',
  ),
  'shop/base/db.yaml': helmRelease('db', 'interval: 1h', CHART),
  'shop/base/charts.yaml': helmRepository('charts', 'url: https://charts.test'),
};

type Path = keyof typeof fleet;

export function edited(path: Path, from: string, to: string): Files {
  if (!fleet[path].includes(from)) throw new Error(`${path} does not hold ${from}`);
  return { [path]: fleet[path].replace(from, () => to) };
}

export function appended(path: Path, ...parts: string[]): Files {
  return { [path]: fleet[path] + parts.join('') };
}

export async function checkoutOf(files: Files): Promise<string> {
  const folder = await temporaryFolder();
  for (const [path, content] of Object.entries(files)) {
    if (content === null) continue;
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
  return folder;
}
