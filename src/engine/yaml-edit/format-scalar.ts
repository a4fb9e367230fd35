export type Quote = '"' | "'" | '';

const PLAIN = /^[\w/](?:[\w./:@+=-]*[\w./@+=-])?$/;
const KEYWORD = /^(?:y|n|yes|no|on|off|true|false|null)$/i;
/** Tested with underscores removed, as Go's reader does. It covers YAML 1.1's octals and base 60. */
const NUMBER = /^(?:0x[\da-f]*|0[ob][-+]?\d*|\d*(?:\.\d*)?(?:e[-+]?\d+)?|\d+(?::\d+)+(?:\.\d*)?)$/i;
const DATE = /^\d{4}-\d\d?-\d\d?(?:$|t\d\d?:)/i;
const PRINTABLE = /^[ -~]*$/;

/** Whether both YAML 1.1 and 1.2 parsers read this text, unquoted, as the same string. */
function isSafePlain(value: string, inFlow: boolean): boolean {
  if (!PLAIN.test(value) || (inFlow && value.includes(':'))) return false;
  return !KEYWORD.test(value) && !NUMBER.test(value.replaceAll('_', '')) && !DATE.test(value);
}

/** A value as one line of YAML, in the wanted quote style if that can represent it. */
export function formatScalar(value: string | boolean, wanted: Quote, inFlow: boolean): string {
  if (typeof value === 'boolean') return String(value);
  if (wanted === '' && isSafePlain(value, inFlow)) return value;
  if (wanted === "'" && PRINTABLE.test(value)) return `'${value.replaceAll("'", "''")}'`;
  // Escapes keep the text ASCII, which every encoding can hold.
  return JSON.stringify(value).replace(/[^ -~]/gu, (character) => {
    const hex = (character.codePointAt(0) ?? 0).toString(16);
    return hex.length > 4 ? `\\U${hex.padStart(8, '0')}` : `\\u${hex.padStart(4, '0')}`;
  });
}
