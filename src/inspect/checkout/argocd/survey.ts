/** Finds by their text the files that matter to Applications, so that only what leads to them is built. */
import { ANNOTATION_PREFIX } from '../../../api/application-annotations.ts';
import { getOrInsert } from '../../../base/collections.ts';
import { filesIn } from '../../../base/file-tree.ts';
import { isRecord, listAt, textAt } from '../../../base/json.ts';
import { isWithin, normalizePath } from '../../../base/paths.ts';
import { joinPath, parentOf } from '../../../engine/artifacts/memory-tree.ts';
import { KUSTOMIZATION_FILE_NAMES } from '../../../engine/render/kustomize/kustomization-file.ts';
import { decodeFileText } from '../../../engine/yaml-edit/encoding.ts';
import { argoTypesIn } from '../walk/argo-kinds.ts';
import type { Checkout } from '../walk/checkout.ts';
import { foldersAbove, isKustomizationFile, pathsReferencedBy } from '../walk/entry-points.ts';

/** Also in the values of a chart that makes Applications. */
const IMAGE_LIST = `${ANNOTATION_PREFIX}image-list`;
const FAIRLEAD = /\bfairlead\.dev\/v1\b|app\.kubernetes\.io\/name["']?: *["']?fairlead\b/;
/** As text, or in base64. `imagesVerification` needs one. */
const PUBLIC_KEY = /-----BEGIN PUBLIC KEY|LS0tLS1CRUdJTiBQVUJMSUMgS0VZ/;
/** A key of argocd-cm. */
const GLOBAL_IGNORE_RULES = /resource\.customizations\.ignoreDifferences\.(?:all|argoproj\.io_Application)\b/;
const FLUX = /\bapiVersion["']?: *["']?[\w.]*fluxcd\.(?:controlplane\.)?io\/|\$imagepolicy/;

export function isArgoText(text: string): boolean {
  return argoTypesIn(text).length > 0 || text.includes(IMAGE_LIST);
}

/** Outside comments. */
export function hasImageListKey(text: string): boolean {
  return text.split('\n').some((line) => line.replace(/#.*/s, '').includes(IMAGE_LIST));
}

export function mayDeclare(text: string): boolean {
  return isArgoText(text) || FAIRLEAD.test(text) || PUBLIC_KEY.test(text);
}

/** Argo CD may build `helmCharts`, which Flux doesn't. */
function chartInputsOf(file: string, kustomization: unknown): string[] {
  const home = textAt(kustomization, 'helmGlobals', 'chartHome') || 'charts';
  return listAt(kustomization, 'helmCharts')
    .flatMap((chart) => [
      `${home}/${textAt(chart, 'name')}`,
      textAt(chart, 'valuesFile') || [],
      listAt(chart, 'additionalValuesFiles').map(String),
    ])
    .flat()
    .map((path) => normalizePath(path, parentOf(file)));
}

export class Survey {
  /** The text of each file that may declare an object of Argo CD's, of Image Updater's or of Fairlead's. */
  readonly declaring = new Map<string, string>();
  readonly fluxFiles = new Set<string>();
  /** Whether Argo CD itself is told to ignore some differences in Applications. */
  hasGlobalIgnoreRules = false;
  mentionsImageUpdater = false;
  /** The files and folders that each folder's kustomization names. */
  readonly #references = new Map<string, string[]>();
  readonly #reached = new Map<string, string[]>();
  readonly #checkout: Checkout;

  static async of(checkout: Checkout): Promise<Survey> {
    const survey = new Survey(checkout);
    for (const file of filesIn(checkout.yamlFiles)) {
      if (
        parentOf(file)
          .split('/')
          .some((name) => name.startsWith('.') && !name.startsWith('.argo'))
      )
        continue;
      const text = decodeFileText(await checkout.yamlFiles.read(file));
      survey.hasGlobalIgnoreRules ||= GLOBAL_IGNORE_RULES.test(text);
      survey.mentionsImageUpdater ||= /image[-_]?updater/i.test(text);
      if (FLUX.test(text)) survey.fluxFiles.add(file);
      if (isKustomizationFile(file)) {
        const documents = (await checkout.documentsOf(file)).filter(isRecord);
        survey.#references.set(
          parentOf(file),
          documents.flatMap((it) => [...pathsReferencedBy(file, it), ...chartInputsOf(file, it)]),
        );
      } else if (mayDeclare(text)) survey.declaring.set(file, text);
    }
    return survey;
  }

  private constructor(checkout: Checkout) {
    this.#checkout = checkout;
  }

  /** The YAML files that a source with this path may read: those that its kustomization leads to, or all below it. */
  filesOf(folder: string): string[] {
    return getOrInsert(this.#reached, folder, () => {
      const { yamlFiles } = this.#checkout;
      const paths = new Set([folder]);
      // The loop also visits the paths that it adds.
      for (const path of paths) for (const named of this.#references.get(path) ?? []) paths.add(named);
      return [...paths].flatMap((path) =>
        this.#references.has(path)
          ? KUSTOMIZATION_FILE_NAMES.map((name) => joinPath(path, name)).filter((file) =>
              yamlFiles.entry(file),
            )
          : [...filesIn(yamlFiles, path)],
      );
    });
  }

  leadsToFlux(folder: string): boolean {
    return this.filesOf(folder).some((file) => this.fluxFiles.has(file));
  }

  /** What may be applied by hand: files that nothing includes, kustomizations that no other names, and charts. */
  roots(): { files: string[]; kustomizations: string[]; charts: string[] } {
    const named = new Set([...this.#references.values()].flat());
    const declaring = [...this.declaring.keys()];
    const chartOf = (file: string) =>
      foldersAbove(file).findLast(
        (folder) =>
          this.#checkout.yamlFiles.entry(joinPath(folder, 'Chart.yaml')) &&
          ['templates', 'charts'].some((name) => isWithin(file, joinPath(folder, name))),
      );
    return {
      files: declaring.filter(
        (file) =>
          !named.has(file) &&
          chartOf(file) === undefined &&
          /\bkind["']?:/.test(this.declaring.get(file) ?? ''),
      ),
      kustomizations: [...this.#references.keys()].filter(
        (folder) => !named.has(folder) && this.filesOf(folder).some((file) => this.declaring.has(file)),
      ),
      charts: [...new Set(declaring.flatMap((file) => chartOf(file) ?? []))].filter(
        (folder) => !named.has(folder),
      ),
    };
  }
}
