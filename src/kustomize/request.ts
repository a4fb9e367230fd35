import type { Kustomization } from '../api/kustomization.ts';
import { Failure } from '../base/failure.ts';
import type { FileTree } from '../base/file-tree.ts';
import type { BuildRequest } from '../render/build.ts';
import type { Strings } from '../render/spec.ts';
import type { RunContext, SecretData } from '../runtime/context.ts';
import { buildSpecOf } from './spec.ts';

/** All that a build needs. Each ConfigMap and Secret is read now, and wakes the Kustomization when it changes. */
export async function buildRequest(
  spec: Kustomization['spec'],
  tree: FileTree,
  ctx: Pick<RunContext, 'sharedData' | 'secret'> & Partial<Pick<RunContext, 'concealContent'>>,
): Promise<BuildRequest> {
  const variables: Record<string, string> = {};
  for (const { kind, name, optional } of spec.postBuild?.substituteFrom ?? []) {
    const data = await ctx.sharedData(kind, name);
    if (!data && !optional) {
      throw new Failure('BuildFailed', `the ${kind} ${name} of spec.postBuild.substituteFrom doesn't exist`, {
        fix: 'Create it, or mark it optional',
      });
    }
    Object.assign(variables, asStrings(data ?? {}));
  }
  const keysName = spec.decryption?.secretRef?.name;
  const keys = keysName === undefined ? undefined : asStrings(await ctx.secret(keysName));
  return {
    tree,
    spec: buildSpecOf(spec),
    variables,
    keys,
    conceal: (secret) => ctx.concealContent?.(secret),
  };
}

function asStrings(data: SecretData): Strings {
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, value.toString()]));
}
