import { posix } from 'node:path';
import type { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { groupBy } from '../../../base/collections.ts';
import { Failure, messageOf } from '../../../base/failure.ts';
import { clamp } from '../../../base/paths.ts';
import { renderTemplate, StringMap, Struct, validateTemplate } from '../../../dialects/template/index.ts';
import type { Change } from '../../../engine/images/fields/claims.ts';
import type { ObjectIdentity } from '../../../engine/yaml-edit/yaml-file.ts';

const DEFAULT_MESSAGE = 'Update from image update automation';
const REMOVED_FIELD = /can't evaluate field (Updated|ImageResult) in type/;

/** Renders the automation's template over the data that Flux gives it. */
export function commitMessage({ metadata, spec }: ImageUpdateAutomation, changes: readonly Change[]): string {
  const { messageTemplate, messageTemplateValues } = spec.git?.commit ?? {};
  const { namespace, name } = metadata;
  const data = new Struct('source.TemplateData', {
    AutomationObject: new Struct(
      'types.NamespacedName',
      { Namespace: namespace, Name: name },
      { text: `${namespace}/${name}` },
    ),
    Changed: resultOf(changes, clamp(spec.update.path ?? '')),
    Values: new StringMap(messageTemplateValues),
  });
  try {
    const message = renderTemplate(messageTemplate ?? '', data);
    return message.trim() ? message : DEFAULT_MESSAGE;
  } catch (error) {
    throw templateFailure(error);
  }
}

/** Throws for what is wrong with a template whatever its data, so that it shows before the first change. */
export function checkTemplate(template = ''): void {
  try {
    validateTemplate(template);
  } catch (error) {
    throw templateFailure(error);
  }
}

function templateFailure(error: unknown): unknown {
  const [, removed] = REMOVED_FIELD.exec(messageOf(error)) ?? [];
  if (!removed) return error instanceof Failure ? error.within('spec.git.commit.messageTemplate') : error;
  return new Failure(
    'RemovedTemplateField',
    `the message template uses .${removed}, which Flux has removed`,
    {
      fix: 'Use .Changed.FileChanges, .Changed.Objects or .Changed.Changes',
      terminal: true,
    },
  );
}

function resultOf(changes: readonly Change[], updatePath: string): Struct {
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

function byObject(changes: readonly Change[]): Map<Struct, Struct[]> {
  const groups = groupBy(changes, ({ object }) => JSON.stringify(object)).values();
  return new Map([...groups].map((group) => [identifierOf(group[0].object), group.map(changeOf)]));
}

function changeOf({ current, wanted, setter }: Change): Struct {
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
