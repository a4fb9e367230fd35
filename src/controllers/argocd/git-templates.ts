import { sha256 } from '../../base/digest.ts';
import { asFailure } from '../../base/failure.ts';
import { renderTemplate, StringMap, Struct, type TemplateData } from '../../dialects/template/index.ts';
import type { App } from './application.ts';
import type { Change } from './placement.ts';

const LONGEST_BRANCH = 255;

type Step = Pick<Change, 'followed' | 'version' | 'before'>;

/** The words of Argo CD Image Updater: a name has no host, and a digest stands in for its tag. */
function fieldsOf({ followed: { image }, version, before }: Step) {
  const name = image.name.endsWith(image.repository)
    ? image.repository
    : image.repository.replace(/^library\//, '');
  return { name, OldTag: before.digest ?? before.tag ?? '', NewTag: version.digest ?? version.tag };
}

function render(what: string, template: string, fields: Record<string, TemplateData>): string {
  try {
    return renderTemplate(template, new Struct(what, fields));
  } catch (error) {
    throw asFailure(error, 'InvalidTemplate').within(`the template of the ${what}`);
  }
}

export async function commitMessage(template: string, app: App, changes: readonly Change[]): Promise<string> {
  const AppChanges: Struct[] = [];
  for (const change of changes) {
    const { name, ...tags } = fieldsOf(change);
    const Labels = new StringMap(template.includes('.Labels') ? await change.labels() : {});
    AppChanges.push(new Struct('change', { Image: name, ...tags, Labels }));
  }
  return render('commit message', template, { AppName: app.name, AppChanges });
}

export function pushBranch(
  template: string,
  app: App,
  steps: readonly Step[],
  { url, base, path }: { url: string; base: string; path: string },
): string {
  const images = steps.map((step) => ({ ...fieldsOf(step), Alias: step.followed.alias }));
  return render('branch', template, {
    AppNamespace: app.namespace,
    AppName: app.name,
    Images: images.map(({ name, ...rest }) => new Struct('image', { Name: name, ...rest })),
    TargetKey: sha256(`${url}|${base}|${path}`).slice(0, 8),
    SHA256: sha256(images.map(({ name, OldTag, NewTag }) => `${name}-${OldTag}-${NewTag},`).join('')),
  }).slice(0, LONGEST_BRANCH);
}
