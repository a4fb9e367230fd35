import { Kustomization } from '../../../api/kustomization.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { Failure, unlessInvalid } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { type KubeObject, keyOf, type ObjectName, type ObjectType } from '../../../base/objects.ts';
import { decodeText } from '../../../dialects/yaml.ts';
import type { RunContext, SecretData } from '../../../runtime/context.ts';
import { coreKinds, dataOf } from '../../../runtime/core-kinds.ts';
import { tryParse } from '../../../runtime/observations.ts';
import { hasBehaviour } from '../../apply/conventions.ts';
import { isFluxItself } from '../../apply/flux-installation.ts';
import { type BuildRequest, type BuildResult, isBuildCurrent } from './build.ts';
import { buildSpecOf, type StringMap } from './spec.ts';

/** What a build reads of a Kustomization. A folder that none describes can be built with just a path. */
export interface KustomizationToBuild {
  metadata: Required<ObjectName>;
  spec: Partial<Kustomization['spec']>;
}

/** Without `concealContent`, no Secret that the build declares supplies variables, since its values could leak. */
type BuildDataContext = Pick<RunContext, 'sharedData' | 'secret'> &
  Partial<Pick<RunContext, 'concealContent'>>;

/** All that a build needs. Each ConfigMap and Secret is read now, and wakes the Kustomization when it changes. */
export async function buildRequest(
  spec: KustomizationToBuild['spec'],
  tree: FileTree,
  ctx: BuildDataContext,
): Promise<BuildRequest> {
  const variables = await variablesFrom(spec, ctx);
  const keysName = spec.decryption?.secretRef?.name;
  const keys = keysName === undefined ? undefined : decodeKeys(await ctx.secret(keysName));
  return {
    tree,
    spec: buildSpecOf(spec),
    variables,
    keys,
    conceal: (secret) => ctx.concealContent?.(secret),
    isWithheld: spec.kubeConfig ? undefined : isFluxItself,
  };
}

async function variablesFrom(
  spec: KustomizationToBuild['spec'],
  ctx: Pick<RunContext, 'sharedData'>,
): Promise<StringMap> {
  const variables: Record<string, string> = {};
  for (const { kind, name, optional } of spec.postBuild?.substituteFrom ?? []) {
    const data = await ctx.sharedData(kind, name, { binaryData: false });
    if (!data && !optional) {
      throw new Failure('BuildFailed', `the ${kind} ${name} of spec.postBuild.substituteFrom doesn't exist`, {
        code: 'Substitution',
        fix: 'Create it, or mark it optional',
      });
    }
    Object.assign(variables, asStrings(data ?? {}));
  }
  return variables;
}

/**
 * A Kustomization may apply its own spec, or a ConfigMap or Secret that it takes variables from. Its `first`
 * build then mixes the new commit's files with the old variables. This builds again with the new variables.
 */
export async function rebuildWithOwnVariables<Built extends BuildResult>(
  first: Built,
  self: KustomizationToBuild,
  request: BuildRequest,
  ctx: BuildDataContext,
  render: (request: BuildRequest) => Promise<Built>,
): Promise<Built> {
  try {
    const next = await requestAfterApplying(first.objects, self, request, ctx);
    return !next || isBuildCurrent(first.inputs, next) ? first : await render(next);
  } catch {
    // The new variables may need the new spec to be applied first.
    return first;
  }
}

async function requestAfterApplying(
  objects: readonly KubeObject[],
  self: KustomizationToBuild,
  request: BuildRequest,
  ctx: BuildDataContext,
): Promise<BuildRequest | undefined> {
  const declared = ({ apiVersion, kind }: ObjectType, name: string) => {
    const key = name.includes('/') ? name : keyOf({ name, namespace: self.metadata.namespace });
    return objects.find(
      (object) =>
        object.kind === kind &&
        object.apiVersion === apiVersion &&
        keyOf(object.metadata) === key &&
        !(['skip', 'ifNotPresent'] as const).some((behaviour) =>
          hasBehaviour(behaviour, Kustomization, object),
        ),
    );
  };
  const own = tryParse(Kustomization, declared(Kustomization, self.metadata.name));
  const { postBuild } = own?.spec ?? self.spec;
  const suppliesData = postBuild?.substituteFrom?.some(({ kind, name }) => declared(coreKinds[kind], name));
  if (!suppliesData && canonicalJson(postBuild) === canonicalJson(self.spec.postBuild)) return undefined;
  const sharedData: RunContext['sharedData'] = async (kind, name, options) => {
    const object = declared(coreKinds[kind], name);
    // Read the live object too: keys that others added survive the apply, and reading subscribes.
    const live = await ctx.sharedData(kind, name, options);
    if (!object || 'sops' in object || (kind === 'Secret' && !ctx.concealContent)) return live;
    const data = dataOf(object, options);
    if (kind === 'Secret') for (const value of Object.values(asStrings(data))) ctx.concealContent?.(value);
    return { ...live, ...data };
  };
  return {
    ...request,
    spec: { ...request.spec, postBuild },
    variables: await variablesFrom({ postBuild }, { sharedData }),
    conceal: (secret) => ctx.concealContent?.(secret),
  };
}

/** PowerShell saves the output of `az` and `age-keygen` as UTF-16. */
export function decodeKeys(data: SecretData): StringMap {
  const decode = (value: Buffer) => unlessInvalid(() => decodeText(value)) ?? value.toString();
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, decode(value)]));
}

function asStrings(data: SecretData): StringMap {
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, value.toString()]));
}
