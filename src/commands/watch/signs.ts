import type { Outcome } from "../../core/outcome.ts";
import { DAY } from "../../core/units.ts";
import type { WatchFinding } from "./result.ts";
import type { Sighting } from "./sightings.ts";

/** A run of failures is reported at this length, and again each time that it grows tenfold. */
const FIRST_REPORTED = 3;
const OWN_FAILURES: ReadonlyMap<Outcome, string> = new Map([
  ["failed", "failed"],
  ["out-of-memory", "run out of memory"],
  ["timeout", "timed out"],
]);

interface Workload {
  /** How its latest attempts all ended, and how many they are. */
  manner: string;
  streak: number;
  lastSubmit: number;
  lastSubmitId: string;
  lastSeen: number;
}

const keyOf = ({ request }: Sighting): string => `${request.user} ${request.name}`;
const arrayOf = (id: string): string => id.split(/[_+]/)[0];

/** Keeps what the last jobs of each user and name, and of each node, came to. */
export class Signs {
  readonly #workloads = new Map<string, Workload>();
  readonly #nodeFailures = new Map<string, number>();

  submitted(seen: Sighting): void {
    const workload = this.#workloadOf(seen);
    // A requeue renews the time of submission, but is no new job.
    if (Number(arrayOf(seen.id)) <= Number(workload.lastSubmitId)) return;
    workload.lastSubmit = seen.submit;
    workload.lastSubmitId = arrayOf(seen.id);
  }

  /** Gives a finding if this ending makes a run of like failures worth a line. */
  ended(seen: Sighting): WatchFinding | undefined {
    const { ending, request } = seen;
    if (!ending) return undefined;
    const { at, outcome, exitCode } = ending;
    const verb = OWN_FAILURES.get(outcome);
    if (verb || outcome === "node-failure")
      for (const node of seen.nodes) this.#nodeFailures.set(node, at);
    if (!verb && outcome !== "completed") return undefined;

    const workload = this.#workloadOf(seen);
    const manner =
      outcome === "failed" && exitCode ? `failed with exit code ${exitCode}` : (verb ?? "");
    workload.streak = manner === workload.manner ? workload.streak + 1 : 1;
    workload.manner = manner;
    workload.lastSeen = at;
    if (!verb || !Number.isInteger(Math.log10(workload.streak / FIRST_REPORTED))) return undefined;
    const text = `"${request.name}" of ${request.user} has ${manner} ${workload.streak} times in a row, last as job ${seen.id}.`;
    return {
      at,
      kind: "repeated-failure",
      text,
      job: seen.id,
      jobCount: workload.streak,
      user: request.user,
    };
  }

  /** Whether its owner has submitted another job of its name since it ended. */
  wasResubmitted(seen: Sighting): boolean {
    const { lastSubmit, lastSubmitId } = this.#workloadOf(seen);
    return lastSubmit >= Number(seen.ending?.at) && lastSubmitId !== arrayOf(seen.id);
  }

  lastFailureOn(node: string): number {
    return this.#nodeFailures.get(node) ?? -Infinity;
  }

  forgetOld(now: number): void {
    for (const [key, { lastSeen }] of this.#workloads)
      if (now - lastSeen > 7 * DAY) this.#workloads.delete(key);
  }

  #workloadOf(seen: Sighting): Workload {
    const fresh = { manner: "", streak: 0, lastSubmit: 0, lastSubmitId: "", lastSeen: seen.submit };
    const workload = this.#workloads.get(keyOf(seen)) ?? fresh;
    this.#workloads.set(keyOf(seen), workload);
    return workload;
  }
}
