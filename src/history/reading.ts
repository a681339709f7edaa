import { InputError } from "../core/errors.ts";

/** Rows that gave no attempt, for one reason. */
export interface LeftOut {
  reason: string;
  rows: number;
  /** The first such row, as `file:line`, with what was wrong in it. */
  example: string;
  /** Whether the rows could not be read, as against rows that hold no attempt. */
  isDamage: boolean;
}

/** What was read. Each row is an attempt, or evidence about one, or left out. */
export interface Reading {
  sources: { path: string; format: string; rows: number }[];
  rows: number;
  attempts: number;
  jobs: number;
  /** Rows folded into an attempt, such as Slurm's steps and Google's events. */
  evidenceRows: number;
  leftOut: LeftOut[];
  /** What was missing or assumed, and what to do about it. */
  notes: string[];
}

/** A row that cannot be read. It is counted as left out, and reading goes on. */
export class RowError {
  readonly reason: string;
  readonly detail: string;

  constructor(reason: string, detail: string) {
    this.reason = reason;
    this.detail = detail;
  }
}

export const REPEATED_ROW: string = "a row that is given twice";
export const BROKEN_ROW: string = "a row that is cut off or run together";
export const BAD_VALUE: string = "a value that cannot be read";

const LONGEST_QUOTE = 60;
/** A file with this many damaged rows, and more damaged than sound, is not what we took it for. */
const HOPELESS_ROWS = 1000;

export const quoted = (text: string): string =>
  `"${text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}...` : text}"`;

/** The running account of a reading, which the readers of all formats add to. */
export class Tally {
  readonly #sources: Reading["sources"] = [];
  readonly #leftOut = new Map<string, LeftOut>();
  readonly #notes = new Set<string>();
  #damagedRows = 0;
  #firstDamage = "";
  /** The rows of the current file so far. Readers count here each row that they meet. */
  rows: number = 0;

  note(text: string): void {
    this.#notes.add(text);
  }

  leaveOut(reason: string, example: string, rows: number = 1): void {
    this.#count(reason, example, rows, false);
  }

  /** Counts a row whose reading threw a `RowError`. Any other error goes on its way. */
  damaged(place: string, error: unknown): void {
    if (!(error instanceof RowError)) throw error;
    const example = `${place}: ${error.detail}`;
    this.#count(error.reason, example, 1, true);
    if (this.#damagedRows++ === 0) this.#firstDamage = example;
    if (this.#damagedRows >= HOPELESS_ROWS) this.#refuseIfMostlyDamaged();
  }

  endFile(path: string, format: string): void {
    this.#refuseIfMostlyDamaged();
    this.#sources.push({ path, format, rows: this.rows });
    this.rows = 0;
    this.#damagedRows = 0;
  }

  close(attempts: number, jobs: number): Reading {
    const sum = (parts: { rows: number }[]): number =>
      parts.reduce((total, part) => total + part.rows, 0);
    const leftOut = [...this.#leftOut.values()].sort((one, other) => other.rows - one.rows);
    const rows = sum(this.#sources);
    const evidenceRows = Math.max(0, rows - attempts - sum(leftOut));
    const notes = [...this.#notes];
    return { sources: this.#sources, rows, attempts, jobs, evidenceRows, leftOut, notes };
  }

  #count(reason: string, example: string, rows: number, isDamage: boolean): void {
    const known = this.#leftOut.get(reason);
    if (known) known.rows += rows;
    else if (rows > 0) this.#leftOut.set(reason, { reason, rows, example, isDamage });
  }

  #refuseIfMostlyDamaged(): void {
    if (this.#damagedRows * 2 <= this.rows) return;
    throw new InputError(
      `${this.#firstDamage}. ${this.#damagedRows} of ${this.rows} rows cannot be read. ` +
        "If the file is sound, name its format with --format, or its columns with --map.",
    );
  }
}
