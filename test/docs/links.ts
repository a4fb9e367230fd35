import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { projectRoot } from '../../lab/tools.ts';
import type { Page } from './markdown.ts';

const PROJECT_PATH = /^(?:bench|docs|examples|lab|soak|src|test)\/[\w./-]*$/;

/** Relative links that lead nowhere, and files of the project that a page names but that don't exist. */
export function linkFaults(page: Page, pages: readonly Page[]): string[] {
  const exists = (path: string) => existsSync(join(projectRoot, path));
  const resolves = (target: string) => {
    const [file, anchor] = target.split('#');
    const path = file ? join(dirname(page.path), file) : page.path;
    return anchor ? pages.find((other) => other.path === path)?.anchors.includes(anchor) : exists(path);
  };
  return [
    ...page.links.filter(({ text }) => !/^https?:/.test(text) && !resolves(text)),
    ...page.spans.filter(({ text }) => PROJECT_PATH.test(text) && !exists(text)),
  ].map(({ text, line }) => `${page.path}:${line}: ${text} leads nowhere`);
}
