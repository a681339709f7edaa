import { describe, expect, test } from "vitest";
import { sortedNumbers, sweep, upTo, waitFor } from "../clusters/batches.ts";
import { onCluster, script } from "./scene.ts";

describe.concurrent("a detached controller", () => {
  const scene = onCluster();
  const small = "--controller-sbatch=--mem=500M";

  test("renews itself before its time is up, under one id that afterok waits for", async () => {
    const body = `echo $SLURM_ARRAY_TASK_ID >>runs; ${waitFor("go")}; echo $SLURM_ARRAY_TASK_ID >>ends`;
    const here = scene({ "job.sbatch": script("-a 1-3%1 -J renewed", body) });
    const detach = () =>
      here.call("run", "job.sbatch", "--detach", small, "--controller-sbatch=--time=1");
    const { stdout } = await detach();
    expect(stdout).toMatch(/^\d+\n$/);
    const id = stdout.trim();
    expect((await detach()).stdout).toBe(stdout);
    await here.shell(`sbatch --dependency=afterok:${id} --wrap 'cp ends seen'`);
    here.write("job.sbatch", script("-a 1-3 -J renewed", "echo edited >>runs"));

    await here.untilShell("grep -q Resuming .forestall/controller-*/controller.log");
    expect(await here.shell(`scontrol show job ${id}`)).toMatch(/Restarts=[1-9]/);
    here.write("go");
    await here.untilLines("seen", 3);
    expect(sortedNumbers(here.lines("runs"))).toEqual(upTo(3));
    expect((await here.status()).attempts).toEqual({ completed: 3 });
  });

  test("passes on the user's variables and none of its own job's, and fails if a job does", async () => {
    const here = scene(
      { "jobs.json": sweep("heir", 1, "env >env; false") },
      { env: { MINE: "a b" } },
    );
    const flags = [
      "--controller-sbatch=--mem-per-cpu=500M",
      "--controller-sbatch=--ntasks-per-node=1",
    ];
    const { jobId } = JSON.parse((await here.start("--detach", ...flags).ended).stdout);
    await here.untilShell(`[ "$(squeue -h -t all -j ${jobId} -o %T)" = FAILED ]`);
    expect(here.lines("env")).toEqual(
      expect.arrayContaining(["MINE=a b", "SLURM_MEM_PER_CPU=100"]),
    );
    expect(here.read("env")).not.toMatch(
      /SLURM_NTASKS_PER_NODE|forestall-controller|FORESTALL_CALLER/,
    );
  });

  test("is locked, watched and steered from another host, and its loss cancels nothing", async () => {
    const here = scene({ "jobs.json": sweep("orphan", 2, `echo $i >>runs; ${waitFor("never")}`) });
    const { jobId } = JSON.parse((await here.start("--detach", small).ended).stdout);
    await here.untilLines("runs", 2);
    expect((await here.status()).controller?.host).toMatch(/^n\d$/);
    expect(await here.start().ended).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("already running"),
    });
    expect((await here.call("cancel", "orphan[i=1]")).status).toBe(0);
    await here.untilShell(`[ "$(squeue -h -r -n orphan | wc -l)" = 1 ]`);

    await here.shell(`scancel ${jobId}`);
    await here.untilShell(`[ "$(squeue -h -t all -j ${jobId} -o %T)" = CANCELLED ]`);
    expect(await here.shell("squeue -h -n orphan -o %T")).toBe("RUNNING");
    expect((await here.call("cancel")).status).toBe(0);
    expect(await here.shell("squeue -h -n orphan")).toBe("");
    expect((await here.status()).jobs.map(({ state }) => state)).toEqual([
      "cancelled",
      "cancelled",
    ]);
  });
});
