import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { settingsOf } from "../backend/slurm/settings.ts";
import { InputError } from "../core/errors.ts";
import { Trait } from "../core/jobs.ts";
import { GIB, HOUR, MIB } from "../core/units.ts";
import { type Invocation, readSbatch } from "./sbatch.ts";

const SEED = { seed: 6, numRuns: 500 };

const textWith = (directives: string[], body = "work") =>
  ["#!/bin/bash", ...directives.map((line) => `#SBATCH ${line}`), body, ""].join("\n");
const read = (directives: string[], invocation?: Invocation, body?: string) =>
  readSbatch("job.sbatch", textWith(directives, body), invocation);
const optionsIn = (directives: string[], invocation?: Invocation) =>
  settingsOf(read(directives, invocation)[0].command).options;

describe("a Slurm script", () => {
  test.each([
    [["--mem=4G -t 90"], { cpus: 1, memoryBytes: 4 * GIB, limitSeconds: 1.5 * HOUR, nodeCount: 1 }],
    [["-c4", "--mem-per-cpu 500"], { cpus: 4, memoryBytes: 2000 * MIB }],
    [["-N 2 --ntasks-per-node=4 --mem=1gb"], { cpus: 8, nodeCount: 2, memoryBytes: 2 * GIB }],
    [["-n 16", "--time=1-12"], { cpus: 16, nodeCount: 0, limitSeconds: 36 * HOUR }],
    [
      ["--gres=gpu:a100:2 --cpus-per-gpu=3 --mem-per-gpu=1G"],
      { gpus: 2, cpus: 6, memoryBytes: 2 * GIB },
    ],
    [
      ["--part gpu", "-A lab  # who pays", "-J 'my job'"],
      { queue: "gpu", account: "lab", name: "my job" },
    ],
    [["--time=10", "--time=0:30"], { limitSeconds: 60, name: "job.sbatch" }],
    [["--no-requeue"], { traits: Trait.neverRerun }],
    [["--requeue --signal=B:USR1@90"], { traits: Trait.checkpoint }],
  ])("with %j asks for %j", (directives, request) => {
    expect(read(directives)[0].request).toMatchObject(request);
  });

  test("is one job for each index of its array", () => {
    const jobs = read(["-a 10-20:5,1,15%2 -J fit"]);
    expect(jobs.map(({ key }) => key)).toEqual(
      [1, 10, 15, 20].map((index) => `fit[task=${index}]`),
    );
    expect(settingsOf(jobs[0].command).script?.array).toEqual({
      count: 4,
      min: 1,
      max: 20,
      step: 1,
      throttle: 2,
    });
  });

  test("is other work after its array grows only if it shares out work by the array's size", () => {
    const firstOf = (array: string, body: string) => read([`-a ${array}`], {}, body)[0].command.env;
    expect(firstOf("1-3", "work")).toEqual(firstOf("1-9", "work"));
    const sharing = "work $SLURM_ARRAY_TASK_COUNT";
    expect(firstOf("1-3", sharing)).not.toEqual(firstOf("1-9", sharing));
  });

  test("has directives only before its first command, and only at the start of a line", () => {
    const text =
      "#!/bin/sh\n\n# note\n##SBATCH -c 2\n #SBATCH -c 3\n#SBATCH -t 5\nwork\n#SBATCH -c 4\n";
    expect(readSbatch("job.sh", text)[0].request).toMatchObject({ cpus: 1, limitSeconds: 300 });
  });

  test("is overruled by variables, and both by flags", () => {
    const invocation = {
      inherited: ["--qos=b", "--account=b"],
      options: ["--account=c", "--mem-per-cpu=1G"],
    };
    expect(optionsIn(["-p a -q a -A a --mem=4G --site-option=x"], invocation)).toEqual({
      partition: "a",
      qos: "b",
      account: "c",
      "mem-per-cpu": "1G",
      "site-option": "x",
    });
  });

  test("reads the same with Windows line ends", () => {
    const text = textWith(["-a 1-2", "--mem=1G"], "work\nmore");
    expect(readSbatch("job.sbatch", text.replaceAll("\n", "\r\n"))).toEqual(
      readSbatch("job.sbatch", text),
    );
  });

  test.each([
    ["--mem=lots", /^job\.sbatch:3: "lots" is not a size/],
    ["--time=1h", /^job\.sbatch:3: "1h" is not a time limit/],
    ["--array=9-1", /^job\.sbatch:3: "9-1" is not an array/],
    ["--array=1-999999999", /more than 1,000,000 jobs/],
    ["--mem = 4G", /^job\.sbatch:3: /],
    ["–mem=4G", /^job\.sbatch:3: "–mem=4G" is not an option/],
    ['-J "open', /^job\.sbatch:3: a " is never closed/],
    ["--mem=1G --mem-per-cpu=1G", /clash/],
    ["hetjob", /heterogeneous/],
    ["-M other", /login node of that cluster/],
  ])("is refused for %s", (line, message) => {
    expect(() => read(["-c 1", line])).toThrow(message);
  });

  test("takes any quoted value unchanged", () => {
    const value = fc.string({ unit: "grapheme" }).filter((text) => !/[\0\r\n]/.test(text));
    const property = fc.property(value, (text) => {
      expect(optionsIn([`--comment="${text.replace(/["\\]/g, "\\$&")}"`]).comment).toBe(text);
    });
    fc.assert(property, SEED);
  });

  test("gives sound jobs or a message with its place, whatever its directives", () => {
    const piece = fc.constantFrom(
      ...[
        "--mem",
        "--mem-per-cpu",
        "--time",
        "--array",
        "--gres",
        "--gpus",
        "--ntasks-per-node",
        "-N",
        "-n",
        "-c",
        "-J",
        "-H",
        "--constructor",
        "--__proto__",
      ],
      ...[
        " ",
        " ",
        "=",
        "=",
        "0",
        "1",
        "12",
        "9".repeat(400),
        "G",
        "-",
        ":",
        ",",
        "%",
        ".",
        "gpu",
        '"',
        "\\",
        "#",
        "\0",
        "\n#SBATCH ",
      ],
    );
    const property = fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
      try {
        const [{ request, key }] = read([pieces.join("")]);
        const { cpus, gpus, memoryBytes, limitSeconds, nodeCount } = request;
        expect(
          [cpus - 1, gpus, memoryBytes, limitSeconds, nodeCount].every(
            (size) => Number.isFinite(size) && size >= 0,
          ),
        ).toBe(true);
        expect(key).toMatch(/^[^\0]+$/);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        expect(error.message).toMatch(/^job\.sbatch/);
      }
    });
    fc.assert(property, { ...SEED, numRuns: 5000 });
  });
});
