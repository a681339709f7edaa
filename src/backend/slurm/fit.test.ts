import { expect, test } from "vitest";
import type { Command } from "../../core/job-spec.ts";
import { type JobRequest, jobRequest } from "../../core/jobs.ts";
import { GIB, HOUR } from "../../core/units.ts";
import { jobEnvironment } from "./environment.ts";
import { fitToSite } from "./fit.ts";
import { sbatchOptions } from "./sbatch-call.ts";
import { siteWith } from "./site.fixture.ts";

function fit(
  request: Partial<JobRequest>,
  site = siteWith(),
  command: Partial<Command> = {},
  sbatch: string[] = [],
) {
  const job = {
    key: "job",
    place: "jobs.yaml:2",
    request: jobRequest(request),
    command: { run: "true", folder: "/", env: {}, ...command },
    gates: [],
    after: [],
  };
  const [fitted] = fitToSite([job], site, { sbatch }, { SBATCH_ACCOUNT: "lab" });
  return {
    ...fitted.request,
    options: sbatchOptions({ ...fitted.request, command: fitted.command }),
  };
}

test("a job without sizes gets the site's defaults, so that they can be raised", () => {
  expect(fit({ cpus: 2 }, siteWith({ DefaultTime: "01:00:00" }))).toMatchObject({
    memoryBytes: 2 * GIB,
    limitSeconds: HOUR,
    options: { "mem-per-cpu": "1024M", time: "60", account: "lab" },
  });
});

test("sizes for the whole job become sbatch's per node, and other options pass through", () => {
  const request = { cpus: 8, gpus: 4, nodeCount: 2, memoryBytes: 8 * GIB, limitSeconds: 90 };
  const command = {
    slurm: { constraint: "avx2", qos: "a" },
    warning: { signal: "SIGUSR1", beforeSeconds: 30 },
  };
  expect(fit(request, siteWith(), command, ["--qos=b"]).options).toEqual({
    ...{ nodes: "2", ntasks: "2", "cpus-per-task": "4", gres: "gpu:2", mem: "4096M", time: "2" },
    ...{ signal: "B:USR1@30", constraint: "avx2", qos: "b", account: "lab", "no-requeue": true },
  });
});

test("growth stops at the lowest ceiling, and a QOS overrules the account", () => {
  const site = siteWith(
    { MaxTime: "05:00:00", MaxMemPerNode: "20480" },
    {
      associations: [{ account: "lab", partition: "", defaultQos: "normal", limitSeconds: HOUR }],
      qosList: [{ name: "normal", flags: [], limitSeconds: 3 * HOUR }],
    },
  );
  expect(fit({ memoryBytes: 4 * GIB, limitSeconds: 2 * HOUR }, site)).toMatchObject({
    maxMemoryBytes: 20 * GIB,
    maxLimitSeconds: 3 * HOUR,
  });
  expect(fit({ memoryBytes: GIB, maxMemoryBytes: 2 * GIB }, site).maxMemoryBytes).toBe(2 * GIB);
  expect(() => fit({ limitSeconds: 4 * HOUR }, site)).toThrow(
    /^jobs\.yaml:2: .*QOS normal allows 3h/,
  );
});

test("a job that no node could hold is refused", () => {
  expect(() => fit({ cpus: 9 })).toThrow(/9 CPUs.*allows 8/);
  expect(() => fit({ gpus: 3 })).toThrow(/3 GPUs.*allows 2/);
  expect(() => fit({ cpus: 4, nodeCount: 4 })).toThrow(/4 nodes.*allows 3/);
});

test("an option that the jobs file has a field for is refused", () => {
  expect(() => fit({}, siteWith(), { slurm: { mem: "4G" } })).toThrow(
    /jobs\.yaml:2: .*Use "memory"/,
  );
});

test("jobs get nothing of a job that Forestall itself runs in", () => {
  const own = { PATH: "/bin", SLURM_CONF: "/etc/slurm.conf" };
  const ofJob = { SLURM_JOB_ID: "7", SLURM_MEM_PER_CPU: "100", CUDA_VISIBLE_DEVICES: "0" };
  expect(jobEnvironment({ ...own, ...ofJob })).toEqual(own);
  const detached = {
    ...own,
    ...ofJob,
    SCRATCH: "/tmp/7",
    FORESTALL_CALLER_VARIABLES: "PATH SLURM_CONF",
  };
  expect(jobEnvironment(detached)).toEqual(own);
});
