import { widened } from "../core/columns.ts";
import {
  type ExtraColumn,
  type History,
  historyFrom,
  NUMBER_COLUMNS,
  type NumberColumnName,
  type RecordedCapacity,
  TEXT_COLUMNS,
  type TextColumnName,
} from "../core/history.ts";
import type { HistoryRow } from "../core/history-rows.ts";
import { OUTCOME_CODES } from "../core/outcome.ts";
import { ByteLabels } from "./labels.ts";
import { checkAttemptCount } from "./limits.ts";

/** Growth replaces `values` and `codes`, so keep the column and not its array. */
export interface Numbers {
  values: Float64Array;
}
export interface Texts {
  codes: Int32Array;
  readonly labels: ByteLabels;
}

/** Rows are made unknown a stripe at a time, so that room not yet used takes no memory. */
const STRIPE_ROWS = 4096;
/** A trace's own clock starts near zero, and no batch system kept Unix times before 1980. */
const EARLIEST_UNIX_SECONDS = 315_532_800;

/** Whether a history's times are Unix time. It is told from the times, so a table keeps it. */
export function looksDated({ length, submit, start, end }: History): boolean {
  let isDated = false;
  for (let row = 0; row < length; row++) {
    const time = submit[row] || start[row] || end[row];
    if (time < EARLIEST_UNIX_SECONDS) return false;
    isDated ||= time >= EARLIEST_UNIX_SECONDS;
  }
  return isDated;
}

/** An attempts table that grows by rows. It has only the columns that a reader asks for. */
export class HistoryBuilder {
  length: number = 0;
  outcome: Uint8Array = new Uint8Array(STRIPE_ROWS);
  capacity: RecordedCapacity = {};
  #readyRows = 0;
  readonly #numbers = new Map<string, Numbers>();
  readonly #texts = new Map<string, Texts>();
  readonly #extras = new Map<string, Pick<ExtraColumn, "name" | "known">>();
  readonly job: Texts = this.texts("job");

  numbers(name: NumberColumnName): Numbers {
    return this.#numbersAt(name);
  }

  texts(name: TextColumnName): Texts {
    return this.#textsAt(name);
  }

  extraNumbers(name: string, known: ExtraColumn["known"]): Numbers {
    return this.#numbersAt(this.#extraKey("number", name, known));
  }

  extraTexts(name: string, known: ExtraColumn["known"]): Texts {
    return this.#textsAt(this.#extraKey("text", name, known));
  }

  /** A column for the reader's own use, which the history will not have. */
  scratch(name: string): Numbers {
    return this.#numbersAt(`scratch ${name}`);
  }

  /** A new row, with everything unknown. */
  add(): number {
    if (this.length === this.#readyRows) this.#prepareStripe();
    return this.length++;
  }

  /** A new row from an object, for formats whose parsing costs far more than this. */
  addRow(attempt: HistoryRow): number {
    const row = this.add();
    this.outcome[row] = OUTCOME_CODES[attempt.outcome ?? "unknown"];
    this.setNumbers(row, attempt);
    this.setTexts(row, attempt);
    return row;
  }

  setNumbers(row: number, given: Partial<Record<NumberColumnName, number>>): void {
    for (const name of NUMBER_COLUMNS) {
      const value = given[name];
      if (Number.isFinite(value)) this.numbers(name).values[row] = value as number;
    }
  }

  setTexts(row: number, given: Partial<Record<TextColumnName, string>>): void {
    for (const name of TEXT_COLUMNS) {
      const text = given[name];
      if (typeof text !== "string") continue;
      const { codes, labels } = this.texts(name);
      codes[row] = labels.internText(text);
    }
  }

  /** Takes back the last row. */
  drop(): void {
    const row = --this.length;
    this.outcome[row] = OUTCOME_CODES.unknown;
    for (const column of this.#numbers.values()) column.values[row] = NaN;
    for (const column of this.#texts.values()) column.codes[row] = 0;
  }

  copyRow(from: number, to: number): void {
    this.outcome[to] = this.outcome[from];
    for (const { values } of this.#numbers.values()) values[to] = values[from];
    for (const { codes } of this.#texts.values()) codes[to] = codes[from];
  }

  /** Removes the rows marked 1. No row may be added afterwards. */
  remove(isRemoved: Uint8Array): void {
    const { length } = this;
    const first = isRemoved.indexOf(1);
    if (first < 0) return;
    for (const column of this.#arrays()) {
      let kept = first;
      for (let row = first; row < length; row++) if (!isRemoved[row]) column[kept++] = column[row];
      this.length = kept;
    }
  }

  finish(): History {
    const { length, capacity } = this;
    const columns = new Map<string, ExtraColumn["values"]>();
    for (const [key, { values }] of this.#numbers) columns.set(key, values.subarray(0, length));
    for (const [key, { codes, labels }] of this.#texts) {
      columns.set(key, { codes: codes.subarray(0, length), labels });
    }
    const extras = [...this.#extras].flatMap(([key, extra]) => {
      const values = columns.get(key);
      return values && hasAnyValue(values) ? [{ ...extra, values }] : [];
    });
    const history = historyFrom({
      ...Object.fromEntries(columns),
      job: { codes: this.job.codes.subarray(0, length), labels: this.job.labels },
      outcome: this.outcome.subarray(0, length),
      extras,
      capacity,
    });
    return { ...history, hasDates: looksDated(history) };
  }

  #extraKey(kind: string, name: string, known: ExtraColumn["known"]): string {
    const key = `${known} ${kind} ${name}`;
    this.#extras.set(key, { name, known });
    return key;
  }

  #numbersAt(key: string): Numbers {
    const column = this.#numbers.get(key) ?? {
      values: new Float64Array(this.outcome.length).fill(NaN, 0, this.#readyRows),
    };
    this.#numbers.set(key, column);
    return column;
  }

  #textsAt(key: string): Texts {
    const column = this.#texts.get(key) ?? {
      codes: new Int32Array(this.outcome.length),
      labels: new ByteLabels(),
    };
    this.#texts.set(key, column);
    return column;
  }

  #arrays(): (Uint8Array | Int32Array | Float64Array)[] {
    return [
      this.outcome,
      ...[...this.#numbers.values()].map((column) => column.values),
      ...[...this.#texts.values()].map((column) => column.codes),
    ];
  }

  #prepareStripe(): void {
    const from = this.#readyRows;
    checkAttemptCount(from);
    if (from === this.outcome.length) {
      const room = from * 4;
      this.outcome = widened(this.outcome, room);
      for (const column of this.#numbers.values()) column.values = widened(column.values, room);
      for (const column of this.#texts.values()) column.codes = widened(column.codes, room);
    }
    this.#readyRows += STRIPE_ROWS;
    this.outcome.fill(OUTCOME_CODES.unknown, from, this.#readyRows);
    for (const column of this.#numbers.values()) column.values.fill(NaN, from, this.#readyRows);
  }
}

export function hasAnyValue(column: ExtraColumn["values"]): boolean {
  if (column instanceof Float64Array) {
    for (let row = 0; row < column.length; row++) if (!Number.isNaN(column[row])) return true;
  } else {
    for (let row = 0; row < column.codes.length; row++) if (column.codes[row] !== 0) return true;
  }
  return false;
}
