const MODULUS = 65521;

/** The Adler-32 checksum of UTF-8 text, in decimal. Similar texts often share one. */
export function adler32(text: string): string {
  let [low, high] = [1, 0];
  for (const byte of Buffer.from(text)) {
    low = (low + byte) % MODULUS;
    high = (high + low) % MODULUS;
  }
  return String(high * 65536 + low);
}
