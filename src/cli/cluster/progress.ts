import { painterFor } from '../terminal.ts';
import { oneLine } from './layout.ts';

const FRAMES = [...'⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'];
const FRAME_MS = 100;
/** What ends sooner than this needs no sign of life. */
const PATIENCE_MS = 500;
/** A log gets a line when the news changes, and a reminder this often. */
const REMINDER_MS = 30_000;
const LOG_PATIENCE_MS = 3000;
const CLEAR_LINE = '\r\x1b[K';

/** Shows on stderr what `task` is waiting for: a spinner on a terminal, and plain lines elsewhere. */
export async function withProgress<T>(
  first: string,
  task: (update: (text: string) => void) => Promise<T>,
): Promise<T> {
  const { stderr } = process;
  const isLive = stderr.isTTY && process.env.TERM !== 'dumb';
  const paint = painterFor(stderr);
  const startedAt = performance.now();
  let text = first;
  let shown = { text: '', at: 0 };

  const draw = () => {
    const at = performance.now() - startedAt;
    const line = `${oneLine(text)} (${Math.floor(at / 1000)}s)`;
    if (at < (isLive ? PATIENCE_MS : LOG_PATIENCE_MS)) return;
    if (isLive) {
      const frame = FRAMES[Math.floor(at / FRAME_MS) % FRAMES.length] ?? '';
      stderr.write(`${CLEAR_LINE}${paint('cyan', frame)} ${line.slice(0, (stderr.columns || 80) - 3)}`);
    } else if (text !== shown.text || at - shown.at > REMINDER_MS) stderr.write(`◌ ${line}\n`);
    else return;
    shown = { text, at };
  };
  const timer = setInterval(draw, FRAME_MS);
  try {
    return await task((news) => {
      text = news;
    });
  } finally {
    clearInterval(timer);
    if (isLive && shown.text) stderr.write(CLEAR_LINE);
  }
}
