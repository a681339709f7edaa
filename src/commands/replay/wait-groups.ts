import type { View } from "../../core/policies.ts";
import { forEachStarted, type Sample, type WaitMeasures, WaitTally } from "./waits.ts";

export interface SizeGroup extends WaitMeasures {
  /** The group has the jobs of more CPUs than the one before, up to this many. */
  readonly mostCpus: number;
}

export interface UserGroup extends WaitMeasures {
  readonly user: string;
}

export interface WaitGroups {
  readonly all: WaitMeasures;
  readonly bySize: SizeGroup[];
  /** Those with the most jobs first. */
  readonly byUser: UserGroup[];
}

/** Sizes go up by fours: 1, 2 to 4, 5 to 16, and so on. */
function sizeClassOf(cpus: number): number {
  return (33 - Math.clz32(Math.max(1, Math.ceil(cpus)) - 1)) >> 1;
}

function tallyAt(tallies: (WaitTally | undefined)[], index: number): WaitTally {
  tallies[index] ??= new WaitTally();
  return tallies[index];
}

export function groupWaits(view: View, sample: Sample): WaitGroups {
  const { cpus, user } = view.jobs;
  const all = new WaitTally();
  const bySize: (WaitTally | undefined)[] = [];
  const byUser: (WaitTally | undefined)[] = [];
  forEachStarted(sample, (job, waitSeconds, runSeconds) => {
    all.add(waitSeconds, runSeconds, cpus[job]);
    tallyAt(bySize, sizeClassOf(cpus[job])).add(waitSeconds, runSeconds, cpus[job]);
    tallyAt(byUser, user[job]).add(waitSeconds, runSeconds, cpus[job]);
  });
  return {
    all: all.measures(),
    bySize: bySize.flatMap((tally, size) =>
      tally ? [{ mostCpus: 4 ** size, ...tally.measures() }] : [],
    ),
    byUser: byUser
      .flatMap((tally, code) =>
        tally && view.label(code) ? [{ user: view.label(code), ...tally.measures() }] : [],
      )
      .sort((one, other) => other.jobs - one.jobs),
  };
}
