// A sweep through Forestall against the same script as a plain array, on a real cluster.
// It needs root. `npm run bench -- slurm [time|calls|remedies] [JOBS] [SECONDS_A_JOB] [ROUNDS]`
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { filesIn } from "../test/clusters/batches.ts";
import { startCluster } from "../test/clusters/slurm.ts";
import { measure, secondsTaken } from "./clusters/compare.ts";

const PROGRAMS = ["sbatch", "squeue", "sacct", "scontrol", "scancel", "sinfo", "sacctmgr"];
const RUN = ["forestall", "run", "job.sbatch"];

const cluster = await startCluster();

const folderFor = (count: number, seconds: number): string =>
  cluster.workFolder({
    "job.sbatch": `#!/bin/bash\n#SBATCH --array=1-${count} --mem=50M\nsleep ${seconds}\ndate +%s.%N >>ends\n`,
  });

await measure({
  // Not by `sbatch --wait`, which looks ever more seldom.
  async plainSeconds(count, seconds) {
    const cwd = folderFor(count, seconds);
    const ends = (): number[] => filesIn(cwd).lines("ends").map(Number);
    const began = Date.now() / 1000;
    await cluster.output(["sbatch", "job.sbatch"], { cwd });
    while (ends().length < count) await sleep(500);
    return Math.max(...ends()) - began;
  },

  forestallSeconds: (count, seconds) =>
    secondsTaken(() => cluster.output(RUN, { cwd: folderFor(count, seconds) })),

  async callsInFirstMinute(count) {
    const cwd = folderFor(count, 5);
    mkdirSync(join(cwd, "bin"));
    for (const program of PROGRAMS) {
      const text = `#!/bin/sh\necho ${program} >>${cwd}/calls\nexec /usr/bin/${program} "$@"\n`;
      writeFileSync(join(cwd, "bin", program), text, { mode: 0o755 });
    }
    const env = { PATH: `${cwd}/bin:${cluster.env.PATH}` };
    const { child, ended } = cluster.start(RUN, { cwd, env });
    await sleep(60_000);
    const calls = filesIn(cwd).lines("calls");
    child.kill("SIGINT");
    await ended;
    return calls;
  },

  run: (jobs, ...flags) =>
    cluster.start(["forestall", "run", "jobs.json", "--on=slurm", "--json", ...flags], {
      cwd: cluster.workFolder({ "jobs.json": jobs }),
    }).ended,
}).finally(() => cluster.stop());
