// Times one forecast, from a forecaster that has learned a whole trace: the job's submission, its
// chance of failing, its cause, and its ranges. Argument: the trace (ctc).
import { loadHistory } from "../dist/commands/index.js";
import { learnFrom } from "../dist/commands/learn-history.js";
import { fillRequest } from "../dist/core/history-request.js";
import { jobRequest } from "../dist/core/jobs.js";
import { Engine } from "../dist/engine/engine.js";
import { HIGH, LOW, MEDIAN } from "../dist/forecast/advice.js";
import { createForecaster } from "../dist/forecast/forecasters.js";
import { table } from "../dist/view/terminal.js";
import { TRACES } from "./forecast/traces.ts";
import { sharedPath } from "./measure.ts";

const JOBS = 20_000;
const [name = "ctc"] = process.argv.slice(2);
const { history } = await loadHistory([sharedPath(`traces/${TRACES[name].path}`)], {});
const forecaster = createForecaster();
let now = learnFrom(history, forecaster);
const engine = new Engine({ nodes: [], abilities: new Set(), forecaster });
const request = jobRequest();
let job = -1;

function submit(): void {
  fillRequest(history, history.length - 1 - (++job % history.length), request);
  engine.apply({ kind: "ticked", now: ++now });
  engine.apply({ kind: "submitted", request });
  forecaster.failureChance(job);
}

function askAll(): void {
  submit();
  forecaster.cause(job);
  for (const point of [LOW, MEDIAN, HIGH]) {
    forecaster.runSeconds(job, point);
    forecaster.memoryBytes(job, point);
  }
}

function microsecondsFor(forecast: () => void): string[] {
  const [began, beganCpu] = [performance.now(), process.cpuUsage()];
  for (let count = 0; count < JOBS; count++) forecast();
  const { user, system } = process.cpuUsage(beganCpu);
  return [1000 * (performance.now() - began), user + system].map((all) => (all / JOBS).toFixed(1));
}

askAll();
// The thread that fits does not keep a process alive, and this timer does.
let [tickedAt, heldMs] = [performance.now(), 0];
const ticking = setInterval(() => {
  heldMs = Math.max(heldMs, performance.now() - tickedAt);
  tickedAt = performance.now();
}, 1);
engine.apply({ kind: "refitted", model: await forecaster.takeRefit?.()?.inBackground() });
clearInterval(ticking);
console.log(`Refitting three models held the main thread for ${heldMs.toFixed(0)} ms at most.`);
microsecondsFor(askAll);
const lines = [
  ["Submission and chance of failing", ...microsecondsFor(submit)],
  ["With the cause and both ranges", ...microsecondsFor(askAll)],
];
console.log(table([`After ${history.length} attempts`, "µs", "CPU µs"], lines));
