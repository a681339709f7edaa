import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { forestall, scratchFolder, startForestall, until } from "./cli.ts";
import { batchIn, statesOf } from "./run/batches.ts";

const FIXTURE = fileURLToPath(new URL("fixtures/agent-v1.json", import.meta.url));
const SMALL = ["train", "--workload", "deeprm", "--episodes", "40"];

function folder() {
  const cwd = scratchFolder();
  const call = (...args: string[]) => forestall(args, { cwd });
  const json = async (...args: string[]) => JSON.parse((await call(...args, "--json")).stdout);
  return { cwd, call, json, read: (name: string) => readFileSync(join(cwd, name), "utf8") };
}

test("an agent learns to beat the rules, and replay gives what training reported", async () => {
  const { cwd, json, read } = folder();
  const result = await json(
    ...["train", "--workload", "deeprm", "--episodes", "120", "--steps", "120000"],
    ...["--out", "a.json", "--attempts", "jobs.csv", "--html", "page.html"],
  );
  const [agent, sjf] = result.heldOut;
  expect(result.beats).toEqual({ sjf: true, forecast: true });
  expect(agent.meanSlowdown).toBeLessThan(0.9 * sjf.meanSlowdown);
  expect(statSync(join(cwd, "a.json")).size).toBeLessThan(20_000);
  for (const title of ["Bounded slowdown", "Critic loss", "Actor loss", "Entropy", "Temperature"]) {
    expect(read("page.html")).toContain(title);
  }

  const [header, ...rows] = read("jobs.csv").split("\n");
  const from = rows[result.trainingJobs].split(",")[header.split(",").indexOf("submit")];
  const { policies } = await json(
    "replay",
    "jobs.csv",
    "--from",
    from,
    "--schedule",
    "agent",
    "--agent",
    "a.json",
  );
  expect(policies[0].meanSlowdown).toBeCloseTo(agent.meanSlowdown, 9);
});

test("a seed fixes the agent, and a second call goes on from the checkpoint", async () => {
  const { json, read, call } = folder();
  const train = (out: string, ...flags: string[]) =>
    json(...SMALL, "--steps", "6000", "--out", out, ...flags);
  const [first] = await Promise.all([train("a"), train("b")]);
  expect(JSON.parse(read("a.checkpoint")).contents.state).toEqual(
    JSON.parse(read("b.checkpoint")).contents.state,
  );
  expect(read("a")).toBe(read("b"));

  // These steps only refill the memory, so the agent must come back exactly as it was.
  const second = await train("a", "--steps", "16");
  expect(second).toMatchObject({ resumedAtSteps: 6000, steps: 6016 });
  expect(second.curve.slice(0, -1)).toEqual(first.curve);
  expect(JSON.parse(read("a.checkpoint")).contents.state).toEqual(
    JSON.parse(read("b.checkpoint")).contents.state,
  );

  const other = await call(...SMALL, "--out", "a", "--seed", "2", "--resume");
  expect(other).toMatchObject({ status: 2, stderr: expect.stringContaining("another history") });
  expect(await train("a", "--fresh", "--steps", "16")).toMatchObject({
    resumedAtSteps: 0,
    steps: 16,
  });
});

test("it says so plainly when the agent is no better", async () => {
  const { stdout, status } = await folder().call(
    ...SMALL,
    "--minutes",
    "0.0001",
    "--out",
    "a",
    "--preset",
    "paper",
  );
  expect(status).toBe(0);
  expect(stdout).toContain("The agent does not beat sjf or forecast");
});

test("an interruption keeps what was learned", async () => {
  const { cwd } = folder();
  const args = [...SMALL, "--minutes", "30", "--learner", "reinforce", "--out", "a", "--json"];
  const { child, ended } = startForestall(args, { cwd });
  await until("there is an agent", () => existsSync(join(cwd, "a"))).finally(() =>
    child.kill("SIGINT"),
  );
  expect(JSON.parse((await ended).stdout)).toMatchObject({ wasInterrupted: true });
});

test.each([
  [["train", "jobs.csv", "--out", "jobs.csv"], "exists and is not an agent"],
  [["train", "jobs.csv", "--out", "no/a"], "a folder that exists"],
  [["train", "jobs.csv", "--out", "a"], "at least 20 jobs"],
  [[...SMALL, "--out", "a", "--learner", "sax"], 'Did you mean "sac"'],
  [[...SMALL, "--out", "a", "--cpus", "0.5"], "fits this capacity"],
  [["replay", "jobs.csv", "--schedule", "agent"], "needs --agent FILE"],
  [["replay", "jobs.csv", "--schedule", "agent", "--agent", "jobs.csv"], "no agent file"],
])("%j is refused", async (args, cause) => {
  const { cwd, call, read } = folder();
  const table = "job,submit,start,end,cpus,outcome\n1,0,0,60,1,completed\n";
  writeFileSync(join(cwd, "jobs.csv"), table);
  expect(await call(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
  expect(read("jobs.csv")).toBe(table);
});

test("an agent that learned to wait runs a real batch to its end", async () => {
  const batch = batchIn({
    "jobs.yaml": `jobs:
      - { name: long, run: "true", time: 15m, cpus: 3, each: { n: [1, 2] } }
      - { name: short, run: "true", time: 1m }
      - { name: last, run: "true", after: [long] }`,
  });
  const result = await batch.run("--schedule", "agent", "--agent", FIXTURE);
  expect(Object.values(statesOf(result))).toEqual(Array(4).fill("completed"));
  expect((await batch.call("why", "last")).stdout).toContain("the trained agent chose it");
});
