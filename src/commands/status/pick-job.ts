import type { JobId } from "../../core/jobs.ts";
import { matchJobs, noSuchJob } from "../ledger/find-jobs.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { type BatchChoice, chosenBatches, readLedger, withStore } from "../ledger/open.ts";
import { type ShownState, shownState } from "./glance.ts";

/** Of a whole sweep, the job that someone who asks about it most likely wants. */
const INTEREST: readonly ShownState[] = [
  "failed",
  "running",
  "held",
  "skipped",
  "cancelled",
  "completed",
  "waiting",
];

/** Finds a job by its name, in the latest batch that has one. */
export function withJob<Result>(
  word: string,
  choice: BatchChoice,
  work: (ledger: Ledger, job: JobId, otherMatches: number) => Result | Promise<Result>,
): Promise<Result> {
  return withStore(choice, (store) => {
    let latest: Ledger | undefined;
    for (const batch of chosenBatches(store, choice)) {
      const ledger = readLedger(store, batch);
      const { view } = ledger;
      const rank = (job: JobId): number => INTEREST.indexOf(shownState(view, job));
      const [jobs] = matchJobs(ledger, [word]).values();
      jobs.sort(
        (one, other) =>
          rank(one) - rank(other) || view.jobs.attemptCount[other] - view.jobs.attemptCount[one],
      );
      if (jobs.length > 0) return work(ledger, jobs[0], jobs.length - 1);
      latest ??= ledger;
    }
    throw noSuchJob(latest as Ledger, word);
  });
}
