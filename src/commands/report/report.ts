import {
  checkAttemptsPath,
  type HistoryOptions,
  loadHistory,
  type Reading,
  saveAttempts,
} from "../load-history.ts";
import { type Analysis, type AnalysisOptions, analyseHistory } from "./analyse.ts";
import { parsePeriods } from "./periods.ts";

export interface ReportOptions extends HistoryOptions, Omit<AnalysisOptions, "periods"> {
  /** Files, folders, state folders, or `-` for standard input. */
  history: readonly string[];
  /** A moment, to compare before with after, or two periods: `FROM..TO,FROM..TO`. */
  compare?: string;
  /** Where to write the attempts table, as CSV or Parquet. */
  attempts?: string;
}

export interface Report extends Analysis {
  reading: Reading;
}

/** Reads a history and says where its compute was lost, and what to do about it. */
export async function report(options: ReportOptions): Promise<Report> {
  const { compare, attempts } = options;
  if (attempts !== undefined) await checkAttemptsPath(attempts);
  const { history, reading } = await loadHistory(options.history, options);
  const periods =
    compare === undefined ? undefined : parsePeriods(compare, history.hasDates, options);
  if (attempts !== undefined) await saveAttempts(history, attempts);
  return { ...analyseHistory(history, { ...options, periods }), reading };
}
