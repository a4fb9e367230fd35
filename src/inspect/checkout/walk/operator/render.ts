/** From a ResourceSet and its input providers to the objects that the Flux Operator applies. */
import { PAUSE } from '../../../../api/flux-operator.ts';
import { Failure } from '../../../../base/failure.ts';
import type { FieldPath } from '../../../../base/field-path.ts';
import { listAt, textAt, valueAt } from '../../../../base/json.ts';
import { formatRef, groupKindOf, type KubeObject, keyOf, refOf } from '../../../../base/objects.ts';
import { parseYamlDocuments } from '../../../../dialects/yaml.ts';
import { addCommonMetadata, asKubeObject } from '../../../../engine/render/kustomize/objects.ts';
import type { BuildSpec } from '../../../../engine/render/kustomize/spec.ts';
import { inputSetsOf } from './inputs.ts';
import { type InputSet, type RenderCost, renderResourceTemplate, toYaml } from './template.ts';

export interface RenderedObject {
  object: KubeObject;
  /** The field of the ResourceSet that holds its template. */
  at: FieldPath;
}

/** A Failure has the field at fault. */
export function renderResourceSet(
  set: KubeObject,
  providers: readonly KubeObject[],
  cost: RenderCost,
): RenderedObject[] {
  const steps = stepsOf(set);
  const inputSets = inputSetsOf(set, providers);
  if (inputSets.length === 0 && listAt(set, 'spec', 'inputsFrom').length > 0) return [];
  const byId = new Map<string, RenderedObject>();
  for (const step of steps) {
    const earlier = new Set(byId.keys());
    for (const { object, at } of renderStep(step, inputSets, cost)) {
      const id = `${groupKindOf(object)}/${keyOf(object.metadata)}`;
      if (earlier.has(id))
        throw invalid(`an earlier step also has ${formatRef(refOf(object))}`, at, 'Keep it in one step');
      if (!byId.has(id)) byId.set(id, { object, at });
    }
  }
  const common = valueAt(set, 'spec', 'commonMetadata') as BuildSpec['commonMetadata'];
  for (const { object } of byId.values()) addCommonMetadata(object, common);
  return [...byId.values()];
}

interface Template {
  text: string;
  at: FieldPath;
}

/** The templates of each step. A ResourceSet without `steps` is one step. */
function stepsOf({ spec }: KubeObject): Template[][] {
  const templatesIn = (step: unknown, at: FieldPath): Template[] => {
    const text = textAt(step, 'resourcesTemplate');
    return [
      ...listAt(step, 'resources').map((one, index) => ({
        text: toYaml(one),
        at: [...at, 'resources', index],
      })),
      ...(text ? [{ text, at: [...at, 'resourcesTemplate'] }] : []),
    ];
  };
  const own = templatesIn(spec, ['spec']);
  const steps = listAt(spec, 'steps').map((step, index) => templatesIn(step, ['spec', 'steps', index]));
  if (steps.length === 0) return [own];
  if (own.length > 0)
    throw invalid('it has resources outside spec.steps', ['spec', 'steps'], 'Move them into a step');
  const empty = steps.findIndex((templates) => templates.length === 0);
  if (empty >= 0) throw invalid('a step has no resources', ['spec', 'steps', empty], 'Remove the step');
  return steps;
}

function* renderStep(
  templates: readonly Template[],
  inputSets: readonly InputSet[],
  cost: RenderCost,
): Generator<RenderedObject> {
  for (const template of templates) {
    const { at } = template;
    // The operator looks for the annotation in `resources` only when there are inputs.
    const mayBeDisabled = inputSets.length > 0 || at.at(-1) === 'resourcesTemplate';
    for (const inputs of inputSets.length > 0 ? inputSets : [{}])
      for (const object of objectsOf(template, inputs, cost))
        if (!mayBeDisabled || object.metadata.annotations?.[PAUSE] !== 'disabled') yield { object, at };
  }
}

function objectsOf({ text, at }: Template, inputs: InputSet, cost: RenderCost): KubeObject[] {
  try {
    return parseYamlDocuments(renderResourceTemplate(text, inputs, cost))
      .flatMap((document) =>
        Array.isArray(valueAt(document, 'items')) ? listAt(document, 'items') : [document],
      )
      .flatMap((document) => (document === null || document === undefined ? [] : asKubeObject(document)));
  } catch (error) {
    throw error instanceof Failure ? error.wrap('its template fails').with({ field: at }) : error;
  }
}

function invalid(message: string, field: FieldPath, fix: string): Failure {
  return new Failure('BuildFailed', message, { field, fix });
}
