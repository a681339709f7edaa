import { OUTCOME_CODES } from "../../core/outcome.ts";
import { formatDuration, formatSize, HOUR } from "../../core/units.ts";
import type { Books } from "./books.ts";
import type { Piles } from "./piles.ts";
import { afterHowLong, countInWords, largest, ofItsRuns, type Proposal } from "./proposal.ts";
import { memoryFor } from "./request-changes.ts";
import type { Blame } from "./suspect-nodes.ts";

/** Jobs that checkpoint run to their limit on purpose, and services end by a cancel. */
const TIMEOUT_CREDIT = 1 / 4;
const CANCEL_CREDIT = 1 / 20;

export function drainNode({ suspect, rows }: Blame): Proposal {
  const { node, attempts, failures, expectedFailures, excess } = suspect;
  return {
    kind: "drain-node",
    saved: excess,
    isUpperBound: false,
    rows,
    words: () => ({
      title: `Drain and test node ${node}`,
      evidence:
        `${countInWords(failures)} of the ${countInWords(attempts)} runs on it failed, where ` +
        `the same jobs on other nodes would have come to ${countInWords(expectedFailures)}.`,
      action: "Take it out of service and read its logs. Until then, jobs can exclude it.",
    }),
  };
}

export function moreMemory(books: Books, piles: Piles): Proposal | undefined {
  const rows = piles.outOfMemory;
  if (rows.length === 0) return undefined;
  const words: Proposal["words"] = (who) => {
    const { memoryBytes, peakMemoryBytes } = books.history;
    const killedBytes = largest(memoryBytes, rows);
    const siblings = piles.areAlike ? piles.completed : [];
    const peakBytes = largest(peakMemoryBytes, siblings);
    const grantedBytes = largest(memoryBytes, siblings);
    const killed =
      killedBytes > 0 ? `, with ${rows.length > 1 ? "up to " : ""}${formatSize(killedBytes)}` : "";
    const peaked =
      peakBytes > 0 ? ` Those that completed used up to ${formatSize(peakBytes)}.` : "";
    let action = "Ask for more memory from the first attempt.";
    if (killedBytes > 0 && peakBytes > killedBytes) {
      action = `Ask for ${formatSize(memoryFor(peakBytes))}.`;
    } else if (grantedBytes > killedBytes && killedBytes > 0) {
      action = `Ask for more than ${formatSize(killedBytes)}: others completed with ${formatSize(grantedBytes)}.`;
    } else if (killedBytes === 0 && peakBytes > 0) {
      action = `Ask for at least ${formatSize(memoryFor(peakBytes))} from the first attempt.`;
    } else if (killedBytes > 0 && piles.areAlike) {
      action = `No run shows how much is enough, so try ${formatSize(2 * killedBytes)}.`;
    }
    const evidence = `${ofItsRuns(rows, piles)} ran out of memory${killed}.${peaked}`;
    return { title: `Give ${who} more memory`, evidence, action };
  };
  return { kind: "more-memory", saved: books.amountOf(rows), isUpperBound: false, rows, words };
}

/** A job that checkpoints loses little at its limit, and a history does not say which do. */
export function moreTime(books: Books, piles: Piles): Proposal | undefined {
  const rows = piles.timedOut;
  if (rows.length === 0) return undefined;
  const killedSeconds = largest(books.hours, rows) * HOUR;
  const longestSeconds = largest(books.hours, piles.completed) * HOUR;
  const needsLonger = piles.areAlike && longestSeconds > killedSeconds;
  const words: Proposal["words"] = (who) => ({
    title: needsLonger ? `Give ${who} more time` : `Checkpoint ${who}, or allow more time`,
    evidence:
      `${ofItsRuns(rows, piles)} ended at the time limit${afterHowLong(books, rows)}.` +
      (needsLonger ? ` Others completed in up to ${formatDuration(longestSeconds)}.` : ""),
    action: needsLonger
      ? `Ask for ${formatDuration(longestSeconds * 1.2)}.`
      : "Ask the owner first: if each run goes on from the last, nothing was lost.",
  });
  const saved = books.amountOf(rows);
  return {
    kind: "more-time",
    saved,
    isUpperBound: true,
    credit: needsLonger ? 1 : TIMEOUT_CREDIT,
    rows,
    words,
  };
}

/** `, mostly with exit code 1`, if one code accounts for most of the failures. */
function usualExit({ history }: Books, rows: readonly number[]): string {
  const counts = new Map<number, number>();
  for (const row of rows) {
    counts.set(history.exitCode[row], (counts.get(history.exitCode[row]) ?? 0) + 1);
  }
  const usual = [...counts].find(([code, count]) => code > 0 && count > rows.length / 2);
  return usual ? `, ${counts.size > 1 ? "mostly " : ""}with exit code ${usual[0]}` : "";
}

