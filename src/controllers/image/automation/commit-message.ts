import { posix } from 'node:path';
import type { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { groupBy } from '../../../base/collections.ts';
import { Failure, messageOf } from '../../../base/failure.ts';
import { clampPath } from '../../../base/paths.ts';
import {
  renderTemplate,
  Struct,
  TemplateStringMap,
  validateTemplate,
} from '../../../dialects/template/index.ts';
import type { PolicyChange } from '../../../engine/images/fields/policy-claims.ts';
import type { ObjectIdentity } from '../../../engine/yaml-edit/yaml-file.ts';

const DEFAULT_MESSAGE = 'Update from image update automation';
const REMOVED_FIELD = /can't evaluate field (Updated|ImageResult) in type/;

/** Renders the automation's template over the data that Flux gives it. */
export function renderCommitMessage(
  { metadata, spec }: ImageUpdateAutomation,
  changes: readonly PolicyChange[],
): string {
  const { messageTemplate, messageTemplateValues } = spec.git?.commit ?? {};
  const { namespace, name } = metadata;
  const data = new Struct('source.TemplateData', {
    AutomationObject: new Struct(
      'types.NamespacedName',
      { Namespace: namespace, Name: name },
      { text: `${namespace}/${name}` },
    ),
    Changed: resultOf(changes, clampPath(spec.update.path ?? '')),
    Values: new TemplateStringMap(messageTemplateValues),
  });
  try {
    const message = renderTemplate(messageTemplate ?? '', data);
    return message.trim() ? message : DEFAULT_MESSAGE;
  } catch (error) {
    throw templateFailure(error);
  }
}

/** Throws for template errors that don't depend on the data, so that they show before the first change. */
export function checkMessageTemplate(template = ''): void {
  try {
    validateTemplate(template);
  } catch (error) {
    throw templateFailure(error);
  }
}

function templateFailure(error: unknown): unknown {
  const [, removed] = REMOVED_FIELD.exec(messageOf(error)) ?? [];
  if (!removed) return error instanceof Failure ? error.wrap('spec.git.commit.messageTemplate') : error;
  return new Failure(
    'RemovedTemplateField',
    `the message template uses .${removed}, which Flux has removed`,
    {
      fix: 'Use .Changed.FileChanges, .Changed.Objects or .Changed.Changes',
      terminal: true,
    },
  );
}

function resultOf(changes: readonly PolicyChange[], updatePath: string): Struct {
  const byFile = groupBy(
    changes,
    ({ file }) => posix.relative(`/${updatePath}`, `/${file}`) || posix.basename(file),
  );
  const FileChanges = new Map([...byFile].map(([file, inFile]) => [file, byObject(inFile)]));
  const distinct = () =>
    groupBy(changes, ({ current, wanted, setter }) => JSON.stringify([current, wanted, setter]));
  const methods = {
    Changes: () => [...distinct().values()].map(([change]) => changeOf(change)),
    Objects: () => byObject(changes),
  };
  return new Struct('update.Result', { FileChanges }, { methods });
}

function byObject(changes: readonly PolicyChange[]): Map<Struct, Struct[]> {
  const groups = groupBy(changes, ({ object }) => JSON.stringify(object)).values();
  return new Map([...groups].map((group) => [identifierOf(group[0].object), group.map(changeOf)]));
}

function changeOf({ current, wanted, setter }: PolicyChange): Struct {
  return new Struct('update.Change', { OldValue: current, NewValue: wanted, Setter: setter });
}

function identifierOf({ apiVersion, kind, name, namespace }: ObjectIdentity): Struct {
  const embedding = (type: string, fields: Record<string, Struct>) =>
    new Struct(type, fields, { embedded: Object.keys(fields) });
  const ResourceIdentifier = embedding('yaml.ResourceIdentifier', {
    TypeMeta: new Struct('yaml.TypeMeta', { APIVersion: apiVersion, Kind: kind }),
    NameMeta: new Struct('yaml.NameMeta', { Name: name, Namespace: namespace }),
  });
  return embedding('update.ObjectIdentifier', { ResourceIdentifier });
}
