import { InputError } from "../../core/errors.ts";
import type { History } from "../../core/history.ts";
import { KeyIndex } from "../../core/key-index.ts";

/** A forecaster keeps about 2 KB on each, half of it in a heap that Node holds to a few GB. */
const MOST_KINDS_OF_JOB = 2_000_000;

/** Refuses a history that a forecaster could not remember, before it has tried for minutes. */
export function checkKindsOfJob(history: History, most: number = MOST_KINDS_OF_JOB): void {
  if (history.length <= most) return;
  const { user, name, cpus, memoryBytes, limitSeconds } = history;
  const kinds = new KeyIndex();
  for (let row = 0; row < history.length; row++) {
    kinds
      .begin(user.codes[row])
      .and(name.codes[row])
      .and(cpus[row] || 0);
    if (
      kinds
        .and(memoryBytes[row] || 0)
        .and(limitSeconds[row] || 0)
        .intern() < most
    )
      continue;
    throw new InputError(
      `This history has over ${most.toLocaleString("en")} kinds of job, by user, name and ` +
        "request. Take a shorter period with --since.",
    );
  }
}
