import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { isRunning, waitFor } from "../../../test/run/batches.ts";
import { Sign } from "../../core/attempts.ts";
import { backendSuite } from "../backend.suite.ts";
import type { Trial } from "../trial.fixture.ts";
import { here } from "./keeper-link.ts";
import { keeperOf, localTrial, NODE } from "./local.fixture.ts";
import { openLocal } from "./local.ts";
import { Records } from "./records.ts";

backendSuite("local", () => ({ open: (settings) => openLocal(settings, [NODE]) }), {
  suspends: true,
});

async function startWaiting(trial: Trial) {
  const launch = trial.start(`echo $$ >>pid; ${waitFor("go")}`);
  await trial.until("it runs", () => trial.read("pid").endsWith("\n"));
  return { launch, pid: trial.read("pid").trim() };
}

test("names the true cause", async () => {
  const trial = await localTrial();
  const [killed, crashed, noShell, noFolder] = await Promise.all([
    trial.run("kill -KILL $$", { memoryBytes: NODE.memoryBytes }),
    trial.run("kill -SEGV $$"),
    trial.run("true", {}, { shell: "no-such-shell" }),
    trial.run("true", {}, { folder: join(trial.folder, "gone") }),
  ]);
  expect(killed).toMatchObject({ outcome: "failed", exitCode: 137, detail: "killed by SIGKILL" });
  expect(crashed).toMatchObject({ outcome: "failed", detail: "killed by SIGSEGV" });
  expect([noShell.signs, noFolder.signs]).toEqual([Sign.cannotStart, Sign.cannotStart]);
  expect(noShell.detail).toContain("no-such-shell");
  expect(noFolder.detail).toContain("is gone");
});

test("lets a command's last filter finish", async () => {
  const trial = await localTrial();
  expect((await trial.run("echo whole > >(sleep 0.3; cat >out)")).outcome).toBe("completed");
  expect(trial.read("out")).toBe("whole\n");
});

test("kills what ignores a stop", async () => {
  const trial = await localTrial();
  const launch = trial.start("trap '' TERM; echo up >up; sleep 1000");
  await trial.until("it runs", () => trial.read("up"));
  trial.order({ kind: "stop", attempt: launch.attempt });
  expect(await trial.ended(launch)).toMatchObject({ outcome: "stopped", exitCode: 137 });
});

test("warns only the process that listens, and takes its failure as a timeout", async () => {
  const trial = await localTrial();
  const listener = `bash -c 'trap "echo saved >state; exit 3" USR1; sleep 1000 & wait'`;
  const warning = { signal: "SIGUSR1", beforeSeconds: 60 };
  const ended = await trial.run(`${listener} || exit 4`, { limitSeconds: 4 }, { warning });
  expect(ended).toMatchObject({ outcome: "timeout", exitCode: 4 });
  expect(trial.read("state")).toBe("saved\n");
});

test("a suspended attempt does not run", async () => {
  const trial = await localTrial();
  const { launch, pid } = await startWaiting(trial);
  trial.order({ kind: "suspend", attempt: launch.attempt });
  await trial.until("it stands", () => /\) [TD] /.test(readFileSync(`/proc/${pid}/stat`, "utf8")));
  await trial.run("touch go; sleep 0.2");
  expect(trial.seen("ended", launch)).toBeUndefined();
  trial.order({ kind: "resume", attempt: launch.attempt });
  expect((await trial.ended(launch)).outcome).toBe("completed");
});

test("deals out the caller's GPUs, and remembers them across a restart", async () => {
  vi.stubEnv("CUDA_VISIBLE_DEVICES", "4,GPU-a1,7");
  onTestFinished(() => void vi.unstubAllEnvs());
  const trial = await localTrial({ ...NODE, gpus: 3 });
  const show = 'echo "[$CUDA_VISIBLE_DEVICES]"';
  const first = trial.start(`${show}; ${waitFor("go")}`, { gpus: 2 });
  await trial.heard("started", first);
  await trial.close();
  await trial.open([first]);
  const launches = [first, trial.start(show, { gpus: 1 }), trial.start(`${show}; touch go`)];
  await Promise.all(launches.map((launch) => trial.ended(launch)));
  expect(launches.map(({ logPath }) => trial.read(logPath))).toEqual([
    "[4,GPU-a1]\n",
    "[7]\n",
    "[]\n",
  ]);
  await expect(localTrial({ ...NODE, gpus: 4 })).rejects.toThrow("names 3 GPUs");
});

test("leaves no record once every end is forgotten", async () => {
  const trial = await localTrial();
  const { attempt } = await trial.run("sleep 0.1");
  trial.backend.forget([attempt]);
  await trial.close();
  expect(readdirSync(trial.recordsFolder)).toEqual([]);
});

describe("when things around it fail", () => {
  test("a killed keeper's attempt is ended for certain, and others can start", async () => {
    const trial = await localTrial();
    const { launch, pid } = await startWaiting(trial);
    process.kill(keeperOf(trial), "SIGKILL");
    expect((await trial.ended(launch)).outcome).toBe("lost");
    expect(isRunning(pid)).toBe(false);
    expect((await trial.run("true")).outcome).toBe("completed");
  });

  test("a shutdown is not the job's fault", async () => {
    const trial = await localTrial();
    const { launch } = await startWaiting(trial);
    process.kill(keeperOf(trial), "SIGTERM");
    expect((await trial.ended(launch)).outcome).toBe("preempted");
  });

  test.each([
    { what: "before a reboot", change: { boot: "earlier" }, signs: undefined },
    { what: "on another host", change: { host: "login2" }, signs: Sign.unconfirmed },
  ])("an attempt claimed $what is not started again", async ({ change, signs }) => {
    const trial = await localTrial();
    const launch = trial.launch("touch ran");
    await trial.close();
    const records = new Records(trial.recordsFolder);
    records.write("old", "keeper", { ...here(), pid: 0, since: 0, ...change });
    records.claim(launch.token, "old", []);
    await trial.open([launch]);
    const ended = await trial.ended(launch);
    expect([ended.outcome, ended.signs]).toEqual(["lost", signs]);
    expect(readdirSync(trial.folder)).not.toContain("ran");
  });

  test("an end that a full disk cannot hold is still reported", async () => {
    const trial = await localTrial();
    const { launch } = await startWaiting(trial);
    symlinkSync("/dev/full", join(trial.recordsFolder, `${launch.token}.exit`));
    writeFileSync(join(trial.folder, "go"), "");
    expect((await trial.ended(launch)).outcome).toBe("completed");
  });

  test("an attempt whose log cannot be made stops the run, unclaimed", async () => {
    const trial = await localTrial();
    const launch = trial.start("true", { logPath: join(trial.folder, "logs/1") });
    await expect(trial.ended(launch)).rejects.toThrow(/Jobs cannot be run: .*logs\/1/);
    await trial.close();
    trial.failures.length = 0;
    mkdirSync(join(trial.folder, "logs"));
    await trial.open([launch]);
    expect((await trial.ended(launch)).outcome).toBe("completed");
  });
});
