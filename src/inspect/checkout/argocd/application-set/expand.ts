import { Application } from '../../../../api/application.ts';
import { listAt, mergePatch, textAt, valueAt } from '../../../../base/json.ts';
import type { KubeObject } from '../../../../base/objects.ts';
import { parseYaml } from '../../../../dialects/yaml.ts';
import { mergeValues } from '../../../../engine/render/helm/values/merge.ts';
import { type GeneratorContext, parametersOf, typeOf } from './generators.ts';
import { SetTemplates } from './template.ts';

export interface SetExpansion {
  applications: KubeObject[];
  /** The files that hold its parameters. */
  files: string[];
  /** The types of the generators that gave placeholders. */
  dynamic: string[];
}

/** The Applications that Argo CD would make from an ApplicationSet. */
export async function expandApplicationSet(
  { metadata, spec }: KubeObject,
  treeOf: GeneratorContext['treeOf'],
): Promise<SetExpansion> {
  const templates = new SetTemplates(spec);
  const context = { templates, treeOf, files: new Set<string>(), dynamic: new Set<string>() };
  const patch = textAt(spec, 'templatePatch');
  const applications: KubeObject[] = [];
  for (const generator of listAt(spec, 'generators')) {
    const own = withoutEmpty(valueAt(generator, typeOf(generator), 'template'));
    const template = mergeValues(Object(valueAt(spec, 'template')), Object(own));
    for (const parameters of await parametersOf(generator, context)) {
      const rendered = templates.renderAll(template, parameters);
      const patched = mergePatch(rendered, (patch && parseYaml(templates.render(patch, parameters))) || {});
      applications.push({
        apiVersion: Application.apiVersion,
        kind: Application.kind,
        metadata: {
          ...Object(valueAt(patched, 'metadata')),
          name: textAt(patched, 'metadata', 'name'),
          namespace: metadata.namespace,
        },
        spec: { ...Object(valueAt(patched, 'spec')), project: valueAt(rendered, 'spec', 'project') },
      });
    }
  }
  return { applications, files: [...context.files], dynamic: [...context.dynamic] };
}

/** A generator's template must list the required fields, and leaves empty those that it doesn't override. */
function withoutEmpty(template: unknown): unknown {
  return JSON.parse(JSON.stringify(template ?? {}), (_key, value) => (value === '' ? undefined : value));
}