/** Errors do not keep time. Failures that do have met a limit, though the history names none. */
function unrecordedLimit({ hours }: Books, rows: readonly number[]): string {
  const longest = largest(hours, rows);
  const punctual = rows.filter((row) => hours[row] > 0.995 * longest).length;
  const allHours = rows.reduce((sum, row) => sum + hours[row], 0);
  if (longest < 0.5 || punctual < 3 || punctual * longest < allHours / 4) return "";
  return ` ${countInWords(punctual)} ran for just that long, which looks like a time limit.`;
}

/** The first failure is the warning, and is never counted as something to save. */
export function fixErrors(
  books: Books,
  piles: Piles,
  isResubmission: Uint8Array,
): Proposal | undefined {
  const { failed } = piles;
  if (failed.length < 2) return undefined;
  const [later, repeats] = [failed.slice(1), failed.filter((row) => isResubmission[row] === 1)];
  const [laterAmount, repeated] = [books.amountOf(later), books.amountOf(repeats)];
  const facts = (): string =>
    `${ofItsRuns(failed, piles)} failed${usualExit(books, failed)}${afterHowLong(books, failed)}.` +
    unrecordedLimit(books, failed);
  if (repeats.length > 0 && repeated[books.measure] >= laterAmount[books.measure] / 2) {
    const words: Proposal["words"] = (who) => ({
      title: `Stop resubmitting ${who} after a failure`,
      evidence:
        `${facts()} Counted: the ${countInWords(repeats.length)} submitted when ` +
        "the run before had already failed the same way.",
      action: "Find the error in a short, small run before the next full one, and cap retries.",
    });
    return {
      kind: "stop-resubmitting",
      saved: repeated,
      // Only a job's own retries are surely the same work again.
      isUpperBound: !repeats.every((row) => books.history.attempt[row] > 1),
      rows: repeats,
      words,
    };
  }
  const isBroken = piles.areAlike && failed.length >= 0.9 * piles.endedCount;
  const words: Proposal["words"] = (who) => ({
    title: isBroken ? `Try one run of ${who} before the rest` : `Find what makes ${who} fail`,
    evidence: `${facts()} All but the first are counted.`,
    action: isBroken
      ? "Hold the rest of a sweep until one of its jobs has completed."
      : "Compare the output of the failed runs, and check for that cause before the long work.",
  });
  return { kind: "fix-errors", saved: laterAmount, isUpperBound: true, rows: later, words };
}

export function checkpoint(books: Books, piles: Piles): Proposal | undefined {
  const { hours, history } = books;
  const rows = piles.interrupted.filter((row) => hours[row] > 1);
  if (rows.length === 0) return undefined;
  const words: Proposal["words"] = (who) => {
    const preempted = rows.filter((row) => history.outcome[row] === OUTCOME_CODES.preempted).length;
    const causes = [preempted > 0 && "preemption", preempted < rows.length && "a node's failure"];
    return {
      title: `Checkpoint ${who} every hour`,
      evidence:
        `${ofItsRuns(rows, piles)} lost over an hour to ${causes.filter(Boolean).join(" or ")}, ` +
        `the longest ${formatDuration(largest(hours, rows) * HOUR)}. Whole hours are counted.`,
      action: "Save progress hourly and resume from it, unless it does so already.",
    };
  };
  const saved = books.amountOf(rows, (row) => Math.floor(hours[row]) / hours[row]);
  return { kind: "checkpoint", saved, isUpperBound: true, rows, words };
}

export function exposeFailures(books: Books, piles: Piles): Proposal | undefined {
  const rows = piles.hidden;
  if (rows.length === 0) return undefined;
  const words: Proposal["words"] = (who) => ({
    title: `Make ${who} stop when a step fails`,
    evidence: `${ofItsRuns(rows, piles)} ended as completed although a step failed or ran out of memory.`,
    action: "Check their results, and begin the script with set -e -o pipefail.",
  });
  return { kind: "expose-failures", saved: books.amountOf(rows), isUpperBound: true, rows, words };
}

export function reviewCancels(books: Books, piles: Piles): Proposal | undefined {
  const rows = piles.cancelled.filter((row) => books.hours[row] > 1);
  if (rows.length === 0) return undefined;
  const words: Proposal["words"] = (who) => ({
    title: `Review the late cancels of ${who}`,
    evidence:
      `${ofItsRuns(rows, piles)} went on for over an hour before a cancel, ` +
      `the longest for ${formatDuration(largest(books.hours, rows) * HOUR)}.`,
    action:
      "A service ends this way by design. If the results were thrown away, check them sooner.",
  });
  const saved = books.amountOf(rows);
  return { kind: "review-cancels", saved, isUpperBound: true, credit: CANCEL_CREDIT, rows, words };
}
