import { isTerminalInUse } from '../../clients/exec/terminal.ts';
import { painterFor } from '../terminal.ts';
import { oneLine } from './format.ts';

const FRAMES = [...'⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'];
const FRAME_MS = 100;
/** A task that ends sooner than this shows no spinner. */
const SPINNER_DELAY_MS = 500;
/** Without a terminal, a line is printed when the text changes, and repeated this often. */
const REMINDER_MS = 30_000;
const LOG_DELAY_MS = 3000;
const CLEAR_LINE = '\r\x1b[K';

/** Shows on stderr what `task` is waiting for: a spinner on a terminal, and plain lines elsewhere. */
export async function withProgress<T>(
  first: string,
  task: (update: (text: string) => void) => Promise<T>,
): Promise<T> {
  const { stderr } = process;
  const isTerminal = stderr.isTTY && process.env.TERM !== 'dumb';
  const paint = painterFor(stderr);
  const startedAt = performance.now();
  let text = first;
  let shown = { text: '', at: 0 };

  const draw = () => {
    const at = performance.now() - startedAt;
    const line = `${oneLine(text)} (${Math.floor(at / 1000)}s)`;
    if (isTerminalInUse() || at < (isTerminal ? SPINNER_DELAY_MS : LOG_DELAY_MS)) return;
    if (isTerminal) {
      const frame = FRAMES[Math.floor(at / FRAME_MS) % FRAMES.length] ?? '';
      stderr.write(`${CLEAR_LINE}${paint('cyan', frame)} ${line.slice(0, (stderr.columns || 80) - 3)}`);
    } else if (text !== shown.text || at - shown.at > REMINDER_MS) stderr.write(`◌ ${line}\n`);
    else return;
    shown = { text, at };
  };
  const timer = setInterval(draw, FRAME_MS);
  try {
    return await task((newText) => {
      text = newText;
    });
  } finally {
    clearInterval(timer);
    if (isTerminal && shown.text) stderr.write(CLEAR_LINE);
  }
}
