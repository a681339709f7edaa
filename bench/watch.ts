// The watcher on a made-up cluster, without the calls to Slurm: its first look at a week of
// accounting, and then a look every so often.
// `npm run bench -- watch [JOBS_A_WEEK] [JOBS_IN_THE_QUEUE] [LOOKS] [SECONDS_BETWEEN_LOOKS]`
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import type { Levers } from "../src/backend/slurm/watch/levers.ts";
import { loadRemedy } from "../src/commands/policies.ts";
import { refitNow } from "../src/commands/walk/walk.ts";
import { Deeds } from "../src/commands/watch/deeds.ts";
import { asOnlooker } from "../src/commands/watch/onlooker.ts";
import { termsOf } from "../src/commands/watch/options.ts";
import { Watcher } from "../src/commands/watch/watcher.ts";
import { DAY, MIB } from "../src/core/units.ts";
import { createForecaster } from "../src/forecast/forecasters.ts";
import { BusySite } from "./clusters/busy-site.ts";
import { median, outPath } from "./measure.ts";

const NOW = 1_800_000_000;
const [jobsAWeek = 100_000, queuedJobs = 10_000, lookCount = 20, gapSeconds = 30] = process.argv
  .slice(2)
  .map(Number);

setFlagsFromString("--expose-gc");
const collectGarbage: () => void = runInNewContext("gc");

const from = NOW - 7 * DAY;
const site = new BusySite(from, jobsAWeek, queuedJobs);
const state = outPath("watch-state");
const remedy = asOnlooker(await loadRemedy("adaptive+stop"));
const newEngine = () => ({ nodes: site.nodes, forecaster: createForecaster(undefined), remedy });
const watcher = new Watcher({
  engine: newEngine(),
  // Every job is exempt, so no lever is ever pulled.
  terms: termsOf({ state, exempt: ["user=*", "node=*"] }),
  levers: {} as Levers,
  ...{ deeds: new Deeds(state), risk: 0.8, from },
});

async function cpuSecondsOfLook(now: number): Promise<number> {
  if (watcher.isOvergrown) watcher.startOver(newEngine());
  const look = site.look(watcher.from, now);
  const before = process.cpuUsage();
  await watcher.round(look, () => {});
  watcher.summary();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

function show(what: string, cpuSeconds: number): void {
  collectGarbage();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  const { waiting, running } = watcher.summary();
  const keptMegabytes = Math.round((heapUsed + arrayBuffers) / MIB);
  const peakMegabytes = Math.round(process.resourceUsage().maxRSS / 1024);
  const figures = { cpuSeconds, queued: waiting + running, keptMegabytes, peakMegabytes };
  console.log(what, JSON.stringify(figures));
}

show("first look", await cpuSecondsOfLook(NOW));
const times: number[] = [];
for (let look = 1; look <= lookCount; look++) {
  times.push(await cpuSecondsOfLook(NOW + look * gapSeconds));
  refitNow(watcher.mirror.engine);
  if (look % Math.ceil(lookCount / 5) === 0) show(`look ${look}`, median(times.splice(0)));
}
