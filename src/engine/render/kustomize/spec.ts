import type { ImageOverrideSpec } from '../../../api/owner-fields.ts';

/** The fields of a Kustomization's spec that shape its objects. */
export interface BuildSpec {
  path?: string | undefined;
  targetNamespace?: string | undefined;
  namePrefix?: string | undefined;
  nameSuffix?: string | undefined;
  images?: readonly ImageOverrideSpec[] | undefined;
  patches?: readonly { patch: string; target?: object | undefined }[] | undefined;
  components?: readonly string[] | undefined;
  ignoreMissingComponents?: boolean | undefined;
  buildMetadata?: readonly string[] | undefined;
  commonMetadata?: { labels?: StringMap | undefined; annotations?: StringMap | undefined } | undefined;
  postBuild?: { substitute?: StringMap | undefined; substituteStrategy?: string | undefined } | undefined;
  decryption?: { provider: string } | undefined;
}

export type StringMap = Readonly<Record<string, string>>;
