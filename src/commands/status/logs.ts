import { createReadStream, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../core/errors.ts";
import type { AttemptId, JobId } from "../../core/jobs.ts";
import { OUTCOME_CODES } from "../../core/outcome.ts";
import { currentHolder } from "../../journal/lease.ts";
import { attemptsOf } from "../ledger/handles.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { BatchChoice } from "../ledger/open.ts";
import { wordState } from "../ledger/wording.ts";
import { withJob } from "./pick-job.ts";

export interface LogSource {
  job: string;
  attempt: number;
  attemptCount: number;
  path: string;
  /** How many more jobs the name also stood for. */
  otherMatches: number;
}

export interface LogsOptions extends BatchChoice {
  /** By default the attempt that completed the job, or else its latest. */
  attempt?: number;
  /** Keeps reading until the attempt ends. */
  follow?: boolean;
  /** Told which log was found, before any of it is written. */
  onFound?(source: LogSource): void;
  /** Takes the log's bytes, exactly as the job wrote them. */
  write?(bytes: Buffer): unknown;
}

const FOLLOW_EVERY_MS = 200;

function pickAttempt(ledger: Ledger, job: JobId, number: number | undefined): AttemptId {
  const { attempts } = ledger.view;
  const own = attemptsOf(ledger.view, job);
  const name = ledger.nameOf(job);
  if (own.length === 0) {
    const reason = wordState(ledger, job);
    throw new InputError(
      `${name} has not run, so it has no log${reason ? `: ${reason}` : " yet"}.`,
    );
  }
  if (number === undefined) {
    const isBeaten = (attempt: AttemptId): boolean =>
      attempts.isCopy[attempt] === 1 && attempts.outcome[attempt] === OUTCOME_CODES.stopped;
    return (
      own.findLast((attempt) => attempts.hasRun[attempt] && !isBeaten(attempt)) ??
      own[own.length - 1]
    );
  }
  if (number - 1 in own) return own[number - 1];
  throw new InputError(`${name} has no attempt ${number}. Its last is attempt ${own.length}.`);
}

/** What a job wrote to its standard output and error. */
export function logs(word: string, options: LogsOptions = {}): Promise<LogSource> {
  return withJob(word, options, async (ledger, job, otherMatches) => {
    const attempt = pickAttempt(ledger, job, options.attempt);
    const path = ledger.logPath(attempt);
    const attemptCount = ledger.view.jobs.attemptCount[job];
    const source = {
      job: ledger.nameOf(job),
      attempt: ledger.notes[attempt].number,
      attemptCount,
      path,
      otherMatches,
    };
    options.onFound?.(source);

    for (let start = 0; options.write !== undefined; await sleep(FOLLOW_EVERY_MS)) {
      ledger.catchUp();
      const isLast = !options.follow || ledger.isOver(attempt) || !currentHolder(ledger.store);
      if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > start) {
        for await (const bytes of createReadStream(path, { start })) {
          start += bytes.length;
          await options.write(bytes);
        }
      }
      if (isLast) break;
    }
    return source;
  });
}
