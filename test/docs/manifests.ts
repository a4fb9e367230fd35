import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { checkAnnotations } from '../../src/api/annotations.ts';
import { Application, applicationSpec } from '../../src/api/application.ts';
import { readAnnotations } from '../../src/api/application-annotations.ts';
import { kindOf } from '../../src/api/kinds.ts';
import { parseResource } from '../../src/api/parse.ts';
import { messageOf } from '../../src/base/failure.ts';
import { isRecord, listAt } from '../../src/base/json.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import { parseYamlDocuments } from '../../src/dialects/yaml.ts';
import { parseFollowedImage } from '../../src/engine/argocd/followed-image.ts';
import { readRegistriesConf } from '../../src/engine/argocd/registries-conf.ts';
import { kustomizationField } from '../../src/engine/render/kustomize/references.ts';
import { scanMarkers } from '../../src/engine/yaml-edit/markers.ts';
import { validate } from '../../src/inspect/validate.ts';
import type { Cluster } from '../support/index.ts';
import { readingsOf } from './fragments.ts';
import type { Excerpt, Page } from './markdown.ts';

export interface Bench {
  cluster: Cluster;
  folder: string;
}

type Document = Record<string, unknown>;

interface Rule {
  claims(document: Document, text: string): boolean;
  /** Returns the faults, or throws the first. */
  judge(document: Document, bench: Bench): string[] | Promise<string[]>;
}

const hasOnly = (document: Document, ...fields: string[]) =>
  Object.keys(document).every((field) => fields.includes(field));

/** The first rule that claims a document judges it. One that none claims is a fault. */
const rules: Record<string, Rule> = {
  'a kustomization file': {
    claims: (document) =>
      String(document.apiVersion).startsWith('kustomize.config.k8s.io/') ||
      (!document.kind && typeof listAt(document, 'resources')[0] === 'string'),
    judge: (document) =>
      Object.entries(document)
        .filter(([field, value]) => kustomizationField(field, value) !== field)
        .map(([field]) => `${field} is misspelt`),
  },
  // The lab lacks Argo CD's CRDs, so only what Fairlead reads is checked.
  'an Application': {
    claims: ({ apiVersion, kind }) => apiVersion === Application.apiVersion && kind === Application.kind,
    judge: (document) => {
      const { metadata, spec = {} } = asObject(document);
      applicationSpec.parse(spec);
      const { images, warnings: leftovers } = readAnnotations(metadata.annotations);
      images.forEach(parseFollowedImage);
      return leftovers.map(messageOf);
    },
  },
  'a whole object': {
    claims: (document) => 'apiVersion' in document,
    judge: (document, { cluster }) => objectFaults(asObject(document), cluster),
  },
  'registries.conf': {
    claims: (document) => 'registries' in document,
    judge: async (document, { folder }) => {
      const file = join(folder, crypto.randomUUID());
      await writeFile(file, JSON.stringify(document));
      readRegistriesConf(file);
      return [];
    },
  },
  "Argo CD's own settings": {
    claims: (document) => hasOnly(document, 'ignoreDifferences', 'syncPolicy'),
    judge: () => [],
  },
  'a marked value, which may stand in any YAML': {
    claims: (_, text) => text.includes('$imagepolicy'),
    judge: () => [],
  },
  'a part of one of our kinds': {
    claims: (document) => readingsOf(document).length > 0,
    judge: (document) => readingsOf(document).toSorted((a, b) => a.length - b.length)[0] ?? [],
  },
};

/** YAML blocks, here-documents in shell blocks, and any other block that looks like an object. */
export function yamlIn({ blocks }: Page): Excerpt[] {
  return blocks.flatMap(({ language, text, line }) => {
    if (language === 'sh') {
      return [...text.matchAll(/<<'?EOF'?.*\n([\s\S]*?)^EOF$/gm)].map(([, body = '']) => ({
        text: body,
        line,
      }));
    }
    return /^ya?ml$/.test(language) || /^apiVersion:/.test(text) ? [{ text, line }] : [];
  });
}

export async function yamlFaults(text: string, bench: Bench): Promise<string[]> {
  try {
    const { broken } = await scanMarkers(Buffer.from(text));
    const faults = broken.map(({ message }) => message);
    for (const document of parseYamlDocuments(text)) {
      const rule = isRecord(document) && Object.values(rules).find(({ claims }) => claims(document, text));
      faults.push(...(rule ? await rule.judge(document, bench) : ['no rule recognises this YAML']));
    }
    return faults;
  } catch (error) {
    return [messageOf(error)];
  }
}

function asObject(document: Document): KubeObject {
  if (!isRecord(document.metadata)) throw new Error('an object needs metadata');
  return document as unknown as KubeObject;
}

/** The API server judges types, unknown fields and CEL rules; the controllers' own checks judge the rest. */
async function objectFaults(object: KubeObject, { kube, namespace }: Cluster): Promise<string[]> {
  if (!(await kube.serves(object))) return [`${object.apiVersion} has no kind ${object.kind}`];
  await kube.dryRun({ ...object, metadata: { ...object.metadata, namespace } });
  checkAnnotations(object);
  const kind = kindOf(object);
  if (!kind) return [];
  const resource = parseResource(kind, object);
  return validate(resource).map(({ failure }) => failure.message);
}
