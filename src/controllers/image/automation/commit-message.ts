import type { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { groupBy } from '../../../base/collections.ts';
import { Failure, inField } from '../../../base/failure.ts';
import {
  renderTemplate,
  Struct,
  TemplateStringMap,
  validateTemplate,
  withGoType,
} from '../../../dialects/template/index.ts';
import type { PolicyChange } from '../../../engine/images/fields/policy-claims.ts';
import { nameInScope, type UpdateScope } from '../../../engine/images/fields/symlinks.ts';
import type { ObjectIdentity } from '../../../engine/yaml-edit/yaml-file.ts';

const DEFAULT_MESSAGE = 'Update from image update automation';
const TEMPLATE_FIELD = ['spec', 'git', 'commit', 'messageTemplate'];

/** What a message lists if the template can't render all changes. */
const SAMPLE = { changes: 100, charactersEach: 2000 };

const missing = { Updated: removedField('Updated'), ImageResult: removedField('ImageResult') };

function removedField(name: string): Failure {
  return new Failure('RemovedTemplateField', `the message template uses .${name}, which Flux has removed`, {
    fix: 'Use .Changed.FileChanges, .Changed.Objects or .Changed.Changes',
    terminal: true,
  });
}

/** Renders the automation's template over the data that Flux gives it. */
export function renderCommitMessage(
  automation: ImageUpdateAutomation,
  changes: readonly PolicyChange[],
  scope: UpdateScope,
): string {
  try {
    return renderWith(automation, changes, scope);
  } catch (error) {
    if (!(error instanceof Failure && error.reason === 'LimitExceeded')) throw error;
    // The changes quote the files, and one team's file must not stop the others' updates.
    const short = changes.filter((change) => JSON.stringify(change).length <= SAMPLE.charactersEach);
    return renderWith(automation, short.slice(0, SAMPLE.changes), scope);
  }
}

function renderWith(
  { metadata, spec }: ImageUpdateAutomation,
  changes: readonly PolicyChange[],
  scope: UpdateScope,
): string {
  const { messageTemplate, messageTemplateValues } = spec.git?.commit ?? {};
  const { namespace, name } = metadata;
  const text = `${namespace}/${name}`;
  const fields = {
    AutomationObject: new Struct('types.NamespacedName', { Namespace: namespace, Name: name }, { text }),
    Changed: resultOf(changes, scope),
    Values: new TemplateStringMap(messageTemplateValues),
  };
  const data = new Struct('source.TemplateData', fields, { missing });
  const message = inField(TEMPLATE_FIELD, () => renderTemplate(messageTemplate ?? '', data));
  return message.trim() ? message : DEFAULT_MESSAGE;
}

/** Throws for template errors that don't depend on the data, so that they show before the first change. */
export function checkMessageTemplate(template = ''): void {
  inField(TEMPLATE_FIELD, () => validateTemplate(template));
}

function resultOf(changes: readonly PolicyChange[], scope: UpdateScope): Struct {
  const byFile = groupBy(changes, ({ file }) => nameInScope(file, scope));
  const FileChanges = withGoType(
    'map[string]update.ObjectChanges',
    new Map([...byFile].map(([file, inFile]) => [file, byObject(inFile)])),
  );
  const distinct = () =>
    groupBy(changes, ({ current, wanted, setter }) => JSON.stringify([current, wanted, setter]));
  const methods = {
    Changes: () => changeList([...distinct().values()].map(([change]) => change)),
    Objects: () => byObject(changes),
  };
  return new Struct('update.Result', { FileChanges }, { methods, missing });
}

function byObject(changes: readonly PolicyChange[]): Map<Struct, Struct[]> {
  const groups = groupBy(changes, ({ object }) => JSON.stringify(object)).values();
  return withGoType(
    'update.ObjectChanges',
    new Map([...groups].map((group) => [identifierOf(group[0].object), changeList(group)])),
  );
}

function changeList(changes: readonly PolicyChange[]): Struct[] {
  return withGoType('[]update.Change', changes.map(changeOf));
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
