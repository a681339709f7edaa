import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Launch } from "../../core/backend.ts";
import { groupIntoJobs } from "./grouping.ts";
import { launcherWords } from "./launcher.ts";

function launchOf(value: string, attempt: number): Launch {
  return {
    ...{ attempt, token: `t-${attempt}`, key: value, name: "job", number: 1, tier: 1 },
    ...{ cpus: 1, memoryBytes: 0, gpus: 0, nodeCount: 0, limitSeconds: 0 },
    ...{ nodes: [], shunnedNodes: [], clearsOutputs: false, logPath: "" },
    command: { run: 'printf %s "$value"', folder: "/", env: { value } },
  };
}

test("each index of a Job gets its own values, whatever they hold", () => {
  const text = fc.string({ unit: fc.constantFrom(..."a '\"$`\\\n;)(%é#") });
  const property = fc.property(fc.array(text, { minLength: 1, maxLength: 3 }), (values) => {
    const launches = values.map(launchOf);
    const [, , script] = launcherWords(launches, launches[0]);
    // The rest of the script is for a pod's first process alone.
    const job = script.slice(0, script.lastIndexOf("limit=$1"));
    for (const [index, value] of values.entries()) {
      const env = { PATH: process.env.PATH, JOB_COMPLETION_INDEX: String(index) };
      expect(execFileSync("sh", ["-c", `${job}job`], { env, encoding: "utf8" })).toBe(value);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test("every attempt goes into one Job, with its like, and no Job's command grows large", () => {
  const attempts = fc.array(fc.record({ shape: fc.nat(2), length: fc.nat(3000) }), {
    size: "large",
  });
  const property = fc.property(attempts, (given) => {
    const all = given.map(({ shape, length }, index) => ({
      shape: String(shape),
      launch: launchOf("x".repeat(length), index),
    }));
    const groups = groupIntoJobs(all, ({ shape }) => shape);
    expect(groups.flat().sort((one, other) => one.launch.attempt - other.launch.attempt)).toEqual(
      all,
    );
    for (const group of groups) {
      const launches = group.map(({ launch }) => launch);
      expect(new Set(group.map(({ shape }) => shape)).size).toBe(1);
      expect(launcherWords(launches, launches[0]).join("").length).toBeLessThan(30_000);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 25 });
});
