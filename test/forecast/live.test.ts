import { existsSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { run } from "../../src/commands/run/index.ts";
import { busyCluster, csvOf } from "../../src/forecast/histories.fixture.ts";
import { LearnedForecaster } from "../../src/forecast/learned.ts";
import { until } from "../cli.ts";
import { batchIn, waitFor } from "../run/batches.ts";

test("a live run starts its jobs while a model is fitted, and then takes the model up", async () => {
  const { path, write } = batchIn({
    "jobs.yaml": `jobs:\n  - { name: program1, run: "touch began; ${waitFor("fitted")}" }\n`,
    "history.csv": csvOf(busyCluster(1000)),
  });
  const { takeRefit } = LearnedForecaster.prototype;
  const landed = vi.spyOn(LearnedForecaster.prototype, "refitted");
  // The real fit, made to last until the job has begun. A run that waited for it would hang.
  vi.spyOn(LearnedForecaster.prototype, "takeRefit").mockImplementation(function (
    this: LearnedForecaster,
  ) {
    const refit = takeRefit.call(this);
    const inBackground = async () => {
      await until("the job has begun", () => existsSync(path("began")));
      return refit?.inBackground();
    };
    return refit && { now: () => expect.unreachable(), inBackground };
  });
  onTestFinished(() => {
    vi.restoreAllMocks();
  });

  const running = run({
    jobs: path("jobs.yaml"),
    history: [path("history.csv")],
    state: path(".forestall"),
    // A model is fitted only once it is asked, which grace does as a job starts.
    remedy: "adaptive+grace",
  });
  try {
    await until("a model has landed", () => landed.mock.calls.length > 0);
  } finally {
    write("fitted");
  }
  expect((await running).jobs.map(({ state }) => state)).toEqual(["completed"]);
});
