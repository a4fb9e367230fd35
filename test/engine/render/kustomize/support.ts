import { sha256 } from '../../../../src/base/digest.ts';
import { describeError, Failure } from '../../../../src/base/failure.ts';
import type { FileTree } from '../../../../src/base/file-tree.ts';
import type { KubeObject } from '../../../../src/base/objects.ts';
import { stringifyYaml } from '../../../../src/dialects/yaml.ts';
import { Builder, type BuildRequest } from '../../../../src/engine/render/kustomize/build.ts';
import type { BuildSpec } from '../../../../src/engine/render/kustomize/spec.ts';

/** Text or bytes as they are, and anything else as YAML. */
export type Files = Record<string, unknown>;

export const signal = new AbortController().signal;

export function bytesOf(content: unknown): Buffer {
  if (Buffer.isBuffer(content)) return content;
  return Buffer.from(typeof content === 'string' ? content : stringifyYaml(content));
}

export function treeOf(files: Files): FileTree {
  const contents = new Map(Object.entries(files).map(([path, content]) => [path, bytesOf(content)]));
  return {
    entry(path) {
      const bytes = contents.get(path);
      if (bytes) return { type: 'file', digest: sha256(bytes), size: bytes.length };
      const prefix = path ? `${path}/` : '';
      const below = [...contents.keys()].filter((other) => other.startsWith(prefix));
      const children = new Set(below.map((other) => other.slice(prefix.length).replace(/\/.*/, '')));
      return children.size > 0 || !path ? { type: 'directory', children: [...children].sort() } : undefined;
    },
    read: async (path) => contents.get(path) ?? Promise.reject(new Error(`${path} was read but is absent`)),
  };
}

export function configMap(name: string, data: Record<string, unknown> = {}) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data };
}

export function pod(name: string, ...images: string[]) {
  const containers = images.map((image, index) => ({ name: `c${index}`, image }));
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec: { containers } };
}

export async function build(
  files: Files,
  spec: BuildSpec = {},
  more: Partial<BuildRequest> = {},
): Promise<KubeObject[]> {
  return (await new Builder().build({ tree: treeOf(files), spec, ...more }, signal)).objects;
}

/** What the user is told, as `Reason: cause. Fix`. */
export async function refusalOf(work: Promise<unknown>): Promise<string> {
  const outcome = await work.catch((error: unknown) => error);
  if (outcome instanceof Failure) return `${outcome.reason}: ${describeError(outcome)}`;
  throw outcome instanceof Error ? outcome : new Error('the build succeeded');
}

export function namesOf(objects: readonly KubeObject[]): string[] {
  return objects.map(({ metadata }) => metadata.name);
}
