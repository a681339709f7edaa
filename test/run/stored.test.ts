// Each released format of the state folder has a fixture, which is never made again.
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { FORMAT_VERSION } from "../../src/journal/format.ts";
import { forestall, scratchFolder } from "../cli.ts";
import { statesOf } from "./batches.ts";

const FIXTURES = fileURLToPath(new URL("../fixtures", import.meta.url));
const STATES = readdirSync(FIXTURES).filter((name) => name.startsWith("state-"));

test("the present format has a fixture", () => {
  expect(STATES).toContain(`state-v${FORMAT_VERSION}`);
});

function copyOf(name: string): string {
  const folder = scratchFolder();
  cpSync(join(FIXTURES, name), folder, { recursive: true, verbatimSymlinks: true });
  return folder;
}

test("a run that was killed with three starts in its tail repeats none", async () => {
  const cwd = copyOf("state-v2");
  const { stdout } = await forestall(["run", "brief.yaml", "--state", "killed", "--json"], { cwd });
  expect(JSON.parse(stdout).attempts).toEqual({ completed: 6 });
  expect(readFileSync(join(cwd, "ran"), "utf8").split("\n").sort()).toEqual(["", "5", "6"]);
});

test.each(STATES)("%s opens whole, and resumes", async (name) => {
  const cwd = copyOf(name);
  const call = async (...args: string[]) =>
    (await forestall([...args, "--state", "state"], { cwd })).stdout;

  expect(statesOf(JSON.parse(await call("status", "--json")))).toEqual({
    ...{ "square[n=1]": "completed", "square[n=2]": "completed", "square[n=3]": "completed" },
    ...{ hungry: "completed", broken: "failed", last: "skipped" },
  });
  expect(await call("why", "hungry")).toMatch(/ran out of memory at 30M[\s\S]*attempt 2 completed/);
  expect(await call("logs", "square[n=3]")).toBe("9\n");
  const { totals } = JSON.parse((await forestall(["report", "state", "--json"], { cwd })).stdout);
  expect(totals.all.attempts).toBe(6);

  writeFileSync(join(cwd, "input"), "");
  const resumed = JSON.parse(await call("run", "jobs.yaml", "--json"));
  expect([resumed.counts.completed, resumed.attempts.completed]).toEqual([6, 6]);
  expect(existsSync(join(cwd, "squares"))).toBe(false);
});
