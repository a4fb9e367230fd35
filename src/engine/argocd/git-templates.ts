import { sha256 } from '../../base/digest.ts';
import { withSubject } from '../../base/failure.ts';
import {
  renderTemplate,
  Struct,
  type TemplateData,
  TemplateStringMap,
  validateTemplate,
} from '../../dialects/template/index.ts';
import type { ArgoApp } from './application.ts';
import { invalidSetting } from './followed-image.ts';
import { parseBranchSetting, type WriteBackGitConfig } from './git-destination.ts';
import type { ImageChange } from './image-location.ts';

const MAX_BRANCH_LENGTH = 255;

type VersionChange = Pick<ImageChange, 'followed' | 'version' | 'before'>;

/** As in Argo CD Image Updater: the name has no host, and a digest is shown instead of the tag. */
function fieldsOf({ followed: { image }, version, before }: VersionChange) {
  const name = image.name.endsWith(image.repository)
    ? image.repository
    : image.repository.replace(/^library\//, '');
  return { name, OldTag: before.digest ?? before.tag ?? '', NewTag: version.digest ?? version.tag };
}

function render(what: string, template: string, fields: Record<string, TemplateData>): string {
  const data = new Struct(what, fields);
  return withSubject(`the template of the ${what}`, 'InvalidTemplate', () => renderTemplate(template, data));
}

export async function renderArgoCommitMessage(
  template: string,
  app: ArgoApp,
  changes: readonly ImageChange[],
): Promise<string> {
  const AppChanges: Struct[] = [];
  for (const change of changes) {
    const { name, ...tags } = fieldsOf(change);
    const Labels = new TemplateStringMap(template.includes('.Labels') ? await change.labels() : {});
    AppChanges.push(new Struct('change', { Image: name, ...tags, Labels }));
  }
  return render('commit message', template, { AppName: app.name, AppChanges });
}

/** The template of the branch to push to, if there is one. Throws for one that can't be used. */
export function pushTemplateOf(config: WriteBackGitConfig): string | undefined {
  const { pushTemplate } = parseBranchSetting(config);
  if (!pushTemplate) return undefined;
  if (config.pullRequest)
    throw invalidSetting('a pull request has a branch of its own', 'Name only the base branch');
  withSubject('the template of the branch', 'InvalidTemplate', () => validateTemplate(pushTemplate));
  return pushTemplate;
}

export function renderPushBranch(
  template: string,
  app: ArgoApp,
  changes: readonly VersionChange[],
  { url, base, path }: { url: string; base: string; path: string },
): string {
  const images = changes.map((change) => ({ ...fieldsOf(change), Alias: change.followed.alias }));
  return render('branch', template, {
    AppNamespace: app.namespace,
    AppName: app.name,
    Images: images.map(({ name, ...rest }) => new Struct('image', { Name: name, ...rest })),
    TargetKey: sha256(`${url}|${base}|${path}`).slice(0, 8),
    SHA256: sha256(images.map(({ name, OldTag, NewTag }) => `${name}-${OldTag}-${NewTag},`).join('')),
  }).slice(0, MAX_BRANCH_LENGTH);
}
