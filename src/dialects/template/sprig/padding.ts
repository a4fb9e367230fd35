/** Where Go's decoders reject a text. Sprig prints their error, with this offset, in place of the result. */

export function invalidBase64At(text: string): number | undefined {
  const digits = /^[A-Za-z\d+/\r\n]*/.exec(text)?.[0] ?? '';
  const [end, leftOver] = [digits.length, digits.replace(/[\r\n]/g, '').length % 4];
  if (end === text.length) return leftOver === 0 ? undefined : end - leftOver;
  if (text[end] !== '=' || leftOver < 2) return end;
  const afterPad = (at: number) => at + 1 + text.slice(at + 1).search(/[^\r\n]|$/);
  let next = afterPad(end);
  if (leftOver === 2) {
    if (text[next] !== '=') return next === text.length ? next : next - 1;
    next = afterPad(next);
  }
  return next < text.length ? next : undefined;
}

/** For a text without line breaks. */
export function invalidBase32At(text: string): number | undefined {
  const end = /^[A-Z2-7]*/.exec(text)?.[0].length ?? 0;
  const [leftOver, rest] = [end % 8, text.slice(end)];
  if (rest === '') return leftOver === 0 ? undefined : end - leftOver;
  if (!rest.startsWith('=') || leftOver < 2 || rest.length > 8) return end;
  if (leftOver + rest.length < 8) return text.length;
  const stray = rest.slice(0, 8 - leftOver).search(/[^=]/);
  if (stray >= 0) return end + stray - 1;
  return leftOver === 3 || leftOver === 6 ? end : undefined;
}
