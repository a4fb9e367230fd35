export const MASK = '***';

/** Masking "true" or "80" everywhere would garble messages, and the masks' positions would reveal the value. */
const MIN_SECRET_LENGTH = 6;

const credentialPatterns: ReadonlyArray<readonly [RegExp, string]> = [
  // Over HTTP the user name is often the token itself.
  [/(?<=https?:\/\/)[^\s/]+@/gi, `${MASK}@`],
  [/(?<=[a-z]:\/\/)([^\s/:@]*):[^\s/]+@/gi, `$1:${MASK}@`],
  [/\b(authorization: *(?:basic|bearer|token) )\S+/gi, `$1${MASK}`],
  [/-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[\s\S]*?(?:-----END [A-Z ]*-----|$)/g, MASK],
  [/AGE-SECRET-KEY-[A-Z0-9-]+/g, MASK],
];

/** Masks each complete occurrence of the given secrets, and anything that looks like a credential. */
export function redact(text: string, secrets: Iterable<string> = []): string {
  const encodings = [...secrets].flatMap(encodingsOf).sort((a, b) => b.length - a.length);
  let clean = text;
  for (const encoding of encodings) clean = clean.replaceAll(encoding, MASK);
  for (const [shape, replacement] of credentialPatterns) clean = clean.replace(shape, replacement);
  return clean;
}

export function encodingsOf(untrimmed: string): string[] {
  const secret = untrimmed.trim();
  if (secret.length < MIN_SECRET_LENGTH) return [];
  return [secret, Buffer.from(secret).toString('base64'), JSON.stringify(secret).slice(1, -1)];
}
