// `npm run bench -- replay-soak [JOBS...]`: `adaptive` under every fault at once. It checks that no
// job is lost or doubled, and gives the speed of the replay, in which no model is fitted.
import assert from "node:assert/strict";
import { syntheticWorkload } from "../src/backend/simulated/synthetic.ts";
import { JobState, NONE, Trait } from "../src/core/jobs.ts";
import { OUTCOME_CODES } from "../src/core/outcome.ts";
import type { View } from "../src/core/policies.ts";
import { DAY, formatSize } from "../src/core/units.ts";
import { formatCount, table } from "../src/view/terminal.ts";
import { equalNodes, SCENARIOS, simulationOf } from "./faults/design.ts";

const scenario = { ...SCENARIOS.everything, preemptEverySeconds: 10 * DAY, checkpointShare: 0.1 };

function checkJobs({ jobs, attempts }: View): void {
  for (let job = 0; job < jobs.count; job++) {
    assert(jobs.state[job] >= JobState.held, `job ${job} was lost`);
    if (jobs.traits[job] & Trait.idempotent) continue;
    let completions = 0;
    for (let at = jobs.lastAttempt[job]; at !== NONE; at = attempts.previous[at]) {
      completions += Number(attempts.outcome[at] === OUTCOME_CODES.completed);
      const isAlone = !(attempts.end[attempts.previous[at]] > attempts.start[at]);
      assert(isAlone, `job ${job} had two copies alive`);
    }
    assert.equal(completions, Number(jobs.state[job] === JobState.completed), `job ${job}`);
  }
}

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1e5, 1e6];
const rows: string[][] = [];
for (const size of sizes) {
  const history = syntheticWorkload("mixed", size, 1);
  const began = process.cpuUsage();
  const given = { history, nodes: equalNodes(20, 32), scenario };
  const { view } = (await simulationOf({ remedy: "adaptive" }, given)).run().engine;
  const { user, system } = process.cpuUsage(began);
  assert.equal(view.jobs.count, size);
  checkJobs(view);
  const counts = [size, view.attempts.count, view.stateCounts[JobState.completed]];
  const peak = formatSize(process.resourceUsage().maxRSS * 1024);
  rows.push([...[...counts, (1e6 * size) / (user + system)].map(formatCount), peak]);
}
console.log(table(["Jobs", "Attempts", "Completed", "Jobs a CPU second", "Peak memory"], rows, 0));
