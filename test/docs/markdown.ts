/** As much of Markdown as the manual uses. */

export interface Excerpt {
  text: string;
  line: number;
}

export interface Page {
  /** From the project's root. */
  path: string;
  blocks: (Excerpt & { language: string })[];
  /** Code inside a line. */
  spans: Excerpt[];
  /** The targets of links and pictures. */
  links: Excerpt[];
  anchors: string[];
}

const FENCED = /^( *)```(\w*)\n(.*?)^\1```$/gms;
const SPAN = /`([^`]+)`/g;

export function parsePage(path: string, markdown: string): Page {
  const prose = blank(markdown, FENCED);
  const excerpts = (text: string, pattern: RegExp) =>
    [...text.matchAll(pattern)].map((match) => ({ text: match[1] ?? '', line: lineAt(text, match.index) }));
  return {
    path,
    blocks: [...markdown.matchAll(FENCED)].map(({ 1: indent, 2: language = '', 3: text = '', index }) => ({
      language,
      text: text.replace(new RegExp(`^${indent}`, 'gm'), ''),
      line: lineAt(markdown, index),
    })),
    spans: excerpts(prose, SPAN),
    links: excerpts(blank(prose, SPAN), /\]\(([^)\s]+)\)/g),
    anchors: excerpts(prose, /^#+ (.*)$/gm).map(({ text }) => anchorOf(text)),
  };
}

/** Keeps the lines, so that what remains keeps its line numbers. */
function blank(text: string, pattern: RegExp): string {
  return text.replace(pattern, (match) => match.replace(/[^\n]/g, ''));
}

function lineAt(text: string, index: number): number {
  return text.slice(0, index).split('\n').length;
}

/** As GitHub makes it. */
function anchorOf(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_ -]/gu, '')
    .replaceAll(' ', '-');
}
