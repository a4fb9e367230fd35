/** Reads the command line of one of Flux's controllers, as Kubernetes and then the controller would. */
import { listAt, textAt } from '../../base/json.ts';
import type { KubeObject } from '../../base/objects.ts';
import type { FluxControllerName } from './controllers.ts';
import { booleanFlags } from './flags.ts';

/** One Deployment of one of Flux's controllers. */
export interface FluxProcess {
  controller: FluxControllerName;
  /** What messages call it, if that is not the controller's name: a shard's Deployment has another. */
  name?: string;
  namespace: string;
  /** As written, with `$(VAR)`. */
  args: readonly string[];
  /** The variables whose values are known. `RUNTIME_NAMESPACE` is `namespace` by default. */
  env?: Readonly<Record<string, string>>;
  image?: string;
  /** Flux's own version, such as `v2.7.5` or `2.7.x`. It counts if the image's tag shows none. */
  fluxVersion?: string;
}

export interface GivenFlag {
  name: string;
  value: string;
}

/** How far the minor version of a controller's 1.x is behind that of Flux 2.x. */
const versionLag: Partial<Record<FluxControllerName, number>> = {
  'kustomize-controller': 0,
  'helm-controller': 3,
};

const VARIABLE = /\$\$|\$\(([^()]*)\)/g;

/** A service mesh may have added containers. */
export function controllerContainer(program: string, { spec }: KubeObject): unknown {
  const containers = listAt(spec, 'template', 'spec', 'containers');
  return (
    containers.find((one) => textAt(one, 'image').includes(program)) ??
    containers.find((one) => textAt(one, 'name') === 'manager') ??
    containers[0]
  );
}

export function fluxProcessOf(controller: FluxControllerName, deployment: KubeObject): FluxProcess {
  const { name, namespace = 'flux-system', labels } = deployment.metadata;
  const container = controllerContainer(controller, deployment);
  const env: Record<string, string> = {};
  for (const variable of listAt(container, 'env')) {
    const isNamespace = textAt(variable, 'valueFrom', 'fieldRef', 'fieldPath') === 'metadata.namespace';
    const value = isNamespace ? namespace : expand(textAt(variable, 'value'), env);
    if (value) env[textAt(variable, 'name')] = value;
  }
  const args = [...listAt(container, 'command').slice(1), ...listAt(container, 'args')].map(String);
  const [image, fluxVersion] = [textAt(container, 'image'), labels?.['app.kubernetes.io/version']];
  return { controller, name, namespace, args, env, image, fluxVersion };
}

/** A variable that isn't known stays as it is written. */
function expand(text: string, env: Readonly<Record<string, string>>): string {
  return text.replace(VARIABLE, (whole, name?: string) => {
    if (name === undefined) return '$';
    return (Object.hasOwn(env, name) ? env[name] : undefined) ?? whole;
  });
}

export function hasUnknownVariable(value: string): boolean {
  return /\$\([^()]*\)/.test(value);
}

/** In the order given, whether written `--a=b`, `--a b` or `--a`. One of `booleans` never takes the next word. */
export function parseFlags(args: readonly string[], booleans = booleanFlags): GivenFlag[] {
  const rest = args.toReversed();
  const flags: GivenFlag[] = [];
  for (let arg = rest.pop(); arg !== undefined; arg = rest.pop()) {
    // Before a program's name, it ends only the flags of a wrapper such as tini.
    if (arg === '--' && rest.at(-1)?.startsWith('-')) break;
    const [, name, value] = /^--([^=]+)(?:=(.*))?$/s.exec(arg) ?? [];
    if (!name) continue;
    const standsAlone = booleans.includes(name) || (rest.at(-1) ?? '--').startsWith('--');
    flags.push({ name, value: value ?? (standsAlone ? 'true' : (rest.pop() ?? '')) });
  }
  return flags;
}

/** With the variables expanded. */
export function givenFlags(
  { args, env, namespace }: Pick<FluxProcess, 'args' | 'env' | 'namespace'>,
  booleans?: readonly string[],
): GivenFlag[] {
  return parseFlags(
    args.map((arg) => expand(arg, { RUNTIME_NAMESPACE: namespace, ...env })),
    booleans,
  );
}

/** The minor version of Flux 2 that a process belongs to, if anything shows it. */
export function fluxMinorOf({ controller, image = '', fluxVersion = '' }: FluxProcess): number | undefined {
  const [, major, minor] = /:v?([01])\.(\d+)\.\d+[^/]*$/.exec(image.replace(/@.*/, '')) ?? [];
  const lag = versionLag[controller];
  if (major && lag !== undefined) return major === '0' ? 0 : Number(minor) + lag;
  const [, ofFlux] = /^[v~=]?2\.(\d+)(?:\.|$)/.exec(fluxVersion) ?? [];
  return ofFlux === undefined ? undefined : Number(ofFlux);
}
