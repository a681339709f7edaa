// A synthetic `sacct -P` dump with step rows: sweeps and single jobs of many users, every ending,
// and one bad node.
import { closeSync, existsSync, openSync, renameSync, writeSync } from "node:fs";
import { Random } from "../../dist/core/random.js";
import { outPath } from "../measure.ts";

const HEADER =
  "JobID|JobName|User|Account|Partition|State|ExitCode|Submit|Start|End|Elapsed|Timelimit|" +
  "NCPUS|NNodes|ReqMem|MaxRSS|TotalCPU|AllocTRES|NodeList\n";
const FIRST_SUBMIT = Date.UTC(2024, 0, 1) / 1000;
const YEAR_SECONDS = 365 * 86_400;
const NODE_COUNT = 500;
export const BAD_NODE = "n117";

const twoDigits = (value: number): string => String(Math.floor(value)).padStart(2, "0");
const date = (seconds: number): string => new Date(seconds * 1000).toISOString().slice(0, 19);

function clock(seconds: number): string {
  const days = seconds >= 86_400 ? `${Math.floor(seconds / 86_400)}-` : "";
  return days + [(seconds / 3600) % 24, (seconds / 60) % 60, seconds % 60].map(twoDigits).join(":");
}

function drawWorkload(random: Random, index: number) {
  const user = Math.floor(800 * random.next() ** 2);
  const gpus = random.chance(0.1) ? 1 : 0;
  const typicalSeconds = Math.exp(random.between(4, 10));
  return {
    who: `task${index}|user${user}|lab${user % 90}|${gpus ? "gpu" : "cpu"}`,
    account: `lab${user % 90}`,
    gpus,
    cpus: 2 ** random.below(6),
    memoryGib: 2 ** (1 + random.below(6)),
    typicalSeconds,
    limitSeconds: Math.ceil((typicalSeconds * random.between(2, 8)) / 600) * 600,
    memoryShare: random.between(0.05, 0.85),
    busyShare: random.between(0.1, 1),
    errorChance: random.next() ** 8,
  };
}

function jobRows(
  random: Random,
  id: string,
  submit: number,
  work: ReturnType<typeof drawWorkload>,
) {
  const node = `n${random.below(NODE_COUNT)}`;
  const peakShare = work.memoryShare * random.between(0.7, 1.3);
  let seconds = work.typicalSeconds * Math.exp(0.5 * random.normal());
  let [state, stepState, exit] = ["COMPLETED", "COMPLETED", "0:0"];
  if (random.chance(node === BAD_NODE ? 0.7 : work.errorChance)) {
    [state, stepState, exit] = ["FAILED", "FAILED", "1:0"];
  } else if (peakShare > 1) {
    [state, stepState, exit] = ["OUT_OF_MEMORY", "OUT_OF_MEMORY", "0:125"];
  } else if (seconds > work.limitSeconds) {
    [state, stepState] = ["TIMEOUT", "CANCELLED"];
  } else if (random.chance(0.04)) {
    [state, stepState] = [random.chance(0.05) ? "NODE_FAIL" : "CANCELLED by 1001", "CANCELLED"];
  }
  if (state !== "COMPLETED" && state !== "TIMEOUT") seconds *= random.next();
  seconds = Math.ceil(Math.min(seconds, work.limitSeconds));

  const start = submit + Math.floor(random.exponential(900));
  const [began, ended] = [date(start), `${date(start + seconds)}|${clock(seconds)}`];
  const busy = clock(Math.ceil(seconds * work.cpus * work.busyShare));
  const gres = work.gpus ? "gres/gpu=1," : "";
  const held = `cpu=${work.cpus},${gres}mem=${work.memoryGib}G,node=1|${node}`;
  const peakKib = Math.round(Math.min(1, peakShare) * work.memoryGib * 2 ** 20);
  const step = (suffix: string, ending: string, kib: number, cpu: string): string =>
    `${id}.${suffix}|${suffix}||${work.account}||${ending}|${began}|${began}|${ended}||` +
    `${work.cpus}|1||${kib}K|${cpu}|${held}\n`;
  return (
    `${id}|${work.who}|${state}|${exit}|${date(submit)}|${began}|${ended}|` +
    `${clock(work.limitSeconds)}|${work.cpus}|1|${work.memoryGib}G||${busy}|${held}\n` +
    step("batch", `${stepState}|${exit}`, peakKib, busy) +
    step("extern", "COMPLETED|0:0", 1024, "00:00:00") +
    (random.chance(0.1)
      ? step("0", random.chance(0.02) ? "FAILED|1:0" : "COMPLETED|0:0", 2048, "00:00:00")
      : "")
  );
}

function writeSacctDump(path: string, jobCount: number): void {
  const random = new Random(1);
  const workloads = Array.from({ length: Math.ceil(jobCount / 50) }, (_, index) =>
    drawWorkload(random, index),
  );
  const file = openSync(`${path}.part`, "w");
  let text = HEADER;
  for (let written = 0; written < jobCount; ) {
    const work = workloads[random.below(workloads.length)];
    const submit = FIRST_SUBMIT + Math.floor((written / jobCount) * YEAR_SECONDS);
    const tasks = Math.min(jobCount - written, random.chance(0.1) ? 2 + random.below(60) : 1);
    for (let task = 0; task < tasks; task++) {
      const id = `${1_000_000 + written}${tasks > 1 ? `_${task}` : ""}`;
      text += jobRows(random, id, submit, work);
    }
    written += tasks;
    if (text.length > 2 ** 20 || written === jobCount) {
      writeSync(file, text);
      text = "";
    }
  }
  closeSync(file);
  renameSync(`${path}.part`, path);
}

/** The path of a dump of so many jobs, which is written once. */
export function sacctDump(jobCount: number): string {
  const path = outPath(`sacct-${jobCount}.txt`);
  if (!existsSync(path)) writeSacctDump(path, jobCount);
  return path;
}
