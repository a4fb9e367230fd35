import { YamlFault } from '../../../engine/render/kustomize/faults.ts';
import type { TenancySettings } from '../../../runtime/access/settings.ts';
import { Checkout } from '../walk/checkout.ts';
import { Locator } from '../walk/locate.ts';
import { walkCheckout } from '../walk/walk.ts';
import { filesBuilt, World } from '../walk/world.ts';
import { checkAccess } from './access.ts';
import { checkBuilds } from './builds.ts';
import { type Finding, Findings } from './findings.ts';
import { linksIn } from './links.ts';
import { MarkerCheck } from './markers.ts';
import { checkCycles, checkReferences } from './references.ts';
import { checkReleases } from './releases.ts';
import { checkSchemas } from './schema.ts';

export interface CheckOptions {
  /** Entry points. Default: those that can be found. */
  paths?: readonly string[] | undefined;
  tenancy: TenancySettings;
  signal: AbortSignal;
}

export interface CheckReport {
  entryPoints: { path: string; builds: number; objects: number }[];
  findings: Finding[];
}

/** Builds a checkout as the controller would, and reports what would go wrong. */
export async function check(folder: string, { paths, tenancy, signal }: CheckOptions): Promise<CheckReport> {
  const checkout = await Checkout.open(folder);
  const worlds = World.allOf(
    await walkCheckout(checkout, { paths, remoteBases: tenancy.remoteBases, signal }),
    tenancy,
  );
  const findings = new Findings(new Locator(checkout));
  for (const world of worlds) {
    const links = linksIn(world.cluster);
    checkBuilds(world, findings);
    checkSchemas(world, findings);
    checkReferences(links, world, findings);
    checkCycles(links, findings);
    checkReleases(world, findings);
    checkAccess(links, world, findings);
  }
  // Given some entry points, markers elsewhere may belong to another cluster.
  await new MarkerCheck(checkout, worlds, findings, signal).run({
    isBuilt: filesBuilt(worlds),
    everyFile: !paths?.length,
    unreadable: unreadableFiles(worlds),
  });

  const entryPoints = worlds.map(({ cluster: { entryPoint, builds, declared } }) => ({
    path: entryPoint.path || '.',
    builds: builds.length,
    objects: declared.length,
  }));
  return { entryPoints, findings: await findings.all() };
}

function unreadableFiles(worlds: readonly World[]): Set<string> {
  const builds = worlds.flatMap(({ cluster }) => cluster.builds);
  return new Set(
    builds.flatMap(({ outcome, source }) =>
      outcome instanceof YamlFault ? (source.checkoutPath(outcome.place?.file ?? '') ?? []) : [],
    ),
  );
}
