// What is measured on either cluster: `[time|calls|remedies] [JOBS] [SECONDS_A_JOB] [ROUNDS]`.
import type { Ending } from "../../test/cli.ts";
import { hold, statusIn, sweep } from "../../test/clusters/batches.ts";
import { median } from "../measure.ts";

export interface Testbed {
  /** A plain array or Indexed Job, from its submission until its last task ends. */
  plainSeconds(count: number, seconds: number): Promise<number>;
  /** The same through Forestall: the whole command, from its start to its exit. */
  forestallSeconds(count: number, seconds: number): Promise<number>;
  /** The name of each call of a run's first minute, when Forestall asks most often. */
  callsInFirstMinute(count: number): Promise<string[]>;
  /** Runs the text of a jobs file with `--json`. */
  run(jobs: string, ...flags: string[]): Promise<Ending>;
}

const [part, ...numbers] = process.argv.slice(2);
const [givenCount, jobSeconds = 0, rounds = 3] = numbers.map(Number);

async function compareTimes(testbed: Testbed, count = 500): Promise<void> {
  const ratios: number[] = [];
  for (let round = 0; round < rounds; round++) {
    const plain = await testbed.plainSeconds(count, jobSeconds);
    const forestall = await testbed.forestallSeconds(count, jobSeconds);
    console.log({ plain, forestall });
    ratios.push(forestall / plain);
  }
  console.log(`${count} jobs of ${jobSeconds} s take ${median(ratios).toFixed(2)} times as long.`);
}

async function countCalls(testbed: Testbed): Promise<void> {
  for (const jobs of [200, 2000, 20_000]) {
    const calls = await testbed.callsInFirstMinute(jobs);
    const counts: Record<string, number> = { jobs, calls: calls.length };
    for (const call of calls.sort()) counts[call] = (counts[call] ?? 0) + 1;
    console.log(counts);
  }
}

async function compareRemedies(testbed: Testbed, count = 48): Promise<void> {
  const picky = '[ $FORESTALL_NODE != n1 ] || { echo "no scratch disk" >&2; exit 1; }; sleep 1';
  const trials = [
    ["too little memory", "adaptive", hold(80), { memory: "32M" }],
    ["too little memory", "double", hold(80), { memory: "32M" }],
    ["a bad node", "adaptive", picky, {}],
  ] as const;
  for (const [index, [trouble, remedy, run, sizes]] of trials.entries()) {
    // Each has a name of its own, so that none learns from another's accounting.
    const ending = await testbed.run(
      sweep(`trial${index}`, count, run, sizes),
      `--remedy=${remedy}`,
    );
    console.log({ trouble, remedy, ...statusIn(ending).attempts });
  }
}

export async function measure(testbed: Testbed): Promise<void> {
  if ((part ?? "time") === "time") await compareTimes(testbed, givenCount);
  if ((part ?? "calls") === "calls") await countCalls(testbed);
  if ((part ?? "remedies") === "remedies") await compareRemedies(testbed, givenCount);
}

export async function secondsTaken(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}
