import type { Kustomization } from '../../../api/kustomization.ts';

/** The fields of a Kustomization's spec that shape its objects. A change in any other costs no build. */
export function buildSpecOf(spec: Partial<Kustomization['spec']>) {
  const { path, targetNamespace, namePrefix, nameSuffix, images, patches, components } = spec;
  const { ignoreMissingComponents, buildMetadata, commonMetadata, postBuild, decryption } = spec;
  const placement = { path, targetNamespace, namePrefix, nameSuffix, images, patches, components };
  return { ...placement, ignoreMissingComponents, buildMetadata, commonMetadata, postBuild, decryption };
}

export type BuildSpec = Partial<ReturnType<typeof buildSpecOf>>;

export type StringMap = Readonly<Record<string, string>>;
