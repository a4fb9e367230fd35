import { Checkout } from '../walk/checkout.ts';
import { walkDeployments } from '../walk/deployments.ts';
import type { WalkOptions } from '../walk/walk.ts';
import { checkAccess } from './access.ts';
import { checkBuilds } from './builds.ts';
import { checkDecryption } from './decryption.ts';
import { checkEscalations } from './escalations.ts';
import { type Finding, FindingCollector } from './findings.ts';
import { checkIdentities } from './identities.ts';
import { MarkerCheck } from './markers.ts';
import { checkPushes } from './push.ts';
import { checkCycles, checkReferences, declaredReferencesIn } from './references.ts';
import { checkRefusals } from './refusals.ts';
import { checkReleases } from './releases.ts';
import { checkResourceSets } from './resource-sets.ts';
import { checkSchemas } from './schema.ts';
import { checkTakeover } from './takeover.ts';
import { checkUnbuiltFiles } from './unbuilt-files.ts';

export interface CheckReport {
  entryPoints: { path: string; builds: number; objects: number }[];
  /** How many Argo CD Applications it declares, and of how many an image is followed. Absent if there is none. */
  applications?: { total: number; followed: number };
  findings: Finding[];
}

/** Builds a checkout as the controller would, and reports what would go wrong. */
export async function checkCheckout(folder: string, options: WalkOptions): Promise<CheckReport> {
  const checkout = await Checkout.open(folder);
  const { indexes, argo } = await walkDeployments(checkout, options);
  const findings = new FindingCollector(checkout);
  for (const index of indexes) {
    const links = declaredReferencesIn(index.cluster);
    checkBuilds(index, findings);
    checkResourceSets(index, findings);
    checkSchemas(index, findings);
    checkReferences(links, index, findings);
    checkCycles(links, findings);
    checkReleases(index, findings);
    checkPushes(index, findings);
    checkAccess(links, index, findings);
    checkEscalations(index, findings);
    await checkRefusals(links, index, findings);
    checkTakeover(index, findings);
    await checkUnbuiltFiles(index, checkout, findings);
    checkIdentities(await checkDecryption(index, findings), index, findings);
  }
  // If the user named entry points, markers outside them may belong to another cluster.
  await new MarkerCheck(checkout, indexes, findings, options.signal).run({
    everyFile: !options.paths?.length,
  });

  const applications =
    argo && (await (await import('../argocd/check/check.ts')).checkApplications(argo, checkout, findings));

  const entryPoints = indexes.map(({ cluster: { entryPoint, builds, declared } }) => ({
    path: entryPoint.path || '.',
    builds: builds.length,
    objects: declared.length,
  }));
  return { entryPoints, ...(applications && { applications }), findings: await findings.all() };
}
