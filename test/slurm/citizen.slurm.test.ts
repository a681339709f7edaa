import { describe, expect, test } from "vitest";
import { sortedNumbers, statusIn, sweep, upTo, waitFor } from "../clusters/batches.ts";
import { onCluster, script } from "./scene.ts";

describe.concurrent("a good citizen", () => {
  describe.sequential("under a limit of 12 queued jobs", () => {
    const scene = onCluster();
    const countQueue = "squeue -h -r --me | wc -l >>queued; echo $i >>done";

    test("leaves room for the user's other work", async () => {
      const here = scene(
        { "jobs.json": sweep("polite", 30, `${waitFor("go")}; ${countQueue}`) },
        { user: "slurmlimited" },
      );
      const { ended } = here.start();
      await here.untilShell(`[ "$(squeue -h -r --me | wc -l)" = 10 ]`);
      await here.shell("scancel $(sbatch --parsable -a 1-2 --wrap true)");
      here.write("go");
      const status = statusIn(await ended);
      expect(status.attempts).toEqual({ completed: 30 });
      expect(status.said).not.toContain("no more jobs");
      expect(Math.max(...here.lines("queued").map(Number))).toBeLessThanOrEqual(10);
    });

    test("waits when refused for a limit that the site does not show", async () => {
      const here = scene(
        { "jobs.json": sweep("blind", 30, "sleep 1; echo $i >>done") },
        { user: "slurmlimited" },
      );
      here.before("sacctmgr", "exit 1");
      const status = await here.run();
      expect(status.said).toContain("AssocMaxSubmitJobLimit");
      expect(status.attempts).toEqual({ completed: 30 });
      expect(sortedNumbers(here.lines("done"))).toEqual(upTo(30));
    });

    test("reports a job that such a limit will never let start", async () => {
      const here = scene(
        { "job.sbatch": script("-t 45 -J endless", "true") },
        { user: "slurmlimited" },
      );
      here.before("sacctmgr", "exit 1");
      const { jobs, problems } = await here.run();
      expect(jobs[0]).toMatchObject({ state: "failed", attempts: 1 });
      expect(JSON.stringify(problems)).toContain("AssocMaxWallDurationPerJobLimit");
      expect(await here.shell("squeue -h --me")).toBe("");
    });
  });

  describe.sequential("without limits", () => {
    const scene = onCluster();

    test("submits a sweep as a few arrays, and asks about all its jobs at once", async () => {
      const here = scene({ "jobs.json": sweep("many", 100, "true") });
      for (const program of ["sbatch", "squeue"])
        here.before(program, `echo "$*" >>${program}.calls`);
      expect((await here.run()).attempts).toEqual({ completed: 100 });
      expect(here.lines("sbatch.calls").length).toBeLessThan(12);
      expect(new Set(here.lines("squeue.calls")).size).toBe(1);
      expect(await here.shell("find .forestall/*/claims ! -type d")).toBe("");
    });

    test("leaves cancelled what someone cancels, running or waiting", async () => {
      const body = `echo $SLURM_ARRAY_JOB_ID >>id; echo $SLURM_ARRAY_TASK_ID >>runs; ${waitFor("go")}`;
      const here = scene({ "job.sbatch": script("-a 1-6%2 -J doomed", body) });
      const { ended } = here.start();
      await here.untilLines("runs", 2);
      const [id] = here.lines("id");
      await here.shell(`scancel ${id}_5 ${id}_1; ${waitFor("id")}; touch go`);
      const states = ["cancelled", "completed", "completed", "completed", "cancelled", "completed"];
      expect(statusIn(await ended).jobs.map(({ state }) => state)).toEqual(states);
      expect((await here.run()).jobs.map(({ state }) => state)).toEqual(states);
      expect(sortedNumbers(here.lines("runs"))).toEqual([1, 2, 3, 4, 6]);
    });

    test("takes its jobs out of the queue on Ctrl-C, and resumes", async () => {
      const here = scene({
        "jobs.json": sweep("halted", 8, `echo $i >>runs; ${waitFor("go")}`, { cpus: 2 }),
      });
      const { child, ended } = here.start();
      await here.untilLines("runs", 4);
      child.kill("SIGINT");
      expect(statusIn(await ended).attempts).toEqual({ stopped: 8 });
      expect(await here.shell("squeue -h -n halted")).toBe("");
      here.write("go");
      expect((await here.run()).isComplete).toBe(true);
    });
  });
});
