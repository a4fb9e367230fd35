import { groupOf, type ObjectType } from '../base/objects.ts';
import { Alert } from './alert.ts';
import { ApplicationReport } from './application-report.ts';
import { ArtifactGenerator } from './artifact-generator.ts';
import { Bucket } from './bucket.ts';
import type { Kind } from './define-kind.ts';
import { ExternalArtifact } from './external-artifact.ts';
import { GitRepository } from './git-repository.ts';
import { Grant } from './grant.ts';
import { HelmChart } from './helm-chart.ts';
import { HelmRelease } from './helm-release.ts';
import { HelmRepository } from './helm-repository.ts';
import { ImagePolicy } from './image-policy.ts';
import { ImageRepository } from './image-repository.ts';
import { ImageUpdateAutomation } from './image-update-automation.ts';
import { ImageUpdater } from './image-updater.ts';
import { Kustomization } from './kustomization.ts';
import { NamespaceGrant } from './namespace-grant.ts';
import { OCIRepository } from './oci-repository.ts';
import { Provider } from './provider.ts';
import { Receiver } from './receiver.ts';
import { TenantReport } from './tenant-report.ts';

/** Every kind that users write. */
export const kinds: readonly Kind[] = [
  GitRepository,
  OCIRepository,
  HelmRepository,
  HelmChart,
  Bucket,
  ExternalArtifact,
  ArtifactGenerator,
  Kustomization,
  HelmRelease,
  ImageRepository,
  ImagePolicy,
  ImageUpdateAutomation,
  Receiver,
  Alert,
  Provider,
  ImageUpdater,
  Grant,
  NamespaceGrant,
];

/** Every kind that Fairlead has a CRD for. */
export const servedKinds: readonly Kind[] = [...kinds, TenantReport, ApplicationReport];

/** Finds a kind by its name, plural or short name, ignoring case. */
export function findKind(name: string): Kind | undefined {
  const wanted = name.toLowerCase();
  return kinds.find(({ kind, plural, shortNames = [] }) =>
    [kind.toLowerCase(), plural, ...shortNames].includes(wanted),
  );
}

/** The kind of an object, in any version. The group counts: kustomize has a Kustomization of its own. */
export function kindOf({ apiVersion, kind }: ObjectType): Kind | undefined {
  return kinds.find((entry) => entry.kind === kind && entry.group === groupOf(apiVersion));
}
