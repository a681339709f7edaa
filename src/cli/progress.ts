import { plain } from "../view/terminal.ts";

const TERMINAL_EVERY_MS = 100;
const PIPE_EVERY_MS = 10_000;
/** Work that ends sooner than this shows no progress at all. */
const QUIET_MS = 500;

/** Progress on standard error: redrawn in place in a terminal, an occasional line in a pipe. */
export class Progress {
  readonly isTerminal: boolean = process.stderr.isTTY === true;
  #dueAt: number = performance.now() + (this.isTerminal ? QUIET_MS : PIPE_EVERY_MS);
  #drawnLines = 0;

  /** Call it as often as you like: `describe` runs only when something is to be drawn. */
  show(describe: string | (() => string)): void {
    if (performance.now() < this.#dueAt) return;
    this.#dueAt = performance.now() + (this.isTerminal ? TERMINAL_EVERY_MS : PIPE_EVERY_MS);
    const lines = (typeof describe === "string" ? describe : describe()).split("\n").map(plain);
    if (!this.isTerminal) {
      console.error(lines[0]);
      return;
    }
    const width = (process.stderr.columns || 80) - 1;
    const fitted = lines
      .slice(0, (process.stderr.rows || 24) - 1)
      .map((line) => line.slice(0, width));
    process.stderr.write(`${this.#erasure()}${fitted.join("\n")}\n`);
    this.#drawnLines = fitted.length;
  }

  /** A line that stays, above the progress. */
  say(line: string): void {
    process.stderr.write(`${this.#erasure()}${plain(line)}\n`);
  }

  clear(): void {
    process.stderr.write(this.#erasure());
  }

  #erasure(): string {
    const lines = this.#drawnLines;
    this.#drawnLines = 0;
    return lines === 0 ? "" : `\x1b[${lines}F\x1b[J`;
  }
}
