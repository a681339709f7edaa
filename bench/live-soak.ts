// A long live run while the controller is killed, the disk fills and the clock jumps. Each job must
// run exactly once. It needs root, to mount a small disk, and Debian's faketime.
// npm run bench -- live-soak [minutes]
import { type ChildProcess, execFileSync, spawn, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Random } from "../src/core/random.ts";
import { MAIN, outPath } from "./measure.ts";

const minutes = Number(process.argv[2] ?? 20);
const SLOTS = 4;
const JOB_SECONDS = 0.5;
/** The last part is left to one controller, so that a leak has time to show. */
const TROUBLED_SHARE = 0.7;

const folder = outPath("live-soak");
const disk = join(folder, "disk");
const clockFile = join(folder, "clock");
const random = new Random(9);
const troubles = { kills: 0, fullDisks: 0, stopsForFullDisk: 0, clockJumps: 0 };
const jobCount = Math.round((minutes * 60 * SLOTS) / JOB_SECONDS);

function setClock(offsetSeconds: number): void {
  writeFileSync(`${clockFile}.new`, `${offsetSeconds < 0 ? "" : "+"}${offsetSeconds}\n`);
  renameSync(`${clockFile}.new`, clockFile);
}

function startController(): ChildProcess {
  const library = execFileSync("faketime", ["-m", "-f", "+0", "printenv", "LD_PRELOAD"]);
  const env = {
    ...process.env,
    LD_PRELOAD: String(library).trim(),
    FAKETIME_TIMESTAMP_FILE: clockFile,
    FAKETIME_CACHE_DURATION: "1",
    FAKETIME_DONT_FAKE_MONOTONIC: "1",
    NO_FAKE_STAT: "1",
  };
  const args = [MAIN, "run", "jobs.yaml", "--cpus", String(SLOTS), "--state", join(disk, "state")];
  const child = spawn(process.execPath, args, {
    cwd: folder,
    env,
    stdio: ["ignore", "ignore", "pipe"],
  });
  let said = "";
  child.stderr?.on("data", (bytes) => (said = (said + bytes).slice(-2000)));
  child.on("close", (status) => {
    if (/is full/.test(said)) troubles.stopsForFullDisk++;
    else if (status) console.error(`A controller ended with status ${status}:\n${said}`);
  });
  return child;
}

const isAlive = (child: ChildProcess): boolean => child.exitCode === null && !child.signalCode;

function residentMegabytes({ pid }: ChildProcess): number {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  return Math.round(Number(/VmRSS:\s*(\d+)/.exec(status)?.[1]) / 1024);
}

async function makeTrouble(controller: ChildProcess): Promise<void> {
  const kind = random.below(4);
  if (kind === 0) {
    spawnSync("dd", ["if=/dev/zero", `of=${join(disk, "filler")}`, "bs=4k"]);
    await sleep(random.between(200, 3000));
    rmSync(join(disk, "filler"));
    troubles.fullDisks++;
  } else if (kind === 1) {
    setClock(Math.round(random.between(-2, 2) * 86_400));
    troubles.clockJumps++;
  } else {
    controller.kill("SIGKILL");
    troubles.kills++;
  }
}

async function soak(): Promise<void> {
  let controller = startController();
  const calmAt = performance.now() + minutes * 60_000 * TROUBLED_SHARE;
  while (performance.now() < calmAt) {
    await sleep(random.exponential(6000));
    await makeTrouble(controller);
    await sleep(1000);
    if (!isAlive(controller)) controller = startController();
  }
  await sleep(5000);
  if (!isAlive(controller)) controller = startController();
  const megabytes: number[] = [];
  for (await sleep(10_000); isAlive(controller); await sleep(30_000)) {
    megabytes.push(residentMegabytes(controller));
  }

  const ran = readFileSync(join(folder, "ran"), "utf8").trim().split("\n");
  const args = [MAIN, "status", "--json", "--state", join(disk, "state")];
  const { counts, attempts } = JSON.parse(
    String(execFileSync(process.execPath, args, { maxBuffer: 2 ** 30 })),
  );
  const lost = jobCount - new Set(ran).size;
  const doubled = ran.length - new Set(ran).size;
  console.log({ jobCount, completed: counts.completed, lost, doubled, attempts, ...troubles });
  console.log(`The last controller's memory in MB, each 30 s: ${megabytes.join(" ")}`);
  if (lost > 0 || doubled > 0 || counts.completed < jobCount) process.exitCode = 1;
}

rmSync(folder, { recursive: true, force: true });
mkdirSync(disk, { recursive: true });
// Half of the jobs get a bash of their own, and the plain half are forked from a warm one.
const [work, half] = [`echo $n >> ran; sleep ${JOB_SECONDS}`, Math.floor(jobCount / 2)];
writeFileSync(
  join(folder, "jobs.yaml"),
  `jobs:
  - { name: cold, run: "${work}", time: 5m, each: { n: 1..${half} } }
  - { name: plain, run: "sh -c '${work}'", time: 5m, each: { n: ${half + 1}..${jobCount} } }\n`,
);
setClock(0);
execFileSync("mount", ["-t", "tmpfs", "-o", "size=64m", "tmpfs", disk]);
try {
  await soak();
} finally {
  execFileSync("umount", ["--lazy", disk]);
}
