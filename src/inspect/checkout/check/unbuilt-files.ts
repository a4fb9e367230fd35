import { kindOf } from '../../../api/kinds.ts';
import { Failure, unlessInvalid } from '../../../base/failure.ts';
import { filesIn } from '../../../base/file-tree.ts';
import { textAt } from '../../../base/json.ts';
import { isYamlPath, normalizePath } from '../../../base/paths.ts';
import { decodeText } from '../../../dialects/yaml.ts';
import { YamlPositions } from '../../../engine/render/kustomize/positions.ts';
import type { Checkout } from '../walk/checkout.ts';
import type { CheckoutIndex } from '../walk/checkout-index.ts';
import { mayLackFiles } from './builds.ts';
import type { FindingCollector } from './findings.ts';

/**
 * A build that needs a remote base gives no objects to check, but its own folder still shows old API versions.
 * They are only warnings, since the build may not use the file.
 */
export async function checkUnbuiltFiles(
  { cluster }: CheckoutIndex,
  checkout: Checkout,
  findings: FindingCollector,
): Promise<void> {
  const files = cluster.builds.flatMap(({ self, source, outcome, missing }) => {
    if (!(outcome instanceof Failure) || !mayLackFiles(outcome, missing, source)) return [];
    const inFolder =
      unlessInvalid(() => [...filesIn(source.tree, normalizePath(self.spec.path ?? ''))]) ?? [];
    return inFolder.filter(isYamlPath).flatMap((path) => source.checkoutPath(path) ?? []);
  });
  for (const file of new Set(files)) {
    for (const [index, document] of (await checkout.documentsOf(file)).entries()) {
      const apiVersion = textAt(document, 'apiVersion');
      const kind = kindOf({ apiVersion, kind: textAt(document, 'kind') });
      if (!kind || kind.apiVersion === apiVersion) continue;
      const line = new YamlPositions(decodeText(await checkout.read(file))).lineOf(['apiVersion'], index);
      findings.addAtLine({ file, line }, 'warning', {
        reason: 'Unsupported',
        message: `${apiVersion} is not served`,
        fix: `Change it to ${kind.apiVersion}`,
      });
    }
  }
}
