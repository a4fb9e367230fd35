/** The application of every benchmark: a Deployment at zero replicas, a Service, a ServiceAccount and an Ingress. */
import { toYaml } from '../lab/manifests.ts';
import type { KubeObject } from '../src/base/objects.ts';
import * as make from '../test/support/builders.ts';
import { upTo } from './figures.ts';

export const PER_NAMESPACE = 10;

/** The names under which the API server counts writes to an application's objects. */
export const WORKLOADS = /^(?:deployments|services|serviceaccounts|ingresses)$/;

export interface Application {
  name: string;
  namespace: string;
  path: string;
}

export function application(index: number): Application {
  const name = `app-${index}`;
  return { name, namespace: `team-${Math.floor(index / PER_NAMESPACE)}`, path: `apps/${name}` };
}

export function applications(count: number): Application[] {
  return upTo(count).map(application);
}

/** A different one for each round, spread over the whole list. */
export function oneOf(count: number, round: number, rounds: number): Application {
  return application(count - 1 - Math.floor(((round % rounds) * count) / rounds));
}

export function deploymentOf(name: string, image = `registry.example.com/${name}:1.0.0`): KubeObject {
  return make.deployment(name, image, { replicas: 0, revisionHistoryLimit: 1 });
}

export function objectsOf(name: string): Record<string, KubeObject> {
  const backend = { service: { name, port: { number: 80 } } };
  const rule = { host: `${name}.example.com`, http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } };
  const service = { selector: { app: name }, ports: [{ port: 80, targetPort: 8080 }] };
  return {
    'deployment.yaml': deploymentOf(name),
    'service.yaml': make.manifest('v1', 'Service', name, { spec: service }),
    'account.yaml': make.serviceAccount(name),
    'ingress.yaml': make.manifest('networking.k8s.io/v1', 'Ingress', name, { spec: { rules: [rule] } }),
  };
}

/** A folder for each, with a kustomization. No two are alike, so no build can stand for another. */
export function filesOf(all: readonly Application[]): Record<string, string> {
  return Object.fromEntries(all.flatMap((one) => Object.entries(folderOf(one, objectsOf(one.name)))));
}

/** An application's folder, holding these objects by file name. */
export function folderOf(
  { namespace, path }: Application,
  objects: Record<string, KubeObject>,
): Record<string, string> {
  const files = { ...objects, 'kustomization.yaml': { namespace, resources: Object.keys(objects) } };
  return Object.fromEntries(
    Object.entries(files).map(([file, content]) => [`${path}/${file}`, toYaml(content)]),
  );
}

/** The Deployment's file at another image, with a marker if a `namespace:name` policy is given. */
export function deploymentFile({ name, path }: Application, image: string, policy?: string) {
  const marker = policy ? ` # {"$imagepolicy": "${policy}"}` : '';
  const text = toYaml(deploymentOf(name, 'IMAGE')).replace('IMAGE', () => `${image}${marker}`);
  return { [`${path}/deployment.yaml`]: text };
}
