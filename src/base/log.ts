/** The logger interface of every layer. A pino logger satisfies it. */
export interface Logger {
  debug(fields: object, message: string): void;
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
  child(fields: object): Logger;
}

const ignore = () => {};

export const silentLogger: Logger = {
  debug: ignore,
  info: ignore,
  warn: ignore,
  error: ignore,
  child: () => silentLogger,
};

/** Passes each message and each string field through `clean`. */
export function redactingLogger(log: Logger, clean: (text: string) => string): Logger {
  const at = (level: Exclude<keyof Logger, 'child'>) => (fields: object, message: string) => {
    const entries = Object.entries(fields).map(([key, value]) => [
      key,
      typeof value === 'string' ? clean(value) : value,
    ]);
    log[level](Object.fromEntries(entries), clean(message));
  };
  const child = (fields: object) => redactingLogger(log.child(fields), clean);
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error'), child };
}
