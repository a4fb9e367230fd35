const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');
const crlf = (text: string) => text.replaceAll('\n', '\r\n');

/** The ways in which systems and editors save one text. */
export const savedAs = {
  clean: (text: string) => Buffer.from(text),
  crlf: (text: string) => Buffer.from(crlf(text)),
  cr: (text: string) => Buffer.from(text.replaceAll('\n', '\r')),
  bom: (text: string) => Buffer.from(`\uFEFF${text}`),
  notepad: (text: string) => Buffer.from(`\uFEFF${crlf(text.replace(/\n$/, ''))}`),
  noFinalNewline: (text: string) => Buffer.from(text.replace(/\n$/, '')),
  latin1: (text: string) => Buffer.from(text, 'latin1'),
  utf16le: (text: string) => utf16(crlf(text)),
  utf16be: (text: string) => utf16(text).swap16(),
};
