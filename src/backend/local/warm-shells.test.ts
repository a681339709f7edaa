import { chmodSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { isRunning } from "../../../test/run/batches.ts";
import { MIB } from "../../core/units.ts";
import type { Trial } from "../trial.fixture.ts";
import { hold, keeperOf, localTrial } from "./local.fixture.ts";

/** Naming the shell gets a command a bash of its own. */
const COLD = { shell: "bash" };

function program(trial: Trial, name: string, text: string): string {
  trial.write(name, `#!/bin/bash\n${text}\n`);
  chmodSync(join(trial.folder, name), 0o755);
  return `./${name}`;
}

async function startWaiting(trial: Trial) {
  const launch = trial.start(program(trial, "wait", "echo $$ $PPID >pids; exec sleep 1000"));
  await trial.until("it runs", () => trial.read("pids").endsWith("\n"));
  const [pid, shell] = trial.read("pids").trim().split(" ").map(Number);
  return { launch, pid, shell };
}

test("plain commands share a shell, and nothing else", async () => {
  const trial = await localTrial();
  const show = program(trial, "show", 'echo "$(cut -d" " -f6 /proc/$$/stat) $first" >>seen');
  await trial.run(show, {}, { env: { first: "mine" } });
  await trial.run(show);
  await trial.run(show, {}, COLD);
  const [first, second, cold] = trial.read("seen").split("\n");
  expect(first).toBe(`${second}mine`);
  expect(cold).not.toBe(second);
});

test("a program finds what it would under a bash of its own", async () => {
  vi.stubEnv("BASH_FUNC_module%%", "() { echo loaded; }");
  onTestFinished(() => void vi.unstubAllEnvs());
  const trial = await localTrial();
  const run = program(
    trial,
    "look",
    `echo $0; pwd; module; umask; cat; grep ^SigIgn /proc/self/status; ls /proc/self/fd
    env | grep -Ev '^(_|SHLVL|OLDPWD|FORESTALL_(JOB|TOKEN))=' | sort`,
  );
  const env = { value: `a 'b' "c" $d\n\\e` };
  const launches = [trial.start(run, {}, { env }), trial.start(run, {}, { env, ...COLD })];
  await Promise.all(launches.map((launch) => trial.ended(launch)));
  const [warm, cold] = launches.map(({ logPath }) => trial.read(logPath));
  expect(warm).toContain("loaded");
  expect(warm).toBe(cold);
});

test("any command gives the same output and status either way", async () => {
  const trial = await localTrial();
  const pieces = [" ", " ", "a", "2", "'", '"', "$v", "$", "{v}", "*", "#", "=", "-n", ">&2", ";"];
  const commands = fc
    .tuple(
      fc.constantFrom("echo", "printf [%s]", "ls -d", "exit", "false"),
      fc.array(fc.constantFrom(...pieces), { maxLength: 7 }),
    )
    .map(([first, rest]) => `${first} ${rest.join("")}`)
    .filter((run) => !run.includes("$$"));
  const folder = join(trial.folder, "empty");
  mkdirSync(folder);
  const pairs = fc.sample(commands, { seed: 1, numRuns: 150 }).map((run) => {
    const command = { folder, env: { v: "x  y" } };
    return [trial.start(run, {}, command), trial.start(run, {}, { ...command, ...COLD })];
  });
  for (const pair of pairs) {
    const endings = await Promise.all(pair.map((launch) => trial.ended(launch)));
    const [warm, cold] = pair.map(({ logPath }, index) => [
      endings[index].exitCode,
      trial.read(logPath).replace(/^\S*bash:/gm, ""),
    ]);
    expect(warm, pair[0].command.run).toEqual(cold);
  }
});

test.each([
  ["kill -SEGV $$", { exitCode: 139, detail: "killed by SIGSEGV" }],
  ["kill -TERM $$", { exitCode: 143, detail: "killed by SIGTERM" }],
  ["exit 137", { exitCode: 137 }],
  ["trap '' TERM; kill 0", { exitCode: 0 }],
])("the ending of %s is its own", async (text, ending) => {
  const trial = await localTrial();
  const { exitCode, detail } = await trial.run(program(trial, "end", text));
  expect({ exitCode, detail }).toEqual(ending);
});

test("limits hold, and no process outlives its attempt", async () => {
  const trial = await localTrial();
  const [hungry, slow, littering] = await Promise.all([
    trial.run(program(trial, "hungry", hold(100)), { memoryBytes: 64 * MIB }),
    trial.run("sleep 1000", { limitSeconds: 0.2 }),
    trial.run(program(trial, "litter", "(env -i sleep 1000 & echo $! >pid); exit 1")),
  ]);
  expect([hungry, slow, littering].map(({ outcome }) => outcome)).toEqual([
    "out-of-memory",
    "timeout",
    "failed",
  ]);
  expect(isRunning(trial.read("pid").trim())).toBe(false);
});

test("a stop that comes with the start still gives the job its SIGTERM", async () => {
  const trial = await localTrial();
  const launch = trial.launch("sleep 1000");
  trial.order({ kind: "start", launch }, { kind: "stop", attempt: launch.attempt });
  expect(await trial.ended(launch)).toMatchObject({ outcome: "stopped", exitCode: 143 });
});

test("a suspended job has not ended", async () => {
  const trial = await localTrial();
  const { launch, pid } = await startWaiting(trial);
  trial.order({ kind: "suspend", attempt: launch.attempt });
  await trial.until("it stands", () => /\) T /.test(readFileSync(`/proc/${pid}/stat`, "utf8")));
  await trial.run("sleep 0.3");
  expect(trial.seen("ended", launch)).toBeUndefined();
});

test.each(["shell", "keeper"])("a job whose %s is killed is ended too", async (victim) => {
  const trial = await localTrial();
  const { launch, pid, shell } = await startWaiting(trial);
  rmSync(join(trial.recordsFolder, `${launch.token}.leader`), { force: true });
  process.kill(victim === "shell" ? shell : keeperOf(trial), "SIGKILL");
  expect((await trial.ended(launch)).outcome).toBe(victim === "shell" ? "failed" : "lost");
  expect([pid, shell].filter(isRunning)).toEqual([]);
  expect((await trial.run("true")).outcome).toBe("completed");
});

test("the shells end with their keeper", async () => {
  const trial = await localTrial();
  await trial.run(program(trial, "show", "echo $PPID >shell"));
  await trial.close();
  expect(isRunning(trial.read("shell").trim())).toBe(false);
});
