const styles = { bold: 1, dim: 2, red: 31, green: 32 };

/** Styles text for a terminal, and leaves it plain for anything else. */
export function paint(style: keyof typeof styles, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? `\x1b[${styles[style]}m${text}\x1b[0m` : text;
}

export function printHeading(text: string): void {
  console.log(`\n${paint('bold', text)}`);
}

export function printField(label: string, value: string): void {
  console.log(`   ${paint('dim', label.padEnd(12))} ${value}`);
}
