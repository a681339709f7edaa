import { statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hold, sortedNumbers, statusIn, sweep, upTo, waitFor } from "../clusters/batches.ts";
import { onCluster, script } from "./scene.ts";

describe.concurrent("faults of the cluster", () => {
  describe("of its nodes", () => {
    const scene = onCluster("SlurmdTimeout=20");

    test("the jobs of a crashed node are rerun, and those of a silent one held until they end", async () => {
      const run = `echo $i $SLURMD_NODENAME >>starts; ${waitFor("go-$SLURMD_NODENAME")}; echo $i >>ends`;
      const here = scene({ "jobs.json": sweep("stranded", 4, run, { cpus: 2 }) });
      const { ended } = here.start();
      await here.untilLines("starts", 4);
      const jobOn = Object.fromEntries(
        here.lines("starts").map((line) => line.split(" ").reverse()),
      );
      here.cluster.signal("n3", "SIGSTOP");
      await here.cluster.crash("n4");
      for (const node of ["n1", "n2"]) here.write(`go-${node}`);

      // The rerun of the one shows that the other would have been rerun by now.
      await here.untilLines("ends", 3);
      await here.untilShell("forestall status --json | grep -q '\"held\"'");
      const held = (await here.status()).jobs.filter(({ state }) => state === "held");
      expect(held).toMatchObject([
        { job: `stranded[i=${jobOn.n3}]`, reason: expect.stringContaining("confirm") },
      ]);

      here.write("go-n3");
      expect(statusIn(await ended).attempts).toEqual({ completed: 4, "node-failure": 1 });
      expect(sortedNumbers(here.lines("ends"))).toEqual(upTo(4));
      expect(here.lines("starts").slice(4)).toEqual([expect.stringMatching(`^${jobOn.n4} n[12]$`)]);
    });
  });

  describe.sequential("of its controller and its accounting", () => {
    const scene = onCluster("MessageTimeout=5");

    test("each command runs once, though Forestall and the controller are killed", async () => {
      const run = `echo $i >>runs; [ $i -le 8 ] || ${waitFor("go")}; echo $i >>ends`;
      const here = scene({ "jobs.json": sweep("once", 24, run) });
      const first = here.start();
      await here.untilLines("runs", 16);
      // Slurm itself kills a job that started after it last saved its state.
      const since = Date.now();
      await here.shell("scancel $(sbatch --parsable --hold --wrap true)");
      const saved = () =>
        statSync(join(here.cluster.folder, "state/job_state"), { throwIfNoEntry: false });
      await here.until("Slurm has saved its state", () => (saved()?.mtimeMs ?? 0) > since);
      first.child.kill("SIGKILL");

      const second = here.start();
      await here.until("it has resumed", () => second.soFar.stderr.includes("Resuming"));
      await here.cluster.crash("slurmctld");
      here.write("go");
      await here.untilLines("ends", 16);
      await here.until("it misses Slurm", () => second.soFar.stderr.includes("waiting for Slurm"));
      second.child.kill("SIGKILL");

      const third = here.start();
      await here.cluster.revive();
      expect(statusIn(await third.ended).attempts).toEqual({ completed: 24 });
      expect(sortedNumbers(here.lines("runs"))).toEqual(upTo(24));
    });

    test("a submission that times out is not made twice", async () => {
      const here = scene({ "jobs.json": sweep("late", 6, "echo $i >>runs") });
      here.before("sbatch", `[ $1 = --test-only ] || { echo call >>calls; ${waitFor("frozen")}; }`);
      const { ended, soFar } = here.start();
      await here.untilLines("calls", 1);
      here.cluster.signal("slurmctld", "SIGSTOP");
      here.write("frozen");
      await here.until("sbatch has timed out", () => soFar.stderr.includes("no answer"));
      here.cluster.signal("slurmctld", "SIGCONT");

      expect(statusIn(await ended).attempts).toEqual({ completed: 6 });
      expect(sortedNumbers(here.lines("runs"))).toEqual(upTo(6));
      expect((await here.shell("squeue -h -r -t all -n late")).split("\n")).toHaveLength(6);
    });

    test("a submission that never reached Slurm is made again", async () => {
      const here = scene({ "jobs.json": sweep("unheard", 3, "echo $i >>runs") });
      here.before(
        "sbatch",
        "[ $1 = --test-only ] || [ -e killed ] || { touch killed; kill -9 $PPID; exit; }",
      );
      expect((await here.start().ended).status).toBe(null);
      expect((await here.run()).attempts).toEqual({ completed: 3 });
      expect(sortedNumbers(here.lines("runs"))).toEqual(upTo(3));
    });

    test("jobs that a crashed controller has forgotten are submitted again", async () => {
      const here = scene({
        "job.sbatch": script("-a 1-3 -J forgotten -w n1", "echo $SLURM_ARRAY_TASK_ID >>runs"),
      });
      const asRoot = (text: string) =>
        here.cluster.output(["bash", "-c", text], { user: "root", cwd: here.cluster.folder });
      await asRoot("scontrol update node=n1 state=drain reason=test; touch mark");
      await here.untilShell(`[ ../../state/node_state -nt ../../mark ]`);
      await asRoot("cp state/job_state earlier");
      const { ended } = here.start();
      await here.untilShell("forestall why 1 | grep -q '[0-9]_1'");
      await here.cluster.crash("slurmctld");
      await asRoot("cp --remove-destination earlier state/job_state");
      await here.cluster.revive();
      await asRoot("scontrol update node=n1 state=resume");

      const status = statusIn(await ended);
      expect(status.said).toContain("lost jobs");
      expect(status.attempts).toEqual({ completed: 3 });
      expect(sortedNumbers(here.lines("runs"))).toEqual(upTo(3));
    });

    test("causes are still told apart while accounting is down", async () => {
      const body = `case $SLURM_ARRAY_TASK_ID in 1) sleep 2;; 2) sleep 2; exit 3;; 3) srun bash -c '${hold(55)}'; true;; esac`;
      const here = scene({ "job.sbatch": script("-a 1-3 --mem=40M -J unrecorded", body) });
      await here.cluster.crash("slurmdbd");
      const status = await here.run();
      expect(status.attempts).toEqual({ completed: 2, failed: 1, "out-of-memory": 1 });
      expect(status.said).toContain("accounting does not answer");
    });
  });
});
