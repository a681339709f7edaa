import { describe, expect, onTestFinished, test, vi } from "vitest";
import { isRunning } from "../../../test/run/batches.ts";
import { MIB } from "../../core/units.ts";
import { hold, localTrial } from "./local.fixture.ts";

// The first uses cgroups where the tests may make them. The last is what macOS gets.
describe.each(["", "samples", "ps"])("with FORESTALL_LIMITS=%s", (limits) => {
  function begin() {
    vi.stubEnv("FORESTALL_LIMITS", limits);
    onTestFinished(() => void vi.unstubAllEnvs());
    return localTrial();
  }

  test("the memory limit is on the sum of all processes, wherever they hide", async () => {
    const trial = await begin();
    const sizes = { memoryBytes: 64 * MIB };
    const [spread, daemon, within] = await Promise.all([
      trial.run(`for part in 1 2 3; do ${hold(30)} & done; wait`, sizes),
      trial.run(`(setsid bash -c '${hold(100)}' &); sleep 1000`, sizes),
      trial.run("head -c 100000000 /dev/zero >big; cat big >/dev/null", sizes),
    ]);
    expect([spread.outcome, daemon.outcome]).toEqual(["out-of-memory", "out-of-memory"]);
    expect(spread.peakMemoryBytes).toBeGreaterThanOrEqual(64 * MIB);
    expect(within.outcome).toBe("completed");
  });

  test("no process outlives its attempt", async () => {
    const trial = await begin();
    const scatter = `sleep 1000 & echo $! >>pids; (setsid sleep 1000 & echo $! >>pids)
      (env -i sleep 1000 & echo $! >>pids)`;
    const failing = trial.start(`${scatter}; exit 1`);
    const stopped = trial.start(`${scatter}; sleep 1000`);
    await trial.until("all have started", () => trial.read("pids").split("\n").length > 6);
    trial.order({ kind: "stop", attempt: stopped.attempt });
    await Promise.all([trial.ended(failing), trial.ended(stopped)]);
    expect(trial.read("pids").trim().split("\n").filter(isRunning)).toEqual([]);
  });
});

test("a peak counts shared pages once", async () => {
  const trial = await localTrial();
  const run = `text=$(head -c 20000000 /dev/zero | tr '\\0' x)
    for worker in 1 2 3 4 5 6 7 8 9; do (sleep 1; true) & done; wait`;
  const { outcome, peakMemoryBytes, cpuSeconds } = await trial.run(run, { memoryBytes: 150 * MIB });
  expect(outcome).toBe("completed");
  expect(peakMemoryBytes).toBeGreaterThan(19 * MIB);
  expect(cpuSeconds).toBeGreaterThan(0);
});
