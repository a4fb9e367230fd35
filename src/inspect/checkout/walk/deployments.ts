import { Application, ApplicationSet } from '../../../api/application.ts';
import { filesIn } from '../../../base/file-tree.ts';
import { decodeFileText } from '../../../engine/yaml-edit/encoding.ts';
import type { DeploymentOptions, Deployments } from '../argocd/walk.ts';
import { argoTypesIn } from './argo-kinds.ts';
import type { Checkout } from './checkout.ts';
import { walkCheckout } from './walk.ts';

export async function walkDeployments(checkout: Checkout, options: DeploymentOptions): Promise<Deployments> {
  if (!(await mentionsApplication(checkout))) return { indexes: await walkCheckout(checkout, options) };
  // Loaded here, since most repositories have no Application.
  const { walkWithApplications } = await import('../argocd/walk.ts');
  return walkWithApplications(checkout, options);
}

/** Searches the text, since a chart's template is no YAML, and its values may hold only the annotations. */
async function mentionsApplication({ yamlFiles }: Checkout): Promise<boolean> {
  for (const file of filesIn(yamlFiles)) {
    const bytes = await yamlFiles.read(file);
    const isUtf16 = bytes[0] === 0xff || bytes[0] === 0xfe;
    if (!isUtf16 && !bytes.includes('argoproj.io/')) continue;
    const text = decodeFileText(bytes);
    if (text.includes('.argoproj.io/image-list')) return true;
    if (argoTypesIn(text).some((type) => type === Application || type === ApplicationSet)) return true;
  }
  return false;
}
