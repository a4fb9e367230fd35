/** Pages through a repository's tags, also where the registry bends the specification. */
import { z } from 'zod';
import { sha256 } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import { isStringArray } from '../../base/json.ts';
import { anyCaseObject } from '../../base/schemas.ts';
import { type HttpResponse, nextPageUrl } from '../http/response.ts';
import { parseRegistryResponse } from './manifest.ts';
import { isTag } from './name.ts';

/** The most that ECR accepts. */
const PAGE_SIZE = 1000;
const MAX_PAGES = 5000;
const MAX_TAGS = 250_000;
/** Google's registries describe each image beside the tags. */
const MAX_PAGE_VALUES = 2_000_000;
/** How registries refuse a value of `n` or `last`. */
const REFUSALS = new Set([400, 405, 413, 422]);

const tagPage = anyCaseObject({ tags: z.custom<string[]>(isStringArray).nullable() });

export interface TagPages {
  /** The image's name, for messages. */
  name: string;
  /** The list's path, without a query. */
  path: string;
  get(target: string): Promise<HttpResponse>;
  failure(response: HttpResponse): Failure;
}

export async function listTags(pages: TagPages): Promise<string[]> {
  const sized = await readPages(pages, PAGE_SIZE);
  const unsized = sized.isComplete ? [] : (await readPages(pages)).tags;
  return [...new Set([...sized.tags, ...unsized])];
}

/**
 * Follows the links. A registry that sends none is asked for what comes after a page that looks full.
 * The result is incomplete if the registry refuses `pageSize`, or doesn't understand that question.
 */
async function readPages(pages: TagPages, pageSize?: number) {
  const tags = new Set<string>();
  // Digests, since a link may be as long as all the headers.
  const visited = new Set<string>();
  const after = (last?: string) => {
    const query = new URLSearchParams({ ...(pageSize && { n: `${pageSize}` }), ...(last && { last }) });
    return query.size > 0 ? `${pages.path}?${query}` : pages.path;
  };
  let paging: 'unknown' | 'links' | { fullSize: number } = 'unknown';
  for (let target = after(); ; ) {
    if (visited.has(sha256(target)) || visited.size >= MAX_PAGES) throw tooLong(pages.name);
    visited.add(sha256(target));
    const page = await pages.get(target);
    const isFirstGuess = typeof paging === 'object' && visited.size === 2;
    const isRefused = REFUSALS.has(page.status) || (isFirstGuess && page.status === 404);
    if (isRefused && (isFirstGuess || (pageSize && visited.size === 1))) return { tags, isComplete: false };
    if (!page.ok) throw pages.failure(page);

    const listed = parseRegistryResponse(tagPage, 'a list of tags', page, MAX_PAGE_VALUES).tags ?? [];
    const known = tags.size;
    // An invalid tag can't be pulled, may have any length, and must never reach a manifest or a commit message.
    for (const tag of listed.filter(isTag)) if (tags.add(tag).size > MAX_TAGS) throw tooLong(pages.name);

    const next = nextPageOf(page);
    if (next) {
      paging = 'links';
      target = next.href;
      continue;
    }
    if (paging === 'unknown' && looksFull(listed.length, pageSize)) paging = { fullSize: listed.length };
    if (typeof paging !== 'object' || listed.length < paging.fullSize) return { tags, isComplete: true };
    if (tags.size === known) return { tags, isComplete: false };
    target = after(listed.at(-1));
  }
}

/** A registry may cut a page below the size that was asked for, and its own size is a round number. */
function looksFull(count: number, pageSize: number | undefined): boolean {
  return count > 0 && (pageSize === undefined || (count <= pageSize && count % 50 === 0));
}

function tooLong(name: string): Failure {
  const message = `the tag list of ${name} loops, or has over ${MAX_TAGS} tags or ${MAX_PAGES} pages`;
  return new Failure('LimitExceeded', message, { fix: "Delete old tags, or check the registry's paging" });
}

/** Behind a TLS-terminating proxy, a registry may link to itself with the wrong scheme. */
export function nextPageOf(page: HttpResponse): URL | undefined {
  const next = nextPageUrl(page);
  if (next && page.url.protocol === 'https:') next.protocol = 'https:';
  return next;
}
