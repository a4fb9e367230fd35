import { BuildYamlFailure } from '../../../engine/render/kustomize/failures.ts';
import type { TenancySettings } from '../../../runtime/access/settings.ts';
import { Checkout } from '../walk/checkout.ts';
import { builtFileFilter, CheckoutIndex } from '../walk/checkout-index.ts';
import { FieldLocator } from '../walk/locate.ts';
import { walkCheckout } from '../walk/walk.ts';
import { checkAccess } from './access.ts';
import { checkBuilds } from './builds.ts';
import { declaredReferencesIn } from './declared-references.ts';
import { type Finding, FindingCollector } from './findings.ts';
import { MarkerCheck } from './markers.ts';
import { checkCycles, checkReferences } from './references.ts';
import { checkReleases } from './releases.ts';
import { checkSchemas } from './schema.ts';

export interface CheckOptions {
  /** Entry points. By default they are discovered. */
  paths?: readonly string[] | undefined;
  tenancy: TenancySettings;
  signal: AbortSignal;
}

export interface CheckReport {
  entryPoints: { path: string; builds: number; objects: number }[];
  findings: Finding[];
}

/** Builds a checkout as the controller would, and reports what would go wrong. */
export async function checkCheckout(
  folder: string,
  { paths, tenancy, signal }: CheckOptions,
): Promise<CheckReport> {
  const checkout = await Checkout.open(folder);
  const indexes = CheckoutIndex.allOf(
    await walkCheckout(checkout, { paths, remoteBases: tenancy.remoteBases, signal }),
    tenancy,
  );
  const findings = new FindingCollector(new FieldLocator(checkout));
  for (const index of indexes) {
    const links = declaredReferencesIn(index.cluster);
    checkBuilds(index, findings);
    checkSchemas(index, findings);
    checkReferences(links, index, findings);
    checkCycles(links, findings);
    checkReleases(index, findings);
    checkAccess(links, index, findings);
  }
  // If the user named entry points, markers outside them may belong to another cluster.
  await new MarkerCheck(checkout, indexes, findings, signal).run({
    isBuilt: builtFileFilter(indexes),
    everyFile: !paths?.length,
    unreadable: unreadableFiles(indexes),
  });

  const entryPoints = indexes.map(({ cluster: { entryPoint, builds, declared } }) => ({
    path: entryPoint.path || '.',
    builds: builds.length,
    objects: declared.length,
  }));
  return { entryPoints, findings: await findings.all() };
}

function unreadableFiles(indexes: readonly CheckoutIndex[]): Set<string> {
  const builds = indexes.flatMap(({ cluster }) => cluster.builds);
  return new Set(
    builds.flatMap(({ outcome, source }) =>
      outcome instanceof BuildYamlFailure ? (source.checkoutPath(outcome.place?.file ?? '') ?? []) : [],
    ),
  );
}
