import { describe, expect, test } from "vitest";
import { hold, sortedNumbers, statusIn, sweep, upTo, waitFor } from "../clusters/batches.ts";
import { onCluster, script } from "./scene.ts";

describe.concurrent("remedies on Slurm", () => {
  describe.sequential("for memory", () => {
    const scene = onCluster();

    test("a sweep that asks for too little fails under a quarter as often as by doubling", async () => {
      const failures = async (remedy: string) => {
        const here = scene({
          "job.sbatch": script(`-a 1-32 --mem=32M -J ${remedy}`, `set -o pipefail; ${hold(70)}`),
        });
        const { attempts } = await here.run("--remedy", remedy);
        expect(attempts).toEqual({ completed: 32, "out-of-memory": expect.any(Number) });
        return attempts["out-of-memory"] ?? 0;
      };
      expect(await failures("adaptive")).toBeLessThan((await failures("double")) / 4);
    });

    test("what is learned reaches the jobs in Slurm's queue, which keep their ids", async () => {
      const body = `echo $SLURM_JOB_ID >>ran-$SLURM_ARRAY_TASK_ID; set -o pipefail; ${waitFor("go")}; ${hold(40)}`;
      const here = scene({ "job.sbatch": script("-a 1-8 -c 2 --mem=32M -J amended", body) });
      const { ended } = here.start();
      await here.untilShell(`[ "$(squeue -h -r -n amended -t PD | wc -l)" = 4 ]`);
      const id = await here.shell("squeue -h -n amended -t PD -o %F");
      await here.shell(`scontrol hold ${id}_[5-8]`);
      here.write("go");
      await here.untilShell(`[ "$(squeue -h -r -j ${id} -t PD -o %m | grep -vc ^32M)" = 4 ]`);
      expect((await here.call("why", "amended[task=8]")).stdout).toContain("held in Slurm");
      await here.shell(`scontrol release ${id}_[5-8]`);

      const { jobs } = statusIn(await ended);
      expect(jobs.map(({ state }) => state)).toEqual(Array(8).fill("completed"));
      expect(jobs.slice(4).map(({ attempts }) => attempts)).toEqual([1, 1, 1, 1]);
      expect(here.lines("ran-8")).toEqual([id]);
    });

    test("growth stops at the partition's limit", async () => {
      const here = scene({
        "job.sbatch": script(
          "-p small --mem=100M -J greedy",
          "echo $SLURM_MEM_PER_NODE >>sizes; tail /dev/zero",
        ),
      });
      const { jobs } = await here.run();
      expect(jobs[0]).toMatchObject({ state: "failed", reason: expect.stringContaining("250M") });
      expect(here.lines("sizes").at(-1)).toBe("250");
    });

    test("it learns from jobs that the user submitted without it", async () => {
      const here = scene({
        "job.sbatch": script("-a 1-6 --mem=20M -J known", `set -o pipefail; ${hold(50)}`),
      });
      await here.shell("sbatch -W job.sbatch; sbatch -W --mem=100M job.sbatch");
      await here.untilShell(`[ "$(sacct -n --name known -o state | grep -c COMPLETED)" = 12 ]`);
      expect((await here.run()).attempts).toEqual({ completed: 6 });
    });
  });

  describe.sequential("for nodes", () => {
    const scene = onCluster();

    test("a node that fails every job is avoided, and its victims complete", async () => {
      const run = `if [ $SLURMD_NODENAME = n1 ]; then echo "no scratch disk" >&2; exit 1; fi; sleep 1; echo $i >>done`;
      const here = scene({ "jobs.json": sweep("victim", 48, run) });
      const { attempts } = await here.run();
      expect(sortedNumbers(here.lines("done"))).toEqual(upTo(48));
      expect(attempts.completed).toBe(48);
      expect(attempts.failed).toBeLessThan(24);
    });

    test("a copy runs on another node, and the loser is stopped", async () => {
      const run = `echo $SLURMD_NODENAME >>nodes; [ $FORESTALL_ATTEMPT != 1 ] || ${waitFor("never")}`;
      const here = scene({ "jobs.json": sweep("twin", 1, run, { idempotent: true }) });
      const { attempts } = await here.run("--remedy=replicate", "--set=risk=0");
      expect(attempts).toEqual({ completed: 1, stopped: 1 });
      expect(new Set(here.lines("nodes")).size).toBe(2);
      expect(await here.shell("squeue -h -n twin")).toBe("");
    });

    test("a job migrates to another node", async () => {
      const run = `echo $SLURMD_NODENAME >>nodes; [ $FORESTALL_ATTEMPT != 1 ] || ${waitFor("never")}`;
      const here = scene({ "jobs.json": sweep("migrant", 1, run, { priority: "high" }) });
      const { attempts } = await here.run("--remedy=tiered", "--set=risk=0");
      expect(attempts).toEqual({ completed: 1, stopped: 1 });
      const nodes = (await here.shell("squeue -h -t all -n migrant -o %N")).split("\n");
      expect(new Set(nodes).size).toBe(2);
    });

    test("standby is refused up front, with the reason", async () => {
      const ending = await scene({ "jobs.json": sweep("spare", 1, "true") }).start(
        "--remedy=standby",
      ).ended;
      expect(ending).toMatchObject({
        status: 2,
        stderr: expect.stringContaining("choose each job's node"),
      });
    });

    test("a preempted job runs again, by Forestall's doing alone", async () => {
      const run = `echo $i >>runs; ${waitFor("go")}`;
      const here = scene({
        "jobs.json": sweep("meek", 1, run, {
          cpus: 2,
          queue: "requeue",
          slurm: { nodelist: "n2" },
        }),
      });
      const { ended } = here.start();
      await here.untilLines("runs", 1);
      await here.shell("sbatch -W -p main -w n2 -c 2 --wrap 'touch go'");
      expect(statusIn(await ended).attempts).toEqual({ preempted: 1, completed: 1 });
      expect(here.lines("runs")).toHaveLength(2);
      expect(await here.shell("squeue -h -n meek")).toBe("");
    });
  });
});
