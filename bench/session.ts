export interface Options {
  /** Applications or policies. Other counts are in proportion. */
  size: number;
  /** The counts of applications that `scale` compares. */
  scales: readonly number[];
  rounds: number;
  minutes: number;
  /** The most items that a bare-tool baseline runs on. Its time is scaled up to the rest. */
  sample?: number;
  /** A folder for the controller's CPU profiles. */
  profile?: string;
  /** Another build's command line, which `launch` compares with. */
  against?: string;
}

type Opener<T> = (options: Options) => Promise<T>;

/** Lets benchmarks in a row share what is costly to set up, and keeps only one such thing running. */
export class Session {
  readonly options: Options;
  #open: { opener: Opener<unknown>; value: AsyncDisposable } | undefined;

  constructor(options: Options) {
    this.options = options;
  }

  async shared<T extends AsyncDisposable>(opener: Opener<T>): Promise<T> {
    if (this.#open?.opener !== opener) {
      await this.clear();
      this.#open = { opener, value: await opener(this.options) };
    }
    return this.#open.value as T;
  }

  async clear(): Promise<void> {
    const open = this.#open;
    this.#open = undefined;
    await open?.value[Symbol.asyncDispose]();
  }
}
