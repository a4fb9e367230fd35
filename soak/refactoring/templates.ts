/** An owner's items: as they must turn out, and as manifests or templates with the values that give that. */
import { toYaml } from '../../lab/manifests.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import { configMap, manifest } from '../../test/support/builders.ts';
import {
  type App,
  ITEM_KINDS,
  type Item,
  isApp,
  itemsOf,
  type Model,
  type Owner,
  type Place,
  STEM,
} from './model.ts';

/** Holds a claim's content, since its spec can't change. */
export const CONTENT = 'lab.test/content';

export function objectsOf(model: Model, owner: Owner): KubeObject[] {
  const note = isApp(owner) ? owner.note : 'no-note';
  return itemsOf(model, owner).map(({ kind, name, value }) => objectOf(kind, name, `${value} ${note}`));
}

/** For a Kustomization. */
export function manifestsOf(model: Model, owner: Owner): KubeObject[] {
  if (!isApp(owner)) return objectsOf(model, owner);
  return itemsOf(model, owner).map(({ kind, name, value }) =>
    objectOf(kind, `\${${owner.key}}${name.slice(owner.split)}`, `${value} \${note}`),
  );
}

/** For a chart. Without its key it renders nothing, as charts do without `persistence.enabled`. */
export function templatesOf(model: Model, app: App): string {
  const document = (kind: Item['kind'], rest: string, value: string) =>
    `---\n${toYaml(objectOf(kind, `{{ $.Values.${app.key} }}${rest}`, `${value} {{ $.Values.note }}`))}`;
  const documents = app.listsItems
    ? ITEM_KINDS.map(
        (kind) => `{{ range .Values.${kind} }}\n${document(kind, '{{ .rest }}', '{{ .value }}')}{{ end }}\n`,
      )
    : itemsOf(model, app).map(({ kind, name, value }) => document(kind, name.slice(app.split), value));
  return `{{ if .Values.${app.key} }}\n${documents.join('')}{{ end }}\n`;
}

/** The values or variables that are kept in one place. */
export function valuesIn(place: Place, model: Model, app: App): Record<string, unknown> {
  const lists = ITEM_KINDS.map((kind) => [
    kind,
    itemsOf(model, app)
      .filter((item) => item.kind === kind)
      .map(({ name, value }) => ({ rest: name.slice(app.split), value })),
  ]);
  return {
    ...(app.places.note === place && { note: app.note }),
    ...(app.places.key === place && {
      [app.key]: STEM.slice(0, app.split),
      ...(app.kind === 'HelmRelease' && app.listsItems && Object.fromEntries(lists)),
    }),
  };
}

function objectOf(kind: Item['kind'], name: string, content: string): KubeObject {
  if (kind === 'ConfigMap') return configMap(name, { content });
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  return manifest('v1', kind, name, { spec }, { annotations: { [CONTENT]: content } });
}
