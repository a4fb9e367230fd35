export const MASK = '***';

/** Masking "true" or "80" everywhere would wreck messages and reveal the value by where the masks fall. */
const SHORTEST_SECRET = 6;

const credentialShapes: ReadonlyArray<readonly [RegExp, string]> = [
  // Over HTTP the user name is often the token itself.
  [/(?<=https?:\/\/)[^\s/]+@/gi, `${MASK}@`],
  [/(?<=[a-z]:\/\/)([^\s/:@]*):[^\s/]+@/gi, `$1:${MASK}@`],
  [/\b(authorization: *(?:basic|bearer|token) )\S+/gi, `$1${MASK}`],
  [/-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[\s\S]*?(?:-----END [A-Z ]*-----|$)/g, MASK],
  [/AGE-SECRET-KEY-[A-Z0-9-]+/g, MASK],
];

/** Masks the given values where they stand whole, and anything shaped like a credential. */
export function redact(text: string, secrets: Iterable<string> = []): string {
  const spellings = [...secrets].flatMap(spellingsOf).sort((a, b) => b.length - a.length);
  let clean = text;
  for (const spelling of spellings) clean = clean.replaceAll(spelling, MASK);
  for (const [shape, replacement] of credentialShapes) clean = clean.replace(shape, replacement);
  return clean;
}

export function spellingsOf(untrimmed: string): string[] {
  const secret = untrimmed.trim();
  if (secret.length < SHORTEST_SECRET) return [];
  return [secret, Buffer.from(secret).toString('base64'), JSON.stringify(secret).slice(1, -1)];
}
