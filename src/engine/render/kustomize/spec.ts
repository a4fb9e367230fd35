/** The fields of a Kustomization's spec that shape its objects. */
export interface BuildSpec {
  path?: string | undefined;
  targetNamespace?: string | undefined;
  namePrefix?: string | undefined;
  nameSuffix?: string | undefined;
  images?: readonly ImageOverride[] | undefined;
  patches?: readonly { patch: string; target?: object | undefined }[] | undefined;
  components?: readonly string[] | undefined;
  ignoreMissingComponents?: boolean | undefined;
  buildMetadata?: readonly string[] | undefined;
  commonMetadata?: { labels?: Strings | undefined; annotations?: Strings | undefined } | undefined;
  postBuild?: { substitute?: Strings | undefined; substituteStrategy?: string | undefined } | undefined;
  decryption?: { provider: string } | undefined;
}

export interface ImageOverride {
  name: string;
  newName?: string | undefined;
  newTag?: string | undefined;
  digest?: string | undefined;
}

export type Strings = Readonly<Record<string, string>>;
