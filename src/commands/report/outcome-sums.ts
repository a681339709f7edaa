import { OUTCOMES } from "../../core/outcome.ts";
import { type Books, type ByOutcome, MEASURES } from "./books.ts";

/** Amounts by outcome, for each of a few lines: the top users, say, or the bins of a chart. */
export class OutcomeSums {
  readonly #books: Books;
  readonly #sums: number[];

  constructor(books: Books, lineCount: number) {
    this.#books = books;
    this.#sums = new Array(lineCount * OUTCOMES.length * MEASURES.length).fill(0);
  }

  add(line: number, row: number, count: number = 1, share: number = 1): void {
    const cell = line * OUTCOMES.length + this.#books.history.outcome[row];
    this.#books.enter(this.#sums, cell * MEASURES.length, row, count, share);
  }

  byOutcome(line: number): ByOutcome {
    const amounts = OUTCOMES.map((outcome, code) => {
      const at = (line * OUTCOMES.length + code) * MEASURES.length;
      return [outcome, this.#books.amountAt(this.#sums, at)] as const;
    });
    return Object.fromEntries(amounts.filter(([, sum]) => sum.attempts > 0 || sum.runHours > 0));
  }
}
